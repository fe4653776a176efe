"""Each feature's time through the dashboard, the command line and Python."""
