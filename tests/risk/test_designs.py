"""Units, groups, several risks, two thresholds and a prevalence, against plain fractions."""

import json
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta

import certcp
from certcp import certificates, risk
from tests.certificates import second_risks
from tests.certificates.second_parts import SIGNS
from tests.certificates.second_reader import TooLarge
from tests.risk import plain
from tests.risk.test_control import LEVELS, marked, verified

GRID = [Fraction(x, 4) for x in range(5)]
ROW = st.tuples(st.integers(0, 4).map(lambda x: Fraction(x, 4)), st.booleans())
ROWS = st.lists(ROW, min_size=2, max_size=30)
COVERS = st.sampled_from(["all", "any", "mean"])
GAINS = "precision", "npv", "recall"


def target(metric, alpha):
    return 1 - alpha if metric in GAINS else alpha


def shape(sign):
    return {"strict": "=" not in sign, "higher_is_better": "<" in sign}


def columns(rows):
    return [float(x) for x, _ in rows], [x for _, x in rows]


def thresholds(result):
    return {Fraction(result.candidates[j]) for j in marked(result)}


def both_checkers_accept(result):
    certificate, data = certificates.risk_control(replace(result, premises=()))
    assert certcp.verify(certificate, data).passed == (result.finding.status == 0)
    with suppress(TooLarge):
        assert second_risks.is_true(certificate["claim"], data)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(ROW, st.integers(0, 12), st.booleans()), min_size=2, max_size=40),
    st.sampled_from([*GAINS, "fpr"]),
    COVERS,
    st.sampled_from(list(SIGNS)),
    st.sampled_from([Fraction(1, 2), Fraction(3, 4)]),
    LEVELS,
    st.booleans(),
)
def test_units(table, metric, cover, sign, alpha, delta, picks_rows):
    table += [((GRID[2], label), 13, True) for label in (True, False)]
    rows, names, among = zip(*table, strict=True)
    units = [
        [x for x, own, kept in table if own == name and (kept or not picks_rows)]
        for name in set(names)
    ]

    def passes(t, level):
        total, n = plain.unit_tally(
            units, metric, lambda x: SIGNS[sign](x, t), cover, alpha, picks_rows
        )
        if cover == "mean" and metric in ("precision", "npv"):
            return plain.ratio_passes(units, metric, lambda x: SIGNS[sign](x, t), alpha, level)
        if cover == "mean":
            return plain.bounded_passes(total, n, alpha, level)
        return plain.lower_tail(total, n, alpha) <= level

    asked = {"units": names, "cover": cover, "among": among if picks_rows else None, **shape(sign)}
    result = risk.threshold(
        *columns(rows), metric, target(metric, alpha), delta, grid=GRID, **asked
    )
    if metric in ("recall", "fpr"):
        assert thresholds(result) == {t for t in GRID if passes(t, delta)}
        # With no grid, it finds one that errs as often as any that passes.
        free = risk.threshold(*columns(rows), metric, target(metric, alpha), delta, **asked)
        totals = [result.evidence.total(j) for j in marked(result)]
        assert not totals or free.evidence.total(free.index) >= max(totals)
        both_checkers_accept(free)
    else:
        assert thresholds(result) == plain.corrected(passes, GRID, delta, "holm")
    both_checkers_accept(result)


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 6), st.booleans()), min_size=1, max_size=20
    ),
    COVERS,
    st.sampled_from([float, np.float32, Fraction, str]),
    st.sampled_from([1, Fraction(3, 2)]),
)
def test_a_units_loss(table, cover, form, bound):
    table.append((1, 0, True))
    losses, names, among = zip(*table, strict=True)
    units = [
        [Fraction(x, 5) for x, own, kept in table if own == name and kept] for name in set(names)
    ]
    of_unit = {
        "all": lambda x: max(x, default=0),
        "any": lambda x: min(x, default=bound),
        "mean": lambda x: Fraction(sum(x), len(x) or 1),
    }[cover]
    matrix = [[form(Fraction(x, 5) if form is Fraction else x / 5)] for x in losses]
    result = risk.control(matrix, 0.5, 0.3, bound=bound, units=names, cover=cover, among=among)
    record = result.to_dict()
    assert (Fraction(record["errors"]), record["count"]) == (sum(map(of_unit, units)), len(units))
    verified(result)


@pytest.mark.parametrize(("nudge", "verdict"), [(0, "valid"), (Fraction(1, 10**70), "invalid")])
def test_units_of_which_little_is_flagged(nudge, verdict):
    """40 units have one flagged row in five. Only the bets certify that, and here just so."""
    place, units = np.arange(200) % 5, np.arange(200) // 5
    delta = 20 / (1 + Fraction(15, 16) / 5) ** 40 - nudge
    asked = {"deployed": 0, "held_out": True, "units": units, "cover": "mean"}
    result = risk.threshold(-place, place < 2, "precision", 0.5, delta, **asked)
    assert result.verdict == verdict
    both_checkers_accept(result)


