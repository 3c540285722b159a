"""The prediction sets that a threshold defines. Float end points round outward."""

import math
import sys
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import compress
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.exact.floats import U
from certcp.exact.sets import Interval
from certcp.inputs.columns import Column, Reals, is_column
from certcp.inputs.labels import class_positions
from certcp.inputs.matrices import as_matrix, column_names, columns_of
from certcp.inputs.numbers import Extended, Number, extended, rational
from certcp.inputs.pairing import paired
from certcp.scores.classes import ClassScores
from certcp.scores.columns import Scores, as_finite, as_scores, doubles
from certcp.scores.precision import is_narrow
from certcp.split.thresholds import GroupThresholds


def interval(prediction: Number, threshold: Number, *, scale: Number = 1) -> Interval:
    """{y: |y - prediction| / scale <= threshold}, exactly.

    Parameters
    ----------
    prediction, threshold, scale
        Each is one number.

    Returns
    -------
    Interval

    Examples
    --------
    >>> 3.5 in certcp.interval(2, threshold=0.75, scale=2)
    True
    """
    centre, exact_scale = rational(prediction, "prediction"), rational(scale, "scale")
    if exact_scale <= 0:
        raise InputError(f"scale={brief(scale)} must be positive; pass the score's denominator")
    limit = extended(threshold, "threshold")
    return _widened(centre, centre, limit * exact_scale if isinstance(limit, Fraction) else limit)


def quantile_interval(lower: Number, upper: Number, threshold: Number) -> Interval:
    """{y: max(lower - y, y - upper) <= threshold}, exactly. A negative threshold may empty it.

    Parameters
    ----------
    lower, upper, threshold
        The two predicted quantiles, and how far to widen them.

    Returns
    -------
    Interval

    Examples
    --------
    >>> 4.5 in certcp.quantile_interval(1, 4, threshold=0.5)
    True
    """
    ends = rational(lower, "lower"), rational(upper, "upper")
    return _widened(*ends, extended(threshold, "threshold"))


def _widened(lower: Fraction, upper: Fraction, margin: Extended) -> Interval:
    if isinstance(margin, float):
        return Interval(-margin, margin)
    return Interval(lower - margin, upper + margin)


@paired("predictions", "threshold", "scale")
def intervals(
    predictions: Column, threshold: Number | Column, *, scale: Number | Column = 1
) -> tuple[Reals, Reals]:
    """Float ends that enclose `interval` for each prediction, a few spacings wider.

    `threshold` and `scale` are one value, or one for each prediction. A set that is surely empty
    has lower > upper.

    Proof: float-intervals.

    Parameters
    ----------
    predictions, threshold, scale
        As in `interval`, for many cases.

    Returns
    -------
    tuple of ndarray
        The lower and the upper ends.

    Examples
    --------
    >>> lower, upper = certcp.intervals([1, 2], threshold=0.5)
    >>> upper.round(9).tolist()
    [1.5, 2.5]
    """
    centre = as_finite(predictions, "predictions", floats=True)
    scales = as_finite(_each(scale, len(centre), "scale"), "scale", floats=True)
    if (refused := np.flatnonzero(scales.at_most(0))).size:
        raise InputError(f"scale[{refused[0]}] must be positive; pass the score's denominator")
    return _enclose(centre, centre, _each(threshold, len(centre), "threshold"), scales)


@paired("lower", "upper", "threshold")
def quantile_intervals(
    lower: Column, upper: Column, threshold: Number | Column
) -> tuple[Reals, Reals]:
    """Float ends that enclose `quantile_interval` for each pair of predictions.

    A set that is surely empty has lower > upper.

    Proof: float-intervals.

    Parameters
    ----------
    lower, upper, threshold
        As in `quantile_interval`, for many cases.

    Returns
    -------
    tuple of ndarray
        The lower and the upper ends.

    Examples
    --------
    >>> lower, upper = certcp.quantile_intervals([1, 2], [4, 5], threshold=0.5)
    >>> lower.round(9).tolist()
    [0.5, 1.5]
    """
    low = as_finite(lower, "lower", floats=True)
    high = as_finite(_each(upper, len(low), "upper"), "upper", floats=True)
    return _enclose(low, high, _each(threshold, len(low), "threshold"), as_scores([1]))


def _each(value: Number | Column, size: int, name: str) -> Scores:
    if not is_column(value):
        return as_scores([value], name)
    column = as_scores(value, name)
    if len(column) != size:
        raise InputError(f"{name} has {len(column)} values; pass one, or one for each of {size}")
    return column


