"""Judge one rule, exactly and then in each arithmetic of production."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from certcp.inputs.numbers import Extended, Number
from certcp.scores.arithmetic import EXACT
from certcp.scores.precision import last_place
from certcp.split.audit.diagnosis import float_noise, last_within_rounding, likely_recipes
from certcp.split.audit.ends import End, Placement, Rule
from certcp.split.audit.outcomes import Outcome, deciding, joined, outcomes, safe_thresholds
from certcp.split.audit.parts import Alphas, alpha_of
from certcp.split.audit.report import Audit, GroupAudit
from certcp.split.ranks import rank, two_sided_ranks
from certcp.split.sizes import size_needed
from certcp.verdicts import BORDERLINE, CONSERVATIVE, INVALID, VALID, Verdict


def judge_groups(
    rules: Mapping[Any, Rule], alpha: Alphas, delta: Fraction | None, each: bool = False
) -> GroupAudit:
    """The groups share delta, unless `each` has the whole of it."""
    share = delta if delta is None or each else delta / len(rules)
    audits = {name: judge(*rule, alpha_of(alpha, name), share) for name, rule in rules.items()}
    return GroupAudit.of(audits, max(x.alpha for x in audits.values()), delta)


def judge(
    ends: tuple[End, ...],
    deployed: Sequence[Number] | None,
    alpha: Fraction,
    delta: Fraction | None,
    needed_rank: int | None = None,
) -> Audit:
    """The audit of a rule, in exact arithmetic unless another decides its verdict.

    The levels give the required rank, unless one end has a `needed_rank` for another reason.

    Proofs: two-scores, rounded-rules.
    """
    n = len(ends[0].scores)
    required, ranks, min_size = requirement(n, alpha, delta, len(ends))
    if needed_rank is not None:
        required, ranks = needed_rank, (needed_rank,)
    needed, least = list(map(End.score, ends, ranks)), list(map(End.safe, ends, ranks))
    thresholds = safe = safe_thresholds(ends, least)
    if deployed is not None:
        thresholds = list(deployed)
    placements = placed(ends, thresholds)
    first, last = joined([x.first for x in placements], n), joined([x.last for x in placements], n)
    accepted, between = accepted_by(placements), any(placement.between for placement in placements)
    found = [] if deployed is None else outcomes(placements, thresholds)
    decisive = deciding(ends, found, required)

    verdict: Verdict | None = None
    recipes: tuple[str, ...] = ()
    notes = []
    if decisive is not None and (decisive.rank < required or last < required):
        verdict = VALID if decisive.rank >= required else BORDERLINE
        first = last = decisive.rank
        accepted, between = decisive.total, verdict == BORDERLINE
        if between:
            notes.append(_lost_in_rounding(decisive, found))
    elif deployed is not None:
        if last >= required:
            verdict = CONSERVATIVE if _has_room(placements, last - required) else VALID
        elif mended := _mended(placements, n + 1 - required):
            verdict, safe = BORDERLINE, safe_thresholds(ends, mended)
        else:
            verdict = INVALID
        if verdict != VALID and len(ends) == 1 and needed_rank is None:
            recipes = _recipes(placements[0], alpha, required, verdict == BORDERLINE)
            verdict = INVALID if recipes and verdict == BORDERLINE else verdict

    def shaped(values: Sequence[Number]) -> Any:
        return values[0] if len(ends) == 1 else tuple(values)

    return Audit(
        finding=verdict,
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
        f"[{best.name}], but not in [{worst.name}]. Only a score that stands alone may be lost so. "
        "If you know how production compares, state it with --arithmetic."
    )


@lru_cache(4096)  # Many groups share a size.
def requirement(
    n: int, alpha: Fraction, delta: Fraction | None, ends: int
) -> tuple[int, tuple[int, ...], int | None]:
    """The required rank, the rank of each end that gives it, and the least size that has one."""
    least = size_needed(alpha, delta, ends)
    if ends == 1:
        required = rank(n, alpha, delta)
        return required, (required,), least
    lower, upper = two_sided_ranks(n, alpha, delta)
    return upper - lower, (n + 1 - lower, upper), least


def placed(ends: Sequence[End], deployed: Sequence[Number]) -> list[Placement]:
    return list(map(End.place, ends, map(End.as_compared, ends, deployed)))


def accepted_by(placements: Sequence[Placement]) -> int:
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
