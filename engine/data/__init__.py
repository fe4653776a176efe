"""Reading, checking, splitting and storing data sets."""
