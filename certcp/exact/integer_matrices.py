"""Exact linear algebra on integer matrices."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from flint import fmpz, fmpz_mat, nmod_mat

_BLOCK = 4096
"""Rows handed to flint at once, so that no second copy of a tall matrix is held."""
_BATCH = 64
"""Primes joined at once. A full-length weight for every prime would take quadratic memory."""
_SHORT = 2**400
"""Vectors with entries up to this can be multiplied prime by prime."""


def gram(rows: Sequence[Sequence[int]], width: int) -> list[list[int]]:
    """The inner product of every pair of columns."""
    total = fmpz_mat(width, width)
    for start in range(0, len(rows), _BLOCK):
        block = fmpz_mat(list(rows[start : start + _BLOCK]))
        total += block.transpose() * block
    return [list(map(int, row)) for row in total.tolist()]


class SingularError(ArithmeticError):
    """`column` is the first that is a combination of the columns before it."""

    def __init__(self, column: int) -> None:
        self.column = column


class Inverse:
    """The inverse of rows / scale. Its product with v is ``(inverse @ v) / inverse.denominator``.

    It is found modulo primes of one word, which is quick, and the Chinese remainder theorem joins
    the remainders of each product. Joining those of the inverse itself makes products cheaper, but
    costs as much as one for each column. So that is put off until as many have been asked for.
    """

    def __init__(self, rows: Sequence[Sequence[int]], scale: int = 1) -> None:
        self._given, self._size, self._products = (rows, scale), len(rows), 0
        # A factor of a whole row or column would lengthen every cofactor.
        row_factor, before, rows = _primitive(rows)
        column_factor, self._after, columns = _primitive(list(zip(*rows, strict=True)))
        self._before = [factor * scale for factor in before]
        matrix = fmpz_mat(columns).transpose()
        if not (determinant := abs(int(matrix.det()))):
            echelon = matrix.rref()[0]
            raise SingularError(next(j for j in range(self._size) if not echelon[j, j]))
        self.denominator = determinant * row_factor * column_factor
        # By Cramer's rule, an entry of a product is a determinant with the vector in one column.
        # Each of its terms is an entry of the vector times another term of this expansion.
        bound = _SHORT * math.prod(sum(map(abs, column)) for column in columns)
        primes = list(_primes(2 * bound, determinant))
        self._modulus = modulus = math.prod(map(fmpz, primes))
        self._batches = []
        for batch in (primes[i : i + _BATCH] for i in range(0, len(primes), _BATCH)):
            own = math.prod(batch)
            rest = modulus // own
            share = determinant * pow(int(rest % own), -1, own) % own
            weights = [own // p * (share * pow(own // p, -1, p) % p) for p in batch]
            inverses = [nmod_mat(matrix, p).inv() for p in batch]
            self._batches.append((inverses, _column(weights), rest))

    def __matmul__(self, vector: Sequence[int]) -> list[int]:
        self._products += 1
        if self._products <= self._size:
            scaled = [x * factor for x, factor in zip(vector, self._before, strict=True)]
            if max(map(abs, scaled)) <= _SHORT:
                return self._by_primes(scaled)
        return list(map(int, (self._whole * _column(vector)).entries()))

    def expect(self, products: int) -> None:
        """Put nothing off if this many more products will make it worth while."""
        if products >= self._size:
            self._products = self._size

    def __reduce__(self) -> tuple[type["Inverse"], tuple[Sequence[Sequence[int]], int]]:
        return Inverse, self._given

    @cached_property
    def _whole(self) -> fmpz_mat:
        units = ([int(i == j) for i in range(self._size)] for j in range(self._size))
        columns = zip(map(self._by_primes, units), self._before, strict=True)
        return fmpz_mat([[x * factor for x in column] for column, factor in columns]).transpose()

    def _by_primes(self, vector: Sequence[int]) -> list[int]:
        column, total, half = _column(vector), fmpz_mat(self._size, 1), self._modulus // 2
        for inverses, weights, rest in self._batches:
            parts = (part * nmod_mat(column, part.modulus()) for part in inverses)
            table = fmpz_mat([list(map(int, part.entries())) for part in parts])
            total += table.transpose() * weights * rest
        joined = zip(total.entries(), self._after, strict=True)
        return [int((x + half) % self._modulus - half) * factor for x, factor in joined]


def _primitive(lines: Sequence[Sequence[int]]) -> tuple[int, list[int], list[list[int]]]:
    """(c, m, L) such that line i is L[i] * c / m[i], and no L[i] has a common factor."""
    factors = [math.gcd(*line) or 1 for line in lines]
    common = math.lcm(*factors)
    divided = [[x // factor for x in line] for line, factor in zip(lines, factors, strict=True)]
    return common, [common // factor for factor in factors], divided


def _primes(least: int, avoided: int) -> Iterator[int]:
    """Primes of one word whose product exceeds `least`, none of them a factor of `avoided`."""
    product, candidate = 1, 2**62
    while product <= least:
        candidate -= 1
        if fmpz(candidate).is_prime() and avoided % candidate:
            product *= candidate
            yield candidate


def _column(entries: Sequence[int]) -> fmpz_mat:
    return fmpz_mat(len(entries), 1, entries)
