"""Tables as handbooks print them. The sizes are those of Wilks's tables and of CMH-17."""

import io
import json
import sys
from pathlib import Path

import pytest
import xlsxwriter

import certcp

pytestmark = pytest.mark.usefixtures("folder")

BASIS = "n,rank\n29,1\n46,2\n61,3\n"
PAIRS = "n,lower_rank,upper_rank\n100,2,99\n200,5,196\n"
B_LEVELS = "--coverage 90% --confidence 95%"
GRID = "failures,90%,95%,99%\n0,29,59,299\n1,46,93,473\n"
LATEX = r"""\documentclass{article}\begin{document}
\begin{table}\caption{Runs at 95\% confidence} % Not 99\% confidence.
\begin{tabular}{@{}l*{2}{r}@{}}\toprule
\multirow{2}{*}{\textbf{Order}} & \multicolumn{2}{c}{Coverage (\%)} \\ \cmidrule(lr){2-3}
 & 90 & 95 \\ \midrule
1 & 29 & $59$ \\
% 7 & 1 & 1 \\
2 & 46 & 93 \\ \bottomrule
\end{tabular}\end{table}\end{document}
"""
LONG = r"\begin{longtable}{rr} order & n \\ \endhead %s 1 & 29 \\ \end{longtable}"


@pytest.fixture
def verify(run):
    def call(text, options=""):
        Path("table").write_text(text, "utf-8")
        return run("verify", "table", *options.split())

    return call


@pytest.mark.parametrize(
    ("text", "options", "cells"),
    [
        ("n,rank\n29,1\n46,2\n89,5\n", f"{B_LEVELS} --limit lower", 3),
        ("Failures,Reliability,Confidence,Sample size\n0,95%,95%,59\n1,95%,95%,93\n", "", 2),
        (
            "Failures;Reliability (%);Confidence level [%];Sample size (n)\n"
            "0;99,9;95;2995\n1;95;95;93\n",
            "",
            2,
        ),
        ("number of failures,reliability,confidence,n\n1,95,95,93\n", "", 1),
        ("order,coverage (%),confidence (%),n\n2,0.95,0.95,93\n", "", 1),
        ("order,alpha (%),delta %,n\n1,0.5,5,598\n2,5,5%,93\n", "", 2),
        (
            "n,confidence achieved (%),order\n59,95.15,1\n93,95.00,2\n",
            "--coverage 95% --confidence 95%",
            2,
        ),
        (GRID, "--confidence 95%", 6),
        (GRID.replace("%", ""), "--confidence 95% --across reliability", 6),
        ("failures,0.1,0.05\n0,29,59\n1,46,93\n", "--delta 0.05", 4),
        ("reliability,90%,95%,99%\n90%,38,46,64\n95%,77,93,130\n", "--failures 1", 6),
        ("reliability \\ confidence,90,95\n90,38,46\n95,77,93\n", "--failures 1", 4),
        ("reliability,0,1,2\n95%,59,93,124\n", "--confidence 95% --across failures", 3),
        ("reliability,0 failures,1 failure\n95%,59,93\n", "--confidence 95%", 2),
        ("coverage,confidence,one-sided,two-sided\n0.95,0.95,59,93\n", "", 2),
        ("order,90% confidence,95% confidence\n1,45,59\n2,77,93\n", "--coverage 95%", 4),
        (
            "Table 4\n\n,Confidence 90%,,Confidence 95%,\n,Reliability,,Reliability,\n"
            "Failures,90%,95%,90%,95%\n1,38,77,46,93\n",
            "",
            4,
        ),
        ("Failures,Confidence,\n,90%,95%\n0,45,59\n1,77,93\n", "--reliability 95%", 4),
        ("confidence,failures,n\n90%,0,45\n,1,77\n95%,0,59\n,1,93\n", "--reliability 95%", 4),
        ("order,n,,order,n\n1,59,,3,124\n2,93,,,\n", "--coverage 95% --confidence 95%", 3),
        ("n,90%,95%\n19,18,19\n99,90,95\n96,88,93\n", "", 6),
        ('n,ranks\n46,"(1, 46)"\n30,-\n96,1-93\n', B_LEVELS, 3),
        (LATEX, "--confidence 95%", 4),
        ('order,coverage,n\n1,99.9%,"2,995"\n2,95%,93\n', "--confidence 95%", 2),
        (",Coverage,\nn,90%,95%\n5,,\n96,88,93\n", "", 4),
        (
            "No. of failures,Reliability,Minimum size\n0,90%,29\n,95%,59\n1,90%,46\n,95%,93\n",
            "--confidence 95%",
            4,
        ),
        (f"{GRID}\nNote: at 95% confidence, as in the handbook\n", "--confidence 95%", 6),
        (
            "```\n| **order** | `n` |\n|---|---|\n| 2 | **93** |\n```\n\nSource: Wilks\n",
            "--coverage 95% --confidence 95%",
            1,
        ),
    ],
)
def test_a_printed_table_passes_as_it_stands_and_fails_with_one_cell_lower(
    verify, text, options, cells
):
    result = verify(text, f"{options} --json")
    assert result.err == ""
    record = json.loads(result.out)
    assert (record["verdict"], record["cells"]) == ("valid", cells)
    spoilt = "92".join(text.rsplit("93", 1)).replace("89,5", "88,5")
    assert len(json.loads(verify(spoilt, f"{options} --json").out)["unsafe"]) == 1


