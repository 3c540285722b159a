"""Certificates: claims in JSON that ``checker.py`` establishes without trusting certcp.

Each function here takes the arguments of its namesake in `certcp`, and returns a dictionary that
the checker has already accepted.
"""

from certcp.faces import attach

__getattr__, __dir__, __all__ = attach(__name__)
