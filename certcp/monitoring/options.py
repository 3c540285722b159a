"""The options that every question about a log has."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from certcp.cases.levels import Confidence, Target
from certcp.cases.requests import Request
from certcp.cases.rules import AcceptRule
from certcp.cases.selection import Selection
from certcp.cases.units import UnitOptions
from certcp.errors import InputError
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns
from certcp.inputs.levels import probability
from certcp.inputs.options import option
from certcp.scores.arithmetic import ARITHMETICS


@dataclass(frozen=True)
class Outcomes:
    """How a log records what was covered."""

    covered: str | None = option(
        "1 or true if the case was covered; with --total, a count. [default: covered]", "COL"
    )
    missed: str | None = option(
        "Like --covered, for the cases that were missed.", "COL", aliases=("misses", "alarms")
    )
    rate: str | None = option(
        "The share covered, with --total. It needs digits enough to give the count.", "COL"
    )
    total: str | None = option("How many cases each count or rate is out of.", "COL")
    model: str | None = option("Which model to test, if a forecast backtest has several.", "NAME")
    quantiles: bool = option("--lower and --upper are quantiles, which --threshold widens.")
    set_aside: bool = option("Leave out rows that have no outcome or no prediction yet.")
    max_aside: str | None = option(
        "The log does not pass if more of its rows are set aside. A warm-up and the newest period "
        "do not count. [default: 5%]",
        "SHARE",
    )
    section = "Columns"

    def __post_init__(self) -> None:
        if len(self.flags) + bool(self.model) > 1:
            raise InputError("give just one of --covered, --misses, --rate and --model")

    @property
    def flags(self) -> dict[str, str]:
        """The column of flags, counts or rates that is named, by its role."""
        named = {"covered": self.covered, "missed": self.missed, "rate": self.rate}
        return {role: name for role, name in named.items() if name is not None}

    @property
    def most_aside(self) -> Fraction | None:
        """None if no row may be set aside."""
        if self.max_aside is not None:
            return probability(self.max_aside, "max_aside")
        return Fraction(1, 20) if self.set_aside else None


@dataclass(frozen=True, kw_only=True)
class LogRequest(Request):
    target: Target = Target()
    chance: Confidence = Confidence()
    n: Sequence[str] = option(
        "How many rows the calibration had, to allow for its luck. Like the target, it may be "
        "GROUP=VALUE or a column's name.",
        "COUNT",
        default=(),
    )
    rank: Sequence[str] = option(
        "The threshold was the K-th smallest calibration score. With no target, only the "
        "calibration is tested. [default: the least that the target needs]",
        "K",
        default=(),
    )
    each: bool = option("Each group was calibrated with the whole confidence, not a share of it.")
    significance: str = option(
        "The chance that a healthy model fails. [default: 0.05]", "LEVEL", default="0.05"
    )
    rule: AcceptRule = AcceptRule()
    arithmetic: str | None = option(
        "How production computes. [default: it must pass in all of them]", choices=ARITHMETICS
    )
    outcomes: Outcomes = Outcomes()
    columns: Columns = Columns()
    group: Sequence[str] = option(
        "Test each value of this column too. If repeated, each combination.",
        "COL",
        default=(),
        section="Rows",
    )
    units: UnitOptions = UnitOptions()
    selection: Selection = Selection()
    reading: Reading = Reading()

    def inputs(self) -> list[str | None]:
        return [self.columns.labels]

    def refuse_misfits(self) -> None:
        """Nothing that is given may be ignored."""
        outcomes, columns, rule = self.outcomes, self.columns, self.rule
        if (outcomes.flags or outcomes.model) and (columns.given - {"y"} or rule.thresholds):
            raise InputError("give just one of --covered, --misses, --model and other columns")
        if not rule.thresholds and (rule.higher_is_better or (rule.strict and outcomes.flags)):
            raise InputError("give either --covered, or a --threshold with its rule")
        if rule.groups and not self.group:
            raise InputError("give --threshold once, or with --group once for each as GROUP=VALUE")
        rule.check(columns)
        if outcomes.total and (rule.thresholds or columns.given or outcomes.model):
            raise InputError("--total goes with a column of counts; give --covered or --misses")
        if outcomes.rate and not outcomes.total:
            raise InputError("a rate is evidence only with its number of cases; give --total")
        has_ends = columns.lower or columns.upper
        if outcomes.quantiles and has_ends and not rule.thresholds:
            raise InputError("--quantiles are widened by a --threshold; give it, or leave this out")
        if self.each and not (self.group and self.chance.exact()):
            raise InputError("--each is about the delta of groups; give --group and --delta")
        if self.selection.independent and self.units.unit:
            raise InputError("--unit and --independent contradict each other; give one")
