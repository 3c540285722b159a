"""The rows and the prose of a LaTeX file. What is not understood stays in its cell."""

import re
from collections.abc import Iterator
from functools import cache

from certcp.errors import InputError
from certcp.files.layout import Row, is_numeral

OPENING = re.compile(r"\\begin\{(tabular[*xy]?|longtable)\}")

_GROUP = r"\{(?:[^{}\\]|\\.|\{(?:[^{}\\]|\\.|\{[^{}]*\})*\})*\}"
_TABLE = re.compile(
    rf"{OPENING.pattern}(?:\s*\[\w*\])?(?:\s*{_GROUP}){{1,2}}(.*?)\\end\{{\1\}}", re.S
)
_CAPTION = re.compile(rf"\\caption\*?(?:\[[^\]]*\])?({_GROUP})", re.S)
_NO_ROWS = re.compile(
    rf"{_CAPTION.pattern}|\\(?:label|cline|cmidrule(?:\(\w*\))?){_GROUP}"
    r"|\\(?:hline|toprule|midrule|bottomrule|addlinespace|strut)\b",
    re.S,
)
_HEAD_OR_FOOT = re.compile(r"\\end(?:firsthead|head|foot|lastfoot)\b")
_ROW_END = re.compile(r"\\\\\*?(?:\[[^\]]*\])?|\\tabularnewline")
_TWO_CELLS = re.compile(r"\d[\s$}%\\]*(?<!\\)&[\s${]*\d")
_LENGTH = re.compile(
    r"\{[\d.]+\}|[\d.]{1,9}\s*(?:\\[a-z]*(?:width|height|skip)|(?:cm|mm|in|pt|e[mx])\b)"
)
_SYMBOLS = {"infty": "inf", "le": "<=", "ge": ">=", "backslash": "/"}
_SYMBOLS |= {name: name for name in ("alpha", "beta", "delta")}


def latex_tables(source: str) -> Iterator[tuple[list[Row], str]]:
    """Each table's rows, with its captions and feet and all the text outside the tables."""
    text = re.sub(r"(?m)(\\.)|%.*$", lambda found: found[1] or "", source)
    tables, outside = list(_TABLE.finditer(text)), _TABLE.sub(";", text)
    if len(tables) != len(OPENING.findall(text)):
        raise InputError("a table in it is nested or does not end; fix it, or save it as CSV")
    if tables and _TWO_CELLS.search(outside):
        raise InputError("it has rows outside any tabular or longtable; put them in one")
    prose = _plain(_LENGTH.sub(" ", outside).replace("{", " "))
    for table in tables:
        head, *others = _HEAD_OR_FOOT.split(table[2])
        body = "".join([head, *map(_blanked, others[:-1]), *others[-1:]])
        notes = [*map(_plain, _CAPTION.findall(table[2])), *_feet(head, others[:-1])]
        rows = _rows(body, text.count("\n", 0, table.start(2)) + 1)
        yield list(rows), "; ".join([prose, *notes])


def _feet(head: str, later: list[str]) -> list[str]:
    """What a longtable's later heads and its feet say, and its first head does not."""
    first = {x for row in _rows(head, 0) for x in row.cells} if later else set()
    new = [x for part in later for row in _rows(part, 0) for x in row.cells if x not in first]
    for cell in filter(is_numeral, new):
        raise InputError(f"a later head or a foot has {cell}, which the first head has not; fix it")
    return new


def _rows(body: str, line: int) -> Iterator[Row]:
    body = _NO_ROWS.sub(lambda found: _blanked(found[0]), body)
    folded = rf"\\(?:shortstack|makecell)(?:\[\w*\])?({_GROUP})"
    body = re.sub(folded, lambda found: found[1].replace("\\\\", " "), body, flags=re.S)
    cells_of = cache(_cells)  # A column of levels says the same in every row.
    for text in _ROW_END.split(body):
        cells = [cell for part in re.split(r"(?<!\\)&", text) for cell in cells_of(part)]
        if any(cells):
            yield Row(line + text[: -len(text.lstrip())].count("\n"), cells)
        line += text.count("\n")


def _cells(text: str) -> list[str]:
    """As in a workbook, a number that spans columns is in each of them, and text in the first."""
    if text.strip().isdigit():
        return [text.strip()]
    span = re.fullmatch(rf"\s*\\multicolumn\{{(\d{{1,4}})\}}{_GROUP}({_GROUP})\s*", text, re.S)
    cell = _plain(span[2] if span else text)
    return [cell, *[cell if cell.isdigit() else ""] * (int(span[1]) - 1 if span else 0)]


def _plain(text: str) -> str:
    text = re.sub(
        r"\\multirow\{\d+\}\{[^{}]*\}|\\(?:text(?:bf|it|rm)?|math(?:bf|rm)|emph|bfseries)\b",
        "",
        text,
    )
    text = re.sub(r"\\([a-z]+)", lambda found: _SYMBOLS.get(found[1], found[0]), text)
    text = re.sub(r"\\[, ;]|~", " ", re.sub(r"(?<!\\)[{}$]", "", text))
    return " ".join(re.sub(r"\\([#$%&_{}])", r"\1", text).split())


def _blanked(text: str) -> str:
    return "\n" * text.count("\n")
