"""Calibration scores in the shapes that expose faults, and the probes that carry them."""

import bisect
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cache, cached_property, partial
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, LimitError, brief
from certcp.exact.numbers import count, nearest_float
from certcp.testing.levels import COMMON, SMALL, Level, allowed, boundaries
from certcp.testing.model import Probe, Suspect, Trial
from certcp.testing.options import LevelOptions, Options, flag, option, real
from certcp.testing.values import Answer, literal

MAX_SCORES = 10**6
SHAPES = (
    *("shuffled", "reversed", "tied", "constant", "zero", "negative"),
    *("precise", "close", "tiny", "huge", "skewed", "mixed"),
)
_DTYPES = ("float64", "float32", "int64")


def _dtype(value: Any, name: str) -> str:
    for known in _DTYPES:
        if value in (known, np.dtype(known), np.dtype(known).type):
            return known
    raise InputError(f"{name}={brief(value)} is not offered; pass one of {', '.join(_DTYPES)}")


@dataclass(frozen=True)
class ScoreOptions(Options):
    """For code that takes scores."""

    min_score: float | None = option(None, real, "Pass no score below this, such as 0.")
    max_score: float | None = option(None, real, "Pass no score above this, such as 1.")
    distinct: bool = flag("Pass no tied scores.")
    presorted: bool = flag("Pass scores in ascending order only.")
    dtype: str = option("float64", _dtype, "Type of the scores: float64, float32 or int64.")

    def __post_init__(self) -> None:
        if max(self.min_n, self.max_n or 0) > MAX_SCORES:
            raise LimitError("probes are limited to 10^6 scores; lower min_n or max_n")

    @property
    def limits(self) -> tuple[float, float]:
        return (
            -math.inf if self.min_score is None else self.min_score,
            math.inf if self.max_score is None else self.max_score,
        )


@dataclass(frozen=True)
class CalibrationOptions(ScoreOptions, LevelOptions):
    """For code that takes scores and a level."""


def probe_scores(shape: str, n: int, **options: Any) -> NDArray[Any]:
    """The scores of a probe, for counterexamples that are too long to write out."""
    known = shape in ("plain", *SHAPES)
    scores = shaped(shape, count(n, "n"), ScoreOptions.read(options)) if known else None
    if scores is None:
        raise InputError(f"no probe has {brief(shape)} scores; copy the call from a finding")
    return scores


def shaped(shape: str, n: int, options: ScoreOptions) -> NDArray[Any] | None:
    """n scores of this shape, or None if the code does not take such scores."""
    low, high = options.limits
    with np.errstate(all="ignore"):
        scores = _values(shape, n, options).astype(options.dtype)
    ordered = np.sort(scores)
    outside = n > 0 and not low <= ordered[0].item() <= ordered[-1].item() <= high
    tied = bool((ordered[1:] == ordered[:-1]).any())
    if shape == "plain" and (outside or tied):
        raise InputError(f"min_score and max_score leave no room for {n} scores; widen them")
    if outside or (tied and options.distinct):
        return None
    return ordered if options.presorted else scores


