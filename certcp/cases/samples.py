"""What was judged, in the one form in which every guarantee has its premises examined."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar

import numpy as np

from certcp.cases.statistics import ranks
from certcp.inputs.columns import Mask, Positions, Reals
from certcp.reports.premises import Doubt, Premise
from certcp.results import Judgement
from certcp.scores.columns import Scores, doubles

if TYPE_CHECKING:
    from certcp.cases.selection import Cases

Found = TypeVar("Found", bound=Judgement, covariant=True)
Some = Callable[[Positions], Judgement]
"""Asks the same question about some of the rows."""
FEW, SEVERAL, MANY = 4, 12, 20
"""Numbers of values in a column: the parts of a split, a feature's levels, the least for an id."""


class Declared(TypedDict, total=False):
    """What the caller of a function on arrays may declare, as the options of these names do."""

    independent: bool
    literal: bool


@dataclass(frozen=True, kw_only=True)
class Sample:
    """The rows that were judged. These are floats, since they can only raise a doubt."""

    scores: Reals
    """What the rule compares with its threshold in each row; or with no score, the row's loss."""
    losses: Reals | None = None
    """Where alike scores are nothing strange, as a classifier's: each row's loss."""
    missed: Mask | None = None
    """The rows that count against the promise."""
    counted: Mask | None = None
    """The rows that the promise is about, if not all: those that are flagged, for a precision."""
    rate: Fraction = Fraction(1)
    """The share of those that may be missed."""
    values: Mapping[str, Scores] = field(default_factory=dict)
    """The columns of numbers that the scores were made from, by role: score, y, pred and so on."""
    by_unit: Mapping[str, Any] | None = field(default_factory=dict)
    """The options that go with ``--unit`` to allow for alike rows; None if units were given."""
    valued: Mask | None = None
    """The rows whose values are judged, if others only fill their places."""
    unit_scores: Reals | None = None
    """Where each `counted` row stands for its unit: that unit's score."""
    members: Mapping[Any, Positions] | None = None
    """For arrays: the rows of each group that is judged apart. A request's cases have its own."""
    threshold: float | None = None
    """On the scale of `scores`, where one threshold accepts those up to it."""
    rows_are: str | None = None
    """Which rows a file should hold: "calibration", "only calibration", or "new" ones."""
    judge_rows: Some | None = None
    """For arrays: the same question about some of the rows. A request needs none."""

    def column(self, role: str) -> Reals | None:
        found = self.values.get(role)
        fits = found is not None and found.keys.shape == self.scores.shape
        return doubles(found.keys) if found is not None and fits else None

    def ranks(self, rows: Positions) -> Reals:
        """Of these rows' losses, or else of their scores. Most columns ask about the same rows."""
        if self._ranked.get("rows") is not rows:
            values = next(x for x in (self.unit_scores, self.losses, self.scores) if x is not None)
            self._ranked.update(rows=rows, ranks=ranks(values[rows]))
        return np.asarray(self._ranked["ranks"])

    def ranks_within(self, rows: Positions, groups: Positions | None) -> Reals:
        """Those ranks, less the mean of each row's group."""
        values = self.ranks(rows)
        if groups is None:
            return values
        own = np.unique(groups[rows], return_inverse=True)[1]
        return np.asarray(values - (np.bincount(own, values) / np.bincount(own))[own])

    @cached_property
    def _ranked(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True, eq=False)
class Feature:
    """A column that is not judged, on some rows. Its values are numbered from 0, in their order."""

    name: str
    rows: Positions
    codes: Positions
    size: int
    label: Callable[[int], str]
    numbers: Reals | None
    """Its values, if they are numbers."""
    is_judged: bool = False

    @cached_property
    def counts(self) -> Positions:
        """How many rows have each value."""
        return np.bincount(self.codes)

    @property
    def values(self) -> Reals:
        """Each row's number."""
        assert self.numbers is not None
        return self.numbers[self.codes]

    @property
    def holds_chances(self) -> bool:
        """Numbers from 0 to 1 are a model's outputs, unless they are so few as to be levels."""
        numbers = self.numbers
        return numbers is not None and len(numbers) > FEW and numbers[0] >= 0 and numbers[-1] <= 1

    @property
    def is_mingled(self) -> bool:
        """Whether its values are spread through the file. Blocks of rows may have two sources."""
        changes = np.count_nonzero(np.diff(self.codes))
        return bool(changes >= min(2 * self.size, (self.size + len(self.rows)) / 2))

    @property
    def is_even(self) -> bool:
        """Whether each value has exactly as many rows, as it has only by design."""
        return bool(np.ptp(self.counts) == 0)

    @property
    @np.errstate(invalid="ignore")
    def is_row_number(self) -> bool:
        return self.size == len(self.rows) and (
            self.numbers is None or not (self.numbers % 1).any()
        )

    @property
    def is_named_as_id(self) -> bool:
        return re.search(r"(^|[\W_])(?i:id)$|[a-z]I[Dd]$", self.name) is not None

    def take(self, kept: Mask) -> "Feature":
        held, codes = np.unique(self.codes[kept], return_inverse=True)
        numbers = None if self.numbers is None else self.numbers[held]
        shown = replace(self, rows=self.rows[kept], codes=codes, size=len(held), numbers=numbers)
        return replace(shown, label=lambda code: self.label(held[code]))


@lru_cache(8)
def some_rows(size: int, most: int = 20_000) -> Positions:
    """All of them, or about so many, drawn by a fixed seed."""
    rows = np.arange(min(size, most))
    if size > most:
        rows = np.unique(np.random.RandomState(0).randint(size, size=most))
    rows.flags.writeable = False
    return rows


@dataclass(frozen=True)
class Judged(Generic[Found]):
    """A result whose premises are yet to be examined."""

    result: Found
    sample: Callable[[], Sample] | None = None
    """It is made only for the reading that the user gave. None where a row is not one case."""
    cases: Sequence["Cases"] = ()
    """One for each source, in their order. The sample is of the first."""
    doubts: Iterable[Doubt] = ()
    """The guarantee's own. A generator runs only for the reading that the user gave."""
    stated: Sequence[Premise] = ()
    """The premises that the guarantee has checked, or that its own options declare."""
    levels: Mapping[str, Any] = field(default_factory=dict)
    """alpha and delta as they were given."""
    omitted: Sequence[str] = ()
    """The premises that this guarantee does not have."""
    statements: Mapping[str, str] = field(default_factory=dict)
    """Its own words for those that it has in another form."""
