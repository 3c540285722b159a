"""``certcp outliers``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click
import polars as pl

from certcp.certificates.delivery import Delivery
from certcp.certificates.option import delivery_options
from certcp.cli.cases import Cases, Selection
from certcp.cli.file_options import literal_option, reading_options
from certcp.cli.options import json_option
from certcp.cli.printing import writing
from certcp.errors import InputError, brief
from certcp.files.flags import read_flags
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, read_scores
from certcp.files.sheets import Sheet
from certcp.outliers.audit import Discoveries, discoveries
from certcp.output import replacing
from certcp.reports.questions import restated
from certcp.scores.columns import Scores


@click.command("outliers")
@click.argument("calibration")
@click.argument("test")
@click.option("--fdr", metavar="LEVEL", required=True, help="False discovery rate, such as 0.1.")
@click.option("--score", metavar="COL", help="In both files. [default: score, or the only numbers]")
@click.option("--higher-is-better", is_flag=True, help="A smaller score is stranger.")
@click.option("--reported", metavar="COL", help="Audit the discoveries that TEST flags here.")
@click.option("--where", metavar="COL=VALUE", multiple=True, help="Only these calibration rows.")
@click.option("--test-where", metavar="COL=VALUE", multiple=True, help="Only these test rows.")
@click.option("-o", "--output", metavar="FILE", help="Write each test's p-value, as CSV.")
@literal_option
@reading_options
@delivery_options
@json_option
def command(
    calibration: str,
    test: str,
    fdr: str,
    score: str | None,
    higher_is_better: bool,
    reported: str | None,
    where: Sequence[str],
    test_where: Sequence[str],
    output: str | None,
    literal: Sequence[str],
    reading: Reading,
    delivery: Delivery,
    as_json: bool,
) -> int:
    """Find the outliers in TEST, or audit a list of them.

    CALIBRATION holds scores of inliers that the scoring model was not fitted on. A larger score is
    stranger. Each test gets a conformal p-value, and Benjamini and Hochberg's rule picks the
    discoveries. One file can be both, with --where and --test-where.
    """
    if calibration == test == "-":
        raise InputError("standard input can be read once; name a file for the other scores")
    with writing([*delivery.paths(), output], [calibration, test]):
        expected = [score or "score"]
        ours = Cases(calibration, expected, reading, Selection(where, literal)).unmixed()
        expected += filter(None, [reported])
        theirs = Cases(test, expected, reading, Selection(test_where, literal))
        _refuse_shared_rows(ours, theirs)
        inliers = read_scores(ours.sheet, Columns(score=score))
        name = inliers.columns["score"]
        is_bare = name.isdigit() or all(map(str.isdigit, theirs.sheet.names))
        tests = read_scores(theirs.sheet, Columns(score=score if is_bare else name))
        columns, words = dict(tests.columns), f"column {brief(tests.columns['score'])}"
        if reported is not None:
            columns["reported"] = theirs.sheet.spelt(reported)
            words += f", the list in {brief(columns['reported'])}"
        ours.refuse_selection([name])
        theirs.refuse_selection(columns.values())
        result = discoveries(
            # As floats, so that two ways to print one score do not break its tie.
            Scores(inliers.scores.keys),
            Scores(tests.scores.keys),
            fdr,
            higher_is_better=higher_is_better,
            reported=None if reported is None else read_flags(theirs.sheet, reported),
        )
        result = replace(result, lines=(theirs.sheet.unit, theirs.sheet.lines.to_numpy()))
        source = ours.question(f"column {brief(name)}", inliers.columns)
        answer = result.answer()
        answer = answer._replace(
            facts=[("Calibration", str(source)), *answer.facts],
            fields=answer.fields | {"calibration": restated(answer, source).fields["question"]},
        )
        answer = restated(answer, theirs.question(words, columns))
        if output is not None:
            _write(result, theirs.sheet, output)
        return delivery.conclude(result, answer, lambda: _certificate(result), as_json)


def _refuse_shared_rows(ours: Cases, theirs: Cases) -> None:
    whole, other = ours.whole, theirs.whole
    if whole.names == other.names and whole.cells.equals(other.cells):
        shared = ours.sheet.lines.filter(ours.sheet.lines.is_in(theirs.sheet.lines.implode()))
        for line in shared.head(1):
            raise InputError(
                f"{whole.source}, {whole.unit} {line} is both a calibration row and a test; give "
                "two files, or part the rows with --where and --test-where"
            )


def _write(result: Discoveries, sheet: Sheet, path: str) -> None:
    columns = {sheet.unit: sheet.lines, "score": result.tests.scores.keys}
    columns |= {"p_value": result.p_values, "rejected": result.rejected}
    with replacing(path) as stream:
        pl.DataFrame(columns).write_csv(stream)


def _certificate(result: Discoveries) -> Any:
    from certcp.outliers import claims

    return claims.discoveries(result)
