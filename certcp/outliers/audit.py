"""Find the outliers among some tests, or judge someone's list of them."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from certcp.cases.premises import examined
from certcp.cases.samples import Declared, Judged, Sample, some_rows
from certcp.errors import InputError, brief
from certcp.inputs.columns import Column, Mask, Positions, Reals, as_array
from certcp.inputs.flags import as_mask
from certcp.inputs.levels import level
from certcp.inputs.numbers import Number, as_flag
from certcp.inputs.pairing import paired
from certcp.inputs.units import Units, as_units
from certcp.outliers.doubts import doubts_about
from certcp.outliers.report import Discoveries
from certcp.outliers.step_up import Tests
from certcp.outliers.ties import with_ties
from certcp.reports.premises import ASSUMED, EXCHANGEABILITY, FIXED, Premise
from certcp.scores.columns import Scores, as_scores, doubles
from certcp.verdicts import CONSERVATIVE

_EXCHANGEABLE = "given the outliers, the other tests are like the calibration rows"


class Rows(NamedTuple):
    """The calibration rows, or those of the tests."""

    scores: Scores
    units: Units | None = None

    def take(self, rows: Positions) -> "Rows":
        return Rows(self.scores.take(rows), self.units and self.units.within(rows))


@dataclass(frozen=True, kw_only=True)
class Design:
    """What is asked of the rows."""

    fdr: Fraction
    higher_is_better: bool
    adaptive: bool
    cover: str
    reported: NDArray[Any] | None
    """Flags, or scikit-learn's -1 for an outlier and 1 for an inlier."""
    score: str
    """The name by which `ignore` vouches for the scores."""
    is_ignored: bool


@paired("calibration", "units")
@paired("test", "reported", "test_units")
def discoveries(
    calibration: Column,
    test: Column,
    fdr: Number,
    *,
    higher_is_better: bool = False,
    adaptive: bool = False,
    reported: Column | None = None,
    units: Iterable[Hashable] | None = None,
    test_units: Iterable[Hashable] | None = None,
    cover: str | None = None,
    ignore: str | Iterable[str] = (),
    **declared: Unpack[Declared],
) -> Discoveries:
    """The outliers among `test`, of which on average at most the share `fdr` are inliers.

    Proofs: p-value, outlier-fdr, outlier-storey, unit-scores.

    Parameters
    ----------
    calibration, test
        Scores of inliers that the scoring model was not fitted on, and those to be tested.
    fdr
        The false discovery rate.
    higher_is_better
        A smaller score is stranger, and not a larger one.
    adaptive
        Use Storey's rule, which finds more where many tests are outliers. It counts the p-values of
        at least lambda, which is 1/2 rounded down to a multiple of 1 / (n + 1). Code that counts
        only those above lambda can exceed its rate, so its extra discoveries are inconclusive.
    reported
        A list to audit: a flag for each test, or scikit-learn's -1 for an outlier and else 1.
    units, test_units, cover
        Each row's unit, to test whole units. One is an inlier if "all" its rows are, or "any".
    ignore, declared
        Answers to doubts, as the report offers them.

    Returns
    -------
    Discoveries
        ``.rejected`` marks the outliers, and ``.verdict`` is on `reported`. ``.min_size`` is the
        fewest calibration scores with which a lone outlier can be found.

    Examples
    --------
    >>> certcp.outliers.discoveries(range(1, 40), [50, 45, 20], fdr=0.1).rejected
    array([ True,  True, False])
    """
    ours, theirs = as_scores(calibration, "calibration"), as_scores(test, "test")
    if (units is None) != (test_units is None):
        raise InputError("units and test_units go together; pass both")
    ignored = {ignore} if isinstance(ignore, str) else set(ignore)
    if unknown := ignored - {"scores"}:
        raise InputError(f"ignore={brief(unknown.pop())} is unknown; it takes only 'scores'")
    design = Design(
        fdr=level(fdr, "fdr"),
        higher_is_better=as_flag(higher_is_better, "higher_is_better"),
        adaptive=as_flag(adaptive, "adaptive"),
        cover=cover_of(cover, units is not None),
        reported=None if reported is None else as_array(reported, "reported"),
        score="scores",
        is_ignored=bool(ignored),
    )
    inliers = Rows(ours, as_units(units, len(ours)))
    return examined(
        judged(inliers, Rows(theirs, as_units(test_units, len(theirs))), design), declared
    )


