"""Hypothesis strategies that favour the boundaries of conformal prediction."""

from certcp.extras import require
from certcp.faces import attach

require("testing", "hypothesis")

__getattr__, __dir__, __all__ = attach(__name__)
