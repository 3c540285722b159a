"""Judge a deployed threshold against the scores that it was calibrated on."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, cast

import numpy as np

from certcp.errors import InputError, brief
from certcp.inputs.columns import Column, Positions, is_column
from certcp.inputs.labels import group_members
from certcp.inputs.levels import level, optional_level
from certcp.inputs.numbers import Extended, Number, as_flag
from certcp.scores.arithmetic import EXACT
from certcp.scores.columns import Scores, as_scores
from certcp.scores.derived import sides
from certcp.scores.precision import last_place, with_precision
from certcp.split.audit.diagnosis import float_noise, last_within_rounding, likely_recipes
from certcp.split.audit.ends import End, Placement, have_two_scores
from certcp.split.audit.outcomes import Outcome, deciding, joined, outcomes, safe_thresholds
from certcp.split.audit.report import Audit, GroupAudit
from certcp.split.ranks import rank, two_sided_ranks
from certcp.split.sizes import size_needed
from certcp.split.thresholds import GroupThresholds
from certcp.verdicts import BORDERLINE, CONSERVATIVE, INVALID, VALID, Verdict, worst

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
    placements = _placements(ends, deployed := thresholds or ())
    counts = [outcome.total for outcome in outcomes(placements, deployed)] or [
        _accepted(placements)
    ]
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
    placements = _placements(ends, thresholds)
    first, last = joined([x.first for x in placements], n), joined([x.last for x in placements], n)
    accepted, between = _accepted(placements), any(placement.between for placement in placements)
    found = [] if deployed is None else outcomes(placements, thresholds)
    decisive = deciding(ends, found, required)

    verdict: Verdict | None = None
    recipes: tuple[str, ...] = ()
    notes = [_TWO_SCORES] if have_two_scores(ends) else []
    if decisive is not None and (decisive.rank < required or last < required):
        verdict = VALID if decisive.rank >= required else BORDERLINE
        first = last = decisive.rank
        accepted, between = decisive.total, verdict == BORDERLINE
        notes += [_lost_in_rounding(decisive, found)] * between
    elif deployed is not None:
        if last >= required:
            verdict = CONSERVATIVE if _has_room(placements, last - required) else VALID
        elif mended := _mended(placements, n + 1 - required):
            verdict, safe = BORDERLINE, safe_thresholds(ends, mended)
        else:
            verdict = INVALID
        if verdict != VALID and len(ends) == 1:
            recipes = _recipes(placements[0], alpha, required, verdict == BORDERLINE)
            verdict = INVALID if recipes and verdict == BORDERLINE else verdict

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
        excess=_excess(
            [placement.height for placement in placements], [score.height for score in needed]
        ),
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


def _placements(ends: Sequence[End], deployed: Sequence[Number]) -> list[Placement]:
    return list(map(End.place, ends, map(End.as_compared, ends, deployed)))


def _accepted(placements: Sequence[Placement]) -> int:
    n = len(placements[0].end.scores)
    return max(n - sum(n - min(placement.last, n) for placement in placements), 0)


def _has_room(placements: Sequence[Placement], spare: int) -> bool:
    """Whether more ranks are to spare than ties explain, so that no required ranks give these."""
    return spare > 0 and spare > sum(
        last - (end.position(end.score(last).height)[0] + 1 if between else first)
        for end, _, _, first, last, between in placements
    )


def _mended(placements: Sequence[Placement], allowed: int) -> list[Number] | None:
    """Thresholds that reject only so many ranks, if there are any within rounding of these."""
    lacking, mended = (
        sum(len(placement.end.scores) + 1 - placement.last for placement in placements) - allowed,
        [],
    )
    for placement in placements:
        gain = min(last_within_rounding(placement) - placement.last, lacking)
        mended.append(placement.end.safe(placement.last + gain) if gain else placement.threshold)
        lacking -= gain
    return None if lacking else mended


def _recipes(
    placement: Placement, alpha: Fraction, required: int, borderline: bool
) -> tuple[str, ...]:
    """A faulty recipe that gives every digit is no rounding; nor does rounding need a recipe."""
    if isinstance(placement.height, float):
        return ()
    noise = float_noise(placement)
    if borderline and placement.end.score(required).height <= placement.height + noise:
        return ()
    recipes = likely_recipes(placement, noise, alpha, required)
    if recipes or borderline or (slack := last_place(placement.threshold)) <= noise:
        return recipes
    return likely_recipes(placement, slack, alpha, required, rounded=True)


def _excess(heights: Sequence[Extended], needed: Sequence[Extended]) -> Extended:
    pairs = [(x, y) for x, y in zip(heights, needed, strict=True) if x != y]
    # A fraction past the range of floats cannot be subtracted from an infinity.
    if endless := [x > y for x, y in pairs if isinstance(x, float) or isinstance(y, float)]:
        return math.inf if all(endless) else -math.inf
    return sum((x - y for x, y in pairs), Fraction(0))
