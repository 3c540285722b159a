"""Judge a deployed threshold against the scores that it was calibrated on."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, cast

import numpy as np

from certcp.audit.arithmetic import EXACT
from certcp.audit.ends import Cut, End, have_two_scores
from certcp.audit.outcomes import Outcome, deciding, joined, outcomes, safe_thresholds
from certcp.audit.precision import with_precision
from certcp.audit.recipes import likely_recipes
from certcp.audit.results import Audit, GroupAudit, Verdict, worst
from certcp.audit.rounding import float_noise, last_within_rounding, threshold_rounding
from certcp.errors import InputError, brief
from certcp.exact.columns import Column, is_column
from certcp.exact.derived import sides
from certcp.exact.labels import group_members
from certcp.exact.levels import level, optional_level
from certcp.exact.numbers import Extended, Number, as_flag
from certcp.exact.scores import Positions, Scores, as_scores
from certcp.split.ranks import rank, two_sided_ranks
from certcp.split.sizes import size_needed
from certcp.split.thresholds import GroupThresholds

_NOBODY = np.empty(0, np.intp)
_POOLED = (
    "One threshold serves every group, and that alone promises nothing within a group, which may "
    "have passed by luck. A group's guarantee is for deploying its required threshold or a wider "
    "one, whatever its scores turn out to be."
)
_TWO_SCORES = "Each end has its own score: y less that end's quantile."


def audit_threshold(
    scores: Column,
    threshold: Number | tuple[Number, Number] | None,
    alpha: Number,
    delta: Number | None = None,
    *,
    higher_is_better: bool = False,
    strict: bool = False,
    two_sided: bool = False,
) -> Audit:
    """Which rank a deployed threshold is, what it guarantees, and what to deploy instead.

    A score is accepted when it is <= the threshold: >= if `higher_is_better`, and without
    equality if `strict`. A pair (lower, upper) accepts the scores between. With None for a
    threshold, the result describes the required one, with two ends if `two_sided`.

    Proofs: split-coverage, two-sided, pac-bound.
    """
    levels = level(alpha, "alpha"), optional_level(delta, "delta")
    column = with_precision(as_scores(scores))
    return judge(*as_rule(column, threshold, higher_is_better, strict, two_sided), *levels)


def audit_groups(
    scores: Column,
    groups: Iterable[Hashable],
    thresholds: Mapping[Any, Any] | Number | None,
    alpha: Number,
    delta: Number | None = None,
    *,
    expected: Iterable[Hashable] = (),
    higher_is_better: bool = False,
    strict: bool = False,
    two_sided: bool = False,
) -> GroupAudit:
    """`audit_threshold` within each group, with delta shared equally so that it holds for all.

    `thresholds` is one for all groups, or a mapping. Its keys and `expected` may name groups that
    have no scores, which need an infinite threshold.

    Proofs: split-coverage, pac-bound.
    """
    column = with_precision(as_scores(scores))
    members = group_members(groups, len(column))
    exact_alpha, exact_delta = level(alpha, "alpha"), optional_level(delta, "delta")
    by_group = dict(cast(Any, thresholds).items()) if hasattr(thresholds, "items") else None
    expected = [expected] if isinstance(expected, str) else expected
    names = list(dict.fromkeys([*members, *(by_group or ()), *expected]))
    if not names:
        raise InputError("there are no groups; pass at least one score with its group")
    rules, parts = {}, _parts(column, [members.get(name, _NOBODY) for name in names])
    default = math.inf if isinstance(thresholds, GroupThresholds) else None
    for name, rows in zip(names, parts, strict=True):
        threshold = thresholds if by_group is None else by_group.get(name, default)
        if threshold is None and by_group is not None:
            raise InputError(f"group {brief(name)} has no threshold; give one for each group")
        rules[name] = as_rule(rows, threshold, higher_is_better, strict, two_sided)
    audit = judge_groups(rules, exact_alpha, exact_delta)
    pooled = by_group is None and thresholds is not None and len(names) > 1
    return replace(audit, notes=(_POOLED, *audit.notes)) if pooled else audit


def count_accepted(
    scores: Scores, threshold: Any, higher_is_better: bool, strict: bool
) -> tuple[int, int]:
    """The fewest and the most scores that a deployed rule accepts, over the arithmetics."""
    ends, thresholds = as_rule(scores, threshold, higher_is_better, strict, False)
    if have_two_scores(ends):  # Both ends may refuse one case.
        raise InputError(
            "two thresholds on quantiles are not counted; give the deployed interval's own ends "
            "as --lower and --upper, with no --threshold"
        )
    cuts = _cuts(ends, deployed := thresholds or ())
    counts = [outcome.total for outcome in outcomes(cuts, deployed)] or [_accepted(cuts)]
    return min(counts), max(counts)


Rule = tuple[tuple[End, ...], Sequence[Number] | None]
"""One or two ends, and a threshold for each if any was deployed."""


def judge_groups(rules: Mapping[Any, Rule], alpha: Fraction, delta: Fraction | None) -> GroupAudit:
    share = None if delta is None else delta / len(rules)
    audits = {name: judge(*rule, alpha, share) for name, rule in rules.items()}
    verdict = worst(audit.verdict for audit in audits.values())
    notes = tuple(dict.fromkeys(note for audit in audits.values() for note in audit.notes))
    return GroupAudit(verdict=verdict, alpha=alpha, delta=delta, groups=audits, notes=notes)


def judge(
    ends: tuple[End, ...],
    deployed: Sequence[Number] | None,
    alpha: Fraction,
    delta: Fraction | None,
) -> Audit:
    """The audit of a rule, in exact arithmetic unless another decides its verdict.

    Proofs: two-scores, rounded-rules.
    """
    n = len(ends[0].scores)
    required, ranks, min_size = _requirement(n, alpha, delta, len(ends))
    needed, least = list(map(End.score, ends, ranks)), list(map(End.safe, ends, ranks))
    thresholds = safe = safe_thresholds(ends, least)
    if deployed is not None:
        thresholds = list(deployed)
    cuts = _cuts(ends, thresholds)
    first, last = joined([x.first for x in cuts], n), joined([x.last for x in cuts], n)
    accepted, between = _accepted(cuts), any(cut.between for cut in cuts)
    found = [] if deployed is None else outcomes(cuts, thresholds)
    decisive = deciding(ends, found, required)

    verdict: Verdict | None = None
    recipes: tuple[str, ...] = ()
    notes = [_TWO_SCORES] if have_two_scores(ends) else []
    if decisive is not None and (decisive.rank < required or last < required):
        verdict = "valid" if decisive.rank >= required else "borderline"
        first = last = decisive.rank
        accepted, between = decisive.total, verdict == "borderline"
        notes += [_lost_in_rounding(decisive, found)] * between
    elif deployed is not None:
        if last >= required:
            verdict = "conservative" if _has_room(cuts, last - required) else "valid"
        elif mended := _mended(cuts, n + 1 - required):
            verdict, safe = "borderline", safe_thresholds(ends, mended)
        else:
            verdict = "invalid"
        if verdict != "valid" and len(ends) == 1:
            recipes = _recipes(cuts[0], alpha, required, verdict == "borderline")
            verdict = "invalid" if recipes and verdict == "borderline" else verdict

    def shaped(values: Sequence[Number]) -> Any:
        return values[0] if len(ends) == 1 else tuple(values)

    return Audit(
        verdict=verdict,
        n=n,
        alpha=alpha,
        delta=delta,
        threshold=shaped(thresholds),
        accepted=accepted,
        rank=required if deployed is None or first <= required <= last else first,
        ranks=(first, last),
        interpolated=between,
        required_rank=required,
        required_threshold=shaped([score.value for score in needed]),
        safe_threshold=shaped(safe),
        excess=_excess([cut.height for cut in cuts], [score.height for score in needed]),
        min_size=min_size,
        arithmetic=EXACT if decisive is None else decisive.name,
        recipes=recipes,
        notes=tuple(notes),
        ends=ends,
    )


def _lost_in_rounding(worst: Outcome, found: Sequence[Outcome]) -> str:
    best = max(found, key=lambda outcome: outcome.rank)
    return (
        f"Rounding decides whether the scores at the threshold are accepted: they are in "
        f"[{best.name}], but not in [{worst.name}]. Only a score that stands alone may be lost so."
    )


def _parts(column: Scores, rows: Sequence[Positions]) -> list[Scores]:
    """A file's column is far quicker to slice than to pick from, so pick from it only once."""
    gathered, edges = column.take(np.concatenate(rows)), accumulate(map(len, rows), initial=0)
    return [gathered.take(cast(Positions, slice(*span))) for span in pairwise(edges)]


