"""The checks in proofs/ can fail: each catches a fault planted in the shipped code."""

import importlib
import inspect
import pkgutil
import sys
import textwrap

import pytest

from certcp.exact.balls import precision
from proofs.support.balls import BITS

RANK, PAC = "split.ranks:marginal_rank", "split.ranks:pac_rank"
ORDER, P_VALUES = "scores.columns:Scores._kth", "split.thresholds:p_values"
FRACTION, NORMAL = "binomial.float_tails:by_fraction", "binomial.float_tails:by_normal"
INVERSION, SWEEP = "binomial.tails:_Tail._by_inversion", "binomial.sweep:sweep"

FAULTS = {  # The entry that must notice, the function, its text, and what replaces that text.
    "rank one too low": ("split-coverage", RANK, "return n + 1 -", "return n -"),
    "rank one too high": ("rank-minimal", RANK, "return n + 1 -", "return n + 2 -"),
    "n for n + 1": ("split-coverage", RANK, "n + 1 - (n + 1) *", "n - n *"),
    "rank clamped": (
        "split-coverage",
        "split.thresholds:threshold",
        "rank(len(column), alpha, delta)",
        "min(len(column), rank(len(column), alpha, delta))",
    ),
    "index off by one": ("split-coverage", ORDER, "k - 1)[k - 1]", "k - 1)[k - 2]"),
    "open interval": (
        "split-coverage",
        "split.sets:Interval.__contains__",
        "<= self.upper",
        "< self.upper",
    ),
    "unseen group gets 0": (
        "split-coverage",
        "split.thresholds:GroupThresholds.__getitem__",
        "math.inf",
        "0",
    ),
    "strict acceptance": (
        "p-value-threshold",
        "scores.columns:Scores.at_most",
        "<= limit",
        "< limit",
    ),
    "ties not counted": ("p-value", P_VALUES, "1 - below,", "1 - at_most,"),
    "test point not counted": ("p-value", P_VALUES, "+ 1 - below,", "- below,"),
    "smoothing without the test point": (
        "smoothed-p-value",
        "split.thresholds:_smoothed",
        "1 + at_most - below",
        "at_most - below",
    ),
    "interval one rank short": (
        "two-sided",
        "split.ranks:limit_ranks",
        "lower + width)",
        "lower + width - 1)",
    ),
    "size one too large": ("finite-threshold", "split.sizes:marginal_size", " - 1)", ")"),
    "wrong tail": ("pac-bound", PAC, "(n, alpha, delta)", "(n, 1 - alpha, delta)"),
    "confidence for delta": ("pac-bound", PAC, "(n, alpha, delta)", "(n, alpha, 1 - delta)"),
    "tail equal to delta refused": (
        "pac-bound",
        "binomial.quantiles:most_misses",
        "> delta",
        ">= delta",
    ),
    "step at the target counted": (
        "pac-bound",
        "split.law:_last_step_below",
        ">= target",
        "> target",
    ),
    "size at a tie": (
        "tail-monotone",
        "binomial.quantiles:fewest_trials",
        "alpha) <= delta, r",
        "alpha) < delta, r",
    ),
    "tail > k": ("beta-law", "binomial.tails:upper_tail", "k - 1", "k"),
    "variance over n + 1": (
        "beta-moments",
        "split.law:CoverageLaw.variance",
        "self.n + 2",
        "self.n + 1",
    ),
    "mass without its factor": (
        "holdout-count",
        "binomial.beta_binomial:count_exactly",
        "Fraction(k, k + covered)",
        "Fraction(1)",
    ),
    "joint rank for one point": (
        "joint-coverage",
        "split.joint:joint_rank",
        "needed - 1, points",
        "0, 1",
    ),
    "corners exchanged": (
        "plan-blocks",
        "plans.windows:_Window._failure_bounds",
        "(b_high, b_low)",
        "(b_low, b_high)",
    ),
    "horizon halved": ("plan-horizon", "plans.windows:_Window.horizon", "2 * nats", "nats"),
    "wrong step": (
        "tail-steps",
        "binomial.quantile_search:_Trials.divisor",
        "n * rate.q",
        "(n + 1) * rate.q",
    ),
    "wrong partial denominator": (
        "tail-fraction",
        "binomial.continued_fraction:brackets",
        "1.0 + q",
        "2.0 - q",
    ),
    "remainder dropped": ("tail-inversion", INVERSION, "aliasing + size", "aliasing"),
    "aliasing dropped": ("tail-inversion", INVERSION, "aliasing + size", "size"),
    "geometric rest dropped": (
        "table-tail",
        "binomial.beta_binomial:_TableTail._ball",
        "widened(total, rest)",
        "total",
    ),
    "exp series short": (
        "float-functions",
        "exact.floats:split_exp",
        "y * (1 / 479001600",
        "0 * (1 / 479001600",
    ),
    "deviance series short": (
        "float-functions",
        "exact.floats:deviance",
        "s * (2 / 17",
        "0 * (2 / 17",
    ),
    "rounded rate": ("float-tail", "binomial.float_tails:gap_below_mean", "n * lost", "0"),
    "error ignores the exponent": ("float-tail", FRACTION, "256 * exponent", "0"),
    "brackets exchanged": (
        "float-tail",
        FRACTION,
        "terms, smaller, larger",
        "terms, larger, smaller",
    ),
    "no continuity correction": ("float-normal", NORMAL, "0.5 - gap", "-gap"),
    "normal radius too small": (
        "float-normal",
        NORMAL,
        "0.1 * inverse * inverse",
        "0.01 * inverse * inverse",
    ),
    "radii of a crossing cut": (
        "float-normal",
        "binomial.quantile_search:confirmed_by_normal",
        "_radius <",
        "_radius / 100 <",
    ),
    "radius one step on cut": (
        "float-normal",
        "binomial.quantile_search:confirmed_by_normal",
        "_radius >",
        "_radius / 100 >",
    ),
    "roundings of the normal bound dropped": ("float-normal", NORMAL, " + 256 * U", ""),
    "normal bound on a narrow law": (
        "float-normal",
        "binomial.quantiles:_crossing",
        "and is_wide(walk.point(line, position)[1], rate)",
        "",
    ),
    "tie with delta fails a plan": (
        "checker-plan",
        "checker:Plan.expect",
        "self.delta)) <= 0",
        "self.delta)) < 0",
    ),
    "bound for a level in [0, 1] only": (
        "aci-bound",
        "online.accounts:miss_rate_bound",
        "max(first_level, 1 - first_level)",
        "min(max(first_level, 1 - first_level), 1)",
    ),
    "sweep trusts its floats": ("float-sweep", SWEEP, "closest > bound", "closest > 0"),
    "inputs taken as exact": (
        "float-intervals",
        "split.sets:_reach",
        "float(kind.eps) + 4 * U",
        "0",
    ),
    "snaps too far": ("float-levels", "inputs.levels:_nearby_fraction", "<< 52", "<< 51"),
    "keys trusted": (
        "float-keys",
        "scores.columns:Listed._in_exact_order",
        "len(positions) <= 1",
        "True",
    ),
    "midpoints compared": (
        "real-ladder",
        "exact.real:_climb",
        "gap = left._ball(bits) - right._ball(bits)",
        "gap = (left._ball(bits) - right._ball(bits)).mid()",
    ),
    "orderings weighted alike": (
        "bag-reduction",
        "enumeration.bags:Bag.divisions",
        "ways *= math.comb(self.counts[place], copies)",
        "pass",
    ),
}


