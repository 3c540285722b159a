"""Run a check: ask every probe, name the faults, and shrink a counterexample for each."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from certcp.errors import CertcpError, InputError
from certcp.exact.search import least_true
from certcp.testing.callers import Caller, NoAnswer, one_line
from certcp.testing.diagnosis import FATAL, GENERAL, UNKNOWN, diagnose
from certcp.testing.model import SMALL, Check, Fault, FaultPattern, Probe, Trial
from certcp.testing.options import Options
from certcp.testing.report import Finding, Report
from certcp.testing.values import NotANumberError, literal

FAR_TIMEOUT = 3.0
REPEATS = 20

_NO_ANSWER = {
    "refused": Fault("conservative", "no coverage is lost, but a valid answer is withheld."),
    "nan": Fault("invalid", "every comparison with NaN is false, so nothing is covered."),
}


def probes_of(check: Check[Any, Any], options: Options) -> list[Probe]:
    """The probes, smallest first. The empty calibration set makes a poor example, and is last."""
    probes = sorted(check.probes(options), key=lambda probe: (not probe.size, probe.size))
    if all(probe.may_refuse and check.one_call for probe in probes):
        raise InputError("these options leave no probe that has an answer; widen them")
    return probes


def run(
    check: Check[Any, Any],
    caller: Caller,
    options: Options,
    progress: Callable[[float], None] | None = None,
) -> Report:
    probes = probes_of(check, options)
    caller.expect(probes[0].arguments)

    def attempt(probe: Probe) -> Trial[Any]:
        return _attempt(probe, caller, options.timeout)

    trials: dict[Probe, Trial[Any]] = {}
    stopped = []
    for probe in probes:
        trial = attempt(probe)
        if probe.far and trial.trouble == "hang" and not caller.slow_is_hung:
            stopped = [f"the code is too slow for n = {probe.size}; larger sizes are not judged."]
            break
        trials[probe] = _beside(trial, trials.get(probe.control) if probe.control else None)
        if trial.trouble in FATAL:
            break
        if progress:
            progress(len(trials) / len(probes))

    live = caller.live and not stopped and trial.trouble not in FATAL
    explained_by = list(diagnose(check, trials))
    if live and any(_is_random(shown, attempt) for _, shown in explained_by):
        explained_by, live = [(GENERAL["random"], [x for x in trials.values() if x.fault])], False
    findings: dict[str, Finding] = {}
    for pattern, shown in explained_by:
        worst = max(shown, key=lambda trial: (trial.severity, bool(pattern.fits(trial))))
        if live and pattern.kind != "stale":
            worst = _shrunk(worst, pattern, attempt)
        finding = _finding(pattern, worst, len(shown), caller.function, trials)
        if earlier := findings.get(pattern.kind):
            finding = replace(min(earlier, finding, key=_order), count=earlier.count + len(shown))
        findings[pattern.kind] = finding
    ordered = tuple(sorted(findings.values(), key=lambda x: (x.verdict != "invalid", -x.count)))
    notes = (*stopped, *caller.notes.values())
    return Report(check.name, caller.subject, len(trials), ordered, notes)


def _attempt(probe: Probe, caller: Caller, timeout: float) -> Trial[Any]:
    seconds = min(timeout, FAR_TIMEOUT) if probe.far and not caller.slow_is_hung else timeout
    try:
        answer = probe.ask(lambda arguments: caller.call(arguments, seconds))
    except NoAnswer as stop:
        trouble, message = stop.kind, stop.message
    except NotANumberError as error:
        trouble, message = "nan", f"returned {error}"
    except CertcpError as error:
        trouble, message = "unreadable", str(error)
    else:
        return Trial(probe, answer, None if probe.is_right(answer) else probe.judge(answer))
    fault = None if trouble == "refused" and probe.may_refuse else _NO_ANSWER.get(trouble, UNKNOWN)
    return Trial(probe, None, fault, trouble, one_line(message))


def _beside(trial: Trial[Any], control: Trial[Any] | None) -> Trial[Any]:
    if control is None or control.trouble or trial.trouble or trial.severity == 2:
        return trial
    fault = trial.probe.judge_beside(trial.answer, control.answer)
    return replace(trial, fault=fault) if fault else trial


def _is_random(trials: list[Trial[Any]], attempt: Callable[[Probe], Trial[Any]]) -> bool:
    pairs = ((trial, attempt(trial.probe)) for trial in trials[:REPEATS])
    return any((old.answer, old.trouble) != (new.answer, new.trouble) for old, new in pairs)


def _shrunk(
    trial: Trial[Any], pattern: FaultPattern, attempt: Callable[[Probe], Trial[Any]]
) -> Trial[Any]:
    """Bisect the size, down to one that shows the same fault while the size below does not."""
    found = {trial.probe.size: trial}

    def fails(size: int) -> bool:
        if (probe := trial.probe.resized(size)) is None:
            return False
        found[size] = other = attempt(probe)
        if (other.severity, other.trouble) != (trial.severity, trial.trouble):
            return False
        if probe.control and attempt(probe.control).severity >= other.severity:
            return False
        return bool(pattern.fits(other))

    if trial.probe.size <= SMALL:
        return trial
    return found[least_true(fails, SMALL, trial.probe.size - 1, SMALL)]


def _order(finding: Finding) -> tuple[bool, int]:
    return finding.verdict != "invalid", finding.n


def _finding(
    pattern: FaultPattern,
    trial: Trial[Any],
    count: int,
    function: str,
    trials: dict[Probe, Trial[Any]],
) -> Finding:
    probe, fault = trial.probe, trial.fault or UNKNOWN
    code = f"{probe.test_code(function)}  # {trial.message or f'got {literal(trial.answer)}'}"
    if pattern.kind == "stale":
        first = next(other for other in trials.values() if other.answer == trial.answer)
        code = f"{first.probe.call_code(function)}\n{code}"
    imports = {"certcp.": "import certcp\n", "np.": "import numpy as np\n"}
    return Finding(
        kind=pattern.kind,
        verdict=fault.verdict,
        cause=pattern.cause,
        cost=fault.cost,
        coverage=fault.coverage,
        n=probe.size,
        arguments=probe.arguments,
        observed=trial.message or trial.answer,
        expected=probe.expected,
        code="".join(line for name, line in imports.items() if name in code) + code,
        count=count,
    )
