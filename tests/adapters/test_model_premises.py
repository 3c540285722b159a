"""The premises of `audit_model`. The second route is the coverage of many new rows."""

import crepes
import numpy as np
import pandas as pd
import pytest
from crepes.extras import DifficultyEstimator
from mapie import classification, regression
from mapie.conformity_scores import ResidualNormalisedScore
from mapie.risk_control import BinaryClassificationController
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from certcp import InputError, audit_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def rows(n, seed, width=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, width))
    return X, X[:, 0] + rng.normal(size=n)


TRAIN, CAL, NEW = rows(399, 0), rows(399, 1), rows(2000, 2)
BOTH = np.vstack([TRAIN[0], CAL[0]]), np.r_[TRAIN[1], CAL[1]]
RIDGE = Ridge().fit(*TRAIN)


def covers(ends, y=NEW[1]):
    return np.mean((ends[:, 0] <= y) & (y <= ends[:, 1]))


def state(audit, name):
    return next(premise.state for premise in audit.premises if premise.name == name)


def wrapped(learner, X=CAL[0], y=CAL[1], **settings):
    return crepes.WrapRegressor(learner).calibrate(X, y, **settings)


class Opaque:
    """A learner that shows nothing but its predictions."""

    def fit(self, X, y):
        self.trees = {0: ensemble.ExtraTreesRegressor(5, min_samples_leaf=2, random_state=0)}
        self.trees[0].fit(X, y)
        return self

    def predict(self, X):
        return self.trees[0].predict(X)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ensemble.RandomForestRegressor(10, random_state=0),
        DecisionTreeRegressor,
        lambda: ensemble.GradientBoostingRegressor(
            n_estimators=30, learning_rate=1, random_state=0
        ),
        lambda: ensemble.HistGradientBoostingRegressor(
            max_iter=20, learning_rate=0.5, min_samples_leaf=2
        ),
        lambda: make_pipeline(StandardScaler(), KNeighborsRegressor(3)),
        lambda: SVR(gamma=3),
        Opaque,
    ],
)
def test_a_learner_that_has_seen_the_calibration_rows(make):
    right = audit_model(wrapped(make().fit(*TRAIN)), CAL[0], 0.1, y=CAL[1])
    assert (right.passed, state(right, "fixed")) == (True, "checked")
    for seen in (CAL, BOTH):
        model = wrapped(make().fit(*seen))
        assert covers(model.predict_int(NEW[0], confidence=0.9)) < 0.87
        for y in (CAL[1], None):
            audit = audit_model(model, CAL[0], 0.1, y=y)
            assert (audit.passed, state(audit, "fixed")) == (False, "doubted")
    assert audit.certificate() is None


def test_small_boosted_trees_on_discrete_features_show_it_in_their_counts():
    def fitted(X, y):
        boosted = ensemble.HistGradientBoostingRegressor(max_iter=15, learning_rate=0.7)
        return wrapped(boosted.fit(X.round(), y), CAL[0].round())

    assert audit_model(fitted(*TRAIN), CAL[0].round(), 0.1, y=CAL[1])
    for seen in (CAL, BOTH):
        audit = audit_model(fitted(*seen), CAL[0].round(), 0.1, y=CAL[1])
        assert "splits divide" in audit.doubts[0].evidence


def test_whole_days_of_hours_balance_a_right_model_s_splits():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.arange(1920) % 48, rng.normal(size=1920)])
    y = 9 * np.sin(X[:, 0] ** 2) + rng.normal(size=1920)
    tree = DecisionTreeRegressor(max_leaf_nodes=45).fit(X[:1200], y[:1200])
    assert audit_model(wrapped(tree, X[1200:], y[1200:]), X[1200:], 0.1, y=y[1200:])


def test_a_network_leaves_no_curved_trend_in_the_rows_that_it_was_fitted_on():
    def doubts(X, y):
        network = MLPRegressor(
            hidden_layer_sizes=20, activation="tanh", solver="lbfgs", max_iter=40
        )
        model = wrapped(network.set_params(random_state=0).fit(X, y))
        return audit_model(model, CAL[0], 0.1, y=CAL[1]).doubts

    assert not doubts(*TRAIN)
    assert "trend" in doubts(*CAL)[0].evidence


def test_a_linear_fit_and_its_declaration():
    (X, y), (later, outcomes) = rows(99, 3, 40), rows(2000, 4, 40)
    model = regression.SplitConformalRegressor(LinearRegression().fit(X, y)).conformalize(X, y)
    assert covers(model.predict_interval(later)[1][:, :, 0], outcomes) < 0.8
    audit = audit_model(model, X, 0.1, y=y)
    assert (audit.verdict, audit.finding) == ("inconclusive", "valid")
    assert "pass held_out=True" in str(audit)
    declared = audit_model(model, X, 0.1, y=y, **audit.doubts[0].remedies[-1].options)
    assert (declared.verdict, state(declared, "fixed")) == ("valid", "declared")
    assert audit_model(model, X, 0.05, y=y).verdict == "invalid"


