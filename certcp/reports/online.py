"""What an online run and the audit of an online log say, for a person and as JSON."""

from collections.abc import Callable
from dataclasses import fields
from fractions import Fraction
from typing import Any

from certcp.audit.online import Departure, OnlineAudit
from certcp.exact.numbers import Number, extended, nearest_float, to_text
from certcp.online import Account
from certcp.reports.answers import Answer
from certcp.reports.words import at_most, odd_levels
from certcp.split.guarantees import ACCEPT_RULE

_VERDICTS = {
    "exact": "the log follows its rules exactly.",
    "drift": "the log follows its rules, up to float arithmetic.",
    "borderline": "the log departs from its rules, but its printed digits could explain that.",
}
_CHECKS = {
    "levels": ("Levels", "every level follows the update", ""),
    "thresholds": (
        "Thresholds",
        "every threshold is its window's quantile",
        "the window's size and its scores",
    ),
    "errors": ("Errors", "every error is score > threshold", "thresholds and scores"),
}
_SCALARS = (
    *("verdict", "first_round", "alpha", "step", "projected", "window", "plus_one", "rounds"),
    *("misses", "unchecked", "guaranteed", "bound", "reason", "lower", "upper"),
)
_TERMS = {"accept_rule": ACCEPT_RULE, "assumption": "none"}


def run_answer(run: Account, window: int, bandwidth: float | None) -> Answer:
    record = {field.name: _json(getattr(run, field.name)) for field in fields(Account)}
    shares = ("coverage", "infinite_share", "empty_share", "excess", "bound")
    record |= {name: _json(getattr(run, name)) for name in shares}
    record |= {"window": window, "bandwidth": bandwidth, **_TERMS}
    settings = f"alpha = {to_text(run.alpha)}, step = {to_text(run.step)}, window = {window}"
    facts = [("Inputs", settings + (f", bandwidth = {bandwidth:.6g}" if bandwidth else ""))]
    name = f"Projected {run.method}" if run.projected else run.method
    if not run.rounds:
        return Answer(f"{name} has no round yet: the first score fills the window.", facts, record)
    counted, terms = "misses", ["first level - next level"]
    values = [f"{_short(run.first_level)} - {_short(run.next_level)}"]
    if run.projected:
        terms.append("+ lower - upper")
        values.append(f"+ {_short(run.lower)} - {_short(run.upper)}")
    if run.expected_misses is not None:
        counted = "the experts' expected misses"
        terms.append("+ switching")
        values.append(f"+ {_short(run.switching)}")
    sets = [(run.infinite, "infinite"), (run.empty, "empty")]
    facts += [
        ("Identity", f"{counted} - alpha * rounds = ({' '.join(terms)}) / step"),
        ("Its terms", f"{float(run.excess):.6g} = ({' '.join(values)}) / {_short(run.step)}"),
        (
            "Guarantee",
            "none: a projected rule can miss every score of a rising stream"
            if run.bound is None
            else f"{_bound_words(run.bound)}, on every stream",
        ),
        ("Sets", ", ".join(f"{x} {kind} ({x / run.rounds:.2%})" for x, kind in sets)),
        ("Accept rule", ACCEPT_RULE),
    ]
    return Answer(f"{name} missed {_seen(run.misses, run.rounds)}.", facts, record)


def log_answer(audit: OnlineAudit, place: Callable[[int], str] | None = None) -> Answer:
    """`place` says where in the file a round is, given its index."""
    rule = {None: "", True: ", projected", False: ", unprojected"}[audit.projected]
    rule += f", window = {audit.window}" * bool(audit.window) + ", rank from n + 1" * audit.plus_one
    facts = [
        ("Update", f"alpha = {to_text(audit.alpha)}, step = {to_text(audit.step)}{rule}"),
        ("Missed", _seen(audit.misses, audit.rounds)),
    ]
    record = {name: _json(getattr(audit, name)) for name in _SCALARS}
    for name, (label, holds, needs) in _CHECKS.items():
        found = audit.departures.get(name)
        record[name] = found and {key: _json(value) for key, value in vars(found).items()}
        facts.append(
            (label, _words(found, holds, place) if found else f"not checked without {needs}")
        )
    if audit.thresholds and audit.unchecked:
        why = "since the log does not hold their windows"
        facts.append(("Not checked", f"the thresholds up to round {audit.unchecked}, {why}"))
    if audit.verdict == "inconclusive":
        remedy = "give the window and all its scores, or skip the thresholds"
        facts.append(("To settle it", remedy))
    if audit.projected:
        moves = f"added {_short(audit.lower)} at 0 and took off {_short(audit.upper)} at 1"
        facts.append(("Projection", moves))
    applies = "does not apply" if audit.bound is None else f"applies: {_bound_words(audit.bound)}"
    facts += [("Guarantee", applies), ("Because", audit.reason)]
    return Answer(f"{audit.verdict.upper()}: {_headline(audit)}", facts, record | _TERMS)


def _headline(audit: OnlineAudit) -> str:
    """The worst finding, and then whatever a pass does not cover."""
    if audit.verdict == "invalid":
        if any(found.verdict == "invalid" for found in audit.departures.values()):
            return f"the log breaks its rules, first in round {audit.first_round}."
        stated = " If that is meant, say that it is projected." * (audit.lost_in is None)
        return f"the log has lost its guarantee: {audit.reason}.{stated}"
    if audit.verdict == "inconclusive":
        share = "most of the" if audit.thresholds else "the"
        return f"{share} thresholds went unchecked. This is no pass."
    words = [_VERDICTS[audit.verdict]]
    if audit.bound is None:
        words.append("No guarantee applies.")
    elif audit.bound >= 1:
        words.append("Its guarantee says nothing over so few rounds.")
    if lacking := [name for name in _CHECKS if name not in audit.departures]:
        words.append(f"Not checked: the {' and the '.join(lacking)}.")
    elif audit.unchecked > 1:
        words.append(f"Not checked: the first {audit.unchecked} thresholds.")
    return " ".join(words) + odd_levels(audit.alpha, None)


def _words(found: Departure, holds: str, place: Callable[[int], str] | None) -> str:
    if found.round is None:
        return f"exact: {holds}"
    rounds = "1 round differs" if found.count == 1 else f"{found.count} rounds differ"
    where = f" ({place(found.round - 1)})" if place else ""
    return (
        f"{found.verdict}: {rounds}. Round {found.round}{where} has "
        f"{_long(found.logged)} for {_long(found.expected)}; {found.cause}"
    )


def _seen(misses: int, rounds: int) -> str:
    return f"{misses} of {rounds} rounds, for a coverage of {1 - misses / rounds:.4f}"


def _bound_words(bound: Fraction) -> str:
    words = f"the miss rate is within {at_most(bound, 4)} of alpha"
    return words if bound < 1 else f"{words} (which says nothing over so few rounds)"


def _short(value: Fraction) -> str:
    text = f"{nearest_float(value):.6g}"
    return f"({text})" if value < 0 else text


def _long(value: Number) -> str:
    exact = extended(value, "value")
    text = to_text(exact)
    return text if len(text) <= 30 else f"about {nearest_float(exact)!r}"


def _json(value: Any) -> Any:
    """Rationals are strings, and counts are numbers."""
    return value if isinstance(value, str | int | None) else to_text(extended(value, "value"))
