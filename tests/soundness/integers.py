"""Binomial tails as whole numbers: `tests.oracles`, with the sums shared between questions.

With alpha = a / b, the weight of j is b**n P(Bin(n, alpha) <= j), which is an integer.
"""

from itertools import islice


def weights(n, alpha):
    """The weights of j = 0, 1, ..., n."""
    a, b = alpha.as_integer_ratio()
    total, term = 0, (b - a) ** n
    for j in range(n + 1):
        total += term
        yield total
        term = term * ((n - j) * a) // ((j + 1) * (b - a))


def weight(j, n, alpha):
    return next(islice(weights(n, alpha), j, None))


def ranks_at(n, alpha, deltas):
    """The least rank at one size, for each delta."""
    whole, rising = alpha.denominator**n, enumerate(weights(n, alpha))
    found, (j, total) = {}, next(rising)
    for delta in sorted(deltas):
        allowed = whole * delta.numerator // delta.denominator
        while total <= allowed:
            j, total = next(rising)
        found[delta] = n + 1 - j
    return [found[delta] for delta in deltas]


def ranks_up_to(last, alpha, delta):
    """The least rank at each n from 0 to `last`, by Pascal's rule from each n to the next."""
    a, b = alpha.as_integer_ratio()
    j, allowed, ranks = 0, delta.numerator, []
    total = term = delta.denominator  # j's weight and its last term, times delta's denominator
    for n in range(last + 1):
        while total <= allowed:
            term = term * ((n - j) * a) // ((j + 1) * (b - a))
            j, total = j + 1, total + term
        ranks.append(n + 1 - j)
        total, allowed = total * b - term * a, allowed * b
        term = term * ((n + 1) * (b - a)) // (n + 1 - j)
    return ranks
