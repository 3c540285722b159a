"""Threshold functions as people write them: right ones, and faulty ones with their diagnoses."""

import bisect
import heapq
import math
import random
import sys
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polars as pl

import certcp

INVALID, CONSERVATIVE = "invalid", "conservative"


def rank(n, alpha):
    return math.ceil((n + 1) * (1 - Fraction(str(alpha))))


def pick(scores, k):
    return np.sort(scores)[k - 1] if k <= len(scores) else np.inf


def right(scores, alpha):
    return pick(scores, rank(len(scores), alpha))


def ranked(formula):
    return lambda scores, alpha: pick(scores, max(formula(len(scores), alpha), 1))


def guarded(fn):
    """`fn` where a finite threshold exists, and inf elsewhere."""
    return lambda s, alpha: fn(s, alpha) if rank(len(s), alpha) <= len(s) else np.inf


def by_heap_or_error(scores, alpha):
    misses = int((len(scores) + 1) * Decimal(repr(alpha)))
    if not misses:
        raise ValueError("too few scores")
    return heapq.nlargest(misses, scores.tolist())[-1]


def by_p_values_or_none(scores, alpha):
    ordered, level = sorted(scores.tolist()), Fraction(repr(alpha))
    allowed = level.numerator * (len(ordered) + 1)
    for score in ordered:
        if (len(ordered) - bisect.bisect_right(ordered, score) + 1) * level.denominator <= allowed:
            return score
    return None


def in_place_with_warning(scores, alpha):
    scores.sort()
    k = rank(len(scores), alpha)
    if k > len(scores):
        warnings.warn("too few scores", stacklevel=2)
        return np.array([np.inf])
    return scores[k - 1 : k]


def by_partition(scores, alpha):
    k = rank(len(scores), alpha)
    return np.array(np.partition(np.append(scores, np.inf), k - 1)[k - 1])


RIGHT = {
    "certcp": certcp.threshold,
    "fractions": right,
    "heap-or-error": by_heap_or_error,
    "p-values-or-none": by_p_values_or_none,
    "in-place-with-warning": in_place_with_warning,
    "partition": by_partition,
    "index-error": lambda s, a: float(sorted(s)[rank(len(s), a) - 1]),
    "data-frame": lambda s, a: pl.DataFrame([right(s, a)]),
    "decimal": lambda s, a: Decimal(str(right(s, a))),
    "random-order": lambda s, a: right(np.random.default_rng().permutation(s), a),
}


# Right at every level of six decimal places, and one rank too low at some finer ones.
GUARDED = {
    "nudged-float": ranked(lambda n, a: math.ceil((n + 1) * (1 - a) - 1e-9)),
    "rounded-float": ranked(lambda n, a: math.ceil(round((n + 1) * (1 - a), 9))),
    "nudged-level": ranked(lambda n, a: math.ceil((n + 1) * (1 - a - 2e-15))),
    "fourteen-place-level": lambda s, a: right(s, round(a, 14)),
    "nearest-fraction": lambda s, a: right(s, Fraction(a).limit_denominator(10**6)),
}


def cached(key):
    memory = {}
    return lambda scores, alpha: memory.setdefault(key(scores, alpha), right(scores, alpha))


def randomised(scores, alpha, draws=random.Random(0)):  # noqa: B008
    return pick(scores, max(math.floor((len(scores) + 1) * (1 - alpha) + draws.random()), 1))


def refusing(condition):
    def fn(scores, alpha):
        if condition(scores, alpha):
            raise ValueError("not supported")
        return right(scores, alpha)

    return fn


@np.errstate(all="ignore")
def trimmed(scores, alpha):
    spread = scores.std() if len(scores) else 0
    return right(scores[~(abs(scores - scores.mean()) > 4 * spread)] if spread else scores, alpha)


@np.errstate(all="ignore")
def winsorised(scores, alpha):
    low, high = np.percentile(scores, [25, 75]) if len(scores) > 50 else (0, np.inf)
    return right(np.fmin(scores, high + 1000 * (high - low)) if high > low else scores, alpha)


def quantile(method):
    return lambda scores, alpha: np.quantile(scores, 1 - alpha, method=method)


def at_level(method):
    return guarded(lambda s, a: np.quantile(s, rank(len(s), a) / len(s), method=method))


