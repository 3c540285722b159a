"""What certcp issues is accepted, and an altered claim is accepted only if it is still true."""

import copy
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import certcp
from certcp import certificates, checker
from tests import oracles
from tests.certificates.second_checker import is_true, rank_rows

LEVELS = st.fractions(Fraction(1, 20), Fraction(19, 20), max_denominator=20)
DELTAS = st.none() | LEVELS
WIDTHS = st.sampled_from(["0.15", "1/5", "1/3", "1"])
SIZES = st.builds(lambda a, b, c: range(a, a + b, c), *[st.integers(1, x) for x in (30, 40, 14)])
SMALL = {
    "rank": st.builds(certificates.rank, st.integers(0, 250), LEVELS, DELTAS),
    "min_size": st.builds(certificates.min_size, LEVELS, DELTAS, order=st.integers(1, 3)),
    "plan_size": st.builds(
        certificates.plan_size, LEVELS, LEVELS, below=WIDTHS, above=st.none() | WIDTHS
    ),
    "binomial_tail": st.builds(
        certificates.binomial_tail,
        st.integers(0, 60),
        st.integers(0, 40),
        st.fractions(0, 1, max_denominator=10),
        digits=st.integers(1, 40),
    ),
    "rank_table": st.builds(
        certificates.rank_table,
        SIZES | st.lists(st.integers(0, 90), min_size=1, max_size=4),
        st.lists(LEVELS, min_size=1, max_size=2),
        DELTAS,
    ),
    "size_table": st.builds(certificates.size_table, LEVELS, DELTAS, st.just([1, 3])),
}
EXTREME = st.sampled_from(["1e-9", "0.05", "1/3", "0.5", "0.95", "0.999999999"])


def status(certificate, data=None):
    try:
        checker.check(certificates.to_bytes(certificate), data)
    except checker.Rejected as error:
        return error.status
    return 0


def changed(certificate, **fields):
    return certificate | {"claim": certificate["claim"] | {x: str(y) for x, y in fields.items()}}


