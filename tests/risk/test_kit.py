"""The kit passes right code for risks and discoveries, and names each planted fault."""

import math
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom, norm

from certcp import testing
from tests.risk import plain


def first(passes, otherwise=None):
    def control(losses, alpha):
        totals, level = map(Fraction, losses.sum(axis=0)), Fraction(str(alpha))
        return next((j for j, s in enumerate(totals) if passes(s, len(losses), level)), otherwise)

    return control


def grid(correction="holm", count=lambda errors, counts: errors):
    def certified(errors, counts, alpha, delta):
        p = binom.cdf(count(errors, counts), counts, alpha)
        if correction is None:
            return p <= delta
        return sorted(plain.corrected(lambda j, x: p[j] <= x, range(len(p)), delta, correction))

    return certified


def found(top=1, bottom=1, side="left", rule=plain.step_up):
    def rejected(calibration, test, fdr):
        n = len(calibration)
        counts = (n - np.sort(calibration).searchsorted(test, side)).tolist()
        return rule([Fraction(x + top, n + bottom) for x in counts], Fraction(str(fdr)))

    return rejected


CASES = [
    ("risk_control", first(lambda s, n, a: s + 1 <= a * (n + 1)), None),
    ("risk_control", first(lambda s, n, a: s <= a * n), "no-correction"),
    ("risk_control", first(lambda s, n, a: s + 1 <= a * (n + 1), 0), "extreme"),
    ("risk_control", first(lambda s, n, a: s + 1 < a * (n + 1)), "boundary"),
    ("risk_p_value", binom.cdf, None),
    ("risk_p_value", lambda s, n, a: binom.cdf(math.ceil(n * (s / n)), n, a), "float-count"),
    ("risk_p_value", lambda s, n, a: binom.cdf(s - 1, n, a), "strict-tail"),
    ("learn_then_test", grid(), None),
    ("learn_then_test", grid(None), "uncorrected-grid"),
    ("learn_then_test", grid("bonferroni"), "bonferroni"),
    (
        "learn_then_test",
        grid(count=lambda s, n: np.ceil(n * (s / np.maximum(n, 1)))),
        "float-count",
    ),
    ("discoveries", found(), None),
    ("discoveries", found(0, 0), "no-correction"),
    ("discoveries", found(side="right"), "ties"),
    ("discoveries", found(rule=lambda p, q: [x <= q for x in p]), "uncorrected"),
    ("discoveries", found(rule=lambda p, q: plain.step_up(p, q - Fraction(1, 10**14))), "boundary"),
]


@pytest.mark.parametrize(("check", "fn", "kind"), CASES, ids=[f"{x[0]}-{x[2]}" for x in CASES])
def test_the_fault_is_named(check, fn, kind):
    report = getattr(testing, f"check_{check}")(fn, max_n=200)
    assert [finding.kind for finding in report.findings] == [kind] * bool(kind)
    for finding in report.findings:
        with pytest.raises(AssertionError):
            exec(finding.code, {fn.__name__: fn, "fn": fn})


def test_faults_at_the_ends_of_the_range_are_invalid():
    def spoilt(errors, n, alpha):
        return binom.cdf(errors % n if errors > 1 else errors, n, alpha)

    def unsigned(calibration, test, fdr):
        return found()(abs(calibration), abs(test), fdr)

    assert testing.check_risk_p_value(spoilt, max_n=50).verdict == "invalid"
    assert testing.check_discoveries(unsigned, max_n=50).verdict == "invalid"


def bounded_by_the_largest_loss(losses, alpha):
    top = Fraction(losses.max())
    return first(lambda s, n, a: s + top <= a * (n + 1))(losses, alpha)


def subsampled(losses, alpha):
    return first(lambda s, n, a: s + 1 <= a * (n + 1))(losses[:10_000], alpha)


def by_sorting(p, fdr):
    last = max((x for i, x in enumerate(sorted(p), 1) if x * len(p) <= i * fdr), default=0)
    return [x <= last for x in p]


def in_batches(calibration, test, fdr):
    batches = (test[i : i + 1000] for i in range(0, len(test), 1000))
    return [x for batch in batches for x in found(rule=by_sorting)(calibration, batch, fdr)]


def normal_when_large(errors, n, alpha):
    law = norm(n * alpha, math.sqrt(n * alpha * (1 - alpha))) if n > 5000 else binom(n, alpha)
    return law.cdf(errors + 0.5)


@pytest.mark.parametrize(
    ("check", "fn"),
    [
        (testing.check_risk_control, bounded_by_the_largest_loss),
        (testing.check_risk_control, subsampled),
        (testing.check_discoveries, in_batches),
        (testing.check_risk_p_value, normal_when_large),
    ],
)
def test_shortcuts_are_not_exact(check, fn):
    assert check(fn).verdict != "exact"


def test_each_wrapper_of_a_peer_gives_answers_that_the_kit_can_read():
    pytest.importorskip("mapie")
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/risk_peers.py"))
    for _, check, fn, options in script["PEERS"]:
        report = getattr(testing, f"check_{check}")(fn, **options | {"min_n": 19, "max_n": 19})
        assert not {"unreadable", "no-answer"} & {finding.kind for finding in report.findings}