def as_rule(
    scores: Scores, threshold: Any, higher_is_better: bool, strict: bool, two_sided: bool
) -> Rule:
    higher_is_better, strict = (
        as_flag(higher_is_better, "higher_is_better"),
        as_flag(strict, "strict"),
    )
    two_sided = as_flag(two_sided, "two_sided")
    given = list(threshold) if is_column(threshold) else [threshold]
    if len(given) == 1 and is_column(given[0]):  # A matrix of one row.
        given = list(given[0])
    if len(given) == 1 and not two_sided:
        end = End(scores, -1 if higher_is_better else 1, strict)
        return (end,), None if given[0] is None else given
    if higher_is_better:
        raise InputError(
            "a rule with two ends accepts the scores between them, so higher_is_better has no "
            "meaning for it; leave one of the two out"
        )
    low, high = sides(scores)
    ends = End(low, -1, strict), End(high, 1, strict)
    if threshold is None:
        return ends, None
    if len(given) != 2 or (low is high and -ends[0].height(given[0]) > ends[1].height(given[1])):
        raise InputError(f"threshold={brief(threshold)} is not (lower, upper); pass that, in order")
    return ends, given


@lru_cache(4096)  # Many groups share a size.
def _requirement(
    n: int, alpha: Fraction, delta: Fraction | None, ends: int
) -> tuple[int, tuple[int, ...], int | None]:
    """The required rank, the rank of each end that gives it, and the least size that has one."""
    least = size_needed(alpha, delta, ends)
    if ends == 1:
        required = rank(n, alpha, delta)
        return required, (required,), least
    lower, upper = two_sided_ranks(n, alpha, delta)
    return upper - lower, (n + 1 - lower, upper), least


