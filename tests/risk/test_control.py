"""Losses and counts, against plain fractions, with levels on the boundary."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

import certcp
from certcp import InputError, certificates, risk
from tests.risk import plain

CRC = [[1, 0.5, 0, 0], [1, 0.5, 0.25, 0], [0.5, 0.25, 0.25, 0], [0.75, 0.25, 0, 0]]
NUDGES = st.sampled_from([0, 0, Fraction(1, 10**30), Fraction(-1, 10**30)])
LEVELS = st.integers(1, 19).map(lambda x: Fraction(x, 20))
FORMS = st.sampled_from(
    [
        lambda x: x,
        lambda x: np.array(x, float),
        lambda x: np.array(x, np.float32),
        lambda x: [[str(float(v)) for v in row] for row in x],
        lambda x: [[Decimal(v.numerator) / v.denominator for v in row] for row in x],
        lambda x: pd.DataFrame(np.array(x, float)),
        lambda x: pl.DataFrame(np.array(x, float), orient="row"),
    ]
)


@st.composite
def matrices(draw):
    """Tenths, which floats do not add up exactly."""
    width, tenths = draw(st.integers(1, 4)), st.sampled_from([0, 0, 0, 1, 2, 3, 7, 10])
    row = st.lists(tenths, min_size=width, max_size=width)
    rows = draw(st.lists(row, min_size=1, max_size=14))
    return [[Fraction(x, 10) for x in sorted(row, reverse=True)] for row in rows]


def verified(result):
    made = certificates.risk_control(replace(result, premises=()))
    claim = certcp.verify(*made) if isinstance(made, tuple) else certcp.verify(made)
    assert claim.passed == (result.finding.status == 0)
    rule = claim["groups"][0]["rules"][0] if "groups" in claim else claim
    return {int(x) - 1 for x in rule["certified"]}


def bet(*arguments, **options):
    """None where the order of the rows is refused."""
    try:
        return risk.control(*arguments, test="betting", **options)
    except InputError as error:
        if "shuffle" not in str(error):
            raise
        return None


def marked(result):
    return set(np.flatnonzero(result.certified).tolist())


def test_the_example_of_four_rows():
    result = risk.control(pd.DataFrame(CRC, columns=[f"lam_{j}" for j in (1, 2, 3, 4)]), 0.29)
    assert (result.index, result.safe_threshold, result.verdict) == (3, "lam_4", "certified")
    assert risk.control(CRC, 0.3).index == 2
    assert risk.control(CRC, 0.29, deployed=2).verdict == "invalid"


@given(matrices(), FORMS, NUDGES, st.sampled_from([1, 2]), st.data())
def test_in_expectation(rows, form, nudge, bound, data):
    means = [Fraction(sum(x) + bound, len(rows) + 1) for x in zip(*rows, strict=True)]
    if (alpha := data.draw(st.sampled_from(means)) + nudge) < bound:
        result = risk.control(form(rows), alpha, bound=bound)
        due = {j for j, mean in enumerate(means) if mean <= alpha}
        assert (marked(result), verified(result)) == (due, due)
        assert result.index == min(due, default=None)


@settings(max_examples=50)
@given(matrices(), FORMS, LEVELS, NUDGES, st.sampled_from([None, "holm"]), st.data())
def test_hoeffding_bentkus(rows, form, alpha, nudge, correction, data):
    n, totals = len(rows), list(map(sum, zip(*rows, strict=True)))
    s = int(data.draw(st.sampled_from(totals)))
    delta = data.draw(LEVELS)
    if s < n * alpha:  # Hoeffding's bound at a whole total is rational.
        edge = (n * alpha / s if s else 1) ** s * (n * (1 - alpha) / (n - s)) ** (n - s)
        delta = edge * data.draw(st.sampled_from([1, len(totals)])) + nudge
    if 0 < delta < 1:
        result = risk.control(form(rows), alpha, delta, correction=correction)
        due = plain.corrected(
            lambda j, level: plain.bounded_passes(totals[j], n, alpha, level),
            range(len(totals))[::-1],
            delta,
            correction or "monotone",
        )
        assert marked(result) == verified(result) == due


@settings(max_examples=60)
@given(matrices(), FORMS, LEVELS, NUDGES)
def test_betting(rows, form, alpha, nudge):
    columns = list(zip(*rows, strict=True))
    delta = 1 / plain.peak_capital(columns[-1], alpha, Fraction(1, 10)) + nudge
    if delta < 1:
        due = plain.corrected(
            lambda j, level: plain.peak_capital(columns[j], alpha, level) * level >= 1,
            range(len(columns))[::-1],
            delta,
            "monotone",
        )
        if (result := bet(form(rows), alpha, delta)) is None:
            assert any(list(columns[j]) in (x := sorted(columns[j]), x[::-1]) for j in due)
        else:
            assert marked(result) == verified(result) == due


def test_holms_steps_share_one_betting_p_value():
    """Bets that were sized anew at each step would give the first column a second chance."""
    losses = np.zeros((60, 8))
    losses[:, 0], delta = np.random.RandomState(8).rand(60) < 0.25, Fraction(1, 10)
    column = list(map(Fraction, losses[:, 0]))
    first, anew = (plain.peak_capital(column, Fraction(2, 5), x) for x in (delta / 8, delta))
    assert first < 1 / delta <= anew
    result = bet(losses, 0.4, delta, correction="holm")
    assert marked(result) == verified(result) == set(range(1, 8))


@pytest.mark.parametrize(("n", "alpha"), [(330, 0.05), (117, 0.05), (56, 0.1), (1110, 0.01)])
def test_sorted_rows_are_wrongly_certified_no_more_often_than_delta(n, alpha):
    """At these sizes the stride passes over the losses at one end for long."""
    for losses in (np.arange(n)[:, None], np.arange(n)[::-1, None]):
        columns = [(losses < s) * 1.0 for s in range(25)]
        chances = binom.pmf(range(25), n, alpha)
        assert chances @ [bool(bet(x, alpha, 0.05)) for x in columns] <= 0.05
        p = [risk.p_value(x, alpha, test="betting", delta=0.05) for x in columns]
        assert chances @ [x <= 0.05 for x in p] <= 0.05


def test_rows_sorted_by_something_like_the_loss_are_refused():
    losses = np.zeros((330, 1))
    losses[[*range(1, 9), *range(10, 18)]] = 1
    assert plain.peak_capital(losses[:, 0], Fraction(1, 20), Fraction(1, 20)) > 20
    assert bet(losses, 0.05, 0.05) is None


def test_a_sorted_file_does_not_win_its_bets():
    losses = np.repeat([0.0, 1.0], [700, 300])
    assert risk.p_value(losses, 0.25, test="betting") > 0.3
    narrow = np.tile([0.19, 0.21], 100)
    assert risk.p_value(narrow, 0.25, test="betting") < 0.001 < risk.p_value(narrow, 0.25)


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 30)), min_size=1, max_size=7),
    LEVELS,
    NUDGES,
    st.sampled_from(["holm", "bonferroni", "fixed_sequence"]),
    st.data(),
)
def test_learn_then_test(pairs, alpha, nudge, correction, data):
    errors, counts = [x for x, _ in pairs], [x + y for x, y in pairs]
    p = [plain.lower_tail(x, n, alpha) for x, n in zip(errors, counts, strict=True)]
    delta = data.draw(st.sampled_from(p)) * data.draw(st.integers(1, len(p))) + nudge
    if 0 < delta < 1:
        result = risk.learn_then_test(errors, counts, alpha, delta, correction=correction)
        due = plain.corrected(lambda j, x: p[j] <= x, range(len(p)), delta, correction)
        assert marked(result) == verified(result) == due


@given(st.integers(1, 300), LEVELS, st.none() | LEVELS)
def test_losses_of_0_or_1_give_the_rank(n, alpha, delta):
    result = risk.control(np.arange(n)[:, None] > np.arange(n), alpha, delta)
    k = certcp.rank(n, alpha, delta)
    assert result.index == (k - 1 if k <= n else None)
    assert result.min_size == certcp.min_size(alpha, delta)
    assert result.rows_needed == (None if k <= n else result.min_size)


def test_the_type_fixes_the_test_and_the_sample_does_not():
    losses = np.arange(100)[:, None] < [6, 5, 4]
    assert risk.control(losses, 0.1, 0.06).index == 1
    assert risk.control(losses.tolist(), 0.1, 0.06).index == 1
    assert risk.control(losses * 1.0, 0.1, 0.06).index is None
    assert risk.control(losses * 3, 0.3, 0.06, bound=3, test="binomial").index == 1


def test_no_count_is_rebuilt_from_a_rate():
    """In floats, 25 * (7 / 25) is over 7."""
    tail = plain.lower_tail(7, 25, Fraction(1, 2))
    assert risk.p_value(np.arange(25) < 7, 0.5) == tail
    assert risk.learn_then_test([7], 25, 0.5, tail).certified.tolist() == [True]


def test_with_none_certified_it_says_how_many_rows_would_do():
    result = risk.control([[0.5, 0.05]] * 10, 0.1)
    assert (result.index, result.safe_threshold, result.verdict.status) == (None, None, 1)
    assert (result.rows_needed, result.min_size) == (18, 9)
    assert "about 18 rows" in str(result)
    assert [risk.control([[0.5, 0.05]] * n, 0.1).index for n in (17, 18)] == [None, 1]
    assert "a better model" in str(risk.control([[0.5]] * 10, 0.1))


@pytest.mark.parametrize(
    ("losses", "options", "words"),
    [
        ([[1, 0], [1.5, 0]], {}, "row 1 of losses.* 1.5, outside 0 to 1"),
        ([[1, 0], [0, "-1e-400"]], {}, "row 1 of losses.*outside"),
        ([[1, 0], [1, 0], [0, 0.5]], {}, "row 2 of losses.*monotone"),
        ([[0, 1], [0, 0]], {}, "row 0 .*reverse them"),
        ([["0.1", "0.10000000000000000001"]], {}, "row 0 .*monotone"),
        ([[1, 0], [np.nan, 0]], {}, "row 1 of losses.*NaN"),
        (np.array([[1, 0], [np.nan, 0]]), {}, "row 1 of losses.*nan"),
        (np.array([[1, 0], [np.inf, 0]]), {}, "row 1 of losses.*inf"),
        ([[1, 0], [None, 0]], {}, "row 1 of losses.*missing"),
        (np.empty((5, 0)), {}, "grid is empty"),
        (np.empty((0, 5)), {}, "no rows"),
        ([1, 0], {}, "not a matrix"),
        ([[0.5]], {"delta": 0.1, "test": "binomial"}, "row 0 .*binomial"),
        ([[0.5]], {"test": "betting"}, "needs delta"),
        ([[0.5]], {"delta": 0.1, "correction": "none"}, "choose from holm"),
        ([[0.05]], {"bound": 0.1}, "strictly between"),
        ([[0.5]], {"deployed": 1}, "no candidate"),
    ],
)
def test_bad_losses(losses, options, words):
    with pytest.raises(InputError, match=words):
        risk.control(losses, 0.2, **options)


@pytest.mark.parametrize(
    ("errors", "counts", "words"),
    [
        ([], [], "empty"),
        ([1, 5], [4, 4], r"errors\[1\]"),
        ([1, 0.5], 4, r"errors\[1\].*whole"),
        ([1, np.nan], 4, r"errors\[1\] is NaN"),
        ([1, 2], [4], "2 errors but 1 counts"),
    ],
)
def test_bad_counts(errors, counts, words):
    with pytest.raises(InputError, match=words):
        risk.learn_then_test(errors, counts, 0.1, 0.1)
