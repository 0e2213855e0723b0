"""Optimizers on arrays. Nothing here knows of loans, Ray or Redis."""
