"""Probes that pass weighted scores, and the faults that they show."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from certcp import weighted
from certcp.exact.numbers import rational, to_text
from certcp.testing.levels import COMMON, Level, allowed
from certcp.testing.model import Call, Fault, Suspect, Trial
from certcp.testing.scores import CalibrationOptions, ScoreProbe, shaped
from certcp.testing.values import Answer, read_number

_PATTERNS: dict[str, Callable[[int], int]] = {
    "equal": lambda i: 1,
    "rising": lambda i: i + 1,
    "uneven": lambda i: (8, 1, 3, 1, 5, 2)[i % 6],
    "heavy": lambda i: 8,
    "gaps": lambda i: (2, 0, 0, 1, 0)[i % 5],
}
_SCALES = {"decimal": Fraction(1, 20), "light": Fraction(1, 10**20), "weighty": Fraction(10**20)}
_LARGEST = 20


class WeightedProbe(ScoreProbe):
    """Whole weights times a scale. With `own`, that much more weight lies at +inf."""

    def __init__(
        self,
        family: str,
        scores: Any,
        counts: list[int],
        own: int | None,
        level: Level,
        options: CalibrationOptions,
    ) -> None:
        super().__init__(family, scores, options)
        self.counts, self.own, self.share = counts, own or 0, 1 - level.alpha
        scale = _SCALES.get(family, 1)
        self.arguments = {"scores": scores, "weights": np.array([float(x * scale) for x in counts])}
        if own is None:
            self.arguments["share"] = float(self.share)
        else:
            self.arguments |= {level.name: level.given, "test_weight": float(own * scale)}
        self.expected = self.under(counts, self.own)
        self.may_refuse = self.expected == math.inf

    def under(self, counts: list[int], own: int) -> Answer:
        found = weighted.threshold(self.scores, counts, 1 - self.share, test_weight=own)
        return float(found) if isinstance(found, np.floating) else found

    def mass(self, answer: Answer) -> Fraction:
        """The share of the weight at or below the answer."""
        pairs = zip(self.scores.tolist(), self.counts, strict=True)
        reached = sum(count for score, count in pairs if score <= answer)
        return Fraction(reached + self.own * (answer == math.inf), sum(self.counts) + self.own)

    def source(self, name: str) -> str:
        return super(ScoreProbe, self).source(name)

    def ask(self, call: Call) -> Answer:
        return self.comparable(read_number(call(self.arguments)))

    def judge(self, answer: Answer) -> Fault | None:
        if answer == self.expected:
            return None
        mass, share = self.mass(answer), to_text(self.share)
        if mass < self.share:
            return Fault("invalid", f"only {mass} of the weight is covered, not {share}.", mass)
        return Fault("conservative", f"wider sets; a lower score covers {share} already.", mass)


def weighted_probes(options: CalibrationOptions, atom: bool) -> Iterator[WeightedProbe]:
    """Levels are short decimals, and weights are too, so each has only one fair reading."""
    levels = [Level.of(alpha, options.confidence) for alpha in allowed(options, COMMON[:9])]
    levels = [x for x in levels if rational(float(1 - x.alpha), "share") == 1 - x.alpha] or levels
    sizes = [n for n in options.sizes(_LARGEST) if n]
    for n in dict.fromkeys(sizes[:_LARGEST] + sizes[-1:]):
        for pattern, count in _PATTERNS.items():
            counts, own = list(map(count, range(n))), 1 + 2 * (pattern == "uneven")
            for level in levels:
                rest = counts, own if atom else None, level, options
                yield (control := WeightedProbe("plain", shaped("plain", n, options), *rest))
                varied = (n in sizes[3:_LARGEST:5] or n == sizes[-1]) and level in levels[:4]
                for family in ("shuffled", "tied", *_SCALES) if varied else ():
                    scores = shaped("plain" if family in _SCALES else family, n, options)
                    if scores is not None:
                        probe = WeightedProbe(family, scores, *rest)
                        probe.control = control
                        yield probe


def _gives(rule: Callable[[WeightedProbe], Answer]) -> Callable[[Trial[Any]], bool | None]:
    """The trials in which this rule's answer would be wrong speak for it or against it."""

    def fits(trial: Trial[Any]) -> bool | None:
        if trial.probe.family != "plain" or (wrong := rule(trial.probe)) == trial.probe.expected:
            return None
        return bool(trial.answer == wrong)

    return fits


def _among(*families: str) -> Callable[[Trial[Any]], bool | None]:
    return lambda trial: (trial.fault is not None and trial.probe.family in families) or None


def _at_a_tie(trial: Trial[Any]) -> bool | None:
    tied = trial.probe.mass(trial.probe.expected) == trial.probe.share
    return (trial.fault is not None and tied and trial.answer > trial.probe.expected) or None


WEIGHT_SUSPECTS: list[Suspect[Any]] = [
    Suspect(
        "unweighted",
        "The weights are ignored.",
        _gives(lambda probe: probe.under([1] * probe.size, min(probe.own, 1))),
    ),
    Suspect(
        "no-test-weight",
        "The test point's weight is left out. Add it to the total, as a score of +inf.",
        _gives(lambda probe: probe.under(probe.counts, 0)),
    ),
    Suspect(
        "clamped",
        "Where the scores do not hold enough weight, the threshold must be inf, not a score.",
        lambda trial: (trial.probe.may_refuse and trial.fault is not None) or None,
    ),
    Suspect(
        "boundary",
        "A running sum that equals the goal is passed over. Equality is enough, and sums of "
        "floats can miss it.",
        _at_a_tie,
    ),
    Suspect(
        "interpolated",
        "The answer lies between scores. Return the score itself.",
        lambda x: (math.isfinite(x.answer) and x.answer not in x.probe.scores.tolist()) or None,
    ),
    Suspect("unsorted", "Scores and weights are not sorted together.", _among("shuffled", "tied")),
    Suspect(
        "scale",
        "The answer changes when every weight is multiplied alike. Use no absolute tolerance.",
        _among(*_SCALES),
    ),
]
