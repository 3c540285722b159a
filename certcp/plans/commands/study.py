"""``certcp study``."""

import click

from certcp import certificates
from certcp.cli.answering import Finish, answer_options
from certcp.cli.terms import Terms, terms_options
from certcp.plans.acceptance import holdout_size
from certcp.plans.report import study_answer

_HELPS = {
    "delta": "With --n: the delta at which the threshold was set.",
    "confidence": "With --n: the confidence at which it was set, in place of --delta.",
}


@click.command("study")
@terms_options("alpha", "delta", helps=_HELPS)
@click.option(
    "--drop", required=True, metavar="WIDTH", help="The fall to notice: 5% for 90% to 85%."
)
@click.option(
    "--n", metavar="COUNT", help="Allow for the luck of a threshold set from this many scores."
)
@click.option(
    "--significance",
    default="0.05",
    show_default=True,
    metavar="LEVEL",
    help="The chance you accept of a false alarm.",
)
@click.option(
    "--power",
    default="0.8",
    show_default=True,
    metavar="LEVEL",
    help="The chance you want of noticing the fall.",
)
@answer_options
def command(
    terms: Terms, drop: str, n: str | None, significance: str, power: str, finish: Finish
) -> int:
    """How many new cases to check, so as to notice a fall in coverage."""
    alpha, delta = terms.levels
    plan = holdout_size(alpha, drop, significance=significance, power=power, n=n, delta=delta)
    return finish(study_answer(plan, delta, terms.wording), lambda: certificates.plan(plan))
