"""The limits that a team sets, besides the guarantee."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certcp.binomial.tails import upper_tail
from certcp.deployments.links import HELD, OVERSIZED, Link
from certcp.deployments.looks import weight
from certcp.errors import InputError, brief
from certcp.inputs.numbers import rational, to_text
from certcp.inputs.options import option
from certcp.monitoring.audit.monitor_report import Monitor
from certcp.reports.sizes import Sizes
from certcp.reports.words import percent
from certcp.verdicts import INCONCLUSIVE

_WAIT = "With require_target that is no pass. Wait for more cases, or deploy a wider threshold."


@dataclass(frozen=True)
class SizeLimit:
    max_width: str | None = option("The widest that any interval may be.", "X")
    max_set_size: str | None = option("The most labels that any set may hold.", "COUNT")

    def __post_init__(self) -> None:
        if self.max_width is not None and self.max_set_size is not None:
            raise InputError("max_width is for intervals, and max_set_size for sets; give one")
        if self and self.exact < 0:
            raise InputError(f"{self.key} is negative; fix it")

    def __bool__(self) -> bool:
        return self.max_width is not None or self.max_set_size is not None

    @property
    def key(self) -> str:
        return "max_set_size" if self.max_width is None else "max_width"

    @property
    def exact(self) -> Fraction:
        return rational(getattr(self, self.key), self.key)

    def link(self, sizes: Mapping[str, Sizes]) -> Link:
        """`sizes` are by where they were seen. Ten digits count, since floats made the rest."""
        kind = "set size" if self.max_width is None else "width"
        if not sizes or any(x.kind != kind for x in sizes.values()):
            raise InputError(
                f"{self.key} needs a {kind} for each row, and these columns give none; name those "
                "that the predictions are made from, or leave it out"
            )
        largest = {where: np.max(x.values, initial=0) for where, x in sizes.items()}
        where = max(largest, key=lambda x: largest[x])
        text, limit = f"{largest[where]:.10g}", to_text(self.exact)
        what = "set has the size" if self.max_width is None else "interval has the width"
        words = f"the largest {what} {text}, in {where}{sizes[where].remark}"
        if text == "inf" or Fraction(text) > self.exact:
            advice = f"Improve the model, promise less coverage, or raise {self.key}."
            return Link("size", OVERSIZED, f"{words}. That is over your limit of {limit}. {advice}")
        gist = f"No {kind} is over your limit of {limit}."
        return Link("size", HELD, f"{words}. Your limit is {limit}.", gist=gist)


def target_link(
    monitor: Monitor, alphas: Mapping[str | None, Fraction], significance: Fraction
) -> Link:
    """Do the finished periods show each group's coverage to be above its target?

    If it is not above, the chance that any look says so is at most the significance.

    Proof: deployment-bound.
    """
    look = len(monitor.total) - monitor.unfinished
    level = significance * weight(max(look, 1))
    for group, alpha in alphas.items():
        watch = monitor if group is None else monitor.groups.get(group)
        covered, total = (sum(x[:look]) for x in (watch.covered, watch.total)) if watch else (0, 0)
        where = "" if group is None else f" in group {brief(group)}"
        seen = f"{covered:,} of {total:,} cases{where} count as covered in the finished periods"
        target = percent(1 - alpha)
        if upper_tail(covered, total, 1 - alpha) > level:
            words = f"{seen}, which does not yet show that the target of {target} is met."
            return Link("target", INCONCLUSIVE, f"{words} {_WAIT}")
    if len(alphas) > 1:
        return Link("target", HELD, f"the log shows the target met in all {len(alphas)} groups.")
    return Link("target", HELD, f"{seen}, which shows that the target of {target} is met.")
