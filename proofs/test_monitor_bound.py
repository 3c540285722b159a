"""A healthy log ever alarms with a chance of at most the significance.

Topic: Logs.

Statement: Let s be the significance. Look j has the weight w(j) = 12 / ((j + 11)(j + 12)), or 1 / J
if there are J looks, and divides it equally among its windows: the last 1, 2, 4, ... periods, and
all j. Let a window with weight w have x of its m cases covered, and let F be the binomial
distribution function. (a) With the floor v = 1 - alpha, it alarms if x < m v and F(x; m, v) <= s w.
(b) With rank k of n, and a floor v at which P(Bin(n, v) >= k) <= s / 2, it alarms if x < m v and
B(x) F(k + x - 1; n + m, v) <= s w / 4, where B is the Beta-binomial distribution function of
holdout-count. It also alarms if x / m is under the target and under the X / M of all the periods
before it, and P(H <= x) <= s w / 4, where H counts the window's cases among x + X drawn from m + M.
The window of all j periods has nothing before it, and so has s w / 2 for the floor.
In either case the chance that any window ever alarms is at most s. (c) So it is for several series
whose shares of s add up to at most s, and a later period changes no earlier alarm. (d) So it is if
each period is tested alone, with the Hoeffding-Bentkus p-value of its units' shares at the floor,
against s w(j), or with a calibration s w(j) / 2.

Assumptions: The periods' sizes are fixed, or independent of the outcomes. (a) The cases are
independent, and each is covered with probability v or more. (b) The calibration scores and the
log's scores are exchangeable, and k <= n. Ties are allowed, and a score equal to the threshold is
covered. (c) That holds of each series, which one calibration does not promise for a group. (d) Each
period's units are as in holdout-target. The periods may depend on each other in any way.

Proof: The weights telescope to a sum of at most 1. Each window's statistic rises with x, so the
window alarms iff its count X is at most some limit L, which meets the inequality itself. (a) X is
stochastically at least Bin(m, v), so P(X <= L) <= s w. Add over the windows. (b) Take finitely many
looks; the bound for all of them is the limit. For the floor, break ties at random, which only
removes covers, and so only adds such alarms. The order of all the scores is then uniform, and those
alarms depend on nothing else, so the scores may be taken as independent and uniform on [0, 1]. Let
C be the k-th calibration score. P(C < v) = P(Bin(n, v) >= k) <= s / 2. Pool the calibration with
one window. X <= L says that the lowest k + L of these n + m scores include k calibration scores: an
event of their order alone, of probability B(L). If also C >= v, the (k + L)-th lowest is at least
v: an event of the sorted values alone, of probability F(k + L - 1; n + m, v). Order and sorted
values are independent, so P(X <= L, C >= v) <= s w / 4. For the comparison, leave the ties. The
threshold depends on the calibration alone, so the log's flags are exchangeable. Given the sum of
those up to the window's end, the window's count has the law of H, and so Fisher's p-value is at
most s w / 4 with a chance of at most that. Add both over the windows, and add P(C < v). The code
skips the windows that float-windows clears. (c) Add over the series. Groups that were named with
their own terms have s / G each. Otherwise the r-th period with new groups gives them s / (r (r +
1)), which adds up to less than s; or half of that, beside s / 2 for the whole log. A look uses no
later period, and a group's share uses none after its first. (d) Add holdout-target (b) over the
periods, and P(C < v).

Checked: The weights' sum. The exact chance of an alarm over every log of small periods, for (a),
and for (b) without ties and under laws with ties, also by every order of tied bags; the product
bound against the exact integral; each decision against its definition; the groups' shares and
alarms as a log grows; and (d) for units that are the same in every period.
"""

from fractions import Fraction
from itertools import permutations, product
from math import comb, prod

import pytest
import sympy
from scipy import stats

import certcp
from certcp.monitoring.alarms import AlarmRule, Counts, window_lengths
from certcp.split.law import CoverageLaw

THIRD, HALF = Fraction(1, 3), Fraction(1, 2)


@pytest.mark.parametrize("looks", [None, 40])
def test_the_shares_add_up(looks):
    j = sympy.Symbol("j")
    assert sympy.cancel(12 / ((j + 11) * (j + 12)) - 12 / (j + 11) + 12 / (j + 12)) == 0
    for law, part in ((None, 1), (CoverageLaw(9, 9), HALF / 2)):
        rule = AlarmRule(HALF, law, THIRD, looks)
        spent = sum(rule.share(j, 1) * len(window_lengths(j)) for j in range(1, 41))
        assert spent == THIRD * part * (1 if looks else 1 - Fraction(12, 52))


def alarms(sizes, **options):
    logs = product(*(range(size + 1) for size in sizes))
    return {log: certcp.monitor_coverage(log, sizes, THIRD, **options).alarm for log in logs}


def chance(found, sizes, of_one_sequence):
    return sum(
        prod(map(comb, sizes, log)) * of_one_sequence(sum(log), sum(sizes) - sum(log))
        for log, alarm in found.items()
        if alarm is not None
    )


