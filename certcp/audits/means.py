"""Units that must have a share of their rows covered. The share missed is a loss from 0 to 1.

It never rises as the threshold widens, so this is control of a monotone risk.

Proofs: risk-expectation, risk-monotone.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from certcp.audits.shares_report import AS_DEPLOYED, SharesCovered
from certcp.exact.search import least_true
from certcp.inputs.columns import Ints, Mask
from certcp.inputs.numbers import extended, to_text
from certcp.inputs.units import Units
from certcp.results import Judgement
from certcp.risk import control
from certcp.risk.promises import EXPECTATION, HOEFFDING_BENTKUS, Promise
from certcp.split.audit.ends import End
from certcp.split.audit.judging import placed
from certcp.split.audit.outcomes import outcomes, safe_thresholds

Levels = tuple[Fraction, Fraction | None]


def judge_mean(end: End, threshold: Any, units: Units, levels: Levels) -> Judgement:
    """The deployed threshold, if there is one, beside the least that would do."""
    sizes, n = _tally(units, np.ones(len(units.codes), bool)), len(end.scores)
    promise = Promise(*levels, HOEFFDING_BENTKUS if levels[1] else EXPECTATION)

    def suffices(rank: int) -> bool:
        missed = _tally(units, ~end.accepts(end.safe(rank)))
        by_size = np.bincount(sizes, missed).astype(np.int64).tolist()
        total = sum((Fraction(x, size) for size, x in enumerate(by_size) if x), Fraction(0))
        return promise.is_met(total, units.size)

    rank = min(least_true(suffices, 1, n, int(n * (1 - levels[0]))), n)
    given = [*safe_thresholds([end], [end.safe(rank)]), *([] if threshold is None else [threshold])]
    named = {to_text(extended(x, "threshold")): x for x in sorted(given, key=end.height)}
    missed = {name: _tally(units, ~_accepted(end, x)) for name, x in named.items()}
    deployed = None if threshold is None else to_text(extended(threshold, "threshold"))
    for wider, narrower in zip(list(missed)[1:], missed, strict=False):
        missed[narrower] = np.maximum(missed[narrower], missed[wider])
    return judge_shares(missed, sizes, deployed, levels)


def judge_covered(covered: Mask, units: Units, levels: Levels) -> Judgement:
    sizes = _tally(units, np.ones(len(covered), bool))
    return judge_shares({AS_DEPLOYED: _tally(units, ~covered)}, sizes, AS_DEPLOYED, levels)


def judge_shares(
    missed: Mapping[str, Ints], sizes: Ints, deployed: str | None, levels: Levels
) -> Judgement:
    """A unit with no row that counts loses nothing."""
    share = cache(lambda count, size: Fraction(count, max(size, 1)))
    losses = {name: list(map(share, x.tolist(), sizes.tolist())) for name, x in missed.items()}
    test = {"test": HOEFFDING_BENTKUS} if levels[1] else {}
    result = control(losses, *levels, deployed=deployed, **test)
    found = {x.name: getattr(result, x.name) for x in fields(result) if x.init}
    return replace(SharesCovered(**found), premises=(), notes=())


def _tally(units: Units, rows: Mask) -> Ints:
    counted = rows if units.counted is None else rows & units.counted
    return np.bincount(units.codes[counted], minlength=units.size)


def _accepted(end: End, threshold: Any) -> Mask:
    """In every arithmetic; or in any, if they differ in only one row, which then ties with none."""
    found = [x.accepted[0] for x in outcomes(placed([end], [threshold]), [threshold])]
    if not found:
        return end.accepts(end.as_compared(threshold))
    every, some = np.logical_and.reduce(found), np.logical_or.reduce(found)
    return np.asarray(some if np.count_nonzero(some != every) <= 1 else every)
