"""A pack is checked by following its own instructions, on a Python that has no certcp."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import certcp
from certcp import checker, online, outliers, risk
from certcp.certificates.scope import SCOPES, scope_of

OPTIONS = ["a.csv", "--alpha", "0.1", "--threshold"]


@pytest.fixture(autouse=True)
def scores(folder, monkeypatch):
    Path("a.csv").write_text("score\n" + "".join(f"{x}\n" for x in range(1, 20)))
    monkeypatch.setattr(certcp.Audit, "pictures", lambda _: [])  # They are slow, and tested apart.


def follow(pack):
    """The status of each command in its instructions. -I -S leaves every package out."""
    lines = Path(pack, "README.txt").read_text().splitlines()
    commands = [shlex.split(x.partition("with: python ")[2]) for x in lines if "with: python " in x]
    assert all(command[:2] == ["-I", "-S"] for command in commands)
    return [
        subprocess.run([sys.executable, *x], cwd=pack, capture_output=True).returncode
        for x in commands
    ]


@pytest.mark.parametrize(("threshold", "status"), [(18, 0), (17, 1)])
def test_a_pack_checks_itself(run, threshold, status):
    assert subprocess.run([sys.executable, "-I", "-S", "-c", "import certcp"]).returncode
    assert run("audit", *OPTIONS, threshold, "--pack", "out").status == status
    assert follow("out") == [0, 4 * status]
    Path("out/data.csv").write_text(Path("out/data.csv").read_text().replace("19", "1"))
    assert follow("out") == [1, 2]


def test_the_report_says_where_it_came_from_and_the_certificate_does_not(run):
    more = ["--title", "<b>Model 7</b>", "--note", "Signed off & filed", "--pack", "out"]
    run("audit", *OPTIONS, 18, *more)
    page, digest = Path("out/report.html").read_text(), hashlib.sha256(Path("a.csv").read_bytes())
    about = json.loads(Path("out/report.json").read_text())["provenance"]
    assert shlex.split(about["command"]) == ["certcp", "audit", *OPTIONS, "18", *more]
    assert about["sha256"] == {"a.csv": digest.hexdigest()}
    for text in (
        digest.hexdigest(),
        about["date"],
        about["version"],
        "&lt;b&gt;Model 7",
        "&amp; f",
    ):
        assert text in page
    run("audit", *OPTIONS, 18, "--certificate", "c.json")
    assert Path("out/certificate.json").read_bytes() == Path("c.json").read_bytes()
    assert about["date"] not in Path("c.json").read_text()


def test_a_pack_is_written_whole_or_not_at_all(run, monkeypatch):
    Path("used").mkdir()
    Path("used/mine.txt").write_text("kept")
    for more in (
        ["used"],
        ["a.csv"],
        ["out", "--html", "no/r.html"],
        ["out", "--html", "out/r.html"],
    ):
        assert run("audit", *OPTIONS, 18, "--pack", *more).status == 2
    calls = iter(range(9))

    def filling(_):
        if next(calls) == 3:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", filling)
        assert "No space" in run("audit", *OPTIONS, 18, "--html", "r.html", "--pack", "out").err
    assert sorted(map(str, Path().rglob("*"))) == ["a.csv", "used", "used/mine.txt"]
    Path("empty").mkdir()
    assert run("audit", *OPTIONS, 18, "--pack", "empty").status == 0


def test_each_listed_deployment_has_its_own_pack_and_sources(run):
    Path("b.csv").write_text("y,s\na,a|b\nb,b\n")
    Path("d.toml").write_text(
        'alpha = 0.5\n[[deployment]]\nfile = "a.csv"\nthreshold = 10\npack = "one"\n'
        '[[deployment]]\nfile = "b.csv"\nlabel = "y"\nset = "s"\npack = "two"\nnote = ["x", "y"]'
    )
    assert run("audit", "d.toml").status == 0
    about = json.loads(Path("two/report.json").read_text())["provenance"]
    assert (list(about["sha256"]), about["notes"], follow("two")) == (["b.csv"], ["x", "y"], [0, 0])


def test_any_result_can_be_packed_from_python():
    run = certcp.online.ACI("0.2", "0.5", 3).run([1, 2, 3, 0])
    certcp.write_pack(run, "out", certcp.certificates.online_run(run), notes="n", sources="a.csv")
    assert follow("out") == [0, 0]
    certcp.write_pack(certcp.verify_table({"n": [19], "rank": [18]}, 0.1), "bare")
    assert "no certificate" in Path("bare/README.txt").read_text()


def test_a_pack_says_what_is_confirmed_and_where_to_get_another_checker(run):
    run("audit", *OPTIONS, 18, "--pack", "out")
    scope = json.loads(Path("out/report.json").read_text())["checker"]
    assert sorted(scope["confirmed"]) == ["accepted", "n", "required_rank"]
    assert {"threshold", "alpha"} <= set(scope["taken_as_given"])
    assert {"coverage_lower", "failure_upper", "safe_threshold"} <= set(scope["not_confirmed"])
    assert "failure_upper" in Path("out/report.html").read_text().partition("Not confirmed")[2]
    assert "DIGESTS" in Path("out/README.txt").read_text()


RESULTS = {
    "audit": lambda: certcp.audit_threshold(range(1, 20), 18, 0.1),
    "group_audit": lambda: certcp.audit_groups(range(40), [0, 1] * 20, 38, 0.1),
    "ends_audit": lambda: certcp.audit_threshold(range(7), (0, 6), 0.5, tails=(0.25, 0.25)),
    "predictions_audit": lambda: certcp.audit_predictions(range(9), 0.5, lower=0, upper=4),
    "weighted_audit": lambda: certcp.audit_weighted(range(4), [2, 1, 1, 1], 3, 0.4, test_weight=1),
    "shift": lambda: certcp.audit_shift([1, 3, 5, 7], [2, 4, 6, 8]),
    "discoveries": lambda: outliers.discoveries(range(9), [9, 7.5, 3], "0.3"),
    "risk_control": lambda: risk.learn_then_test([0, 1, 0], [4, 9, 0], "1/2", "1/8"),
    "risk_parts": lambda: certcp.audit_file(
        {"score": range(40), "label": [0] * 8 + [1] * 32, "site": ["a", "b"] * 20},
        command="risk",
        label="label",
        metric="recall=0.5",
        group="site",
        delta=0.2,
    ),
    "holdout": lambda: certcp.audit_holdout(18, 20, 19, alpha=0.1),
    "monitor": lambda: certcp.monitor_coverage([9, 0, 4], [10, 10, 9], 0.1, n=19),
    "online_run": lambda: online.ACI("0.2", "0.5", 3).run([1, 2, 3, 0] * 9),
}


@pytest.mark.parametrize("kind", SCOPES)
def test_a_confirmed_figure_is_the_claims_and_no_other_value_would_check(kind):
    result = RESULTS[kind]()
    made, record = result.certificate(), result.to_dict()
    certificate, data = made if isinstance(made, tuple) else (made, None)
    claim = certificate["claim"]
    assert claim["kind"] == kind
    confirmed = scope_of(certificate, record).fields["confirmed"]
    assert sorted(confirmed) == sorted(SCOPES[kind].confirmed.split())
    part = claim.get("groups", claim.get("tests", [claim]))[0]
    part = part.get("rules", [part])[0]
    shown = next(iter((record.get("groups") or {"": record}).values()))
    for name in confirmed:
        old = part[name]
        if name == "certified":
            assert old == [str(i) for i, x in enumerate(shown[name], 1) if x]
        elif name == "alarm":
            assert record["labels"][int(old)] == shown[name] or int(old) == shown[name]
        else:
            assert Fraction(old) == Fraction(shown[name])
        part[name] = old[1:] if name == "certified" else str(int(old == "0"))
        with pytest.raises(checker.FalseClaim):
            checker.check(json.dumps(certificate).encode(), data)
        part[name] = old
