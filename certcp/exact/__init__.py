"""Exact arithmetic: what a number means, and the ladder from floats to balls to integers."""
