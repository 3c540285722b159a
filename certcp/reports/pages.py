"""One self-contained HTML page: no scripts, and nothing fetched. Users' text is escaped."""

import base64
import io
import threading
import warnings
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from certcp.extras import require
from certcp.output import FilePath, write_bytes
from certcp.reports.answers import Answer
from certcp.reports.plots import Axes, colour_of
from certcp.reports.provenance import Provenance

_MODULES = ("jinja2", "matplotlib")
_MOST_ROWS = 10_000
_SVG: Any = {"svg.hashsalt": "certcp", "svg.fonttype": "none"}
_DRAWING = threading.Lock()
"""Matplotlib's settings are global, so two threads that each set and restore them would mix."""


class Section(NamedTuple):
    title: str | None
    answer: Answer
    pictures: Sequence[Axes]


def page(
    sections: Sequence[Section],
    title: str,
    template: str = "page.html",
    about: Provenance | None = None,
) -> str:
    require("report", *_MODULES)
    from importlib.metadata import version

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
        about=about,
        most_rows=_MOST_ROWS,
        colour=colour_of,
        address=_address,
        version=version("certcp"),
    )


def page_bytes(sections: Sequence[Section], title: str, about: Provenance | None = None) -> bytes:
    return page(sections, title, about=about).encode(errors="backslashreplace")


def write_page(
    sections: Sequence[Section], path: FilePath, title: str, about: Provenance | None = None
) -> None:
    write_bytes(path, page_bytes(sections, title, about))


def notebook_html(sections: Callable[[], Sequence[Section]]) -> str | None:
    """The report's body, or None without the extra, so that a notebook falls back on text."""
    return page(sections(), "", "body.html") if all(map(find_spec, _MODULES)) else None


def _address(ax: Axes) -> str:
    """The picture as a data address. The same picture gives the same bytes."""
    from matplotlib import rc_context

    figure, stream = ax.get_figure(root=True), io.BytesIO()
    assert figure is not None
    with _DRAWING, rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text, in its own fonts.
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(stream.getvalue()).decode()}"
