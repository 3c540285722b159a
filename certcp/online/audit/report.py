"""What the audit of an online log says, for a person and as JSON."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from certcp.inputs.numbers import extended, nearest_float, to_text
from certcp.inputs.options import flag
from certcp.online.audit.findings import Departure
from certcp.online.plots import Series, pictures
from certcp.online.words import TERMS, bound_words, json_value, least_words, seen_words, short_text
from certcp.reports.answers import Answer, Fact
from certcp.reports.plots import Axes
from certcp.reports.words import counted, level_words
from certcp.results import Judgement
from certcp.verdicts import HOLDS, VALID, Verdict

UNCHECKED, TOO_SHORT, TOO_MANY = "thresholds", "bound", "misses"
_UNSHOWN = {
    UNCHECKED: (
        "the thresholds, or most of them, went unchecked",
        "Give --window and log every score, or pass --skip-thresholds.",
    ),
    TOO_SHORT: ("the guarantee says nothing over so few rounds", "Audit a longer log."),
    TOO_MANY: (
        "the log misses more than twice as often as it may, though it follows its rules",
        "Audit a longer log, or run the method with a larger step.",
    ),
}
_FOLLOWS = {
    "exact": "the log follows its rules exactly",
    "drift": "the log follows its rules, apart from harmless rounding",
}
_CHECKS = {
    "levels": ("Each one follows the update", ""),
    "thresholds": ("Each one is its window's quantile", "the window's size and its scores"),
    "errors": ("Each miss is a score above its threshold", "thresholds and scores"),
}
_OF_INTERVALS = {
    "thresholds": ("", "the scores; intervals do not show how they were chosen"),
    "errors": ("Each miss is an outcome outside its interval", ""),
}
_SCALARS = (
    *("verdict", "first_round", "alpha", "step", "projected", "window", "plus_one", "rounds"),
    *("misses", "unchecked", "guaranteed", "bound", "reason", "unshown", "lower", "upper"),
)


@dataclass(frozen=True, kw_only=True)
class OnlineAudit(Judgement):
    """A column that the log gives no means to check is None."""

    finding: Verdict
    """The worst finding: a column's verdict, a lost guarantee, or thresholds left unchecked."""
    alpha: Fraction
    step: Fraction
    projected: bool | None
    """Which update the levels follow; None if they never reach a boundary, where the two differ."""
    window: int | None
    plus_one: bool
    rounds: int
    misses: int
    levels: Departure
    thresholds: Departure | None
    unchecked: int
    """How many of the first thresholds go unchecked, because their window is not known."""
    errors: Departure | None
    from_intervals: bool = False
    bound: Fraction | None
    """The guarantee on |misses / rounds - alpha|, if it applies."""
    unshown: str | None
    """What keeps a log that breaks no rule from passing: "thresholds", "bound" or "misses"."""
    neighbour: Mapping[str, Any] = field(default_factory=dict)
    """The setting under which wrong thresholds would be right."""
    reason: str
    """Why it applies, or why not."""
    lost_in: int | None
    """The first round in which a set was not as the guarantee needs."""
    lower: Fraction
    upper: Fraction
    """What the stated update's projection adds at 0 and takes off at 1, over these errors."""
    series: Series = field(repr=False, compare=False)
    place: Callable[[int], str] | None = field(default=None, repr=False, compare=False)
    """Where in its file a round is, given its index."""
    shows_widths: bool = field(default=False, repr=False, compare=False)
    title, assumption = "Audit of an online log", "none"

    @property
    def departures(self) -> dict[str, Departure]:
        columns = {"levels": self.levels, "thresholds": self.thresholds, "errors": self.errors}
        return {name: found for name, found in columns.items() if found is not None}

    @property
    def first_round(self) -> int | None:
        """The first round that earns the verdict."""
        worst = [x for x in self.departures.values() if x.verdict == self.verdict]
        lost = self.lost_in if self.verdict == "invalid" else None
        return min((x.round for x in worst if x.round), default=lost)

    @property
    def guaranteed(self) -> bool:
        return self.bound is not None

    def answer(self) -> Answer:
        record = {name: json_value(getattr(self, name)) for name in _SCALARS}
        for name in _CHECKS:
            found = self.departures.get(name)
            record[name] = found and {key: json_value(value) for key, value in vars(found).items()}
        record["neighbour"] = dict(self.neighbour)
        word = VALID if self.finding == "drift" else self.finding  # It must read as a pass.
        headline = f"{word.upper()}: {_headline(self)}"
        return Answer(headline, _facts(self), record | TERMS, method=_method(self))

    def pictures(self, *, widths: bool = False) -> list[Axes]:
        marked = None if self else self.first_round
        return pictures(self.alpha, self.series, marked, widths or self.shows_widths)


