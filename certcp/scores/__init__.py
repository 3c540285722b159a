"""Definitions of scores, and their exact order statistics, counts and weights."""
