"""Rows that belong together, as those of one patient or one series do."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.inputs.columns import Positions
from certcp.inputs.labels import label_codes


class Units(NamedTuple):
    codes: Positions
    """Each row's unit, numbered from 0 with no gap."""
    size: int

    @classmethod
    def of(cls, codes: NDArray[Any]) -> "Units":
        found, numbers = np.unique(codes, return_inverse=True)
        return cls(numbers, len(found))

    def within(self, rows: Positions) -> "Units":
        return self.of(self.codes[rows])

    def largest(self, values: NDArray[Any]) -> NDArray[Any]:
        """Of each unit's rows. Of flags, whether any is set."""
        found = np.empty(self.size, values.dtype)
        found[self.codes] = values
        np.maximum.at(found, self.codes, values)
        return found

    def every(self, flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return ~self.largest(~flags)


def as_units(units: Iterable[Hashable] | Units | None, size: int) -> Units | None:
    if units is None or isinstance(units, Units):
        return units
    return Units.of(label_codes(units, size, "units")[1])
