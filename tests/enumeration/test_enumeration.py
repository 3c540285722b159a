"""Enumeration against plain permutations and products, on every kind of element."""

import math
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import count, permutations, product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certcp import InputError, LimitError, exact_coverage, exchangeable_law, iid_law, worst_ties
from certcp.enumeration import laws as enumeration

small_bags = st.lists(st.integers(0, 3), min_size=1, max_size=6)


def never_called(*arguments):
    pytest.fail("the enumeration started")


def calls(run):
    seen = []
    run(lambda *arguments: seen.append(arguments) is None)
    return len(seen)


def normalised(weights):
    return {value: Fraction(weight) / sum(weights.values()) for value, weight in weights.items()}


@given(small_bags)
def test_coverage_is_the_share_of_permutations(bag):
    def covers(calibration, test):
        return test <= sum(calibration[::2]) - sum(calibration[1::2])

    hits = sum(covers(order[:-1], order[-1]) for order in permutations(bag))
    assert exact_coverage(covers, bag) == Fraction(hits, math.factorial(len(bag)))


@given(small_bags, st.integers(1, 6), st.booleans())
def test_laws_with_a_holdout(bag, m, symmetric):
    m = min(m, len(bag))
    plain = Counter((sum(order[:-m]), max(order[-m:])) for order in permutations(bag))
    law = exchangeable_law(lambda x, y: (sum(x), max(y)), bag, symmetric=symmetric, holdout=m)
    assert list(law.items()) == sorted(normalised(plain).items())


@given(st.lists(st.integers(0, 5), min_size=1, max_size=4).filter(any), st.integers(1, 4))
def test_iid_laws(weights, n):
    law, plain = dict(enumerate(weights)), Counter()
    for sample in product(law, repeat=n):
        plain[sum(sample)] += math.prod(map(law.get, sample))
    assert iid_law(sum, law, n) == normalised(+plain)
    assert iid_law(sum, normalised(law), n, symmetric=True) == normalised(+plain)


def test_laws_are_read_exactly():
    assert iid_law(sum, {0: 1 / 3, 1: 1 - 1 / 3}, 1) == {0: Fraction(1, 3), 1: Fraction(2, 3)}
    assert iid_law(lambda x: x[0][0], [([1], "90%"), ([2], 0.1)], 2)[2] == Fraction(1, 10)
    assert iid_law(sum, pd.Series([5, 5, 6]).value_counts(), 1)[5] == Fraction(2, 3)


@dataclass(frozen=True)
class Row:
    x: int
    note: str = field(compare=False)


@pytest.mark.parametrize(
    "make",
    [
        int,
        float,
        str,
        Fraction,
        Decimal,
        np.float32,
        np.int8,
        lambda x: (x, [x]),
        lambda x: {"y": x},
        lambda x: np.array([x, 1]),
        lambda x: Row(x, ""),
    ],
)
def test_copies_tie(make):
    bag = [make(x) for x in (1, 1, 2, 1, 2)]
    assert calls(lambda covers: exact_coverage(covers, bag)) == 10
    assert calls(lambda covers: exact_coverage(covers, bag, symmetric=True)) == 2


def test_equal_elements_that_behave_differently_do_not_tie():
    tenth = np.float32(0.1)
    bag = [0, 0.0, -0.0, False, (0,), (0.0,), tenth, float(tenth), Row(1, "a"), Row(1, "b")]
    bag += [np.zeros(2), np.zeros((2, 1)), np.zeros(2, int), object(), object(), {1}, None]
    law = exchangeable_law(lambda _, test: repr(test), bag, symmetric=True)
    assert law == {repr(element): Fraction(1, len(bag)) for element in bag}


def test_state_outside_a_dataclasss_fields_counts():
    rows = [Row(1, ""), Row(1, "")]
    vars(rows[0])["hard"] = True
    assert exact_coverage(lambda _, test: hasattr(test, "hard"), rows) == Fraction(1, 2)


def test_an_element_that_holds_itself():
    loop = []
    loop.append(loop)
    assert exact_coverage(lambda _, test: test is loop, [loop, loop, []]) == Fraction(2, 3)


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, pd.Series, pl.Series])
def test_kinds_of_bag(kind):
    assert exact_coverage(lambda x, y: y <= max(x), kind([3.0, 1.0, 2.0, 2.0])) == Fraction(3, 4)


def test_rows_of_a_matrix():
    rows = np.array([[0, 1], [0, 1], [5, 2]])
    assert exact_coverage(lambda x, y: y[1:] <= np.array(x)[:, 1].max(), rows) == Fraction(2, 3)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("bag", [[3, 1, 2], [2, 1, 3, 1]])
def test_a_procedure_may_change_its_list(bag, symmetric):
    def covers(calibration, test):
        calibration.sort()
        return test <= calibration.pop()

    given_bag = bag.copy()
    assert exact_coverage(covers, given_bag, symmetric=symmetric) == 1 - Fraction(1, len(bag))
    assert given_bag == bag


