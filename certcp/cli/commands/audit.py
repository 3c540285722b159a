"""``certcp audit``."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from certcp.audit.results import Audit, GroupAudit, worst
from certcp.audit.thresholds import audit_groups, audit_threshold
from certcp.cli.certifying import certificate_option, certifying, waiting
from certcp.cli.file_options import reading_options
from certcp.cli.options import json_option, level_options, read_alpha
from certcp.cli.printing import show
from certcp.cli.score_options import STATUS, check_apart, html_option, per_group, score_options
from certcp.errors import CertcpError, InputError, brief
from certcp.exact.levels import optional_level
from certcp.files.grids import Reading
from certcp.files.score_columns import Columns, read_groups, read_scores, selected
from certcp.files.sheets import read_sheet
from certcp.reports.audits import describe
from certcp.reports.words import printable


class Finding(NamedTuple):
    result: Audit | GroupAudit
    source: str
    file: str


@click.command("audit")
@click.argument("file")
@level_options
@click.option(
    "--threshold",
    metavar="T",
    multiple=True,
    help="What is deployed: T, LOWER:UPPER, or GROUP=T for each group.",
)
@click.option("--higher-is-better", is_flag=True, help="Scores >= the threshold are accepted.")
@click.option("--strict", is_flag=True, help="A score equal to the threshold is rejected.")
@click.option("--two-sided", is_flag=True, help="Require a lower and an upper threshold.")
@click.option("--group", metavar="COL", help="Audit each group, with delta shared among them.")
@click.option("--expect", metavar="GROUP", multiple=True, help="A group that production will see.")
@score_options
@reading_options
@html_option
@certificate_option
@json_option
@click.pass_context
def command(
    context: click.Context, /, file: str, html: str | None, as_json: bool, **options: Any
) -> Any:
    """Judge a deployed threshold against the calibration scores in FILE.

    FILE is CSV, TSV, xlsx, Parquet, .npy, or - for standard input. A .toml file lists many
    deployments. Without --threshold, print the threshold that is required.
    """
    check_apart(html, file)
    if file.lower().endswith(".toml") and context.obj is None:
        return _audit_all(context, file, html, as_json)
    certificate = options.pop("certificate")
    finding = _audit(file, **options)
    with _certified(finding, certificate, html):
        _write_html({None: finding}, html)
    if context.obj is not None:  # One deployment of a list.
        return finding
    show(describe(finding.result, finding.source), as_json)
    return STATUS.get(finding.result.verdict or "")


def _audit(
    file: str,
    alpha: str | None,
    coverage: str | None,
    delta: str | None,
    threshold: Sequence[str],
    group: str | None,
    expect: Sequence[str],
    columns: Columns,
    where: list[tuple[str, str]],
    reading: Reading,
    **rule: bool,
) -> Finding:
    levels = read_alpha(alpha, coverage), optional_level(delta, "delta")
    deployed = per_group(threshold, "--threshold", lambda x: tuple(x.split(":")), group is not None)
    if expect and group is None:
        raise InputError("--expect names a group; give the group column with --group")
    rule["two_sided"] |= columns.signed and deployed is None and not rule["higher_is_better"]
    whole = read_sheet(file, columns.names, reading)
    if not len(whole):
        raise InputError(f"{whole.source} has no rows of data; check the export")
    sheet = selected(whole, where)
    scores, words = read_scores(sheet, columns)
    source = ", ".join([sheet.source, words, *(f"where {name} = {value}" for name, value in where)])
    if group is None:
        return Finding(audit_threshold(scores, deployed, *levels, **rule), source, file)
    expected = [*(read_groups(whole, group) if where else ()), *expect]
    result = audit_groups(
        scores, read_groups(sheet, group), deployed, *levels, expected=expected, **rule
    )
    return Finding(result, f"{source}, by {group}", file)


def _audit_all(context: click.Context, file: str, html: str | None, as_json: bool) -> int | None:
    from certcp.cli.deployments import read_deployments

    given = {
        x for x in context.params if context.get_parameter_source(x) != ParameterSource.DEFAULT
    }
    if given - {"file", "html", "as_json"}:
        raise InputError("a list of deployments takes only --json and --html; put the rest in it")
    findings: dict[str | None, Finding] = {}
    for name, arguments in read_deployments(file).items():
        try:
            with command.make_context("audit", arguments, obj=file, help_option_names=[]) as inner:
                findings[name] = command.invoke(inner)
        except (CertcpError, click.ClickException) as error:
            cause = error.format_message() if isinstance(error, click.ClickException) else error
            raise InputError(f"{file}, deployment {brief(name)}: {cause}") from None
    _write_html(findings, html)
    verdict = worst(finding.result.verdict for finding in findings.values())
    answers = {name: describe(x.result, x.source) for name, x in findings.items()}
    if as_json:
        records = {name: answer.record for name, answer in answers.items()}
        click.echo(json.dumps({"verdict": verdict, "deployments": records}, indent=2))
    else:
        passed = sum(finding.result.passed for finding in findings.values())
        click.echo(f"{str(verdict).upper()}: {passed} of {len(findings)} deployments pass.")
        for title, answer in answers.items():
            click.echo(f"\n[{printable(str(title))}] {answer}")
    return STATUS.get(verdict or "")


@contextmanager
def _certified(finding: Finding, path: str | None, html: str | None) -> Iterator[None]:
    """Write the certificate, and its scores beside it, if the body succeeds."""
    if path is None:
        yield
        return
    from certcp.audit.certifying import certify_audit
    from certcp.files.output import replacing

    beside = f"{path.removesuffix('.json')}.scores.csv"
    check_apart(beside, finding.file, html)
    with waiting("Making and checking the certificate"):
        certificate, data = certify_audit(finding.result)
    with certifying(path, lambda: certificate, finding.file, html), replacing(beside) as stream:
        stream.write(data)
        stream.flush()
        yield


def _write_html(findings: dict[str | None, Finding], path: str | None) -> None:
    if path is not None:
        from certcp.files.report_writer import write_page
        from certcp.reports.pages import section

        check_apart(path, *(finding.file for finding in findings.values()))
        write_page([section(x.result, x.source, name) for name, x in findings.items()], path)
