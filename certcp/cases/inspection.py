"""Runs each mark that the user has not settled, and says what was looked at."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from certcp.cases.marks.clusters import doubts_about_long_files
from certcp.cases.marks.origins import (
    are_real,
    doubts_about_chances,
    doubts_about_errors,
    doubts_about_flags,
    outcome_and_prediction,
)
from certcp.cases.marks.parts import Beside
from certcp.cases.marks.values import (
    doubts_about_copies,
    doubts_about_heaps,
    doubts_about_rounding,
    doubts_about_trimming,
    doubts_about_whole_rows,
)
from certcp.cases.samples import Declared, Feature, Judged, Sample
from certcp.errors import InputError, brief
from certcp.inputs.columns import Positions
from certcp.inputs.numbers import as_flag
from certcp.reports.premises import (
    ASSUMED,
    CHECKED,
    DECLARED,
    EXCHANGEABILITY,
    INDEPENDENCE,
    SAMPLE,
    VALUES,
    Doubt,
    Premise,
)

if TYPE_CHECKING:
    from certcp.cases.selection import Cases

_NUMBER = re.compile(r"-?\d+(\.\d*)?")
Reread = Callable[..., Judged[Any]]


def _may_be_errors(sample: Sample) -> bool:
    """Scores of at most 1 may be made of probabilities, which end there by their nature."""
    is_plain = sample.losses is None and sample.missed is not None
    return is_plain and bool(sample.scores.min() >= 0 and sample.scores.max() > 1.001)


class Inspection:
    def __init__(self, judged: Judged[Any], declared: Declared, reread: Reread | None) -> None:
        if unknown := set(declared) - {"independent", "literal"}:
            raise InputError(f"{brief(unknown.pop())} is no option here; leave it out")
        self.sample, self.reread = judged.sample and judged.sample(), reread
        self.independent = as_flag(declared.get("independent", False), "independent")
        self.literal = as_flag(declared.get("literal", False), "literal")
        self.source = self.cases = judged.cases[0] if judged.cases else None
        if self.cases and self.sample and len(self.sample.scores) != len(self.cases.sheet):
            self.cases = None  # Its rows are not the sheet's.
        question = judged.result.question
        self.roles = question.columns if question else {}
        listed = (x if isinstance(x, list | tuple) else [x] for x in self.roles.values())
        self.judged = [name for names in listed for name in names if isinstance(name, str)]
        if judged.cases:
            selection, sheet = judged.cases[0].selection, judged.cases[0].sheet
            self.independent |= selection.independent
            self.literal |= any(
                _NUMBER.fullmatch(x) or sheet.find(x) in self.judged for x in selection.literal
            )

    def doubts(self) -> Iterator[Doubt]:
        if (sample := self.sample) is None or not len(sample.scores):
            return
        if not self.literal:
            heaps = [] if are_real(sample, self._pair) else doubts_about_heaps(sample, self._some)
            for doubt in (*heaps, *doubts_about_rounding(sample)):
                yield self._with_its_column(doubt)
        if not self.independent and sample.by_unit is not None:
            yield from (copies := [*doubts_about_copies(sample, self._some, self._groups)])
            if not copies and self.cases and self.reread and self._groups is None:
                yield from doubts_about_whole_rows(sample, self._features, self._some)
        if self.reread is None or self.source is None:
            return
        # This loads Polars, which a function on arrays must not.
        from certcp.cases.marks import filters

        if not self.literal and "label" in self.roles:
            yield from filters.doubts_about_labels(self.source, self.roles["label"], self.reread)
        if self.cases is None:
            return
        y, unit, among = map(self.roles.get, ("y", "unit", "among"))
        yield from (cuts := [*filters.doubts_about_filters(sample, self.cases, y, self.reread)])
        is_settled = not {*self.judged, *self.cases.where}.isdisjoint(self.cases.ignored)
        are_errors = y or self._pair or (self._score and _may_be_errors(sample))
        if are_errors and sample.by_unit is not None and not (cuts or is_settled):
            yield from doubts_about_trimming(sample, self.judged[0])
        yield from filters.doubts_about_units(self.cases, unit, among)
        if not self.literal and self._score and sample.missed is not None and sample.losses is None:
            yield from doubts_about_errors(sample, self._pair, self._score)
            yield from doubts_about_chances(sample, self._features, self._score)
        flag = self.roles.get("covered") or self.roles.get("missed")
        if isinstance(flag, str) and not self.literal and sample.rows_are == "new":
            yield from (faults := [*doubts_about_flags(sample, self._features, flag)])
            if faults:
                return  # Wrong flags would make other columns look odd too.
        yield from self._doubts_about_rows(sample, self.cases)

    def _doubts_about_rows(self, sample: Sample, cases: "Cases") -> Iterator[Doubt]:
        """Whether the rows of a file are all the cases of one sample, each once."""
        from certcp.cases.features import classes_among
        from certcp.cases.marks.names import doubts_about_counts, doubts_about_names

        if not self.independent:
            yield from doubts_about_long_files(sample, self._features)
        outputs = [*self._pair, *classes_among(self._features)]
        others = [x for x in self._features if x not in outputs]
        named = [*doubts_about_names(others, sample.rows_are), *doubts_about_counts(sample, others)]
        others = [x for x in others if not any(brief(x.name) in y.evidence for y in named)]
        beside = Beside(sample, others, outputs, self._groups)
        yield from (found := [*named, *beside.doubts(self.independent)])
        # A column may have shown the same parts, and a log is expected to change in time.
        if self.judged and not (found or cases.ignored) and sample.rows_are != "new":
            yield from beside.doubts_about_order(self.judged[0])

    def premises(self) -> Iterator[Premise]:
        """As they stand where no doubt does."""
        if self.independent:
            yield Premise(INDEPENDENCE, DECLARED)
        if (sample := self.sample) is None:
            return
        if sample.rows_are != "new":
            yield Premise(EXCHANGEABILITY, ASSUMED, "only a log of them can show it")
        if self.literal:
            yield Premise(VALUES, DECLARED)
        elif sample.values:
            yield Premise(VALUES, CHECKED, "no value is heaped, as a code for a gap would be")
        has_others = self.cases is not None and any(not x.is_judged for x in self._features)
        if sample.by_unit is None:
            yield Premise(
                INDEPENDENCE, DECLARED, statement="Each unit, with all its rows, is one case"
            )
        elif has_others and not self.independent:
            yield Premise(INDEPENDENCE, CHECKED, "no copies, and no column groups alike rows")
        if self.cases is not None and self.cases.ignored:
            yield Premise(SAMPLE, DECLARED, f"for {', '.join(map(brief, self.cases.ignored))}")
        elif has_others:
            is_named = self.cases and (
                self.cases.groups or self.cases.where or "unit" in self.roles
            )
            which = "other column" if is_named else "column"
            yield Premise(SAMPLE, CHECKED, f"no {which} marks a part that fares far worse")

    @cached_property
    def _features(self) -> list[Feature]:
        from certcp.cases.features import features_of

        assert self.cases is not None
        settled = {*self.judged, *self.cases.groups, *self.cases.ignored}
        return features_of(self.cases.sheet, settled, self.roles.get("label"))

    @property
    def _score(self) -> str | None:
        """The column of scores, if a file gives them ready-made."""
        name = self.roles.get("score")
        return name if self.cases and self.reread and isinstance(name, str) else None

    @cached_property
    def _pair(self) -> list[Feature]:
        assert self.sample is not None
        return outcome_and_prediction(self.sample, self._features) if self._score else []

    @cached_property
    def _groups(self) -> Positions | None:
        assert self.sample is not None
        members = self.sample.members
        if members is None and self.cases is not None and self.cases.groups:
            members = self.cases.members()
        if not members:
            return None
        codes = np.zeros(len(self.sample.scores), np.intp)
        for code, rows in enumerate(members.values()):
            codes[rows] = code
        return codes

    def _some(self, rows: Positions) -> Any:
        if self.sample is not None and self.sample.judge_rows is not None:
            return self.sample.judge_rows(rows)
        if self.cases is None or self.reread is None:
            raise InputError("some of these rows cannot be judged apart")
        return self.reread({}, self.cases.sheet.lines.gather(rows)).result

    def _with_its_column(self, doubt: Doubt) -> Doubt:
        """On the command line, `literal` names the column whose values are real."""
        if self.reread is None or not self.judged:
            return doubt
        named = {"literal": self.judged[:1]}
        remedies = [x._replace(options=named) if x.options else x for x in doubt.remedies]
        return replace(doubt, remedies=remedies)
