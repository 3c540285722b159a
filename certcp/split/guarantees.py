"""The words that go with every result: its accept rule and its assumption."""

from fractions import Fraction

ACCEPT_RULE = "score <= threshold"


def assumption(delta: Fraction | bool | None) -> str:
    """What a result rests on: a statement at a level delta needs more than a marginal one."""
    return "i.i.d." if delta else "exchangeable"
