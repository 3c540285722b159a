"""Other conventions under which a table would be right. They never change its verdict."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from certcp.binomial.quantile_arrays import Pairs
from certcp.errors import CertcpError
from certcp.inputs.columns import Ints
from certcp.split.guarantees import LOWER, TWO_SIDED, UPPER
from certcp.tables.audit.cells import RIGHT, UNSAFE, Cells, RankCells, SizeCells

_SAMPLE = 200

Reading = Callable[[Cells], Cells | None]
"""None if the convention does not apply to such cells."""


def _ranks(role: str, rank: Callable[[Cells], Ints]) -> Reading:
    return lambda x: replace(x, given=rank(x)) if x.role == role else None


def _sizes(limit: str, other: str, shift: int = 0) -> Reading:
    def read(x: Cells) -> Cells | None:
        fits = isinstance(x, SizeCells) and (x.limit == TWO_SIDED) == (limit == TWO_SIDED)
        return (
            replace(x, limit=other, counts=x.counts + shift)
            if fits and x.counts.min() + shift
            else None
        )

    return read


def _greatest_orders(x: Cells) -> Cells | None:
    if not isinstance(x, SizeCells) or x.limit == TWO_SIDED:
        return None
    return RankCells(
        x.column, "max_order", x.limit, x.lines, x.pairs, x.given, x.given + 1 - x.counts
    )


def _on_average(x: Cells) -> Cells | None:
    fits = isinstance(x, RankCells | SizeCells) and x.pairs.deltas
    return replace(x, pairs=x.pairs._replace(deltas=[], delta=0 * x.pairs.delta)) if fits else None


def _exchanged(x: Cells) -> Cells | None:
    alphas, deltas, alpha, delta = x.pairs
    fits = isinstance(x, RankCells | SizeCells) and deltas
    return replace(x, pairs=Pairs(deltas, alphas, delta, alpha)) if fits else None


_CONVENTIONS: dict[str, Reading] = {
    "as lower limits, or orders from the largest (--limit lower)": _ranks(
        "rank", lambda x: x.counts + 1 - x.given
    ),
    "as upper limits (--column rank=NAME, and no --limit)": _ranks(
        "lower_rank", lambda x: x.counts + 1 - x.given
    ),
    "as failures allowed (--column max_failures=NAME, or --cells)": _ranks(
        "rank", lambda x: x.counts - x.given
    ),
    "with ranks counted from 0 (add 1 to each)": _ranks(
        "rank", lambda x: np.minimum(x.given + 1, x.counts + 1)
    ),
    "as two-sided, with the order on each side (--sides 2)": _sizes(UPPER, TWO_SIDED),
    "as one-sided, or with the order of both sides together (--sides 1)": _sizes(TWO_SIDED, LOWER),
    "with one failure more in each cell (--column failures=NAME, or --failures)": _sizes(
        UPPER, UPPER, 1
    ),
    "with one failure fewer in each cell (--column order=NAME, or --order)": _sizes(
        UPPER, UPPER, -1
    ),
    "as the most for each n (--column max_order=NAME, or max_failures)": _greatest_orders,
    "for coverage on average, with no confidence": _on_average,
    "with coverage and confidence exchanged": _exchanged,
}


def other_conventions(columns: list[Cells]) -> list[str]:
    """Those under which no cell is unsafe, most are minimal, and fewer are wrong than as read."""
    wrong, cells = _wrong(columns), sum(len(x.given) for x in columns)
    found = []
    for words, read in _CONVENTIONS.items():
        rivals = [x for x in map(read, columns) if x is not None]
        try:
            fits = len(rivals) == len(columns) and all(map(_starts_safe, rivals))
            fits = fits and not any((x.faults == UNSAFE).any() for x in rivals)
        except CertcpError:  # Read so, it is past a limit.
            continue
        if fits and (left := _wrong(rivals)) < min(wrong, cells / 2):
            found.append(f"{'safe' if left else 'right'} {words}")
    return found


def _wrong(columns: list[Cells]) -> int:
    return sum(int((x.faults != RIGHT).sum()) for x in columns)


def _starts_safe(cells: Cells) -> bool:
    """Most conventions fail at once, and a long table need not be solved again for them."""
    return bool((cells.given[:_SAMPLE] >= cells.solve(slice(_SAMPLE))).all())
