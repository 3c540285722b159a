"""What the readers of all libraries share."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from certcp.audit.thresholds import Rule
from certcp.errors import InputError
from certcp.exact.float_arrays import Reals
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


def last_accepted(scores: Reals, accepts: Callable[[Any], bool], beyond: float) -> Any:
    """The largest score that a monotone rule accepts; inf if it accepts one `beyond` them all."""
    if not (len(scores) and scores.max() >= beyond) and accepts(beyond):
        return math.inf
    ordered = np.unique(scores)
    refused = least_true(lambda i: not accepts(ordered[i]), 0, len(ordered) - 1, len(ordered) - 1)
    return ordered[refused - 1] if refused else -math.inf
