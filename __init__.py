"""Multi-objective architecture search for people with labelled images."""
