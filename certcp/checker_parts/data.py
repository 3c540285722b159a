"""The data file that a claim may be about."""

import csv
import decimal
import hashlib
import io
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from .fields import MAX_DIGITS, Fields, Number, Rejected, amount, number, require

SHORT = re.compile(r"-?(?:[0-9]{1,99}\.?[0-9]{0,99}(?:[eE][+-]?[0-9]{1,3})?|inf)")
SHORT_AMOUNT = re.compile(r"(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,99})?(?:e[+-]?[0-9]{1,3})?")

Columns = list[list[str]]


def attached(claim: Fields, *names: str, without: str | None = None) -> Columns:
    """The cells of these columns in the CSV file that came with the certificate."""
    data, claim.data = claim.data, None
    if data is None:
        raise Rejected("this claim is about a data file; name it after the certificate")
    try:
        lines = io.StringIO(data.decode("utf-8-sig"), newline="")
        rows = filter(None, csv.reader(lines, strict=True))
        header, columns = next(rows, []), [list[str]() for _ in names]
        for name in names:
            fault = f"the data must be CSV, not pivoted, with one column {name}"
            require(header.count(name) == 1, fault, Rejected)
        require(without not in header, f"the data has a {without}, unlike the claim", Rejected)
        pick = [header.index(name) for name in names]
        while some := list(islice(rows, 256)):
            even = set(map(len, some)) == {len(header)}
            require(even, "the data's rows differ in length", Rejected)
            cells = list(zip(*some, strict=True))
            for column, place in zip(columns, pick, strict=True):
                column += cells[place]
    except (UnicodeError, csv.Error) as error:
        raise Rejected(f"the data is not CSV in UTF-8: {error}") from None
    return columns


def by_place(count: int, what: str, places: list[str], *columns: list[str]) -> list[Columns]:
    """The columns of each of so many parts. `places` has each row's part, counted from 1."""
    rows: dict[str, list[int]] = {str(place + 1): [] for place in range(count)}
    require(set(places) <= set(rows), f"the data has {what} that the claim has not", Rejected)
    if count == 1:
        return [list(columns)]
    for row, place in enumerate(places):
        rows[place].append(row)
    return [[list(map(x.__getitem__, own)) for x in columns] for own in rows.values()]


def read_scores(texts: list[str], name: str = "a score") -> list[Number]:
    """Short decimals are within every limit, so a column of them is read at once."""
    if all(map(SHORT.fullmatch, texts)):
        return list(map(Decimal, texts))
    return [number(text, name) for text in texts]


def sorted_scores(texts: list[str], roles: list[str], role: str) -> list[Number]:
    """Of the rows with this role. Floats only guess the order, which makes the exact sort quick."""
    own = [text for text, its_role in zip(texts, roles, strict=True) if its_role == role]
    if all(map(SHORT.fullmatch, own)):
        return sorted(map(Decimal, sorted(own, key=float)))
    return sorted(read_scores(own))


def read_amounts(texts: list[str], name: str) -> list[Number]:
    """Losses or weights, all of one type, so that they can be added."""
    if all(map(SHORT_AMOUNT.fullmatch, texts)):
        return list(map(Decimal, texts))
    return list(map(lru_cache(256)(partial(amount, name=name)), texts))


def exact_sum(amounts: Iterable[Any]) -> Fraction:
    with decimal.localcontext(decimal.Context(MAX_DIGITS, traps=[decimal.Inexact])):
        return Fraction(sum(amounts))  # Short decimals span under 2,300 digits, so none is lost.


def bound(claim: Fields) -> None:
    """Refuse a file other than the one that the claim is about, byte for byte."""
    given = claim.take("data_sha256")
    same = claim.data is None or given == hashlib.sha256(claim.data).hexdigest()
    require(same, "this is not the data that data_sha256 stands for", Rejected)
