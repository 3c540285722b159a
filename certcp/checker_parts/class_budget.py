"""The fewest rows that give every class enough scores."""

import math
from fractions import Fraction
from functools import cache

from .fields import KINDS, Fields, PastLimit, Rejected, amount, require
from .masses import masses
from .plain import ASSUMED, PROVED, UNPROVED, first_few, percent, promising
from .rules import Rule, promise
from .tails import TOO_CLOSE, limit_trials, mark
from .work import spend

MAX_CLASSES, MAX_NEEDED, MAX_EXACT_STEPS = 1000, 10**5, 10**6

Counts = tuple[int, list[int], int]  # A first count, lower bounds on masses, and their whole error.


def poisson(mean: Fraction, bits: int) -> Counts:
    a, b = mean.as_integer_ratio()
    start, lows = masses(a // b, lambda x: (a, b * (x + 1)), bits) if a else (0, [1 << bits])
    return start, lows, (1 << bits) - sum(lows)


def convolved(left: Counts, right: Counts, bits: int) -> Counts:
    """By one product of long integers, with a field for each mass."""
    width, size = bits // 4 + 1, len(left[1]) + len(right[1])
    shorter = 8 * width * min(len(left[1]), len(right[1]))  # Karatsuba's product is quicker.
    spend(size, 8 * width, 64 * math.isqrt(shorter), held=32 * width * size)
    x, y = (b"".join(x.to_bytes(width, "little") for x in own[1]) for own in (left, right))
    joined = (int.from_bytes(x, "little") * int.from_bytes(y, "little")).to_bytes(
        width * size, "little"
    )
    lows = [
        int.from_bytes(joined[i * width : (i + 1) * width], "little") >> bits for i in range(size)
    ]
    kept = [i for i, low in enumerate(lows) if low] or [0]
    return left[0] + right[0] + kept[0], lows[kept[0] : kept[-1] + 1], left[2] + right[2] + size


def filled_exactly(least: int, n: int, shares: list[Fraction]) -> Fraction:
    unit = math.lcm(*(share.denominator for share in shares))
    steps = len(shares) * n * n * (1 + n * unit.bit_length() // 4096)
    require(steps <= MAX_EXACT_STEPS, TOO_CLOSE, PastLimit)
    spend(len(shares) * n * n, n * unit.bit_length() // 4, n * unit.bit_length() // 4)
    ways = [1] + [0] * n
    for share in shares:
        powers = [int(share * unit) ** j for j in range(n + 1)]
        ways = [
            sum(math.comb(t, j) * powers[j] * ways[t - j] for j in range(least, t + 1))
            for t in range(n + 1)
        ]
    return Fraction(ways[n], unit**n)


def are_enough(least: int, n: int, shares: list[Fraction], beta: Fraction) -> list[bool]:
    """Whether n - 1 rows, and whether n rows, fill every class with chance 1 - beta.

    Poisson counts with means n p, given their total, are multinomial.

    Proofs: class-budget, checker-masses.
    """
    bits = mark(beta, 0)[0]
    require(bits <= 256, "beta is past the limit of 2^-160 from 0 and 1", PastLimit)
    means = sorted(n * share for share in shares)
    # Any other class falls short with chance under one unit, by Bernstein's inequality.
    tight = tuple(x for x in means if x < least or 5 * (x - least) ** 2 < 7 * bits * x)

    @cache
    def filled(own: tuple[Fraction, ...]) -> Counts:
        if len(own) > 1:
            return convolved(filled(own[: len(own) // 2]), filled(own[len(own) // 2 :]), bits)
        start, lows, error = poisson(sum(own, Fraction(0)), bits)
        cut = max(least - start, 0) * len(own)
        return start + cut, lows[cut:], error

    (a, left, e), (b, right, f) = filled(tight), poisson(n - sum(tight, Fraction(0)), bits)
    (c, totals, g), answers = poisson(Fraction(n), bits), []
    for size in (n - 1, n):
        pairs = ((x, size - a - b - i) for i, x in enumerate(left))
        joint = sum(x * right[j] for x, j in pairs if 0 <= j < len(right)) >> bits
        error, whole = e + f + len(shares) + 1, totals[size - c]
        if joint - error >= (1 - beta) * (whole + g) or joint + error < (1 - beta) * whole:
            answers.append(joint >= (1 - beta) * whole)
        else:
            answers.append(filled_exactly(least, size, shares) >= 1 - beta)
    return answers


def class_budget(claim: Fields) -> list[str]:
    rule, order, least = Rule.read(claim), claim.whole("order"), claim.whole("per_class")
    shares = [amount(x, "a share") for x in claim.items("shares")]
    beta, n, terms = claim.level("beta"), claim.whole("n"), claim.terms(iid=True)
    few = len(shares) <= MAX_CLASSES and len(shares) * least <= MAX_NEEDED
    require(few, "the classes are past the limit of 1,000, or of 10^5 scores in all", PastLimit)
    usable = order >= 1 and all(shares) and sum(shares) == 1
    require(usable, "order must be 1 or more, and the shares positive with the sum 1", Rejected)
    limit_trials(n)
    rule.least_size(order, least)
    require(n >= least * len(shares), f"{n} rows are too few to go round")
    fewer, enough = are_enough(least, n, shares, beta)
    require(enough, f"n = {n} rows are not enough")
    require(not fewer, f"n = {n} rows are not the fewest")
    return [
        f"{PROVED}{n:,} cases are the fewest that give every class {least:,} or more, with a "
        f"chance of at least {percent(1 - beta)}. With so many, a class's threshold can cover "
        f"{promising(rule.alpha, rule.delta)}.",
        f"{UNPROVED}{ASSUMED['i.i.d.']}, or that the shares of its classes are "
        f"{first_few(list(map(percent, shares)))}.",
        f"Among n = {n} rows, and no fewer, each of {len(shares)} classes has {least} scores or "
        f"more with chance at least 1 - beta ({claim.words('beta')}). That is the least number at "
        f"which a class's score of order {order} {promise(rule)}.",
        f"The classes' shares are {', '.join(claim.given['shares'])}.",
        terms,
    ]


KINDS["class_budget"] = class_budget
