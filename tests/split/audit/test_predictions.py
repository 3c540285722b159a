"""`audit_predictions`: right and wrong predictors, made in plain NumPy as production would."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

import certcp
from certcp import InputError, audit_predictions
from tests import oracles

TENTH = Fraction(1, 10)


def certified(audit):
    return bool(certcp.verify(*certcp.certify_audit(audit)))


def regression(seed, places, kind):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(40, 160))
    centre = rng.uniform(*[(0, 2), (900, 1000)][seed % 2], n)
    y, f = centre + rng.normal(0, 3, n), centre
    return [(x if places is None else x.round(places)).astype(kind) for x in (y, f)]


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("delta", [None, Fraction(1, 5)])
def test_right_intervals_pass_and_one_rank_less_does_not(kind, delta):
    for seed in range(10):
        y, f = regression(seed, None, kind)
        ordered, k = np.sort(abs(y - f)), oracles.rank(len(y), TENTH, delta)
        for rank in (k - 1, k, k + 1)[: len(y) + 2 - k]:
            q = ordered[rank - 1]
            audit = audit_predictions(y, 0.1, delta, lower=f - q, upper=f + q)
            assert (audit.n, audit.required_rank, audit.passed) == (len(y), k, rank >= k), seed
            assert certified(audit) == audit.passed


def test_a_pass_on_rounded_data_never_loses_a_tie():
    verdicts = set()
    for seed in range(60):
        y, f = regression(seed, seed % 2, np.float64)
        y, f = y / 10, f / 10
        k = oracles.rank(len(y), TENTH)
        q = np.sort(abs(y - f))[k - 1].round(2)
        audit = audit_predictions(y, 0.1, lower=f - q, upper=f + q)
        covered = np.count_nonzero((f - q <= y) & (y <= f + q))
        alone = np.count_nonzero(np.isclose(abs(y - f), q, 1e-9)) == 1
        assert audit.passed == (covered >= k or alone), seed
        assert certified(audit) == audit.passed
        verdicts.add(audit.verdict)
    assert {"valid", "borderline"} <= verdicts


def test_ends_that_were_printed_too_short_are_borderline():
    y = np.arange(1, 20) + 0.123
    assert audit_predictions(y, 0.1, upper=[18.12] * 19).verdict == "borderline"
    assert audit_predictions(y, 0.1, upper=[18.11] * 19).verdict == "invalid"
    assert audit_predictions(range(1, 20), 0.1, upper=18, strict=True).verdict == "invalid"


def test_two_ends_that_were_calibrated_apart_cost_a_rank_more():
    y = np.sort(np.random.default_rng(0).gamma(2, size=99))
    short = {"lower": y[4], "upper": y[93]}  # It covers 90 rows, and 89/100 of new ones.
    assert audit_predictions(y, 0.1, **short).verdict == "inconclusive"
    stated = audit_predictions(y, 0.1, **short, parameters=2)
    assert (stated.verdict, stated.accepted, stated.coverage_lower) == (
        "invalid",
        90,
        Fraction(89, 100),
    )
    right = audit_predictions(y, 0.1, lower=y[4], upper=y[94])
    assert (right.verdict, right.parameters, certified(right)) == ("valid", 2, True)
    assert not certified(stated)


def test_the_narrowest_window_is_no_pass_unless_its_tails_are_stated():
    y = np.sort(np.random.default_rng(0).gamma(2, size=99))
    r = int(np.argmin(y[90:] - y[:9]))
    ends, tails = (y[r], y[r + 90]), (Fraction(r + 1, 100), Fraction(9 - r, 100))
    assert r < 3
    assert certcp.audit_threshold(y, ends, 0.1).verdict == "inconclusive"
    assert certcp.audit_groups(y, [0] * 99, ends, 0.1).verdict == "inconclusive"
    assert audit_predictions(y, 0.1, lower=ends[0], upper=ends[1]).verdict == "inconclusive"
    assert certcp.audit_threshold(y, ends, 0.1, tails=tails).verdict == "valid"
    assert audit_predictions(y, 0.1, lower=ends[0], upper=ends[1], tails=tails).verdict == "valid"
    assert certcp.audit_threshold(y, ends, 0.1, tails=(0.05, 0.05)).verdict == "invalid"
    assert certcp.audit_threshold(y, (y[6], y[96]), 0.1).verdict == "valid"


LABELS = [0, 1, 2, 0, 1, 2, 0, 1, 2]
SETS = [[0], [0, 1], [2], [], [1, 2], [0, 1, 2], [0], [0], [2]]
FLAGS = np.array([[j in row for j in range(3)] for row in SETS])


@pytest.mark.parametrize(
    "sets",
    [
        SETS,
        list(map(set, SETS)),
        list(map(np.array, SETS)),
        pd.Series(SETS),
        pl.Series(SETS),
        FLAGS,
        FLAGS.tolist(),
        FLAGS.astype(int),
        FLAGS.astype(int).tolist(),
        FLAGS[:, :, None],
        pd.DataFrame(FLAGS),
        pl.DataFrame(FLAGS),
    ],
)
def test_sets_in_any_container(sets):
    audit = audit_predictions(LABELS, 0.3, sets=sets)
    assert (audit.verdict, audit.n, audit.accepted, audit.required_rank) == ("valid", 9, 7, 7)
    assert audit.to_dict()["sizes"]["mean"] == "1.33333"
    assert not certified(audit_predictions(LABELS, 0.2, sets=sets))
    assert pickle.loads(pickle.dumps(audit)) == audit


def test_flags_of_two_classes_are_not_taken_for_both_labels():
    audit = audit_predictions([0, 1] * 5, 0.1, sets=[[0, 1], [1, 0]] * 5)
    assert (audit.verdict, audit.accepted) == ("invalid", 0)
    assert audit_predictions([0, 1] * 5, 0.1, sets=[[0, 1]] * 10).accepted == 10


def test_groups_share_delta_and_an_absent_one_is_no_pass():
    audit = audit_predictions(LABELS, 0.5, sets=SETS, groups=LABELS)
    assert {x: y.accepted for x, y in audit.groups.items()} == {0: 2, 1: 2, 2: 3}
    assert (audit.verdict, certified(audit)) == ("conservative", True)
    shared = audit_predictions(LABELS, 0.5, 0.6, sets=SETS, groups=LABELS)
    assert shared.required_rank[0] == oracles.rank(3, Fraction(1, 2), Fraction(1, 5)) == 3
    assert not audit_predictions(LABELS, 0.5, sets=SETS, groups=LABELS, expected=[7])


def test_too_few_rows_pass_only_with_infinite_intervals():
    assert audit_predictions([1, 2], 0.1, lower=0, upper=9).verdict == "invalid"
    assert certified(audit_predictions([1, 2], 0.1, lower=-math.inf, upper=math.inf))
    assert audit_predictions([0, 1], 0.1, sets=[{0, 1}] * 2).verdict == "inconclusive"


def test_several_outputs_and_units_are_covered_only_as_a_whole():
    y = np.random.default_rng(1).normal(size=(59, 3))
    ordered, joint = np.sort(abs(y), 0), np.sort(abs(y).max(1))[53]

    def audit(q, **options):
        return audit_predictions(y, 0.1, lower=0 * y - q, upper=0 * y + q, **options)

    assert [audit(q).passed for q in (joint, ordered[57], ordered[53])] == [True, True, False]
    assert certified(audit(ordered[57]))
    long = audit_predictions(y.ravel(), 0.1, lower=-joint, upper=joint, units=np.arange(177) // 3)
    assert (long.verdict, long.n, long.accepted, certified(long)) == ("valid", 59, 54, True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "either the sets"),
        ({"sets": SETS, "lower": 0}, "either the sets"),
        ({"sets": SETS[:3]}, "9 labels but 3 sets"),
        ({"sets": [["0"]] * 9}, "give both as numbers"),
        ({"sets": ["0|1"] * 9}, "is no set"),
        ({"sets": FLAGS[:, :2]}, "label 2 has no column"),
        ({"sets": FLAGS / 3}, "p-values"),
        ({"sets": np.stack([FLAGS] * 2, 2)}, "one confidence level"),
        ({"sets": SETS, "strict": True}, "for intervals"),
        ({"lower": 9, "upper": 0}, "swap"),
        ({"lower": [0] * 8}, "differ in shape"),
        ({"upper": [math.nan] * 9}, "NaN"),
        ({"upper": 9, "tails": (0.1, 0.1)}, "add up to 0.2"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(InputError, match=words):
        audit_predictions(LABELS, 0.1, **options)
