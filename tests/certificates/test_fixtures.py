"""Stored certificates open in this release, and in the checker when it is copied out alone."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import certcp
from certcp import certificates, checker
from tests.certificates.examples import EXAMPLES, FIXTURES


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*/*.json")), ids=lambda path: path.stem)
def test_a_stored_certificate_is_accepted(path):
    data = path.with_suffix(".csv")
    assert (
        certcp.verify(path, data if data.exists() else None)
        == json.loads(path.read_bytes())["claim"]
    )


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_same_input_gives_the_stored_bytes(name):
    stored = (FIXTURES / "v1" / f"{name}.json").read_bytes()
    made = EXAMPLES[name]()
    assert certificates.to_bytes(made[0] if isinstance(made, tuple) else made) == stored


def test_the_spelling_of_the_input_does_not_matter():
    assert certificates.rank("1e3", 1 - 0.9, "5%") == certificates.rank(1000, "1/10", 0.05)
    assert certificates.rank_table([12, 10, 11, 10], 0.1) == certificates.rank_table(
        range(12, 9, -1), "10%"
    )


def test_every_kind_has_a_stored_certificate():
    stored = {json.loads(x.read_bytes())["claim"]["kind"] for x in FIXTURES.glob("*/*.json")}
    assert stored == set(checker.KINDS)


def test_the_checker_imports_only_the_standard_library_and_asserts_nothing():
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text("utf-8"))))
    modules = [x.name for node in nodes if isinstance(node, ast.Import) for x in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {name.partition(".")[0] for name in modules} <= sys.stdlib_module_names
    assert not any(isinstance(node, ast.Assert) for node in nodes)


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ("", "", 0, "Rank 4 of n = 4 scores covers"),
        ("0.4096", "0.4095", 1, "rank 4 of n = 4 is not sufficient"),
        ("}", "", 2, "cut short"),
    ],
)
def test_the_checker_runs_alone(tmp_path, old, new, status, words):
    shutil.copy(checker.__file__, tmp_path)
    text = (FIXTURES / "v1" / "pac_rank_tie.json").read_text()
    (tmp_path / "claim.json").write_text(text.replace(old, new))
    command = [sys.executable, "-I", "-S", "checker.py", "claim.json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == status
    assert words in result.stdout + result.stderr


def test_a_closed_pipe_gives_no_traceback_and_is_not_taken_for_a_false_claim():
    reader, writer = os.pipe()
    os.close(reader)
    command = [
        sys.executable,
        "-I",
        "-S",
        "-u",
        checker.__file__,
        FIXTURES / "v1/pac_rank_tie.json",
    ]
    with os.fdopen(writer) as closed:
        result = subprocess.run(command, stdout=closed, stderr=subprocess.PIPE, check=False)
    assert result.returncode != 1
    assert not result.stderr
