"""The request of ``certcp risk``."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from certcp.cases.levels import Confidence, per_group
from certcp.cases.requests import Request
from certcp.cases.samples import Judged
from certcp.cases.selection import Cases, Selection
from certcp.cases.units import UnitOptions
from certcp.errors import InputError, brief
from certcp.files.reading import Reading
from certcp.files.sheets import Sheet, listed_columns
from certcp.files.sources import Source
from certcp.inputs.labels import Members
from certcp.inputs.options import flag, option
from certcp.reports.premises import FIXED, Doubt, Remedy
from certcp.risk.audit import candidates, thresholds
from certcp.risk.audit.candidates import LossDesign
from certcp.risk.audit.parts import AnyRisk, ends_of
from certcp.risk.audit.report import RiskControl
from certcp.risk.columns import other_candidates, read_labelled, read_losses, refuse_doubtful_header
from certcp.risk.corrections import HOLM
from certcp.risk.design import Spelling
from certcp.risk.flagging import Labelled
from certcp.risk.losses import Losses
from certcp.risk.metrics import METRICS
from certcp.risk.promises import one_of
from certcp.risk.units import UnitRule, as_unit_rule
from certcp.scores.arithmetic import ARITHMETICS

_FOR_SCORES = {"score", "grid", "strict", "higher_is_better", "arithmetic", "prevalence"}
_TAKES = dict.fromkeys(METRICS, _FOR_SCORES | {"label", "positive"})
_TAKES |= {"error": _FOR_SCORES | {"label", "pred", "correct"}, "loss": {"losses", "bound", "test"}}
_column = partial(option, section="Columns")
Found = tuple[Judged[AnyRisk], str, dict[str, Any]]
"""With what was judged in words, and the column in each role."""


@dataclass(frozen=True, kw_only=True)
class RiskRequest(Request):
    """Find or audit a threshold that keeps a promised precision, recall or other rate.

    A case is flagged if its score is >= the threshold. --metric says what is promised:

    \b
      precision  at least --target of the flagged cases are positive
      npv        at least --target of the other cases are negative
      recall     at least --target of the positive cases are flagged
      fpr        at most --target of the negative cases are flagged
      error      at most --target of the flagged answers are wrong
      loss       the mean loss is at most --target

    For loss, FILE has a column of losses for each candidate, the least cautious first. Recall, fpr
    and loss can do without --confidence, and then hold on average.

    Several metrics, as in --metric precision=0.9 --metric recall=0.5, must hold together. With npv
    among them there are two thresholds, and the rule abstains on the cases between them.

    To audit a --threshold, give the --grid that it was picked from on these rows, or --held-out if
    it was fixed beforehand. Recall and fpr need neither.
    """

    metric: Sequence[str] = option(
        "What is promised, from the list above. For several, give NAME=TARGET for each.",
        "NAME",
        default=(),
        required=True,
    )
    target: Sequence[str] = option(
        "The rate to promise, such as 90%; or GROUP=LEVEL for each group.", "LEVEL", default=()
    )
    chance: Confidence = Confidence()
    threshold: Sequence[str] = option(
        "What is deployed: a number, LOWER:UPPER, a column of losses, or GROUP=T for each group. "
        "Without it, one is found.",
        "T",
        default=(),
        joins=True,
    )
    higher_is_better: bool = option("Flag the low scores: those <= the threshold.")
    strict: bool = option("Do not flag a score that equals the threshold.")
    grid: str | None = option(
        "The thresholds to choose from, as a range or a list. Fix them before you see the rows. "
        "[default: 0:1:0.01]",
        "FIRST:LAST:STEP",
    )
    correction: str | None = option(
        "How to allow for trying many: holm, bonferroni, or fixed_sequence, which starts at the "
        "most cautious and stops at a failure. Losses that can rise need one. "
        "[default for precision, npv and error: holm]",
        "NAME",
    )
    bound: str | None = option("For loss: the largest loss that can occur. [default: 1]", "B")
    test: str | None = option(
        "For loss: binomial, if each is 0 or the bound; hoeffding-bentkus, for any; or betting, "
        "which is sharper where they vary little, and needs rows in random order. Choose before "
        "you look. [default: binomial for true and false, else hoeffding-bentkus]",
        "NAME",
    )
    score: str | None = _column("The model's scores. [default: score]", "COL")
    label: str | None = _column("The true classes. [default: label]", "COL")
    positive: str | None = _column("The class to flag. [default: 1, true or yes]", "CLASS")
    pred: str | None = _column("For error: the answers, to compare with --label.", "COL")
    correct: str | None = _column("For error: true where the answer is right.", "COL")
    losses: Sequence[str] = _column(
        "For loss: every candidate that was tried. [default: all columns]", "COLS", default=()
    )
    group: Sequence[str] = option(
        "Keep the promise in each group of this column.", "COL", default=(), section="Rows"
    )
    each: bool = option(
        "Ask for the confidence in each group, or each of two thresholds, alone and not in all at "
        "once.",
        section="Rows",
    )
    units: UnitOptions = UnitOptions()
    held_out: bool = option(
        "Declare that the threshold was fixed before these rows were seen.", section="Premises"
    )
    prevalence: Sequence[str] = option(
        "The share of new cases that are positive, if the rows were drawn class by class.",
        "LEVEL",
        default=(),
        section="Premises",
    )
    arithmetic: str | None = option(
        "How production compares a score with the threshold. [default: any of these]",
        choices=ARITHMETICS,
        section="Premises",
    )
    selection: Selection = Selection()
    reading: Reading = Reading()

    def judge(self, *sources: Source) -> Judged[AnyRisk]:
        targets, unit = self._targets(), self.units.unit
        given = {name: getattr(self, name) for name in sorted(set().union(*_TAKES.values()))}
        for metric in targets:
            if unused := [x for x in given if given[x] and x not in _TAKES[metric]]:
                raise InputError(f"--metric {metric} has no use for {flag(unused[0])}; drop it")
        if unit is not None and self.selection.independent:
            raise InputError("--unit and --independent contradict each other; give one")
        named = [given[x] for x in ("score", "label", "pred", "correct") if given[x]]
        expected = [*named, *listed_columns(self.losses)] or ["score", "label"]
        by_group = [self._deployed(), self._by_group("prevalence"), *targets.values()]
        names = [self.positive, *chain(*(x for x in by_group if isinstance(x, dict)))]
        cases = Cases(
            sources[0],
            [*expected, *self.units.columns],
            self.reading,
            self.selection,
            self.group,
            named=filter(None, names),
        )
        sheet = cases.sheet
        among = None if self.units.among is None else self.units.counted(sheet)
        units = as_unit_rule(unit and cases.units(unit), self.units.cover, among, len(sheet))
        groups = cases.members() if self.group else None
        if "loss" in targets:
            found, words, columns = self._of_losses(cases, targets["loss"], units, groups)
        else:
            found, words, columns = self._of_scores(cases, targets, units, groups, given)
        if units is not None:
            columns |= self.units.roles(sheet)
            words += self.units.words(sheet, units.cover)
        result = replace(found.result, question=cases.question(words, columns))
        if all(name in METRICS and METRICS[name].is_monotone for name in targets):
            # Recall and fpr are about one class, so to select by the class hides nothing.
            cases.conditions = [x for x in cases.conditions if x.column != columns["label"]]
        return replace(found, result=result, cases=[cases])

    def _targets(self) -> dict[str, Any]:
        """By the names of the metrics."""
        pairs = [text.partition("=") for text in self.metric]
        targets = {one_of(x.strip(), "metric", tuple(_TAKES)): own for x, _, own in pairs}
        if len(pairs) == 1 and self.target and not pairs[0][1]:
            return dict.fromkeys(targets, self._by_group("target"))
        if not pairs or self.target or not all(targets.values()) or len(targets) < len(pairs):
            raise InputError(
                "give --metric and its --target; or for several, each once with its own, as in "
                "--metric precision=0.9 --metric npv=0.95"
            )
        if len(targets) > 1 and targets.keys() & {"loss", "error"}:
            raise InputError("loss and error go with no other metric; ask for each apart")
        return targets

    def _by_group(self, name: str) -> Any:
        return per_group(getattr(self, name), flag(name), str, bool(self.group))

    def _deployed(self) -> Any:
        """A column of losses may have = in its name."""
        is_one = len(self.threshold) == 1 and not self.group
        return self.threshold[0] if is_one else self._by_group("threshold")

    def _spelling(self, cases: Cases, literal: Sequence[str], **names: Any) -> Spelling:
        sheet = cases.sheet
        return Spelling(
            ignored=list(map(sheet.spelt, self.selection.ignore)),
            literal=[*literal, *filter(None, map(sheet.find, literal))],
            is_file=True,
            is_filtered=len(sheet) < len(cases.whole),
            **names,
        )

    def _of_scores(
        self,
        cases: Cases,
        targets: dict[str, Any],
        units: UnitRule | None,
        groups: Members | None,
        given: dict[str, Any],
    ) -> Found:
        scores, positive, words, columns = read_labelled(cases.sheet, "error" in targets, given)
        cases.refuse_selection([columns["score"], columns.get("correct")])
        names = {"score": columns["score"], "label": columns.get("correct") or columns["label"]}
        design = thresholds.design_of(
            targets,
            None,
            self.chance.exact(),
            deployed=self._deployed(),
            grid=self.grid,
            correction=self.correction,
            arithmetic=self.arithmetic,
            prevalence=self._by_group("prevalence"),
            held_out=self.held_out,
            strict=self.strict,
            higher_is_better=self.higher_is_better,
            each=self.each,
            spelling=self._spelling(cases, self.selection.literal, **names),
        )
        return thresholds.judged(Labelled(scores, positive, units), design, groups), words, columns

    def _of_losses(
        self, cases: Cases, target: Any, units: UnitRule | None, groups: Members | None
    ) -> Found:
        sheet, deployed = cases.sheet, self._deployed()
        in_use = [*cases.where, *cases.groups, *self.units.columns, *self.selection.ignore]
        losses = read_losses(sheet, self.losses, in_use)
        cases.refuse_selection(losses.names)
        if self.reading.header_line is None:
            refuse_doubtful_header(cases.whole, losses.names)
        if isinstance(deployed, dict):
            deployed = {group: sheet.spelt(name) for group, name in deployed.items()}
        elif deployed is not None:
            deployed = sheet.spelt(deployed)
        design = LossDesign(
            alpha=target,
            delta=self.chance.exact(),
            bound=self.bound or 1,
            test=self.test,
            correction=self.correction,
            deployed=deployed,
            held_out=self.held_out,
            each=self.each,
        )
        vouched = [*self.selection.literal, *(losses.names if self.losses else ())]
        found = candidates.judged(losses, design, units, groups, self._spelling(cases, vouched))

        columns, first = {"losses": losses.names}, ends_of(found.result)[0]
        taken, promise = [*losses.names, *map(sheet.spelt, in_use)], first.promise
        if others := other_candidates(sheet, taken, 3 * float(promise.alpha), float(promise.bound)):
            columns["unlisted"] = others
        if others and not self.held_out:
            judge = partial(candidates.of_losses, units=units, groups=groups)
            doubt = _taken_from_many(sheet, others, first, design, judge)
            found = replace(found, doubts=chain(found.doubts, [doubt]))
        names = list(losses.names)
        words = f"{len(names):,} columns from {brief(names[0])} to {brief(names[-1])}"
        return found, f"losses in {words if len(names) > 8 else sheet.choices(names)}", columns


def _taken_from_many(
    sheet: Sheet,
    others: Sequence[str],
    listed: RiskControl,
    design: LossDesign,
    judge: Callable[[Losses, LossDesign], AnyRisk],
) -> Doubt:
    """Of many candidates that were tried on these rows, one passes by luck."""

    def among_all() -> AnyRisk:
        every = read_losses(sheet, [*listed.candidates, *others], ()).by_caution()
        picked = design.deployed or listed.candidates[listed.judged]
        correction = HOLM if every.rises().any() else None
        return judge(every, replace(design, deployed=picked, correction=correction))

    advice = "list them all in --losses, with --delta and --correction holm"
    return Doubt(
        FIXED,
        f"Columns that were not listed look like candidates too, such as {brief(others[0])}, and "
        "the best of many may pass by luck.",
        [
            Remedy("the choice was made on these rows", advice=advice),
            Remedy("it was made before they were seen", {"held_out": True}),
        ],
        among_all,
        of_failures=False,
    )
