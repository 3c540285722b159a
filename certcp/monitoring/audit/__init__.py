"""Judging a log, and the results that say what was found."""
