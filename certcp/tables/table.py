"""`Table`: a grid of exact answers that converts to data frames."""

from typing import TYPE_CHECKING

from certcp.tables.grid import Grid

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Table(Grid):
    """What `rank_table` and `size_table` return. ``table[name]`` is a column."""

    def to_polars(self, *, pivot: bool = False) -> "pl.DataFrame":
        """The table as a Polars frame: long, or laid out like a printed table."""
        import polars as pl

        from certcp.tables.frames import frames

        return pl.concat(frames(self, pivot=pivot, as_text=False))

    def to_pandas(self, *, pivot: bool = False) -> "pd.DataFrame":
        """The table as a pandas frame: long, or laid out like a printed table."""
        import pandas as pd

        frame = self.to_polars(pivot=pivot)
        return pd.DataFrame({x.name: x.to_numpy(writable=True) for x in frame}, copy=False)
