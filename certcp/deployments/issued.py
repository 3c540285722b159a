"""Are the intervals or sets that production issued the ones that the audited rule gives?

Each side was rounded when it was logged, so they are compared in floats, with room for that.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from certcp.cases.rules import AcceptRule
from certcp.cases.selection import Cases
from certcp.deployments.links import HELD, MISMATCH, Link
from certcp.deployments.remedies import LOG
from certcp.errors import InputError, brief
from certcp.inputs.columns import Mask, Reals
from certcp.inputs.numbers import extended, nearest_float
from certcp.reports.premises import Remedy
from certcp.scores.columns import Scores, doubles
from certcp.scores.precision import coarsest_place

NAME = "issued"
_EARLIER = Remedy(
    "those were issued before this rule shipped", advice=f"set since under {LOG} to that day"
)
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


def link_of(found: Comparison, cases: Cases, what: str, wider: bool) -> Link:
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
    remedies = [_EARLIER] if found.smaller.any() else [_EARLIER, _WIDER]
    return Link(NAME, MISMATCH, words, [("First such row", example)], remedies)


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
