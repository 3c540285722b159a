"""Weighted quantiles, weighted conformal thresholds and localized conformal prediction."""

from certcp.weighted.localized import Localized, LocalizedSet, localized_set
from certcp.weighted.quantiles import quantile, threshold, thresholds

__all__ = ["Localized", "LocalizedSet", "localized_set", "quantile", "threshold", "thresholds"]
