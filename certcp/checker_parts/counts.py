"""The tests of a log, which share a significance."""

from collections.abc import Callable
from fractions import Fraction

from .fields import ACCEPT_RULE, Fields, PastLimit, Rejected, quote, require
from .new_counts import Calibration
from .plain import FOUND, PROVED, UNPROVED, first_few, percent
from .tails import compare


def floor_of(law: Calibration, chance: Fraction) -> Fraction:
    """The greatest v with P(Bin(n, v) >= k) <= chance, to two more places than n has digits."""
    n, k = law
    quick = n <= 10**9 or 4 * chance <= 1
    require(quick, "n is past the limit of 10^9 for a share above one half", PastLimit)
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


Judge = Callable[[], tuple[bool, str, str]]  # Whether a test passes, in exact and in plain words.


def shared_tests(
    claim: Fields, read: Callable[[Fields, Fraction], Judge], most_parts: Callable[[int], int]
) -> list[str]:
    """Read all the tests of a log, and then establish each.

    No test may pass for want of significance. The whole log's has half of it or more, and among
    T tests a group's has at least one part in `most_parts(T)`.
    """
    significance, verdict = claim.level("significance"), claim.choice("verdict", "valid", "invalid")
    tests = [Fields(item, "a test") for item in claim.items("tests")]
    require(bool(tests), "tests must not be empty", Rejected)
    judges, names, spent, starved = [], [], Fraction(0), False
    for test in tests:
        named = "name" in test.left
        name = test.take("name") if named else ""
        require(isinstance(name, str), "a name must be text", Rejected)
        spent += (share := test.level("share"))
        names.append(f"Group {quote(name)}" if named else "The log")
        starved |= share * (most_parts(len(tests)) if named else 2) < significance
        judges.append(read(test, share))
        test.finish()
    claim.terms(iid=any("n" not in x.given or "units" in x.given for x in tests))
    require(spent <= significance, "the tests' shares add up to more than the significance")
    require(verdict == "invalid" or not starved, "a test has too little of the significance")
    passes, words, plain = zip(*(judge() for judge in judges), strict=True)
    require(all(passes) == (verdict == "valid"), f"the tests do not give the verdict {verdict}")
    rows = list(zip(names, tests, passes, words, plain, strict=True))
    found = [f"{name}: {text}" for name, _, passed, _, text in rows if passed == all(passes)]
    outcome = "passes every test of its coverage" if all(passes) else "fails one of its tests"
    return [
        f"{PROVED}the log {outcome}, at the {percent(significance)} significance level.",
        f"{FOUND}{first_few(found)}.",
        f"{UNPROVED}that the target is met, since a test may miss a shortfall; that the counts are "
        "the log's; or that the tests were chosen before it was seen.",
        *(f"{name} ({test.words('share')}): {text}." for name, test, _, text, _ in rows),
        f"The tests share {claim.words('significance')}. Accept rule: {ACCEPT_RULE}.",
        "A test of a calibration by its count assumes exchangeable calibration and new scores. A "
        "test of a target assumes i.i.d. cases, and any test by units assumes i.i.d. units.",
        "Not checked: that the counts and ranks are those of the log and its calibration, or that "
        "the tests were chosen before it was seen.",
    ]
