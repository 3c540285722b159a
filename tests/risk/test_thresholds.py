"""Thresholds on scores: in Python, from files, and in production's floats."""

import json
import operator
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import certcp
from certcp import InputError, risk
from tests.certificates.second_parts import SIGNS
from tests.risk import plain
from tests.risk.test_control import CRC, LEVELS, marked, verified

ROWS = st.lists(st.tuples(st.integers(0, 10), st.booleans()), min_size=1, max_size=40)
GRID = [Fraction(x, 10) for x in range(0, 11, 2)]
PRECISION = "--metric", "precision", "--target", 0.9, "--delta", 0.05


@given(
    ROWS,
    st.sampled_from(["precision", "npv", "error", "recall", "fpr"]),
    LEVELS,
    st.sampled_from(list(SIGNS)),
    st.data(),
)
def test_a_grid_against_plain_fractions(rows, metric, alpha, sign, data):
    rows = [(Fraction(x, 10), label) for x, label in rows]
    grid, above = GRID[:: -1 if (metric in ("recall", "npv")) == (">" in sign) else 1], SIGNS[sign]
    tallies = [plain.tally(rows, metric, lambda x, t=t: above(x, t)) for t in grid]
    p = [plain.lower_tail(*tally, alpha) for tally in tallies]
    delta = min(data.draw(st.sampled_from(p)) * data.draw(st.integers(1, 6)), Fraction(9, 10))
    target = 1 - alpha if metric in ("precision", "npv", "recall") else alpha
    scores, labels = [float(x) for x, _ in rows], [x for _, x in rows]
    result = risk.threshold(
        scores,
        labels,
        metric,
        target,
        delta,
        grid="0:1:0.2",
        strict="=" not in sign,
        higher_is_better="<" in sign,
    )
    how = "monotone" if metric in ("recall", "fpr") else "holm"
    due = plain.corrected(lambda j, x: p[j] <= x, range(6)[::-1], delta, how)
    assert marked(result) == verified(result) == due
    assert result.index in (due or {None})
    assert not due or result.index == min(due) or tallies[min(due)][1] == len(rows)


@given(
    ROWS,
    st.sampled_from(["recall", "fpr"]),
    LEVELS,
    st.none() | LEVELS,
    st.booleans(),
    st.booleans(),
)
def test_a_monotone_rate_needs_no_grid(rows, metric, alpha, delta, strict, narrow):
    """What is found errs as often as the rank allows, ties apart, in each float of production."""
    scores = np.array([x / 10 for x, _ in rows], np.float32 if narrow else float)
    labels, above = [x for _, x in rows], operator.gt if strict else operator.ge
    target = 1 - alpha if metric == "recall" else alpha
    result = risk.threshold(scores, labels, metric, target, delta, strict=strict)
    n = labels.count(metric == "recall")
    allowed = n - certcp.rank(n, alpha, delta)
    assert (result.finding == "certified") == (allowed >= 0)
    if allowed >= 0:
        verified(result)
        typed = float(result.to_dict()["safe_threshold"])
        every = [plain.tally(rows, metric, lambda x, t=t: x >= t)[0] for t in range(12)]
        for held in (scores, scores.astype(float)):
            own = list(zip(above(held, typed), labels, strict=True))
            assert plain.tally(own, metric, bool)[0] <= allowed
        if not narrow:
            assert plain.tally(own, metric, bool)[0] == max(x for x in every if x <= allowed)


def test_a_tie_that_float32_loses_is_borderline():
    """float32 0.7 lies under float64 0.7."""
    scores, labels = np.repeat(np.float32([0.7, 0.9]), 30), np.ones(60, bool)
    result = risk.threshold(scores, labels, "recall", 0.9, 0.05, deployed=0.7)
    assert (result.verdict, verified(result) & {result.deployed}) == ("borderline", set())
    assert (scores.astype(float) >= result.safe_threshold).all()
    scores[1:30] = 0.9
    lone = risk.threshold(scores, labels, "recall", 0.95, 0.05, deployed=0.7)
    assert (lone.verdict, lone.deployed in verified(lone)) == ("valid", True)


@pytest.mark.parametrize(
    ("arithmetic", "verdict"), [("float32", "valid"), ("decimal", "valid"), ("float64", "invalid")]
)
def test_a_stated_arithmetic_settles_a_tie(arithmetic, verdict):
    scores, labels = np.repeat(np.float32([0.7, 0.9]), 30), np.ones(60, bool)
    result = risk.threshold(
        scores, labels, "recall", 0.9, 0.05, deployed=0.7, arithmetic=arithmetic
    )
    assert (result.verdict, result.deployed in verified(result)) == (verdict, verdict == "valid")


