"""Conformal risk control: the first candidate whose corrected mean loss is within alpha."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.testing.draws import Draws
from certcp.testing.functions import functions
from certcp.testing.model import Call, Check, Fault, FaultPattern, Probe, Trial, gives
from certcp.testing.options import LARGE, DataOptions
from certcp.testing.shrinking import fewer_rows


class ControlProbe(Probe):
    """Losses are quarters, which floats add up exactly. The answer m stands for no candidate."""

    def __init__(self, quarters: NDArray[Any], alpha: Fraction) -> None:
        self.quarters, self.alpha, (self.size, self.width) = quarters, alpha, quarters.shape
        self.totals = [Fraction(total, 4) for total in quarters.sum(axis=0).tolist()]
        self.arguments = {"losses": quarters / 4, "alpha": float(alpha)}
        self.right = [
            self.first(lambda total, x=x: total + 1 <= x * (self.size + 1))  # type: ignore[misc]
            for x in (alpha, Fraction(float(alpha)))
        ]
        self.may_refuse = self.width in self.right

    def first(self, passes: Callable[[Fraction], bool]) -> int:
        return next((j for j, total in enumerate(self.totals) if passes(total)), self.width)

    def ask(self, call: Call) -> int:
        if (answer := super().ask(call)) not in range(self.width + 1):
            raise InputError(f"{brief(answer)} is not the position of a column, counted from 0")
        return int(answer)

    def judge(self, answer: int) -> Fault:
        if answer > self.expected:
            return Fault("conservative", f"the risk is kept, but column {self.expected} will do.")
        risk = (self.totals[answer] + 1) / (self.size + 1)
        return Fault(
            "invalid", f"its expected loss is bounded only by {risk}, which is over alpha."
        )

    def simpler(self) -> Iterator[Self]:
        for rows in fewer_rows(self.size):
            yield type(self)(self.quarters[rows], self.alpha)
        for columns in fewer_rows(self.width):
            yield type(self)(self.quarters[:, columns], self.alpha)

    def test_code(self, function: str) -> str:
        if self.may_refuse:
            return f"assert {self.call_code(function)} in (None, {self.width})"
        return super().test_code(function)


def _search(options: DataOptions, draws: Draws) -> Iterator[ControlProbe]:
    on_the_line = [n for n in (4, 9, 19, 24, 49, 99) * 12 if n in options.sizes(99)]
    large = options.large_sizes(*LARGE[:1] * 6, *LARGE[1:2] * 2)
    for n in (*on_the_line, *options.drawn_sizes(draws, 300, 1000), *large):
        width, scale = (3, 10**6) if n > 10**4 else (draws.whole(2, 12), 10**4)
        starts = draws.uniform((n, 4, 1)) * draws.uniform((n, 1, 1)) * (width + draws.whole(-1, 2))
        quarters = np.minimum((np.arange(width) < starts).sum(axis=1), draws.one_of((4, 4, 2, 1)))
        edge = Fraction(int(quarters[:, draws.whole(0, width - 1)].sum()) + 4, 4 * (n + 1))
        near = Fraction(round(edge * scale) + draws.one_of((0, 0, 0, -1, 1)), scale)
        alpha = near if 0 < near < 1 and draws.chance(0.7) else draws.decimal(2)
        yield ControlProbe(quarters, alpha)


def _pattern(kind: str, cause: str, rule: Callable[[ControlProbe, Fraction], bool]) -> FaultPattern:
    def answer(probe: ControlProbe) -> int | None:
        found = probe.first(lambda total: rule(probe, total))
        return found if found < probe.width else None

    return FaultPattern(kind, cause, gives(answer), agreement=0.8)


def _on_the_line(trial: Trial[ControlProbe]) -> bool | None:
    probe = trial.probe
    strictly = probe.first(lambda total: total + 1 < probe.alpha * (probe.size + 1))
    answer = probe.width if trial.trouble else trial.answer
    return bool(trial.fault and probe.expected < answer <= strictly) or None


_NO_CORRECTION = "The new row is not counted. Test (total + 1) / (n + 1) <= alpha."
CHECK = Check(
    name="risk_control",
    contract="fn(losses, alpha) returns the first column, counted from 0, whose total has "
    "(total + 1) / (n + 1) <= alpha. Each of the n rows of losses falls from at most 1 towards 0. "
    "If no column does, it returns None or the number of columns, or raises.",
    options=DataOptions,
    probes=lambda _: (),
    search=_search,
    patterns=[
        _pattern("no-correction", _NO_CORRECTION, lambda x, s: s <= x.alpha * x.size),
        _pattern("no-correction", _NO_CORRECTION, lambda x, s: s <= x.alpha * (x.size + 1)),
        _pattern("no-correction", _NO_CORRECTION, lambda x, s: s + 1 <= x.alpha * x.size),
        FaultPattern(
            "extreme",
            "No candidate qualifies, yet one at an end is returned. Say that there is none.",
            lambda x: (
                x.answer in (0, x.probe.width - 1) if x.probe.may_refuse and x.fault else None
            ),
        ),
        FaultPattern(
            "boundary",
            "A bound that equals alpha is passed over. Equality is enough, and floats can miss it.",
            _on_the_line,
            also_sees="refused",
        ),
    ],
    left_out=["losses that are not quarters", "bounds other than 1"],
)
check_risk_control, assert_risk_control = functions(CHECK, DataOptions)
