"""``certcp plan``."""

import click

from certcp import certificates
from certcp.cli.answering import Finish, answer_options
from certcp.cli.terms import Terms, terms_options
from certcp.errors import InputError
from certcp.plans.acceptance import acceptance_plan
from certcp.plans.report import acceptance_answer

_HELPS = {
    "alpha": "The failure rate that must not pass, such as 5%.",
    "coverage": "Another word for --reliability.",
    "reliability": "The reliability that a pass must show, such as 95%, in place of --alpha.",
    "delta": "The consumer's risk: the chance that a product with that failure rate passes.",
    "confidence": "How sure a pass must make you, such as 95%, in place of --delta.",
}


@click.command("plan")
@terms_options("alpha", "delta", helps=_HELPS)
@click.option(
    "--good", required=True, metavar="LEVEL", help="The failure rate of a good product, such as 1%."
)
@click.option(
    "--beta",
    required=True,
    metavar="LEVEL",
    help="The producer's risk: the chance that a good product fails the test, such as 5%.",
)
@answer_options
def command(terms: Terms, good: str, beta: str, finish: Finish) -> int:
    """How many units to test and failures to allow, so that a good product is likely to pass."""
    alpha, delta = terms.levels
    if delta is None:
        raise InputError("give --confidence or --delta, such as --confidence 95%")
    plan = acceptance_plan(alpha, delta, good=good, beta=beta)
    return finish(acceptance_answer(plan, terms.wording), lambda: certificates.plan(plan))
