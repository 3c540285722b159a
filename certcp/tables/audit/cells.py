"""One column of a lookup table's answers, and how each compares with the right one."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from certcp.binomial.float_arrays import exact_integers
from certcp.binomial.quantile_arrays import Pairs, fewest_trials, most_misses
from certcp.binomial.tails import check_trials, lower_tail
from certcp.inputs.columns import Ints
from certcp.reports.words import percent
from certcp.split.guarantees import TWO_SIDED, sides
from certcp.split.ranks import marginal_rank
from certcp.split.sizes import marginal_size
from certcp.tables.grid import PIECE
from certcp.tables.reached import FLOORS
from certcp.tables.sizes import largest_size

UNSAFE, RIGHT, WIDE, ROUNDED_UP = -1, 0, 1, 2
_NOUNS = {"max_order": "greatest order", "max_failures": "failure allowance"}


class WrongCell(NamedTuple):
    line: int
    column: str
    alpha: Fraction | None
    delta: Fraction | None
    at: int | None
    """The cell's order in a table of sizes, and its n in one of ranks or of levels reached."""
    given: Any
    right: Any


@dataclass(frozen=True, eq=False)
class Cells(ABC):
    kind: ClassVar[str]
    counted: ClassVar[str]
    column: str
    role: str
    """Of the answers."""
    limit: str
    lines: Ints
    pairs: Pairs
    counts: Ints
    given: Ints

    @property
    def noun(self) -> str:
        return _NOUNS.get(self.role, self.role.replace("_", " "))

    @abstractmethod
    def solve(self, rows: slice) -> Ints: ...

    @cached_property
    def right(self) -> Ints:
        return np.hstack(
            [self.solve(slice(x, x + PIECE)) for x in range(0, len(self.given), PIECE)]
        )

    @cached_property
    def faults(self) -> Ints:
        """UNSAFE, RIGHT, WIDE or ROUNDED_UP, for each cell."""
        return self._faults()

    def _faults(self) -> Ints:
        return (self.given > self.right).astype(np.int64) - (self.given < self.right)

    def wrong(self, rows: Ints) -> list[WrongCell]:
        """In the table's own terms."""
        alphas, deltas = ([*levels, None] for levels in (self.pairs.alphas, self.pairs.deltas))
        places = (x[rows].tolist() for x in (self.lines, self.pairs.alpha, self.pairs.delta))
        return [
            WrongCell(line, self.column, alphas[alpha], deltas[delta], *rest)
            for line, alpha, delta, *rest in zip(*places, *self.shown(rows), strict=True)
        ]

    def shown(self, rows: Ints) -> tuple[list[Any], ...]:
        """At what, what is given, and what is right."""
        return tuple(x[rows].tolist() for x in (self.counts, self.given, self.right))

    def others(self, row: int) -> dict[str, Any]:
        """What else a cell's answer depends on."""
        return {}

    def fault(self, row: int, cell: WrongCell) -> str:
        """What is given, and what it should be."""
        return f"{cell.given} should be {cell.right}"


@dataclass(frozen=True, eq=False)
class RankCells(Cells):
    """Every role is held as the rank of the one upper limit that covers as much.

    Proofs: split-coverage, pac-bound, two-sided.
    """

    kind, counted = "rank_table", "n"
    lower: Ints | None = None
    """The lower ranks of pairs."""

    def solve(self, rows: slice) -> Ints:
        n, pairs = self.counts[rows], self.pairs.take(rows)
        if pairs.deltas:
            check_trials(int(n.max()))
            return n - most_misses(n, pairs)
        ranks = np.empty_like(n)
        for own in rows_of_each(pairs.alpha):
            alpha = pairs.alphas[pairs.alpha[own[0]]]
            ranks[own] = marginal_rank(exact_integers(n[own], alpha), alpha)
        return ranks

    def _faults(self) -> Ints:
        """A table of pairs may give none where only one end could be finite."""
        no_pair = (
            (self.limit == TWO_SIDED) & (self.given > self.counts) & (self.right == self.counts)
        )
        return np.where(no_pair, RIGHT, super()._faults())

    def shown(self, rows: Ints) -> tuple[list[Any], ...]:
        n, ranks = self.counts[rows], [self.given[rows], self.right[rows]]
        if self.role in ("lower_rank", "max_order", "max_failures"):
            ranks = [n + (self.role != "max_failures") - k for k in ranks]
        return tuple(x.tolist() for x in (n, *ranks))

    def fault(self, row: int, cell: WrongCell) -> str:
        if self.lower is not None:
            ends = f"{self.lower[row]} and {self.lower[row] + cell.given}"
            return f"ranks {ends} are {cell.given} apart, and {cell.right} is needed"
        given, right = (
            "none" if ranks[row] > self.counts[row] else shown
            for shown, ranks in ((cell.given, self.given), (cell.right, self.right))
        )
        return f"{given} should be {right}"


