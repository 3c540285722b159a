"""Tables of ranks."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from certcp.binomial.float_arrays import exact_integers
from certcp.binomial.quantile_grids import misses_grid
from certcp.binomial.spans import as_array, span
from certcp.binomial.tails import check_trials
from certcp.errors import InputError, brief
from certcp.inputs.columns import Column, Ints
from certcp.inputs.numbers import Number, as_flag
from certcp.split.guarantees import LOWER, TWO_SIDED, UPPER, as_limit
from certcp.split.ranks import limit_ranks, marginal_rank
from certcp.tables.axes import alpha_axis, count_axis, either_axis, is_on
from certcp.tables.failures import failure_upper
from certcp.tables.grid import DIGITS, Block, Picks
from certcp.tables.reached import places, reached
from certcp.tables.table import Table

_RANKS = {UPPER: ("rank",), LOWER: ("lower_rank",), TWO_SIDED: ("lower_rank", "upper_rank")}
ANSWERS = ("rank", "order", "failures")


def rank_table(
    n: Number | Column,
    alpha: Number | Column | None = None,
    delta: Number | Column | None = None,
    *,
    limit: str = UPPER,
    answer: str = "rank",
    coverage: bool | Number | Column = False,
    failure: bool = False,
    confidence: bool | Number | Column = False,
    digits: Number = DIGITS,
) -> "RankTable":
    """`rank` at every combination of n, alpha and delta.

    Proofs: split-coverage, pac-bound, two-sided.

    Parameters
    ----------
    n
        One size or many.
    alpha, delta
        Each is one value or many, and may be given as `coverage` or `confidence`.
    limit
        "lower" gives `lower_rank` instead, and "two-sided" gives `upper_rank` beside that.
    answer
        "order" gives `max_order`, n + 1 - k, and "failures" gives `max_failures`, n - k.
    coverage, failure, confidence
        True adds a column: the exact coverage k / (n + 1); a bound on the chance that i.i.d. scores
        cover less than 1 - alpha, rounded up to six digits and no less than 1e-200; or the chance
        that they do not, rounded down to `digits`.

    Returns
    -------
    Table
        ``table[name]`` is a column, and `write_table` saves it.

    Examples
    --------
    >>> certcp.rank_table([100, 1000], coverage="90%", confidence="95%")["rank"]
    array([ 96, 916])
    """
    deltas = either_axis(delta, confidence, "delta", "confidence")
    if answer not in ANSWERS or (as_limit(limit) == TWO_SIDED and answer != "rank"):
        raise InputError(
            f"answer={brief(answer)} must be rank or, for one limit, order or failures"
        )
    extras = {
        "coverage": is_on(coverage),
        "failure_upper": as_flag(failure, "failure"),
        "confidence_reached": is_on(confidence),
    }
    answers = _RANKS[limit] if answer == "rank" else (f"max_{answer}",)
    answers += tuple(filter(extras.get, extras))
    axes = count_axis(n, "n", 0), alpha_axis(alpha, coverage), deltas
    return RankTable(*axes, answers, limit, places(digits))


class RankTable(Table):
    """The result of `rank_table`. Rank n + 1, lower rank 0, order 0 and -1 failures all mean that
    no finite limit exists."""

    kind = "rank_table"
    counted = "n"

    def __init__(
        self,
        sizes: Ints | range,
        alphas: list[Fraction],
        deltas: list[Fraction] | None,
        answers: tuple[str, ...],
        limit: str,
        digits: int,
    ) -> None:
        super().__init__(sizes, alpha=alphas, delta=deltas)
        if len(sizes) and (
            deltas is not None or {"failure_upper", "confidence_reached"} & {*answers}
        ):
            check_trials(span(sizes)[1])
        self.answers, self.limit, self.digits = answers, limit, digits
        self.columns, self.across = ("n", *self.levels, *answers), tuple(self.levels)

    def block(self, picks: Picks, counts: Ints | range) -> Block:
        n, pairs, alphas = as_array(counts), self.pairs(picks), self.levels["alpha"]
        if "delta" in self.levels:
            misses = misses_grid(counts, pairs)
            ranks = np.subtract(n, misses, out=misses)
        else:
            ranks = np.empty((len(pairs.alpha), len(n)), np.int64)
            for row, index in enumerate(pairs.alpha):
                ranks[row] = marginal_rank(exact_integers(n, alphas[index]), alphas[index])
        ends = partial(limit_ranks, n, ranks, self.limit)

        def confidence() -> Any:
            orders = np.maximum(n + 1 - ranks, 1)
            levels = reached("confidence_reached", orders, n, alphas, pairs.alpha, self.digits)
            return np.where(ranks > n, 1.0, levels)

        derived: dict[str, Callable[[], Any]] = {
            "lower_rank": lambda: ends().lower,
            "upper_rank": lambda: ends().upper,
            "max_order": lambda: n + 1 - ranks,
            "max_failures": lambda: n - ranks,
            "failure_upper": lambda: failure_upper(n, ranks, pairs),
            "confidence_reached": confidence,
        }
        return {"rank": ranks} | {x: derived[x]() for x in self.answers if x in derived}
