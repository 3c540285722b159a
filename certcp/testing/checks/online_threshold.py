"""The threshold of ACI at one level, above all where the level has left [0, 1]."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from certcp.testing.levels import fractions
from certcp.testing.model import Call, Check, Fault, Suspect
from certcp.testing.options import flag
from certcp.testing.scores import SHAPE_SUSPECTS, SHAPES, ScoreOptions, ScoreProbe, shaped
from certcp.testing.values import Answer, read_number

_LEVELS = fractions("-.009 -1e-9 1.001 1/8 1/4 1/2 7/8 0 1/64 63/64")
"""Those inside [0, 1] are exact in floats, so that no rounding is at issue."""


@dataclass(frozen=True)
class WindowOptions(ScoreOptions):
    plus_one: bool = flag("The rank is ceil((1 - level)(n + 1)).")


class WindowProbe(ScoreProbe):
    def __init__(self, shape: str, scores: Any, level: Fraction, options: WindowOptions) -> None:
        super().__init__(shape, scores, options)
        self.level, self.arguments = level, {"scores": scores, "level": float(level)}
        self.expected = self.score(math.ceil((1 - level) * (self.size + options.plus_one)))

    def ask(self, call: Call) -> Answer:
        return self.comparable(read_number(call(self.arguments)))

    def judge(self, answer: Answer) -> Fault | None:
        if answer == self.expected:
            return None
        if self.level < 0:
            return Fault("invalid", "a rising stream is missed in every round.")
        if answer < self.expected:
            return Fault("invalid", "the set covers less of the window than its level says.")
        return Fault("conservative", "the set covers more of the window than its level says.")


def _probes(options: WindowOptions) -> Iterator[WindowProbe]:
    sizes = [n for n in options.sizes(1200) if n]
    for n in dict.fromkeys(sizes[:16] + sizes[-1:]):
        for level in _LEVELS:
            yield (control := WindowProbe("plain", shaped("plain", n, options), level, options))
            for shape in SHAPES if n in sizes[4:6] + sizes[-1:] and 0 <= level <= 1 else ():
                if (scores := shaped(shape, n, options)) is not None:
                    probe = WindowProbe(shape, scores, level, options)
                    probe.control = control
                    yield probe


CHECK = Check(
    name="online_threshold",
    contract="fn(scores, level) returns the score of rank ceil((1 - level) n): inf for a level "
    "below 0, and -inf for a level above 1.",
    options=WindowOptions,
    probes=_probes,
    suspects=[
        Suspect(
            "clamped-rank",
            "At a level below 0 the set must be everything, and above 1 it must be empty. The "
            "long-run bound rests on that alone.",
            lambda trial: (trial.fault is not None and not 0 <= trial.probe.level <= 1) or None,
        ),
        *SHAPE_SUSPECTS,
    ],
)
