"""Find or judge thresholds on a score, for precision, recall and the like."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar, Unpack

import numpy as np

from certcp.cases.premises import examined
from certcp.cases.samples import Declared, Judged, Sample
from certcp.errors import InputError, brief
from certcp.inputs.columns import Column, Positions, is_column
from certcp.inputs.flags import as_mask
from certcp.inputs.labels import Members, group_members
from certcp.inputs.levels import level, optional_level, with_complements
from certcp.inputs.numbers import Number, as_flag
from certcp.inputs.pairing import paired
from certcp.inputs.units import ANY
from certcp.risk import grids
from certcp.risk.audit.doubts import doubts_about_scores, stated_premises
from certcp.risk.audit.pairs import RiskPair, overlap, without_overlap
from certcp.risk.audit.parts import AnyRisk, RiskGroups, ends_of
from certcp.risk.audit.report import RiskControl
from certcp.risk.audit.search import one_threshold
from certcp.risk.corrections import CORRECTIONS
from certcp.risk.design import Design, Spelling, check_groups, members_within
from certcp.risk.flagging import Labelled
from certcp.risk.metrics import METRICS, NPV, Metric
from certcp.risk.promises import one_of
from certcp.risk.units import as_unit_rule
from certcp.scores.arithmetic import ARITHMETICS
from certcp.scores.columns import as_scores, doubles
from certcp.scores.precision import with_precision

Value = TypeVar("Value")


@with_complements
@paired("scores", "labels", "units", "among", "groups")
def threshold(
    scores: Column,
    labels: Column,
    metric: str | Mapping[str, Number],
    target: Number | Mapping[Any, Number] | None = None,
    delta: Number | None = None,
    *,
    grid: str | Column | None = None,
    held_out: bool = False,
    deployed: Any = None,
    correction: str | None = None,
    strict: bool = False,
    higher_is_better: bool = False,
    arithmetic: str | None = None,
    prevalence: Number | Mapping[Any, Number] | None = None,
    units: Iterable[Hashable] | None = None,
    cover: str | None = None,
    among: Column | None = None,
    groups: Iterable[Hashable] | None = None,
    each: bool = False,
    ignore: str | Iterable[str] = (),
    **declared: Unpack[Declared],
) -> AnyRisk:
    """The least cautious threshold that is certified, as ``.safe_threshold``; or audit `deployed`.

    Proofs: risk-expectation, risk-monotone, learn-then-test, risk-together, risk-units,
    risk-prevalence.

    Parameters
    ----------
    scores, labels
        Each row's score, and whether it is positive; for "error", whether its answer is right.
    metric, target
        "precision", "npv" and "recall" must be at least the target, and "fpr" and "error" at most.
        A mapping gives several with their targets. With "npv" among them there are two thresholds,
        and rows between them abstain, unless one threshold is deployed.
    delta
        The chance that a target is missed. Without it, recall or "fpr" holds on average.
    deployed
        The threshold to audit, or a pair. Say whether it was fixed beforehand, with `held_out`, or
        picked on these rows, with its `grid`. Recall and "fpr" need neither.
    grid, correction
        The candidates, 0:1:0.01 unless given; and "holm", "bonferroni" or "fixed_sequence".
    strict, higher_is_better, arithmetic
        A row is flagged if its score is >= the threshold; or >, or where a higher one is better <=.
        Production compares them in "float64", "float32" or "decimal"; unless it is stated, in any.
    prevalence
        The share of positives in new cases, for a sample that was drawn class by class.
    units, cover, among
        Each row's unit; whether "all" its rows must be right, "any" or their "mean"; and the rows
        that count.
    groups, each
        Each row's group. They share delta unless `each`. A target, `deployed` or `prevalence` may
        then be a mapping by group.
    ignore, declared
        Answers to doubts, as the report offers them.

    Returns
    -------
    RiskControl, RiskPair or RiskGroups
        For one threshold, for two, or for groups.

    Examples
    --------
    >>> scores = np.arange(100) / 100
    >>> certcp.risk.threshold(scores, scores >= 0.6, "recall", 0.9, delta=0.05).safe_threshold
    0.6
    """
    column = as_scores(scores)
    if not (size := len(column)):
        raise InputError("scores is empty; pass one for each calibration case")
    rows = Labelled(
        column, as_mask(labels, "labels", size), as_unit_rule(units, cover, among, size)
    )
    ignored = {ignore} if isinstance(ignore, str) else set(ignore)
    if unknown := ignored - {"scores", "labels"}:
        raise InputError(f"ignore={brief(unknown.pop())} is unknown; it takes scores and labels")
    design = design_of(
        metric,
        target,
        delta,
        deployed=deployed,
        grid=grid,
        correction=correction,
        arithmetic=arithmetic,
        prevalence=prevalence,
        held_out=as_flag(held_out, "held_out"),
        strict=as_flag(strict, "strict"),
        higher_is_better=as_flag(higher_is_better, "higher_is_better"),
        each=as_flag(each, "each"),
        spelling=Spelling(ignored=ignored, literal=bool(declared.get("literal"))),
    )
    members = None if groups is None else group_members(groups, size)
    return examined(judged(rows, design, members), declared)


def design_of(
    metric: str | Mapping[str, Any],
    target: Any,
    delta: Number | None,
    *,
    deployed: Any,
    grid: str | Column | None,
    correction: str | None,
    arithmetic: str | None,
    prevalence: Any,
    **switches: Any,
) -> Design:
    if isinstance(metric, Mapping) == (target is not None) or not metric:
        raise InputError("give one metric and its target, or each of several with its own")
    alphas: dict[Metric, Any] = {}
    for name, own in metric.items() if isinstance(metric, Mapping) else [(metric, target)]:
        rate = METRICS[one_of(name, "metric", tuple(METRICS))]
        alphas[rate] = _each(own, partial(_risk_allowed, rate))
    return Design(
        alphas=alphas,
        delta=optional_level(delta, "delta"),
        deployed=_each(deployed, _as_ends),
        grid=None if grid is None else grids.as_grid(grid),
        correction=None if correction is None else one_of(correction, "correction", CORRECTIONS),
        arithmetic=None if arithmetic is None else one_of(arithmetic, "arithmetic", ARITHMETICS),
        prevalence=_each(prevalence, lambda x: level(x, "prevalence")),
        **switches,
    )


def _risk_allowed(metric: Metric, target: Number) -> Fraction:
    return metric.target(level(target, "target"))


def _each(value: Any, read: Callable[[Any], Value]) -> dict[Any, Value] | Value | None:
    if isinstance(value, Mapping):
        return {name: read(own) for name, own in value.items()}
    return None if value is None else read(value)


def _as_ends(deployed: Any) -> tuple[Number, ...]:
    ends = deployed.split(":") if isinstance(deployed, str) else deployed
    found = tuple(grids.as_threshold(x, "threshold") for x in (ends if is_column(ends) else [ends]))
    if len(found) not in (1, 2):
        raise InputError(f"the threshold {brief(deployed)} must be one number, or LOWER:UPPER")
    return found


def judged(rows: Labelled, design: Design, groups: Members | None) -> Judged[AnyRisk]:
    rows = replace(rows, scores=with_precision(rows.scores))
    result = _found(rows, design, groups)

    def turned() -> AnyRisk:
        return _found(rows, replace(design, higher_is_better=not design.higher_is_better), groups)

    def some(kept: Positions) -> AnyRisk:
        within = members_within(groups, kept, len(rows))
        return _found(rows.take(kept), _as_offered(design, result), within)

    return Judged(
        result,
        lambda: _sample(result, rows, groups, some),
        doubts=doubts_about_scores(result, rows, design, turned),
        stated=stated_premises(result, design.arithmetic),
        levels={"delta": design.delta},
    )


def _as_offered(design: Design, result: AnyRisk) -> Design:
    """Another reading must certify the very thresholds that are offered, and not just some."""
    if design.deployed is not None or not result:
        return design
    is_free = design.is_monotone and design.correction is None
    grid = design.grid or (None if is_free else grids.UNIT_GRID)
    return replace(design, deployed=_each(result.safe_threshold, _as_ends), grid=grid)


def _found(rows: Labelled, design: Design, groups: Members | None) -> AnyRisk:
    if groups is None:
        if design.each and not design.is_pair:
            raise InputError("each is for groups, or for two thresholds; leave it out")
        return _rule(rows, design)
    check_groups(groups, *design.alphas.values(), design.deployed, design.prevalence)
    found = {x: _rule(rows.take(own), design.of_group(x, groups)) for x, own in groups.items()}
    return RiskGroups(groups=found, delta=design.delta, delta_each=design.each)


def _rule(rows: Labelled, design: Design) -> RiskControl | RiskPair:
    """Proof: risk-together."""
    design.check(rows)
    if not design.is_pair:
        return one_threshold(rows, design)
    ends: list[Any] = [None, None]
    if design.deployed is not None:
        if overlap(design.deployed[0], design.deployed[1], design.strict):
            raise InputError("the two thresholds overlap; give the lower first, as in 0.3:0.7")
        ends = [(x,) for x in design.deployed][:: -1 if design.higher_is_better else 1]
    others = {metric: alpha for metric, alpha in design.alphas.items() if metric is not NPV}
    # A row that lies on the threshold is cleared, and so is not flagged by it.
    clearing = replace(design, alphas={NPV: design.alphas[NPV]}, strict=not design.strict)
    ways = 1 if design.each else 2
    pair = RiskPair(
        cleared=one_threshold(rows, replace(clearing, deployed=ends[0]), ways),
        flagged=one_threshold(rows, replace(design, alphas=others, deployed=ends[1]), ways),
        delta=design.delta,
        delta_each=design.each,
    )
    return without_overlap(pair, design.strict)


def _sample(
    result: AnyRisk, rows: Labelled, groups: Members | None, some: Callable[[Positions], AnyRisk]
) -> Sample:
    """The cases and errors of each threshold's first risk."""
    missed, counted = np.zeros((2, len(rows)), bool)
    rate, parts = (
        Fraction(0),
        result.groups.values() if isinstance(result, RiskGroups) else [result],
    )
    places: Iterable[Any] = [slice(None)] if groups is None else groups.values()
    for part, own in zip(parts, places, strict=True):
        for end in ends_of(part):
            assert end.flagging is not None
            picked = end.flagging.flags(end.judged) != end.metric.of_unflagged
            wrong = end.flagging.rows.wrong(end.metric)
            missed[own] |= picked & wrong
            counted[own] |= wrong if end.metric.is_monotone else picked
            rate = max(rate, end.promise.alpha if end.flagging.prevalence is None else Fraction(1))
    if rows.units is not None:
        counted &= rows.units.counted
        rate = Fraction(1) if rows.units.cover == ANY else rate
    return Sample(
        scores=doubles(rows.scores.keys),
        losses=missed.astype(float),
        missed=missed & counted,
        counted=counted,
        rate=rate,
        values={"score": rows.scores},
        by_unit={"cover": "mean"} if rows.units is None else None,
        rows_are="calibration",
        judge_rows=some,
    )
