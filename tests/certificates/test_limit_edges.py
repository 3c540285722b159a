"""Each limit of the checker lies exactly where it was released, since none may shrink."""

from fractions import Fraction

import pytest

import certcp
from certcp import checker
from tests.certificates.statuses import document, status, status_of, stored

RANK = {"kind": "rank", "n": 4, "alpha": "0.2", "rank": 4}


def test_the_length_and_the_exponent_of_a_number():
    assert [status(RANK | {"alpha": "0.2".ljust(x, "0")}) for x in (4000, 4001)] == [0, "limit"]
    claims = [RANK | {"alpha": f"1e-{x}", "rank": 5} for x in (5000, 5001)]
    assert list(map(status, claims)) == [0, "limit"]


@pytest.mark.parametrize(
    "claim",
    [
        {"kind": "rank", "alpha": "0.1", "delta": "0.1", "rank": 1},
        {"kind": "min_size", "alpha": "0.1", "delta": "0.1", "order": 1},
        {"kind": "binomial_tail", "k": 0, "p": "0", "lower": "0", "upper": "0"},
    ],
)
def test_the_number_of_trials(claim):
    assert [status(claim | {"n": 10**15 + x}) for x in (0, 1)] == [1, "limit"]


def test_the_number_of_trials_in_a_table():
    levels = {"alpha": "0.1", "delta": "0.1"}
    for n, expected in ((10**15, 1), (10**15 + 1, "limit")):
        ranks, sizes = {"n": [1, n], "rank": [1, 1]}, {"order": [1, 2], "n": [n, 1]}
        assert status({"kind": "rank_table", "columns": [levels | ranks]}) == expected
        assert status({"kind": "size_table", "columns": [levels | sizes]}) == expected


def test_the_size_of_a_file(monkeypatch, tmp_path):
    text = document(RANK)
    for name, size in (("MAX_BYTES", len(text)), ("MAX_VALUES", sum(x in b",[{" for x in text))):
        for limit, expected in ((size, 0), (size - 1, "limit")):
            with monkeypatch.context() as patch:
                patch.setattr(checker, name, limit)
                (tmp_path / "claim.json").write_bytes(text)
                assert status_of(checker.read(tmp_path / "claim.json")) == expected
    monkeypatch.setattr(checker, "MAX_BYTES", len(text))
    (tmp_path / "claim.json").write_bytes(text + b"}")
    assert status_of(checker.read(tmp_path / "claim.json")) == "limit"


@pytest.mark.parametrize(
    ("alpha", "delta", "entries", "first", "last", "steps"),
    [
        ("1/10", None, 1000, 1, 10000, 2050),
        (Fraction(1, 2**255), None, 7, 0, 9, 128),
        (Fraction(1, 2**254), None, 7, 0, 9, 64),
        ("1/10", "1/20", 1000, 10, 10001, 19285),
        ("3/7", "1/20", 10, 10**6, 10**9, 3325),
        ("1/10", "1/2", 3, 0, 10**15, 1807676),
        ("1/10", "49/100", 3, 0, 10**15, 640884),
        (Fraction(1, 2**255), "1/20", 5, 0, 10**9, 2672),
        (Fraction(1, 2**254), "1/20", 5, 0, 10**9, 1336),
        ("1/3", Fraction(1, 2**383), 5, 0, 10**9, 3440),
        ("1/3", Fraction(1, 2**382), 5, 0, 10**9, 1720),
    ],
)
def test_steps_are_counted_as_in_the_first_release(alpha, delta, entries, first, last, steps):
    rule = checker.TableRule(Fraction(alpha), delta and Fraction(delta))
    assert rule.effort(entries, first, last) == steps


def test_the_steps_of_all_columns_add_up(monkeypatch):
    claim, _ = stored("marginal_table")
    steps = sum(50 + 2 * (len(column["breakpoints"]) + 1) for column in claim["columns"])
    for limit, expected in ((steps, 0), (steps - 1, "limit")):
        monkeypatch.setattr(checker, "MAX_EFFORT", limit)
        assert status(claim) == expected


@pytest.mark.parametrize("alpha", ["1/10", "9/10"])
def test_the_sharpness_of_a_plan(alpha):
    plan = {"kind": "plan_size", "alpha": alpha, "delta": "0.1", "first": 0, "stable": 1}
    assert [status(plan | {"below": x}) for x in ("1/100000", "1/100001")] == [1, "limit"]


def test_the_sizes_in_a_plan(monkeypatch):
    alpha, delta, edges = Fraction(1, 2), Fraction(1, 2), [Fraction(3, 4)]
    horizon = checker.Plan(alpha, delta, edges).horizon
    monkeypatch.setattr(checker, "MAX_TRIALS", Fraction(horizon, 2))
    checker.Plan(alpha, delta, edges)
    monkeypatch.setattr(checker, "MAX_TRIALS", Fraction(horizon - 1, 2))
    with pytest.raises(checker.PastLimit):
        checker.Plan(alpha, delta, edges)
    plan = {"kind": "plan_size", "alpha": "1e-20", "delta": "0.1", "below": "1"}
    assert status(plan | {"first": 10**20 - 1, "stable": 10**20 - 1}) == 0


def test_the_length_of_an_exact_sum():
    p = Fraction(1, 2**999)
    assert checker.exactly((0, 100, p)) == (1 - p) ** 100
    assert checker.exactly((0, 101, p)) is None


@pytest.mark.parametrize(
    ("bits", "length", "cost"), [(64, 191, 1), (64, 192, 2), (255, 256, 2), (256, 256, 6)]
)
def test_the_terms_of_one_enclosure(monkeypatch, bits, length, cost):
    tail = 5, 100, Fraction(1, 2) + Fraction(1, 2 ** (length - 1))
    monkeypatch.setattr(checker, "MAX_TERMS", 5 * cost)
    checker.enclose(tail, bits, 100)
    monkeypatch.setattr(checker, "MAX_TERMS", 5 * cost - 1)
    with pytest.raises(checker.PastLimit):
        checker.enclose(tail, bits, 100)


def test_the_lowest_precision_is_never_refused(monkeypatch):
    monkeypatch.setattr(checker, "MAX_TERMS", 0)
    assert status(stored("pac_rank")[0]) == status(stored("plan_one_sided")[0]) == 0


@pytest.mark.parametrize(("j", "digits"), [(99_990, 30), (100_010, 30), (90_000, 150)])
def test_a_near_tie_is_settled_by_the_precision_that_it_needs(j, digits):
    lower, upper = map(Fraction, certcp.binomial_tail(10**6, 10**6 - j, "0.9").bounds(digits))
    tails = [(j, 10**6, Fraction(1, 10))]
    assert (checker.compare(tails, lower), checker.compare(tails, upper)) == (1, -1)
