"""What the readers of all libraries share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from certcp.errors import InputError
from certcp.inputs.columns import Mask
from certcp.scores.arithmetic import Floats
from certcp.split.audit.thresholds import Rule

Observed = tuple[Rule | dict[Any, Rule], tuple[str, ...]]
"""The accept rule, or one for each group; and notes for the report."""

SPACINGS = 16
"""How far rounding may take a model's output, in spacings of the numbers that it is made from."""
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
