"""Many binomial quantiles at once. Cells that the floats leave open go on one at a time."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.binomial import quantiles
from certcp.binomial.float_arrays import ARRAYS, Fields, blocks, pick
from certcp.binomial.float_tails import NORMAL_REACH, Rate, Tangent, Unit, in_range, tangent_at
from certcp.binomial.quantile_search import (
    DIAGONAL,
    MISSES,
    TOLERANCES,
    TRIALS,
    Target,
    Walk,
    confirmed_by_normal,
    is_wide,
    try_position,
)
from certcp.binomial.tails import HALF
from certcp.exact.floats import SCALARS
from certcp.inputs.columns import Ints, Reals

_FEW = 8
"""Up to this many cells, one pass over arrays costs more than taking them singly."""

Found = tuple[Ints, NDArray[np.bool_]]


class Pairs(NamedTuple):
    """Many pairs of levels: the i-th is (alphas[alpha[i]], deltas[delta[i]])."""

    alphas: Sequence[Fraction]
    deltas: Sequence[Fraction]
    alpha: Ints
    delta: Ints

    def at(self, i: int) -> tuple[Fraction, Fraction]:
        return self.alphas[self.alpha[i]], self.deltas[self.delta[i]]

    def take(self, index: Any) -> "Pairs":
        return Pairs(self.alphas, self.deltas, self.alpha[index], self.delta[index])

    def each(self, times: int | Ints) -> "Pairs":
        """Each pair that many times in a row."""
        return Pairs(self.alphas, self.deltas, self.alpha.repeat(times), self.delta.repeat(times))


def most_misses(n: Ints, pairs: Pairs) -> Ints:
    """`quantiles.most_misses` at each n with its own pair of levels."""

    def together(n: Ints, cells: _Cells, mirrored: bool) -> Found:
        j, confirmed = cells.crossings(MISSES, np.maximum(n, 1))
        return (n - 2 - j if mirrored else j), confirmed & (n > 0)

    return _solve(n, pairs, together, quantiles.most_misses, lambda n: (n - 1) >> 1)


def fewest_trials(r: Ints, pairs: Pairs) -> Ints:
    """`quantiles.fewest_trials` at each r < 10**15 with its own pair of levels."""

    def together(r: Ints, cells: _Cells, mirrored: bool) -> Found:
        position, confirmed = cells.crossings(DIAGONAL if mirrored else TRIALS, r + mirrored)
        return (position + r + 2 if mirrored else -position), confirmed

    return _solve(r, pairs, together, quantiles.fewest_trials, lambda r: 2 * r + 1)


def _solve(
    given: Ints,
    pairs: Pairs,
    together: Callable[[Ints, "_Cells", bool], Found],
    single: Callable[[int, Fraction, Fraction], int],
    symmetric: Callable[[Ints], Ints],
) -> Ints:
    """At alpha = delta = 1/2 every odd n is a tie, which no float settles and symmetry does."""
    answers, done = np.empty(len(given), np.int64), np.zeros(len(given), bool)
    if has_ties := HALF in pairs.deltas and HALF in pairs.alphas:
        done = np.take([x == HALF for x in pairs.alphas], pairs.alpha)
        done &= np.take([x == HALF for x in pairs.deltas], pairs.delta)
        answers[done] = symmetric(given[done])
    sides = [quantiles.is_mirrored(delta) for delta in pairs.deltas]
    for mirrored in set(sides) if len(given) > _FEW else ():
        rates = [quantiles.float_rate(alpha, mirrored) for alpha in pairs.alphas]
        usable, on_side = list(map(in_range, rates)), [side == mirrored for side in sides]
        chosen: Any = slice(None)
        if has_ties or not all(usable + on_side):
            fits = np.take(usable, pairs.alpha) & np.take(on_side, pairs.delta)
            chosen = np.flatnonzero(fits & ~done)
        targets = list(map(quantiles.float_target, pairs.deltas, sides))
        cells = _Cells(rates, targets, pairs.take(chosen))
        with np.errstate(under="ignore"):
            answers[chosen], done[chosen] = together(given[chosen], cells, mirrored)
    for cell in np.flatnonzero(~done).tolist():
        answers[cell] = single(int(given[cell]), *pairs.at(cell))
    return answers


class _Cells:
    """The levels of many cells, as floats."""

    def __init__(self, rates: list[Rate], targets: list[Target], pairs: Pairs) -> None:
        self.pairs, self.rate, self.target = pairs, stack(rates), stack(targets)
        self.scores = [target.z for target in targets]

    @cached_property
    def tangent(self) -> Tangent:
        return stack([tangent_at(SCALARS, max(z, -NORMAL_REACH)) for z in self.scores])

    def crossings(self, walk: Walk, lines: Ints) -> Found:
        """(position, confirmed) for each cell's line."""
        fixed = lines.astype(np.float64)
        position, confirmed = np.empty(len(fixed)), np.zeros(len(fixed), bool)
        for block in blocks(len(fixed)):
            position[block], confirmed[block] = self._first_look(walk, fixed[block], block)
        left = np.flatnonzero(~confirmed)
        units = Unit(self.target.mantissa, self.target.exponent)
        for tolerance in TOLERANCES[1:]:  # A second pass costs more than a few more terms.
            if 2 * len(left) <= _FEW:  # Singly, each would repeat the try that failed.
                break
            for block in blocks(len(left)):
                cells = left[block]
                rate = pick(self.rate, self.pairs.alpha[cells])
                unit = pick(units, self.pairs.delta[cells])
                confirmed[cells], position[cells] = try_position(
                    ARRAYS, walk, fixed[cells], position[cells], rate, unit, tolerance
                )
            left = left[~confirmed[left]]
        return position.astype(np.int64), confirmed

    def _first_look(self, walk: Walk, fixed: Reals, block: slice) -> tuple[Reals, Any]:
        pairs = self.pairs.take(block)
        rate, target = pick(self.rate, pairs.alpha), pick(self.target, pairs.delta)
        position = walk.clamp(ARRAYS, fixed, rate, walk.guess(ARRAYS, fixed, rate, target.z))
        wide = is_wide(walk.point(fixed, position)[1], rate) & (target.z >= -NORMAL_REACH)
        if not wide.any():
            return position, False
        tangent = pick(self.tangent, pairs.delta)
        with np.errstate(all="ignore"):  # A narrow cell may have no variance one step on.
            return position, wide & confirmed_by_normal(
                ARRAYS, walk, fixed, position, rate, target.value, tangent
            )


def stack(rows: list[Fields]) -> Fields:
    """One named tuple of columns; a column that holds one value throughout stays a float."""
    make: Callable[..., Fields] = type(rows[0])
    columns = zip(*rows, strict=True)
    return make(*(c[0] if c.count(c[0]) == len(c) else np.array(c) for c in columns))
