"""Limits, orders and levels reached, as tables and as commands, against plain integers."""

import csv
import json
import math
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import certcp
from tests import oracles
from tests.strategies import plain_levels

few = settings(max_examples=20)
SIZES = st.lists(st.integers(0, 70), min_size=1, max_size=12)


@few
@given(SIZES, plain_levels, st.none() | plain_levels)
def test_each_form_of_a_rank(sizes, alpha, delta):
    def table(**options):
        return certcp.rank_table(sizes, alpha, delta, **options)

    ranks = [(n, oracles.rank(n, alpha, delta)) for n in sizes]
    orders, pairs = (
        [n + 1 - k for n, k in ranks],
        table(limit="two-sided", confidence=True, digits=3),
    )
    assert table(limit="lower")["lower_rank"].tolist() == orders
    assert table(answer="order")["max_order"].tolist() == orders
    assert (table(answer="failures")["max_failures"] + 1).tolist() == orders
    assert pairs["lower_rank"].tolist() == [order // 2 for order in orders]
    assert (pairs["upper_rank"] - pairs["lower_rank"]).tolist() == [k for _, k in ranks]
    floors = [math.floor(1000 * (1 - oracles.tail(n, k, 1 - alpha))) / 1000 for n, k in ranks]
    assert pairs["confidence_reached"].tolist() == floors


@few
@given(SIZES, plain_levels, st.sampled_from(["upper", "two-sided"]), st.sampled_from([2, 6, 12]))
def test_levels_reached(sizes, level, limit, digits):
    options, step = {"order": [1, 3], "limit": limit, "digits": digits}, Fraction(1, 10**digits)
    confidences = certcp.reach_table(sizes, level, **options)["confidence_reached"].tolist()
    coverages = certcp.reach_table(sizes, None, level, **options)["coverage_reached"].tolist()
    cells = product([1, 3] if limit == "upper" else [2, 6], sizes)
    for (order, n), confidence, coverage in zip(cells, confidences, coverages, strict=True):
        k, confidence, coverage = (
            n + 1 - order,
            Fraction(repr(confidence)),
            Fraction(repr(coverage)),
        )
        assert confidence <= 1 - oracles.tail(n, k, 1 - level) < confidence + step
        assert oracles.tail(n, k, coverage + step) > level
        assert oracles.tail(n, k, coverage) <= level or (coverage, k < 1) == (0, True)


def test_levels_that_are_reached_exactly():
    """0.8**4 is 0.4096."""
    assert certcp.reach_table([4] * 9, 0.2, digits=4)["confidence_reached"][0] == 0.5904
    assert certcp.reach_table([4] * 9, None, 0.4096, digits=4)["coverage_reached"][0] == 0.8
    assert certcp.reach_table(10**15, ["1e-400", 0.5])["confidence_reached"].tolist() == [
        0,
        0.999999,
    ]


def test_a_pivot_has_the_long_table_s_cells():
    table = certcp.size_table([0.1, 0.05], [0.1, 0.05], [1, 2])
    words = ["reliability", "confidence", "failures"]
    pivot = table.to_polars(across=["failures", "reliability"], words=words)
    assert pivot["confidence"].to_list() == [0.9, 0.95]
    for failures, share in product((0, 1), (90, 95)):
        levels = [(1 - Fraction(share, 100), Fraction(1, x), failures + 1) for x in (10, 20)]
        due = [oracles.min_size(*cell) for cell in levels]
        assert pivot[f"failures={failures} reliability={share}%"].to_list() == due


def test_the_published_sizes_by_one_command_each(run):
    with (Path(__file__).parents[1] / "split" / "published_sizes.csv").open() as file:
        published = list(csv.DictReader(file))
    for source in {row["source"] for row in published}:
        rows = [row for row in published if row["source"] == source]
        names = ("order", "coverage", "confidence")
        axes = [f"--{x}={','.join(dict.fromkeys(row[x] for row in rows))}" for x in names]
        made = csv.DictReader(run("table", *axes).out.splitlines())
        assert sorted(sorted((x | {"source": source}).items()) for x in made) == sorted(
            sorted(x.items()) for x in rows
        )


@pytest.mark.parametrize(("order", "least"), [(55, 6768), (83, 9845)])
def test_two_a_basis_sizes_could_be_smaller(order, least):
    def misses(n):
        ways = sum(math.comb(n, i) * 99 ** (order - i) for i in range(order))
        return Fraction(ways * 99 ** (n - order), 100**n)

    assert misses(least) <= Fraction(1, 20) < misses(least - 1)
    assert certcp.min_size(0.01, 0.05, order=order) == least


@pytest.mark.parametrize(
    ("command", "due"),
    [
        ("rank --n 61 --coverage 90% --confidence 95% --limit lower", {"rank": 3, "failures": 2}),
        ("rank --n 100 --alpha 0.1 --confidence 99% --sides 2", {"lower": 2, "upper": 99}),
        ("rank --n 45 --alpha 0.1 --delta 0.05 --sides 2", {"finite": False, "min_size": 46}),
        ("size --reliability 95% --confidence 95% --failures 2", {"n": 124, "order": 3}),
        ("size --coverage 95% --confidence 95% --sides 2 --order 2", {"n": 153, "lower": 2}),
        ("size --coverage 90% --confidence 95% --limit lower --order 3", {"n": 61, "rank": 3}),
        ("quantile --n 100 --quantile 0.5 --confidence 95%", {"lower": 40, "upper": 61}),
        ("quantile --n 5 --quantile 0.5 --confidence 95%", {"finite": False, "min_size": 6}),
        ("future --n 20 --m 4 --at-least 3 --confidence 45/46 --limit lower", {"rank": 1}),
        ("future --m 1 --alpha 0.1 --sides 2", {"n": 19, "lower": 1, "upper": 19}),
        ("plan --alpha 5% --confidence 95% --good 3% --beta 5%", {"n": 1036, "failures": 40}),
        ("study --alpha 0.03 --drop 0.02 --power 95%", {"total": 1036, "failures": 40}),
        ("budget --shares 1,1 --alpha 0.5 --beta 1/4", {"n": 3, "chance": "0.75"}),
    ],
)
def test_a_command_and_its_certificate(run, folder, command, due):
    record = json.loads(run(*command.split(), "--json", "--certificate", "c.json").out)
    assert {name: record[name] for name in due} == due
    assert run("verify", "c.json").status == run(*command.split()).status == 0


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("rank --n 9 --alpha 0.1 --delta 0.05 --confidence 95%", "say the same thing"),
        ("rank --n 9 --alpha 0.1 --confidence 95", "confidence='95'"),
        ("rank --n 9 --alpha 0.1 --limit lower --sides 2", "disagree"),
        ("size --alpha 0.1 --order 1 --failures 0", "say the same thing"),
        ("size --alpha 0.1 --failures 1 --sides 2", "no count of failures"),
        ("size --alpha 0.1 --delta 0.1 --below 0.1 --sides 2", "no --order or --limit"),
        ("future --m 3 --n 9 --order 1 --alpha 0.1", "not both"),
        ("future --m 3 --alpha 0.1 --confidence 90%", "exactly one"),
        ("plan --alpha 0.1 --good 0.01 --beta 0.1", "--confidence"),
        ("table --n 9 --order 1 --alpha 0.1 --delta 0.1", "only --confidence"),
        ("table --n 9 --delta 0.1 --with-failure", "no use for --with-failure"),
        ("table --order 1 --alpha 0.1 --answer order", "no use for --answer"),
        ("table --order 1 --alpha 0.1 --digits 3", "--with-confidence"),
        ("table --n 9 --alpha 0.1 --sides 2 --answer order", "for one limit"),
        ("table --alpha 0.1 --delta 0.1 --good 0.01", "good and beta"),
        ("table --alpha 0.1 --delta 0.1 --below 0.1 --order 2", "no --order"),
        ("table --n 9 --alpha 0.1 --across confidence", "must name some of alpha"),
        ("table --order 1 --alpha 0.1 --across order,alpha", "leave one"),
        ("table --n 9 --alpha 0.1 --caption A", "no caption"),
        ("table --n 9 --alpha 0.1 --format latex --label a}b", "not usable"),
        ("table --n 1:2000000 --alpha 0.1 -o t.xlsx", "10^6 cells"),
    ],
)
def test_options_that_do_not_fit(run, folder, command, words):
    result = run(*command.split())
    assert (result.status, result.out, words in result.err) == (2, "", True), result


@pytest.mark.parametrize(
    ("width", "halved", "published"),
    [
        (0.1, 14, 22),
        (0.05, 93, 102),
        (0.01, 2443, 2491),
        (0.005, 9754, 9812),
        (0.001, 243584, 244390),
    ],
)
def test_why_the_sizes_of_angelopoulos_and_bates_are_larger(width, halved, published):
    """The figures of docs/classic-tables.md."""

    def margin(n):
        misses = np.floor((n + 1) / 10)
        law = stats.beta(n + 1 - misses, misses)
        return np.where(np.maximum(law.cdf(0.9 - width), law.sf(0.9 + width)) <= 0.05, 1.0, -1.0)

    least = certcp.plan_size(0.1, 0.1, below=width, above=width).stable
    assert least + np.argmax(margin(np.arange(least, published + 1)) > 0) == halved
    assert math.ceil(optimize.brentq(margin, 10, 10**11)) == published
