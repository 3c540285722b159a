"""What every exact full-conformal regressor offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction

from certcp.exact.sets import RealSet
from certcp.full.features import Features, Point
from certcp.full.p_functions import PFunction
from certcp.full.residuals import Residuals
from certcp.inputs.columns import Column
from certcp.inputs.levels import level, with_complements
from certcp.inputs.matrices import Row, Rows
from certcp.inputs.numbers import Number, as_flag
from certcp.scores.decimals import scaled_integers


class Regressor(ABC):
    """A model whose residuals, after a refit with the candidate, are affine in the candidate."""

    def __init__(self, X: Rows, y: Column, signed: bool) -> None:
        self._features, self.signed = Features(X), as_flag(signed, "signed")
        self._targets, self._target_scale = scaled_integers(y, "y")
        self._features.check_size(len(self._targets))
        self.n = len(self._targets)

    @with_complements
    def predict_set(self, x: Row, alpha: Number) -> RealSet:
        """{y: p_y > alpha} at x, which holds the true y with probability at least 1 - alpha.

        Assumes that the training rows and the test row are exchangeable. Proof: full-coverage.
        """
        return self.p_function(x).above(alpha)

    @with_complements
    def predict_sets(self, X: Rows, alpha: Number) -> list[RealSet]:
        """`predict_set` for each row. The guarantee is for each alone, not for all at once."""
        share = level(alpha, "alpha")
        return [function.above(share) for function in self.p_functions(X)]

    def p_value(self, x: Row, y: Number) -> Fraction:
        """The p-value of the candidate y at x."""
        return self.p_function(x)(y)

    def p_function(self, x: Row) -> PFunction:
        """The p-value of every candidate at x."""
        return PFunction(self._residuals(self._features.point(x)), self.signed)

    def p_functions(self, X: Rows) -> Iterator[PFunction]:
        """`p_function` for each row, made as it is asked for: each holds arrays of length n."""
        return (PFunction(self._residuals(x), self.signed) for x in self._features.points(X))

    @abstractmethod
    def _residuals(self, x: Point) -> Residuals: ...
