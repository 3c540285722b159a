"""The finite cases that the checks run through."""

from fractions import Fraction

from certcp.enumeration.bags import tie_patterns

POINTS = 7


def bags(most=POINTS, least=1):
    """Every pattern of ties among `least` to `most` points."""
    return [bag for size in range(least, most + 1) for bag in tie_patterns(size)]


def levels(size):
    """Each breakpoint j / size in (0, 1), and a level midway between each two."""
    return [Fraction(j, 2 * size) for j in range(1, 2 * size)]


def untied(bag):
    return len(set(bag)) == len(bag)


def chance(law, event):
    """The probability of the values that satisfy `event`."""
    return sum((mass for value, mass in law.items() if event(value)), Fraction(0))


def score_laws():
    """Laws on 1, 2, ...: constant, even, and heavy at either end or in the middle."""
    weights = [(1,), (1, 1), (4, 1), (1, 1, 1), (1, 7, 2), (6, 1, 1, 2)]
    return [{x: Fraction(w, sum(law)) for x, w in enumerate(law, 1)} for law in weights]
