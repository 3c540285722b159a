"""Judge candidates that are given by their losses, or by their counts of errors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.cases.samples import Judged, Sample
from certcp.errors import InputError, LimitError, brief
from certcp.inputs.columns import Mask, Positions
from certcp.inputs.labels import Members
from certcp.inputs.levels import level
from certcp.inputs.numbers import Number, rational, to_text
from certcp.inputs.units import ANY, MEAN
from certcp.risk.audit.doubts import doubts_about_losses, stated_premises
from certcp.risk.audit.parts import RiskGroups, ends_of
from certcp.risk.audit.report import RiskControl
from certcp.risk.corrections import CORRECTIONS, MONOTONE, certify
from certcp.risk.design import NO_FALLBACK, Spelling, check_groups, members_within, of_group, shared
from certcp.risk.losses import Losses
from certcp.risk.metrics import Risk
from certcp.risk.promises import (
    BETTING,
    BINOMIAL,
    EXPECTATION,
    HOEFFDING_BENTKUS,
    TESTS,
    Promise,
    one_of,
)
from certcp.risk.units import UnitRule


@dataclass(frozen=True, kw_only=True)
class LossDesign:
    """What is asked of a matrix of losses. `alpha` and `deployed` may be given by group."""

    alpha: Any
    delta: Fraction | None
    bound: Number = 1
    test: str | None = None
    correction: str | None = None
    deployed: Any = None
    held_out: bool = False
    each: bool = False


def judged(
    losses: Losses,
    design: LossDesign,
    units: UnitRule | None,
    groups: Members | None,
    spelling: Spelling,
) -> Judged[RiskControl | RiskGroups]:
    result = of_losses(losses, design, units, groups)

    def some(kept: Positions) -> RiskControl | RiskGroups:
        within = members_within(groups, kept, len(losses.values))
        is_offered = design.deployed is None and result.passed
        asked = replace(design, deployed=result.safe_threshold) if is_offered else design
        return of_losses(losses.take(kept), asked, units and units.take(kept), within)

    ends = ends_of(result)
    return Judged(
        result,
        lambda: _sample(ends, losses, units, groups, some),
        doubts=doubts_about_losses(ends, spelling),
        stated=stated_premises(result, None),
        levels={"delta": design.delta},
    )


def of_losses(
    losses: Losses, design: LossDesign, units: UnitRule | None, groups: Members | None
) -> RiskControl | RiskGroups:
    if groups is None:
        if design.each or isinstance(design.alpha, Mapping) or isinstance(design.deployed, Mapping):
            raise InputError("each, and values by group, are for groups; name the groups too")
        return one_matrix(losses, design, units)
    check_groups(groups, design.alpha, design.deployed)
    found, delta = {}, shared(design.delta, 1 if design.each else len(groups))
    for name, rows in groups.items():
        alpha, deployed = of_group(design.alpha, name), of_group(design.deployed, name)
        own = replace(design, alpha=alpha, delta=delta, deployed=deployed)
        found[name] = one_matrix(losses.take(rows), own, units and units.take(rows))
    return RiskGroups(groups=found, delta=design.delta, delta_each=design.each)


def one_matrix(rows: Losses, design: LossDesign, units: UnitRule | None = None) -> RiskControl:
    test, correction, deployed = design.test, design.correction, design.deployed
    promise, matrix = promise_for(rows, design.alpha, design.delta, design.bound, test), rows
    if design.delta is None and (test is not None or correction is not None):
        raise InputError("a test or a correction needs delta; give it, or leave them out")
    how = MONOTONE if correction is None else one_of(correction, "correction", CORRECTIONS)
    if how == MONOTONE:
        rows.check_monotone()
    if deployed is not None and deployed not in rows.names:
        raise InputError(f"{brief(deployed)} is no candidate; choose from {brief(rows.names)}")
    if units is not None:
        promise = _for_units(promise, units, test)
        matrix = units.of_losses(rows, promise.bound)
    certified, each = certify(matrix, promise, how)
    if promise.test == BETTING:
        _refuse_ordered(matrix, certified, each)
    return RiskControl(
        promise=promise,
        each=each,
        correction=how,
        evidence=matrix,
        candidates=matrix.names,
        certified=certified,
        deployed=None if deployed is None else matrix.names.index(deployed),
        n=len(rows.values),
        units=units,
        is_fixed=design.held_out,
        notes=() if units and units.cover == MEAN else _notes(matrix, promise, test),
    )


def _for_units(promise: Promise, units: UnitRule, test: str | None) -> Promise:
    if promise.test == BETTING:
        raise InputError("betting depends on an order, which units lack; choose hoeffding-bentkus")
    if promise.delta is None and units.cover == ANY and not units.sizes(units.counted).all():
        raise InputError(NO_FALLBACK)
    if units.cover != MEAN or promise.test != BINOMIAL:
        return promise
    if test is not None:
        raise InputError("a unit's mean loss is not 0 or 1, as the binomial test needs; drop it")
    return replace(promise, test=HOEFFDING_BENTKUS)


def _sample(
    ends: list[RiskControl],
    losses: Losses,
    units: UnitRule | None,
    groups: Members | None,
    some: Callable[[Positions], RiskControl | RiskGroups],
) -> Sample:
    """Each row's loss at the candidate that is judged."""
    found = losses.nearest(ends[0].judged)
    for end, rows in zip(ends, () if groups is None else groups.values(), strict=False):
        found[rows] = losses.take(rows).nearest(end.judged)
    bound = ends[0].promise.bound
    is_binary = np.isin(found, (0, float(bound))).all() and not (units and units.cover == ANY)
    return Sample(
        scores=found,
        losses=found,
        missed=found > 0 if is_binary else None,
        counted=None if units is None else units.among,
        rate=max(end.promise.alpha for end in ends) / bound,
        by_unit={"cover": "mean"} if units is None else None,
        rows_are="calibration",
        judge_rows=some,
    )


