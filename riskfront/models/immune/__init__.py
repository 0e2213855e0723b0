"""Negative-selection detectors. docs/trees-net-immune.md gives the method."""
