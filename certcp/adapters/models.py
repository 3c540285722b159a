"""`audit_model`, which hands a fitted model to the guarantee that it is meant to give."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from certcp.adapters import crepes, mapie
from certcp.adapters.controllers import audit_controller, controller_kind
from certcp.adapters.coverage import CoverageAudit, judge_coverage
from certcp.adapters.observing import Observer, Trial
from certcp.cases.premises import examined
from certcp.cases.samples import Judged
from certcp.errors import InputError
from certcp.inputs.columns import Column
from certcp.inputs.levels import complement, level
from certcp.inputs.numbers import Number, as_flag
from certcp.inputs.pairing import paired
from certcp.risk import RiskControl

_READERS: dict[str, type[Observer]] = {"crepes": crepes.Observer, "mapie": mapie.Observer}


@paired("X", "y", "groups")
def audit_model(
    fitted: Any,
    X: Any,
    alpha: Number | None = None,
    delta: Number | None = None,
    *,
    coverage: Number | None = None,
    y: Column | None = None,
    groups: Iterable[Hashable] | None = None,
    held_out: bool = False,
    batched: bool = False,
    independent: bool = False,
    literal: bool = False,
    ignore: str | Iterable[str] = (),
    **options: Any,
) -> CoverageAudit | RiskControl:
    """Audit a calibrated MAPIE or crepes object by what it predicts for the rows of X.

    Parameters
    ----------
    fitted
        A conformal model, or one of MAPIE's controllers of risk.
    X, y
        Best, its calibration rows; with `y`, other rows are refused. Without `y`, any rows like
        those of production. APS, `groups` and the controllers need `y`.
    alpha, coverage, delta
        The promise. For a controller alpha is the risk allowed, such as 0.1 for a precision of 0.9.
    groups
        The group of each row, if the promise must hold within each.
    held_out, batched, independent, literal
        Each settles a doubt: no part of the model was fitted on the calibration rows; production
        predicts in large batches; the rows are independent; a heaped value is a real one.
    ignore
        For a controller: "labels" or "scores", to declare that no row was picked or left out by
        those. Its rows get the doubts of `risk.threshold`.
    options
        For its method of prediction, as production passes them. crepes is asked for
        ``confidence=1 - alpha`` unless you give its own `confidence`; for MAPIE that word is
        1 - delta. MAPIE before 1.0 is asked for alpha, or for `predict_alpha`.

    Returns
    -------
    Result
        An `Audit` or a `GroupAudit` where a threshold can be read; a `PredictionAudit` or
        `PredictionGroups` where rows are counted; a `LevelAudit` for smoothed and cross-conformal
        methods; a `risk.RiskControl` for a controller; or `Inconclusive`.

    Notes
    -----
    MAPIE's split and quantile regressors, its classifiers with ``lac``, and crepes' unsmoothed
    models are judged by their thresholds. Of several confidence levels, the one nearest to the
    target is judged, and MAPIE 0.9 needs ``cv="prefit"`` or ``"split"`` for this. APS, RAPS, top-k
    and intervals cut by ``y_min`` or ``y_max`` are judged by how many calibration rows they cover;
    pass those in their order.

    A bare crepes regressor takes point predictions for X, with ``sigmas`` and ``bins``, and a bare
    classifier takes each label's score. Each Mondrian bin is a group, and one that has no scores is
    invalid, since crepes predicts [0, 0] there. Smoothed p-values must lie in the exact range that
    a draw can give them; with delta, every draw must reach the required rank.

    Cross-conformal outputs must hold the exact CV+ or jackknife+ ones, to within rounding. Made for
    a miscoverage a, a plus method guarantees 1 - 2a, less a term for folds of several rows, and
    minmax with one row in each fold guarantees 1 - a. A `LevelAudit` has no certificate.

    Examples
    --------
    >>> from crepes import ConformalRegressor
    >>> model = ConformalRegressor().fit(np.arange(1.0, 100))
    >>> certcp.audit_model(model, np.zeros(3), coverage="90%", confidence=0.8, delta=0.05).verdict
    'invalid'
    """
    library, kind = _library_of(fitted)
    if library != "crepes":
        delta = _either(delta, options.pop("confidence", None), "delta", "confidence")
    elif coverage is not None and delta is None and "confidence" in options:
        raise InputError(
            "crepes has a confidence of its own, so beside coverage that word is ambiguous; pass "
            "delta=1 - confidence for the promise, or give alpha if it is crepes' option"
        )
    target = _either(alpha, coverage, "alpha", "coverage")
    if target is None:
        raise InputError("give alpha or coverage, such as alpha=0.1")
    levels = target, _either(delta, None, "delta", "confidence")
    given = {
        "held_out": held_out,
        "batched": batched,
        "independent": independent,
        "literal": literal,
    }
    declared = {name: as_flag(value, name) for name, value in given.items()}
    ignored = {ignore} if isinstance(ignore, str) else set(ignore)
    if ignored - ({"scores", "labels"} if controller_kind(fitted) else set()):
        raise InputError("ignore is for a controller, and takes scores and labels; fix it")
    trial = Trial(fitted, kind, X, y, levels, options, ignore=ignored, **declared)
    judged: Judged[CoverageAudit | RiskControl]
    if controller_kind(fitted):
        if groups is not None or batched:
            raise InputError("a controller takes neither groups nor batched; leave that out")
        judged = audit_controller(trial)
    elif groups is not None and y is None:
        raise InputError("groups are judged on the calibration rows; pass those as X and y")
    else:
        judged = judge_coverage(_READERS[library], trial, groups)
    judged = replace(judged, levels={"alpha": levels[0], "delta": levels[1]})
    return examined(judged, {"independent": trial.independent, "literal": trial.literal})


def _library_of(fitted: Any) -> tuple[str, str]:
    """With the name of its own class that the model is, or derives from."""
    for kind in type(fitted).__mro__:
        if (library := kind.__module__.partition(".")[0]) in _READERS:
            return library, kind.__name__
    raise InputError(
        f"{type(fitted).__name__} is not from MAPIE or crepes; pass its outputs on its "
        "calibration rows to audit_predictions"
    )


def _either(value: Number | None, other: Number | None, name: str, word: str) -> Fraction | None:
    """A level, given as itself or as its complement."""
    if other is None:
        return None if value is None else level(value, name)
    if value is not None:
        raise InputError(f"{name} and {word} say the same thing; give exactly one")
    return complement(other, word)
