"""The yardstick of the default search."""
