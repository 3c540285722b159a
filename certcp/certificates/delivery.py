"""The files that a command's verdict goes to: its page, its certificate and its pack."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from certcp.cli.calling import RESULTS
from certcp.cli.concluding import provenance, status_of
from certcp.cli.printing import show, waiting
from certcp.errors import InputError
from certcp.output import refuse_occupied, scores_beside, write_folder
from certcp.reports.answers import Answer
from certcp.reports.pages import Section, write_page
from certcp.results import Result, asked_as
from certcp.verdicts import INCONCLUSIVE


@dataclass(frozen=True)
class Delivery:
    """Use it as ``with writing(delivery.paths(), inputs): return delivery.conclude(...)``."""

    html: str | None = None
    certificate: str | None = None
    pack: str | None = None
    title: str | None = None
    note: Sequence[str] = ()

    def paths(self) -> list[str | None]:
        """Those that will be written. What cannot be is refused now, before any work is done."""
        if (self.title is not None or self.note) and self.html is self.pack is None:
            raise InputError("--title and --note go into a report; give --html or --pack too")
        if self.pack is not None:
            refuse_occupied(self.pack)
        data = self.certificate and scores_beside(self.certificate)
        return [self.html, self.certificate, data, self.pack]

    def conclude(
        self, result: Result, answer: Answer, issue: Callable[[], Any], as_json: bool
    ) -> int:
        """Write the files and print the answer. Returns the command's status."""
        self.write(result, answer, issue)
        if (results := RESULTS.get()) is None:
            show(answer, as_json)
        else:
            results.append(asked_as(result, answer))
        return status_of(result)

    def write(self, result: Result, answer: Answer, issue: Callable[[], Any]) -> None:
        """`answer` is the result's own, with its question. `issue` makes its certificate.

        An inconclusive result claims nothing, so its pack has none.
        """
        certificate, title = None, result.title if self.title is None else self.title
        if self.certificate is not None or (self.pack and result.verdict != INCONCLUSIVE):
            with waiting("Making and checking the certificate"):
                certificate = issue()
        if self.certificate is not None and certificate is not None:
            from certcp.certificates.writer import write_certificate

            write_certificate(certificate, self.certificate)
        if self.html is self.pack is None:
            return
        section, about = Section(None, answer, result.pictures()), provenance(self.note)
        if self.html is not None:
            write_page([section], self.html, title, about)
        if self.pack is not None:
            from certcp.certificates.packs import pack_files

            write_folder(self.pack, pack_files(section, title, about, certificate))
