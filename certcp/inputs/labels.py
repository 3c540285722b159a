"""Columns of labels, which name groups, folds or classes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.inputs.columns import is_polars, one_column

_RADIX = 2**16
"""NumPy sorts integers below this in linear time."""


class Members(dict[Any, NDArray[np.intp]]):
    """The positions of each group's rows, with the groups in order of first appearance."""


def as_labels(labels: Iterable[Hashable], name: str) -> list[Any]:
    """A user's labels as a new list of plain Python values, none of them missing."""
    items = _listed(_column(labels, name))
    _coded(items, name)
    return items


def group_members(groups: Iterable[Hashable], size: int) -> Members:
    """Check that each of so many scores has a group, and find the rows of each."""
    if isinstance(groups, Members):
        return groups
    labels, codes = label_codes(groups, size, "groups")
    order = codes.astype(np.min_scalar_type(len(labels))).argsort(kind="stable")
    ends = np.bincount(codes).cumsum().tolist()
    found = zip(labels, [0, *ends], ends, strict=False)
    rows = [(label, order[start:end]) for label, start, end in found if start < end]
    return Members(sorted(rows, key=lambda group: group[1][0]))


def label_codes(
    column: Iterable[Hashable], size: int, name: str
) -> tuple[list[Any], NDArray[np.intp]]:
    """Labels, some perhaps unused, and which of them each of so many rows holds."""
    labels, codes = _groups_coded(_column(column, name), name)
    if len(codes) != size:
        raise InputError(f"there are {size} scores but {len(codes)} {name}; pass one for each")
    return labels, codes


def _column(labels: Any, name: str) -> Any:
    column = one_column(labels, name)
    if is_polars(column):
        whole = column.dtype.is_integer() and not column.has_nulls()
        return column.to_numpy() if whole else column.to_list()
    return column


def _groups_coded(column: Any, name: str) -> tuple[list[Any], NDArray[np.intp]]:
    if hasattr(column, "factorize") and column.dtype != object:  # pandas; -1 means missing.
        codes, labels = column.factorize()
        if (codes >= 0).all():
            return labels.tolist(), codes
    elif type(column) is np.ndarray and column.dtype.kind in "iu" and len(column):
        least, most = int(column.min()), int(column.max())
        if most - least < min(len(column), _RADIX) and np.can_cast(column.dtype, np.intp):
            return list(range(least, most + 1)), column.astype(np.intp) - least
        ids, codes = np.unique(column, return_inverse=True)
        first = np.full(len(ids), len(column))
        np.minimum.at(first, codes, np.arange(len(column)))
        order = first.argsort()  # As they first appear, like any other labels.
        return ids[order].tolist(), order.argsort()[codes]
    return _coded(_listed(column), name)


def _listed(column: Any) -> list[Any]:
    items: list[Any] = column.tolist() if hasattr(column, "tolist") else list(column)
    return items


def _coded(items: list[Any], name: str) -> tuple[list[Any], NDArray[np.intp]]:
    seen: dict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(seen.__getitem__, items), np.intp, len(items))
        if all(map(_is_label, seen)):
            return list(seen), codes
    except TypeError:
        pass  # A label has no hash, and is named below.
    position = next(i for i, item in enumerate(items) if not _is_label(item))
    raise InputError(
        f"{name}[{position}]={brief(items[position])} is missing or is no label; "
        "pass text or a number for every row"
    )


def _is_label(value: Any) -> bool:
    try:
        hash(value)
        # NaN, NaT and pandas.NA are the values that do not equal themselves.
        return value is not None and bool(value == value)
    except TypeError:
        return False


def class_positions(
    labels: Iterable[Hashable], width: int, names: list[Any] | None, *, by_name: bool = False
) -> NDArray[np.intp]:
    """The column of each label: the one of that name, or else, unless `by_name`, that position."""
    column = _column(labels, "labels")
    found, codes = _groups_coded(column, "labels")
    used = [found[code] for code in np.bincount(codes).nonzero()[0].tolist()]
    places = {name: place for place, name in enumerate(names or ())}
    if not by_name and not all(label in places for label in used):
        texts = {str(name): place for name, place in places.items()}
        named = any(isinstance(label, str) for label in used) or all(map(str.isdigit, texts))
        if names and named:  # Columns that are called "1", "2", "3" are not 0, 1, 2.
            places = {label: texts[str(label)] for label in used if str(label) in texts}
        else:
            places = {place: place for place in range(width)}
    if lacking := [label for label in used if label not in places]:
        raise InputError(
            f"the label {brief(lacking[0])} has no column; number the {width} classes from 0, or "
            "pass their names as classes"
        )
    return np.array([places.get(label, 0) for label in found], np.intp)[codes]
