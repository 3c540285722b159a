"""``certcp future``."""

import click

from certcp import certificates
from certcp.cli.answering import Finish, answer_options
from certcp.cli.terms import Terms, terms_options
from certcp.errors import InputError
from certcp.split.guarantees import sides
from certcp.split.joint import joint_rank, joint_size
from certcp.split.limit_report import joint_answer

_HELPS = dict.fromkeys(("coverage", "reliability", "delta"), "") | {
    "alpha": "The chance you accept that fewer are covered, such as 0.05.",
    "confidence": "How sure you want to be, such as 95%, in place of --alpha.",
}


@click.command("future")
@click.option(
    "--m", required=True, metavar="COUNT", help="How many new cases the promise is about."
)
@click.option(
    "--at-least", metavar="COUNT", help="How many of them must be covered. [default: all]"
)
@click.option("--n", metavar="COUNT", help="How many scores you have. Leave it out to plan that.")
@terms_options("alpha", "delta", "order", "limit", helps=_HELPS)
@answer_options
def command(m: str, at_least: str | None, n: str | None, terms: Terms, finish: Finish) -> int:
    """Which limits cover all of the next few cases, or at least so many of them."""
    chances = [x for x in map(terms.level, ("alpha", "delta")) if x]
    if len(chances) != 1:
        raise InputError("give exactly one of --alpha and --confidence, such as --confidence 95%")
    (alpha,), limit, order = chances, terms.kind, terms.order or 1
    if n is None:
        size = joint_size(alpha, m, at_least=at_least, order=order * sides(limit))
        found = joint_rank(size, alpha, m, at_least=at_least)
        return finish(
            joint_answer(found, terms.wording, limit, order),
            lambda: certificates.joint_size(alpha, m, at_least=at_least, order=order, limit=limit),
        )
    if terms.order:
        raise InputError(
            f"give --n for the rank, or --{terms.wording.order} for the size, not both"
        )
    return finish(
        joint_answer(joint_rank(n, alpha, m, at_least=at_least), terms.wording, limit, None),
        lambda: certificates.joint_rank(n, alpha, m, at_least=at_least, limit=limit),
    )
