"""Reading a loan book, its schema, its splits, and simulated books."""
