"""Which cases are flagged as outliers, and what is promised of them, in plain sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from certcp.inputs.numbers import extended, shortest, to_text
from certcp.reports.answers import Fact
from certcp.reports.words import at_most, counted, percent
from certcp.scores.columns import Scores
from certcp.verdicts import CONSERVATIVE, INVALID, VALID

if TYPE_CHECKING:
    from certcp.outliers.report import Discoveries


def headline(result: Discoveries) -> str:
    found, rate, noun = int(result.rejected.sum()), percent(result.fdr), _noun(result)
    tested, limit = counted(result.m, noun), f"at a false discovery rate of {rate}"
    promise = f"on average, at most {rate} of the {noun}s on a list made this way are false alarms"
    if result.reported is None or result.finding is None:
        if found:
            are = "is flagged as an outlier" if found == 1 else "are flagged as outliers"
            return f"{found:,} of {tested} {are}; {promise}."
        words = f"0 of {tested} can be flagged {limit}. That does not show that all are normal."
        if result.fewest_discoveries > 1:
            words += f" To catch a lone outlier takes {result.min_size:,} normal {noun}s or more."
        return words
    verdict, size = result.finding.upper(), int(result.reported.sum())
    if not size:
        allowed = f"{found:,} of {tested} can be flagged {limit}"
        return f"{verdict}: the list is empty, so it has no false alarm; {allowed}."
    if result.finding in (VALID, CONSERVATIVE):
        return f"{verdict}: {promise}. It has {size:,} of the {tested} tested."
    to_do = f"List the {counted(found, noun)} that certcp flags instead." if found else "List none."
    extra = counted(int((result.reported & ~result.rejected).sum()), noun)
    if result.finding == INVALID:
        return f"{verdict}: the list has {extra} that cannot be flagged {limit}. {to_do}"
    if result.is_a_variant:
        reason = f"has {extra} that Storey's rule flags only in a form whose rate is not proved"
    else:
        reason = f"is only a part of what can be flagged, and may have over {rate} false alarms"
    return f"{verdict}: the list {reason}. {to_do}"


def facts(result: Discoveries) -> list[Fact]:
    tests, noun, listed = result.tests, _noun(result), result.reported
    side = "lower" if tests.higher_is_better else "higher"
    rule = f"A {side} score is stranger."
    if result.rejected.any():
        places = np.flatnonzero(result.rejected)
        last = tests.scores.take(places).order_statistic(len(places) if side == "lower" else 1)
        rule = f"Each {noun} that scores {to_text(extended(last, 'score'))} or {side}. "
        rule += "Another batch will have another limit."
    found = [("Flagged" if result.rejected.any() else "Scores", rule)]
    compared = counted(result.n, f"normal {noun}")
    compared += ", by Storey's adaptive rule." if tests.adaptive else "."
    if (fewest := result.fewest_discoveries) > result.m:
        compared += " That is too few to flag anything at this rate."
    elif fewest > 1:
        compared += f" With so few, outliers are found only {fewest:,} or more at a time."
    found.append(("Compared with", compared))
    if listed is not None and (missed := int((result.rejected & ~listed).sum())):
        found.append(("Left out", f"The list lacks {counted(missed, noun)} that can be flagged."))
    if result.finding == CONSERVATIVE and listed is not None and listed.any():
        words = "The list was made at a lower rate, which was chosen before these scores were seen."
        found.append(("Provided", words))
    return [*found, *(("Note", note) for note in result.notes)]


def method(result: Discoveries) -> list[Fact]:
    tests, rule = result.tests, "Benjamini and Hochberg's, on conformal p-values"
    if tests.adaptive:
        rule = f"Storey's, which puts the share of inliers at {at_most(tests.inlier_share, 3)}"
    lines = [("Inputs", f"n = {result.n}, m = {result.m}, fdr = {to_text(result.fdr)}")]
    lines.append(("Rule", rule))
    if cutoff := result.largest_p_value:
        lines.append(("Discovered", f"each p-value up to {cutoff}, or about {at_most(cutoff)}"))
    if result.fewest_discoveries > 1:
        lines.append(("Size", f"a lone discovery needs n >= {result.min_size:,}"))
    if result.is_a_variant:
        remedy = "count the p-values that equal lambda too, and list only smaller ones"
        lines.append(("The list", f"that of another form of the rule; {remedy}"))
    return lines


def score_text(scores: Scores, place: int) -> str:
    score = scores.element(place)
    if isinstance(score, float):
        return shortest(score).removesuffix(".0")
    return to_text(extended(score, "score"))


def _noun(result: Discoveries) -> str:
    return "case" if result.test_of_row is None else "unit"
