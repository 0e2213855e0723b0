"""Nets with one hidden sigmoid layer. docs/trees-net-immune.md gives the method."""