def _cuts(ends: Sequence[End], deployed: Sequence[Number]) -> list[Cut]:
    return list(map(End.cut, ends, map(End.as_compared, ends, deployed)))


def _accepted(cuts: Sequence[Cut]) -> int:
    n = len(cuts[0].end.scores)
    return max(n - sum(n - min(cut.last, n) for cut in cuts), 0)


def _has_room(cuts: Sequence[Cut], spare: int) -> bool:
    """Whether more ranks are to spare than ties explain, so that no required ranks give these."""
    return spare > 0 and spare > sum(
        last - (end.position(end.score(last).height)[0] + 1 if between else first)
        for end, _, _, first, last, between in cuts
    )


def _mended(cuts: Sequence[Cut], allowed: int) -> list[Number] | None:
    """Thresholds that reject only so many ranks, if there are any within rounding of these."""
    lacking, mended = sum(len(cut.end.scores) + 1 - cut.last for cut in cuts) - allowed, []
    for cut in cuts:
        gain = min(last_within_rounding(cut) - cut.last, lacking)
        mended.append(cut.end.safe(cut.last + gain) if gain else cut.threshold)
        lacking -= gain
    return None if lacking else mended


def _recipes(cut: Cut, alpha: Fraction, required: int, borderline: bool) -> tuple[str, ...]:
    """A faulty recipe that gives every digit is no rounding; nor does rounding need a recipe."""
    if isinstance(cut.height, float):
        return ()
    noise = float_noise(cut)
    if borderline and cut.end.score(required).height <= cut.height + noise:
        return ()
    recipes = likely_recipes(cut, noise, alpha, required)
    if recipes or borderline or (slack := threshold_rounding(cut.threshold)) <= noise:
        return recipes
    return likely_recipes(cut, slack, alpha, required, rounded=True)


def _excess(heights: Sequence[Extended], needed: Sequence[Extended]) -> Extended:
    pairs = [(x, y) for x, y in zip(heights, needed, strict=True) if x != y]
    # A fraction past the range of floats cannot be subtracted from an infinity.
    if endless := [x > y for x, y in pairs if isinstance(x, float) or isinstance(y, float)]:
        return math.inf if all(endless) else -math.inf
    return sum((x - y for x, y in pairs), Fraction(0))
