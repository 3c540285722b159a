"""The formulas of an xlsx sheet, of which calamine gives only the stored values.

A library that writes a formula cannot work it out, and stores 0 or nothing for its value.
"""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from typing import NamedTuple
from xml.etree import ElementTree

UNCALCULATED = "=(0)"
"""Stands in for such a cell. It has the shape of a number, and is none."""

_FORMULA = re.compile(
    rb'<c [^>]*?r="([A-Z]+)(\d+)"[^>]*>\s*<f(?:\s[^>]*)?(?:/>|>([^<]*)</f>)\s*(?:<v>([^<]*)</v>)?'
)
_BY_CHANCE = 4
"""If a sheet has more formulas than this, and all give 0, none was calculated."""


class Formulas(NamedTuple):
    uncalculated: set[tuple[int, int]]
    """The row, from 1, and the column, from 0, of each."""
    summaries: list[int]
    """The rows of the few that are worked out from a range of their own column."""


def read_formulas(raw: bytes, sheet: str) -> Formulas:
    if not raw.startswith(b"PK") or b"xl/workbook.xml" not in raw:  # It is .xls, .xlsb or .ods.
        return Formulas(set(), [])
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        cells = _FORMULA.findall(archive.read(_sheet_path(archive, book, sheet)))
    pending = any(x.get("fullCalcOnLoad") in ("1", "true") for x in book.iterfind("{*}calcPr"))
    values: dict[bytes, list[bytes]] = defaultdict(list)
    for letters, _, _, value in cells:
        values[letters].append(value)
    stale = {letters for letters, found in values.items() if set(found) <= {b"0", b""}}
    if not (pending or (len(stale) == len(values) and len(cells) > _BY_CHANCE)):
        stale = set()
    return Formulas(
        {(int(row), _column(letters)) for letters, row, *_ in cells if letters in stale},
        [
            int(row)
            for letters, row, text, _ in cells
            if len(values[letters]) <= _BY_CHANCE
            and re.search(rb"(?<![A-Z!$])\$?%s\$?\d+:\$?%s\$?\d" % (letters, letters), text)
        ],
    )


def _sheet_path(archive: zipfile.ZipFile, book: ElementTree.Element, name: str) -> str:
    entry = next(x for x in book.iterfind(".//{*}sheet") if x.get("name") == name)
    key = next(value for field, value in entry.items() if field.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return posixpath.normpath(posixpath.join("/xl", target))[1:]


def _column(letters: bytes) -> int:
    return sum(26**place * (x - ord("A") + 1) for place, x in enumerate(reversed(letters))) - 1
