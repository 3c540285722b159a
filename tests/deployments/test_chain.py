"""Each link of the chain is broken in turn, and the right one says so."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.ensemble import ExtraTreesRegressor

import certcp
from tests.deployments.worlds import (
    COLUMNS,
    ENDS,
    cases,
    dated,
    errors,
    issued,
    judged,
    quantile,
    stopped,
    threshold,
)

pytestmark = pytest.mark.usefixtures("folder")


@pytest.fixture
def rng():
    return np.random.RandomState(3)


@pytest.fixture
def world(rng):
    """A right calibration, new cases like it, and its threshold."""
    calibration = cases(rng, 1000)
    return calibration, cases(rng, 3000), threshold(errors(calibration))


def states(result):
    return {premise.name: premise.state for premise in result.premises}


def test_a_whole_chain_passes_and_checks_two_premises(world):
    calibration, new, q = world
    result = judged(calibration, issued(new, q), q, max_width=2 * q)
    assert result.passed
    assert list(result.checks) == ["audit", "issued", "overlap", "monitor", "shift", "size"]
    assert None not in result.checks.values()
    assert (states(result)["rule"], states(result)["exchangeability"]) == ("checked", "checked")
    assert states(result.audit)["exchangeability"] == states(result)["fixed"] == "assumed"
    record = result.to_dict()["monitor"]
    assert (record["n"], record["rank"]) == (1000, 901)
    assert sum(record["covered"]) == (errors(new) <= q).sum()


def test_a_shipped_threshold_that_is_too_small(world):
    calibration, new, _ = world
    q = round(np.quantile(errors(calibration), 0.895), 4)
    result = judged(calibration, issued(new, q), q)
    assert (result.verdict, result.status, result.checks["issued"]) == ("invalid", 1, "holds")


@pytest.mark.parametrize("share", [1, 0.5])
def test_a_model_that_was_fitted_on_its_calibration_rows(rng, share):
    X = rng.uniform(0, 1, (5000, 4))
    y = 50 + 30 * X[:, 0] + rng.normal(0, 4, len(X))
    model = ExtraTreesRegressor(10, min_samples_leaf=2, random_state=0)
    fitted = slice(0, 1000 + int(1000 * share))
    frame = pd.DataFrame({"y": y, "pred": model.fit(X[fitted], y[fitted]).predict(X)}).round(5)
    calibration, new = frame[1000:2000].sample(frac=1, random_state=0), frame[2000:]
    q = quantile(errors(calibration)) + 1e-9
    result = judged(calibration, issued(new, q), q)
    assert result.audit.passed, "the rows alone do not show it"
    assert (result.status, result.checks["shift"]) == (1, "shifted")
    assert states(result)["exchangeability"] == "doubted"
    assert "fitted on calibration rows" in " ".join(str(result).split())


def test_rows_that_were_filtered_by_their_score(world):
    calibration, new, _ = world
    kept = calibration[errors(calibration) < errors(calibration).quantile(0.85)]
    q = quantile(errors(kept)) + 1e-9
    result = judged(kept, issued(new, q), q, ignore=COLUMNS["y"])
    assert result.audit.passed, "its owner has vouched for the rows"
    assert stopped(result) == {"monitor": "alarm", "shift": "shifted"}


def test_a_shift_between_calibration_and_production(world, rng):
    calibration, new, q = world
    later = pd.concat([new[:2000], cases(rng, 1000, spread=1.7)])
    result = judged(calibration, issued(later, q), q)
    assert stopped(result) == {"monitor": "alarm", "shift": "shifted"}
    assert result.to_dict()["monitor"]["change"] == "2024-09"


def test_a_shift_that_spares_this_threshold_is_held_to_the_tolerance(world):
    calibration, new, q = world
    size = errors(new)
    moved = new.assign(y=new["pred"] + np.where(size < q, q * (size / q) ** 0.55, size)).round(5)
    assert stopped(judged(calibration, issued(moved, q), q)) == {"shift": "shifted"}
    assert judged(calibration, issued(moved, q), q, ENDS | {"tolerance": 0.25}).passed


@pytest.mark.parametrize(
    "half",
    [
        lambda x, q: q - 0.01,
        lambda x, q: q + 0.01,
        lambda x, q: q * x["scale"] / x["scale"].mean(),
        lambda x, q: np.where(np.arange(len(x)) == 2999, q / 2, q),
    ],
    ids=["smaller", "larger", "scaled", "one row"],
)
def test_production_applies_another_rule(world, half):
    calibration, new, q = world
    result = judged(calibration, issued(new, half(new, q)).round(4), q)
    assert (result.verdict, stopped(result)) == ("mismatch", {"issued": "mismatch"})
    assert states(result)["rule"] == "doubted"
    assert result.certificate() is None


def test_production_forgets_the_scale(world):
    calibration, new, _ = world
    q = threshold(errors(calibration) / calibration["scale"])
    assert judged(calibration, issued(new, q * new["scale"]), q, scale="scale").passed
    assert judged(calibration, issued(new, q), q, scale="scale").verdict == "mismatch"


def test_an_old_threshold_is_named_and_a_new_watch_leaves_it_behind(world):
    calibration, new, q = world
    log = dated(new)
    log = issued(log, np.where(log["date"] < "2024-04", 9.25, q))
    words = " ".join(str(judged(calibration, log, q)).split())
    assert f"{(log['date'] < '2024-04').sum()} of the 3,000" in words
    assert "line 2" in words
    assert "threshold of about 9.25" in words
    assert judged(calibration, log, q, ENDS | {"since": "2024-04-01"}).passed


@pytest.mark.parametrize("copied", [30, 1000])
def test_calibration_rows_in_the_log(world, copied):
    calibration, new, q = world
    log = pd.concat([new, calibration[:copied]]).sample(frac=1, random_state=0)
    result = judged(calibration, issued(log, q), q)
    assert stopped(result) == {"overlap": "reused"}
    assert f"{copied:,} of the log's" in str(result)


def test_one_copy_shows_if_its_digits_are_many(world, rng):
    calibration, new, q = world
    for frame in (calibration, new):
        frame["pred"] += rng.uniform(0, 1e-6, len(frame))
    log = issued(pd.concat([new, calibration[:1]]), q)
    assert stopped(judged(calibration, log, q)) == {"overlap": "reused"}


@pytest.mark.parametrize("places", [0, 1])
def test_rows_that_are_equal_by_chance_are_no_copies(world, places):
    calibration, new = (x.round(places).drop(columns="scale") for x in world[:2])
    q = round(quantile(errors(calibration), 0.92), 1) + 10.0**-places / 2
    assert len(calibration.merge(new))
    assert judged(calibration, issued(new, q), q).passed


def test_a_limit_on_width_is_met_exactly_and_holds_for_the_log_too(world):
    calibration, new, _ = world
    q = threshold(errors(calibration) / calibration["scale"])
    new.loc[5, "scale"] = 10
    log, widest = issued(new, q * new["scale"]).round(2), round(20 * q, 3)
    assert judged(calibration, log, q, scale="scale", max_width=widest).passed
    result = judged(calibration, log, q, scale="scale", max_width=widest - 0.001)
    assert stopped(result) == {"size": "oversized"}
    assert "in the log" in str(result)


@pytest.mark.parametrize("rows", [60, 3000])
def test_a_target_that_must_be_shown(world, rows):
    calibration, new, _ = world
    q = round(quantile(errors(calibration), 0.93), 3)
    result = judged(calibration, issued(new[:rows], q), q, ENDS | {"require_target": True})
    chance = binom.sf((errors(new[:rows]) <= q).sum() - 1, rows, 0.9)
    assert (chance <= 0.05 * 12 / (23 * 24)) == (rows == 3000)
    assert stopped(result) == ({} if rows == 3000 else {"target": "inconclusive"})


def test_what_a_log_cannot_show_is_not_called_checked(world):
    calibration, new, q = world
    result = judged(calibration, new, q, {})
    assert result.passed
    assert (result.checks["issued"], states(result)["rule"]) == (None, "assumed")
    bare = issued(new, q)[["y", "lo", "hi"]]
    with pytest.raises(certcp.InputError, match=r"no column 'pred'.*scores = false"):
        judged(calibration, bare, q)
    for log, keys in ((bare, ENDS), (pd.DataFrame({"ok": errors(new) <= q}), {"covered": "ok"})):
        result = judged(calibration, log, q, keys | {"scores": False})
        assert result.passed
        assert [x for x, y in result.checks.items() if y is None] == ["issued", "overlap", "shift"]
        assert "Not checked" in str(result)
        assert states(result)["exchangeability"] == "assumed"


def test_a_log_may_name_its_columns_otherwise(world):
    calibration, new, q = world
    log = issued(new, q).rename(columns={"y": "actual", "pred": "guess"})
    assert judged(calibration, log, q, ENDS | {"y": "actual", "pred": "guess"}).passed


def test_a_filter_that_both_files_could_take_is_not_left_to_one(world):
    calibration, new, q = (
        *(x.assign(site=["a", "b"] * (len(x) // 2)) for x in world[:2]),
        world[2],
    )
    log, where = issued(new, q), {"where": {"site": "a"}}
    with pytest.raises(certcp.InputError, match="filtered by 'site'"):
        judged(calibration, log, q, **where)
    for own, rows in ((where, 1500), ({"where": []}, 3000)):
        assert sum(judged(calibration, log, q, ENDS | own, **where).parts["monitor"].total) == rows


def test_an_interval_is_checked_before_its_outcome_comes(world):
    calibration, new, q = world
    log, keys = issued(new, q), ENDS | {"set_aside": True}
    log.loc[2990:, "y"] = np.nan
    assert judged(calibration, log, q, keys).passed
    log.loc[2995:, "hi"] -= 1
    assert stopped(judged(calibration, log, q, keys)) == {"issued": "mismatch"}


def test_groups_are_watched_with_their_own_thresholds_and_in_any_mixture(rng):
    def mixed(quiet, loud):
        parts = cases(rng, quiet).assign(site="a"), cases(rng, loud, 3).assign(site="b")
        return pd.concat(parts).sample(frac=1, random_state=0)

    calibration, new = mixed(900, 400), mixed(500, 2500)
    q = {site: threshold(errors(rows)) for site, rows in calibration.groupby("site")}
    result = judged(calibration, issued(new, new["site"].map(q)), q, group="site")
    assert result.passed
    watched = result.to_dict()["monitor"]["groups"]
    assert {site: x["n"] for site, x in watched.items()} == {"a": 900, "b": 400}
    result = judged(calibration, issued(new, q["b"]), q, group="site")
    assert stopped(result) == {"issued": "mismatch"}


def test_a_group_that_is_too_small_or_was_never_calibrated(world):
    calibration, new = (x.assign(g=np.where(x.index % 200, "big", "rare")) for x in world[:2])
    q = {"big": threshold(errors(calibration[calibration["g"] == "big"])), "rare": np.inf}
    log = issued(new, new["g"].map(q))
    assert judged(calibration, log, q, group="g").passed
    with pytest.raises(certcp.InputError, match="'new', which nothing was calibrated for"):
        judged(calibration, log.replace("rare", "new"), q, group="g")


def test_intervals_that_were_audited_as_they_are(world):
    calibration, new, q = world
    keys = {"pred": None, "threshold_from": None, "intervals": True} | ENDS
    assert judged(issued(calibration, q), issued(new, q), 0, {}, **keys).passed
    assert judged(issued(calibration, q), issued(new, q / 2), 0, {}, **keys).verdict == "alarm"


@pytest.mark.parametrize("higher", [False, True])
def test_scores_as_they_are_have_a_direction(rng, higher):
    sign, keys = -1 if higher else 1, {"y": None, "pred": None, "higher_is_better": higher}
    old, new = rng.uniform(1, 2, 1000).round(6), rng.uniform(1, 2, 2000).round(6)
    frames = [pd.DataFrame({"score": 3 + sign * x}) for x in (old, new, new + 0.3, new - 0.3)]
    q = round(3 + sign * threshold(old), 4)
    found = [judged(frames[0], log, q, {}, **keys).checks["shift"] for log in frames[1:]]
    assert found == ["consistent", "shifted", "consistent"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"alpha": 0.2}, "takes alpha from its deployment"),
        ({"threshold": 9}, "takes threshold from its deployment"),
        ({"unit": "date"}, 'add cover = "mean"'),
        ({"tolerence": 0.1}, "the nearest is tolerance"),
        ({"max_width": 9}, r"move it above \[deployment.log\]"),
        ({"time": None}, "time is required"),
        ({"wider": True}, "needs both"),
        ({"set": "lo"}, "needs the deployment's label"),
        ({"scores": False}, "needs lower and upper"),
        (ENDS | {"covered": "ok"}, "has flags"),
        (ENDS | {"scores": False, "tolerance": 0.1}, "this log has none"),
        ({"tolerance": 2}, "tolerance=.2"),
        ({"significance": 5}, "significance"),
    ],
)
def test_a_key_that_would_be_ignored_is_refused(world, keys, message):
    calibration, new, q = world
    with pytest.raises(certcp.InputError, match=message):
        judged(calibration, issued(new[:100], q), q, keys)
    assert sorted(x.name for x in Path().iterdir() if x.suffix != ".csv") == [
        "d.toml",
        "model.json",
    ]


def test_a_log_that_has_died_is_no_pass(world):
    calibration, new, q = world

    def status(day, **keys):
        return judged(calibration, issued(new, q), q, ENDS | {"as_of": day} | keys).status

    assert [status(day) for day in ("2025-02-25", "2025-10-01")] == [0, 3]
    assert [status("2025-02-25", max_age=x) for x in ("45 days", "60 days")] == [3, 0]


def test_a_calibration_that_is_yet_to_ship_passes_but_not_for_long(world):
    calibration, new, q = world
    for day, status in (("2025-01-01", 0), ("2025-03-01", 0), ("2025-04-01", 3)):
        result = judged(
            calibration, issued(new, 1), q, ENDS | {"since": "2025-01-02", "as_of": day}
        )
        assert (result.status, states(result)["rule"]) == (status, "assumed")


def test_units_are_watched_as_they_were_calibrated(rng):
    def visits(n, spread=1):
        frame = cases(rng, n, spread).loc[np.repeat(range(n), 3)].reset_index(names="patient")
        return frame.assign(y=(frame["y"] + rng.normal(0, 1, 3 * n)).round(5))

    calibration = visits(400)
    q = threshold(errors(calibration).groupby(calibration["patient"]).max())
    for spread, failed in ((1, {}), (1.8, {"monitor": "alarm", "shift": "shifted"})):
        result = judged(calibration, issued(visits(732, spread), q), q, unit="patient")
        assert stopped(result) == failed
        assert (result.parts["shift"].n, sum(result.parts["monitor"].total)) == (400, 732)


def test_a_log_whose_rows_depend_on_each_other_is_answered_in_its_own_table(world, rng):
    calibration, new, q = world
    new = new[:300].loc[np.repeat(range(300), 8)].reset_index(names="van")
    moved = rng.normal(0, 1, len(new))
    log = issued(new.assign(y=new["y"] + moved, pred=new["pred"] + 0.9 * moved).round(5), q)
    result = judged(calibration, log, q, ENDS | {"unit": "van", "cover": "mean"})
    assert sum(result.parts["monitor"].total) in range(300, 312), "a van may span two months"
    assert (result.status, result.checks["issued"], result.checks["shift"]) == (0, "holds", None)


def test_a_log_of_the_last_weeks_with_its_state_is_watched_as_a_whole_log_is(world, rng):
    calibration, new, q = world
    log = dated(issued(pd.concat([new[:2000], cases(rng, 1000, 1.7)]), q))
    keys = ENDS | {"state": "s.json", "every": "quarter"}
    for first, day in (("01-01", "04-02"), ("03-20", "07-02"), ("06-20", "10-02")):
        kept = log[log["date"].between(f"2024-{first}", f"2024-{day}")]
        result = judged(calibration, kept, q, keys | {"as_of": f"2024-{day}"})
    whole = judged(calibration, log, q, ENDS | {"every": "quarter"}).parts["monitor"]
    result = judged(calibration, log[log["date"] > "2024-09-20"], q, keys)
    assert (result.parts["monitor"].covered, result.verdict) == (whole.covered, "alarm")
    assert result.parts["shift"].m == (log["date"] >= "2024-10").sum()


def test_a_new_calibration_starts_a_new_watch_and_a_new_export_does_not(world, rng):
    calibration, new, q = world
    keys, later = ENDS | {"state": "s.json"}, dated(issued(new[:300], q), 30)
    failing = dated(issued(cases(rng, 3000, 2), q))
    failing = failing[failing["date"] < "2024-12"]
    assert judged(calibration, failing, q, keys).verdict == "alarm"
    assert judged(calibration[::-1], later, f"{q}00", keys).verdict == "alarm"
    again = cases(rng, 1000)
    q = threshold(errors(again))
    assert judged(again, dated(issued(new[:300], q), 30), q, keys).passed


AS_SCORES = {"y": None, "pred": None}


def coarse(rng, ids, places=2):
    return pd.DataFrame({"ref": ids, "score": rng.rand(len(ids)).round(places)})


@pytest.mark.parametrize("places", [2, 6], ids=["coarse", "rounded again"])
def test_an_id_shows_copies_that_the_values_alone_do_not(rng, places):
    calibration, new = coarse(rng, range(1500), places), coarse(rng, range(1500, 3000))
    log = pd.concat([calibration[:900], new]).sample(frac=1, random_state=0).round(2)
    result = judged(calibration, log, 0.915, {"state": "s.json"}, **AS_SCORES)
    assert stopped(result) == {"overlap": "inconclusive"}
    assert f"In {log['ref'].isin(calibration['ref']).sum()} of the log's 2,400" in result.words
    assert not Path("s.json").exists()
    assert judged(calibration, log, 0.915, result.doubts[0].remedies[1].options, **AS_SCORES).passed


def test_a_log_that_is_the_calibration_shows_without_an_id(rng):
    calibration = coarse(rng, range(1500))[["score"]]
    result = judged(calibration, calibration.sample(frac=1, random_state=0), 0.915, {}, **AS_SCORES)
    assert stopped(result) == {"overlap": "inconclusive"}


@pytest.mark.parametrize("start", [0, 1500], ids=["numbered afresh", "cut in two"])
def test_new_rows_with_coarse_values_are_not_called_copies(rng, start):
    calibration, log = coarse(rng, range(1500)), coarse(rng, range(start, start + 6000))
    calibration, log = (x.assign(twin=1 - x["score"]) for x in (calibration, log))
    result = judged(calibration, log, 0.915, {}, **AS_SCORES, score="score")
    assert result.passed
    assert "too coarse to tell" in " ".join(str(result).split())


def test_a_shift_is_told_at_the_threshold_that_ships_and_a_large_one_is_not_tolerated(world):
    calibration, new, q = world
    new[["y", "pred"]] = (3 * new[["y", "pred"]]).round(5)
    result = judged(calibration, issued(new, q), q)
    shift = result.parts["shift"]
    shares = (round(100 * (errors(x) <= q).mean(), 1) for x in (calibration, new[-shift.m :]))
    assert "Your threshold of {} covers {:g}% of the calibration and {:g}%".format(
        q, *shares
    ) in str(shift)
    assert "tolerance" not in str(result)


def test_a_threshold_on_another_scale_is_not_first_told_to_change(world):
    calibration, new, _ = world
    q = threshold(abs(np.log(calibration["y"] / calibration["pred"])))
    calibration, new = ((100 * x).round(3).assign(g=x.index % 2) for x in (calibration, new))
    for shipped, keys in ((q, {}), ({"0": q, "1": q}, {"group": "g"})):
        words = judged(calibration, new, shipped, {}, **keys).words
        assert "different scales" in words
        assert "Deploy" not in words
    assert "Deploy" in judged(calibration, new, errors(calibration).median(), {}).words
