"""Other people's lookup tables."""

import json
from fractions import Fraction

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import certcp
from certcp.tables.audit.reading import verify_table
from tests import oracles

LEVELS = st.fractions(Fraction(1, 10), Fraction(9, 10), max_denominator=12)


@pytest.fixture
def verify(run, tmp_path):
    def call(text, *options):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        return run("verify", tmp_path / "table.csv", *options)

    return call


@pytest.mark.parametrize("pac", [False, True])
@pytest.mark.parametrize(("counted", "answer"), [("n", "rank"), ("order", "n")])
@settings(max_examples=10)
@given(
    st.lists(
        st.tuples(st.integers(1, 60), LEVELS, LEVELS, st.integers(-1, 1)), min_size=14, max_size=30
    )
)
def test_exactly_the_wrong_cells_are_named(pac, counted, answer, rows):
    table, wrong = [], {-1: [], 0: [], 1: []}
    for line, (at, alpha, delta, error) in enumerate(rows, 1):
        at, delta = at if counted == "n" else at % 3 + 1, delta if pac else None
        right = (
            oracles.rank(at, alpha, delta) if counted == "n" else oracles.min_size(alpha, delta, at)
        )
        error = min(error, at + 1 - right) if counted == "n" else error
        table.append(
            {counted: at, "alpha": alpha, answer: right + error} | ({"delta": delta} if pac else {})
        )
        wrong[error].append((line, answer, alpha, delta, at, right + error, right))
    check = verify_table(pd.DataFrame(table))
    assert (check.unsafe, check.conservative, check.cells) == (wrong[-1], wrong[1], len(rows))
    assert check.assumption == ("i.i.d." if pac else "exchangeable")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("pivot", [False, True])
@pytest.mark.parametrize("delta", [None, ["0.05", "1e-20"]])
def test_the_tables_that_certcp_writes(tmp_path, suffix, pivot, delta):
    alphas, path = ["0.1", "1/3"], tmp_path / f"table.{suffix}"
    for table in (
        certcp.rank_table(range(50), alphas, delta, coverage=True, failure=True),
        certcp.size_table(alphas, delta, [1, 2, 9]),
    ):
        certcp.write_table(table, path, pivot=pivot)
        check = verify_table(path)
        assert (check.verdict, check.kind, check.cells) == ("valid", table.kind, len(table))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("n,alpha,delta,rank\n20,0.1,0.05,21\n100,0.1,0.05,95\n", ""),
        ("N;Coverage;Confidence;k\n20;0,9;0,95;none\n100;90 %;95%;95\n", ""),
        ("Our ranks\n\nSample size\tRank\n20\t-\n100\t95.0\n", "--coverage 90% --delta 0.05"),
        (
            "n,alpha,rank,note\n20,1/10,inf,a\n1e2,0.10,95,b\n",
            "--alpha 0.1 --delta 1/20 --ignore note",
        ),
        ("n,alpha=0.1 delta=0.05\n20,\n100,95\n", ""),
        ("n;Coverage = 0,9\n20;\u221e\n100;95\n", "--delta 0.05"),
    ],
)
def test_the_forms_that_people_save(verify, text, options):
    result = verify(text, "--json", *options.split())
    record = json.loads(result.out)
    (cell,) = record["unsafe"]
    assert (result.status, record["verdict"], record["conservative"]) == (1, "invalid", [])
    assert [cell[x] for x in ("n", "alpha", "delta", "given", "right")] == [
        100,
        "0.1",
        "0.05",
        95,
        96,
    ]
    assert cell["line"] == text.count("\n")


def test_the_report_and_the_status(verify):
    clamped = verify("n,alpha,rank\n6,0.1,6\n9,0.7,4\n")
    assert clamped.status == 1
    lines = [" ".join(line.split()) for line in clamped.out.splitlines()]
    assert "2 6 scores, alpha 0.1 6 should be none not safe" in lines
    assert "3 9 scores, alpha 0.7 4 should be 3 safe, but cautious" in lines
    wide = "coverage,confidence,n\n0.95,0.95,94\n"
    assert "94 should be 93" in verify(wide, "--order", 2).out
    assert [verify(wide).status, verify(wide, "--minimal").status] == [0, 1]
    assert verify(wide.replace("94", "59"), "--minimal").status == 0


def test_large_sizes_are_read_exactly():
    table = {"n": [1000000000000017, 2**62 + 1], "rank": [950000000000017, 2**62 + 2]}
    check = verify_table(pl.DataFrame(table), "0.05")
    assert [cell.right for cell in check.unsafe] == [950000000000018]
    assert [cell.right for cell in check.conservative] == [-(-(2**62 + 2) * 19 // 20)]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("n,rank\n9,9\n", "", "no column alpha or coverage"),
        ("n,rank,alpha\n100,910,0.1\n", "", "past n + 1"),
        ("n,alpha=0.1,a 0.05\n100,91,50\n", "", "number in its heading"),
        ("n,alpha,rank\n", "", "no rows"),
        ("n,alpha,rank\n9,0.1,\n19,0.1,\n", "", "nothing under 'rank'"),
        ("n,alpha,index\n9,0.1,9\n", "", "'index' has no role"),
        ("m,alpha,rank\n9,0.1,9\n", "", "--column n=m"),
        ("n,alpha,rank\n9,0.1,9\n", "--alpha 0.2", "given twice"),
        ("n,alpha,rank\n9,0.1,9\n", "--order 2", "has no order"),
        ("order,alpha,n\n1,0.1,9\n", "--order 2", "column order already"),
        ("n,alpha,rank\n9,0.1,9\n12,0.1,10.9\n", "", "line 3: rank='10.9' is not a whole"),
        ("n,coverage,rank\n9,0.9,9\n9,95,9\n", "", "line 3: coverage='95' must lie"),
        ("n,alpha,rank\n9,0.1,9\n-9,0.1,9\n", "", "line 3: n='-9' is too small"),
        ("n,alpha,rank\n1e16,0.1,9\n", "--delta 0.05", "limit of 10^15"),
        ("order,alpha,n\n1,1e-30,9\n", "--delta 0.05", "limit of 10^15"),
        ("order,alpha,n\n1,1e-30,9\n", "", "limit of 2^63"),
    ],
)
def test_a_table_that_cannot_be_judged(verify, text, options, words):
    result = verify(text, *options.split())
    assert (result.status, result.out) == (2, "")
    assert words in result.err


