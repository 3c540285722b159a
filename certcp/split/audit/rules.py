"""Judge thresholds on scores: one, one for each group, or one for each of several outputs."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any, TypeVar, cast

import numpy as np

from certcp.errors import InputError, brief
from certcp.inputs.columns import Positions, is_column
from certcp.inputs.labels import Members
from certcp.inputs.numbers import as_flag
from certcp.inputs.units import Units
from certcp.scores.arithmetic import as_stated, threshold_as_stated
from certcp.scores.columns import Scores
from certcp.scores.derived import sides
from certcp.scores.precision import with_precision
from certcp.split.audit.ends import End, Rule
from certcp.split.audit.judging import judge, judge_groups
from certcp.split.audit.parts import Alphas, Tails, as_tails, shared
from certcp.split.audit.report import Audit, GroupAudit, JointAudit
from certcp.split.audit.units import by_unit, unit_note
from certcp.split.thresholds import GroupThresholds

_Found = TypeVar("_Found", bound=Audit | GroupAudit)
_NOBODY = np.empty(0, np.intp)
_POOLED = (
    "One threshold for all groups promises nothing within a group, which may have passed by luck. "
    "To keep the promise there, give each group its own threshold at every calibration, or a wider "
    "one."
)


@dataclass(frozen=True)
class Comparison:
    """How a rule compares a score with its threshold."""

    higher_is_better: bool = False
    strict: bool = False
    two_sided: bool = False
    tails: Any = None
    arithmetic: str | None = None

    def __post_init__(self) -> None:
        for name in ("higher_is_better", "strict", "two_sided"):
            as_flag(getattr(self, name), name)

    def deployed(self, scores: Scores, threshold: Any) -> Rule:
        """The ends on these scores, and the threshold at each."""
        given = list(threshold) if is_column(threshold) else [threshold]
        if len(given) == 1 and is_column(given[0]):  # A matrix of one row.
            given = list(given[0])
        if len(given) == 1 and not self.two_sided and self.tails is None:
            end = End(scores, -1 if self.higher_is_better else 1, bool(self.strict))
            return self._stated((end,), None if given[0] is None else given)
        if self.higher_is_better:
            raise InputError(
                "a rule with two ends accepts the scores between them, so higher_is_better has no "
                "meaning for it; leave one of the two out"
            )
        low, high = sides(scores)
        ends = End(low, -1, bool(self.strict)), End(high, 1, bool(self.strict))
        if threshold is None:
            return self._stated(ends, None)
        if len(given) != 2 or (
            low is high and -ends[0].height(given[0]) > ends[1].height(given[1])
        ):
            raise InputError(
                f"threshold={brief(threshold)} is not (lower, upper); pass that, in order"
            )
        return self._stated(ends, given)

    def _stated(self, ends: tuple[End, ...], given: list[Any] | None) -> Rule:
        if (arithmetic := self.arithmetic) is None:
            return ends, given
        held = {id(end.scores): as_stated(end.scores, arithmetic) for end in ends}
        thresholds = given and [threshold_as_stated(x, arithmetic) for x in given]
        return tuple(replace(end, scores=held[id(end.scores)]) for end in ends), thresholds


def judge_threshold(
    scores: Scores,
    threshold: Any,
    levels: tuple[Fraction, Fraction | None],
    comparison: Comparison,
    units: Units | None,
) -> Audit | GroupAudit:
    """Proofs: split-coverage, two-sided, pac-bound, shared-levels, unit-scores."""
    tails = as_tails(comparison.tails, levels[0])
    rule = by_unit(comparison.deployed(with_precision(scores), threshold), units)
    if tails:
        return _noted(_judge_parts({None: rule}, True, *levels, tails), units, comparison)
    return _noted(judge(*rule, *levels), units, comparison)


def judge_each_group(
    scores: Scores,
    members: Members,
    thresholds: Any,
    levels: tuple[Alphas, Fraction | None],
    comparison: Comparison,
    units: Units | None,
    *,
    expected: Iterable[Hashable] = (),
    together: bool = False,
    each: bool = False,
) -> GroupAudit:
    """Proofs: split-coverage, pac-bound, shared-levels."""
    (alpha, delta), column = levels, with_precision(scores)
    tails = as_tails(comparison.tails, alpha, together)
    if each and (delta is None or together or tails):
        raise InputError(
            "each gives every group the whole of delta; it takes a delta, and no parts"
        )
    by_group = dict(thresholds.items()) if hasattr(thresholds, "items") else None
    leveled = () if isinstance(alpha, Fraction) else alpha
    names = list(dict.fromkeys([*members, *(by_group or ()), *expected, *leveled]))
    if not names:
        raise InputError("there are no groups; pass at least one score with its group")
    rules, rows = {}, [members.get(name, _NOBODY) for name in names]
    default = math.inf if isinstance(thresholds, GroupThresholds) else None
    for name, own, part in zip(names, rows, _parts(column, rows), strict=True):
        threshold = thresholds if by_group is None else by_group.get(name, default)
        if threshold is None and by_group is not None:
            raise InputError(f"group {brief(name)} has no threshold; give one for each group")
        rules[name] = by_unit(comparison.deployed(part, threshold), units and units.within(own))
    audit: GroupAudit
    if isinstance(alpha, Fraction) and (together or tails):
        audit = _judge_parts(rules, together, alpha, delta, tails)
    else:
        audit = judge_groups(rules, alpha, delta, each)
    if by_group is None and thresholds is not None and len(names) > 1:
        audit = replace(audit, notes=(_POOLED, *audit.notes), is_pooled=True)
    return _noted(audit, units, comparison)


def judge_outputs(
    scores: Mapping[Any, Scores],
    thresholds: Mapping[Any, Any],
    levels: tuple[Fraction, Fraction | None],
    comparison: Comparison,
    units: Units | None,
) -> GroupAudit:
    """Proof: shared-levels."""
    rules = {
        name: by_unit(comparison.deployed(with_precision(column), thresholds.get(name)), units)
        for name, column in scores.items()
    }
    audit: GroupAudit = _judge_parts(rules, True, *levels, as_tails(comparison.tails, levels[0]))
    return _noted(audit, units, comparison)


def _judge_parts(
    rules: Mapping[Any, Rule],
    together: bool,
    alpha: Fraction,
    delta: Fraction | None,
    tails: Tails | None,
) -> JointAudit:
    parts = list(shared({name: None if together else name for name in rules}, alpha, tails))
    audits = {}
    for name, whole, side, _, share in parts:
        ends, deployed = rules[whole]
        own = slice(None) if side is None else slice(side, side + 1)
        audits[name] = judge(
            ends[own], deployed and deployed[own], share, delta and delta / len(parts)
        )
    return JointAudit.of(audits, alpha, delta, {part.name: part.family for part in parts})


def _noted(audit: _Found, units: Units | None, comparison: Comparison) -> _Found:
    notes: list[str] = [] if units is None else [unit_note(len(units.codes), units)]
    if comparison.arithmetic is not None:
        notes.append(
            f"Production is declared to work out the score in {comparison.arithmetic}, and to "
            "compare that with the threshold. No other arithmetic was tried."
        )
    cover = None if units is None else units.cover
    return replace(audit, notes=(*notes, *audit.notes), cover=cover) if notes else audit


def _parts(column: Scores, rows: Sequence[Positions]) -> list[Scores]:
    """A file's column is far quicker to slice than to pick from, so pick from it only once."""
    gathered, edges = column.take(np.concatenate(rows)), accumulate(map(len, rows), initial=0)
    return [gathered.take(cast(Positions, slice(*span))) for span in pairwise(edges)]
