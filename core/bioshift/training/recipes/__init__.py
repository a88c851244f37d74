"""Training that departs from the standard recipe."""
