"""Audit someone else's online log: its levels, its thresholds and its errors."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from certcp import verdicts
from certcp.cases.premises import examined
from certcp.cases.samples import Judged
from certcp.errors import InputError, brief
from certcp.inputs.columns import Column
from certcp.inputs.levels import level, with_complements
from certcp.inputs.numbers import Number, as_flag, count
from certcp.inputs.pairing import paired
from certcp.online.accounts import miss_rate_bound
from certcp.online.audit.findings import BORDERLINE, INVALID, Departure
from certcp.online.audit.intervals import against_intervals
from certcp.online.audit.levels import LoggedLevels, Replay
from certcp.online.audit.report import TOO_MANY, TOO_SHORT, UNCHECKED, OnlineAudit
from certcp.online.audit.thresholds import LoggedThresholds
from certcp.online.levels import as_step
from certcp.online.plots import Series
from certcp.online.windows import MAX_WINDOW, KernelWindow, Window
from certcp.online.words import NOT_ASSUMED, says_nothing
from certcp.scores.columns import as_scores


@with_complements
@paired("levels", "errors", "thresholds", "scores", "X", "intervals")
def audit_online(
    levels: Column,
    errors: Column,
    alpha: Number,
    step: Number,
    *,
    thresholds: Column | None = None,
    scores: Column | None = None,
    window: Number | None = None,
    X: Any = None,
    bandwidth: Number | None = None,
    projected: bool | None = None,
    plus_one: bool = False,
    skip_thresholds: bool = False,
    intervals: tuple[Column, Column, Column] | None = None,
) -> OnlineAudit:
    """Whether a log follows ACI's update, and whether the long-run guarantee applies to it.

    A log without the guarantee is invalid, unless it is said to be `projected`. It is inconclusive
    if thresholds are given but mostly go unchecked, if its bound says nothing, or if it misses more
    than twice as often as it may. It passes as "drift" if floats explain every difference.

    Floats may move a level by 2 eps a round, where eps is the spacing of the log's type, and never
    by more than a quarter of the smallest update. They may move a score by 8 eps of its size, or of
    y's if it is a residual. Where (1 - level) n is whole, floats may give the next rank, so a rule
    that is wrong only there passes.

    Proofs: aci-bound, projected-identity.

    Parameters
    ----------
    levels, errors, thresholds
        An entry for each round. An error is 1 for a miss.
    alpha, step
        What the code states.
    scores, X
        They may begin earlier, with the cases that filled the window. With thresholds, scores let
        the errors be checked. Covariates, with their `bandwidth`, give OLCP's weights.
    window
        Its size, which lets the thresholds be checked. `plus_one` says that the rank is
        ceil((1 - level)(n + 1)), and `skip_thresholds` passes without this check.
    projected
        Which update the code has. By default the log shows it.
    intervals
        y with its lower and upper ends, which let the errors be checked without scores.

    Returns
    -------
    OnlineAudit

    Examples
    --------
    >>> run = certcp.online.ACI(0.1, step=0.05).run(np.arange(1000) % 17)
    >>> certcp.audit_online(run.levels, run.errors, 0.1, 0.05).verdict
    'exact'
    """
    log = {"thresholds": thresholds, "scores": scores, "X": X, "intervals": intervals}
    rule = {"window": window, "bandwidth": bandwidth, "projected": projected, "plus_one": plus_one}
    more = log | rule | {"skip_thresholds": skip_thresholds}
    return examined(judge_log(levels, errors, alpha, step, **more))


def judge_log(
    levels: Any, errors: Any, alpha: Number, step: Number, **stated: Any
) -> Judged[OnlineAudit]:
    """As `audit_online`, with the premises yet to be examined."""

    def audit(**changes: Any) -> OnlineAudit:
        return _audit(levels, errors, alpha, step, **stated | changes)

    result = audit()
    result = replace(result, neighbour=_passing_neighbour(result, audit, stated["X"] is None))
    return Judged(
        result,
        levels={"alpha": result.alpha},
        omitted=NOT_ASSUMED,
    )


def _passing_neighbour(
    failed: OnlineAudit, audit: Callable[..., OnlineAudit], equal_weights: bool
) -> dict[str, Any]:
    """The nearest convention under which wrong thresholds are right, if there is one."""
    wrong = [name for name, found in failed.departures.items() if found.verdict == "invalid"]
    if wrong != ["thresholds"] or failed.window is None:
        return {}
    neighbours: list[dict[str, Any]] = [{"plus_one": not failed.plus_one}] if equal_weights else []
    sizes = failed.window + 1, failed.window - 1
    neighbours += [{"window": size} for size in sizes if 1 <= size <= MAX_WINDOW]
    for changes in neighbours:
        if (found := audit(**changes).thresholds) and found.verdict.status == verdicts.HOLDS:
            return changes
    return {}


def _audit(
    levels: Column,
    errors: Column,
    alpha: Number,
    step: Number,
    *,
    thresholds: Column | None,
    scores: Column | None,
    window: Number | None,
    X: Any,
    bandwidth: Number | None,
    projected: bool | None,
    plus_one: bool,
    skip_thresholds: bool,
    intervals: tuple[Column, Column, Column] | None,
) -> OnlineAudit:
    column, flags = as_scores(levels, "levels"), _flags(errors)
    if len(column) != len(flags) or not flags:
        raise InputError(
            f"there are {len(column)} levels and {len(flags)} errors; pass one of each for every "
            "round, and at least one round"
        )
    log = LoggedLevels(column, flags, level(alpha, "alpha"), as_step(step))
    projected = None if projected is None else as_flag(projected, "projected")
    waived = projected is True
    if as_flag(skip_thresholds, "skip_thresholds") and window is not None:
        raise InputError(
            "a window is for checking the thresholds; leave it out, or do not skip them"
        )
    past, limits, drawn = _window(window, X, bandwidth, as_flag(plus_one, "plus_one")), None, None
    if thresholds is not None and scores is not None:
        given, seen = as_scores(thresholds, "thresholds"), as_scores(scores)
        if not len(flags) == len(given) <= len(seen):
            raise InputError(
                f"there are {len(given)} thresholds and {len(seen)} scores for {len(flags)} "
                "rounds; pass one of each for every round"
            )
        limits, drawn = LoggedThresholds(given, seen), given.floats()[0]
    elif scores is not None or past is not None:
        raise InputError("to check thresholds or errors, pass both the thresholds and the scores")

    replay = Replay(log, bool(projected))
    reached = any(not 0 <= top <= replay.level.unit for top in replay.tops)
    if projected is None and reached:
        replay = min(replay, Replay(log, True), key=lambda x: x.fit)
        projected = replay.level.projected
    checked, flagged, blind = None, None, len(flags)
    if limits is not None:
        flagged = limits.flags(flags)
        if past is not None:
            blind = limits.blind_rounds(past.size, log.first == log.alpha)
            if blind < len(flags):
                checked = limits.against(past, X, replay, bool(projected), plus_one, blind)
    if intervals is not None:
        if limits is not None:
            raise InputError("pass either intervals, or thresholds with their scores")
        flagged = against_intervals(flags, *intervals)
    moved, (obstacle, lost_in) = replay.departure(), _obstacle(replay, flagged)
    found = [x.verdict for x in (moved, checked, flagged) if x]
    if lost_in or (projected and not waived):
        found.append(verdicts.INVALID)
    bound = None if obstacle else miss_rate_bound(log.step, log.first, len(flags))
    unshown = None
    if thresholds is not None and not skip_thresholds and (not checked or 2 * blind > len(flags)):
        unshown = UNCHECKED
    elif bound is not None and says_nothing(bound, log.alpha):
        unshown = TOO_SHORT
    elif sum(flags) > 2 * log.alpha * len(flags):
        unshown = TOO_MANY
    if unshown:
        found.append(verdicts.INCONCLUSIVE)
    _, lower, upper, *_ = replay.level.totals()
    worst = max(found, key=lambda verdict: verdict.severity)
    return OnlineAudit(
        finding=worst,
        alpha=log.alpha,
        step=log.step,
        projected=projected,
        window=None if past is None else past.size,
        plus_one=bool(plus_one),
        rounds=len(flags),
        misses=sum(flags),
        levels=moved,
        thresholds=checked,
        unchecked=blind,
        errors=flagged,
        from_intervals=intervals is not None,
        bound=bound,
        unshown=unshown,
        reason=obstacle or _assurance(reached, moved, flagged),
        lost_in=lost_in,
        lower=lower,
        upper=upper,
        series=Series(np.array(flags), column.floats()[0], drawn),
    )


def _flags(errors: Column) -> list[bool]:
    keys = as_scores(errors, "errors").float_keys()
    if (bad := next((t for t, key in enumerate(keys) if key != 0 and key != 1), None)) is not None:
        raise InputError(f"errors[{bad}]={brief(keys[bad])} is no flag; pass 1 for a miss, else 0")
    return list(map(bool, keys))


def _window(size: Number | None, X: Any, bandwidth: Number | None, plus_one: bool) -> Window | None:
    if X is None and bandwidth is not None:
        raise InputError("a bandwidth weights the covariates; pass them too")
    if X is not None and plus_one:
        raise InputError("the n + 1 rank is for equal weights; leave it or the covariates out")
    if size is None:
        if X is not None or plus_one:
            raise InputError("to check the thresholds, pass the size of the window too")
        return None
    length = count(size, "window", 1, MAX_WINDOW)
    if X is None:
        return Window(length)
    return KernelWindow(length, bandwidth, [1.0])


def _obstacle(replay: Replay, flagged: Departure | None) -> tuple[str | None, int | None]:
    """What keeps the bound from applying, and in which round if a set is to blame.

    Which finite threshold was chosen does not matter.
    """
    log, unit = replay.log, replay.level.unit
    if replay.grades.max() == INVALID:
        return "the levels do not follow the update", None
    if replay.grades.max() == BORDERLINE and log.coarse:
        return "the levels have too few digits to show whether they follow the update", None
    if flagged is not None and flagged.verdict == "invalid":
        return "the errors are not the misses", None
    if replay.level.projected:
        return (
            "the levels are projected, and that rule can miss every score of a rising stream",
            None,
        )
    slack = math.floor(log.ceiling * unit)  # The bound has more than this to spare.
    for t, (top, miss) in enumerate(zip(replay.tops, log.flags, strict=True), 1):
        if miss and top < -slack:
            return f"round {t} misses at a level below 0, where the set must be everything", t
        if not miss and top > unit + slack:
            return f"round {t} covers at a level above 1, where the set must be empty", t
    return None, None


def _assurance(reached: bool, moved: Departure, flagged: Departure | None) -> str:
    reason = "the levels follow the unprojected update"
    if moved.verdict == "borderline":
        reason += ", as far as their digits show"
    if not reached:
        reason += "; they never leave [0, 1], so the log cannot show what the code does beyond it"
    if flagged is None:
        return f"{reason}; the errors are taken on trust"
    return f"{reason}; {flagged.count} close errors are taken on trust" if flagged.count else reason
