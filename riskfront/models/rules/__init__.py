"""Additive fuzzy rules, the default family. docs/rules.md gives the method."""
