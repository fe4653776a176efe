"""From jobs to slices, and the processes here or on a cluster that train them."""
