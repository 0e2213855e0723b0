"""Model families: how each is searched, and what it looks like once fitted."""
