"""One threshold on a score: its candidates, how it was picked, and production's arithmetics."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from certcp.errors import InputError
from certcp.inputs.numbers import Number, rational
from certcp.inputs.units import MEAN
from certcp.reports.premises import FIXED, Doubt, Remedy
from certcp.risk import grids
from certcp.risk.audit.report import RiskControl
from certcp.risk.corrections import ANY_FLOAT, FIXED_SEQUENCE, HELD_OUT, HOLM, MONOTONE, certify
from certcp.risk.design import Design, Spelling, shared
from certcp.risk.flagging import Flagging, Labelled, picks, side_of
from certcp.risk.marks import outside
from certcp.risk.metrics import Metric, Risk
from certcp.risk.promises import BINOMIAL, EXPECTATION, FIXED_BETS, HOEFFDING_BENTKUS, Promise
from certcp.scores.arithmetic import EXACT
from certcp.scores.nearest_floats import key_of
from certcp.verdicts import BORDERLINE, VALID

Judge = Callable[[Sequence[Number], str, Number | None], RiskControl]
"""Of candidates, a correction, and the one that is deployed."""


def one_threshold(rows: Labelled, design: Design, ways: int = 1) -> RiskControl:
    """It is one of so many that share delta, unless they were all fixed beforehand.

    Proofs: risk-expectation, risk-monotone, learn-then-test, risk-together.
    """
    used, grid, correction = design.deployed and design.deployed[0], design.grid, design.correction
    spelling = design.spelling
    judge: Judge = partial(_judged, rows, design, ways)
    if design.is_monotone and correction is None:
        if grid is None:
            (metric,), delta = design.alphas, shared(design.delta, ways)
            side, promise = (
                side_of(picks(metric, design.sign)),
                _promise(rows, design, metric, delta),
            )
            grid = grids.from_scores(rows, metric, side, promise)
        return judge(grid if used is None else [*grid, used], MONOTONE, used)
    if design.held_out:
        return judge([used], HELD_OUT, used)
    if grid is None and used is not None and correction is None:
        return _however_picked(judge, used, spelling)
    keys = rows.scores.keys
    if grid is None and (used is not None or not 0 <= keys.min() <= keys.max() <= 1):
        raise InputError("give the grid of thresholds, fixed in advance, such as --grid 0:100:1")
    grid, how = grid or grids.UNIT_GRID, correction or HOLM
    candidates = grid if used is None else grids.with_deployed(grid, used)
    if candidates is None:
        return _off_the_grid(judge, used, judge(grid, how, None), spelling)
    result = judge(candidates, how, used)
    if how == FIXED_SEQUENCE and not result.certified.any():
        return _unless_hopeless(result, judge, spelling)
    return result


def _however_picked(judge: Judge, used: Number, spelling: Spelling) -> RiskControl:
    alone = judge([used], HELD_OUT, used)
    if not alone:
        return replace(alone, notes=("It fails even if it was fixed beforehand.", *alone.notes))
    if isinstance(used, float | np.floating) and (among_all := judge([used], ANY_FLOAT, used)):
        return among_all
    doubt = Doubt(
        FIXED,
        "The threshold passes if it was fixed before these rows were seen, and may not if it was "
        "picked on them.",
        [
            Remedy("it was fixed before", {"held_out": True}),
            Remedy(
                "it was picked on them",
                advice=f"give the {spelling.option('grid')} that it came from",
            ),
        ],
    )
    return replace(alone, unsettled=(doubt,))


def _off_the_grid(
    judge: Judge, used: Number, on_grid: RiskControl, spelling: Spelling
) -> RiskControl:
    result, value = _however_picked(judge, used, spelling), rational(used, "threshold")
    remedies = [
        Remedy(
            "it was fixed before these rows were seen",
            {"held_out": True},
            f"replace {spelling.option('grid')} by",
        )
    ]
    if certified := np.flatnonzero(on_grid.certified).tolist():
        place = min(certified, key=lambda j: abs(rational(on_grid.candidates[j], "grid") - value))
        nearest = on_grid.name_of(place)
        note = f"The nearest threshold on the grid that is certified is {nearest}."
        result = replace(result, notes=(*result.notes, note))
        advice = "deploy the nearest that is certified in its place:"
        remedies.insert(
            0, Remedy("it was picked on these rows", {spelling.threshold: nearest}, advice)
        )
    if not result.unsettled:
        return result
    evidence = (
        f"The threshold {result.name_of(0)} is not on the grid, so the grid does not vouch for it."
    )
    return replace(result, unsettled=(Doubt(FIXED, evidence, remedies),))


def _unless_hopeless(result: RiskControl, judge: Judge, spelling: Spelling) -> RiskControl:
    """A sequence that starts where too few rows are flagged could not have passed."""
    least, used = result.min_size, result.threshold
    enough = [
        j for j in range(len(result.candidates)) if least and result.evidence.count(j) >= least
    ]
    if not enough or (last := enough[-1]) == len(result.candidates) - 1:
        return result
    if result.deployed is not None and result.deployed > last:
        return result
    doubt = Doubt(
        FIXED,
        f"The sequence starts at {result.name_of(-1)}, which has too few {result.cases} to pass "
        "even with no error.",
        [
            Remedy("no order was fixed beforehand", advice=f"drop {spelling.option('correction')}"),
            Remedy("you need a sequence", advice="give a grid whose end was chosen on other rows"),
        ],
        lambda: judge(result.candidates[: last + 1], FIXED_SEQUENCE, used),
    )
    return replace(result, unsettled=(doubt,))


def _promise(rows: Labelled, design: Design, metric: Metric, delta: Fraction | None) -> Promise:
    test = BINOMIAL
    if rows.units is not None and rows.units.cover == MEAN:
        test = HOEFFDING_BENTKUS if metric.is_monotone else FIXED_BETS
    return Promise(design.alphas[metric], delta, test if delta else EXPECTATION)


def _judged(
    rows: Labelled,
    design: Design,
    ways: int,
    thresholds: Sequence[Number],
    correction: str,
    used: Number | None,
) -> RiskControl:
    """The result in each arithmetic that has counts of its own, and then the one that stands."""
    order = side_of(picks(next(iter(design.alphas)), design.sign))
    distinct = {key_of(x): x for x in thresholds}  # The deployed one comes last.
    candidates = [distinct[x] for x in sorted(distinct, reverse=order < 0)]  # Least cautious first.
    place = None if used is None else sorted(distinct, reverse=order < 0).index(key_of(used))
    delta = shared(design.delta, 1 if correction == HELD_OUT else ways)
    exact = Flagging(EXACT, rows, candidates, design.sign, order, design.prevalence)
    results: list[RiskControl] = []
    for way in exact.arithmetics(design.arithmetic):
        risks = [
            Risk(x, _promise(rows, design, x, delta), way.counts(x, alpha))
            for x, alpha in design.alphas.items()
        ]
        if all(risks != result.risks for result in results):
            (metric, promise, evidence), *also = risks
            others = [(x.evidence, x.promise) for x in also]
            certified, each = certify(evidence, promise, correction, also=others)
            found = RiskControl(
                metric=metric,
                promise=promise,
                evidence=evidence,
                also=also,
                each=each,
                correction=correction,
                candidates=candidates,
                certified=certified,
                deployed=place,
                n=len(rows),
                flagging=way,
                units=rows.units,
                is_fixed=design.held_out,
            )
            results.append(found)
    return _within_the_scores(_in_every_arithmetic(results), rows, design.sign)


def _in_every_arithmetic(results: list[RiskControl]) -> RiskControl:
    """A threshold to deploy passes in every arithmetic. One that is deployed passes if it does in
    one, and no other differs from that by more than a lone row."""
    everywhere = np.logical_and.reduce([result.certified for result in results])
    place = results[0].deployed
    if place is None or everywhere[place] or not any(results):
        return replace(results[0], certified=everywhere)
    passing = next(result for result in results if result.passed)
    failing = [result for result in results if not result.passed]
    assert passing.flagging is not None
    flags, ways = passing.flagging.flags(place), [x.flagging for x in failing if x.flagging]
    counted = np.logical_or.reduce([passing.counted_rows(x.metric) for x in passing.risks])
    is_tie = any(((way.flags(place) != flags) & counted).sum() > 1 for way in ways)
    note = (
        f"It passes in {passing.flagging.arithmetic} but not in {ways[0].arithmetic}, which moves "
    )
    if not is_tie:
        note += "no tie across it."
        return replace(passing, certified=everywhere, overruled=VALID, notes=(note,))
    note += "a tie across it."
    return replace(failing[0], certified=everywhere, overruled=BORDERLINE, notes=(note,))


def _within_the_scores(result: RiskControl, rows: Labelled, sign: str) -> RiskControl:
    """Nothing is known of scores beyond those seen, so a threshold out there is not offered."""
    if result.metric.is_monotone or result.index is None:
        return result
    is_outside = outside(rows.scores, side_of(picks(result.metric, sign)))
    certified = np.flatnonzero(result.certified).tolist()
    inside = (j for j in certified if not is_outside(result.candidates[j]))
    return replace(result, preferred=next(inside, certified[-1]))
