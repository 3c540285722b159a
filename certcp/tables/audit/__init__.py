"""Judging a lookup table that anyone made."""
