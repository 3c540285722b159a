"""Binomial tails, their bounds in floats, and their quantiles, singly and on grids."""
