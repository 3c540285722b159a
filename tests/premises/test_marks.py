"""Ordinary slips that a file shows, and ordinary right files that look a little like them."""

import numpy as np
import pandas as pd
import pytest

import certcp
from tests.premises.generator import quantile

N = 1200
PAIR = {"y": "y", "pred": "pred"}


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def regression(rng, noise=1.0):
    size = rng.uniform(20, 90, N).round()
    return pd.DataFrame({"size": size, "pred": size / 2, "y": size / 2 + rng.normal(0, noise, N)})


def classifier(rng):
    chances = rng.dirichlet([0.5] * 3, N)
    labels = (rng.random((N, 1)) > chances.cumsum(1)).sum(1)
    frame = pd.DataFrame(chances, columns=["p_cat", "p_dog", "p_fox"])
    return (
        frame.assign(k=np.array(["cat", "dog", "fox"])[labels]),
        chances,
        chances[range(N), labels],
    )


def audit(frame, **options):
    """At the threshold that these very rows give."""
    scores = frame["score"] if "score" in frame else abs(frame.y - frame.pred)
    columns = {"score": "score"} if "score" in frame else PAIR
    asked = {"alpha": 0.1, "threshold": quantile(scores.to_numpy())} | columns | options
    return certcp.audit_file(frame, **asked)


def doubted(result):
    assert result.finding.status == 0
    return [doubt.premise for doubt in result.doubts]


