"""Claims about logs, straight from docs/certificate-format.md, in plain sums."""

import bisect
from fractions import Fraction
from math import comb

import mpmath

from tests.certificates.second_reader import (
    _RATIONAL,
    LEVEL,
    ORDER,
    WHOLE,
    TooLarge,
    has,
    is_text,
    list_of,
    number,
    one_of,
    spelt,
)

KINDS = ("holdout", "monitor")
REJECTS = ["nothing", "calibration", "target", "calibration and target"]


def is_test(claim, test):
    if type(test) is not dict:
        return False
    fields = {"name?": is_text, "share": LEVEL} | (
        {"n": WHOLE, "rank": ORDER} if "n" in test else {}
    )
    if claim["kind"] == "monitor":
        fields |= dict.fromkeys(("covered", "total"), list_of(WHOLE, 0)) | {"alarm?": WHOLE}
        if not has(fields, test) or int(test.get("rank", 0)) > int(test.get("n", 0)):
            return False
        covered, total = ([*map(int, test[name])] for name in ("covered", "total"))
        few = not WHOLE(claim.get("periods")) or sum(map(bool, total)) <= int(claim["periods"])
        return few and len(covered) == len(total) and all(map(int.__le__, covered, total))
    size = "units" if "units" in test else "total"
    fields |= {size: ORDER, "covered": spelt(_RATIONAL), "rejects": one_of(*REJECTS)}
    if not has(fields | {"alpha?" if "n" in test else "alpha": LEVEL}, test):
        return False
    x = number(test["covered"])
    fits = x <= int(test[size]) and (size == "units" or x.denominator == 1)
    return fits and int(test.get("rank", 0)) <= int(test.get("n", 0)) + 1


def fields_of(claim):
    fields = {"significance": LEVEL, "verdict": one_of("valid", "invalid")}
    fields["tests"] = list_of(lambda test: is_test(claim, test))
    return fields | ({"alpha": LEVEL, "periods?": WHOLE} if claim["kind"] == "monitor" else {})


def assumption(claim):
    calibrated = all("n" in test and "units" not in test for test in claim["tests"])
    return "exchangeable" if calibrated else "i.i.d."


def binomial(x, m, p):
    if m > 400:
        raise TooLarge
    a, b = p.as_integer_ratio()
    return Fraction(sum(comb(m, i) * a**i * (b - a) ** (m - i) for i in range(x + 1)), b**m)


def beta_binomial(x, m, n, k):
    if k > n:
        return x == m
    ways = sum(comb(j + k - 1, j) * comb(m - j + n - k, m - j) for j in range(x + 1))
    return Fraction(ways, comb(n + m, m))


def floor(n, k, chance):
    scale = 10 ** (len(str(n)) + 2)
    key = lambda i: 1 - binomial(k - 1, n, Fraction(i, scale))  # noqa: E731
    return Fraction(bisect.bisect_right(range(scale), chance, key=key) - 1, scale)


def first_alarm(covered, total, alpha, share, law=None, looks=None):
    least, seen = floor(*law, share / 2) if law else 1 - alpha, []
    for place, counts in enumerate(zip(covered, total, strict=True)):
        if not counts[1]:
            continue
        seen.append(counts)
        j = len(seen)
        lengths = [x for x in range(1, j + 1) if x == j or x.bit_count() == 1]
        cut = share / len(lengths) / (looks or Fraction((j + 11) * (j + 12), 12))
        for length in lengths:
            x, m = map(sum, zip(*seen[-length:], strict=True))
            chance = binomial(x, m, least)
            if law:
                chance = 2 * beta_binomial(x, m, *law) * binomial(law[1] + x - 1, law[0] + m, least)
            if x < m * least and chance <= cut:
                return place
    return None


def units_reject(x, m, target, cut):
    if x >= m * target:
        return False
    with mpmath.workdps(80):
        real = lambda v: mpmath.mpf(v.numerator) / v.denominator  # noqa: E731
        parts = [(p, part) for p, part in ((target, x), (1 - target, m - x)) if part]
        hoeffding = mpmath.fprod(real(m * p / part) ** real(part) for p, part in parts)
        least = min(hoeffding, mpmath.e * real(binomial(-(-x // 1), m, target)))
        return least <= real(cut) + mpmath.mpf("1e-70")


def outcome(claim, test):
    """The fields that a test's counts call for."""
    share = number(test["share"])
    law = (int(test["n"]), int(test["rank"])) if "n" in test else None
    if claim["kind"] == "monitor":
        counts = ([*map(int, test[name])] for name in ("covered", "total"))
        alarm = first_alarm(
            *counts, number(claim["alpha"]), share, law, int(claim.get("periods", 0))
        )
        return {} if alarm is None else {"alarm": str(alarm)}
    x, m, by_unit = (
        number(test["covered"]),
        int(test.get("units") or test["total"]),
        "units" in test,
    )
    unexplained = missed = False
    if law and by_unit and law[1] <= law[0]:
        unexplained = units_reject(x, m, floor(*law, share / 2), share / 2)
    elif law:
        unexplained = beta_binomial(int(x), m, *law) <= share
    if "alpha" in test:
        target = 1 - number(test["alpha"])
        missed = (
            units_reject(x, m, target, share) if by_unit else binomial(int(x), m, target) <= share
        )
    return {"rejects": REJECTS[unexplained + 2 * missed]}


def verdict(tests):
    fails = any("alarm" in x or x.get("rejects", "nothing") != "nothing" for x in tests)
    return "invalid" if fails else "valid"


def is_true(claim):
    tests = claim["tests"]
    stated = [{name: x[name] for name in ("alarm", "rejects") if name in x} for x in tests]
    within = sum(number(x["share"]) for x in tests) <= number(claim["significance"])
    right = stated == [outcome(claim, x) for x in tests]
    return within and right and claim["verdict"] == verdict(tests)


def repair(claim):
    for test in claim["tests"]:
        test.pop("alarm", None)
        test |= outcome(claim, test)
    claim["verdict"] = verdict(claim["tests"])
