"""When a log alarms, so that the chance of ever alarming on a healthy model stays bounded.

After each period, the last 1, 2, 4, ... periods and the whole log are tested. A window alarms if
its coverage is under a floor by more than chance explains. Without a calibration the floor is the
target. With one, it is the coverage that all but a few calibration sets reach: their luck is then
paid for once, and not again in every window. A fall that stays above that floor is found by
comparing the window with the periods before it, which no luck of the calibration explains.

Proof: monitor-bound.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.binomial.beta_binomial import count_at_most
from certcp.binomial.bounded_means import mean_is_below
from certcp.binomial.quantiles import most_misses
from certcp.binomial.tails import lower_tail
from certcp.exact.products import Product
from certcp.exact.search import least_true
from certcp.inputs.columns import Ints, Reals
from certcp.monitoring.screens import (
    binomial_surprise,
    may_be_rare,
    may_be_under,
    rough_table_tail,
    rough_tail,
    table_surprise,
)
from certcp.split.law import CoverageLaw

Amount = int | Fraction
"""How many cases are covered, or the sum of the shares covered of some units."""
MAX_PERIODS, MAX_CASES = 10**5, 10**12
HALF_LIFE = 12
"""With no end fixed, this many looks spend half of what all the looks may."""


@lru_cache(64)
def coverage_floor(law: CoverageLaw, chance: Fraction) -> Fraction:
    """The greatest decimal v with P(C <= v) <= chance, to two more places than n has digits."""
    scale, spread = 100 * 10 ** len(str(law.n)), math.sqrt(law.variance)
    guess = int(scale * (float(law.mean) - 2 * spread))
    above = least_true(lambda i: law.cdf(Fraction(i, scale)) > chance, 1, scale - 1, guess)
    return Fraction(above - 1, scale)


def window_lengths(look: int) -> list[int]:
    """In periods. Looks count from 1."""
    return [*(1 << i for i in range((look - 1).bit_length())), look]


@lru_cache(4)
def _all_windows(looks: int) -> tuple[Ints, Ints, Ints]:
    """For each window of so many looks, in order: its look, its length, and that look's windows."""
    lengths = list(map(window_lengths, range(1, looks + 1)))
    sizes = np.array(list(map(len, lengths)))
    return np.arange(1, looks + 1).repeat(sizes), np.concatenate(lengths), sizes.repeat(sizes)


class Window(NamedTuple):
    """The last few periods of a log."""

    periods: int
    covered: Amount
    total: int


def period_limit(windows: Sequence[Window], limits: Sequence[int]) -> int:
    """The most covered in a look's own period at which it alarms, from its windows' limits."""
    own = windows[0]
    needs = (most - int(x.covered - own.covered) for x, most in zip(windows, limits, strict=True))
    return min(max(needs), own.total)


class Counts:
    """A log's periods that have cases. Each is a look."""

    def __init__(self, covered: Sequence[Amount], total: Sequence[int]) -> None:
        sizes = np.array(total, np.int64)
        self.places = np.flatnonzero(sizes)
        self.covered: NDArray[Any] = np.append(0, np.array(covered)[self.places]).cumsum()
        self.total = np.append(0, sizes[self.places]).cumsum()

    def __len__(self) -> int:
        return len(self.places)

    def place(self, look: int) -> int:
        """Its period's number, among all the periods."""
        return int(self.places[look - 1])

    def window(self, look: int, periods: int) -> Window:
        (covered, total), (earlier, before) = self.before(look, 0), self.before(look, periods)
        return Window(periods, covered - earlier, total - before)

    def before(self, look: int, periods: int) -> tuple[Amount, int]:
        """All that came before that window."""
        return self.covered.item(look - periods), self.total.item(look - periods)


