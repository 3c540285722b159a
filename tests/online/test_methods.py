"""The online methods against the plain rules, in a stream and in batch, and at their edges."""

import math
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polars as pl
import pytest

from certcp import InputError
from certcp.online import ACI, OLCP, DtACI, OLCPHedge
from tests.online import slow

ALPHA, STEP = Fraction(1, 10), Fraction(1, 20)
every_method = pytest.mark.parametrize("kind", [ACI, DtACI, OLCP, OLCPHedge])
both_rules = pytest.mark.parametrize("projected", [False, True])


def streamed(method, scores, X):
    played = [
        (method.level, method.threshold(x), method.update(s))
        for s, x in zip(scores, X, strict=True)
    ]
    return [entry for entry in played if entry[2] is not None]


def rows(run):
    return list(zip(run.levels, run.thresholds.tolist(), run.errors.tolist(), strict=True))


@both_rules
@pytest.mark.parametrize(("width", "bandwidth"), [(1, None), (1, 0.4), (3, 1.0), (2, 0.01)])
@pytest.mark.parametrize("alpha", [ALPHA, Fraction(9, 10)])
def test_aci_and_olcp_follow_the_plain_rule(alpha, width, bandwidth, projected):
    scores, X = slow.stream(120, width)
    scores = scores.round(1)
    kind, options = (OLCP, {"bandwidth": bandwidth}) if bandwidth else (ACI, {})
    run = kind(alpha, Fraction(1, 4), 20, projected=projected, **options).run(scores, X)
    assert rows(run) == list(slow.olcp(scores, X, alpha, Fraction(1, 4), 20, bandwidth, projected))
    assert (run.lower + run.upper if projected else run.infinite + run.empty) > 0


@pytest.mark.parametrize("values", [[7.0], [0.0, 1.0]])
def test_sums_of_kernel_weights_that_tie_are_settled_exactly(values):
    scores, X = np.repeat(slow.stream(100)[0], 2), np.resize(values, (200, 1))
    run = OLCP(ALPHA, 0.5, 40, 0.7).run(scores, X)
    assert rows(run) == list(slow.olcp(scores, X, ALPHA, Fraction(1, 2), 40, 0.7, False))


@both_rules
def test_dtaci_follows_the_plain_rule(projected):
    scores, _ = slow.stream(200)
    run, own, expected = DtACI(ALPHA, STEP, 30, projected=projected).run(scores), ALPHA, 0
    for t, (levels, chances, misses) in enumerate(slow.dtaci(scores, ALPHA, STEP, 30)):
        mean, past = chances @ np.array(levels, float), scores[max(t - 29, 0) : t + 1]
        assert run.levels[t] == (pytest.approx(mean, abs=1e-9) if projected else own)
        level = Fraction(mean if projected else mean + own - levels[3])
        if projected or 0 <= own < 1:
            near = [slow.limit(past, [1] * len(past), level + x, True) for x in (-1e-9, 1e-9)]
            assert run.thresholds[t] in near
        else:
            assert run.thresholds[t] == (math.inf if own < 0 else -math.inf)
        own += STEP * (ALPHA - int(run.errors[t]))
        expected += chances @ misses
    assert run.expected_misses == (pytest.approx(expected) if projected else None)


@both_rules
def test_hedge_follows_the_plain_rule(projected):
    scores, X = slow.stream(150, 2)
    method = OLCPHedge(ALPHA, STEP, 25, 0.8, projected)
    method.update(scores[0], X[0])
    plain = slow.hedge(scores, X, ALPHA, STEP, 25, 0.8, projected)
    for t, (chances, offers, weights) in enumerate(plain, 1):
        shares = np.array(method.state()["experts"]["shares"])
        assert shares / shares.sum() == pytest.approx(chances, abs=1e-9)
        if not projected:
            offers = [
                slow.quantile(scores[max(t - 25, 0) : t], w, 1 - method.level) for w in weights
            ]
        assert method.threshold(X[t]) == offers[method._drawn]
        method.update(scores[t])
    assert np.ptp(chances) > 0.01


