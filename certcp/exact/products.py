"""The product of two `Real` numbers."""

from dataclasses import dataclass

from flint import arb, fmpq

from certcp.exact.real import Real


@dataclass(frozen=True, eq=False, repr=False)
class Product(Real):
    left: Real
    right: Real

    def _ball(self, bits: int) -> arb:
        return self.left._ball(bits) * self.right._ball(bits)

    def _fraction(self) -> fmpq:
        return self.left._fraction() * self.right._fraction()

    def _length(self) -> float:
        return self.left._length() + self.right._length()
