"""`Holdout`: what one look at a log finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from certcp import certificates
from certcp.binomial.beta_quantile import beta_quantile
from certcp.exact.real import Known, Real
from certcp.exact.search import least_true
from certcp.monitoring.audit.holdout_words import holdout_answer
from certcp.monitoring.audit.plots import plot_holdout
from certcp.monitoring.evidence import Evidence
from certcp.monitoring.findings import FAR
from certcp.reports.answers import Answer
from certcp.reports.plots import Axes
from certcp.reports.sizes import Sizes
from certcp.results import Certified, Judgement
from certcp.split.law import CoverageLaw
from certcp.verdicts import Verdict

_STEPS = 10**4
"""Coverage by unit is searched in this many steps."""


@dataclass(frozen=True, kw_only=True)
class Holdout(Judgement):
    """The coverage seen in production, tested against a calibration and a target.

    The tests are one-sided: ties can only raise the count, so a high one is never an alarm.
    """

    finding: Verdict
    """The worst of the whole log's and the groups'."""
    covered: int
    total: int
    significance: Fraction
    n: int | None = None
    rank: int | None = None
    alpha: Fraction | None = None
    delta: Fraction | None = None
    evidence: Evidence | None = None
    """None where only the groups are tested."""
    p_value: Real | None = None
    """The chance of so few covered under the calibration."""
    explained: bool | None = None
    """Whether the calibration can explain the coverage; None without one."""
    needed: int | None = None
    """The least n for a finite threshold, if n is less."""
    too_many: bool = False
    """Whether it misses more than twice as often as it may, though no test rejects."""
    runs: int | None = None
    """Of consecutive misses, if their order was given."""
    cluster_p_value: Real | None = None
    clustered: bool | None = None
    groups: Mapping[Any, "Holdout"] = field(default_factory=dict)
    missed_together: bool = False
    """Whether groups that pass one by one, and share no test, cover too few as one log."""
    ranks_at_delta: bool = False
    most_covered: int | None = None
    """In the most favourable arithmetic, if rounding decides whether some cases are covered."""
    sizes: Sizes | None = field(default=None, repr=False, compare=False)
    title = "Coverage on new cases"

    @property
    def tests(self) -> list["Holdout"]:
        """The whole log, if it has a test, and the groups."""
        return [x for x in (self, *self.groups.values()) if x.evidence]

    @property
    def ranked(self) -> list[tuple[Any, "Holdout"]]:
        """The groups, worst first: by verdict, then by the coverage seen."""
        lowest = sorted(self.groups.items(), key=lambda x: x[1].covered / x[1].total)
        return sorted(lowest, key=lambda x: x[1].finding.severity, reverse=True)

    @property
    def share(self) -> Fraction:
        """The part of the significance that the groups leave for the whole log's test."""
        if len(self.groups) == 1:
            return self.significance
        return self.significance - sum(group.significance for group in self.groups.values())

    @property
    def cut(self) -> Fraction:
        """The p-value at which a test rejects. That of the runs takes half of the share."""
        return self.share if self.runs is None else self.share / 2

    @property
    def assumption(self) -> str:
        by_count = all(x.law and not x.units and x.alpha is None for x in self.tests)
        return "exchangeable" if by_count else "i.i.d."

    @property
    def law(self) -> CoverageLaw | None:
        return None if self.n is None or self.rank is None else CoverageLaw(self.n, self.rank)

    @property
    def units(self) -> int | None:
        """How many there are, if their mean share is tested."""
        return self.evidence.size if self.evidence and self.evidence.by_unit else None

    @property
    def target_p_value(self) -> Real | None:
        """The chance of so few covered, if the coverage were the target."""
        return self.evidence.under(1 - self.alpha) if self.evidence and self.alpha else None

    @cached_property
    def target(self) -> str | None:
        """Whether the log shows it "met" or "missed", or leaves it "open"."""
        if self.evidence is None or self.alpha is None:
            return None
        if self.evidence.under(1 - self.alpha) <= self.cut:
            return "missed"
        return "met" if self.evidence.over(1 - self.alpha) <= self.cut else "open"

    @cached_property
    def too_high(self) -> Real | None:
        """The chance of so many covered without ties, if it is 1 in 1,000 or less."""
        if not self.law or self.units or self.covered <= self.law.mean * self.total:
            return None
        chance = self.law.holdout_cdf(self.covered - 1, self.total).complement()
        return chance if chance <= FAR else None

    def fails(self, covered: Fraction) -> bool:
        """Whether a test would have rejected this much coverage."""
        assert self.evidence is not None
        other = replace(self.evidence, covered=covered)
        if self.alpha and other.under(1 - self.alpha) <= self.cut:
            return True
        p_value, cut = other.unexplained(self.law, self.cut) if self.law else (1, 0)
        return p_value <= cut

    @cached_property
    def lowest_passing(self) -> Fraction | None:
        """The least coverage that neither test would have rejected; by unit, to four places."""
        if self.evidence is None:
            return None
        size = self.evidence.size
        steps = _STEPS if self.units else size
        mean = 1 - self.alpha if self.alpha else self.law.mean if self.law else 1
        passes = lambda i: not self.fails(Fraction(i * size, steps))  # noqa: E731
        return Fraction(least_true(passes, 0, steps, int(mean * steps)), steps)

    @property
    def interval(self) -> tuple[Real, Real]:
        """For the true coverage, at confidence 1 - significance: Clopper and Pearson's for rows.

        For units it holds the mean coverages that neither one-sided test rejects.

        Proofs: clopper-pearson, holdout-target.
        """
        tail, x, m = self.significance / 2, self.covered, self.total
        if (seen := self.evidence) is None or not seen.by_unit:
            return (
                beta_quantile(m, x, tail) if x else Known(Fraction(0)),
                beta_quantile(m, x + 1, 1 - tail) if x < m else Known(Fraction(1)),
            )
        mean = int(_STEPS * seen.mean)
        low = least_true(lambda i: seen.over(Fraction(i, _STEPS)) > tail, 1, _STEPS - 1, mean)
        high = least_true(lambda i: seen.under(Fraction(i, _STEPS)) <= tail, 1, _STEPS - 1, mean)
        return Known(Fraction(low - 1, _STEPS)), Known(Fraction(high, _STEPS))

    def answer(self) -> Answer:
        return holdout_answer(self)

    def plot_groups(self, ax: Axes | None = None) -> Axes:
        """The coverage of the log and of each group, with its interval; the worst groups first."""
        return plot_holdout(self, ax)

    def pictures(self) -> list[Axes]:
        return [self.plot_groups()]

    def _claim(self) -> Certified | None:
        return certificates.holdout(self)
