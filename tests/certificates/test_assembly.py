"""The checker's parts, joined whole or for one claim."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from certcp import checker
from tests.certificates.examples import FIXTURES

STORED = sorted((FIXTURES / "v1").glob("*.json"))


def test_the_shipped_checker_is_its_parts(run):
    """If this fails, run `certcp checker -o certcp/checker.py`."""
    assert run("checker").out == Path(checker.__file__).read_text("utf-8")


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_the_checker_for_one_claim_checks_it_alone(run, folder, path):
    assert run("checker", path, "-o", "alone.py").status == 0
    files = [path, *(x for x in [path.with_suffix(".csv")] if x.exists())]
    done = subprocess.run(
        [sys.executable, "-I", "-S", "alone.py", *files], capture_output=True, text=True
    )
    whole = run("verify", *files, "--json")
    printed = [x for x in done.stdout.splitlines() if x not in ("", "The exact statement:")]
    assert (done.returncode, printed) == (whole.status, json.loads(whole.out)["words"])


def test_the_checker_for_a_rank_is_short_and_knows_no_other_kind(run, folder):
    stored = FIXTURES / "v1" / "pac_rank_tie.json"
    run("checker", stored, "-o", "alone.py")
    source = Path("alone.py").read_text()
    assert len(source.splitlines()) <= 600
    assert [name for name in ("class Plan", "class TableRule", "def walk") if name in source] == []
    Path("false.json").write_text(stored.read_text().replace("0.4096", "0.4095"))
    for claim, status in (("false.json", 1), (FIXTURES / "v1" / "pac_table.json", 2)):
        assert subprocess.run([sys.executable, "-I", "-S", "alone.py", claim]).returncode == status


@pytest.mark.parametrize("text", ["n,rank", "[]", json.dumps({"claim": {"kind": "later"}})])
def test_what_is_no_known_certificate_gets_no_checker(run, folder, text):
    Path("c.json").write_text(text)
    assert run("checker", "c.json", "-o", "alone.py").status == 2
    assert not Path("alone.py").exists()
