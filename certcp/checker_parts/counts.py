"""How many new cases a calibration covers, and the tests of a log that share a significance."""

import math
from collections.abc import Callable
from fractions import Fraction

from .fields import Fields, PastLimit, Rejected, quote, require
from .tails import MAX_EXACT_BITS, PRECISIONS, TOO_CLOSE, Tail, compare, enclose, exactly, mark

Calibration = tuple[int, int]  # n and k.


def enclose_count(x: int, m: int, n: int, k: int, scale: int) -> tuple[int, int]:
    """Bounds at `scale` bits on the chance that rank k of n covers at most x of m, for k <= n.

    That is the chance of k or more calibration scores among the lowest k + x of all. The terms of
    that law fall away from its mode, and are added up relative to it.

    Proof: checker-count.
    """
    draws, w = k + x, scale + 96
    mode = (draws + 1) * (n + 1) // (n + m + 2)
    lows, highs = [0, 0], [0, 0]  # Of the terms under k, and of the others.
    lows[mode >= k] = highs[mode >= k] = 1 << w
    for step, end in ((1, min(n, draws)), (-1, max(0, draws - m))):
        h, low, high = mode, 1 << w, 1 << w
        while h != end and high >> 48:
            i = min(h, h + step)
            top, bottom = ((n - i) * (draws - i), (i + 1) * (m - draws + i + 1))[::step]
            h, low, high = h + step, low * top // bottom, high * top // bottom + 1
            lows[h >= k] += low
            highs[h >= k] += high
        highs = [total + abs(end - h) * high for total in highs]
    least, most = lows[1] + highs[0], highs[1] + lows[0]
    return (lows[1] << scale) // least, (highs[1] << scale) // most + 1


def count_is_rare(x: int, m: int, law: Calibration, level: Fraction, *factors: Tail) -> bool:
    """Whether the chance of at most x of m, times these binomial tails, is <= level."""
    n, k = law
    if k > n or x >= m:
        return x < m
    require(min(n, m) <= 10**9, "n and a count are both past the limit of 10^9", PastLimit)
    for bits in PRECISIONS:
        scale, floor = mark(level, bits)
        low, high = enclose_count(x, m, n, k, scale)
        for least, most in (enclose(tail, bits, scale) for tail in factors):
            low, high = low * least >> scale, (high * most >> scale) + 1
        if high < floor or low > floor:
            return high < floor
        values = [value for value in map(exactly, factors) if value is not None]
        if len(values) == len(factors) and 16 * (n + m) <= MAX_EXACT_BITS:
            ways = sum(math.comb(n, h) * math.comb(m, k + x - h) for h in range(k, k + x + 1))
            return ways * math.prod(values) <= level * math.comb(n + m, k + x)
    raise PastLimit(TOO_CLOSE)


def floor_of(law: Calibration, chance: Fraction) -> Fraction:
    """The greatest v with P(Bin(n, v) >= k) <= chance, to two more places than n has digits."""
    n, k = law
    low, high = 0, (scale := 10 ** (len(str(n)) + 2))
    while high - low > 1:
        middle = (low + high) // 2
        holds = compare([(n - k, n, 1 - Fraction(middle, scale))], chance) <= 0
        low, high = (middle, high) if holds else (low, middle)
    return Fraction(low, scale)


def calibration_of(test: Fields, spare: int) -> Calibration | None:
    """A rank may pass n by `spare`."""
    if "n" not in test.left:
        return None
    n, k = test.whole("n"), test.whole("rank")
    require(1 <= k <= n + spare, f"rank must lie from 1 to {n + spare}", Rejected)
    require(n <= 10**15, "n is past the limit of 10^15", PastLimit)
    return n, k


Judge = Callable[[], tuple[bool, str]]  # Establishes a test: whether it passes, and its words.


def shared_tests(claim: Fields, read: Callable[[Fields, Fraction], Judge]) -> list[str]:
    """Read all the tests of a log, and then establish each."""
    significance, verdict = claim.level("significance"), claim.choice("verdict", "valid", "invalid")
    tests = [Fields(item, "a test") for item in claim.items("tests")]
    require(bool(tests), "tests must not be empty", Rejected)
    judges, names, spent = [], [], Fraction(0)
    for test in tests:
        name = test.take("name") if "name" in test.left else ""
        require(isinstance(name, str), "a name must be text", Rejected)
        names.append(f"Group {quote(name)}" if "name" in test.given else "The log")
        spent += (share := test.level("share"))
        judges.append(read(test, share))
        test.finish()
    terms = claim.terms(iid=any("n" not in x.given or "units" in x.given for x in tests))
    require(spent <= significance, "the tests' shares add up to more than the significance")
    passes, words = zip(*(judge() for judge in judges), strict=True)
    require(all(passes) == (verdict == "valid"), f"the tests do not give the verdict {verdict}")
    return [
        *(f"{name}: {text}." for name, text in zip(names, words, strict=True)),
        f"The tests share {claim.words('significance')}. {terms}",
        "Not checked: that the counts and ranks are those of the log and its calibration, or that "
        "the tests were chosen before it was seen.",
    ]
