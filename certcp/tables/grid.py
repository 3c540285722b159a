"""A grid of exact answers, worked out when it is read and in pieces when it is written."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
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
from certcp.split.guarantees import ACCEPT_RULE, assumption
from certcp.tables.axes import MAX_CELLS, too_many_cells

PIECE = 2**20
"""Cells worked out at once. This bounds the memory that writing a table takes."""

Block = dict[str, NDArray[Any]]
"""Each answer column, with a row for each pair of levels and a column for each count."""


class Grid(ABC):
    """One row for each alpha, delta and count, with the count varying fastest, then delta."""

    kind: ClassVar[str]
    counted: ClassVar[str]
    """The name of the whole-number axis."""
    accept_rule = ACCEPT_RULE
    columns: tuple[str, ...]
    answers: tuple[str, ...]

    def __init__(
        self, counts: Ints | range, alphas: list[Fraction], deltas: list[Fraction] | None
    ) -> None:
        self.counts, self.alphas, self.deltas = counts, alphas, deltas
        self.levels = {"alpha": alphas} if deltas is None else {"alpha": alphas, "delta": deltas}
        self.assumption = assumption(deltas is not None)
        self.pair_count = len(alphas) * (1 if deltas is None else len(deltas))
        if len(self) > MAX_CELLS:
            raise too_many_cells(f"this one has {len(self):,}")

    @abstractmethod
    def block(self, pairs: Pairs, counts: Ints | range) -> Block:
        """The answers at these pairs of levels and these counts."""

    def pairs(self, start: int, stop: int) -> Pairs:
        """Some of the table's pairs of levels, in its order."""
        deltas = self.deltas or []
        alpha, delta = np.divmod(np.arange(start, stop), max(len(deltas), 1))
        return Pairs(self.alphas, deltas, alpha, delta)

    def pieces(self, cells: int = PIECE) -> Iterator[tuple[Pairs, Ints | range]]:
        """Rectangles of at most this many cells that make up the table, in its order."""
        width = max(len(self.counts), 1)
        height = max(cells // width, 1)
        for row in range(0, max(self.pair_count, 1), height):
            pairs = self.pairs(row, min(row + height, self.pair_count))
            for column in range(0, width, cells):
                yield pairs, self.counts[column : column + cells]

    def __len__(self) -> int:
        return self.pair_count * len(self.counts)

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A column. Levels are floats if floats mean exactly them, and Fractions otherwise."""
        if name not in self.columns:
            raise InputError(f"no column {brief(name)}; choose from {', '.join(self.columns)}")
        if name == self.counted:
            return np.tile(as_array(self.counts), self.pair_count)
        if name in self.levels:
            index: Ints = getattr(self.pairs(0, self.pair_count), name)
            return self.level_values(name)[index].repeat(len(self.counts))
        if name == "coverage":
            return np.array(list(map(Fraction, self["rank"].tolist(), (self["n"] + 1).tolist())))
        return self._answers[name]

    def level_values(self, name: str) -> NDArray[Any]:
        levels = self.levels[name]
        if all(0 < float(x) < 1 and level(float(x), name) == x for x in levels):
            return np.array(levels, np.float64)
        return np.array(levels, object)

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
