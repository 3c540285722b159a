"""Judge a deployed threshold against the scores that it was calibrated on."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from certcp.audit.ends import End
from certcp.audit.recipes import likely_recipes
from certcp.audit.results import Audit, GroupAudit, Verdict, worst
from certcp.audit.rounding import (
    float_noise,
    most_score_rounding,
    score_rounding,
    threshold_rounding,
)
from certcp.errors import InputError, brief
from certcp.exact.levels import level, optional_level
from certcp.exact.numbers import Extended, Number, extended, nearest_float
from certcp.exact.scores import Column, Scores, as_scores, is_column
from certcp.split.ranks import rank
from certcp.split.sizes import size_needed
from certcp.split.thresholds import GroupThresholds, group_members

_SAME_FLOAT = (
    "The deployed and the required threshold are the same binary64 float, but text is read exactly "
    "as written. If production compares floats, export the scores with their shortest digits "
    '(repr, or fmt="%s" in np.savetxt), or give the threshold with as many.'
)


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
    ends, thresholds = _rule(as_scores(scores), threshold, higher_is_better, strict, two_sided)
    return judge(ends, thresholds, *levels)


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
    column = as_scores(scores)
    members = group_members(groups, len(column))
    exact_alpha, exact_delta = level(alpha, "alpha"), optional_level(delta, "delta")
    by_group = dict(cast(Any, thresholds).items()) if hasattr(thresholds, "items") else None
    nobody: NDArray[np.intp] = np.empty(0, np.intp)
    names = list(
        dict.fromkeys(
            [*members, *(by_group or ()), *([expected] if isinstance(expected, str) else expected)]
        )
    )
    if not names:
        raise InputError("there are no groups; pass at least one score with its group")
    rules = {}
    default = math.inf if isinstance(thresholds, GroupThresholds) else None
    for name in names:
        threshold = thresholds if by_group is None else by_group.get(name, default)
        if threshold is None and by_group is not None:
            raise InputError(f"group {brief(name)} has no threshold; give one for each group")
        rows = column.take(members.get(name, nobody))
        rules[name] = _rule(rows, threshold, higher_is_better, strict, two_sided)
    return judge_groups(rules, exact_alpha, exact_delta)


def count_accepted(scores: Scores, threshold: Any, higher_is_better: bool, strict: bool) -> int:
    """How many scores a deployed rule accepts."""
    ends, thresholds = _rule(scores, threshold, higher_is_better, strict, False)
    heights = map(End.height, ends, map(End.as_compared, ends, thresholds or ()))
    return _accepted([last for _, last, _ in map(End.ranks, ends, heights)], len(scores))


Rule = tuple[tuple[End, ...], Sequence[Number] | None]
"""One or two ends, and a threshold for each if any was deployed."""


def judge_groups(rules: Mapping[Any, Rule], alpha: Fraction, delta: Fraction | None) -> GroupAudit:
    share = None if delta is None else delta / len(rules)
    audits = {name: judge(*rule, alpha, share) for name, rule in rules.items()}
    verdict = worst(audit.verdict for audit in audits.values())
    return GroupAudit(verdict=verdict, alpha=alpha, delta=delta, groups=audits)


def judge(
    ends: tuple[End, ...],
    deployed: Sequence[Number] | None,
    alpha: Fraction,
    delta: Fraction | None,
) -> Audit:
    """The audit of a rule. Each end of rank r rejects n + 1 - r ranks, and the rejections add up.

    Proof: two-scores.
    """
    n = len(ends[0].scores)
    required = rank(n, alpha, delta)
    spare = n + 1 - required
    shares = [spare] if len(ends) == 1 else [spare // 2, spare - spare // 2]
    needed = [end.score(n + 1 - share) for end, share in zip(ends, shares, strict=True)]
    safe = list(map(End.safe, ends, needed))
    thresholds = safe if deployed is None else list(map(End.as_compared, ends, deployed))
    heights = list(map(End.height, ends, thresholds))
    firsts, lasts, between = zip(*map(End.ranks, ends, heights), strict=True)
    first, last = _joined(firsts, n), _joined(lasts, n)

    verdict: Verdict | None = None
    recipes: tuple[str, ...] = ()
    if deployed is not None and last >= required:
        verdict = "conservative" if _has_room(ends, heights, lasts, required) else "valid"
    elif deployed is not None:
        mended = _mended(ends, thresholds, lasts, required)
        verdict = "invalid" if mended is None else "borderline"
        safe = mended or safe
    if verdict not in (None, "valid") and len(ends) == 1 and isinstance(heights[0], Fraction):
        noise = float_noise(thresholds[0], ends[0].scores)
        recipes = likely_recipes(ends[0], heights[0], noise, alpha, required)
        if verdict == "borderline":  # A faulty recipe that gives every digit is no rounding.
            nearly = ends[0].height(needed[0]) <= heights[0] + noise
            verdict, recipes = ("invalid", recipes) if recipes and not nearly else (verdict, ())
        elif not recipes and (slack := threshold_rounding(thresholds[0])) > noise:
            recipes = likely_recipes(ends[0], heights[0], slack, alpha, required, rounded=True)

    def shaped(values: Sequence[Number]) -> Any:
        return values[0] if len(ends) == 1 else tuple(values)

    return Audit(
        verdict=verdict,
        n=n,
        alpha=alpha,
        delta=delta,
        threshold=shaped(thresholds),
        accepted=_accepted(lasts, n),
        rank=required if deployed is None or first <= required <= last else first,
        ranks=(first, last),
        interpolated=any(between),
        required_rank=required,
        required_threshold=shaped(needed),
        safe_threshold=shaped(safe),
        excess=_excess(heights, list(map(End.height, ends, needed))),
        min_size=size_needed(alpha, delta, len(ends)),
        recipes=recipes,
        notes=(_SAME_FLOAT,) * (verdict == "borderline" and _same_floats(thresholds, safe)),
        ends=ends,
    )


def _rule(
    scores: Scores, threshold: Any, higher_is_better: bool, strict: bool, two_sided: bool
) -> Rule:
    given = list(threshold) if is_column(threshold) else [threshold]
    if len(given) == 1 and not two_sided:
        if is_column(given[0]):
            return _rule(scores, given[0], higher_is_better, strict, two_sided)
        end = End(scores, -1 if higher_is_better else 1, strict)
        return (end,), None if given[0] is None else given
    ends = End(scores, -1, strict), End(scores, 1, strict)
    if threshold is None:
        return ends, None
    if len(given) != 2 or -ends[0].height(given[0]) > ends[1].height(given[1]):
        raise InputError(f"threshold={brief(threshold)} is not (lower, upper); pass that, in order")
    return ends, given


def _accepted(lasts: Iterable[int], n: int) -> int:
    return max(n - sum(n - min(last, n) for last in lasts), 0)


def _joined(ranks: Iterable[int], n: int) -> int:
    return max(n + 1 - sum(n + 1 - rank for rank in ranks), 0)


def _has_room(
    ends: Sequence[End], heights: Sequence[Extended], lasts: Sequence[int], required: int
) -> bool:
    """Whether an end could stop accepting its last score, or come in from infinity, and pass."""
    n = len(ends[0].scores)
    spare = _joined(lasts, n) - required
    for end, height, last in zip(ends, heights, lasts, strict=True):
        outermost = height if last > n else end.height(end.score(last))
        if last - end.position(outermost)[0] <= spare:
            return True
    return False


def _mended(
    ends: Sequence[End], thresholds: Sequence[Number], lasts: Sequence[int], required: int
) -> list[Number] | None:
    """Safe thresholds no further out than rounding explains, if there are any."""
    n, mended = len(ends[0].scores), list(thresholds)
    lacking = required - (n + 1 - sum(n + 1 - last for last in lasts))
    for index, (end, threshold, last) in enumerate(zip(ends, thresholds, lasts, strict=True)):
        reached = min(_within_rounding(end, threshold, last), last + lacking)
        if reached > last:
            mended[index], lacking = end.safe(end.score(reached)), lacking - (reached - last)
    return None if lacking else mended


def _within_rounding(end: End, threshold: Number, last: int) -> int:
    """The last rank whose score might round to the threshold, or the threshold to it."""
    height = end.height(threshold)
    if isinstance(height, float) or last >= len(end.scores):
        return last
    following = end.height(score := end.score(last + 1))
    if isinstance(following, float):
        return last
    noise, slack = float_noise(threshold, end.scores), threshold_rounding(threshold)
    if following - height > noise + max(slack, most_score_rounding(score)):
        return last
    below, at_most = end.position(height)
    if height.denominator == following.denominator == 1 and not score_rounding(end.scores, height):
        return last  # Integers are exact.
    if end.strict and at_most - below > 1:
        return last  # The strict rule loses a tie's whole mass, which is no rounding.
    if most_score_rounding(score) > slack:
        slack = max(slack, score_rounding(end.scores, height))
    return end.position(height + noise + slack)[1]


def _same_floats(deployed: Sequence[Number], safe: Sequence[Number]) -> bool:
    pairs = zip(deployed, safe, strict=True)
    return all(len({nearest_float(extended(x, "threshold")) for x in pair}) == 1 for pair in pairs)


def _excess(heights: Sequence[Extended], needed: Sequence[Extended]) -> Extended:
    gaps = [Fraction(0) if x == y else x - y for x, y in zip(heights, needed, strict=True)]
    return -math.inf if -math.inf in gaps else sum(gaps, Fraction(0))