# name: (function, verdict, every kind that must be found)
FAULTY = {
    "float-product": (
        ranked(lambda n, a: math.ceil((n + 1) * (1 - a))),
        CONSERVATIVE,
        "float-rounding",
    ),
    "float-misses": (ranked(lambda n, a: n + 1 - int((n + 1) * a)), CONSERVATIVE, "float-rounding"),
    "computed-level": (lambda s, a: right(s, 1 - (1 - a)), CONSERVATIVE, "float-rounding"),
    "binary-level": (
        ranked(lambda n, a: math.ceil((n + 1) * (1 - Fraction(a)))),
        CONSERVATIVE,
        "binary-level",
    ),
    "floor-plus-one": (
        ranked(lambda n, a: int((n + 1) * (1 - Fraction(str(a)))) + 1),
        CONSERVATIVE,
        "boundary",
    ),
    "level-higher": (at_level("higher"), CONSERVATIVE, "rank-to-level"),
    "level-linear": (at_level("linear"), CONSERVATIVE, "rank-to-level"),
    "quantile-linear": (quantile("linear"), INVALID, "no-correction clamped-rank"),
    "quantile-higher": (quantile("higher"), INVALID, "no-correction clamped-rank"),
    "quantile-lower": (quantile("lower"), INVALID, "no-correction clamped-rank"),
    "quantile-inverted": (quantile("inverted_cdf"), INVALID, "no-correction clamped-rank"),
    "quantile-weibull": (guarded(quantile("weibull")), INVALID, "interpolation"),
    "clamped": (lambda s, a: np.sort(s)[min(rank(len(s), a), len(s)) - 1], INVALID, "clamped-rank"),
    "big-sentinel": (
        lambda s, a: right(s, a) if rank(len(s), a) <= len(s) else 1e9,
        INVALID,
        "clamped-rank empty",
    ),
    "zero-if-empty": (lambda s, a: right(s, a) if len(s) else 0.0, INVALID, "empty"),
    "nan-if-infeasible": (
        lambda s, a: right(s, a) if rank(len(s), a) <= len(s) else np.nan,
        INVALID,
        "nan",
    ),
    "wraps-at-n": (
        guarded(lambda s, a: pick(s, rank(len(s), a) % len(s) or 1)),
        INVALID,
        "index-wraps",
    ),
    "wraps-past-n": (
        lambda s, a: np.sort(s)[(rank(len(s), a) - 1) % len(s)],
        INVALID,
        "index-wraps clamped-rank",
    ),
    "wrong-tail": (guarded(lambda s, a: np.quantile(s, a)), INVALID, "wrong-tail"),
    "descending": (
        guarded(lambda s, a: np.sort(s)[::-1][rank(len(s), a) - 1]),
        INVALID,
        "wrong-tail",
    ),
    "unsorted": (guarded(lambda s, a: s[rank(len(s), a) - 1]), INVALID, "unsorted"),
    "one-low": (guarded(ranked(lambda n, a: rank(n, a) - 1)), INVALID, "off-by-one"),
    "index-k": (lambda s, a: np.sort(s)[rank(len(s), a)], CONSERVATIVE, "off-by-one"),
    "one-high": (ranked(lambda n, a: rank(n, a) + 1), CONSERVATIVE, "off-by-one"),
    "floor": (guarded(ranked(lambda n, a: int((n + 1) * (1 - a)))), INVALID, "rank-rounded-down"),
    "nearest": (
        guarded(ranked(lambda n, a: round((n + 1) * (1 - a)))),
        INVALID,
        "rank-rounded-down",
    ),
    "percent-level": (
        lambda s, a: right(s, min(round(a, 2), 0.99)),
        INVALID,
        "level-rounded",
    ),
    "four-places": (lambda s, a: right(s, round(a, 4)), INVALID, "level-rounded"),
    "loose-nudge": (
        ranked(lambda n, a: math.ceil((n + 1) * (1 - a) - 1e-4)),
        INVALID,
        "level-rounded",
    ),
    "float32-level": (
        lambda s, a: right(s, float(np.float32(a))),
        INVALID,
        "float-rounding level-rounded",
    ),
    "feasible-refused": (refusing(lambda s, a: len(s) < 1 / a), CONSERVATIVE, "refused"),
    "negative-refused": (refusing(lambda s, a: (s < 0).any()), CONSERVATIVE, "refused-scores"),
    "always-refused": (refusing(lambda s, a: True), INVALID, "no-answer"),
    "tolerance-added": (lambda s, a: right(s, a) + 1e-8, CONSERVATIVE, "tolerance"),
    "one-ulp-low": (guarded(lambda s, a: np.nextafter(right(s, a), -np.inf)), INVALID, "tolerance"),
    "float32-scores": (lambda s, a: right(s.astype(np.float32), a), INVALID, "scores-rounded"),
    "twelve-places": (lambda s, a: round(float(right(s, a)), 12), INVALID, "scores-rounded"),
    "unique": (lambda s, a: right(np.unique(s), a), INVALID, "ties"),
    "absolute": (lambda s, a: right(np.abs(s), a), CONSERVATIVE, "negative-scores"),
    "zeros-dropped": (lambda s, a: right(s, a) or np.inf, CONSERVATIVE, "zero-scores"),
    "capped": (lambda s, a: right(np.minimum(s, 1e9), a), INVALID, "huge-scores"),
    "largest-float": (
        lambda s, a: min(right(s, a), sys.float_info.max),
        INVALID,
        "infinite-scores",
    ),
    "infinite-dropped": (lambda s, a: right(s[np.isfinite(s)], a), INVALID, "infinite-scores"),
    "level-floor": (lambda s, a: right(s, max(a, 1e-4)), INVALID, "level-clipped"),
    "sixteen-bits": (guarded(ranked(lambda n, a: rank(n, a) % 2**16)), INVALID, "large-n"),
    "trimmed": (trimmed, INVALID, "outliers-dropped"),
    "winsorised": (winsorised, INVALID, "too-low"),
    "first-thousand": (guarded(lambda s, a: right(s[:1000], a)), INVALID, "large-n"),
    "cached-by-size": (cached(lambda s, a: (len(s), a)), INVALID, "stale"),
    "randomised": (randomised, INVALID, "random"),
    "pair": (lambda s, a: (0, right(s, a)), INVALID, "unreadable"),
}
