"""``certcp size``."""

import click

from certcp import certificates
from certcp.certificates.option import certificate_option, certify
from certcp.cli.options import Levels, json_option, levels_option
from certcp.cli.printing import show, writing
from certcp.errors import InputError
from certcp.inputs.numbers import count
from certcp.split.report import plan_answer, size_answer
from certcp.split.sizes import min_size
from certcp.verdicts import HOLDS


@click.command("size")
@levels_option
@click.option("--order", metavar="COUNT", help="Use the order-th largest score. [default: 1]")
@click.option("--below", metavar="WIDTH", help="Plan: how far under target coverage may fall.")
@click.option("--above", metavar="WIDTH", help="Plan: how far over target coverage may rise.")
@certificate_option
@json_option
def command(
    levels: Levels,
    order: str | None,
    below: str | None,
    above: str | None,
    certificate: str | None,
    as_json: bool,
) -> int:
    """How many calibration scores are needed.

    With --below, plan a size at which the marginal rank's coverage stays near its target.
    """
    with writing([certificate]):
        if below is None and above is None:
            depth = 1 if order is None else count(order, "order", 1)
            answer = size_answer(min_size(*levels, order=depth), *levels, depth)
            certify(certificate, lambda: certificates.min_size(*levels, order=depth))
        elif below is None or levels[1] is None or order is not None:
            raise InputError("a plan takes --delta and --below, and no --order")
        else:
            from certcp.split.plans import plan_size  # It loads NumPy.

            plan = plan_size(*levels, below=below, above=above)
            answer = plan_answer(plan)
            certify(certificate, lambda: certificates.plan(plan))
        show(answer, as_json)
    return HOLDS
