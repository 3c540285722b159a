"""The request of ``certcp shift``."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from certcp.cases.requests import Request
from certcp.cases.samples import Judged
from certcp.cases.selection import Cases, Selection
from certcp.cases.units import ALL, MEAN, UnitOptions
from certcp.errors import InputError, brief
from certcp.files.filters import Condition, selected
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, Scored, read_scores, signed_or_absolute
from certcp.files.sheets import Sheet
from certcp.files.sources import Source
from certcp.inputs.options import Settings, option
from certcp.reports.premises import SAMPLE, Doubt, Remedy
from certcp.scores.columns import Scores
from certcp.scores.derived import Derived
from certcp.shift.audit import tested
from certcp.shift.doubts import doubts_about_digits
from certcp.shift.marks import Rows, marked, seen_from
from certcp.shift.report import Shift


@dataclass(frozen=True, kw_only=True)
class ShiftRequest(Request):
    """Are the scores in NEW like those in CALIBRATION, or has coverage fallen at some level?

    The test is exact under ties, and needs no seed. Both files have the same columns; one file can
    be both, with --where and --new-where. With --column and --two-sided it needs no outcomes:
    compare predictions, widths or set sizes. Status: 0 consistent; 1 shifted; 3 inconclusive.
    """

    column: str | None = option("Compare this column of numbers, in place of a score.", "COL")
    two_sided: bool = option("Count a move to smaller values too, and not only to larger ones.")
    tolerance: str = option(
        "Fail only if coverage is shown to have moved by more than this, such as 2%.",
        "LEVEL",
        default="0",
    )
    significance: str = option(
        "The chance of failing when nothing has shifted. [default: 0.05]", "LEVEL", default="0.05"
    )
    higher_is_better: bool = option("Scores at or above a threshold are covered.")
    columns: Columns = Columns()
    units: UnitOptions = UnitOptions()
    selection: Selection = Selection()
    new_where: Sequence[str] = option(
        "Only these rows of NEW; --where is for CALIBRATION.",
        "COL=VALUE",
        default=(),
        section="Rows",
    )
    reading: Reading = Reading()
    sources = "calibration", "new"

    def judge(self, *sources: Source) -> Judged[Shift]:
        result, samples = self._tested(sources)
        ours, theirs = cases = [x.cases for x in samples if x.cases]
        doubts = chain(self._doubts_about_rows(theirs), self._doubts_about_digits(result, ours))
        rereads = [partial(self._reread, [x.source for x in cases], side) for side in (0, 1)]
        return marked(result, samples, {}, doubts, rereads)

    def _tested(self, sources: Sequence[Source]) -> tuple[Shift, list[Rows]]:
        self._refuse_misfits(sources)
        columns = self.columns if self.column is None else Columns(score=self.column)
        ours, theirs = self._cases(sources, columns)
        first = self._scored(ours, columns)
        name = first.columns.get("score")
        if name and not name.isdigit() and not theirs.sheet.names[0].isdigit():
            columns = replace(columns, score=name)  # A guess must not fall on two columns.
        second = self._scored(theirs, columns)
        samples = [self._rows(ours, first), self._rows(theirs, second)]
        old, new = (x.of_cases(self.higher_is_better) for x in samples)
        two_sided = self.two_sided or bool(columns.signed and columns.pred)
        result = tested(
            old, new, self.significance, two_sided, self.tolerance, self.higher_is_better
        )
        words, roles = first.words, dict(first.columns)
        if self.units.unit is not None:
            words += self.units.words(ours.sheet, self.units.cover or ALL)
            roles |= self.units.roles(ours.sheet)
        later = theirs.question(second.words, second.columns)
        question = replace(
            ours.question(words, roles),
            facts=[("New data", str(later))],
            fields={"new": later.record()},
        )
        return replace(result, question=question, of_scores=self.column is None), samples

    def _reread(
        self, sheets: list[Sheet], side: int, options: Settings, lines: Any
    ) -> Judged[Shift]:
        """For the marks of one sample: the rows on these lines, which its filter had left out."""
        own = replace(self, selection=replace(self.selection, where=()))
        if side:
            own = replace(self, new_where=())
        sources = [*sheets]
        sources[side] = sheets[side].where(sheets[side].lines.is_in(lines.implode()))
        return seen_from(*own._tested(sources), side)

    def _cases(self, sources: Sequence[Source], columns: Columns) -> list[Cases]:
        """A column to ignore need be in only one of the files."""
        expected = [*columns.names, *self.units.columns]
        both = [
            Cases(source, expected, self.reading, replace(self.selection, where=where, ignore=()))
            for source, where in zip(sources, (self.selection.where, self.new_where), strict=True)
        ]
        for name in self.selection.ignore:
            for cases in [x for x in both if x.whole.find(name) is not None] or both:
                cases.ignored.append(cases.whole.spelt(name))
        _refuse_overlap(*both)
        return both

    def _refuse_misfits(self, sources: Sequence[Source]) -> None:
        """Nothing that is given may be ignored."""
        columns, units = self.columns, self.units
        if all(isinstance(source, str) and source == "-" for source in sources):
            raise InputError("standard input can be read once; name a file for one of the samples")
        if self.column is not None and columns.given:
            raise InputError("--column stands in place of a score; leave out the score's columns")
        if columns.labels is not None:
            raise InputError("--labels cannot serve two files; put the labels in a column of each")
        if self.higher_is_better and (columns.is_size or columns.lower):
            raise InputError("--higher-is-better contradicts a score that is an error; drop it")
        if units.cover == MEAN:
            raise InputError("a unit needs one score here, so --cover is all or any")
        if units.unit is None and units.cover is not None:
            raise InputError("--cover is about units; name their column with --unit")
        if units.unit is not None and self.selection.independent:
            raise InputError("--unit and --independent contradict each other; give one")

    def _scored(self, cases: Cases, columns: Columns) -> Scored:
        scored = read_scores(cases.sheet, columns, self.higher_is_better)
        if scored.signed and not (self.two_sided or self.higher_is_better or self.column):
            raise signed_or_absolute(scored)
        if isinstance(scored.scores, Derived):
            return scored
        # As floats, so that two ways to print one score do not break its tie.
        return scored._replace(scores=Scores(scored.scores.keys))

    def _rows(self, cases: Cases, scored: Scored) -> Rows:
        units = None
        if self.units.unit is not None:
            counted = None if self.units.among is None else self.units.counted(cases.sheet)
            units = cases.units(self.units.unit)._replace(
                cover=self.units.cover or ALL, counted=counted
            )
        return Rows(scored.scores, _values(scored), units, cases)

    def _doubts_about_digits(self, result: Shift, ours: Cases) -> Iterator[Doubt]:
        assert result.question is not None
        names = [x for x in result.question.columns.values() if isinstance(x, str)]
        if set(names).isdisjoint(map(ours.sheet.find, self.selection.literal)):
            remedy = Remedy("these are the real values", {"literal": names[0]})
            yield from doubts_about_digits(result, remedy)

    def _doubts_about_rows(self, theirs: Cases) -> Iterator[Doubt]:
        """A filter may have been meant for both files."""
        sheet, texts = theirs.sheet, defaultdict[str | None, list[str]](list)
        for text in self.selection.where:
            texts[sheet.find(Condition.read(text).column)].append(text)
        settled = [*theirs.where, *theirs.ignored]
        for name, own in texts.items():
            if name is None or name in settled:
                continue
            try:
                kept = selected(sheet, [Condition.read(x)._replace(column=name) for x in own])
            except InputError:  # No new row has such a value, so it only marks the calibration.
                continue
            if len(kept) < len(sheet):
                yield Doubt(
                    SAMPLE,
                    f"Both files have {brief(name)}, but only the calibration is filtered by it.",
                    [
                        Remedy("both were meant to be", {"new_where": own}),
                        Remedy("all the new rows are meant", {"ignore": name}),
                    ],
                    {"new_where": [*self.new_where, *own]},
                )


def _values(scored: Scored) -> dict[str, Scores]:
    scores = scored.scores
    if not isinstance(scores, Derived):
        return {"score": scores}
    pairs = zip(scores.formula.roles, scores.inputs, strict=False)
    return {role: x for role, x in pairs if role in scored.columns and x.keys.ndim == 1}


def _refuse_overlap(ours: Cases, theirs: Cases) -> None:
    """Rows that are in both samples would hide a shift."""
    if not ours.whole.cells.equals(theirs.whole.cells):
        return
    if len(both := ours.sheet.lines.filter(ours.sheet.rows_in(theirs.sheet))):
        raise InputError(
            f"{ours.whole.source}, {ours.whole.unit} {both[0]} is in both samples; give two files, "
            "or part the rows with --where and --new-where"
        )
