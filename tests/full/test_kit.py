"""The kit's checks of full-conformal code pass right code, and name each planted fault."""

import math
from fractions import Fraction

import numpy as np
import pytest

from certcp import full, testing
from tests.full import refits

SMALL = {"max_n": 9, "alphas": [0.1, 0.25, 0.4]}


def exact_p(y, candidate):
    values = [*map(refits.exact, y), refits.exact(candidate)]
    return refits.p_value([v - sum(values) / len(values) for v in values])


def scores(y, candidate):
    values = np.append(y, candidate)
    return np.abs(values - values.mean())


def tolerant(y, candidate):
    return np.mean(scores(y, candidate) >= scores(y, candidate)[-1] - 1e-12)


def rounded(y, candidate):
    return np.mean(scores(y, candidate) >= scores(y, candidate)[-1])


def strict(y, candidate):
    return (1 + np.sum(scores(y, candidate) > scores(y, candidate)[-1] + 1e-12)) / (len(y) + 1)


def uncounted(y, candidate):
    return exact_p(y, candidate) - Fraction(1, len(y) + 1)


def shaved(y, candidate):
    return float(exact_p(y, candidate)) - 1e-9


def unrefitted_p(y, candidate):
    return (1 + np.sum(abs(y - y.mean()) >= abs(candidate - y.mean()) - 1e-12)) / (len(y) + 1)


def float_set(y, alpha, shift=0, clamp=False):
    n = len(y)
    k = math.ceil((n + 1) * (1 - refits.exact(alpha))) + shift
    k = min(k, n) if clamp else max(k, 1)
    if k > n or n == 1:
        return -math.inf, math.inf
    mirrors = (2 * y.sum() - (n + 1) * y) / (n - 1)
    return np.sort(np.minimum(y, mirrors))[n - k], np.sort(np.maximum(y, mirrors))[k - 1]


def unrefitted_set(y, alpha):
    k = math.ceil((len(y) + 1) * (1 - refits.exact(alpha)))
    limit = np.sort(np.append(abs(y - y.mean()), math.inf))[k - 1]
    return y.mean() - limit, y.mean() + limit


def on_a_grid(y, alpha):
    lower, upper = float_set(y, alpha)
    return np.ceil(lower * 64) / 64, np.floor(upper * 64) / 64


def ridge_set(X, y, x, alpha):
    return full.Ridge(X, y).predict_set(x, alpha)


def central_piece(X, y, x, alpha):
    p = full.Ridge(X, y).p_function(x)
    return next(piece for piece in p.above(alpha).intervals if p.prediction in piece).floats()


def test_right_code_passes():
    testing.assert_full_p_value(exact_p, max_n=9)
    testing.assert_full_p_value(tolerant)
    testing.assert_full_set(float_set)
    testing.assert_full_set(full.mean_set, tolerance=0, **SMALL)


def test_a_ridge_refit_in_fractions_passes():
    def refit(X, y, x, candidate):
        targets = list(map(refits.exact, [*y, candidate]))
        return refits.p_value(refits.ridge_residuals([*X, x], targets, 0, True), signed=True)

    testing.assert_full_p_value(refit, penalty=0, intercept=True, signed=True, max_n=5)


@pytest.mark.parametrize(
    ("fn", "kind"),
    [
        (rounded, "rounded-tie"),
        (strict, "ties"),
        (shaved, "p-rounded"),
        (uncounted, "no-correction"),
        (unrefitted_p, "no-refit"),
    ],
)
def test_faults_in_p_values_are_named(fn, kind):
    report = testing.check_full_p_value(fn, max_n=9)
    assert (report.verdict, report.findings[0].kind) == ("invalid", kind)
    with pytest.raises(AssertionError):
        exec(report.findings[0].code, {fn.__name__: fn})
    exec(report.findings[0].code, {fn.__name__: exact_p})


@pytest.mark.parametrize(
    ("fn", "options", "verdict", "kind"),
    [
        (unrefitted_set, {}, "invalid", "no-refit"),
        (lambda y, alpha: float_set(y, alpha, -1), {}, "invalid", "off-by-one"),
        (lambda y, alpha: float_set(y, alpha, 1), {}, "conservative", "off-by-one"),
        (lambda y, alpha: float_set(y, alpha, clamp=True), {"min_n": 2}, "invalid", "bounded"),
        (on_a_grid, {}, "invalid", "inside"),
        (central_piece, {"penalty": 1}, "invalid", "lost-piece"),
        (lambda *data: ridge_set(*data).hull, {"penalty": 1}, "conservative", "hull"),
        (lambda y, alpha: [1, 2, 3], {}, "invalid", "unreadable"),
    ],
)
def test_faults_in_sets_are_named(fn, options, verdict, kind):
    report = testing.check_full_set(fn, **SMALL, **options)
    assert (report.verdict, report.findings[0].kind) == (verdict, kind)


@pytest.mark.parametrize(
    ("check", "fn"),
    [
        (testing.check_full_p_value, lambda y, candidate: tolerant(y.round(3), candidate)),
        (testing.check_full_set, lambda y, alpha: float_set(y.round(3), alpha)),
        (testing.check_full_set, lambda y, alpha: float_set(y, round(alpha, 2))),
        (testing.check_full_set, lambda y, alpha: float_set(y.clip(-1000, 1000), alpha)),
    ],
)
def test_rounded_or_capped_inputs_lose_coverage(check, fn):
    assert check(fn, max_n=6).verdict == "invalid"


def test_online_cp_loses_no_coverage():
    from online_cp.regressors import ConformalRidgeRegressor

    def peer(X, y, x, alpha):
        model = ConformalRidgeRegressor(a=1, warnings=False)
        model.learn_initial_training_set(X, y)
        return model.predict(x, alpha)

    report = testing.check_full_set(peer, penalty=1, signed=True, max_n=9, alphas=[0.5])
    assert report.passes(allow_conservative=True)


def test_a_counterexample_fails_until_the_code_is_mended():
    code = testing.check_full_set(unrefitted_set, **SMALL).findings[0].code
    with pytest.raises(AssertionError):
        exec(code, {"unrefitted_set": unrefitted_set})
    exec(code, {"unrefitted_set": float_set})
