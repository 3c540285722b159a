"""``certcp audit``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click
from click.core import ParameterSource

import certcp
from certcp.certificates.delivery import Delivery
from certcp.certificates.option import delivery_options
from certcp.cli.cases import Cases, Selection
from certcp.cli.concluding import provenance
from certcp.cli.file_options import listed_columns, reading_options
from certcp.cli.options import (
    Levels,
    gathered,
    json_option,
    level_options,
    read_levels,
    together,
)
from certcp.cli.printing import json_text, writing
from certcp.cli.score_options import score_options, unit_option
from certcp.errors import InputError
from certcp.files.reading import Reading, recording
from certcp.files.score_columns import Columns
from certcp.inputs.levels import level
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer
from certcp.reports.pages import Section, write_page
from certcp.reports.words import printable
from certcp.results import Result
from certcp.split.commands._deployments import naming, read_deployments
from certcp.split.commands._doubts import refuse_test_rows
from certcp.split.commands._questions import Asked, Design, Finding
from certcp.split.commands._rules import Rule, rule_options
from certcp.verdicts import INCONCLUSIVE, worst

_design_options = gathered(
    "design",
    Design,
    click.option(
        "--expect", metavar="GROUP", multiple=True, help="A group that production will see."
    ),
    click.option("--together", is_flag=True, help="The groups must all hold at once, as horizons."),
    click.option("--tails", metavar="A:B", help="The parts of alpha that fall below and above."),
    unit_option,
    click.option("--independent", is_flag=True, help="Rows are independent, though an id repeats."),
    click.option("--weight", metavar="COL", help="Likelihood ratios, under covariate shift."),
    click.option("--test-weight", metavar="W", help="The largest weight of a test case."),
    click.option("--intervals", is_flag=True, help="--lower and --upper are what is deployed."),
    click.option(
        "--parameters", metavar="COUNT", help="How many thresholds made them. [default: found]"
    ),
)
_question_options = together(
    level_options,
    rule_options,
    click.option("--two-sided", is_flag=True, help="Require a lower and an upper threshold."),
    click.option(
        "--group", metavar="COL", multiple=True, help="Audit each group. Several are crossed."
    ),
    _design_options,
    score_options,
    reading_options,
)


@click.command("audit")
@click.argument("file")
@_question_options
@delivery_options
@json_option
@click.pass_context
def command(
    context: click.Context, /, file: str, delivery: Delivery, as_json: bool, **options: Any
) -> int:
    """Judge a deployed threshold, or deployed sets or intervals, on the calibration rows in FILE.

    FILE is CSV, TSV, xlsx, Parquet, .npy, JSON, or - for standard input. A .toml file lists many
    deployments. With scores and no --threshold, print the threshold that is required. For several
    outputs that must hold together, list their columns, as in --y y1,y2 --pred p1,p2.
    """
    if file.lower().endswith(".toml"):
        return _audit_all(context, file, delivery, as_json)
    with writing(delivery.paths(), [file, options["columns"].labels]):
        finding = _audit(file, **options)
        return delivery.conclude(finding.result, finding.answer(), _issuer(finding), as_json)


def _audit(
    file: str,
    rule: Rule,
    two_sided: bool,
    group: Sequence[str],
    design: Design,
    columns: Columns,
    selection: Selection,
    reading: Reading,
    **given: str | None,
) -> Finding:
    levels = _levels(design, **given)
    implied = columns.signed and columns.pred and not (rule.thresholds or rule.higher_is_better)
    rule = replace(rule, two_sided=bool(two_sided or implied or design.tails))
    rule.check(columns)
    _refuse_misfits(design, rule, columns, bool(group), levels)
    names = [*columns.names, *filter(None, (design.unit, design.weight))]
    expected = [*names, *listed_columns(names)]
    cases = Cases(
        file, expected, reading, selection, group, [*rule.groups, *design.expect], columns
    ).unmixed()
    asked = Asked(cases, replace(columns, label=cases.label), rule, design, levels)
    finding = asked.finding()
    refuse_test_rows(finding.result, lambda x: replace(asked, cases=x).finding().result, cases)
    return finding


def _levels(design: Design, alpha: str | None, coverage: str | None, delta: str | None) -> Levels:
    if design.pair and alpha is coverage is None:
        alpha = to_text(sum(level(tail, "a tail") for tail in design.pair))
    return read_levels(alpha, coverage, delta)


def _refuse_misfits(
    design: Design, rule: Rule, columns: Columns, grouped: bool, levels: Levels
) -> None:
    """Nothing that is given may be ignored."""
    deployed = columns.set is not None or design.intervals
    unweighted = grouped or levels[1] or design.unit or deployed or rule.has_two_ends
    misfits = {
        "--expect names a group; give the group column with --group": design.expect and not grouped,
        "--together is about groups; give --group, or list several outputs' columns without it": (
            design.together and not grouped
        ),
        "--independent answers a question about --delta, and contradicts --unit; leave it out": (
            design.independent and (design.unit or not levels[1])
        ),
        "--weight and --test-weight go together; give both": (
            (design.weight is None) != (design.test_weight is None)
        ),
        "--weight is for one upper threshold on average, with no --delta, --group, --unit, "
        "--higher-is-better, sets or second end": (
            design.weight and (unweighted or rule.higher_is_better)
        ),
        "sets and intervals are judged as they are; leave out --threshold and its rule": (
            deployed and (rule.thresholds or rule.higher_is_better)
        ),
        "--set and --intervals contradict each other; give one": columns.set and design.intervals,
        "--parameters is for --intervals, in place of --two-sided; leave it out": (
            design.parameters and (rule.two_sided or not design.intervals)
        ),
    }
    for message in (message for message, applies in misfits.items() if applies):
        raise InputError(message)


def _issuer(finding: Finding) -> Any:
    return lambda: certcp.certify_audit(finding.result)


@_question_options
@delivery_options
def _listed(**options: Any) -> dict[str, Any]:
    """A deployment's options, gathered as the command's are."""
    return options


def _audit_all(context: click.Context, file: str, delivery: Delivery, as_json: bool) -> int:
    given = {
        x for x in context.params if context.get_parameter_source(x) != ParameterSource.DEFAULT
    }
    if given - {"file", "html", "title", "note", "as_json"}:
        raise InputError(
            "a list of deployments takes only --json and --html, with --title and --note; put the "
            "rest in it"
        )
    deployments, outputs, inputs, findings = {}, delivery.paths(), [file], {}
    for name, options in read_deployments(file, command).items():
        with naming(file, name):
            deployments[name] = own = _listed(**options)
            outputs += own["delivery"].paths()
            inputs += [own["file"], own["columns"].labels]
    with writing(outputs, inputs):
        for name, options in deployments.items():
            with naming(file, name), recording():
                wanted = options.pop("delivery")
                findings[name] = finding = _audit(**options)
                wanted.write(finding.result, finding.answer(), _issuer(finding))
        results = [finding.result for finding in findings.values()]
        verdict = worst(result.verdict for result in results) or INCONCLUSIVE
        headline = (
            f"{verdict.upper()}: {sum(map(bool, results))} of {len(results)} deployments pass."
        )
        if delivery.html is not None:  # It must not open with a pass while another fails.
            lead = [Section(None, Answer(headline, [], {"verdict": verdict}), [])]
            sections = [finding.section(name) for name, finding in findings.items()]
            title, about = delivery.title or Result.title, provenance(delivery.note)
            write_page(lead * (len(sections) > 1) + sections, delivery.html, title, about)
        answers = {name: finding.answer() for name, finding in findings.items()}
        if as_json:
            records = {name: answer.record for name, answer in answers.items()}
            click.echo(json_text({"verdict": verdict, "deployments": records}))
        else:
            parts = (f"[{printable(name)}] {answer}" for name, answer in answers.items())
            click.echo("\n\n".join([headline, *parts]))
    return verdict.status
