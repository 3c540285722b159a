"""The commands rank, size and table, and what every command does with bad input."""

import json
import subprocess
import sys
from fractions import Fraction

import pytest

from tests import oracles


def test_rank_as_json(run):
    record = json.loads(
        run("rank", "--n", 200, "--coverage", "90%", "--delta", "1/20", "--json").out
    )
    k = oracles.rank(200, Fraction(1, 10), Fraction(1, 20))
    assert (record["rank"], record["alpha"], record["assumption"]) == (k, "0.1", "i.i.d.")
    assert 0 <= Fraction(record["failure_upper"]) - oracles.tail(200, k, Fraction(9, 10)) < 1e-12


def test_too_few_scores_gives_the_right_advice(run):
    result = run("rank", "--n", 5, "--alpha", 0.05, "--verbose")
    assert result.status == 0
    for words in (
        "cannot have a finite threshold",
        "at least 19 scores",
        "score <= threshold",
        "exchangeable",
    ):
        assert words in result.out


def test_a_marginal_rank_of_any_length(run):
    assert f"the 9{'0' * 4498}1st" in run("rank", "--n", "1e4500", "--alpha", 0.1).out


def test_a_confidence_given_as_delta_is_questioned(run):
    assert "pass --delta 0.05" in run("rank", "--n", 99, "--alpha", 0.1, "--delta", 0.95).out


def test_sizes_and_plans(run):
    assert json.loads(run("size", "--alpha", 0.2, "--order", 2, "--json").out)["n"] == 9
    plan = json.loads(run("size", "--alpha", 0.1, "--delta", 0.05, "--below", 0.02, "--json").out)
    assert (plan["first"], plan["stable"]) == (558, 650)


def test_a_table_on_a_pipe_is_csv(run):
    lines = run("table", "--n", "9:29:10,5", "--alpha", "0.1,0.5").out.split()
    assert lines[:5] == ["n,alpha,rank", "9,0.1,9", "19,0.1,18", "29,0.1,27", "5,0.1,6"]
    assert len(lines) == 9


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("rank --n 9 --alpha 95", "alpha='95'"),
        ("rank --n 9 --alpha nan", "alpha='nan'"),
        ("rank --n 9 --alpha 1e-999999999", "1e-999999999"),
        ("rank --n 9.5 --alpha 0.1", "n='9.5'"),
        ("rank --n -9 --alpha 0.1", "n='-9'"),
        ("rank --n 1e16 --alpha 0.1 --delta 0.1", "10^15"),
        ("rank --n 9 --alpha 0.1 --coverage 0.9", "--coverage"),
        ("rank --alpha 0.1", "--n"),
        ("size --alpha 0.1 --order 0", "order='0'"),
        ("size --alpha 0.1 --below 0.1", "--delta"),
        ("table --n 9:1 --alpha 0.1 -o old.csv", "backwards"),
        ("table --n 1,000 --alpha 0.1 -o old.csv", "thousands"),
        ("table --n 1:1e9 --alpha 0.1 -o old.csv", "10^8"),
        ("table --n 1:9 --alpha 0.1,2 -o old.csv", "alpha='2'"),
        ("table --n 1:9 --alpha 0.1 -o absent/t.csv", "absent/t.csv"),
        ("audit absent.csv --alpha 0.1", "absent.csv"),
        ("audit old.csv --alpha 0.1 --html old.csv", "old.csv"),
        ("nonsense", "nonsense"),
    ],
)
def test_bad_input(run, tmp_path, monkeypatch, command, named):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_text("1\n")
    status, out, err = run(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["1\n"]


def test_a_rank_loads_no_heavy_library():
    program = (
        "import sys, certcp, certcp.cli; certcp.rank(9, 0.1, 0.5);"
        "certcp.cli.main('rank --n 99 --alpha 0.1 --delta 0.1'.split());"
        "print(sorted({'numpy', 'polars', 'sympy', 'mpmath', 'hypothesis'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).endswith("[]\n")


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "certcp", "table", "--n", "1:3000000", "--alpha", "0.1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"n,alpha,rank\n"
        process.stdout.close()
        assert process.stderr.read() == b""
