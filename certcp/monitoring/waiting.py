"""Rows that have no outcome or no prediction yet. They are set aside only on request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from shlex import quote

import numpy as np
import polars as pl

from certcp.cases.statistics import surprise
from certcp.errors import InputError, brief
from certcp.files.labels import blank_cells
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Mask, Positions
from certcp.reports.premises import SAMPLE, Doubt, Remedy
from certcp.reports.words import percent


@dataclass(frozen=True)
class Waiting:
    """Of all the rows that were selected."""

    aside: Mask
    unpredicted: Mask
    """Those that may be a warm-up: they have no prediction, or no flag."""
    counts: dict[str, int]
    """By what they lack."""
    most: Fraction | None
    idle: Mask
    """Those that lack something and need nothing, since they do not count in their unit."""

    @classmethod
    def read(
        cls,
        sheet: Sheet,
        outcome: str | None,
        predictions: Sequence[str],
        counted: Mask,
        most: Fraction | None,
    ) -> "Waiting":
        """A row with only a part of its prediction is not waiting for one, and stays an error."""
        lacking = {"outcome": [outcome] if outcome else [], "prediction": list(predictions)}
        blanks = {what: _blank(sheet, names) for what, names in lacking.items()}
        idle = (blanks["outcome"] | blanks["prediction"]) & ~counted
        aside, counts = np.zeros(len(sheet), bool), {}
        for what, blank in blanks.items():
            if not (new := blank & counted & ~aside).any():
                continue
            if most is None:
                raise _unasked(sheet, int(new.argmax()), lacking[what][0], what)
            aside, counts[what] = aside | new, int(new.sum())
            if (aside | idle).all():
                raise InputError(f"{sheet.source}: no row has its {what} yet; try later")
        return cls(aside, blanks["prediction"] & counted, counts, most, idle)

    def filled(self, kept: Sheet) -> Sheet:
        """The rows that are not set aside. An idle one borrows the cells of another."""
        if not (idle := self.idle[~self.aside]).any():
            return kept
        rows = np.where(idle, idle.argmin(), np.arange(len(kept)))
        return replace(kept, cells=kept.cells[rows], lines=kept.lines[rows])

    def holds_up(self, rows: Mask) -> bool:
        """Whether too many of these rows wait."""
        return self.most is not None and int(self.aside[rows].sum()) > self.most * int(rows.sum())

    def doubts(self, order: Positions | None, periods: Positions | None) -> Iterator[Doubt]:
        """The newest period may wait, and so may a warm-up of up to a third of the rows."""
        if self.most is None or not self.counts:
            return
        order = np.arange(len(self.aside)) if order is None else order
        due = np.ones(len(order), bool)
        if periods is not None and np.ptp(periods):
            due = periods < periods.max()
        warm_up = order[: int(self.unpredicted[order].argmin())]
        if 3 * len(warm_up) <= len(order):
            due[warm_up] = False
        lately = None if periods is None else self._lately(due, periods, float(self.most))
        due, which = (due, "rows") if lately is None else (lately, "recent rows")
        if self.holds_up(due):
            aside, rows = int(self.aside[due].sum()), int(due.sum())
            enough = f"{-(-100 * aside // rows)}%"
            yield Doubt(
                SAMPLE,
                f"{aside} of {rows} {which} have no {' or no '.join(self.counts)}, which is more "
                f"than {percent(self.most)}, and they may be the misses.",
                [
                    Remedy("their outcomes can be had", advice="add them to the log"),
                    Remedy("misses are no more likely to be absent", {"max_aside": enough}),
                ],
            )

    def _lately(self, due: Mask, periods: Positions, most: float) -> Mask | None:
        """The latest periods, if their gaps are too many and a long past would hide that.

        Outcomes that are only slow to come leave far more gaps in the newest period.
        """
        ages = periods.max() - periods
        newest, worst, found = self.aside[ages == 0].mean(), self.aside[due].mean(), None
        for power in range(int(ages.max()).bit_length() if newest < 0.5 else 0):
            gaps = self.aside[rows := due & (ages <= 2**power)]
            share = gaps.sum() / max(len(gaps), 1)
            if share > max(worst, most, newest / 2) and surprise(gaps.sum(), len(gaps), most) > 7:
                worst, found = share, rows
        return found


def refuse_hidden_class(sheet: Sheet, label: str | None, sets: str | None) -> None:
    """A label such as None is a class, and never a gap to set aside, if the predictions name it."""
    if label is None or sheet.column(label).dtype.is_nested():
        return
    labels, sets = sheet.text(label), sets and sheet.find(sets)
    for word in filter(None, labels.filter(blank_cells(sheet, label)).unique(maintain_order=True)):
        if not sets:  # Each class has a column of probabilities or flags.
            texts = pl.Series(sheet.names)
        elif sheet.column(sets).dtype.is_nested():
            texts = sheet.column(sets).explode().cast(pl.String)
        else:  # A set that is this word alone may be missing too.
            texts = sheet.text(sets).filter(sheet.text(sets) != word)
        if texts.str.contains(rf"(^|[^\w/]|_){pl.escape_regex(word)}($|[^\w/])").any():
            raise InputError(
                f"{sheet.place(labels.index_of(word) or 0)}: the label {brief(word)} looks like a "
                f"missing value, but the predictions name it as a class; pass "
                f"--literal={quote(word)}, and leave blank any label that is not known yet"
            )


def _blank(sheet: Sheet, names: Sequence[str]) -> Mask:
    if not names:
        return np.zeros(len(sheet), bool)
    cells = (blank_cells(sheet, name).alias(str(place)) for place, name in enumerate(names))
    return pl.select(pl.all_horizontal(cells)).to_series().to_numpy()


def _unasked(sheet: Sheet, row: int, name: str, what: str) -> InputError:
    cell = sheet.text(name)[row] if not sheet.column(name).dtype.is_nested() else ""
    if cell and what == "outcome" and name not in sheet.numeric_names():
        return InputError(
            f"{sheet.place(row)}: {brief(name)} is {brief(cell)}. If that is a class, pass "
            f"--literal={quote(cell)}; if the row still waits for its outcome, pass --set-aside"
        )
    return InputError(
        f"{sheet.place(row)}: {brief(name)} is empty or missing; fix that row, or pass "
        f"--set-aside if it still waits for its {what}"
    )
