"""The rates of a rule that flags each row whose score reaches a threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from certcp.inputs.columns import Mask
from certcp.inputs.numbers import Number, to_text
from certcp.risk.corrections import Counts
from certcp.scores.columns import Scores, as_scores, doubles


class Metric(NamedTuple):
    name: str
    words: str
    cases: str
    """The rows that it is a mean over."""
    is_gain: bool = False
    """Whether it is one less the risk."""
    is_monotone: bool = False
    """Whether its cases are the same at every threshold, so that each one's loss is monotone."""
    candidate: str = "threshold"

    def target(self, alpha: Fraction) -> Fraction:
        return 1 - alpha if self.is_gain else alpha

    def goal(self, alpha: Fraction) -> str:
        side = "at least" if self.is_gain else "at most"
        return f"{self.words} {side} {to_text(self.target(alpha))}"


LOSS = Metric("loss", "mean loss", "rows", candidate="candidate")
PRECISION = Metric("precision", "precision", "flagged rows", is_gain=True)
RECALL = Metric("recall", "recall", "positive rows", is_gain=True, is_monotone=True)
FPR = Metric("fpr", "false-positive rate", "negative rows", is_monotone=True)
ERROR = Metric("error", "error rate among the answered", "answered rows")
METRICS = {metric.name: metric for metric in (PRECISION, RECALL, FPR, ERROR)}


@dataclass(frozen=True)
class Flagging:
    """Labelled scores and thresholds, as one arithmetic holds them."""

    arithmetic: str
    scores: Scores
    positive: Mask
    thresholds: Sequence[Number]
    strict: bool

    @property
    def sign(self) -> str:
        return ">" if self.strict else ">="

    def flagged(self, rows: Mask) -> list[int]:
        """How many of these rows each threshold flags."""
        scores = self.scores.take(rows.nonzero()[0])
        if not len(scores):
            return [0] * len(self.thresholds)
        return list((len(scores) - scores.counts(as_scores(self.thresholds))[self.strict]).tolist())

    @cached_property
    def is_reversed(self) -> bool:
        """Whether the positive rows score lower, by three deviations of Mann and Whitney's U."""
        keys = doubles(self.scores.keys)
        wanted, rest = np.sort(keys[self.positive]), np.sort(keys[~self.positive])
        pairs = len(wanted) * len(rest)
        lead = sum(int(rest.searchsorted(wanted, x).sum()) for x in ("left", "right")) - pairs
        return lead < 0 and lead**2 > 3 * pairs * (len(keys) + 1)

    def counts(self, metric: Metric) -> Counts:
        positives, size = int(self.positive.sum()), len(self.thresholds)
        if metric is RECALL:
            return Counts([positives - x for x in self.flagged(self.positive)], [positives] * size)
        false = self.flagged(~self.positive)
        if metric is FPR:
            return Counts(false, [len(self.positive) - positives] * size)
        return Counts(false, list(map(sum, zip(false, self.flagged(self.positive), strict=True))))
