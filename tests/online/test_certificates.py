"""The certificate of an online run: true ones are accepted, and altered ones are not."""

import json
from fractions import Fraction

import pytest

import certcp
from certcp.online import ACI, OLCP, DtACI, OLCPHedge
from tests.certificates.examples import FIXTURES
from tests.online import slow


def stored(name):
    return json.loads((FIXTURES / "v1" / f"{name}.json").read_text())


@pytest.mark.parametrize("kind", [ACI, DtACI, OLCP, OLCPHedge])
@pytest.mark.parametrize("projected", [False, True])
def test_each_stretch_of_each_method_is_certified(kind, projected):
    (scores, X), method = slow.stream(60), kind("1/3", "6/7", 9, projected=projected)
    for start in range(0, 60, 6):
        run = method.run(scores[start : start + 6], X[start : start + 6])
        claim = certcp.verify(certcp.certificates.online_run(run))
        assert int(claim["misses"]) == (run.scores > run.thresholds).sum()
        assert ("bound" in claim) != projected


@pytest.mark.parametrize("name", ["online_run", "online_run_projected", "online_run_mixture"])
def test_an_altered_number_or_a_missing_field_is_rejected(name):
    for field, value in stored(name)["claim"].items():
        certificate = stored(name)
        del certificate["claim"][field]
        with pytest.raises(certcp.CertificateError, match="not checked"):
            certcp.verify(certificate)
        if isinstance(value, str) and value[-1].isdigit():
            certificate["claim"][field] = str(
                Fraction(value) + (1 if value.isdigit() else Fraction(1, 9))
            )
            with pytest.raises(certcp.CertificateError, match=r"false|no run has"):
                certcp.verify(certificate)


def test_a_finite_threshold_at_a_negative_level_is_false_even_if_it_covers():
    certificate = stored("online_run")
    claim = certificate["claim"]
    claim["thresholds"][claim["thresholds"].index("inf")] = "1000"
    claim["infinite"] = str(int(claim["infinite"]) - 1)
    with pytest.raises(certcp.CertificateError, match="round 2 needs the threshold inf"):
        certcp.verify(certificate)


@pytest.mark.parametrize(
    "change",
    [
        {"bound": "1"},
        {"update": []},
        {"scores": []},
        {"scores": [[]] * 22},
        {"scores": ["-inf"] * 22},
        {"step": "0"},
        {"first_level": "inf"},
    ],
)
def test_malformed_claims(change):
    certificate = stored("online_run_projected")
    certificate["claim"] |= change
    with pytest.raises(certcp.CertificateError, match="not checked"):
        certcp.verify(certificate)


def test_a_run_of_no_rounds_has_no_certificate():
    with pytest.raises(certcp.InputError, match="no round"):
        certcp.certificates.online_run(ACI(0.1).run([1]))
