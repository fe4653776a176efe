"""The passes of an import, from a collection to a stored data set."""
