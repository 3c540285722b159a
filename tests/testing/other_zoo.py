"""Right and faulty code for the checks other than the threshold's."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
from scipy.stats import binom, norm

import certcp
from tests import oracles
from tests.testing.zoo import CONSERVATIVE, INVALID, guarded, rank, right

EXACT = "exact"
ORDERS = {"orders": (1, 2, 3)}


def decimal(level):
    return Fraction(str(level))


def score(scores, k):
    return np.concatenate([[-np.inf], np.sort(scores), [np.inf]])[k]


def equal_tails(scores, alpha):
    r = (len(scores) + 1) * decimal(alpha) // 2
    return score(scores, r), score(scores, len(scores) + 1 - r)


def float_tails(scores, alpha):
    n = len(scores)
    return score(scores, [math.floor((n + 1) * alpha / 2), math.ceil((n + 1) * (1 - alpha / 2))])


def shortest(scores, alpha):
    k, padded = rank(len(scores), alpha), score(scores, slice(None))
    r = np.argmin(padded[k:] - padded[:-k])
    return padded[r], padded[r + k]


def p_values(scores, labels):
    return [Fraction(1 + int((scores >= x).sum()), len(scores) + 1) for x in labels]


def smoothed(weigh):
    return lambda s, x, tau: ((s > x).sum() + weigh((s == x).sum(), tau)) / (len(s) + 1)


def fit(X, y):
    weights = np.linalg.pinv(X) @ (y - y.mean())
    return lambda rows: rows @ weights + y.mean()


def split(X_train, y_train, X_cal, y_cal, x_new, alpha, threshold=right):
    model = fit(X_train, y_train)
    q = threshold(np.abs(y_cal - model(X_cal)), alpha)
    return model(x_new) - q, model(x_new) + q


def signed(ends):
    def procedure(X_train, y_train, X_cal, y_cal, x_new, alpha):
        model = fit(X_train, y_train)
        return model(x_new) + np.array(ends(y_cal - model(X_cal), alpha))

    return procedure


def with_threshold(threshold):
    return lambda *arguments: split(*arguments, threshold=threshold)


def fitted_on_all(X_train, y_train, X_cal, y_cal, x_new, alpha):
    return split(np.vstack([X_train, X_cal]), np.r_[y_train, y_cal], X_cal, y_cal, x_new, alpha)


def scored_on_training(X_train, y_train, X_cal, y_cal, x_new, alpha):
    return split(X_train, y_train, X_train, y_train, x_new, alpha)


def as_set(X_train, y_train, X_cal, y_cal, x_new, alpha):
    return certcp.interval(0, certcp.threshold(np.abs(y_cal), alpha))


def halves(X, y, x_new, alpha):
    q = right(np.abs(y[2:] - y[:2].mean()), alpha)
    return y[:2].mean() - q, y[:2].mean() + q


def sorted_halves(X, y, x_new, alpha):
    return halves(X, np.sort(y)[[1, 2, 1, 2, 3]], x_new, alpha)


def unseeded(*arguments, draws=np.random.default_rng(0)):  # noqa: B008
    return np.array(split(*arguments)) * draws.uniform(0.1, 10)


# (check, name): (function, verdict, every kind that must be found, options)
CASES = {
    ("rank", "certcp"): (certcp.rank, EXACT, ""),
    ("rank", "fractions"): (rank, EXACT, ""),
    ("rank", "floats"): (lambda n, a: np.ceil((n + 1) * (1 - a)), INVALID, "float-rounding"),
    ("rank", "clamped"): (lambda n, a: min(rank(n, a), n), INVALID, "clamped-rank"),
    ("pac_rank", "certcp"): (certcp.rank, EXACT, ""),
    ("pac_rank", "oracle"): (
        lambda n, a, d: oracles.rank(n, decimal(a), decimal(d)),
        EXACT,
        "",
        {"max_n": 200},
    ),
    ("pac_rank", "quantile"): (
        lambda n, a, d: binom._ppf(1 - d, n, 1 - a) + 1,
        CONSERVATIVE,
        "tail-equals-delta tiny-delta",
    ),
    ("pac_rank", "marginal"): (lambda n, a, d: rank(n, a), INVALID, "delta-ignored"),
    ("pac_rank", "one-low"): (lambda n, a, d: certcp.rank(n, a, d) - 1, INVALID, "off-by-one"),
    ("pac_rank", "clamped"): (
        lambda n, a, d: min(certcp.rank(n, a, d), n),
        INVALID,
        "clamped-rank",
    ),
    ("pac_rank", "other-tail"): (
        lambda n, a, d: certcp.rank(n, a, 1 - decimal(d)),
        INVALID,
        "wrong-tail",
    ),
    ("pac_rank", "hoeffding"): (
        lambda n, a, d: math.ceil(n * (1 - a) + math.sqrt(-n * math.log(d) / 2)) + 1,
        CONSERVATIVE,
        "approximation",
    ),
    ("pac_rank", "normal"): (
        lambda n, a, d: math.ceil(n * (1 - a) + norm._isf(d) * math.sqrt(n * a * (1 - a))),
        INVALID,
        "approximation",
    ),
    ("min_size", "fractions"): (lambda a: math.ceil(1 / decimal(a)) - 1, EXACT, ""),
    ("min_size", "certcp"): (lambda a, m: certcp.min_size(a, order=m), EXACT, "", ORDERS),
    ("min_size", "one-over"): (lambda a: math.ceil(1 / a), CONSERVATIVE, "off-by-one"),
    ("min_size", "floor"): (lambda a: 1 // decimal(a), CONSERVATIVE, "boundary"),
    ("min_size", "rounded-down"): (lambda a: 1 // decimal(a) - 1, INVALID, "rounded-down"),
    ("min_size", "one-sided"): (lambda a, m: certcp.min_size(a), INVALID, "order-ignored", ORDERS),
    ("pac_size", "certcp"): (lambda a, d, m: certcp.min_size(a, d, order=m), EXACT, "", ORDERS),
    ("pac_size", "oracle"): (
        lambda a, d: oracles.min_size(decimal(a), decimal(d)),
        EXACT,
        "",
        {"max_n": 100},
    ),
    ("pac_size", "logarithms"): (
        lambda a, d: math.ceil(math.log(d) / math.log(1 - a)),
        INVALID,
        "tail-equals-delta tiny-alpha",
    ),
    ("p_value", "certcp"): (certcp.p_value, EXACT, ""),
    ("p_value", "complement"): (lambda s, x: 1 - (s < x).sum() / (len(s) + 1), EXACT, ""),
    ("p_value", "float32"): (lambda s, x: np.float32(certcp.p_value(s, x)), EXACT, ""),
    ("p_value", "share"): (lambda s, x: np.mean(s >= x) if len(s) else 1, INVALID, "no-correction"),
    ("p_value", "strict"): (lambda s, x: (1 + (s > x).sum()) / (len(s) + 1), INVALID, "ties"),
    ("p_value", "smaller"): (lambda s, x: certcp.p_value(-s, -x), INVALID, "wrong-tail"),
    ("p_value", "rounded"): (lambda s, x: round(certcp.p_value(s, x), 4), INVALID, "p-rounded"),
    ("p_value", "tolerance"): (lambda s, x: certcp.p_value(s, x - 1e-8), CONSERVATIVE, "tolerance"),
    ("p_value", "unsorted"): (
        lambda s, x: 1 - np.searchsorted(s, x) / (len(s) + 1),
        INVALID,
        "unsorted",
    ),
    ("smoothed_p_value", "certcp"): (lambda s, x, t: certcp.p_value(s, x, tau=t), EXACT, ""),
    ("smoothed_p_value", "floats"): (smoothed(lambda tied, t: t * (tied + 1)), EXACT, ""),
    ("smoothed_p_value", "own-left-out"): (
        smoothed(lambda tied, t: t * tied),
        INVALID,
        "no-correction",
    ),
    ("smoothed_p_value", "own-whole"): (
        smoothed(lambda tied, t: t * tied + 1),
        CONSERVATIVE,
        "not-smoothed",
    ),
    ("smoothed_p_value", "ties-left-out"): (smoothed(lambda tied, t: t), INVALID, "ties"),
    ("two_sided", "certcp"): (certcp.two_sided_thresholds, EXACT, ""),
    ("two_sided", "equal-tails"): (equal_tails, EXACT, ""),
    ("two_sided", "floats"): (float_tails, CONSERVATIVE, "float-rounding"),
    ("two_sided", "not-split"): (
        lambda s, a: (-right(-s, a), right(s, a)),
        INVALID,
        "alpha-not-split",
    ),
    ("two_sided", "quantiles"): (
        lambda s, a: np.quantile(s, [a / 2, 1 - a / 2]),
        INVALID,
        "clamped-rank interpolation",
    ),
    ("two_sided", "clipped"): (
        lambda s, a: np.clip(equal_tails(s, a), s.min(), s.max()),
        INVALID,
        "clamped-rank",
    ),
    ("two_sided", "shortest"): (shortest, INVALID, "selection"),
    ("label_set", "certcp"): (
        lambda s, x, a: certcp.label_set(x, certcp.threshold(s, a)),
        EXACT,
        "",
    ),
    ("label_set", "mask"): (lambda s, x, a: (x <= right(s, a)).astype(int), EXACT, ""),
    ("label_set", "strict"): (lambda s, x, a: x < right(s, a), INVALID, "strict-rule"),
    ("label_set", "tolerance"): (
        lambda s, x, a: x <= right(s, a) + 1e-8,
        CONSERVATIVE,
        "tolerance",
    ),
    ("label_set", "p-equal-accepted"): (
        lambda s, x, a: [p >= decimal(a) for p in p_values(s, x)],
        CONSERVATIVE,
        "boundary",
        {"max_n": 12},
    ),
    ("procedure", "split"): (split, EXACT, ""),
    ("procedure", "signed"): (signed(equal_tails), EXACT, ""),
    ("procedure", "series"): (lambda *x: pd.Series(np.ravel(split(*x))), EXACT, "", {"max_n": 5}),
    ("procedure", "mapping"): (lambda *x: dict(enumerate(split(*x))), INVALID, "unreadable"),
    ("procedure", "set"): (as_set, EXACT, ""),
    ("procedure", "halves"): (halves, EXACT, "", {"splits": True}),
    ("procedure", "sorted-halves"): (sorted_halves, INVALID, "undercoverage", {"splits": True}),
    ("procedure", "fitted-on-all"): (fitted_on_all, INVALID, "training-data", {"max_n": 19}),
    ("procedure", "scored-on-training"): (scored_on_training, INVALID, "training-data"),
    ("procedure", "unsorted"): (
        with_threshold(guarded(lambda s, a: s[rank(len(s), a) - 1])),
        INVALID,
        "row-order",
        {"alphas": 0.4, "max_n": 4},
    ),
    ("procedure", "shortest"): (signed(shortest), INVALID, "selection"),
    ("procedure", "quantile"): (
        with_threshold(lambda s, a: np.quantile(s, 1 - a)),
        INVALID,
        "undercoverage",
        {"max_n": 9},
    ),
    ("procedure", "wide"): (with_threshold(lambda s, a: right(s, a / 2)), CONSERVATIVE, "too-high"),
    ("procedure", "unseeded"): (unseeded, INVALID, "random"),
}