def test_lower_limits_are_named_but_not_passed(verify):
    result = verify(BASIS, B_LEVELS)
    assert result.status == 1
    assert "right as lower limits" in result.out
    assert "--limit lower" in result.out
    lower = verify(BASIS, f"{B_LEVELS} --limit lower")
    assert (lower.status, "lower limits" in lower.out) == (0, True)
    assert "3 should be 2" in verify(BASIS.replace("61", "60"), f"{B_LEVELS} --limit lower").out


def test_pairs_of_ranks(verify):
    record = json.loads(verify(PAIRS, "--alpha 0.1 --delta 0.01 --json").out)
    assert (record["verdict"], record["unsafe"], record["limits"]) == (
        "conservative",
        [],
        ["two-sided"],
    )
    assert [(x["n"], x["given"], x["right"]) for x in record["conservative"]] == [(200, 191, 190)]


@pytest.mark.parametrize(
    ("text", "options", "status", "words"),
    [
        ("n,rank\n100,95\n200,187\n", B_LEVELS, 1, "counted from 0"),
        ("n,rank\n100,91\n200,181\n", B_LEVELS, 1, "on average"),
        ("n,rank\n29,0\n46,1\n", B_LEVELS, 1, "as failures allowed"),
        ("n,rank\n29,29\n46,45\n", f"{B_LEVELS} --limit lower", 1, "as upper limits"),
        ("order,n\n2,46\n3,61\n", f"{B_LEVELS} --sides 2", 1, "both sides together"),
        ("failures,n\n1,29\n2,46\n", B_LEVELS, 1, "one failure fewer"),
        ("order,n\n1,59\n", "--coverage 99% --confidence 95%", 1, "should be 299"),
        ("order,n\n1,90\n", "--coverage 99% --confidence 95%", 1, "exchanged"),
        ("order,n\n1,46\n2,76\n", B_LEVELS, 0, "right as two-sided"),
        ("n,order\n30,1\n50,2\n", f"{B_LEVELS} --minimal", 1, "max_order"),
        (
            "n,order\n30,1\n50,2\n",
            f"{B_LEVELS} --minimal --column max_order=order",
            0,
            "VALID",
        ),
        # 0.05 ** (1 / 10) is 0.741134, and 0.05 ** (1 / 20) is 0.860892.
        ("n,confidence=95%\n10,74.11%\n20,86.08%\n", "", 0, "VALID"),
        ("n,confidence=95%\n10,74.11%\n20,86.09%\n", "", 3, "86.09% should be 86.08%"),
        ("n,confidence=95%\n10,74.12%\n20,86.08%\n", "", 1, "74.12% should be 74.11%"),
        (
            "n,95%\n10,74.0\n20,86.0\n",
            "--across confidence --cells coverage_reached",
            0,
            "74% should be 74.1%",
        ),
        ("n,90%,95%\n10,79.4,74.1\n59,96.1,95.0\n", "--across confidence", 0, "VALID"),
        ("n,90%,95%\n10,.651,.401\n", "--across coverage", 0, "VALID"),
        ("n,rank\n29,1\n30,\n", f"{B_LEVELS} --limit lower", 0, "none should be 1"),
        ("n,rank\n46,2\n28,\n", f"{B_LEVELS} --limit lower", 0, "VALID"),
        (GRID, "--across coverage", 0, "coverage on average"),
        ("n,reliability reached\n20,0.86089165933\n", "--confidence 95%", 0, "VALID"),
        ("n,reliability reached\n20,0.8608916593317348\n", "--confidence 95%", 3, "rounded up"),
        ("n,failures,good,beta\n1036,40,0.03,0.05\n", "--alpha 5% --delta 5%", 0, "VALID"),
        (
            "n,failures,good,beta\n1036,41,0.03,0.05\n",
            "--alpha 5% --delta 5%",
            1,
            "be 1036 with 40",
        ),
        ("n,failures,good,beta\n1200,40,0.03,0.05\n", "--alpha 5% --delta 5%", 1, "not safe"),
        ("n,failures,good,beta\n2000,80,0.03,0.05\n", "--alpha 5% --delta 5%", 0, "CONSERVATIVE"),
        ("below,first\n0.02,559\n", "--alpha 0.1 --delta 0.05", 1, "should be 558"),
        ("below,stable\n0.02,558\n", "--alpha 0.1 --delta 0.05", 1, "should be 650"),
        ("within,first\n0.1,22\n0.05,102\n", "--alpha 0.1 --delta 0.1", 0, "22 should be 11"),
    ],
)
def test_what_is_said_of_a_table_that_is_not_right_as_read(verify, text, options, status, words):
    result = verify(text, options)
    assert (result.status, words in " ".join(result.out.split())) == (status, True), result


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (GRID, "", "--across"),
        ("order,coverage (%),n\n1,95,19\n2,n/a,39\n", "", "coverage='n/a' is not"),
        (GRID, B_LEVELS, "--across"),
        (GRID, f"{B_LEVELS} --across confidence", "given twice"),
        (GRID.replace("%", ""), "--confidence 95%", "--across"),
        ("order,0.1,0.9\n1,29,29\n", "--confidence 95%", "--across"),
        (GRID, "--confidence 95% --sides 2", "no count of failures"),
        (BASIS, f"{B_LEVELS} --across coverage", "no bare headings"),
        (BASIS, f"{B_LEVELS} --cells rank", "no use"),
        (BASIS, f"{B_LEVELS} --sides 2", "lower_rank and upper_rank"),
        (PAIRS, f"{B_LEVELS} --limit lower", "gives two-sided limits"),
        ("order_each_side,n\n1,29\n", f"{B_LEVELS} --sides 1", "both one-sided and two-sided"),
        ("order,coverage (%),n\n1,0.9,9\n1,95,19\n", "", "must lie strictly"),
        ("order,alpha,n\n1,5,19\n", "", "must lie strictly"),
        (
            "confidence,failures,n\n90%,0,45\n,1,77\n,2,105\n95%,0,59\n",
            "--alpha 0.05",
            "not a number",
        ),
        (
            ",,Confidence 90%,,Confidence 99%\nreliability,0,1,0,1\n95%,59,93,90,130\n",
            "--across failures",
            "columns named",
        ),
        ("order,n,achieved confidence\n1,29,0.99\n", B_LEVELS, "not the confidence"),
        ("n,coverage_reached\n29,0.9\n", B_LEVELS, "no alpha"),
        ("n,good,beta\n1036,0.03,0.05\n", "--alpha 0.05 --delta 0.05", "plans need"),
        (GRID.replace("failures", ""), "--confidence 95%", "no line of column names"),
        ("n,rank\n29,29\n30,\n", B_LEVELS, "line 3: 'rank' is empty"),
        ("n,rank\n46,2\n45,\n", f"{B_LEVELS} --limit lower", "repeats the cell above"),
        ("n,rank\n29,29\n500 and over,n-3\n", B_LEVELS, "line 3"),
        ("n,rank\n29,29\nall the rest,n-3\n", B_LEVELS, "line 3"),
        (LATEX + r"$\begin{array}{rr}3 & 1\end{array}$", "--confidence 95%", "rows outside"),
        (LONG % r"3 & 1 \\ \endlastfoot", B_LEVELS, "a foot has 3"),
        (LATEX.replace("$59$", r"5\phantom{9}"), "--confidence 95%", "line 6"),
        (LATEX.replace(r"\end{tabular}", ""), "--confidence 95%", "does not end"),
    ],
)
def test_a_table_that_leaves_its_question_open_is_refused(verify, text, options, words):
    result = verify(text, options)
    assert (result.status, result.out, words in result.err) == (2, "", True), result


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("failures,reliability,n\n0,95%,45\n", "", "no confidence"),
        ("Two-sided limits\norder,n\n1,29\n", B_LEVELS, "--limit two-sided"),
        ("Lower limits\nn,rank\n29,29\n", B_LEVELS, "--limit lower"),
        ("Sizes for 2 failures\nreliability,n\n90%,29\n", "--confidence 95%", "'2 failures'"),
        ("99% reliability\nfailures,n\n0,29\n", B_LEVELS, "'99% reliability'"),
        ("B-basis\norder,n\n1,9\n", "--coverage 90%", "speaks of a confidence"),
        (GRID.replace("473", "373"), "--across coverage", "those for 95%"),
        ("B-basis\nn,rank\n29,29\n", B_LEVELS, "--limit lower"),
        ("Upper limits\nn,rank\n29,1\n", f"{B_LEVELS} --limit lower", "--limit upper"),
        (f"Equal-tailed limits\n{PAIRS}", "--alpha 0.1 --delta 0.01", "each tail"),
        ("Ranks at 90% CL\nn,rank\n9,9\n", "--coverage 90%", "speaks of a confidence"),
        (LONG % r"\multicolumn{2}{l}{Two-sided} \\ \endfoot", B_LEVELS, "--limit two-sided"),
        (LATEX, "--confidence 90%", "title says '95% confidence'"),
    ],
)
def test_a_table_that_may_answer_another_question_is_in_doubt(verify, text, options, words):
    result = verify(text, options)
    assert (result.status, words in " ".join(result.out.split())) == (3, True), result


