"""Reports and printed tables answer in the words of the question."""

import re

import pytest

SHORTHAND = r"alpha|delta|\b[nk] =|\d/\d|[<>]="
CONFORMAL = r"(?i)cover|calibrat|score|threshold"
QUESTIONS = [
    "rank --n 1105 {}",
    "rank --n 5 {}",
    "rank --n 100 {} --limit lower",
    "rank --n 5 {} --sides 2",
    "size {}",
    "size {} --order 2 --sides 2",
    "size {} --below 2% --above 2%",
    "plan {} --good 3% --beta 5%",
    "study {} --drop 5% --n 1000",
    "budget {} --shares 3,1 --order 2",
]
TABLES = [
    "--n 5,100 {} --with-confidence",
    "--n 5,100 {} --answer failures",
    "--n 5,100 {} --answer order",
    "--n 5,100 {} --sides 2",
    "{} --failures 0:2",
    "{} --order 1:2 --limit lower",
    "{} --good 3% --beta 5%",
    "{} --within 5%",
]


def levels(word):
    return f"--{word} 90% --confidence 95%"


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_report_keeps_to_the_words_that_were_typed(run, question):
    short = run(*question.format(levels("coverage")).split()).out
    assert "90%" in short.splitlines()[0]
    assert not re.search(SHORTHAND, short), short
    whole = run(*question.format(levels("reliability")).split(), "--verbose").out
    assert "90%" in whole.splitlines()[0]
    assert not re.search(CONFORMAL, whole), whole


@pytest.mark.parametrize("word", ["coverage", "reliability"])
@pytest.mark.parametrize("table", TABLES)
def test_so_do_a_printed_table_and_its_check(run, tmp_path, monkeypatch, table, word):
    monkeypatch.chdir(tmp_path)
    assert run("table", *table.format(levels(word)).split(), "-o", "t.md").status == 0
    check = run("verify", "t.md", *(["--limit", "lower"] if "lower" in table else []))
    assert check.status == 0, check
    text = (tmp_path / "t.md").read_text() + check.out
    assert not re.search(SHORTHAND, text), text
    assert word == "coverage" or not re.search(CONFORMAL, text), text


def test_a_count_of_failures_without_a_confidence_is_not_called_a_test(run):
    """At 90% on average, 9 units and no failure would pass a product of 80% once in 8 times."""
    for command in ("size", "table --format markdown"):
        out = run(*command.split(), "--coverage", "90%", "--failures", 0).out
        assert "on average" in out
        assert not re.search(r"(?i)\b(test|pass|show)", out), out
