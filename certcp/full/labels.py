"""Finite label spaces."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.errors import InputError, brief
from certcp.exact.scores import is_column
from certcp.full.containers import widened


def read_labels(labels: Iterable[Any], name: str) -> list[Any]:
    """A user's labels as plain Python values, none of them missing."""
    if not is_column(labels) or isinstance(labels, Mapping):
        raise InputError(f"{name}={brief(labels)} is not a column; pass a list of labels")
    if hasattr(labels, "__array__") and (array := np.asanyarray(labels)).dtype.kind == "f":
        labels = widened(array)
    items = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    for position, label in enumerate(items):
        if isinstance(label, np.floating):
            items[position] = widened(np.asarray(label)).item()
        if label is None or label.__hash__ is None or str(label == label) != "True":
            raise InputError(f"{name}[{position}]={brief(label)} is no label; pass text or numbers")
    return items


def accepted(p_values: Mapping[Any, Fraction], alpha: Fraction) -> set[Any]:
    return {label for label, p_value in p_values.items() if p_value > alpha}
