"""Every check against right code, and against planted faults whose cause is known."""

import math
from fractions import Fraction
from functools import cache, partial

import numpy as np
import pytest

import certcp
from certcp import testing
from certcp.testing import engine
from certcp.testing.functions import load_check
from tests import oracles
from tests.testing import other_zoo, zoo

FEWER_PROBES = {
    "pac_rank": {"alphas": (0.1, 0.2, 0.7)},
    "two_sided": {"alphas": (0.1, 0.5, 0.88), "max_n": 30},
    "label_set": {"alphas": (0.1, 0.5), "max_n": 20},
    **{name: {"max_n": 9} for name in ("p_value", "smoothed_p_value", "procedure")},
    **{name: {"max_n": 20} for name in ("class_thresholds", "class_scores", "weighted_p_value")},
}
MENDED = {
    **dict.fromkeys(["rank", "pac_rank", "p_value", "smoothed_p_value", "label_set"], "certcp"),
    "two_sided": "equal-tails",
}
shared_probes = cache(lambda name, x, build=engine.probes_of: build(load_check(name), x))


@pytest.fixture(autouse=True)
def _share_probes(monkeypatch):
    """Building the probes is much of a check's work, and the same for the whole zoo."""
    monkeypatch.setattr(engine, "probes_of", lambda check, x: shared_probes(check.name, x))


ALL_SIZES = """certcp partition float-product float-misses quantile-linear first-thousand
level-floor sixteen-bits float32-level winsorised"""
ALL_LEVELS = """percent-level four-places loose-nudge computed-level binary-level trimmed wrong-tail
descending nearest floor quantile-weibull twelve-places"""


def sizes_for(name):
    """All sizes and levels where they matter. Fewer keep the suite quick."""
    if name in ALL_SIZES.split():
        return {}
    few = {"max_n": 12, "alphas": (0.1, 0.2, 0.3, 0.5, 0.7, 0.9)}
    return {"max_n": 60} if name in ALL_LEVELS.split() else few


def kinds(report):
    return {finding.kind for finding in report.findings}


def assert_counterexamples_fail(report, fn):
    for finding in report.findings:
        if finding.kind != "random":
            with np.errstate(all="ignore"), pytest.raises((AssertionError, ValueError, IndexError)):
                exec(finding.code, {report.subject: fn})


@pytest.mark.parametrize("name", zoo.RIGHT)
def test_right_thresholds_pass(name):
    report = testing.check_threshold(zoo.RIGHT[name], **sizes_for(name))
    assert (report.verdict, report.findings) == ("exact", ())


@pytest.mark.parametrize("name", zoo.GUARDED)
def test_a_guard_is_right_at_six_places_but_not_at_fifteen(name):
    (finding,) = testing.check_threshold(zoo.GUARDED[name], max_n=12, places=15).findings
    assert (finding.kind, finding.verdict) == ("level-rounded", "invalid")
    assert finding.coverage < 1 - Fraction(str(finding.arguments["alpha"]))
    testing.assert_threshold(zoo.GUARDED[name], max_n=12)


def snapped(scores, alpha):
    """A relative tolerance, which gives a wrong rank only among over 1,000 scores."""
    x = (len(scores) + 1) * (1 - alpha)
    return zoo.pick(scores, round(x) if math.isclose(x, round(x)) else math.ceil(x))


@pytest.mark.parametrize(
    ("check", "fn"),
    [
        ("threshold", snapped),
        ("class_thresholds", lambda s, y, k, a: [snapped(s[y == j], a) for j in range(k)]),
    ],
)
def test_a_relative_guard_is_wrong_at_large_sizes(check, fn):
    report = getattr(testing, f"check_{check}")(fn, max_n=5000)
    assert report.verdict == "invalid"
    assert_counterexamples_fail(report, fn)


def fine(level):
    return round(level, 10)


@pytest.mark.parametrize(
    ("check", "fn", "largest"),
    [
        ("rank", lambda n, a: zoo.rank(n, fine(a)), 4),
        ("min_size", lambda a: certcp.min_size(fine(a)), 4),
        ("pac_rank", lambda n, a, d: certcp.rank(n, a, d * (1 + 1e-10) % 1), 1),
        ("pac_size", lambda a, d: certcp.min_size(a, d * (1 + 1e-10) % 1), 2),
        ("two_sided", lambda s, a: certcp.two_sided_thresholds(s, fine(a)), 2),
        ("label_set", lambda s, x, a: x <= zoo.right(s, fine(a)), 2),
        ("full_set", lambda y, a: certcp.full.mean_set(y, fine(a)), 3),
        ("procedure", other_zoo.with_threshold(lambda s, a: zoo.right(s, fine(a))), 4),
        (
            "weighted_threshold",
            lambda s, w, a, own: certcp.weighted.threshold(s, w, fine(a), test_weight=own),
            3,
        ),
    ],
)
def test_each_check_of_a_level_sees_its_last_digits(check, fn, largest):
    assert getattr(testing, f"check_{check}")(fn, max_n=largest, places=15).verdict == "invalid"


def window(scores, level):
    k = math.ceil(len(scores) * (1 - Fraction(str(level))))
    return other_zoo.score(scores, min(max(k, 0), len(scores) + 1))


