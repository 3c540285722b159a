"""Smoothed p-values: each must lie in the range that its draw can give it.

Proofs: smoothed-p-value, smoothed-sets.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from certcp.adapters.levels import LevelAudit
from certcp.adapters.observing import Levels
from certcp.inputs.columns import Mask, Reals
from certcp.inputs.numbers import to_text
from certcp.reports.premises import ASSUMED, DECLARED, RULE, Doubt, Premise, Remedy
from certcp.reports.sizes import Sizes
from certcp.reports.words import percent, percent_at_least
from certcp.scores.arithmetic import Floats
from certcp.split.ranks import rank
from certcp.verdicts import CONSERVATIVE, INCONCLUSIVE, INVALID, VALID, Verdict, worst

_ROUNDING = 1e-12
_DRAWS = "exchangeable scores, and for each case a fresh uniform draw, independent of the data"
_NEGLIGIBLE = Fraction(1, 20)
"""Of alpha. A smaller loss to repeated draws, or that of one rank, is stated and is no doubt."""


class Smoothed(NamedTuple):
    """One group's calibration scores; and the score, p-value and fate of each label seen in it."""

    scores: Floats
    cells: Floats
    p_values: Reals
    kept: Mask


def audit_smoothed(
    groups: Mapping[Any, Smoothed], confidence: Fraction, levels: Levels, sizes: Sizes
) -> LevelAudit:
    (alpha, delta), n = levels, sum(len(group.scores) for group in groups.values())
    strays = sum(_strays(group, 1 - confidence) for group in groups.values())
    holds = f"Smoothed sets cover exactly {to_text(confidence)} on average, ties or not."
    required = accepted = None
    advice = (
        f"Ask crepes for a confidence of at least {to_text(1 - alpha)}, here and in production."
    )
    if strays:
        verdict, holds, advice = INVALID, "Nothing is established.", "Do not smooth its p-values."
        reason = f"{strays:,} of its labels got a p-value, or a place, that no draw can give"
    elif delta is None:
        verdict = VALID if confidence == 1 - alpha else CONSERVATIVE
        verdict = INVALID if confidence < 1 - alpha else verdict
        reason = f"its sets are made to cover {percent(confidence)}"
        holds += " Every p-value lies in its exact range."
    else:
        needed = [rank(len(x.scores), alpha, delta / len(groups)) for x in groups.values()]
        found = [
            rank_reached(x.scores, 1 - confidence, k)
            for x, k in zip(groups.values(), needed, strict=True)
        ]
        verdict = worst(verdict for verdict, _ in found) or INCONCLUSIVE
        required, accepted = needed[0] if len(groups) == 1 else None, sum(x for _, x in found)
        reason = {
            INVALID: "its random sets can leave out a score that must be covered",
            INCONCLUSIVE: "random draws decide whether a tied score is covered",
        }.get(verdict, "whatever is drawn, the sets reach the rank that is required")
        advice = "Pass smoothing=False, here and in production, to learn which threshold to deploy."
    return LevelAudit(
        finding=verdict,
        reason=reason,
        holds=holds,
        advice=advice,
        proviso=", if each gets a fresh random draw" if delta is None else "",
        n=n,
        alpha=alpha,
        delta=delta,
        coverage_lower=Fraction(0) if strays else confidence,
        assumption=_DRAWS if delta is None else "i.i.d. scores",
        required_rank=required,
        accepted=accepted,
        sizes=sizes,
    )


def repeated_draws(
    coverage: Fraction, n: int, alpha: Fraction, batched: bool, cure: Remedy
) -> Doubt | Premise:
    """For a model whose every call starts the same draws, and covers so much of n row by row."""
    if batched:
        return Premise(RULE, DECLARED, "production predicts in large batches, so its draws differ")
    words = (
        "model is seeded, so each call repeats its draws, and row by row it may cover only "
        + percent_at_least(coverage, 1 - alpha)
    )
    if 1 - alpha - coverage <= max(_NEGLIGIBLE * alpha, Fraction(1, n + 1)):
        return Premise(RULE, ASSUMED, f"production predicts in large batches. The {words}")
    declare = Remedy("it predicts in large batches", {"batched": True})
    return Doubt(RULE, f"The {words}.", [cure, declare])


def least_coverage(scores: Floats, significance: Fraction) -> Fraction:
    """The share of the ranks that the sets hold whatever is drawn."""
    return Fraction(rank_reached(scores, significance, 1)[1], len(scores) + 1)


def _strays(group: Smoothed, significance: Fraction) -> int:
    """(larger + u (tied + 1)) / (n + 1) runs over this range, and a set keeps what is above."""
    ordered, size = np.sort(group.scores), len(group.scores) + 1
    least = (size - 1 - ordered.searchsorted(group.cells, "right")) / size
    most = (size - ordered.searchsorted(group.cells)) / size
    inside = (least - _ROUNDING <= group.p_values) & (group.p_values <= most + _ROUNDING)
    dropped = ~group.kept & (least > float(significance) + _ROUNDING)
    return int(np.count_nonzero(~inside | dropped))


def rank_reached(scores: Floats, significance: Fraction, required: int) -> tuple[Verdict, int]:
    """Whatever is drawn, a label is kept if its score is below that of the rank `sure`."""
    ordered, n = np.sort(scores), len(scores)
    sure = n + 1 - math.ceil(significance * (n + 1))
    if not sure:
        return INVALID, 0
    below, tied = (
        int(np.count_nonzero(x(ordered, ordered[sure - 1]))) for x in (np.less, np.equal)
    )
    reached = sure if tied == 1 else below
    if reached >= required:
        return VALID if reached == required else CONSERVATIVE, reached
    return INCONCLUSIVE if tied > 1 and below + tied >= required else INVALID, reached
