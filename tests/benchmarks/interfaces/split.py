"""Split conformal: functions of n and the levels, functions of columns, and enumerations."""

from functools import partial
from operator import methodcaller

import certcp
from tests.benchmarks.interfaces.cases import Call
from tests.benchmarks.interfaces.plans import PLANS

ALPHA, DELTA = 0.1, 0.05
SIZES = 100, 10**4, 10**5
ROWS = 100, 10**5, 10**6


def of_n(name, arguments, *, also="", note=""):
    function = getattr(certcp, name)
    return Call(name, SIZES, lambda d: partial(function, *arguments(d.n)), note, also=also)


def real(name, value):
    """A `Real` does its work only when it is asked for digits."""
    return Call(name, SIZES, lambda d: lambda: float(value(d.n)))


def k(n):
    return n * 91 // 100


def law(n):
    return certcp.CoverageLaw(n, k(n))


def of_tail(method, *arguments):
    def prepare(d):
        tail = certcp.binomial_tail(d.n, k(d.n), 0.9)
        return partial(methodcaller(method, *arguments), tail)

    return Call(f"Real.{method}", SIZES, prepare, "of a tail")


def ranks(n):
    return certcp.rank_table(range(1, n + 1), ALPHA, DELTA)


def of_table(name, use, note=""):
    return Call(name, ROWS, lambda d: lambda: use(ranks(d.n)), note, "cells")


LEVELS = [
    of_n("rank", lambda n: (n, ALPHA), note="marginal"),
    of_n("rank", lambda n: (n, ALPHA, DELTA)),
    of_n("two_sided_ranks", lambda n: (n, ALPHA, DELTA), also="TwoSidedRanks"),
    of_n("joint_rank", lambda n: (n, ALPHA, 5), also="JointRank", note="5 points"),
    Call(
        "min_size",
        (1, 100, 1000),
        lambda d: partial(certcp.min_size, ALPHA, DELTA, order=d.n),
        unit="as order",
    ),
    Call(
        "plan_size",
        (20, 100, 1000),
        lambda d: partial(certcp.plan_size, ALPHA, DELTA, below=1 / d.n, above=1 / d.n),
        unit="as 1 / width",
        also="SizePlan",
    ),
    of_n("quantile_ranks", lambda n: (n, 0.5, DELTA)),
    Call("joint_size", SIZES, lambda d: partial(certcp.joint_size, ALPHA, d.n), unit="new points"),
    *PLANS,
    real("binomial_tail", lambda n: certcp.binomial_tail(n, k(n), 0.9)),
    real("supported_alpha", lambda n: certcp.supported_alpha(n, k(n), DELTA)),
    real("supported_delta", lambda n: certcp.supported_delta(n, k(n), ALPHA)),
    real("CoverageLaw.moment", lambda n: law(n).moment(20)),
    real("CoverageLaw.pdf", lambda n: law(n).pdf(0.9)),
    real("CoverageLaw.cdf", lambda n: law(n).cdf(0.9)),
    real("CoverageLaw.failure", lambda n: law(n).failure(ALPHA)),
    real("CoverageLaw.quantile", lambda n: law(n).quantile(DELTA)),
    real("CoverageLaw.holdout_cdf", lambda n: law(n).holdout_cdf(n * 9 // 10, n)),
    real("CoverageLaw.holdout_pmf", lambda n: law(n).holdout_pmf(n * 9 // 10, n)),
    of_tail("compare", DELTA),
    of_tail("bounds", 50),
    of_tail("to_mpf", 50),
    of_tail("exact"),
    of_table("rank_table", lambda table: table["rank"]),
    Call(
        "rank_table",
        SIZES,
        lambda d: partial(
            lambda n: certcp.rank_table(n, ALPHA, DELTA, coverage=True, failure=True).to_polars(),
            d.held(d.labels(10**6)),
        ),
        "scattered n, every column",
        "cells",
    ),
    Call(
        "size_table",
        SIZES,
        lambda d: lambda: certcp.size_table(ALPHA, DELTA, range(1, d.n + 1))["n"],
        unit="cells",
    ),
    of_table("Table.to_pandas", methodcaller("to_pandas")),
    of_table("Table.to_polars", methodcaller("to_polars")),
    of_table("write_table", lambda table: certcp.write_table(table, "table.csv"), "CSV"),
]


def of_scores(name, arguments, note="", *, also=""):
    function = getattr(certcp, name)
    return Call(name, ROWS, lambda d: partial(function, *arguments(d)), note, also=also)


def each_case(name, arguments):
    function = getattr(certcp, name)

    def prepare(d):
        cases = [arguments(x) for x in d.column()]
        return lambda: [function(*case) for case in cases]

    return Call(name, (1, 100, 1000), prepare, unit="calls")


def text(d):
    return list(map(repr, d.draw("scores").tolist()))


COLUMNS = [
    of_scores("threshold", lambda d: (d.column(), ALPHA, DELTA)),
    of_scores("threshold", lambda d: (d.held(d.labels(50)), ALPHA, DELTA), "tied integers"),
    of_scores("threshold", lambda d: (text(d), ALPHA, DELTA), "a list of text"),
    of_scores("two_sided_thresholds", lambda d: (d.column(), ALPHA, DELTA)),
    of_scores(
        "group_thresholds",
        lambda d: (d.column(), d.held(d.labels(20)), ALPHA, DELTA),
        "20 groups",
        also="GroupThresholds",
    ),
    of_scores("p_value", lambda d: (d.column(), 40.1)),
    of_scores("p_values", lambda d: (d.column(), d.draw("tests")), "n test scores"),
    each_case("interval", lambda x: (x, 77.7)),
    of_scores("intervals", lambda d: (d.column(), 77.7)),
    each_case("quantile_interval", lambda x: (x, x + 9, 1.7)),
    of_scores("quantile_intervals", lambda d: (d.column(), d.held(d.draw("scores") + 9), 1.7)),
    Call(
        "label_set",
        (10, 1000, 10**4),
        lambda d: partial(certcp.label_set, d.column(), 20.1),
        unit="labels",
    ),
    Call(
        "label_sets",
        SIZES,
        lambda d: partial(certcp.label_sets, d.column("scores", d.n, 10), 20.1),
        "10 labels",
    ),
]


def covers(calibration, test):
    return test <= max(calibration)


ENUMERATIONS = [
    Call("exact_coverage", (4, 7, 8), lambda d: partial(certcp.exact_coverage, covers, d.column())),
    Call(
        "exact_coverage",
        (10, 100, 1000),
        lambda d: partial(certcp.exact_coverage, covers, d.column(), symmetric=True),
        "symmetric",
    ),
    Call(
        "exchangeable_law",
        (4, 7, 8),
        lambda d: partial(certcp.exchangeable_law, covers, d.column()),
    ),
    Call(
        "iid_law",
        (3, 8, 10),
        lambda d: partial(certcp.iid_law, max, {0: 0.6, 1: 0.3, 5: 0.1}, d.n),
        "3 values",
    ),
    Call("worst_ties", (3, 6, 7), lambda d: partial(certcp.worst_ties, covers, d.n)),
]
