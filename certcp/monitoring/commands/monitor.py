"""``certcp monitor``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click
import polars as pl

from certcp.certificates.delivery import Delivery
from certcp.certificates.option import delivery_options
from certcp.cli.cases import Selection
from certcp.cli.file_options import reading_options
from certcp.cli.options import Levels, json_option, levels_option
from certcp.cli.printing import writing
from certcp.cli.score_options import per_group, score_options
from certcp.errors import InputError
from certcp.files.forecasts import series_columns
from certcp.files.periods import read_periods
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns
from certcp.inputs.numbers import count
from certcp.monitoring import claims
from certcp.monitoring.audit.monitor import monitor_coverage, under_rounding
from certcp.monitoring.audit.monitor_report import Monitor
from certcp.monitoring.commands._logs import (
    Log,
    Outcomes,
    Tallies,
    outcome_options,
    significance_option,
    untested,
)
from certcp.split.commands._rules import Rule, rule_options


@click.command("monitor")
@click.argument("file")
@click.option("--time", metavar="COL", required=True, help="Dates, timestamps or numbered steps.")
@click.option(
    "--every", metavar="PERIOD", help="day, week, month, quarter, year or a count. [default: month]"
)
@levels_option
@click.option("--n", metavar="COUNT", multiple=True, help="Calibration size, or GROUP=N.")
@click.option("--periods", metavar="COUNT", help="How many looks, if that was fixed in advance.")
@significance_option
@click.option("--group", metavar="COL", multiple=True, help="Watch each. Several are crossed.")
@click.option("--expected", metavar="COUNT", help="Cases in a period to come. [default: as lately]")
@click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%d"]),
    help="When the log was saved. That day's period is not over. [default: today]",
)
@outcome_options
@rule_options
@score_options
@reading_options
@delivery_options
@json_option
def command(
    file: str,
    time: str,
    every: str | None,
    levels: Levels,
    n: Sequence[str],
    group: Sequence[str],
    as_of: Any,
    outcomes: Outcomes,
    rule: Rule,
    columns: Columns,
    selection: Selection,
    reading: Reading,
    delivery: Delivery,
    as_json: bool,
    **settings: Any,
) -> int:
    """Has coverage fallen? Run it after every period: the chance of a false alarm is for all.

    FILE is the whole log so far, in any order, with outcomes as for certcp holdout. Status: 0 no
    alarm; 1 an alarm; 3 the period under way would alarm, or nothing could be decided.
    """
    sizes = per_group(n, "--n", lambda text: count(text, "n"), bool(group))
    named = [name for x in (sizes, rule.thresholds) if isinstance(x, dict) for name in x]
    with writing(delivery.paths(), [file, columns.labels]):
        target = 1 - levels[0]
        log = Log(file, outcomes, columns, rule, target, reading, selection, group, named, [time])
        log.refuse_other_levels(levels[0])
        time = log.sheet.spelt(time)
        if log.totals is not None and (every or "").strip()[:1].isdigit():
            raise InputError("a row of counts is many cases; give --every a day, week or month")
        periods = read_periods(log.sheet, time, every, as_of and as_of.date())

        def judge(covered: Tallies, total: Tallies) -> Monitor:
            return monitor_coverage(
                covered.get(None, covered),
                total.get(None, total),
                levels[0],
                n=sizes,
                delta=levels[1],
                labels=periods.labels,
                unfinished=periods.unfinished,
                **settings,
            )

        members = log.cases.members() if group else None
        result = log.judged(judge, under_rounding, members, periods.codes)
        if log.sizes is not None and (delivery.html or delivery.pack):
            rows = pl.DataFrame({"period": periods.codes, "size": log.sizes.values.clip(0)})
            medians = rows.group_by("period").agg(pl.col("size").quantile(0.5)).sort("period")
            result = replace(result, sizes=(log.sizes.kind, medians["size"].to_numpy()))
        answer = log.restate(result.answer(), f", {periods.words}", time=time)
        if series_columns(log.sheet):
            doubt = " Rows of a backtest were taken as independent; see holdout --unit."
            answer = answer._replace(headline=answer.headline + doubt)
        answer = untested(answer, named, result.groups)
        due = result.decided or delivery.certificate  # A pack can do without one.
        return delivery.conclude(
            result, answer, lambda: claims.monitor(result) if due else None, as_json
        )
