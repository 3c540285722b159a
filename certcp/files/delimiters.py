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
_SPACED_NUMBER = re.compile(r"[+\u2212-]?\d{1,3}( \d{3})*([.,]\d+)?")
_MARKDOWN_RULE = re.compile(r"(?m)^ *\|?( *:?---+:? *\|)+( *:?---+:?)? *$")
_ONE_HEADING = re.compile(
    r'(?i),\s|[(\[][^)\]]*,|^"[^"]*"$|,([kcm]?[mglsw]|%|h|min|kwh?|eur|usd|abs\.?)$'
)
"""A comma in a heading is punctuation before a space or a unit, and within brackets or quotes."""


def find_delimiter(lines: list[str], expected: Collection[str], decimal: str | None) -> str:
    """From a file's first lines, the names that its header may hold, and any given decimal mark."""
    if not (filled := [line for line in lines if line.strip()]):
        raise InputError(f"its first {len(lines)} lines are blank; check the path or the export")
    rule = _MARKDOWN_RULE.search(text := "".join(lines))
    if rule and text.count('"', 0, rule.start()) % 2 == 0:  # A quoted cell of CSV may hold one.
        return "|"
    sample = [line for line in filled[-40:] if re.search(r"\d", line)] or filled[-40:]
    sample = sample[len(sample) // 2 :]  # Clear of any title.
    wanted = set(map(canonical, expected))
    if all(_COMMA_NUMBER.fullmatch(line.strip()) for line in sample):
        return _comma_role(filled, wanted, decimal)
    if all(_SPACED_NUMBER.fullmatch(line.strip()) for line in sample):
        return _space_role(filled, wanted)
    # Quoted text and padding say nothing about the delimiter.
    bare = re.sub(r'"[^"\n]*"|["\']', "x", "".join(sample))
    bare = re.sub(r"(?m)^ +| +$|(?<= ) +", "", bare)
    # Where a line names an expected column, the delimiter is among those that stand beside it.
    beside = {
        mark: line
        for line in filled[:20]
        for mark in DELIMITERS[:-1]
        if mark in line and _named(line, mark, wanted)
    }
    for mark in DELIMITERS[:2]:  # A comma may be part of a heading, as in "Score, mm;Site".
        counts = {line.count(mark) for line in (*bare.splitlines(), beside.get(",", ""))}
        if len(counts) == 1 and all(counts):
            return mark
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        return sniffer.sniff(bare, "".join(beside) or DELIMITERS).delimiter
    except csv.Error:
        return next(iter(beside)) if len(beside) == 1 else _ONE_COLUMN


def _named(line: str, mark: str, wanted: set[str]) -> int:
    """How many of the expected columns a line names, if this mark divides it."""
    return len(wanted & {canonical(cell.strip().strip('"')) for cell in line.split(mark)})


def _heading_and_numbers(lines: list[str], number: re.Pattern[str]) -> tuple[str, list[str]]:
    trimmed = [line.strip() for line in lines]
    numbers = list(filter(number.fullmatch, trimmed))
    return "".join(trimmed[: trimmed.index(numbers[0])][-1:]), numbers


def _comma_role(lines: list[str], wanted: set[str], decimal: str | None) -> str:
    """Lines like 12,5 are one number or two, and only a header or the user can say which."""
    heading, numbers = _heading_and_numbers(lines, _COMMA_NUMBER)
    if decimal == "," or not any("," in line for line in numbers):
        return _ONE_COLUMN
    doubtful = _ONE_HEADING.search(heading) or any(re.search(r",0\d", x) for x in numbers)
    divided = all("," in x for x in (heading, *numbers))
    if decimal == "." or (divided and (not doubtful or _named(heading, ",", wanted) > 1)):
        return ","
    if heading and not re.search(r"[,\s]", heading):
        return _ONE_COLUMN
    example = next(line for line in numbers if "," in line)
    raise InputError(
        f"{example!r} could be one number or two columns; pass --decimal , or --delimiter ,"
    )


def _space_role(lines: list[str], wanted: set[str]) -> str:
    """So are lines like 12 500."""
    heading, numbers = _heading_and_numbers(lines, _SPACED_NUMBER)
    example = max(numbers, key=lambda line: line.count(" "))
    if " " not in example or (heading and " " not in heading):
        return _ONE_COLUMN
    if _named(heading, " ", wanted) > 1:
        return " "
    raise InputError(
        f"{example!r} could be one number or several columns; pass --delimiter ' ' if spaces "
        "divide columns, or else --delimiter ';'"
    )