def with_words(words):
    """The size for 90% at 95% confidence, with these words wherever a file may have them."""
    table, latex = "order,n\n1,29\n", words.replace("%", r"\%")
    yield f'"{words}"\n\n{table}'
    yield f"| order | n |\n|---|---|\n| 1 | 29 |\n\nNote: {words}\n"
    yield rf"\section{{{latex}}} \resizebox{{0.8\textwidth}}{{!}}{{{LONG % ''}}}"


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("Two\N{EN DASH}sided limits", "One\N{EN DASH}sided limits"),
        ("two_tailed", "single-tailed"),
        ("Tolerance intervals", "One-sided tolerance intervals"),
        ("With one failure allowed", "With zero failures allowed"),
        ("Failures allowed: 2", "Table 2 Failures and sizes"),
        ("Plans with c = 1", "Plans with c = 0"),
        ("Second-order Wilks", "First-order Wilks, 2nd edition"),
        ("Wilks, r = 2", "Wilks, r = 1"),
        ("Reliability 95%, confidence 90%", "Reliability 90%, confidence 95%"),
        ("Reliability 95% confidence 90%", "90% reliability 95% confidence"),
        ("Confidence level 90", "Confidence level 95"),
        ("Ninety-nine per cent confidence", "Ninety-five per cent confidence"),
        ("Sizes for 99/95", "Sizes for 90/95, as of 1/2/2020"),
        ("R = 0.99, C = 0.95", "R = 0.9, C = 0.95, in section 8.5.12"),
        ("A-basis sizes", "B-basis sizes"),
    ],
)
def test_words_around_a_table_must_be_about_the_question_that_was_checked(verify, wrong, right):
    for text in with_words(wrong):
        result = verify(text, B_LEVELS)
        assert (result.status, "Its title" in result.out) == (3, True), text
        assert verify(text, f"{B_LEVELS} --ignore title").status == 0, text
    for text in with_words(right):
        assert verify(text, B_LEVELS).status == 0, text


