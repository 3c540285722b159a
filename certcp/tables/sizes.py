"""Tables of minimal sizes."""

from fractions import Fraction

import numpy as np

from certcp.binomial.float_arrays import exact_integers
from certcp.binomial.quantile_arrays import fewest_trials
from certcp.binomial.spans import as_array, span
from certcp.errors import InputError, LimitError, brief
from certcp.inputs.columns import Column, Ints
from certcp.inputs.numbers import Number
from certcp.split.guarantees import UPPER, as_limit, sides
from certcp.split.sizes import marginal_size, min_size
from certcp.tables.axes import MAX_ENTRY, alpha_axis, count_axis, either_axis, is_on
from certcp.tables.grid import DIGITS, Block, Picks
from certcp.tables.reached import places, reached
from certcp.tables.table import Table


def size_table(
    alpha: Number | Column | None = None,
    delta: Number | Column | None = None,
    order: Number | Column = 1,
    *,
    limit: str = UPPER,
    coverage: Number | Column | None = None,
    confidence: bool | Number | Column = False,
    digits: Number = DIGITS,
) -> "SizeTable":
    """`min_size` at every combination of alpha, delta and order.

    Proofs: finite-threshold, tail-monotone, two-sided.

    Parameters
    ----------
    alpha, delta
        Each is one value or many, and may be given as `coverage` or `confidence`.
    order
        One or many. If the `limit` is "two-sided", each end has it. For ends of unequal orders,
        read a one-sided table at their sum.
    confidence
        True adds the chance that i.i.d. scores cover 1 - alpha at each size, rounded down to
        `digits` places.

    Returns
    -------
    Table
        ``table[name]`` is a column, and `write_table` saves it.

    Examples
    --------
    >>> certcp.size_table(coverage="95%", confidence="95%", order=[1, 2, 3])["n"]
    array([ 59,  93, 124])
    """
    deltas = either_axis(delta, confidence, "delta", "confidence")
    if is_on(confidence) and deltas is None:
        raise InputError("sizes reach a confidence only if one is asked for; give delta too")
    axes = count_axis(order, "order", 1), alpha_axis(alpha, coverage), deltas
    return SizeTable(*axes, as_limit(limit), is_on(confidence), places(digits))


class SizeTable(Table):
    """The result of `size_table`."""

    kind = "size_table"
    counted = "order"

    def __init__(
        self,
        orders: Ints | range,
        alphas: list[Fraction],
        deltas: list[Fraction] | None,
        limit: str,
        confidence: bool,
        digits: int,
    ) -> None:
        super().__init__(orders, alpha=alphas, delta=deltas)
        self.answers, self.limit = ("n", *["confidence_reached"] * confidence), limit
        self.columns, self.digits = (*self.levels, "order", *self.answers), digits
        self.across = tuple(self.levels)[1:]
        if len(self):
            order = span(orders)[1] * sides(limit)
            largest_size(min(alphas), min(deltas) if deltas else None, order)

    def block(self, picks: Picks, counts: Ints | range) -> Block:
        orders, pairs = as_array(counts) * sides(self.limit), self.pairs(picks)
        alphas, sizes = self.levels["alpha"], np.empty((len(pairs.alpha), len(orders)), np.int64)
        if "delta" in self.levels:
            cells = np.tile(orders - 1, len(sizes)), pairs.each(len(orders))
            sizes.ravel()[:] = fewest_trials(*cells)
        else:
            for row, index in enumerate(pairs.alpha):
                sizes[row] = marginal_size(alphas[index], exact_integers(orders, alphas[index]))
        extras = self.answers[1:]
        return {"n": sizes} | {
            x: reached(x, orders, sizes, alphas, pairs.alpha, self.digits) for x in extras
        }


def largest_size(alpha: Fraction, delta: Fraction | None, order: int) -> int:
    """The size at a table's hardest corner, which says at once if the table is past a limit."""
    if (size := min_size(alpha, delta, order=order)) > MAX_ENTRY:
        raise LimitError(
            f"alpha={brief(alpha)} and order={order} need a size past the limit of 2^63 - 2 for a "
            "table; ask for it singly"
        )
    return size
