"""Filters that select by the score, through whichever column."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from certcp.cases.samples import Judged, Sample, some_rows
from certcp.cases.selection import Cases
from certcp.cases.statistics import share_above
from certcp.errors import CertcpError, InputError, brief
from certcp.files.flags import flags_in
from certcp.files.label_sets import read_label_lists
from certcp.reports.premises import SAMPLE, VALUES, Doubt, Remedy


def doubts_about_filters(
    sample: Sample, cases: Cases, outcome: Any, reread: Callable[..., Judged[Any]]
) -> Iterator[Doubt]:
    """`outcome` is the column of y, if there is one."""
    for name in cases.where:
        dropped = cases.dropped_by(name)
        if name in cases.ignored or not len(dropped):
            continue
        if name == outcome:
            evidence = f"Rows are selected by their outcome, {brief(name)}"
        elif _lie_apart(sample, dropped.gather(some_rows(len(dropped), 2000)), reread):
            evidence = f"The condition on {brief(name)} in effect selects rows by their scores"
        else:
            continue
        yield Doubt(
            SAMPLE,
            f"{evidence}, so the rows that stay are not like new cases.",
            [
                Remedy("new cases are not filtered in this way", advice="drop that condition"),
                Remedy("the promise is only for cases that meet the condition", {"ignore": [name]}),
            ],
        )


def doubts_about_units(cases: Cases, unit: Any, among: Any) -> Iterator[Doubt]:
    """A flag that picks rows within units must be known in every row, and must drop no unit."""
    if among is not None and among not in cases.ignored:
        text, flags = cases.sheet.text(among), flags_in(cases.sheet, among)
        others = text.filter(flags.is_null() & ~text.str.contains(r"^(\d([.,]0+)?)?$"))
        if len(others) and not flags.is_null().all():
            yield Doubt(
                VALUES,
                f"The flags in {brief(among)} have {len(others)} cells such as {brief(others[0])}, "
                "whose rows may never have been judged.",
                [
                    Remedy(
                        "those rows were never judged",
                        advice="judge them, or leave out their whole units",
                    ),
                    Remedy("those rows truly do not count", {"ignore": [among]}),
                ],
            )
    if unit is None or among is not None or len(cases.conditions) != 1:
        return
    (condition,), whole = cases.conditions, cases.whole
    if condition.column in cases.ignored or flags_in(whole, condition.column).has_nulls():
        return
    units, kept = whole.text(unit), cases.sheet.text(unit).unique()
    lost = units.n_unique() - len(kept)
    if lost and units.is_in(kept.implode()).sum() > len(cases.sheet):
        within = {"among": "".join(condition)}
        yield Doubt(
            SAMPLE,
            f"The condition on {brief(condition.column)} picks rows within units, and leaves out "
            f"{lost} units altogether.",
            [
                Remedy("new cases include such units", within, "replace --where by"),
                Remedy(
                    "the promise is only for the units that stay", {"ignore": [condition.column]}
                ),
            ],
            within | {"where": None},
        )


def doubts_about_labels(
    cases: Cases, label: Any, reread: Callable[..., Judged[Any]]
) -> Iterator[Doubt]:
    """Any set holds all of an empty list of true labels, so rows that nobody labelled all count."""
    sheet, rows = cases.sheet, some_rows(len(cases.sheet), 2000)
    if not isinstance(label, str) or not sheet.find(label):
        return
    with suppress(InputError):
        some = replace(sheet, cells=sheet.cells[rows], lines=sheet.lines[rows])
        lists = read_label_lists(some, label)
        if lists is None or (share := np.mean([not x for x in lists])) <= 0.2:
            return

        def labelled() -> object:
            has_labels = np.flatnonzero(list(map(bool, read_label_lists(sheet, label) or ())))
            return reread({}, sheet.lines.gather(has_labels)).result

        yield Doubt(
            VALUES,
            f"{share:.0%} of the rows have no true label in {brief(label)}, and each of them "
            "counts as covered, whatever was predicted.",
            [
                Remedy("nobody has labelled those rows", advice="leave them out"),
                Remedy("as many new cases will truly have no label", {"literal": [label]}),
            ],
            labelled,
            of_failures=False,
        )


def _lie_apart(sample: Sample, lines: Any, reread: Callable[..., Judged[Any]]) -> bool:
    """To leave out the best scores only costs width; but a classifier's have no best end."""
    with suppress(CertcpError):  # Then the rows that were left out have no scores.
        if (
            min(len(lines), len(sample.scores)) >= 5
            and (other := reread({"where": None}, lines).sample) is not None
        ):
            above = share_above(other().scores, sample.scores[some_rows(len(sample.scores))])
            return above > 0.97 or (above < 0.03 and sample.losses is not None)
    return False
