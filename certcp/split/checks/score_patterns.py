"""Calibration scores in the shapes that expose faults, and what each shape exposes."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.inputs.numbers import count
from certcp.testing.model import FaultPattern, Trial, of_family
from certcp.testing.options import DataOptions, Options, flag, option, real
from certcp.testing.values import literal

SHAPES = (
    *("shuffled", "reversed", "tied", "constant", "zero", "negative"),
    *("precise", "close", "tiny", "huge", "skewed", "infinite", "mixed"),
)
_DTYPES = ("float64", "float32", "int64")


def _dtype(value: Any, name: str) -> str:
    for known in _DTYPES:
        if value in (known, np.dtype(known), np.dtype(known).type):
            return known
    raise InputError(f"{name}={brief(value)} is not offered; pass one of {', '.join(_DTYPES)}")


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(DataOptions):
    """For code that takes scores."""

    min_score: float | None = option(None, real, "Pass no score below this, such as 0.")
    max_score: float | None = option(None, real, "Pass no score above this, such as 1.")
    distinct: bool = flag("Pass no tied scores.")
    presorted: bool = flag("Pass scores in ascending order only.")
    dtype: str = option("float64", _dtype, "Type of the scores: float64, float32 or int64.")
    infinite: bool = flag("Pass infinite scores too.")

    @property
    def limits(self) -> tuple[float, float]:
        return (
            -math.inf if self.min_score is None else self.min_score,
            math.inf if self.max_score is None else self.max_score,
        )


class Sample(NamedTuple):
    """Scores of one shape, which many probes may share."""

    shape: str
    scores: NDArray[Any]
    ordered: NDArray[Any]
    options: ScoreOptions

    def source(self) -> str:
        """Python code for the scores."""
        n, options = len(self.scores), self.options
        if n <= 8 or self.shape not in ("plain", *SHAPES):
            return literal(self.scores)
        if options.dtype == "float64" and (self.scores == np.arange(n) + 1).all():
            return f"np.arange(1.0, {n + 1})"
        own = [item for item in fields(ScoreOptions) if item not in fields(Options)]
        given = {x.name: v for x in own if (v := getattr(options, x.name)) != x.default}
        keywords = "".join(f", {key}={literal(value)}" for key, value in given.items())
        return f"certcp.testing.probe_scores({self.shape!r}, {n}{keywords})"


def probe_scores(shape: str, n: int, **options: Any) -> NDArray[Any]:
    """The scores of a probe, for counterexamples that are too long to write out."""
    known = shape in ("plain", *SHAPES)
    sample = shaped(shape, count(n, "n"), ScoreOptions.read(options)) if known else None
    if sample is None:
        raise InputError(f"no probe has {brief(shape)} scores; copy the call from a finding")
    return sample.scores


def samples(n: int, shapes: Iterable[str], options: ScoreOptions) -> list[Sample]:
    """n plain scores, then each of these shapes that differs from them and that the code takes."""
    if (plain := shaped("plain", n, options)) is None:
        raise InputError(f"min_score and max_score leave no room for {n} scores; widen them")
    others = (shaped(shape, n, options) for shape in shapes)
    return [plain, *(x for x in others if x and not np.array_equal(x.scores, plain.scores))]


def shaped(shape: str, n: int, options: ScoreOptions) -> Sample | None:
    """n scores of this shape, or None if the code does not take such scores."""
    if shape == "infinite" and not options.infinite:
        return None
    low, high = options.limits
    with np.errstate(all="ignore"):
        scores = _values(shape, n, options).astype(options.dtype)
    ordered = np.sort(scores)
    if n and not low <= ordered[0].item() <= ordered[-1].item() <= high:
        return None
    if (options.distinct or shape == "plain") and (ordered[1:] == ordered[:-1]).any():
        return None
    return Sample(shape, ordered if options.presorted else scores, ordered, options)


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
        "infinite": lambda: plain if whole else _unbounded(plain, low),
        "mixed": lambda: draws.choice(precise - step * (n // 2) * (low < -n), n),
    }
    return np.asarray(shapes[shape]())


def _unbounded(plain: NDArray[Any], low: float) -> NDArray[Any]:
    """The largest third become inf. At some sizes the smallest becomes -inf, if that is taken."""
    scores, n = plain.copy(), len(plain)
    scores[: n % 3 == 0 and low == -math.inf] = -math.inf
    scores[2 * n // 3 :] = math.inf
    return scores


def _skew(shares: NDArray[Any], left: bool) -> NDArray[Any]:
    return np.asarray(1 - np.square(1 - shares) if left else np.square(shares))


def _rounded(trial: Trial[Any]) -> bool | None:
    return (
        trial.fault is not None
        if trial.probe.family == "precise" and not trial.probe.may_refuse
        else None
    )


_ROUNDED = (
    "Scores lose digits on the way: by a narrower type, by rounding, or by arithmetic on them. "
    "Select and compare scores as they are."
)
SHAPE_PATTERNS: list[FaultPattern] = [
    FaultPattern(
        "unsorted",
        "The answer depends on the order of the scores. Sort them, or partition at the very index "
        "that is read.",
        of_family("shuffled", "reversed"),
    ),
    FaultPattern(
        "scores-rounded", _ROUNDED, _rounded, of_family("close", "tiny", "huge", "skewed")
    ),
    FaultPattern(
        "ties",
        "Tied scores are mishandled. Each copy counts, and a score equal to the threshold is "
        "accepted.",
        of_family("tied", "constant"),
        of_family("zero", "infinite"),
    ),
    FaultPattern(
        "negative-scores",
        "Negative scores are mishandled, as by abs or a floor at 0. Quantile regression has them.",
        of_family("negative"),
        of_family("infinite"),
    ),
    FaultPattern(
        "zero-scores",
        "Scores of zero are mishandled, as by a test of truth or a filter.",
        of_family("zero"),
    ),
    FaultPattern(
        "tolerance",
        "Scores that are tiny or close together are taken for equal. Compare with no tolerance.",
        of_family("tiny", "close"),
    ),
    FaultPattern(
        "huge-scores",
        "Huge scores are mishandled, as by a cap or a finite stand-in for inf.",
        of_family("huge"),
        of_family("infinite"),
    ),
    FaultPattern("scores-rounded", _ROUNDED, of_family("precise")),
    FaultPattern(
        "infinite-scores",
        "Infinite scores, as from -log(0), are dropped, replaced or subtracted. Count them like "
        "any others, or raise.",
        of_family("infinite"),
        also_sees="nan",
    ),
]
"""What it means when plain scores pass and another shape fails."""
