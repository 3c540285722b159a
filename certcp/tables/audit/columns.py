"""What each column of someone's lookup table holds. One that has no role is refused."""

import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np
import polars as pl

from certcp.errors import CertcpError, InputError, brief
from certcp.files.layout import canonical
from certcp.files.score_columns import is_row_number
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Ints
from certcp.inputs.levels import level
from certcp.inputs.numbers import Number, count
from certcp.tables.axes import MAX_ENTRY

Value = TypeVar("Value")
Levels = tuple[list[Fraction], Ints]
"""The distinct levels, and which of them each row has."""

ROLES = {
    "n": ("n", "size", "sample_size"),
    "rank": ("rank", "k"),
    "order": ("order",),
    "failures": ("failures",),
    "alpha": ("alpha", "\N{GREEK SMALL LETTER ALPHA}"),
    "coverage": ("coverage",),
    "delta": ("delta", "\N{GREEK SMALL LETTER DELTA}"),
    "confidence": ("confidence",),
}
"""With the names that a column may have for each."""
COMPLEMENTS = {"alpha": "coverage", "delta": "confidence"}

_ROLE_OF = {name: role for role, names in ROLES.items() for name in names}
_LEVEL_NAMES = "|".join(name for pair in COMPLEMENTS.items() for x in pair for name in ROLES[x])
_SETTING = re.compile(rf"({_LEVEL_NAMES})\s*=\s*([0-9.](?:[0-9./e+-]|,(?=[0-9]))*\s*%?)[\s,;]*")
_NO_RANK = r"(?i)^(|none|null|nan|n/?a|\+?(inf|infinity|\u{221e})|[\u{2013}\u{2014}-]+)$"


class TableColumns:
    """Hands out a table's columns by role, and remembers which have been used."""

    def __init__(self, sheet: Sheet, given: Mapping[str, str], ignore: Sequence[str]) -> None:
        if strange := [role for role in given if role not in ROLES]:
            raise InputError(f"no role is called {brief(strange[0])}; use {', '.join(ROLES)}")
        chosen = {sheet.spelt(name): role for role, name in given.items()}
        self.sheet, self.ignored = sheet, list(map(sheet.spelt, ignore))
        if len(chosen) < len(given) or chosen.keys() & self.ignored:
            raise InputError("a column is given two roles, or one and is ignored; give it one")
        self.open = [name for name in sheet.names if name not in self.ignored]
        named = {x: role for x in self.open if (role := _ROLE_OF.get(canonical(x))) not in given}
        self._roles = named | chosen
        self.used: dict[str, list[str]] = {}

    def has(self, role: str) -> list[str]:
        return [name for name, own in self._roles.items() if own == role]

    def use(self, role: str, names: Sequence[str] | None = None) -> list[str]:
        """The columns of this role, or these, which are from now on accounted for."""
        if found := self.has(role) if names is None else list(names):
            self.used[role] = list(dict.fromkeys([*self.used.get(role, ()), *found]))
        return found

    def headed(self, word: str) -> dict[str, dict[str, Fraction]]:
        """The columns with headings like ``word alpha=0.1``, and the levels in them."""
        names = [name for name in self.open if not self._roles.get(name)]
        return {name: levels for name in names if (levels := _heading_levels(name, word))}

    def set_aside(self, numbered: bool) -> list[str]:
        """The columns that played no part; an error if one of them might have."""
        sheet, used = self.sheet, {name for names in self.used.values() for name in names}
        left = [
            (place, x) for place, x in enumerate(sheet.names) if x in self.open and x not in used
        ]
        for place, name in left:
            cells = sheet.cells.to_series(place)
            text = pl.Series(["?"]) if cells.dtype.is_nested() else cells.cast(pl.String)
            if (text.fill_null("").str.strip_chars() == "").all():
                continue
            counts = text.str.contains(r"^\s*\d+\s*$").all() and text.is_unique().all()
            if numbered and is_row_number(name) and counts:
                continue
            if re.search(rf"(?i)({_LEVEL_NAMES})\W*[0-9]", name):
                remedy = "write the levels in its heading like alpha=0.1 delta=0.05"
            else:
                remedy = f"give it one with --column ROLE=NAME, from {', '.join(ROLES)}"
            raise InputError(
                f"{sheet.source}: the column {brief(name)} has no role, and may change what the "
                f"table means; {remedy}; or set it aside with --ignore {brief(name)}"
            )
        return [*self.ignored, *(name for _, name in left if name)]

    def levels(self, role: str, name: str) -> Levels:
        """alpha or delta, from a column of this role or of its complement."""
        is_float = self.sheet.cells.dtypes[self.sheet.names.index(name)] == pl.Float64
        return distinct(
            self.sheet,
            name,
            lambda text: _as_level(role, float(text or "nan") if is_float else text),
        )

    def ranks(self, name: str, n: Ints) -> Ints:
        finite, ranks = ~self.sheet.text(name).str.contains(_NO_RANK), n + 1
        ranks[finite.to_numpy()] = wholes(self.sheet.where(finite), name, -MAX_ENTRY)
        if (ranks > n + 1).any():
            row = int(np.argmax(ranks > n + 1))
            raise InputError(
                f"{self.sheet.place(row)}: rank {ranks[row]} is past n + 1 = {n[row] + 1}; fix it, "
                "or write none where no finite rank exists"
            )
        return ranks


def wholes(sheet: Sheet, name: str, least: int) -> Ints:
    most = MAX_ENTRY + (least < 0)
    plain = sheet.text(name).str.strip_suffix(".0").cast(pl.Int64, strict=False)
    if plain.is_between(least, most).fill_null(False).all():
        return plain.to_numpy()
    values, index = distinct(sheet, name, lambda text: count(text, name, least, most))
    return np.array(values, np.int64)[index]


def distinct(sheet: Sheet, name: str, read: Callable[[str], Value]) -> tuple[list[Value], Ints]:
    """Read each distinct cell of a column once, and say which of them each row has."""
    text = sheet.text(name)
    firsts = sheet.where(text.is_first_distinct())
    cells = firsts.text(name)
    values = []
    for row, cell in enumerate(firsts.numerals(name).fill_null(cells)):
        try:
            values.append(read(cell))
        except CertcpError as error:
            raise type(error)(f"{firsts.place(row)}: {error}") from None
    return values, text.cast(pl.Enum(cells)).to_physical().cast(pl.Int64).to_numpy()


def _as_level(role: str, value: Number) -> Fraction:
    return level(value, role) if role in COMPLEMENTS else 1 - level(value, role)


def _heading_levels(heading: str, word: str) -> dict[str, Fraction]:
    """Nothing if it is another kind of heading. Only the word "rank" may be left out."""
    text = heading.casefold().strip()
    rest = text.removeprefix(word).strip()
    if _SETTING.sub("", rest) or (rest == text and word != "rank"):
        return {}
    levels: dict[str, Fraction] = {}
    for name, text in _SETTING.findall(rest):
        role = _ROLE_OF[name]
        value = _as_level(role, text.replace(",", "."))
        if levels.setdefault("alpha" if role in ("alpha", "coverage") else "delta", value) != value:
            raise InputError(f"the heading {brief(heading)} gives one level two values; fix it")
    return levels
