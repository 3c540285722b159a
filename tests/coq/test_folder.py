"""`certcp verify CERTIFICATE --coq DIR`, and then make."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

import certcp
from certcp import certificates, checker
from certcp.certificates.coq.folder import write_folder
from certcp.certificates.coq.statements import KINDS
from certcp.errors import CertificateError, LimitError
from tests.certificates.examples import FIXTURES
from tests.coq.claims import agree, altered
from tests.coq.running import ROOT, make

V1 = FIXTURES / "v1"
STATED = """
    pac_rank pac_size binomial_tail pac_table listed_table size_table audit group_audit
    lower_limit joint_limits_tie two_sided_size quantile_ranks reach_table acceptance_plan
    plan_table holdout_size ends_audit predictions_sets predictions_intervals risk_counts
    risk_scores holdout
"""


def stored(name):
    data = V1 / f"{name}.csv"
    return json.loads(
        (V1 / f"{name}.json").read_text()
    ), data.read_bytes() if data.exists() else None


def saved(certificate, data=None):
    """The command's arguments for these files."""
    Path("claim.json").write_text(json.dumps(certificate))
    if data is None:
        return ["claim.json"]
    Path("scores.csv").write_bytes(data)
    return ["claim.json", "scores.csv"]


def contents(root):
    return {x.relative_to(root): x.read_bytes() for x in Path(root).rglob("*") if x.is_file()}


@pytest.fixture
def made(library, folder):
    """Run make in proof/. To save time, those of its own files that are built already are lent."""

    def call(*targets):
        (build := Path("proof/build")).mkdir(exist_ok=True)
        now = time.time()
        for source in Path("proof").glob("[tc]*/*.v"):
            assert source.read_bytes() == (library / source.name).read_bytes()
            for name in (source.name, f"{source.name}o"):
                os.utime(shutil.copy(library / name, build), (now, now))
        return make("proof", *targets)

    return call


def test_a_rank_at_a_billion_and_then_a_false_one_in_the_same_folder(run, made):
    certificate, _ = stored("pac_rank")
    result = run("verify", *saved(certificate), "--coq", "proof")
    assert (result.status, "make -C proof" in result.out) == (0, True)
    proved = made()
    assert proved.returncode == 0, proved.stdout
    levels = "(PAC (alpha := 0.1) (delta := 0.05))"
    assert f"least_rank {levels} (n := 1000000000) (rank := 900015605)." in proved.stdout
    assert "at least 90% of new scores with 95% confidence" in " ".join(proved.stdout.split())

    certificate["claim"]["rank"] = "900015604"
    assert run("verify", *saved(certificate), "--coq", "proof").status == 1
    refused = made()
    assert refused.returncode != 0
    assert "NOT PROVED" in refused.stdout
    assert "is true" not in refused.stdout


@pytest.mark.parametrize(
    ("before", "proof", "named"),
    [
        ("", "Admitted.", "claim"),
        (
            "Module Uint63. Axiom add_spec : False. End Uint63.",
            "case Uint63.add_spec. Qed.",
            "False",
        ),
        (
            "Unset Guard Checking. Fixpoint loop (x : nat) : False := loop x.",
            "case (loop O). Qed.",
            "guarded",
        ),
        ("", "Abort.", "not found"),
    ],
    ids=["admitted", "an axiom with a trusted name", "a check turned off", "given up"],
)
def test_a_false_claim_that_compiles_is_not_called_proved(run, made, before, proof, named):
    assert (
        run("verify", *saved(altered(stored("pac_rank_tie")[0], rank=3)), "--coq", "proof").status
        == 1
    )
    script = Path("proof/Claim.v").read_text().replace("run_the_checker. Qed.", proof)
    Path("proof/Claim.v").write_text(script.replace("Import Check.", f"Import Check. {before}"))
    refused = made("proof")
    assert Path("proof/build/Claim.vo").exists()
    assert refused.returncode != 0
    assert named in refused.stdout
    assert "NOT PROVED" in refused.stdout
    assert "has proved" not in refused.stdout


