"""The symbolic deciders of proofs/ reject what is false."""

from proofs.support.symbolic import choose, j, kernel, mass, n, nonnegative, p, q, same


def test_identities():
    assert same(choose(n + 1, j + 1), choose(n, j) + choose(n, j + 1))
    assert not same(choose(n + 1, j + 1), choose(n, j) + choose(n, j - 1))
    assert not same(q * mass(j + 1, n), kernel(j, n) / j)
    assert not same(p**n, q**n)
    assert not same(p ** (2 * n), p**n)
    assert not same(0.1 * n, n / 10)


def test_signs():
    assert nonnegative(1 / n - 1 / (n + 1))
    assert not nonnegative(1 / (n + 1) - 1 / n)
    assert not nonnegative(n - j)
    assert not nonnegative(1 / (n - j))
    assert not nonnegative(-n)
