"""The deployed rule as the options give it, and the questions that it may leave open."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import click

from certcp.cli.score_options import per_group
from certcp.errors import InputError
from certcp.files.score_columns import Columns, Scored, signed_or_absolute, sizes
from certcp.inputs.numbers import extended
from certcp.scores.columns import Scores
from certcp.scores.derived import Derived
from certcp.split.audit.ends import rule_words

Finding = TypeVar("Finding", bound=Any)


@dataclass(frozen=True)
class Rule:
    thresholds: Any
    """None, a tuple of one or two texts, or such a tuple for each group."""
    higher_is_better: bool
    strict: bool
    two_sided: bool = False

    @property
    def groups(self) -> list[str]:
        return list(self.thresholds) if isinstance(self.thresholds, Mapping) else []

    @property
    def deployed(self) -> list[tuple[str, ...]]:
        return list(self.thresholds.values()) if self.groups else [self.thresholds or ()]

    @property
    def has_two_ends(self) -> bool:
        return self.two_sided or any(len(ends) > 1 for ends in self.deployed)

    @property
    def shape(self) -> dict[str, Any]:
        """As the keywords of an audit."""
        return {name: getattr(self, name) for name in ("higher_is_better", "strict", "two_sided")}

    def __str__(self) -> str:
        two, higher = self.has_two_ends, self.higher_is_better
        return rule_words(two_ends=two, higher_is_better=higher, strict=self.strict)

    def check(self, columns: Columns) -> None:
        """Refuse a rule that this score can have only by a misunderstanding."""
        if self.has_two_ends and columns.is_size:
            raise InputError(
                "a lower and an upper end bound a residual with its sign, and this score is its "
                "size; use --signed, or give one threshold"
            )
        if self.has_two_ends and columns.label:
            raise InputError("a label's score has one threshold, not two ends; give one")
        if self.higher_is_better and (self.has_two_ends or columns.is_size or columns.lower):
            what = "a rule with two ends" if self.has_two_ends else "a score that measures an error"
            raise InputError(f"--higher-is-better contradicts {what}; leave it out")


def rule_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and pass them to the command as `rule`."""

    @click.option(
        "--threshold",
        metavar="T",
        multiple=True,
        help="What is deployed: T, LOWER:UPPER, or NAME=T for each group or output.",
    )
    @click.option("--higher-is-better", is_flag=True, help="Scores >= T are accepted.")
    @click.option("--strict", is_flag=True, help="A score equal to the threshold is rejected.")
    @functools.wraps(command)
    def with_rule(
        threshold: Sequence[str], higher_is_better: bool, strict: bool, **others: Any
    ) -> Any:
        grouped = bool(others["group"]) or "," in f"{others['y']}{others['score']}"
        given = per_group(threshold, "--threshold", lambda text: tuple(text.split(":")), grouped)
        return command(rule=Rule(given, higher_is_better, strict), **others)

    return with_rule


def unambiguous(
    judge: Callable[[Scores, Rule], Finding], scored: Scored, columns: Columns, rule: Rule
) -> Finding:
    """The finding, unless a column may mean something else that would change it."""
    finding = judge(scored.scores, rule)

    def differs(scores: Scores, other: Rule) -> bool:
        found = judge(scores, other).verdict
        return found is None or found.status != finding.verdict.status

    one_upper_end = not (rule.has_two_ends or rule.higher_is_better)
    if scored.signed and one_upper_end and differs(sizes(scored.scores), rule):
        raise signed_or_absolute(scored)
    narrower = None if columns.signed or not finding else _nearer_ends(scored.scores, rule)
    if narrower is not None and differs(scored.scores, narrower):
        raise InputError(
            f"the lower end is negative, but {scored.words} never is, as if it had lost its "
            "signs; give --y and --pred with --signed, or --signed alone if it has not"
        )
    return finding


def _nearer_ends(scores: Scores, rule: Rule) -> Rule | None:
    """For sizes of residuals under a rule from -a to b: the rule that holds whatever the signs."""
    if isinstance(scores, Derived) or not rule.has_two_ends or (scores.keys < 0).any():
        return None

    def nearer(ends: tuple[str, ...]) -> Any:
        lower, *upper = (extended(end, "threshold") for end in ends)
        return min(-lower, *upper) if upper and lower < 0 else ends

    pairs = list(map(nearer, rule.deployed))
    thresholds = dict(zip(rule.groups, pairs, strict=True)) if rule.groups else pairs[0]
    return replace(rule, thresholds=thresholds, two_sided=False)