@pytest.mark.parametrize("cover", ["all", "any", "mean"])
@pytest.mark.parametrize("metric", ["precision", "recall"])
def test_the_order_of_the_rows_does_not_count(cover, metric):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"who": rng.integers(400, size=3000), "label": rng.random(3000) < 0.4})
    frame["score"] = (0.3 + 0.4 * frame.label + rng.normal(0, 0.1, 3000)).clip(0, 1).round(3)
    asked = {"metric": metric, "target": 0.8, "delta": 0.1, "unit": "who", "cover": cover}
    found = [
        certcp.audit_file(
            frame.sample(frac=1, random_state=seed), command="risk", **asked
        ).to_dict()
        for seed in range(2)
    ]
    arrays = risk.threshold(
        frame.score, frame.label, metric, 0.8, 0.1, units=frame.who, cover=cover
    )
    assert found[0] == found[1]
    assert (found[0]["verdict"], found[0]["units"]) == ("certified", frame.who.nunique())
    assert found[0]["safe_threshold"] == arrays.to_dict()["safe_threshold"]


@given(ROWS, st.permutations(["precision", "recall", "fpr"]), LEVELS, LEVELS, LEVELS)
def test_several_risks_hold_together(rows, metrics, first, second, delta):
    alphas = dict(zip(metrics, (first, second), strict=False))

    def passes(t, level):
        tallies = {x: plain.tally(rows, x, lambda score: score >= t) for x in alphas}
        return all(plain.lower_tail(*tallies[x], alphas[x]) <= level for x in alphas)

    targets = {x: target(x, alpha) for x, alpha in alphas.items()}
    result = risk.threshold(*columns(rows), targets, delta=delta, grid=GRID)
    assert thresholds(result) == plain.corrected(passes, GRID, delta, "holm")
    both_checkers_accept(result)


@given(ROWS, LEVELS, LEVELS, st.sampled_from(list(SIGNS)), st.booleans())
def test_two_thresholds(rows, alpha, delta, sign, each):
    """The cleared rows mirror the flagged ones, so a row on either threshold is decided alike."""
    clears, share = SIGNS[sign.translate(str.maketrans("<>", "><"))], delta if each else delta / 2

    def certified(metric, flags):
        def passes(t, level):
            return (
                plain.lower_tail(*plain.tally(rows, metric, lambda x: flags(x, t)), alpha) <= level
            )

        return plain.corrected(passes, GRID, share, "holm")

    flagging, clearing = (
        certified("precision", SIGNS[sign]),
        certified("npv", lambda *x: not clears(*x)),
    )
    targets = dict.fromkeys(("precision", "npv"), 1 - alpha)
    result = risk.threshold(
        *columns(rows), targets, delta=delta, grid=GRID, each=each, **shape(sign)
    )
    assert (thresholds(result.flagged), thresholds(result.cleared)) == (flagging, clearing)
    points = [Fraction(x, 8) for x in range(9)]
    apart = [
        tuple(sorted((a, b)))
        for a in flagging
        for b in clearing
        if not any(SIGNS[sign](x, a) and clears(x, b) for x in points)
    ]
    assert result.safe_threshold in (apart or [None])
    both_checkers_accept(result)


def test_the_abstaining_example(run, folder):
    """Its classes are equal in number, which is a question until it is answered."""
    rows = np.arange(400)
    label = np.where((rows >= 140) & (rows < 260), rows % 2, rows >= 260)
    label[[40, 360]] = 1, 0
    pd.DataFrame({"score": rows / 400, "label": label}).to_csv("f.csv", index=False)
    asked = "risk", "f.csv", "--metric", "precision=0.9", "--metric", "npv=0.9"
    asked += "--grid", "0.1:0.9:0.1", "--ignore", "label"
    assert run(*asked[:-2], "--delta", 0.1).status == 3
    for levels in (["--delta", 0.1, "--pack", "pack"], ["--delta", 0.05, "--each"]):
        record = json.loads(run(*asked, *levels, "--json").out)
        assert (record["verdict"], record["safe_threshold"]) == ("certified", ["0.3", "0.7"])
        assert record["abstentions"] == pytest.approx(159 / 400)
    assert run("verify", "pack/certificate.json", "pack/data.csv").status == 0
    for pair, status in [
        ("0.3:0.7", 0),
        ("0.3:0.6", 1),
        ("0.4:0.7", 1),
        ("0.7:0.3", 2),
        ("0.5", 1),
    ]:
        assert run(*asked, "--delta", 0.1, "--threshold", pair).status == status


