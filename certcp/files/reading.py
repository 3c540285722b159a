"""A user's file as bytes, and what the user may say about it. No table library loads here."""

import gzip
import hashlib
import math
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from certcp.errors import InputError, brief
from certcp.inputs.options import option
from certcp.output import FilePath

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_RECORDS: ContextVar[tuple[dict[str, str], ...]] = ContextVar("records", default=())
_STAND_IN: ContextVar[tuple[str, bytes | None]] = ContextVar("stand-in", default=("", None))


@dataclass(frozen=True)
class Reading:
    """What a user may say where a file alone is ambiguous."""

    delimiter: str | None = option("Between cells, or 'tab'. [default: found]", "CHAR")
    decimal: str | None = option("Decimal mark. [default: found]", choices=(".", ","))
    header_line: int | None = option("Line of the column names; 0 for none. [default: found]", "N")
    sheet: str | None = option("Which sheet of a workbook.", "NAME")
    encoding: str | None = option("Such as cp1251. [default: Unicode or cp1252]", "NAME")
    section = "Reading the file"

    def __post_init__(self) -> None:
        if self.delimiter in ("tab", r"\t"):
            object.__setattr__(self, "delimiter", "\t")
        mark = self.delimiter
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise InputError(f"delimiter={brief(mark)} is not usable; pass one such as ';'")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal={brief(self.decimal)} is no decimal mark; pass '.' or ','")


def source_name(path: FilePath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_bytes(path: FilePath) -> bytes:
    """A whole file, or standard input for "-"."""
    try:
        name, data = _STAND_IN.get()
        if data is None or path != name:
            data = _standard_input() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(
            f"cannot read {source_name(path)!r}: {error.strerror}; check the path"
        ) from None
    for digests in _RECORDS.get():
        digests[source_name(path)] = hashlib.sha256(data).hexdigest()
    return data


@contextmanager
def recording() -> Iterator[None]:
    """Keep the SHA-256 of each file that is read inside: of the very bytes that were judged."""
    token = _RECORDS.set((*_RECORDS.get(), {}))
    try:
        yield
    finally:
        _RECORDS.reset(token)


@contextmanager
def standing_for(name: str, data: bytes | None) -> Iterator[None]:
    """Inside, the file of this name holds these bytes."""
    token = _STAND_IN.set((name, data))
    try:
        yield
    finally:
        _STAND_IN.reset(token)


def recorded() -> dict[str, str]:
    """By the innermost `recording`."""
    return dict(records[-1]) if (records := _RECORDS.get()) else {}


def _standard_input() -> bytes:
    if sys.stdin is None:
        raise InputError("standard input is closed; name a file, or pipe one in")
    with suppress(OSError):
        os.set_blocking(sys.stdin.fileno(), True)  # Otherwise a pause would pass for the end.
    return sys.stdin.buffer.read()


def unzipped(raw: bytes) -> bytes:
    """What a .gz file holds; other bytes as they are."""
    try:
        return gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"the gzip file is damaged or cut short ({error}); copy it again"
        ) from None


def as_utf8(raw: bytes, encoding: str | None) -> bytes:
    """Text in the form that Polars reads."""
    from charset_normalizer import from_bytes

    # The first that fits, not the best by its looks: some names in UTF-8 look better as cp1252.
    # With a sample of one byte there are no looks to compare, and the file is decoded only once.
    encodings = [encoding.lower().removesuffix("-sig")] if encoding else _ENCODINGS
    matches = from_bytes(
        raw,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=encodings,
        preemptive_behaviour=False,
    )
    match = min(matches, key=lambda x: x.encoding == "cp1252", default=None)
    if match is not None and (match.encoding != "utf_8" or match.bom):
        raw = match.output()
    if match is None or b"\0" in raw:
        raise InputError(
            f"this is not text in {encoding or 'UTF-8, UTF-16 or cp1252'}, nor another format that "
            "certcp reads; name its encoding with --encoding, unpack it, or save it as CSV in UTF-8"
        )
    return raw