def test_a_float_grid_is_its_grid():
    scores, labels = np.repeat([0.2, 0.7, 0.8], 100), np.repeat([0, 0, 1], 100)
    picked = np.linspace(0, 1, 101)[70]  # Just above 0.7, so it leaves the negatives out.
    for deployed, verdict in ((picked, "valid"), (0.7, "invalid")):
        found = risk.threshold(
            scores, labels, "precision", 0.9, 0.05, grid="0:1:0.01", deployed=deployed
        )
        assert found.verdict == verdict


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"scores": [0.1, np.nan]}, r"scores\[1\] is NaN"),
        ({"labels": [1, 2]}, r"labels\[1\] is 2"),
        ({"labels": [1, None]}, r"labels\[1\]"),
        ({"labels": ["0", "1"]}, r"labels\[0\]"),
        ({"grid": []}, "grid is empty"),
        ({"grid": "1:0:0.1"}, "empty"),
        ({"grid": "0:1:100"}, "not a count"),
        ({"deployed": (0.2, 0.7)}, "need a target each"),
        ({"deployed": {"a": 0.2}}, "no groups"),
        ({"deployed": {"a": 0.2}, "groups": ["a", "b"]}, "group 'b'"),
        ({"each": True}, "for groups"),
        ({"cover": "any"}, "name the units"),
        ({"prevalence": 0.1, "units": [1, 2]}, "not units"),
        ({"prevalence": 0.1, "labels": [1, 1]}, "only one"),
        ({"units": [1, 2], "among": [1, 0]}, "ask for fpr"),
        ({"arithmetic": "float16"}, "choose from"),
        ({"ignore": "y"}, "scores and labels"),
        ({"grid": [0.5], "deployed": 0.5, "held_out": True}, "no grid"),
        ({"held_out": True}, "give that threshold"),
        ({"held_out": "no"}, "not a flag"),
        ({"delta": None}, "give delta"),
        ({"scores": [3, 4]}, "give the grid"),
    ],
)
def test_bad_input(change, words):
    usual = {"scores": [0.1, 0.9], "labels": [0, 1], "target": 0.9, "delta": 0.1}
    with pytest.raises(InputError, match=words):
        risk.threshold(metric="precision", **usual | change)


@pytest.fixture
def flagged(folder):
    """From 0.5 on, 100 rows of which 4 are negative: p = 0.0237 at a precision of 0.9."""

    def write(times=1, **more):
        columns = {"score": np.repeat([0.2, 0.6], 100), "label": (np.arange(200) >= 104) * 1}
        pl.concat([pl.DataFrame(columns | more)] * times).write_csv("f.csv")
        return "risk", "f.csv"

    return write


def test_it_asks_how_a_threshold_was_picked_only_where_that_matters(run, flagged):
    asked = *flagged(), *PRECISION, "--threshold"
    assert (run(*asked, 0.5).status, "--held-out" in run(*asked, 0.5).out) == (3, True)
    assert run(*asked, 0.5, "--held-out").status == 0
    assert run(*asked, 0.5, "--grid", "0:1:0.01").status == 1
    assert run(*asked, 0.5, "--grid", "0.1,0.5").status == 0
    assert run(*asked, 0.1).status == 1
    flagged(times=30)
    assert run(*asked, 0.5).status == 0


def test_json_and_the_pack(run, flagged):
    result = run(*flagged(times=4), *PRECISION, "--json", "--pack", "pack")
    record = json.loads(result.out)
    assert (result.status, record["safe_threshold"], record["count"]) == (0, "0.21", 400)
    assert record["question"]["columns"] == {"score": "score", "label": "label", "positive": "1"}
    assert "precision, by threshold" in Path("pack/report.html").read_text()
    checking = [sys.executable, "-I", "-S", "checker.py", "certificate.json", "data.csv"]
    assert subprocess.run(checking, cwd="pack", capture_output=True).returncode == 0
    result = run(*flagged(), *PRECISION, "--json", "--certificate", "c.json")
    assert (result.status, json.loads(result.out)["safe_threshold"]) == (1, None)
    assert run("verify", "c.json", "c.scores.csv").status == 4


def test_rows_that_repeat_an_id_are_not_independent(run, flagged):
    asked = *flagged(times=4, patient=np.random.default_rng(0).permutation(200)), *PRECISION
    assert (run(*asked).status, "--unit" in run(*asked).out) == (3, True)
    assert [run(*asked, *x).status for x in (["--independent"], ["--unit", "patient"])] == [0, 1]


def test_named_classes_and_answers(run, flagged):
    kind, held = np.where(np.arange(200) >= 104, "Spam", "ham"), ("--threshold", 0.5, "--held-out")
    asked = *flagged(kind=kind, answer=["spam"] * 200), *held, "--label", "kind"
    assert "--positive" in run(*asked, *PRECISION).err
    assert [run(*asked, *PRECISION, "--positive", x).status for x in ("spam", "ham", "x")] == [
        0,
        3,
        2,
    ]
    error = "--metric", "error", "--delta", 0.05, "--target"
    assert [run(*asked, "--pred", "answer", *error, x).status for x in (0.1, 0.08)] == [0, 1]
    assert run(*asked[:-2], "--correct", "label", *error, 0.1).status == 0
    assert "--pred" in run(*asked, *error, 0.1).err
    assert "no use for --pred" in run(*asked, *PRECISION, "--pred", "answer").err


