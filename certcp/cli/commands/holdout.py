"""``certcp holdout``."""

from collections.abc import Sequence
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from certcp.audit.holdout import audit_holdout, of_group
from certcp.audit.thresholds import count_accepted
from certcp.cli.file_options import reading_options
from certcp.cli.options import json_option, level_options, read_levels
from certcp.cli.printing import show
from certcp.cli.score_options import (
    STATUS,
    html_option,
    per_group,
    read_thresholds,
    rule_options,
    score_options,
)
from certcp.errors import InputError
from certcp.exact.numbers import count
from certcp.files.output import check_apart
from certcp.files.reading import Reading
from certcp.files.score_columns import (
    Columns,
    read_flags,
    read_groups,
    read_inside,
    read_scores,
    selected,
)
from certcp.files.sheets import Sheet, read_sheet
from certcp.reports.audits import describe
from certcp.split import ranks


@click.command("holdout")
@click.argument("file", required=False)
@click.option(
    "--n", metavar="COUNT", multiple=True, required=True, help="Calibration size, or GROUP=N."
)
@click.option("--rank", metavar="K", multiple=True, help="Its rank, or GROUP=K; else give --alpha.")
@level_options
@click.option("--covered", metavar="COL", help="Flags in FILE [default: covered]; else a count.")
@click.option("--total", metavar="COUNT", help="How many cases there were, without a FILE.")
@rule_options
@click.option("--group", metavar="COL", help="Test each group too.")
@click.option(
    "--significance", metavar="LEVEL", default="0.05", help="False alarms. [default: 0.05]"
)
@score_options
@reading_options
@html_option
@json_option
def command(
    file: str | None,
    covered: str | None,
    total: str | None,
    threshold: Sequence[str],
    higher_is_better: bool,
    strict: bool,
    group: str | None,
    significance: str,
    columns: Columns,
    where: list[tuple[str, str]],
    reading: Reading,
    html: str | None,
    as_json: bool,
    **calibration: Any,
) -> int | None:
    """Is the coverage seen in production consistent with a calibration?

    FILE holds a column of covered flags; or --y with the interval's --lower and --upper; or
    scores, with --threshold. Without a FILE, give the counts --covered and --total.
    """
    check_apart([html], [file])
    n, rank = _calibration(group is not None, **calibration)
    hits: Any = covered
    cases: Any = total
    source = None
    deployed = read_thresholds(threshold, group is not None)
    if (deployed is None and (higher_is_better or strict)) or (deployed is not None and covered):
        raise InputError("give either --covered, or a --threshold with its rule")
    if file is not None and total is None:
        whole = read_sheet(file, [covered or "covered", *columns.names], reading)
        sheet, source = selected(whole.with_rows(), where), str(whole)
        members = {None: np.arange(len(sheet))} if group is None else read_groups(sheet, group)
        if deployed is None:
            flags = _flags(sheet, covered, columns)
            hits = {name: int(flags[rows].sum()) for name, rows in members.items()}
        else:
            (scores, words), rule = read_scores(sheet, columns), (higher_is_better, strict)
            source += f", {words} against the threshold"
            hits = {
                name: count_accepted(
                    scores.take(rows), of_group(deployed, name, "threshold"), *rule
                )
                for name, rows in members.items()
            }
        cases = {name: len(rows) for name, rows in members.items()}
        if group is None:
            hits, cases = hits[None], cases[None]
    elif file or covered is None or total is None or group or threshold or where or columns.given:
        raise InputError("give a FILE of cases, or else just the counts --covered and --total")
    result = audit_holdout(hits, cases, n, rank, significance=significance)
    if html is not None:
        from certcp.files.report_writer import write_page
        from certcp.reports.pages import section

        write_page([section(result, source)], html, "Conformal holdout test")
    show(describe(result, source), as_json)
    return STATUS.get(result.verdict)


def _calibration(
    grouped: bool,
    n: Sequence[str],
    rank: Sequence[str],
    alpha: str | None,
    coverage: str | None,
    delta: str | None,
) -> tuple[Any, Any]:
    sizes = per_group(n, "--n", lambda text: count(text, "n"), grouped)
    if bool(rank) == bool(alpha or coverage or delta):
        raise InputError("give either --rank, or the --alpha (and --delta) that chose it")
    if rank:
        return sizes, per_group(rank, "--rank", lambda text: count(text, "rank", 1), grouped)
    exact_alpha, exact_delta = read_levels(alpha, coverage, delta)
    if not isinstance(sizes, dict):
        return sizes, ranks.rank(sizes, exact_alpha, exact_delta)
    share = exact_delta and exact_delta / len(sizes)  # As certcp audit shares it.
    return sizes, {name: ranks.rank(size, exact_alpha, share) for name, size in sizes.items()}


def _flags(sheet: Sheet, covered: str | None, columns: Columns) -> NDArray[np.bool_]:
    if not columns.given:
        return read_flags(sheet, covered or "covered")
    y, lower, upper = columns.y, columns.lower, columns.upper
    if y and lower and upper and len(columns.given) == 3 and covered is None:
        return read_inside(sheet, y, lower, upper)
    raise InputError("give --covered, or --y with --lower and --upper, or scores with --threshold")
