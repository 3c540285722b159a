"""Certificates of logs. They hold the counts, and the checker repeats each test on them."""

from typing import Any

from certcp.certificates.documents import Certificate, issue
from certcp.errors import InputError, brief
from certcp.monitoring.audit.holdout_report import Holdout
from certcp.monitoring.audit.monitor_findings import Watch
from certcp.monitoring.audit.monitor_report import Monitor
from certcp.verdicts import INCONCLUSIVE


def holdout(result: Holdout) -> Certificate:
    """Certify what each test of `audit_holdout` rejects."""
    _expect(result, Holdout)
    whole = result.evidence is not None and len(result.groups) != 1  # A lone group is the whole.
    parts = [(None, result)] * whole + list(result.groups.items())
    tests = [_test(name, part) for name, part in parts]
    return _issue("holdout", result, tests)


def monitor(result: Monitor) -> Certificate:
    """Certify the first alarm of `monitor_coverage`, or that there is none, in each series.

    A period that is not over has decided nothing, so it is left out.
    """
    _expect(result, Monitor)
    if not result.decided:
        raise InputError("only a finished period decides, so there is no certificate yet; wait")
    parts = [(None, result.whole)] if result.whole else []
    tests = [_series(result, name, watch) for name, watch in [*parts, *result.groups.items()]]
    return _issue("monitor", result, tests, alpha=result.alpha, periods=result.periods)


def _expect(result: Any, kind: type) -> None:
    if not isinstance(result, kind):
        raise InputError(f"{brief(result)} is not a {kind.__name__}; pass what the test returned")
    if result.verdict == INCONCLUSIVE:  # type: ignore[attr-defined]
        raise InputError("an inconclusive result claims nothing, so it has no certificate")


def _issue(kind: str, result: Holdout | Monitor, tests: list[Any], **fields: Any) -> Certificate:
    calibrated = all(test["n"] is not None and test.get("units") is None for test in tests)
    return issue(
        kind,
        "exchangeable" if calibrated else "i.i.d.",
        **fields,
        significance=result.significance,
        tests=tests,
        verdict="valid" if result else "invalid",
    )


def _test(name: Any, test: Holdout) -> dict[str, Any]:
    assert test.evidence is not None
    rejected = ["calibration"] * (test.explained is False) + ["target"] * (test.target == "missed")
    return {
        "name": None if name is None else str(name),
        "share": test.share,
        "covered": test.evidence.covered,
        "units" if test.units else "total": test.evidence.size,
        "n": test.law and test.n,
        "rank": test.rank,
        "alpha": test.alpha,
        "rejects": " and ".join(rejected) or "nothing",
    }


def _series(result: Monitor, name: Any, watch: Watch) -> dict[str, Any]:
    (covered, total), law = result.finished(watch), watch.rule.law
    return {
        "name": None if name is None else str(name),
        "share": watch.rule.significance,
        "n": law and law.n,
        "rank": law and law.k,
        "covered": list(covered),
        "total": list(total),
        "alarm": watch.alarm,
    }
