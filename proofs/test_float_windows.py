"""Floats clear only those windows of a log that cannot alarm.

Topic: Floating point.

Statement: Let x of m trials lie under their mean a = m p, by g = a - x, and let b = m - a and
y = m - x. Then D = m KL(x / m, p) is at most g^2 / (x + a) + g^2 / (b + sqrt(y b)). (a)
P(Bin(m, p) <= x) >= exp(-D) / sqrt(8 j + 1), where j = min(x, y). (b) If x / m < k / n, the chance
B(x) of holdout-count is at least exp(-D - D') / sqrt(8 j + 1), where D is for x of m and D' for
n - k of n, at the rates of the pooled table, and j is its least cell. (c) The floats are at least
-log2 of those chances, so a window that they clear has no alarm in monitor-bound.

Assumptions: All counts are whole, and n + m is under 2^53, which the limits of 10^15 on a
calibration and of 10^12 on a log ensure. Rounding is to nearest.

Proof: D = (g - x ln(a / x)) + (y ln(y / b) - g), and for u >= 1, 2 (u - 1) / (u + 1) <= ln u <= (u
- 1) / sqrt(u). Put f(j) = j^j e^-j / j!. It falls, is at least 1 / sqrt(8 j + 1) since j! <= e
sqrt(j) (j / e)^j, and f(j + 1) / f(j) = (1 + 1 / j)^j / e rises. The mass of x at the rate x / m is
c(x, y) = f(x) f(y) / f(x + y), which is therefore at least f(x) and f(y), and falls with x and with
y. (a) The tail is at least the mass exp(-D) c(x, y). (b) B(x) is at least the chance of the table,
exp(-D - D') c(x, y) c(k, n - k) / c(x + k, y + n - k). The divisor is at most either factor. (c)
The computed mean and gap are off by less than 5 U m, and 8 U m is added to the gap. So no count
under its mean is passed over. All else adds, multiplies and divides positive numbers, fewer than 30
times, and 1.443 passes 1 / ln 2 by 2 parts in 10^4. The term for j is exact, and exceeds -log2 f(j)
by more than 1 / 20. That pays for the last sums, of which only those under 1,000 clear anything. A
rate that underflows gives a term over 2^300 or a NaN, which clears nothing. A count at or over its
mean has a tail of 1 / 2 or more, and is given at least 1. A floor lies under k / n, since P(Bin(n,
k / n) >= k) >= 1 / 2. Rounding keeps the order of two products, so no window under the earlier
periods' rate is passed over. A share is known to a few U, and is raised by 2% and then to a power
of 2. The Hoeffding-Bentkus p-value is at least the binomial tail at the whole part of the sum, so
(a) serves for units.

Checked: (a) and (b) against the exact tails of all small tables, and of sampled large ones. Sampled
logs: every window that alarms in exact arithmetic is kept.
"""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from certcp.binomial.beta_binomial import count_at_most
from certcp.binomial.tails import lower_tail
from certcp.monitoring.alarms import AlarmRule, Counts
from certcp.monitoring.screens import binomial_surprise, table_surprise
from certcp.split.law import CoverageLaw


def bounds(surprise, chance):
    return not surprise < 1000 or chance >= Fraction(2.0 ** -float(surprise))


@pytest.mark.parametrize("rate", ["1/1000", "1/2", "9/10", "999999/1000000"])
def test_the_binomial_bound(rate):
    p = Fraction(rate)
    cases = [(x, m) for m in range(1, 25) for x in range(m)]
    for m, z in product((10**3, 10**6, 10**12), (0, 1, 4, 9)):
        cases.append((max(int(m * p - z * float(m * p * (1 - p)) ** 0.5), 0), m))
    found = binomial_surprise(*np.array(cases, float).T, p)
    assert all(bounds(s, lower_tail(x, m, p)) for s, (x, m) in zip(found, cases, strict=True))


def test_the_bound_for_tables():
    small = product(range(8), range(1, 9), range(1, 9), range(1, 9))
    large = [(x * s, 1000 * s, 900, 999) for x in (800, 860, 899) for s in (1, 10**3, 10**9)]
    large += [(x, 10**6, 9 * 10**6, 10**7) for x in (897_000, 899_000, 899_999)]
    cases = [(x, m, k, n) for x, m, k, n in (*small, *large) if k <= n and x * n < k * m]
    with np.errstate(all="ignore"):
        found = table_surprise(*np.array(cases, float).T)
    for surprise, (x, m, k, n) in zip(found, cases, strict=True):
        assert bounds(surprise, count_at_most(x, m, n, k))


@pytest.mark.parametrize("law", [None, CoverageLaw(19, 18), CoverageLaw(999, 900)])
@pytest.mark.parametrize(("looks", "by_unit"), [(None, False), (20, False), (None, True)])
def test_every_window_that_alarms_is_kept(law, looks, by_unit):
    rng, alarms = np.random.default_rng(0), 0
    rule = AlarmRule(Fraction(9, 10), law, Fraction(1, 20), looks, by_unit)
    for size, fall in (3, 0.8), (40, 0.5), (1000, 0.1):
        total = rng.integers(0, 2 * size, 20)
        covered = rng.binomial(total, np.linspace(0.95, 0.9 - fall, 20)).tolist()
        counts = Counts([Fraction(9 * x, 10) for x in covered] if by_unit else covered, total)
        kept = set(rule.suspects(counts))
        for look in range(1, len(counts) + 1):
            for periods, x, m in rule.windows(counts, look):
                if rule.alarms(x, m, look, counts.before(look, periods)):
                    alarms += 1
                    assert (look, periods) in kept
    assert alarms > 3
