"""The algorithm lab: the strategies on test problems whose true fronts are known."""
