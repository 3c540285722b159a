"""Judge the cells of a lookup table that anyone made."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from certcp.binomial.float_arrays import exact_integers
from certcp.binomial.quantile_arrays import Pairs, fewest_trials, most_misses
from certcp.binomial.tails import check_trials
from certcp.inputs.columns import Ints
from certcp.split.guarantees import ACCEPT_RULE, assumption
from certcp.split.ranks import marginal_rank
from certcp.split.sizes import marginal_size
from certcp.tables.grid import PIECE
from certcp.tables.sizes import SizeTable
from certcp.verdicts import CONSERVATIVE, INVALID, NOT_MINIMAL, VALID, Verdict


class Cells(NamedTuple):
    """One column of answers: ranks at the sizes `counts`, or sizes at the orders `counts`."""

    column: str
    lines: Ints
    pairs: Pairs
    counts: Ints
    given: Ints


class WrongCell(NamedTuple):
    line: int
    column: str
    alpha: Fraction
    delta: Fraction | None
    at: int
    """The cell's n in a table of ranks, and its order in a table of sizes."""
    given: int
    right: int


@dataclass(frozen=True, repr=False, eq=False)
class TableFindings:
    """A rank or size is safe if it is no less than the right one.

    Proofs: split-coverage, pac-bound, tail-monotone.
    """

    kind: str
    """rank_table or size_table."""
    columns: list[Cells]
    unchecked: list[str]
    """The columns that were set aside: by the user, or because they only number the rows."""
    roles: dict[str, list[str]]
    """The columns that were read, by role."""
    minimal: bool = False
    """Whether a cell that is safe must be minimal too."""
    accept_rule = ACCEPT_RULE

    @property
    def assumption(self) -> str:
        return assumption(any(cells.pairs.deltas for cells in self.columns))

    @property
    def cells(self) -> int:
        return sum(len(cells.given) for cells in self.columns)

    @property
    def verdict(self) -> Verdict:
        """invalid if a cell is unsafe, else conservative if one is not minimal, else valid."""
        wide = NOT_MINIMAL if self.minimal else CONSERVATIVE
        return INVALID if self.unsafe else wide if self.conservative else VALID

    @cached_property
    def unsafe(self) -> list[WrongCell]:
        return list(self._wrong(np.less))

    @cached_property
    def conservative(self) -> list[WrongCell]:
        """The cells that are safe but not minimal."""
        return list(self._wrong(np.greater))

    @cached_property
    def right(self) -> list[Ints]:
        """The least safe answers for each column of cells."""
        solve = _least_ranks if self.kind == "rank_table" else _least_sizes
        answers = []
        for cells in self.columns:
            parts = [slice(start, start + PIECE) for start in range(0, len(cells.given), PIECE)]
            answers.append(np.hstack([solve(cells.counts[x], cells.pairs.take(x)) for x in parts]))
        return answers

    def _wrong(self, differs: np.ufunc) -> Iterator[WrongCell]:
        for (name, lines, pairs, counts, given), right in zip(
            self.columns, self.right, strict=True
        ):
            rows = np.flatnonzero(differs(given, right))
            arrays = lines, pairs.alpha, pairs.delta, counts, given, right
            for line, alpha, delta, *rest in zip(*(x[rows].tolist() for x in arrays), strict=True):
                levels = pairs.alphas[alpha], pairs.deltas[delta] if pairs.deltas else None
                yield WrongCell(line, name, *levels, *rest)

    def __repr__(self) -> str:
        return (
            f"<{self.kind} of {self.cells:,} cells: {self.verdict}, {len(self.unsafe):,} unsafe, "
            f"{len(self.conservative):,} safe but not minimal>"
        )


def _least_ranks(n: Ints, pairs: Pairs) -> Ints:
    if pairs.deltas:
        check_trials(int(n.max()))
        return n - most_misses(n, pairs)
    ranks = np.empty_like(n)
    for rows in rows_of_each(pairs.alpha):
        alpha = pairs.alphas[pairs.alpha[rows[0]]]
        ranks[rows] = marginal_rank(exact_integers(n[rows], alpha), alpha)
    return ranks


def _least_sizes(orders: Ints, pairs: Pairs) -> Ints:
    sizes = np.empty_like(orders)
    for rows in rows_of_each(pairs.alpha):
        alpha = pairs.alphas[pairs.alpha[rows[0]]]
        deltas = [pairs.deltas[i] for i in np.unique(pairs.delta[rows])] if pairs.deltas else None
        SizeTable(orders[rows], [alpha], deltas and [min(deltas)])  # Refuses sizes past the limits.
        if deltas is None:
            sizes[rows] = marginal_size(alpha, exact_integers(orders[rows], alpha))
    return fewest_trials(orders - 1, pairs) if pairs.deltas else sizes


def rows_of_each(labels: Ints) -> list[Ints]:
    """The positions of each label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