@dataclass(frozen=True, eq=False)
class SizeCells(Cells):
    """`counts` are the orders of each limit.

    Proofs: finite-threshold, tail-monotone, two-sided.
    """

    kind, counted, noun = "size_table", "order", "sample size"

    def solve(self, rows: slice) -> Ints:
        orders, pairs, ends = self.counts[rows], self.pairs.take(rows), sides(self.limit)
        sizes = np.empty_like(orders)
        for own in rows_of_each(pairs.alpha):
            alpha = pairs.alphas[pairs.alpha[own[0]]]
            deltas = [pairs.deltas[i] for i in np.unique(pairs.delta[own])] if pairs.deltas else []
            largest_size(alpha, min(deltas, default=None), ends * int(orders[own].max()))
            if not deltas:
                sizes[own] = marginal_size(alpha, exact_integers(ends * orders[own], alpha))
        return fewest_trials(ends * orders - 1, pairs) if pairs.deltas else sizes


@dataclass(frozen=True, eq=False)
class ReachCells(Cells):
    """`given` says which of `values` each cell has. `right` is in units of the last place.

    Proof: reached-levels.
    """

    kind, counted = "reach_table", "n"
    orders: Ints
    values: list[Fraction]
    digits: int

    @property
    def noun(self) -> str:
        return self.role.removesuffix("_reached")

    def solve(self, rows: slice) -> Ints:
        n, pairs = self.counts[rows], self.pairs.take(rows)
        check_trials(int(max(n.max(), self.orders.max())))
        levels = (pairs.deltas, pairs.delta) if pairs.deltas else (pairs.alphas, pairs.alpha)
        misses = self.orders[rows] * sides(self.limit) - 1
        return FLOORS[self.role](misses, n, *levels, 10**self.digits)

    def _faults(self) -> Ints:
        scale = 10**self.digits
        steps = np.array([math.ceil(value * scale) for value in self.values])[self.given]
        faults: Ints = np.sign(self.right - steps)
        for row in np.flatnonzero(steps == self.right + 1).tolist():
            value = self.values[self.given[row]]
            if self._reaches(row, value):  # It has more digits than are worked out.
                faults[row] = RIGHT
            elif self._reaches(row, value - Fraction(1, 2 * scale)):
                faults[row] = ROUNDED_UP
        return faults

    def _reaches(self, row: int, value: Fraction) -> bool:
        if not 0 < value < 1:
            return value <= 0
        pairs, misses = self.pairs, int(self.orders[row]) * sides(self.limit) - 1
        alpha = pairs.alphas[pairs.alpha[row]] if pairs.alphas else 1 - value
        delta = pairs.deltas[pairs.delta[row]] if pairs.deltas else 1 - value
        return lower_tail(misses, int(self.counts[row]), alpha) <= delta

    def shown(self, rows: Ints) -> tuple[list[Any], ...]:
        right = [Fraction(steps, 10**self.digits) for steps in self.right[rows].tolist()]
        return self.counts[rows].tolist(), [self.values[x] for x in self.given[rows]], right

    def others(self, row: int) -> dict[str, Any]:
        return {"order": int(self.orders[row])}

    def fault(self, row: int, cell: WrongCell) -> str:
        return f"{percent(cell.given)} should be {percent(cell.right)}"


def rows_of_each(labels: Ints) -> list[Ints]:
    """The positions of each label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
