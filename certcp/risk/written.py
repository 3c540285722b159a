"""Losses that a file writes with more digits than a float is sure to keep.

Proof: float-totals.
"""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from certcp.inputs.columns import Reals
from certcp.inputs.numbers import rational
from certcp.scores.columns import Scores

if TYPE_CHECKING:
    from polars import Series


class Written(NamedTuple):
    """Floats in rising order, and the text that each was read from.

    No two different numbers share a float, and the float 0 stands for 0. So the floats compare as
    the numbers do, and a text is looked at only for an exact total.
    """

    floats: Reals
    texts: "Series"

    @classmethod
    def of_columns(cls, columns: Sequence[Scores]) -> "Written | None":
        """None unless they are a file's text, and their floats tell all their numbers apart."""
        polars, cells = sys.modules.get("polars"), [getattr(x, "items", None) for x in columns]
        if polars is None or not all(isinstance(x, polars.Series) for x in cells):
            return None
        floats = np.concatenate([[0.0], *(x.keys for x in columns)])
        order = floats.argsort()
        floats, texts = floats[order], polars.concat([polars.Series(["0"]), *cells]).gather(order)
        are_tied = polars.Series(floats[1:] == floats[:-1]) & (texts[1:] != texts[:-1])
        pairs = polars.DataFrame({"a": texts[1:], "b": texts[:-1]}).filter(are_tied).unique()
        if any(rational(a, "a loss") != rational(b, "a loss") for a, b in pairs.iter_rows()):
            return None
        return cls(floats, texts) if np.isfinite(floats[[0, -1]]).all() else None

    def of(self, floats: Reals) -> list[str]:
        return list(self.texts[self.floats.searchsorted(floats)])