@pytest.mark.parametrize("kind", ["residuals", "y", "function", "mapie"])
def test_a_scale_that_has_seen_them(kind):
    def made(X, y):
        residuals = y - RIDGE.predict(X)
        near = KNeighborsRegressor(3).fit(X, abs(residuals))
        if kind == "mapie":
            score = ResidualNormalisedScore(near, prefit=True)
            return regression.SplitConformalRegressor(RIDGE, 0.9, score).conformalize(*CAL)
        given = {"residuals": {"residuals": residuals}, "y": {"y": y}}
        settings = given.get(kind, {"f": lambda rows: near.predict(rows)})
        return wrapped(RIDGE, de=DifficultyEstimator().fit(X, k=3, **settings))

    assert audit_model(made(*TRAIN), CAL[0], 0.1, y=CAL[1])
    assert audit_model(made(*TRAIN), NEW[0][:9], 0.1)
    assert "model of the scale" in str(audit_model(made(*CAL), CAL[0], 0.1, y=CAL[1]).doubts)
    if kind in ("residuals", "y"):  # Its own record shows it, whatever X is.
        assert audit_model(made(*CAL), NEW[0][:9], 0.1).verdict == "inconclusive"


def test_the_rows_that_mapie_spends_on_its_scale_are_no_doubt():
    score = ResidualNormalisedScore(KNeighborsRegressor(), random_state=0)
    model = regression.SplitConformalRegressor(RIDGE, 0.9, score).conformalize(*CAL)
    assert audit_model(model, CAL[0], 0.1, y=CAL[1])
    assert audit_model(model, CAL[0], 0.1)


def test_a_forest_on_categories_in_a_frame():
    def frame(X):
        return pd.DataFrame((2 * X).round().astype(int).astype(str), columns=list("abcd"))

    def made(X, y):
        coding = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), list("abcd")))
        learner = make_pipeline(coding, ensemble.RandomForestClassifier(10, random_state=0))
        model = classification.SplitConformalClassifier(learner.fit(frame(X), y > 0))
        return model.conformalize(frame(CAL[0]), CAL[1] > 0)

    assert audit_model(made(*TRAIN), frame(CAL[0]), 0.1, y=CAL[1] > 0)
    assert "leaves" in str(audit_model(made(*CAL), frame(CAL[0]), 0.1, y=CAL[1] > 0).doubts)


def test_rows_that_recur_by_chance_are_no_doubt():
    learner, X = KNeighborsRegressor(20).fit(TRAIN[0].round(), TRAIN[1]), CAL[0].round()
    assert audit_model(wrapped(learner, X), X, 0.1, y=CAL[1])


@pytest.mark.parametrize(
    "features",
    [lambda x: np.c_[np.sin(3 * x[:, 0]), np.cos(3 * x[:, 0])], lambda x: x[:, :2].round(2)],
)
def test_rows_on_a_curve_or_a_grid_are_no_doubt(features):
    X = features(CAL[0])
    for learner in (
        ensemble.ExtraTreesRegressor(5, random_state=0),
        ensemble.HistGradientBoostingRegressor(max_iter=5),
    ):
        model = wrapped(learner.fit(features(NEW[0]), NEW[1]), X)
        assert audit_model(model, X, 0.1, y=CAL[1])


def test_held_out_rows_as_many_as_the_out_of_bag_ones():
    model = wrapped(ensemble.RandomForestRegressor(15, oob_score=True, random_state=0).fit(*TRAIN))
    assert "as X and y" in audit_model(model, NEW[0][:9], 0.1).holds
    assert audit_model(model, CAL[0], 0.1, y=CAL[1])


def test_seeded_draws_in_a_tie():
    X, y = CAL[0], (CAL[1] > 0) * 1
    later, labels = NEW[0][:400], (NEW[1][:400] > 0) * 1
    tree = DecisionTreeClassifier(random_state=0).fit(TRAIN[0], (TRAIN[1] > 0) * 1)
    model = crepes.WrapClassifier(tree).calibrate(X, y, seed=123)

    def row_by_row(**options):
        sets = [model.predict_set([x], labels=False, confidence=0.9, **options)[0] for x in later]
        return np.array(sets)[range(400), labels].mean()

    audit = audit_model(model, X, 0.1, y=y)
    assert (audit.verdict, row_by_row() < 0.87) == ("inconclusive", True)
    cure, declare = (remedy.options for remedy in audit.doubts[0].remedies)
    assert (audit_model(model, X, 0.1, y=y, **cure).passed, row_by_row(**cure) > 0.9) == (True,) * 2
    assert state(audit_model(model, X, 0.1, y=y, **declare), "rule") == "declared"
    unseeded = crepes.WrapClassifier(tree).calibrate(X, y)
    assert audit_model(unseeded, X, 0.1)
    assert not audit_model(unseeded, X, 0.1, seed=1)
    smooth = LogisticRegression().fit(TRAIN[0], (TRAIN[1] > 0) * 1)
    assert audit_model(crepes.WrapClassifier(smooth).calibrate(X[:300], y[:300], seed=1), X, 0.1)


