"""Each kind of column is written as the numbers that it means."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import certcp
from tests.certificates.second_reader import number

MEANT = [Fraction(1, 10), Fraction(-3), Fraction(1, 10**4), math.inf]
FLOATS = [0.1, -3, 1e-4, math.inf]


@pytest.mark.parametrize(
    ("column", "meant"),
    [
        *[(np.array(FLOATS, kind), MEANT) for kind in (np.float16, np.float32, np.float64)],
        (["10%", "-3.", "1E-4", "Infinity"], MEANT),
        ([" .1", Decimal(-3), "1/10000", math.inf], MEANT),
        (np.array([2**64 - 1, 0], np.uint64), [2**64 - 1, 0]),
        (np.array([True, False]), [1, 0]),
    ],
)
def test_the_data_file_holds_the_scores_in_order(column, meant):
    _, data = certcp.certify_audit(certcp.audit_threshold(column, 1, "0.5"))
    assert list(map(number, data.decode().split()[1:])) == meant


@pytest.mark.parametrize("scale", [None, "s"])
def test_worked_out_scores_are_written_exactly(monkeypatch, scale):
    monkeypatch.setattr("certcp.certificates.decimal_text._BLOCK", 40)
    rng = np.random.default_rng(0)
    cells = {x: list(map(repr, rng.uniform(1, 9, 100).tolist())) for x in ("y", "pred", "s")}
    cells["y"][:3], cells["pred"][:3] = ["1e-90", "300", "2.5"], ["1", "100", "2.50"]
    audit = certcp.audit_file(cells, y="y", pred="pred", scale=scale, alpha=0.1, ignore=["s"])
    y, pred, s = (map(Fraction, column) for column in cells.values())
    due = [abs(a - b) / (c if scale else 1) for a, b, c in zip(y, pred, s, strict=True)]
    certificate, data = audit.certificate()
    assert certificate["claim"]["arithmetic"] == "exact decimals"
    assert list(map(Fraction, data.decode().split()[1:])) == due
