"""Exact linear algebra on integer matrices."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat, fmpz_mat

_BLOCK = 4096
"""Rows handed to flint at once, so that no second copy of a tall matrix is held."""


class Matrix:
    """An integer matrix to multiply vectors by."""

    def __init__(self, rows: Sequence[Sequence[int]], width: int) -> None:
        self._matrix = fmpz_mat(len(rows), width, [x for row in rows for x in row])

    def __matmul__(self, vector: Sequence[int]) -> list[int]:
        return list(map(int, (self._matrix * fmpz_mat(len(vector), 1, vector)).entries()))

    def __reduce__(self) -> tuple[type["Matrix"], tuple[list[list[int]], int]]:
        return Matrix, (_rows(self._matrix), self._matrix.ncols())


def gram(rows: Sequence[Sequence[int]], width: int) -> list[list[int]]:
    """The inner product of every pair of columns."""
    total = fmpz_mat(width, width)
    for start in range(0, len(rows), _BLOCK):
        block = Matrix(rows[start : start + _BLOCK], width)._matrix
        total += block.transpose() * block
    return _rows(total)


def inverse(rows: Sequence[Sequence[int | Fraction]]) -> tuple[Matrix, int]:
    """(A, c) with c > 0 and A / c the inverse. Raises ZeroDivisionError if there is none."""
    numerators, denominator = _rational(rows).inv().numer_denom()
    return Matrix(_rows(numerators), len(rows)), int(denominator)


def first_dependent_column(rows: Sequence[Sequence[int | Fraction]]) -> int:
    """The first column of a singular square matrix that is a combination of those before it."""
    echelon, _ = _rational(rows).rref()
    return next(j for j in range(len(rows)) if not echelon[j, j])


def _rational(rows: Sequence[Sequence[int | Fraction]]) -> fmpq_mat:
    entries = [fmpq(x.numerator, x.denominator) for row in rows for x in row]
    return fmpq_mat(len(rows), len(rows), entries)


def _rows(matrix: fmpz_mat) -> list[list[int]]:
    return [list(map(int, row)) for row in matrix.tolist()]
