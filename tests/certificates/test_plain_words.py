"""What `certcp verify` tells a reviewer without --verbose."""

import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import certcp
from certcp import checker
from tests.certificates.examples import FIXTURES
from tests.certificates.statuses import document, stored
from tests.certificates.variants import repair


@pytest.fixture
def verify(run, folder):
    def shown(claim, data=None):
        Path("c.json").write_bytes(document(claim))
        Path("c.csv").write_bytes(data or b"")
        result = run("verify", "c.json", *(["c.csv"] if data else []))
        return result.status, result.out.partition("\n")[0], " ".join(result.out.split())

    return shown


def test_every_kind_says_what_is_proved_what_is_not_and_what_to_do(verify):
    names = {stored(x.stem)[0]["kind"]: x.stem for x in sorted(FIXTURES.glob("v1/*.json"))}
    for name in names.values():
        status, headline, text = verify(*stored(name))
        assert headline.startswith({0: "VALID: ", 4: "DOES NOT PASS: "}[status])
        assert "What to do" in text
        assert ("Not proved" in text) == (status == 0)
        assert not re.search(r"alpha|delta|\b[nk] =", text), name


@pytest.mark.parametrize(
    ("delta", "sureness"), [("0.05", "with 95% confidence"), (None, "on average over calibration")]
)
def test_an_audit_promises_its_own_levels(verify, delta, sureness):
    scores = range(1, 200)
    threshold = certcp.threshold(scores, "0.125", delta)
    for deployed, outcome in ((threshold, "covers"), (threshold - 1, "cannot promise to cover")):
        certificate, data = certcp.audit_threshold(scores, deployed, "0.125", delta).certificate()
        _, headline, _ = verify(certificate["claim"], data)
        assert f"score <= {deployed} {outcome} at least 87.5% of new cases, {sureness}" in headline


def test_a_pass_that_rests_on_a_ceiling_says_so_in_its_headline(verify):
    claim = {"kind": "audit", "alpha": "0.01", "threshold": "1", "ceiling": "1", "verdict": "valid"}
    claim |= {"n": 2, "accepted": 2, "required_rank": 3, "accept_rule": checker.ACCEPT_RULE}
    status, headline, _ = verify(claim, repair(claim, b"score\n0.2\n0.4\n"))
    assert status == 0
    assert "provided that no score can ever fall outside" in headline


@given(st.fractions(0, 1) | st.decimals(0, 1, places=14).map(Fraction), st.booleans())
def test_a_percentage_is_exact_or_errs_on_the_safe_side(share, up):
    text = checker.percent(share, up)
    number = text.removeprefix("about ")
    value = Fraction(number[:-1]) / 100 if "%" in text else Fraction(text)
    assert (value == share) == (number == text)
    assert 0 <= (value - share if up else share - value) < Fraction(1, 10**12)
