"""What separates the cells of a text file, where a comma may also be a decimal mark."""

import csv
import re
from collections.abc import Collection

from certcp.errors import InputError
from certcp.files.layout import canonical

DELIMITERS = "\t;,| "
"""In order of preference: a comma beside a semicolon is a decimal mark."""
_ONE_COLUMN = "\x1f"
"""A delimiter that text does not hold."""
_COMMA_NUMBER = re.compile(
    r"[+\u2212-]?(\d+(,\d+)?(e[+-]?\d+)?|\d{1,3}(([ .]\d{3})+,\d+|(,\d{3})+\.\d+)|\d{1,3}\.\d+)",
    re.I,
)


def find_delimiter(lines: list[str], expected: Collection[str], decimal: str | None) -> str:
    """From a file's first lines, the names that its header may hold, and any given decimal mark."""
    filled = [line for line in lines if line.strip()]
    sample = [line for line in filled[-40:] if re.search(r"\d", line)] or filled[-40:]
    sample = sample[len(sample) // 2 :]  # Clear of any title.
    if all(_COMMA_NUMBER.fullmatch(line.strip()) for line in sample):
        return _comma_role(filled, decimal)
    # Quoted text and padding say nothing about the delimiter.
    bare = re.sub(r'"[^"\n]*"|["\']', "x", "".join(sample))
    bare = re.sub(r"(?m)^ +| +$|(?<= ) +", "", bare)
    # Where a line names an expected column, the delimiter is among those that stand beside it.
    wanted = set(map(canonical, expected))
    beside = {
        mark
        for line in filled[:20]
        for mark in DELIMITERS[:-1]
        if mark in line and wanted & {canonical(x.strip().strip('"')) for x in line.split(mark)}
    }
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        return sniffer.sniff(bare, "".join(beside) or DELIMITERS).delimiter
    except csv.Error:
        return beside.pop() if len(beside) == 1 else _ONE_COLUMN


def _comma_role(lines: list[str], decimal: str | None) -> str:
    """Lines like 12,5 are one number or two, and only a header or the user can say which."""
    numbers = [line.strip() for line in lines if _COMMA_NUMBER.fullmatch(line.strip())]
    if decimal == "," or not any("," in line for line in numbers):
        return _ONE_COLUMN
    words = [line.strip() for line in lines[: [x.strip() for x in lines].index(numbers[0])]]
    if decimal == "." or (words and "," in words[-1] and all("," in x for x in numbers)):
        return ","
    if words and not re.search(r"[,\s]", words[-1]):
        return _ONE_COLUMN
    example = next(line for line in numbers if "," in line)
    raise InputError(
        f"{example!r} could be one number or two columns; pass --decimal , or --delimiter ,"
    )