@pytest.mark.parametrize("table", [None, 12, {"n": [1, 2], "rank": [1, 2, 3]}])
def test_what_is_no_table(table):
    with pytest.raises(certcp.InputError, match="is not a table"):
        verify_table(table, 0.1)


PAC = "order,coverage,{},n\n1,0.95,{level},{}\n2,0.95,{level},{}\n"


@pytest.mark.parametrize(
    ("text", "options", "status", "words"),
    [
        (PAC.format("gamma", 19, 39, level=0.95), "", 3, "if that is its confidence"),
        (PAC.format("gamma", 19, 39, level=0.95), "--column confidence=gamma", 1, "should be 93"),
        (PAC.format("gamma", 59, 93, level=0.95), "--column confidence=gamma", 0, "VALID"),
        (PAC.format("gamma", 19, 39, level=0.95), "--ignore gamma", 0, "coverage on average"),
        (PAC.format("alpha", 19, 39, level=0.05), "", 3, "may be 1 - confidence"),
        (PAC.format("alpha", 59, 93, level=0.05), "", 0, "CONSERVATIVE"),
        (PAC.format("alpha", 59, 93, level=0.01), "--delta 0.05", 2, "disagree"),
        (PAC.format("alpha", 59, 93, level=0.01), "--column delta=alpha", 1, "should be 90"),
        ("delta,confidence,n\n0.05,0.99,59\n", "--alpha 0.05", 2, "disagree"),
        ("failures,n\n2,123\n", "--alpha 0.05 --delta 0.05", 1, "should be 124"),
        ("failures,order,n\n2,2,124\n", "--alpha 0.05 --delta 0.05", 2, "disagree"),
        ("n,size,rank\n19,9,9\n", "--alpha 0.1", 2, "disagree"),
        ("n,rank,order\n19,18,2\n", "--alpha 0.1", 0, "VALID"),
        ("n,rank,order\n19,18,3\n", "--alpha 0.1", 2, "disagree"),
        ("n,rank,side\n19,18,lower\n", "--alpha 0.1", 3, "speaks of lower limits"),
        (",n,rank,empty\n0,19,18,\n", "--alpha 0.1", 0, "VALID"),
        (",n\n0,59\n1,60\n", "--alpha 0.05 --delta 0.05", 2, "has no role"),
        ("n,alpha=0.1 coverage=0.95\n19,18\n", "", 2, "two values"),
        ("n,alpha,rank,coverage\n20,0.1,19,0.904\n", "", 0, "VALID"),
        ("n,alpha,rank,coverage\n20,0.1,19,0.99\n", "", 2, "neither 1 - alpha"),
        ("n,alpha,rank,failure_upper\n9,0.1,9,0.387420489\n", "", 0, "VALID"),
        ("n,alpha,rank,failure_upper\n9,0.1,9,0.387420488\n", "", 2, "less than the chance"),
        ("Sizes at 95% confidence\n\norder,n\n1,19\n", "--alpha 0.05", 3, "title speaks"),
        ("Sizes at 95% confidence\n\norder,n\n1,19\n", "--alpha 0.05 --header-line 3", 0, "safe"),
        ("alpha = 0.05\nn,rank\n100,91\n", "--alpha 0.1", 3, "title says 'alpha = 0.05'"),
        ("90% coverage, delta: 0,05\nn,rank\n100,96\n", "--alpha 0.1 --delta 0.05", 0, "safe"),
        ("Confidence: 99%\norder,n\n1,59\n", "--alpha 0.05 --delta 0.05", 3, "title says"),
        ("Wilks 95/95\norder,n\n1,19\n", "--alpha 0.05", 3, "title speaks"),
        ('{"delta": 0.05, "rows": [{"n": 100, "rank": 91}]}', "--alpha 0.1", 1, "should be 96"),
        ("n,coverage,rank\n100,0.901,91\n", "--alpha 0.1", 0, "VALID"),
        ("n,rank\n19,19\n", "--alpha 0.1 --minimal", 1, "NOT MINIMAL"),
        ("n,rank\n19,18\n", "--alpha 0.1 --column k=rank", 2, "no role is called"),
        ("n,rank\n19,18\n", "--alpha 0.1 --column n=n --column n=rank", 2, "each role once"),
        ("n,rank\n19,18\n", "--alpha 0.1 --ignore note", 2, "no column 'note'"),
    ],
)
def test_every_column_is_accounted_for(verify, text, options, status, words):
    """The sizes are those of Wilks's 95% tables, and 0.9**9 is 0.387420489."""
    result = verify(text, *options.split())
    assert (result.status, words in result.out + result.err) == (status, True), result


def test_a_result_is_true_if_the_command_would_pass():
    table = {"size used": [19, 19], "rank": [18, 19], "note": ["a", "b"]}
    options = {"columns": {"n": "size used"}, "ignore": "note"}
    assert verify_table(table, 0.1, **options)
    assert not verify_table(table, 0.1, minimal=True, **options)
    assert not verify_table(table, 0.05, **options)
