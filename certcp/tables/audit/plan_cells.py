"""One column of a table of plans."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from certcp.binomial.tails import check_trials
from certcp.inputs.columns import Ints
from certcp.plans.acceptance import AcceptancePlan
from certcp.plans.windows import SizePlan, is_met
from certcp.tables.audit.cells import UNSAFE, Cells, WrongCell
from certcp.tables.plans import limit_plans, plan_at


@dataclass(frozen=True, eq=False)
class PlanCells(Cells):
    """Sizes in the role n, with their allowances of failures as `counts`; or first; or stable.

    Plans are not monotone in n, so a size past the least is judged on its own.

    Proofs: acceptance-plan, plan-blocks.
    """

    kind, counted = "plan_table", ""
    levels: list[dict[str, Fraction]]

    @property
    def noun(self) -> str:
        return "plan" if self.role == "n" else "sample size"

    @cached_property
    def plans(self) -> list[AcceptancePlan | SizePlan]:
        limit_plans(len(self.levels))
        check_trials(int(self.given.max()))
        return list(map(plan_at, self.levels))

    def solve(self, rows: slice) -> Ints:
        return np.array([getattr(plan, self.role) for plan in self.plans[rows]])

    def _faults(self) -> Ints:
        return np.where(list(map(self._holds, range(len(self.given)))), super()._faults(), UNSAFE)

    def _holds(self, row: int) -> bool:
        plan, n = self.plans[row], int(self.given[row])
        if isinstance(plan, SizePlan):
            return n >= getattr(plan, self.role) and is_met(plan, n)
        own = replace(plan, n=n, failures=int(self.counts[row]))
        return own.consumer_risk <= plan.delta and own.producer_risk <= plan.beta

    def shown(self, rows: Ints) -> tuple[list[Any], ...]:
        return [None] * len(rows), *super().shown(rows)[1:]

    def others(self, row: int) -> dict[str, Any]:
        return {name: x for name, x in self.levels[row].items() if name not in ("alpha", "delta")}

    def fault(self, row: int, cell: WrongCell) -> str:
        if isinstance(plan := self.plans[row], SizePlan):
            return f"{self.role} {cell.given} should be {cell.right}"
        given = f"{cell.given} units with {self.counts[row]} failures"
        return f"{given} should be {plan.n} with {plan.failures}"
