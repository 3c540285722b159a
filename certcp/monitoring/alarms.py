"""When a log alarms, so that the chance of ever alarming on a healthy model stays bounded.

After each period, the last 1, 2, 4, ... periods and the whole log are tested. A window alarms if
its coverage is under a floor by more than chance explains. Without a calibration the floor is the
target. With one, it is the coverage that all but a few calibration sets reach: their luck is then
paid for once, and not again in every window.

Proof: monitor-bound.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from certcp.binomial.beta_binomial import count_at_most
from certcp.binomial.quantiles import most_misses
from certcp.binomial.tails import lower_tail
from certcp.exact.products import Product
from certcp.exact.search import least_true
from certcp.split.law import CoverageLaw

HALF_LIFE = 12
"""With no end fixed, this many looks spend half of what all the looks may."""


def coverage_floor(law: CoverageLaw, chance: Fraction) -> Fraction:
    """The greatest decimal v with P(C <= v) <= chance, to two more places than n has digits."""
    scale, spread = 100 * 10 ** len(str(law.n)), math.sqrt(law.variance)
    guess = int(scale * (float(law.mean) - 2 * spread))
    above = least_true(lambda i: law.cdf(Fraction(i, scale)) > chance, 1, scale - 1, guess)
    return Fraction(above - 1, scale)


def window_lengths(look: int) -> list[int]:
    """In periods. Looks count from 1."""
    return [*(1 << i for i in range((look - 1).bit_length())), look]


class Window(NamedTuple):
    """The last few periods of a log."""

    periods: int
    covered: int
    total: int


class Counts:
    """A log's periods that have cases. Each is a look."""

    def __init__(self, covered: Sequence[int], total: Sequence[int]) -> None:
        self.places = [place for place, size in enumerate(total) if size]
        self.covered, self.total = (
            [0, *accumulate(column[place] for place in self.places)] for column in (covered, total)
        )

    def __len__(self) -> int:
        return len(self.places)

    def window(self, look: int, periods: int) -> Window:
        return Window(periods, *(x[look] - x[look - periods] for x in (self.covered, self.total)))

    def windows(self, look: int) -> Iterator[Window]:
        return (self.window(look, periods) for periods in window_lengths(look))


@dataclass(frozen=True)
class AlarmRule:
    """`law` is that of a finite threshold, or None to test the target itself."""

    target: Fraction
    law: CoverageLaw | None
    significance: Fraction
    looks: int | None

    @cached_property
    def floor(self) -> Fraction:
        return self.target if self.law is None else coverage_floor(self.law, self.significance / 2)

    @cached_property
    def _unlucky_lower(self) -> Fraction:
        return Fraction(self.law.cdf(self.floor).bounds(3)[0] if self.law else 0)

    def share(self, look: int) -> Fraction:
        """Of the significance, for each window of this look."""
        parts = len(window_lengths(look)) * (1 if self.law is None else 2)
        if self.looks is not None:
            return self.significance / (parts * self.looks)
        return self.significance * HALF_LIFE / (parts * (look + HALF_LIFE - 1) * (look + HALF_LIFE))

    def alarms(self, covered: int, total: int, look: int) -> bool:
        """Whether one window does. Fewer covered never stops an alarm."""
        if covered * self.floor.denominator >= total * self.floor.numerator:
            return False
        floor, share = self.floor, self.share(look)
        if self.law is None:
            return covered <= most_misses(total, floor, share)
        n, k = self.law.n, self.law.k
        tails = (covered, total), (k + covered - 1, n + total)
        # The product is at least P(C <= floor) times these two tails, which are far cheaper.
        root = math.isqrt(self._unlucky_lower // share)
        if root > 1 and all(x > most_misses(m, floor, Fraction(1, root)) for x, m in tails):
            return False
        return Product(count_at_most(covered, total, n, k), lower_tail(*tails[1], floor)) <= share

    def first_alarm(self, counts: Counts) -> tuple[int, Window] | None:
        """The look, and the shortest of its windows that alarms."""
        for look in range(1, len(counts) + 1):
            for window in counts.windows(look):
                if self.alarms(window.covered, window.total, look):
                    return look, window
        return None

    def limit(self, total: int, look: int) -> int:
        """The most covered at which a window of this many cases alarms; -1 if it cannot."""
        floor = float(self.floor)
        guess = int(total * floor - 3 * math.sqrt(total * floor * (1 - floor)))
        return least_true(lambda x: not self.alarms(x, total, look), 0, total, guess) - 1

    def period_limit(self, counts: Counts, look: int) -> int:
        """The most covered in a look's own period at which it alarms, given the periods before."""
        own, *longer = counts.windows(look)
        most = self.limit(own.total, look)
        for window in longer:
            before = window.covered - own.covered
            if self.alarms(before + most + 1, window.total, look):
                most = min(self.limit(window.total, look) - before, own.total)
        return most

    def change(self, counts: Counts, look: int) -> int:
        """The look in whose period the fall most likely began. An estimate, in floats.

        It splits the log up to `look` into a higher and a lower rate. The calibration counts as
        cases before the first period; a bare target is the earlier rate.
        """

        def fit(covered: float, total: float, rate: float) -> float:
            parts = (covered, rate), (total - covered, 1 - rate)
            return sum(x * math.log(max(chance, 1e-300)) for x, chance in parts)

        def likelihood(start: int) -> float:
            covered, total = counts.covered[start - 1], counts.total[start - 1]
            if self.law is not None:
                covered, total = covered + self.law.k, total + self.law.n + 1
            before = float(self.target) if self.law is None else covered / total
            after = counts.window(look, look + 1 - start)[1:]
            return fit(covered, total, before) + fit(*after, min(after[0] / after[1], before))

        return max(range(1, look + 1), key=likelihood)
