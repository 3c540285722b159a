"""Whether new scores lie further from the calibration's than chance explains."""

import math
from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise

from .data import attached, bound, sorted_scores
from .fields import KINDS, Fields, PastLimit, Rejected, require
from .masses import masses
from .plain import FOUND, PROVED, UNPROVED, percent
from .tails import log, log_factorial, mass
from .work import spend

LOG_BITS, LOG_ERROR = 256, 1 << 128  # As in `mass`, all roundings come to under 2**100 units.
UNSETTLED = "the test is too close to its significance to settle at these sizes"

Gate = tuple[int, int, int]  # Of the first k scores, from `least` to `most` are the few's.


def shift_gates(ends: list[int], few: int, total: int, over: int, under: int) -> list[Gate]:
    """What keeps i total - k few strictly between -under and over, less what others imply."""
    least = [max((k * few - under) // total + 1, 0) for k in ends]
    most = [min(-(-(k * few + over) // total) - 1, few) for k in ends]
    rows = zip(ends, least, most, [0, *least], [*most[1:], few + 1], strict=False)
    return [(k, low, high) for k, low, high, before, after in rows if low > before or high < after]


def clear_chance(gates: list[Gate], few: int, total: int, bits: int) -> tuple[int, int]:
    """Bounds at `bits` bits on the chance that coins of bias few / total pass every gate.

    The masses are the fields of one long integer. Each is rounded down, and the losses add up.

    Proofs: shift-law, checker-masses.
    """
    size = bits // 4 + 1
    width, field = 8 * size, ((1 << bits + 1) - 1).to_bytes(size, "little")

    @cache
    def kernel(length: int) -> tuple[int, int, int]:
        mode = (length + 1) * few // total
        first, lows = masses(mode, lambda x: ((length - x) * few, (x + 1) * (total - few)), bits)
        kept = [place for place, low in enumerate(lows) if low]
        packed = b"".join(x.to_bytes(size, "little") for x in lows[kept[0] :])
        return first + kept[0], int.from_bytes(packed, "little"), (1 << bits) - sum(lows)

    mask = int.from_bytes(field * (few + 1), "little")
    state, start, done, error = 1 << bits, 0, 0, 0
    for k, least, most in gates:
        first, packed, lost = kernel(k - done)
        cost = min(packed.bit_length(), 64 * math.isqrt(packed.bit_length()))
        spend(1, state.bit_length(), cost)
        state, start, done = state * packed >> bits & mask, start + first, k
        error += lost + few + 1
        if state.bit_length() > (kept := max(most + 1 - start, 0) * width):
            state &= (1 << kept) - 1
        dropped = max(least - start, ((state & -state).bit_length() - 1) // width, 0)
        state, start = state >> dropped * width, start + dropped
    low = state >> (few - start) * width if start <= few else 0
    return low, low + error


def clear_paths(gates: list[Gate], few: int, total: int) -> int:
    """How many labellings pass every gate, by Pascal's rule."""
    spend(total * few // 8, few * total.bit_length())
    ways, done = [1] + [0] * few, 0
    for k, least, most in gates:
        for _ in range(k - done):
            ways = [x + y for x, y in zip(ways, [0, *ways], strict=False)]
        ways, done = [x if least <= i <= most else 0 for i, x in enumerate(ways)], k
    return ways[few]


def crossing_is_rare(gates: list[Gate], few: int, total: int, level: Fraction) -> bool:
    """Given that `few` of the coins fall heads, every labelling is as likely as any other."""
    bits = 80 + math.ceil(1 / level).bit_length()
    low, high = clear_chance(gates, few, total, bits)
    least, most = mass(few, total, few, total, bits, bits)
    if low >= (1 - level) * most or high < (1 - level) * least:
        return low >= (1 - level) * most
    return clear_paths(gates, few, total) >= (1 - level) * math.comb(total, few)


def bound_side(few: int, many: int, gap: int, level: Fraction) -> int:
    """-1 if the bound on one side is surely under the level, 1 if over. Proof: shift-bound."""
    d, w = max((2 * gap + few - many) // (few + many), 0), LOG_BITS
    excess = log_factorial(many, w) - log_factorial(many - d, w) - d * log(many, w)
    excess += log_factorial(few, w) - log_factorial(few + d, w) + d * log(few, w)
    excess += log(level.denominator, w) - log(level.numerator, w)
    return (excess > LOG_ERROR) - (excess < -LOG_ERROR)


def exceeds_bands(excess: Fraction, n: int, m: int, level: Fraction) -> bool:
    """Whether it is over the two bands that each fail with chance level / 2. Proof: shift-bands."""
    w = LOG_BITS
    odds = log(2 * level.denominator, w) - log(level.numerator, w)
    apart = excess * 2**w - sum(math.isqrt((odds << w) // (2 * size)) for size in (n, m))
    require(abs(apart) > LOG_ERROR, UNSETTLED, PastLimit)
    return bool(apart > 0)


def shift(claim: Fields) -> list[str]:
    """Proof: shift-law."""
    significance, sides = claim.level("significance"), int(claim.choice("sides", "1", "2"))
    test, level = claim.choice("test", "count", "bound", "bands"), significance / sides
    tolerance = claim.level("tolerance") if test == "bands" else Fraction(0)
    stated = claim.whole("n"), claim.whole("m"), claim.probability("statistic")
    verdict = claim.choice("verdict", "valid", "invalid")
    rule = claim.choice("accept_rule", "score <= threshold", "score >= threshold")
    assumption = claim.choice("assumption", "i.i.d." if tolerance else "exchangeable")
    bound(claim)
    samples, texts = attached(claim, "sample", "score")
    claim.finish()
    require(set(samples) == {"calibration", "new"}, "the data needs just two samples", Rejected)
    ours, theirs = (sorted_scores(texts, samples, name) for name in ("calibration", "new"))
    n, m, total, pooled = len(ours), len(theirs), len(texts), ours + theirs
    order = sorted(range(total), key=pooled.__getitem__, reverse=">" in rule)
    ends = [k for k, (a, b) in enumerate(pairwise(order), 1) if pooled[a] != pooled[b]] + [total]
    counts = [0, *accumulate(row < n for row in order)]  # Of ours, among the first k.
    gaps = [counts[k] * total - k * n for k in ends]
    gap = max(map(abs, gaps)) if sides == 2 else max(gaps)
    statistic, (few, many) = Fraction(gap, n * m), sorted((n, m))
    require(stated == (n, m, statistic), f"n = {n} and m = {m} give the statistic {statistic}")
    if test == "bands":
        shifted = exceeds_bands(statistic - tolerance, n, m, level)
        could_fail = exceeds_bands(1 - tolerance, n, m, level)
    else:
        sign = bound_side(few, many, gap, level)
        require(sign != 0 or test == "count", UNSETTLED, PastLimit)
        shifted = sign < 0
        if test == "count" and gap and not shifted:
            never = n * m + 1
            over, under = (gap, gap) if sides == 2 else (gap, never) if few == n else (never, gap)
            gates = shift_gates(ends, few, total, over, under)
            shifted = crossing_is_rare(gates, few, total, significance)
        could_fail = math.comb(total, min(few, math.ceil(1 / level).bit_length())) * level >= 1
    require(could_fail, "samples of these sizes can show no shift")
    require(shifted == (verdict == "invalid"), f"the test does not give the verdict {verdict}")
    how = {
        "count": "the count of all labellings",
        "bound": "a bound on the count of all labellings, which under ties may be far above it",
        "bands": f"a band on each sample, with {claim.words('tolerance')}",
    }
    change = "fall" if sides == 1 else "change, either way,"
    shown = "show a shift" if shifted else "show no sign of a shift"
    beyond = f" of more than {percent(tolerance)}" if tolerance else ""
    return [
        f"{PROVED}{m:,} new scores {shown}{beyond} from the {n:,} of the calibration, at the "
        f"{percent(significance)} significance level.",
        f"{FOUND}the largest {change} in coverage, at any threshold, is {float(statistic):.1%}.",
        f"{UNPROVED}that there is no shift, since a test may miss one, or that the test was chosen "
        "before the scores were seen.",
        f"From n = {n} calibration scores to m = {m} new ones, the largest {change} of the share "
        f"with {rule} is {claim.given['statistic']}, or about {float(statistic):.4g}.",
        f"At {claim.words('significance')}, by {how[test]}, the scores are "
        + ("shifted." if shifted else "consistent. That does not show that there is no shift."),
        f"Assumes {assumption} scores, and a test that was chosen before they were seen.",
    ]


KINDS["shift"] = shift
