"""The set of labels whose scores are accepted."""

import math
from typing import Any

import numpy as np

from certcp.errors import InputError, brief
from certcp.split.checks.rank_faults import Seen, rank_fault, rank_patterns
from certcp.split.checks.score_patterns import SHAPE_PATTERNS
from certcp.split.checks.score_probes import CalibrationOptions, CalibrationProbe
from certcp.testing.functions import functions
from certcp.testing.model import (
    SMALL,
    Call,
    Check,
    Fault,
    FaultPattern,
    Match,
    Trial,
    is_variant,
    on_feasible,
)
from certcp.testing.values import read_items


class LabelSetProbe(CalibrationProbe):
    def prepare(self) -> None:
        # With three labels or more, a mask of 0 and 1 cannot be taken for a list of positions.
        self.labels = self._labels()
        self.labels += self.labels[-1:] * (3 - len(self.labels))
        self.arguments = {
            "scores": self.scores,
            "label_scores": np.array(self.labels, self.scores.dtype),
            self.level.name: self.level.given,
        }
        self.right = [[x <= limit for x in self.labels] for limit in map(self.score, self.ranks)]

    def _labels(self) -> list[float]:
        """Label scores on the calibration scores, and as close as can be to the threshold."""
        n, k = self.size, min(self.ranks[0], self.size)
        ranks = range(1, n + 1) if n <= SMALL else (1, k - 2, k - 1, k, k + 1, k + 2, n)
        values = [self.above(0), self.above(k), self.above(n), *map(self.score, ranks)]
        if n and self.scores.dtype.kind == "f":
            sides = np.array([-np.inf, np.inf], self.scores.dtype)
            values += np.nextafter(self.ordered[k - 1], sides).tolist()
        low, high = self.options.limits
        taken = {x for x in values if x is not None and (math.isfinite(x) or x in self.scores)}
        return sorted(x for x in taken if low <= x <= high)

    def ask(self, call: Call) -> list[bool]:
        items, labels = read_items(raw := call(self.arguments)), range(len(self.labels))
        if len(items) == len(labels) and all(item in (0, 1) for item in items):
            return [bool(item) for item in items]
        if any(isinstance(item, bool) or item not in labels for item in items):
            raise InputError(
                f"{brief(raw)} is neither a mask nor positions of {len(labels)} labels"
            )
        return [label in items for label in labels]

    def judge(self, answer: list[bool]) -> Fault:
        short = any(needed > got for needed, got in zip(min(self.right), answer, strict=True))
        return rank_fault(self.size, self.level.alpha, self.reach(answer), short)

    def reach(self, answer: list[bool]) -> int:
        """The highest rank up to which every label is accepted."""
        if all(answer):
            return self.size + 1
        return self.count(self.labels[answer.index(False)], strict=True)

    def test_code(self, function: str) -> str:
        positions = [label for label, accepted in enumerate(self.expected) if accepted]
        return (
            f"answer = np.ravel([*{self.call_code(function)}]).tolist()\n"
            f"assert answer in ({self.expected}, {positions})"
        )


def _see(trial: Trial[Any]) -> Seen | None:
    probe, k = trial.probe, trial.probe.ranks[0]
    if probe.family != "plain" or not probe.size:
        return None
    position = probe.reach(trial.answer)
    if probe.size > SMALL and abs(position - k) > 1:
        return None
    return Seen(probe.size, probe.level, k, position, bool(trial.fault) and position != k)


def _larger_by(labels: int) -> Match:
    return on_feasible(lambda x: sum(x.answer) - sum(x.probe.expected) == labels)


CHECK: Check[Any, CalibrationOptions] = Check(
    name="label_set",
    contract="fn(scores, label_scores, alpha) returns the labels whose score is <= the threshold: "
    "as a mask, or as positions counted from 0. Where the threshold is inf, it may also return "
    "None, or raise.",
    options=CalibrationOptions,
    probes=LabelSetProbe.every,
    patterns=[
        FaultPattern(
            "empty",
            "With no calibration scores, as for a class never seen, every label must be accepted.",
            lambda trial: trial.probe.size == 0 or None,
        ),
        FaultPattern(
            "strict-rule",
            "A label whose score equals the threshold is left out. Accept with <=, not <.",
            _larger_by(-1),
            is_variant,
        ),
        *rank_patterns(_see),
        FaultPattern(
            "tolerance",
            "Labels just above the threshold are accepted. When scores are small, that is all of "
            "them. Compare with no tolerance.",
            _larger_by(1),
        ),
        *SHAPE_PATTERNS,
    ],
)
check_label_set, assert_label_set = functions(CHECK, CalibrationOptions)
