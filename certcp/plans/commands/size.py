"""``certcp size``."""

import click

from certcp import certificates
from certcp.cli.answering import Finish, answer_options
from certcp.cli.terms import Terms, terms_options
from certcp.errors import InputError
from certcp.plans.report import window_answer
from certcp.split.guarantees import sides
from certcp.split.report import size_answer
from certcp.split.sizes import min_size


@click.command("size")
@terms_options("alpha", "delta", "order", "limit")
@click.option("--below", metavar="WIDTH", help="How far under its target coverage may fall.")
@click.option("--above", metavar="WIDTH", help="With --below: how far over it coverage may rise.")
@answer_options
def command(terms: Terms, below: str | None, above: str | None, finish: Finish) -> int:
    """How many calibration scores to collect, or how many units to test.

    The threshold is the largest score, and no unit may fail, unless you give --order or --failures.
    With --below, such as 0.02, the answer is how many scores keep the coverage of the usual
    threshold that near its target.
    """
    (alpha, delta), order, limit = terms.levels, terms.order or 1, terms.kind
    if below is None and above is None:
        n = min_size(alpha, delta, order=order * sides(limit))
        return finish(
            size_answer(n, alpha, delta, order, limit, terms.wording),
            lambda: certificates.min_size(alpha, delta, order=order, limit=limit),
        )
    if below is None or delta is None or terms.order or terms.limit:
        raise InputError("a plan takes --below, --confidence or --delta, and no --order or --limit")
    from certcp.plans.windows import plan_size  # It loads NumPy.

    plan = plan_size(alpha, delta, below=below, above=above)
    return finish(window_answer(plan, terms.wording), lambda: certificates.plan(plan))
