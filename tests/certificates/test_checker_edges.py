"""Edges of the checker at which a small slip in the code changes a verdict."""

import math
from fractions import Fraction
from itertools import product

import pytest

from certcp import checker
from tests import oracles
from tests.certificates.examples import FIXTURES
from tests.certificates.second_checker import is_true, plan_is_met
from tests.certificates.statuses import status

HAIR = Fraction(1, 10**30)


def test_the_statuses_of_the_command(tmp_path, capsys):
    text = (FIXTURES / "v1" / "pac_rank_tie.json").read_text()
    for expected, changed in enumerate([text, text.replace("0.4096", "0.4095"), text[:-9]]):
        (tmp_path / "claim.json").write_text(changed)
        assert checker.main([str(tmp_path / "claim.json")]) == expected
    audit = [str(FIXTURES / "v1" / name) for name in ("audit.json", "audit.csv")]
    assert checker.main(audit) == 0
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


@pytest.mark.parametrize("edge", [Fraction(1, 100), Fraction(11, 100), Fraction(9, 10)])
def test_the_horizon_of_a_plan_is_about_where_bernstein_settles_it(edge):
    alpha, delta = Fraction(1, 10), Fraction(1, 10**30)
    margin, n = abs(edge - alpha) * 15 / 16, checker.Plan(alpha, delta, [edge]).horizon
    nats = n * margin**2 / (2 * (edge * (1 - edge) + margin / 3))
    assert 1 <= nats / math.log(2 / delta) < 1.1