@pytest.mark.parametrize(
    ("check", "fn"),
    [
        ("threshold", lambda s, a: zoo.right(np.nan_to_num(s), a)),
        ("threshold", lambda s, a: zoo.right(s[np.isfinite(s)], a)),
        ("p_value", lambda s, x: certcp.p_value(np.nan_to_num(s), x)),
        ("two_sided", lambda s, a: other_zoo.equal_tails(np.nan_to_num(s), a)),
        ("label_set", lambda s, x, a: (x <= zoo.right(s, a)) & np.isfinite(x)),
        ("online_threshold", lambda s, a: window(np.nan_to_num(s), a)),
    ],
)
def test_infinite_scores_are_passed_unless_ruled_out(check, fn):
    run = partial(getattr(testing, f"check_{check}"), fn, min_n=1, max_n=5)
    report = run()
    assert (report.verdict, kinds(report)) == ("invalid", {"infinite-scores"})
    assert_counterexamples_fail(report, fn)
    assert run(infinite=False)


@pytest.mark.parametrize("name", zoo.FAULTY)
def test_faulty_thresholds_are_diagnosed(name):
    fn, verdict, expected = zoo.FAULTY[name]
    report = testing.check_threshold(fn, **sizes_for(name))
    assert (report.verdict, kinds(report)) == (verdict, set(expected.split()))
    assert_counterexamples_fail(report, fn)
    for finding in report.findings:
        exec(finding.code, {report.subject: zoo.right})
        scores, alpha = finding.arguments.values()
        if finding.coverage is not None:
            accepted = sum(x <= finding.observed for x in [*scores.tolist(), np.inf])
            assert finding.coverage == Fraction(accepted, len(scores) + 1)
            needed = oracles.rank(len(scores), Fraction(str(alpha)))
            assert (accepted < needed) == (finding.verdict == "invalid")


@pytest.mark.parametrize("case", other_zoo.CASES, ids="-".join)
def test_other_checks(case):
    fn, verdict, expected, *options = other_zoo.CASES[case]
    fewer = {} if case[1] in ("certcp", "split", "sixteen-bits") else FEWER_PROBES.get(case[0], {})
    report = getattr(testing, f"check_{case[0]}")(fn, **{**fewer, **dict(*options)})
    assert (report.verdict, kinds(report)) == (verdict, set(expected.split()))
    if "procedure" not in case[0] or case[1] == "no-root":
        assert_counterexamples_fail(report, fn)
    for finding in report.findings if case[0] in MENDED else ():
        exec(finding.code, {report.subject: other_zoo.CASES[case[0], MENDED[case[0]]][0]})


@pytest.mark.parametrize(
    ("name", "scores", "alpha", "observed", "expected"),
    [
        ("float-product", range(1, 10), 0.7, 4, 3),
        ("quantile-linear", [1, 2], 0.5, 1.5, 2),
        ("unsorted", [2, 1], 0.5, 1, 2),
    ],
)
def test_counterexamples_are_the_smallest(name, scores, alpha, observed, expected):
    finding = testing.check_threshold(zoo.FAULTY[name][0]).findings[0]
    assert finding.arguments["scores"].tolist() == list(scores)
    assert (finding.arguments["alpha"], finding.observed, finding.expected) == (
        alpha,
        observed,
        expected,
    )


def test_a_fault_of_large_sizes_shrinks_to_where_it_starts():
    report = testing.check_threshold(lambda s, a: zoo.right(s, a) + (len(s) > 700))
    assert [(finding.kind, finding.n) for finding in report.findings] == [("large-n", 701)]


def test_side_effects_are_notes():
    notes = " ".join(testing.check_threshold(zoo.in_place_with_warning).notes)
    assert "in place" in notes
    assert "too few scores" in notes


@pytest.mark.parametrize("lost", [math.nan, None])
def test_no_answer_to_infinite_scores_is_a_note(lost):
    report = testing.check_threshold(
        lambda s, a: lost if np.isinf(s).any() else zoo.right(s, a), max_n=5
    )
    assert (report.verdict, report.scope.not_judged) == ("exact", ("infinite scores",))
    assert "Not judged: infinite scores" in str(report).splitlines()[0]


def test_a_drawn_counterexample_shrinks_to_the_least_that_fails():
    """Only scores in one order, and well apart, show this fault. It takes three."""

    def fn(scores, alpha):
        wide = len(scores) > 2 and np.isfinite(scores).all() and scores[0] / 2 > scores[-1] > 0
        return zoo.right(scores, alpha) - (wide and scores[1] > scores[0] * 1.1)

    finding = testing.check_threshold(fn, max_n=60).findings[0]
    assert (finding.kind, finding.n) == ("too-low", 3)
    assert "cause is unknown" in finding.cause
    assert all(float(f"{x:.2g}") == x for x in finding.arguments["scores"])


def test_a_long_counterexample_is_made_again_from_its_recipe():
    def fn(scores, alpha):
        k = zoo.rank(len(scores), alpha)
        return zoo.pick(scores, k) if len(scores) < 9000 or k > len(scores) else scores[k - 1]

    report = testing.check_threshold(fn, alphas=0.1)
    assert "probe_scores(" in report.findings[0].code
    assert_counterexamples_fail(report, fn)
    exec(report.findings[0].code, {"fn": zoo.right})


def test_the_scope_is_what_the_code_was_asked():
    asked = []

    def fn(scores, labels, alpha):
        asked.append((len(scores), len(labels), alpha))
        return labels <= zoo.right(scores, alpha)

    scope = testing.check_label_set(fn, max_n=7, min_score=0).scope
    for name, values in zip(("n", "labels", "alpha"), zip(*asked, strict=True), strict=True):
        assert f"{name} from {min(values):,} to {max(values):,}" in scope.tried
    assert "min_score=0" in scope.left_out[-1]
