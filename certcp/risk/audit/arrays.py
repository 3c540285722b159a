"""The public functions that take an array of losses, or counts of errors."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Unpack

from certcp.binomial.tails import check_trials
from certcp.cases.premises import examined
from certcp.cases.samples import Declared, Judged
from certcp.errors import InputError, brief
from certcp.exact.real import Real
from certcp.inputs.columns import Column, is_column
from certcp.inputs.labels import group_members
from certcp.inputs.levels import level, optional_level, with_complements
from certcp.inputs.matrices import Rows
from certcp.inputs.numbers import Number, as_flag, count, rational
from certcp.inputs.pairing import paired
from certcp.risk.audit.candidates import LossDesign, judged, of_counts, promise_for
from certcp.risk.audit.parts import RiskGroups
from certcp.risk.audit.report import RiskControl
from certcp.risk.corrections import CORRECTIONS, HOLM, Counts
from certcp.risk.design import Spelling
from certcp.risk.losses import as_losses
from certcp.risk.metrics import LOSS, Risk
from certcp.risk.promises import (
    BETTING,
    BINOMIAL,
    HOEFFDING_BENTKUS,
    Promise,
    one_of,
)
from certcp.risk.units import as_unit_rule
from certcp.scores.columns import as_finite


@with_complements
@paired("losses", "units", "among", "groups")
def control(
    losses: Rows,
    alpha: Number | Mapping[Any, Number],
    delta: Number | None = None,
    *,
    bound: Number = 1,
    test: str | None = None,
    correction: str | None = None,
    deployed: Any = None,
    units: Iterable[Hashable] | None = None,
    cover: str | None = None,
    among: Column | None = None,
    groups: Iterable[Hashable] | None = None,
    each: bool = False,
    **declared: Unpack[Declared],
) -> RiskControl | RiskGroups:
    """Certify the candidates whose mean loss on new rows is at most alpha.

    Proofs: risk-expectation, risk-monotone, learn-then-test, risk-betting, risk-units.

    Parameters
    ----------
    losses, bound
        A row for each case and a column for each candidate, the least cautious first, so that no
        row's loss ever rises. Losses lie from 0 to `bound`.
    alpha, delta
        The mean loss allowed, and the chance that it is exceeded; without that, on average.
    test
        "binomial", the default for a Boolean matrix; "hoeffding-bentkus", that for any other; or
        "betting". Fix it before you see the losses.
    correction
        As in `learn_then_test`, for losses that are not monotone. A sequence starts at the last.
    deployed
        The column to audit.
    units, cover, among, groups, each, declared
        As in `threshold`. A unit's loss is its largest, or for "any" its least, or their "mean".

    Returns
    -------
    RiskControl or RiskGroups
        ``.index`` is the least cautious candidate that is certified, or None.

    Examples
    --------
    >>> certcp.risk.control([[1, 0.5, 0], [0.5, 0, 0], [1, 0, 0], [1, 0, 0]], alpha=0.3).index
    1
    """
    matrix = as_losses(losses)
    size = len(matrix.values)
    design = LossDesign(
        alpha=alpha,
        delta=optional_level(delta, "delta"),
        bound=bound,
        test=test,
        correction=correction,
        deployed=deployed,
        each=as_flag(each, "each"),
    )
    members = None if groups is None else group_members(groups, size)
    rule = as_unit_rule(units, cover, among, size)
    spelling = Spelling(literal=bool(declared.get("literal")))
    return examined(judged(matrix, design, rule, members, spelling), declared)


@with_complements
def p_value(
    losses: Column,
    alpha: Number,
    *,
    bound: Number = 1,
    test: str | None = None,
    delta: Number = "0.1",
) -> Real:
    """The p-value of "the mean loss is alpha or more", from one candidate's i.i.d. losses.

    Proofs: risk-monotone, hoeffding-bentkus, risk-betting.

    Parameters
    ----------
    losses, alpha, bound, test
        As in `control`, for one column.
    delta
        The level that betting sizes its bets for; it is valid at any. For losses that are sorted or
        bunched it gives no less than Hoeffding-Bentkus.

    Returns
    -------
    Real
        It compares exactly.

    Examples
    --------
    >>> certcp.risk.p_value([False] * 3, alpha=0.5).exact()
    Fraction(1, 8)
    """
    matrix = as_losses(losses, or_column=True)
    if len(matrix) > 1:
        raise InputError(f"losses has {len(matrix)} columns; pass one candidate's")
    promise = promise_for(matrix, alpha, level(delta, "delta"), bound, test)
    found = matrix.p_value(0, promise)
    if promise.test == BETTING and matrix.looks_ordered(0):
        return max(found, promise.p_value(matrix.total(0), len(matrix.values)))
    return found


@with_complements
@paired("errors", "counts")
def learn_then_test(
    errors: Column,
    counts: Column | Number,
    alpha: Number,
    delta: Number,
    *,
    correction: str = HOLM,
    test: str = BINOMIAL,
) -> RiskControl:
    """With probability 1 - delta, each candidate in ``.certified`` has a risk of at most alpha.

    Proof: learn-then-test.

    Parameters
    ----------
    errors, counts
        Each candidate's errors among its i.i.d. cases, which may be one number for all. The
        candidates were fixed in advance.
    alpha, delta
        The risk allowed, and the chance that it is exceeded.
    correction
        "holm", "bonferroni", or "fixed_sequence", which stops at the first that fails.
    test
        "binomial", or for totals of losses from 0 to 1, "hoeffding-bentkus".

    Returns
    -------
    RiskControl
        ``.certified`` is a mask over the candidates.

    Examples
    --------
    >>> certcp.risk.learn_then_test([2, 5, 9], counts=100, alpha=0.1, delta=0.1).certified
    array([ True, False, False])
    """
    kind = one_of(test, "test", (BINOMIAL, HOEFFDING_BENTKUS))
    promise = Promise(level(alpha, "alpha"), level(delta, "delta"), kind)
    read = count if kind == BINOMIAL else rational
    totals = [read(x, f"errors[{j}]") for j, x in enumerate(as_finite(errors, "errors").elements())]
    given = as_finite(counts, "counts").elements() if is_column(counts) else [counts] * len(totals)
    sizes = [count(x, f"counts[{j}]") for j, x in enumerate(given)]
    if not totals:
        raise InputError("errors is empty, and so is the grid; pass a count for each candidate")
    if len(sizes) != len(totals):
        raise InputError(f"there are {len(totals)} errors but {len(sizes)} counts; pass one each")
    check_trials(max(sizes))
    j = next((j for j, size in enumerate(sizes) if not 0 <= totals[j] <= size), None)
    if j is not None:
        raise InputError(f"errors[{j}]={brief(totals[j])} must lie from 0 to its count, {sizes[j]}")
    how = one_of(correction, "correction", CORRECTIONS)
    levels = {"alpha": promise.alpha, "delta": promise.delta}
    return examined(
        Judged(of_counts(Risk(LOSS, promise, Counts(totals, sizes)), how), levels=levels)
    )
