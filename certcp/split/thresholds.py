"""Thresholds and p-values from calibration scores."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError
from certcp.exact.rationals import Rationals
from certcp.inputs.columns import Column, is_column
from certcp.inputs.labels import group_members
from certcp.inputs.levels import level, may_move, optional_level, probability, with_complements
from certcp.inputs.numbers import Number, as_flag
from certcp.inputs.pairing import paired
from certcp.scores.columns import Listed, Scores, as_scores, plain
from certcp.split.ranks import rank, two_sided_ranks


@with_complements
def threshold(scores: Column | Scores, alpha: Number, delta: Number | None = None) -> Number:
    """The score of rank ``rank(n, alpha, delta)``, unrounded; inf if none is large enough.

    A new score is accepted when it is <= the threshold.

    Proofs: split-coverage, pac-bound.

    Parameters
    ----------
    scores
        The calibration scores.
    alpha, delta
        The miscoverage allowed, and the share of calibration sets that may exceed it; or `coverage`
        and `confidence` in their place.

    Returns
    -------
    Number
        One of the scores, as it was given.

    Examples
    --------
    >>> certcp.threshold([5, 1, 4, 2, 3], alpha=1 / 3)
    4
    """
    column = as_scores(scores)
    return plain(column.order_statistic(rank(len(column), alpha, delta)))


@with_complements
def two_sided_thresholds(
    scores: Column, alpha: Number, delta: Number | None = None
) -> tuple[Number, Number]:
    """The scores at `two_sided_ranks`. A new score is accepted between them, ends included.

    Proof: two-sided.

    Parameters
    ----------
    scores
        The calibration scores.
    alpha, delta
        The miscoverage allowed, and the share of calibration sets that may exceed it; or `coverage`
        and `confidence` in their place.

    Returns
    -------
    tuple
        The lower and the upper threshold.

    Examples
    --------
    >>> certcp.two_sided_thresholds(range(1, 100), alpha=0.1)
    (5, 95)
    """
    column = as_scores(scores)
    lower, upper = two_sided_ranks(len(column), alpha, delta)
    return plain(column.order_statistic(lower)), plain(column.order_statistic(upper))


class GroupThresholds(Mapping[Any, Number]):
    """A threshold for each group. A group with no calibration scores has the threshold inf."""

    def __init__(self, thresholds: dict[Any, Number]) -> None:
        self._thresholds = thresholds

    def __getitem__(self, group: Any) -> Number:
        return self._thresholds.get(group, math.inf)

    def __contains__(self, group: object) -> bool:
        return group in self._thresholds

    def __iter__(self) -> Iterator[Any]:
        return iter(self._thresholds)

    def __len__(self) -> int:
        return len(self._thresholds)

    def __repr__(self) -> str:
        return f"GroupThresholds({self._thresholds!r})"


@with_complements
@paired("scores", "groups")
def group_thresholds(
    scores: Column, groups: Iterable[Hashable], alpha: Number, delta: Number | None = None
) -> GroupThresholds:
    """`threshold` within each group, which covers 1 - alpha of that group's new scores.

    delta holds for each group alone; divide it by their number to hold for all at once.

    Proof: split-coverage.

    Parameters
    ----------
    scores, groups
        The calibration scores, and each one's group.
    alpha, delta
        The miscoverage allowed, and the share of calibration sets that may exceed it; or `coverage`
        and `confidence` in their place.

    Returns
    -------
    GroupThresholds
        A mapping, in which a group without scores has inf.

    Examples
    --------
    >>> certcp.group_thresholds(range(18), ["a", "b"] * 9, alpha=0.1)["b"]
    17
    """
    column, levels = as_scores(scores), (level(alpha, "alpha"), optional_level(delta, "delta"))
    members = group_members(groups, len(column))
    return GroupThresholds(
        {group: threshold(column.take(rows), *levels) for group, rows in members.items()}
    )


def p_value(scores: Column, score: Number, *, tau: Number | None = None) -> Fraction:
    """(1 + the number of scores >= `score`) / (n + 1), which exceeds alpha iff it is accepted.

    With `tau` drawn uniformly from [0, 1], ties count by that share and the p-value is exactly
    uniform. Assumes exchangeable scores.

    Proofs: p-value, smoothed-p-value, p-value-threshold.

    Parameters
    ----------
    scores, score
        The calibration scores, and the new one.
    tau
        The draw of a smoothed p-value.

    Returns
    -------
    Fraction

    Examples
    --------
    >>> certcp.p_value(range(1, 10), 8.5)
    Fraction(1, 5)
    """
    column = as_scores(scores)
    share = 1 if tau is None else probability(tau, "tau")
    return Fraction(_smoothed(len(column), *column.position(score), share, Fraction))


@paired("test_scores", "tau")
def p_values(
    scores: Column, test_scores: Column, *, tau: Number | Column | None = None, floats: bool = False
) -> NDArray[Any]:
    """`p_value` for each test score, as an array of Fractions. `tau` is one value or one each.

    With `floats`, each is the nearest float64 instead, which is what SciPy and pandas take.

    Proofs: p-value, smoothed-p-value.

    Parameters
    ----------
    scores, test_scores
        The calibration scores, and the new ones.
    tau, floats
        The draws of smoothed p-values, and whether to give floats.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> certcp.p_values(range(1, 10), [0, 8.5], floats=True).tolist()
    [1.0, 0.2]
    """
    column, tests = as_scores(scores), as_scores(test_scores, "test_scores")
    below, at_most = column.counts(tests)
    if as_flag(floats, "floats") and tau is None:
        return (len(column) + 1 - below) / (len(column) + 1)
    if tau is None:
        tops, codes = np.unique(len(column) + 1 - below, return_inverse=True)  # Each is made once.
        return np.fromiter(map(Fraction, tops.tolist(), repeat(len(column) + 1)), object)[codes]
    draws = as_scores(tau, "tau") if is_column(tau) else None
    if draws is not None and len(draws) != len(tests):
        raise InputError(f"there are {len(tests)} test scores but {len(draws)} values of tau")
    parts = (
        [(slice(None), Rationals.of([probability(tau, "tau")]))]
        if draws is None
        else _shares(draws)
    )
    found = np.empty(len(tests), float if floats else object)
    for rows, shares in parts:
        exact = _smoothed(len(column), below[rows], at_most[rows], shares, Rationals)
        found[rows] = exact.floats() if floats else np.fromiter(exact.fractions(), object)
    return found


def _shares(draws: Scores) -> list[tuple[Any, Rationals]]:
    """Rows and their draws. A draw is a level, so the few that may move are read one by one."""
    plain = (draws.keys > 0) & (draws.keys < 1) & (not isinstance(draws, Listed))
    if draws.keys.dtype.type is np.float64:
        plain[plain] = ~may_move(draws.keys[plain])
    rows, others = np.flatnonzero(plain), np.flatnonzero(~plain)
    distinct, codes = draws.take(others).spellings()
    levels = Rationals.of([probability(draw, "tau") for draw in distinct.elements()])
    return [(rows, draws.take(rows).rationals()), (others, levels[codes])]


def _smoothed(n: int, below: Any, at_most: Any, share: Any, over: Any) -> Any:
    """(the larger scores + share * the tied ones, with the test score itself) / (n + 1).

    `over` makes a fraction of two integers, or `Rationals` of an array and an integer.
    """
    return over(n - at_most, n + 1) + over(1 + at_most - below, n + 1) * share
