"""Reading a claim. Each kind reads all its fields, establishes the claim, and puts it in words."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

ACCEPT_RULE = "score <= threshold"
MAX_DIGITS, MAX_EXPONENT = 4000, 5000
WHOLE = re.compile(r"0|[1-9][0-9]*")
RATIONAL = re.compile(r"(?:0|[1-9][0-9]*)(?:/[1-9][0-9]*|(?:\.[0-9]+)?(?:e([+-]?[0-9]+))?)")
SIGNED = re.compile(r"[+-]?(?:inf|[0-9]+/[1-9][0-9]*|[0-9]+(?:\.[0-9]*)?(?:[eE]([+-]?[0-9]+))?)")

# The two compare exactly. Arithmetic on a Decimal would round, so only `exact_sum` does any.
Number = Decimal | Fraction
INF, MINUS_INF = Decimal("inf"), Decimal("-inf")


class Rejected(Exception):
    """The claim is not established. Raised as such, the file is malformed or unknown."""

    status = 2


class PastLimit(Rejected):
    """The claim may be true, but it is too large to check."""


class FalseClaim(Rejected):
    status = 1


def require(holds: bool, otherwise: str, error: type[Rejected] = FalseClaim) -> None:
    if not holds:
        raise error(otherwise)


def quote(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = ascii(value) if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def spelling(text: object, name: str, pattern: re.Pattern[str]) -> re.Match[str]:
    if isinstance(text, str) and len(text) > MAX_DIGITS:
        raise PastLimit(f"{name} is past the limit of {MAX_DIGITS:,} characters")
    if not isinstance(text, str) or not (match := pattern.fullmatch(text)):
        like = '"100"' if pattern is WHOLE else '"0.1", "1/3" or "1e-9"'
        raise Rejected(f"{name} must be a string like {like}, not {quote(text)}")
    return match


def whole(text: object, name: str) -> int:
    return int(spelling(text, name, WHOLE)[0])


def number(text: object, name: str, pattern: re.Pattern[str] = SIGNED) -> Number:
    match = spelling(text, name, pattern)
    if match[1] and abs(int(match[1])) > MAX_EXPONENT:
        raise PastLimit(f"{name} has an exponent past the limit of {MAX_EXPONENT:,}")
    top, _, bottom = match[0].partition("/")
    return Fraction(int(top), int(bottom)) if bottom else Decimal(top)


def amount(text: object, name: str) -> Fraction:
    return Fraction(number(text, name, RATIONAL))


class Fields:
    """A JSON object, read strictly: each field is taken once, and none may be left over."""

    def __init__(self, value: object, name: str, data: bytes | None = None) -> None:
        if not isinstance(value, dict):
            raise Rejected(f"{name} must be an object, not {quote(value)}")
        self.name, self.given, self.left, self.data = name, value, dict(value), data

    def take(self, name: str) -> Any:
        require(name in self.left, f"{self.name} lacks the field {name!r}", Rejected)
        return self.left.pop(name)

    def items(self, name: str) -> list[Any]:
        found = self.take(name)
        require(isinstance(found, list), f"{name} must be a list, not {quote(found)}", Rejected)
        return list(found)

    def choice(self, name: str, *options: str) -> str:
        found, allowed = self.take(name), " or ".join(map(repr, options))
        require(found in options, f"{name} must be {allowed} here, not {quote(found)}", Rejected)
        return str(found)

    def whole(self, name: str) -> int:
        return whole(self.take(name), name)

    def wholes(self, name: str) -> list[int]:
        return [whole(text, name) for text in self.items(name)]

    def number(self, name: str) -> Number:
        return number(self.take(name), name)

    def probability(self, name: str) -> Fraction:
        value = amount(text := self.take(name), name)
        require(value <= 1, f"{name} must lie from 0 to 1, not at {quote(text)}", Rejected)
        return value

    def level(self, name: str) -> Fraction:
        value = self.probability(name)
        require(0 < value < 1, f"{name} must lie strictly between 0 and 1", Rejected)
        return value

    def words(self, *names: str) -> str:
        return ", ".join(f"{name} = {self.given[name]}" for name in names if name in self.given)

    def finish(self) -> None:
        if self.left:
            raise Rejected(f"{self.name} has the unknown field {quote(min(self.left))}")
        require(self.data is None, "this kind of claim takes no data file", Rejected)

    def terms(self, iid: bool, rule: str = ACCEPT_RULE) -> str:
        """Finish a conformal claim, whose accept rule and assumption must suit its levels."""
        self.choice("accept_rule", rule)
        assumption = self.choice("assumption", "i.i.d." if iid else "exchangeable")
        self.finish()
        return f"Accept rule: {rule}. Assumes {assumption} calibration and new scores."


KINDS: dict[str, Callable[[Fields], list[str]]] = {}
