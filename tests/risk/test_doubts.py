"""Samples that give a false pass, right ones that must raise no question, and the remedies."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import certcp
from certcp import risk

PRECISION, RECALL = ({"metric": x, "target": 0.8, "delta": 0.05} for x in ("precision", "recall"))


def drawn(seed=0, size=20_000, share=0.05):
    rng = np.random.default_rng(seed)
    label = rng.random(size) < share
    return pd.DataFrame(
        {"score": norm.cdf(rng.normal(size=size) + 3 * label - 1.5), "label": label}
    )


def true_precision(threshold, share=0.05):
    z = norm.ppf(threshold) + 1.5
    return 1 / (1 + (1 - share) * norm.sf(z) / (share * norm.sf(z - 3)))


def asked(frame, **options):
    """From a frame and from its arrays, which must agree."""
    result = certcp.audit_file(frame, command="risk", **options)
    options["deployed"] = options.pop("threshold", None)
    options["ignore"] = [f"{name}s" for name in options.get("ignore", ())]
    same = risk.threshold(frame.score, frame.label, **options)
    assert (same.verdict, same.safe_threshold) == (result.verdict, result.safe_threshold)
    assert [x.evidence for x in same.doubts] == [x.evidence for x in result.doubts]
    return result


ROWS = drawn()


@pytest.mark.parametrize(
    ("rows", "question", "words"),
    [
        (ROWS.groupby("label").head(500), PRECISION, "class by class"),
        (ROWS[ROWS.label], PRECISION, "No row is negative"),
        (ROWS[~ROWS.label], PRECISION | {"metric": "npv"}, "No row is positive"),
        (ROWS[ROWS.score > 0.9], PRECISION | {"threshold": 0.3, "held_out": True}, "well below"),
        (ROWS[ROWS.score > 0.9], PRECISION | {"grid": "0,0.5"}, "well below"),
        (ROWS[ROWS.score > 0.9], RECALL, "end abruptly"),
        (ROWS[ROWS.score > 0.9].round(2), RECALL, "end abruptly"),
        (ROWS[ROWS.score > 0.5], RECALL, "end abruptly"),
        (ROWS[ROWS.score >= 0.9], RECALL | {"threshold": 0.9}, "No score lies below"),
        (ROWS[ROWS.score < 0.3], RECALL | {"metric": "fpr", "target": 0.05}, "end abruptly"),
    ],
)
def test_rows_that_were_selected_beforehand(rows, question, words):
    (doubt,) = asked(rows, **question).doubts
    assert words in doubt.evidence
    with pytest.raises(certcp.InputError, match="in doubt"):
        certcp.certificates.risk_control(asked(rows, **question))
    assert asked(rows, **question, **doubt.remedies[-1].options).passed


@pytest.mark.parametrize("metric", ["precision", "npv", "recall", "fpr"])
def test_a_random_sample_raises_no_question(metric):
    target = 0.2 if metric == "fpr" else 0.8
    for seed, scale in enumerate([lambda x: x, lambda x: x.round(2), lambda x: x**3]):
        rows = drawn(seed, 3000, 0.3)
        assert risk.threshold(scale(rows.score), rows.label, metric, target, 0.05).passed
    assert risk.threshold(norm.ppf(rows.score), rows.label, metric, target, 0.05, grid="-4:4:0.1")


def test_the_floor_of_an_ensemble_is_no_cut():
    rows = drawn(0, 3000, 0.3)
    assert risk.threshold(rows.score.clip(lower=0.3), rows.label, "recall", 0.9, 0.05, literal=True)


def test_no_threshold_is_offered_beyond_the_scores_seen():
    assert asked(ROWS[ROWS.score >= 0.9], **PRECISION).safe_threshold == 0.9


def test_a_prevalence_makes_a_balanced_sample_usable():
    rows = drawn(1, 60_000).groupby("label").head(2500)
    assert true_precision(asked(rows, **PRECISION).safe_threshold) < 0.3
    result = asked(rows, **PRECISION, prevalence=0.05)
    assert (result.passed, 0.8 < true_precision(result.safe_threshold) < 0.97) == (True, True)


@pytest.mark.parametrize("question", [PRECISION, RECALL])
def test_scores_that_run_the_other_way(question):
    rows = ROWS.assign(score=1 - ROWS.score)
    (doubt,) = asked(rows, **question).doubts
    turned = asked(rows, **question, **doubt.remedies[0].options)
    assert 1 - turned.safe_threshold == pytest.approx(asked(ROWS, **question).safe_threshold)
    assert asked(ROWS, **question, higher_is_better=True).verdict == "inconclusive"


def test_a_threshold_off_the_grid_is_offered_the_nearest():
    question = PRECISION | {"grid": "0:1:0.05"}
    (doubt,) = asked(ROWS, **question, threshold=0.87).doubts
    assert doubt.remedies[0].options == {"threshold": "0.9"}
    assert asked(ROWS, **question, threshold="0.9").verdict == "valid"
    assert asked(ROWS, **question, threshold=0.51).verdict == "invalid"


@pytest.mark.parametrize("grid", [None, "0:1:0.01"])
def test_a_sequence_that_starts_where_no_row_is_flagged(grid):
    question = PRECISION | {"correction": "fixed_sequence"}
    assert "starts at 1," in asked(ROWS, **question, grid=grid).doubts[0].evidence
    assert asked(ROWS, **question, grid="0:0.95:0.01").verdict == "certified"
    assert asked(ROWS.assign(score=ROWS.score.to_numpy()[::-1]), **question, grid=grid).status == 1


def test_an_accuracy_is_not_taken_for_an_error_rate():
    question = {
        "command": "risk",
        "metric": "error",
        "correct": "label",
        "target": 0.9,
        "delta": 0.1,
    }
    (doubt,) = certcp.audit_file(ROWS, **question).doubts
    assert certcp.audit_file(ROWS, **question, **doubt.remedies[-1].options).passed
    assert risk.control([[0.5]] * 20, 0.9).verdict == "inconclusive"
    assert risk.control([[0.5]] * 20, coverage=0.1).verdict == "certified"


def test_recall_may_be_judged_on_the_positives_alone():
    assert certcp.audit_file(ROWS, command="risk", **RECALL, where="label=true").passed
    assert certcp.audit_file(ROWS, command="risk", **PRECISION, where="label=true").status == 3


def test_one_candidate_of_many():
    losses = np.random.default_rng(2).random((100, 50)) < 0.11
    losses[:, 6] = np.arange(100) < 4
    frame = pd.DataFrame(losses).add_prefix("m")
    question = {"command": "risk", "metric": "loss", "target": 0.1, "delta": 0.05, "losses": "m6"}
    (doubt,) = certcp.audit_file(frame, **question).doubts
    assert certcp.audit_file(frame, **question, **doubt.remedies[-1].options).passed
    nested = pd.DataFrame(np.arange(100)[:, None] < [20, 10, 4, 2], columns=["a", "b", "m6", "d"])
    assert certcp.audit_file(nested, **question).passed


def test_a_constant_column_is_not_taken_for_a_candidate():
    u = np.random.default_rng(0).random(300)
    frame = pd.DataFrame({"c1": u < 0.6, "c2": u < 0.4, "c3": 0}).astype(int)
    question = {"command": "risk", "metric": "loss", "target": 0.1, "delta": 0.1}
    (doubt,) = certcp.audit_file(frame, **question).doubts
    assert certcp.audit_file(frame, **question, **doubt.remedies[-1].options).passed
    assert certcp.audit_file(frame, **question, losses="c1,c2").verdict == "uncertified"
    assert risk.control(frame, 0.1, 0.1).verdict == "inconclusive"
    assert risk.control(frame.assign(c2=(u < 0.09) * 1), 0.1, 0.1).verdict == "certified"


def _scored(size, share=0.3, lead=3):
    rng = np.random.default_rng(4)
    labels = rng.random(size) < share
    return 1 / (1 + np.exp(lead / 2 - rng.normal(size=size) - lead * labels)), labels


def test_marks_that_the_labels_leave_are_doubted_until_vouched_for():
    scores, labels = _scored(3000)
    positives, negatives = np.flatnonzero(labels), np.flatnonzero(~labels)
    matched = np.append(positives[:400], negatives[:1200])
    copied = np.append(np.arange(3000), positives[:600])
    asked = "precision", 0.8, 0.05
    assert risk.threshold(scores, labels, *asked).verdict == "certified"
    for rows, words in [
        ((scores, scores > 0.5), "without an error"),
        ((scores[matched], labels[matched]), "3 times as many"),
        ((scores[copied], labels[copied]), "one class alone"),
    ]:
        assert any(words in x.evidence for x in risk.threshold(*rows, *asked).doubts)
        assert risk.threshold(*rows, *asked, ignore="labels", independent=True).passed


def test_a_saturated_float32_is_not_taken_for_copies():
    scores, labels = _scored(3000, lead=4)
    saturated = (1 / (1 + (1 / scores - 1) ** 7)).astype(np.float32)
    assert risk.threshold(saturated, labels, "precision", 0.9, 0.05).verdict == "certified"


def test_copies_matter_if_the_threshold_that_is_offered_rests_on_them():
    scores, labels = (np.tile(x, 5) for x in _scored(600))
    once = risk.threshold(scores[:600], labels[:600], "precision", 0.8, 0.05)
    found = risk.threshold(scores, labels, "precision", 0.8, 0.05)
    assert once.passed
    assert found.safe_threshold < once.safe_threshold
    assert found.verdict == "inconclusive"


def test_a_threshold_in_percent_is_not_passed_for_flagging_nothing():
    found = [risk.threshold(*_scored(1000), "fpr", 0.05, deployed=x).verdict for x in (1, 70)]
    assert found == ["valid", "inconclusive"]


def test_a_column_of_names_is_no_candidate(run, folder):
    rows = [f"image{i}.png,1,{int(i % 25 == 0)}" for i in range(100)]
    asked = "risk", "f.csv", "--metric", "loss", "--target", 0.1, "--json"
    Path("f.csv").write_text("\n".join(["image,a,b", *rows]))
    assert json.loads(run(*asked).out)["candidates"] == ["a", "b"]
