"""Scores for classes, beside MAPIE: python -m tests.benchmarks.classes"""

import numpy as np
from mapie.classification import SplitConformalClassifier
from sklearn.base import BaseEstimator, ClassifierMixin

import certcp
from tests.benchmarks.timing import HEADER, compare


class Given(ClassifierMixin, BaseEstimator):
    """Its input is its probabilities, so that no model's time is counted."""

    def fit(self, X, y):
        self.classes_ = np.arange(X.shape[1])
        return self

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return X.argmax(1)


def aps(rows, classes, sharpness, kind, target):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, sharpness, (rows, classes))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    labels[:classes] = np.arange(classes)
    chances = np.exp(logits)
    chances = (chances / chances.sum(1, keepdims=True)).astype(kind)
    model = Given().fit(chances, labels)
    compare(
        f"APS threshold, {rows:,} rows of {classes:,} classes in {kind}, beside `conformalize`",
        lambda: certcp.threshold(certcp.class_scores(chances, labels, "aps"), 0.1),
        lambda: SplitConformalClassifier(model, 0.9, "aps").conformalize(chances, labels),
        target,
    )


if __name__ == "__main__":
    print(HEADER)
    aps(20_000, 1000, 3, "float64", 20)
    aps(20_000, 1000, 12, "float32", 2)
    aps(200_000, 10, 3, "float64", 2)
    aps(500, 10, 3, "float64", 2)
