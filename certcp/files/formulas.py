"""The formulas of an xlsx sheet that no spreadsheet program has calculated.

A library that writes a formula cannot work it out. It stores 0 or nothing for its value, and
calamine gives that value with no sign that there is a formula.
"""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from xml.etree import ElementTree

UNCALCULATED = "=(0)"
"""Stands in for such a cell. It has the shape of a number, and is none."""

_FORMULA = re.compile(
    rb'<c [^>]*?r="([A-Z]+)(\d+)"[^>]*>\s*<f(?:\s[^>]*)?(?:/>|>[^<]*</f>)\s*(?:<v>([^<]*)</v>)?'
)
_BY_CHANCE = 4
"""If a sheet has more formulas than this, and all give 0, none was calculated."""


def uncalculated_cells(raw: bytes, sheet: str) -> set[tuple[int, int]]:
    """The row, from 1, and the column, from 0, of each."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if "xl/workbook.xml" not in archive.namelist():  # It is .ods or .xlsb.
            return set()
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        cells = _FORMULA.findall(archive.read(_sheet_path(archive, book, sheet)))
    pending = any(x.get("fullCalcOnLoad") in ("1", "true") for x in book.iterfind("{*}calcPr"))
    values: dict[bytes, set[bytes]] = defaultdict(set)
    for letters, _, value in cells:
        values[letters].add(value)
    stale = {letters for letters, found in values.items() if found <= {b"0", b""}}
    if not (pending or (len(stale) == len(values) and len(cells) > _BY_CHANCE)):
        return set()
    return {(int(row), _column(letters)) for letters, row, _ in cells if letters in stale}


def _sheet_path(archive: zipfile.ZipFile, book: ElementTree.Element, name: str) -> str:
    entry = next(x for x in book.iterfind(".//{*}sheet") if x.get("name") == name)
    key = next(value for field, value in entry.items() if field.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return posixpath.normpath(posixpath.join("/xl", target))[1:]


def _column(letters: bytes) -> int:
    return sum(26**place * (x - ord("A") + 1) for place, x in enumerate(reversed(letters))) - 1
