"""``certcp rank``."""

import click

from certcp import certificates
from certcp.certificates.option import certificate_option, certify
from certcp.cli.options import Levels, json_option, levels_option
from certcp.cli.printing import show, writing
from certcp.inputs.numbers import count
from certcp.split.ranks import rank
from certcp.split.report import rank_answer
from certcp.verdicts import HOLDS


@click.command("rank")
@click.option("--n", required=True, metavar="COUNT", help="Number of calibration scores.")
@levels_option
@certificate_option
@json_option
def command(n: str, levels: Levels, certificate: str | None, as_json: bool) -> int:
    """Which of n sorted scores to use as the threshold."""
    size = count(n, "n")
    answer = rank_answer(size, rank(size, *levels), *levels)
    with writing([certificate]):
        certify(certificate, lambda: certificates.rank(size, *levels))
        show(answer, as_json)
    return HOLDS
