"""Write a result's report as an HTML page."""

from collections.abc import Sequence

from certcp.audit.results import Result
from certcp.files.output import FilePath, write_bytes
from certcp.reports.pages import Section, page, section

TITLE = "Conformal calibration audit"


def write_report(result: Result, path: FilePath, *, title: str = TITLE) -> None:
    """Write one self-contained page; an existing file stays whole if anything fails."""
    write_page([section(result)], path, title)


def write_page(sections: Sequence[Section], path: FilePath, title: str = TITLE) -> None:
    write_bytes(path, page(sections, title).encode(errors="backslashreplace"))
