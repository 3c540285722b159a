"""Certificates: claims in JSON that ``checker.py`` establishes without trusting certcp.

Each function here takes the arguments of its namesake in `certcp`, and returns a dictionary that
the checker has already accepted.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
