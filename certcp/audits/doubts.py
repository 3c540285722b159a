"""Other readings of a file's columns, on which its threshold may have been calibrated.

A threshold that was made from these rows is one of their scores. If it is none of those that were
judged, but is one under another reading, that reading is probably the deployed one.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.binomial.tails import lower_tail
from certcp.cases.rules import AcceptRule
from certcp.cases.samples import some_rows
from certcp.errors import InputError, brief
from certcp.files.label_sets import class_columns
from certcp.files.labels import read_labels
from certcp.files.score_columns import Columns, Scored, read_scores
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Mask, Reals
from certcp.inputs.numbers import extended, nearest_float
from certcp.reports.premises import RULE, SAMPLE, Doubt, Remedy
from certcp.reports.words import percent, percent_of
from certcp.scores.columns import doubles
from certcp.scores.derived import Derived
from certcp.scores.precision import coarsest_place, last_place
from certcp.split.ranks import rank
from certcp.verdicts import FAILS

_MOST_SCALES, _RARE = 40, Fraction(1, 1000)
_AS_GIVEN = Remedy("production uses the score and the rule just as you gave them", {"margin": True})


def refuse_impossible_threshold(columns: Columns, rule: AcceptRule) -> None:
    if columns.label and columns.score_type is None and not rule.higher_is_better:
        limits = [extended(ends[0], "threshold") for ends in rule.deployed if ends]
        if any(1.001 < limit < np.inf for limit in limits):
            raise InputError(
                "1 - p(label) is never above 1, and the threshold is; name its score with "
                "--score-type, such as rank or raps"
            )


def doubts_about_the_score(
    sheet: Sheet, scored: Scored, columns: Columns, rule: AcceptRule, alpha: Fraction
) -> Iterator[Doubt]:
    if rule.thresholds is None or rule.has_two_ends or rule.higher_is_better:
        return
    thresholds, own = [ends[0] for ends in rule.deployed], doubles(scored.scores.keys)
    limit, required = nearest_float(extended(thresholds[0], "threshold")), rank(len(own), alpha)
    is_given = "score" in scored.columns and not (rule.groups or columns.absolute)
    from_above = int(np.count_nonzero(own >= limit)) - required
    if (
        is_given
        and len(own) >= 30
        and 0 <= from_above <= 1
        and 2 * np.count_nonzero(own <= limit) < len(own)
    ):
        turned = {"higher_is_better": True}
        yield Doubt(
            RULE,
            f"Only {np.mean(own <= limit):.0%} of the scores are at or under the threshold, but it "
            "is just right if the scores at or over it are the ones that are accepted.",
            [Remedy("production accepts the higher scores", turned), _AS_GIVEN],
            turned,
        )
    if all(_occurs(own, x) and _is_telling(own, x) for x in thresholds):
        return
    for words, options in _other_readings(sheet, scored, columns, limit, alpha):
        with suppress(InputError):  # Then it cannot be the score that was meant.
            other = doubles(read_scores(sheet, replace(columns, **options)).scores.keys)
            lands = all(_occurs(other, x) and _is_telling(other, x) for x in thresholds)
            if "score_type" in options and not rule.groups:  # Its ranks differ widely from lac's.
                spare = [int(np.count_nonzero(x <= limit)) - required for x in (own, other)]
                lands = limit < 1 and (lands or -2 <= spare[1] <= 0 < spare[0])
            if lands:
                yield Doubt(
                    RULE,
                    f"The threshold seems to have been made for {words}, and not for the scores "
                    "that were judged.",
                    [Remedy(f"production uses {words}", options), _AS_GIVEN],
                    options,
                )


def doubts_about_ends(scored: Scored, rule: AcceptRule, alpha: Fraction) -> Iterator[Doubt]:
    """--lower and --upper may be quantiles that need a threshold, or the deployed intervals."""
    scores = scored.scores
    if not isinstance(scores, Derived) or not {"lower", "upper"} & set(scores.formula.roles):
        return
    n, covered = len(scores), int(np.count_nonzero(scores.keys <= 0))
    are_quantiles = Remedy("production still widens these ends by a threshold", {"quantiles": True})
    if rule.thresholds is None:
        if lower_tail(covered, n, 1 - alpha) <= Fraction(1, 20):
            yield Doubt(
                RULE,
                f"As they stand, the lower and upper ends cover only "
                f"{percent_of(covered, n, 1 - alpha)} of the rows, against a target of "
                f"{percent(1 - alpha)}.",
                [Remedy("production issues these very ends", {"intervals": True}), are_quantiles],
            )
        return
    if len(scores.inputs) < 3 or rule.groups or rule.has_two_ends:
        return
    limit = nearest_float(extended(rule.thresholds[0], "threshold"))
    widths = doubles(scores.inputs[2].keys) - doubles(scores.inputs[1].keys)
    is_their_half = np.allclose(widths, 2 * limit, rtol=0.01)
    own = doubles(scores.keys)
    lands = np.count_nonzero(np.abs(own) < 1e-9) == 1 and not _occurs(own, rule.thresholds[0])
    lands &= np.count_nonzero(own < 1e-9) >= (1 - alpha) * n  # A lower rank is 0 by chance.
    if limit > 0 and (is_their_half or lands):
        yield Doubt(
            RULE,
            "The lower and upper ends seem to include the threshold already, so it would be "
            "counted twice.",
            [
                Remedy(
                    "production issues these very ends",
                    {"intervals": True},
                    "leave out the threshold, and pass",
                ),
                are_quantiles,
            ],
            {"intervals": True, "threshold": None},
            of_failures=False,
        )


def doubts_about_answers(scored: Scored, rule: AcceptRule, by_class: bool) -> Iterator[Doubt]:
    """What a classifier's own probabilities say against the rows. `by_class` if the promise is."""
    if scored.every_class is None or not scored.classes or "score_type" in scored.columns:
        return
    rows = some_rows(len(scored.scores), 10**6 // len(scored.classes))
    with suppress(InputError):
        own, every = doubles(scored.scores.keys[rows]), scored.every_class(rows)
        if rule.higher_is_better:
            own, every = 1 - own, 1 - every
        best = every.min(1)
        wrong = int(np.count_nonzero(own > best + 1e-9))
        absent = set() if by_class else set(scored.absent)
        due = {x: 1 - every[:, i].mean() for i, x in enumerate(scored.classes) if x in absent}
        if own.sum() > 30 + 50 * wrong and own.mean() > 0.04:
            evidence = (
                f"The model is right in {'nearly ' if wrong else ''}every row, though its own "
                f"probabilities say that it should be wrong in about {own.mean():.0%} of them."
            )
            fault = (
                "it was trained on these rows, its mistakes were left out, or the labels are its "
                "own answers"
            )
            unless = "it really is that good on new cases"
        elif lost := [x for x, share in due.items() if share > max(0.02, 20 / len(rows))]:
            evidence = (
                f"No row has the class {brief(lost[0])}, though the model's own probabilities say "
                f"that about {due[lost[0]]:.0%} of them should."
            )
            fault, unless = "its rows were left out", "new cases will not have it either"
        elif _is_cut_off(best):
            evidence = (
                f"The model is often about {1 - best.max():.0%} sure of its answer, but never "
                "less, as if its unsure cases had been left out."
            )
            fault, unless = "they were", "new cases will all be as sure"
        else:
            return
        yield Doubt(
            SAMPLE,
            evidence,
            [
                Remedy(fault, advice="use a full sample of other rows, with their true labels"),
                Remedy(unless, {"ignore": [scored.columns["label"]]}),
            ],
        )


def _is_cut_off(best: Reals) -> bool:
    """Whether the answers' scores, 1 - p, end short of even odds without thinning out."""
    end = best.max()
    last, before = best[best > end * 5 / 6], np.count_nonzero(best > end * 4 / 6)
    return bool(end < 0.45 and len(last) >= max(15, 0.4 * before) and len(np.unique(last)) >= 4)


def doubts_about_smoothing(sheet: Sheet, columns: Columns, result: Any) -> Iterator[Doubt]:
    """Plain p-values are whole multiples of 1 / (n + 1), with the n of all rows or of a class."""
    if result.status != FAILS or lower_tail(result.accepted, result.n, 1 - result.alpha) < _RARE:
        return
    labels = read_labels(sheet, columns.label or "")
    for name, column in class_columns(sheet, columns.p_values or "", columns.label or "").items():
        p, sizes = sheet.head().numbers(column), (len(sheet), int((labels == name).sum()))
        steps = [doubles(p.keys) * (n + 1) for n in sizes]
        noise = 2 * coarsest_place(p) + 1e-7
        if all(
            np.abs(x - x.round()).max() > noise * (n + 1) for x, n in zip(steps, sizes, strict=True)
        ):
            yield Doubt(
                RULE,
                "The p-values in the file seem to have random noise added (smoothing), so counting "
                "them on the calibration rows decides nothing.",
                [
                    Remedy(
                        "you hold the model",
                        advice="export them without smoothing, or use audit_model",
                    ),
                    Remedy(
                        "these are not the calibration rows", advice="test them with certcp holdout"
                    ),
                ],
                regardless=True,
            )
            return


def _other_readings(
    sheet: Sheet, scored: Scored, columns: Columns, limit: float, alpha: Fraction
) -> Iterator[tuple[str, dict[str, Any]]]:
    if columns.label and columns.score_type is None and len(scored.classes) > 1:
        yield "APS scores", {"score_type": "aps"}
    if columns.draw and sheet.find(columns.draw):
        yield "scores that use 1 minus the draw", {"draw": f"1-{columns.draw}"}
    if columns.pred and not (columns.scale or columns.signed):
        rows = some_rows(len(sheet), 2000)
        some = replace(sheet, cells=sheet.cells[rows], lines=sheet.lines[rows])
        sizes = doubles(scored.scores.keys[rows])
        others = [x for x in sheet.names if x not in scored.columns.values()][:_MOST_SCALES]
        for name in others:
            if (scale := some.floats(name)) is None or not (scale > 0).all():
                continue
            if alpha / 4 < float(np.mean(sizes > limit * scale)) < min(4 * float(alpha), 0.7):
                yield f"the errors divided by {brief(name)}", {"scale": name}


def _reach(threshold: str) -> tuple[float, float]:
    """The threshold, and how far from it the score may lie that it was printed from."""
    limit = nearest_float(extended(threshold, "threshold"))
    return limit, 2 * float(last_place(threshold)) + 2e-7 * abs(limit)


def _occurs(scores: Reals, threshold: str) -> bool:
    limit, reach = _reach(threshold)
    return bool(np.isfinite(limit) and _near(scores, limit, reach).any())


def _is_telling(scores: Reals, threshold: str) -> bool:
    """Whether its digits are so many that chance would seldom put a score there."""
    limit, reach = _reach(threshold)
    near = scores[_near(scores, limit, 300 * reach)]
    if len(near) == 0 or np.ptp(near) <= 2 * reach:
        return True
    return len(np.unique(near[:1000])) <= 6 and len(np.unique(near)) <= 6


def _near(scores: Reals, limit: float, reach: float) -> Mask:
    return (limit - reach <= scores) & (scores <= limit + reach)
