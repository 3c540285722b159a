"""Which figures of a report its certificate's checker confirms, and which it does not."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from certcp.certificates.documents import Certificate
from certcp.reports.answers import Answer, Record


class Scope(NamedTuple):
    """Each part in words, and by its keys in the report's JSON."""

    confirms: str
    confirmed: str
    takes: str
    given: str


_DATA = "and that the data file holds the real cases"
_OF_SCORES = Scope(
    "how many calibration cases there are, how many the rule accepts, and how many it must",
    "n accepted required_rank",
    f"the target, the threshold and how it is applied, {_DATA}",
    "alpha delta threshold accept_rule",
)
_OF_PARTS = Scope(
    "how many calibration cases there are, and how many the rule must accept",
    "n required_rank",
    f"the target, what is deployed, {_DATA}",
    "alpha delta threshold parameters accept_rule",
)
_OF_RISKS = Scope(
    "which candidates meet the target",
    "certified",
    "the target, the test, the candidates, and that the data or counts are of the real cases",
    "alpha delta target metric bound test correction candidates prevalence",
)
_COUNTS = "the target, how the threshold was calibrated, and that the counts are the log's"
SCOPES = {
    "audit": _OF_SCORES,
    "group_audit": _OF_SCORES,
    "ends_audit": _OF_PARTS,
    "predictions_audit": _OF_PARTS,
    "weighted_audit": Scope(
        "how many calibration cases there are",
        "n",
        f"the target, the threshold, the weights, {_DATA}",
        "alpha threshold test_weight accept_rule",
    ),
    "shift": Scope(
        "the sizes of the two samples, and the largest gap between them",
        "n m statistic",
        f"the settings of the test, {_DATA}",
        "significance tolerance two_sided higher_is_better",
    ),
    "discoveries": Scope(
        "how many calibration cases, new cases and outliers there are",
        "n m discoveries",
        f"the share of false alarms that is allowed, the list, {_DATA}",
        "fdr higher_is_better",
    ),
    "risk_control": _OF_RISKS,
    "risk_parts": _OF_RISKS,
    "holdout": Scope(
        "which tests the log passes",
        "",
        _COUNTS,
        "alpha significance n rank covered total units",
    ),
    "monitor": Scope(
        "the period that first alarms, if any does",
        "alarm",
        _COUNTS,
        "alpha significance periods n rank labels covered total",
    ),
    "online_run": Scope(
        "how many cases were missed, how many sets were infinite or empty, and any bound on the "
        "miss rate",
        "misses infinite empty",
        "the method's settings, the scores and the thresholds",
        "alpha step first_level projected",
    ),
}
_NO_FIGURES = {"verdict", "finding", "assumption", "notes", "premises", "doubts", "groups"}
_NO_FIGURES |= {"data", "question"}


def scope_of(certificate: Certificate | None, record: Record) -> Answer:
    """For a pack. A figure that is not listed in `SCOPES` counts as not confirmed."""
    scope = None if certificate is None else SCOPES.get(certificate["claim"]["kind"])
    figures = list(dict.fromkeys(_figures(record)))
    own, taken = (scope.confirmed.split(), scope.given.split()) if scope else ([], [])
    keys = {
        "confirmed": [x for x in figures if x in own],
        "taken_as_given": [x for x in figures if x in taken],
        "not_confirmed": [x for x in figures if x not in own + taken],
    }
    if certificate is None:
        return Answer("This result has no certificate, so no figure is confirmed.", [], keys)
    if scope is None:
        return Answer("The checker confirms what it prints, and no other figure.", [], keys)
    passes = "whether the arithmetic gives a pass; " if _has_verdict(certificate["claim"]) else ""
    rest = "the premises, the advice, and every other figure in the report"
    labels = "Confirmed", "Taken as given", "Not confirmed"
    facts = list(zip(labels, (f"{passes}{scope.confirms}", scope.takes, rest), strict=True))
    method = [
        (label, f"in report.json: {', '.join(names)}")
        for label, names in zip(labels, keys.values(), strict=True)
        if names
    ]
    headline = "The checker confirms only some of the report's figures."
    return Answer(headline, facts, keys, method=method)


def _has_verdict(claim: dict[str, Any]) -> bool:
    return "verdict" in claim or "groups" in claim


def _figures(record: Record) -> Iterator[str]:
    groups = record.get("groups")
    for part in (record, *(groups.values() if isinstance(groups, dict) else ())):
        yield from (x for x, y in part.items() if x not in _NO_FIGURES and y not in (None, [], {}))
