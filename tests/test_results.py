"""Every verdict is one kind of result, and carries its own status."""

import copy
import html
import inspect
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import crepes
import matplotlib
import numpy as np
import pytest

import certcp
from certcp import testing

SCORES = np.arange(1.0, 100)
RUN = certcp.online.ACI(0.1, 0.05, 20).run(np.sin(SCORES))
TABLE = partial(certcp.verify_table, {"n": [19], "rank": [19]})
RESULTS = {  # Each with its verdict and status.
    "audit": (lambda: certcp.audit_threshold(SCORES, 95, 0.1), "conservative", 0),
    "groups": (lambda: certcp.audit_groups(SCORES, [*"abc"] * 33, 5, 0.1, 0.1), "invalid", 1),
    "model": (
        lambda: certcp.audit_model(crepes.ConformalRegressor().fit(SCORES), [1], 0.1, y_min=0),
        "inconclusive",
        3,
    ),
    "intervals": (lambda: certcp.audit_predictions(SCORES, 0.1, upper=89), "invalid", 1),
    "tails": (lambda: certcp.audit_threshold(SCORES, (3, 93), 0.1, tails=(0.03, 0.07)), "valid", 0),
    "holdout": (lambda: certcp.audit_holdout(50, 100, 99, 90), "inconsistent", 1),
    "log": (lambda: certcp.audit_online(RUN.levels, RUN.errors, 0.1, 0.05), "exact", 0),
    "run": (lambda: RUN, "guaranteed", 0),
    "account": (lambda: certcp.online.ACI(0.1, projected=True).account, "projected", 0),
    "table": (lambda: TABLE(0.1), "conservative", 0),
    "minimal table": (lambda: TABLE(0.1, minimal=True), "conservative", 1),
    "unsafe table": (lambda: TABLE(0.01), "invalid", 1),
    "right code": (lambda: testing.check_rank(certcp.rank, max_n=20), "exact", 0),
    "wide code": (lambda: testing.check_rank(lambda n, alpha: n + 1, max_n=20), "conservative", 1),
}


@pytest.mark.parametrize("name", RESULTS)
def test_the_contract(name, tmp_path):
    make, verdict, status = RESULTS[name]
    result = make()
    assert isinstance(result, certcp.Result)
    assert (result.verdict, result.verdict.status) == (verdict, status)
    assert result.passed is bool(result) is (status == 0)
    assert result.assumption in ("exchangeable", "i.i.d.", "none")
    record = result.to_dict()
    assert (record["verdict"], type(record["verdict"])) == (verdict, str)
    assert json.loads(json.dumps(record)) == record
    certcp.write_report(result, path := tmp_path / "page.html")
    headline = str(result).splitlines()[0].partition("<")[0]
    assert headline in html.unescape(path.read_text())
    assert headline in html.unescape(result._repr_html_())
    for other in (copy.deepcopy(result.verdict), pickle.loads(pickle.dumps(result.verdict))):
        assert (other, other.severity) == (verdict, result.verdict.severity)


def test_a_page_lists_what_is_wrong_and_keeps_it_text(tmp_path):
    table = {"<b>": [19], "rank": [5]}
    certcp.write_report(
        certcp.verify_table(table, 0.1, columns={"n": "<b>"}), path := tmp_path / "a"
    )
    assert "5 should be 18" in path.read_text()
    page = testing.check_rank(lambda n, alpha: "<b>", max_n=9)._repr_html_()
    assert ("&lt;b&gt;" in page, "<b>" in page) == (True, False)


@pytest.mark.parametrize(
    "name", [x for x in testing.__all__ if x.startswith(("check_", "assert_"))]
)
def test_each_check_shows_its_options(name):
    function = getattr(testing, name)
    first, *options = inspect.signature(function).parameters.values()
    assert (function.__name__, first.name) == (name, "fn")
    described = function.__doc__.split("----------\n")[1].split("\n\n")[0]
    listed = [line for line in described.splitlines() if not line.startswith(" ")]
    assert sorted(x.name for x in (first, *options)) == sorted(listed)


def test_the_mathematics_loads_no_library_for_files_or_pictures():
    script = """
import sys, certcp
certcp.online.OLCP(0.1).run([1, 2, 3], [1, 2, 3])
certcp.full.mean_set([1, 2, 3], 0.5), certcp.weighted.quantile([1], [1], 0.5)
certcp.rank_table(range(99), 0.1, 0.1)["rank"], certcp.audit_threshold([1, 2], 2, 0.5)
assert not {"click", "polars", "matplotlib", "jinja2"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_threads_write_the_same_page_and_leave_matplotlib_as_it_was(tmp_path):
    audit, before = certcp.audit_threshold(range(30), 27, 0.1), dict(matplotlib.rcParams)
    paths = [tmp_path / f"{i}.html" for i in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda path: certcp.write_report(audit, path), paths))
    assert len({path.read_bytes() for path in paths}) == 1
    assert dict(matplotlib.rcParams) == before
