"""Exact verification and certification for conformal prediction.

The public names are listed in ``__init__.pyi``. Each loads on first use, so that a rank does not
wait for NumPy or Polars.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
