"""Edges of the claims that are about data: published tables, audits and online runs."""

import decimal
from fractions import Fraction
from itertools import product

import pytest

import certcp
from certcp import checker
from tests.certificates import second_checker as second
from tests.certificates.second_reader import RULES
from tests.certificates.statuses import document, status, stored, words
from tests.certificates.variants import PART, repair

STAIRS = {"alpha": "0.1", "from": 9, "to": 20, "rank": 9, "breakpoints": [19]}
TABLE = {"kind": "rank_table", "columns": [STAIRS]}


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("n,alpha,rank\n9,0.1,9\n\n20,1/10,19\n", 0),
        ('\ufeffrank,note,alpha,n\r"18","a\nb",0.10,19', 0),
        ("n,alpha,rank\n", 2),
        ("n,alpha,rank\n9,0.1,9\n20,0.1,20\n", 1),
        ("n,alpha,rank\n20,0.1,18\n9,0.1,9\n", 1),
        ("n,alpha,rank\n20,0.1,18\n21,0.1,20\n", 2),
        ("n,alpha,rank\n8,0.1,9\n", 2),
        ("n,alpha,rank\n9,0.2,9\n", 2),
        ("n,alpha,delta,rank\n9,0.1,0.05,9\n", 2),
        ("n,alpha,rank,rank\n9,0.1,9,8\n", 2),
        ('n,alpha,rank\n19,0.1,"1\n8"\n', 2),
        ('n,alpha,rank\n19,0.1,"1"8\n', 2),
        ("n,alpha,rank\n9,0.1,9,5\n", 2),
        ("n,alpha,rank\n9,0.1\n", 2),
        ("n,alpha\n9,0.1\n", 2),
        ("", 2),
    ],
)
def test_a_published_table(data, expected):
    assert status(TABLE, data.encode()) == second.status(document(TABLE), data.encode()) == expected


def test_the_first_wrong_row_is_named():
    assert words(TABLE, b"n,alpha,rank\n9,0.1,9\n20,0.1,17\n10,0.1,1\n") == (
        "the row at n = 20, alpha = 0.1 has 17, where the table has 19"
    )
    assert "Each of the 2 rows" in words(TABLE, b"n,alpha,rank\n9,0.1,9\n20,0.1,19\n")


def test_rows_may_lie_in_any_column_with_their_levels():
    listed = {"alpha": "1/10", "n": [30, 33, 50], "rank": [28, 31, 46]}
    claim = TABLE | {"columns": [STAIRS, listed]}
    for n in range(7, 53):
        data = f"n,alpha,rank\n{n},0.1,{second.least_rank(n, Fraction(1, 10), None)}".encode()
        assert status(claim, data) == (0 if n in (*range(9, 21), *range(30, 34), 50) else 2)


def test_a_published_table_of_sizes():
    claim = {"kind": "size_table", "columns": [{"alpha": "0.1", "order": [1, 3], "n": [9, 29]}]}
    for (order, n), expected in {(1, 9): 0, (3, 29): 0, (3, 30): 1, (2, 19): 2, (4, 39): 2}.items():
        assert status(claim, f"order,alpha,n\n{order},0.1,{n}".encode()) == expected


@pytest.mark.parametrize("rule", RULES)
def test_every_verdict_on_a_few_scores(rule):
    names = ("lower", "upper") if "lower" in rule else ("threshold",)
    values = ["-inf", "0", "1", "inf"] + ["1/2", "2"] * (len(names) == 1)
    samples = ["", "0 1/2 1", "-1 0 0 1/2 1 1", "-inf 0 0 inf"]
    for scores, ends, alpha, top in product(
        samples, product(values, repeat=len(names)), ("1/3", "5/7"), ({}, {"ceiling": "1"})
    ):
        claim = {"kind": "audit", "alpha": alpha, "accept_rule": rule, **PART, **top}
        claim |= dict(zip(names, ends, strict=True))
        data = repair(claim, "\n".join(["score", *scores.split()]).encode())
        assert status(claim, data) == (bool(top) and "inf" in scores), claim


