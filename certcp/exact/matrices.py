"""Exact linear algebra on integer matrices."""

import math
from collections.abc import Sequence
from functools import reduce

from flint import fmpz, fmpz_mat, nmod_mat

_BLOCK = 4096
"""Rows handed to flint at once, so that no second copy of a tall matrix is held."""
_PRIMES = 32
"""Primes whose remainders are held at once."""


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
    matrix = Matrix(rows, size)._matrix
    if not (determinant := matrix.det()):
        echelon = matrix.rref()[0]
        raise SingularError(next(j for j in range(size) if not echelon[j, j]))
    entries = [entry * factor for entry in _adjugate(matrix, determinant)]
    common = reduce(fmpz.gcd, entries, abs(determinant)) * (1 if determinant > 0 else -1)
    numerators = [int(entry // common) for entry in entries]
    lines = [numerators[i * size : (i + 1) * size] for i in range(size)]
    return Matrix(lines, size), int(determinant // common)


def _adjugate(matrix: fmpz_mat, determinant: fmpz) -> list[fmpz]:
    """The entries of determinant * inverse, from their remainders by primes of one word.

    On many long entries that is far faster than flint's elimination in integers.
    """
    size, primes, modulus, prime = matrix.nrows(), [], fmpz(1), 2**62
    bound = math.prod(sum(map(abs, row)) for row in matrix.tolist())  # On every cofactor.
    while modulus <= 2 * bound:
        prime -= 1
        if fmpz(prime).is_prime() and determinant % prime:
            primes.append(prime)
            modulus *= prime
    total = fmpz_mat(size**2, 1)
    for start in range(0, len(primes), _PRIMES):
        batch, remainders = primes[start : start + _PRIMES], list[int]()
        for prime in batch:
            remainders += map(int, nmod_mat(matrix, prime).inv().entries())
        weights = [
            modulus // p * (determinant * pow(int(modulus // p % p), -1, p) % p) for p in batch
        ]
        table = fmpz_mat(len(batch), size**2, remainders).transpose()
        total += table * fmpz_mat(len(batch), 1, weights)
    half = modulus // 2
    return [(entry + half) % modulus - half for entry in total.entries()]


def _rows(matrix: fmpz_mat) -> list[list[int]]:
    return [list(map(int, row)) for row in matrix.tolist()]
