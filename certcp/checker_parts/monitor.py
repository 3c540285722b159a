"""A log first alarms in the period stated, or never."""

from fractions import Fraction
from itertools import accumulate

from .bounded_means import mean_is_below
from .counts import Judge, calibration_of, floor_of, shared_tests
from .fields import KINDS, Fields, PastLimit, Rejected, amount, quote, require
from .new_counts import Calibration, count_is_rare
from .plain import percent
from .tails import compare


def under_floor(x: int, m: int, law: Calibration | None, floor: Fraction, cut: Fraction) -> bool:
    if x >= m * floor:
        return False
    if law is None:
        return compare([(x, m, floor)], cut) <= 0
    n, k = law
    return count_is_rare(x, m, law, cut, (k + x - 1, n + m, floor))


def has_fallen(x: int, m: int, earlier: int, before: int, target: Fraction, cut: Fraction) -> bool:
    """Whether x of m is under the target, and too few after `earlier` of `before`."""
    lower = x < m * target and x * before < earlier * m
    return lower and count_is_rare(x, m, (before, earlier), cut)


def periods_of(test: Fields) -> tuple[list[Fraction], list[int]]:
    """What is covered in each period, and of how many cases or units."""
    if "units" in test.left:
        covered = [amount(x, "covered") for x in test.items("covered")]
        total = test.wholes("units")
    else:
        covered, total = list(map(Fraction, test.wholes("covered"))), test.wholes("total")
    fit = len(covered) == len(total) and all(x <= m for x, m in zip(covered, total, strict=True))
    require(fit, "each period needs a total, and no more covered than that", Rejected)
    small = len(total) <= 10**5 and sum(total) <= 10**12
    require(small, "a log is past the limit of 10^5 periods or 10^12 cases", PastLimit)
    return covered, total


def monitor(claim: Fields) -> list[str]:
    """Proof: monitor-bound."""
    alpha = claim.level("alpha")
    looks = claim.whole("periods") if "periods" in claim.left else None
    labels = claim.items("labels") if "labels" in claim.left else None
    require(all(isinstance(x, str) for x in labels or ()), "a label must be text", Rejected)
    compares = "compares" in claim.left and bool(claim.choice("compares", "earlier periods"))

    def name(place: int) -> str:
        return f"period {place} (from 0)" if labels is None else quote(labels[place])

    def read(test: Fields, share: Fraction) -> Judge:
        law, (covered, total) = calibration_of(test, 0), periods_of(test)
        target = 1 - (test.level("alpha") if "alpha" in test.left else alpha)
        stated = test.whole("alarm") if "alarm" in test.left else None
        require(labels is None or len(labels) == len(total), "each period needs a label", Rejected)
        places = [place for place, size in enumerate(total) if size]
        require(looks is None or len(places) <= looks, "there are too many periods", Rejected)
        xs, ms = ([0, *accumulate(int(column[i]) for i in places)] for column in (covered, total))

        def alarms(j: int, floor: Fraction) -> bool:
            cut = share * (Fraction(1, looks) if looks else Fraction(12, (j + 11) * (j + 12)))
            cut /= 2 if law else 1
            if "units" in test.given:
                return mean_is_below(covered[places[j - 1]], ms[j] - ms[j - 1], floor, cut)
            starts, both = {0, *(j - 2**i for i in range(j.bit_length()))}, compares and law
            cut /= len(starts)
            return any(
                under_floor(x, m, law, floor, cut / 2 if both and start else cut)
                or (both and has_fallen(x, m, xs[start], ms[start], target, cut / 2))
                for start in starts
                for x, m in [(xs[j] - xs[start], ms[j] - ms[start])]
            )

        def judge() -> tuple[bool, str, str]:
            floor = target if law is None else floor_of(law, share / 2)
            first = next((place for j, place in enumerate(places, 1) if alarms(j, floor)), None)
            found = "no period alarms" if first is None else f"{name(first)} first alarms"
            require(first == stated, found)
            against = f"{test.words('n', 'rank')}, whose floor is" if law else "the target"
            counts = [f"{test.given['covered'][i]} of {total[i]}" for i in places]
            if labels is not None:
                counts = [f"{x} in {name(i)}" for x, i in zip(counts, places, strict=True)]
            what = "units' shares" if "units" in test.given else "cases"
            seen = f"the {what} covered are {', '.join(counts) or 'none'}"
            terms = f"{(test if 'alpha' in test.given else claim).words('alpha')} and {against}"
            plain = f"{found}, of {len(places):,} that were held to {percent(floor)} coverage"
            return first is None, f"{seen}; against {terms} {float(floor):.12g}, {found}", plain

        return judge

    words = shared_tests(claim, read, lambda tests: max(tests**3, 10**6))
    if compares:
        words.append("With a calibration, a window of cases is also compared with those before it.")
    end = "with no end fixed" if looks is None else f"in {looks} looks"
    return [*words, f"A healthy log ever alarms, {end}, with a chance of at most the significance."]


KINDS["monitor"] = monitor
