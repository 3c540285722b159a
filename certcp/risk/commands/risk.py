"""``certcp risk``."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import click
import numpy as np

from certcp.certificates.delivery import Delivery
from certcp.certificates.option import delivery_options
from certcp.cli.cases import Cases, Selection
from certcp.cli.file_options import listed_columns, literal_option, reading_options
from certcp.cli.options import json_option
from certcp.cli.printing import writing
from certcp.errors import InputError
from certcp.files.reading import Reading
from certcp.inputs.columns import Positions
from certcp.inputs.units import Units
from certcp.reports.questions import restated
from certcp.risk.audit import thresholds
from certcp.risk.audit.candidates import control
from certcp.risk.audit.report import RiskControl
from certcp.risk.commands._columns import read_labelled, read_losses
from certcp.risk.commands._doubts import refuse_doubtful_header, refuse_reversed
from certcp.risk.corrections import MONOTONE
from certcp.risk.metrics import METRICS
from certcp.split.commands._doubts import unless_rows_repeat

Judge = Callable[[Positions | None, Any], RiskControl]
"""Of some rows or all, and of a threshold or none."""
_FOR_SCORES = {"score", "grid", "held_out", "strict"}
_TAKES = dict.fromkeys(METRICS, _FOR_SCORES | {"label", "positive"})
_TAKES |= {"error": _FOR_SCORES | {"label", "pred", "correct"}, "loss": {"losses", "bound", "test"}}


@click.command("risk")
@click.argument("file")
@click.option(
    "--metric",
    type=click.Choice(list(_TAKES), case_sensitive=False),
    required=True,
    help="See above.",
)
@click.option("--target", metavar="X", required=True, help="The least or most allowed.")
@click.option(
    "--delta", metavar="LEVEL", help="Chance that it is missed; else it holds on average."
)
@click.option("--score", metavar="COL", help="Scores. [default: score]")
@click.option("--label", metavar="COL", help="True classes. [default: label]")
@click.option("--positive", metavar="CLASS", help="The class to flag. [default: 1, true or yes]")
@click.option("--pred", metavar="COL", help="For error: the answers, to compare with --label.")
@click.option("--correct", metavar="COL", help="For error: flags of the right answers.")
@click.option("--threshold", metavar="T", help="The one deployed; for loss, its column.")
@click.option("--strict", is_flag=True, help="A row is flagged if score > T.")
@click.option("--grid", metavar="A:B:STEP", help="The thresholds, fixed in advance; or a list.")
@click.option("--held-out", is_flag=True, help="T was fixed before these rows were seen.")
@click.option("--correction", metavar="NAME", help="holm (default), bonferroni or fixed_sequence.")
@click.option("--losses", metavar="COLS", multiple=True, help="For loss. [default: every column]")
@click.option("--bound", metavar="B", help="For loss: the largest that can occur. [default: 1]")
@click.option("--test", metavar="NAME", help="For loss: binomial, hoeffding-bentkus or betting.")
@click.option("--where", metavar="COL=VALUE", multiple=True, help="Use only these rows.")
@click.option("--unit", metavar="COL", help="Use one row, drawn by a fixed seed, of each value.")
@click.option("--independent", is_flag=True, help="Rows are independent, though an id repeats.")
@literal_option
@reading_options
@delivery_options
@json_option
def command(
    file: str,
    metric: str,
    target: str,
    delta: str | None,
    threshold: str | None,
    correction: str | None,
    where: Sequence[str],
    unit: str | None,
    independent: bool,
    literal: Sequence[str],
    reading: Reading,
    delivery: Delivery,
    as_json: bool,
    **given: Any,
) -> int:
    """Find or audit a threshold that controls a risk.

    A row is flagged if its score is >= the threshold. precision and recall must be at least
    --target. At most --target must be fpr, the false-positive rate; error, the share of wrong
    answers among the flagged rows, where the others abstain; and loss, the mean of a column of
    losses, where FILE has one for each candidate, the least cautious first.

    For precision and error, a threshold that was picked on these rows needs its --grid, and one
    that was fixed beforehand needs --held-out.
    """
    for option in (
        x for x in given if given[x] not in (None, False, ()) and x not in _TAKES[metric]
    ):
        raise InputError(f"--metric {metric} has no use for --{option.replace('_', '-')}; drop it")
    if unit is not None and independent:
        raise InputError("--unit and --independent contradict each other; give one")
    named = [given[x] for x in ("score", "label", "pred", "correct") if given[x]]
    expected = [*named, *filter(None, [unit]), *listed_columns(given["losses"])]
    with writing(delivery.paths(), [file]):
        cases = Cases(
            file,
            expected or ["score", "label"],
            reading,
            Selection(where, literal),
            named=filter(None, [given["positive"]]),
        ).unmixed()
        settings = {"delta": delta, "correction": correction}
        asking = _of_losses if metric == "loss" else _of_scores
        judge, words, columns = asking(cases, metric, target, unit, settings, given)
        if metric == "loss" and reading.header_line is None:
            refuse_doubtful_header(cases.whole, columns["losses"])
        if unit is not None:
            columns["unit"] = cases.sheet.spelt(unit)
            words += f", one row drawn from each {columns['unit']!r}"
        result = judge(None if unit is None else _one_each(cases.units(unit)), threshold)
        refuse_reversed(result)
        if delta is not None and unit is None and not independent:
            chosen = threshold if threshold is not None else result.safe_threshold
            result = unless_rows_repeat(
                result, lambda x: judge(_one_each(x), chosen), cases, [*columns.values()]
            )
        answer = restated(result.answer(), cases.question(words, columns))
        return delivery.conclude(result, answer, lambda: _certificate(result), as_json)


def _of_scores(
    cases: Cases, metric: str, target: str, unit: str | None, settings: Any, given: Any
) -> tuple[Judge, str, dict[str, Any]]:
    scores, positive, words, columns = read_labelled(cases.sheet, metric == "error", given)
    # Recall and fpr are about one class. Precision needs the other too.
    roles = ["score", "correct"] + ["label"] * bool(metric == "precision" and positive.all())
    cases.refuse_selection([columns[x] for x in roles if x in columns])
    settings |= {name: given[name] for name in ("grid", "held_out", "strict")}

    def judge(rows: Positions | None, deployed: Any) -> RiskControl:
        own = (scores, positive) if rows is None else (scores.take(rows), positive[rows])
        result = thresholds.threshold(*own, metric, target, deployed=deployed, **settings)
        if deployed is None and result.correction != MONOTONE:  # Its choice is from this grid.
            settings["grid"] = result.candidates
        return result

    return judge, words, columns


def _of_losses(
    cases: Cases, metric: str, target: str, unit: str | None, settings: Any, given: Any
) -> tuple[Judge, str, dict[str, Any]]:
    sheet = cases.sheet
    losses = read_losses(sheet, given["losses"], [*cases.where, *filter(None, [unit])])
    cases.refuse_selection(losses.names)
    settings |= {"bound": given["bound"] or 1, "test": given["test"]}

    def judge(rows: Positions | None, deployed: Any) -> RiskControl:
        own = losses
        if rows is not None:
            own = replace(own, values=own.values[rows], place=lambda i: sheet.place(rows[i]))
        column = None if deployed is None else sheet.spelt(deployed)
        return control(own, target, deployed=column, **settings)

    return judge, f"losses in {sheet.choices(list(losses.names))}", {"losses": losses.names}


def _one_each(units: Units) -> Positions:
    """A row of each unit, whatever order the file is sorted in."""
    order = np.random.RandomState(0).permutation(len(units.codes))
    return np.sort(order[np.unique(units.codes[order], return_index=True)[1]])


def _certificate(result: RiskControl) -> Any:
    from certcp.risk.claims import risk_control

    return risk_control(result)
