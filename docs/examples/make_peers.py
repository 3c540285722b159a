"""Check other libraries' conformal code, and write docs/peers.md.

Run ``python docs/examples/make_peers.py`` with the extra ``dev`` and the libraries of
more_peers.py. Each is reached through its public interface, with a model that predicts 0 so that
the scores pass unchanged.
"""

import math
from importlib.metadata import version
from pathlib import Path

import numpy as np
from crepes import ConformalClassifier, ConformalRegressor
from mapie.classification import SplitConformalClassifier
from mapie.conformity_scores import AbsoluteConformityScore
from mapie.regression import SplitConformalRegressor
from scipy.stats import binom
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

from certcp import testing

ZERO = DummyRegressor(strategy="constant", constant=0.0).fit([[0]], [0])
RESIDUALS = {"confidence": True, "min_score": 0, "min_n": 1}


class Echo(ClassifierMixin, BaseEstimator):
    """Two classes, of which the first has the probability 1 - x, and so the score x."""

    def fit(self, X, y):
        self.classes_, self.n_features_in_ = np.arange(2), 1
        return self

    def predict_proba(self, X):
        return np.hstack([1 - X, X])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def mapie_interval(model, X, y, x_new, confidence, *, signed=False, **settings):
    score = AbsoluteConformityScore(sym=not signed)
    regressor = SplitConformalRegressor(model, confidence, conformity_score=score)
    regressor.conformalize(X, y)
    return regressor.predict_interval(x_new, **settings)[1].ravel()


def mapie_threshold(scores, confidence):
    return mapie_interval(ZERO, np.zeros((len(scores), 1)), scores, [[0]], confidence)[1]


def mapie_signed(scores, confidence):
    return mapie_interval(ZERO, np.zeros((len(scores), 1)), scores, [[0]], confidence, signed=True)


def mapie_procedure(X_train, y_train, X_cal, y_cal, x_new, confidence):
    model = LinearRegression().fit(X_train, y_train)
    return mapie_interval(model, X_cal, y_cal, x_new, confidence)


def mapie_shortest(X_train, y_train, X_cal, y_cal, x_new, confidence, **settings):
    settings.update(signed=True, minimize_interval_width=True)
    return mapie_interval(ZERO, X_cal, y_cal, x_new, confidence, **settings)


def mapie_shortest_unbounded(*arguments):
    return mapie_shortest(*arguments, allow_infinite_bounds=True)


def mapie_labels(scores, label_scores, confidence):
    classifier = SplitConformalClassifier(Echo().fit(None, None), confidence)
    classifier.conformalize(scores[:, None], np.zeros(len(scores), int))
    return classifier.predict_set(label_scores[:, None])[1][:, 0, 0]


def crepes_threshold(scores, confidence):
    return ConformalRegressor().fit(scores).predict_int(np.zeros(1), confidence=confidence)[0, 1]


def crepes_p_value(scores, score):
    return ConformalClassifier().fit(scores).predict_p(np.array([[score]]), smoothing=False)


def crepes_labels(scores, label_scores, confidence):
    classifier = ConformalClassifier().fit(scores)
    return classifier.predict_set(label_scores[None, :], confidence=confidence, smoothing=False)


def plain_quantile(scores, alpha):
    return np.quantile(scores, 1 - alpha)


def corrected_quantile(scores, alpha):
    n = len(scores)
    return np.quantile(scores, np.ceil((n + 1) * (1 - alpha)) / n, method="higher")


def capped_quantile(scores, alpha):
    n = len(scores)
    return np.quantile(scores, min(np.ceil((n + 1) * (1 - alpha)) / n, 1), method="higher")


def padded_quantile(scores, alpha):
    return np.quantile(np.append(scores, np.inf), 1 - alpha, method="inverted_cdf")


def sorted_index(scores, alpha):
    k = math.ceil((len(scores) + 1) * (1 - alpha))
    return np.sort(scores)[k - 1] if k <= len(scores) else np.inf


def binomial_ppf(n, alpha, delta):
    return binom.ppf(1 - delta, n, 1 - alpha) + 1


def binomial_isf(n, alpha, delta):
    return binom.isf(delta, n, 1 - alpha) + 1


