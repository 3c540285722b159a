"""``certcp audit``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

import certcp
from certcp.certificates.option import certificate_option, certify
from certcp.cli.cases import Cases, Selection
from certcp.cli.concluding import conclude
from certcp.cli.file_options import reading_options
from certcp.cli.options import json_option, level_options, read_levels, together
from certcp.cli.printing import json_text, writing
from certcp.cli.score_options import html_option, score_options
from certcp.errors import InputError, brief
from certcp.files.labels import label
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, read_scores
from certcp.output import scores_beside
from certcp.reports.answers import Answer
from certcp.reports.pages import Section, write_page
from certcp.reports.questions import Question, restated
from certcp.reports.words import printable
from certcp.scores.columns import Scores
from certcp.split.audit.ends import have_two_scores
from certcp.split.audit.report import Audit, GroupAudit
from certcp.split.audit.thresholds import audit_groups, audit_threshold
from certcp.split.commands._deployments import naming, read_deployments
from certcp.split.commands._rules import Rule, rule_options, unambiguous
from certcp.verdicts import INCONCLUSIVE, worst

_LEFT_OUT = (
    "A group that occurs only in rows that --where leaves out is audited too, since production may "
    "see it. To set it aside, choose the groups with --where on their own column."
)


class Finding(NamedTuple):
    result: Audit | GroupAudit
    question: Question

    def section(self, name: str | None = None) -> Section:
        return Section(name, self.answer(), self.result.pictures())

    def answer(self) -> Answer:
        return restated(self.result.answer(), self.question)


_question_options = together(
    level_options,
    rule_options,
    click.option("--two-sided", is_flag=True, help="Require a lower and an upper threshold."),
    click.option(
        "--group", metavar="COL", multiple=True, help="Audit each group. Several are crossed."
    ),
    click.option(
        "--expect", metavar="GROUP", multiple=True, help="A group that production will see."
    ),
    score_options,
    reading_options,
)


@click.command("audit")
@click.argument("file")
@_question_options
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
) -> int:
    """Judge a deployed threshold against the calibration scores in FILE.

    FILE is CSV, TSV, xlsx, Parquet, .npy, JSON, or - for standard input. A .toml file lists many
    deployments. Without --threshold, print the threshold that is required.
    """
    if file.lower().endswith(".toml"):
        return _audit_all(context, file, html, as_json)
    with writing(_outputs(html, certificate), [file]):
        finding = _audit(file, **options)
        _certify(finding, certificate)
        return conclude(finding.result, finding.answer(), html, as_json)


def _audit(
    file: str,
    alpha: str | None,
    coverage: str | None,
    delta: str | None,
    rule: Rule,
    two_sided: bool,
    group: Sequence[str],
    expect: Sequence[str],
    columns: Columns,
    selection: Selection,
    reading: Reading,
) -> Finding:
    levels = read_levels(alpha, coverage, delta)
    if expect and not group:
        raise InputError("--expect names a group; give the group column with --group")
    if columns.signed and columns.pred and rule.thresholds is None and not rule.higher_is_better:
        two_sided = True
    rule = replace(rule, two_sided=two_sided)
    rule.check(columns)
    cases = Cases(file, columns.names, reading, selection, group, [*rule.groups, *expect])
    scored = read_scores(cases.sheet, columns, rule.higher_is_better)
    members = cases.members() if group else None
    unseen = [name for name in cases.other_groups() if name not in members] if members else []
    if rule.groups and (lacking := [name for name in unseen if name not in rule.groups]):
        raise InputError(f"group {brief(lacking[0])} has no threshold. {_LEFT_OUT}")
    expected = [*unseen, *map(label, expect)]
    if cases.groups == [scored.columns.get("label")] and cases.groups[0] not in cases.where:
        expected += scored.absent

    def judge(scores: Scores, rule: Rule) -> Audit | GroupAudit:
        shape = {name: getattr(rule, name) for name in ("higher_is_better", "strict", "two_sided")}
        if members is None:
            return audit_threshold(scores, rule.thresholds, *levels, **shape)
        return audit_groups(scores, members, rule.thresholds, *levels, expected=expected, **shape)

    result, words = unambiguous(judge, scored, columns, rule), scored.words
    if unseen:
        result = replace(result, notes=(*result.notes, _LEFT_OUT))
    parts = [result] if isinstance(result, Audit) else result.groups.values()
    if any(have_two_scores(part.ends) for part in parts):
        words = "{y} - {lower} and {y} - {upper}".format_map(scored.columns)
    return Finding(result, cases.question(words, scored.columns))


_audit_listed = _question_options(_audit)


def _audit_all(context: click.Context, file: str, html: str | None, as_json: bool) -> int:
    given = {
        x for x in context.params if context.get_parameter_source(x) != ParameterSource.DEFAULT
    }
    if given - {"file", "html", "as_json"}:
        raise InputError("a list of deployments takes only --json and --html; put the rest in it")
    deployments = read_deployments(file, command)
    wanted = {name: (x.pop("html"), x.pop("certificate")) for name, x in deployments.items()}
    outputs = [html, *(path for pair in wanted.values() for path in _outputs(*pair))]
    findings = {}
    with writing(outputs, [file, *(options["file"] for options in deployments.values())]):
        for name, (page, certificate) in wanted.items():
            with naming(file, name):
                findings[name] = _audit_listed(**deployments[name])
                _certify(findings[name], certificate)
                if page is not None:
                    write_page([findings[name].section()], page, Audit.title)
        results = [finding.result for finding in findings.values()]
        verdict = worst(result.verdict for result in results) or INCONCLUSIVE
        headline = (
            f"{verdict.upper()}: {sum(map(bool, results))} of {len(results)} deployments pass."
        )
        if html is not None:  # The page must not open with a pass while another deployment fails.
            lead = [Section(None, Answer(headline, [], {"verdict": verdict}), [])]
            sections = [finding.section(name) for name, finding in findings.items()]
            write_page(lead * (len(sections) > 1) + sections, html, Audit.title)
        answers = {name: finding.answer() for name, finding in findings.items()}
        if as_json:
            records = {name: answer.record for name, answer in answers.items()}
            click.echo(json_text({"verdict": verdict, "deployments": records}))
        else:
            parts = (f"[{printable(name)}] {answer}" for name, answer in answers.items())
            click.echo("\n\n".join([headline, *parts]))
    return verdict.status


def _outputs(html: str | None, certificate: str | None) -> list[str | None]:
    return [html, certificate, certificate and scores_beside(certificate)]


def _certify(finding: Finding, path: str | None) -> None:
    certify(path, lambda: certcp.certify_audit(finding.result))
