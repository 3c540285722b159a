import random

import pytest

from certcp.exact.matrices import SingularError, inverse

FIRST_PRIME = 2**62 - 57


def drawn(size, bits):
    generator = random.Random(size)
    return [[generator.randint(-(2**bits), 2**bits) for _ in range(size)] for _ in range(size)]


@pytest.mark.parametrize(
    "rows",
    [[[-3]], [[0, 1], [1, 0]], [[FIRST_PRIME, 1], [0, 2]], drawn(3, 2000), drawn(12, 60)],
    ids=["one", "swap", "singular-by-a-prime", "long", "wide"],
)
def test_the_inverse_undoes_the_matrix(rows):
    matrix, denominator = inverse(rows, 6)
    assert denominator > 0
    for j, column in enumerate(zip(*rows, strict=True)):
        assert matrix @ list(column) == [6 * denominator * (i == j) for i in range(len(rows))]


def test_the_first_dependent_column_is_named():
    with pytest.raises(SingularError) as caught:
        inverse([[1, 2, 0], [2, 4, 0], [0, 0, 1]])
    assert caught.value.column == 1
