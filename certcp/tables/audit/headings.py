"""What a heading says: the role of its column, and the levels that hold for its cells."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from certcp.errors import InputError, brief
from certcp.files.layout import normal
from certcp.inputs.levels import complement, level
from certcp.inputs.numbers import Number, count, rational
from certcp.split.wording import ROLE_OF

_REACHED = ("reached", "achieved", "attained", "actual", "demonstrated")
_SIZES = (
    *("size", "sample size", "samples", "number of samples"),
    *("runs", "number of runs", "units on test"),
)


def _reached(*words: str) -> tuple[str, ...]:
    return tuple(x for word in words for y in _REACHED for x in (f"{word} {y}", f"{y} {word}"))


ROLES = {
    "n": (*_SIZES, *(f"{x} {y}" for x in ("minimum", "required") for y in _SIZES)),
    "rank": ("k", "ranks"),
    "lower_rank": (),
    "upper_rank": (),
    "order": (),
    "order_each_side": (),
    "failures": ("failure", "number of failures", "allowed failures", "failures allowed"),
    "max_order": ("greatest order",),
    "max_failures": ("most failures allowed",),
    "alpha": ("\N{GREEK SMALL LETTER ALPHA}",),
    "coverage": ("coverage level", "content"),
    "reliability": ("reliability level",),
    "delta": ("\N{GREEK SMALL LETTER DELTA}",),
    "confidence": ("confidence level",),
    "coverage_reached": _reached("coverage", "reliability"),
    "confidence_reached": _reached("confidence"),
    "mean_coverage": ("mean reliability",),
    "failure_upper": ("chance under target",),
    "good": (),
    "beta": ("\N{GREEK SMALL LETTER BETA}",),
    "below": (),
    "above": (),
    "within": (),
    "first": (),
    "stable": (),
}
"""With the other names that a column may have for each."""
NAMES = {name: role for role, names in ROLES.items() for name in (role.replace("_", " "), *names)}
PLAN_LEVELS = ("good", "beta", "below", "above", "within")
COMPLEMENTS = ("coverage", "reliability", "confidence")
SETTINGS = ROLE_OF | {"order_each_side": "order"} | {x: x for x in PLAN_LEVELS}
"""The roles that a heading can give a value, and what each value sets."""

COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_WORD = "|".join(
    sorted((x for x, role in NAMES.items() if role in SETTINGS), key=len, reverse=True)
)
_NUMBER = r"(?:[0-9]+/[0-9]+|(?:[0-9]*[.,])?[0-9]+(?:e[+-]?[0-9]+)?)(?: ?%)?"
_PERCENT = r" ?(?:[(\[](?:in )?%[)\]]|,? in (?:%|percent)|(?<![0-9])(?<![0-9] )%)"
_SETTING = re.compile(
    rf"\b(?P<word>{_WORD})(?P<percent>{_PERCENT})? *[=:]? *(?P<value>{_NUMBER})"
    rf"|(?P<before>[0-9.,]+ ?%|\b[0-9]+(?= fail)) (?P<after>{_WORD})\b"
)
_SIDES = re.compile(r"\b(one|two|1|2)[- ]?sided\b")


class Heading(NamedTuple):
    role: str | None
    """None if it does not say what its cells are."""
    settings: dict[str, Any]
    """alpha, delta, order, sides and the levels of plans."""
    words: tuple[str, ...] = ()
    """The roles in which those were given."""
    bare: str | None = None
    """A number without a word."""
    percent: bool = False
    corner: str | None = None
    """The word for what runs across, in a heading such as ``reliability / confidence``."""
    is_dressed: bool = False
    """Whether its number stands among words that are not understood, as in ``n (c = 2)``."""


@lru_cache(maxsize=4096)
def read_heading(heading: str) -> Heading | None:
    """None unless every word of it is understood, or it has at most one number that is not."""
    text = normal(heading.replace("_", " ")).casefold().lstrip("# ")
    text = re.sub(r"(?<=[a-z]{2})-(?=[a-z])", " ", text).replace("no. of ", "number of ")
    text = re.sub(
        r"(?<=[a-z]{2})(?: ?\([^\W\d]\)|, [^\W\d]$)|(?<=size) n\b", "", text
    )  # Its symbol.
    found = Heading(None, {})
    text = re.sub(r"^no(?= [a-z]+s$)|^none$", "0", re.sub(r"[{}$]", "", text))
    if sides := _SIDES.search(text):
        found.settings["sides"] = 1 + (sides[1] in ("two", "2"))
        text = text.replace(sides[0], " ", 1)
    while match := _SETTING.search(text):
        word, value = NAMES[match["word"] or match["after"]], match["value"] or match["before"]
        found = with_setting(found, word, value, bool(match["percent"]), heading)
        text = f"{text[: match.start()]} {text[match.end() :]}"
    text, percent = re.subn(_PERCENT, "", text)
    text = " ".join(re.sub(r"[();]|,(?![0-9])", " ", text).split())
    numbers = re.findall(_NUMBER, re.sub(r"[a-z]+", _in_digits, text))
    dressed = None
    if len(numbers) == 1 or (found.words and not numbers):
        bare_number = numbers[0] if numbers else None
        dressed = found._replace(bare=bare_number, percent=bool(percent), is_dressed=True)
    if bare := re.search(rf"(?:^| )({_NUMBER})$", text):
        found, text = found._replace(bare=bare[1]), text[: bare.start()]
    text, _, across = (x.strip() for x in text.replace("\\", "/").partition("/"))
    corner = NAMES.get(across)
    if (text not in NAMES if text else not (found.settings or bare)) or (
        across and corner not in SETTINGS
    ):
        return dressed
    return found._replace(role=NAMES.get(text), percent=bool(percent), corner=corner)


def _in_digits(word: re.Match[str]) -> str:
    return str(COUNTS.index(word[0])) if word[0] in COUNTS else word[0]


def with_setting(found: Heading, word: str, text: str, percent: bool, heading: str) -> Heading:
    role, text = SETTINGS[word], text.replace(",", ".")
    if role == "order":
        shift = word == "failures"
        values: dict[str, Any] = {role: count(text, word, 1 - shift) + shift}
        values |= {"sides": 2} if word == "order_each_side" else {}
    else:
        unsigned = "%" not in text and (
            rational(text, word) > 1 if word in COMPLEMENTS else percent
        )
        values = {role: as_level(word, f"{text}%" if unsigned else text)}
    if any(found.settings.get(name, value) != value for name, value in values.items()):
        raise InputError(f"the heading {brief(heading)} gives one level two values; fix it")
    return found._replace(settings=found.settings | values, words=(*found.words, word))


def as_level(word: str, value: Number) -> Fraction:
    """alpha or delta, if the word is for its complement."""
    return complement(value, word) if word in COMPLEMENTS else level(value, word)
