"""Write prediction sets as CSV, and their p-values as a picture."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from certcp.errors import InputError
from certcp.full.report import set_table
from certcp.output import FilePath, replacing, write_bytes


def file_kind(path: FilePath, *kinds: str) -> str:
    """The path's suffix, which must be one of these."""
    if (kind := Path(path).suffix[1:].lower()) not in kinds:
        raise InputError(f"cannot write {str(path)!r}; end the name in .{' or .'.join(kinds)}")
    return kind


def write_sets(records: Sequence[dict[str, Any]], path: FilePath) -> None:
    lines, text = list(set_table(records)), io.StringIO()
    writer = csv.DictWriter(text, list(lines[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(lines)
    write_bytes(path, text.getvalue().encode())


def write_picture(figure: Any, path: FilePath, kind: str) -> None:
    with replacing(path) as stream:
        figure.savefig(stream, format=kind, dpi=150)
