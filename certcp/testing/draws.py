"""The seeded draws of a search.

Stored answers are matched to vectors by their numbers, so a draw must be the same on every machine
and in every release. `RandomState`'s stream is frozen, and nothing here calls a platform's `log` or
`exp`. Scores are sorted stably, since each processor has its own order for 0.0 and -0.0.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class Draws:
    def __init__(self, seed: int) -> None:
        self.stream = np.random.RandomState(seed)

    def chance(self, share: float) -> bool:
        return self.stream.random_sample() < share

    def whole(self, low: int, high: int) -> int:
        """Uniform from `low` to `high`, both included."""
        return low + int(self.stream.random_sample() * (high - low + 1))

    def size(self, low: int, high: int) -> int:
        """From `low` to `high`, with each power of two about as likely as the next."""
        bits = self.whole(low.bit_length(), high.bit_length())
        return self.whole(max(low, 2**bits // 2), min(high, 2**bits - 1))

    def one_of(self, choices: Sequence[T]) -> T:
        return choices[self.whole(0, len(choices) - 1)]

    def seed(self) -> int:
        return self.whole(0, 999_999)

    def decimal(self, places: int) -> Fraction:
        """A decimal in (0, 1), of any order of magnitude, and at times as near to 1."""
        scale = 10**places
        small = Fraction((self.size if self.chance(0.4) else self.whole)(1, scale - 1), scale)
        return 1 - small if self.chance(0.15) else small

    def uniform(self, shape: int | tuple[int, ...]) -> NDArray[Any]:
        """In (0, 1]."""
        return 1 - self.stream.random_sample(shape)

    def bell(self, shape: int | tuple[int, ...]) -> NDArray[Any]:
        """With mean 0 and variance 1."""
        return np.asarray(2 * sum(self.uniform(shape) for _ in range(3)) - 3)

    def heavy(self, n: int) -> NDArray[Any]:
        """Positive, with a tail of index 2, 1 or 1/2."""
        tails: Sequence[Any] = np.sqrt, np.positive, np.square
        return np.asarray(self.one_of(tails)(1 / self.uniform(n)) - 0.99)

    def signs(self, n: int) -> NDArray[Any]:
        return np.where(self.uniform(n) < 0.5, -1, 1)
