"""`audit_model` on the real MAPIE and crepes.

The second route counts the calibration cases that the model's own sets cover, so these tests hold
whether or not a library has a fault.
"""

from fractions import Fraction

import crepes
import numpy as np
import pytest
from crepes.extras import DifficultyEstimator
from mapie import classification, regression
from mapie.conformity_scores import AbsoluteConformityScore
from sklearn.datasets import load_diabetes, load_digits
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import BernoulliNB

from certcp import InputError, audit_model
from tests import oracles

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X, Y = load_diabetes(return_X_y=True)
TRAIN, CAL, NEW = slice(0, 200), slice(200, 299), slice(299, None)
LINEAR = LinearRegression().fit(X[TRAIN], Y[TRAIN])
PIXELS, DIGITS = load_digits(return_X_y=True)
PIXELS = PIXELS[:, 26:38]
BAYES = BernoulliNB(binarize=7).fit(PIXELS[400:], DIGITS[400:])


def inside(intervals, y=Y[CAL]):
    """Calibration cases within their own intervals; one on an end may be a rounding outside."""
    return int(((intervals[:, 0] - 1e-9 <= y) & (y <= intervals[:, 1] + 1e-9)).sum())


def agrees(audit, covered, n=99, alpha=Fraction(1, 10), ends=1):
    k = oracles.rank(n, alpha)
    assert (audit.n, audit.accepted, audit.required_rank) == (n, covered, k)
    assert audit.passed == (covered - (ends - 1) >= k)
    assert audit.verdict != "borderline"


def mapie_regressor(level=0.9, rows=CAL, **options):
    model = regression.SplitConformalRegressor(LINEAR, level, **options)
    return model.conformalize(X[rows], Y[rows])


@pytest.mark.parametrize("level", [0.8, 0.9, 0.95])
@pytest.mark.parametrize(
    ("score", "ends"), [("absolute", 1), ("gamma", 2), (AbsoluteConformityScore(sym=False), 2)]
)
def test_mapie_regressors(level, score, ends):
    model = mapie_regressor(level, conformity_score=score)
    agrees(
        audit_model(model, X[NEW], 0.1),
        inside(model.predict_interval(X[CAL])[1][:, :, 0]),
        ends=ends,
    )


def test_mapie_with_a_fitted_scale_counts_only_the_rows_that_calibrate():
    model = mapie_regressor(conformity_score="residual_normalized")
    audit = audit_model(model, X[NEW], 0.1)
    used = ~np.isnan(model.conformity_scores)
    covered = inside(model.predict_interval(X[CAL])[1][used, :, 0], Y[CAL][used])
    agrees(audit, covered, n=int(used.sum()))


def test_mapie_with_several_levels_and_with_delta():
    model = mapie_regressor([0.5, 0.9])
    assert (
        audit_model(model, X[NEW], 0.1).threshold
        == audit_model(mapie_regressor(), X[NEW], 0.1).threshold
    )
    assert audit_model(model, X[NEW], 0.1, 0.05).verdict == "invalid"


@pytest.mark.parametrize("symmetric", [False, True])
def test_mapie_quantile_regression(symmetric):
    from sklearn.linear_model import QuantileRegressor

    model = regression.ConformalizedQuantileRegressor(QuantileRegressor(alpha=0), 0.9)
    model.fit(X[TRAIN], Y[TRAIN]).conformalize(X[CAL], Y[CAL])
    covered = inside(model.predict_interval(X[CAL], symmetric_correction=symmetric)[1][:, :, 0])
    audit = audit_model(model, X[NEW], 0.1, symmetric_correction=symmetric)
    agrees(audit, covered, ends=2 - symmetric)
    assert str(audit).startswith(audit.verdict.upper())


@pytest.mark.parametrize("level", [0.7, 0.9])
def test_mapie_classifier(level):
    model = classification.SplitConformalClassifier(BAYES, level)
    model.conformalize(PIXELS[:199], DIGITS[:199])
    covered = model.predict_set(PIXELS[:199])[1][np.arange(199), DIGITS[:199], 0].sum()
    agrees(audit_model(model, PIXELS[200:203], 0.1), covered, n=199)


def test_what_no_rank_describes_never_passes():
    aps = classification.SplitConformalClassifier(BAYES, 0.9, "aps").conformalize(
        PIXELS[:199], DIGITS[:199]
    )
    boot = regression.JackknifeAfterBootstrapRegressor(random_state=0).fit_conformalize(
        X[CAL], Y[CAL]
    )
    for audit, words in (
        (audit_model(aps, PIXELS[:9], 0.1), "as X and y"),
        (audit_model(boot, X[NEW], 0.1), "twice as often"),
        (
            audit_model(mapie_regressor(), X[NEW], 0.1, minimize_interval_width=True),
            "No coverage guarantee",
        ),
    ):
        assert (audit.verdict, audit.passed) == ("inconclusive", False)
        assert words in audit.holds
        assert audit.to_dict()["reason"] in str(audit)


