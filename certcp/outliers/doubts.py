"""Signs that other rows, another direction or another rule were meant."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.cases.statistics import grid_step
from certcp.inputs.columns import Reals
from certcp.outliers.report import Discoveries
from certcp.outliers.step_up import Tests
from certcp.reports.premises import RULE, SAMPLE, VALUES, Doubt, Remedy
from certcp.scores.columns import Scores, doubles
from certcp.verdicts import HOLDS, VALID

Other = Callable[..., Discoveries]
"""Asks again, with these parts of the design changed."""


def doubts_about(
    result: Discoveries, other: Other, flags: NDArray[Any] | None, score: str, is_ignored: bool
) -> Iterator[Doubt]:
    if result.status != HOLDS and flags is not None:
        yield from _other_lists(result, other, flags)
    elif not is_ignored and result.rejected.any():
        yield from _unlike(result, score)
    elif not is_ignored:
        turned = replace(result.tests, higher_is_better=not result.tests.higher_is_better)
        if found := _beyond_chance(turned, result.fdr):
            side = "low" if turned.higher_is_better else "high"
            yield Doubt(
                RULE,
                f"Nothing is discovered, but {found:,} tests have strangely {side} scores.",
                [_turning(result), Remedy("they are no outliers", {"ignore": [score]})],
            )


def _beyond_chance(tests: Tests, fdr: Fraction) -> int:
    """The discoveries, unless inliers alone would lie so far out once in 200 times."""
    rejected = tests.rejected(fdr)
    if not (found := int(rejected.sum())):
        return 0
    n, m, ours = len(tests.calibration), len(rejected), int(tests.numerators[rejected].max()) - 1
    ways = _log_choices(m, found) + _log_choices(n, ours) - _log_choices(n + m, found + ours)
    return found if ways < math.log(0.005) else 0


def _log_choices(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _turning(result: Discoveries) -> Remedy:
    if result.tests.higher_is_better:
        return Remedy("a larger score is stranger", advice="drop higher-is-better")
    return Remedy("a smaller score is stranger", {"higher_is_better": True})


def _other_lists(result: Discoveries, other: Other, flags: NDArray[Any]) -> Iterator[Doubt]:
    """A list that fails may be exactly right by a neighbouring convention."""
    tests = result.tests
    turned = other(higher_is_better=not tests.higher_is_better)
    if turned.finding == VALID:
        evidence = "The list is exactly right if the scores run the other way."
        yield Doubt(RULE, evidence, [_turning(result)], lambda: turned)
    if (neighbour := other(adaptive=not tests.adaptive)).finding == VALID:
        name, remedy = "Storey's adaptive rule", Remedy("that was fixed first", {"adaptive": True})
        if tests.adaptive:
            name, remedy = "the plain rule", Remedy("that was fixed first", advice="drop adaptive")
        yield Doubt(RULE, f"The list is exactly that of {name}.", [remedy], lambda: neighbour)
    if flags.dtype != bool and (flags == 1).all():
        yield Doubt(
            VALUES,
            "Every flag is 1, which marks an outlier here, but an inlier in scikit-learn.",
            [Remedy("either is meant", advice="write true for each outlier, and else false")],
            lambda: other(reported=np.zeros(len(flags), bool)),
        )


def _unlike(result: Discoveries, score: str) -> Iterator[Doubt]:
    """The two files may have been cut, rounded or drawn in different ways."""
    tests, sign = result.tests, -1 if result.tests.higher_is_better else 1
    ours, theirs = (sign * doubles(x.keys) for x in (tests.calibration, tests.scores))
    kept = Remedy("no row was left out for its score", {"ignore": [score]})
    are_all_listed = result.reported is not None and result.m > 1 and result.reported.all()
    if are_all_listed or (result.m >= 10 and tests.reached[result.n // 2] == result.m):
        yield Doubt(
            SAMPLE,
            "No test looks like an inlier, as if only those that were flagged had been saved.",
            [Remedy("the others were left out", advice="test every row that was scored"), kept],
        )
    elif _is_cut(ours, theirs):
        yield Doubt(
            SAMPLE,
            "The calibration scores stop short where the tests run on as before, as if the "
            "strangest inliers had been left out.",
            [Remedy("they were", advice="calibrate on every inlier, whatever its score"), kept],
        )
    elif step := _coarser(result):
        yield Doubt(
            VALUES,
            f"The calibration scores are rounded to steps of {step:g} and the tests are not, and "
            "many of the discoveries lie within that rounding.",
            [
                Remedy(
                    "they were rounded when saved", advice="save both files with all their digits"
                ),
                Remedy("both files hold the real scores", {"ignore": [score]}),
            ],
        )
    elif _is_shifted(ours, theirs):
        yield Doubt(
            SAMPLE,
            "Even the ordinary tests score stranger than the calibration rows, as if the detector "
            "had been fitted on those rows, or the whole batch had drifted.",
            [
                Remedy(
                    "either is so", advice="calibrate on recent inliers that it was not fitted on"
                ),
                Remedy("most of the tests may be outliers", {"ignore": [score]}),
            ],
        )


def _coarser(result: Discoveries) -> float:
    """The step of rounded calibration scores, if a fifth of the discoveries may rest on it."""
    tests = result.tests
    ours, theirs = doubles(tests.calibration.keys), doubles(tests.scores.keys)
    if (
        not 0 <= grid_step(theirs) < (step := grid_step(ours))
        or len(np.unique(ours)) > result.n / 4
    ):
        return 0
    # Of the scores that round to one value, half lie beyond it.
    moved = Scores(ours + (-step if tests.higher_is_better else step) / 2)
    left = replace(tests, calibration=moved).rejected(result.fdr).sum()
    return step if left < 0.8 * result.rejected.sum() else 0


@np.errstate(all="ignore")
def _is_shifted(calibration: Reals, tests: Reals) -> bool:
    """Whether the tests avoid the least strange quarter of the calibration, beside the third.

    Outliers seldom reach either quarter, so the tests that are inliers fill the two alike.
    """
    low, middle, high = np.quantile(calibration, [0.25, 0.5, 0.75], method="lower")
    counts = 0.5 + np.array(
        [[(x <= low).sum(), ((x > middle) & (x <= high)).sum()] for x in (calibration, tests)]
    )
    odds = np.log(counts[0, 0] * counts[1, 1] / (counts[0, 1] * counts[1, 0]))
    return bool(odds > max(0.5, 4 * np.sqrt((1 / counts).sum())))


@np.errstate(all="ignore")
def _is_cut(calibration: Reals, tests: Reals) -> bool:
    """Whether both are dense right up to the last calibration score, and the tests just past it.

    Real outliers set in gradually or far away.
    """
    n, m = len(calibration), len(tests)
    if n < 80:
        return False
    top = np.sort(np.partition(calibration, max(n - 161, 0))[-161:])
    tests = tests[tests > 2 * top[0] - top[-1]]
    for size in (x for x in (20, 40, 80, 160) if 4 * x <= n):
        width = (top[-1] - top[-1 - size]) / 2
        ours = int((top > top[-1] - width).sum()) - 1
        below = int(((tests > top[-1] - width) & (tests <= top[-1])).sum())
        above = int(((tests > top[-1]) & (tests <= top[-1] + width)).sum())
        are_alike = ours >= 0.3 * size and below * n <= 1.5 * ours * m
        runs_on = are_alike and 0.25 * below <= above <= 1.2 * below
        if runs_on and ((ours + below) / (ours + below + above)) ** ours < 0.005:
            return True
    return False