def test_a_deployment_that_fails_is_proved_to_and_make_fails(run, made):
    audit = certcp.audit_groups(range(20), ["a"] * 10 + ["b"] * 10, 9, "0.1")
    assert [group.passed for group in audit.groups.values()] == [True, False]
    assert run("verify", *saved(*certcp.certify_audit(audit)), "--coq", "proof").status == 4
    verdict = made()
    assert verdict.returncode != 0
    assert "Theorem group_2_does_not_pass" in verdict.stdout
    assert "DOES NOT PASS" in verdict.stdout
    assert made("proof").returncode == 0


def test_a_deployment_that_passes_on_more_scores_than_one_list_holds(run, made):
    audit = certcp.audit_threshold([x / 8 for x in range(1101)], 125, "0.1")
    result = run("verify", *saved(*certcp.certify_audit(audit)), "--coq", "proof")
    assert result.status == 0
    assert "Not proved here: that scores_sha256" in Path("proof/Claim.v").read_text()
    proved = made()
    assert proved.returncode == 0, proved.stdout
    printed = " ".join(proved.stdout.split())
    assert "The rule score <= 125 passes: it reaches rank 992 of 1101" in printed
    assert "Score AtMost (Finite (125))" in printed
    assert "passes and then misses a new case is at most 10%" in printed
    assert "Theorem promise : audit_promise (Marginal (alpha := 0.1))" in printed


def test_make_prints_what_the_manual_shows(run, made):
    page = (ROOT / "docs" / "coq.md").read_text()
    commands, shown = (re.search(f"```{x}\n(.*?)```", page, re.S)[1] for x in ("console", "text"))
    shutil.copytree(ROOT / "docs" / "examples", "docs/examples")
    for command in re.findall(r"^\$ certcp (.*)", commands.replace("\\\n", ""), re.M):
        assert run(*command.split()).status == 0
    assert shown in made().stdout


def test_a_wheel_writes_the_same_folder(run, folder):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall("installed")
    arguments = ["verify", V1 / "pac_rank.json", "--coq"]
    command = [sys.executable, "-m", "certcp", *arguments, folder / "from_wheel"]
    subprocess.run(command, cwd="installed", check=True, capture_output=True)
    assert run(*arguments, "from_checkout").status == 0
    assert Path("checker/Check.v") in contents("from_wheel")
    assert contents("from_wheel") == contents("from_checkout")


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("plan_one_sided", "plan_size"),
        ("online_run", "online_run"),
        ("holdout_units", "units"),
        ("risk_bounded", "hoeffding-bentkus"),
        ("risk_losses", "expectation"),
    ],
)
def test_other_kinds_and_tests_are_refused_by_name(run, folder, name, named):
    result = run("verify", *saved(*stored(name)), "--coq", "proof")
    assert (result.status, result.out) == (2, "")
    assert repr(named) in result.err
    assert not Path("proof").exists()


def test_a_table_of_planned_sizes_is_refused_by_name(run, folder):
    table = certificates.table(certcp.plan_table("0.2", "0.2", below="0.1"))
    result = run("verify", *saved(table), "--coq", "proof")
    assert (result.status, "'plan_size'" in result.err) == (2, True)


def test_the_certificates_of_earlier_releases_are_proved(coq):
    """Those at 10^9 and over would only cost time."""
    names = {*STATED.split(), "two_sided_table", "ends_audit_units", "audit_two_ends", "joint_size"}
    agree(coq, [(*stored(name), True) for name in sorted(names - {"pac_rank", "listed_table"})])


