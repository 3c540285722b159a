"""A deployment's ``[deployment.log]``: its own keys, and what it takes from the audit."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from certcp.audits.request import AuditRequest
from certcp.cases.units import ALL, MEAN
from certcp.errors import InputError, brief
from certcp.files.filters import Condition, selected
from certcp.files.score_columns import Columns
from certcp.files.sheets import Sheet
from certcp.files.times import span_of
from certcp.inputs.levels import level, probability
from certcp.inputs.numbers import to_text
from certcp.inputs.options import Settings, build, changed, option, options_of, settings_of
from certcp.monitoring.monitor_request import MonitorRequest

MONITOR_SHARE, SHIFT_SHARE, COPIES_SHARE = Fraction(1, 2), Fraction(2, 5), Fraction(1, 10)
"""Of the entry's significance. Proof: deployment-bound."""

_RENAMED = "score", "y", "pred", "scale", "label", "prefix", "probability", "draw"
_OF_CASES = "group", "unit", "cover", "among"
_OF_RULE = "threshold", "higher_is_better", "strict", "arithmetic"
_OF_LEVELS = "alpha", "coverage", "delta", "confidence", "n", "rank", "each", "calibration"
_FLAGS = "covered", "missed", "misses", "alarms", "rate", "model"
INHERITED = {*options_of(Columns), *_OF_CASES, *_OF_RULE, *_OF_LEVELS}
INHERITED -= {*_RENAMED, "lower", "upper", "set", "unit", "cover"}
"""The options of ``monitor`` that a log cannot give, since its deployment has settled them."""


@dataclass(frozen=True)
class LogKeys:
    """Those that are no options of ``monitor``, or that mean more here."""

    file: str = option("The log.", "FILE", required=True, is_path=True)
    since: str | None = option("The day on which this calibration shipped.", "DATE")
    lower: str | None = option("The lower ends that production issued.", "COL")
    upper: str | None = option("The upper ends that production issued.", "COL")
    set: str | None = option("The sets that production issued.", "COL")
    wider: bool = option("Production may add to what the rule gives.")
    scores: bool | None = option("The log has the columns of the score.", negative="no_scores")
    tolerance: str = option("A fall of coverage that does no harm.", "LEVEL", default="0")
    significance: str = option("False alarms, for the whole entry.", "LEVEL", default="0.05")
    require_target: bool = option("The log must show that the target is met.")


