"""A small file cannot take much work or memory, and a far end cannot pass a gap as rounding."""

import hashlib
from itertools import count

import numpy as np
import pytest

import certcp
from certcp import checker
from tests.certificates.statuses import status, stored, words


def test_work_past_the_allowance_is_refused_until_it_is_raised(monkeypatch):
    claim = certcp.certificates.rank(10**12, "0.5", "0.5001")["claim"]
    monkeypatch.setattr(checker, "BASE_STEPS", 10**4)
    monkeypatch.setattr(checker, "STEPS_PER_BYTE", 0)
    assert status(claim) == "limit"
    name, value = words(claim).rpartition(" ")[2].split("=")
    monkeypatch.setenv(name, value)
    assert status(claim) == 0
    monkeypatch.setenv(name, "much")
    assert status(claim) == 2


def test_work_that_nothing_counts_is_stopped_by_the_clock(monkeypatch):
    minutes = count(step=60 * 10**9)
    monkeypatch.setattr(checker.time, "thread_time_ns", minutes.__next__)
    assert status(*stored("pac_rank")) == "limit"


def test_a_law_is_not_held_at_thousands_of_digits(monkeypatch):
    claim, _ = stored("class_budget")
    claim |= {"shares": ["0.5", "0.5"], "n": "1000000000"}
    monkeypatch.setattr(checker, "BASE_BITS", 10**6)
    assert "limit of memory" in words(claim)


def test_short_scores_with_long_values_are_not_spelt_out_without_end(monkeypatch):
    claim, _ = stored("audit")
    monkeypatch.setattr(checker, "BASE_BITS", 10**6)
    data = "score\n" + "".join(f"{x}e999\n" for x in range(1, 1000))
    assert "limit of memory" in words(claim, data.encode())


def intervals(rows):
    text = "group,case,output,y,lower,upper,slack\n"
    text += "".join(f"1,{case},1,{row}\n" for case, row in enumerate(rows))
    claim, _ = stored("predictions_intervals")
    part = {"n": len(rows), "required_rank": len(rows), "verdict": "valid", "alpha": "0.25"}
    claim = {x: y for x, y in claim.items() if x != "delta"} | {"alpha": "0.25"}
    claim["groups"] = [claim["groups"][0] | part | {"parameters": 1}]
    claim |= {
        "assumption": "exchangeable",
        "data_sha256": hashlib.sha256(text.encode()).hexdigest(),
    }
    return claim, text.encode()


@pytest.mark.parametrize(
    ("row", "due"),
    [
        ("100,-1e30,0,1000", 2),
        ("-100,0,1e30,1000", 2),
        ("0,-1e30,-1,1", 2),
        ("2,-1e9,1.5,0.5", 2),
        ("0,-0.6,-1e-16,1e-16", 0),
        ("2,-2000,1.9999,0.0001", 0),
    ],
)
def test_a_slack_must_be_small_beside_the_outcomes(row, due):
    assert status(*intervals(["1,0,5,0", "3,0,5,0", row])) == due


def test_a_very_wide_interval_excuses_the_slack_of_one_row_only():
    rows = ["1,0,5,0"] * 4 + ["1e9,0,2e9,0", "2,-1e9,1.99,0.01"]
    assert status(*intervals(rows)) == 0
    assert status(*intervals([*rows, rows[-1]])) == 2


def test_ends_that_float32_rounded_near_zero_are_still_certified():
    rng = np.random.default_rng(0)
    for _ in range(20):
        pred = rng.normal(0, 50, 99).astype(np.float32)
        y = rng.normal(0, 0.1, 99).astype(np.float32)
        q = np.sort(np.abs(y - pred))[89]
        audit = certcp.audit_predictions(y, 0.1, lower=pred - q, upper=pred + q, parameters=1)
        assert certcp.verify(*audit.certificate())


def test_a_part_shows_its_own_alpha_and_families_are_not_joint():
    claim, data = intervals(["1,0,5,0"] * 3)
    assert "alpha = 0.25)" in words(claim | {"alpha": "0.3"}, data).partition("Unless")[0]
    y, groups = range(8), list("aabbaabb")
    for together, said in ((False, True), (True, False)):
        audit = certcp.audit_predictions(
            y, 0.5, lower=0, upper=9, groups=groups, together=together, parameters=1
        )
        certificate, data = audit.certificate()
        assert ("not for several at once" in words(certificate["claim"], data)) == said


def test_two_ends_are_said_to_need_ranks_that_were_fixed():
    assert "rank of each end was fixed in advance" in words(*stored("audit_two_ends"))
    assert "rank of every threshold was fixed in advance" in words(*stored("ends_audit"))


def test_the_law_of_a_count_is_stopped_by_its_steps_without_the_clock(monkeypatch):
    test = {"share": "0.05", "n": 10**9, "rank": 9 * 10**8, "total": 10**9, "covered": 9 * 10**8}
    tests = [test | {"rejects": "nothing"}]
    claim = {"kind": "holdout", "significance": "0.05", "verdict": "valid", "tests": tests}
    assert status(claim) == 0
    monkeypatch.setattr(checker.time, "thread_time_ns", lambda: 0)
    monkeypatch.setattr(checker, "STEPS_PER_BYTE", 0)
    monkeypatch.setattr(checker, "BASE_STEPS", 10**4)
    assert status(claim) == "limit"
