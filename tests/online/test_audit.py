"""The audit of a log, against a float implementation with faults planted in it."""

import json
import math
import re
from fractions import Fraction

import numpy as np
import polars as pl
import pytest

from certcp import InputError, audit_online, write_report
from certcp.online import ACI, OLCP, DtACI, OLCPHedge
from tests.online import slow

SCORES, X = slow.stream(400)


def rank_rule(past, level, more=0):
    k = math.ceil((1 - level) * (len(past) + more))
    return math.inf if k > len(past) else past[k - 1] if k > 0 else -math.inf


def clamped_rule(past, level):
    return min(max(rank_rule(past, level), past[0]), past[-1])


def float_log(
    move=lambda a, e, t: a + 0.05 * (0.1 - e),
    limit=rank_rule,
    miss=lambda s, q: s > q,
    scores=SCORES,
    window=40,
):
    level, entries = 0.1, []
    for t in range(1, len(scores)):
        threshold = limit(sorted(scores[max(t - window, 0) : t]), level)
        entries.append((level, threshold, error := int(miss(scores[t], threshold))))
        level = move(level, error, t)
    levels, thresholds, errors = map(list, zip(*entries, strict=True))
    return {"levels": levels, "errors": errors, "thresholds": thresholds, "scores": scores}


def audit(log, **options):
    return audit_online(**{"alpha": 0.1, "step": 0.05, "window": 40} | log | options)


@pytest.mark.parametrize("projected", [False, True])
@pytest.mark.parametrize("kind", [ACI, OLCP])
def test_certcps_own_logs_are_exact(kind, projected):
    run = kind(0.1, 0.05, 40, projected=projected).run(SCORES, X)
    log = {"levels": run.levels, "errors": run.errors, "thresholds": run.thresholds}
    found = audit(log, scores=SCORES, X=X if kind is OLCP else None, projected=projected or None)
    assert (found.verdict, found.projected, found.first_round) == ("exact", projected, None)
    assert (found.bound, found.lower, found.misses) == (run.bound, run.lower, run.misses)
    if kind is OLCP:
        assert audit(log, scores=SCORES, X=X, bandwidth=3).thresholds.verdict == "invalid"


@pytest.mark.parametrize("kind", [DtACI, OLCPHedge])
def test_the_guarantee_needs_no_window(kind):
    run = kind(0.1, 0.05, 40).run(SCORES, X)
    log = {"levels": run.levels, "errors": run.errors, "thresholds": run.thresholds}
    assert audit(log, scores=SCORES, window=None).verdict == "inconclusive"
    found = audit(log, scores=SCORES, window=None, skip_thresholds=True)
    assert "Not checked: the thresholds" in str(found).splitlines()[0]
    assert (found.verdict, found.bound, found.thresholds) == ("exact", run.bound, None)


def test_float_drift_passes_even_where_it_moves_the_rank():
    found = audit(float_log(lambda a, e, t: a + 0.05 * (0.1 - e) - 2e-17))
    assert found
    assert (found.verdict, found.thresholds.verdict, found.guaranteed) == ("drift", "drift", True)
    assert "moves the rank" in found.thresholds.cause


def test_single_precision_is_drift_too():
    log = float_log(lambda a, e, t: np.float32(a) + np.float32(0.05) * (np.float32(0.1) - e))
    for levels in (np.array(log["levels"], np.float32), list(map(str, log["levels"]))):
        assert audit(log, levels=levels).verdict == "drift"


@pytest.mark.parametrize(
    ("form", "verdict"), [(".9g", "drift"), (".12f", "drift"), (".7f", "borderline")]
)
def test_single_precision_is_no_fault_however_it_is_printed(form, verdict):
    log = float_log(lambda a, e, t: np.float32(a) + np.float32(0.005) * (np.float32(0.1) - e))
    levels = [format(float(np.float32(x)), form) for x in log["levels"]]
    assert audit(log, levels=levels, step=0.005).verdict == verdict


def test_single_precision_does_not_excuse_a_wrong_rank_in_a_long_window():
    scores = np.random.default_rng(0).random(10_001)
    log = {"levels": np.float32([0.1]), "errors": [0], "scores": [*scores, 0], "window": 10_001}
    right, wrong = np.sort(scores)[[9000, 9005]]
    found = [audit(log, thresholds=[x]).thresholds.verdict for x in (right, wrong)]
    assert found == ["exact", "invalid"]


def test_whole_scores_are_not_taken_for_single_precision():
    log = {"thresholds": [12_000_001], "scores": [12_000_001, 12_000_009]}
    assert audit_online([0.1], [0], 0.1, 0.05, **log).verdict == "invalid"


def test_a_fault_in_a_rounded_log_is_named_at_its_own_round():
    log = float_log(lambda a, e, t: a + 0.005 * (0.1 - e) + 0.02 * (t == 299))
    found = audit(log, levels=[f"{x:.3f}" for x in log["levels"]], step=0.005)
    assert (found.verdict, found.first_round) == ("invalid", 300)


