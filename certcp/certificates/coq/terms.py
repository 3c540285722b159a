"""Numbers as Coq terms. Only values come in, so no text of a certificate can become code."""

import textwrap
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from certcp.inputs.numbers import to_text

Value = Decimal | Fraction
_INFINITIES: dict[Value, str] = {Decimal("inf"): "PlusInf", Decimal("-inf"): "MinusInf"}
_LONGEST_LIST = 500  # Coq's parser recurses on a list, and a long one overflows its stack.


def rational(value: Value | int) -> str:
    """Exactly this value, as a decimal or a quotient."""
    return to_text(Fraction(value))


def number(value: Value) -> str:
    return _INFINITIES.get(value) or f"(Finite ({rational(value)}))"


def named(**arguments: object) -> str:
    return " ".join(f"({name} := {term})" for name, term in arguments.items())


def levels(alpha: Fraction, delta: Fraction | None, shares: int = 1) -> str:
    if delta is None:
        return f"(Marginal {named(alpha=rational(alpha))})"
    share = rational(delta) + (f" / {shares}" if shares > 1 else "")
    return f"(PAC {named(alpha=rational(alpha), delta=share)})"


def whole_list(items: Iterable[int | tuple[int, int]]) -> str:
    return _joined([f"{part}%N" for part in _lists([str(x).replace(" ", "") for x in items])])


def number_list(values: Sequence[Value]) -> str:
    finite = [rational(value) for value in values if value not in _INFINITIES]
    infinite = [_INFINITIES[value] for value in values if value in _INFINITIES]
    return _joined([*(f"finite {part}" for part in _lists(finite)), *_lists(infinite)])


def _lists(items: list[str]) -> list[str]:
    starts = range(0, len(items), _LONGEST_LIST)
    return [f"[{'; '.join(items[start : start + _LONGEST_LIST])}]" for start in starts]


def _joined(lists: list[str]) -> str:
    return wrapped(" ++ ".join(lists) or "[]", "  ")


def wrapped(text: str, indent: str) -> str:
    """In lines, with no difference such as 1 - alpha cut in two."""
    joined = text.replace(" - ", "\0")
    lines = textwrap.wrap(joined, 92, break_long_words=False, break_on_hyphens=False)
    return f"\n{indent}".join(lines).replace("\0", " - ")
