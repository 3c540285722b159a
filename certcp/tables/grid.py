"""A grid of exact answers, worked out when it is read and in pieces when it is written."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from certcp.binomial.quantile_arrays import Pairs
from certcp.binomial.spans import as_array
from certcp.errors import InputError, brief
from certcp.inputs.columns import Ints
from certcp.inputs.levels import level
from certcp.inputs.numbers import to_text
from certcp.split.guarantees import ACCEPT_RULES, UPPER, assumption
from certcp.tables.axes import MAX_CELLS, too_many_cells

PIECE = 2**20
"""Cells worked out at once. This bounds the memory that writing a table takes."""
DIGITS = 6
"""Decimal places of a level that is reached, by default."""

Picks = dict[str, Ints]
"""Some combinations of levels: for each axis, which of its values each combination has."""
Block = dict[str, NDArray[Any]]
"""Each answer column, with a row for each combination of levels and a column for each count."""


class Grid(ABC):
    """One row for each combination of levels and each count, with the count varying fastest."""

    kind: ClassVar[str]
    counted: ClassVar[str]
    """The name of the whole-number axis; empty if the table has none."""
    columns: tuple[str, ...]
    answers: tuple[str, ...]
    across: tuple[str, ...]
    """The axes that a pivot lays out across, by default."""
    limit, digits = UPPER, DIGITS

    def __init__(self, counts: Ints | range, **axes: list[Any] | None) -> None:
        self.counts = counts
        self.levels = {name: values for name, values in axes.items() if values is not None}
        self.combinations = math.prod(map(len, self.levels.values()))
        if len(counts) * self.combinations > MAX_CELLS:
            raise too_many_cells(f"this one has {len(counts) * self.combinations:,}")

    @property
    def assumption(self) -> str:
        return assumption("delta" in self.levels)

    @property
    def accept_rule(self) -> str:
        return ACCEPT_RULES[self.limit]

    @abstractmethod
    def block(self, picks: Picks, counts: Ints | range) -> Block:
        """The answers at these combinations of levels and these counts."""

    def pairs(self, picks: Picks) -> Pairs:
        alphas, deltas = self.levels["alpha"], self.levels.get("delta", [])
        return Pairs(alphas, deltas, picks["alpha"], picks.get("delta", 0 * picks["alpha"]))

    def pieces(
        self, cells: int = PIECE, last: Sequence[str] = ()
    ) -> Iterator[tuple[Picks, Ints | range]]:
        """Rectangles of about this many cells that make up the table, in its order.

        The axes in `last` vary fastest among the levels, and no rectangle divides them.
        """
        sizes = {x: len(self.levels[x]) for x in self.levels if x not in last}
        sizes |= {x: len(self.levels[x]) for x in last}
        together = math.prod(sizes[x] for x in last)
        width, cells = max(len(self.counts), 1), cells // together
        height = max(cells // width, 1) * together
        for row in range(0, max(self.combinations, 1), height):
            picks = _picks(sizes, row, min(row + height, self.combinations))
            for column in range(0, width, cells):
                yield picks, self.counts[column : column + cells]

    def __len__(self) -> int:
        return self.combinations * len(self.counts)

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A column. Levels are floats if floats mean exactly them, and Fractions otherwise."""
        if name not in self.columns:
            raise InputError(f"no column {brief(name)}; choose from {', '.join(self.columns)}")
        if name == self.counted:
            return np.tile(as_array(self.counts), self.combinations)
        if name in self.levels:
            sizes = {axis: len(values) for axis, values in self.levels.items()}
            index = _picks(sizes, 0, self.combinations)[name]
            return axis_values(self.levels[name])[index].repeat(len(self.counts))
        if name == "coverage":
            ranks = self._answers["rank"].tolist()
            return np.array(list(map(Fraction, ranks, (self["n"] + 1).tolist())))
        return self._answers[name]

    @cached_property
    def _answers(self) -> Block:
        blocks = [self.block(*piece) for piece in self.pieces()]
        answers = {}
        for name in blocks[0]:
            parts = [block[name].ravel() for block in blocks]
            answers[name] = parts[0] if len(parts) == 1 else np.concatenate(parts)
            answers[name].flags.writeable = False
        return answers

    def __repr__(self) -> str:
        levels = "".join(
            f", {name}={brief(' '.join(map(to_text, values[:20])))}"
            for name, values in self.levels.items()
        )
        return f"<{self.kind}: {len(self):,} rows of {', '.join(self.columns)}{levels}>"


def axis_values(values: list[Any]) -> NDArray[Any]:
    """Orders as integers, and levels as floats if floats mean exactly them."""
    if values and isinstance(values[0], int):
        return np.array(values, np.int64)
    if all(0 < float(x) < 1 and level(float(x), "level") == x for x in values):
        return np.array(values, np.float64)
    return np.array(values, object)


def _picks(sizes: Mapping[str, int], start: int, stop: int) -> Picks:
    picks, rest = {}, np.arange(start, stop)
    for name in reversed(list(sizes)):
        rest, picks[name] = np.divmod(rest, max(sizes[name], 1))
    return picks
