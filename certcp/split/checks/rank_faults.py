"""The ways to get ceil((n + 1)(1 - alpha)) wrong, for each check that rests on that rank.

The formulas are in floats, as in the code that they imitate. They only name a fault.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from certcp.inputs.numbers import to_text
from certcp.split.ranks import marginal_rank
from certcp.split.recipes import RECIPES, Recipe
from certcp.testing.diagnosis import UNEXPLAINED
from certcp.testing.model import SMALL, Fault, FaultPattern, Match, Trial
from certcp.testing.probes.levels import COMMON, Level


class Seen(NamedTuple):
    """A trial in terms of ranks. `position` is fractional between two scores."""

    n: int
    level: Level
    k: int
    position: float
    wrong: bool

    @property
    def target(self) -> float:
        return 1 - float(self.level.alpha)

    @property
    def whole(self) -> bool:
        return (self.n + 1) % self.level.alpha.denominator == 0

    @property
    def dyadic(self) -> bool:
        """Whether floats hold the level exactly, so that rounding cannot be to blame."""
        return self.level.binary == self.level.alpha

    @property
    def fine(self) -> bool:
        return 100 % self.level.alpha.denominator != 0

    @property
    def blurred(self) -> bool:
        """Whether the answer is right for a level that differs in the sixth place or beyond."""
        gap = (self.n + 1) * self.target - self.position
        return -1 - 1e-3 - self.n / 10**5 < gap < 1e-3 + self.n / 10**5

    @property
    def delicate(self) -> bool:
        """Whether (n + 1) alpha may be too near a whole number for a narrow float."""
        return (self.fine and self.n > 30) or self.level.alpha.denominator > 10**6


Test = Callable[[Seen], bool | None]


def rank_fault(n: int, alpha: Fraction, reached: int, short: bool) -> Fault:
    """The cost of an answer that reaches only, or as far as, the score of rank `reached`."""
    k, coverage = marginal_rank(n, alpha), Fraction(reached, n + 1)
    right = f"rank {k} covers {k}/{n + 1}" if k <= n else "only inf is valid"
    if short:
        shortfall = f"coverage of only {reached}/{n + 1}, not {to_text(1 - alpha)}"
        return Fault("invalid", f"guarantees {shortfall}; {right}.", coverage)
    if reached == k:
        return Fault("conservative", f"wider sets for the same guarantee; {right}.", coverage)
    return Fault("conservative", f"wider sets, which cover {reached}/{n + 1}; {right}.", coverage)


def _formula(position: Callable[[Seen], float | None], *, feasible: bool = True) -> Test:
    """Agreement with a formula, wherever the formula is wrong."""

    def fits(seen: Seen) -> bool | None:
        if (feasible and seen.k > seen.n) or (predicted := position(seen)) is None:
            return None
        if seen.wrong and abs(predicted - seen.position) < 1e-7:
            return True
        if abs(predicted - seen.k) < 1e-9 or not 1 <= predicted <= seen.n + (not feasible):
            return None
        return False

    return fits


def _wrong_tail(seen: Seen) -> bool | None:
    mirrored = seen.n + 1 - seen.k
    if not 1 <= seen.position <= seen.n or abs(mirrored - seen.k) < 5:
        return None
    return abs(seen.position - mirrored) <= 3


def _quantiles(kind: str) -> list[Test]:
    """The sample quantiles that make this kind of fault."""

    def test(recipe: Recipe) -> Test:
        formula = _formula(lambda x: recipe.position(x.n, min(recipe.level(x.n, x.target, x.k), 1)))

        def fits(seen: Seen) -> bool | None:
            match = formula(seen)
            return False if match is None and seen.wrong and 1 < seen.k <= seen.n else match

        return fits

    return [test(recipe) for recipe in RECIPES if recipe.kind == kind]


def _rounded_level(places: int, rounding: Callable[[Fraction], int]) -> Test:
    def position(seen: Seen) -> int | None:
        scale = 10**places
        alpha = Fraction(
            rounding((seen.level.binary if rounding is round else seen.level.alpha) * scale), scale
        )
        return marginal_rank(seen.n, alpha) if 0 < alpha < 1 else None

    formula = _formula(position, feasible=False)
    return lambda x: formula(x) if x.fine else (False if x.wrong and not x.whole else None)


def _clipped_level(margin: Fraction, side: int) -> Test:
    def position(seen: Seen) -> int | None:
        alpha = min(seen.level.alpha, 1 - margin) if side else max(seen.level.alpha, margin)
        return None if alpha == seen.level.alpha else marginal_rank(seen.n, alpha)

    formula = _formula(position, feasible=False)
    return lambda x: bool(formula(x)) if x.wrong else formula(x)


def _plotted(shift: float) -> Test:
    """The quantile by the plotting position (i - shift) / (n + 1 - 2 shift)."""
    return _formula(lambda x: min(max((x.n + 1 - 2 * shift) * x.target + shift, 1), x.n))


def _only(where: Callable[[Seen], bool], tolerated: Callable[[Seen], bool]) -> Test:
    """Wrong answers of one sort, provided that there are few others."""
    return lambda x: (where(x) or (None if tolerated(x) else False)) if x.wrong else None


OFF_BY_ONE = "The rank is off by one. The score of rank k has index k - 1 when counting from 0."
_IN_INTEGERS = (
    "Work the rank out exactly: in Python with Fraction(str(alpha)), or for levels of up to six "
    "decimals as n + 1 - floor((n + 1) * round(alpha * 1e6) / 1e6)."
)
_CLAMPED = (
    "There are too few scores for this level, yet the answer is finite. Return inf, or raise; do "
    "not cap the rank at n."
)
_LEVEL_ROUNDED = (
    "The level loses digits, by rounding, by a narrow type or by a guard such as ceil(x - 1e-9). "
    "Compute the rank with Fraction(str(alpha)). If levels never have so many decimal places, say "
    "so with the option places."
)
_TESTS: list[tuple[str, str, list[Test]]] = [
    (
        "wrong-tail",
        "The rank is counted from the wrong end, near alpha n. If the code takes a confidence "
        "level such as 0.9, check it with the option confidence.",
        [_wrong_tail],
    ),
    (
        "index-wraps",
        "An index runs off one end of the sorted scores and wraps round to the other.",
        [
            _formula(lambda x: 1 if x.k == x.n else None),
            _formula(lambda x: 1 if x.k > x.n > 1 else None, feasible=False),
            _formula(lambda x: x.n if x.k == 1 else None),
        ],
    ),
    (
        "no-correction",
        "This is a sample quantile at 1 - alpha, which leaves out the new score. Take the score of "
        f"rank ceil((n + 1)(1 - alpha)), and do not interpolate. {_IN_INTEGERS}",
        _quantiles("no-correction"),
    ),
    (
        "rank-to-level",
        "The rank is turned into a level and handed to a quantile function, which lands elsewhere; "
        "or the index k is capped at n - 1. Read index k - 1 of the sorted scores.",
        _quantiles("rank-to-level"),
    ),
    (
        "off-by-one",
        OFF_BY_ONE,
        [_formula(lambda x: x.k - 1), _formula(lambda x: x.k + 1, feasible=False)],
    ),
    (
        "rank-rounded-down",
        "(n + 1)(1 - alpha) is rounded down, or to the nearest integer. Round it up.",
        [
            _formula(lambda x: math.floor((x.n + 1) * x.target)),
            _formula(lambda x: round((x.n + 1) * x.target)),
        ],
    ),
    (
        "level-rounded",
        _LEVEL_ROUNDED,
        [_rounded_level(d, way) for d in (2, 3, 4, 5) for way in (round, math.floor, math.ceil)],
    ),
    (
        "boundary",
        "Wherever (n + 1) alpha is whole, the rank is one too high: floor + 1 stands for ceil, or "
        "p >= alpha for p > alpha. A p-value equal to alpha rejects.",
        [_formula(lambda x: x.k + 1 if x.whole and x.dyadic else None, feasible=False)],
    ),
    (
        "binary-level",
        "The level is taken at its binary value, so 0.3 is read as 0.29999999999999998889... "
        "Read the decimal that was typed: Fraction(str(alpha)).",
        [
            _formula(
                lambda x: (
                    marginal_rank(x.n, x.level.binary) if len(x.level.readings) == 1 else None
                ),
                feasible=False,
            )
        ],
    ),
    (
        "float-rounding",
        "(n + 1)(1 - alpha) is a whole number or close to one, and float arithmetic lands on its "
        f"other side. {_IN_INTEGERS}",
        [
            _only(
                lambda x: (
                    (x.whole and 1 <= x.position - x.k <= 2)
                    or (x.n > 10**9 and abs(x.position - x.k) <= 1)
                ),
                lambda x: x.delicate or x.k > x.n or x.position % 1 > 0,
            )
        ],
    ),
    ("clamped-rank", _CLAMPED, [lambda x: x.wrong if x.k > x.n else None]),
    (
        "level-clipped",
        "The level is kept away from 0 or from 1. Take it as it is given, or raise.",
        [
            _clipped_level(Fraction(1, 10**places), side)
            for places in range(1, 6)
            for side in (0, 1)
        ],
    ),
    ("level-rounded", _LEVEL_ROUNDED, [_only(lambda x: x.fine and x.blurred, lambda _: False)]),
    (
        "interpolation",
        "The answer lies between two scores, as from a quantile that interpolates. It must be one "
        "of them.",
        [_plotted(shift) for shift in (0, 1 / 3, 3 / 8, 2 / 5)],
    ),
]

_ALSO_EXPLAINED: dict[str, Test] = {
    "wrong-tail": lambda x: x.position <= x.n,
    "level-rounded": lambda x: x.fine and (x.blurred or not 0.005 < x.target < 0.995),
    "clamped-rank": lambda x: x.k > x.n,
    "boundary": lambda x: x.whole and x.position == x.k + 1,
}


def rank_patterns(see: Callable[[Trial[Any]], Seen | None]) -> list[FaultPattern]:
    """The patterns for a check whose trials `see` can put in terms of ranks."""
    see = lru_cache(maxsize=4096)(see)

    def on_trials(test: Test) -> Match:
        return lambda trial: None if (seen := see(trial)) is None else test(seen)

    return [
        FaultPattern(
            kind, cause, on_trials(test), on_trials(_ALSO_EXPLAINED.get(kind, lambda _: False))
        )
        for kind, cause, tests in _TESTS
        for test in tests
    ]


def _only_when_large(trial: Trial[Any]) -> bool | None:
    if not trial.fault or trial.probe.size <= SMALL:
        return False if trial.fault else None
    return (trial.probe.family == "plain" and trial.probe.level.alpha in COMMON) or None


LARGE_N = FaultPattern(
    "large-n",
    "Only large calibration sets get wrong answers, at familiar levels too. Look for subsampling, "
    f"an approximate quantile or an overflow. {UNEXPLAINED}",
    _only_when_large,
    lambda trial: trial.probe.size > SMALL,
)
