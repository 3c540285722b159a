"""One self-contained HTML page: no scripts, and nothing fetched. Users' text is escaped."""

import base64
import io
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from certcp.audit.holdout import Holdout
from certcp.audit.online import OnlineAudit
from certcp.audit.results import Audit, GroupAudit, Result
from certcp.extras import require
from certcp.reports import plots
from certcp.reports.answers import Answer
from certcp.reports.audits import describe
from certcp.reports.online_plots import online_pictures
from certcp.reports.questions import Question

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MODULES = ("jinja2", "matplotlib")


class Section(NamedTuple):
    title: str | None
    answer: Answer
    pictures: Sequence["Axes"]


def section(result: Result, question: Question | None = None, title: str | None = None) -> Section:
    require("report", *_MODULES)
    pictures = []
    if isinstance(result, Audit):
        pictures = [plots.plot_scores(result), plots.plot_coverage(result)]
    elif isinstance(result, GroupAudit | Holdout):
        pictures = [plots.plot_groups(result)]
    elif isinstance(result, OnlineAudit):
        pictures = online_pictures(result)
    return Section(title, describe(result, question), pictures)


def page(sections: Sequence[Section], title: str, template: str = "page.html") -> str:
    require("report", *_MODULES)
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("certcp.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(
        sections=sections,
        title=title,
        colours=plots.COLOURS,
        address=_address,
        version=version("certcp"),
    )


def notebook_html(result: Result) -> str | None:
    """The report's body, or None without the extra, so that a notebook falls back on text."""
    return page([section(result)], "", "body.html") if all(map(find_spec, _MODULES)) else None


def _address(ax: "Axes") -> str:
    """The picture as a data address. The same picture gives the same bytes."""
    from matplotlib import rc_context

    figure, stream = ax.get_figure(root=True), io.BytesIO()
    assert figure is not None
    with rc_context({"svg.hashsalt": "certcp", "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text, in its own fonts.
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(stream.getvalue()).decode()}"
