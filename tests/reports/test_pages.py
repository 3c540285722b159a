"""The HTML report and its plots."""

import html
import math
import re
import shutil
import subprocess

import numpy as np
import pytest

import certcp

SCORES = np.arange(1, 100) / 7
HOSTILE = ["<script>document.title='x'</script>", "$\\bad{$", "\x1b[2J日本"]
GROUPS = certcp.audit_groups(SCORES, HOSTILE * 33, 13, 0.1)
RESULTS = {
    "invalid": certcp.audit_threshold(SCORES, 12, 0.1, 0.05),
    "two ends": certcp.audit_threshold(SCORES, (0, math.inf), 0.1),
    "too few": certcp.audit_threshold([1, 2], 0, 0.1),
    "no scores": certcp.audit_threshold([], None, 0.1),
    "groups": GROUPS,
    "holdout": certcp.audit_holdout({"a": 9, "b": 3}, {"a": 10, "b": 9}, 99, 90),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_page_leads_with_the_verdict_and_fetches_nothing(name, tmp_path):
    certcp.write_report(RESULTS[name], tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text("utf-8")
    assert str(RESULTS[name]).splitlines()[0] in html.unescape(text)
    assert set(re.findall(r'(?:src|href)="(\w+)', text)) == {"data"}
    assert "<script" not in text


def test_users_text_cannot_act_on_a_terminal():
    assert "\x1b" not in str(GROUPS)


def test_a_notebook_gets_the_same_report_each_time():
    first = RESULTS["invalid"]._repr_html_()
    assert "INVALID" in first
    assert first == RESULTS["invalid"]._repr_html_()


def test_the_plots_show_the_numbers():
    audit = RESULTS["invalid"]
    levels = {
        line.get_ydata()[0]
        for line in certcp.plot_scores(audit).lines
        if len(line.get_ydata()) == 2
    }
    assert levels == {12, SCORES[94]}
    for curve, rank in zip(certcp.plot_coverage(audit).lines, (95, 84), strict=False):
        v, density = curve.get_data()
        assert np.trapezoid(v * density, v) == pytest.approx(rank / 100, abs=2e-3)
    dots = [line.get_xdata()[0] for line in certcp.plot_groups(GROUPS).lines[:3]]
    assert sorted(dots) == [sum(SCORES[start::3] <= 13) / 34 for start in (2, 1, 0)]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(tmp_path):
    certcp.write_report(GROUPS, tmp_path / "page.html")
    (tmp_path / "probe.html").write_text(
        """<iframe src="page.html" width="400" onload="const page = this.contentDocument;
        document.body.textContent = JSON.stringify([
          page.title, page.querySelectorAll('.rows tbody tr').length, page.scripts.length,
          [...page.images].every(image => image.naturalWidth > 0),
          page.documentElement.scrollWidth <= 400])"></iframe>"""
    )
    flags = "--headless --no-sandbox --disable-background-networking --allow-file-access-from-files"
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    shown = subprocess.run(
        [*command, (tmp_path / "probe.html").as_uri()], capture_output=True, text=True, timeout=90
    )
    assert '["Conformal calibration audit",3,0,true,true]' in shown.stdout


def test_many_groups_are_cut_short_only_on_a_terminal_and_in_the_plot():
    covered = {f"site {i}": {43: 8, 44: 1}.get(i, 9) for i in range(45)}
    test = certcp.audit_holdout(covered, dict.fromkeys(covered, 10), 99, 90)
    worst = re.findall(r"site (\d+) +(\w+)", str(test))[:2]
    assert worst == [("44", "inconsistent"), ("43", "consistent")]
    assert (str(test).count("  site "), str(test).count("and 5 more")) == (40, 1)
    assert list(test.to_dict()["groups"]) == list(covered)
    assert test._repr_html_().count("<td>site ") == 45
    assert certcp.plot_groups(test).get_title() == "The 40 worst of 45 groups"


def test_a_page_says_when_it_cuts_a_table_short(monkeypatch):
    monkeypatch.setattr("certcp.reports.pages._MOST_ROWS", 3)
    page = certcp.audit_groups(range(50), [*"abcde"] * 10, None, 0.1)._repr_html_()
    assert (page.count("<tr><td"), "the first 3 of 5 rows" in page) == (3, True)
