"""How large the predictions are. These figures are worked out in floats, and decide nothing."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from certcp.reports.answers import Answer, Record
from certcp.reports.plots import INK, LARGEST, Axes, new_axes


@dataclass(frozen=True, eq=False)
class Sizes:
    """The size of each row's set, or the width of its interval, which is negative if empty."""

    kind: Literal["set size", "width"]
    values: NDArray[Any]
    remark: str = ""

    @classmethod
    @np.errstate(all="ignore")
    def between(cls, lower: NDArray[Any], upper: NDArray[Any]) -> "Sizes":
        widths = upper.astype(float) - lower.astype(float)
        return cls("width", np.where(np.isnan(widths), -1, widths))

    def take(self, rows: Any) -> "Sizes":
        return Sizes(self.kind, self.values[rows], self.remark)

    @property
    def mean(self) -> str:
        with np.errstate(all="ignore"):
            return f"{np.maximum(self.values, 0).mean():.6g}" if len(self.values) else ""

    @np.errstate(all="ignore")
    def record(self) -> Record:
        sizes = np.maximum(self.values, 0)
        return {
            "kind": self.kind,
            "mean": self.mean,
            "median": f"{np.median(sizes):.6g}",
            "largest": f"{sizes.max():.6g}",
            "empty": int(np.count_nonzero(self.values < (self.kind == "set size"))),
            "rows": len(sizes),
        }

    def picture(self) -> Axes:
        ax, sizes = new_axes(), np.maximum(self.values, 0)
        shown = sizes[sizes < LARGEST]
        if self.kind == "set size":
            ax.bar(*np.unique(shown, return_counts=True), color=INK)
            ax.locator_params(integer=True, min_n_ticks=1)
        else:
            ax.hist(shown, 30, range=(0, 1.05 * shown.max(initial=0) or 1), color=INK)
        infinite = f" ({len(sizes) - len(shown)} are infinite)" if len(shown) < len(sizes) else ""
        ax.set(title=f"{self.kind.capitalize()}s{infinite}", xlabel=self.kind, ylabel="cases")
        return ax


def with_sizes(answer: Answer, sizes: Sizes | None, after: str) -> Answer:
    """The answer, with the sizes below the fact of this label."""
    if sizes is None or not len(sizes.values):
        return answer
    record = sizes.record()
    mean, largest = (f"{float(record[x]):,.5g}" for x in ("mean", "largest"))
    words = (
        f"{mean} for every case" if mean == largest else f"{mean} on average, and at most {largest}"
    )
    if record["empty"]:
        words += f"; {record['empty']:,} of {record['rows']:,} are empty"
    place = 1 + [label for label, _ in answer.facts].index(after)
    fact = sizes.kind.capitalize(), f"{words}{sizes.remark}."
    facts = [*answer.facts[:place], fact, *answer.facts[place:]]
    return answer._replace(facts=facts, fields=answer.fields | {"sizes": record})
