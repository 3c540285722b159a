"""``certcp verify``."""

import re
from collections.abc import Sequence
from pathlib import Path

import click

from certcp import checker
from certcp.cli.file_options import reading_options
from certcp.cli.options import json_option, level_options, read_alpha
from certcp.cli.printing import json_text, show, waiting, writing
from certcp.errors import CertificateError, InputError, brief
from certcp.files.reading import Reading
from certcp.verdicts import CERTIFIED_FAILURE, INVALID, VALID, Verdict

_DOES_NOT_PASS = Verdict("does not pass", CERTIFIED_FAILURE)


@click.command("verify")
@click.argument("file")
@click.argument("data", required=False)
@level_options
@click.option("--order", metavar="COUNT", help="The order of a table of sizes. [default: 1]")
@click.option("--minimal", is_flag=True, help="Fail a table that is safe but not minimal, too.")
@click.option(
    "--column",
    metavar="ROLE=NAME",
    multiple=True,
    help="Which column is n, rank, order, failures, alpha, coverage, delta or confidence.",
)
@click.option("--ignore", metavar="COL", multiple=True, help="Set a column of the table aside.")
@click.option("--coq", metavar="DIR", help="Write a folder in which make has Coq check the claim.")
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
    column: Sequence[str],
    ignore: Sequence[str],
    coq: str | None,
    reading: Reading,
    as_json: bool,
) -> int:
    """Check a certificate, or a lookup table that anyone made.

    DATA is the file that a certificate's claim is about, if it has one. A table has the columns
    n and rank, or order and n, and its levels are columns, headings like alpha=0.1, or options.
    """
    with writing([], [file, data]):
        if _is_certificate(file):
            texts = alpha, coverage, delta, order
            if reading != Reading() or minimal or column or ignore or set(texts) != {None}:
                raise InputError(
                    "a certificate states all that it claims; drop the options for tables"
                )
            return _verify_certificate([file] if data is None else [file, data], as_json, coq)
        if coq is not None:
            raise InputError(f"--coq takes a certificate, and {file!r} is not one")
        if data is not None:
            raise InputError(f"{file!r} is not a certificate, so it takes no second file")
        from certcp.cli.cases import question_of
        from certcp.reports.questions import restated
        from certcp.tables.audit.reading import check_table, read_table

        level = None if alpha is coverage is None else read_alpha(alpha, coverage)
        with waiting("Checking the table"):
            sheet = read_table(file, roles := _roles(column), reading)
            check = check_table(sheet, level, delta, order, roles, ignore, minimal)
            words = ", ".join(f"{role} in {sheet.choices(x)}" for role, x in check.roles.items())
            answer = restated(check.answer(), question_of(sheet, words, check.roles))
        show(answer, as_json)
    return check.verdict.status


def _roles(texts: Sequence[str]) -> dict[str, str]:
    roles = {}
    for role, equals, name in (text.partition("=") for text in texts):
        if not equals or role in roles:
            raise InputError(f"--column {brief(role)}: give each role once, like --column n=size")
        roles[role] = name
    return roles


def _is_certificate(file: str) -> bool:
    """Whether the file is JSON, or is named so, and does not begin as a list of rows."""
    path = Path(file)
    if file == "-" or path.suffix.lower() == ".csv":
        return False
    if not path.exists():
        raise InputError(f"cannot read {file!r}: there is no such file; check the path")
    if not path.is_file():
        return True
    with path.open("rb") as stream:
        head = stream.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")
    if re.search(rb'"rows"\s*:|^\[\s*\{', head) and not re.search(rb'"(claim|format)"', head):
        return False
    return path.suffix.lower() == ".json" or head[:1] in b"{["


def _verify_certificate(paths: list[str], as_json: bool, coq: str | None) -> int:
    try:
        with waiting("Checking the certificate"):
            claim, words = checker.check(*(texts := list(map(checker.read, paths))))
    except checker.FalseClaim as error:
        claim, words = None, [f"The claim is false: {error}."]
    except checker.Rejected as error:
        raise CertificateError(f"{paths[0]} is not checked: {error}") from None
    if coq is not None:
        from certcp.certificates.coq.folder import write_folder

        words += write_folder(coq, *texts)
    verdict = INVALID if claim is None else VALID if checker.passes(claim) else _DOES_NOT_PASS
    record = {"verdict": verdict, "claim": claim, "words": words}
    click.echo(json_text(record) if as_json else "\n".join(words))
    return verdict.status
