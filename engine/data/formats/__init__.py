"""Files as pixels and rows of text."""
