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


@pytest.mark.parametrize(
    ("kept", "words"),
    [
        (lambda x: x.y - x.pred < 3, "above the prediction"),
        (lambda x: x.y - x.pred > -3, "below the prediction"),
        (lambda x: abs(x.y - x.pred) < 0.13 * x.pred, "percentage errors"),
    ],
)
def test_outliers_removed_by_another_kind_of_error(rng, kept, words):
    frame = regression(rng)
    frame["y"] = frame.pred * rng.lognormal(0, 0.12, N)
    assert audit(frame)
    assert words in audit(frame[kept(frame)]).doubts[0].evidence
    assert audit(frame[kept(frame)], ignore="y")


def test_bare_scores_that_were_cut_off(rng):
    scores = np.sort(rng.exponential(5, N))
    assert doubted(audit(pd.DataFrame({"score": scores[:1000]}))) == ["sample"]
    assert audit(pd.DataFrame({"score": scores[:1000]}), ignore="score")
    assert audit(pd.DataFrame({"score": rng.beta(0.4, 1, N)}))


def test_outcomes_filled_in_with_rounded_predictions(rng):
    pred = rng.uniform(300, 900, N)
    frame = pd.DataFrame({"pred": pred, "y": (pred + rng.normal(0, 200, N)).round(2)})
    assert audit(frame)
    filled = frame.y.mask(rng.random(N) < 0.3, pred.round())
    assert doubted(audit(frame.assign(y=filled))) == ["values"]


def test_a_long_file_of_rounded_scores_has_no_copies(rng):
    frame = pd.DataFrame({"score": rng.uniform(0, 300, 10**6).round(3)})
    result = audit(frame)
    assert result
    assert not any("sign against" in x.words for x in result.premises)


def test_an_outcome_with_few_values_has_no_copies():
    for rng in map(np.random.default_rng, range(30)):
        y = rng.choice(rng.uniform(0, 20, 14), 60)
        assert audit(pd.DataFrame({"y": y, "pred": y + rng.normal(size=60)}))


def test_days_that_are_barely_alike_are_no_units(rng):
    day = np.arange(3000) // 10
    frame = pd.DataFrame({"day": day, "score": abs(rng.normal(size=3000) + 9)})
    frame["score"] += rng.normal(0, 0.19, 300)[day]
    assert audit(frame)


@pytest.mark.parametrize(
    "band",
    [
        lambda x: pd.qcut(abs(x), 15).astype(str),
        lambda x: abs(x).between(1.5, 2.5),
        lambda x: x.round(),
    ],
)
def test_a_band_of_the_score_is_no_part(rng, band):
    frame = regression(rng)
    assert audit(frame.assign(k=band(frame.y - frame.pred)))


def test_a_part_is_compared_with_one_that_fares_otherwise(rng):
    log = pd.DataFrame({"k": np.resize(["a", "b"], N), "covered": np.arange(N) % 40 >= 14})
    result = certcp.audit_file(log, command="holdout", alpha=0.1, n=9)
    assert not any("sign against" in x.words for x in result.premises)
    assert not result.doubts


def intervals(rng, size=N):
    """They cover 84%."""
    pred = rng.normal(50, 15, size)
    log = {"y": pred + rng.normal(size=size), "lo": pred - 1.4, "hi": pred + 1.4}
    return pd.DataFrame(log | {"t": np.arange(size) * 12 // size})


def holdout(log, **options):
    columns = {} if "covered" in log else {"y": "y", "lower": "lo", "upper": "hi"}
    return certcp.audit_file(log, **{"command": "holdout", "alpha": 0.1} | columns | options)


def test_a_log_whose_hits_were_written_twice(rng):
    log = intervals(rng).round({"y": 1})
    twice = pd.concat([log, log[log.y.between(log.lo, log.hi)]])
    assert doubted(holdout(twice)) == ["independence"]


def test_outcomes_moved_into_their_intervals(rng):
    log = intervals(rng)
    assert doubted(holdout(log.assign(y=log.y.clip(lower=log.lo)))) == ["values"]
    counts = log.assign(y=(log.y * 2).round(), lo=(log.lo * 2).round(), hi=(log.hi * 2).round())
    assert holdout(counts, alpha=0.12)


@pytest.mark.parametrize("flag", ["y <= hi", "y >= lo"])
def test_a_flag_that_tests_one_end(rng, flag):
    log = intervals(rng)
    log["covered"] = log.eval(flag)
    result = holdout(log)
    assert doubted(result) == ["rule"]
    assert holdout(log, **result.doubts[0].remedies[0].options).verdict == "inconsistent"
    assert holdout(log, literal="covered")
    assert holdout(log.assign(lo=(log.lo + log.hi) / 2, covered=log.y <= log.hi))


def test_a_flag_that_takes_a_blank_for_a_hit(rng):
    log = intervals(rng)
    log["y"] = log.y.mask(rng.random(N) < 0.5)
    log["covered"] = ~((log.y < log.lo) | (log.y > log.hi))
    assert doubted(holdout(log)) == ["values"]
    assert holdout(log, literal="covered", independent=True)
    blank = log.assign(covered=log.covered.astype(float).mask(log.y.isna()))
    assert holdout(blank, set_aside=True).verdict == "inconsistent"
    flags = rng.random(N) < 0.92
    assert holdout(pd.DataFrame({"covered": flags, "note": np.where(flags, "", "late")}))


def test_a_flag_that_is_stuck(rng):
    log = intervals(rng, 6000)[["t"]]
    log["covered"] = rng.random(6000) < 0.91
    watch = {"command": "monitor", "time": "t"}
    assert holdout(log, **watch)
    log["covered"] |= log.t >= 10
    assert doubted(holdout(log, **watch)) == ["values"]
    assert holdout(log, **watch, literal="covered")


def test_recent_gaps_are_not_hidden_by_a_long_past(rng):
    log = intervals(rng, 6000).eval("lo = lo - 0.4").eval("hi = hi + 0.4")
    watch = {"command": "monitor", "time": "t", "set_aside": True}
    gaps = log.assign(y=log.y.mask((log.t >= 9) & (rng.random(6000) < 0.2)))
    result = holdout(gaps, **watch)
    assert "recent rows" in result.doubts[0].evidence
    assert holdout(gaps, **watch, **result.doubts[0].remedies[1].options)
    slow = log.assign(y=log.y.mask(rng.random(6000) < 0.7 * 0.3 ** (11 - log.t)))
    assert holdout(slow, **watch)


def test_premises_are_worded_for_units_and_weights(rng):
    frame = regression(rng).assign(u=range(N), w=1)
    by_unit = audit(frame, unit="u")
    assert "Each unit, with all its rows, is one case." in " ".join(str(by_unit).split())
    assert any("no other column" in x.words for x in by_unit.premises)
    weighted = audit(frame, weight="w", test_weight=1)
    assert not any("like the cases to come" in x.words for x in weighted.premises)


def test_a_classifiers_rows_that_lack_a_class_or_its_unsure_cases(rng):
    frame, chances, own = classifier(rng)

    def by_label(rows, **options):
        asked = {"label": "k", "alpha": 0.1, "threshold": quantile(1 - own[rows])}
        return certcp.audit_file(frame if "where" in options else frame[rows], **asked, **options)

    for rows, words in ((frame.k != "fox", "class 'fox'"), (chances.max(1) > 0.7, "70% sure")):
        assert words in by_label(rows).doubts[0].evidence
        assert by_label(rows, ignore="k")
    assert by_label(frame.k == "cat", where="k=cat")
