"""Rows that are one case together, as options."""

from dataclasses import dataclass

import numpy as np

from certcp.errors import InputError
from certcp.files.filters import Condition, selected
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Mask
from certcp.inputs.options import option
from certcp.inputs.units import ALL, ANY, COVERS, MEAN

__all__ = ["ALL", "ANY", "COVERS", "MEAN", "UnitOptions"]


@dataclass(frozen=True)
class UnitOptions:
    unit: str | None = option("Rows that share a value, such as a patient, are one case.", "COL")
    cover: str | None = option(
        "What a unit must have covered: all its rows, any, or their mean. [default: all]",
        choices=COVERS,
    )
    among: str | None = option("Only these rows of a unit count; every unit stays.", "COL=VALUE")
    section = "Rows"

    def __post_init__(self) -> None:
        if self.among is not None and self.unit is None:
            raise InputError("--among picks rows within units; name their column with --unit")

    @property
    def columns(self) -> list[str]:
        """Those that these options name."""
        among = None if self.among is None else Condition.read(self.among).column
        return [name for name in (self.unit, among) if name is not None]

    def roles(self, sheet: Sheet) -> dict[str, str]:
        """Those columns by their options, as the sheet spells them."""
        return dict(zip(("unit", "among"), map(sheet.spelt, self.columns), strict=False))

    def counted(self, sheet: Sheet) -> Mask:
        """The rows that ``--among`` picks: without it, all."""
        if self.among is None:
            return np.ones(len(sheet), bool)
        filled = sheet.where(~sheet.lines.is_in(list(sheet.placeholders)))
        kept = selected(filled, [Condition.read(self.among)])
        return sheet.rows_in(kept).to_numpy()

    def words(self, sheet: Sheet, cover: str) -> str:
        """For the question."""
        assert self.unit is not None
        rows = "rows" if self.among is None else f"rows where {Condition.read(self.among)}"
        event = {ALL: "all its", ANY: "any of its", MEAN: "the share of its"}[cover]
        return f", with a unit for each {sheet.spelt(self.unit)}, judged by {event} {rows}"
