"""What a stretch of rounds did, in exact numbers."""

from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp import certificates
from certcp.exact.ratios import quotient
from certcp.inputs.numbers import to_text
from certcp.online.plots import Series, pictures
from certcp.online.words import (
    TERMS,
    bound_words,
    json_value,
    least_words,
    says_nothing,
    seen_words,
    short_text,
)
from certcp.reports.answers import Answer, Fact
from certcp.reports.plots import Axes
from certcp.reports.words import level_words
from certcp.results import Certified, Judgement
from certcp.scores.columns import as_scores
from certcp.split.guarantees import ACCEPT_RULE
from certcp.verdicts import HOLDS, INCONCLUSIVE, Verdict

GUARANTEED = Verdict("guaranteed", HOLDS)


def miss_rate_bound(step: Fraction, first_level: Fraction, rounds: int) -> Fraction:
    """How far from alpha the miss rate of the unprojected update can be, on any stream.

    Proof: aci-bound.
    """
    return (max(first_level, 1 - first_level) + step) / (step * rounds)


@dataclass(frozen=True, kw_only=True)
class Account(Judgement):
    """The counts of some consecutive rounds, and the terms of the identity that they satisfy:

        misses - alpha * rounds = (first_level - next_level + lower - upper + switching) / step

    For projected DtACI and OLCP-Hedge, `expected_misses` stands in place of `misses`.

    Proofs: aci-bound, projected-identity, mixture-identity.
    """

    method: str
    projected: bool
    alpha: Fraction
    step: Fraction
    window: int
    bandwidth: float | None
    rounds: int
    misses: int
    infinite: int
    """How many rounds had the threshold inf."""
    empty: int
    """How many rounds had the threshold -inf."""
    first_level: Fraction
    next_level: Fraction
    lower: Fraction
    """The sum of what projection added at 0."""
    upper: Fraction
    """The sum of what projection took off at 1."""
    switching: Fraction
    """What changes in the experts' probabilities added to their mean level."""
    expected_misses: Fraction | None
    """Of an expert drawn by those probabilities; None where one level makes the output."""
    overall_bound: Fraction | None
    """The `bound` of all the method's rounds up to the last of these."""
    title, assumption = "Online conformal run", "none"

    @property
    def finding(self) -> Verdict:
        """A bound that says nothing yet is no pass. A method is projected only on request."""
        if self.projected:
            return Verdict("projected", HOLDS, 1)
        if self.overall_bound is None or says_nothing(self.overall_bound, self.alpha):
            return INCONCLUSIVE
        return GUARANTEED

    @property
    def excess(self) -> Fraction:
        """The right side of the identity."""
        moves = self.lower - self.upper + self.switching
        return (self.first_level - self.next_level + moves) / self.step

    @property
    def bound(self) -> Fraction | None:
        """The most that |misses / rounds - alpha| can be on any stream; None if projected."""
        if self.projected or not self.rounds:
            return None
        return miss_rate_bound(self.step, self.first_level, self.rounds)

    @property
    def coverage(self) -> Fraction | None:
        return self._share(self.rounds - self.misses)

    @property
    def infinite_share(self) -> Fraction | None:
        return self._share(self.infinite)

    @property
    def empty_share(self) -> Fraction | None:
        return self._share(self.empty)

    def answer(self) -> Answer:
        own = [field.name for field in fields(Account) if field.compare]
        record = {name: json_value(getattr(self, name)) for name in own}
        shares = ("coverage", "infinite_share", "empty_share", "excess", "bound")
        record |= {name: json_value(getattr(self, name)) for name in shares}
        record |= {"verdict": self.finding, "bandwidth": self.bandwidth, **TERMS}
        name = f"projected {self.method}" if self.projected else self.method
        settings = f"{name}, with a step of {to_text(self.step)} and a window of {self.window:,}"
        if self.bandwidth:
            settings += f", at a bandwidth of {self.bandwidth:.6g}"
        facts = [("Rule", f"It is {settings}.")]
        if not self.rounds:
            headline = "there is no round yet, since the first score only fills the window."
            return Answer(f"{self.finding.upper()}: {headline}", facts, record)
        sets = f"{self.infinite:,} had an infinite threshold, and {self.empty:,} an empty set"
        facts.append(("Rounds", f"Of {self.rounds:,}, {self.misses:,} missed, {sets}."))
        if self.finding == GUARANTEED:
            words = (
                "The guarantee is a share of all rounds, and says nothing about any one of them."
            )
            facts.append(("Caution", words))
        headline = f"{self.finding.upper()}: {seen_words(self.misses, self.rounds, self.alpha)}."
        return Answer(f"{headline} {self._promise()}", facts, record, method=self._method())

    def _promise(self) -> str:
        if self.overall_bound is None:
            return "The projected rule, which you asked for, guarantees no coverage."
        if self.finding == INCONCLUSIVE:
            advice = "Run a longer stream, or take a larger step."
            return f"The guarantee says nothing over so few rounds. This is no pass. {advice}"
        rounds = "so many rounds" if self.overall_bound == self.bound else "all its rounds so far"
        least = least_words(self.overall_bound, self.alpha)
        return f"Whatever the data, {self.method} covers {least} of {rounds}."

    def _method(self) -> list[Fact]:
        counted, terms = "misses", ["first level - next level"]
        values = [f"{short_text(self.first_level)} - {short_text(self.next_level)}"]
        if self.projected:
            terms.append("+ lower - upper")
            values.append(f"+ {short_text(self.lower)} - {short_text(self.upper)}")
        if self.expected_misses is not None:
            counted = "the experts' expected misses"
            terms.append("+ switching")
            values.append(f"+ {short_text(self.switching)}")
        lines = [
            ("Levels", level_words(self.alpha, None)),
            ("Identity", f"{counted} - alpha * rounds = ({' '.join(terms)}) / step"),
            (
                "Its terms",
                f"{float(self.excess):.6g} = ({' '.join(values)}) / {short_text(self.step)}",
            ),
            (
                "Guarantee",
                "none: a projected rule can miss every score of a rising stream"
                if self.bound is None
                else f"{bound_words(self.bound, self.alpha)}, on every stream",
            ),
            ("Accept rule", ACCEPT_RULE),
        ]
        if self.overall_bound is not None and self.overall_bound != self.bound:
            lines.insert(-1, ("All rounds", bound_words(self.overall_bound, self.alpha)))
        return lines

    def _share(self, count: int) -> Fraction | None:
        return Fraction(count, self.rounds) if self.rounds else None


@dataclass(frozen=True, kw_only=True, eq=False)
class Run(Account):
    """An account with an entry for each round. A method's first score ever makes no round."""

    thresholds: NDArray[Any] = field(repr=False)
    errors: NDArray[np.bool_] = field(repr=False)
    """True where the score exceeded the threshold."""
    scores: NDArray[Any] = field(repr=False)
    level_numerators: list[int] = field(repr=False)
    level_denominator: int = field(repr=False)
    shows_widths: bool = field(default=False, repr=False)
    """Whether a set is twice as wide as its threshold."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    @cached_property
    def levels(self) -> list[Fraction]:
        """The level in each round, before its update."""
        return [Fraction(top, self.level_denominator) for top in self.level_numerators]

    def certificate(self) -> Certified | None:
        """It claims the counts and the bound, however little that says."""
        return certificates.online_run(self) if self.rounds else None

    def pictures(self, *, widths: bool = False) -> list[Axes]:
        levels = np.array([quotient(top, self.level_denominator) for top in self.level_numerators])
        series = Series(self.errors, levels, as_scores(self.thresholds).floats()[0])
        return (
            pictures(self.alpha, series, None, widths or self.shows_widths) if self.rounds else []
        )
