"""Tables of minimal sizes."""

from fractions import Fraction

import numpy as np

from certcp.binomial.float_arrays import exact_integers
from certcp.binomial.quantile_arrays import Pairs, fewest_trials
from certcp.binomial.spans import as_array, span
from certcp.errors import LimitError, brief
from certcp.inputs.columns import Column, Ints
from certcp.inputs.numbers import Number
from certcp.split.sizes import marginal_size, min_size
from certcp.tables.axes import MAX_ENTRY, count_axis, level_axis
from certcp.tables.grid import Block
from certcp.tables.table import Table


def size_table(
    alpha: Number | Column, delta: Number | Column | None = None, order: Number | Column = 1
) -> "SizeTable":
    """`min_size` at every combination of alpha, delta and order; each is one value or many.

    Proofs: finite-threshold, tail-monotone.
    """
    deltas = None if delta is None else level_axis(delta, "delta")
    return SizeTable(count_axis(order, "order", 1), level_axis(alpha, "alpha"), deltas)


class SizeTable(Table):
    """The result of `size_table`."""

    kind = "size_table"
    counted = "order"
    answers = ("n",)

    def __init__(
        self, orders: Ints | range, alphas: list[Fraction], deltas: list[Fraction] | None
    ) -> None:
        super().__init__(orders, alphas, deltas)
        self.columns = (*self.levels, "order", "n")
        if len(self):  # The hardest corner has the largest size, and says now if it is too large.
            alpha, order = min(alphas), span(orders)[1]
            largest = min_size(alpha, min(deltas) if deltas else None, order=order)
            if largest > MAX_ENTRY:
                raise LimitError(
                    f"alpha={brief(alpha)} and order={order} need a size past the limit of "
                    "2^63 - 2 for a table; ask for it singly"
                )

    def block(self, pairs: Pairs, counts: Ints | range) -> Block:
        orders = as_array(counts)
        sizes = np.empty((len(pairs.alpha), len(orders)), np.int64)
        if self.deltas is None:
            for row, index in enumerate(pairs.alpha):
                alpha = self.alphas[index]
                sizes[row] = marginal_size(alpha, exact_integers(orders, alpha))
        else:
            sizes.ravel()[:] = fewest_trials(
                np.tile(orders - 1, len(sizes)), pairs.each(len(orders))
            )
        return {"n": sizes}
