"""Outlier tests: conformal p-values, and Benjamini and Hochberg's discoveries among them."""

from certcp.outliers.audit import Discoveries, discoveries

__all__ = ["Discoveries", "discoveries"]
