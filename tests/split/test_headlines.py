"""A headline says the promise in the user's words, and its advice is safe to follow."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import certcp

pytestmark = pytest.mark.usefixtures("folder")
LEVELS = ["--coverage", "90%", "--confidence", "95%"]


@pytest.fixture
def errors():
    rng = np.random.default_rng(3)
    rows = pd.DataFrame({"pred": rng.normal(50, 9, 300).round(1), "site": [*"abc"] * 100})
    rows["y"] = (rows["pred"] + rng.normal(0, 4, 300)).round(1)
    rows.to_csv("a.csv", index=False)
    return (rows["y"] - rows["pred"]).abs()


def test_the_threshold_that_a_failure_advises_keeps_the_promise_that_is_printed(run, errors):
    command = ["audit", "a.csv", "--y", "y", "--pred", "pred", *LEVELS, "--threshold"]
    advised = re.search(r"Deploy (\S+) instead", run(*command, 5).out)[1]
    done = run(*command, advised)
    promise = f"with 95% confidence, at least 90% of new cases will be within {advised} of the"
    assert (done.status, promise in done.out.splitlines()[0]) == (0, True)
    assert (errors <= float(advised)).sum() >= certcp.rank(300, 0.1, 0.05)


@pytest.mark.parametrize("more", ["", "--threshold 5", "--threshold 7.6", "--group site"])
def test_the_statistics_wait_for_verbose(run, errors, more):
    command = ["audit", "a.csv", "--y", "y", "--pred", "pred", *LEVELS, *more.split()]
    short, whole = run(*command), run(*command, "--verbose")
    assert not re.search(r"alpha|delta|rank|\b[nk] =", short.out)
    assert "alpha 0.1" in whole.out
    assert (short.status, short.out.splitlines()[0]) == (whole.status, whole.out.splitlines()[0])


@pytest.mark.parametrize(
    ("rule", "threshold", "words"),
    [
        ({}, 90, "a score of at most 90"),
        ({"strict": True}, 91, "a score below 91"),
        ({"higher_is_better": True}, 10, "a score of at least 10"),
        ({"higher_is_better": True, "strict": True}, 9, "a score above 9"),
    ],
)
def test_a_promise_names_its_side_and_claims_only_an_average(rule, threshold, words):
    headline = str(certcp.audit_threshold(range(1, 100), threshold, 0.1, **rule)).splitlines()[0]
    assert headline.startswith("VALID: on average")
    assert words in headline


def test_groups_are_promised_no_more_than_was_shown():
    scores, groups = [*range(1, 100)] * 2, ["a"] * 99 + ["b"] * 99
    pooled = certcp.audit_groups(scores, groups, 90, 0.1)
    each = certcp.audit_groups(scores, groups, {"a": 95, "b": 95}, 0.1, 0.05, each=True)
    assert (pooled.passed, "will be" in str(pooled).splitlines()[0]) == (True, False)
    assert (each.passed, "one group at a time" in str(each).splitlines()[0]) == (True, True)


def test_a_page_reads_from_its_verdict_down_to_its_method():
    certcp.write_report(certcp.audit_threshold(range(1, 100), 89, 0.1), "a.html")
    page = Path("a.html").read_text()
    places = [page.index(x) for x in ("Does not pass", "INVALID", "rests on", "<img", ">Method<")]
    assert places == sorted(places)


@pytest.mark.parametrize("kind", ["scores", "intervals"])
def test_a_unit_in_several_groups_raises_no_doubt(kind):
    """Each of 400 patients is measured at five visits, and each visit has its own threshold."""
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"patient": np.arange(2000) // 5, "visit": np.arange(2000) % 5})
    rows["y"], rows["sex"] = rng.random(2000), rng.choice(["f", "m"], 400).repeat(5)
    rows["hi"] = rows.groupby("visit")["y"].transform(lambda x: np.sort(x)[360])
    asked = {"score": "y"} if kind == "scores" else {"y": "y", "upper": "hi", "intervals": True}
    result = certcp.audit_file(rows, unit="patient", group="visit", alpha=0.1, **asked)
    assert (result.status, result.doubts) == (0, [])


def test_a_doubt_that_many_groups_raise_is_stated_once():
    y, groups = np.tile(np.arange(-49, 50) + 0.25, 8), np.repeat(np.arange(8), 99)
    y += np.random.default_rng(0).random(len(y)) / 10
    audit = certcp.audit_predictions(y, 0.1, lower=-45.1234, upper=44.6234, groups=groups)
    assert (audit.accepted, audit.verdict, len(audit.doubts)) == (8 * 90, "inconclusive", 1)


def test_a_mean_share_is_told_as_coverage():
    rows = pd.DataFrame({"score": np.random.default_rng(2).random(900), "id": np.arange(900) // 3})
    asked = {"unit": "id", "cover": "mean", "coverage": "90%"}
    failed = certcp.audit_file(rows, threshold=0.8, **asked)
    advised = re.search(r"Deploy (\S+) instead", str(failed))[1]
    kept = certcp.audit_file(rows, threshold=advised, **asked)
    assert (failed.passed, kept.passed, "loss" in str(kept)) == (False, True, False)
    assert f"is {(rows['score'] <= 0.8).mean():.1%} in 300 units" in str(failed)


def test_a_log_that_fails_only_in_one_group_is_not_told_that_it_has_changed():
    totals = {"small": 1000, "large": 1000}
    mixed = certcp.audit_holdout({"small": 990, "large": 810}, totals, 999, alpha=0.1)
    fallen = certcp.audit_holdout({"small": 810, "large": 810}, totals, 999, alpha=0.1)
    assert (mixed.status, fallen.status) == (1, 1)
    assert ["threshold of its own" in str(x) for x in (mixed, fallen)] == [True, False]
