"""certcp online."""

import json
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path

import polars as pl
import pytest

from certcp.online import OLCP
from certcp.online.commands import online
from tests.online import slow

SCORES, X = slow.stream(150)
RULE = ["--alpha", "0.1", "--step", "0.05", "--window", "20"]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pl.DataFrame({"score": SCORES, "x": X[:, 0], "y": SCORES + 1e3, "p": 1e3})
    for name, part in (("all", frame), ("head", frame[:60]), ("tail", frame[60:])):
        part.write_csv(f"{name}.csv")


def test_a_run_writes_a_log_that_the_audit_finds_exact(run):
    result = run("online", "run", "all.csv", *RULE, "--x", "x", "-o", "log.csv", "--json")
    plain = list(slow.olcp(SCORES, X, Fraction(1, 10), Fraction(1, 20), 20, (4 / 60) ** 0.2, False))
    assert pl.read_csv("log.csv")["threshold"].cast(float).to_list()[1:] == [x[1] for x in plain]
    record = json.loads(result.out)
    assert (record["misses"], record["bound"]) == (sum(x[2] for x in plain), "19/149")
    audit = run("online", "audit", "log.csv", *RULE, "--x", "x", "--json")
    assert (audit.status, json.loads(audit.out)["verdict"]) == (0, "exact")
    wrong = run("online", "audit", "log.csv", *RULE)
    assert (wrong.status, wrong.out[:7]) == (1, "INVALID")


def test_scores_subtracted_in_floats_are_drift(run):
    frame = pl.read_csv("all.csv")
    found = OLCP(0.1, 0.05, 20).run((frame["y"] - frame["p"]).abs(), X)
    series = {
        "level": map(float, found.levels),
        "threshold": found.thresholds,
        "error": found.errors.tolist(),
    }
    frame.with_columns(**{k: pl.Series([None, *v]) for k, v in series.items()}).write_csv("log.csv")
    result = run("online", "audit", "log.csv", *RULE, "--y", "y", "--pred", "p", "--x", "x")
    assert (result.status, result.out[:5]) == (0, "VALID")


@pytest.mark.parametrize("method", ["olcp", "olcp-hedge"])
def test_resuming_gives_the_state_of_one_run(run, method):
    for name in ("all", "head"):
        run("online", "run", f"{name}.csv", *RULE, "--x", "x", "--method", method, "--save", name)
    assert not run(
        "online", "run", "tail.csv", "--x", "x", "--resume", "head", "--save", "head"
    ).status
    assert Path("head").read_text() == Path("all").read_text()


def test_a_failed_output_leaves_the_saved_state(run):
    run("online", "run", "head.csv", *RULE, "--save", "state")
    before = Path("state").read_text()
    result = run(
        "online", "run", "tail.csv", "--resume", "state", "--save", "state", "-o", "no/log"
    )
    assert (result.status, Path("state").read_text()) == (2, before)


def test_the_report_and_the_certificate(run):
    Path("all.csv").rename("<b>.csv")
    outputs = ["--html", "page.html", "--certificate", "run.json"]
    assert not run("online", "run", "<b>.csv", *RULE, "--y", "y", "--pred", "p", *outputs).status
    page = Path("page.html").read_text()
    assert (page.count("<img"), 'alt="Width' in page, "<b>" in page) == (3, True, False)
    assert "within 19/149 of alpha" in run("verify", "run.json", "--json").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run all.csv", "--alpha"),
        ("run all.csv --alpha .1 --method olcp", "name them with --x"),
        ("run all.csv --alpha .1 --method aci --x x", "takes no covariates"),
        ("run all.csv --alpha .1 --seed 1", "leave out --seed"),
        ("run all.csv --alpha .1 -o all.csv", "already used"),
        ("run all.csv --alpha .1 --save all.csv", "already used"),
        ("run all.csv --alpha .1 --resume state", "its own settings"),
        ("run all.csv --resume head.csv", "not JSON"),
        ("run all.csv --resume absent", "cannot read"),
        ("audit all.csv --alpha .1 --step .1", "no column 'level'"),
        ("audit all.csv --alpha .1 --step .1 --level x --error y", "line 2"),
    ],
)
def test_bad_input(run, arguments, words):
    result = run("online", *arguments.split())
    assert (result.status, result.out) == (2, "")
    assert words in result.err


def test_errors_may_be_printed_like_the_other_numbers(run):
    Path("log.csv").write_text("level,error\n0.100,0.000\n0.105,1.000000e+00\n0.060,0.0\n")
    assert run("online", "audit", "log.csv", *RULE[:4]).out.count("follows the update.") == 1


def test_a_state_goes_on_only_with_its_own_score(run):
    assert not run("online", "run", "head.csv", *RULE, "--y=y", "--pred=p", "--save=s").status
    going_on = "online", "run", "tail.csv", "--resume=s"
    for other in ("--score=score", "--y=y --pred=x", "--y=y --pred=p --signed"):
        refused = run(*going_on, *other.split())
        assert (refused.status, "--y y --pred p" in refused.err) == (2, True)
    assert run(*going_on).out == run(*going_on, "--y=Y", "--pred=p", "--absolute").out != ""


def test_a_run_has_a_pack_and_a_short_one_is_no_pass(run):
    assert not run("online", "run", "all.csv", *RULE, "--pack=p", "--note=Seen").status
    assert not run("verify", "p/certificate.json").status
    assert run("online", "run", "head.csv", "--alpha=0.1", "--step=0.001").status == 3


def test_a_long_run_tells_its_progress(run, monkeypatch):
    told = []
    monkeypatch.setattr(online, "progress_bar", lambda task: nullcontext(told.append))
    Path("long.csv").write_text("score\n" + "\n".join(str(i % 97) for i in range(10_000)))
    assert run("online", "run", "long.csv", "--coverage", "90%").status == 0
    assert 0 < told[0] < told[-1] < 1
