"""Probes that pass calibration scores."""

import bisect
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Self, TypeVar

from certcp.inputs.numbers import nearest_float
from certcp.split.checks.levels import COMMON, Level, allowed, boundaries
from certcp.split.checks.score_patterns import SHAPES, Sample, ScoreOptions, samples, shaped
from certcp.testing.model import SMALL, Call, Probe
from certcp.testing.options import LevelOptions
from certcp.testing.values import Answer, read_number


@dataclass(frozen=True, kw_only=True)
class CalibrationOptions(ScoreOptions, LevelOptions):
    """For code that takes scores and a level."""


class ScoreProbe(Probe):
    """A probe that passes scores of one shape. By default, the answer is a threshold."""

    def __init__(self, sample: Sample) -> None:
        self.family, self.scores, self.ordered, self.options = self.sample = sample
        self.size, self.unspecific = len(self.scores), self.family == "mixed"
        self.may_refuse = self.family == "infinite"

    def ask(self, call: Call) -> Any:
        return self.comparable(read_number(call(self.arguments)))

    def score(self, rank: int) -> int | float:
        """S(rank), which is infinite past either end."""
        if 1 <= rank <= self.size:
            return self.ordered[rank - 1].item()  # type: ignore[no-any-return]
        return math.inf if rank > 0 else -math.inf

    def above(self, rank: int) -> int | float | None:
        """A score strictly between S(rank) and S(rank + 1), if the code takes one."""
        (low, high), below, beyond = self.options.limits, self.score(rank), self.score(rank + 1)
        if math.isinf(below) and math.isinf(beyond):
            middle = max(low, min(high, 0))
        elif math.isinf(beyond):
            middle = min(below + (abs(below) or 1), high)
        elif math.isinf(below):
            middle = max(beyond - (abs(beyond) or 1), low)
        else:
            middle = below + (beyond - below) / 2
        score: float = self.scores.dtype.type(middle).item()
        return score if below < score < beyond and low <= score <= high else None

    def comparable(self, answer: Answer) -> Answer:
        """The answer as it compares with scores. Among finite ones, the largest float is inf."""
        if self.family != "infinite" and not -sys.float_info.max < answer < sys.float_info.max:
            return math.inf if answer > 0 else -math.inf
        if self.options.dtype == "int64":
            return answer
        return nearest_float(answer)

    def count(self, value: Answer, *, strict: bool = False) -> int:
        """How many scores are at most the value, or below it."""
        search = bisect.bisect_left if strict else bisect.bisect_right
        return search(range(1, self.size + 1), value, key=self.score)

    def source(self, name: str) -> str:
        return self.sample.source() if name == "scores" else super().source(name)


S = TypeVar("S", bound=ScoreProbe)


def variants(build: Callable[[Sample], S], chosen: list[Sample]) -> Iterator[S]:
    """The same question about each sample. The first is the control of the others."""
    control, *others = map(build, chosen)
    for probe in others:
        probe.control = control
    return iter((control, *others))


class CalibrationProbe(ScoreProbe):
    """A probe that passes scores and a level. Subclasses say what is right in `prepare`."""

    def __init__(self, sample: Sample, level: Level) -> None:
        super().__init__(sample)
        self.level, self.ranks = level, level.ranks(self.size)
        self.arguments = {"scores": self.scores, level.name: level.given}
        self.may_refuse |= max(self.ranks) > self.size
        self.unspecific |= len(level.readings) > 1
        self.prepare()

    def prepare(self) -> None:
        """Set `right`."""

    def resized(self, size: int) -> Self | None:
        if size < self.options.min_n or not (sample := shaped(self.family, size, self.options)):
            return None
        probe = type(self)(sample, self.level)
        probe.control = self.control and self.control.resized(size)
        return probe

    @classmethod
    def every(cls, options: CalibrationOptions) -> Iterator[Self]:
        """Plain scores at each boundary, and the other shapes at a few of them."""
        common, shared = allowed(options, COMMON), cache(partial(samples, options=options))
        for n, level in boundaries(options):
            shapes: tuple[str, ...] = ()
            clear = len(level.readings) == 1 or options.alphas is not None
            if clear and n and n - options.min_n in (0, 1, 2, 3, 4, 5, 6, 9, 10, 19, 20, 29):
                shapes = SHAPES if level.alpha in common[:4] + common[8:10] else ()
            elif clear and n > options.min_n + SMALL and level.alpha in common[:1]:
                shapes = SHAPES if n in (100, 257, 1001) else ("shuffled", "mixed")
            yield from variants(partial(cls, level=level), shared(n, shapes))