@pytest.mark.parametrize("sizes", [(3, 2, 4, 3), (14, 12)])
@pytest.mark.parametrize(("n", "known"), [(None, False), (None, True), (8, True), (29, False)])
def test_the_chance_of_ever_alarming(sizes, n, known):
    found = alarms(sizes, n=n, significance=HALF, periods=len(sizes) if known else None)
    if n is None:
        assert 0 < chance(found, sizes, lambda x, y: (1 - THIRD) ** x * THIRD**y) <= HALF
        return
    k = certcp.rank(n, THIRD)

    def urn(x, y):
        ways = prod(range(k, k + x)) * prod(range(n + 1 - k, n + 1 - k + y))
        return Fraction(ways, prod(range(n + 1, n + 1 + x + y)))

    untied = chance(found, sizes, urn)
    assert 0 < untied <= HALF
    for atoms in (2, 5, 20):  # Scores that are uniform on so many values.
        steps = [Fraction(i, atoms) for i in range(atoms + 1)]
        below = [
            sum(comb(n, i) * c**i * (1 - c) ** (n - i) for i in range(k, n + 1)) for c in steps
        ]
        law = [(c, high - low) for c, low, high in zip(steps[1:], below, below[1:], strict=False)]
        assert (
            chance(found, sizes, lambda x, y: sum(p * c**x * (1 - c) ** y for c, p in law)) <= HALF
        )


@pytest.mark.parametrize(
    "bag", [(1, 2, 3, 4, 5, 6, 7), (1, 1, 2, 2, 3, 3, 3), (1, 1, 1, 2, 2, 3, 4)]
)
def test_every_order_of_a_bag(bag):
    significance, orders = Fraction(2, 5), set(permutations(bag))
    found = alarms((2, 2), n=3, significance=significance, periods=2)
    logs = [tuple(sum(x <= max(s[:3]) for x in part) for part in (s[3:5], s[5:])) for s in orders]
    assert 0 < sum(found[log] is not None for log in logs) <= significance * len(orders)


def test_the_product_bounds_the_integral():
    c = sympy.Symbol("c")
    for (n, k), m, v in product([(1, 1), (4, 2), (5, 5)], (1, 4), (THIRD, Fraction(4, 5))):
        density, law = k * comb(n, k) * c ** (k - 1) * (1 - c) ** (n - k), CoverageLaw(n, k)
        for x in range(m):
            few = sum(comb(m, i) * c**i * (1 - c) ** (m - i) for i in range(x + 1))
            area = sympy.Poly(density * few, c).integrate()
            pooled = 1 - certcp.binomial_tail(n + m, k + x, v).exact()
            assert area(1) - area(sympy.Rational(v)) <= law.holdout_cdf(x, m).exact() * pooled


@pytest.mark.parametrize("look", [1, 50])
def test_the_floor_is_tested_by_the_product(look):
    for (n, k), m in product([(9, 9), (40, 33)], (7, 60)):
        rule = AlarmRule(HALF, law := CoverageLaw(n, k), Fraction(1, 20), None)
        for x in range(m):
            pooled = 1 - certcp.binomial_tail(n + m, k + x, rule.floor).exact()
            rare = law.holdout_cdf(x, m).exact() * pooled <= rule.share(look, 1)
            assert rule.under_floor(x, m, look, 1) == (x < m * rule.floor and rare)


@pytest.mark.parametrize("n", [None, 29, dict.fromkeys("abcd", 29)])
def test_groups_that_come_late_change_nothing_before_them(n):
    total = {"a": [20, 20, 20], "b": [20, 0, 20], "c": [0, 20, 20], "d": [0, 0, 20]}
    covered = {"a": [13, 9, 2], "b": [1, 0, 20], "c": [0, 0, 9], "d": [0, 0, 14]}

    def watches(end):
        logs = ({g: x[g][:end] for g in total if any(total[g][:end])} for x in (covered, total))
        return dict(certcp.monitor_coverage(*logs, THIRD, n=n, significance=HALF).watches)

    last = watches(3)
    assert sum(watch.rule.significance for watch in last.values()) <= HALF
    assert {0, 1, None} <= {watch.alarm for watch in last.values()}
    for end in (1, 2):
        for name, early in watches(end).items():
            assert early.rule == last[name].rule
            assert early.alarm == (last[name].alarm if last[name].alarm in range(end) else None)


@pytest.mark.parametrize(
    ("before", "m", "xs"), [(40, 30, range(31)), (9000, 6000, range(4330, 4520, 9))]
)
def test_the_comparison_is_fishers(before, m, xs):
    rule, earlier = (
        AlarmRule(Fraction(4, 5), CoverageLaw(3, 1), Fraction(1, 20), None),
        before * 3 // 4,
    )
    found = [rule.alarms(x, m, 2, (earlier, before)) for x in xs]
    chances = stats.hypergeom.cdf(list(xs), before + m, [earlier + x for x in xs], m)
    assert found == (chances <= float(rule.share(2, before))).tolist()
    assert True in found
    assert False in found


def test_units_that_come_again():
    rule, units = AlarmRule(1 - THIRD, None, HALF, 3, by_unit=True), 20
    alarming = [x for x in range(units + 1) if rule.first_alarm(Counts([x] * 3, [units] * 3))]
    assert (
        0 < sum(comb(units, x) * (1 - THIRD) ** x * THIRD ** (units - x) for x in alarming) <= HALF
    )
