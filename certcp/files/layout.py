"""Find the header among the first rows of a file. Every row after it is data, good or bad."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from certcp.errors import InputError, brief

HEAD = 200
"""How many filled rows are looked at."""

_PREAMBLE = 3
"""More rows with numbers than this above a header are data, not a title."""

_NUMERAL = re.compile(r"(?=.*\d)[\W\d]+(e[+-]?\d+\W*)?|[+-]?inf(inity)?", re.I)
MISSING = r"(?i)^(|-+|\.|\?|#?n/?a|-?nan|<na>|null|none|missing|#\S+[!?])$"
"""How people and programs write that a value is absent."""
MISSING_CODE = re.compile(r"-9{2,9}(\.9{1,4})?")
"""Numbers that often stand for one: -99, -999.9 and so on."""
_VALUE = re.compile(r"(^|[\s(~])[+-]?\d+[.,]\d|^(true|false)$", re.I)
_SPACING = re.compile(r"([ _]|-(?!\d)|(?<=[^\W_])-)+")
"""A hyphen is spacing too, unless it is a minus sign, as in p_-1."""
_RULE = re.compile(r"(?=.*(---|:-|-:))[-:+ ]*")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def is_comment(self) -> bool:
        return self.cell(0).startswith("#")

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


class Layout(NamedTuple):
    header: Row | None
    data_line: int
    """The first line that may hold data."""


def canonical(name: str) -> str:
    """A column's name without the differences of case and spacing that people do not mean."""
    return _SPACING.sub("_", normal(name).lstrip("# ")).casefold()


def normal(text: str) -> str:
    """One spelling for text that looks the same: composed accents, plain letters and spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def is_numeral(cell: str) -> bool:
    """Whether a cell was meant as a number, well formed or not."""
    return _NUMERAL.fullmatch(cell.strip()) is not None and not cell.lstrip().startswith("#")


def numeric_columns(rows: list[list[str]]) -> list[int]:
    """The columns in which numbers outnumber words."""
    width = max(map(len, rows), default=0)
    cells = [[row[column] for row in rows if column < len(row)] for column in range(width)]
    return [
        column
        for column, values in enumerate(cells)
        if sum(map(is_numeral, values)) >= max(sum(map(_is_word, values)), 1)
    ]


def find_layout(head: list[Row], expected: Collection[str], header_line: int | None) -> Layout:
    """Where the header is. `head` holds the first rows that are not blank."""
    if header_line == 0:
        return Layout(None, 1)
    if header_line is not None:
        for row in head:
            if row.line == header_line:
                return Layout(row, row.line + 1)
        raise InputError(f"line {header_line} is blank or too far down to be the header")
    numeric = numeric_columns([row.cells for row in head[len(head) // 2 :]])
    wanted = set(map(canonical, expected))
    candidates = _rows_of_words(head, numeric, wanted)
    if not candidates:
        for row in head:
            if any(_is_word(x) and canonical(x) in wanted for x in map(row.cell, numeric)):
                raise _numbers_above(head[0], row)
        return _without_words(head, numeric)
    lines = {row.line for row in head}

    def merit(row: Row) -> tuple[bool, int, int, int]:
        # Among equals, the top of the last block: a later choice could skip a row of data.
        # Comments are no data, so of those it is the last.
        top = next(line for line in range(row.line, 0, -1) if line - 1 not in lines)
        order = row.line if row.is_comment and head[0].is_comment else -row.line
        return not wanted.isdisjoint(map(canonical, row.cells)), row.filled, top, order

    header = max(candidates, key=merit)
    skipped = [row for row in head if row.line < header.line and any(map(is_numeral, row.cells))]
    if len(skipped) > _PREAMBLE or (
        skipped and any(merit(x)[0] for x in head if x.line < skipped[-1].line)
    ):
        raise _numbers_above(skipped[0], header)
    if not merit(header)[0]:
        if header.filled == 1 < len(numeric) and header.cell(0):  # A title.
            return Layout(None, header.line + 1)
        if header.line + 1 in lines and not header.is_comment:
            _refuse_data_as_header(header, candidates, numeric)
    return Layout(header, header.line + 1)


def below_rule(head: list[Row], layout: Layout) -> Layout:
    """Pass over the line that Markdown draws under a header."""
    ruled = any(x.line == layout.data_line and _RULE.fullmatch("".join(x.cells)) for x in head)
    return Layout(layout.header, layout.data_line + 1) if layout.header and ruled else layout


def _is_word(cell: str) -> bool:
    return not is_numeral(cell) and re.match(MISSING, cell.strip()) is None


def _rows_of_words(head: list[Row], numeric: list[int], wanted: set[str]) -> list[Row]:
    """The rows above the data that have words where the data has numbers.

    The only numbers may be the row numbers of pandas or R, which have no name.
    """
    if not numeric:
        return head[:10]
    rows = []
    for row in head:
        cells = [row.cell(column) for column in numeric]
        over_index = numeric == [0] and not cells[0]
        if any(map(_is_word, cells)) or (over_index and wanted & set(map(canonical, row.cells))):
            rows.append(row)
        elif any(map(is_numeral, cells)) and (
            row.filled > 1 or len(head[-1].cells) == 1 or not rows
        ):
            break
    return rows


def _without_words(head: list[Row], numeric: list[int]) -> Layout:
    """pandas heads unnamed columns 0, 1, ..., which would pass for a row of data."""
    if not head:
        return Layout(None, 1)
    first = head[0]
    names = list(filter(None, map(first.cell, numeric)))
    if not names or names != [str(column) for column in range(len(names))]:
        return Layout(None, 1)
    if not first.cell(0) and all(row.cell(0) for row in head[1:]):  # Its index has no name.
        return Layout(first, first.line + 1)
    raise _header_or_data(first, names[0])


def _refuse_data_as_header(header: Row, candidates: list[Row], numeric: list[int]) -> None:
    """A first row of data that holds a spoilt value has words too."""
    for cell in map(header.cell, numeric or range(len(header.cells))):
        if _VALUE.search(cell):
            raise _header_or_data(header, cell)
    for row in candidates:
        if row.line == header.line - 1 and row.filled > 1 and all(map(row.cell, numeric)):
            raise InputError(
                f"line {row.line} or line {header.line} could be the header; pass --header-line"
            )


def _numbers_above(row: Row, header: Row) -> InputError:
    return InputError(
        f"line {row.line} holds numbers above the header on line {header.line}; "
        f"keep one table in the file, or pass --header-line {header.line}"
    )


def _header_or_data(row: Row, cell: str) -> InputError:
    return InputError(
        f"line {row.line} ({brief(cell)}) could be a header or data; pass --header-line "
        f"{row.line} if it is a header, or --header-line 0 if there is none"
    )
