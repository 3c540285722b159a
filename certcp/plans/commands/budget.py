"""``certcp budget``."""

import click

from certcp import certificates
from certcp.cli.answering import Finish, answer_options
from certcp.cli.terms import Terms, terms_options
from certcp.plans.budgets import class_budget
from certcp.plans.report import budget_answer


@click.command("budget")
@click.option(
    "--shares",
    required=True,
    metavar="LIST",
    help="How common each class is: 0.9,0.08,0.02, or counts.",
)
@terms_options("alpha", "delta", "order")
@click.option(
    "--beta",
    default="0.05",
    show_default=True,
    metavar="LEVEL",
    help="The chance you accept that some class gets too few.",
)
@answer_options
def command(shares: str, terms: Terms, beta: str, finish: Finish) -> int:
    """How many cases to draw, so that every class has enough for a threshold of its own."""
    plan = class_budget(shares.split(","), *terms.levels, order=terms.order or 1, beta=beta)
    return finish(budget_answer(plan, terms.wording), lambda: certificates.plan(plan))
