"""The wording that online runs and the audits of their logs share."""

from fractions import Fraction
from typing import Any

from certcp.inputs.numbers import extended, nearest_float, to_text
from certcp.reports.premises import EXCHANGEABILITY, FIXED, INDEPENDENCE, SAMPLE
from certcp.reports.words import at_most, counted, percent, percent_at_least, percent_of
from certcp.split.guarantees import ACCEPT_RULE

TERMS = {"accept_rule": ACCEPT_RULE, "assumption": "none"}
NOT_ASSUMED = INDEPENDENCE, SAMPLE, FIXED, EXCHANGEABILITY
"""The bound holds on every stream."""
BANDWIDTH_HELP = (
    "How far apart in --x two cases may be and still count as near, in standard deviations. "
    "[default: a rule of thumb]"
)


def seen_words(misses: int, rounds: int, alpha: Fraction) -> str:
    share, verb = percent_of(rounds - misses, rounds, 1 - alpha), "was" if rounds == 1 else "were"
    target = f"against the target of {percent(1 - alpha)}"
    return f"{share} of {counted(rounds, 'round')} {verb} covered, {target}"


def least_words(bound: Fraction, alpha: Fraction) -> str:
    """The coverage that the bound guarantees."""
    return f"at least {percent_at_least(max(1 - alpha - bound, Fraction(0)), 1 - alpha)}"


def says_nothing(bound: Fraction, alpha: Fraction) -> bool:
    """Whether the bound would allow every round to be missed."""
    return alpha + bound >= 1


def bound_words(bound: Fraction, alpha: Fraction) -> str:
    words = f"the miss rate is within {at_most(bound, 4)} of alpha"
    if says_nothing(bound, alpha):
        return f"{words} (which says nothing over so few rounds)"
    return words


def short_text(value: Fraction) -> str:
    text = f"{nearest_float(value):.6g}"
    return f"({text})" if value < 0 else text


def json_value(value: Any) -> Any:
    """Rationals are strings, and counts are numbers."""
    return value if isinstance(value, str | int | None) else to_text(extended(value, "value"))
