"""Finite label spaces."""

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.inputs.columns import widened
from certcp.inputs.labels import as_labels


def read_labels(labels: Iterable[Any], name: str) -> list[Any]:
    """`as_labels`, where a narrow float means its shortest decimal."""
    if hasattr(labels, "__array__") and (array := np.asanyarray(labels)).dtype.kind == "f":
        labels = widened(array)
    items = as_labels(labels, name)
    return [widened(np.asarray(x)).item() if isinstance(x, np.floating) else x for x in items]


def accepted(p_values: Mapping[Any, Fraction], alpha: Fraction) -> set[Any]:
    return {label for label, p_value in p_values.items() if p_value > alpha}


class OpenSet(set[Any]):
    """Some of the labels that training saw, and every label that it did not.

    Iteration, `len` and `==` see only the labels that are listed.
    """

    def __init__(self, labels: Iterable[Any] = (), seen: Iterable[Any] = ()) -> None:
        super().__init__(labels)
        self.seen = frozenset(seen)

    def __contains__(self, label: object) -> bool:
        (plain,) = read_labels([label], "label")
        return super().__contains__(plain) or plain not in self.seen

    def copy(self) -> "OpenSet":
        return OpenSet(self, self.seen)

    def issuperset(self, labels: Iterable[Any]) -> bool:
        return all(label in self for label in labels)

    def __and__(self, labels: Iterable[Any]) -> set[Any]:
        return {label for label in labels if label in self}

    def __or__(self, labels: Iterable[Any]) -> "OpenSet":
        return OpenSet([*self, *labels], self.seen)

    def __sub__(self, labels: Collection[Any]) -> "OpenSet":
        return OpenSet([x for x in self if x not in labels], [*self.seen, *labels])

    __ge__, __rand__, __ror__ = issuperset, __and__, __or__  # type: ignore[assignment]

    def __repr__(self) -> str:
        return "{" + ", ".join([*map(repr, self), "any unseen label"]) + "}"
