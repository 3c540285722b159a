"""What each column of someone's lookup table holds. One that has no role is refused."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any

import polars as pl

from certcp.errors import InputError, brief
from certcp.files.score_columns import is_row_number
from certcp.files.sheets import Sheet
from certcp.inputs.numbers import rational
from certcp.tables.audit.headings import ROLES, SETTINGS, Heading, read_heading, with_setting
from certcp.tables.audit.numbers import Levels, levels, wholes, with_dittos

_WORDS = {"alpha": ("alpha", "coverage"), "delta": ("delta", "confidence")}


@dataclass
class Group:
    """The columns whose headings give the same levels, by role. None is for unnamed cells."""

    settings: dict[str, Any] = field(default_factory=dict)
    columns: dict[str | None, str] = field(default_factory=dict)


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
        unnamed = sheet.names == [str(x + 1) for x in range(len(sheet.names))]
        if unnamed and not chosen:
            raise InputError(
                f"{sheet.source} has no line of column names; write a word such as n, failures or "
                "reliability over the first column, or give each a role, like --column n=1"
            )
        named = {x: read_heading(x) for x in self.open if x not in chosen and not unnamed}
        self.headings = {x: own for x, own in named.items() if own and own.role not in given}
        for name, role in chosen.items():
            self.headings[name] = Heading(
                role, {}, percent="%" in name or "percent" in name.casefold()
            )
        self.used: dict[str, list[str]] = {}
        # Every group asks for the columns that they share.
        self.wholes = cache(lambda name, least: wholes(with_dittos(sheet, name), name, least))
        self._levels = cache(partial(levels, sheet))
        self.words: list[str] = []
        """The roles in which levels and orders were given."""
        self.guessed = False
        """Whether bare headings were taken for coverages on average."""

    def shared(self, role: str) -> list[str]:
        """The columns of this role that hold for every group."""
        return [x for x, own in self.headings.items() if own.role == role and not _is_headed(own)]

    @cached_property
    def has_shares(self) -> bool:
        """Whether most of the different numbers in a grid are not whole. Some may be, like 95.0."""
        head = self.sheet.head()
        grid = [head.text(x) for x, own in self.headings.items() if own.role is None]
        cells = pl.concat(grid).unique()
        shares = cells.str.contains(r"%|^\d{0,2}[.,]\d*[1-9]\d*$")
        return bool(2 * shares.sum() > cells.str.contains(r"\d").sum())

    def use(self, role: str, names: Sequence[str]) -> Sequence[str]:
        """These columns are from now on accounted for."""
        if names:
            self.used[role] = list(dict.fromkeys([*self.used.get(role, ()), *names]))
        return names

    def levels(self, word: str, name: str) -> Levels:
        """alpha or delta, from a column of this role or of its complement; or a plan's level."""
        return self._levels(name, word, self.headings[name].percent)

    def groups(self, across: str | None, options: Collection[str]) -> list[Group]:
        """One for each set of levels in the headings. `options` are the levels given apart."""
        headed = {name: own for name, own in self.headings.items() if _is_headed(own)}
        bare = {name: own for name, own in headed.items() if own.bare}
        corners = {own.corner for own in self.headings.values()} - {None}
        if across and (not bare or corners - {across}):
            raise InputError(
                f"{self.sheet.source} has no bare headings like 90% for --across {across}; drop it"
            )
        for name, own in bare.items():
            word = across or next(iter(corners), None) or self._bare_word(own, bare, options)
            if SETTINGS[word] in own.settings:
                raise InputError(f"the heading {brief(name)} gives one level two values; fix it")
            headed[name] = with_setting(own, word, own.bare or "", own.percent, name)
        groups: dict[object, Group] = {}
        for name, own in headed.items():
            key: object = frozenset(own.settings.items())
            key = name if key in groups and own.role in groups[key].columns else key
            groups.setdefault(key, Group(own.settings)).columns[own.role] = name
            self.words += own.words
        return list(groups.values()) or [Group()]

    def _bare_word(
        self, own: Heading, bare: Mapping[str, Heading], options: Collection[str]
    ) -> str:
        """The one level that nothing else gives, in whichever of its words asks for more."""
        stated = {SETTINGS[x] for x in SETTINGS if self.shared(x)} | {*options, *own.settings}
        missing = [role for role in _WORDS if role not in stated]
        values = [rational((x.bare or "").replace(",", "."), "a heading") for x in bare.values()]
        if (
            not missing
            or not (0 < min(values) <= max(values) < 1)
            or min(values) < 0.5 < max(values)
        ):
            raise self.unsettled(list(bare))
        self.guessed = len(missing) > 1
        return _WORDS[missing[0]][min(values) >= 0.5]

    def unsettled(self, names: list[str]) -> InputError:
        return InputError(
            f"{self.sheet.source} does not say what its headings {self.sheet.choices(names)} are; "
            "give --across coverage, confidence, failures or the like, and any other level as an "
            "option, or set them aside with --ignore"
        )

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
            if re.search(r"\d", name):
                remedy = "write the levels in its heading like alpha=0.1 delta=0.05"
            else:
                remedy = "give it one with --column ROLE=NAME, such as n, rank, order or confidence"
            raise InputError(
                f"{sheet.source}: the column {brief(name)} has no role, and may change what the "
                f"table means; {remedy}; or set it aside with --ignore {brief(name)}"
            )
        return [*self.ignored, *(name for _, name in left if name)]


def _is_headed(heading: Heading) -> bool:
    return bool(heading.settings or heading.bare)
