"""Lookup tables of ranks and sizes."""
