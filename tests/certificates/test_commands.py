"""--certificate on each command, and `certcp verify` on what it writes."""

import json
import subprocess
import sys

import pytest

import certcp
from certcp.certificates.writer import write_certificate


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("rank --n 100 --coverage 90%", "Rank 91 of n = 100"),
        ("rank --n 100 --alpha 0.1 --delta 0.05 --json", "Rank 96 of n = 100"),
        ("rank --n 0 --alpha 0.1", "No finite rank exists"),
        ("rank --n 28 --alpha 0.1 --delta 0.05", "No finite rank exists"),
        ("size --alpha 0.05 --delta 0.05 --order 2", "Among n = 93 scores"),
        ("size --alpha 0.1 --delta 0.05 --below 0.02", "first met at n = 558, and n = 650"),
        ("table --n 1:5 --alpha 0.01 --delta 0.05", "every n from 1 to 5"),
        ("table --n 10,5000 --alpha 0.1 --with-failure --pivot", "each listed n from 10 to 5000"),
        ("table --order 1:3 --alpha 0.1,0.05", "each listed order from 1 to 3"),
    ],
)
def test_a_command_says_the_same_and_its_certificate_holds(run, command, words):
    assert run(*command.split(), "--certificate", "c.json") == run(*command.split())
    result = run("verify", "c.json", "--verbose")
    assert (result.status, result.err) == (0, "")
    assert words in " ".join(result.out.split())


def test_the_three_statuses(run, tmp_path):
    path = tmp_path / "claim"
    write_certificate(certcp.certificates.rank(100, 0.1, 0.05), path)
    assert json.loads(run("verify", path, "--json").out)["claim"]["rank"] == "96"
    assert run("verify", path, "--alpha", "0.05").status == 2
    path.write_text(path.read_text().replace('"96"', '"97"'))
    result = run("verify", path)
    assert result.status == 1
    assert "claim is false: rank 97 of n = 100 is not minimal" in result.out
    assert json.loads(run("verify", path, "--json").out)["verdict"] == "invalid"
    path.write_text(path.read_text()[:50])
    assert run("verify", path)[:2] == run("verify", "absent.json")[:2] == (2, "")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--n 1:100000000 -o t.csv --certificate c.json", "limit"),
        ("--n 1:9 -o t.csv --certificate absent/c.json", "cannot write"),
        ("--n 1:9 -o absent/t.csv --certificate c.json", "cannot write"),
        ("--n 1:9 -o t.csv --certificate ./t.csv", "a file of its own"),
        ("--n 1:9 -o t.csv --certificate -", "a file of its own"),
    ],
)
def test_a_refusal_touches_no_file(run, tmp_path, options, words):
    before = {"t.csv": "table", "c.json": "certificate"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    result = run("table", "--alpha", "0.1", *options.split())
    assert (result.status, result.out) == (2, "")
    assert words in result.err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


def test_certificate_code_loads_only_when_it_is_asked_for():
    script = """
import sys
from certcp.cli import main
main(["rank", "--n", "9", "--alpha", "0.1"])
assert not {"certcp.checker", "numpy", "polars", "sympy"} & set(sys.modules)
main(["rank", "--n", "9", "--alpha", "0.1", "--certificate", "c.json"])
assert "certcp.checker" in sys.modules and not {"numpy", "polars"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    "grid", ["--n 0:40 --delta 0.3", "--n 5,9,4000,9000", "--order 1,2,7 --delta 0.1,0.2"]
)
def test_a_published_table_is_tied_to_its_certificate(run, tmp_path, grid):
    table, claim = tmp_path / "t.csv", tmp_path / "t.json"
    run("table", *grid.split(), "--alpha", "0.1,1/3", "-o", table, "--certificate", claim)
    assert run("verify", claim, table).status == 0
    header, *rows = table.read_text().split()
    for row in rows[::3]:
        start, _, answer = row.rpartition(",")
        table.write_text(f"{header}\n{start},{int(answer) + 1}\n")
        assert run("verify", claim, table).status == 1
    table.write_text(f"{header}\n{rows[0].replace('0.1', '0.11', 1)}\n")
    assert run("verify", claim, table).status == 2
