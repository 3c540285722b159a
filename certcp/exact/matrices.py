"""Exact linear algebra on integer matrices."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain

from flint import fmpz, fmpz_mat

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


class SingularError(ArithmeticError):
    """`column` is the first that is a combination of the columns before it."""

    def __init__(self, column: int) -> None:
        self.column = column


def inverse(rows: Sequence[Sequence[int]], factor: int = 1) -> tuple[Matrix, int]:
    """(A, c) in lowest terms, with c > 0 and A / c equal to `factor` times the inverse."""
    size = len(rows)
    # Reducing [M | I] is faster than flint's inv, and finds a dependent column.
    both = [[*row, *(factor * (i == j) for j in range(size))] for i, row in enumerate(rows)]
    echelon, denominator, _ = Matrix(both, 2 * size)._matrix.rref()
    for column in range(size):
        if not echelon[column, column]:
            raise SingularError(column)
    right = [row[size:] for row in echelon.tolist()]
    common = reduce(fmpz.gcd, chain(*right), abs(denominator)) * (1 if denominator > 0 else -1)
    numerators = [[int(entry // common) for entry in row] for row in right]
    return Matrix(numerators, size), int(denominator // common)


def _rows(matrix: fmpz_mat) -> list[list[int]]:
    return [list(map(int, row)) for row in matrix.tolist()]
