"""The levels that a lookup table states outside its columns: in a title, or a sheet's name."""

import re
from collections.abc import Collection, Mapping
from fractions import Fraction

from certcp.errors import InputError, brief
from certcp.files.sheets import Sheet
from certcp.tables.audit.columns import COMPLEMENTS, ROLES

_NUMBER = r"(?P<number>\d*[.,]\d+\s*%?|\d+\s*%)"
_SPEAKS_OF_DELTA = re.compile(
    r"(?i)confiden|toleran|wilks|\b(delta|\N{GREEK SMALL LETTER DELTA}|pac|9\d%?\s*/\s*9\d)\b"
)
_REMEDY = "or pass --header-line to set the title aside"


def check_title(sheet: Sheet, levels: Mapping[str, Collection[Fraction]]) -> None:
    """Refuse a title that is about other levels than these, at which the table would pass."""
    if not levels["delta"] and _SPEAKS_OF_DELTA.search(sheet.title):
        raise InputError(
            f"{sheet.source}: its title speaks of a confidence, and no column gives one; give "
            f"--delta, {_REMEDY}"
        )
    for role, other in COMPLEMENTS.items():
        for word, values in ((role, levels[role]), (other, [1 - x for x in levels[role]])):
            name = rf"\b(?:{'|'.join(ROLES[word])})\b(?: level)?"
            for pattern in (
                rf"(?<!- ){name}\s*(?:[=:]|of)\s*{_NUMBER}",
                rf"{_NUMBER}\s*{name}(?!\s*[=:])",
            ):
                for found in re.finditer(pattern, sheet.title, re.IGNORECASE):
                    text = found["number"].replace(",", ".")
                    if Fraction(text.rstrip("% ")) / (100 if "%" in text else 1) not in values:
                        raise InputError(
                            f"{sheet.source}: its title says {brief(found[0])}, which is not a "
                            f"level that it was checked at; give that one, {_REMEDY}"
                        )
