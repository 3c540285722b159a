"""A taste of the comparison with integers, and tests of the comparison itself."""

import random
from fractions import Fraction

import certcp
from tests import oracles
from tests.soundness import cases, integers
from tests.soundness.compare import compare, counting_routes


def test_shared_sums_give_the_plain_definition():
    rng = random.Random(0)
    for _ in range(15):
        alpha = cases.some_alpha(rng)
        deltas = [cases.some_delta(rng), oracles.tail(9, rng.randint(1, 9), 1 - alpha)]
        plain = [[oracles.rank(n, alpha, delta) for delta in deltas] for n in range(20)]
        assert [integers.ranks_at(n, alpha, deltas) for n in range(20)] == plain
        columns = [integers.ranks_up_to(19, alpha, delta) for delta in deltas]
        assert list(map(list, zip(*columns, strict=True))) == plain


def test_every_family_agrees():
    with counting_routes() as routes:
        counts, wrong = compare([0], dict.fromkeys(cases.ROUND, 2))
    assert wrong == []
    assert counts.total() > 10_000
    assert routes["exact tie"]


def test_a_tie_decided_wrongly_is_noticed(monkeypatch):
    hair = Fraction(1, 10**1200)
    monkeypatch.setattr(certcp, "rank", lambda n, a, d: oracles.rank(n, a, d - hair))
    _, wrong = compare([0], {lambda rng: cases.one_size(rng, 6, Fraction(1, 5)): 1})
    assert len(wrong) > 1
    assert all("single ranks" in line for line in wrong)
