"""Sort wrong answers by their cause."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from certcp.testing.model import Check, Fault, FaultPattern, Probe, Trial

AGREEMENT = Fraction(9, 10)
"""The share of its evidence that a pattern must fit. Real code adds float noise to any formula."""

FATAL = ("hang", "crash")
UNKNOWN = Fault("invalid", "without an answer, no coverage is guaranteed.")

_CAUSES = {
    "too-low": "Some answers fall short of the right one, in no pattern that the kit knows.",
    "too-high": "Some answers go beyond the right one, in no pattern that the kit knows.",
    "refused": "A question that has a valid answer is refused. If the restriction is meant, state "
    "it with an option such as min_n or max_alpha.",
    "refused-scores": "Valid scores are refused. If the restriction is meant, state it with an "
    "option such as min_score or distinct.",
    "nan": "The answer is NaN, which raises no error where it is used. Return inf, or raise.",
    "unreadable": "The answer does not have the form that this check asks for.",
    "no-answer": "Every question is refused, so nothing can be said for the code.",
    "random": "The same question gets different answers, and some are wrong. Each answer is judged "
    "alone, so a rule that is valid only on average over its own draws does not pass.",
    "hang": "A call did not return, so the probes after it were not asked. If the code is only "
    "slow, raise timeout or lower max_n. A command must flush its output after each line.",
    "crash": "The command ended without answering, so the probes after it were not asked. To "
    'refuse a question, it must reply {"error": "..."} and carry on.',
}
GENERAL: dict[str, FaultPattern] = {
    kind: FaultPattern(kind, cause, lambda _: True) for kind, cause in _CAUSES.items()
}
"""The kinds of fault that any check can find."""


def diagnose(
    check: Check[Any, Any], trials: dict[Probe, Trial[Any]]
) -> Iterator[tuple[FaultPattern, list[Trial[Any]]]]:
    """Each pattern that is found, with the wrong answers that it explains."""
    if all(trial.trouble == "refused" for trial in trials.values()):
        unanswered = [replace(trial, fault=UNKNOWN) for trial in trials.values()]
        unanswered.sort(key=lambda trial: trial.probe.may_refuse)
        yield GENERAL["no-answer"], unanswered
        return

    def inherited(trial: Trial[Any]) -> bool:
        control = trials.get(trial.probe.control) if trial.probe.control else None
        return control is not None and 0 < control.severity >= trial.severity

    # Probes that say little about a cause are reported only if no other shows so bad a fault.
    worst = max(
        (trial.severity for trial in trials.values() if not trial.probe.unspecific), default=0
    )
    evidence = [
        trial
        for trial in trials.values()
        if not inherited(trial)
        and (not trial.probe.unspecific or trial.severity > worst or trial.trouble in FATAL)
    ]
    for pattern in check.patterns if any(trial.fault for trial in evidence) else ():
        relevant = [trial for trial in evidence if trial.trouble in (None, pattern.also_sees)]
        if shown := _explained(pattern, relevant):
            yield pattern, shown
            explained = set(shown)
            evidence = [trial for trial in evidence if trial not in explained]

    rest: dict[str, list[Trial[Any]]] = defaultdict(list)
    for trial in evidence:
        if trial.fault:
            rest[_general_kind(trial)].append(trial)
    for kind, shown in rest.items():
        yield GENERAL[kind], shown


def _explained(pattern: FaultPattern, trials: list[Trial[Any]]) -> list[Trial[Any]]:
    fitting = [trial for trial in trials if trial.fault and pattern.fits(trial)]
    if not fitting:
        return []
    against = sum(match is not None and not match for match in map(pattern.fits, trials))
    if len(fitting) < AGREEMENT * (len(fitting) + against):
        return []
    return [x for x in trials if x.fault and (pattern.fits(x) or pattern.also_explains(x))]


def _general_kind(trial: Trial[Any]) -> str:
    if trial.trouble == "refused" and trial.probe.control:
        return "refused-scores"
    return trial.trouble or ("too-low" if trial.severity == 2 else "too-high")
