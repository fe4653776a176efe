"""The command line, the dashboard's entry, and what pages share."""
