"""Edges of the checker at which a small slip in the code changes a verdict."""

import json
import math
from fractions import Fraction
from itertools import product

import pytest

import certcp
from certcp import checker
from tests import oracles
from tests.certificates.examples import FIXTURES
from tests.certificates.second_checker import is_true, plan_is_met
from tests.certificates.statuses import document, status, stored

HAIR = Fraction(1, 10**30)


def test_the_statuses_of_the_command(tmp_path, capsys):
    text = (FIXTURES / "v1" / "pac_rank_tie.json").read_text()
    for expected, changed in enumerate([text, text.replace("0.4096", "0.4095"), text[:-9]]):
        (tmp_path / "claim.json").write_text(changed)
        assert checker.main([str(tmp_path / "claim.json")]) == expected
    audit = [str(FIXTURES / "v1" / name) for name in ("audit.json", "audit.csv")]
    assert checker.main(audit) == 4  # Its threshold is invalid.
    for paths in ([], ["--help"], [*audit, audit[0]]):
        assert checker.main(paths) == 2
        assert "usage" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "value"), list(product(["alpha", "delta"], "01")))
def test_a_level_of_zero_or_one_is_malformed(name, value):
    claim = {"kind": "rank", "n": "4", "alpha": "0.2", "delta": "0.5", "rank": "4"}
    assert status(claim | {name: value}) == 2


def test_every_small_tail_is_held_to_a_hair():
    for n, k, p in product((0, 1, 4), range(6), map(Fraction, ("0", "1/2", "2/3", "1"))):
        tail = oracles.tail(n, k, p)
        claim = {"kind": "binomial_tail", "n": str(n), "k": str(k), "p": p}
        assert status(claim | {"lower": tail, "upper": tail}) == 0
        assert tail == 1 or status(claim | {"lower": tail + HAIR, "upper": "1"}) == 1
        assert tail == 0 or status(claim | {"lower": "0", "upper": tail - HAIR}) == 1


@pytest.mark.parametrize(("below", "above"), [("1/5", "1/3"), ("2/3", "1/5"), ("1/6", "1/5")])
def test_small_plans_and_windows_that_reach_zero_or_one(below, above):
    plan = {"kind": "plan_size", "alpha": "1/3", "delta": "1/5", "below": below, "above": above}
    met = [plan_is_met(n, plan) for n in range(40)]
    right = met.index(True), len(met) - met[::-1].index(False)
    assert is_true(plan | {"first": right[0], "stable": right[1]})
    for first, stable in product(*(range(x - 1, x + 2) for x in right)):
        claim = plan | {"first": str(first), "stable": str(stable)}
        assert status(claim) == ((first, stable) != right)


@pytest.mark.parametrize("edge", [Fraction(1, 100), Fraction(11, 100), Fraction(1, 2)])
@pytest.mark.parametrize("delta", [Fraction(1, 10**30), Fraction(1, 3 * 2**40)])
def test_the_horizon_of_a_plan_is_about_where_bernstein_settles_it(edge, delta):
    alpha = Fraction(1, 10)
    margin, n = abs(edge - alpha) * 15 / 16, checker.Plan(alpha, delta, [edge]).horizon
    nats = n * margin**2 / (2 * (edge * (1 - edge) + margin / 3))
    assert math.log(2 / delta) <= nats
    assert nats * (n - 1) / n < 0.7 * math.log2(4 / delta)


def test_the_horizon_leaves_room_for_the_rounding_of_the_rank():
    assert checker.Plan(Fraction(1, 10), Fraction(9, 10), [Fraction(6, 10)]).horizon == 32


def test_no_other_size_at_which_a_plan_starts_to_be_met_will_do():
    plan = {"kind": "plan_size", "alpha": "0.1", "delta": "0.05", "below": "0.06"}
    met = [plan_is_met(n, plan) for n in range(150)]
    starts = [n for n in range(150) if met[n] and not met[n - 1]]
    assert len(starts) > 3
    horizon = checker.Plan(Fraction(1, 10), Fraction(1, 20), [Fraction(4, 25)]).horizon
    for sizes in product([0, *starts], [0, *starts, horizon, horizon + 1]):
        claim = plan | dict(zip(("first", "stable"), sizes, strict=True))
        assert status(claim) == (sizes != (starts[0], starts[-1]))


def test_a_plan_that_fails_with_chance_delta_is_met_and_with_a_hair_less_is_not():
    plan = {"kind": "plan_size", "alpha": "1/2", "below": "1/4", "first": 1, "stable": 1}
    tie = Fraction(1, 4)  # At n = 1 the coverage is uniform.
    for delta in (tie, tie - HAIR**3):
        claim = json.loads(document(plan | {"delta": delta}))["claim"]
        assert is_true(claim) == (delta == tie) == (status(claim) == 0)


@pytest.mark.parametrize(("met", "first", "last"), [(True, 2429, 4000), (False, 1000, 2428)])
def test_the_blocks_of_a_plan_stay_in_its_range_and_are_few(monkeypatch, met, first, last):
    plan = checker.Plan(Fraction(1, 10), Fraction(1, 10), [Fraction(11, 100), Fraction(9, 100)])
    tails, blocks = plan.tails, []
    monkeypatch.setattr(plan, "tails", lambda n, m: blocks.append((n, m)) or tails(n, m))
    plan.expect(met, first, last)
    assert all(first <= n <= m <= last for n, m in (x if met else x[::-1] for x in blocks))
    assert len(blocks) < (last - first) / 4


def test_each_listed_rank_counts_even_if_its_neighbours_have_the_same_spare():
    column = {"alpha": "0.1", "n": [18, 19, 20, 21], "rank": [17, 18, 19, 20]}
    assert status({"kind": "rank_table", "columns": [column]}) == 1
    column = {"alpha": "0.1", "n": [19, 20, 21], "rank": [18, 19, 20]}
    assert status({"kind": "rank_table", "columns": [column]}) == 0


def test_an_order_of_zero_is_malformed_and_a_size_of_zero_is_false():
    for order, n, expected in ((0, 9, 2), (1, 0, 1), (1, 9, 0)):
        column = {"alpha": "0.1", "order": [order], "n": [n]}
        assert status({"kind": "size_table", "columns": [column]}) == expected
        assert status({"kind": "min_size", "alpha": "0.1", "order": order, "n": n}) == expected


def test_a_probability_over_one_is_malformed():
    assert status(stored("binomial_tail")[0] | {"upper": "1.01"}) == 2


@pytest.mark.parametrize(("alpha", "delta"), [("0.1", "0.05"), ("0.7", "0.5"), ("0.5", "1e-3")])
def test_one_wrong_row_among_many_far_apart_is_found(alpha, delta):
    claim = certcp.certificates.rank_table(range(10**6, 10**7, 99_991), alpha, delta)["claim"]
    ranks = claim["columns"][0]["rank"]
    for place, shift in ((-1, 1), (-1, -1), (50, 1), (50, -1)):
        ranks[place] = str(int(ranks[place]) + shift)
        assert status(claim) == 1
        ranks[place] = str(int(ranks[place]) - shift)