def _headline(audit: OnlineAudit) -> str:
    """The worst finding, and then whatever a pass does not cover."""
    if audit.finding == "invalid":
        return _fault(audit)
    if audit.finding == "inconclusive" and audit.unshown:
        return "{}. This is no pass. {}".format(*_UNSHOWN[audit.unshown])
    if audit.finding == "borderline":
        return (
            "the log departs from its rules, though its rounded digits could explain that. This is "
            "no pass. Log each number in full."
        )
    words = [f"{_FOLLOWS[audit.finding]}."]
    if audit.bound is None:
        words.append("Being projected, they guarantee no coverage.")
    else:
        least, seen = least_words(audit.bound, audit.alpha), counted(audit.rounds, "round")
        words.append(f"They guarantee {least} coverage over its {seen}.")
    if lacking := [name for name in _CHECKS if name not in audit.departures]:
        words.append(f"Not checked: the {' and the '.join(lacking)}.")
    elif audit.unchecked > 1:
        words.append(f"Not checked: the first {audit.unchecked:,} thresholds.")
    return " ".join(words)


def _fault(audit: OnlineAudit) -> str:
    wrong = [(x.round, name) for name, x in audit.departures.items() if x.verdict == "invalid"]
    if wrong:
        first, name = min(wrong)
        advice = list(map(_other_rule, audit.neighbour.items())) or ["Fix the code that wrote it."]
        return " ".join([f"the log's {name} break its rules, first in round {first:,}.", *advice])
    lost = f"the log has lost its guarantee: {audit.reason}."
    if audit.lost_in:
        return f"{lost} Fix the code that wrote it."
    return f"{lost} If you accept that, pass --projected."


def _facts(audit: OnlineAudit) -> list[Fact]:
    facts = [("Covered", f"{seen_words(audit.misses, audit.rounds, audit.alpha)}.")]
    for name, check in _CHECKS.items():
        holds, needs = _OF_INTERVALS.get(name, check) if audit.from_intervals else check
        if (found := audit.departures.get(name)) is None:
            words = f"Not checked without {needs}."
        elif found.verdict.status == HOLDS:
            words = f"{holds}{', apart from rounding' if found.round else ''}."
        else:
            lead = "Wrong" if found.verdict == "invalid" else "Unclear"
            words = f"{lead}. {_departure(found, audit.place)}."
        facts.append((name.capitalize(), words))
    if audit.bound is None and not audit.passed:
        facts.append(("Guarantee", f"None applies, since {audit.reason}."))
    return facts


def _method(audit: OnlineAudit) -> list[Fact]:
    rule = f"{level_words(audit.alpha, None)}, step {to_text(audit.step)}"
    rule += {None: "", True: ", projected", False: ", unprojected"}[audit.projected]
    if audit.window:
        rule += f", window {audit.window}"
    if audit.plus_one:
        rule += ", rank from n + 1"
    lines = [("Update", rule), ("Missed", f"{audit.misses} of {audit.rounds} rounds")]
    lines += [
        (f"Rounded {name}", _departure(found, audit.place))
        for name, found in audit.departures.items()
        if found.verdict == "drift"
    ]
    if audit.thresholds and audit.unchecked:
        why = "since the log does not hold their windows"
        lines.append(("Not checked", f"the thresholds up to round {audit.unchecked}, {why}"))
    if audit.projected:
        moves = f"added {short_text(audit.lower)} at 0 and took off {short_text(audit.upper)} at 1"
        lines.append(("Projection", moves))
    bound = "none" if audit.bound is None else bound_words(audit.bound, audit.alpha)
    return [*lines, ("Bound", f"{bound}, because {audit.reason}")]


def _other_rule(setting: tuple[str, Any]) -> str:
    name, value = setting
    option = flag(name) if isinstance(value, bool) else f"{flag(name)} {value}"
    return f"Its thresholds are right {'with' if value else 'without'} {option}."


def _departure(found: Departure, place: Callable[[int], str] | None) -> str:
    assert found.round is not None
    where = f" ({place(found.round - 1)})" if place else ""
    return (
        f"Round {found.round:,}{where} has {_long(found.logged)} where {_long(found.expected)} is "
        f"due: {found.cause}. In all, {counted(found.count, 'round differs', 'rounds differ')}"
    )


def _long(value: Any) -> str:
    exact = extended(value, "value")
    text = to_text(exact)
    return text if len(text) <= 30 else f"about {nearest_float(exact)!r}"
