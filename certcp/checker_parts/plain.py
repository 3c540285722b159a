"""Plain words, for a reviewer who is no statistician. They come before the exact statement."""

import math
from decimal import Decimal
from fractions import Fraction

PROVED, FOUND, UNPROVED, TO_DO = LABELS = "Proved: ", "Found: ", "Not proved: ", "What to do: "
ASSUMED = {
    "exchangeable": "that new cases are like the calibration cases (exchangeable with them)",
    "i.i.d.": "that all the cases, old and new, are independent draws from one population",
}


def percent(share: Fraction, up: bool = False) -> str:
    """Exactly, as 90% or 2/3; but a very long one is rounded down, or else up."""
    if 10**12 % share.denominator and share.denominator < 1000:
        return str(share)
    units = (math.ceil if up else math.floor)(share * 10**12)
    digits = f"{Decimal(f'{units}e-10'):f}".rstrip("0").rstrip(".")
    return f"{digits}%" if units == share * 10**12 else f"about {digits}%"


def unchecked(assumption: str, choices: str) -> str:
    fixed = f"{choices} were chosen before these cases were seen"
    return f"{UNPROVED}{ASSUMED[assumption]}, or that {fixed}."


def how_sure(delta: Fraction | None) -> str:
    if delta:
        return f"with {percent(1 - delta)} confidence"
    return "on average over calibration sets"


def covering(alpha: Fraction, delta: Fraction | None) -> str:
    return f"at least {percent(1 - alpha)} of new cases, {how_sure(delta)}"


def provided(iid: object) -> str:
    """The condition without which no promise is proved."""
    return f", if the cases are {'independent and alike' if iid else 'exchangeable'}"


def promising(alpha: Fraction, delta: Fraction | None) -> str:
    return covering(alpha, delta) + provided(delta)


def proviso_in(findings: list[str]) -> str:
    """What a promise must add if some end was taken to accept every case that can occur."""
    rests_on_it = any(" provided that " in text for text in findings)
    return ", and provided that no score can ever fall outside" if rests_on_it else ""


def first_few(items: list[str]) -> str:
    more = f"; and {len(items) - 8:,} more" if len(items) > 8 else ""
    return "; ".join(items[:8]) + more
