"""``certcp audit``."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from certcp.audit.ends import have_two_scores
from certcp.audit.results import Audit, GroupAudit, worst
from certcp.audit.thresholds import audit_groups, audit_threshold
from certcp.cli.certifying import certificate_option, certifying
from certcp.cli.file_options import reading_options
from certcp.cli.options import json_option, level_options, read_levels
from certcp.cli.printing import json_text, show, waiting
from certcp.cli.score_options import (
    STATUS,
    html_option,
    read_thresholds,
    rule_options,
    score_options,
)
from certcp.errors import InputError
from certcp.files.output import check_apart, replacing, scores_beside
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, label, read_groups, read_scores, selected
from certcp.files.sheets import read_sheet
from certcp.reports.audits import describe
from certcp.reports.words import printable


class Finding(NamedTuple):
    result: Audit | GroupAudit
    source: str


@click.command("audit")
@click.argument("file")
@level_options
@rule_options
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
    context: click.Context,
    /,
    file: str,
    html: str | None,
    certificate: str | None,
    as_json: bool,
    **options: Any,
) -> Any:
    """Judge a deployed threshold against the calibration scores in FILE.

    FILE is CSV, TSV, xlsx, Parquet, .npy, JSON, or - for standard input. A .toml file lists many
    deployments. Without --threshold, print the threshold that is required.
    """
    if file.lower().endswith(".toml"):
        return _audit_all(context, file, html, as_json)
    check_apart(_outputs(html, certificate), [file])
    finding = _audit(file, **options)
    _write(finding, html, certificate)
    show(describe(*finding), as_json)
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
    levels = read_levels(alpha, coverage, delta)
    deployed = read_thresholds(threshold, group is not None)
    if expect and group is None:
        raise InputError("--expect names a group; give the group column with --group")
    rule["two_sided"] |= columns.signed and deployed is None and not rule["higher_is_better"]
    whole = read_sheet(file, columns.names, reading).with_rows()
    sheet = selected(whole, where)
    scores, words = read_scores(sheet, columns)
    result: Audit | GroupAudit
    if group is None:
        result = audit_threshold(scores, deployed, *levels, **rule)
    else:
        expected = [*(read_groups(whole, group) if where else ()), *map(label, expect)]
        result = audit_groups(
            scores, read_groups(sheet, group), deployed, *levels, expected=expected, **rule
        )
    parts = [result] if isinstance(result, Audit) else result.groups.values()
    if any(have_two_scores(part.ends) for part in parts):
        words = f"{columns.y} - {columns.lower} and {columns.y} - {columns.upper}"
    source = ", ".join([str(whole), words, *(f"where {name} = {value}" for name, value in where)])
    source += f" ({len(sheet)} of {len(whole)} rows)" if where else ""
    return Finding(result, source if group is None else f"{source}, by {group}")


def _audit_all(context: click.Context, file: str, html: str | None, as_json: bool) -> int | None:
    from certcp.cli.deployments import naming, read_deployments

    given = {
        x for x in context.params if context.get_parameter_source(x) != ParameterSource.DEFAULT
    }
    if given - {"file", "html", "as_json"}:
        raise InputError("a list of deployments takes only --json and --html; put the rest in it")
    deployments = read_deployments(file, command)
    wanted = {name: (x.pop("html"), x.pop("certificate")) for name, x in deployments.items()}
    outputs = [html, *(path for pair in wanted.values() for path in _outputs(*pair))]
    check_apart(outputs, [file, *(options["file"] for options in deployments.values())])
    findings = {}
    for name, options in deployments.items():
        with naming(file, name):
            findings[name] = _audit_listed(**options)
    for name, finding in findings.items():
        with naming(file, name):
            _write(finding, *wanted[name])
    _write_html(findings, html)
    verdict = worst(finding.result.verdict for finding in findings.values())
    answers = {name: describe(*finding) for name, finding in findings.items()}
    if as_json:
        records = {name: answer.record for name, answer in answers.items()}
        click.echo(json_text({"verdict": verdict, "deployments": records}))
    else:
        passed = sum(finding.result.passed for finding in findings.values())
        click.echo(f"{str(verdict).upper()}: {passed} of {len(findings)} deployments pass.")
        for title, answer in answers.items():
            click.echo(f"\n[{printable(title)}] {answer}")
    return STATUS.get(verdict or "")


_audit_listed = score_options(reading_options(_audit))


def _outputs(html: str | None, certificate: str | None) -> list[str | None]:
    return [html, certificate, certificate and scores_beside(certificate)]


def _write(finding: Finding, html: str | None, certificate: str | None) -> None:
    """The page, and the certificate with its scores beside it. A refusal touches no file."""
    if certificate is None:
        _write_html({None: finding}, html)
        return
    from certcp.audit.certifying import certify_audit

    with waiting("Making and checking the certificate"):
        claim, data = certify_audit(finding.result)
    with certifying(certificate, lambda: claim), replacing(scores_beside(certificate)) as stream:
        stream.write(data)
        stream.flush()
        _write_html({None: finding}, html)


def _write_html(findings: Mapping[Any, Finding], path: str | None) -> None:
    if path is not None:
        from certcp.files.report_writer import write_page
        from certcp.reports.pages import section

        write_page([section(*finding, name) for name, finding in findings.items()], path)
