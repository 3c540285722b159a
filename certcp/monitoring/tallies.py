"""From a log's rows to what is tested: cases or units, in all or in each period."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.cases.units import ALL, MEAN
from certcp.inputs.columns import Ints, Mask, Positions
from certcp.inputs.units import Units
from certcp.monitoring.alarms import Amount
from certcp.monitoring.evidence import Seen

Rows = Positions | slice


@dataclass(frozen=True)
class Tally:
    """How rows are counted. Sums in floats are exact here, being whole and under 2**53."""

    totals: Ints | None
    """Each row's cases, unless it is one."""
    units: Units | None = None
    cover: str = ALL
    counted: Mask | None = None
    """The rows of a unit that count, if not all do."""

    @property
    def by_share(self) -> bool:
        return self.units is not None and self.cover == MEAN

    def seen(self, covered: NDArray[Any], rows: Rows) -> Seen:
        if self.units is not None:
            return Seen.of_units(*self._of_units(covered, rows, self.units.codes[rows])[1:])
        own = covered[rows]
        total = len(own) if self.totals is None else int(self.totals[rows].sum())
        return Seen.of_cases(int(own.sum()), total)

    def series(
        self, covered: NDArray[Any], rows: Rows, periods: Positions, size: int
    ) -> tuple[NDArray[Any], Ints]:
        """What is covered in each period, and of how many.

        A unit counts in the period of its last row; by its share, in each period that it has.
        """
        when, hits = periods[rows], covered[rows]
        totals = None if self.totals is None else self.totals[rows]
        if self.units is not None:
            codes = self.units.codes[rows]
            codes = codes * size + when if self.by_share else codes
            units, hits, totals = self._of_units(covered, rows, codes)
            when = units.largest(when)
        if not self.by_share or totals is None:
            some, cases = (np.bincount(when, x, size).astype(np.int64) for x in (hits, totals))
            return some, cases
        shares: list[Amount] = [0] * size
        sizes, kinds = np.unique(totals, return_inverse=True)
        cells, places = np.unique(when * len(sizes) + kinds, return_inverse=True)
        for cell, x in zip(cells.tolist(), np.bincount(places, hits), strict=True):
            period, kind = divmod(cell, len(sizes))
            shares[period] += Fraction(int(x), int(sizes[kind]) or 1)
        return np.array(shares, object), np.bincount(when[totals > 0], minlength=size)

    def _of_units(
        self, covered: NDArray[Any], rows: Rows, codes: Positions
    ) -> tuple[Units, Ints, Ints]:
        """Each unit's cases covered, and in all. Unless its share is wanted, it is one case."""
        units = Units.of(codes)
        cases = np.ones(len(codes), np.int64) if self.totals is None else self.totals[rows]
        counted = True if self.counted is None else self.counted[rows]
        hits, sizes, held = (
            np.bincount(units.codes, x).astype(np.int64)
            for x in (covered[rows] * counted, cases * counted, cases)
        )
        present = held.clip(max=1)
        if self.cover == MEAN:  # One with no row that counts has missed none.
            return units, np.where(sizes, hits, present), np.where(sizes, sizes, present)
        return units, present * (hits == sizes if self.cover == ALL else hits > 0), present
