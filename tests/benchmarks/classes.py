"""Scores for classes, beside MAPIE and NumPy: python -m tests.benchmarks.classes"""

import numpy as np
from mapie.classification import SplitConformalClassifier
from sklearn.base import BaseEstimator, ClassifierMixin

import certcp
from tests.benchmarks.timing import HEADER, compare

TYPICAL = 3


class Given(ClassifierMixin, BaseEstimator):
    """Its input is its probabilities, so that no model's time is counted."""

    def fit(self, X, y):
        self.classes_ = np.arange(X.shape[1])
        return self

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return X.argmax(1)


def model(rows, classes, sharpness, kind):
    """A softmax of logits of this spread, and its labels. A confident one errs on a fifth."""
    rng = np.random.default_rng(0)
    logits = rng.normal(0, sharpness, (rows, classes))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    if sharpness > TYPICAL:
        labels[::5] = rng.integers(0, classes, len(labels[::5]))
    labels[:classes] = np.arange(classes)
    chances = np.exp((logits - logits.max(1, keepdims=True)).astype(kind))
    words = "typical" if sharpness == TYPICAL else "confident"
    words += f" model, {rows:,} rows of {classes:,} classes in {kind}"
    return chances / chances.sum(1, keepdims=True), labels, words


def threshold(rows, classes, sharpness, kind):
    chances, labels, words = model(rows, classes, sharpness, kind)
    given = Given().fit(chances, labels)
    compare(
        f"APS threshold, {words}, beside `conformalize`",
        lambda: certcp.threshold(certcp.class_scores(chances, labels, "aps"), 0.1),
        lambda: SplitConformalClassifier(given, 0.9, "aps").conformalize(chances, labels),
        20 if sharpness == TYPICAL else 2,
        repeats=3,
    )


def sets(classes, sharpness, kind, score_type, drawn):
    chances, labels, words = model(5000, classes, sharpness, kind)
    settings = {"penalty": 0.01, "k_reg": 5} if score_type == "raps" else {}
    settings["draws"] = np.random.default_rng(1).random(len(labels)) if drawn else None
    limit = certcp.threshold(certcp.class_scores(chances, labels, score_type, **settings), 0.1)
    name = f"randomised {score_type.upper()}" if drawn else score_type.upper()
    compare(
        f"`label_sets`, {name}, {words}, beside NumPy's argsort and cumsum",
        lambda: certcp.label_sets(
            certcp.class_scores(chances, None, score_type, **settings), limit
        ),
        lambda: np.take_along_axis(chances, np.argsort(-chances), 1).cumsum(1),
        0.2,
        repeats=3,
    )


if __name__ == "__main__":
    print(HEADER)
    threshold(20_000, 1000, TYPICAL, "float64")
    threshold(200_000, 10, TYPICAL, "float64")
    threshold(20_000, 1000, 40, "float64")
    threshold(20_000, 1000, 40, "float32")
    threshold(200_000, 10, 40, "float64")
    for classes, sharpness in (300, 40), (1000, 12):
        for kind in "float64", "float32":
            sets(classes, sharpness, kind, "aps", drawn=False)
            sets(classes, sharpness, kind, "aps", drawn=True)
            sets(classes, sharpness, kind, "raps", drawn=False)