def alterations(node):
    """Move each number in turn a little each way, in place."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        old = node[key]
        if not isinstance(old, str):
            yield from alterations(old)
        elif old[0].isdigit():
            is_level = key in ("alpha", "delta", "below", "above", "p", "lower", "upper")
            step = min(Fraction(old), 1 - Fraction(old)) / 9 if is_level else 1
            for value in (Fraction(old) - step, Fraction(old) + step):
                node[key] = str(value)
                yield key
            node[key] = old


@pytest.mark.parametrize("kind", SMALL)
@settings(max_examples=30)
@given(data=st.data())
def test_the_checker_agrees_with_the_specification(kind, data):
    certificate = data.draw(SMALL[kind])
    assert is_true(certcp.verify(certificate))
    for key in alterations(certificate["claim"]):
        verdict = status(certificate)
        if verdict == 2:  # A count went under its least value, or out of order.
            assert isinstance(key, int) or key in ("n", "k", "order", "from", "to")
        else:
            assert (verdict == 0) == is_true(certificate["claim"]), certificate


@settings(max_examples=60)
@given(st.integers(3, 11), st.integers(0, 999), EXTREME, EXTREME | st.just("1e-300"))
def test_large_ranks_are_accepted_and_their_neighbours_are_not(digits, extra, alpha, delta):
    certificate = certificates.rank(10**digits + extra, alpha, delta)
    k = int(certcp.verify(certificate)["rank"])
    assert [status(changed(certificate, rank=x)) for x in (k - 1, k + 1)] == [1, 1]


@settings(max_examples=40)
@given(EXTREME, EXTREME | st.just("1e-300"), st.sampled_from([1, 2, 177, 10**5]))
def test_large_sizes_are_accepted_and_their_neighbours_are_not(alpha, delta, order):
    certificate = certificates.min_size(alpha, delta, order=order)
    n = int(certcp.verify(certificate)["n"])
    assert [status(changed(certificate, n=x)) for x in (n - 1, n + 1)] == [1, 1]


@settings(max_examples=40)
@given(st.integers(1, 300), st.integers(0, 299), LEVELS)
def test_a_tail_equal_to_delta_suffices_and_a_hair_less_does_not(n, spare, alpha):
    k = n - spare % n
    delta = oracles.tail(n, k, 1 - alpha)
    certificate = certificates.rank(n, alpha, delta)
    assert certificate["claim"]["rank"] == str(k)
    assert status(changed(certificate, delta=delta * (1 - Fraction(1, 10**900)))) == 1
    table = certificates.rank_table(range(max(n - 9, 0), n + 9), alpha, delta)
    assert (n, k) in rank_rows(table["claim"]["columns"][0])


def test_a_near_tie_too_long_for_integers_is_settled_by_precision():
    lower, upper = certcp.binomial_tail(10**6, 900500, "0.9").bounds(200)
    certificate = certificates.rank(10**6, "0.1", upper)
    assert certificate["claim"]["rank"] == "900500"
    assert status(changed(certificate, delta=lower)) == 1


@pytest.mark.parametrize(("alpha", "delta"), [("0.1", "0.05"), ("0.5", "0.5"), ("0.9", "0.99")])
def test_one_wrong_step_in_a_long_staircase_is_found(alpha, delta):
    certificate = certificates.rank_table(range(20001), alpha, delta)
    flats = certificate["claim"]["columns"][0]["breakpoints"]
    place = next(i for i in range(len(flats) - 2, 0, -1) if int(flats[i + 1]) > int(flats[i]) + 1)
    for start, stop, new in ((place, place + 1, [str(int(flats[place]) + 1)]), (-1, None, [])):
        altered = copy.deepcopy(certificate)
        altered["claim"]["columns"][0]["breakpoints"][start:stop] = new
        assert status(altered) == 1


def test_a_staircase_is_whole_across_the_pieces_it_is_made_in():
    column = certificates.rank_table(range(1, 2**20 + 5000), Fraction(1, 2**10))["claim"]["columns"]
    assert column[0]["breakpoints"] == [str(n) for n in range(1023, 2**20 + 5000, 1024)]


def test_the_published_plan_that_is_not_minimal_is_rejected():
    certificate = certificates.plan_size("0.1", "0.1", below="0.01", above="0.01")
    assert certificate["claim"]["first"] == "2429"  # Marques F., arXiv:2303.02770, Table 1.
    assert status(changed(certificate, first=2491)) == 1
    assert status(changed(certificate, stable=2491)) == 1
    assert status(changed(certificate, stable=10**30)) == 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: certificates.rank(10**3999, "1e-1000"),
        lambda: certificates.rank(10**15, "1e-1000", "1e-1000"),
        lambda: certificates.rank(10**15, "0.1", "0." + "9" * 1000),
        lambda: certificates.rank(100, Fraction(10**999 + 1, 2**6000), "0.5"),
        lambda: certificates.min_size("1e-1000"),
        lambda: certificates.binomial_tail(10**15, 10**15, "0.5"),
        lambda: certificates.binomial_tail(10**15, 1, "0.5"),
        lambda: certificates.plan_size("1e-9", "0.1", below="1e-9"),
        lambda: certificates.rank_table([0, 2**63 - 2], "1/3"),
        lambda: certificates.rank_table(range(10**15 - 300, 10**15 + 1), "0.1", "0.05"),
    ],
)
def test_the_corners_of_the_limits_are_served(make):
    assert status(make()) == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: certificates.rank("1e4500", "0.1"),
        lambda: certificates.rank_table(range(10**8), "0.1"),
        lambda: certificates.rank_table(range(1, 10**15, 10**9), "0.1", "0.5"),
        lambda: certificates.size_table("0.1", "0.05", range(1, 10**7)),
    ],
)
def test_nothing_is_issued_past_the_limits(make):
    with pytest.raises(certcp.LimitError, match="checker would refuse"):
        make()


def test_a_near_tie_that_would_take_too_long_is_not_issued(monkeypatch):
    monkeypatch.setattr(checker, "MAX_TERMS", 1000)
    delta = certcp.binomial_tail(10**6, 900500, "0.9").bounds(200)[1]
    with pytest.raises(certcp.LimitError, match="too close"):
        certificates.rank(10**6, "0.1", delta)


def test_a_wrong_answer_is_never_issued(monkeypatch):
    monkeypatch.setattr("certcp.split.ranks.pac_rank", lambda *_: 95)
    with pytest.raises(certcp.CertificateError, match=r"own answer.*not sufficient"):
        certificates.rank(100, "0.1", "0.05")


def test_an_empty_table_is_refused():
    with pytest.raises(certcp.InputError, match="empty table"):
        certificates.rank_table([], "0.1")
