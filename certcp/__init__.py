"""Exact verification and certification for conformal prediction.

The public names are listed in ``__init__.pyi``. Each loads on first use, so that a rank does not
wait for NumPy or Polars.
"""

from certcp.faces import attach

__getattr__, __dir__, __all__ = attach(__name__)
