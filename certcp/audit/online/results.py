"""What the audit of an online log finds. Rounds count from 1."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from certcp.audit.results import Result
from certcp.exact.float_arrays import Reals
from certcp.exact.numbers import Number

Verdict: TypeAlias = Literal["exact", "drift", "borderline", "inconclusive", "invalid"]
VERDICTS: tuple[Verdict, ...] = ("exact", "drift", "borderline", "invalid")
EXACT, DRIFT, BORDERLINE, INVALID = range(4)


@dataclass(frozen=True)
class Departure:
    """How one column departs from its rule, shown at the first round that earns its verdict.

    "drift" is within the error of float arithmetic, and "borderline" within the printed digits.
    """

    verdict: Verdict
    count: int = 0
    """How many rounds are not exact."""
    round: int | None = None
    logged: Number = None
    expected: Number = None
    cause: str = ""


class Series(NamedTuple):
    """Each round in floats, for pictures."""

    errors: NDArray[np.bool_]
    levels: Reals
    thresholds: Reals | None


@dataclass(frozen=True, kw_only=True)
class OnlineAudit(Result):
    """A column that the log gives no means to check is None."""

    verdict: Verdict
    """The worst finding: a column's verdict, a lost guarantee, or thresholds left unchecked."""
    alpha: Fraction
    step: Fraction
    projected: bool | None
    """Which update the levels follow; None if they never reach a boundary, where the two differ."""
    window: int | None
    plus_one: bool
    rounds: int
    misses: int
    levels: Departure
    thresholds: Departure | None
    unchecked: int
    """How many of the first thresholds go unchecked, because their window is not known."""
    errors: Departure | None
    bound: Fraction | None
    """The guarantee on |misses / rounds - alpha|, if it applies."""
    reason: str
    """Why it applies, or why not."""
    lost_in: int | None
    """The first round in which a set was not as the guarantee needs."""
    lower: Fraction
    upper: Fraction
    """What the stated update's projection adds at 0 and takes off at 1, over these errors."""
    series: Series = field(repr=False, compare=False)

    @property
    def departures(self) -> dict[str, Departure]:
        columns = {"levels": self.levels, "thresholds": self.thresholds, "errors": self.errors}
        return {name: found for name, found in columns.items() if found is not None}

    @property
    def first_round(self) -> int | None:
        """The first round that earns the verdict."""
        worst = [x for x in self.departures.values() if x.verdict == self.verdict]
        lost = self.lost_in if self.verdict == "invalid" else None
        return min((x.round for x in worst if x.round), default=lost)

    @property
    def guaranteed(self) -> bool:
        return self.bound is not None

    @property
    def passed(self) -> bool:
        """Whether the log follows its rules, and has the guarantee unless said to project."""
        return self.verdict in ("exact", "drift")