@dataclass(frozen=True)
class LogTable:
    keys: LogKeys
    settings: Settings
    """The rest, which are options of ``monitor``."""
    audited: AuditRequest

    def __post_init__(self) -> None:
        if self.audited.design.weight is not None or self.audited.units.cover == MEAN:
            raise InputError(
                "a log cannot follow weights or a mean over units; list it as a deployment of its "
                'own, with command = "monitor"'
            )
        if self.keys.set and self._has_ends:
            raise InputError("the log has a set and an interval's ends; give one of the two")
        columns = self.columns()
        if (self.keys.set and not columns.label) or (self._has_ends and not columns.y):
            raise InputError(
                "the log's set needs the deployment's label, and its lower and upper need y; name "
                "that column, or leave these out"
            )
        if self.issued.given and self._has_flags:
            raise InputError("the log has flags, and what production issued too; leave them out")
        if self.keys.wider and not (self.has_scores and self.issued.given):
            raise InputError("wider compares what was issued with the rule, and needs both")
        if not self.has_scores and self.tolerance:
            raise InputError("tolerance is for scores, and this log has none; leave it out")
        if not (self.has_scores or self.issued.given or self._has_flags):
            raise InputError("a log without scores needs lower and upper, set, or covered")
        if self.keys.since is not None and not _is_start(self.keys.since):
            raise InputError(
                f"since={brief(self.keys.since)} is no start; write it like 2024-01-31, or as the "
                "number of a period"
            )
        if not self.settings.keys().isdisjoint(("unit", "cover")):
            self._refuse_other_units()
        if self.tolerance == 1:
            raise InputError("tolerance=1 would let any shift pass; write two points as 0.02")

    @cached_property
    def outline(self) -> MonitorRequest:
        """All of the request that is known before any file is read."""
        return self.request({})

    @property
    def given(self) -> Settings:
        """Its own options of ``monitor``, as they were read, and the keys that a remedy may set."""
        own = {*self.settings, "literal"}
        found = {key: x for key, x in settings_of(self.outline).items() if key in own}
        if "where" in found and self.keys.since is not None:
            found["where"] = found["where"][:-1]
        return found | {
            x: y for x, y in settings_of(self.keys).items() if x in ("since", "tolerance")
        }

    @property
    def significance(self) -> Fraction:
        return level(self.keys.significance, "significance")

    @property
    def tolerance(self) -> Fraction:
        return probability(self.keys.tolerance, "tolerance")

    @property
    def has_scores(self) -> bool:
        """Where sets or intervals were audited as they are, there is no rule and no score."""
        return bool(self.audited.rule.threshold) and self.keys.scores is not False

    @property
    def is_clustered(self) -> bool:
        """Whether the log has units of its own, so that its rows are not exchangeable."""
        return "unit" in self.settings

    @cached_property
    def issued(self) -> Columns:
        """The columns of what production issued, with that of the outcome; or none."""
        keys, columns = self.keys, self.columns()
        if keys.set:
            return Columns(label=columns.label, set=keys.set)
        if self._has_ends:
            return Columns(y=columns.y, lower=keys.lower, upper=keys.upper)
        return Columns() if self.audited.rule.threshold or self._has_flags else columns

    def columns(self, found: Mapping[str, Any] = {}) -> Columns:
        """Those of the score. A column that the audit `found` is not looked for again."""
        settings = settings_of(self.audited.columns) | {"labels": None}
        if settings.keys().isdisjoint(("y", "score", "prefix", "probability")):
            settings |= {x: found.get(x) for x in ("score", "probability", "positive")}
        own = {key: x for key, x in self.settings.items() if key in _RENAMED}
        return build(Columns, settings | own)

    def request(self, more: Settings, found: Mapping[str, Any] = {}) -> MonitorRequest:
        """The monitor watches what production issued; or failing that, what the rule gives."""
        audited = settings_of(self.audited)
        settings = {key: audited.get(key) for key in (*_OF_CASES, "independent", "literal")}
        if self.audited.units.unit is not None:
            settings["cover"] = self.audited.units.cover or ALL
        if self.issued.given:
            settings |= settings_of(self.issued)
            settings["strict"] = self.audited.rule.strict and not self.issued.label
        elif not self._has_flags:
            settings |= settings_of(self.columns(found)) | {x: audited.get(x) for x in _OF_RULE}
        settings |= {key: x for key, x in self.settings.items() if key not in _RENAMED}
        share = MONITOR_SHARE if self.has_scores and not self.is_clustered else 1
        settings |= {**more, "significance": to_text(self.significance * share)}
        request = build(MonitorRequest, {key: x for key, x in settings.items() if x is not None})
        if self.keys.since is None:
            return request
        return changed(request, {"where": f"{request.time}>={self.keys.since}"})

    def refuse_missing_scores(self, sheet: Sheet, columns: Columns) -> None:
        """Checks must not lapse in silence when production renames a column."""
        roles = {*_RENAMED, "lower", "upper"} - {"prefix", "draw"}
        names = [name for role, name in vars(columns).items() if name and role in roles]
        missing = [name for name in names if sheet.find(name) is None]
        shared = {columns.lower, columns.upper} & {self.keys.lower, self.keys.upper} - {None}
        unchecked = "If it has no scores, set scores = false, and only its coverage is watched"
        if missing:
            raise InputError(
                f"{sheet.source} has no column {missing[0]!r}; name its columns in "
                f"[deployment.log], from {sheet.choices()}. {unchecked}"
            )
        if shared and self.audited.rule.threshold != ("0",):
            raise InputError(
                f"{shared.pop()!r} holds quantiles in the calibration, and issued ends in the log; "
                f"log both, the quantiles under their own names. {unchecked}"
            )

    def refuse_unfiltered(self, sheet: Sheet) -> None:
        """The rows of other models or sites would dilute those that the audit is about."""
        conditions = map(Condition.read, self.audited.selection.where)
        shared = [x._replace(column=name) for x in conditions if (name := sheet.find(x.column))]
        if "where" in self.settings or not shared:
            return
        try:
            is_mixed = len(selected(sheet, shared)) < len(sheet)
        except InputError:  # No row of the log has such a value, so it only marks the calibration.
            return
        if is_mixed:
            raise InputError(
                f"the calibration is filtered by {brief(shared[0].column)}, and {sheet.source} is "
                "not; give the log a where of its own, or where = [] if all its rows are meant"
            )

    def _refuse_other_units(self) -> None:
        """A log may allow for rows that depend on each other, but not change what is promised."""
        if self.audited.units.unit is not None or self.outline.units.cover != MEAN:
            raise InputError(
                "a log takes its units from its deployment; give them only there. If that has "
                f'none, and only the log\'s rows depend on each other, add cover = "{MEAN}"'
            )
        if self.tolerance or self.keys.require_target:
            raise InputError("tolerance and require_target need rows that are their own cases")

    @property
    def _has_ends(self) -> bool:
        return bool(self.keys.lower or self.keys.upper)

    @property
    def _has_flags(self) -> bool:
        return not self.settings.keys().isdisjoint(_FLAGS)


def _is_start(text: str) -> bool:
    return bool(span_of(text)) or text.isdigit()
