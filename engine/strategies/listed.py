"""Work that is known in advance: the warm-up, and training models for longer."""

from collections.abc import Sequence

import numpy as np

from paretoscope.engine.strategies.protocol import Member, Problem, Proposal, Strategy
from paretoscope.engine.strategies.selection import undominated


class Listed(Strategy):
    """Proposes a fixed list, as one generation. Its population is all that came of it."""

    proposals: list[Proposal]

    def ask(self, problem: Problem) -> Proposal | None:
        if self.asked == len(self.proposals):
            return None
        self.asked += 1
        return self.proposals[self.asked - 1]

    def tell(self, member: Member | None) -> None:
        if member:
            self.population.append(member)


def longer(members: Sequence[Member], count: int) -> Listed:
    """Train up to `count` members of the front further, spread evenly along it.

    The first objective is the error. The member with the least gets half of the budget, being
    the largest as a rule and the furthest from what it can reach.
    """
    front = sorted(undominated(members), key=lambda member: member.objectives)
    places = np.linspace(0, len(front) - 1, min(count, len(front))).round().astype(int)
    weights = 0.6 ** np.arange(len(places))
    if len(places) > 1:
        weights[0] = weights[1:].sum()
    proposals = [
        Proposal(genome=front[i].genome, generation=0, share=share, parent=front[i].number)
        for i, share in zip(places, weights / weights.sum(), strict=True)
    ]
    return Listed(size=len(proposals), proposals=proposals)
