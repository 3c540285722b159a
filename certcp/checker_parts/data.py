"""The data file that a claim may be about."""

import csv
import hashlib
import io
import re
from decimal import Decimal

from .fields import Fields, Number, Rejected, number, require

SHORT_DECIMAL = re.compile(r"-?[0-9]{1,99}\.?[0-9]{0,99}(?:e[+-]?[0-9]{1,3})?")


def attached(claim: Fields, *names: str, without: str | None = None) -> list[list[str]]:
    """The cells of these columns in the CSV file that came with the certificate."""
    data, claim.data = claim.data, None
    if data is None:
        raise Rejected("this claim is about a data file; name it after the certificate")
    try:
        lines = io.StringIO(data.decode("utf-8-sig"), newline="")
        rows = filter(None, csv.reader(lines, strict=True))
        header, cells = next(rows, []), list[str]()
        for name in names:
            fault = f"the data must be CSV, not pivoted, with one column {name}"
            require(header.count(name) == 1, fault, Rejected)
        require(without not in header, f"the data has a {without}, unlike the claim", Rejected)
        pick = [header.index(name) for name in names]
        for row in rows:
            require(len(row) == len(header), "the data's rows differ in length", Rejected)
            cells += map(row.__getitem__, pick)
    except (UnicodeError, csv.Error) as error:
        raise Rejected(f"the data is not CSV in UTF-8: {error}") from None
    return [cells[place :: len(names)] for place in range(len(names))]


def read_scores(texts: list[str]) -> list[Number]:
    """Short decimals are within every limit, so a column of them is read at once."""
    if all(map(SHORT_DECIMAL.fullmatch, texts)):
        return list(map(Decimal, texts))
    return [number(text, "a score") for text in texts]


def bound(claim: Fields) -> None:
    """Refuse a file other than the one that the claim is about, byte for byte."""
    given = claim.take("data_sha256")
    same = claim.data is None or given == hashlib.sha256(claim.data).hexdigest()
    require(same, "this is not the data that data_sha256 stands for", Rejected)