def test_a_randomised_procedure():
    assert exact_coverage(lambda _, test: Fraction(test, 4), [0, 1, 4]) == Fraction(5, 12)


def test_values_without_an_order():
    assert exchangeable_law(lambda _, test: test, [None, 1]) == dict.fromkeys([None, 1], 0.5)


def test_the_worst_pattern_has_the_fewest_ties():
    assert worst_ties(lambda x, y: y <= max(x), 4) == ([1, 2, 3, 4], Fraction(3, 4))
    assert worst_ties(lambda x, y: y < max(x) or y not in x, 4) == ([1, 1, 1, 1], 0)
    assert worst_ties(lambda x, y: x.count(y) != 1, 5, symmetric=True).coverage == Fraction(1, 5)


@pytest.mark.parametrize(
    "run",
    [
        lambda f: exact_coverage(f, [1, 1, 2, 3, 3, 3]),
        lambda f: exact_coverage(f, [1, 1, 2, 3, 3, 3], symmetric=True),
        lambda f: exchangeable_law(f, [1, 1, 2, 3, 3, 3, 4], symmetric=True, holdout=3),
        lambda f: exchangeable_law(f, [1, 1, 2, 3, 3, 3, 4], symmetric=True, holdout=5),
        lambda f: iid_law(f, {1: 1, 2: 0, 3: 2, 4: 1}, 4),
        lambda f: iid_law(f, {1: 1, 2: 0, 3: 2, 4: 1}, 4, symmetric=True),
        lambda f: worst_ties(f, 5),
        lambda f: worst_ties(f, 5, symmetric=True),
    ],
)
def test_a_refusal_gives_the_true_count(run, monkeypatch):
    needed = calls(run)
    monkeypatch.setattr(enumeration, "MAX_CALLS", needed)
    assert calls(run) == needed
    monkeypatch.setattr(enumeration, "MAX_CALLS", needed - 1)
    with pytest.raises(LimitError, match=f"needs {needed} calls"):
        run(never_called)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda f: exact_coverage(f, range(11)), "39,916,800 calls.*symmetric=True"),
        (lambda f: exact_coverage(f, range(10**5)), "more than 10\\^20"),
        (lambda f: exact_coverage(f, range(10**5), symmetric=True), "100,000 calls"),
        (lambda f: exact_coverage(f, count()), "100,000 elements"),
        (lambda f: exchangeable_law(f, range(10**5), symmetric=True, holdout=5 * 10**4), "calls"),
        (lambda f: iid_law(f, {0: 1, 1: 1}, 10**5), "more than"),
        (lambda f: iid_law(f, {0: 1}, 10**30), "elements"),
        (lambda f: iid_law(f, dict.fromkeys(range(999), 1), 999, symmetric=True), "more than"),
        (lambda f: worst_ties(f, 10), "102,247,563 calls"),
        (lambda f: worst_ties(f, 10**5, symmetric=True), "more than"),
    ],
)
def test_too_large(run, message):
    with pytest.raises(LimitError, match=message):
        run(never_called)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: exact_coverage([1, 2], max), "not a function"),
        (lambda: exact_coverage(never_called, []), "empty"),
        (lambda: exact_coverage(never_called, 5), "not a list"),
        (lambda: exact_coverage(never_called, np.array(5)), "not a list"),
        (lambda: exact_coverage(never_called, "123"), "not a list"),
        (lambda: exact_coverage(never_called, Counter([1, 1])), "not a list"),
        (lambda: exact_coverage(never_called, pd.DataFrame({"y": [1]})), "data frame"),
        (lambda: exact_coverage(never_called, pl.DataFrame({"y": [1]})), "data frame"),
        (lambda: exact_coverage(lambda x, y: None, [1]), "returned None"),
        (lambda: exact_coverage(lambda x, y: 0.5, [1]), "returned 0.5"),
        (lambda: exact_coverage(lambda x, y: 2, [1]), "returned 2"),
        (lambda: exact_coverage(lambda x, y: np.array(x) < y, [1, 2, 3]), "covers returned"),
        (lambda: exchangeable_law(lambda x, y: x, [1]), "cannot key"),
        (lambda: exchangeable_law(lambda x, y: math.nan, [1]), "NaN"),
        (lambda: exchangeable_law(never_called, [1], holdout=2), "holdout=2 is too large"),
        (lambda: iid_law(sum, [1, 2], 2), "not a finite law"),
        (lambda: iid_law(sum, {}, 2), "add up to 0"),
        (lambda: iid_law(sum, {0: 0.5, 1: 0.4}, 2), "add up to 9/10"),
        (lambda: iid_law(sum, {0: 2, 1: -1}, 2), r"law\[1\]=-1"),
        (lambda: iid_law(sum, {0: 1}, 0), "n=0"),
        (lambda: worst_ties(never_called, 0), "size=0"),
    ],
)
def test_bad_input(run, message):
    with pytest.raises(InputError, match=message):
        run()


def test_a_procedures_own_error_comes_through():
    with pytest.raises(TypeError, match="NoneType"):
        exact_coverage(lambda _, test: test < None, [1, 2])
