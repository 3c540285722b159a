"""How a table is laid out, and the words of its headings."""

from collections.abc import Sequence
from dataclasses import dataclass

from certcp.errors import InputError, brief
from certcp.inputs.numbers import as_flag
from certcp.split.guarantees import TWO_SIDED
from certcp.split.wording import ROLE_OF, Wording
from certcp.tables.grid import Grid

Words = Sequence[str] | str


@dataclass(frozen=True)
class Style:
    table: Grid
    wording: Wording
    across: tuple[str, ...] | None
    """The axes across a pivot, outermost first. None for the long form."""
    caption: str | None = None
    label: str | None = None

    @classmethod
    def of(
        cls,
        table: Grid,
        pivot: bool,
        across: Words,
        words: Words,
        caption: str | None = None,
        label: str | None = None,
    ) -> "Style":
        wording, named = Wording.of(words), [across] if isinstance(across, str) else across
        axes, own = tuple(ROLE_OF.get(x, x) for x in named), [*table.levels, table.counted]
        if len(set(axes)) < len(axes) or not set(axes) <= set(own) - {"", "n"}:
            choices = ", ".join(wording.word(x) for x in own if x not in ("", "n"))
            raise InputError(
                f"across={brief(','.join(named))} must name some of {choices}, once each"
            )
        if set(axes) == set(own) - {""}:
            raise InputError("across names every axis; leave one to run down")
        if wording.order == "failures" and table.limit == TWO_SIDED:
            raise InputError("two limits have no count of failures; use the order")
        pivoted = as_flag(pivot, "pivot") or axes
        return cls(table, wording, (axes or table.across) if pivoted else None, caption, label)

    def heading(self, name: str) -> str:
        """Of an axis or an answer."""
        if name == "order" and self.table.limit == TWO_SIDED:
            return "order_each_side"
        if self.wording.alpha == "alpha" or name not in ("coverage", "coverage_reached"):
            return self.wording.word(name)
        return "mean_coverage" if name == "coverage" else f"{self.wording.alpha}_reached"

    @property
    def stub(self) -> list[str]:
        """The axes that run down."""
        table = self.table
        return [x for x in table.columns if x not in (*table.answers, *(self.across or ()))]
