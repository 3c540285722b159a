"""Data sets on which to probe full-conformal code for the mean or for ridge."""

# ruff: noqa: RUF009

import random
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from certcp.errors import InputError
from certcp.full import PFunction, Ridge, mean_p_function
from certcp.full.ridge import as_penalty
from certcp.inputs.numbers import rational
from certcp.testing.options import DataOptions, flag, option

LARGEST = 40
_KINDS = ((9999, 1000, 1), (4, 10, 1), (9999, 1000, 20), (3, 1, 5), (10**10, 10**9, 1))
"""Numbers are whole up to the first entry, over the second. The third multiplies the test point."""


@dataclass(frozen=True, kw_only=True)
class ModelOptions(DataOptions):
    penalty: Fraction | None = option(
        None, as_penalty, "The model is ridge with this penalty, and X, y, x stand in place of y."
    )
    intercept: bool = flag("The ridge has an intercept, which is not penalised.")
    signed: bool = flag("Signed residuals are tested on each side at alpha / 2.")


class Case(NamedTuple):
    """Data for the code under test, and the right answers on it."""

    arguments: dict[str, Any]
    function: PFunction
    residuals: list[Fraction]
    """Of the model fitted without the test point."""
    precise: bool
    """Whether the numbers have many digits, and y runs into the thousands."""


def cases(options: ModelOptions) -> Iterator[Case]:
    """At each size: decimals that seldom tie, tenths that often do, far points, long digits."""
    generator, sizes = random.Random(0), options.sizes(LARGEST)

    def decimals(size: int, most: int, scale: int) -> Any:
        return np.array([generator.randint(-most, most) / scale for _ in range(size)])

    for n in dict.fromkeys(n for n in (*sizes[:10], 14, 19, 39, *sizes[-1:]) if n and n in sizes):
        for most, scale, far in _KINDS:
            precise = scale > 1000
            if precise and n == 1:  # Two residuals from their mean tie, and no float would see it.
                continue
            y = decimals(n, most * (500 if precise else 1), scale)
            X = decimals(2 * n, most, scale).reshape(n, 2)
            x = X[0] if scale == 10 else (far * decimals(2, most, scale)).round(3)
            if options.penalty is None:
                function = mean_p_function(y, signed=options.signed)
                arguments, fitted = {"y": y}, [function.prediction] * n
            else:
                try:
                    model = Ridge(X, y, options.penalty, options.intercept, signed=options.signed)
                except InputError:  # A singular design has no right answer.
                    continue
                arguments, function = {"X": X, "y": y, "x": x}, model.p_function(x)
                fitted = [row.prediction for row in model.p_functions(X)]
            misses = [rational(a, "y") - b for a, b in zip(y, fitted, strict=True)]
            yield Case(arguments, function, misses, precise)
