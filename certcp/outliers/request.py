"""The request of ``certcp outliers``."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from certcp.cases.marks.filters import doubts_about_filters
from certcp.cases.requests import Request
from certcp.cases.samples import Judged, Sample
from certcp.cases.selection import Cases, Selection
from certcp.cases.units import UnitOptions
from certcp.errors import InputError, brief
from certcp.files.filters import Condition
from certcp.files.flags import read_flags
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, Scored, read_scores
from certcp.files.sheets import Sheet
from certcp.files.sources import Source, read_sheet
from certcp.inputs.levels import level
from certcp.inputs.options import option
from certcp.outliers.audit import Design, Rows, cover_of, judged
from certcp.outliers.report import Discoveries
from certcp.outliers.table import write_table
from certcp.output import replacing
from certcp.reports.premises import Doubt
from certcp.scores.columns import Scores, doubles


@dataclass(frozen=True, kw_only=True)
class OutliersRequest(Request):
    """Flag the outliers in TEST with few false alarms, or audit a list of them.

    CALIBRATION holds the scores of normal cases that the scoring model was not fitted on. A higher
    score is stranger. Each test case gets a conformal p-value, and Benjamini and Hochberg's rule
    picks those to flag. One file can be both, with --where and --test-where, but never select rows
    by their scores. A --unit is normal if all its rows are, or with --cover any if one is.
    """

    fdr: str = option(
        "The false discovery rate: the share of the flagged cases that may be normal, on average, "
        "such as 10%.",
        "LEVEL",
        required=True,
    )
    score: str | None = option(
        "The column of scores, in both files. [default: score, or the only numbers]", "COL"
    )
    higher_is_better: bool = option(
        "A lower score is stranger, as in scikit-learn's score_samples."
    )
    adaptive: bool = option(
        "Use Storey's rule, which finds more where outliers are common. Choose before you look."
    )
    reported: str | None = option(
        "Audit the list in this column of TEST: true for an outlier, or scikit-learn's -1.", "COL"
    )
    units: UnitOptions = UnitOptions()
    selection: Selection = Selection()
    test_where: Sequence[str] = option(
        "Use only these rows of TEST, as --where does for CALIBRATION.",
        "COL=VALUE",
        default=(),
        section="Rows",
    )
    reading: Reading = Reading()
    output: str | None = option(
        "Write a CSV file with each test case's score, p-value, flag and ids.",
        "FILE",
        aliases=["o"],
        is_path=True,
        section="Output",
    )
    sources = "calibration", "test"

    def outputs(self) -> list[str | None]:
        return [self.output]

    def save(self, result: Discoveries) -> None:
        if self.output is not None and result.source is not None:
            with replacing(self.output) as stream:
                write_table(result, result.source, stream)

    def judge(self, *sources: Source) -> Judged[Discoveries]:
        score, reported, unit = self.score, self.reported, self.units.unit
        cover = cover_of(self.units.cover, unit is not None)
        ours, theirs = self._cases(*sources)
        inliers = read_scores(ours.sheet, Columns(score=score))
        name = inliers.columns["score"]
        is_bare = name.isdigit() or all(map(str.isdigit, theirs.sheet.names))
        tests = read_scores(theirs.sheet, Columns(score=score if is_bare else name))
        columns, words = dict(tests.columns), f"column {brief(tests.columns['score'])}"
        if reported is not None:
            columns["reported"] = theirs.sheet.spelt(reported)
            words += f", the list in {brief(columns['reported'])}"
        ours.refuse_selection([name])
        theirs.refuse_selection(columns.values())
        design = Design(
            fdr=level(self.fdr, "fdr"),
            higher_is_better=self.higher_is_better,
            adaptive=self.adaptive,
            cover=cover,
            reported=None if reported is None else _read_list(theirs.sheet, reported),
            score=name,
            is_ignored=name in map(ours.sheet.find, self.selection.ignore),
        )
        found = judged(self._rows(ours, inliers.scores), self._rows(theirs, tests.scores), design)
        result, names = found.result, (theirs.sheet.unit, theirs.sheet.lines)
        if unit is not None and result.test_of_row is not None:
            columns |= self.units.roles(theirs.sheet)
            words += self.units.words(theirs.sheet, cover)
            first = np.unique(result.test_of_row, return_index=True)[1]
            names = columns["unit"], theirs.sheet.text(unit).gather(first)
        source = ours.question(f"column {brief(name)}", inliers.columns)
        question = replace(
            theirs.question(words, columns),
            facts=[("Calibration", str(source))],
            fields={"calibration": source.record()},
        )
        result = replace(result, question=question, names=names, source=theirs.sheet)
        doubts = chain(found.doubts, self._filters_of_tests(theirs, tests, result))
        return replace(found, result=result, cases=[ours, theirs], doubts=doubts)

    def _filters_of_tests(
        self, cases: Cases, tests: Scored, result: Discoveries
    ) -> Iterator[Doubt]:
        """The marks look at the calibration. Tests must not be selected by their scores either."""
        name = tests.columns["score"]

        def sample(sheet: Sheet) -> Sample:
            keys = doubles(sheet.numbers(name).keys)
            return Sample(scores=keys, losses=keys)

        def of_lines(_: object, lines: pl.Series) -> Judged[Any]:
            sheet = cases.whole.where(cases.whole.lines.is_in(lines.implode()))
            return Judged(result, lambda: sample(sheet))

        if cases.where:
            yield from doubts_about_filters(sample(cases.sheet), cases, None, of_lines)

    def _cases(self, calibration: Source, test: Source) -> tuple[Cases, Cases]:
        if all(isinstance(source, str) and source == "-" for source in (calibration, test)):
            raise InputError("standard input can be read once; name a file for the other scores")
        expected = [self.score or "score", *self.units.columns]
        listed = [*expected, *filter(None, [self.reported])]
        first = read_sheet(calibration, [*expected, *_columns(self.selection.where)], self.reading)
        second = read_sheet(test, [*listed, *_columns(self.test_where)], self.reading)
        # A column to ignore may be in either file.
        ignored = [x for x in self.selection.ignore if first.find(x) or not second.find(x)]
        selection = replace(self.selection, ignore=ignored)
        ours = Cases(first, expected, self.reading, selection)
        ignored = list(filter(second.find, self.selection.ignore))
        selection = replace(self.selection, where=self.test_where, ignore=ignored)
        theirs = Cases(second, listed, self.reading, selection)
        _refuse_shared_rows(ours, theirs, self.units.unit)
        return ours, theirs

    def _rows(self, cases: Cases, scores: Scores) -> Rows:
        floats = Scores(scores.keys)  # So that two ways to print one score do not break its tie.
        if self.units.unit is None:
            return Rows(floats)
        counted = self.units.counted(cases.sheet)
        return Rows(floats, cases.units(self.units.unit)._replace(counted=counted))


def _columns(conditions: Sequence[str]) -> list[str]:
    return [Condition.read(text).column for text in conditions]


def _read_list(sheet: Sheet, name: str) -> NDArray[Any]:
    """scikit-learn's -1 and 1 stay numbers."""
    numbers = sheet.floats(name)
    if numbers is not None and (np.abs(numbers) == 1).all():
        return numbers
    return read_flags(sheet, name)


def _refuse_shared_rows(ours: Cases, theirs: Cases, unit: str | None) -> None:
    whole, other = ours.whole, theirs.whole
    if whole.names != other.names or not whole.cells.equals(other.cells):
        return
    shared = ours.sheet.lines.filter(ours.sheet.rows_in(theirs.sheet))
    if len(shared):
        raise InputError(
            f"{whole.source}, {whole.unit} {shared[0]} is both a calibration row and a test; give "
            "two files, or part the rows with --where and --test-where"
        )
    if unit is not None and (both := set(ours.sheet.text(unit)) & set(theirs.sheet.text(unit))):
        raise InputError(
            f"{whole.source}: the unit {brief(min(both))} has both calibration rows and tests; "
            "part the file by whole units"
        )
