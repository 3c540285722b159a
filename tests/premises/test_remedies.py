"""Each mark, with meaningless names. Each remedy, pasted as it is printed, gives its answer."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

import certcp

pytestmark = pytest.mark.usefixtures("folder")
PAIR = "--y y --pred pred"


def normal(size, seed=0):
    return np.random.default_rng(seed).normal(size=size)


def at(scores, rank):
    return repr(float(np.sort(scores)[rank - 1]))


def training_rows():
    scores = abs(normal(1000)) * np.repeat([0.1, 1], [800, 200])
    return {"a b": ["-x"] * 800 + ["it's"] * 200, "score": scores}, f"--threshold {at(scores, 901)}"


def named_training_rows():
    columns = {"Data Set": ["Training set", "Validation"] * 20, "score": [*range(40)]}
    return columns, "--threshold 36"


def rows_beside_test_rows():
    return {
        "score": [*range(1, 20), *np.linspace(1.1, 9, 19), 99],
        "k": ["cal"] * 19 + ["test"] * 20,
    }, "--threshold 17"


def clusters():
    scores = np.repeat(abs(normal(30)), 10) * np.exp(normal(300, 1) / 20)
    return {"k": np.repeat(range(30), 10), "score": scores}, f"--threshold {at(scores, 271)}"


def clusters_behind_a_filter():
    columns, options = clusters()
    return columns, f"{options} --where k>=0 --where k!="


def long_file():
    label = np.random.default_rng(0).integers(0, 10, 50)
    is_true = (np.arange(10) == label[:, None]).ravel()
    scores = np.random.default_rng(1).random(500) + 0.3 * is_true
    columns = {"k": np.repeat(range(50), 10), "t": is_true * 1, "score": scores}
    return columns, f"--threshold {at(scores, 451)}"


def copies():
    return {"score": [*range(1, 16)] * 2}, "--delta 0.05 --threshold 15"


def frequencies():
    return {"score": range(1, 20), "k": [1] * 18 + [100]}, "--threshold 18"


def filler():
    return {"score": np.where(np.arange(1000) % 2, abs(normal(1000)), -1)}, "--threshold 1.4"


def imputed():
    pred = normal(1000)
    return {
        "y": pred + normal(1000, 1) * (np.arange(1000) % 2),
        "pred": pred,
    }, f"{PAIR} --threshold 1.4"


def coarse_export():
    return {"score": np.exp(normal(999) * 2.5 - 9).round(2)}, "--threshold 0.0003"


def filtered():
    y = normal(1000)
    return {"y": y, "pred": 0, "k": y**2}, f"{PAIR} --threshold 1.35 --where k<2.5"


def slack():
    return {"score": abs(normal(1000))}, "--threshold 2.71"


def signed():
    return {"Abweichung": normal(1000)}, "--threshold 1.4"


def forgotten_scale():
    scale = np.exp(normal(500, 1) / 5 - 0.4)
    y = normal(500) * scale
    return {"y": y, "pred": 0, "k": scale}, f"{PAIR} --threshold {at(abs(y) / scale, 420)}"


def ends_without_a_word():
    return {"y": normal(500), "a": -0.8, "b": 0.8}, "--y y --lower a --upper b"


def two_ends():
    return {
        "y": np.arange(29.0) + 0.25,
        "a": 0.901,
        "b": 27.601,
    }, "--y y --lower a --upper b --intervals"


def training_units():
    scores = abs(normal(3000)) * np.repeat([0.2, 1], [2100, 900])
    columns = {"u": np.arange(3000) // 3, "k": ["A"] * 2100 + ["B"] * 900, "score": scores}
    return columns, f"--unit u --threshold {at(scores.reshape(-1, 3).max(1), 901)}"


def unjudged_claims():
    flags = np.resize([0, 1, -1], 297)
    scores = abs(normal(297))
    columns = {"u": np.arange(297) // 3, "k": flags, "score": scores}
    return columns, f"--unit u --among k=0 --threshold {at(scores[flags == 0], 90)}"


def capped():
    return {"score": abs(normal(500)).clip(max=1.25)}, "--threshold 1.25"


def filled_in_and_rounded():
    columns, options = imputed()
    return columns | {"y": columns["y"].round(2)}, options


def coded_scale():
    scale = np.where(np.arange(1000) % 2, 1 + abs(normal(1000, 1)) / 9, 9999)
    return {"y": normal(1000), "pred": 0, "s": scale}, f"{PAIR} --scale s --threshold 1.3"


def only_right_answers():
    p = np.random.default_rng(0).uniform(0.5, 1, 299)
    return {
        "label": ["a"] * 299,
        "p_a": p,
        "p_b": 1 - p,
    }, f"--label label --threshold {at(1 - p, 270)}"


def turned():
    return {"score": np.arange(1, 100)}, "--threshold 10"


CASES = {  # The premise in doubt, and the status after each remedy that has options.
    training_rows: ("sample", [1, 0]),
    named_training_rows: ("fixed", [1, 0]),
    rows_beside_test_rows: ("sample", [1, 0]),
    clusters: ("independence", [1, 0]),
    clusters_behind_a_filter: ("independence", [1, 0]),
    long_file: ("independence", [1, 0]),
    copies: ("independence", [0]),
    frequencies: ("independence", [0]),
    filler: ("values", [0]),
    imputed: ("values", [0]),
    coarse_export: ("values", [0]),
    filtered: ("sample", [0]),
    slack: ("rule", [0]),
    signed: ("rule", [1, 0]),
    forgotten_scale: ("rule", [1, 0]),
    ends_without_a_word: ("rule", [1, 0]),
    two_ends: ("rule", [1, 0]),
    training_units: ("sample", [1, 0]),
    unjudged_claims: ("values", [0]),
    capped: ("values", [0]),
    filled_in_and_rounded: ("values", [0]),
    coded_scale: ("values", [0]),
    only_right_answers: ("sample", [0]),
    turned: ("rule", [0, 1]),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_a_doubt_and_its_remedies(run, case):
    (columns, options), (premise, statuses) = case(), CASES[case]
    pd.DataFrame(columns).to_csv("a.csv", index=False)
    asked = ["audit", "a.csv", "--alpha=0.1", *options.split()]
    record, text = json.loads(run(*asked, "--json").out), run(*asked)
    states = {x["name"]: x["state"] for x in record["premises"]}
    assert (text.status, record["verdict"], states[premise]) == (3, "inconclusive", "doubted")
    doubts = [re.findall(r"What to do .*? (--.*)", x) for x in text.out.split("  Also in doubt")]
    advice = [shlex.split(x) for x in doubts[0]]
    declared = [word for other in doubts[1:] for word in shlex.split(other[-1])]
    assert [run(*asked, *x, *declared).status for x in advice] == statuses


@pytest.mark.parametrize(
    ("case", "declared"),
    [(copies, "independent"), (filler, "literal"), (slack, "margin"), (signed, "signed")],
)
def test_arrays_raise_the_same_doubts(case, declared):
    columns, options = case()
    ((name, scores),), words = columns.items(), options.split()
    asked = pd.Series(scores, name=name), words[-1], 0.1, words[1] if len(words) > 2 else None
    audit = certcp.audit_threshold(*asked)
    assert [doubt.premise for doubt in audit.doubts] == [CASES[case][0]]
    assert f"{declared}=True" in str(audit)
    assert audit.certificate() is None
    assert certcp.audit_threshold(*asked, **{declared: True})


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ({"alpha": 0.9}, {"coverage": 0.1}),
        ({"alpha": 0.1, "delta": 0.95}, {"alpha": 0.1, "confidence": 0.05}),
    ],
)
def test_a_level_over_one_half_must_be_given_as_its_complement(slip, meant):
    scores = {"score": range(1, 100)}
    threshold = certcp.threshold(scores["score"], **slip)
    for ask in (
        lambda levels: certcp.audit_file(scores, threshold=threshold, **levels),
        lambda levels: certcp.audit_threshold(scores["score"], threshold, **levels),
    ):
        assert (ask(slip).verdict, ask(meant).verdict) == ("inconclusive", "valid")


def test_every_doubt_is_in_one_report_and_a_failure_needs_none():
    columns = clusters()[0] | {"part": ["train", "cal"] * 150}
    passing, failing = (
        certcp.audit_file(columns, alpha=0.1, threshold=x) for x in (at(columns["score"], 271), 0.1)
    )
    assert {x.premise for x in passing.doubts} == {"independence", "fixed"}
    assert (failing.verdict, failing.doubts) == ("invalid", [])


def test_a_long_file_is_looked_at_in_part_and_still_shows_its_clusters():
    order = np.random.default_rng(0).permutation(200_000)
    scores = (np.repeat(abs(normal(50_000)), 4) * np.exp(normal(200_000, 1) / 3))[order]
    ask = {"alpha": 0.1, "threshold": at(scores, 180_001)}
    assert "'k' are alike" in str(certcp.audit_file({"k": order // 4, "score": scores}, **ask))
    assert certcp.audit_file({"k": np.arange(200_000) // 4, "score": scores}, **ask)


@pytest.mark.parametrize("arithmetic", ["float64", "float32", "decimal"])
@pytest.mark.parametrize("tenths", range(1, 10))
def test_a_stated_arithmetic_is_the_only_one_tried(arithmetic, tenths):
    p = np.repeat([1, tenths / 10, 0], [75, 20, 4])
    frame, threshold = {"label": ["a"] * 99, "p_a": p, "p_b": (1 - p).round(1)}, f"0.{10 - tenths}"
    kind = np.dtype(arithmetic.replace("decimal", "float64")).type
    accepts = arithmetic == "decimal" or 1 - kind(tenths / 10) <= kind(threshold)
    asked = {"label": "label", "ignore": "label", "alpha": 0.1, "threshold": threshold}
    audit = certcp.audit_file(frame, **asked, prefix="p_", arithmetic=arithmetic)
    assert (audit.passed, audit.accepted) == (accepts, 95 if accepts else 75)
    assert certcp.verify(*audit.certificate()).passed == accepts


def test_a_filter_within_units_may_drop_none():
    relevant = (np.arange(400) % 2 == 0) & (np.arange(400) >= 60)
    frame = {"u": np.arange(400) // 2, "k": relevant, "score": abs(normal(400))}
    asked = {
        "alpha": 0.1,
        "unit": "u",
        "cover": "any",
        "threshold": at(frame["score"][relevant], 154),
    }
    assert "30 units altogether" in str(certcp.audit_file(frame, **asked, where="k=true"))
    assert certcp.audit_file(frame, **asked, among="k=true").verdict == "invalid"
    assert not certcp.audit_file(frame, **asked | {"threshold": "inf"}, among="k=true")


def test_smoothed_p_values_are_not_failed_for_their_draws():
    ranks, draws = np.arange(1, 100), np.random.default_rng(0).random(99)
    verdicts = [
        certcp.audit_file(
            {"label": [0] * 99, "p0": p, "p1": p}, label="label", p_values="p", alpha=0.1
        ).verdict
        for p in ((ranks + 1) / 100, (ranks - 1 + draws / 2) / 100, ranks / 100)
    ]
    assert verdicts == ["valid", "inconclusive", "invalid"]
