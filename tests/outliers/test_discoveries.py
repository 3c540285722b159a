"""Discoveries against plain fractions, lists of them, and the command."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

import certcp
from certcp import InputError, certificates, outliers
from tests.certificates import second_risks
from tests.risk import plain

CALIBRATION, TESTS = range(1, 40), [50, 45, 38.5, 20, 3]
COLUMNS = st.lists(st.integers(-3, 12).map(lambda x: Fraction(x, 10)), min_size=1, max_size=25)
FORMS = st.sampled_from([list, lambda x: np.array(x, float), lambda x: np.array(x, np.float32)])


def test_the_example():
    result = outliers.discoveries(CALIBRATION, TESTS, 0.1)
    assert result.rejected.tolist() == [True, True, True, False, False]
    assert (result.min_size, result.fewest_discoveries, result.verdict) == (49, 2, None)
    assert "a lone discovery needs n >= 49" in result.details()
    lone = [outliers.discoveries(range(n), [99, 0, 0, 0, 0], 0.1) for n in (48, 49)]
    assert [(x.rejected.sum(), "To catch a lone" in str(x)) for x in lone] == [
        (0, True),
        (1, False),
    ]


@given(
    COLUMNS, COLUMNS, FORMS, FORMS, st.sampled_from([1, -1]), st.sampled_from([0, 1, -1]), st.data()
)
def test_against_plain_fractions(calibration, tests, form, other, sign, nudge, data):
    p, adaptive = plain.conformal_p_values(calibration, tests), data.draw(st.booleans())
    within, share = plain.storey(p, len(calibration)) if adaptive else (p, 1)
    i = data.draw(st.integers(1, len(p)))
    fdr = min(sorted(p)[i - 1] * share * len(p) / i, Fraction(9, 10)) + Fraction(nudge, 10**30)
    due = plain.step_up(within, fdr / share)
    columns = form([sign * x for x in calibration]), other([sign * x for x in tests])
    result = outliers.discoveries(*columns, fdr, higher_is_better=sign < 0, adaptive=adaptive)
    assert result.rejected.tolist() == due
    assert result.p_values.tolist() == list(map(float, p))
    certificate, scores = certificates.discoveries(replace(result, premises=()))
    assert certcp.verify(certificate, scores)["discoveries"] == str(sum(due))
    assert second_risks.is_true(certificate["claim"], scores)


def test_a_float32_tie_is_kept_however_it_is_written():
    calibration = np.float32([0.1] * 50 + [0.05] * 49)
    assert not outliers.discoveries(calibration, [float(calibration[0])], 0.1).rejected.any()


@pytest.mark.parametrize(
    ("reported", "verdict"),
    [
        ([1, 1, 1, 0, 0], "valid"),
        ([1, 1, 0, 0, 0], "conservative"),
        ([0, 0, 0, 0, 0], "conservative"),
        ([1, 0, 1, 0, 0], "inconclusive"),
        ([1, 0, 0, 0, 0], "inconclusive"),
        ([1, 1, 1, 1, 0], "invalid"),
        ([0, 0, 0, 0, 1], "invalid"),
    ],
)
def test_a_list(reported, verdict):
    result = outliers.discoveries(CALIBRATION, TESTS, 0.1, reported=reported)
    assert result.verdict == verdict
    if verdict == "inconclusive":
        with pytest.raises(InputError, match="no certificate"):
            certificates.discoveries(result)
    else:
        assert certcp.verify(*certificates.discoveries(result)).passed == result.passed


def test_p_values_pass_to_scipy_and_pandas():
    due = [1 / 40, 1 / 40, 2 / 40, 21 / 40, 38 / 40]
    ways = (
        certcp.p_values(CALIBRATION, TESTS, floats=True),
        certcp.p_values(CALIBRATION, TESTS, tau=1, floats=True),
    )
    for p in (*ways, outliers.discoveries(CALIBRATION, TESTS, 0.1).p_values):
        assert (pd.Series(p).dtype, p.tolist()) == (float, due)
        assert (false_discovery_control(p) <= 0.1).sum() == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([1, np.nan], [1], 0.1), r"calibration\[1\] is NaN"),
        (([1], [1, 2, None], 0.1), r"test\[2\]"),
        (([], [1], 0.1), "calibration is empty"),
        (([1], [], 0.1), "test is empty"),
        (([1], [1], 10), "fdr=10"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(InputError, match=words):
        outliers.discoveries(*arguments)


def test_the_command(run, folder):
    pl.DataFrame({"size": CALIBRATION}).write_csv("a.csv")
    lists = {"right": [1, 1, 1, 0, 0], "wrong": [1, 1, 1, 1, 0], "part": [0, 1, 1, 0, 0]}
    pl.DataFrame({"size": TESTS, **lists}, strict=False).write_csv("b.csv")
    asked = "outliers", "a.csv", "b.csv", "--fdr", 0.1
    result = run(*asked, "--json", "-o", "p.csv", "--pack", "pack")
    assert (result.status, json.loads(result.out)["rejected"]) == (0, [True] * 3 + [False] * 2)
    assert pl.read_csv("p.csv").row(2) == (4, 38.5, 0.05, True)
    assert run("verify", "pack/certificate.json", "pack/data.csv").status == 0
    assert [run(*asked, "--reported", name).status for name in lists] == [0, 1, 3]
    assert run(*asked, "-o", "b.csv").status == 2
    assert (
        "both a calibration row and a test" in run("outliers", "a.csv", "a.csv", "--fdr", 0.1).err
    )


def test_one_file_and_two_ways_to_print_a_tie(run, folder):
    lines = ["part,score", *["cal,0.1"] * 30, "test,0.10000000000000001", "test,7"]
    Path("f.csv").write_text("\n".join(lines))
    parts = "--where", "part=cal", "--test-where", "part=test"
    result = run("outliers", "f.csv", "f.csv", *parts, "--fdr", 0.1, "--json")
    assert json.loads(result.out)["rejected"] == [False, True]


def test_rows_are_not_selected_by_score_or_by_the_list(run, folder):
    """Alone, the four that are listed would all be discovered."""
    pl.DataFrame({"score": CALIBRATION}).write_csv("a.csv")
    tests = {"score": [0] * 6 + [50, 45, 38.5, 37.5], "alarm": [0] * 6 + [1] * 4, "day": [1, 2] * 5}
    pl.DataFrame(tests, strict=False).write_csv("b.csv")
    asked = "outliers", "a.csv", "b.csv", "--fdr", 0.1, "--reported", "alarm"
    assert run(*asked).status == 1
    for option, rows in [("test-", "alarm=1"), ("test-", "score>9")]:
        assert run(*asked, f"--{option}where", rows).status in (2, 3)
    listing = run(*asked, "--test-where", "day=2").out.split("\n\n")[2].splitlines()[-2:]
    assert [line.split()[:2] for line in listing] == [["9", "45"], ["11", "37.5"]]


def test_the_report_says_what_a_pass_rests_on():
    def told(tests, reported=None):
        return " ".join(
            str(outliers.discoveries(CALIBRATION, tests, 0.1, reported=reported)).split()
        )

    assert "a lower rate, which was chosen before" in told(TESTS, [1, 1, 0, 0, 0])
    assert "the list is empty" in told(TESTS, [0] * 5)
    assert told(TESTS[:3], [True] * 3).startswith("INCONCLUSIVE: No test looks like an inlier")


@pytest.mark.parametrize("style", [".17g", ".15g", ".12g", ".6g", ".6f", ".3f", ".2f"])
@pytest.mark.parametrize("scale", [1, 10, 1 / 10])
def test_a_tie_survives_printing(style, scale):
    """Votes of three judges. The top score is one in 17 of the inliers, so nothing is strange."""
    votes = np.random.default_rng(0).binomial(3, 0.15, (2, 1000)).clip(0, 2) / 3 * scale
    printed = np.array([float(format(x, style)) for x in votes.ravel()]).reshape(2, -1)
    if len(str(printed.max()).strip("0.")) > 1:
        for sign in (1, -1):
            due = outliers.discoveries(*sign * votes, 0.1, higher_is_better=sign < 0).p_values
            for pair in ((votes[0], printed[1]), (printed[0], votes[1])):
                found = outliers.discoveries(*sign * np.array(pair), 0.1, higher_is_better=sign < 0)
                assert found.p_values.tolist() == due.tolist()


def test_scores_that_are_printed_alike_are_left_as_they_are():
    ours, theirs = np.random.default_rng(0).normal(size=(2, 3000)).round(3)
    found = outliers.discoveries(ours, theirs, 0.1)
    assert (found.p_values * 3001).round().tolist() == (
        1 + (ours >= theirs[:, None]).sum(1)
    ).tolist()


@pytest.mark.parametrize(
    ("flags", "verdict"),
    [([-1, -1, -1, 1, 1], "valid"), ([-1, -1, -1, -1, 1], "invalid"), ([1] * 5, "inconclusive")],
)
def test_scikit_learns_flags(flags, verdict):
    assert outliers.discoveries(CALIBRATION, TESTS, 0.1, reported=flags).verdict == verdict
    sources = {"score": CALIBRATION}, {"score": np.array(TESTS), "flag": flags}
    found = certcp.audit_file(*sources, command="outliers", fdr=0.1, reported="flag")
    assert found.verdict == verdict


def test_the_file_of_p_values_keeps_the_ids_as_text(run, folder):
    pl.DataFrame({"score": CALIBRATION}).write_csv("a.csv")
    rows = ["kunde,score,x,@wer,p_value", "007,50,0.5,=1+1,a", "008,45,1.5,-2+3,b", "-9,3,2,Ann,c"]
    Path("b.csv").write_text("\n".join(rows))
    assert run("outliers", "a.csv", "b.csv", "--fdr", 0.1, "-o", "p.csv").status == 0
    assert Path("p.csv").read_text().splitlines() == [
        "line,score,p_value,rejected,kunde,'@wer,p_value_",
        "2,50.0,0.025,true,007,'=1+1,a",
        "3,45.0,0.025,true,008,'-2+3,b",
        "4,3.0,0.95,false,-9,Ann,c",
    ]


@pytest.fixture
def drawn():
    """Inliers, and 1,000 tests of which the first 500 are outliers."""
    rng = np.random.default_rng(0)
    return rng.normal(size=999), rng.normal(size=1000) + 2.5 * (np.arange(1000) < 500)


def test_a_list_by_another_convention_is_named_and_not_failed(drawn):
    ours, theirs = drawn
    p = plain.conformal_p_values(ours.tolist(), theirs.tolist())
    within, share = plain.storey(p, 999)
    storeys = plain.step_up(within, Fraction(1, 10) / share)
    for sign, adaptive, listed in [(1, True, storeys), (-1, False, plain.step_up(p, 0.1))]:
        asked = sign * ours, sign * theirs, 0.1
        (doubt,) = outliers.discoveries(*asked, reported=listed).doubts
        assert ("Storey" in doubt.evidence) == adaptive
        options = doubt.remedies[0].options
        assert outliers.discoveries(*asked, reported=listed, **options).verdict == "valid"
    assert outliers.discoveries(ours, theirs, 0.1, reported=theirs > 0).verdict == "invalid"


def test_storeys_rule_with_a_strict_count_is_not_called_invalid():
    tests = [50, 50, 50, 50, 36.5, 20.5, 20.5, 20.5]  # The last have p = 1/2.
    listed = [True] * 5 + [False] * 3
    found = outliers.discoveries(CALIBRATION, tests, 0.05, adaptive=True, reported=listed)
    assert (found.verdict, found.rejected.sum()) == ("inconclusive", 4)


def test_files_that_were_cut_or_reversed_are_doubted(drawn):
    ours, theirs = drawn
    inliers = np.random.default_rng(1).normal(size=5000)
    assert outliers.discoveries(ours, theirs, 0.1).status == 0
    for pair, words in [
        ((ours[ours < 1.6], inliers), "stop short"),
        ((ours, inliers[inliers > 2]), "No test looks like an inlier"),
        ((-ours, -theirs), "strangely low"),
    ]:
        found = outliers.discoveries(*pair, 0.1)
        assert (found.status, words in found.doubts[0].evidence) == (3, True)
        assert outliers.discoveries(*pair, 0.1, **found.doubts[0].remedies[-1].options).status == 0


@pytest.mark.parametrize("cover", ["all", "any"])
@pytest.mark.parametrize("sign", [1, -1])
def test_units_are_tested_by_their_outermost_row(cover, sign, folder):
    rng = np.random.default_rng(2)
    ours, theirs = (
        pd.DataFrame(
            {"u": rng.integers(size, size=3 * size), "kind": rng.choice(["a", "b"], 3 * size)}
        )
        for size in (200, 40)
    )
    ours["score"] = rng.normal(size=600)
    theirs["score"] = rng.normal(size=120) + 5 * (theirs.u < 10)
    asked = {"fdr": 0.2, "cover": cover, "higher_is_better": sign < 0}
    signed = [x.assign(score=sign * x.score) for x in (ours, theirs)]
    for among in (None, "kind=a"):
        pick, empty = (max, -np.inf) if cover == "all" else (min, np.inf)
        scores = [
            [
                pick(x.score[(x.kind == "a") | (among is None)], default=empty)
                for _, x in rows.groupby("u", sort=False)
            ]
            for rows in (ours, theirs)
        ]
        due = plain.step_up(plain.conformal_p_values(*scores), Fraction(1, 5))
        found = certcp.audit_file(
            *signed, command="outliers", unit="u", among=among, o="p.csv", **asked
        )
        assert found.rejected.tolist() == due
        assert certcp.verify(*certificates.discoveries(found))["discoveries"] == str(sum(due))
        written = pd.read_csv("p.csv")
        assert written.groupby("u", sort=False).rejected.all().tolist() == due
        if among is None:
            units = {"units": ours.u, "test_units": theirs.u}
            found = outliers.discoveries(*(x.score for x in signed), **units, **asked)
            assert (found.rejected.tolist(), any(due)) == (due, True)


@pytest.mark.parametrize(("option", "rows"), [("where", "alarm=0"), ("test_where", "alarm=1")])
def test_neither_source_is_selected_by_the_detectors_own_flag(option, rows):
    scores = np.random.default_rng(0).normal(size=(2, 2000))
    sources = [{"score": x, "alarm": (x > 0.2) * 1, "day": np.arange(2000) % 2} for x in scores]
    found = certcp.audit_file(*sources, command="outliers", fdr=0.1, **{option: rows})
    assert any("condition on 'alarm'" in doubt.evidence for doubt in found.doubts)
    assert certcp.audit_file(*sources, command="outliers", fdr=0.1, **{option: "day=1"}).status == 0


def test_files_that_were_drawn_or_saved_in_different_ways_are_doubted():
    rng = np.random.default_rng(5)
    ours, noise, place = rng.normal(size=3000), rng.normal(size=1000), np.arange(1000)

    def doubted(calibration, tests):
        assert not outliers.discoveries(calibration, tests, 0.1, ignore="scores").doubts
        return [x.premise for x in outliers.discoveries(calibration, tests, 0.1).doubts]

    few, half = noise + 3 * (place < 50), noise + 3 * (place < 500)
    assert doubted(ours, few) == doubted(ours, half) == doubted(ours.round(2), few) == []
    assert doubted(ours, few + 0.7) == ["sample"]
    assert doubted(ours.round(), few) == ["values"]
    assert doubted(np.maximum(ours + 3, 3) - 3, np.maximum(few * 2, 0) / 2) == []
