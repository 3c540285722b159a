"""What an audit finds. A failed audit is a result, not an error."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from certcp.audit.arithmetic import EXACT
from certcp.audit.ends import End, rule_words
from certcp.exact.numbers import Extended, Number
from certcp.exact.real import Known, Real
from certcp.split.guarantees import assumption
from certcp.split.law import CoverageLaw

Verdict = Literal["conservative", "valid", "inconclusive", "borderline", "invalid"]
SEVERITY: tuple[Verdict, ...] = ("valid", "conservative", "borderline", "inconclusive", "invalid")


def worst(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    return max(filter(None, verdicts), key=SEVERITY.index, default=None)


def failure_bound(n: int, rank: int, alpha: Fraction) -> Real:
    """Rank 0 lies below every score, and guarantees nothing."""
    return CoverageLaw(n, rank).failure(alpha) if rank else Known(Fraction(1))


class Result:
    """Prints as the command's summary, and shows as its report in a notebook."""

    verdict: Any

    @property
    def passed(self) -> bool:
        return self.verdict in ("valid", "conservative", "consistent")

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        from certcp.reports.audits import describe

        return describe(self).record

    def __str__(self) -> str:
        from certcp.reports.audits import describe

        return str(describe(self))

    def _repr_html_(self) -> str | None:
        from certcp.reports.pages import notebook_html

        return notebook_html(self)


@dataclass(frozen=True, kw_only=True)
class Audit(Result):
    """One threshold against one set of scores. With two ends, each threshold is (lower, upper).

    Ranks count from the most conforming score. With two ends, a rank is the difference of theirs.
    """

    verdict: Verdict | None
    """None if no threshold was given; the rest then describes the required one."""
    n: int
    alpha: Fraction
    delta: Fraction | None
    threshold: Any
    accepted: int
    """How many calibration scores the threshold accepts."""
    rank: int
    """The rank that the guarantees are stated for: the required one if `ranks` holds it."""
    ranks: tuple[int, int]
    """The first and last rank that give this threshold; they differ under ties."""
    interpolated: bool
    """Whether the threshold lies beyond the score of its rank, short of the next."""
    required_rank: int
    required_threshold: Any
    safe_threshold: Any
    """What to deploy under the same accept rule. It passes in every arithmetic."""
    excess: Extended
    """How much wider the threshold is than the required one; negative if it falls short."""
    min_size: int | None
    """The fewest scores that allow a finite threshold; None if that is past 10**15."""
    arithmetic: str = EXACT
    """In which `accepted` and the ranks are counted."""
    recipes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    ends: tuple[End, ...] = field(repr=False, compare=False)

    @property
    def is_finite(self) -> bool:
        """Whether there are enough scores for every end to be one of them."""
        return self.required_rank <= self.n + 1 - len(self.ends)

    @property
    def accept_rule(self) -> str:
        end, two = self.ends[-1], len(self.ends) == 2
        return rule_words(two_ends=two, higher_is_better=end.sign < 0, strict=end.strict)

    @property
    def assumption(self) -> str:
        return assumption(self.delta)

    @property
    def coverage_lower(self) -> Fraction:
        """The marginal coverage of `rank`. Proof: split-coverage."""
        return Fraction(self.rank, self.n + 1)

    @property
    def failure_upper(self) -> Real:
        """The chance that i.i.d. scores cover less than 1 - alpha at `rank`. Proof: pac-bound."""
        return failure_bound(self.n, self.rank, self.alpha)

    @property
    def coverage_at_delta_lower(self) -> Real | None:
        """What all but a share delta of calibration sets cover at `rank`. Proof: pac-bound."""
        if self.delta is None:
            return None
        return (
            CoverageLaw(self.n, self.rank).quantile(self.delta) if self.rank else Known(Fraction(0))
        )

    def per_end(self, value: Any) -> tuple[Number, ...]:
        """A threshold field as one value for each end."""
        return (value,) if len(self.ends) == 1 else tuple(value)


@dataclass(frozen=True, kw_only=True)
class GroupAudit(Result):
    """An audit for each group, each at an equal share of delta. The verdict is the worst one."""

    verdict: Verdict | None
    alpha: Fraction
    delta: Fraction | None
    groups: Mapping[Any, Audit]
    notes: tuple[str, ...] = ()

    @property
    def n(self) -> int:
        return sum(audit.n for audit in self.groups.values())

    @property
    def accepted(self) -> int:
        return sum(audit.accepted for audit in self.groups.values())

    @property
    def required_rank(self) -> dict[Any, int]:
        return {group: audit.required_rank for group, audit in self.groups.items()}


@dataclass(frozen=True, kw_only=True)
class Inconclusive(Result):
    """No one rank describes the model, or its threshold cannot be seen. This is never a pass."""

    reason: str
    holds: str
    """What is known to hold instead."""
    alpha: Fraction
    delta: Fraction | None
    n: int | None = None
    required_rank: int | None = None
    accepted: None = None
    verdict: Verdict = "inconclusive"
