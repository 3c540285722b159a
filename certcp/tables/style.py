"""How a table is laid out, and the words of its headings."""

from collections.abc import Sequence
from dataclasses import dataclass

from certcp.errors import InputError, brief
from certcp.inputs.numbers import as_flag
from certcp.split.guarantees import TWO_SIDED
from certcp.split.wording import ROLE_OF, Wording
from certcp.tables.grid import Grid

Words = Sequence[str] | str
_PRINTED = {
    "failures": "failures_allowed",
    "max_failures": "most_failures_allowed",
    "max_order": "greatest_order",
    "failure_upper": "chance_under_target",
}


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

    def printed(self, name: str) -> str:
        """The same for a person. `certcp verify` knows each of these headings."""
        if name == "n" and self.counts_failures:
            return "units_on_test"
        if name == "n" and self.table.counted != "n":
            return "sample_size"
        if name == "coverage" and self.wording.alpha == "reliability":
            return "mean_reliability"
        heading = self.heading(name)
        return _PRINTED.get(heading, heading)

    @property
    def counts_failures(self) -> bool:
        """Whether it is of tests that units pass or fail. Those show nothing on average."""
        table = self.table
        if table.assumption == "exchangeable" or table.answers[0].endswith(("rank", "_order")):
            return False
        if table.kind == "plan_table":
            return "good" in table.levels
        return self.wording.order == "failures" or "max_failures" in table.answers

    @property
    def stub(self) -> list[str]:
        """The axes that run down."""
        table = self.table
        return [x for x in table.columns if x not in (*table.answers, *(self.across or ()))]
