"""Judging thresholds and controllers, and the result that says what was found."""
