"""What an audit's guarantee is to hold for, and what its user declares, as options."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from certcp.inputs.options import option
from certcp.scores.arithmetic import ARITHMETICS

_of_groups = partial(option, section="Rows")
_of_ends = partial(option, section="Two ends, and weights")
_declared = partial(option, section="Premises")


@dataclass(frozen=True)
class Design:
    intervals: bool = option("--lower and --upper are the deployed intervals.", section="Columns")
    quantiles: bool = option(
        "--lower and --upper are quantiles that a threshold widens.", section="Columns"
    )
    group: Sequence[str] = _of_groups(
        "Promise coverage within each group. Several columns are crossed.", "COL", default=()
    )
    expect: Sequence[str] = _of_groups(
        "A group that production will see, though no row has it.", "GROUP", default=()
    )
    together: bool = _of_groups(
        "A case must be covered in all its groups at once, as with forecast horizons."
    )
    each: bool = _of_groups("The confidence is for one group at a time, not for all at once.")
    two_sided: bool = _of_ends("Require a lower and an upper threshold.")
    tails: str | None = _of_ends(
        "The shares that may fall below and above, such as 3%:7%.", "A:B", joins=True
    )
    parameters: str | None = _of_ends(
        "How many thresholds made the intervals. [default: found]", "COUNT"
    )
    weight: str | None = _of_ends("How much more common each row's kind is among new cases.", "COL")
    test_weight: str | None = _of_ends("The largest weight of a test case.", "W")
    one_case: bool = _of_ends("The threshold is for one test case, of exactly that weight.")
    margin: bool = _declared("The rule is wider than these rows require, on purpose.")
    held_out: bool = _declared("The model and the rule were fixed before these rows were seen.")
    arithmetic: str | None = _declared(
        "How production works out the score. [default: try each]", choices=ARITHMETICS
    )

    @property
    def pair(self) -> Any:
        return None if self.tails is None else tuple(self.tails.split(":"))
