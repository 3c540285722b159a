"""What `certcp full` says: for a person, as JSON, and as a table."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from certcp.exact.sets import RealSet
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Listing
from certcp.reports.words import FORMULA, at_least, counted, level_words, percent, percent_of
from certcp.split.guarantees import ACCEPT_RULE
from certcp.split.ranks import marginal_rank
from certcp.split.sizes import marginal_size


class Prediction(NamedTuple):
    """One test row. `accepted` is a set of numbers, or each accepted label with its p-value."""

    accepted: RealSet | dict[str, Fraction]
    p_value: Fraction | None = None
    """Of the true y, if that is known."""
    open_ended: bool = False
    """Whether a label that no training row has would be accepted too."""


class Study(NamedTuple):
    """Predictions, and how they were made. `settings` goes into the record as it is."""

    predictions: Sequence[Prediction]
    n: int
    alpha: Fraction
    model: str
    score: str
    settings: dict[str, Any]
    copies: int = 0
    """How many rows of either file repeat a training row."""


def sets_answer(study: Study) -> Answer:
    predictions, n, alpha, settings = study.predictions, study.n, study.alpha, study.settings
    sides = 2 if settings.get("signed") else 1
    misses = sides * (n + 1 - marginal_rank(n, alpha / sides))
    coverage = 1 - Fraction(misses, n + 1)
    sets = [x.accepted for x in predictions if isinstance(x.accepted, RealSet)]
    known = [x.p_value > alpha for x in predictions if x.p_value is not None]
    target, inputs = settings["y"], ", ".join(settings["features"])
    made = f"{counted(len(predictions), 'prediction set')} from {counted(n, 'training row')}"
    headline = (
        f"{made}: on average over training sets, at least {percent(1 - alpha)} of new cases will "
        f"have their {target} in their set."
    )
    if not misses:
        headline = (
            f"{made}, which are too few for {percent(1 - alpha)} coverage: each set holds any "
            f"{target}. Collect at least {marginal_size(alpha, sides):,} training rows."
        )
    source = f" from {inputs}" if inputs else ""
    facts = [("Model", f"It predicts {target}{source} by {study.model}.")]
    split, rays = sum(len(x.intervals) > 1 for x in sets), sum(not x.is_bounded for x in sets)
    if misses and (split or rays):
        shapes = f"Sets with a gap: {split:,}. Sets with no limit on one side or both: {rays:,}."
        facts.append(("Shapes", shapes))
    if known:
        share = percent_of(sum(known), len(known), 1 - alpha)
        rows = counted(len(known), "test row")
        facts.append(("Covered", f"The set held the true {target} in {share} of {rows}."))
        if (missed := known.count(False)) >= 10 and missed >= 3 * alpha * len(known):
            headline = (
                f"{made}, but they held the true {target} in {share} of {rows}, against a "
                f"target of {percent(1 - alpha)}. Do not rely on them: the test rows seem unlike "
                "the training rows."
            )
    if study.copies:
        copies = f"The files have {counted(study.copies, 'copy', 'copies')} of training rows."
        facts.append(("Copies", f"{copies} The promise does not hold if a case is there twice."))
    facts.append(("Assumed", "Training and test rows are drawn in the same way, each on its own."))
    method = [
        ("Inputs", f"n = {n}, {level_words(alpha, None)}"),
        ("Score", study.score),
        ("Coverage", f"at least {coverage} ({at_least(coverage)}) on average, for each set"),
        ("Accept rule", f"p > alpha, which is {ACCEPT_RULE} after the refit"),
        ("Assumes", "training and test rows are exchangeable"),
    ]
    record = {
        "n": n,
        "alpha": to_text(alpha),
        **settings,
        "coverage_lower": str(coverage),
        "covered": sum(known) if known else None,
        "accept_rule": ACCEPT_RULE,
        "assumption": "exchangeable",
    }
    numbered = list(enumerate(predictions, 1))
    listing = Listing(
        ["row", "set", *(["covered"] if known else [])],
        numbered,
        lambda case: _row(case[0], case[1], alpha),
        lambda: {"sets": [_record(*case, alpha) for case in numbered]},
    )
    return Answer(headline, facts, record, listing, method=method)


def set_table(records: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The "sets" of an answer, with a line for each piece or label, and for each empty set."""
    for record in records:
        shared = {name: record[name] for name in ("unseen", "p_value", "covered") if name in record}
        if "labels" in record:
            pieces = [{"label": _as_text(label)} for label in record["labels"] or [""]]
        else:
            pieces = [
                {"lower": low, "upper": high, "exact_lower": x["lower"], "exact_upper": x["upper"]}
                for (low, high), x in zip(record["floats"], record["intervals"], strict=True)
            ]
        yield from ({"row": record["row"], **piece, **shared} for piece in pieces)


def _record(row: int, prediction: Prediction, alpha: Fraction) -> dict[str, Any]:
    accepted, p_value, open_ended = prediction
    record: dict[str, Any] = {"row": row}
    if isinstance(accepted, RealSet):
        record["intervals"] = [
            {"lower": to_text(lower), "upper": to_text(upper)}
            for lower, upper in accepted.intervals
        ]
        record["floats"] = [list(map(repr, ends)) for ends in accepted.floats()]
    else:
        record |= {"labels": {label: str(p) for label, p in accepted.items()}, "unseen": open_ended}
    if p_value is not None:
        record |= {"p_value": str(p_value), "covered": p_value > alpha}
    return record


def _row(row: int, prediction: Prediction, alpha: Fraction) -> list[str]:
    p_value = prediction.p_value
    truth = [] if p_value is None else ["yes" if p_value > alpha else "no"]
    return [str(row), _words(prediction), *truth]


def _words(prediction: Prediction) -> str:
    if isinstance(prediction.accepted, RealSet):
        return str(prediction.accepted)
    labels = f"{{{', '.join(prediction.accepted)}}}"
    return f"{labels} or any unseen label" if prediction.open_ended else labels


def _as_text(label: str) -> str:
    """A label that a spreadsheet will not run as a formula."""
    return f"'{label}" if re.match(FORMULA, label) else label