@pytest.mark.parametrize(("seed", "passes"), [(4, True), (9, False), (None, True)])
def test_seeded_draws_of_aps(seed, passes):
    """The first draws of these seeds are 0.97 and 0.01."""
    X, y, labels = CAL[0], (CAL[1] > 0) * 1 + (CAL[1] > 1), (NEW[1] > 0) * 1 + (NEW[1] > 1)
    learner = LogisticRegression().fit(TRAIN[0], (TRAIN[1] > 0) * 1 + (TRAIN[1] > 1))
    model = classification.SplitConformalClassifier(learner, 0.9, "aps", random_state=seed)
    options = {"conformity_score_params": {"include_last_label": "randomized"}}
    assert audit_model(model.conformalize(X, y), X, 0.1, y=y, **options).passed == passes
    if seed is not None:
        hits = [model.predict_set(NEW[0][[i]], **options)[1][0, labels[i], 0] for i in range(300)]
        assert (np.mean(hits) > 0.88) == passes


def test_levels_in_either_word():
    model = regression.SplitConformalRegressor(RIDGE).conformalize(*CAL)
    assert audit_model(model, CAL[0], 0.9).verdict == "inconclusive"
    assert audit_model(model, CAL[0], 0.1, 0.95).verdict == "inconclusive"
    assert audit_model(model, CAL[0], coverage=0.1)
    assert audit_model(model, CAL[0], coverage="90%", confidence="95%").verdict == "invalid"
    with pytest.raises(InputError, match="ambiguous"):
        audit_model(wrapped(RIDGE), CAL[0], coverage="90%", confidence=0.95)
    with pytest.raises(InputError, match="exactly one"):
        audit_model(model, CAL[0], 0.1, coverage=0.9)


def test_groups():
    def noisy(X, y):
        return X, np.where(X[:, 1] > 0, y, X[:, 0] + 3 * (y - X[:, 0]))

    (X, y), (later, outcomes) = noisy(*CAL), noisy(*NEW)
    side, loud = np.where(X[:, 1] > 0, "quiet", "loud"), later[:, 1] <= 0
    pooled, apart = wrapped(RIDGE, X, y), wrapped(RIDGE, X, y, mc=lambda x: x[:, 1] > 0)
    assert covers(pooled.predict_int(later[loud], confidence=0.9), outcomes[loud]) < 0.85
    audit = audit_model(pooled, X, 0.1, y=y, groups=side)
    assert {x: y.passed for x, y in audit.groups.items()} == {"quiet": True, "loud": False}
    assert audit_model(apart, X, 0.1, y=y, groups=side)
    assert not audit_model(apart, X, 0.1, y=y, groups=abs(y - X[:, 0]) > 1)
    cross = regression.CrossConformalRegressor(Ridge(), 0.99).fit_conformalize(X, y)
    assert audit_model(cross, X, 0.1, y=y, groups=side).verdict == "inconclusive"
    with pytest.raises(InputError, match="as X and y"):
        audit_model(pooled, X, 0.1, groups=side)


def test_copies_of_the_calibration_rows():
    X, y = (np.repeat(x[:100], 10, axis=0) for x in CAL)
    model, options = wrapped(RIDGE, X, y), {"y": y, "confidence": 0.92}
    assert state(audit_model(model, X, 0.1, 0.05, **options), "independence") == "doubted"
    assert audit_model(model, X, 0.1, 0.05, independent=True, **options)


def test_a_level_over_one_half_is_one_doubt_where_rows_are_counted():
    assert len(audit_model(wrapped(RIDGE), CAL[0], 0.9, y=CAL[1], y_min=-99).doubts) == 1


def test_a_controller_whose_model_has_seen_its_rows():
    def audit(X, y):
        forest = ensemble.RandomForestClassifier(10, random_state=0).fit(X, y > 0)
        model = BinaryClassificationController(forest.predict_proba, "recall", 0.8, 0.9)
        return audit_model(model.calibrate(CAL[0], CAL[1] > 0), CAL[0], 0.2, 0.1, y=CAL[1] > 0)

    assert audit(*TRAIN)
    assert state(audit(*CAL), "fixed") == "doubted"