def cover_of(cover: str | None, has_units: bool) -> str:
    if cover is not None and not has_units:
        raise InputError("cover says when a unit is an inlier; name the units too")
    if cover not in (None, "all", "any"):
        raise InputError(f"cover={brief(cover)} gives a unit no score to test; choose all or any")
    return cover or "all"


def judged(ours: Rows, theirs: Rows, design: Design) -> Judged[Discoveries]:
    result = _found(ours, theirs, design)

    def other(**changes: Any) -> Discoveries:
        return _found(ours, theirs, replace(design, **changes))

    def sample() -> Sample:
        keys = doubles(ours.scores.keys)
        return Sample(
            scores=-keys if design.higher_is_better else keys,
            values={}
            if _share_their_mode(keys, doubles(theirs.scores.keys))
            else {"score": ours.scores},
            by_unit={} if ours.units is None else None,
            rows_are="calibration",
            judge_rows=lambda rows: _found(ours.take(rows), theirs, design),
        )

    stated = [Premise(EXCHANGEABILITY, ASSUMED, _EXCHANGEABLE)]
    if result.finding == CONSERVATIVE and result.reported is not None and result.reported.any():
        stated.append(Premise(FIXED, ASSUMED, "so was the list's lower rate"))
    doubts = doubts_about(result, other, design.reported, design.score, design.is_ignored)
    return Judged(result, sample, doubts=doubts, stated=stated)


def _share_their_mode(calibration: Reals, tests: Reals) -> bool:
    """A heap that the tests have too does no harm, whatever it stands for."""
    values, counts = np.unique(calibration[some_rows(len(calibration))], return_counts=True)
    shares = [np.mean(x == values[counts.argmax()]) for x in (calibration, tests)]
    return bool(counts.max() > 1 and shares[1] >= shares[0] / 2)


def _found(ours: Rows, theirs: Rows, design: Design) -> Discoveries:
    if not len(ours.scores) or not len(theirs.scores):
        name = "test" if len(ours.scores) else "calibration"
        raise InputError(f"{name} is empty; pass its scores")
    inliers, scores, notes = with_ties(ours.scores, theirs.scores)
    listed, units = None, theirs.units and _in_order(theirs.units)
    if design.reported is not None:
        listed = _listed(design.reported, len(scores))
    if units is not None:
        inliers = _of_units(ours._replace(scores=inliers), design)
        scores = _of_units(Rows(scores, units), design)
        listed = None if listed is None else units.largest(listed)
    tests = Tests(inliers, scores, design.higher_is_better, design.adaptive)
    return Discoveries(
        fdr=design.fdr,
        rejected=tests.rejected(design.fdr),
        reported=listed,
        tests=tests,
        notes=notes,
        test_of_row=None if units is None else units.codes,
    )


def _listed(flags: NDArray[Any], size: int) -> Mask:
    if flags.dtype.kind in "if" and (flags == -1).any() and (np.abs(flags) == 1).all():
        flags = flags == -1
    return as_mask(flags, "reported", size)


def _in_order(units: Units) -> Units:
    """Numbered by their first rows."""
    first = -units.largest(-np.arange(len(units.codes)))
    return units._replace(codes=Units.of(first[units.codes]).codes)


def _of_units(rows: Rows, design: Design) -> Scores:
    """The strangest score of each unit, or for "any" its least strange.

    Proof: unit-scores.
    """
    assert rows.units is not None
    sign = 1 if (design.cover == "all") != design.higher_is_better else -1
    order = rows.scores.ascending()[::sign]
    ranks = np.arange(len(order))
    if rows.units.counted is not None:
        ranks[~rows.units.counted[order]] = -1
    outermost = rows.units.within(order).largest(ranks)
    scores = rows.scores.take(order[outermost])
    if outermost.min() >= 0:
        return scores
    return Scores(np.where(outermost < 0, -sign * math.inf, scores.keys))