def test_hedge_draws_by_its_seed_and_its_probabilities():
    scores, X = slow.stream(1500)
    method, drawn, expected = OLCPHedge(ALPHA, window=20, seed=3), np.zeros(5), np.zeros(5)
    for score, x in zip(scores, X, strict=True):
        drawn[method._drawn] += 1
        expected += np.array(method._experts.shares) / 2**48
        method.update(score, x)
    assert (np.abs(drawn - expected) < 4 * np.sqrt(expected)).all()
    first, again, other = (
        rows(OLCPHedge(ALPHA, seed=x).run(scores[:80], X[:80])) for x in (1, 1, 2)
    )
    assert first == again != other


@both_rules
def test_hedge_outlasts_the_overflow_of_its_penalty(projected):
    method = OLCPHedge(ALPHA, 1, 3, projected=projected)
    run = method.run(np.arange(6500.0), np.resize([0.0, 1.0, 3.0, 7.0], 6500))
    assert method.state()["hedge"]["discount"] < 1e-308
    assert run.misses == run.rounds if projected else abs(run.misses - 649.9) < 2


@every_method
@both_rules
@pytest.mark.parametrize(("window", "width"), [(1, 1), (7, 3), (150, 1), (130, 9)])
def test_a_stream_and_batches_agree(kind, projected, window, width):
    scores, X = slow.stream(230, width)
    one, other = (kind(ALPHA, STEP, window, projected=projected) for _ in range(2))
    parts = [other.run(scores[x], X[x]) for x in np.split(np.arange(230), [0, 1, 40, 41])]
    assert streamed(one, scores, X) == [row for part in parts for row in rows(part)]
    assert one.state() == other.state()
    for run in (*parts, one.account):
        counted = run.misses if run.expected_misses is None else run.expected_misses
        assert counted - ALPHA * run.rounds == run.excess


@pytest.mark.parametrize("kind", [OLCP, OLCPHedge])
@pytest.mark.parametrize(("window", "width"), [(9, 1), (200, 1), (131, 2), (40, 11), (8300, 1)])
def test_a_batch_has_the_very_weights_of_a_stream(kind, window, width):
    scores, X = slow.stream(window + 30, width)
    one, other = (kind(ALPHA, window=window)._window for _ in range(2))
    for score, x in zip(scores[:window].tolist(), X, strict=False):
        one.push(score, x)
        other.push(score, x)
    batch = other.slide(scores[window:].tolist(), X[window:])
    for (view, key), x in zip(batch, X[window:], strict=True):
        alone = one.view(x)._weights.ravel()
        assert (view._weights.ravel()[view._first * window :][: len(alone)] == alone).all()
        one.push(key, x)


@every_method
@pytest.mark.parametrize("name", ["rising", "falling", "constant", "hostile", "spiteful"])
def test_the_default_bound_holds_after_every_round(kind, name):
    method, rng, misses = kind(ALPHA, STEP, 15), np.random.default_rng(1), 0
    method.update(0, 0)
    for t in range(1, 500):
        limit = method.threshold(rng.standard_normal())
        above = math.nextafter(limit, math.inf) if math.isfinite(limit) else 0
        spite = above if t % 250 < 30 else -t  # Covers drive the level up to 1 and beyond.
        score = {"rising": t, "falling": -t, "constant": 0, "hostile": above, "spiteful": spite}
        assert method.update(score[name]) == (score[name] > limit)
        misses += score[name] > limit
        assert abs(misses - ALPHA * t) <= (1 - ALPHA + STEP) / STEP
    assert (method.account.misses, method.account.bound) == (misses, Fraction(19, 499))


@every_method
def test_projected_rules_claim_nothing(kind):
    run = kind(ALPHA, projected=True).run(range(200), range(200))
    assert (run.coverage, run.bound, run.infinite_share, run.empty_share) == (0, None, 0, 0)


def test_scores_are_compared_as_the_numbers_they_mean():
    tenth = Fraction(1, 10)
    crowd = [0.1, tenth + Fraction(1, 10**30), "0.1", Decimal("0.09999999999999999999999")]
    crowd += [np.float32(0.1), tenth - Fraction(1, 10**40), 2**53 + 1, 2**53, "1e400", math.inf]
    ranks = [2, 3, 2, 0, 2, 1, 5, 4, 6, 7]
    picks, X = np.random.default_rng(0).integers(10, size=150), slow.stream(150)[1]
    for kind in (ACI, DtACI, OLCP):
        scores = [crowd[i] for i in picks]
        run = kind(0.5, STEP, 9).run(scores, X)
        assert (run.errors == kind(0.5, STEP, 9).run([ranks[i] for i in picks], X).errors).all()
        assert streamed(kind(0.5, STEP, 9), scores, X) == rows(run)
    assert ACI(ALPHA).run([2**53 + 1] * 3).thresholds.tolist() == [2**53 + 1] * 2
    assert ACI(ALPHA).run(np.ones(3, np.float32) / 3).thresholds.dtype == np.float32
    narrow = ACI(ALPHA)
    narrow.run(np.full(3, 0.1, np.float32))
    assert narrow.run([0.1, 0.100000001]).errors.tolist() == [False, True]
    assert ACI(ALPHA).run([Fraction(1, 3)] * 2).thresholds[0] == Fraction(1, 3)


