"""``certcp verify``."""

import re
from dataclasses import asdict
from pathlib import Path

import click

from certcp import checker
from certcp.cli.file_options import reading_options
from certcp.cli.options import json_option, level_options, read_alpha
from certcp.cli.printing import json_text, waiting
from certcp.errors import CertificateError, InputError
from certcp.files.reading import Reading


@click.command("verify")
@click.argument("file")
@click.argument("data", required=False)
@level_options
@click.option("--order", metavar="COUNT", help="The order of a table of sizes. [default: 1]")
@click.option("--minimal", is_flag=True, help="Fail a table that is safe but not minimal, too.")
@reading_options
@json_option
def command(
    file: str,
    data: str | None,
    alpha: str | None,
    coverage: str | None,
    delta: str | None,
    order: str | None,
    minimal: bool,
    reading: Reading,
    as_json: bool,
) -> int:
    """Check a certificate, or a lookup table that anyone made.

    DATA is the file that a certificate's claim is about, if it has one. A table has the columns
    n and rank, or order and n, and its levels are columns, headings like alpha=0.1, or options.
    """
    if _is_certificate(file):
        if reading != Reading() or any(x is not None for x in (alpha, coverage, delta, order)):
            raise InputError("a certificate states all that it claims; drop the options for tables")
        return _verify_certificate([file] if data is None else [file, data], as_json)
    if data is not None:
        raise InputError(f"{file!r} is not a certificate, so it takes no second file")
    from certcp.files.lookup_tables import verify_table
    from certcp.reports.table_checks import table_check_lines, table_check_record

    level = None if alpha is coverage is None else read_alpha(alpha, coverage)
    with waiting("Checking the table"):
        check = verify_table(file, level, delta, order=order, **asdict(reading))
        holds = check.verdict == "valid" if minimal else not check.unsafe
    if as_json:
        click.echo(json_text(table_check_record(check)))
    else:
        click.echo("\n".join(table_check_lines(check)))
    return 0 if holds else 1


def _is_certificate(file: str) -> bool:
    """Whether the file is JSON, or is named so, and does not begin as a list of rows."""
    path = Path(file)
    if file == "-" or path.suffix.lower() == ".csv":
        return False
    if not path.is_file():
        return True
    with path.open("rb") as stream:
        head = stream.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")
    if re.search(rb'"rows"\s*:|^\[\s*\{', head) and not re.search(rb'"(claim|format)"', head):
        return False
    return path.suffix.lower() == ".json" or head[:1] in b"{["


def _verify_certificate(paths: list[str], as_json: bool) -> int:
    try:
        with waiting("Checking the certificate"):
            claim, words = checker.check(*map(checker.read, paths))
    except checker.FalseClaim as error:
        claim, words = None, [f"The claim is false: {error}."]
    except checker.Rejected as error:
        raise CertificateError(f"{paths[0]} is not checked: {error}") from None
    record = {"verdict": "valid" if claim else "invalid", "claim": claim, "words": words}
    click.echo(json_text(record) if as_json else "\n".join(words))
    return 0 if claim else 1
