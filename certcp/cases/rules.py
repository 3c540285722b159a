"""The deployed rule as the options give it, and the other ways to read its column of scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from certcp.cases.levels import per_group
from certcp.cases.marks.values import may_be_signed, signs_doubt
from certcp.errors import InputError, brief
from certcp.files.score_columns import Columns, Scored, signed_or_absolute
from certcp.inputs.numbers import extended, to_text
from certcp.inputs.options import option
from certcp.reports.premises import RULE, Doubt, Remedy
from certcp.reports.words import rule_words
from certcp.scores.derived import Derived


@dataclass(frozen=True)
class AcceptRule:
    threshold: Sequence[str] = option(
        "What is deployed: T, LOWER:UPPER, or NAME=T for each group or output.",
        "T",
        default=(),
        joins=True,
    )
    higher_is_better: bool = option("Scores >= T are accepted.")
    strict: bool = option("A score equal to the threshold is rejected.")
    two_sided: bool = False

    @cached_property
    def thresholds(self) -> Any:
        """None, a tuple of one or two texts, or such a tuple for each group."""
        return per_group(self.threshold, "--threshold", lambda x: tuple(x.split(":")), True)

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
        is_bounded = columns.lower or columns.upper
        if self.has_two_ends and is_bounded and not (columns.lower and columns.upper):
            raise InputError("one quantile has one threshold, not two ends; give one")
        if self.higher_is_better and (self.has_two_ends or columns.is_size or is_bounded):
            what = "a rule with two ends" if self.has_two_ends else "a score that measures an error"
            raise InputError(f"--higher-is-better contradicts {what}; leave it out")


def doubts_about_signs(
    scored: Scored, columns: Columns, rule: AcceptRule, is_loose: bool = False
) -> Iterator[Doubt]:
    """Residuals may have kept signs that the rule ignores, or lost signs that it needs.

    `is_loose` if the threshold passes with ranks to spare, and so was not made from these scores.
    """
    if scored.signed and not (rule.has_two_ends or rule.higher_is_better):
        evidence = str(signed_or_absolute(scored))
        yield Doubt(RULE, evidence, [], {"absolute": True}, refuses=True)
    scores = scored.scores
    is_plain = not (
        scored.signed or columns.signed or columns.absolute or isinstance(scores, Derived)
    )
    is_upper, name = not (rule.has_two_ends or rule.higher_is_better), scored.columns.get("score")
    if is_plain and is_upper and may_be_signed(scores, name, is_loose):
        yield signs_doubt(f"column {brief(name)}", {"absolute": True})
    if columns.signed or isinstance(scores, Derived) or not rule.has_two_ends:
        return
    nearer = [_nearer_end(ends) for ends in rule.deployed]
    if not (scores.keys < 0).any() and nearer != list(map(":".join, rule.deployed)):
        named = dict(zip(rule.groups, nearer, strict=False))
        yield Doubt(
            RULE,
            f"The lower end is negative, but {scored.words} never is, as if the errors had been "
            "saved without their signs.",
            [
                Remedy(
                    "the signs were lost", advice="name the columns --y and --pred, with --signed"
                ),
                Remedy("no value was ever negative", {"signed": True}),
            ],
            {"threshold": named or nearer[0]},
            of_failures=False,
        )


def _nearer_end(ends: tuple[str, ...]) -> str:
    """For a rule from -a to b: the threshold on sizes that holds whatever the signs."""
    numbers = [extended(end, "threshold") for end in ends]
    if len(ends) < 2 or numbers[0] >= 0:
        return ":".join(ends)
    return to_text(min(-numbers[0], numbers[1]))
