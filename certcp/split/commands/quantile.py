"""``certcp quantile``."""

import click

from certcp import certificates
from certcp.cli.answering import Finish, answer_options
from certcp.cli.terms import Terms, terms_options
from certcp.errors import InputError
from certcp.inputs.levels import level
from certcp.inputs.numbers import count
from certcp.split.limit_report import quantile_answer

_HELPS = {
    "delta": "The chance you accept of missing the quantile, half on each side.",
    "confidence": "How sure you want to be, such as 95%, in place of --delta.",
}


@click.command("quantile")
@click.option("--n", required=True, metavar="COUNT", help="How many values you have.")
@click.option("--quantile", required=True, metavar="LEVEL", help="Such as 0.5 for the median.")
@terms_options("delta", helps=_HELPS)
@answer_options
def command(n: str, quantile: str, terms: Terms, finish: Finish) -> int:
    """Which of your sorted values bound the median, or another quantile."""
    if (delta := terms.level("delta")) is None:
        raise InputError("give --confidence or --delta, such as --confidence 95%")
    asked = count(n, "n"), level(quantile, "quantile"), delta
    answer = quantile_answer(*asked, terms.wording)
    return finish(answer, lambda: certificates.quantile_ranks(*asked))