def test_answers_are_compared_as_classes(run, folder):
    def errors(label, pred):
        pl.DataFrame({"score": 1, "label": label, "pred": pred}).write_csv("f.csv")
        asked = "--metric", "error", "--target", 0.1, "--delta", 0.1, "--pred", "pred", "--json"
        result = run("risk", "f.csv", *asked)
        return result.err or json.loads(result.out)["errors"]

    assert errors([1, 0, 0], [True, False, True]) == "1"
    assert errors(["N", "F"], ["N", "N"]) == "1"
    assert errors(["a", "b", "b"], ["A", "B", "A"]) == "1"
    assert "line 3: 'A' and 'a' could be one class or two" in errors(["a", "A"], ["a", "a"])
    assert "spell the classes alike" in errors(["cat", "dog"], [0, 1])
    asked = "--metric", "recall", "--target", 0.5, "--label", "pred", "--positive", "A"
    pl.DataFrame({"score": [1, 2], "pred": ["a", "A"]}).write_csv("f.csv")
    assert "only in letter case" in run("risk", "f.csv", *asked).err


def test_rows_are_not_selected_by_what_is_judged(run, flagged):
    asked = *flagged(right=np.arange(200) % 2 == 0), "--threshold", 0.7, "--delta", 0.05, "--target"
    for question in (
        (0.9, "--metric", "recall", "--where", "score>0.5"),
        (0.1, "--metric", "error", "--correct", "right", "--where", "right=true"),
        (0.1, "--metric", "loss", "--losses", "score", "--where", "score<0.5"),
    ):
        assert "is being judged" in run(*asked, *question).err
    for harmless in ("label=1", "score!=", "right=true"):
        assert run(*asked, 0.9, "--metric", "recall", "--where", harmless).status == 1


def test_a_sequence_says_where_it_stops():
    scores, labels = np.repeat([0.2, 0.6, 0.9], [100, 100, 5]), np.arange(205) >= 100
    asked = {"correction": "fixed_sequence", "grid": [0.5, 0.8], "deployed": 0.5}
    facts = dict(risk.threshold(scores, labels, "precision", 0.9, 0.05, **asked).answer().method)
    assert facts["Stops at"].startswith("0.8: precision 1 on 5 flagged rows")


@pytest.mark.parametrize("names", ["0.7,0.6,0.5,0.4", "0.1,0.2,0.3,0.4"])
def test_thresholds_as_names_are_not_read_as_losses(run, folder, names):
    Path("f.csv").write_text("\n".join([names, *(",".join(map(str, x)) for x in CRC)]))
    asked = "risk", "f.csv", "--metric", "loss", "--target", 0.29, "--json"
    assert "line 1 could be a header" in run(*asked).err
    record = json.loads(run(*asked, "--header-line", 1).out)
    assert (record["n"], record["safe_threshold"]) == (4, "0.4")


def test_a_file_of_losses(run, folder):
    lines = [
        "id,lam_1,lam_2,lam_3,lam_4",
        *(",".join(map(str, [i, *x])) for i, x in enumerate(CRC)),
    ]
    Path("crc.csv").write_text("\n".join(lines))
    asked = "risk", "crc.csv", "--metric", "loss", "--target", 0.29
    assert json.loads(run(*asked, "--json", "--html", "r.html").out)["safe_threshold"] == "lam_4"
    assert [run(*asked, "--threshold", x).status for x in ("lam_4", "LAM_3", "id")] == [0, 1, 2]
    assert run(*asked, "--losses", "lam_1,lam_2").status == 1
    assert "crc.csv, line 2" in run(*asked, "--losses", "lam_2,lam_1").err
    assert "no use for --grid" in run(*asked, "--grid", "0:1:0.1").err
    for cell in ("1.5", "NaN", "", "0.3"):
        Path("crc.csv").write_text("\n".join([*lines, f"9,1,0.2,{cell},0"]))
        assert "crc.csv, line 6" in run(*asked).err


@pytest.mark.parametrize(
    ("rows", "options", "errors"),
    [
        (["0.30000000000000000001,0.1000000000000000055"] * 9, (), "0.9000000000000000495"),
        (["0.3,1.000000000000000056e-01", "0.30,0"] * 5, (), "0.500000000000000028"),
        (["0.3,0.1", "0.3,0.10000000000000000001"] * 5, (), "1.00000000000000000005"),
        (["0.3,1e-400", "0.3,0"] * 5, (), "5e-400"),
        (["0.3,0.3000000000000000000001"] * 9, (), None),
        (["1.00000000000000000001,0.1"] * 9, (), None),
        (["0.3,-1e-400"] * 9, (), None),
        (["0.3,0.1000000000000000055", "0.3,0"] * 9, ("--unit", "u"), "0.9000000000000000495"),
    ],
)
def test_a_file_of_losses_means_all_its_digits(run, folder, rows, options, errors):
    Path("f.csv").write_text("\n".join(["a,b,u", *(f"{x},{i // 2}" for i, x in enumerate(rows))]))
    asked = "risk", "f.csv", "--metric", "loss", "--target", 0.29, "--losses", "a,b", "--held-out"
    found = run(*asked, *options, "--threshold", "b", "--json", "--certificate", "c.json")
    if errors is None:
        assert found.status == 2
    else:
        assert (found.status, json.loads(found.out)["errors"]) == (0, errors)