def of_counts(risk: Risk, correction: str, also: Sequence[Risk] = ()) -> RiskControl:
    (metric, promise, counts), others = risk, [(x.evidence, x.promise) for x in also]
    certified, each = certify(counts, promise, correction, last_first=False, also=others)
    return RiskControl(
        metric=metric,
        promise=promise,
        evidence=counts,
        also=also,
        each=each,
        correction=correction,
        candidates=range(len(counts)),
        certified=certified,
        n=max(map(counts.count, range(len(counts)))),
        last_first=False,
    )


def promise_for(
    losses: Losses, alpha: Number, delta: Fraction | None, bound: Number, test: str | None
) -> Promise:
    """With the test that suits these losses, once they are known to lie within the bound."""
    most, risk = rational(bound, "bound"), rational(alpha, "alpha")
    risk = level(alpha, "alpha") if 0 < risk < 1 else risk
    if not 0 < risk < most:
        raise InputError(
            f"alpha={brief(alpha)} must lie strictly between 0 and the bound, {to_text(most)}"
        )
    if not Fraction(1, 10**100) <= most <= 10**100:
        raise LimitError("bound is past the limit, from 1e-100 to 1e100; scale the losses")
    losses.check_range(most)
    if delta is None:
        return Promise(risk, None, EXPECTATION, most)
    usual = BINOMIAL if losses.values.dtype == bool and most == 1 else HOEFFDING_BENTKUS
    kind = usual if test is None else one_of(test, "test", TESTS)
    if kind == BINOMIAL != usual:
        fault = f"and the binomial test is for losses of 0 or {to_text(most)}; choose another"
        losses.refuse(~losses.is_binary(most), fault)
    return Promise(risk, delta, kind, most)


def _refuse_ordered(losses: Losses, certified: Mask, each: Promise) -> None:
    """Unless Hoeffding-Bentkus, to which the order is nothing, certifies those candidates too."""
    for j in certified.nonzero()[0].tolist():
        if losses.looks_ordered(j) and not each.is_met(losses.total(j), len(losses.values)):
            raise InputError(
                f"the losses of candidate {brief(losses.names[j])} are sorted or bunched, and "
                "betting needs rows in random order; shuffle them once, or choose the test "
                "hoeffding-bentkus"
            )


def _notes(losses: Losses, promise: Promise, test: str | None) -> tuple[str, ...]:
    if promise.test == HOEFFDING_BENTKUS and not test and losses.is_binary(promise.bound).all():
        return ("If no other loss than these two can occur, the binomial test certifies more.",)
    if promise.test == BETTING:
        return (
            "Betting depends on the order of the rows. To try several would void its guarantee.",
        )
    return ()