@settings(max_examples=40)
@given(ROWS, st.sampled_from(["precision", "npv"]), LEVELS, LEVELS, LEVELS)
def test_a_prevalence(rows, metric, alpha, prevalence, delta):
    rows += [(GRID[3], True), (GRID[1], False)] * 3
    grid = GRID[1:4]

    def passes(t, level):
        return plain.by_class_passes(rows, metric, lambda x: x >= t, alpha, prevalence, level)

    result = risk.threshold(
        *columns(rows), metric, 1 - alpha, delta, grid=grid, prevalence=prevalence
    )
    assert (
        thresholds(result)
        == verified_thresholds(result)
        == plain.corrected(passes, grid, delta, "holm")
    )


def verified_thresholds(result):
    return {Fraction(result.candidates[j]) for j in verified(result)}


def test_the_bound_is_clopper_and_pearsons():
    scores, labels = np.repeat([0.1, 0.9], [300, 200]), np.arange(500) >= 310
    asked = scores, labels, "precision", 0.9, 0.05
    alone = risk.threshold(*asked, deployed=0.5, held_out=True)
    of_two = risk.threshold(*asked, deployed=0.5, grid=[0, 0.5])
    for result, level in ((alone, 0.05), (of_two, 0.025)):
        assert 0 <= beta.ppf(level, 190, 11) - Fraction(result.to_dict()["proved"]) < 1e-5
    assert alone.to_dict()["cost"] == {"flagged": 0.4, "recall": 1.0, "fpr": 10 / 310}
    weighed = risk.threshold(*asked, deployed=0.5, held_out=True, prevalence=0.01)
    found, false = 0.01 * beta.ppf(0.025, 190, 1), 0.99 * beta.ppf(0.975, 11, 300)
    assert 0 <= found / (found + false) - weighed.proved[0] < 1e-5


@given(
    st.lists(st.tuples(ROW, st.sampled_from("abc")), min_size=1, max_size=40), LEVELS, st.booleans()
)
def test_groups_share_delta(table, delta, each):
    rows, names = zip(*table, strict=True)
    deployed = {name: GRID["abc".index(name)] for name in names}
    result = risk.threshold(
        *columns(rows), "recall", 0.5, delta, deployed=deployed, groups=names, each=each
    )
    share, due = delta if each else delta / len(deployed), {}
    for name, t in deployed.items():
        tally = plain.tally([x for x, own in table if own == name], "recall", lambda x, t=t: x >= t)
        due[name] = "valid" if plain.lower_tail(*tally, Fraction(1, 2)) <= share else "invalid"
    assert {name: own.verdict for name, own in result.groups.items()} == due
    assert (result.finding == "valid") == (set(due.values()) == {"valid"})
    both_checkers_accept(result)


def test_groups_from_a_file(run, folder):
    """The large group hides the small one, whose positives are never found."""
    score = np.concatenate([np.linspace(0, 1, 1000), np.linspace(0, 0.5, 60)])
    frame = pd.DataFrame({"site": ["north"] * 1000 + ["<b>$"] * 60, "score": score})
    frame["label"] = score > np.where(frame.site == "north", 0.6, 0.2)
    frame.to_csv("f.csv", index=False)
    asked = (
        "risk",
        "f.csv",
        "--metric",
        "recall",
        "--target",
        0.85,
        "--delta",
        0.1,
        "--group",
        "site",
    )
    found = run(*asked, "--threshold", 0.6, "--json", "--pack", "pack")
    verdicts = {name: x["verdict"] for name, x in json.loads(found.out)["groups"].items()}
    assert (found.status, verdicts) == (1, {"north": "valid", "<b>$": "invalid"})
    assert "<b>" not in Path("pack/report.html").read_text()
    assert run("verify", "pack/certificate.json", "pack/data.csv").status == 4
    assert run(*asked, "--threshold", "north=0.6", "--threshold", "<b>$=0.2").status == 0
    assert "group '<b>$'" in run(*asked, "--threshold", "north=0.6").err
    missed = {"narrow": frame.label & (score < 0.6), "wide": frame.label & (score < 0.2)}
    frame[["site"]].assign(**missed).to_csv("f.csv", index=False)
    asked = *asked[:2], "--metric", "loss", "--target", 0.2, *asked[6:], "--losses", "narrow,wide"
    found = json.loads(run(*asked, "--json", "--certificate", "c.json").out)
    assert [x["safe_threshold"] for x in found["groups"].values()] == ["narrow", "wide"]
    assert "candidate 'wide'" in run("verify", "c.json", "c.scores.csv").out
