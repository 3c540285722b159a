"""Derived scores under short names."""

from certcp.scores import formulas
from certcp.scores.derived import derive


def residuals(y, prediction, scale, *, signed):
    if scale is None:
        return derive(formulas.RESIDUAL if signed else formulas.SIZE, y, prediction)
    return derive(
        formulas.SCALED_RESIDUAL if signed else formulas.SCALED_SIZE, y, prediction, scale
    )


def overshoots(y, lower, upper):
    return derive(formulas.OVERSHOOT, y, lower, upper)