@pytest.mark.parametrize(
    ("made", "rows", "status"),
    [
        ("--n 46 --limit lower", "n,rank,alpha,delta\n46,2,0.1,0.05\n", 0),
        ("--n 46 --limit lower", "n,rank,alpha,delta\n46,45,0.1,0.05\n", 1),
        ("--order 1:3 --sides 2", "order,n,alpha,delta\n2,76,0.1,0.05\n", 0),
        ("--order 1:3 --sides 2", "order,n,alpha,delta\n2,46,0.1,0.05\n", 1),
        ("--order 1:3", "order,n,alpha,delta,sides\n2,46,0.1,0.05,2\n", 2),
    ],
)
def test_a_table_is_read_for_the_limits_of_its_certificate(run, made, rows, status):
    run("table", *f"{made} {B_LEVELS} --certificate claim.json".split())
    Path("rows.csv").write_text(rows)
    assert run("verify", "claim.json", "rows.csv").status == status


def test_headings_in_several_rows_come_through_a_pipe(run, monkeypatch):
    text = b"Failures,Confidence,\n,90%,95%\n0,45,59\n1,77,93\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    result = run("verify", "-", "--reliability", "95%")
    assert (result.status, "standard input" in result.out) == (0, True)


def test_from_python():
    grid = {"failures": [0, 1], "90": [29, 46], "95": [59, 92]}
    check = certcp.verify_table(grid, delta=0.05, across="reliability")
    assert [(x.column, x.at, x.given, x.right) for x in check.unsafe] == [("95", 2, 92, 93)]
    basis = {"n": [29, 46], "rank": [1, 2]}
    assert certcp.verify_table(basis, 0.1, 0.05, limit="lower")
    assert "lower limits" in certcp.verify_table(basis, 0.1, 0.05).conventions[0]
    for wrong in ({"limit": "both"}, {"across": "n"}, {"cells": "alpha"}):
        with pytest.raises(certcp.InputError, match="unknown"):
            certcp.verify_table(basis, 0.1, **wrong)


@pytest.mark.parametrize(("rank", "status"), [(96, 0), (91, 1)])
def test_a_rank_that_spans_columns_is_judged_in_each(run, rank, status):
    """At n = 100, 90% needs rank 91, and 95% needs 96."""
    heads = ["n", "alpha=0.1", "alpha=0.05"]
    Path("t.tex").write_text(
        rf"\begin{{tabular}}{{rrr}} {' & '.join(heads)} \\ 100 & \multicolumn{{2}}{{c}}{{{rank}}}"
        r" \\ 19 & 18 & 19 \\ \end{tabular}"
    )
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([heads, [100], [19, 18, 19]]):
            sheet.write_row(line, 0, row)
        sheet.merge_range(1, 1, 1, 2, rank)
    assert [run("verify", f"t.{kind}").status for kind in ("tex", "xlsx")] == [status] * 2
