"""A logistic model on the paths of probability trees. docs/trees-net-immune.md gives the method."""