def _values(shape: str, n: int, options: ScoreOptions) -> NDArray[Any]:
    # The plain scores are 1 to n, or else even steps within the limits, with room at both ends.
    (low, high), whole = options.limits, options.dtype == "int64"
    step = 1.0
    if high > low and high - low < n + 1:
        step = 2.0 ** math.floor(math.log2((high - low) / (n + 1)))
    start = max(low, min(0.0, high - step * (n + 1)))
    ranks = np.arange(1, n + 1)
    plain: NDArray[Any] = start + step * ranks
    if shape == "plain":
        return plain
    draws = np.random.RandomState(n)  # Unlike Generator's, this stream is frozen.
    kind = np.finfo("float64" if whole else options.dtype)
    precise = plain - step * draws.uniform(0.05, 0.95, n) * (not whole)
    extreme = 1e300 if kind.bits == 64 else 1e30
    shapes: dict[str, Callable[[], NDArray[Any]]] = {
        "shuffled": lambda: draws.permutation(plain),
        "reversed": lambda: plain[::-1],
        "tied": lambda: plain[(ranks - 1) // 3 if n % 2 else np.minimum(ranks - 1, n // 2)],
        "constant": lambda: plain[0 * ranks],
        "zero": lambda: np.where(ranks > n - n % 3, plain, 0),
        "negative": lambda: step * (2 * ranks - 1 - (2 * n if n % 2 else n)),
        "precise": lambda: 2**53 - 1 + 2 * ranks if whole else precise,
        "close": lambda: plain if whole else plain[:1] * (1 + ranks * float(kind.eps)),
        "tiny": lambda: plain if whole else ranks * (1e-10 if n % 2 else 1 / extreme),
        "huge": lambda: ranks * (10**12 if whole or n % 2 else extreme),
        "skewed": lambda: plain[:1] + step * (n - 1) * _skew(ranks / n, n % 2 == 0),
        "mixed": lambda: draws.choice(precise - step * (n // 2) * (low < -n), n),
    }
    return np.asarray(shapes[shape]())


def _skew(shares: NDArray[Any], left: bool) -> NDArray[Any]:
    return np.asarray(1 - np.square(1 - shares) if left else np.square(shares))


class ScoreProbe(Probe):
    """A probe that passes scores of one shape."""

    def __init__(self, shape: str, scores: NDArray[Any], options: ScoreOptions) -> None:
        self.family, self.scores, self.options, self.size = shape, scores, options, len(scores)
        self.murky = shape == "mixed"

    @cached_property
    def ordered(self) -> NDArray[Any]:
        return np.sort(self.scores)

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
        """The answer as it compares with scores. The largest float accepts all that inf does."""
        if not -sys.float_info.max < answer < sys.float_info.max:
            return math.inf if answer > 0 else -math.inf
        if self.options.dtype == "int64":
            return answer
        return nearest_float(answer)

    def count(self, value: Answer, *, strict: bool = False) -> int:
        """How many scores are at most the value, or below it."""
        search = bisect.bisect_left if strict else bisect.bisect_right
        return search(range(1, self.size + 1), value, key=self.score)

    def source(self, name: str) -> str:
        if name != "scores" or self.size <= 8:
            return super().source(name)
        if self.options.dtype == "float64" and (self.scores == np.arange(self.size) + 1).all():
            return f"np.arange(1.0, {self.size + 1})"
        own = [item for item in fields(ScoreOptions) if item not in fields(Options)]
        given = {x.name: v for x in own if (v := getattr(self.options, x.name)) != x.default}
        keywords = "".join(f", {key}={literal(value)}" for key, value in given.items())
        return f"certcp.testing.probe_scores({self.family!r}, {self.size}{keywords})"


class CalibrationProbe(ScoreProbe):
    """A probe that passes scores and a level. Subclasses say what is expected in `prepare`."""

    options: CalibrationOptions

    def __init__(
        self, shape: str, scores: NDArray[Any], level: Level, options: CalibrationOptions
    ) -> None:
        super().__init__(shape, scores, options)
        self.level, self.ranks = level, level.ranks(self.size)
        self.arguments = {"scores": scores, level.name: level.given}
        self.may_refuse = max(self.ranks) > self.size
        self.murky |= len(level.readings) > 1
        self.prepare()

    def prepare(self) -> None:
        """Set `expected`."""

    @classmethod
    def build(cls, shape: str, n: int, level: Level, options: CalibrationOptions) -> Self | None:
        scores = shaped(shape, n, options)
        return None if scores is None else cls(shape, scores, level, options)

    def resized(self, size: int) -> Self | None:
        if size < self.options.min_n:
            return None
        probe = self.build(self.family, size, self.level, self.options)
        if probe and self.control:
            probe.control = self.control.resized(size)
        return probe

    @classmethod
    def every(cls, options: CalibrationOptions) -> Iterator[Self]:
        """Plain scores at each boundary, and the other shapes at a few of them."""
        common, scores_of = allowed(options, COMMON), cache(partial(shaped, options=options))
        for n, level in boundaries(options):
            if (plain := scores_of("plain", n)) is None:
                continue
            control = cls("plain", plain, level, options)
            yield control
            if control.murky and options.alphas is None:
                continue
            shapes: tuple[str, ...]
            if n and n - options.min_n in (0, 1, 2, 3, 4, 5, 6, 9, 10, 19, 20, 29):
                shapes = SHAPES if level.alpha in common[:4] + common[8:10] else ()
            elif n > options.min_n + SMALL and level.alpha in common[:1]:
                shapes = SHAPES if n in (100, 257, 1001) else ("shuffled", "mixed")
            else:
                continue
            for shape in shapes:
                scores = scores_of(shape, n)
                if scores is not None and not np.array_equal(scores, plain):
                    probe = cls(shape, scores, level, options)
                    probe.control = control
                    yield probe


S = TypeVar("S", bound=ScoreProbe)


def of_shape(*shapes: str) -> Callable[[Trial[S]], bool | None]:
    return lambda trial: trial.probe.family in shapes or None


def _rounded(trial: Trial[S]) -> bool | None:
    return (
        trial.fault is not None
        if trial.probe.family == "precise" and not trial.probe.may_refuse
        else None
    )


_ROUNDED = (
    "Scores lose digits on the way: by a narrower type, by rounding, or by arithmetic on them. "
    "Select and compare scores as they are."
)
SHAPE_SUSPECTS: list[Suspect[Any]] = [
    Suspect(
        "unsorted",
        "The answer depends on the order of the scores. Sort them, or partition at the very index "
        "that is read.",
        of_shape("shuffled", "reversed"),
    ),
    Suspect("scores-rounded", _ROUNDED, _rounded, of_shape("close", "tiny", "huge", "skewed")),
    Suspect(
        "ties",
        "Tied scores are mishandled. Each copy counts, and a score equal to the threshold is "
        "accepted.",
        of_shape("tied", "constant"),
        of_shape("zero"),
    ),
    Suspect(
        "negative-scores",
        "Negative scores are mishandled, as by abs or a floor at 0. Quantile regression has them.",
        of_shape("negative"),
    ),
    Suspect(
        "zero-scores",
        "Scores of zero are mishandled, as by a test of truth or a filter.",
        of_shape("zero"),
    ),
    Suspect(
        "tolerance",
        "Scores that are tiny or close together are taken for equal. Compare with no tolerance.",
        of_shape("tiny", "close"),
    ),
    Suspect(
        "huge-scores",
        "Huge scores are mishandled, as by a cap or a finite stand-in for inf.",
        of_shape("huge"),
    ),
    Suspect("scores-rounded", _ROUNDED, of_shape("precise")),
]
"""What it means when plain scores pass and another shape fails."""
