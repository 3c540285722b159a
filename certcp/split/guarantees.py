"""The words that go with every result: its kind of limit, its accept rule and its assumption."""

from fractions import Fraction

from certcp.errors import InputError, brief

ACCEPT_RULE = "score <= threshold"
UPPER, LOWER, TWO_SIDED = "upper", "lower", "two-sided"
ACCEPT_RULES = {
    UPPER: ACCEPT_RULE,
    LOWER: "score >= threshold",
    TWO_SIDED: "lower <= score <= upper",
}


def assumption(delta: Fraction | bool | None) -> str:
    """What a result rests on: a statement at a level delta needs more than a marginal one."""
    return "i.i.d." if delta else "exchangeable"


def as_limit(limit: object) -> str:
    if not isinstance(limit, str) or limit not in ACCEPT_RULES:
        raise InputError(f"limit={brief(limit)} is unknown; pass {', '.join(ACCEPT_RULES)}")
    return limit


def sides(limit: str) -> int:
    """Limits of order r on each side leave out as much as one limit of this many times r."""
    return 2 if limit == TWO_SIDED else 1
