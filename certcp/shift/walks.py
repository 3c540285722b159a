"""Two samples in one order: how many of each lie at or below every distinct score."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from certcp.inputs.columns import Ints, Reals
from certcp.scores.columns import Listed, Scores
from certcp.scores.derived import Derived


class Gap(NamedTuple):
    """A threshold, by how many of each sample it accepts."""

    calibration: int
    new: int
    fall: Fraction
    """The share of the calibration that it accepts, less that of the new scores."""


@dataclass(frozen=True, eq=False)
class Walk:
    """How many of each sample a threshold accepts, as it passes each run of equal scores."""

    calibration: Ints
    new: Ints

    @classmethod
    def of(cls, calibration: Scores, new: Scores, higher_is_better: bool) -> Self:
        pooled = np.concatenate([np.sort(x) for x in common_keys(calibration, new)])
        order = pooled.argsort(kind="stable")[:: -1 if higher_is_better else 1]  # One merge.
        ordered = pooled[order]
        lasts = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
        ours = (order < len(calibration)).cumsum()[lasts]
        return cls(ours, lasts + 1 - ours)

    @property
    def n(self) -> int:
        return int(self.calibration[-1])

    @property
    def m(self) -> int:
        return int(self.new[-1])

    def at(self, place: int) -> Gap:
        ours, theirs = int(self.calibration[place]), int(self.new[place])
        return Gap(ours, theirs, Fraction(ours, self.n) - Fraction(theirs, self.m))

    def extremes(self) -> tuple[Gap, Gap]:
        """Where the fall is largest, and where the rise is. The last threshold has neither."""
        falls = self.calibration * self.m - self.new * self.n
        return self.at(int(falls.argmax())), self.at(int(falls.argmin()))


def common_keys(first: Scores, second: Scores) -> list[NDArray[Any]]:
    """An array for each column. They compare as the scores do, within a column and across.

    Scores whose enclosures overlap form a cluster, and only those are compared as fractions.

    Proofs: float-keys, enclosed-order.
    """
    columns = first, second
    if first.keys.dtype == second.keys.dtype and not any(isinstance(x, Listed) for x in columns):
        return [first.keys, second.keys]
    lower, upper = map(np.concatenate, zip(*map(_enclosures, columns), strict=True))
    order = lower.argsort()
    apart = np.maximum.accumulate(upper[order])[:-1] < lower[order][1:]
    clusters = np.empty(len(order), np.int64)
    clusters[order] = np.concatenate([[0], apart.cumsum()])
    close = np.split(np.bincount(clusters)[clusters] > 1, [len(first)])
    spelt = [x.distinct(np.flatnonzero(own)) for x, own in zip(columns, close, strict=True)]
    ranks = {x: rank for rank, x in enumerate(sorted({*spelt[0][0], *spelt[1][0]}))}
    keys = np.split(clusters * (len(ranks) + 1), [len(first)])
    for key, own, (values, codes) in zip(keys, close, spelt, strict=True):
        key[own] += np.array([ranks[x] for x in values], np.int64)[codes]
    return keys


@np.errstate(all="ignore")
def _enclosures(scores: Scores) -> tuple[Reals, Reals]:
    centre, radius = scores.floats()
    lower, upper, lost = centre - radius, centre + radius, ~np.isfinite(radius)
    if isinstance(scores, Derived):  # After an overflow, only fractions can tell.
        lower[lost], upper[lost] = -np.inf, np.inf
    else:
        lower[lost] = upper[lost] = centre[lost]
    return lower, upper