@dataclass(frozen=True)
class AlarmRule:
    """`law` is that of a finite threshold, or None to test the target itself.

    If it goes `by_unit`, a unit may come again in a later period, so each period is tested alone.
    """

    target: Fraction
    law: CoverageLaw | None
    significance: Fraction
    looks: int | None
    by_unit: bool = False

    @cached_property
    def floor(self) -> Fraction:
        return self.target if self.law is None else coverage_floor(self.law, self.significance / 2)

    @property
    def compares(self) -> bool:
        """Whether a window is also tested against the periods before it."""
        return self.law is not None and not self.by_unit

    def windows(self, counts: Counts, look: int) -> list[Window]:
        return [counts.window(look, x) for x in ([1] if self.by_unit else window_lengths(look))]

    def share(self, look: int, after: int) -> Fraction:
        """Of the significance, for each test of a window of this look, `after` so many cases."""
        parts = 1 if self.by_unit else len(window_lengths(look))
        return self.significance / Fraction(*self._divisor(look, parts, after))

    def _divisor(self, look: Any, parts: Any, after: Any) -> tuple[Any, int]:
        """Its numerator and denominator, for numbers or for arrays."""
        if self.law is not None:
            parts = parts * (2 + 2 * (self.compares & (after > 0)))
        if self.looks is not None:
            return parts * self.looks, 1
        return parts * (look + HALF_LIFE - 1) * (look + HALF_LIFE), HALF_LIFE

    def alarms(self, covered: Amount, total: int, look: int, before: tuple[Amount, int]) -> bool:
        """Whether one window does. Fewer covered in it never stops its alarm."""
        if self.under_floor(covered, total, look, before[1]):
            return True
        return self.compares and self._has_fallen(
            int(covered), total, look, int(before[0]), before[1]
        )

    def under_floor(self, covered: Amount, total: int, look: int, after: int) -> bool:
        if covered * self.floor.denominator >= total * self.floor.numerator:
            return False
        floor, share = self.floor, self.share(look, after)
        if self.by_unit:
            return mean_is_below(Fraction(covered), total, floor, share)
        if self.law is None:
            return covered <= most_misses(total, floor, share)
        n, k, x = self.law.n, self.law.k, int(covered)
        pooled = lower_tail(k + x - 1, n + total, floor)
        return Product(count_at_most(x, total, n, k), pooled) <= share

    def _has_fallen(self, x: int, m: int, look: int, earlier: int, before: int) -> bool:
        """Fisher's test of x of m after `earlier` of `before`. It must be under the target too."""
        if x * self.target.denominator >= m * self.target.numerator or x * before >= earlier * m:
            return False
        return count_at_most(x, m, before, earlier) <= self.share(look, before)

    def first_alarm(self, counts: Counts) -> tuple[int, Window] | None:
        """The look, and the shortest of its windows that alarms."""
        for look, periods in self.suspects(counts):
            window = counts.window(look, periods)
            if self.alarms(window.covered, window.total, look, counts.before(look, periods)):
                return look, window
        return None

    @np.errstate(all="ignore")
    def suspects(self, counts: Counts) -> Iterator[tuple[int, int]]:
        """The look and the length of each window that floats do not clear, in order.

        Proof: float-windows.
        """
        if self.by_unit:
            looks = np.arange(1, len(counts) + 1)
            lengths = parts = np.ones_like(looks)
        else:
            every = _all_windows(1 << len(counts).bit_length())
            end = every[0].searchsorted(len(counts), "right")
            looks, lengths, parts = (x[:end] for x in every)
        starts, total = looks - lengths, counts.total.astype(float)
        earlier, before = counts.covered[starts], total[starts]
        x, m = ((counts.covered[looks] - earlier) // 1).astype(float), total[looks] - before
        suspect = np.zeros(len(looks), bool)

        def keep(low: Ints, surprise: Reals) -> None:
            top, bottom = self._divisor(looks[low], parts[low].astype(float), before[low])
            suspect[low] |= may_be_rare(surprise, float(self.significance) * bottom / top)

        low = np.flatnonzero(may_be_under(x, m, self.floor))
        keep(low, self._surprise_at_floor(x[low], m[low]))
        if self.compares:
            low = np.flatnonzero(may_be_under(x, m, self.target) & (x * before <= m * earlier))
            low = low[starts[low] > 0]
            keep(low, table_surprise(x[low], m[low], earlier[low], before[low]))
        return zip(looks[suspect].tolist(), lengths[suspect].tolist(), strict=True)

    def _surprise_at_floor(self, x: Reals, m: Reals) -> Reals:
        if self.law is None or self.by_unit:
            return binomial_surprise(x, m, self.floor)
        n, k = self.law.n, self.law.k
        return table_surprise(x, m, k, n) + binomial_surprise(k + x - 1, n + m, self.floor)

    def limit(self, total: int, look: int, before: tuple[Amount, int]) -> int:
        """The most covered at which a window of this many cases alarms; -1 if it cannot."""
        floor, fallen = self._rough_limits(total, look, before)
        tests = [(floor, lambda x: not self.under_floor(x, total, look, before[1]))]
        if self.compares:
            earlier = int(before[0]), before[1]
            tests.append((fallen, lambda x: not self._has_fallen(x, total, look, *earlier)))
        most = -1
        for guess, passes in sorted(tests, key=lambda test: -test[0]):
            most = least_true(passes, most + 1, total, guess + 1) - 1
        return most

    def rough_limit(self, total: int, look: int, before: tuple[Amount, int]) -> int:
        """`limit` in floats, for a picture. It may be off by a case."""
        return max(self._rough_limits(total, look, before))

    def _rough_limits(self, m: int, look: int, before: tuple[Amount, int]) -> tuple[int, int]:
        """Of the test against the floor, and of that against the periods before."""
        floor, target, law = float(self.floor), float(self.target), self.law
        share, (earlier, cases) = float(self.share(look, before[1])), map(int, before)

        def at_floor(x: int) -> float:
            if law is None or self.by_unit:
                return rough_tail(x, m, floor) * (math.e if self.by_unit else 1)
            return rough_table_tail(x, m, law.k, law.n) * rough_tail(
                law.k + x - 1, law.n + m, floor
            )

        def most(chance: Callable[[int], float], level: float) -> int:
            under, guess = math.ceil(m * level) - 1, int(m * level - math.sqrt(m))
            return least_true(lambda x: chance(x) > share, 0, under, guess) - 1

        if not (self.compares and earlier):
            return most(at_floor, floor), -1
        level = min(target, earlier / cases)
        return most(at_floor, floor), most(lambda x: rough_table_tail(x, m, earlier, cases), level)

    def change(self, counts: Counts, look: int) -> int:
        """The look in whose period the fall most likely began. An estimate, in floats.

        It splits the log up to `look` into a higher and a lower rate. The calibration counts as
        cases before the first period; a bare target is the earlier rate.
        """
        covered, total = (x[: look + 1].astype(float) for x in (counts.covered, counts.total))
        after = covered[-1] - covered[:-1], total[-1] - total[:-1]
        before, rate = (covered[:-1], total[:-1]), np.full(look, float(self.target))
        if self.law is not None:
            before = before[0] + self.law.k, before[1] + self.law.n + 1
            rate = before[0] / before[1]
        fits = _fit(*before, rate) + _fit(*after, np.minimum(after[0] / after[1], rate))
        return int(fits.argmax()) + 1


def _fit(covered: Reals, total: Reals, rate: Reals) -> Reals:
    hit, missed = np.log(np.maximum([rate, 1 - rate], 1e-300))
    return np.asarray(covered * hit + (total - covered) * missed)
