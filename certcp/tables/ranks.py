"""Tables of ranks."""

from fractions import Fraction

import numpy as np

from certcp.binomial.float_arrays import exact_integers
from certcp.binomial.quantile_arrays import Pairs
from certcp.binomial.quantile_grids import misses_grid
from certcp.binomial.spans import as_array, span
from certcp.binomial.tails import check_trials
from certcp.inputs.columns import Column, Ints
from certcp.inputs.numbers import Number, as_flag
from certcp.split.ranks import marginal_rank
from certcp.tables.axes import count_axis, level_axis
from certcp.tables.failures import failure_upper
from certcp.tables.grid import Block
from certcp.tables.table import Table


def rank_table(
    n: Number | Column,
    alpha: Number | Column,
    delta: Number | Column | None = None,
    *,
    coverage: bool = False,
    failure: bool = False,
) -> "RankTable":
    """`rank` at every combination of n, alpha and delta; each is one value or many.

    `coverage` adds each cell's exact marginal coverage k / (n + 1). `failure` adds
    `failure_upper`, a bound on the chance that i.i.d. calibration scores cover less than 1 - alpha.

    Proofs: split-coverage, pac-bound.
    """
    deltas = None if delta is None else level_axis(delta, "delta")
    extras = as_flag(coverage, "coverage"), as_flag(failure, "failure")
    return RankTable(count_axis(n, "n", 0), level_axis(alpha, "alpha"), deltas, *extras)


class RankTable(Table):
    """The result of `rank_table`. Rank n + 1 means that no finite threshold exists."""

    kind = "rank_table"
    counted = "n"

    def __init__(
        self,
        sizes: Ints | range,
        alphas: list[Fraction],
        deltas: list[Fraction] | None,
        coverage: bool,
        failure: bool,
    ) -> None:
        super().__init__(sizes, alphas, deltas)
        if len(sizes) and (deltas is not None or failure):
            check_trials(span(sizes)[1])
        self.answers = ("rank", *["coverage"] * coverage, *["failure_upper"] * failure)
        self.columns = ("n", *self.levels, *self.answers)

    def block(self, pairs: Pairs, counts: Ints | range) -> Block:
        n = as_array(counts)
        if self.deltas is None:
            ranks = np.empty((len(pairs.alpha), len(n)), np.int64)
            for row, index in enumerate(pairs.alpha):
                alpha = self.alphas[index]
                ranks[row] = marginal_rank(exact_integers(n, alpha), alpha)
        else:
            misses = misses_grid(counts, pairs)
            ranks = np.subtract(n, misses, out=misses)
        if "failure_upper" in self.answers:
            return {"rank": ranks, "failure_upper": failure_upper(n, ranks, pairs)}
        return {"rank": ranks}
