"""Search strategies: ask and tell, on numbers alone."""
