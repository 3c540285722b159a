"""What the readers of all libraries share."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np

from certcp.adapters.levels import LevelAudit
from certcp.cases.samples import Judged
from certcp.errors import InputError
from certcp.inputs.columns import Mask
from certcp.reports.premises import Doubt, Premise
from certcp.scores.arithmetic import Floats
from certcp.split.audit.ends import Rule

Observed = tuple[Rule | dict[Any, Rule], tuple[str, ...]]
"""The accept rule, or one for each group; and notes for the report."""

Levels = tuple[Fraction, Fraction | None]

LEARNER, SCALE = "its learner", "its model of the scale"

_SINGLE = 1e-6
SPACINGS = 16
"""How far rounding may take a model's output, in spacings of the numbers that it is made from."""
BY_HAND = (
    "Nothing is established. Pass its calibration scores and threshold to audit_threshold, or its "
    "outputs on its calibration rows to audit_predictions."
)
WITH_ROWS = (
    "Nothing is established yet. Pass its calibration rows as X and y, and they are counted."
)


class Unreadable(Exception):
    """No threshold can be read off the model."""

    def __init__(self, reason: str, holds: str = BY_HAND, n: int | None = None) -> None:
        super().__init__(reason)
        self.reason, self.holds, self.n = reason, holds, n


class Countable(Unreadable):
    """Its sets are a nested family all the same, so its calibration rows can be counted."""


class Unguaranteed(Unreadable):
    """Its method is known to cover less than its ranks promise."""


class Counted(NamedTuple):
    """A model's outputs on its calibration rows."""

    y: Any
    outputs: dict[str, Any]
    """As the keywords of `audit_predictions`."""
    notes: tuple[str, ...] = ()
    rows: Any = slice(None)
    """Those of X that calibrate. MAPIE may spend the others on fitting."""


@dataclass(frozen=True)
class Trial:
    """A fitted object, with the question put to it."""

    fitted: Any
    kind: str
    X: Any
    y: Any
    levels: Levels
    options: dict[str, Any]
    """For its method of prediction."""
    held_out: bool = False
    batched: bool = False
    independent: bool = False
    literal: bool = False
    ignore: Collection[str] = ()


class Observer(Protocol):
    """What each library's reader does with a trial."""

    trial: Trial
    notes: tuple[str, ...]
    remarks: list[Doubt | Premise]
    """What observing and counting have shown of the premises."""

    def __init__(self, trial: Trial) -> None: ...

    def observe(self) -> Observed | LevelAudit: ...

    def count(self) -> Counted | None:
        """Its outputs on X, once X and y prove to be its calibration rows. None if it refits."""

    def scores(self) -> Floats: ...

    def estimators(self) -> dict[str, Any]:
        """Those that must not have seen the calibration rows, by what a report calls each."""


def judged_with(result: Any, remarks: Iterable[Doubt | Premise]) -> Judged[Any]:
    remarks = list(remarks)
    doubts = [x for x in remarks if isinstance(x, Doubt)]
    return Judged(result, doubts=doubts, stated=[x for x in remarks if isinstance(x, Premise)])


def not_calibration(sign: str) -> InputError:
    return InputError(
        f"X and y are not the rows that this model was calibrated on: {sign}. Pass those rows; for "
        "the coverage of others, use audit_holdout"
    )


def row_count(X: Any) -> int:
    """A sparse matrix has no length."""
    return int(np.shape(X)[0])


def interval_outputs(ends: Floats, parameters: int) -> dict[str, Any]:
    """An end that is always infinite rejects no rank, so it is no parameter."""
    finite = int(np.isfinite(ends).any(axis=0).sum())
    return {"lower": ends[:, 0], "upper": ends[:, 1], "parameters": min(parameters, finite) or 1}


def same_rows(stored: Floats, least: Floats, most: Floats, noise: float) -> None:
    """Refuse rows whose scores, each known to lie in a range, cannot be the calibration's."""
    if len(stored) != len(least):
        raise not_calibration(f"it has {len(stored)} scores, and they give {len(least)}")
    ordered = np.sort(stored)
    if not ((np.sort(least) - noise <= ordered) & (ordered <= np.sort(most) + noise)).all():
        raise not_calibration("they give other scores than those that it holds")


def same_scores(stored: Floats, score: Callable[[Floats], Floats], y: Floats) -> None:
    """`same_rows` for a score of a real y, which may have been rounded to float32 on its way."""
    found = [score(y), score(y * (1 - _SINGLE)), score(y * (1 + _SINGLE))]
    size = float(np.abs(stored[np.isfinite(stored)]).max(initial=0))
    same_rows(stored, np.fmin.reduce(found), np.fmax.reduce(found), _SINGLE * size)


@contextmanager
def predicting() -> Iterator[None]:
    """Turn a model's complaint about X or about an option into certcp's error."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, IndexError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"the model cannot predict ({cause}); check X and the options") from error


@dataclass(frozen=True)
class Outputs:
    """The scores, with those that the model's outputs may leave out moved past the threshold."""

    own: Floats
    moved: Floats
    name = "the model's own outputs"

    def scores(self) -> Floats:
        return self.own

    def at_most(self, threshold: Floats, strict: bool) -> Mask:
        return self.moved < threshold if strict else self.moved <= threshold
