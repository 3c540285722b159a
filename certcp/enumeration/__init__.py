"""Exact laws over the orderings of a bag."""
