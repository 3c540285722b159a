"""LaTeX that fits the page: a long table breaks across pages, and a wide one into panels."""

import math
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import BinaryIO

import polars as pl

from certcp.errors import InputError, brief
from certcp.tables.printed.captions import caption
from certcp.tables.printed.headings import Span, heading_rows
from certcp.tables.printed.text import cell_widths, lines
from certcp.tables.style import Style

_ROWS_IN_A_FLOAT = 25
_LINE, _GAP = 68.0, 2.4
"""The narrowest text of the standard classes, and the space beside a column, in digits' widths."""
_SMALL = r"\footnotesize"
_SIZES = {"": 1.0, _SMALL: 0.89, r"\scriptsize": 0.84, r"\tiny": 0.68}
_ROOMY = r"\renewcommand{\arraystretch}{1.15}"
_ESCAPES = {x: f"\\{x}" for x in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<=": r"$\le$",
    ">=": r"$\ge$",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "1 - alpha": r"$1 - \alpha$",
    "\N{LESS-THAN OR EQUAL TO}": r"$\le$",
    "\N{GREATER-THAN OR EQUAL TO}": r"$\ge$",
    "\N{GREEK SMALL LETTER ALPHA}": r"$\alpha$",
    "\N{GREEK SMALL LETTER BETA}": r"$\beta$",
    "\N{GREEK SMALL LETTER GAMMA}": r"$\gamma$",
    "\N{GREEK SMALL LETTER DELTA}": r"$\delta$",
}
_SYMBOLS = {"alpha": r"$\alpha$", "beta": r"$\beta$", "delta": r"$\delta$", "n": "$n$"}
_SPECIAL = re.compile("|".join([*map(re.escape, _ESCAPES), *(rf"\b{x}\b" for x in _SYMBOLS)]))


def write_latex(
    style: Style, first: pl.DataFrame, pieces: Iterator[pl.DataFrame], stream: BinaryIO
) -> None:
    if style.label is not None and not re.fullmatch(r"[\w:./-]+", style.label, re.ASCII):
        raise InputError(f"label={brief(style.label)} is not usable; write it like tab:sizes")
    label = f"\\label{{{style.label}}}" if style.label else ""
    title = f"\\caption{{{_escaped(caption(style))}}}{label}"
    widths = cell_widths(style, first)
    panels = _panels(style, widths)
    need = max(_width(style, names, widths) for names in panels)
    size = next((name for name, scale in _SIZES.items() if need * scale <= _LINE), r"\tiny")
    whole = first.height * (first.width - len(style.stub)) >= len(style.table) * len(
        style.table.answers
    )
    if len(panels) == 1 and whole and first.height <= _ROWS_IN_A_FLOAT:
        layout, head = _head(style, first.columns)
        stream.write(
            f"\\begin{{table}}[htbp]\n\\centering\n{title}\n\\medskip{size}{_ROOMY}\n"
            f"\\begin{{tabular}}{{{layout}}}\n{head}".encode()
        )
        stream.write(_body(next(pieces)) + b"\\hline\n\\end{tabular}\n\\end{table}\n")
        return
    stream.write(f"% Needs \\usepackage{{longtable}}.\n\\begingroup{size}{_ROOMY}\n".encode())
    stream.write(b"\\setlength{\\LTcapwidth}{\\textwidth}\n")
    goes_on = "\\caption[]{(continued)}"
    for frame in pieces:
        for names in panels:
            layout, head = _head(style, names)
            opening = (
                f"\\begin{{longtable}}{{{layout}}}\n{title} \\\\\n{head}\\endfirsthead\n"
                f"{goes_on} \\\\\n{head}\\endhead\n\\hline\n\\endfoot\n"
            )
            if title == goes_on:  # Each longtable takes a number, and these are one table.
                opening = f"\\addtocounter{{table}}{{-1}}\n{opening}"
            short = frame.height <= _ROWS_IN_A_FLOAT
            stream.write(opening.encode() + _body(frame[names], short) + b"\\end{longtable}\n")
            title = goes_on
    stream.write(b"\\endgroup\n")


def _panels(style: Style, widths: dict[str, int]) -> list[list[str]]:
    """The columns of the fewest panels that fit in small type. All repeat the stub.

    A panel holds whole groups of columns, or else part of one. A cell's answers stay together.
    """
    table, names, stub = style.table, list(widths), len(style.stub)
    step, answers = len(table.answers), names[stub:]
    group = step * len(table.levels.get(style.across[-1], table.counts)) if style.across else step

    def cut(columns: list[str], size: int) -> list[list[str]]:
        return [columns[start : start + size] for start in range(0, len(columns), size)]

    most = min(len(answers), int(_LINE / _GAP))
    for size in range(max(most - most % step, step), 0, -step):
        parts = [answers] if size >= group else cut(answers, group)
        even = size - size % group or step * math.ceil(group / step / math.ceil(group / size))
        panels = [names[:stub] + own for part in parts for own in cut(part, even)]
        if all(_width(style, own, widths) * _SIZES[_SMALL] <= _LINE for own in panels):
            break
    return panels


def _width(style: Style, names: list[str], widths: dict[str, int]) -> float:
    """An upper estimate. TeX widens the last of the columns under a heading that is too wide."""
    columns = [widths[name] + 0.7 + _GAP for name in names]
    for height, row in enumerate(reversed(heading_rows(style, names))):
        for end, (text, spanned) in zip(accumulate(x.columns for x in row), row, strict=True):
            shown = [text] if height else text.rsplit(" ", 1)
            wanted = max(len(_SPECIAL.sub("xx", line)) for line in shown) + _GAP
            columns[end - 1] += max(wanted - sum(columns[end - spanned : end]), 0)
    return sum(columns)


def _head(style: Style, names: list[str]) -> tuple[str, str]:
    *upper, last = heading_rows(style, names)
    rows = [f"{' & '.join(map(_spanning, row))} \\\\\n" for row in upper]
    if upper:
        ends = zip(accumulate(x.columns for x in upper[-1]), upper[-1], strict=True)
        rows.append(
            " ".join(f"\\cline{{{i + 1 - x.columns}-{i}}}" for i, x in ends if x.text) + "\n"
        )
    bottom = " & ".join(_folded(x.text) for x in last)
    return "r" * len(names), f"\\hline\n{''.join(rows)}{bottom} \\\\\n\\hline\n"


def _folded(heading: str) -> str:
    """On two lines, if it has several words."""
    text = " \\\\ ".join(map(_escaped, heading.rsplit(" ", 1)))
    return f"\\shortstack[r]{{\\strut {text}}}" if " " in heading else text


def _spanning(span: Span) -> str:
    return span.text and f"\\multicolumn{{{span.columns}}}{{c}}{{{_escaped(span.text)}}}"


def _body(cells: pl.DataFrame, unbroken: bool = False) -> bytes:
    escaped = cells.select(pl.all().str.replace("%", r"\%", literal=True))
    return lines(escaped, "", " & ", f" \\\\{'*' * unbroken}\n")


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ESCAPES.get(found[0]) or _SYMBOLS[found[0]], text)
