"""Which ranks suffice."""

from fractions import Fraction
from typing import Self

from .fields import FalseClaim, Fields
from .tails import HALF, compare, limit_trials


class Rule:
    """Whether rank k of n suffices: k / (n + 1) >= 1 - alpha, or F(n - k; n, alpha) <= delta.

    Proofs: split-coverage, pac-bound.
    """

    def __init__(self, alpha: Fraction, delta: Fraction | None, words: str = "") -> None:
        self.alpha, self.delta, self.words = alpha, delta, words
        self.a, self.b = alpha.as_integer_ratio()
        self.level = delta or HALF  # Without a delta, no tail is compared with it.
        self.symmetric = alpha == delta == HALF

    @classmethod
    def read(cls, claim: Fields) -> Self:
        alpha, delta = claim.level("alpha"), claim.level("delta") if "delta" in claim.left else None
        return cls(alpha, delta, claim.words("alpha", "delta"))

    def limit(self, n: int) -> None:
        if self.delta is not None:
            limit_trials(n)

    def suffices(self, n: int, k: int) -> bool:
        if self.delta is None:
            return k * self.b >= (n + 1) * (self.b - self.a)
        if not 1 <= k <= n:
            return k > n
        if self.symmetric:  # The tail is 1/2 at 2k = n + 1.
            return 2 * k > n
        return self.sign(n - k, n) <= 0

    def sign(self, j: int, n: int) -> int:
        """Of F(j; n, alpha) less delta."""
        return compare([(j, n, self.alpha)], self.level)

    def least_rank(self, first: int, last: int, spare: int) -> None:
        """At every n from first to last, the least sufficient rank is n - spare."""
        if spare < -1 or not self.suffices(first, first - spare):
            fault = "is past n + 1" if spare < -1 else "is not sufficient"
            raise FalseClaim(f"rank {first - spare} of n = {first} {fault} at {self.words}")
        if self.suffices(last, last - spare - 1):
            raise FalseClaim(f"rank {last - spare} of n = {last} is not minimal at {self.words}")

    def least_size(self, order: int, n: int) -> None:
        """n is the least size at which rank n + 1 - order suffices."""
        if self.suffices(n - 1, n - order):
            raise FalseClaim(f"n = {n} is not minimal for order {order} at {self.words}")
        if not self.suffices(n, n + 1 - order):
            raise FalseClaim(f"n = {n} is not sufficient for order {order} at {self.words}")


def promise(rule: Rule) -> str:
    share = "on average over" if rule.delta is None else "for all but a share delta of"
    return f"covers at least 1 - alpha {share} calibration sets ({rule.words})"
