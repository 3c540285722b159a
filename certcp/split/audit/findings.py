"""What audits find, in numbers. Their reports add the words and pictures."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Self

import certcp
from certcp.exact.real import Known, Real
from certcp.inputs.numbers import Extended, Number
from certcp.reports.sizes import Sizes
from certcp.reports.words import rule_words
from certcp.results import Certified, Judgement
from certcp.scores.arithmetic import EXACT
from certcp.split.audit.ends import End
from certcp.split.guarantees import assumption
from certcp.split.law import CoverageLaw
from certcp.verdicts import VALID, Verdict, worst


def failure_bound(n: int, rank: int, alpha: Fraction) -> Real:
    """Rank 0 lies below every score, and guarantees nothing."""
    return CoverageLaw(n, rank).failure(alpha) if rank else Known(Fraction(1))


@dataclass(frozen=True, kw_only=True)
class RankFindings(Judgement):
    """The rank that a deployment reaches among n calibration cases, and what that guarantees."""

    finding: Verdict | None
    """None if nothing was deployed; the rest then describes what is required."""
    n: int
    alpha: Fraction
    delta: Fraction | None
    accepted: int
    """How many calibration cases the deployment accepts."""
    rank: int
    """The rank that the guarantees are stated for."""
    required_rank: int
    min_size: int | None
    """The fewest cases that allow a finite threshold; None if that is past 10**15."""
    arithmetic: str = EXACT
    """In which `accepted` and the ranks are counted."""
    notes: tuple[str, ...] = ()
    sizes: Sizes | None = field(default=None, repr=False, compare=False)
    """Of the sets or intervals on the calibration rows, where those are known."""
    cover: str | None = None
    """If the cases are units: whether "all" their rows must be covered, or "any"."""

    @property
    def is_finite(self) -> bool:
        return self.required_rank <= self.n

    def _claim(self) -> Certified:
        return certcp.certify_audit(self)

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


@dataclass(frozen=True, kw_only=True)
class AuditFindings(RankFindings):
    """One threshold against one set of scores. With two ends, each threshold is (lower, upper).

    Ranks count from the most conforming score. With two ends, a rank is the difference of theirs.
    """

    threshold: Any
    ranks: tuple[int, int]
    """The first and last rank that give this threshold; `rank` is the required one if they can."""
    interpolated: bool
    """Whether the threshold lies beyond the score of its rank, short of the next."""
    required_threshold: Any
    safe_threshold: Any
    """What to deploy under the same accept rule. It passes in every arithmetic."""
    excess: Extended
    """How much wider the threshold is than the required one; negative if it falls short."""
    recipes: tuple[str, ...] = ()
    ends: tuple[End, ...] = field(repr=False, compare=False)

    @property
    def is_finite(self) -> bool:
        """Whether there are enough scores for every end to be one of them."""
        return self.required_rank <= self.n + 1 - len(self.ends)

    @property
    def accept_rule(self) -> str:
        end, two = self.ends[-1], len(self.ends) == 2
        return rule_words(two_ends=two, higher_is_better=end.sign < 0, strict=end.strict)

    def per_end(self, value: Any) -> tuple[Number, ...]:
        """A threshold field as one value for each end."""
        return (value,) if len(self.ends) == 1 else tuple(value)


@dataclass(frozen=True, kw_only=True)
class GroupFindings(Judgement):
    """An audit for each group, each at an equal share of delta. The verdict is the worst one."""

    finding: Verdict | None
    alpha: Fraction
    delta: Fraction | None
    groups: Mapping[Any, Any]
    notes: tuple[str, ...] = ()
    families: Mapping[Any, Any] = field(default_factory=dict)
    """Where groups are parts that share alpha: the family that each must hold together with."""
    sizes: Sizes | None = field(default=None, repr=False, compare=False)
    cover: str | None = None
    is_pooled: bool = False
    """Whether one threshold serves all the groups."""

    @classmethod
    def of(
        cls,
        groups: Mapping[Any, RankFindings],
        alpha: Fraction,
        delta: Fraction | None,
        families: Mapping[Any, Any] | None = None,
    ) -> Self:
        return cls(
            finding=worst(audit.verdict for audit in groups.values()),
            alpha=alpha,
            delta=delta,
            groups=groups,
            notes=tuple(dict.fromkeys(note for audit in groups.values() for note in audit.notes)),
            families=families or {},
        )

    @property
    def coverage_lower(self) -> Fraction:
        """The least marginal coverage of any group, or family of parts. Proof: shared-levels."""
        missed: dict[Any, Fraction] = defaultdict(Fraction)
        for name, audit in self.groups.items():
            missed[self.families.get(name, name)] += 1 - audit.coverage_lower
        return max(1 - max(missed.values()), Fraction(0))

    @property
    def each(self) -> bool:
        """Whether every group has the whole of delta, so that they do not hold at once."""
        return len(self.groups) > 1 and bool(self.delta) and self.delta == self._first.delta

    @property
    def has_one_alpha(self) -> bool:
        return all(group.alpha == self._first.alpha for group in self.groups.values())

    @property
    def _first(self) -> Any:
        return next(iter(self.groups.values()))

    @property
    def n(self) -> int:
        return sum(audit.n for audit in self.groups.values())

    @property
    def accepted(self) -> int:
        return sum(audit.accepted for audit in self.groups.values())

    @property
    def assumption(self) -> str:
        return assumption(self.delta)

    @property
    def required_rank(self) -> dict[Any, int]:
        return {group: audit.required_rank for group, audit in self.groups.items()}

    def _claim(self) -> Certified:
        return certcp.certify_audit(self)


def ranked(audit: GroupFindings) -> list[tuple[Any, Any]]:
    """The groups, worst first: by verdict, then those too small, then by coverage."""

    def urgency(item: tuple[Any, RankFindings]) -> tuple[Any, ...]:
        group = item[1]
        return (
            tuple(-x for x in (group.verdict or VALID).severity),
            group.is_finite,
            group.rank / (group.n + 1),
        )

    return sorted(audit.groups.items(), key=urgency)
