"""A remedy is printed as keys of the file. Pasted under the table that it names, it is followed."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import certcp
from tests.deployments.worlds import (
    ENDS,
    cases,
    dated,
    entry,
    errors,
    issued,
    judged,
    quantile,
    threshold,
)

pytestmark = pytest.mark.usefixtures("folder")


def follow(key):
    """Paste the first remedy that sets this key, in place of any line that it replaces."""
    report = str(certcp.audit_file("d.toml"))
    assert " --" not in report
    heading, keys = re.search(rf"then under (\S+) [^:]*: ({key} = .*)", report).groups()
    before, after = Path("d.toml").read_text().split(f"{heading}\n")
    own, bracket, rest = after.partition("\n[deployment.log]")
    own = re.sub(rf"^{key} = .*", "", own, flags=re.M)
    lines = keys.replace(" and ", "\n")
    Path("d.toml").write_text(f"{before}{heading}\n{lines}\n{own}{bracket}{rest}")
    return certcp.audit_file("d.toml").deployments["it"]


def clustered(rng, units):
    frame = cases(rng, units).loc[np.repeat(range(units), 8)].reset_index(names="van")
    moved = rng.normal(0, 0.3, len(frame))
    return frame.assign(y=frame["y"] + moved, pred=frame["pred"] + 0.9 * moved).round(5)


def test_a_doubt_about_the_calibration_goes_above_the_log():
    rng = np.random.RandomState(3)
    calibration = clustered(rng, 200)
    q, new = quantile(errors(calibration)) + 1e-9, cases(rng, 400).reset_index(names="van")
    assert judged(calibration, issued(new, q), q).audit.doubts
    assert follow("unit").audit.n == 200


def test_a_doubt_about_the_log_goes_under_it():
    rng = np.random.RandomState(3)
    calibration = cases(rng, 1000)
    q = threshold(errors(calibration))
    log = issued(clustered(rng, 366), q)
    log["van"] = "v" + log["van"].astype(str)
    log.loc[log["van"].isin(log["van"].unique()[::16]), "y"] += 30
    assert judged(calibration, log, q, ENDS | {"tolerance": 0}).parts["monitor"].doubts
    assert sum(follow("unit").parts["monitor"].total) < 400


def test_wider_intervals_can_be_allowed():
    rng = np.random.RandomState(3)
    calibration = cases(rng, 300)
    q = threshold(errors(calibration))
    assert judged(calibration, issued(cases(rng, 400), q + 1), q).verdict == "mismatch"
    assert follow("wider").passed


def test_a_list_keeps_what_the_file_has_in_it():
    scores = abs(np.random.default_rng(0).normal(size=2000)) * np.repeat(
        [0.1, 1] * 2, [800, 200] * 2
    )
    columns = {"score": scores, 'the "part"': (["-x"] * 800 + ["it's"] * 200) * 2}
    pd.DataFrame(columns | {"half": np.repeat([1, 2], 1000)}).to_csv("a.csv", index=False)
    keys = {"name": "it", "file": "a.csv", "alpha": 0.1, "where": {"half": 1}, "ignore": "half"}
    Path("d.toml").write_text(entry(**keys, threshold=float(np.sort(scores[:1000])[900])))
    assert follow("where").n == 200


def test_a_threshold_that_ships_is_not_typed_over():
    rng = np.random.default_rng(0)
    scores = rng.random(600)
    pd.DataFrame({"score": scores, "label": rng.random(600) < scores**0.3}).to_csv(
        "a.csv", index=False
    )
    Path("m.json").write_text('{"t": 0.7123}')
    keys = {"command": "risk", "metric": "precision", "target": 0.85, "delta": 0.1}
    Path("d.toml").write_text(
        entry(file="a.csv", threshold_from="m.json#t", grid="0:1:0.1", **keys)
    )
    assert re.search(r"ship [\d.]+ in m\.json#t", str(certcp.audit_file("d.toml")))


@pytest.mark.parametrize("keys", [{}, {"since": "2024-02-01"}])
def test_the_day_after_a_fix_is_given_and_only_once_the_fault_has_stopped(keys):
    rng = np.random.RandomState(3)
    calibration, log = cases(rng, 500), dated(cases(rng, 1200))
    q = threshold(errors(calibration))
    judged(calibration, issued(log, np.where(log["date"] < "2024-04-17", 3, q)), q, ENDS | keys)
    assert follow("since").passed
    assert 'since = "2024-04-17"' in Path("d.toml").read_text()
    words = str(judged(calibration, issued(log, np.where(log.index % 100, q, 3)), q, ENDS | keys))
    assert "since =" not in words
    assert f'"{(pd.Timestamp(log["date"][1100]) + pd.Timedelta(days=1)).date()}"' in words


def test_a_small_fall_is_offered_the_tolerance_that_passes_it():
    rng = np.random.RandomState(3)
    calibration, new = cases(rng, 20000), cases(rng, 40000, spread=1.08)
    q = threshold(errors(calibration))
    assert judged(calibration, issued(new, q), q).checks["shift"] == "shifted"
    shift = follow("tolerance").parts["shift"]
    assert shift.passed
    assert (
        0 < (errors(calibration) <= q).mean() - (errors(new) <= q).mean() < shift.tolerance <= 0.05
    )


@pytest.mark.parametrize(
    ("value", "line"), [(np.nan, "set_aside = true"), (-999, "literal = -999")]
)
def test_an_error_names_the_key_and_its_table(value, line):
    rng = np.random.RandomState(3)
    calibration, new = cases(rng, 500), cases(rng, 1200)
    q = threshold(errors(calibration))
    new.loc[1199, "y"] = value
    with pytest.raises(certcp.InputError, match=rf"set {line} under \[deployment.log\]") as caught:
        judged(calibration, issued(new, q), q)
    assert " --" not in str(caught.value)
    Path("d.toml").write_text(f"{Path('d.toml').read_text()}{line}\n")
    assert certcp.audit_file("d.toml")