def test_too_few_scores_never_pass_with_a_finite_threshold():
    audit = audit_model(mapie_regressor(rows=slice(200, 205)), X[NEW], 0.1)
    assert (audit.n, audit.required_rank) == (5, 6)
    assert not audit.passed or audit.threshold == np.inf


@pytest.mark.parametrize("confidence", [0.8, 0.9, 0.999])
@pytest.mark.parametrize("cps", [False, True])
@pytest.mark.parametrize("scaled", [False, True])
def test_crepes_wrappers(confidence, cps, scaled):
    difficulty = DifficultyEstimator().fit(X[TRAIN]) if scaled else None
    model = crepes.WrapRegressor(LINEAR).calibrate(X[CAL], Y[CAL], de=difficulty, cps=cps)
    covered = inside(model.predict_int(X[CAL], confidence=confidence))
    agrees(audit_model(model, X[NEW], 0.1, confidence=confidence), covered, ends=1 + cps)


def test_a_bare_crepes_regressor():
    centre = LINEAR.predict(X[CAL])
    model = crepes.ConformalRegressor().fit(Y[CAL] - centre)
    agrees(audit_model(model, centre[:3], 0.1), inside(model.predict_int(centre, confidence=0.9)))


def test_mondrian_bins_absent_from_either_side():
    residuals, bins = Y[CAL] - LINEAR.predict(X[CAL]), np.arange(99) % 2
    model = crepes.ConformalRegressor().fit(residuals, bins=bins)
    audit = audit_model(model, [100.0, 120.0], 0.1, bins=np.array([0, 7]))
    for name in (0, 1):
        ends = model.predict_int(np.zeros(99), bins=bins, confidence=0.9)[bins == name]
        agrees(audit.groups[name], inside(ends, residuals[bins == name]), n=50 - name)
    unseen = model.predict_int(np.array([120.0]), bins=np.array([7]), confidence=0.9)
    assert audit.groups[7].passed == np.isinf(unseen).all()


@pytest.mark.parametrize("by_class", [False, True])
def test_crepes_classifiers(by_class):
    model = crepes.WrapClassifier(BAYES).calibrate(PIXELS[:199], DIGITS[:199], class_cond=by_class)
    sets = model.predict_set(PIXELS[:199], labels=False, confidence=0.9, smoothing=False)
    covered = sets[np.arange(199), DIGITS[:199]]
    audit = audit_model(model, PIXELS[200:220], 0.1, smoothing=False)
    assert audit.accepted == covered.sum()
    if not by_class:
        agrees(audit, covered.sum(), n=199)
        bare = audit_model(model.cc, 1 - BAYES.predict_proba(PIXELS[:5]), 0.1, smoothing=False)
        assert bare.threshold == audit.threshold


def test_the_predictions_decide_not_the_library():
    class Shrunk(crepes.WrapRegressor):
        def predict_int(self, X, **options):
            intervals = super().predict_int(X, **options)
            return intervals + self.inward(len(X))[:, None] * [1, -1]

    model = Shrunk(LINEAR).calibrate(X[CAL], Y[CAL])
    model.inward = lambda rows: np.full(rows, 20.0)
    assert audit_model(model, X[NEW], 0.1).verdict == "invalid"
    model.inward = lambda rows: np.arange(rows) % 2 * 20.0
    assert audit_model(model, X[NEW], 0.1).verdict == "inconclusive"


def test_what_cannot_be_audited():
    for model in (LINEAR, regression.SplitConformalRegressor(LINEAR), crepes.WrapRegressor(LINEAR)):
        with pytest.raises(InputError):
            audit_model(model, X[NEW], 0.1)


def test_float32_predictions():
    narrow = X.astype(np.float32)
    learner = LinearRegression().fit(narrow[TRAIN], Y[TRAIN])
    model = crepes.WrapRegressor(learner).calibrate(narrow[CAL], Y[CAL])
    agrees(
        audit_model(model, narrow[NEW], 0.1), inside(model.predict_int(narrow[CAL], confidence=0.9))
    )
    for rows, options in ((narrow[NEW, :3], {}), (narrow[NEW], {"confidense": 0.9})):
        with pytest.raises(InputError, match="cannot predict"):
            audit_model(model, rows, 0.1, **options)
