"""Files that the dashboard serves."""
