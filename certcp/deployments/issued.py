"""Are the intervals or sets that production issued the ones that the audited rule gives?

Each side was rounded when it was logged, so they are compared in floats, with room for that.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from certcp.cases.rules import AcceptRule
from certcp.cases.selection import Cases
from certcp.deployments.ages import leaving_behind
from certcp.deployments.links import HELD, MISMATCH, Link
from certcp.errors import InputError, brief
from certcp.files.label_sets import class_columns
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Mask, Reals
from certcp.inputs.numbers import extended, nearest_float
from certcp.reports.premises import RULE, Doubt, Remedy
from certcp.reports.words import listed
from certcp.scores.columns import Scores, doubles
from certcp.scores.precision import coarsest_place

NAME = "issued"
_WIDER = Remedy("production adds to them on purpose", {"wider": True})


class Comparison(NamedTuple):
    """For each row of a log."""

    smaller: Mask
    """Whether production left out something that the rule lets in."""
    larger: Mask
    sizes: Reals
    """The rule's; or where they differ by more than rounding, production's."""
    example: Callable[[int], str]
    """What was issued in a row, and what the rule gives."""
    remark: str = ""


def link_of(found: Comparison, cases: Cases, what: str, wider: bool, time: str) -> Link:
    """`what` is "intervals" or "sets". If `wider`, production may add to them."""
    wrong, total = found.smaller if wider else found.smaller | found.larger, len(found.sizes)
    if not wrong.any():
        how = "hold what" if wider else "are those that"
        words = f"all {total:,} {what} that production issued {how} the audited rule gives"
        return Link(NAME, HELD, f"{words}{found.remark}.")
    first, count = int(wrong.argmax()), int(wrong.sum())
    words = (
        f"production does not follow the audited rule in {count:,} of the {total:,} {what} that it "
        "issued. Audit what it applies, or make it apply a rule that passes."
    )
    example = f"In {cases.sheet.place(first)}, {found.example(first)}."
    remedies = [leaving_behind(wrong, cases.sheet, time, "those were issued before a fix")]
    if not found.smaller.any():
        remedies.append(_WIDER)
    return Link(NAME, MISMATCH, words, [("First such row", example)], remedies)


def doubt_about(
    keys: Mapping[str, str], sheet: Sheet, compare: Callable[[], Comparison]
) -> Doubt | None:
    """Of columns that look like what was issued, and that the file does not name so."""
    names = list(keys.values())
    what = "sets of the classes" if "set" in keys else "ends of intervals"
    try:
        found = compare()
    except InputError as error:
        fault = f"cannot be compared with the rule's: {error}."
    else:
        if not (wrong := found.smaller | found.larger).any():
            return None
        first = int(wrong.argmax())
        fault = (
            f"differ from the rule's in {wrong.sum():,} of {len(wrong):,} rows. If production "
            f"issued them, then in {sheet.place(first)}, {found.example(first)}."
        )
    evidence = f"The log has {what} in {listed([brief(x) for x in names])}, which {fault}"
    remedies = [
        Remedy("they are what production issued", keys),
        Remedy(
            "production issued what the rule gives, and not these",
            {"ignore": columns_of(keys, sheet)},
        ),
    ]
    return Doubt(RULE, evidence, remedies)


def columns_of(keys: Mapping[str, str], sheet: Sheet) -> list[str]:
    """Sets may be a flag for each class, named by what comes before the class."""
    if "set" in keys and keys["set"] not in sheet.names:
        return list(class_columns(sheet, keys["set"], "").values())
    return list(keys.values())


def threshold_of(rule: AcceptRule, group: str | None) -> list[float]:
    if rule.groups and group not in rule.thresholds:
        raise InputError(f"group {brief(group)} has no threshold; give one for each group")
    ends = rule.thresholds[group] if rule.groups else rule.thresholds
    return [nearest_float(extended(end, "threshold")) for end in ends]


def last_unit(column: Scores) -> float:
    """A unit in the last place that a column was written to."""
    if half := coarsest_place(column):
        return 2 * half
    values = doubles(column.keys)
    return float(np.array_equal(values, np.floor(values)))
