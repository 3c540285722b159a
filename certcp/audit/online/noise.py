"""How far float arithmetic, or printing, may have moved the numbers of a logged column.

These only grade a departure. Whether there is one is decided exactly.
"""

from decimal import Decimal
from fractions import Fraction

import numpy as np

from certcp.audit.rounding import SAMPLE, score_rounding
from certcp.exact.scores import Scores

SINGLE, DOUBLE = 2.0**-23, 2.0**-52


def spacing(column: Scores) -> float:
    """The relative spacing of the floats that the column seems to have been computed in."""
    keys = column.keys[:: len(column) // SAMPLE + 1]
    if keys.dtype.kind == "f" and keys.dtype.itemsize < 8:
        return float(np.finfo(keys.dtype).eps)
    keys = keys[(np.abs(keys) > 1e-38) & (np.abs(keys) < 1e38)]
    pairs = list(zip(keys.tolist(), keys.astype(np.float32), strict=True))
    fits = all(_prints_as(y, x) for x, y in pairs)
    # Short decimals and whole numbers fit a float32 by chance, so some must be neither.
    telling = any(x != float(f"{x:.7g}") and (x % 1 or abs(x) > 2**24) for x, _ in pairs)
    return SINGLE if fits and telling else DOUBLE


def _prints_as(single: np.float32, number: float) -> bool:
    """In its shortest form, or rounded to as many digits as the number has."""
    digits = len(Decimal(repr(number)).as_tuple().digits)
    texts = np.format_float_scientific(single), f"{float(single):.{digits}g}"
    return number in (float(single), *map(float, texts))


def printing(column: Scores) -> float:
    """Half a unit in the last place that the column prints for its largest finite number."""
    sizes = np.abs(column.floats()[0])
    return float(score_rounding(column, Fraction(sizes[np.isfinite(sizes)].max(initial=0))))
