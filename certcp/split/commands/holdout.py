"""``certcp holdout``."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import click
import numpy as np

from certcp.cli.cases import Cases, Selection
from certcp.cli.concluding import conclude
from certcp.cli.file_options import reading_options
from certcp.cli.options import Levels, json_option, level_options, read_levels
from certcp.cli.printing import writing
from certcp.cli.score_options import html_option, per_group, score_options
from certcp.errors import InputError
from certcp.files.flags import read_flags
from certcp.files.label_sets import read_sets
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, read_intervals, read_scores
from certcp.inputs.columns import Positions
from certcp.inputs.numbers import count
from certcp.reports.answers import Answer, level_record
from certcp.reports.questions import Question, restated
from certcp.reports.sizes import Sizes, with_sizes
from certcp.reports.words import level_words, odd_levels
from certcp.scores.columns import Scores
from certcp.scores.precision import with_precision
from certcp.split import ranks
from certcp.split.audit.holdout import audit_holdout, inside, of_group, under_rounding
from certcp.split.audit.holdout_report import Holdout
from certcp.split.audit.thresholds import count_accepted
from certcp.split.commands._rules import Rule, rule_options, unambiguous

Test = Callable[[Any, Any], Holdout]
"""Of the counts covered and total."""


@click.command("holdout")
@click.argument("file", required=False)
@click.option(
    "--n", metavar="COUNT", multiple=True, required=True, help="Calibration size, or GROUP=N."
)
@click.option("--rank", metavar="K", multiple=True, help="Its rank, or GROUP=K; else give --alpha.")
@level_options
@click.option("--covered", metavar="COL", help="Flags in FILE [default: covered]; else a count.")
@click.option("--total", metavar="COUNT", help="How many cases there were, without a FILE.")
@rule_options
@click.option("--group", metavar="COL", multiple=True, help="Test each group. Several are crossed.")
@click.option(
    "--significance", metavar="LEVEL", default="0.05", help="False alarms. [default: 0.05]"
)
@score_options
@reading_options
@html_option
@json_option
def command(
    file: str | None,
    n: Sequence[str],
    rank: Sequence[str],
    covered: str | None,
    total: str | None,
    rule: Rule,
    group: Sequence[str],
    significance: str,
    columns: Columns,
    selection: Selection,
    reading: Reading,
    html: str | None,
    as_json: bool,
    **given: str | None,
) -> int:
    """Is the coverage seen in production consistent with a calibration?

    FILE holds a column of covered flags; or --y with the interval's --lower and --upper; or
    --label with --set; or scores, with --threshold. Without a FILE, give the counts
    --covered and --total.
    """
    if bool(rank) == any(value is not None for value in given.values()):
        raise InputError("give either --rank, or the --alpha (and --delta) that chose it")
    levels = None if rank else read_levels(**given)
    sizes = per_group(n, "--n", lambda text: count(text, "n"), bool(group))
    chosen = per_group(rank, "--rank", lambda text: count(text, "rank", 1), bool(group))
    if (covered is not None) if rule.thresholds else (rule.higher_is_better or rule.strict):
        raise InputError("give either --covered, or a --threshold with its rule")
    rule.check(columns)
    named = [name for x in (sizes, chosen, rule.thresholds) if isinstance(x, dict) for name in x]

    def test(hits: Any, cases: Any) -> Holdout:
        k = _ranks(sizes, *levels) if levels else chosen
        return audit_holdout(hits, cases, sizes, k, significance=significance)

    with writing([html], [file, columns.labels]):
        question = seen = None
        about_a_file = any(
            [group, rule.thresholds, columns.given, *selection, reading != Reading()]
        )
        if file is not None and total is None:
            names = [covered or "covered", *columns.names]
            cases = Cases(file, names, reading, selection, group, named, columns)
            columns = replace(columns, label=cases.label)
            result, question, seen = _test_log(cases, test, covered, columns, rule)
        elif file is not None or covered is None or total is None or about_a_file:
            raise InputError("give a FILE of cases, or else just the counts --covered and --total")
        else:
            result = test(covered, total)
        answer = _with_settings(
            restated(with_sizes(result.answer(), seen, "Seen"), question), levels, rule
        )
        if absent := [name for name in dict.fromkeys(named) if name not in result.groups]:
            answer = answer._replace(
                headline=f"{answer.headline} Not tested, having no rows: {', '.join(absent)}.",
                fields=answer.fields | {"untested": absent},
            )
        return conclude(result, answer, html, as_json)


def _ranks(sizes: Any, alpha: Fraction, delta: Fraction | None) -> Any:
    if not isinstance(sizes, dict):
        return ranks.rank(sizes, alpha, delta)
    share = delta and delta / len(sizes)  # As certcp audit shares it.
    return {name: ranks.rank(size, alpha, share) for name, size in sizes.items()}


def _test_log(
    cases: Cases, test: Test, covered: str | None, columns: Columns, rule: Rule
) -> tuple[Holdout, Question, Sizes | None]:
    sheet = cases.sheet
    members = cases.members() if cases.groups else {None: np.arange(len(sheet))}

    def tested(counted: Callable[[Any, Positions], Sequence[int]]) -> Holdout:
        """From each group's counts in the several arithmetics."""
        counts = {name: counted(name, rows) for name, rows in members.items()}
        totals = {name: len(rows) for name, rows in members.items()}
        fewest, most = ({name: pick(x) for name, x in counts.items()} for pick in (min, max))
        worst = test(fewest.get(None, fewest), totals.get(None, totals))
        if most == fewest:
            return worst
        return under_rounding(worst, test(most.get(None, most), totals.get(None, totals)))

    def judge(scores: Scores, rule: Rule) -> Holdout:
        column, shape = with_precision(scores), (rule.higher_is_better, rule.strict)
        return tested(
            lambda name, rows: count_accepted(
                column.take(rows), of_group(rule.thresholds, name, "threshold"), *shape
            )
        )

    if rule.thresholds is not None:
        if rule.groups and not cases.groups:
            raise InputError("give --threshold once, or with --group once for each as GROUP=VALUE")
        scored = read_scores(sheet, columns, rule.higher_is_better)
        return unambiguous(judge, scored, columns, rule), cases.question(*scored[1:3]), None
    sizes = None
    if not columns.given:
        names: Mapping[str, Any] = {"covered": sheet.spelt(covered or "covered")}
        flags, words = [read_flags(sheet, names["covered"])], "flags in column {covered!r}"
    elif columns.given == {"y", "lower", "upper"} and covered is None:
        parts, names = read_intervals(sheet, columns)
        flags, words = inside(*parts), "{lower} <= {y} <= {upper}"
        sizes = Sizes.between(parts[1].keys, parts[2].keys)
    elif columns.given - {"labels"} == {"label", "set"} and covered is None:
        sets, where = read_sets(sheet, columns.label or "", columns.set or "")
        names = {"label": sheet.spelt(columns.label or ""), "set": where}
        flags, words, sizes = [sets.covered], "{label} in {set}", Sizes("set size", sets.sizes)
    else:
        raise InputError(
            "give --covered, or --y with --lower and --upper, or --label with --set, or scores "
            "with --threshold"
        )
    result = tested(lambda _, rows: [int(mask[rows].sum()) for mask in flags])
    return result, cases.question(words.format_map(names), names), sizes


def _with_settings(answer: Answer, levels: Levels | None, rule: Rule) -> Answer:
    """What the test itself does not know: the levels that chose the rank, and the rule."""
    facts, fields, headline = [], dict[str, Any](), answer.headline
    if levels:
        facts, fields = [("Inputs", level_words(*levels))], level_record(*levels)
        headline += odd_levels(*levels)
    if rule.thresholds is not None:
        texts = [" to ".join(ends) for ends in rule.deployed]
        named = dict(zip(rule.groups, texts, strict=False))
        shown = ", ".join(f"{text} for {name}" for name, text in named.items()) or texts[0]
        facts += [("Deployed", shown), ("Accept rule", str(rule))]
        fields |= {"threshold": named or texts[0], "accept_rule": str(rule)}
    lead = "data" in answer.fields
    facts = [*answer.facts[:lead], *facts, *answer.facts[lead:]]
    return answer._replace(headline=headline, facts=facts, fields=answer.fields | fields)
