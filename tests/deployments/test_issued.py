"""What production issued, against the rule: no rounding fails, and no other rule passes."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.deployments.worlds import (
    ENDS,
    cases,
    classified,
    errors,
    issued,
    judged,
    stopped,
    threshold,
)

pytestmark = pytest.mark.usefixtures("folder")
NAMES = np.array(["ant", "bee", "cat", "dog"])
OF_LABELS = {"y": None, "pred": None, "label": "label"}


def unrounded(seed, n, offset=0):
    rng = np.random.RandomState(seed)
    pred = offset + rng.uniform(0, 60, n)
    return pd.DataFrame({"y": pred + rng.normal(0, 4, n), "pred": pred})


def single(x, q):
    narrow = x.astype(np.float32)
    return issued(narrow, np.float32(q))


def outward(x, q):
    return x.assign(lo=np.floor(x["pred"] - q), hi=np.ceil(x["pred"] + q))


def whole_outcomes(x, q):
    return x.assign(y=x["y"].round(), lo=np.ceil(x["pred"] - q), hi=np.floor(x["pred"] + q))


def clipped(x, q):
    x = issued(x.assign(y=x["y"].clip(0)), q)
    return x.assign(lo=x["lo"].clip(0))


EXPORTS = {
    "doubles": issued,
    "one place": lambda x, q: issued(x, q).round(1),
    "only the ends": lambda x, q: issued(x, q).round({"lo": 2, "hi": 2}),
    "only the prediction": lambda x, q: issued(x, q).round({"pred": 0}),
    "ties": lambda x, q: issued(x.round(2), q).round(1),
    "whole numbers": lambda x, q: issued(x, q).round({"lo": 0, "hi": 0}),
    "five digits": lambda x, q: issued(x, q).map(lambda value: float(f"{value:.5g}")),
    "float32": single,
    "float32, rounded": lambda x, q: single(x, q).astype(float).round(5),
    "outward": outward,
    "inward, of whole outcomes": whole_outcomes,
    "clipped": clipped,
}


@pytest.mark.parametrize("export", EXPORTS)
def test_rounding_is_set_aside_and_another_threshold_is_not(export):
    make = EXPORTS[export]
    calibration = make(unrounded(0, 200), 7.5)[["y", "pred"]]
    step = 0.7 if export in ("whole numbers", "outward", "inward, of whole outcomes") else 0.1
    for q, verdict in ((7.5, "holds"), (7.5 - step, "mismatch"), (7.5 + 2 * step, "mismatch")):
        log = make(unrounded(1, 400), q)
        assert judged(calibration, log, 7.5).checks["issued"] == verdict, q


def test_large_values_leave_no_room_for_another_threshold():
    calibration, new = unrounded(0, 200, 1.7e9), unrounded(1, 400, 1.7e9)
    found = [judged(calibration, issued(new, q), 7.5).checks["issued"] for q in (7.5, 7.4)]
    assert found == ["holds", "mismatch"]


def test_whole_numbers_are_exact():
    calibration, new = unrounded(0, 200).round(), unrounded(1, 400).round()
    found = [judged(calibration, issued(new, q), 7).checks["issued"] for q in (7, 6)]
    assert found == ["holds", "mismatch"]


@pytest.mark.parametrize("places", [0, 1])
def test_a_coarse_scale_explains_errors_both_ways_and_no_smaller_threshold(places):
    rng = np.random.RandomState(0)
    calibration, fine = cases(rng, 200), cases(rng, 400)
    coarse = fine.round({"scale": places})
    for used, q, verdict in (
        (fine, 1.7, "holds"),
        (coarse, 1.7, "holds"),
        (coarse, 1.69, "mismatch"),
    ):
        log = issued(coarse, q * used["scale"]).round(3)
        assert judged(calibration, log, 1.7, scale="scale").checks["issued"] == verdict


def test_a_clip_that_cuts_off_outcomes_is_another_rule():
    log = issued(unrounded(1, 400), 7.5)
    result = judged(unrounded(0, 200), log.assign(lo=log["lo"].clip(0)), 7.5)
    assert result.checks["issued"] == "mismatch"


def test_wider_intervals_pass_only_if_that_is_said_and_count_for_the_limit():
    calibration, new = unrounded(0, 200), unrounded(1, 400)
    assert "wider = true" in str(judged(calibration, issued(new, 9), 7.5))
    result = judged(calibration, issued(new, 9), 7.5, ENDS | {"wider": True}, max_width=16)
    assert (result.checks["issued"], result.checks["size"]) == ("holds", "oversized")
    result = judged(calibration, issued(new, 7), 7.5, ENDS | {"wider": True})
    assert result.checks["issued"] == "mismatch"


def test_signed_rules():
    calibration, new = unrounded(0, 200), unrounded(1, 400)
    log = new.assign(lo=new["pred"] - 6, hi=new["pred"] + 9)

    def check(shipped, ends, **keys):
        return judged(calibration, log, shipped, ends, signed=True, **keys).checks["issued"]

    assert check([-6, 9], ENDS) == check({"lower": -6, "upper": 9}, ENDS) == "holds"
    assert check([-6, 9], ENDS, tails=[0.06, 0.04]) == "holds"
    assert check(9, {"upper": "hi"}) == check(-6, {"lower": "lo"}, higher_is_better=True) == "holds"
    assert check([-9, 6], ENDS) == check(9, ENDS) == check([-6, 9], {"upper": "hi"}) == "mismatch"


def test_quantile_regression():
    rng = np.random.RandomState(0)
    old, new = (
        x.assign(low=x["pred"] - x["scale"], high=x["pred"] + x["scale"]).round(3)
        for x in (cases(rng, 300), cases(rng, 400))
    )
    q, keys = threshold(errors(old) - old["scale"]), {"pred": None, "lower": "low", "upper": "high"}
    for times, verdict in ((1, "holds"), (0, "mismatch"), (2, "mismatch")):
        log = new.assign(lo=new["low"] - times * q, hi=new["high"] + times * q).round(3)
        assert judged(old, log, q, **keys).checks["issued"] == verdict


def aps(chances):
    return (chances[:, None, :] * (chances[:, None, :] >= chances[:, :, None])).sum(2)


def ranks(chances):
    return (chances[:, None, :] >= chances[:, :, None]).sum(2)


def as_lists(frame, held):
    return frame.assign(set=[json.dumps(NAMES[row].tolist()) for row in held])


def as_flags(frame, held):
    return frame.assign(
        **{f"set{name}": column for name, column in zip(NAMES, held.T, strict=True)}
    )


@pytest.mark.parametrize(
    ("score_type", "scores", "q", "other"),
    [("lac", lambda p: 1 - p, 0.85, 0.82), ("aps", aps, 0.95, 0.9), ("rank", ranks, 3, 2)],
)
@pytest.mark.parametrize(("write", "places"), [(as_lists, 2), (as_flags, 6)])
def test_sets_from_rounded_probabilities(score_type, scores, q, other, write, places):
    rng = np.random.RandomState(0)
    calibration, (new, chances, _) = classified(rng, 200)[0], classified(rng, 400, places=places)
    keys = OF_LABELS | {"score_type": score_type}
    for used, verdict in ((q, "holds"), (other, "mismatch")):
        log = write(new, scores(chances) <= used)
        assert judged(calibration, log, q, {"set": "set"}, **keys).checks["issued"] == verdict


def test_sets_with_a_threshold_for_each_class():
    rng = np.random.RandomState(0)
    (calibration, known, labels), (new, chances, _) = classified(rng, 800), classified(rng, 800)
    q = np.array([threshold(1 - known[labels == j, j]) for j in range(4)])
    shipped, keys = dict(zip(NAMES, q, strict=True)), OF_LABELS | {"group": "label"}
    held = 1 - chances <= q
    for limit, verdict in ((held.sum(1).max(), "holds"), (1, "oversized")):
        keys["max_set_size"] = int(limit)
        result = judged(calibration, as_lists(new, held), shipped, {"set": "set"}, **keys)
        assert (result.checks["issued"], result.checks["size"]) == ("holds", verdict)
    result = judged(
        calibration, as_lists(new, 1 - chances <= q.max()), shipped, {"set": "set"}, **keys
    )
    assert result.checks["issued"] == "mismatch"


def test_sets_of_two_numbered_classes_from_one_probability():
    rng = np.random.RandomState(0)

    def rows(n, q):
        p = rng.beta(0.5, 0.5, n)
        sets = [json.dumps([j for j in (0, 1) if abs(j - x) <= q]) for x in p]
        return pd.DataFrame({"label": (rng.rand(n) < p).astype(int), "p": p, "set": sets})

    keys = OF_LABELS | {"probability": "p"}
    for used, verdict in ((0.7, "holds"), (0.6, "mismatch")):
        result = judged(rows(200, 0.7), rows(400, used), 0.7, {"set": "set"}, **keys)
        assert result.checks["issued"] == verdict


def as_bars(frame, held):
    return frame.assign(set=["|".join(NAMES[row]) for row in held])


@pytest.fixture
def classes():
    rng = np.random.RandomState(3)
    (calibration, known, labels), (new, chances, _) = classified(rng, 500), classified(rng, 1200)
    return calibration, new, chances, threshold(1 - known[np.arange(500), labels])


@pytest.mark.parametrize("write", [as_lists, as_bars, as_flags])
def test_sets_that_the_file_does_not_name_are_found_by_their_values(classes, write):
    calibration, new, chances, q = classes
    right, other = 1 - chances <= q, ranks(chances) <= (1 if write is as_lists else 2)
    result = judged(calibration, write(new, right), q, {}, **OF_LABELS)
    assert result.passed
    result = judged(calibration, write(new, other), q, {}, **OF_LABELS)
    assert stopped(result) == {"issued": "inconclusive"}
    (doubt,) = result.doubts
    assert f"in {(right != other).any(1).sum():,} of 1,200 rows" in doubt.evidence
    found = [
        judged(calibration, write(new, other), q, x.options, **OF_LABELS) for x in doubt.remedies
    ]
    assert [x.checks["issued"] for x in found] == ["mismatch", None]
    assert found[1].passed


def test_a_likeliest_class_is_no_set_and_coverage_is_not_said_to_be_seen(classes):
    calibration, new, chances, q = classes
    log = as_flags(new, ranks(chances) == 1).assign(
        best=NAMES[chances.argmax(1)],
        order=[json.dumps(NAMES[row].tolist()) for row in chances.argsort(1)],
        tags=np.where(chances[:, 0] > 0.2, "[new, paid]", "[]"),
        note="seen, by hand",
    )
    log.loc[::50, "best"] = None
    result = judged(calibration, log, q, {}, **OF_LABELS)
    words = " ".join(str(result).split())
    assert result.passed
    assert "would have been covered" in words
    assert "were covered" not in words
    named = judged(calibration, as_lists(new, 1 - chances <= q), q, {"set": "set"}, **OF_LABELS)
    assert "were covered" in " ".join(str(named).split())


@pytest.mark.parametrize(
    "ends",
    [
        lambda x: issued(x, 0.5),
        lambda x: issued(x, 3.5).round({"lo": 0, "hi": 0}),
        lambda x: issued(x, x["scale"]),
        lambda x: x.assign(lo=x["pred"] - 2, hi=x["pred"] + 9),
        lambda x: x.assign(lo=x["pred"] / 1.1, hi=x["pred"] * 1.2),
    ],
)
def test_ends_that_the_file_does_not_name_are_found_by_their_values(ends):
    rng = np.random.RandomState(3)
    calibration, new = cases(rng, 500), cases(rng, 1200)
    result = judged(calibration, ends(new), threshold(errors(calibration)), {})
    assert stopped(result) == {"issued": "inconclusive"}
    assert result.doubts[0].remedies[0].options == ENDS


def test_right_ends_and_features_about_the_prediction_raise_no_doubt():
    rng = np.random.RandomState(3)
    calibration, new = cases(rng, 500), cases(rng, 1200)
    q, (down, up) = threshold(errors(calibration)), rng.gamma(4, 1, (2, 1200))
    log = issued(new, q).assign(low=new["pred"] - down, high=new["pred"] + up)
    assert (
        judged(calibration, log.assign(promised=new["pred"] + 10), q, {}).checks["issued"] is None
    )


def test_unnamed_ends_of_quantiles_and_of_a_rule_with_one_end():
    rng = np.random.RandomState(0)
    old, new = (
        x.assign(low=x["pred"] - x["scale"], high=x["pred"] + x["scale"]).round(3)
        for x in (cases(rng, 300), cases(rng, 400))
    )
    q, keys = threshold(errors(old) - old["scale"]), {"pred": None, "lower": "low", "upper": "high"}
    for times, verdict in ((1, None), (0, "inconclusive"), (0.5, "inconclusive")):
        log = new.assign(lo=new["low"] - times * q, hi=new["high"] + times * q).round(3)
        assert judged(old, log, q, {}, **keys).checks["issued"] == verdict
    for used, verdict in ((6, None), (4, "inconclusive")):
        log = new.drop(columns=["low", "high"]).assign(cap=new["pred"] + used)
        assert judged(old, log, 6, {}, signed=True).checks["issued"] == verdict
