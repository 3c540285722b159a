"""Full conformal prediction for ridge regression, least squares and the mean."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from operator import mul

import numpy as np

from certcp.errors import InputError, LimitError, brief
from certcp.exact.floats import U
from certcp.exact.integer_matrices import Inverse, SingularError, gram
from certcp.exact.ratios import quotient
from certcp.exact.sets import RealSet
from certcp.full.features import Point
from certcp.full.p_functions import PFunction
from certcp.full.regressors import Regressor
from certcp.full.residuals import FLOAT_RANGE, Residuals, are_gentle, offset
from certcp.inputs.columns import Column
from certcp.inputs.levels import level, with_complements
from certcp.inputs.matrices import Rows
from certcp.inputs.numbers import Number, as_flag, rational
from certcp.inputs.pairing import paired
from certcp.scores.decimals import scaled_integers

MAX_INVERSE_BITS = 2**29
MAX_DETERMINANT_BITS = 2**18


class Ridge(Regressor):
    """Minimises |y - X b|^2 + penalty |b|^2; a penalty of 0 gives least squares.

    An intercept is not penalised, and features are not rescaled. If training and test columns both
    have names, they are matched by name. The score is the absolute residual after the refit.

    With `signed`, the residual is tested on each side at alpha / 2 instead, which needs
    alpha >= 2 / (n + 1) to exclude anything. That is online-cp's interval, except at far test
    points: it always counts a row whose residual rises as fast as the candidate's, and so is wider.

    With G = X'X + penalty I and w = G^-1 x, adding (x, y) moves the coefficients by w t, where
    t = (y - prediction) / (1 + x'w). So G is inverted once, exactly, for all test points. The
    inverse may take 64 MiB. Floats then find the rows that decide a set's ends, and integers work
    out only those. `predict_sets` on more rows than features makes each set several times cheaper.

    Proofs: ridge-update, float-breakpoints.
    """

    @paired("X", "y")
    def __init__(
        self,
        X: Rows,
        y: Column,
        penalty: Number = 1,
        intercept: bool = False,
        *,
        signed: bool = False,
    ) -> None:
        self.penalty, self.intercept = (
            as_penalty(penalty, "penalty"),
            as_flag(intercept, "intercept"),
        )
        super().__init__(X, y, signed)
        rows, scale = self._features.rows, self._features.scale
        if self.intercept:
            rows[:] = [(scale, *row) for row in rows]
        width = self._features.width + self.intercept
        self._fit(width)
        self._misses = [
            self._inverse.denominator * target - sum(map(mul, row, self._solution))
            for row, target in zip(rows, self._targets, strict=True)
        ]
        self._offsets = np.array([offset(miss, self._scale) for miss in self._misses])
        self._in_range = not np.isnan(self._offsets).any()
        floats = np.fromiter((quotient(x, scale) for row in rows for x in row), float)
        self._columns = floats.reshape(self.n, width).T.copy()
        self._reach = np.abs(self._columns).max(1, initial=0).tolist()

    def __repr__(self) -> str:
        return f"<Ridge on {self.n} rows of {self._features.width} features>"

    def p_functions(self, X: Rows) -> Iterator[PFunction]:
        """`p_function` for each row, made as it is asked for: each holds arrays of length n."""
        points = self._features.points(X)
        self._inverse.expect(len(points))
        return (PFunction(self._residuals(x), self.signed) for x in points)

    def _fit(self, width: int) -> None:
        """Solve the normal equations on the scaled integers."""
        rows, penalty = self._features.rows, self.penalty * self._features.scale**2
        _check_size(rows, width, penalty)
        products = gram([(*row, y) for row, y in zip(rows, self._targets, strict=True)], width + 1)
        normal = [[x * penalty.denominator for x in row[:width]] for row in products[:width]]
        for j in range(self.intercept, width):
            normal[j][j] += penalty.numerator
        try:
            self._inverse = Inverse(normal, penalty.denominator)
        except SingularError as error:
            raise self._singular(error.column - self.intercept) from None
        self._solution = self._inverse @ products[width][:width]
        self._scale = self._inverse.denominator * self._target_scale

    def _singular(self, column: int) -> InputError:
        if not self.n:
            return InputError("the design is singular: X has no rows; pass at least one")
        names = self._features.names
        earlier = "the intercept and earlier columns" if self.intercept else "earlier columns"
        return InputError(
            f"the design is singular: on these {self.n} rows, column "
            f"{brief(column if names is None else names[column])} is zero or a combination of "
            f"{earlier}; drop it, add rows, or use a penalty above 0"
        )

    def _residuals(self, x: Point) -> Residuals:
        rows, s, q, c = self._features.rows, self._features.scale, x.scale, self._target_scale
        point = [q, *x.integers] if self.intercept else x.integers
        direction = self._inverse @ point  # w = direction * s^2 / bottom
        square, bottom = s * s, self._inverse.denominator * q
        try:
            w = [square * entry / bottom for entry in direction]
        except OverflowError:
            w = [math.inf] * len(point)
        reach = sum(map(mul, self._reach, map(abs, w)))  # Bounds every slope, up to rounding.
        if reach < FLOAT_RANGE:
            slopes, slack = np.array(w).dot(self._columns), 32 * U * (len(w) + 1) * (1 + reach)
        else:
            slopes, slack = np.full(self.n, math.nan), 1.0
        gentle = (reach < 0.49 and self._in_range) or are_gentle(self._offsets, slopes, slack)

        common = bottom * c
        row, scale = partial(_row, self._misses, q, rows, direction, s * c, common), common * q
        centre = s * q * sum(map(mul, point, self._solution))
        stretch = scale + square * c * sum(map(mul, point, direction))
        return Residuals(centre, stretch, scale, row, self._offsets, slopes, slack, gentle)


def as_penalty(value: Number, name: str) -> Fraction:
    if (penalty := rational(value, name)) < 0:
        raise InputError(f"{name}={brief(value)} is negative; pass 0 or more")
    return penalty


def _row(
    misses: list[int],
    q: int,
    rows: list[tuple[int, ...]],
    direction: list[int],
    factor: int,
    common: int,
    i: int,
) -> tuple[int, int, int]:
    return q * misses[i], factor * sum(map(mul, rows[i], direction)), common


def mean_p_function(y: Column, *, signed: bool = False) -> PFunction:
    """The p-value of every candidate for the next y, when the model is the mean.

    Proof: ridge-update.

    Parameters
    ----------
    y
        The values seen so far.
    signed
        Whether the residual is tested on each side, at alpha / 2.

    Returns
    -------
    PFunction
        Call it with a candidate.

    Examples
    --------
    >>> certcp.full.mean_p_function([0.1, 0.2, 0.3])(0.4)
    Fraction(1, 2)
    """
    targets, scale = scaled_integers(y, "y")
    n, total = len(targets), sum(targets)
    size = max(n, 1)  # With no rows, every candidate has p = 1 whatever the centre.
    offsets = np.array([offset(n * target - total, n * scale) for target in targets])
    row = partial(_mean_row, targets, total, scale)
    line = total, (n + 1) * scale, size * scale
    two_sided = as_flag(signed, "signed")
    return PFunction(Residuals.rounded(line, row, offsets, np.full(n, 1 / size)), two_sided)


def _mean_row(targets: list[int], total: int, scale: int, i: int) -> tuple[int, int, int]:
    return len(targets) * targets[i] - total, scale, len(targets) * scale


@with_complements
def mean_set(y: Column, alpha: Number, *, signed: bool = False) -> RealSet:
    """The full-conformal set for the next y, scored by its residual from the mean of all n + 1.

    It holds that y with probability at least 1 - alpha, if all n + 1 are exchangeable.

    Proof: full-coverage.

    Parameters
    ----------
    y
        The n values seen so far.
    alpha
        The miscoverage allowed, or give `coverage`.
    signed
        Whether the residual is tested on each side, at alpha / 2.

    Returns
    -------
    RealSet
        With exact ends.

    Examples
    --------
    >>> certcp.full.mean_set([0, 1, 2], coverage="75%")
    <RealSet [-1, 3]>
    """
    share = level(alpha, "alpha")
    return mean_p_function(y, signed=signed).above(share)


def _check_size(rows: list[tuple[int, ...]], width: int, penalty: Fraction) -> None:
    """Refuse by Hadamard's bound on the determinant, whose size every entry of the inverse has."""
    largest = max((max(map(abs, row), default=0) for row in rows), default=0)
    entry = (len(rows) * largest**2 + 1) * penalty.denominator + penalty.numerator
    bits = width * entry.bit_length()
    if bits > MAX_DETERMINANT_BITS or width**2 * bits > MAX_INVERSE_BITS:
        raise LimitError(
            f"the exact inverse for {width} features, scaled to integers of "
            f"{largest.bit_length()} bits, is past the limit of 64 MiB in all or 32 KiB an entry; "
            "use fewer features, or round them to fewer decimal places"
        )