# (title, check, function, options)
PEERS = [
    ("MAPIE regressor", "threshold", mapie_threshold, RESIDUALS),
    ("MAPIE regressor, whole procedure", "procedure", mapie_procedure, {"confidence": True}),
    ("MAPIE regressor, `sym=False`", "two_sided", mapie_signed, {"confidence": True, "min_n": 1}),
    ("MAPIE `minimize_interval_width`", "procedure", mapie_shortest, {"confidence": True}),
    (
        "The same with `allow_infinite_bounds`",
        "procedure",
        mapie_shortest_unbounded,
        {"confidence": True, "min_n": 39},
    ),
    ("MAPIE classifier, `lac`", "label_set", mapie_labels, {**RESIDUALS, "max_score": 1}),
    ("crepes regressor", "threshold", crepes_threshold, RESIDUALS),
    ("crepes p-values, unsmoothed", "p_value", crepes_p_value, {"min_n": 1}),
    ("crepes label sets, unsmoothed", "label_set", crepes_labels, {"confidence": True, "min_n": 1}),
]
RECIPES = [
    ("`np.quantile(s, 1 - alpha)`", "threshold", plain_quantile, {}),
    ('`np.quantile(s, k / n, method="higher")`', "threshold", corrected_quantile, {}),
    ('`np.quantile(s, min(k / n, 1), method="higher")`', "threshold", capped_quantile, {}),
    (
        '`np.quantile([*s, inf], 1 - alpha, method="inverted_cdf")`',
        "threshold",
        padded_quantile,
        {},
    ),
    ("`np.sort(s)[k - 1]`, or inf", "threshold", sorted_index, {}),
    ("SciPy `binom.ppf(1 - delta, n, 1 - alpha) + 1`", "pac_rank", binomial_ppf, {}),
    ("SciPy `binom.isf(delta, n, 1 - alpha) + 1`", "pac_rank", binomial_isf, {}),
]

INTRODUCTION = """\
# What the kit finds in other libraries

This is what [the test kit](testing.md) finds in {versions}.
[make_peers.py](examples/make_peers.py) writes the table, and holds or imports each wrapper.

A fault that **loses coverage** breaks the guarantee. The others only give a larger set or an error.
The kit seeks out boundaries, so this gives no rate of failure in use, and one rank moves coverage
by only 1/(n + 1). The last column is a small case of the first fault.

The NumPy and SciPy rows judge recipes that people build on those libraries, which make no
conformal claim themselves. There, k is `ceil((n + 1) * (1 - alpha))` in floats. The three
forecasters are checked only on 9 to 20 exchangeable errors, at an alpha of 0.1 and 0.2.

| Code | Check | Verdict | Loses coverage | Only wider, or refused | Smallest case |
|---|---|---|---|---|---|
"""
PACKAGES = "MAPIE crepes TorchCP puncc darts statsforecast sktime NumPy SciPy"


def case(finding):
    given = [f"n = {finding.n}"]
    given += [f"{x} = {v}" for x, v in finding.arguments.items() if isinstance(v, float)]
    if finding.coverage is not None:
        return f"{', '.join(given)}: covers {finding.coverage}"
    if isinstance(finding.observed, str):
        return f"{', '.join(given)}: refused"
    if isinstance(finding.observed, list):
        return f"{', '.join(given)}: picks {sum(finding.observed)} for {sum(finding.expected)}"
    return f"{', '.join(given)}: {finding.observed} for {finding.expected}"


def row(title, check, fn, options):
    report = getattr(testing, f"check_{check}")(fn, **options)
    kinds = [
        ", ".join(x.kind for x in report.findings if x.verdict == verdict) or "none found"
        for verdict in ("invalid", "conservative")
    ]
    smallest = case(report.findings[0]) if report.findings else ""
    return f"| {' | '.join([title, check, report.verdict, *kinds, smallest])} |\n"


if __name__ == "__main__":
    import more_peers
    import risk_peers

    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    rows = [row(*peer) for peer in [*PEERS, *more_peers.PEERS, *RECIPES, *risk_peers.PEERS]]
    page = INTRODUCTION.format(versions=versions) + "".join(rows)
    path = Path(__file__).parent.parent / "peers.md"
    _, heading, later_sections = path.read_text("utf-8").partition("\n## ")
    path.write_text(page + heading + later_sections, "utf-8")
