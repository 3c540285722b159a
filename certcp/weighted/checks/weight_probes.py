"""Probes that pass weighted scores, and the faults that they show."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from certcp import weighted
from certcp.inputs.numbers import to_text
from certcp.split.checks.levels import COMMON, Level, accepts, allowed, near_misses
from certcp.split.checks.score_patterns import SHAPE_PATTERNS, SHAPES, Sample, samples
from certcp.split.checks.score_probes import CalibrationOptions, ScoreProbe, variants
from certcp.testing.model import Fault, FaultPattern, Match, Trial, gives, of_family, on_plain
from certcp.testing.values import Answer, read_number


class Weights(NamedTuple):
    """Whole weights that repeat along the scores, and the test point's, which lies at +inf."""

    cycle: tuple[int, ...]
    own: int

    def counts(self, n: int) -> list[int]:
        return [self.cycle[i % len(self.cycle)] for i in range(n)]


_UNEVEN = Weights((8, 1, 3, 1, 5, 2), 3)
_PATTERNS = (
    Weights((1,), 1),
    Weights(tuple(range(1, 21)), 1),
    _UNEVEN,
    Weights((8,), 1),
    Weights((2, 0, 0, 1, 0), 1),
    Weights((1,), 12),
    Weights((1, 1, 100, 1, 1, 10**4), 50),
)
_SCALES = {"decimal": Fraction(1, 20), "light": Fraction(1, 10**20), "weighty": Fraction(10**20)}
_SMALL, _LARGEST = 12, 1200


class WeightedProbe(ScoreProbe):
    """With no test weight, the question is a quantile, and the level is passed as a share."""

    def __init__(self, sample: Sample, weights: Weights, alpha: Fraction, confidence: bool) -> None:
        super().__init__(sample)
        family, scores = self.family, self.scores
        self.weights, self.counts, self.own = weights, weights.counts(self.size), weights.own
        if family in ("shuffled", "reversed"):  # Each score keeps the weight that it had in order.
            self.counts = [self.counts[rank] for rank in scores.argsort().argsort()]
        level, scale = Level.of(alpha, confidence or not self.own), _SCALES.get(family, 1)
        given = np.array([float(count * scale) for count in self.counts])
        self.arguments = {"scores": scores, "weights": given}
        if self.own:
            self.arguments |= {level.name: level.given, "test_weight": float(self.own * scale)}
        else:
            self.arguments["share"] = level.given
        self.alpha = level.alpha
        self.right = [self.under(self.counts, self.own, reading) for reading in level.readings]
        self.may_refuse |= math.inf in self.right
        self.unspecific |= family == "fine"

    def under(self, counts: list[int], own: int, alpha: Fraction) -> Answer:
        return read_number(weighted.threshold(self.scores, counts, alpha, test_weight=own))

    def mass(self, answer: Answer) -> Fraction:
        """The share of the weight at or below the answer."""
        pairs = zip(self.scores.tolist(), self.counts, strict=True)
        reached = sum(count for score, count in pairs if score <= answer)
        return Fraction(reached + self.own * (answer == math.inf), sum(self.counts) + self.own)

    def source(self, name: str) -> str:
        if name == "weights" and self.family == "plain" and self.size > 2 * _SMALL:
            return f"np.resize({list(map(float, self.weights.cycle))}, {self.size})"
        return super().source(name)

    def judge(self, answer: Answer) -> Fault:
        mass, share = self.mass(answer), to_text(1 - self.alpha)
        if answer < min(self.right):
            return Fault("invalid", f"only {mass} of the weight is covered, not {share}.", mass)
        return Fault("conservative", f"wider sets; a lower score covers {share} already.", mass)


def weighted_probes(options: CalibrationOptions, atom: bool) -> Iterator[WeightedProbe]:
    """Every weight is a short decimal, and so has only one fair reading."""
    alphas, sizes = allowed(options, COMMON[:9]), options.sizes(_LARGEST)
    small = [n for n in sizes[: _SMALL + 1] if n]

    def probes(n: int, weights: Weights, alpha: Fraction, *others: str) -> Iterator[WeightedProbe]:
        chosen = samples(n, [family for family in others if family in SHAPES], options)
        chosen += [chosen[0]._replace(shape=family) for family in others if family not in SHAPES]
        weights = weights if atom else weights._replace(own=0)
        return variants(lambda x: WeightedProbe(x, weights, alpha, options.confidence), chosen)

    for n, weights, alpha in product(small, _PATTERNS, alphas):
        others: tuple[str, ...] = ()
        if n in small[3::5] + small[-1:] and alpha in alphas[:4]:
            others = (*(SHAPES if weights == _UNEVEN else ("shuffled",)), *_SCALES)
        yield from probes(n, weights, alpha, *others)
    for n, alpha in product(sorted({19, 99, *sizes[-1:]} - {*small}), alphas[:4]):
        for weights in _PATTERNS[:3] if n and n in sizes else ():
            yield from probes(n, weights, alpha)
    for n in small[1:]:  # The running sum misses the goal by as little as the level can say.
        weights = _UNEVEN if atom else _UNEVEN._replace(own=0)
        rest = Fraction(weights.counts(n)[-1] + weights.own, sum(weights.counts(n)) + weights.own)
        fine = samples(n, (), options)[0]._replace(shape="fine")
        for alpha in near_misses(rest, options.places):
            if options.alphas is None and accepts(options, alpha):
                yield WeightedProbe(fine, weights, alpha, options.confidence)


def _gives(rule: Callable[[WeightedProbe], Answer]) -> Match:
    return on_plain(gives(rule))


def _at_a_tie(trial: Trial[Any]) -> bool | None:
    probe = trial.probe
    if not trial.fault or probe.family in SHAPES or trial.answer < probe.expected:
        return None
    next_up = probe.under(probe.counts, probe.own, probe.alpha * (1 - Fraction(1, 10**12)))
    return trial.answer == next_up or None


def _between(trial: Trial[Any]) -> bool | None:
    probe = trial.probe
    among = not math.isfinite(trial.answer) or trial.answer in probe.scores
    return (probe.family == "plain" and not among) or None


WEIGHT_PATTERNS: list[FaultPattern] = [
    FaultPattern(
        "unweighted",
        "The weights are ignored.",
        _gives(lambda probe: probe.under([1] * probe.size, min(probe.own, 1), probe.alpha)),
    ),
    FaultPattern(
        "no-test-weight",
        "The test point's weight is left out. Add it to the total, as a score of +inf.",
        _gives(lambda probe: probe.under(probe.counts, 0, probe.alpha)),
    ),
    FaultPattern(
        "clamped-rank",
        "Where the scores do not hold enough weight, the threshold must be inf, not a score.",
        _gives(lambda probe: min(probe.expected, probe.score(probe.size))),
    ),
    FaultPattern(
        "boundary",
        "A running sum that equals the goal is passed over. Equality is enough, and sums of "
        "floats can miss it.",
        _at_a_tie,
    ),
    FaultPattern(
        "interpolation", "The answer lies between scores. Return the score itself.", _between
    ),
    FaultPattern(
        "level-rounded",
        "A running sum just short of the goal is taken to reach it. Do not round the level or the "
        "sums, and compare them with no tolerance.",
        of_family("fine"),
    ),
    FaultPattern(
        "unsorted", "Scores and weights are not sorted together.", of_family("shuffled", "reversed")
    ),
    FaultPattern(
        "scale",
        "The answer changes when every weight is multiplied alike. Use no absolute tolerance.",
        of_family(*_SCALES),
    ),
    *SHAPE_PATTERNS,
]