@pytest.fixture(autouse=True)
def empty_caches():
    """A cached answer would hide a fault, or carry it into later tests."""

    def clear():
        for name, module in list(sys.modules.items()):
            for value in vars(module).values() if name.startswith("certcp.") else ():
                if hasattr(type(value), "cache_clear"):
                    value.cache_clear()

    clear()
    yield
    clear()


def plant(monkeypatch, name, text, fault):
    """Change the function in place, so that every module that imported it sees the fault."""
    found = pkgutil.resolve_name(f"certcp.{name}")
    function = inspect.unwrap(getattr(found, "fget", found))
    source = textwrap.dedent(inspect.getsource(function))
    assert text in source, f"{name} has changed; plant this fault in its new text"
    scope = dict(function.__globals__)
    # Inside a class, a method that calls super() compiles with the cell that it needs.
    exec("class Planted:\n" + textwrap.indent(source.replace(text, fault), "    "), scope)
    planted = vars(scope["Planted"])[function.__name__]
    monkeypatch.setattr(
        function, "__code__", inspect.unwrap(getattr(planted, "fget", planted)).__code__
    )


def notices(entry):
    module = importlib.import_module(f"proofs.test_{entry.replace('-', '_')}")
    try:
        with precision(BITS):
            for name, check in vars(module).items():
                if name.startswith("test_"):
                    check()
    except AssertionError:
        return True
    return False


@pytest.mark.parametrize("fault", FAULTS)
def test_the_proofs_catch(fault, monkeypatch):
    entry, *change = FAULTS[fault]
    plant(monkeypatch, *change)
    assert notices(entry)


def test_planting_alone_is_not_noticed(monkeypatch):
    plant(monkeypatch, RANK, "return n + 1 -", "return 1 + n -")
    assert not notices("rank-minimal")