def test_levels_that_show_no_update_earn_no_guarantee():
    log = float_log(lambda a, e, t: a)
    found = audit_online(log["levels"], log["errors"], 0.1, 0.0001)
    assert (found.verdict, found.guaranteed) == ("borderline", False)


@pytest.mark.parametrize("levels", [[1e308, -1e308], [0.1, "1e400"]])
def test_huge_levels_fail_without_a_warning(levels):
    assert audit_online(levels, [0, 1], 0.1, 0.05).first_round == 2


def test_the_result_behaves_like_the_other_audits(run, tmp_path):
    log = float_log(limit=clamped_rule, scores=range(99))
    rows = zip(log["levels"], log["errors"], log["thresholds"], range(1, 99), strict=True)
    lines = ["level,error,threshold,score", ",,,0", *(",".join(map(str, row)) for row in rows)]
    (path := tmp_path / "log.csv").write_text("\n".join(lines))
    command = "online", "audit", path, "--alpha", "0.1", "--step", "0.05", "--window", "40"
    found = audit(log)
    assert not found
    record = json.loads(run(*command, "--json").out)
    assert found.to_dict().items() <= record.items()
    printed = re.sub(r"(?s)\(line\s+\d+\)|Data .*?(?=Covered)", "", run(*command).out)
    assert str(found).split() == printed.split()
    write_report(found, tmp_path / "page.html")
    for page in ((tmp_path / "page.html").read_text(), found._repr_html_()):
        assert "break its rules, first in round 4." in page
        assert page.count("<img") == 3
    with pytest.raises(InputError, match="not a result"):
        write_report(ACI(0.1), tmp_path / "page.html")


def test_rounded_printing_is_borderline():
    log = float_log(lambda a, e, t: a + (0.1 - e) / 70)
    printed = {x: [f"{value:.5f}" for value in log[x]] for x in ("levels", "thresholds")}
    found = audit(log | printed, step="1/70")
    assert (found.levels.verdict, found.thresholds.verdict) == ("borderline", "borderline")
    printed["levels"][200] = f"{log['levels'][200] + 0.0001:.5f}"
    assert audit(log | printed, step="1/70").first_round == 201


@pytest.mark.parametrize(
    ("move", "first", "cause"),
    [
        (lambda a, e, t: a - 0.05 * (0.1 - e), 2, "wrong way"),
        (lambda a, e, t: a + 0.05 * (0.9 - e), 2, "1 - alpha"),
        (lambda a, e, t: a + 0.05 * (e - 0.9), 2, "mark covered"),
        (lambda a, e, t: a + 0.05000001 * (0.1 - e), 2, "a step of 0.05000001"),
        (lambda a, e, t: a, 2, "does not move"),
        (lambda a, e, t: a if t == 99 else a + 0.05 * (0.1 - e), 100, "does not move"),
        (lambda a, e, t: 0.1 if t == 99 else a + 0.05 * (0.1 - e), 100, "restart"),
        (lambda a, e, t: a + 0.05 * (0.1 - e) + 1e-9 * (t == 300), 301, "the level moves by"),
    ],
)
def test_a_wrong_update_is_named_at_its_first_round(move, first, cause):
    found = audit(float_log(move))
    assert (found.verdict, found.first_round, found.guaranteed) == ("invalid", first, False)
    assert cause in found.levels.cause
    assert found.thresholds.verdict != "invalid"


def test_levels_logged_after_their_update_are_recognised():
    log = float_log()
    assert (
        "after its round"
        in audit_online(log["levels"][1:], log["errors"][:-1], 0.1, 0.05).levels.cause
    )


def test_projection_passes_only_if_stated_and_guarantees_nothing():
    log = float_log(lambda a, e, t: max(a + 0.05 * (0.1 - e), 0), clamped_rule, scores=range(99))
    assert (audit(log).verdict, audit(log).projected) == ("invalid", True)
    found = audit(log, projected=True)
    assert (found.verdict, found.unshown, found.guaranteed) == ("inconclusive", "misses", False)
    steady = float_log(lambda a, e, t: max(a + 0.05 * (0.1 - e), 0), clamped_rule)
    assert audit(steady, projected=True)
    assert "guarantee no coverage" in str(audit(steady, projected=True)).splitlines()[0]
    assert found.lower == Fraction(45, 1000) * 98 - Fraction(1, 10)
    assert audit(log, projected=False).first_round == 4


def test_a_clamped_threshold_voids_the_guarantee():
    log = float_log(limit=clamped_rule, scores=range(99))
    found = audit(log)
    assert (found.levels.verdict, found.first_round, found.guaranteed) == ("drift", 4, False)
    assert "round 4 misses" in audit_online(log["levels"], log["errors"], 0.1, 0.05).reason


def test_a_wrong_quantile_fails_but_keeps_the_guarantee():
    def interpolated(past, level):
        return np.quantile(past, 1 - level) if level >= 0 else math.inf

    plus_one = float_log(limit=lambda past, level: rank_rule(past, level, 1))
    for log in (float_log(limit=interpolated), float_log(window=41), plus_one):
        found = audit(log)
        assert (found.thresholds.verdict, found.guaranteed) == ("invalid", True)
    assert audit(float_log(window=41)).first_round > 40
    assert audit(plus_one, plus_one=True).passed


