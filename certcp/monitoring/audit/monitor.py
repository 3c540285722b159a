"""Has coverage fallen? A look after every period, with one chance of a false alarm for all."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, cast

from certcp.cases.premises import examined
from certcp.cases.samples import Judged
from certcp.errors import InputError, LimitError, brief
from certcp.inputs.columns import Column, is_column, one_column
from certcp.inputs.levels import level, with_complements
from certcp.inputs.numbers import Number, as_flag, count
from certcp.inputs.pairing import paired
from certcp.monitoring.alarms import MAX_CASES, MAX_PERIODS, AlarmRule, Counts
from certcp.monitoring.audit.groups import ByGroup, are_grouped
from certcp.monitoring.audit.monitor_report import Monitor
from certcp.monitoring.audit.terms import Promise, Terms
from certcp.monitoring.evidence import Evidence
from certcp.monitoring.findings import ALARM, FAR, NOT_ASSUMED
from certcp.monitoring.watches import Series, Watch, against_target, watch
from certcp.verdicts import BORDERLINE


@dataclass(frozen=True)
class Looks:
    """When a log is looked at, and what all the looks may spend."""

    significance: Fraction
    periods: int | None
    expected: int | None
    labels: Sequence[str] | None
    unfinished: bool

    @classmethod
    def read(
        cls,
        significance: Number,
        periods: Number | None,
        expected: Number | None,
        labels: Any,
        unfinished: bool,
    ) -> "Looks":
        return cls(
            level(significance, "significance"),
            None if periods is None else count(periods, "periods", 1),
            None if expected is None else count(expected, "expected", 1, MAX_CASES),
            None if labels is None else list(map(str, labels)),
            as_flag(unfinished, "unfinished"),
        )


@with_complements
@paired("covered", "total", "labels")
def monitor_coverage(
    covered: Column | Mapping[Any, Column],
    total: Number | Column | Mapping[Any, Number | Column],
    alpha: ByGroup | None = None,
    *,
    n: ByGroup | None = None,
    rank: ByGroup | None = None,
    significance: Number = "0.05",
    periods: Number | None = None,
    delta: Number | None = None,
    labels: Sequence[Any] | None = None,
    unfinished: bool = False,
    expected: Number | None = None,
) -> Monitor:
    """Look at a log after each period, with one chance of a false alarm for all the looks.

    With a calibration, healthy means that its scores and the log's are exchangeable, ties or not.
    Without one, it means that independent cases are each covered with chance 1 - alpha or more.

    Proof: monitor-bound.

    Parameters
    ----------
    covered, total
        A count for each period; one without cases is no look. For groups, mappings of those.
    alpha, delta
        The levels.
    n, rank
        The size of the calibration, and its rank if that is not the one of alpha and delta. With a
        mapping for n, rank or alpha, each group is watched by its own.
    significance
        The chance that a healthy model ever alarms.
    periods
        The number of looks, if that was fixed in advance.
    labels, unfinished, expected
        The names of the periods; whether the last is under way, so that it can only warn; and the
        size of those to come.

    Returns
    -------
    Monitor

    Examples
    --------
    >>> certcp.monitor_coverage([450] * 12 + [415] * 3, 500, coverage="90%", n=999).alarm
    12
    """
    looks = Looks.read(significance, periods, expected, labels, unfinished)
    if are_grouped(covered, total, n, rank, alpha):
        hits, totals = cast(tuple[Mapping[Any, Any], Mapping[Any, Any]], (covered, total))
        groups = {name: _series(hits[name], totals[name]) for name in hits}
        whole = _pooled(list(groups.values()))
    else:
        groups, whole = {}, _series(covered, total)
    promise = Promise.read(groups, n, rank, alpha, delta)
    result = judge_periods(whole, groups, promise, looks)
    return examined(
        Judged(result, doubts=promise.doubts(), levels=promise.levels, omitted=NOT_ASSUMED)
    )


def judge_periods(
    whole: Series,
    groups: Mapping[Any, Series],
    promise: Promise,
    looks: Looks,
    units: Mapping[Any, Evidence] | None = None,
) -> Monitor:
    """Groups that were named in advance share the significance equally.

    Where the series add up the shares of units, `units` has those of each over the whole log.
    """
    _check(whole, looks)
    size, shared = looks.significance, promise.shared

    def watched(name: Any, series: Series, share: Fraction) -> Watch:
        terms = _finite(promise.of(name))
        rule = AlarmRule(1 - terms.miss_rate, terms.law, share, looks.periods, units is not None)
        found = watch(series, rule, looks.unfinished)
        if terms.alpha is None:
            return found
        return against_target(found, (units or {}).get(name), FAR / (1 + len(groups)))

    if promise.named:
        shares = dict.fromkeys(groups, Fraction(1, promise.named))
    else:
        shares = {name: x if shared is None else x / 2 for name, x in _shares(groups).items()}
    watches = {x: watched(x, groups[x], size * share) for x, share in shares.items()}
    together = None
    if shared is None and not any(x.window for x in watches.values()):
        lowest = min(x.rule.floor for x in watches.values())
        counts, rule = (
            Counts(*whole),
            AlarmRule(lowest, None, size / 2, looks.periods, units is not None),
        )
        if found := rule.first_alarm(counts):
            together = counts.place(found[0])
    parts = groups or {None: whole}
    allowed = sum(promise.of(name).miss_rate * sum(x.total) for name, x in parts.items())
    missed = sum(sum(x.total) - sum(x.covered) for x in parts.values())
    return Monitor(
        alpha=promise.alpha,
        delta=promise.delta,
        significance=size,
        periods=looks.periods,
        names=looks.labels,
        covered=whole.covered,
        total=whole.total,
        unfinished=looks.unfinished,
        expected=looks.expected,
        whole=None if shared is None else watched(None, whole, size / 2 if groups else size),
        groups=watches,
        together=together,
        too_many=missed > 2 * allowed,
        has_target=promise.every[0].alpha is not None,
        ranks_at_delta=shared is None and any(x.delta and not x.rank for x in promise.every),
    )


def under_rounding(fewest: Monitor, most: Monitor) -> Monitor:
    """In the worst arithmetic. An alarm that only one arithmetic raises is borderline."""

    def settled(worst: Watch, best: Watch) -> Watch:
        if (worst.verdict == ALARM) == (best.verdict == ALARM):
            return worst
        return replace(worst, verdict=BORDERLINE)

    groups = {name: settled(x, most.groups[name]) for name, x in fewest.groups.items()}
    whole = fewest.whole and most.whole and settled(fewest.whole, most.whole)
    return replace(fewest, whole=whole, groups=groups)


def _check(whole: Series, looks: Looks) -> None:
    size = len(whole.total)
    if size > MAX_PERIODS:
        raise LimitError(f"{size:,} periods are past the limit of 10^5; use longer periods")
    if sum(whole.total) > MAX_CASES:
        raise LimitError("the log is past the limit of 10^12 cases; monitor a part of it")
    if looks.labels is not None and len(looks.labels) != size:
        raise InputError(f"there are {len(looks.labels)} labels for {size} periods; pass as many")
    if not (seen := sum(map(bool, whole.total))):
        raise InputError("the log has no case; pass the counts of at least one period")
    if looks.periods is not None and seen > looks.periods:
        raise InputError(
            f"the log has {seen} periods, and the significance was spent on the first "
            f"{looks.periods}; select those, or start a new log with no end fixed"
        )


def _series(covered: Any, total: Any) -> Series:
    """One total may stand for all the periods."""
    if not is_column(covered):
        raise InputError(f"covered={brief(covered)} is not a list; pass a count for each period")
    hits = list(one_column(covered, "covered"))
    sizes = list(one_column(total, "total")) if is_column(total) else [total] * len(hits)
    if len(hits) != len(sizes):
        raise InputError(f"there are {len(hits)} counts and {len(sizes)} totals; pass one of each")
    sizes = [count(x, f"total[{i}]") for i, x in enumerate(sizes)]
    return Series([count(x, f"covered[{i}]", 0, sizes[i]) for i, x in enumerate(hits)], sizes)


def _pooled(parts: Sequence[Series]) -> Series:
    if len({len(part.total) for part in parts}) > 1:
        raise InputError("the groups differ in their number of periods; pass 0 where one is empty")
    covered, total = (list(map(sum, zip(*x, strict=True))) for x in zip(*parts, strict=True))
    return Series(covered, total)


def _finite(terms: Terms) -> Terms:
    if terms.n is not None and terms.n > 10**9:
        raise LimitError(
            f"n={brief(terms.n)} is past the limit of 10^9 for monitoring; leave it out"
        )
    if terms.needed:
        raise InputError(
            f"n={terms.n} gives no finite threshold: {terms.needed} calibration scores are "
            "needed; leave out n to test the target itself"
        )
    if terms.law and terms.law.k > terms.law.n:
        raise InputError("rank n + 1 is an infinite threshold, which leaves nothing to monitor")
    return terms


def _shares(parts: Mapping[Any, Series]) -> dict[Any, Fraction]:
    """The r-th period that brings new groups divides 1 / (r (r + 1)) among them.

    Equal shares would let a new group change the decisions that were made before it came.
    """
    firsts = {
        name: next(place for place, size in enumerate(total) if size)
        for name, (_, total) in parts.items()
        if any(total)
    }
    arrivals = sorted(Counter(firsts.values()).items())
    shares = {first: Fraction(1, r * (r + 1) * new) for r, (first, new) in enumerate(arrivals, 1)}
    return {name: shares[first] for name, first in firsts.items()}
