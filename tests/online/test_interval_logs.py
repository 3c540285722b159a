"""An online log that was saved as intervals and `covered`."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

LOG = Path(__file__).parent / "cases" / "aci_intervals.csv"
ENDS = "--y y --lower lower --upper upper"


def audit(run, path, options):
    command = f"online audit --alpha 0.2 --step 0.01 --json {options}"
    return json.loads(run(*command.split(), path).out)


@pytest.mark.parametrize("options", ["", ENDS, f"{ENDS} --skip-thresholds"])
def test_its_levels_and_misses(run, options):
    record = audit(run, LOG, options)
    assert (record["unshown"], record["levels"]["verdict"]) == ("bound", "exact")
    assert (record["misses"], record["rounds"]) == (10, 40)


@pytest.mark.parametrize(("y", "verdict"), [("1.25", "invalid"), ("6.21", "borderline")])
def test_a_flag_that_its_interval_contradicts(run, tmp_path, y, verdict):
    (path := tmp_path / "log.csv").write_text(LOG.read_text().replace("20,7.35", f"20,{y}"))
    errors = audit(run, path, ENDS)["errors"]
    assert (errors["verdict"], errors["round"]) == (verdict, 1)


def test_flags_that_nobody_named_are_not_trusted_against_the_intervals(run, tmp_path):
    (path := tmp_path / "log.csv").write_text(LOG.read_text().replace("21,4.82", "21,48.2"))
    status, _, error = run(*["online", "audit", "--alpha", "0.2", "--step", "0.01"], path)
    assert (status, "line 3" in error) == (2, True)
    assert audit(run, path, "--covered covered")["levels"]["verdict"] == "exact"


@pytest.mark.parametrize("flags", ["error", "covered", None])
@pytest.mark.parametrize("widened", [False, True])
def test_a_fuller_log_is_read_as_its_misses_show(run, tmp_path, flags, widened):
    level, rows = 0.2, []
    for y in np.random.default_rng(0).normal(size=600):
        q = norm.ppf(1 - level / 2)
        end, miss = (1 if widened else q), int(abs(y) > q)
        rows.append({"level": level, "y": y, "lower": -end, "upper": end, "error": abs(y)})
        rows[-1] |= {"threshold": q - widened, flags or "other": miss ^ (flags == "covered")}
        level += 0.01 * (0.2 - miss)
    pl.DataFrame(rows).write_csv(path := tmp_path / "log.csv")
    if widened and flags is None:
        assert run("online", "audit", path, "--alpha=0.2", "--step=0.01", *ENDS.split()).status == 2
        return
    assert audit(run, path, f"{ENDS} --skip-thresholds")["verdict"] == "drift"
    assert audit(run, path, ENDS)["unshown"] == "thresholds"
