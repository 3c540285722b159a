"""Sort wrong answers by their cause."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from certcp.testing.model import Check, Fault, FaultPattern, Probe, Trial

FATAL = ("hang", "crash")
UNKNOWN = Fault("invalid", "without an answer, no coverage is guaranteed.")

UNEXPLAINED = "The cause is unknown: no fault that the kit knows gives these answers."

_CAUSES = {
    "too-low": f"Some answers fall short of the right one. {UNEXPLAINED}",
    "too-high": f"Some answers go beyond the right one. {UNEXPLAINED}",
    "refused": "A question that has a valid answer is refused. If the restriction is meant, state "
    "it with an option such as min_n or max_alpha.",
    "refused-scores": "Valid scores are refused. If the restriction is meant, state it with an "
    "option such as min_score or distinct.",
    "nan": "The answer is NaN, which raises no error where it is used. Return inf, or raise.",
    "unreadable": "The answer does not have the form that this check asks for.",
    "no-answer": "Every question that has an answer is refused, so nothing is shown.",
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


def answers_nothing(trials: Collection[Trial[Any]]) -> bool:
    """Whether all is refused that must be answered; if nothing must, all that was asked."""
    needed = [x for x in trials if not (x.probe.may_refuse or x.probe.infinite)] or trials
    return all(x.trouble == "refused" or (x.trouble and not x.fault) for x in needed)


def diagnose(
    check: Check[Any, Any], trials: dict[Probe, Trial[Any]]
) -> Iterator[tuple[FaultPattern, list[Trial[Any]]]]:
    """Each pattern that is found, with the wrong answers that it explains."""
    if answers_nothing(trials.values()):
        unanswered = [replace(trial, fault=UNKNOWN) for trial in trials.values() if trial.trouble]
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
    wrong, fitting, against = [trial for trial in trials if trial.fault], set(), 0
    tolerated = len(wrong) * (1 - pattern.agreement) // pattern.agreement
    for trial in wrong:
        if match := pattern.fits(trial):
            fitting.add(trial)
        against += match is not None and not match
        if against > tolerated:
            return []
    right = (pattern.fits(trial) for trial in trials if fitting and not trial.fault)
    against += sum(match is not None and not match for match in right)
    if not fitting or len(fitting) < pattern.agreement * (len(fitting) + against):
        return []
    return [trial for trial in wrong if trial in fitting or pattern.also_explains(trial)]


def _general_kind(trial: Trial[Any]) -> str:
    if trial.trouble == "refused" and trial.probe.control:
        return "refused-scores"
    return trial.trouble or ("too-low" if trial.severity == 2 else "too-high")
