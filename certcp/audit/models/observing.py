"""Recover a model's threshold from its predictions."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from certcp.audit.ends import End
from certcp.audit.thresholds import Rule
from certcp.errors import InputError
from certcp.exact.float_arrays import Reals
from certcp.exact.scores import as_scores
from certcp.exact.search import least_true

Observed = tuple[Rule | dict[Any, Rule], tuple[str, ...]]
"""The accept rule, or one for each group; and notes for the report."""

BY_HAND = "Nothing is established. Pass the scores and the threshold to audit_threshold."


class Unreadable(Exception):
    """No threshold can be read off the model."""

    def __init__(self, reason: str, holds: str = BY_HAND, n: int | None = None) -> None:
        super().__init__(reason)
        self.reason, self.holds, self.n = reason, holds, n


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


def threshold_of_ends(scores: Reals, ends: Reals, end_at: Callable[[Any], Reals], sign: int) -> Any:
    """The threshold t for which ``end_at(t)`` gives these interval ends.

    Subtracting the prediction would be a few spacings off. So a calibration score is the answer
    if it gives every end bit for bit; otherwise the answer is the least favourable row's. `sign`
    is +1 if a larger t accepts more.
    """
    if not len(ends):
        raise InputError("X has no rows; pass some cases for the model to predict")
    with np.errstate(all="ignore"):
        origin = end_at(np.float64(0))
        slope = end_at(np.float64(1)) - origin
        estimates = (ends - origin) / slope
        if np.isinf(estimates).all() and np.isinf(ends).all():
            return sign * float((sign * estimates).min())
        if not len(scores):
            return 0.0  # With no scores, all that matters is that the threshold is finite.
        spacing = max(np.finfo(np.result_type(x, np.float16)).eps for x in (ends, scores))
        noise = 8 * spacing * (np.abs(ends) + np.abs(origin)) * (1 + np.abs(estimates))
        noise = noise / np.abs(slope)
        sharpest = int(np.argmin(noise))
        estimate, blur = estimates[sharpest], noise[sharpest]
        if not (np.abs(estimates - estimate) <= noise + blur).all():
            raise Unreadable("the rows of X do not share one threshold", n=len(scores))
        near = np.unique(scores[np.abs(scores - estimate) <= blur])[::sign]
        matches = [score for score in near if (end_at(score) == ends).all()]
    if len(matches) > 1 and np.ptp(matches) > 2**16 * spacing * np.abs(scores).max():
        raise Unreadable("the predictions are too large to show the threshold", n=len(scores))
    return matches[-1] if matches else sign * float((sign * estimates).min())


def interval_rule(
    scores: Reals, intervals: Reals, end_at: Callable[[Any], Reals], *, signed: bool
) -> Rule:
    """The rule behind rows of (lower, upper). Unless signed, the lower end is ``end_at(-t)``."""
    column = as_scores(scores)
    top = threshold_of_ends(scores, intervals[:, 1], end_at, 1)
    if signed:
        bottom = threshold_of_ends(scores, intervals[:, 0], end_at, -1)
        return (End(column, -1), End(column, 1)), [bottom, top]
    bottom = threshold_of_ends(scores, intervals[:, 0], lambda t: end_at(-t), 1)
    return (End(column, 1),), [min(top, bottom)]


def last_accepted(scores: Reals, accepts: Callable[[Any], bool], beyond: float) -> Any:
    """The largest score that a monotone rule accepts; inf if it accepts one `beyond` them all."""
    if not (len(scores) and scores.max() >= beyond) and accepts(beyond):
        return math.inf
    ordered = np.unique(scores)
    refused = least_true(lambda i: not accepts(ordered[i]), 0, len(ordered) - 1, len(ordered) - 1)
    return ordered[refused - 1] if refused else -math.inf
