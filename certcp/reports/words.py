"""Numbers and standing phrases for people to read. Bounds are printed rounded outward."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from decimal import ROUND_HALF_EVEN, Decimal
from fractions import Fraction

from certcp.exact.real import Known, Real, decimal_context
from certcp.inputs.numbers import to_text

DIGITS = 6
ROWS_SHOWN = 40
TO_DO = "What to do"
"""The label of advice. Its line is never wrapped, since it may be pasted."""
_TINY, _WIDE = Fraction(1, 10**30), decimal_context(40, ROUND_HALF_EVEN)
ASSUMPTIONS = {
    "exchangeable": "calibration and new scores are exchangeable",
    "i.i.d.": "calibration and new scores are i.i.d.",
}


def at_least(value: Real | Fraction, digits: int = DIGITS) -> str:
    """The value rounded down."""
    return _text(_bounds(value, digits)[0])


def at_most(value: Real | Fraction, digits: int = DIGITS) -> str:
    """The value rounded up."""
    return _text(_bounds(value, digits)[1])


def percent(level: Fraction) -> str:
    """Exactly: 90%, or 2/3, or (1 - 1e-20) where a percentage would be a row of nines."""
    if 0 < 1 - level < Fraction(1, 10**10):
        return f"(1 - {to_text(1 - level)})"
    text = to_text(100 * level)
    return to_text(level) if "/" in text else f"{_text(Decimal(text))}%"


def percent_at_least(value: Real | Fraction, beside: Fraction | None = None) -> str:
    """Rounded down, but never past a target `beside` it."""
    if beside is not None and beside <= value < beside + min(beside, 1 - beside) / 200:
        return percent(beside)
    return _percentage(value, beside, lambda lower, upper: lower)


def percent_at_most(value: Real | Fraction, beside: Fraction | None = None) -> str:
    """Rounded up, but never onto or past a target `beside` it that it stays under."""
    return _percentage(value, beside, lambda lower, upper: upper)


def percent_of(count: int, n: int, beside: Fraction | None = None) -> str:
    """An observed share, rounded to the nearest, but never onto or past a target `beside` it."""
    share = Fraction(int(count), int(n))
    return _percentage(
        share, beside, lambda *ends: min(ends, key=lambda x: abs(Fraction(x) - share))
    )


def how_sure(delta: Fraction | None) -> str:
    if delta is None:
        return "on average over calibration sets"
    return f"with {percent(1 - delta)} confidence"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


def listed(words: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)


def level_words(alpha: Fraction, delta: Fraction | None) -> str:
    """For the method, in both spellings."""
    words = f"coverage {percent(1 - alpha)} (alpha {to_text(alpha)})"
    if delta is None:
        return words
    return f"{words}, confidence {percent(1 - delta)} (delta {to_text(delta)})"


def odd_levels(alpha: Fraction | None, delta: Fraction | None) -> str:
    """For a headline. A level over one half is often a coverage or a confidence in its place."""
    words = ""
    if alpha and 2 * alpha > 1:
        words += f" The target is a coverage of only {percent(1 - alpha)}."
    if delta and 2 * delta > 1:
        words += f" The confidence asked for is only {percent(1 - delta)}."
    return words


def rule_words(*, two_ends: bool, higher_is_better: bool, strict: bool) -> str:
    sign = (">" if higher_is_better else "<") + ("" if strict else "=")
    return f"lower {sign} score {sign} upper" if two_ends else f"score {sign} threshold"


def ordinal(number: int) -> str:
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(0 if number % 100 // 10 == 1 else number % 10, "th")
    return f"{number}{suffix}"


def summary(headline: str, facts: Iterable[tuple[str, str]]) -> str:
    """A headline above labelled lines."""
    return f"{printable(headline)}\n\n{labelled(facts)}".rstrip("\n")


def labelled(facts: Iterable[tuple[str, str]]) -> str:
    """Wrapped for a terminal."""
    rows = list(facts)
    width = max((len(label) for label, _ in rows), default=0) + 2
    lines = [
        textwrap.fill(
            printable(text),
            width=10**6 if label == TO_DO else 100,
            initial_indent=f"  {label:<{width}}",
            subsequent_indent=" " * (width + 2),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for label, text in rows
    ]
    return "\n".join(lines)


def columns(header: Sequence[str], rows: Sequence[Sequence[str]], total: int) -> str:
    """The first rows of a table of so many, aligned for a terminal."""
    shown = [list(map(printable, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in shown]
    if total > len(rows):
        lines.append(f"  ... and {total - len(rows):,} more, listed by --json")
    return "\n".join(lines)


FORMULA = r"(?s)^([=@\t\r]|[+-].*[^0-9.])"
"""Text that a spreadsheet would run. A quote before it keeps it text."""


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that it cannot act on a terminal."""
    return "".join(x if x.isprintable() else repr(x)[1:-1] for x in text)


def _percentage(
    value: Real | Fraction, beside: Fraction | None, pick: Callable[[Decimal, Decimal], Decimal]
) -> str:
    """Three digits from 10% up and two below it, and more while they hide the side of `beside`."""
    real = Known(value) if isinstance(value, Fraction) else value
    if 0 < real < _TINY:
        return f"{_text(pick(*real.bounds(2)).scaleb(2, _WIDE))}%"
    for digits in range(2 if real < Fraction(1, 10) else 3, 30):
        shown = pick(*real.bounds(digits))
        exact = Known(Fraction(shown))
        if all(x is None or real.compare(x) == exact.compare(x) for x in (beside, 1)):
            break
    return f"{_text(shown.scaleb(2, _WIDE))}%"


def _bounds(value: Real | Fraction, digits: int) -> tuple[Decimal, Decimal]:
    """Near 1 the leading nines do not count as digits, so 1 - 1e-12 is not shown as 0.999999."""
    real = Known(value) if isinstance(value, Fraction) else value
    if Fraction(99, 100) < real < 1:
        digits += min(-real.complement().bounds(1)[1].adjusted() - 1, 30)
    return real.bounds(digits)


def _text(value: Decimal) -> str:
    return f"{value:f}" if 0 <= value.adjusted() < 16 else f"{value:g}"
