"""Prediction sets as people log them: text in many notations, lists, or a flag for each class.

A cell may hold a collection as Python, NumPy, JSON, R or SQL print it; members between separators,
with an empty cell for the empty set; or a flag for each class, with the labels numbered from 0. A
member matches a label in any letter case, and needs quotation marks if it holds the separator.
"""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import compress
from shlex import quote

import numpy as np
import polars as pl

from certcp.errors import InputError, brief
from certcp.files.classes import shares
from certcp.files.flags import flags_in, read_flags
from certcp.files.labels import label, read_labels, respelling
from certcp.files.layout import normal
from certcp.files.sheets import Sheet
from certcp.inputs.label_sets import (
    LabelSets,
    are_flags,
    as_label_sets,
    as_set,
    of_collections,
    of_flags,
    of_label_lists,
)
from certcp.inputs.units import Units

_BRACKETED = re.compile(
    r"(?s)(?:(?:np\.)?array|tensor|(?:frozen)?set|list|c)\((?:[\[{](.*)[\]}](?:,\s*\w+=.*)?|(.*))\)"
    r"|\[(.*)\]|\{(.*)\}|\((.*)\)|(?:character|integer|numeric)\(0\)|\u2205"
)
_SCALAR = re.compile(r"""\b(?:np\.\w+|tensor)\(('[^']*'|"[^"]*"|[^()]*)\)""")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_SEPARATORS = "|;,"
_FLAGS = {"true": 1, "false": 0, "1": 1, "0": 0}
_NOTHING = ("", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None")


def read_sets(sheet: Sheet, column: str, name: str, cover: str = "all") -> tuple[LabelSets, str]:
    """Each row's label and set, and in words where the sets are.

    `name` is their column, or else what comes before the class in the names of columns of flags.
    Where a row has several true labels, `cover` says whether its set must hold "all" or "any".
    """
    column = sheet.spelt(column)
    if (lists := read_label_lists(sheet, column, sheet.find(name))) is not None:
        return _of_several(sheet, lists, name, cover)
    if not name or (found := sheet.find(name)) is None:
        labels = read_labels(sheet, column)
        return _from_flag_columns(sheet, column, labels, name.removesuffix("*"))
    if found == column:
        raise InputError(f"--label and --set both name {brief(found)}; name two columns")
    written = set(sheet.text(column).unique())
    cells, codes = _cells(sheet, found, {*written, *map(label, written)})
    members = {x for cell in cells for x in cell}
    # Two spellings of a number that the labels and the sets both use are two classes.
    spellings = Counter(map(label, members))
    twins = {x for x in members & written if spellings[label(x)] > 1}
    labels = read_labels(replace(sheet, literal=[*sheet.literal, *twins]), column)
    known = set(labels.unique())
    _refuse_several(sheet, column, labels, cells)
    cells = _spelt_as(cells, known)
    try:
        if are_flags(lowered := [[x.lower() for x in cell] for cell in cells], _FLAGS):
            nothing = ["0"] * max(map(len, lowered))
            flags = np.array([[_FLAGS[x] for x in row or nothing] for row in lowered], bool)[codes]
            places = [int(x) if x.isdecimal() else _FLAGS.get(x.lower(), x) for x in labels]
            return as_label_sets(places, flags), f"the flags in column {found!r}"
        # Where both a and A occur, they are two classes.
        named = {x for cell in cells for x in cell}
        alike = {x.casefold(): x for x in known - named}
        sets = [
            as_set([x if x in known else alike.get(x.casefold(), x) for x in cell])
            for cell in cells
        ]
        return of_collections(labels.to_list(), [sets[i] for i in codes]), f"column {found!r}"
    except InputError as error:
        raise InputError(f"{sheet.source}: {error}") from None


def read_label_lists(sheet: Sheet, column: str, sets: str | None = None) -> list[list[str]] | None:
    """Each row's true labels, if the column holds lists of them, such as [a, b] or a|b."""
    plain: set[str] = set()
    if not sheet.column(column).dtype.is_nested():
        held = set(sheet.text(column).unique()) - {""}
        bracketed = {x for x in held if x[0] in "[{" and _inside(x) is not None}
        lists = bracketed | {x for x in held if re.search("[|;]", x)}
        if all(_is_one_class(sheet, x, sets) for x in lists):
            return None
        plain = held - lists
    cells, codes = _cells(sheet, column, {*plain, *map(label, plain)})
    spelt = _spelt_as(cells, ())
    return [spelt[code] for code in codes]


def _is_one_class(sheet: Sheet, text: str, sets: str | None) -> bool:
    """Though it looks like a list: it is said to be, has a column, or is one member of a set."""
    if text in sheet.literal or any(name.endswith(text) for name in sheet.names):
        return True
    if sets is None:
        return False
    if sheet.column(sets).dtype.is_nested():
        return text in sheet.column(sets).explode().cast(pl.String)
    return sheet.text(sets).str.contains_any([f"'{text}'", f'"{text}"']).any()


def one_label_to_a_row(sheet: Sheet, column: str) -> tuple[Sheet, Units] | None:
    """A row for each of a row's true labels, which make a unit; None if each row has one label."""
    if (lists := read_label_lists(sheet, column := sheet.spelt(column))) is None:
        return None
    if not (filler := next((row[0] for row in lists if row), None)):
        raise InputError(f"{sheet.source}: no row has a label in {brief(column)}")
    rows = np.repeat(np.arange(len(lists)), [len(row) or 1 for row in lists])
    labels = pl.Series([x for row in lists for x in row or [filler]])
    place, cells = sheet.names.index(column), sheet.cells[rows]
    cells = cells.with_columns(labels.alias(cells.columns[place]))
    counted = np.array(list(map(bool, lists)))[rows]
    units = Units(rows, len(lists), counted=None if counted.all() else counted)
    return replace(sheet, cells=cells, lines=sheet.lines[rows]), units


def read_p_values(
    sheet: Sheet, column: str, prefix: str, alpha: Fraction | Mapping[str, Fraction]
) -> tuple[LabelSets, str]:
    """The sets of the classes whose conformal p-value is above alpha, or above their own alpha."""
    column = sheet.spelt(column)
    labels, columns = read_labels(sheet, column), class_columns(sheet, prefix, column)
    if lacking := [x for x in labels.unique(maintain_order=True) if x not in columns]:
        raise InputError(
            f"{sheet.place(labels.index_of(lacking[0]) or 0)}: the label {brief(lacking[0])} has "
            f"no column {brief(prefix + lacking[0])}; choose a prefix of {sheet.choices()}"
        )
    flags = []
    for name, own in columns.items():
        if not isinstance(alpha, Fraction) and name not in alpha:
            raise InputError(f"the class {brief(name)} has no alpha; give one for each class")
        limit = alpha if isinstance(alpha, Fraction) else alpha[name]
        flags.append(~shares(sheet, own).at_most(limit))
    places = labels.replace_strict(list(columns), range(len(columns))).to_numpy()
    absent = sorted(set(columns) - set(labels.unique()))
    found = of_flags(places, np.column_stack(flags))._replace(absent=absent)
    return found, f"the classes whose p-value, {prefix}<{column}>, is above alpha"


def class_columns(sheet: Sheet, prefix: str, besides: str) -> dict[str, str]:
    """The columns named like p_cat or p[cat], by their class."""
    start = prefix.removesuffix("*").rstrip("[(").lower()
    names = [x for x in sheet.names if x != besides and x.lower().startswith(start)]
    is_bracketed = any(x[len(start) :][:1] in ("[", "(") for x in names)
    ends = {x: x[len(start) :] for x in names}
    if is_bracketed:
        ends = {x: end[1:-1] for x, end in ends.items() if end[:1] in ("[", "(")}
    spelt = respelling(ends.values())
    return {spelt[end]: name for name, end in ends.items() if end}


def _of_several(
    sheet: Sheet, lists: list[list[str]], name: str, cover: str
) -> tuple[LabelSets, str]:
    known = {x for row in lists for x in row}
    if name and (found := sheet.find(name)) is not None:
        cells, codes = _cells(sheet, found, known)
        distinct = list(map(as_set, _spelt_as(cells, known)))
        sets, words = [distinct[code] for code in codes], f"column {found!r}"
    else:
        columns = class_columns(sheet, name, "")
        if lacking := sorted(known - set(columns)):
            raise InputError(
                f"{sheet.source} has no column {brief(name)}, nor flags named like "
                f"{brief(name + lacking[0])}; choose from {sheet.choices()}"
            )
        flags = np.column_stack([read_flags(sheet, x) for x in columns.values()])
        sets = [frozenset(compress(columns, row)) for row in flags.tolist()]
        words = f"the {len(columns)} flags {name}<class>"
    event = {"all": "all", "any": "any", "mean": "a share"}[cover]
    return of_label_lists(lists, sets, cover), f"{words}, which must hold {event} of a row's labels"


def _spelt_as(cells: list[list[str]], known: Collection[str]) -> list[list[str]]:
    """With each member as the labels spell it. If the sets spell a number in two ways, one does."""
    spelt = respelling({x for cell in cells for x in cell})
    codes = {label(x) for x in known if label(x) != x}
    for text, own in spelt.items():
        if label(text) in codes:
            spelt[text] = normal(text)
        elif label(own) != own and label(own) in known:
            raise InputError(
                f"the sets spell the class {brief(label(own))} in two ways, one of them "
                f"{brief(own)}; spell it as the labels do, and other classes unlike it"
            )
    return [[spelt[x] for x in cell] for cell in cells]


def _refuse_several(sheet: Sheet, column: str, labels: pl.Series, cells: list[list[str]]) -> None:
    """A cell that lists several true labels would be in no set, and count as a miss."""
    held = set(labels.unique())
    members = {x for cell in cells if len(cell) > 1 for x in cell}
    classes = members | held
    for name in sorted(held - members - set(sheet.literal)):
        inside = _inside(name)
        parts = [x.strip("'\" ") for x in re.split(r"[|;,+/&\s]+", inside or name)]
        is_list = inside is not None or "|" in name or ";" in name
        fitting = [x in classes for x in parts]
        if parts != [name] and (any(fitting) if is_list else all(fitting)):
            raise InputError(
                f"{sheet.place(labels.index_of(name) or 0)}: {brief(column)} is {brief(name)}, "
                "which looks like a list of labels; write those like [a, b] in every row. "
                f"If it is one class, pass --literal={quote(name)}"
            )


def _from_flag_columns(
    sheet: Sheet, column: str, labels: pl.Series, prefix: str
) -> tuple[LabelSets, str]:
    own = {name: sheet.find(prefix + name) for name in labels.unique(maintain_order=True)}
    if not any(own.values()):
        raise InputError(
            f"{sheet.source} has no column {brief(prefix)}, nor flags named like "
            f"{brief(prefix + labels[0])}; choose from {sheet.choices()}"
        )
    for name, found in own.items():
        if found in (None, column) or list(own.values()).count(found) > 1:
            raise InputError(
                f"{sheet.place(labels.index_of(name) or 0)}: the label {brief(name)} has no column "
                f"{brief(prefix + name)} of its own; fix the label, or add the column"
            )
    others = (x for x in sheet.names if prefix and x != column and x.startswith(prefix))
    unused = [x for x in others if x not in own.values() and not flags_in(sheet, x).has_nulls()]
    names = [*filter(None, own.values()), *unused]
    flags = np.column_stack([read_flags(sheet, name) for name in names])
    places = labels.replace_strict(list(own), range(len(own))).to_numpy()
    absent = [label(name[len(prefix) :]) for name in unused]
    return of_flags(places, flags)._replace(
        absent=absent
    ), f"the {len(names)} flags {prefix}<{column}>"


def _cells(sheet: Sheet, name: str, known: Collection[str]) -> tuple[list[list[str]], list[int]]:
    """The members of each distinct cell, and which of those cells each row holds."""
    spelt, column = cache(normal), sheet.column(name)
    if column.dtype.base_type() in (pl.List, pl.Array):
        lists = column.cast(pl.List(column.dtype.inner)).cast(pl.List(pl.String))  # type: ignore[attr-defined]
        gaps = lists.is_null() | lists.list.contains(None)
        sheet.refuse_rows(gaps.to_numpy(), f"{brief(name)} is missing, or has a missing member")
        rows = list(map(tuple, lists.to_list()))
        places = {row: place for place, row in enumerate(dict.fromkeys(rows))}
        return [list(map(spelt, row)) for row in places], [places[row] for row in rows]
    text = sheet.text(name)
    distinct = text.unique(maintain_order=True).to_list()
    if distinct == [""]:
        raise InputError(f"{sheet.source}: the column {brief(name)} is empty; check the export")
    insides = {cell: _inside(cell) for cell in distinct if not _is_label(cell, known)}
    bracketed = any(inside is not None for inside in insides.values())
    bare = [re.sub(_QUOTED, "", cell if x is None else x) for cell, x in insides.items()]
    separator = next((x for x in _SEPARATORS if any(x in cell for cell in bare)), " ")
    reader, cells = _Reader(separator, known), []
    for cell in distinct:
        try:
            if cell not in insides:
                cells.append([spelt(cell)])
                continue
            if cell in _NOTHING and cell not in sheet.literal and (cell or bracketed):
                raise ValueError("stands for a missing value; write [] for an empty set")
            inside = insides[cell]
            if inside is None and bracketed:
                raise ValueError("lacks the brackets that other rows have, or is cut short")
            cells.append(list(map(spelt, reader.members(cell if inside is None else inside))))
        except (ValueError, SyntaxError) as error:
            place = sheet.place(text.index_of(cell) or 0)
            raise InputError(f"{place}: the set {brief(cell)} {error}") from None
    return cells, text.replace_strict(distinct, range(len(distinct))).to_list()


def _is_label(text: str, known: Collection[str]) -> bool:
    """As a label, 1,0 is the number 1. As a set it has two members."""
    return (name := label(text)) in known and text.count(",") == name.count(",")


def _inside(cell: str) -> str | None:
    match = _BRACKETED.fullmatch(cell)
    return match and _SCALAR.sub(r"\1", next(filter(None, match.groups()), "")).strip()


class _Reader:
    """The members in one column's notation."""

    def __init__(self, separator: str, known: Collection[str]) -> None:
        self.known, self.torn = known, [name for name in known if separator in name]
        if separator == " " and self.torn:  # Then no set has more than one bare member.
            separator, self.torn = "\0", []
        self.by_spaces, self.folded = separator == " ", {name.casefold() for name in known}
        gap = r"\s" if separator == " " else re.escape(separator)
        self.member = re.compile(rf"({_QUOTED})|([^\s{gap}][^{gap}]*)")

    def members(self, text: str) -> list[str]:
        if _is_label(text, self.known):
            return [text]
        found = self.member.findall(text)
        for _, bare in found if self.by_spaces and len(found) > 1 else ():
            if re.search(r"[^\W\d]{2}", bare) and bare.casefold() not in {*self.folded, *_FLAGS}:
                raise ValueError("may be one name or several; separate or quote its members")
        return [self._one(*member) for member in found]

    def _one(self, quoted: str, bare: str) -> str:
        if quoted and "\\" in quoted:
            with warnings.catch_warnings(action="ignore"):  # JSON's escapes are nearly Python's.
                return str(ast.literal_eval(quoted.replace("\\/", "/")))
        if quoted:
            return quoted[1:-1]
        if self.torn:
            raise ValueError(f"needs quotation marks, to tell {brief(self.torn[0])} from two")
        bare = bare.strip()
        joined = len(parts := re.split(r"\s*[/:+&]\s*", bare)) > 1 and self.folded & set(
            map(str.casefold, parts)
        )
        if label(bare) not in self.known and (
            joined or re.search(r"^[:'\"]|: |\.\.\.|[\[\]{}]", bare)
        ):
            raise ValueError("is no plain list of labels, or is cut short; write it like [a, b]")
        return bare.removesuffix(".") if re.fullmatch(r"\d+\.", bare) else bare  # NumPy's 1.
