"""A pivot's headings in rows, with each level over the columns that share it."""

from itertools import groupby
from typing import NamedTuple

from certcp.tables.style import Style


class Span(NamedTuple):
    text: str
    columns: int


def heading_rows(style: Style, names: list[str]) -> list[list[Span]]:
    """From the top down. The last row has one heading for each column.

    If the columns differ in nothing but the innermost level, its word stands above its values.
    """
    stub = len(style.stub)
    if not style.across:
        return [[Span(_spaced(name), 1) for name in names]]
    paths = []
    for name in names[stub:]:
        parts = name.split(" ")
        *outer, inner = (part.replace("=", " = ") for part in parts if "=" in part)
        answer = style.printed(style.table.answers[0]) if "=" in parts[0] else parts[0]
        if len(style.table.answers) > 1:
            paths.append([*outer, inner, answer])
        else:
            paths.append([answer, *outer, *inner.split(" = ")])
    rows = [
        [Span("", 1)] * stub
        + [Span(_spaced(x[-1]), len(list(own))) for x, own in groupby(x[:depth] for x in paths)]
        for depth in range(1, len(paths[0]) + 1)
    ]
    rows[-1][:stub] = [Span(_spaced(name), 1) for name in names[:stub]]
    return rows


def _spaced(name: str) -> str:
    return name.replace("_", " ")