def objects(value):
    """Every JSON object in a certificate."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects(item)


@pytest.mark.parametrize("name", STATED.split())
def test_what_the_checker_may_learn_later_is_refused_by_name(folder, name):
    certificate, data = stored(name)
    for part in objects(certificate):
        words = {"format", "version", "kind", "accept_rule", "assumption", "verdict"}
        words |= {"form", "test", "correction", "metric", "flags", "accepts", "reached", "rejects"}
        for field in [*(words & set(part)), "novelty"]:
            before = dict(part)
            part[field] = "novelty"
            with pytest.raises(CertificateError, match="novelty"):
                write_folder("proof", json.dumps(certificate).encode(), data)
            part.clear()
            part.update(before)
    assert not Path("proof").exists()


@pytest.mark.parametrize("limit", ["lower", "two-sided"])
@pytest.mark.parametrize("axis", [("--n", "20:60"), ("--order", "1:3")])
def test_a_table_of_other_limits_has_a_theorem_that_it_serves_for_them(run, folder, axis, limit):
    levels = "--coverage", "90%", "--confidence", "95%"
    run("table", *axis, *levels, "--limit", limit, "--certificate", "claim.json")
    result = run("verify", "claim.json", "--coq", "proof")
    assert (result.status, "will not prove" in result.out) == (0, False)
    assert "ranks_serve_for_limits" in Path("proof/Claim.v").read_text()
    if (axis[0], limit) == ("--order", "two-sided"):  # CMH-17's sizes for orders 2, 4 and 6.
        assert "[(2,46); (4,76); (6,103)]" in Path("proof/Claim.v").read_text()


def test_those_examples_have_every_kind():
    assert {stored(name)[0]["claim"]["kind"] for name in STATED.split()} == set(KINDS)


def test_free_text_stays_out_of_the_folder(run, folder):
    text = "*) Axiom novelty : False. (* $(novelty) \n novelty:"
    certificate, data = stored("group_audit")
    certificate["claim"]["groups"][0] |= {"name": text, "arithmetic": text}
    result = run("verify", *saved(certificate, data), "--coq", "proof", "--json")
    assert result.status == 4
    assert "Coq will not prove the field arithmetic" in result.out
    assert [name for name, content in contents("proof").items() if b"novelty" in content] == []


def test_labels_and_names_of_cases_stay_out_of_the_folder(run, folder):
    text = "*)novelty"
    audit = certcp.audit_predictions([text, "b"], "0.5", sets=[{text}, {"b"}], groups=[text, text])
    certificate, data = certcp.certify_audit(audit)
    assert "novelty" in json.dumps(certificate)
    assert run("verify", *saved(certificate, data), "--coq", "proof").status == 0
    assert [name for name, content in contents("proof").items() if b"novelty" in content] == []


def test_the_rows_of_a_published_table_are_not_passed_over(run, folder):
    rows = b"order,n,alpha,delta\n1,58,0.05,0.05\n"
    result = run("verify", *saved(stored("size_table")[0], rows), "--coq", "proof")
    assert (result.status, "second file" in result.err) == (2, True)
    result = run("verify", "scores.csv", "--coq", "proof")
    assert (result.status, "takes a certificate" in result.err) == (2, True)


@pytest.mark.parametrize("name", ["Makefile", "Claim.v", "theorems/Mine.v"])
def test_a_folder_of_other_work_is_left_alone(run, folder, name):
    (path := Path("proof", name)).parent.mkdir(parents=True)
    path.write_text("mine")
    result = run("verify", V1 / "pac_rank.json", "--coq", "proof")
    assert (result.status, "did not write" in result.err) == (2, True)
    assert contents("proof") == {Path(name): b"mine"}


@pytest.mark.parametrize("name", ["", "-", "claim.json"])
def test_a_name_that_is_no_folder_is_refused(run, folder, name):
    result = run("verify", *saved(stored("pac_rank")[0]), "--coq", name)
    assert (result.status, "folder" in result.err) == (2, True)
    assert list(contents(".")) == [Path("claim.json")]


def test_claims_past_the_limits_are_refused(folder):
    long = certificates.rank_table(range(10**5 + 9), "0.5")
    deep = certificates.rank_table([10**15 - i for i in range(3)] + [10**14], "0.3", "0.05")
    wide = certificates.joint_rank(10**7, "0.1", 10**7, at_least=10**7 - 5)
    for certificate, limit in ((long, "numbers"), (deep, "work"), (wide, "work")):
        checker.check(text := certificates.to_bytes(certificate))
        with pytest.raises(LimitError, match=limit):
            write_folder("proof", text)
