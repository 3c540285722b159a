"""Signs that the exact answer would be to another question than the one that is meant."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from certcp.errors import brief
from certcp.inputs.columns import Mask
from certcp.inputs.levels import Complement
from certcp.inputs.numbers import to_text
from certcp.reports.premises import DECLARED, FIXED, RULE, SAMPLE, Doubt, Premise, Remedy
from certcp.risk.audit.parts import AnyRisk, RiskGroups, ends_of
from certcp.risk.audit.report import RiskControl
from certcp.risk.design import Design, Spelling
from certcp.risk.flagging import Labelled, picks, side_of
from certcp.risk.losses import Losses
from certcp.risk.marks import (
    are_parted,
    cut_at,
    ends_the_scale,
    is_one_class_copied,
    lead_of,
    outside,
    takes_many_values,
)
from certcp.risk.metrics import ERROR, Metric, Risk
from certcp.verdicts import FAILS

_FEW = 20
"""Fewer rows show no mark: so few of each class are often equal by chance."""
_ALL_ROWS = "judge every row that was scored, or a random sample of them"


def stated_premises(result: AnyRisk, arithmetic: str | None) -> list[Premise]:
    stated = []
    if all(end.is_fixed for end in ends_of(result)):
        stated.append(Premise(FIXED, DECLARED))
    if arithmetic is not None:
        stated.append(Premise(RULE, DECLARED, f"production compares in {arithmetic}"))
    return stated


def doubts_about_scores(
    result: AnyRisk, rows: Labelled, design: Design, turned: Callable[[], AnyRisk]
) -> Iterator[Doubt]:
    """`turned` judges the rule that flags the other end of the scores."""
    ends, spelling = ends_of(result), design.spelling
    yield from _how_picked(result)
    if lead_of(rows.scores, rows.positive) * side_of(design.sign) < -3:
        yield _reversed(design, turned if result.status == FAILS else None)
    if result.status == FAILS:
        return
    yield from _first(x for end in ends for x in _loose_targets(end, spelling))
    if spelling.label not in spelling.ignored:
        yield from _first(_about_labels(rows, design))
    if spelling.score not in spelling.ignored:
        yield from _first(
            x for end in ends for risk in end.risks for x in _unseen(end, risk, spelling)
        )


def _about_labels(rows: Labelled, design: Design) -> Iterator[Doubt]:
    spelling, scores, positive = design.spelling, rows.scores, rows.positive
    vouched = {"ignore": [spelling.label]}
    if are_parted(scores, positive):
        yield Doubt(
            FIXED,
            f"One threshold sorts all {len(rows):,} rows without an error, as if the model had "
            "been fitted on them, or the labels had been made from the scores.",
            [
                Remedy("either is so", advice="use true labels, of rows that the model never saw"),
                Remedy("the model is that good on new cases", vouched),
            ],
        )
    if rows.units is None and is_one_class_copied(scores, positive):
        yield Doubt(
            SAMPLE,
            "Scores repeat in one class alone, as if its rows had been copied to balance the two.",
            [Remedy("they were", advice=_ALL_ROWS), Remedy("each row is its own case", vouched)],
        )
    if design.prevalence is None:
        may_weigh, is_fine = rows.units is None, takes_many_values(scores)
        for metric in design.alphas:
            yield from doubts_about_classes(metric, positive, spelling, may_weigh, is_fine)


def _first(doubts: Iterable[Doubt]) -> Iterator[Doubt]:
    """Other groups or risks would say the same again."""
    for doubt in doubts:
        yield doubt
        return


def _how_picked(result: AnyRisk) -> Iterator[Doubt]:
    if isinstance(result, RiskControl):
        yield from result.unsettled
        return
    # The remedy of one part must not replace the thresholds of all, nor its reading their verdict.
    parts = result.groups.items() if isinstance(result, RiskGroups) else [(None, result)]
    found = ((name, x) for name, part in parts for end in ends_of(part) for x in end.unsettled)
    for name, doubt in found:
        remedies = [
            Remedy(x.condition, advice=f"deploy {next(iter(x.options.values()))} in its place")
            if x.options.keys() & {"threshold", "deployed"}
            else x
            for x in doubt.remedies
        ]
        evidence = (
            doubt.evidence if name is None else f"In the group {brief(name)}: {doubt.evidence}"
        )
        yield replace(doubt, evidence=evidence, remedies=remedies)
        return


def _reversed(design: Design, other: Callable[[], AnyRisk] | None) -> Doubt:
    rows = "right answers" if ERROR in design.alphas else "positive rows"
    if design.higher_is_better:
        advice = f"drop {design.spelling.option('higher_is_better')}"
        side, remedy = "higher", Remedy("high scores are flagged", advice=advice)
    else:
        side, remedy = "lower", Remedy("low scores are flagged", {"higher_is_better": True})
    return Doubt(
        RULE,
        f"The {rows} score {side} than the others, yet a row is flagged if its score is "
        f"{design.sign} the threshold.",
        [
            remedy,
            Remedy("the score is that of the other class", advice="name that class as positive"),
        ],
        other,
    )


def _loose_targets(end: RiskControl, spelling: Spelling) -> Iterator[Doubt]:
    """An error rate of 0.9 is nearly always an accuracy in the wrong place."""
    for metric, promise, _ in end.risks:
        alpha, text = promise.alpha, to_text(promise.alpha)
        is_loose = not metric.is_gain and promise.bound == 1 and 2 * alpha > 1
        if is_loose and not isinstance(alpha, Complement) and not spelling.is_literal(text):
            yield Doubt(
                RULE,
                f"The target, {metric.goal(alpha)}, lets most cases be wrong.",
                [
                    Remedy(
                        f"{text} are to be right", advice=f"make the target {to_text(1 - alpha)}"
                    ),
                    Remedy("it is meant", spelling.as_literal(text)),
                ],
            )


def doubts_about_classes(
    metric: Metric, positive: Mask, spelling: Spelling, may_weigh: bool, is_fine: bool = False
) -> Iterator[Doubt]:
    """A precision depends on how common each class is, and so on how the rows were drawn."""
    if metric.is_monotone:
        return
    size, positives = len(positive), int(positive.sum())
    kinds = ("right", "wrong") if metric is ERROR else ("positive", "negative")
    as_they_are = Remedy("the rows are a random sample", {"ignore": [spelling.label]})
    # A study of a rare class often draws two to five of the other for each of its cases.
    is_matched = positives >= 100 and size in range(3 * positives, 7 * positives, positives)
    if size == 2 * positives >= 2 * _FEW or (is_matched and is_fine):
        others = "as many" if size == 2 * positives else f"{size // positives - 1} times as many"
        option = spelling.option("prevalence")
        advice = f"give the share of new cases that are {kinds[0]} as {option}"
        yield Doubt(
            SAMPLE,
            f"Exactly {positives:,} rows are {kinds[0]} and {others} {kinds[1]}, as if they had "
            f"been drawn class by class, which changes the {metric.words}.",
            [Remedy("they were", advice=advice if may_weigh else _ALL_ROWS), as_they_are],
        )
    # A model may well answer a few hundred questions rightly.
    may_be_perfect = metric is ERROR and size < 500 and not spelling.is_filtered
    if positives == (0 if metric.of_unflagged else size) and not may_be_perfect:
        yield Doubt(
            SAMPLE,
            f"No row is {kinds[not metric.of_unflagged]}, as if those had been left out.",
            [Remedy("they were", advice=_ALL_ROWS), as_they_are],
        )


def _unseen(end: RiskControl, risk: Risk, spelling: Spelling) -> Iterator[Doubt]:
    """The rows may have been filtered by their scores, which leaves the others unknown."""
    assert end.flagging is not None
    metric, rows, name = risk.metric, end.flagging.rows, end.name_of(end.judged)
    side, wrong = side_of(picks(metric, end.flagging.sign)), rows.wrong(metric)
    picked = end.flagging.flags(end.judged) != metric.of_unflagged
    remedies = [
        Remedy("they were", advice=_ALL_ROWS),
        Remedy("no row was left out for its score", {"ignore": [spelling.score]}),
    ]
    if end.deployed is not None and (picked.all() or not picked.any()):
        remedies.insert(
            1,
            Remedy("the threshold is on another scale", advice="convert it to that of the scores"),
        )
    where = "below" if (side > 0) != metric.is_monotone else "above"
    if not metric.is_monotone:
        if not picked.all() or not outside(rows.scores, side)(end.candidates[end.judged]):
            return
        evidence = f"The threshold {name} lies well {where} every score"
    elif not picked.any():
        # Of a few rows of the one class, a right threshold may well pick none.
        is_chance = len(rows) < (10 / risk.promise.alpha if wrong.all() else _FEW)
        if is_chance or ends_the_scale(rows.scores, end.candidates[end.judged], side):
            return
        evidence = f"No score lies {where} the threshold {name}"
    elif (edge := cut_at(rows.scores, wrong, -side)) is not None:
        evidence = f"The scores end abruptly at {edge:.6g}, with {metric.cases} right up to there"
    else:
        return
    yield Doubt(
        SAMPLE, f"{evidence}, as if the rows {where} some score had been left out.", remedies
    )


def doubts_about_losses(ends: Sequence[RiskControl], spelling: Spelling) -> Iterator[Doubt]:
    yield from _first(x for end in ends for x in _loose_targets(end, spelling))
    yield from _first(x for end in ends for x in _constant(end, spelling))


def _constant(end: RiskControl, spelling: Spelling) -> Iterator[Doubt]:
    """A column such as a fold's number, taken for a candidate that loses nothing.

    The most cautious candidate often is constant too, but then the one before comes near it.
    """
    losses, j = end.evidence, end.index
    if j is None or end.deployed is not None or not isinstance(losses, Losses):
        return
    name, others = losses.names[j], [k for k in range(len(losses)) if k != j]
    is_constant = (losses.values[:, j] == losses.values[0, j]).all()
    if not (is_constant and others and isinstance(name, str)) or spelling.is_literal(name):
        return
    varied = [k for k in others if (losses.values[:, k] != losses.values[0, k]).any()]
    is_apart = all(losses.rough_total(k) > end.promise.alpha * losses.count(k) for k in varied)
    if is_apart or _stem(name) not in {_stem(losses.names[k]) for k in others}:
        yield Doubt(
            RULE,
            f"The column {brief(name)} is the same in every row, and may be no candidate.",
            [
                Remedy("it is none", advice=f"give the others as {spelling.option('losses')}"),
                Remedy("it is one", spelling.as_literal(name)),
            ],
        )


def _stem(name: object) -> str:
    return re.sub(r"[-+.\d]+", "", str(name))
