"""The threshold of ACI at one level, above all where the level has left [0, 1]."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from certcp.split.checks.levels import fractions
from certcp.split.checks.score_patterns import SHAPE_PATTERNS, SHAPES, Sample, ScoreOptions, samples
from certcp.split.checks.score_probes import ScoreProbe, variants
from certcp.testing.functions import functions
from certcp.testing.model import Check, Fault, FaultPattern
from certcp.testing.options import flag
from certcp.testing.values import Answer

_LEVELS = fractions("-.009 -1e-9 1.001 1/8 1/4 1/2 7/8 0 1/64 63/64")
"""Those inside [0, 1] are exact in floats, so that no rounding is at issue."""


@dataclass(frozen=True, kw_only=True)
class WindowOptions(ScoreOptions):
    plus_one: bool = flag("The rank is ceil((1 - level)(n + 1)).")


class WindowProbe(ScoreProbe):
    def __init__(self, sample: Sample, level: Fraction, plus_one: bool) -> None:
        super().__init__(sample)
        self.level, self.arguments = level, {"scores": self.scores, "level": float(level)}
        self.right = [self.score(math.ceil((1 - level) * (self.size + plus_one)))]

    def judge(self, answer: Answer) -> Fault:
        if self.level < 0:
            return Fault("invalid", "a rising stream is missed in every round.")
        if answer < self.expected:
            return Fault("invalid", "the set covers less of the window than its level says.")
        return Fault("conservative", "the set covers more of the window than its level says.")


def _probes(options: WindowOptions) -> Iterator[WindowProbe]:
    sizes = [n for n in options.sizes(1200) if n]
    for n in dict.fromkeys(sizes[:16] + sizes[-1:]):
        chosen = samples(n, SHAPES if n in sizes[4:6] + sizes[-1:] else (), options)
        for level in _LEVELS:
            build = partial(WindowProbe, level=level, plus_one=options.plus_one)
            yield from variants(build, chosen if 0 <= level <= 1 else chosen[:1])


CHECK = Check(
    name="online_threshold",
    contract="fn(scores, level) returns the score of rank ceil((1 - level) n): inf for a level "
    "below 0, and -inf for a level above 1.",
    options=WindowOptions,
    probes=_probes,
    patterns=[
        FaultPattern(
            "clamped-rank",
            "At a level below 0 the set must be everything, and above 1 it must be empty. The "
            "long-run bound rests on that alone.",
            lambda trial: (trial.fault is not None and not 0 <= trial.probe.level <= 1) or None,
        ),
        *SHAPE_PATTERNS,
    ],
)
check_online_threshold, assert_online_threshold = functions(CHECK, WindowOptions)
