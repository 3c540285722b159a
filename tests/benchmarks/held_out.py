"""How often `audit_model` doubts a learner that was fitted on other rows, or on its calibration.

Run `python -m tests.benchmarks.held_out [SPLITS [FIRST_SEED]]`. A leak counts as harmful if the
model then covers under 0.85 of new rows, for a target of 0.9.
"""

import sys
import warnings
from collections import Counter

import numpy as np
from mapie.classification import SplitConformalClassifier
from mapie.regression import SplitConformalRegressor
from sklearn import base, datasets, ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import certcp

REGRESSORS = [
    linear_model.LinearRegression(),
    tree.DecisionTreeRegressor(),
    ensemble.RandomForestRegressor(20),
    ensemble.ExtraTreesRegressor(20, min_samples_leaf=2),
    ensemble.GradientBoostingRegressor(),
    ensemble.HistGradientBoostingRegressor(max_iter=50),
    make_pipeline(StandardScaler(), neighbors.KNeighborsRegressor()),
    make_pipeline(StandardScaler(), svm.SVR(C=10)),
    make_pipeline(StandardScaler(), neural_network.MLPRegressor(solver="lbfgs", max_iter=60)),
]
CLASSIFIERS = [
    make_pipeline(StandardScaler(), linear_model.LogisticRegression()),
    tree.DecisionTreeClassifier(),
    ensemble.RandomForestClassifier(20),
    ensemble.HistGradientBoostingClassifier(max_iter=10, learning_rate=0.5),
    make_pipeline(StandardScaler(), neighbors.KNeighborsClassifier()),
]


def data_sets():
    yield *datasets.load_diabetes(return_X_y=True), REGRESSORS
    yield *datasets.make_friedman1(1500, noise=1, random_state=0), REGRESSORS
    yield *datasets.make_friedman2(1500, random_state=0), REGRESSORS
    yield *datasets.load_breast_cancer(return_X_y=True), CLASSIFIERS
    yield *datasets.load_digits(return_X_y=True), CLASSIFIERS
    yield *datasets.make_classification(1500, flip_y=0.2, random_state=0), CLASSIFIERS


def judged(learner, calibration, new):
    """The audit, and the coverage of new rows."""
    if base.is_classifier(learner):
        model = SplitConformalClassifier(learner).conformalize(*calibration)
        hits = model.predict_set(new[0])[1][range(len(new[1])), new[1], 0]
    else:
        model = SplitConformalRegressor(learner).conformalize(*calibration)
        low, high = model.predict_interval(new[0])[1][:, :, 0].T
        hits = (low <= new[1]) & (new[1] <= high)
    return certcp.audit_model(model, calibration[0], 0.1, y=calibration[1]), hits.mean()


def main(splits=8, first=200):
    seen = Counter()
    for seed in range(first, first + splits):
        np.random.seed(seed)
        for X, y, learners in data_sets():
            train, cal, new = np.array_split(np.random.default_rng(seed).permutation(len(y)), 3)
            fits = {"other rows": train, "its calibration": cal, "both": np.r_[train, cal]}
            for learner in learners:
                for name, rows in fits.items():
                    fitted = base.clone(learner).fit(X[rows], y[rows])
                    audit, coverage = judged(fitted, (X[cal], y[cal]), (X[new], y[new]))
                    if rows is train or coverage < 0.85:
                        wrong = bool(audit.doubts) if rows is train else audit.passed
                        seen[name, wrong] += 1
                        if wrong:
                            print(X.shape, " ".join(str(learner).split()), name, f"{coverage:.2f}")
    for name in fits:
        words = "right ones doubted" if name == "other rows" else "harmful leaks passed"
        total = seen[name, True] + seen[name, False]
        print(f"Fitted on {name}: {seen[name, True]} of {total} {words}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*map(int, sys.argv[1:]))
