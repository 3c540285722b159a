"""Right and faulty code for the checks other than the threshold's."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
from scipy.stats import binom, norm

import certcp
from tests import oracles
from tests.testing.zoo import CONSERVATIVE, FAULTY, INVALID, guarded, rank, right

EXACT = "exact"
FORTY = {"min_n": 39, "max_n": 39, "alphas": 0.2}
ORDERS, FEW = {"orders": (1, 2, 3)}, {"max_n": 9}
RAPS = {"score_type": "raps", "penalty": 0.01, "k_reg": 2}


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


def no_root(*arguments):
    return split(*arguments, threshold=lambda s, a: right(s**2, a))


def scale_forgotten(X_train, y_train, *arguments):
    return split(X_train, y_train, *arguments, threshold=lambda s, a: right(s / y_train.std(), a))


def classify(X_train, y_train, X_cal, y_cal, x_new, alpha, accept=np.less_equal):
    weights = np.linalg.solve(
        X_train.T @ X_train + np.eye(X_train.shape[1]) / 100,
        X_train.T @ np.eye(y_train.max() + 1)[y_train],
    )

    def scores(X):
        odds = np.exp(X @ weights)
        return 1 - odds / odds.sum(1, keepdims=True)

    return accept(scores(x_new)[0], right(own(scores(X_cal), y_cal), alpha))


def for_each_class(threshold):
    return lambda s, y, classes, alpha: [threshold(s[y == x], alpha) for x in range(classes)]


def own(p, labels):
    return p[np.arange(len(p)), labels]


def running_sum(p, labels):
    order = np.argsort(-p)
    return own(np.take_along_axis(p, order, 1).cumsum(1), own(order.argsort(), labels))


def raps(p, labels, u, free=2):
    ranks = own(np.argsort(-p).argsort(), labels) + 1
    return running_sum(p, labels) - (1 - u) * own(p, labels) + 0.01 * np.maximum(ranks - free, 0)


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
    ("label_set", "sorted"): (lambda s, x, a: np.sort(x) <= right(s, a), INVALID, "label-order"),
    ("label_set", "first-hundred"): (
        lambda s, x, a: np.flatnonzero(x <= right(s, a))[:100],
        INVALID,
        "too-low",
    ),
    ("label_set", "never-empty"): (
        lambda s, x, a: (x <= right(s, a)) | (np.arange(len(x)) == x.argmin()),
        CONSERVATIVE,
        "never-empty",
    ),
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
    ("procedure", "shortest"): (signed(shortest), INVALID, "selection", FORTY),
    ("procedure", "quantile"): (
        with_threshold(lambda s, a: np.quantile(s, 1 - a)),
        INVALID,
        "undercoverage too-high",
        {"max_n": 9},
    ),
    ("procedure", "wide"): (with_threshold(lambda s, a: right(s, a / 2)), CONSERVATIVE, "too-high"),
    ("procedure", "no-root"): (no_root, INVALID, "units", {"max_n": 9}),
    ("procedure", "scale-forgotten"): (scale_forgotten, INVALID, "units", {"max_n": 9}),
    ("procedure", "clipped"): (
        lambda *x: np.maximum(split(*x), 0),
        INVALID,
        "origin",
        {"max_n": 9},
    ),
    ("procedure", "sixteen-bits"): (
        with_threshold(FAULTY["sixteen-bits"][0]),
        INVALID,
        "undercoverage",
    ),
    ("class_procedure", "softmax"): (classify, EXACT, ""),
    ("class_procedure", "labels"): (lambda *x: np.flatnonzero(classify(*x)), EXACT, "", FEW),
    ("class_procedure", "everything"): (
        lambda *x: classify(*x) | True,
        CONSERVATIVE,
        "too-high",
        FEW,
    ),
    ("class_procedure", "fitted-on-all"): (
        lambda X0, y0, X, y, *x: classify(np.r_[X0, X], np.r_[y0, y], X, y, *x),
        INVALID,
        "training-data",
        FEW,
    ),
    ("class_procedure", "strict"): (
        lambda *x: classify(*x, accept=np.less),
        INVALID,
        "undercoverage",
    ),
    ("class_procedure", "hundred-labels"): (
        lambda *x: np.flatnonzero(classify(*x))[:100],
        INVALID,
        "undercoverage",
        FEW | {"features": 4},
    ),
    ("class_thresholds", "masks"): (for_each_class(right), EXACT, ""),
    ("class_thresholds", "mapping"): (
        lambda *x: dict(enumerate(for_each_class(right)(*x))),
        EXACT,
        "",
        FEW,
    ),
    ("class_thresholds", "pooled"): (lambda s, y, K, a: [right(s, a)] * K, INVALID, "pooled", FEW),
    ("class_thresholds", "zero-if-empty"): (
        for_each_class(FAULTY["zero-if-empty"][0]),
        INVALID,
        "empty",
        FEW,
    ),
    ("class_thresholds", "present-only"): (
        lambda s, y, K, a: [right(s[y == x], a) for x in np.unique(y)],
        INVALID,
        "unreadable",
        FEW,
    ),
    ("class_scores", "running-sum"): (running_sum, EXACT, ""),
    ("class_scores", "ties-together"): (
        lambda p, y: (p * (p >= own(p, y)[:, None])).sum(1),
        EXACT,
        "",
    ),
    ("class_scores", "raps"): (raps, EXACT, "", RAPS | {"randomised": True}),
    ("class_scores", "raps-from-zero"): (
        lambda p, y: raps(p, y, 1, 3),
        INVALID,
        "off-by-one",
        RAPS,
    ),
    ("class_scores", "before"): (
        lambda p, y: running_sum(p, y) - own(p, y),
        INVALID,
        "own-class-left-out",
    ),
    ("class_scores", "by-label"): (
        lambda p, y: own(np.cumsum(-np.sort(-p), 1), y),
        INVALID,
        "label-order",
    ),
    ("class_scores", "float32"): (
        lambda p, y: np.float32(running_sum(p, y)),
        INVALID,
        "scores-rounded",
    ),
    ("weighted_p_value", "floats"): (
        lambda s, w, x, t: (w @ (s >= x) + t) / (w.sum() + t),
        EXACT,
        "",
    ),
    ("weighted_p_value", "strict"): (
        lambda s, w, x, t: (w @ (s > x) + t) / (w.sum() + t),
        INVALID,
        "ties",
        FEW,
    ),
    ("weighted_p_value", "share"): (
        lambda s, w, x, t: w @ (s >= x) / w.sum(),
        INVALID,
        "no-test-weight",
        FEW,
    ),
    ("procedure", "unseeded"): (unseeded, INVALID, "random"),
}
