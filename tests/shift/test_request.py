"""``certcp shift``."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import certcp
from tests.shift import plain

FILES = "old.csv", "new.csv"


def frame(size, spread, seed):
    rng = np.random.default_rng(seed)
    pred = rng.normal(10, 2, size).round(1)
    y = (pred + spread * rng.normal(size=size)).round(1)
    return pd.DataFrame({"y": y, "pred": pred, "site": rng.choice(["a", "b"], size)})


@pytest.fixture(autouse=True)
def files(folder):
    frame(120, 1, 0).to_csv("old.csv", index=False)
    frame(150, 2, 1).to_csv("new.csv", index=False)


def record(run, *arguments):
    done = run("shift", *arguments, "--json")
    assert done.out, done.err
    return json.loads(done.out)


def tenths(name):
    table = pd.read_csv(name)
    return ((table.y - table.pred).abs() * 10).round().astype(int).tolist()


def test_residuals_keep_the_ties_that_floats_would_break(run):
    found = record(run, *FILES, "--y", "y", "--pred", "pred")
    due = plain.by_lattice(*map(tenths, FILES), False)
    assert float(found["p_value"]) == pytest.approx(float(due), rel=1e-8)
    assert (found["verdict"], found["new"]["file"]) == ("shifted", "new.csv")


def test_a_column_needs_no_outcomes_and_says_nothing_of_coverage(run):
    done = run("shift", *FILES, "--column", "pred", "--two-sided")
    assert done.status == 0
    assert "cover" not in done.out.partition("Premises")[0].lower()


def test_one_file_can_hold_both_samples_but_no_row_can_be_in_both(run):
    both = pd.concat([frame(120, 1, 0).assign(part="a"), frame(150, 2, 1).assign(part="b")])
    both.to_csv("both.csv", index=False)
    score, files = ["--y", "y", "--pred", "pred"], ["both.csv", "both.csv", "--where", "part=a"]
    parted = record(run, *files, "--new-where", "part=b", *score)
    assert parted["p_value"] == record(run, *FILES, *score)["p_value"]
    assert "in both samples" in run("shift", *files, *score).err


def test_a_filter_on_one_file_alone_is_doubted_and_each_remedy_settles_it(run):
    rng = np.random.default_rng(0)
    for name in FILES:
        site = rng.integers(2, size=400)
        pd.DataFrame({"score": rng.normal(2 * site), "site": site}).to_csv(name, index=False)
    asked = "shift", *FILES, "--where", "site=0"
    done = run(*asked)
    remedies = [x.partition(", pass ")[2] for x in done.out.splitlines() if "What to do" in x]
    assert [done.status, *(run(*asked, *shlex.split(x)).status for x in remedies)] == [3, 0, 1]


@pytest.mark.parametrize(
    ("more", "pick"), [([], "max"), (["--cover", "any"], "min"), (["--higher-is-better"], "min")]
)
def test_a_unit_has_one_score(run, more, pick):
    rng, due = np.random.default_rng(0), []
    for name in FILES:
        table = pd.DataFrame({"score": rng.random(90), "who": rng.integers(30, size=90)})
        table.to_csv(name, index=False)
        due.append(table.groupby("who").score.agg(pick))
    shift = certcp.audit_shift(*due, higher_is_better="--higher-is-better" in more)
    found = record(run, *FILES, "--unit", "who", *more)
    assert (found["n"], found["p_value"]) == (shift.n, shift.to_dict()["p_value"])


def test_signed_residuals_are_not_tested_on_one_side_unasked(run):
    for name in FILES:
        table = pd.read_csv(name)
        table.assign(residual=(table.y - table.pred).round(1)).to_csv(name, index=False)
    assert "--absolute" in run("shift", *FILES, "--score", "residual").err
    assert record(run, *FILES, "--y", "y", "--pred", "pred", "--signed")["two_sided"]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("--column pred --y y", "in place of a score"),
        ("--y y --pred pred --higher-is-better", "contradicts"),
        ("--column pred --cover any", "--unit"),
        ("--column pred --unit site --cover mean", "one score"),
        ("--column pred --tolerance 2", "0.02"),
        ("--column nothing", "nothing"),
    ],
)
def test_options_that_do_not_fit_are_refused(run, more, words):
    done = run("shift", *FILES, *more.split())
    assert (done.status, words in done.err) == (2, True)


def test_the_pack_has_both_pictures_and_a_true_certificate(run):
    assert run("shift", *FILES, "--y", "y", "--pred", "pred", "--pack", "out").status == 1
    assert Path("out/report.html").read_text().count("<img") == 2
    assert run("verify", "out/certificate.json", "out/data.csv").status == 4


def test_a_unit_with_no_row_that_counts_stays(run):
    for name, scores in zip(FILES, ([1, 9, 2, 9, 9, 9], [5, 0, 6, 0, 7, 0]), strict=True):
        table = {
            "score": scores,
            "who": list("aabbcc"),
            "kind": list("xyxyyy" if 9 in scores else "xyxyxy"),
        }
        pd.DataFrame(table).to_csv(name, index=False)
    found = record(run, *FILES, "--unit", "who", "--among", "kind=x")
    assert (found["n"], found["m"], found["statistic"], found["p_value"]) == (3, 3, "1", "0.05")


def test_faults_of_the_new_rows_cannot_hide_a_shift(run):
    rng = np.random.default_rng(0)
    old, new = np.abs(rng.normal(size=(2, 600)) * [[1], [1.4]])
    pd.DataFrame({"score": old}).to_csv("old.csv", index=False)
    for table, more, words in (
        ({"score": np.where(rng.random(600) < 0.4, -1, new)}, [], "missing value"),
        ({"score": new, "ok": new < 1.5}, ["--new-where", "ok=True"], "drop that condition"),
        (
            {"score": [*old, *old, *old, *new[:200]], "split": ["cal"] * 1800 + ["test"] * 200},
            [],
            "pass --new-where split=test",
        ),
    ):
        pd.DataFrame(table).to_csv("new.csv", index=False)
        done = run("shift", *FILES, *more)
        assert (done.status, words in done.out) == (3, True), done
