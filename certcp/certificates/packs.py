"""A pack: one folder with all that a reviewer needs. It knows no particular guarantee."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Sequence
from typing import Protocol, runtime_checkable

from certcp.certificates.assembly import checker_source
from certcp.certificates.documents import Certificate, to_bytes
from certcp.certificates.scope import scope_of
from certcp.errors import InputError
from certcp.files.reading import read_bytes, source_name
from certcp.output import FilePath, write_folder
from certcp.reports.answers import Answer, Record
from certcp.reports.pages import Section, page_bytes
from certcp.reports.provenance import Provenance
from certcp.reports.words import printable
from certcp.results import Certified, Result, as_result

_NOT_JUDGED = "Nothing that is deployed was judged: this is a recommendation."
_SUMS = (
    "python -I -S -c \"import hashlib, sys; bad = [x[66:-1] for x in open('SHA256SUMS') if "
    "hashlib.sha256(open(x[66:-1], 'rb').read()).hexdigest() != x[:64]]; "
    "print('Changed:', bad); sys.exit(len(bad) > 0)\""
)
_STEPS = (
    "Open report.html. The steps below run in this folder, with Python 3.11 or later alone.",
    f"Check that no file has changed, which prints Changed: [], with: {_SUMS}",
)
_CHECKER_STEPS = (
    "Run each command below, and compare what it prints with the report. Its status is 0 if the "
    "claim is true and is a pass, 4 if it is true and is no pass, 1 if it is false, and 2 if it "
    "was not checked. A certificate speaks only for the arithmetic. The report alone speaks for "
    "the premises, for what production issued and for a team's limits, so it can fail though "
    "every certificate passes.",
    "checker.py came with the pack, so whoever made the pack could have altered it. Get certcp "
    "{version} yourself: the SHA-256 of this checker.py must be in that release's file DIGESTS. Or "
    "run the release's own certcp/checker.py, or any later one, in its place. For a check by Coq, "
    "write the folder with your own copy, by certcp verify --coq; DIGESTS lists its library too.",
)


@runtime_checkable
class HasParts(Protocol):
    def findings(self) -> list[str]:
        """A line for each part that the headline does not speak for."""

    def certified_parts(self) -> Iterable[tuple[str, str, Result, Record]]:
        """Each with its name for files, its name for a reader, and its report's record."""


def write_pack(
    result: Result,
    directory: FilePath,
    certificate: Certified | None = None,
    *,
    title: str | None = None,
    notes: str | Sequence[str] = (),
    sources: FilePath | Iterable[FilePath] = (),
) -> None:
    """Write a new folder, whole or not at all: the report, its certificate and a checker for it.

    Parameters
    ----------
    result
        What an audit, a test or a run returned.
    directory
        A new or empty folder.
    certificate
        Not needed, since the result makes its own. Any other is refused.
    title, notes
        The report's heading, and paragraphs of your own for its reader.
    sources
        Files whose SHA-256 the report gives.

    Examples
    --------
    >>> certcp.write_pack(certcp.audit_threshold(range(1, 100), 90, alpha=0.1), "pack")
    """
    own = as_result(result).certificate()
    if certificate is not None and certificate != own:
        raise InputError("this is not the result's own certificate; leave it out")
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    digests = {source_name(path): hashlib.sha256(read_bytes(path)).hexdigest() for path in paths}
    about = Provenance(notes=[notes] if isinstance(notes, str) else notes, sources=digests)
    write_folder(directory, pack_files(result, title or result.title, about, own))


def pack_files(
    result: Result, title: str, about: Provenance, certificate: Certified | None = None
) -> dict[str, bytes]:
    """Each file of the pack, by name. A file of deployments has a certificate for each part."""
    sections, record = result.sections(), result.report().record
    if result.verdict is None:
        answer = sections[0].answer
        answer = answer._replace(headline=f"{answer.headline} {_NOT_JUDGED}")
        sections[0] = sections[0]._replace(answer=answer)
    opening, checks, kind = [sections[0].answer.headline], [], None
    files: dict[str, bytes] = {}
    if isinstance(result, HasParts):
        opening += result.findings()
        for stem, words, part, its_record in result.certified_parts():
            own, scope = _certified(part.certificate(), its_record, stem, stem)
            checks.append(_paragraph(f"{words}: {part.verdict or 'not judged'}", own, scope))
            files |= own
    else:
        files, scope = _certified(certificate, record, "certificate", "data")
        checks.append(_paragraph("The report's verdict", files, scope))
        if certificate is not None:
            sections.append(Section("What the checker confirms", scope, []))
            record["checker"], kind = scope.fields, _claim_and_data(certificate)[0]["claim"]["kind"]
    version = about.record()["version"]
    steps = [*_STEPS, *(x.format(version=version) for x in _CHECKER_STEPS if files)]
    if files:
        files["checker.py"] = checker_source(kind).encode()
    numbered = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    paragraphs = [*map(printable, opening), f"To check this folder:\n{numbered}", *checks]
    record["provenance"] = {"title": title, **about.record()}
    files |= {
        "report.html": page_bytes(sections, title, about),
        "report.json": f"{json.dumps(record, indent=2)}\n".encode(),
        "README.txt": ("\n\n".join(paragraphs) + "\n").encode(),
    }
    sums = (f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files.items())
    return files | {"SHA256SUMS": "".join(sums).encode()}


def _claim_and_data(certificate: Certified) -> tuple[Certificate, bytes | None]:
    return certificate if isinstance(certificate, tuple) else (certificate, None)


def _certified(
    certificate: Certified | None, record: Record, stem: str, data_stem: str
) -> tuple[dict[str, bytes], Answer]:
    """The files of a certificate, and what its checker confirms of a report's record."""
    if certificate is None:
        return {}, scope_of(None, record)
    claim, data = _claim_and_data(certificate)
    files = {f"{stem}.json": to_bytes(claim)} | ({} if data is None else {f"{data_stem}.csv": data})
    return files, scope_of(claim, record)


def _paragraph(heading: str, files: Collection[str], scope: Answer) -> str:
    lines = [f"{label}: {text}." for label, text in scope.facts] or [scope.headline]
    if files:
        lines.insert(0, f"Work it out again with: python -I -S checker.py {' '.join(files)}")
    return "\n    ".join(map(printable, [heading, *lines]))
