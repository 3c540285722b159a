"""What all pictures share. They are drawn in floats, and decide nothing."""

from typing import TYPE_CHECKING, Any

from certcp.extras import require
from certcp.reports.words import ROWS_SHOWN, printable
from certcp.verdicts import CONSERVATIVE, HOLDS, UNDECIDED, Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:
    Axes = Any  # Matplotlib loads only when a picture is drawn.

INK, REQUIRED, TARGET = "#30343b", "#0b6bb5", "#777d87"
LARGEST = 1e300
"""Matplotlib overflows on an axis that reaches further."""


def colour_of(verdict: Verdict | None, otherwise: str = REQUIRED) -> str:
    if verdict is None:
        return otherwise
    if verdict.status == HOLDS:
        return "#6d4c9f" if verdict == CONSERVATIVE else "#17794a"
    return "#b26a00" if verdict.status == UNDECIDED else "#c0322b"


def new_axes(ax: Axes | None = None, height: float = 3.2) -> Axes:
    """The caller's axes, or new ones on a figure that pyplot does not hold."""
    if ax is None:
        require("report", "matplotlib")
        from matplotlib.figure import Figure

        ax = Figure((5.6, height), layout="constrained").subplots()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def label_groups(ax: Axes, names: list[str], groups: int, title: str, axis: str) -> None:
    """Finish a picture with a row for each name, of which the first is at the top."""
    shown = map(printable, names)
    labels = [name if len(name) <= 32 else f"{name[:17]}...{name[-12:]}" for name in shown]
    ax.set_yticks(range(len(names)), labels, parse_math=False)
    if groups > ROWS_SHOWN:
        title = f"The {ROWS_SHOWN} worst of {groups:,} groups"
    ax.set(title=title, xlabel=axis, ylim=(len(names) - 0.4, -0.6))
    ax.grid(axis="y", color="#e6e8eb")
    legend_below(ax, columns=3)


def in_percent(axis: Any) -> None:
    """Label an axis of shares."""
    axis.set_major_formatter(lambda share, _: f"{100 * share:.10g}%")


def legend_below(ax: Axes, columns: int = 1) -> None:
    """Below the axes, where it hides no data."""
    if ax.get_legend_handles_labels()[0]:
        from matplotlib.transforms import offset_copy

        below = offset_copy(ax.transAxes, ax.get_figure(root=True), y=-32, units="points")
        ax.legend(
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=below,
            frameon=False,
            ncols=columns,
            fontsize="small",
        )