def _enclose(lower: Scores, upper: Scores, threshold: Scores, scale: Scores) -> tuple[Reals, Reals]:
    (limit, limit_radius), (factor, factor_radius) = threshold.floats(), scale.floats()
    with np.errstate(over="ignore", under="ignore", invalid="ignore"):
        margin = limit * factor
        slack = limit_radius * (factor + factor_radius) + np.abs(limit) * factor_radius
        margin += slack * (1 + 16 * U) + 12 * U * np.abs(margin)
        margin[np.isnan(margin)] = math.inf
        below = _reach(lower, margin)
        above = below if upper is lower else _reach(upper, margin)
        ends = [doubles(lower.keys) - below, np.add(doubles(upper.keys), above, out=above)]
    if (margin < 0).any():  # An end that moves inward must not overflow.
        ends = [np.minimum(ends[0], sys.float_info.max), np.maximum(ends[1], -sys.float_info.max)]
    if (nothing := threshold.at_most(-math.inf)).any():
        return np.where(nothing, math.inf, ends[0]), np.where(nothing, -math.inf, ends[1])
    return ends[0], ends[1]


def _reach(centres: Scores, margin: Reals) -> Reals:
    """The margin, and room for the rounding of each centre and of its end."""
    kind = np.finfo(centres.keys.dtype if is_narrow(centres.keys) else float)
    reach = np.abs(doubles(centres.keys))
    reach *= float(kind.eps) + 4 * U
    reach += margin + 4 * float(kind.smallest_subnormal)
    return reach


def label_set(scores: Mapping[Any, Number] | Column, threshold: Number) -> set[Any]:
    """The labels whose score is <= the threshold. In a plain sequence, a label is a position.

    Parameters
    ----------
    scores, threshold
        One case's score for each label, and the largest to accept.

    Returns
    -------
    set

    Examples
    --------
    >>> certcp.label_set({"cat": 0.2, "dog": 0.8}, threshold=0.5)
    {'cat'}
    """
    if isinstance(scores, Mapping):
        return set(compress(scores, as_scores(list(scores.values())).at_most(threshold).tolist()))
    positions = as_scores(scores).at_most(threshold).nonzero()[0]
    return set(
        (cast(Any, scores).index[positions] if hasattr(scores, "iloc") else positions).tolist()
    )


def label_sets(scores: Any, threshold: Number | Column) -> NDArray[np.bool_]:
    """Which labels each case accepts, from a matrix with a row for each case.

    `threshold` is one value, or one for each label: in order, or as a mapping from the columns'
    names or positions, such as `group_thresholds` returns. `scores` may also be what
    `class_scores` gives without labels.

    Parameters
    ----------
    scores, threshold
        As in `label_set`, for many cases.

    Returns
    -------
    ndarray
        A flag for each case and label.

    Examples
    --------
    >>> certcp.label_sets([[0.2, 0.8], [0.5, 0.5]], threshold=0.5).tolist()
    [[True, False], [True, True]]
    """
    if (names := column_names(scores)) is None:
        scores = as_matrix(scores, "scores", or_column=False)
        if not is_column(threshold):
            with suppress(InputError):  # The loop below says in which row and column.
                return (
                    as_scores(scores.ravel()).at_most(cast(Number, threshold)).reshape(scores.shape)
                )
    width = scores.shape[1] if names is None else len(names)
    if isinstance(threshold, Mapping):
        threshold = _by_column(threshold, width, names)
    limits = _each(threshold, width, "threshold")
    if isinstance(scores, ClassScores):
        return scores.at_most([extended(limit, "threshold") for limit in limits.elements()])
    columns: list[Any] = list(columns_of(scores, "scores").values())
    accepted = np.empty((len(columns[0]) if columns else len(scores), len(columns)), bool)
    for label, column in enumerate(columns):
        limit = limits.element(label % len(limits))
        accepted[:, label] = as_scores(column, f"scores[:, {label}]").at_most(limit)
    return accepted


def _by_column(thresholds: Mapping[Any, Number], width: int, names: list[Any] | None) -> list[Any]:
    """A class that had no calibration rows has the threshold inf."""
    places = class_positions(list(thresholds), width, names).tolist()
    found = dict(zip(places, thresholds.values(), strict=True))
    lacking = [names[place] if names else place for place in range(width) if place not in found]
    if lacking and not isinstance(thresholds, GroupThresholds):
        raise InputError(f"the class {brief(lacking[0])} has no threshold; give one for each class")
    return [found.get(place, math.inf) for place in range(width)]
