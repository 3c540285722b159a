"""Columns are paired by position, where pandas would pair them by their index."""

from typing import Any

from certcp.errors import InputError


def refuse_reordered(**columns: Any) -> None:
    """The same row labels in two orders leave it open which rows belong together."""
    indexed = [(name, x.index) for name, x in columns.items() if hasattr(x, "iloc")]
    for name, index in indexed[1:]:
        first, own = indexed[0]
        if len(index) == len(own) and not index.equals(own) and set(index) == set(own):
            raise InputError(
                f"{first} and {name} have the same index in different orders; pass "
                f"{name}.loc[{first}.index] to pair rows by index, or {name}.to_numpy() by position"
            )
