"""``certcp rank``."""

import click

from certcp import certificates
from certcp.cli.answering import Finish, answer_options
from certcp.cli.terms import Terms, terms_options
from certcp.inputs.numbers import count
from certcp.split.ranks import rank
from certcp.split.report import rank_answer


@click.command("rank")
@click.option("--n", required=True, metavar="COUNT", help="How many scores, or units on test.")
@terms_options("alpha", "delta", "limit")
@answer_options
def command(n: str, terms: Terms, finish: Finish) -> int:
    """Which of your sorted scores to use as the threshold, or how many units may fail.

    With --confidence, the promise is about your own calibration set. Without it, the promise holds
    on average over calibration sets. With --reliability, the answer is the failures to allow.
    """
    size, levels = count(n, "n"), terms.levels
    answer = rank_answer(size, rank(size, *levels), *levels, terms.kind, terms.wording)
    return finish(answer, lambda: certificates.rank(size, *levels, limit=terms.kind))