def test_asking_changes_nothing_and_update_uses_its_own_covariates():
    scores, X = slow.stream(60, 2)
    method, buffer = OLCPHedge(ALPHA, STEP, 10), np.zeros(2)
    errors = []
    for score, x in zip(scores, X, strict=True):
        buffer[:] = 5
        method.threshold(buffer)
        method = pickle.loads(pickle.dumps(method))
        buffer[:] = x
        errors.append(method.update(score, buffer))
    frame = pl.DataFrame(X, orient="row")
    assert errors == [None, *OLCPHedge(ALPHA, STEP, 10).run(pl.Series(scores), frame).errors]


def test_an_interrupted_run_leaves_the_method_as_it_was():
    def stop(_):
        raise KeyboardInterrupt

    scores, X = slow.stream(5000)
    method = OLCP(ALPHA, window=5)
    method.run(scores[:50], X[:50])
    before = method.state()
    with pytest.raises(KeyboardInterrupt):
        method.run(scores, X, progress=stop)
    assert method.state() == before


@every_method
def test_a_stream_holds_no_more_as_it_goes_on(kind):
    (scores, X), method, held = slow.stream(400), kind(ALPHA, window=10), []
    for _ in range(2):
        streamed(method, scores, X)
        held.append(len(pickle.dumps(method)))
    assert held[1] - held[0] < 50


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda m: m.update(math.nan, 1), "score='nan'"),
        (lambda m: m.update(-math.inf, 1), "score is -inf"),
        (lambda m: m.update(1), "x is missing"),
        (lambda m: m.update(1, [1, 2]), "there are 2 covariates"),
        (lambda m: m.update(1, math.nan), r"x\[0\] is nan"),
        (lambda m: m.threshold([[1], [2]]), "one case"),
        (lambda m: m.threshold("a"), "not an array of real numbers"),
        (lambda m: m.threshold(1j), "not an array of real numbers"),
        (lambda m: m.run([1, 2]), "X is missing"),
        (lambda m: m.run([1, 2], [1]), "a row for each score"),
        (lambda m: m.run([1, math.nan], [1, 2]), r"scores\[1\] is NaN"),
        (lambda m: m.run([1, -math.inf], [1, 2]), r"scores\[1\] is -inf"),
        (lambda m: m.run([1, 2], [1, 1e200]), r"X\[1, 0\]"),
        (lambda m: OLCP(95), "alpha=95"),
        (lambda m: OLCP(0.1, step=0), "step=0"),
        (lambda m: OLCP(0.1, window=0), "window=0"),
        (lambda m: OLCP(0.1, bandwidth=-1), "bandwidth=-1"),
        (lambda m: ACI(0.1, projected="no"), "not a flag"),
        (lambda m: ACI(0.1, first_level=2), "first_level=2"),
        (lambda m: OLCPHedge(0.1, seed=-1), "seed=-1"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, words):
    method = OLCP(ALPHA)
    method.run([1, 2, 3], [1, 2, 3])
    before = method.state()
    with pytest.raises(InputError, match=words):
        call(method)
    assert method.state() == before


@pytest.mark.parametrize("kind", [ACI, DtACI, OLCP, OLCPHedge])
def test_every_method_takes_the_same_arguments(kind):
    named = kind(0.1, step=0.05, window=9, bandwidth=None, projected=True)
    assert (named.projected, named.state()) == (True, kind(0.1, 0.05, 9, None, True).state())


@pytest.mark.parametrize("kind", [ACI, DtACI])
def test_equal_weights_refuse_a_bandwidth(kind):
    with pytest.raises(InputError, match="has no bandwidth"):
        kind(0.1, bandwidth=1)
