"""From an audit's cases to its result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from certcp.audits.design import Design
from certcp.audits.doubts import (
    doubts_about_answers,
    doubts_about_ends,
    doubts_about_smoothing,
    doubts_about_the_score,
    refuse_impossible_threshold,
)
from certcp.audits.sizes import with_set_sizes, with_widths
from certcp.cases.rules import AcceptRule, doubts_about_signs
from certcp.cases.samples import Judged, Sample
from certcp.cases.selection import Cases
from certcp.cases.units import UnitOptions
from certcp.errors import InputError, brief
from certcp.files.label_sets import one_label_to_a_row, read_p_values, read_sets
from certcp.files.labels import label
from certcp.files.probabilities import lone_prefix
from certcp.files.score_columns import Columns, Scored, read_intervals, read_scores, read_weights
from certcp.files.sheets import Sheet, listed_columns
from certcp.inputs.labels import Members
from certcp.inputs.numbers import extended
from certcp.inputs.units import ALL, MEAN, Units
from certcp.reports.premises import Doubt
from certcp.results import Judgement
from certcp.scores.columns import doubles
from certcp.scores.precision import with_precision
from certcp.split.audit.doubts import doubts_about_thresholds, stated
from certcp.split.audit.parts import Alphas
from certcp.split.audit.predictions import Outputs, judged_predictions, of_intervals, of_sets
from certcp.split.audit.rules import Comparison, judge_each_group, judge_outputs, judge_threshold
from certcp.split.audit.samples import of_units, sample_of_bounds, sample_of_scores, values_of
from certcp.verdicts import CONSERVATIVE

_LEFT_OUT = (
    "A group that occurs only in rows that --where leaves out still counts, since production may "
    "see it. If it will not, name the groups that it will see with --where."
)
_LISTED = "score", "y", "pred", "scale", "lower", "upper"


@dataclass(frozen=True)
class Calibration:
    """One audit, with its source read and its options checked against one another."""

    cases: Cases
    columns: Columns
    rule: AcceptRule
    design: Design
    unit_options: UnitOptions
    levels: tuple[Alphas, Fraction | None]

    def judged(self) -> Judged[Judgement]:
        outputs, columns = self._outputs(), self.columns
        if columns.set is not None or columns.p_values is not None:
            judged = self._sets()
        elif self.design.intervals:
            judged = self._intervals(outputs)
        else:
            judged = self._joint(outputs) if len(outputs) > 1 else self._threshold()
        result: Any = judged.result
        question = result.question
        self.cases.refuse_selection([question.columns.get("score")])
        if (options := self.unit_options).unit is not None:
            names = options.roles(self.cases.sheet)
            words = question.score + options.words(self.cases.sheet, self.cover)
            question = replace(question, score=words, columns=question.columns | names)
        notes = (*result.notes, _LEFT_OUT) if self.unseen else result.notes
        return replace(
            judged,
            result=replace(result, question=question, notes=notes),
            cases=[self.cases],
            levels={"alpha": self.levels[0], "delta": self.levels[1]},
        )

    @property
    def cover(self) -> str:
        return self.unit_options.cover or ALL

    @cached_property
    def units(self) -> Units | None:
        if (options := self.unit_options).unit is None:
            return None
        counted = None if options.among is None else options.counted(self.cases.sheet)
        return self.cases.units(options.unit)._replace(cover=self.cover, counted=counted)

    @cached_property
    def members(self) -> Members | None:
        return self.cases.members() if self.cases.groups else None

    @cached_property
    def unseen(self) -> list[str]:
        members, named = self.members, self.rule.groups
        unseen = [x for x in self.cases.other_groups() if x not in members] if members else []
        if named and (lacking := [name for name in unseen if name not in named]):
            raise InputError(f"group {brief(lacking[0])} has no threshold. {_LEFT_OUT}")
        return unseen

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(
            **self.rule.shape, tails=self.design.pair, arithmetic=self.design.arithmetic
        )

    @property
    def declared(self) -> dict[str, bool]:
        return {name: getattr(self.design, name) for name in ("margin", "held_out", "one_case")}

    def _one_level(self, what: str) -> tuple[Fraction, Fraction | None]:
        """For a question that has no groups."""
        if self.members is not None or not isinstance(self.levels[0], Fraction):
            raise InputError(f"{what} no --group; choose rows with --where")
        return self.levels[0], self.levels[1]

    def _outputs(self) -> list[Columns]:
        """The columns of each output, where the options list several."""
        given = {role: x for role in _LISTED if (x := getattr(self.columns, role)) is not None}
        lists: dict[str, Any] = {x: listed_columns([given[x]], self.cases.sheet) for x in given}
        if len(set(map(len, lists.values()))) > 1:
            options = " and ".join(f"--{role}" for role in lists)
            raise InputError(
                f"{options} list different numbers of columns; give one for each output"
            )
        found = [
            dict(zip(lists, names, strict=True)) for names in zip(*lists.values(), strict=True)
        ]
        return [replace(self.columns, **names) for names in found] or [self.columns]

    def _of_groups(self, label_column: Any, absent: Sequence[str]) -> dict[str, Any]:
        """Where the groups are the classes, one that has no row is a group too."""
        expected = [*self.unseen, *map(label, self.design.expect)]
        if self.cases.groups == [label_column] and label_column not in self.cases.chosen:
            expected += absent
        return {"expected": expected, "together": self.design.together, "each": self.design.each}

    def _asked(self, judged: Judged[Any], words: str, names: dict[str, Any]) -> Judged[Any]:
        question = self.cases.question(words, names)
        return replace(judged, result=replace(judged.result, question=question))

    def _refuse_idle_cover(self) -> None:
        if self.unit_options.cover is not None and self.units is None:
            raise InputError("--cover is about a unit's rows, or a row's labels; give --unit")

    # Sets and intervals.

    def _sets(self) -> Judged[Any]:
        sheet, columns = self.cases.sheet, self.columns
        given = columns.given - {"labels", "label"}
        if columns.label is None or given not in ({"set"}, {"p_values"}):
            raise InputError("--set or --p-values goes with --label, and with no score")
        names: dict[str, Any] = {"label": sheet.spelt(columns.label)}
        if columns.p_values is not None:
            by_class = self.cases.groups == [names["label"]]
            alpha = self.levels[0] if by_class else self._one_alpha()
            sets, words = read_p_values(sheet, columns.label, columns.p_values, alpha)
        else:
            sets, words = read_sets(sheet, columns.label, columns.set or "", self.cover)
        start = (columns.set or columns.p_values or "").removesuffix("*")
        names["set"] = sheet.find(start) or [x for x in sheet.names if x.startswith(start)]
        words = f"{names['label']} in {words}"
        if sets.shares is None:
            self._refuse_idle_cover()
        elif self.cases.groups == [names["label"]] or (self.cover == MEAN and self.units):
            raise InputError("rows with several labels are no one class's, and are their own units")
        elif self.cover == MEAN:
            from certcp.audits.means import judge_shares
            from certcp.audits.shares_report import AS_DEPLOYED

            (hits, totals), levels = sets.shares, self._one_level("--cover mean takes")
            result = judge_shares({AS_DEPLOYED: totals - hits}, totals, AS_DEPLOYED, levels)
            return self._asked(Judged(result), words, names)
        options = self._of_groups(names["label"], sets.absent)
        if columns.p_values is not None:
            judged = self._predictions(of_sets(sets, self.rule.strict), options)
            smoothed = doubts_about_smoothing(sheet, columns, judged.result)
            return self._asked(replace(judged, doubts=chain(judged.doubts, smoothed)), words, names)
        return self._asked(
            self._predictions(of_sets(sets, self.rule.strict), options), words, names
        )

    def _one_alpha(self) -> Fraction:
        if not isinstance(self.levels[0], Fraction):
            raise InputError("p-values take one alpha, or one for each class")
        return self.levels[0]

    def _intervals(self, outputs: list[Columns]) -> Judged[Any]:
        if not {"y"} < self.columns.given <= {"y", "lower", "upper"}:
            raise InputError("--intervals takes --y with --lower and --upper, and no score")
        self._refuse_idle_cover()
        read = [read_intervals(self.cases.sheet, output) for output in outputs]
        y, lower, upper = ({i: x[0][part] for i, x in enumerate(read)} for part in range(3))
        options = self._of_groups(None, ())
        if self.rule.two_sided and self.design.parameters is None:
            options["parameters"] = len(read) * (len(self.columns.given) - 1)
        judged = self._predictions(of_intervals(y, lower, upper, self.rule.strict), options)
        sign, roles = " < " if self.rule.strict else " <= ", ("lower", "y", "upper")
        words = " and ".join(sign.join(x[role] for role in roles if role in x) for _, x in read)
        return self._asked(judged, words, _by_role([x for _, x in read]))

    def _predictions(self, outputs: Outputs, options: dict[str, Any]) -> Judged[Any]:
        if (units := self.units) is not None and self.cover == MEAN:
            from certcp.audits.means import judge_covered

            levels = self._one_level("--cover mean takes")
            covered = np.logical_and.reduce([x.within[:, -1] for x in outputs.bounds])
            result = judge_covered(covered, units, levels)
            return Judged(result, lambda: sample_of_bounds(outputs.bounds, levels[0], units))
        design = self.design
        others = {"groups": self.members, "tails": design.pair, "parameters": design.parameters}
        return judged_predictions(outputs, self.levels, units, others | options, self.declared)

    # Thresholds on scores.

    def _joint(self, outputs: list[Columns]) -> Judged[Any]:
        rule, sheet, levels = (
            self.rule,
            self._counted_rows(),
            self._one_level("several outputs take"),
        )
        if self.design.weight or self.cover != ALL:
            raise InputError("several outputs take no --weight, and must all be covered")
        scored = [read_scores(sheet, output, rule.higher_is_better) for output in outputs]
        names = [x.columns.get("y") or x.columns["score"] for x in scored]
        if len(set(names)) < len(names):
            raise InputError(f"the outputs {sheet.choices(names)} repeat a column; give each once")
        given = {sheet.find(name): rule.thresholds[name] for name in rule.groups}
        if rule.thresholds and set(given) != set(names):
            raise InputError(f"give each output its threshold, like --threshold {names[0]}=1.5")
        columns = {name: x.scores for name, x in zip(names, scored, strict=True)}
        result = judge_outputs(columns, given, levels, self.comparison, self.units)
        if self.design.tails is None:
            parts = {x: with_widths(result.groups[x], columns[x], None) for x in names}
            result = replace(result, groups=parts)
        signs = chain.from_iterable(doubts_about_signs(x, self.columns, rule) for x in scored)
        judged = self._of_scores(result, scored[0], self.units, signs)
        words = " and ".join(x.words for x in scored)
        return self._asked(judged, words, _by_role([x.columns for x in scored]))

    def _threshold(self) -> Judged[Any]:
        columns, rule, sheet, units = self.columns, self.rule, self._counted_rows(), self.units
        if rule.groups and self.members is None:
            raise InputError("give --threshold once, or with --group once for each as GROUP=VALUE")
        refuse_impossible_threshold(columns, rule)
        if columns.label and (several := one_label_to_a_row(sheet, columns.label)):
            if units or self.members is not None or self.design.weight:
                raise InputError("rows with several labels take no --unit, --group or --weight")
            sheet, units = several[0], several[1]._replace(cover=self.cover)
            columns = replace(columns, prefix=columns.prefix or lone_prefix(sheet, columns.label))
        else:
            self._refuse_idle_cover()
        scored = read_scores(sheet, columns, rule.higher_is_better)
        words, names = scored.words, scored.columns
        if rule.has_two_ends and "lower" in names:
            words = "{y} - {lower} and {y} - {upper}".format_map(names)
        if units is not self.units:
            words += f", for {'the share' if self.cover == MEAN else self.cover} of a row's labels"
        if units is not None and self.cover == MEAN:
            return self._asked(self._mean(scored, units), words, names)
        if self.design.weight is not None:
            names = names | {"weight": sheet.spelt(self.design.weight)}
            return self._asked(
                self._weighted(scored), f"{words}, weighted by {names['weight']}", names
            )
        result = self._ranked(scored, units)
        if not result.passed and self._adds_nothing():
            # The ends are then the deployed ones, which were rounded as they were made.
            counted = self._intervals([columns])
            if counted.result.passed:
                return counted
        if units is self.units:
            by_class = self.cases.groups == [names.get("label")]
            result = with_widths(result, scored.scores, self.members)
            result = with_set_sizes(result, scored, self.members, by_class, rule)
        doubts = self._doubts(sheet, scored, result)
        return self._asked(self._of_scores(result, scored, units, doubts), words, names)

    def _ranked(self, scored: Scored, units: Units | None) -> Any:
        scores, thresholds = scored.scores, self.rule.thresholds
        if self.members is None:
            return judge_threshold(scores, thresholds, self._one_level(""), self.comparison, units)
        options = self._of_groups(scored.columns.get("label"), scored.absent)
        return judge_each_group(
            scores, self.members, thresholds, self.levels, self.comparison, units, **options
        )

    def _weighted(self, scored: Scored) -> Judged[Any]:
        from certcp.weighted.audit import judged_weights  # It is slow to load, and seldom used.

        design, alpha = self.design, self._one_level("")[0]
        weights = read_weights(self.cases.sheet, design.weight or "")
        asked = scored.scores, weights, self.rule.thresholds, alpha, design.test_weight or ""
        judged = judged_weights(*asked, self.comparison, self.declared)
        doubts = chain(judged.doubts, doubts_about_signs(scored, self.columns, self.rule))
        return replace(
            judged, result=with_widths(judged.result, scored.scores, None), doubts=doubts
        )

    def _mean(self, scored: Scored, units: Units) -> Judged[Any]:
        from certcp.audits.means import judge_mean  # Only this needs the control of risks.

        ends, deployed = self.comparison.deployed(
            with_precision(scored.scores), self.rule.thresholds
        )
        if len(ends) > 1:
            raise InputError("--cover mean takes one threshold; for two ends give --intervals")
        levels = self._one_level("--cover mean takes")
        result = judge_mean(ends[0], deployed and deployed[0], units, levels)

        def sample() -> Sample:
            heights = ends[0].sign * doubles(scored.scores.keys)
            limit = deployed[0] if deployed else getattr(result, "safe_threshold", None)
            missed = np.zeros(len(heights), bool) if limit is None else ~ends[0].accepts(limit)
            rows = Sample(
                scores=heights, missed=missed, rate=levels[0], values=values_of(scored.scores)
            )
            return of_units(replace(rows, rows_are="calibration"), units)

        return Judged(result, sample, doubts=doubts_about_signs(scored, self.columns, self.rule))

    def _of_scores(
        self, result: Any, scored: Scored, units: Units | None, doubts: Iterator[Doubt]
    ) -> Judged[Any]:
        margin = self.design.margin
        return Judged(
            result,
            lambda: sample_of_scores(result, scored.scores, self.members, units),
            doubts=chain(doubts, doubts_about_thresholds(result, margin)),
            stated=stated(result, margin, self.design.held_out),
        )

    def _doubts(self, sheet: Sheet, scored: Scored, result: Any) -> Iterator[Doubt]:
        alpha, is_loose = result.alpha, result.finding == CONSERVATIVE
        yield from doubts_about_signs(scored, self.columns, self.rule, is_loose)
        if self.columns.label and self.units is None and not self.cases.ignored:
            by_class = scored.columns["label"] in (*self.cases.groups, *self.cases.where)
            yield from doubts_about_answers(scored, self.rule, by_class)
        if not self.design.quantiles:
            yield from doubts_about_ends(scored, self.rule, alpha)
        if not self.design.margin:
            yield from doubts_about_the_score(sheet, scored, self.columns, self.rule, alpha)

    def _adds_nothing(self) -> bool:
        """Whether the rule is a threshold of 0 on two quantiles."""
        rule, has_ends = self.rule, self.columns.given == {"y", "lower", "upper"}
        if not has_ends or rule.thresholds is None or rule.groups or self.unit_options.among:
            return False
        return [extended(x, "threshold") for x in rule.thresholds] == [0]

    def _counted_rows(self) -> Sheet:
        """A row that does not count need have no score, so it borrows that of one that does."""
        sheet = self.cases.sheet
        if self.units is None or (counted := self.units.counted) is None:
            return sheet
        rows = np.where(counted, np.arange(len(sheet)), counted.argmax())
        return replace(sheet, cells=sheet.cells[rows], lines=sheet.lines[rows])


def _by_role(outputs: list[dict[str, Any]]) -> dict[str, Any]:
    return outputs[0] if len(outputs) == 1 else {x: [y[x] for y in outputs] for x in outputs[0]}
