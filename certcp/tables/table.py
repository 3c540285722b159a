"""`Table`: a grid of exact answers that converts to data frames."""

from typing import TYPE_CHECKING

from certcp.tables.grid import Grid
from certcp.tables.style import Style, Words

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Table(Grid):
    """What `rank_table` and the other table functions return. ``table[name]`` is a column."""

    def to_polars(
        self, *, pivot: bool = False, across: Words = (), words: Words = ()
    ) -> "pl.DataFrame":
        """The table as a Polars frame. The options are those of `write_table`."""
        import polars as pl

        from certcp.tables.frames import NUMBERS, frames

        return pl.concat(frames(Style.of(self, pivot, across, words), NUMBERS))

    def to_pandas(
        self, *, pivot: bool = False, across: Words = (), words: Words = ()
    ) -> "pd.DataFrame":
        """The table as a pandas frame. The options are those of `write_table`."""
        import pandas as pd

        frame = self.to_polars(pivot=pivot, across=across, words=words)
        return pd.DataFrame({x.name: x.to_numpy(writable=True) for x in frame}, copy=False)
