"""What a lookup table states outside its columns: in a title, a caption or a sheet's name."""

import re
from collections.abc import Sequence
from fractions import Fraction

from certcp.errors import InputError, brief
from certcp.files.sheets import Sheet
from certcp.split.guarantees import TWO_SIDED, UPPER
from certcp.split.wording import ROLE_OF
from certcp.tables.audit.cells import Cells
from certcp.tables.audit.headings import COMPLEMENTS, NAMES

_NUMBER = r"(?P<number>\d*[.,]\d+\s*%?|\d+\s*%)"
_SPEAKS_OF_DELTA = re.compile(
    r"(?i)confiden|toleran|wilks|[ab]-basis"
    r"|\b(delta|\N{GREEK SMALL LETTER DELTA}|pac|9\d%?\s*/\s*9\d)\b"
)
_FAILURES = re.compile(
    r"(?i)\b(?:(\d+) failures?\b|failures?\s*[=:]\s*(\d+)\b|order\s*[=:]\s*(\d+)\b)"
)
_REMEDY = "or pass --header-line to set the title aside"


def check_title(sheet: Sheet, columns: Sequence[Cells]) -> None:
    """Refuse a title that is about another question than these cells, for which they would pass."""
    levels = {
        "alpha": {alpha for cells in columns for alpha in cells.pairs.alphas},
        "delta": {delta for cells in columns for delta in cells.pairs.deltas},
    }
    title, limits, kind = sheet.title, {cells.limit for cells in columns}, columns[0].kind

    def refuse(fault: str, remedy: str) -> InputError:
        return InputError(f"{sheet.source}: its title {fault}; give {remedy}, {_REMEDY}")

    if not levels["delta"] and kind != "reach_table" and _SPEAKS_OF_DELTA.search(title):
        raise refuse("speaks of a confidence, and no column gives one", "--confidence or --delta")
    if TWO_SIDED not in limits and re.search(r"(?i)\b(two|2|double)[- ]?sided", title):
        raise refuse("speaks of two-sided limits, and it was read as one-sided", "--sides 2")
    lower = re.search(r"(?i)\blower\b", title) and not re.search(r"(?i)\bupper\b", title)
    if lower and {(x.role, x.limit) for x in columns} == {("rank", UPPER)}:
        raise refuse("speaks of lower limits, and it was read as upper ones", "--limit lower")
    for found in _FAILURES.finditer(title) if kind in ("size_table", "reach_table") else ():
        order = int(found[3]) if found[3] else int(found[1] or found[2]) + 1
        if not any((getattr(x, "orders", x.counts) == order).any() for x in columns):
            raise refuse(
                f"says {brief(found[0])}, which it was not checked at", "--failures or --order"
            )
    for word, role in ROLE_OF.items():
        name = rf"\b(?:{'|'.join(x for x, own in NAMES.items() if own == word)})\b(?: level)?"
        patterns = rf"(?<!- ){name}\s*(?:[=:]|of)\s*{_NUMBER}", rf"{_NUMBER}\s*{name}(?!\s*[=:])"
        for found in (x for y in patterns if role in levels for x in re.finditer(y, title, re.I)):
            text = found["number"].replace(",", ".")
            value = Fraction(text.rstrip("% ")) / (100 if "%" in text else 1)
            if (1 - value if word in COMPLEMENTS else value) not in levels[role]:
                raise refuse(
                    f"says {brief(found[0])}, which is not a level that it was checked at",
                    "that one",
                )
