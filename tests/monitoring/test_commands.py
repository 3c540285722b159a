"""The commands monitor and holdout, on logs as people keep them."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

CASES = Path(__file__).parent / "cases"
TIMES = [datetime(2024, 1, 1, 13, 30) + timedelta(days=i // 4) for i in range(4 * 121)]
COVERED = [int(i % 20 > (9 if time.month == 4 else 0)) for i, time in enumerate(TIMES)]
MONTHS = ["2024-01", "2024-02", "2024-03", "2024-04"]
MONITOR = "monitor a.csv --time t --alpha 0.1"
SPELLINGS = ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%dT%H:%M+02:00"]
SPELLINGS += ["%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", "%Y/%m/%d", "%Y%m%d", "%Y-%m"]
SPELLINGS += ["%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y %H:%M:%S GMT", "%b %Y", "%Ym%m", 1, 1000]
SPELLINGS += ["%d%m%Y", "%m%d%Y", "%m.%Y", "%m%Y", "%Y.%m", "%Y%m%d%H", "%Y%m%d%H%M"]
SPELLINGS += ["%Y%m%d%H%M%S", "%Y%m%dT%H%M%SZ", "%d%b%Y:%H:%M:%S"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_times_in_any_spelling_and_order(ask, spelling):
    rows = np.random.default_rng(0).permutation(len(TIMES))
    stamps = [TIMES[i].replace(tzinfo=UTC) for i in rows]
    t = [
        int(x.timestamp()) * spelling if type(spelling) is int else x.strftime(spelling)
        for x in stamps
    ]
    record = ask(MONITOR, t=t, covered=np.array(COVERED)[rows])
    assert (record["labels"], record["total"]) == (MONTHS, [124, 116, 124, 120])
    assert (record["alarm"], record["change"], record["status"]) == ("2024-04", "2024-04", 1)


def test_typed_times_and_zones(ask):
    frame = pl.DataFrame({"t": [datetime(2024, 2, 1), datetime(2024, 1, 31)], "covered": 1})
    frame.with_columns(pl.col("t").dt.replace_time_zone("Asia/Tokyo")).write_parquet("a.csv")
    assert ask(MONITOR)["labels"] == MONTHS[:2]
    mixed = ["2024-01-31T23:00:00-05:00", "2024-02-01T04:00:00Z"]
    assert ask(MONITOR, t=mixed, covered=1)["labels"] == MONTHS[:2]


@pytest.mark.parametrize(
    ("t", "words"),
    [
        (["01/02/2024", "01/03/2024"], "--date-order dmy or mdy"),
        (["13/02/2024", "02/13/2024"], "line 3"),
        (["2024-01-01", "2024-02-30"], "line 3"),
        (["2024-01-01", None], "line 3"),
        (["2024-01-01 10:00", "2024-01-01 25:00"], "line 3"),
        (["2024-01-01 10:00", "2024-01-01 10:00Z"], "time zone"),
    ],
)
def test_doubtful_times_are_refused(ask, t, words):
    assert words in ask(MONITOR, t=t, covered=1)


def test_periods(ask):
    assert ask(f"{MONITOR} --date-order dmy", t=["01/02/2024"], covered=1)["labels"] == ["2024-02"]
    assert ask(MONITOR, t=[10, 9, 2, 9], covered=1)["labels"] == ["2", "9", "10"]
    assert "not dates" in ask(f"{MONITOR} --every month")
    assert ask(f"{MONITOR} --every 2")["total"] == [3, 1]
    weeks = ask(f"{MONITOR} --every week", t=TIMES, covered=COVERED)
    assert (weeks["labels"][0], weeks["total"]) == ("2024-W01", [28] * 17 + [8])
    assert len(ask(f"{MONITOR} --every day")["labels"]) == 121
    running = ask(f"{MONITOR} --as-of 2024-04-30")
    assert (running["verdict"], running["alarm"], running["status"]) == ("warning", None, 3)
    assert "after --as-of" in ask(f"{MONITOR} --as-of 2024-03-31")
    assert "leave it out" in ask(f"{MONITOR} --as-of 2024-04-30 --every 50")
    assert ask(MONITOR, t=["2024-01-01", "2999-01-01"], covered=1)["unfinished"]


def test_a_bound_of_digits_is_a_date_only_among_dates(ask):
    columns = {"t": [20231231, 20240229, 20240301], "x": [2023.0, 2024.0, 2024.5], "covered": 1}
    totals = {"t>=2024": 2, "t>=202403": 1, "t=20240229": 1, "x<=2024": 2, "x=2024": 1}
    for condition, total in totals.items():
        assert ask("holdout a.csv --alpha 0.1 --where", condition, **columns)["total"] == total
    t = ["2024-01-31", "2024-01-31 10:00"]
    assert "-31..2024" in ask("holdout a.csv --alpha 0.1 --where t=2024-01-31", t=t, covered=1)


def test_every_shape_of_log_gives_the_same_counts(ask):
    y = 2 - np.array(COVERED)
    columns = {"t": TIMES, "g": ["a", "b"] * 242, "y": y, "f": 0, "lo": -1, "hi": 1, "miss": y - 1}
    due = [
        sum(x for x, t in zip(COVERED, TIMES, strict=True) if t.month == m) for m in (1, 2, 3, 4)
    ]
    shapes = ["--misses miss", "--y y --lower lo --upper hi", "--y y --upper hi"]
    for shape in [*shapes, "--y y --pred f --threshold 1", "--label y --set hi"]:
        assert ask(f"{MONITOR} {shape} --group g", **columns)["covered"] == due
    assert ask(MONITOR, t=MONTHS, covered=due, total=[124, 116, 124, 120])["alarm"] == "2024-04"


@pytest.mark.parametrize(
    ("conditions", "total"),
    [
        (["x!=", "x>=2"], 3),
        (["x!=", "x>2", "x<=3"], 1),
        (["x!=", "x=1..2", "x=4"], 3),
        (["x="], 1),
        (["g!=a"], 3),
        (["g=<30"], 1),
        (["t<=2024-01-31"], 2),
        (["t>2024-01"], 3),
        (["t=2024-01-31..2024-02"], 3),
        (["x!=", "x=3.."], 2),
        (["x!=", "x=..3"], 3),
        (["t!=2024-01-31..2024-01-31"], 4),
        (["t<=2024", "t>=202402"], 3),
    ],
)
def test_where_takes_ranges_and_blanks(ask, conditions, total):
    t = [f"2024-{day} 12:00" for day in ("01-05", "01-31", "02-01", "02-29", "03-01")]
    columns = {"t": t, "x": [1, 2, 3, 4, None], "g": ["a", "a", "b", "<30", "c"], "covered": 1}
    options = [f"--where={x}" for x in conditions]
    record = ask("holdout a.csv --alpha 0.1", *options, **columns)
    assert (record["total"], f"({total} of 5 rows)" in record["data"]) == (total, True)
    assert "line 6" in ask("holdout a.csv --alpha 0.1 --where x>2")


@pytest.mark.parametrize("command", [MONITOR, "holdout a.csv --alpha 0.1 --where t>=2024-04"])
def test_a_pack_is_checked_by_its_own_checker(ask, command):
    columns = {"t": TIMES, "y": COVERED, "lo": 1, "hi": 2}
    assert ask(f"{command} --y y --lower lo --upper hi --n 99 --pack p", **columns)["status"] == 1
    check = [sys.executable, "-I", "-S", "checker.py", "certificate.json"]
    assert subprocess.run(check, cwd="p", capture_output=True).returncode == 4
    assert Path("p/report.html").read_text().count("<img") == 1 + (command == MONITOR)


def test_rows_that_wait_are_set_aside_on_request_and_counted(ask):
    for shape in ("", "--y y --lower lo --upper hi"):
        command = f"holdout --n 19 --alpha 0.1 {shape}"
        assert "--set-aside" in ask(command, CASES / "warmup.csv")
        record = ask(command, CASES / "warmup.csv", "--set-aside")
        assert (record["covered"], record["total"], *record["set_aside"].values()) == (8, 10, 3)
        assert float(record["p_value"]) == pytest.approx(0.266831, abs=1e-6)
    half = {"y": [1, 1], "lo": [0, None], "hi": [2, 2]}
    assert "line 3" in ask(f"{command} a.csv --set-aside", **half)


def test_strict_ends_and_bins(ask):
    ends = "--y y --lower .pred_lower --upper .pred_upper --strict"
    record = ask(f"holdout --n 19 --alpha 0.1 {ends}", CASES / "r_out.csv")
    assert (record["covered"], float(record["p_value"])) == (7, pytest.approx(0.104838, abs=1e-6))
    for bins, due in (("x", [8, 8, 8, 8, 4]), ("x=0.1,0.775", [5, 27, 4])):
        groups = ask("holdout --alpha 0.1 --bins", bins, CASES / "by_x.csv")["groups"]
        assert [x["covered"] for x in groups.values()] == due
    sets = {"y": ["a"] * 3, "s": ["[b]", "[a, b]", "[a]"]}
    groups = ask("holdout a.csv --alpha 0.1 --label y --set s --bins size", **sets)["groups"]
    assert {name: x["covered"] for name, x in groups.items()} == {"set size 1": 1, "set size 2": 1}


def test_both_questions(ask, run):
    high = ask("holdout --covered 999 --total 1000 --n 1000 --alpha 0.1")
    assert (high["status"], high["target"], f"{float(high['too_high']):.3g}") == (
        0,
        "met",
        "3.12e-30",
    )
    status, out, _ = run(
        *["holdout", "--covered", "2940", "--total", "3960", "--n", "10", "--alpha", "0.1"]
    )
    assert (status, "can explain" in out, "misses the target of 90%" in out) == (3, True, True)
    record = ask("holdout --misses 1020 --total 3960 --alpha 0.1")
    assert (record["verdict"], record["explained"]) == ("inconsistent", None)
    assert float(record["lowest_passing"]) == pytest.approx(stats.binom.ppf(0.05, 3960, 0.9) / 3960)
    assert ask("holdout --covered 0 --total 1 --alpha 0.1")["verdict"] == "inconclusive"


def test_a_file_of_backtests(ask):
    columns = {"exceptions": [1, 30], "days": 250, "alpha": [0.01, 0.05]}
    record = ask(command := "holdout a.csv --misses exceptions --total days", **columns)
    found = [float(x["target_p_value"]) for x in record["groups"].values()]
    assert found == pytest.approx(stats.binom.sf([0, 29], 250, [0.01, 0.05]))
    assert (record["status"], record["groups"]["line 2"]["verdict"]) == (1, "consistent")
    assert ask(f"{command} --alpha 0.1")["doubts"][0]["remedies"][0]["options"] == {
        "alpha": "alpha"
    }


def test_a_nixtla_backtest(ask, run):
    series, cutoff, step = (x.ravel() for x in np.indices((20, 5, 4)))
    columns = {"unique_id": series, "ds": cutoff + step + 1, "cutoff": cutoff}
    columns |= {
        "y": 2 * (series < 4) + np.random.default_rng(0).uniform(-0.9, 0.9, 400),
        "ETS-lo-90": -1,
        "ETS-hi-90": 1,
        "ETS-lo-80": 0,
        "ETS-hi-80": 0,
    }
    command = "holdout a.csv --alpha 0.1"
    assert "--unit unique_id" in ask(command, **columns)["doubts"][0]["remedy"]
    assert ask(f"{command} --independent")["status"] == 1
    record = ask(f"{command} --unit unique_id --group horizon --certificate c.json")
    assert (record["status"], record["units"], record["covered"]) == (0, 20, 320)
    assert {name: x["total"] for name, x in record["groups"].items()} == dict.fromkeys("1234", 100)
    status, out, _ = run(*f"{command} --unit unique_id --n 2".split())
    assert (status, "9 are needed" in out.splitlines()[0], "k = 3" in out) == (3, True, False)
    assert ask(f"{command} --n 2 --where unique_id>3 --unit unique_id")["status"] == 3
    assert "'ETS' at 0.9" in ask("holdout a.csv --alpha 0.05")


@pytest.mark.parametrize("index", ["", "month,,,\n"])
def test_an_sktime_backtest(ask, index):
    rows = "1960-01,1,3,2\n1960-02,1,3,4\n1960-03,1,3,3\n"
    Path("a.csv").write_text(f",sales,sales,y\n,0.9,0.9,\n,lower,upper,\n{index}{rows}")
    record = ask("holdout a.csv --alpha 0.1")
    assert (record["covered"], record["total"]) == (2, 3)


def test_an_sktime_row_without_ends_is_not_taken_for_a_header(ask):
    Path("a.csv").write_text(",y,s,s\n,,0.9,0.9\n,,lower,upper\n1960-01,2,,\n1960-02,2,1,3\n")
    assert ask("holdout a.csv --alpha 0.1 --set-aside")["set_aside"] == {"prediction": 1}


@pytest.mark.parametrize("terms", ["--alpha 0.1", "--alpha 0.1 --n 999", "--n 999 --rank 900"])
def test_many_small_counts_do_not_dilute_a_failure(ask, terms):
    assert stats.binom.cdf(15, 20, 0.9) > 0.05 / 40 > stats.binom.cdf(600, 800, 0.85)
    record = ask(f"holdout a.csv {terms}", covered=[15] * 40 + [0], total=[20] * 40 + [0])
    assert (record["status"], record["missed_together"], record["total"]) == (3, True, 800)
    assert ask(f"holdout a.csv {terms}", covered=[18] * 40, total=20)["status"] == 0


def test_many_small_groups_do_not_dilute_a_fall(ask):
    command = f"{MONITOR} --group g " + " ".join(f"--n {g}=999" for g in range(40))
    record = ask(command, t=1, g=range(40), covered=15, total=20)
    assert (record["status"], record["alarm"], record["together"]) == (3, None, "1")
    assert ask(command, t=1, g=range(40), covered=18, total=20)["status"] == 0


@pytest.mark.parametrize("command", [MONITOR, "holdout a.csv --alpha 0.1"])
def test_a_guess_that_the_file_denies_is_asked_about(ask, command):
    assert "--total total" in ask(command, t=range(40), covered=1, total=10)
    assert ask(f"{command} --total total")["status"] == 1
    assert ask(f"{command} --covered covered")["status"] == 0
    assert "line 3" in ask(command, t=range(40), covered=1, y=[1, 3] * 20, lower=0, upper=2)
    assert ask(f"{command} --covered covered")["status"] == 0
    assert "alpha" in ask(command, t=range(4), covered=90, total=100, alpha=0.01)


@pytest.mark.parametrize(
    ("rule", "status"),
    [("--y y --upper hi", 3), ("--score y --threshold 2", 3), ("--score y --threshold inf", 0)],
)
def test_too_few_scores_pass_no_finite_end(ask, rule, status):
    assert ask(f"holdout a.csv --alpha 0.1 --n 2 {rule}", y=[1] * 9, hi=2)["status"] == status


def test_a_warning_has_a_pack_without_a_certificate(ask):
    command = f"{MONITOR} --as-of 2024-04-30"
    assert ask(f"{command} --pack p", t=TIMES, covered=COVERED)["verdict"] == "warning"
    assert Path("p/report.html").exists()
    assert not Path("p/certificate.json").exists()
    assert "no certificate" in ask(
        f"{command} --certificate c.json", t=["2024-04-02"] * 9, covered=1
    )


def test_a_filter_reads_dates_in_the_stated_order(run, tmp_path):
    (log := tmp_path / "log.csv").write_text("day,covered\n" + "01/02/2024,1\n02/01/2024,0\n" * 50)
    asked = "holdout", log, "--alpha=0.1", "--where=day<2024-02"
    assert "--date-order" in run(*asked).err
    found = (run(*asked, "--json", f"--date-order={order}").out for order in ("mdy", "dmy"))
    assert [json.loads(x)["covered"] for x in found] == [50, 0]


def test_a_log_of_two_levels_is_not_pooled(run, tmp_path):
    rows = "99,1\n" * 100 + "90,1\n" * 80 + "90,0\n" * 20
    (log := tmp_path / "log.csv").write_text(f"level,covered\n{rows}")
    assert "--coverage level" in run("holdout", log, "--alpha=0.1").out
    assert run("holdout", log, "--coverage=level").status == 1
    assert run("holdout", log, "--alpha=0.1", "--where=level=90").status == 1


def test_calibration_rows_do_not_pad_a_log(run, tmp_path):
    rows = "cal,1\n" * 900 + "cal,0\n" * 100 + "test,1\n" * 40 + "test,0\n" * 15
    (log := tmp_path / "log.csv").write_text(f"split,covered\n{rows}")
    assert "--where split=test" in run("holdout", log, "--alpha=0.1").out
    statuses = (
        run("holdout", log, "--alpha=0.1", x) for x in ("--where=split=test", "--ignore=split")
    )
    assert [result.status for result in statuses] == [1, 0]
