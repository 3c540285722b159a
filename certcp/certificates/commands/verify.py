"""``certcp verify``."""

import io
import re
from pathlib import Path

import click

from certcp import checker
from certcp.certificates.reviews import review
from certcp.cli.lookup_tables import TableOptions, table_options
from certcp.cli.options import report_options
from certcp.cli.printing import show, waiting
from certcp.errors import CertificateError, InputError
from certcp.files.reading import read_bytes, standing_for
from certcp.files.writing import writing
from certcp.reports.words import TO_DO

_LIMIT = re.compile(rb'"limit"\s*:\s*"(lower|two-sided)"')
_TABLE_KINDS = re.compile(rb'"kind"\s*:\s*"(rank|size|reach|plan)_table"')
_NO_OPTIONS = "a certificate states all that it claims; drop the options for tables"


@click.command("verify")
@click.argument("file")
@click.argument("data", required=False)
@table_options
@click.option("--coq", metavar="DIR", help="Write a folder in which make has Coq check the claim.")
@report_options
def command(
    file: str, data: str | None, table: TableOptions, coq: str | None, as_json: bool
) -> int:
    """Check a certificate, or a lookup table that anyone made.

    DATA is the file that a certificate's claim is about, if it has one. A table gives ranks, sizes,
    levels that are reached, or plans. Its levels are columns, headings like alpha=0.1 or 95%, or
    options.
    """
    piped = read_bytes(file) if file == "-" else None  # A pipe can be read only once.
    with writing([], [file, data]), standing_for(file, piped):
        if _is_certificate(file):
            if table.minimal or (table.is_described and data is None):
                raise InputError(_NO_OPTIONS)
            return _verify_certificate(file, data, table, as_json, coq)
        if coq is not None:
            raise InputError(f"--coq takes a certificate, and {file!r} is not one")
        if data is not None:
            raise InputError(f"{file!r} is not a certificate, so it takes no second file")
        with waiting("Checking the table"):
            check = table.check(file)
            answer = check.report()
        show(answer, as_json)
    return check.status


def _is_certificate(file: str) -> bool:
    """Whether the file is JSON, or is named so, and does not begin as a list of rows."""
    path = Path(file)
    if path.suffix.lower() == ".csv":
        return False
    if file != "-" and not path.exists():
        raise InputError(f"cannot read {file!r}: there is no such file; check the path")
    if file != "-" and not path.is_file():
        return True
    with io.BytesIO(read_bytes(file)) if file == "-" else path.open("rb") as stream:
        head = stream.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")
    if re.search(rb'"rows"\s*:|^\[\s*\{', head) and not re.search(rb'"(claim|format)"', head):
        return False
    return path.suffix.lower() == ".json" or head[:1] in (b"{", b"[")


def _is_plain(data: str) -> bool:
    """Whether the checker can read the table, and no other column could change its meaning."""
    if not Path(data).is_file():
        return data != "-"
    with Path(data).open(encoding="utf-8-sig", errors="replace") as stream:
        names = {name.strip('"') for name in stream.readline(4096).strip().split(",")}
    known = names & {"n", "alpha", "delta", "rank", "order"}
    others = names - known - ({"coverage", "failure_upper"} if "rank" in names else set())
    return len(known - {"delta"}) == 3 and "alpha" in known and not others


def _verify_certificate(
    file: str,
    data: str | None,
    table: TableOptions,
    as_json: bool,
    coq: str | None,
) -> int:
    more = []
    try:
        with waiting("Checking the certificate"):
            text = read_bytes(file) if file == "-" else checker.read(file)
            limit = found[1].decode() if (found := _LIMIT.search(text)) else None
            is_laid_out = table.is_described or limit
            if data and _TABLE_KINDS.search(text) and (is_laid_out or not _is_plain(data)):
                claim, words = table.check_against(text, data, limit)
                more += [("The table", line) for line in words if line.startswith("certcp read")]
            elif table.is_described:
                raise InputError(_NO_OPTIONS)
            else:
                claim, words = checker.check(text, None if data is None else checker.read(data))
    except checker.FalseClaim as error:
        claim, words = None, [f"The claim is false: {error}.", checker.IF_FALSE]
    except checker.Rejected as error:
        raise CertificateError(f"{file} is not checked: {error}") from None
    if coq is not None:
        from certcp.certificates.coq.folder import write_folder

        step, *rest = write_folder(coq, text, *([] if data is None else [checker.read(data)]))
        words += [step, *rest]
        more.append((TO_DO, step))
    answer = review(claim, words, more)
    show(answer, as_json)
    return int(answer.fields["verdict"].status)
