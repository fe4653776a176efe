"""The published methods' spaces, and the networks that their papers compare with."""
