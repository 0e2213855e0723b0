"""An expert's rules, read from text."""
