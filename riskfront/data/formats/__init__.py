"""From a file's bytes to columns of cells. Nothing in here knows what a loan is."""
