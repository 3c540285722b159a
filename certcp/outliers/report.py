"""`Discoveries`: the outliers that were found, and the verdict on someone's list of them."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from certcp import certificates
from certcp.inputs.columns import Mask, Positions, Reals
from certcp.inputs.numbers import to_text
from certcp.outliers import wording
from certcp.outliers.step_up import Tests
from certcp.reports.answers import Answer, Listing
from certcp.reports.plots import INK, REQUIRED, TARGET, Axes, legend_below, new_axes
from certcp.results import Certified, Judgement
from certcp.verdicts import CONSERVATIVE, INCONCLUSIVE, INVALID, VALID, Verdict

if TYPE_CHECKING:
    from certcp.files.sheets import Sheet


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Discoveries(Judgement):
    """The tests that are declared outliers. The verdict is on `reported`, and None without it."""

    fdr: Fraction
    rejected: Mask
    """A mask over the tests. Units are in the order of their first rows."""
    reported: Mask | None
    tests: Tests = field(repr=False)
    notes: tuple[str, ...] = ()
    test_of_row: Positions | None = field(default=None, repr=False)
    """Where units were tested, the one that each row belongs to."""
    names: tuple[str, Any] | None = field(default=None, repr=False)
    """What a file calls its tests, and the name of each."""
    source: "Sheet | None" = field(default=None, repr=False)
    """The rows of tests in a file."""
    title, assumption = "Outliers", "exchangeable"

    @property
    def n(self) -> int:
        return len(self.tests.calibration)

    @property
    def m(self) -> int:
        return len(self.rejected)

    @cached_property
    def p_values(self) -> Reals:
        """The nearest floats, for SciPy and pandas. No decision here was made from them."""
        return self.tests.numerators / (self.n + 1)

    @property
    def min_size(self) -> int:
        """The fewest calibration scores with which one outlier alone can be discovered."""
        return math.ceil(self.m / self._level) - 1

    @property
    def fewest_discoveries(self) -> int:
        """There are none, or at least so many: no p-value is under 1 / (n + 1)."""
        return math.ceil(self.m / (self._level * (self.n + 1)))

    @property
    def _level(self) -> Fraction:
        return self.fdr / self.tests.inlier_share

    @cached_property
    def finding(self) -> Verdict | None:
        listed = self.reported
        if listed is None:
            return None
        if (listed & ~self.rejected).any():
            return INCONCLUSIVE if self.is_a_variant else INVALID
        if (listed == self.rejected).all():
            return VALID
        if not listed.any() or self.tests.is_list_up_to(self.fdr, listed):
            return CONSERVATIVE
        return INCONCLUSIVE

    @cached_property
    def is_a_variant(self) -> bool:
        """Whether the list may be Storey's as it is often coded, counting only p > lambda."""
        tests, listed = self.tests, self.reported
        if not tests.adaptive or listed is None or not (listed & ~self.rejected).any():
            return False
        share = tests.estimate(tests.middle + 1, Fraction(tests.middle, self.n + 1))
        return replace(tests, adaptive=False).is_list_up_to(self.fdr / share, listed)

    @cached_property
    def largest_p_value(self) -> Fraction | None:
        """Of the discoveries."""
        found = self.tests.numerators[self.rejected]
        return Fraction(int(found.max()), self.n + 1) if len(found) else None

    def answer(self) -> Answer:
        shown, counts = self.rejected, {}
        if self.reported is not None:
            extra, missed = self.reported & ~self.rejected, self.rejected & ~self.reported
            shown, counts = extra | missed, {"extra": int(extra.sum()), "missed": int(missed.sum())}
        names = "n", "m", "min_size", "fewest_discoveries", "assumption"
        record = {
            "verdict": self.finding,
            "fdr": to_text(self.fdr),
            **{name: getattr(self, name) for name in names},
            "higher_is_better": self.tests.higher_is_better,
            "adaptive": self.tests.adaptive,
            "inlier_share": str(self.tests.inlier_share) if self.tests.adaptive else None,
            "discoveries": int(self.rejected.sum()),
            "largest_p_value": self.largest_p_value and str(self.largest_p_value),
            **counts,
            "notes": list(self.notes),
        }
        listing = self._listing(np.flatnonzero(shown).tolist())
        headline, facts = wording.headline(self), wording.facts(self)
        return Answer(headline, facts, record, listing, method=wording.method(self))

    def _listing(self, places: list[int]) -> Listing:
        """The discoveries; or for a list, the tests on which it differs."""
        unit, names = self.names or ("test, from 1", range(1, self.m + 1))
        header = [unit, "score", "normal ones as strange"]

        def row(place: int) -> list[str]:
            as_strange = f"{self.tests.numerators[place] - 1:,} of {self.n:,}"
            cells = [str(names[place]), wording.score_text(self.tests.scores, place), as_strange]
            if self.reported is not None:
                cells.append("left out" if self.rejected[place] else "listed without enough cause")
            return cells

        def record() -> dict[str, list[object]]:
            found = {"rejected": self.rejected.tolist(), "p_values": self.p_values.tolist()}
            return found if self.test_of_row is None else found | {"units": list(map(str, names))}

        if self.reported is not None:
            header.append("in the list")
        return (Listing if places else _Unlisted)(header, places, row, record)

    def _claim(self) -> Certified | None:
        return certificates.discoveries(self)

    def pictures(self) -> list[Axes]:
        ax, found = new_axes(), int(self.rejected.sum())
        ranks = np.unique(np.append(np.geomspace(1, self.m, 400).round(), found or 1)).astype(int)
        p, within = np.sort(self.p_values)[ranks - 1], ranks <= found
        line = ranks * float(self._level) / self.m
        ax.loglog(ranks[within], p[within], ".", color=REQUIRED, label="flagged")
        ax.loglog(ranks[~within], p[~within], ".", color=INK, label="not flagged")
        ax.loglog(ranks, line, "--", color=TARGET, label="limit")
        for axis, spelling in ((ax.xaxis, "{x:,.0f}"), (ax.yaxis, lambda x, _: f"{100 * x:g}%")):
            axis.set_major_formatter(spelling)
            axis.set_minor_formatter("")
        ax.set(title="Flagged: all up to the last one under the limit")
        ax.set(xlabel="those tested, the strangest first", ylabel="share of normal ones as strange")
        legend_below(ax, 3)
        return [ax]


class _Unlisted(Listing):
    """No row to show, though JSON has every test."""

    def __str__(self) -> str:
        return ""
