"""``certcp rank``."""

import click

import certcp
from certcp.cli.certifying import certificate_option, certify
from certcp.cli.options import json_option, level_options, read_levels
from certcp.cli.printing import show, writing
from certcp.exact.numbers import count
from certcp.reports.answers import rank_answer
from certcp.split.ranks import rank


@click.command("rank")
@click.option("--n", required=True, metavar="COUNT", help="Number of calibration scores.")
@level_options
@certificate_option
@json_option
def command(
    n: str,
    alpha: str | None,
    coverage: str | None,
    delta: str | None,
    certificate: str | None,
    as_json: bool,
) -> None:
    """Which of n sorted scores to use as the threshold."""
    size, levels = count(n, "n"), read_levels(alpha, coverage, delta)
    answer = rank_answer(size, rank(size, *levels), *levels)
    with writing([certificate]):
        certify(certificate, lambda: certcp.certificates.rank(size, *levels))
        show(answer, as_json)
