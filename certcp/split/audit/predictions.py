"""Judge any nested predictor by how many of its own calibration rows it covers.

Proof: nested-family.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, Unpack

import numpy as np

from certcp.cases.premises import examined
from certcp.cases.samples import Judged
from certcp.errors import InputError, brief
from certcp.inputs.columns import Column, Positions, is_column
from certcp.inputs.label_sets import LabelSets, as_label_sets
from certcp.inputs.labels import group_members
from certcp.inputs.levels import optional_level, with_complements
from certcp.inputs.matrices import Rows, column_names, columns_of
from certcp.inputs.numbers import Number, as_flag, count
from certcp.inputs.pairing import paired
from certcp.inputs.units import ALL, ANY, Units, as_units
from certcp.reports.sizes import Sizes
from certcp.scores.columns import Scores, as_finite, as_scores
from certcp.split.audit.bounds import Bound, interval_bounds, set_bound
from certcp.split.audit.counting import judge_count
from certcp.split.audit.doubts import Declarations, doubts_about_predictions, split_off, stated
from certcp.split.audit.parts import Alphas, as_alphas, as_tails, shared
from certcp.split.audit.predictions_report import PredictionAudit, PredictionGroups
from certcp.split.audit.samples import as_judged, sample_of_bounds
from certcp.split.audit.units import unit_note

_NOBODY = np.empty(0, np.intp)


@with_complements
@paired("y", "lower", "upper", "sets", "groups", "units")
def audit_predictions(
    y: Column,
    alpha: Mapping[Any, Number] | Number,
    delta: Number | None = None,
    *,
    lower: Column | Rows | None = None,
    upper: Column | Rows | None = None,
    sets: Any = None,
    classes: Iterable[Hashable] | None = None,
    groups: Iterable[Hashable] | None = None,
    expected: Iterable[Hashable] = (),
    together: bool = False,
    each: bool = False,
    units: Iterable[Hashable] | None = None,
    cover: str = "all",
    tails: tuple[Number, Number] | None = None,
    strict: bool = False,
    parameters: Number | None = None,
    **declared: Unpack[Declarations],
) -> PredictionAudit | PredictionGroups:
    """Audit a conformal predictor from any library by its outputs on its calibration rows.

    Assumes that calibration picked one member of a family of sets that grows with a parameter, and
    that was fixed beforehand. The parameters that are not listed here are `audit_groups`'s.

    Parameters
    ----------
    y
        The true values or labels. With a collection of labels in a row, `cover` says whether the
        set must hold "all" of them or "any".
    lower, upper
        The intervals' ends, or one of them; with a column for each output if there are several.
    sets, classes
        A collection of labels for each row, or a Boolean matrix whose columns are the `classes`.
        Random sets must use the draws of their calibration.
    parameters
        How many thresholds calibration set, each of which costs a rank. By default the rows that
        lie on an end tell.

    Returns
    -------
    PredictionAudit
        Or a `PredictionGroups`, if there are `groups` or `tails`.

    Examples
    --------
    >>> certcp.audit_predictions(range(1, 100), alpha=0.1, upper=90).verdict
    'valid'
    """
    own, shared_marks = split_off(declared)
    levels = as_alphas(alpha), optional_level(delta, "delta")
    together, each, strict = map(as_flag, (together, each, strict), ("together", "each", "strict"))
    if (sets is None) == (lower is None and upper is None):
        raise InputError("pass either the sets, or the intervals' lower and upper ends")
    if sets is not None:
        outputs = of_sets(as_label_sets(y, sets, classes, cover), strict)
    elif classes is None:
        outputs = of_intervals(y, lower, upper, strict)
    else:
        raise InputError("classes names the columns of sets; leave it out for intervals")
    n = len(outputs.bounds[0].rows)
    cases = as_units(units, n, cover if units is not None or sets is None else "all")
    options: dict[str, Any] = {
        "groups": None if groups is None else group_members(groups, n),
        "expected": [expected] if isinstance(expected, str) else list(expected),
        "together": together,
        "each": each,
        "tails": tails,
        "parameters": parameters,
    }
    return examined(judged_predictions(outputs, levels, cases, options, own), shared_marks)


class Outputs(NamedTuple):
    """What a predictor gave on its calibration rows."""

    bounds: list[Bound]
    sizes: Sizes | None
    strict: bool


def judged_predictions(
    outputs: Outputs,
    levels: tuple[Alphas, Fraction | None],
    units: Units | None,
    options: Mapping[str, Any],
    declared: Mapping[str, bool],
) -> Judged[PredictionAudit | PredictionGroups]:
    """`options` are the keywords of `_judge_outputs`."""

    def again(**others: Any) -> PredictionAudit | PredictionGroups:
        return _judge_outputs(outputs, levels, units, **{**options, **others})

    audit, margin = again(), declared["margin"]
    n, groups = len(outputs.bounds[0].rows), options["groups"]
    cases = as_judged(audit, units, None if groups is None else group_members(groups, n))
    return Judged(
        audit,
        lambda: sample_of_bounds(outputs.bounds, audit.alpha, cases),
        doubts=doubts_about_predictions(audit, margin, options["parameters"], again),
        stated=stated(audit, margin, declared["held_out"]),
        levels={"alpha": levels[0], "delta": levels[1]},
    )


def of_sets(sets: LabelSets, strict: bool) -> Outputs:
    if strict:
        raise InputError("strict is for intervals; leave it out for sets")
    return Outputs([set_bound(sets)], Sizes("set size", sets.sizes), False)


def _judge_outputs(
    outputs: Outputs,
    levels: tuple[Alphas, Fraction | None],
    units: Units | None,
    *,
    groups: Any,
    expected: Sequence[Hashable],
    together: bool,
    each: bool,
    tails: Any,
    parameters: Number | None,
) -> PredictionAudit | PredictionGroups:
    """Proofs: nested-family, two-scores, unit-scores, shared-levels, pac-bound."""
    (bounds, sizes, strict), (alpha, delta) = outputs, levels
    pair, n = as_tails(tails, alpha, together), len(bounds[0].rows)
    given = None if parameters is None else count(parameters, "parameters", 1)
    if isinstance(bounds[0].source, LabelSets) and (pair or (given or 1) > 1):
        raise InputError(
            "tails and parameters are for intervals; audit thresholds for classes or groups with "
            "groups= (--group)"
        )
    if given and given > (most := max(sum(not bound.is_endless for bound in bounds), 1)):
        raise InputError(
            f"parameters={given} is more than the {most} finite ends; audit thresholds for groups "
            "with groups= (--group)"
        )
    members: dict[Any, Any] = {None: np.arange(n)}
    if groups is not None:
        members = dict(group_members(groups, n))
        named = [*expected, *(() if isinstance(alpha, Fraction) else alpha)]
        members |= {name: _NOBODY for name in named if name not in members}
    elif together or each or expected or not isinstance(alpha, Fraction):
        raise InputError("together, each, expected and several alphas are about groups; pass those")
    if each and (delta is None or together or pair):
        raise InputError(
            "each gives every group the whole of delta; it takes a delta, and no parts"
        )
    if not n:
        raise InputError("there are no rows; pass the outputs on the calibration rows")
    families = {name: None if together else name for name in members}
    parts, audits = list(shared(families, alpha, pair)), {}
    for name, whole, side, _, share in parts:
        rows, own = members[whole], bounds if side is None else bounds[side::2]
        ends = _cases(own, rows, units and units.within(rows))
        audit = judge_count(ends, share, delta if each else delta and delta / len(parts), given)
        audits[name] = replace(audit, strict=strict, sizes=sizes and sizes.take(rows))
    result: Any = audits.get(None)
    if groups is not None or pair:
        joint = {part.name: part.family for part in parts} if pair or together else None
        largest = alpha if isinstance(alpha, Fraction) else max(alpha.values())
        result = PredictionGroups.of(audits, largest, delta, joint)
    notes = [] if units is None else [unit_note(n, units)]
    found: PredictionAudit | PredictionGroups = replace(
        result, sizes=sizes, notes=(*notes, *result.notes), cover=units and units.cover
    )
    return found


def _cases(bounds: Sequence[Bound], rows: Positions, units: Units | None) -> list[Bound]:
    """A unit of which any row may serve is judged by the one that lies deepest inside."""
    if units is None or units.cover == ALL:
        return [bound.cases(rows, units) for bound in bounds]
    if units.cover != ANY:
        raise InputError("the mean share covered is a risk; ask audit_file, or certcp.risk.control")
    depth = np.fmax.reduce([bound.distance[rows] for bound in bounds])
    outside = ~np.logical_and.reduce([bound.within[rows, 0] for bound in bounds])
    order = np.lexsort((depth, outside))
    best = order[np.unique(units.codes[order], return_index=True)[1]]
    return [bound.cases(np.sort(rows[best]), None) for bound in bounds]


def of_intervals(y: Any, lower: Any, upper: Any, strict: bool) -> Outputs:
    """The lower and the upper bound of each output in turn."""
    outcomes = [as_finite(x, name, floats=True) for name, x in _outputs(y, "y").items()]
    names, ends = column_names(y), []
    for given, name, far in ((lower, "lower", -np.inf), (upper, "upper", np.inf)):
        if not is_column(given) and not isinstance(given, Scores):
            one = as_scores([far if given is None else given], name)
            ends.append([one.take(np.zeros(len(column), np.intp)) for column in outcomes])
            continue
        if names and set(column_names(given) or ()) == set(names):
            given = {label: given[label] for label in names}
        ends.append([as_scores(x, label) for label, x in _outputs(given, name).items()])
        if not outcomes or list(map(len, ends[-1])) != [len(outcomes[0])] * len(outcomes):
            raise InputError(f"y and {name} differ in shape; pass an end for each y")
    bounds, widths = [], []
    for place, (column, low, high) in enumerate(zip(outcomes, *ends, strict=True)):
        widths.append(Sizes.between(low.keys, high.keys))
        if 2 * np.count_nonzero((widths[-1].values < 0) & np.isfinite(low.keys)) > len(column):
            which = f" of output {brief(names[place] if names else place)}" if outcomes[1:] else ""
            raise InputError(f"lower is above upper in most rows{which}; swap them")
        bounds += interval_bounds(column, low, high, strict, place)
    return Outputs(bounds, widths[0] if len(widths) == 1 else None, strict)


def _outputs(values: Any, name: str) -> Mapping[str, Column]:
    is_nested = isinstance(values, list | tuple) and values and is_column(values[0])
    if is_nested or column_names(values) or getattr(values, "ndim", 1) == 2:
        return columns_of(values, name)
    return {name: values}
