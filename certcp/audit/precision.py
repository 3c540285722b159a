"""Which floats a column was computed in, as far as its type or its digits show."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.exact.derived import Derived
from certcp.exact.numbers import Number, extended, nearest_float
from certcp.exact.scores import Precision, Scores, doubles

SAMPLE = 200
"""How many of a column's numbers are read to tell how it was computed and printed."""
SINGLE, DOUBLE = 2.0**-23, 2.0**-52


def with_precision(scores: Scores) -> Scores:
    """The same scores, with the precision of each column that they come from."""
    if isinstance(scores, Derived):
        return replace(scores, inputs=tuple(map(with_precision, scores.inputs)))
    return replace(scores, precision=_precision(scores.keys))


def is_narrow(numbers: Any) -> bool:
    """Whether an array or a NumPy scalar holds floats of fewer than 64 bits."""
    kind = getattr(numbers, "dtype", None)
    return isinstance(kind, np.dtype) and kind.kind == "f" and kind.itemsize < 8


@np.errstate(all="ignore")
def as_held(column: Scores) -> NDArray[Any]:
    """The column in the floats that it was computed in."""
    if is_narrow(column.keys):
        return column.keys
    return column.keys.astype(np.float32) if column.precision == "single" else doubles(column.keys)


def spacing(column: Scores) -> float:
    """The relative spacing of the floats that the column seems to have been computed in."""
    if is_narrow(column.keys):
        return float(np.finfo(column.keys.dtype).eps)
    return SINGLE if _precision(column.keys) == "single" else DOUBLE


def looks_single(number: Number) -> bool:
    """Whether a number is a float32, or one that was widened or printed.

    Any six digits are some float32's, so only more of them are a sign of one.
    """
    if is_narrow(number):
        return True
    nearest = nearest_float(exact := extended(number, "threshold"))
    if not 1e-38 < abs(nearest) < 1e38 or float(f"{nearest:.5e}") == nearest:
        return False
    single = np.float32(nearest)
    return float(single) == nearest or extended(single, "threshold") == exact


def is_printed_float(number: Number) -> bool:
    """Whether this is a float, or text that one gives when printed, or that gives one like 2/3."""
    if not isinstance(number, str) or "%" in number:
        return isinstance(number, float)
    if "/" in number:
        return True
    written, nearest = Decimal(number), float(number)
    return written in (Decimal(repr(nearest)), _rounded(nearest, written))


def _precision(keys: NDArray[Any]) -> Precision:
    if is_narrow(keys):
        return "single"
    sample = doubles(keys[:: len(keys) // SAMPLE + 1])
    sample = sample[(np.abs(sample) > 1e-38) & (np.abs(sample) < 1e38)]
    numbers = sample.tolist()
    if not all(map(_prints_as, sample.astype(np.float32), numbers)):
        return "double"
    # Short decimals and whole numbers fit a float32 by chance, so some must be neither.
    telling = any(x != float(f"{x:.7g}") and (x % 1 or abs(x) > 2**24) for x in numbers)
    return "single" if telling and keys.dtype.kind == "f" else "either"


def _prints_as(single: np.float32, number: float) -> bool:
    """Widened, in its shortest form, or rounded to as many digits as the number has."""
    if number in (float(single), float(np.format_float_scientific(single))):
        return True
    return _rounded(float(single), written := Decimal(repr(number))) == written


def _rounded(number: float, like: Decimal) -> Decimal:
    return Decimal(f"{number:.{max(len(like.as_tuple().digits), 1)}g}")
