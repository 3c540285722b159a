"""``certcp online run`` and ``certcp online audit``."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import click

from certcp import certificates
from certcp.audit.online import OnlineAudit, audit_online
from certcp.cli.certifying import certificate_option, certifying
from certcp.cli.file_options import listed_columns, noted, reading_options
from certcp.cli.options import alpha_options, json_option, read_alpha, together
from certcp.cli.printing import progress_bar, show
from certcp.cli.score_options import STATUS, html_option, score_options
from certcp.errors import InputError
from certcp.files.online_logs import (
    logged_rounds,
    read_covariates,
    read_state,
    state_bytes,
    write_log,
)
from certcp.files.output import check_apart, replacing
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, read_flags, read_scores, selected
from certcp.files.sheets import read_sheet
from certcp.online import OLCP, Method, OLCPHedge, Run
from certcp.online.states import METHODS
from certcp.reports.answers import Answer
from certcp.reports.online import log_answer, run_answer

_METHODS = {name.lower(): method for name, method in METHODS.items()}


@click.group("online")
def command() -> None:
    """Run an online method on a file, or audit the log of one."""


_rule_options = together(
    alpha_options,
    click.option("--x", metavar="COLS", multiple=True, help="Covariates: A,B."),
    click.option("--bandwidth", metavar="H", help="Of the kernel. [default: rule of thumb]"),
)


@command.command("run")
@click.argument("file")
@click.option(
    "--method",
    type=click.Choice(list(_METHODS), case_sensitive=False),
    help="[default: olcp with --x, else aci]",
)
@_rule_options
@click.option("--step", metavar="GAMMA", help="Of the level's update. [default: 0.01]")
@click.option("--window", metavar="COUNT", help="How many past scores count. [default: 100]")
@click.option("--first-level", metavar="LEVEL", help="[default: alpha]")
@click.option("--seed", metavar="N", help="Of olcp-hedge's draws. [default: 0]")
@click.option("--projected", is_flag=True, default=None, help="The published rule: no guarantee.")
@click.option("--resume", metavar="FILE", help="Go on from a saved state, with its settings.")
@click.option("--save", metavar="FILE", help="Save the state after the last row.")
@click.option("-o", "--output", metavar="FILE", help="Write the log of every round, as CSV.")
@certificate_option
@score_options
@reading_options
@html_option
@json_option
def run(
    file: str,
    x: Sequence[str],
    resume: str | None,
    save: str | None,
    output: str | None,
    certificate: str | None,
    columns: Columns,
    where: list[tuple[str, str]],
    reading: Reading,
    html: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Run a method over the rows of FILE, in their order."""
    check_apart([save, output, html, certificate], [file])
    check_apart([output, html, certificate], [resume])
    given = {name: value for name, value in settings.items() if value is not None}
    if resume is not None and given:
        option = next(iter(given)).replace("_", "-")
        raise InputError(f"--resume brings its own settings; leave out --{option}")
    method = _fresh(bool(x), **given) if resume is None else read_state(resume)
    if isinstance(method, OLCP) != bool(x):
        remedy = "leave out --x, or use olcp" if x else "name them with --x"
        raise InputError(f"{method.name} {'takes no' if x else 'needs'} covariates; {remedy}")
    whole = noted(read_sheet(file, [*columns.names, *listed_columns(x)], reading))
    sheet, x = selected(whole.with_rows(), where), listed_columns(x, whole)
    scores, X = read_scores(sheet, columns)[0], read_covariates(sheet, x)
    with progress_bar("Running", len(sheet) > 20_000) as progress:
        result = method.run(scores, X, progress=progress)
    answer = run_answer(result, method.window, getattr(method, "bandwidth", None))
    with ExitStack() as files:  # The state goes in place last, so a failed run can be repeated.
        if save is not None:
            state = files.enter_context(replacing(save))
            state.write(state_bytes(method))
            state.flush()
        issue = lambda: certificates.online_run(result)  # noqa: E731
        files.enter_context(certifying(certificate, issue))
        if output is not None:
            covariates = [] if X is None else list(zip(x, X.T, strict=True))
            log = files.enter_context(replacing(output))
            write_log(log, result, scores, covariates)
            log.flush()
        if html is not None:
            _report(html, "Online conformal run", str(sheet), answer, result, columns)
    show(answer, as_json)


def _fresh(
    localized: bool,
    method: str | None = None,
    alpha: str | None = None,
    coverage: str | None = None,
    **settings: Any,
) -> Method:
    kind = _METHODS[method or ("olcp" if localized else "aci")]
    if "seed" in settings and kind is not OLCPHedge:
        raise InputError(f"{kind.name} has no seed; leave out --seed")
    return kind(read_alpha(alpha, coverage), **settings)


@command.command("audit")
@click.argument("file")
@_rule_options
@click.option("--step", metavar="GAMMA", required=True, help="The step that the code states.")
@click.option("--window", metavar="COUNT", help="Its window; without it thresholds go unchecked.")
@click.option("--projected/--unprojected", default=None, help="Its update. [default: found]")
@click.option("--plus-one", is_flag=True, help="Its rank is ceil((1 - level)(n + 1)).")
@click.option("--level", metavar="COL", default="level", help="Levels. [default: level]")
@click.option("--error", metavar="COL", default="error", help="1 for a miss. [default: error]")
@click.option("--threshold", metavar="COL", help="Thresholds. [default: threshold, if there]")
@score_options
@reading_options
@html_option
@json_option
def audit(
    file: str,
    alpha: str | None,
    coverage: str | None,
    x: Sequence[str],
    level: str,
    error: str,
    threshold: str | None,
    columns: Columns,
    where: list[tuple[str, str]],
    reading: Reading,
    html: str | None,
    as_json: bool,
    **rule: Any,
) -> int | None:
    """Does each level follow the update, each threshold the window, each error the threshold?

    FILE has a row for each round, in order. Rows before the first level only fill the window.
    """
    check_apart([html], [file])
    target = read_alpha(alpha, coverage)
    sheet = selected(noted(read_sheet(file, [level, error, *columns.names], reading)), where)
    rounds = logged_rounds(sheet, level, error)
    levels, errors = rounds.numbers(level), read_flags(rounds, error)
    thresholds = scores = None
    if threshold or columns.given or rule["window"] or all(map(sheet.find, ("threshold", "score"))):
        thresholds = rounds.numbers(threshold or "threshold")
        scores = read_scores(sheet, columns)[0]
    X = read_covariates(sheet, listed_columns(x, sheet))
    result = audit_online(levels, errors, target, thresholds=thresholds, scores=scores, X=X, **rule)
    answer = log_answer(result, lambda row: f"{rounds.unit} {rounds.line(row)}")
    if html is not None:
        _report(html, "Audit of an online log", str(sheet), answer, result, columns)
    show(answer, as_json)
    return STATUS.get(result.verdict)


def _report(
    path: str, title: str, source: str, answer: Answer, result: Run | OnlineAudit, columns: Columns
) -> None:
    from certcp.files.report_writer import write_page
    from certcp.reports.online_plots import online_pictures
    from certcp.reports.pages import Section

    widths = columns.given == {"y", "pred"}  # Only then is a set's width known from its threshold.
    write_page([Section(source, answer, online_pictures(result, widths=widths))], path, title)