def test_training_rows_at_the_top_of_a_file(rng):
    frame = regression(rng, np.repeat([0.5, 1], N // 2))
    assert doubted(audit(frame)) == ["sample"]
    assert audit(frame, ignore="y")
    assert audit(frame[N // 2 :])


@pytest.mark.parametrize("column", ["pred", "size", "error"])
def test_a_sorted_file_is_not_two_files(rng, column):
    frame = regression(rng)
    frame["y"] = frame.pred * rng.normal(1, 0.1, N)
    assert audit(frame.assign(error=abs(frame.y - frame.pred)).sort_values(column))


def test_one_fold_of_five_was_held_out(rng):
    fold = rng.integers(0, 5, N)
    frame = regression(rng, np.where(fold == 3, 1, 0.65)).assign(k=fold)
    assert audit(frame).doubts[0].remedies[0].options == {"where": ["k=3"]}


def test_a_hard_segment_is_no_split_unless_it_comes_in_a_block(rng):
    is_truck = rng.random(N) < 0.2
    pred = rng.uniform(20, 60, N) * np.where(is_truck, 3, 1)
    frame = pd.DataFrame({"k": is_truck, "pred": pred, "y": pred * rng.normal(1, 0.1, N)})
    assert audit(frame)
    assert doubted(audit(frame.sort_values("k"))) == ["sample"]


@pytest.mark.parametrize(
    "change", [lambda x: x / 40, lambda x: np.sqrt(x), np.log1p, lambda x: x // 10 * 10]
)
def test_a_score_that_only_rises_with_the_error(rng, change):
    frame = regression(rng, 10)
    errors = abs(frame.y - frame.pred)
    assert audit(frame.assign(score=errors.round(2)))
    frame["score"] = change(errors)
    assert np.mean(errors <= quantile(frame.score.to_numpy())) < 0.8
    result = audit(frame)
    assert doubted(result) == ["rule"]
    assert audit(frame, score=None, **result.doubts[0].remedies[0].options).finding == "invalid"
    assert audit(frame, literal="score")


def test_a_score_of_the_answer_or_of_the_wrong_tail(rng):
    frame, chances, own = classifier(rng)
    assert audit(frame.assign(score=1 - own))
    assert audit(frame.assign(score=own), threshold=-quantile(-own), higher_is_better=True)
    assert doubted(audit(frame.assign(score=1 - chances.max(1)))) == ["rule"]
    assert doubted(audit(frame.assign(score=own))) == ["rule"]
    assert audit(frame.assign(score=own), higher_is_better=True).verdict == "invalid"


def test_a_score_of_the_answer_beside_only_its_confidence(rng):
    frame, chances, own = classifier(rng)
    answers = np.array(["cat", "dog", "fox"])[chances.argmax(1)]
    frame = frame[["k"]].assign(a=answers, b=chances.max(1), c=own)
    assert audit(frame.assign(score=1 - own))
    assert doubted(audit(frame.assign(score=1 - frame.b))) == ["rule"]


def test_counts_that_a_model_has_learnt_by_heart(rng):
    frame = regression(rng, 4).round({"y": 0})
    frame["pred"] += rng.normal(size=N)
    assert audit(frame)
    assert doubted(audit(frame.assign(pred=frame.pred.mask(rng.random(N) < 0.4, frame.y))))


def test_a_trees_scale_is_no_unit(rng):
    leaf = rng.integers(0, 40, N)
    scores = abs(rng.normal(size=N)) * rng.lognormal(0, 1, 40)[leaf]
    assert audit(pd.DataFrame({"k": rng.uniform(1, 9, 40)[leaf], "score": scores}))
    assert doubted(audit(pd.DataFrame({"k": leaf, "score": scores}))) == ["independence"]


def test_a_forest_on_its_training_rows_may_get_one_wrong(rng):
    p = np.append(rng.uniform(0.55, 1, N - 1), 0.4)
    frame = {"k": ["a"] * N, "p_a": p, "p_b": 1 - p}
    result = certcp.audit_file(frame, label="k", alpha=0.1, threshold=quantile(1 - p))
    assert doubted(result) == ["sample"]


def test_copies_that_only_whole_rows_show(rng):
    frame = pd.DataFrame(rng.integers(0, 9, (N, 5)), columns=list("abcde"))
    frame["score"] = rng.poisson(3, N)
    assert audit(frame, delta=0.05, threshold=6)
    copies = frame.iloc[rng.integers(0, 20, N)]
    assert "same values" in str(audit(copies, delta=0.05, threshold=copies.score.max()))


def test_margins_are_rightly_negative(rng):
    margins = rng.uniform(-1, 1, N)
    assert certcp.audit_threshold(margins, 0.85, 0.1)
    assert doubted(certcp.audit_threshold(rng.normal(0, 0.25, N), 0.35, 0.1)) == ["rule"]


def test_a_file_whose_largest_errors_were_removed(rng):
    frame = regression(rng)
    trimmed = frame[abs(frame.y - frame.pred) < 1.645]
    assert doubted(audit(trimmed)) == ["sample"]
    assert audit(trimmed, ignore="y")
    log = certcp.audit_file(trimmed, command="holdout", alpha=0.1, threshold=1.4, **PAIR)
    assert doubted(log) == ["sample"]
    assert audit(frame.assign(y=frame.pred + rng.uniform(-1, 1, N)))


def test_rows_that_nobody_labelled():
    sets = ["[a, b]"] * 179 + ["[a]"] * 20
    frame = pd.DataFrame({"k": ["[]"] * 100 + ["[a, b]"] * 99, "s": ["[a, b]", *sets[:-1]]})
    asked = {"label": "k", "set": "s", "alpha": 0.1}
    assert "values" in doubted(certcp.audit_file(frame, **asked))
    assert certcp.audit_file(frame[100:], **asked).verdict == "invalid"
    assert certcp.audit_file(frame.sample(frac=1, random_state=0), **asked, literal="k")


def test_a_threshold_from_elsewhere_with_moderate_slack(rng):
    scores = abs(rng.normal(size=N))
    assert doubted(certcp.audit_threshold(scores, np.quantile(scores, 0.94), 0.1)) == ["rule"]
    assert certcp.audit_threshold(scores, np.quantile(scores, 0.91), 0.1)


def test_outcomes_that_pile_up_are_no_copies(rng):
    frame = regression(rng, 5)
    wages = rng.uniform(5, 50, 700)
    frame["y"] = rng.choice(wages, N, p=rng.dirichlet(np.full(700, 1.0)))
    frame["pred"] = frame.y + rng.normal(0, 5, N)
    assert audit(frame)
    half = regression(rng, 5)[: N // 2]
    two_models = pd.concat([half, half.assign(pred=half.pred + rng.normal(0, 1, N // 2))[9:]])
    assert doubted(audit(two_models)) == ["independence"]


def test_a_log_in_half_precision(rng):
    pred = rng.normal(50, 15, 5000)
    log = pd.DataFrame({"y": pred + rng.normal(0, 5, 5000), "pred": pred})
    log = log.astype(np.float16).astype(float)
    assert certcp.audit_file(log, command="holdout", alpha=0.1, threshold=8.5, **PAIR)


def test_two_errors_that_share_a_value_are_no_cluster(rng):
    frame = pd.DataFrame({"k": [0, 0, *rng.integers(1, 900, 298)], "covered": np.arange(300) > 1})
    assert certcp.audit_file(frame, command="holdout", alpha=0.05)


def test_zero_scores_that_the_columns_bear_out(rng):
    pred = np.where(rng.random(N) < 0.5, 0, rng.gamma(2, 3, N))
    y = np.where(
        pred > 0, abs(pred + rng.normal(0, 2, N)), rng.exponential(1, N) * (rng.random(N) < 0.1)
    )
    assert audit(pd.DataFrame({"a": y, "b": pred, "score": abs(y - pred)}))
    filled = regression(rng)
    filled["y"] = filled.y.mask(pred == 0, filled.pred)
    assert doubted(audit(filled.assign(score=abs(filled.y - filled.pred)))) == ["values"]
