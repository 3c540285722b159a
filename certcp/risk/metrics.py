"""The rates that can be promised of a rule that flags rows by their scores."""

from fractions import Fraction
from typing import NamedTuple

from certcp.inputs.numbers import to_text
from certcp.risk.corrections import Evidence
from certcp.risk.promises import Promise


class Metric(NamedTuple):
    """A rate of a threshold picks the flagged rows or the others, and errs where it picks a row
    of the wrong class. Its cases are the rows of that class, or else the rows that are picked."""

    name: str
    words: str
    cases: str
    """The rows that it is a mean over."""
    is_gain: bool = False
    """Whether it is one less the risk."""
    is_monotone: bool = False
    """Whether its cases are the same at every threshold, so that each one's loss is monotone."""
    candidate: str = "threshold"
    of_unflagged: bool = False
    """Whether it picks the unflagged rows, so that the wrong class is the positive one."""
    right: str = ""
    """What a case that is no error is."""
    subject: str = ""
    outcome: str = ""
    """The metric is the share of the `subject` that will be this. One of them names the {rule}."""

    def target(self, alpha: Fraction) -> Fraction:
        return 1 - alpha if self.is_gain else alpha

    @property
    def side(self) -> str:
        return "at least" if self.is_gain else "at most"

    def goal(self, alpha: Fraction) -> str:
        return f"{self.words} {self.side} {to_text(self.target(alpha))}"


class Risk(NamedTuple):
    """One promise, and what the rows say of it for each candidate."""

    metric: Metric
    promise: Promise
    evidence: Evidence


LOSS = Metric("loss", "mean loss", "rows", candidate="candidate")
PRECISION = Metric(
    "precision",
    "precision",
    "flagged rows",
    is_gain=True,
    right="positive",
    subject="cases flagged{rule}",
    outcome="truly positive",
)
NPV = Metric(
    "npv",
    "NPV",
    "unflagged rows",
    is_gain=True,
    of_unflagged=True,
    right="negative",
    subject="cases cleared{rule}",
    outcome="truly negative",
)
RECALL = Metric(
    "recall",
    "recall",
    "positive rows",
    is_gain=True,
    is_monotone=True,
    of_unflagged=True,
    right="flagged",
    subject="positive cases",
    outcome="flagged{rule}",
)
FPR = Metric(
    "fpr",
    "false-positive rate",
    "negative rows",
    is_monotone=True,
    right="unflagged",
    subject="negative cases",
    outcome="flagged{rule}",
)
ERROR = Metric(
    "error",
    "error rate among the answered",
    "answered rows",
    right="right",
    subject="answers given{rule}",
    outcome="wrong",
)
METRICS = {metric.name: metric for metric in (PRECISION, NPV, RECALL, FPR, ERROR)}
