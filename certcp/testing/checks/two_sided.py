"""An interval between two order statistics, as for signed residuals."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from certcp.exact.numbers import to_text
from certcp.testing.model import Call, Check, Fault, Suspect, Trial
from certcp.testing.scores import SHAPE_SUSPECTS, CalibrationOptions, CalibrationProbe, of_shape
from certcp.testing.values import Answer, literal, read_ends

Ends = tuple[Answer, Answer]


class TwoSidedProbe(CalibrationProbe):
    control: "TwoSidedProbe | None"

    def prepare(self) -> None:
        self.tails = [(self.size + 1) * alpha // 2 for alpha in self.level.readings]
        self.may_refuse = min(self.tails) == 0
        self.expected = self.ends(self.tails[0], self.size + 1 - self.tails[0])

    def ends(self, r: int, s: int) -> Ends:
        return self.score(r), self.score(s)

    def span(self, answer: Ends) -> tuple[int, int]:
        """The ranks furthest apart whose scores lie within the answer."""
        lower, upper = answer
        r = self.count(lower, strict=True) + (lower != -math.inf)
        return r, self.count(upper) + (upper == math.inf)

    def ask(self, call: Call) -> Ends:
        lower, upper = map(self.comparable, read_ends(call(self.arguments)))
        return lower, upper

    def judge(self, answer: Ends) -> Fault | None:
        r, s = self.span(answer)
        if s - r < min(self.ranks):
            return self._fault(r, s, "guarantees coverage of only")
        if self.control:  # Ties can hide the ranks, so they are taken from the control.
            return None
        least = s - r in self.ranks or (r + s == self.size + 1 and r in self.tails)
        return None if least and answer == self.ends(r, s) else self._fault(r, s, "wider; covers")

    def judge_beside(self, answer: Ends, control_answer: Ends) -> Fault | None:
        assert self.control is not None
        (r, s), (own_r, own_s) = self.control.span(control_answer), self.span(answer)
        if answer == self.ends(r, s):
            return None
        moved = f"the ranks are {r} and {s} on even scores, but {own_r} and {own_s} here."
        return self._fault(max(r, own_r), min(s, own_s), f"{moved} What they share covers")

    def _fault(self, r: int, s: int, words: str) -> Fault:
        width = max(s - r, 0)
        return Fault(
            "invalid" if width < min(self.ranks) else "conservative",
            f"{words} {width}/{self.size + 1}, where {to_text(1 - self.level.alpha)} is asked.",
            Fraction(width, self.size + 1),
        )

    def test_code(self, function: str) -> str:
        call = self.call_code(function)
        return f"assert np.ravel({call}).tolist() == {literal(list(self.expected))}"


def _plain(test: Callable[[Any, Any], bool | None]) -> Callable[[Trial[Any]], bool | None]:
    return lambda x: test(x.probe, x.answer) if x.probe.family == "plain" else None


def _not_split(probe: TwoSidedProbe, answer: Ends) -> bool | None:
    misses = probe.size + 1 - probe.ranks[0]
    if not 0 < 2 * misses <= probe.size:
        return None
    return answer == probe.ends(misses, probe.ranks[0])


def _rounded_out(trial: Trial[Any]) -> bool | None:
    probe = trial.probe
    if probe.family != "plain" or not trial.fault:
        return None
    whole = ((probe.size + 1) * probe.level.alpha / 2).denominator == 1
    return whole and trial.fault.verdict == "conservative"


CHECK: Check[Any, CalibrationOptions] = Check(
    name="two_sided",
    contract="fn(scores, alpha) returns the scores of ranks r and s, where rank 0 is -inf and rank "
    "n + 1 is inf. Either each tail gets alpha / 2, or s - r is ceil((n + 1)(1 - alpha)). The "
    "ranks must not depend on the scores. Where (n + 1) alpha < 2, it may also return None, or "
    "raise.",
    options=CalibrationOptions,
    probes=TwoSidedProbe.every,
    suspects=[
        Suspect(
            "alpha-not-split",
            "Each end spends the whole of alpha, and is held only to the one-sided least size. "
            "Give each alpha / 2.",
            _plain(_not_split),
            lambda _: True,
        ),
        Suspect(
            "clamped-rank",
            "Two finite ends need (n + 1) alpha >= 2. With fewer scores, an end must be infinite.",
            _plain(lambda x, ends: (x.may_refuse and all(map(math.isfinite, ends))) or None),
        ),
        Suspect(
            "interpolation",
            "An end is not one of the scores, as from a sample quantile that interpolates.",
            _plain(lambda x, ends: ends != x.ends(*x.span(ends)) or None),
            lambda trial: not trial.probe.may_refuse,
        ),
        Suspect(
            "float-rounding",
            "(n + 1) alpha / 2 is a whole number, and float arithmetic lands beside it.",
            _rounded_out,
        ),
        Suspect(
            "wrong-rank",
            "The ends are at the wrong ranks. With alpha / 2 in each tail they are "
            "r = floor((n + 1) alpha / 2) and n + 1 - r.",
            of_shape("plain"),
        ),
        *SHAPE_SUSPECTS[:2],
        Suspect(
            "selection",
            "The ranks move with the scores, as when the shortest interval is chosen. Ranks give "
            "a guarantee only if they are fixed first; check_procedure measures what is lost.",
            of_shape("skewed"),
            lambda trial: trial.probe.control is not None,
        ),
        *SHAPE_SUSPECTS[2:],
    ],
)
