import math
import pickle
import random
from itertools import count, islice
from operator import mul

import pytest
import sympy

from certcp.exact.integer_matrices import Inverse, SingularError, gram

FIRST_PRIME = 2**62 - 57


def drawn(size, bits):
    generator = random.Random(size)
    return [[generator.randint(-(2**bits), 2**bits) for _ in range(size)] for _ in range(size)]


def times(rows, vector):
    return [sum(map(mul, row, vector)) for row in rows]


MATRICES = {
    "empty": [],
    "one": [[-3]],
    "swap": [[0, 1], [1, 0]],
    "singular-by-a-prime": [[FIRST_PRIME + 1, 1], [1, 1]],
    "common-factors": [[12, 18, 6], [10, 45, 5], [14, 21, 49]],
    "a-long-factor": [[10**200, 10**200], [1, 2]],
    "long": drawn(3, 2000),
    "wide": drawn(12, 60),
}


@pytest.mark.parametrize("bits", [3, 399, 3000])
@pytest.mark.parametrize("name", MATRICES)
def test_the_matrix_undoes_every_product_from_the_first_to_the_last(name, bits):
    rows, generator = MATRICES[name], random.Random(bits)
    inverse = Inverse(rows, 6)
    assert inverse.denominator > 0
    for _ in range(len(rows) + 2):
        vector = [generator.randint(-(2**bits), 2**bits) for _ in rows]
        assert times(rows, inverse @ vector) == [6 * inverse.denominator * x for x in vector]


@pytest.mark.parametrize("extra", [0, 1])
@pytest.mark.parametrize("length", [2**400, 2**400 + 1])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_product_that_just_fits_seven_primes_or_just_does_not(sign, length, extra):
    primes = islice(filter(sympy.isprime, count(2**62, -1)), 7)
    a, v = math.prod(primes) // 2**401 - 1 + extra, sign * length
    assert Inverse([[1, a], [0, 1]]) @ [v, -v] == [v * (a + 1), -v]


def test_factors_of_rows_and_columns_are_not_multiplied_together():
    rows = [[10**9, 10**18, 0], [0, 10**18, 10**9], [1, 0, 1]]
    assert Inverse(rows).denominator == 2 * 10**18  # The determinant is 2 * 10**27.


@pytest.mark.parametrize("products", [1, 2])
def test_expecting_products_changes_none(products):
    inverse = Inverse([[2, 1], [1, 1]])
    inverse.expect(products)
    assert (inverse @ [1, 0], inverse @ [0, 1]) == ([1, -1], [-1, 2])


def test_a_vector_of_another_length_is_refused():
    with pytest.raises(ValueError, match="shorter"):
        Inverse([[0, 1], [1, 0]]) @ [1, 2, 3]


def test_an_inverse_pickles():
    inverse = Inverse(MATRICES["common-factors"], 6)
    copy = pickle.loads(pickle.dumps(inverse))
    assert (copy @ [1, 2, 3], copy.denominator) == (inverse @ [1, 2, 3], inverse.denominator)


@pytest.mark.parametrize(
    ("rows", "column"),
    [([[1, 2, 0], [2, 4, 0], [0, 0, 1]], 1), ([[0, 0], [0, 1]], 0), ([[1, 0], [0, 0]], 1)],
)
def test_the_first_dependent_column_is_named(rows, column):
    with pytest.raises(SingularError) as caught:
        Inverse(rows)
    assert caught.value.column == column


@pytest.mark.parametrize("size", [0, 1, 4096, 4097, 9000])
def test_every_row_enters_the_gram_matrix_once(size):
    total, squares = size * (size + 1) // 2, size * (size + 1) * (2 * size + 1) // 6
    assert gram([(1, -i) for i in range(1, size + 1)], 2) == [[size, -total], [-total, squares]]