def test_a_wrong_flag_is_found():
    found = audit(float_log(miss=lambda s, q: s >= q, scores=[3] * 50))
    assert (found.errors.verdict, found.first_round, found.guaranteed) == ("invalid", 1, False)
    assert audit(float_log(miss=lambda s, q: s > q and s != SCORES[200])).first_round == 200


def test_a_log_may_start_in_the_middle():
    tail = {name: column[150:] for name, column in float_log().items()}
    for scores, unchecked in ((SCORES, 0), (SCORES[151:], 40)):
        found = audit(tail, scores=scores)
        assert (found.passed, found.unchecked) == (True, unchecked)
    tail["thresholds"][40] = 1e9
    assert audit(tail, scores=SCORES[151:]).thresholds.round == 41
    assert audit(tail, scores=SCORES[151:], window=300).thresholds is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"errors": [2] * 399}, "no flag"),
        ({"errors": [1]}, "399 levels and 1 errors"),
        ({"levels": [math.inf] * 399}, "infinite"),
        ({"scores": [1]}, "1 scores"),
        ({"scores": None}, "pass both"),
        ({"window": None, "X": X}, "size of the window"),
        ({"bandwidth": 1}, "covariates"),
        ({"projected": "no"}, "not a flag"),
        ({"plus_one": "no"}, "not a flag"),
    ],
)
def test_bad_input(change, words):
    with pytest.raises(InputError, match=words):
        audit(float_log(), **change)


def test_a_lost_guarantee_is_no_pass_even_with_only_levels_and_errors():
    log = float_log(limit=clamped_rule, scores=range(60))
    found = audit_online(log["levels"], log["errors"], 0.1, 0.05)
    first = next(t for t, level in enumerate(log["levels"], 1) if level < -0.002)
    assert (found.verdict, found.levels.verdict, found.first_round) == ("invalid", "drift", first)
    assert "lost its guarantee" in str(found).splitlines()[0]


def test_thresholds_that_go_unchecked_are_named_in_the_headline():
    log = {name: values[-60:] for name, values in float_log().items()}
    assert audit(log).verdict == audit(log, window=None, scores=None).verdict == "inconclusive"
    longer = audit({name: values[-100:] for name, values in float_log().items()})
    assert longer
    assert "Not checked: the first 40 thresholds" in str(longer).splitlines()[0]
    with pytest.raises(InputError, match="do not skip"):
        audit(log, skip_thresholds=True)


@pytest.mark.parametrize("origin", [30, 1_700_000_000])
def test_errors_are_drift_only_if_one_arithmetic_gives_them_all(run, tmp_path, origin):
    rng = np.random.default_rng(1)
    pred = origin + rng.integers(0, 99, 200) / 10
    y, q = (pred + rng.normal(0, 0.15, 200)).round(1), np.full(200, 0.2)
    coarse = (0.2 + rng.random(200) / 100).astype(np.float32)

    def verdict(errors, thresholds):
        levels = 0.5 + 0.001 * np.append(0, np.cumsum(0.1 - errors))[:-1]
        columns = {"y": y, "f": pred, "level": levels, "threshold": thresholds, "error": errors * 1}
        pl.DataFrame(columns).write_csv(path := tmp_path / "log.csv")
        options = "--y y --pred f --alpha 0.1 --step 0.001 --skip-thresholds --json"
        return json.loads(run("online", "audit", path, *options.split()).out)["errors"]["verdict"]

    assert verdict(abs(y - pred) > q, q) == "drift"
    assert verdict(abs(y - pred) > np.where(np.arange(200) % 2, 0.21, 0.19), q) == "borderline"
    assert verdict(np.arange(200) % 10 == 0, coarse) == "invalid"


@pytest.mark.parametrize(("rounds", "verdict"), [(21, "inconclusive"), (22, "exact")])
def test_a_bound_that_allows_every_miss_is_no_pass(rounds, verdict):
    """0.95 / (0.05 * rounds) falls under 0.9 at 22 rounds."""
    run = ACI(coverage="90%", step=0.05).run(range(rounds + 1, 0, -1))
    assert audit_online(run.levels, run.errors, 0.1, 0.05).verdict == verdict
    assert run.passed == (verdict == "exact")


def test_a_short_stretch_of_a_long_run_passes():
    method = ACI(0.1, 0.05)
    method.run(SCORES)
    assert method.run([1.0])


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ({"limit": lambda past, level: rank_rule(past, level, 1)}, "right with --plus-one"),
        ({"window": 41}, "right with --window 41"),
    ],
)
def test_a_neighbouring_convention_is_named(code, words):
    found = audit(float_log(**code))
    assert (found.verdict, words in str(found).splitlines()[0]) == ("invalid", True)
    assert audit(float_log(**code), **found.neighbour)