@pytest.mark.parametrize(
    ("rule", "fields", "proviso"),
    [
        ("score <= threshold", {"threshold": "1", "ceiling": "1"}, True),
        ("score < threshold", {"threshold": "inf"}, True),
        ("score > threshold", {"threshold": "-inf"}, True),
        ("score <= threshold", {"threshold": "inf", "ceiling": "1"}, False),
        ("score >= threshold", {"threshold": "-inf"}, False),
    ],
)
def test_a_verdict_that_rests_on_more_than_the_data_says_so(rule, fields, proviso):
    claim = {"kind": "audit", "alpha": "0.1", "accept_rule": rule, **PART, **fields}
    said = words(claim, repair(claim, b"score\n0.2\n0.5"))
    assert ("it is valid, provided that no score" if proviso else "it is valid.") in said


@pytest.mark.parametrize("name", ["audit", "group_audit", "online_run", "pac_table"])
def test_a_claim_that_is_false_and_malformed_is_malformed(name):
    claim, data = stored(name)
    claim.get("columns", [claim])[0]["alpha"] = "0.01"
    assert status(claim, data) == 1
    assert status(claim | {"note": "x"}, data) == status(claim | {"assumption": "x"}, data) == 2


def test_every_short_run():
    for update, step, first, scores in product(
        ("unprojected", "projected"), ("1/3", "1"), range(-1, 5), product("02", repeat=3)
    ):
        claim = {"kind": "online_run", "update": update, "alpha": "1/2", "step": step}
        claim |= {"first_level": f"{first}/3", "scores": [*scores], "thresholds": ["1", "2", "1"]}
        free = list(claim["thresholds"])
        repair(claim, None)
        assert status(claim) == 0, claim
        claim["thresholds"] = free
        claim |= {name: str(x) for name, x in second.run_fields(claim)[0].items()}
        assert status(claim) == second.status(document(claim)), claim


def test_the_shortest_runs_and_the_range_of_the_first_level():
    claim = {"kind": "online_run", "update": "projected", "alpha": "1/2", "step": "1/2"}
    for first, expected in {"-0.51": 2, "-0.5": 0, "1.5": 0, "1.51": 2}.items():
        claim |= {"first_level": first, "scores": ["1"], "thresholds": ["1"]}
        repair(claim, None)
        assert status(claim) == expected
    counts = dict.fromkeys(("misses", "infinite", "empty"), 0)
    empty = {"kind": "online_run", "update": "none", "scores": [], "thresholds": []}
    assert status(empty | counts) == 2


def test_scores_are_exact_whatever_the_decimal_context():
    scores = ["0." + "3" * 60, "1/3", "0." + "3" * 59 + "4"]
    with decimal.localcontext(prec=2, traps=list(decimal.getcontext().traps)):
        for rule, accepted in (("score <= threshold", "2"), ("score > threshold", "1")):
            claim = {"kind": "audit", "alpha": "1/2", "accept_rule": rule, "threshold": "1/3"}
            data = repair(claim, "\n".join(["score", *scores]).encode())
            assert (claim["accepted"], status(claim, data)) == (accepted, 0)


def test_no_audit_is_issued_whose_data_file_is_past_the_limit(monkeypatch):
    monkeypatch.setattr(checker, "MAX_BYTES", 1000)
    with pytest.raises(certcp.LimitError, match="1,000 bytes"):
        certcp.certify_audit(certcp.audit_threshold(range(1000), 900, "0.1"))


@pytest.mark.parametrize("groups", [None, ["a", "b"] * 20])
def test_many_scores_are_bound_by_the_digest_of_their_file(monkeypatch, groups):
    scores = [f"{x}.50" for x in range(40)]
    audit = certcp.audit_threshold(scores, "38.5", 0.1, held_out=True)
    if groups:
        audit = certcp.audit_groups(scores, groups, {"a": "36.5", "b": "37.5"}, 0.1)
    by_value = audit.certificate()[0]["claim"]
    monkeypatch.setattr("certcp.split.audit.claims.MAX_SPELT", 39)
    certificate, data = audit.certificate()
    claim = certificate["claim"]
    unbound = {name: x for name, x in claim.items() if name != "data_sha256"}
    for fields, rows, due in [
        (claim, data, 0),
        (claim, data.replace(b"0.50", b"0.5"), 2),
        (unbound, data, 2),
        (by_value | {"data_sha256": claim["data_sha256"]}, data, 2),
    ]:
        assert status(fields, rows) == second.status(document(fields), rows) == due
