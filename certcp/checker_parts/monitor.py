"""A log first alarms in the period stated, or never."""

from fractions import Fraction
from itertools import accumulate

from .counts import Calibration, Judge, calibration_of, count_is_rare, floor_of, shared_tests
from .fields import KINDS, Fields, PastLimit, Rejected, require
from .tails import compare


def window_alarms(x: int, m: int, law: Calibration | None, floor: Fraction, cut: Fraction) -> bool:
    if x >= m * floor:
        return False
    if law is None:
        return compare([(x, m, floor)], cut) <= 0
    n, k = law
    return count_is_rare(x, m, law, cut / 2, (k + x - 1, n + m, floor))


def monitor(claim: Fields) -> list[str]:
    """Proof: monitor-bound."""
    target = 1 - claim.level("alpha")
    looks = claim.whole("periods") if "periods" in claim.left else None

    def read(test: Fields, share: Fraction) -> Judge:
        law, covered, total = calibration_of(test, 0), test.wholes("covered"), test.wholes("total")
        stated = test.whole("alarm") if "alarm" in test.left else None
        fit = len(covered) == len(total) and all(map(int.__le__, covered, total))
        require(fit, "each period needs a total, and no more covered than that", Rejected)
        places = [place for place, size in enumerate(total) if size]
        require(looks is None or len(places) <= looks, "there are too many periods", Rejected)
        small = len(total) <= 10**5 and sum(total) <= 10**12
        require(small, "a log is past the limit of 10^5 periods or 10^12 cases", PastLimit)
        xs, ms = ([0, *accumulate(column[i] for i in places)] for column in (covered, total))

        def alarms(j: int, floor: Fraction) -> bool:
            starts = {0, *(j - 2**i for i in range(j.bit_length()))}
            cut = share * (Fraction(1, looks) if looks else Fraction(12, (j + 11) * (j + 12)))
            windows = ((xs[j] - xs[start], ms[j] - ms[start]) for start in starts)
            return any(window_alarms(x, m, law, floor, cut / len(starts)) for x, m in windows)

        def judge() -> tuple[bool, str]:
            floor = target if law is None else floor_of(law, share / 2)
            first = next((place for j, place in enumerate(places, 1) if alarms(j, floor)), None)
            found = "no period alarms" if first is None else f"period {first} (from 0) first alarms"
            require(first == stated, found)
            against = f"{test.words('n', 'rank')}, whose floor is" if law else "the target"
            seen = f"{xs[-1]} of {ms[-1]} are covered in {len(places)} periods"
            return first is None, f"{seen}; against {against} {float(floor):.12g}, {found}"

        return judge

    words = shared_tests(claim, read)
    end = "with no end fixed" if looks is None else f"in {looks} looks"
    return [*words, f"A healthy log ever alarms, {end}, with a chance of at most the significance."]


KINDS["monitor"] = monitor
