"""An online log that was saved as intervals and `covered`."""

import json
from pathlib import Path

import pytest

LOG = Path(__file__).parent / "cases" / "aci_intervals.csv"
ENDS = "--y y --lower lower --upper upper"


def audit(run, path, options):
    command = f"online audit --alpha 0.2 --step 0.01 --json {options}"
    return json.loads(run(*command.split(), path).out)


@pytest.mark.parametrize(
    ("options", "verdict"),
    [("", "exact"), (ENDS, "exact"), (f"{ENDS} --skip-thresholds", "exact")],
)
def test_its_levels_and_misses(run, options, verdict):
    record = audit(run, LOG, options)
    assert (record["verdict"], record["levels"]["verdict"]) == (verdict, "exact")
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
    assert audit(run, path, "--covered covered")["verdict"] == "exact"
