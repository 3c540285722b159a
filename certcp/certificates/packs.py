"""A pack: one folder with all that a reviewer needs. It knows no particular guarantee."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence

from certcp.certificates.assembly import checker_source
from certcp.certificates.documents import Certificate, to_bytes
from certcp.errors import InputError, brief
from certcp.files.reading import read_bytes, source_name
from certcp.output import FilePath, write_folder
from certcp.reports.pages import Section, page_bytes
from certcp.reports.provenance import Provenance
from certcp.results import Result

Certified = Certificate | tuple[Certificate, bytes]

_SUMS = (
    "python -I -S -c \"import hashlib, sys; bad = [x[66:-1] for x in open('SHA256SUMS') if "
    "hashlib.sha256(open(x[66:-1], 'rb').read()).hexdigest() != x[:64]]; "
    "print('Changed:', bad); sys.exit(len(bad) > 0)\""
)


def write_pack(
    result: Result,
    directory: FilePath,
    certificate: Certified | None,
    *,
    title: str | None = None,
    notes: str | Sequence[str] = (),
    sources: FilePath | Iterable[FilePath] = (),
) -> None:
    """Write a new folder, whole or not at all: the report, its certificate and a checker for it.

    `certificate` is the result's own, as `certify_audit` returns it, or None if it has none. The
    report gives the SHA-256 of each file in `sources`, and shows the `title` and the `notes`.
    """
    if not isinstance(result, Result):
        raise InputError(f"{brief(result)} is not a result; pass what an audit or a run returned")
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    digests = {source_name(path): hashlib.sha256(read_bytes(path)).hexdigest() for path in paths}
    about = Provenance(notes=[notes] if isinstance(notes, str) else notes, sources=digests)
    section = Section(None, result.answer(), result.pictures())
    write_folder(directory, pack_files(section, title or result.title, about, certificate))


def pack_files(
    section: Section, title: str, about: Provenance, certificate: Certified | None
) -> dict[str, bytes]:
    """Each file of the pack, by name."""
    claim, data = certificate if isinstance(certificate, tuple) else (certificate, None)
    record = section.answer.record | {"provenance": {"title": title, **about.record()}}
    files = {
        "report.html": page_bytes([section], title, about),
        "report.json": f"{json.dumps(record, indent=2)}\n".encode(),
    }
    steps = ["This result has no certificate, so only the report speaks for it."]
    if claim is not None:
        if not isinstance(claim, dict):
            raise InputError(f"{brief(claim)} is no certificate; pass the result's own, or None")
        files["certificate.json"] = to_bytes(claim)
        files |= {} if data is None else {"data.csv": data}
        files["checker.py"] = checker_source(claim["claim"]["kind"]).encode()
        steps = [
            "Work the verdict out again with: python -I -S checker.py certificate.json"
            + " data.csv" * (data is not None),
            "Its status is 0 if the claim is true and is a pass, 4 if it is true and is no pass, "
            "1 if it is false, and 2 if it was not checked.",
            "Compare what it prints with the report. checker.py is meant to be read: it trusts "
            "nothing that certcp computed.",
        ]
    lines = [
        "Open report.html. The steps below run in this folder, with Python 3.11 or later alone.",
        f"Check that no file has changed, which prints Changed: [], with: {_SUMS}",
        *steps,
    ]
    files["README.txt"] = "".join(f"{n}. {line}\n" for n, line in enumerate(lines, 1)).encode()
    sums = (f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files.items())
    return files | {"SHA256SUMS": "".join(sums).encode()}
