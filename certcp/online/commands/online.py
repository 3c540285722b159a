"""``certcp online run`` and ``certcp online audit``."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import click
import polars as pl

from certcp.certificates.option import certificate_option, certify
from certcp.cli.cases import Cases, Selection
from certcp.cli.concluding import conclude
from certcp.cli.file_options import listed_columns, reading_options
from certcp.cli.options import alpha_options, json_option, read_alpha, together
from certcp.cli.printing import progress_bar, writing
from certcp.cli.score_options import html_option, score_options
from certcp.errors import InputError
from certcp.files.flags import read_flags, refuse_contradicted
from certcp.files.layout import canonical
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, read_intervals, read_scores, signed_or_absolute
from certcp.online import OLCP, Method, OLCPHedge, Run
from certcp.online.audit import audit_online
from certcp.online.audit.report import OnlineAudit
from certcp.online.claims import online_run
from certcp.online.files import (
    logged_rounds,
    read_covariates,
    read_state,
    write_log,
    write_state,
)
from certcp.online.states import METHODS
from certcp.output import check_apart, replacing
from certcp.reports.questions import Question, restated
from certcp.scores.precision import with_precision
from certcp.split.audit.bounds import inside

_METHODS = {name.lower(): method for name, method in METHODS.items()}
_LEVELS = ("level", "alpha_t")
_PLURALS = {"level": "levels", "error": "errors", "covered": "covers", "threshold": "thresholds"}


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
    selection: Selection,
    reading: Reading,
    html: str | None,
    as_json: bool,
    **settings: Any,
) -> int:
    """Run a method over the rows of FILE, in their order."""
    check_apart([output, html, certificate], [resume])
    given = {name: value for name, value in settings.items() if value is not None}
    if resume is not None and given:
        option = next(iter(given)).replace("_", "-")
        raise InputError(f"--resume brings its own settings; leave out --{option}")
    method = _fresh(bool(x), **given) if resume is None else read_state(resume)
    saved = list(method.covariate_names or ())
    x = x or saved
    if isinstance(method, OLCP) != bool(x):
        remedy = "leave out --x, or use olcp" if x else "name them with --x"
        raise InputError(f"{method.name} {'takes no' if x else 'needs'} covariates; {remedy}")
    with writing([save, output, html, certificate], [file]):
        cases = Cases(file, [*columns.names, *listed_columns(x)], reading, selection)
        sheet, scored = cases.sheet, read_scores(cases.sheet, columns)
        if scored.signed:
            raise signed_or_absolute(scored)
        x = list(map(sheet.spelt, listed_columns(x, sheet)))
        X = read_covariates(sheet, x)
        covariates = [] if X is None else list(zip(x, X.T, strict=True))
        with progress_bar("Running", len(sheet) > 20_000) as progress:
            result = method.run(scored.scores, _named(covariates, saved), progress=progress)
        question = cases.question(*_with_covariates(*scored[1:3], x))
        certify(certificate, lambda: online_run(result))
        if output is not None:
            with replacing(output) as log:
                write_log(log, result, scored.scores, covariates)
        if save is not None:
            write_state(method, save)
        return _conclude(result, question, columns, html, as_json)


def _named(covariates: Sequence[tuple[str, Any]], saved: Sequence[str]) -> pl.DataFrame | None:
    """Under the names that a saved state has for them, which may differ in case and spacing."""
    names = {canonical(name): name for name in saved}
    columns = [pl.Series(x if x in saved else names.get(canonical(x), x), y) for x, y in covariates]
    return pl.DataFrame(columns) if columns else None


def _with_covariates(
    words: str, columns: dict[str, Any], x: Sequence[str]
) -> tuple[str, dict[str, Any]]:
    return (f"{words}, near {' and '.join(x)}", columns | {"x": list(x)}) if x else (words, columns)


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
@click.option("--window", metavar="COUNT", help="Its window, to check the thresholds against.")
@click.option("--skip-thresholds", is_flag=True, help="Pass without checking how they were chosen.")
@click.option("--projected/--unprojected", default=None, help="Its update. [default: found]")
@click.option("--plus-one", is_flag=True, help="Its rank is ceil((1 - level)(n + 1)).")
@click.option("--level", metavar="COL", help="Levels. [default: level, or alpha_t]")
@click.option("--error", metavar="COL", help="1 for a miss. [default: error]")
@click.option("--covered", metavar="COL", help="0 for a miss. [default: covered, if no error]")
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
    level: str | None,
    error: str | None,
    covered: str | None,
    threshold: str | None,
    columns: Columns,
    selection: Selection,
    reading: Reading,
    html: str | None,
    as_json: bool,
    **rule: Any,
) -> int:
    """Does each level follow the update, each threshold the window, each error the threshold?

    FILE has a row for each round, in order. Rows before the first level only fill the window.
    With --y, --lower and --upper and no thresholds, the errors are checked against the intervals.
    """
    target = read_alpha(alpha, coverage)
    if error and covered:
        raise InputError("--error and --covered say the same; give one")
    with writing([html], [file]):
        expected = [level or "level", error or "error", covered or "covered", *columns.names]
        cases = Cases(file, expected, reading, selection)
        sheet = cases.sheet
        names = {"level": sheet.spelt(level or next(filter(sheet.find, _LEVELS), "level"))}
        has_ends = columns.given == {"y", "lower", "upper"}
        if final := has_ends and not (threshold or sheet.find("threshold")):
            if rule["window"]:
                raise InputError("a window is checked against scores; log them, and --threshold")
            columns, ends = Columns(), columns
        if error or (not covered and sheet.find("error")):
            names["error"] = sheet.spelt(error or "error")
        elif covered or sheet.find("covered") or not final:
            role = "covered" if covered or sheet.find("covered") else "error"
            names[role] = sheet.spelt(covered or role)
        rounds = logged_rounds(sheet, names["level"], names.get("error"), names.get("covered"))
        levels, thresholds, scored = rounds.numbers(names["level"]), None, None
        if threshold or columns.given or rule["window"] or sheet.find("threshold"):
            names["threshold"] = sheet.spelt(threshold or "threshold")
            thresholds = rounds.numbers(names["threshold"])
        words = ", ".join(f"{_PLURALS[role]} in {name!r}" for role, name in names.items())
        if final:
            rule["intervals"], roles = read_intervals(rounds, ends)
            words, names = words + ", {lower} <= {y} <= {upper}".format_map(roles), names | roles
        if "error" in names:
            errors = read_flags(rounds, names["error"])
        elif "covered" in names:
            errors = ~read_flags(rounds, names["covered"])
            if not (covered or final) and thresholds is None:
                refuse_contradicted(rounds, names["covered"], ~errors)
        else:
            y, lower, upper = map(with_precision, rule["intervals"])
            errors = ~inside(y, lower, upper)[0]
        if columns.given or rule["window"] or (thresholds is not None and sheet.find("score")):
            scored = read_scores(sheet, columns)
            words, names = f"{words}, scores from {scored.words}", names | scored.columns
        x = list(map(sheet.spelt, listed_columns(x, sheet)))
        more: dict[str, Any] = {"scores": scored and scored.scores, "X": read_covariates(sheet, x)}
        result = audit_online(levels, errors, target, thresholds=thresholds, **more, **rule)
        result = replace(result, place=lambda row: f"{rounds.unit} {rounds.line(row)}")
        question = cases.question(*_with_covariates(words, names, x))
        return _conclude(result, question, columns, html, as_json)


def _conclude(
    result: Run | OnlineAudit, question: Question, columns: Columns, html: str | None, as_json: bool
) -> int:
    # Only for an unscaled size is a set's width known from its threshold.
    draw = partial(result.pictures, widths=columns.is_size and columns.scale is None)
    return conclude(result, restated(result.answer(), question), html, as_json, draw)
