"""The scores of a class that rest on its whole row of probabilities, in floats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.exact.floats import U
from certcp.inputs.columns import Reals
from certcp.inputs.numbers import Number, count, rational, to_text
from certcp.scores.formulas import Formula

Floats = NDArray[Any]

SCORE_TYPES = ("lac", "aps", "raps", "rank")
_CELLS = 2**16
"""So many stay in the processor's cache from one pass over them to the next."""


@dataclass(frozen=True)
class ClassRule:
    """A type of score, with its settings."""

    name: str = "lac"
    penalty: Fraction = Fraction(0)
    k_reg: int = 0

    @classmethod
    def read(
        cls, name: str, penalty: Number | None, k_reg: Number | None, has_draws: bool
    ) -> "ClassRule":
        if not isinstance(name, str) or (name := name.lower()) not in SCORE_TYPES:
            raise InputError(f"score_type={brief(name)} is unknown; pass one of {SCORE_TYPES}")
        if has_draws and name not in ("aps", "raps"):
            raise InputError(f"the score {name} has no draws; leave them out, or use aps or raps")
        if (penalty is None, k_reg is None) != (name != "raps",) * 2:
            raise InputError("raps takes both a penalty and k_reg, and no other score takes either")
        if name != "raps":
            return cls(name)
        if not 0 <= (exact := rational(penalty, "penalty")) <= 10**6:
            raise InputError(f"penalty={brief(penalty)} must lie from 0 to 10^6; pass it like 0.01")
        return cls(name, exact, count(k_reg, "k_reg", 0, 2**31))

    def words(self, has_draws: bool) -> str:
        if self.name == "rank":
            return "rank, the number of probabilities >= {p}"
        total = "the sum of the probabilities >= {p}"
        if has_draws:
            total = "the sum of the probabilities > {p}, plus {draw} times those equal to it"
        extra = f", plus {to_text(self.penalty)} for each rank past {self.k_reg}"
        return f"{self.name}, {total}{extra if self.name == 'raps' else ''}"

    def formula(self, has_draws: bool) -> Formula:
        roles = ("p", "row", "draw")[: 2 + has_draws]
        running = {"a running sum against q": self.running}
        return Formula(
            roles, self.words(has_draws), self.value, {}, reordered=running, name=self.name
        )

    def value(
        self, own: Floats, rows: Floats, draws: Floats | None = None, *, up_to: float = 1
    ) -> Floats:
        """In the type of the rows, with no sort. Cells past `up_to` are left out of the sum."""
        found = np.empty(len(own), rows.dtype)
        for span in blocks(rows):
            block, p = rows[span], own[span, None]
            reached = block >= p
            if self.name == "rank":
                found[span] = reached.sum(1)
                continue
            whole = reached if draws is None else block > p
            found[span] = _sums(block, whole if up_to == 1 else whole & (block <= up_to))
            if draws is not None:
                found[span] += draws[span] * ((block == p).sum(1, rows.dtype) * own[span])
            if self.penalty:
                found[span] += self.extra(reached.sum(1), rows)
        return found

    def running(self, own: Floats, rows: Floats, draws: Floats | None = None) -> Floats:
        """As libraries work it out: the sorted probabilities are added up from the largest."""
        found = np.empty(len(own), rows.dtype)
        for span in blocks(rows):
            block, p = rows[span], own[span, None]
            ranks = (block >= p).sum(1)
            sums = np.sort(block)[:, : -ranks.max() - 1 : -1].cumsum(1)
            found[span] = sums[np.arange(len(block)), ranks - 1] + self.extra(ranks, rows)
            if draws is not None:
                found[span] -= (1 - draws[span]) * (block == p).sum(1, rows.dtype) * own[span]
        return found

    def of_every_class(self, rows: Reals, spare: Reals | int = 0) -> Reals:
        """Each cell's score, from one sort of its row. `spare` is 1 less the draw."""
        if self.name == "lac":
            return 1 - rows
        order, found = np.argsort(-rows), np.empty_like(rows)
        falling = Falling(self, np.take_along_axis(rows, order, 1), 1 - spare)
        np.put_along_axis(found, order, falling.scores(), 1)
        return found

    def extra(self, ranks: NDArray[Any], like: Floats) -> Floats:
        """The penalty of each rank."""
        past: Floats = np.maximum(ranks - self.k_reg, 0).astype(like.dtype)
        return float(self.penalty) * past


class Falling:
    """The score of every cell, in rows that are sorted from the largest probability down."""

    def __init__(self, rule: ClassRule, rows: Reals, draws: Reals | int = 1) -> None:
        self._rule, self.rows, width = rule, np.ascontiguousarray(rows), rows.shape[1]
        self.ranks, self._own = np.arange(1, width + 1), self.rows
        cells, starts = self.rows.ravel(), np.empty(rows.size + 1, bool)
        starts[1:-1], starts[::width] = cells[1:] != cells[:-1], True
        self._has_ties = not starts.all()
        if self._has_ties:  # Equal cells make a run, and share the rank of its last.
            edges = np.flatnonzero(starts)
            self._starts, self._lengths = edges[:-1], np.diff(edges)
            self._own = self._spread(cells[self._starts] * self._lengths)
            if rule.name != "aps":
                self.ranks = self._spread(self._starts % width + self._lengths)
        self._own = self._own * draws

    def scores(self) -> Reals:
        if self._rule.name == "rank":
            return np.full(self.rows.shape, self.ranks, float)
        sums = self.sums(self.rows)
        return sums + self._rule.extra(self.ranks, sums) if self._rule.penalty else sums

    def sums(self, terms: Reals) -> Reals:
        """For each cell, the terms of all larger cells, and its share of those equal to it."""
        before = np.zeros(self.rows.shape)
        np.cumsum(terms[:, :-1], 1, out=before[:, 1:])
        if self._has_ties:
            before = self._spread(before.ravel()[self._starts])
        return np.add(before, self._own, out=before)

    def _spread(self, of_runs: Floats) -> Floats:
        return np.repeat(of_runs, self._lengths).reshape(self.rows.shape)


def radius(values: Reals, classes: int, kinds: Sequence[np.dtype[Any]]) -> Reals:
    """How far a score in float64 may lie from the exact one, if its inputs had these types.

    Proof: float-class-scores.
    """
    coarsest = np.finfo(min(kinds, key=lambda kind: kind.itemsize))
    share = 2 * float(coarsest.eps) + 2 * (classes + 8) * U
    return values * share + 4 * classes * float(coarsest.smallest_subnormal)


def _sums(rows: Floats, chosen: NDArray[np.bool_]) -> Floats:
    return np.asarray(np.vecdot(rows, chosen.astype(rows.dtype)))


def blocks(rows: NDArray[Any], cells: int = _CELLS) -> Iterator[slice]:
    step = cells // rows.shape[1] + 1
    return (slice(start, start + step) for start in range(0, len(rows), step))
