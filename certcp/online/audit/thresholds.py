"""Logged thresholds against the window, and logged flags against the thresholds."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np

from certcp.inputs.columns import Reals
from certcp.inputs.numbers import Number
from certcp.online.audit.findings import BORDERLINE, DRIFT, EXACT, INVALID, VERDICTS, Departure
from certcp.online.audit.levels import Replay
from certcp.online.windows import View, Window, threshold_at
from certcp.scores.arithmetic import float_arithmetics
from certcp.scores.columns import Scores, doubles
from certcp.scores.derived import Derived
from certcp.scores.nearest_floats import given
from certcp.scores.precision import DOUBLE, ULPS, as_held, coarsest_place, spacing, with_precision

_NEGLIGIBLE = 1e-3
"""Of a large score. Where y's floats are coarser than that, they could hide any threshold."""
_INNOCENT = {
    DRIFT: "float arithmetic explains every difference",
    BORDERLINE: "the printed digits could explain every difference",
}


class _Tally:
    """Counts the departures, and describes the first of the worst grade."""

    def __init__(self) -> None:
        self._count, self._grade = 0, EXACT
        self._shown: tuple[Any, ...] = ()

    def add(self, grade: int, t: int, logged: Number, due: Number, why: Callable[[], str]) -> None:
        self._count += 1
        if grade > self._grade:
            self._grade, self._shown = grade, (t + 1, logged, due, _INNOCENT.get(grade) or why())

    def departure(self) -> Departure:
        return Departure(VERDICTS[self._grade], self._count, *self._shown)


class LoggedThresholds:
    """The log's thresholds and scores. The scores before the first round only fill the window."""

    def __init__(self, thresholds: Scores, scores: Scores) -> None:
        self.keys, self._scores = thresholds.float_keys(), scores.float_keys()
        self._lead = len(scores) - len(thresholds)
        self._columns = with_precision(thresholds), (scores := with_precision(scores))
        inputs = scores.inputs if isinstance(scores, Derived) else (scores,)
        self._spacing = max(map(spacing, (thresholds, *inputs)))
        self._printing = max(coarsest_place(thresholds), coarsest_place(scores))
        # Floats get a difference wrong in proportion to the numbers that it was taken from.
        self._noise: Reals | None = None
        if isinstance(scores, Derived):
            fit = all(column.precision != "double" for column in inputs)
            own = self._spacing if fit else max(map(spacing, inputs))
            sizes = abs(inputs[0].floats()[0]) / (
                inputs[2].floats()[0] if scores.formula.is_scaled else 1
            )
            self._noise = ULPS * own * sizes
        sizes = abs(scores.floats()[0])
        self._negligible = _NEGLIGIBLE * float(np.quantile(sizes, 0.9, method="higher"))

    def _grade(self, logged: float, due: float, t: int, size: int) -> int:
        """Of two numbers, either of which may be one of the last `size` scores up to round t."""
        if logged == due:
            return EXACT
        gap, end = abs(logged - due), self._lead + t + 1
        if not math.isfinite(gap):
            return INVALID
        noise = drift = ULPS * self._spacing * abs(due)
        if self._noise is not None:
            cancelled = self._noise[max(end - size - 1, 0) : end].max()
            noise, drift = noise + cancelled, drift + min(cancelled, self._negligible)
        return DRIFT if gap <= drift else BORDERLINE if gap <= noise + self._printing else INVALID

    def flags(self, flags: list[bool]) -> Departure:
        """Wrong flags are drift only if one float arithmetic gives every flag of the log."""
        tally, reproduced = _Tally(), cache(lambda: self._some_arithmetic_gives(flags))
        for t, (score, limit) in enumerate(zip(self._scores[self._lead :], self.keys, strict=True)):
            if flags[t] != (miss := score > limit or limit == -math.inf):
                grade = DRIFT if reproduced() else max(self._grade(limit, score, t, 0), BORDERLINE)
                # A logged score that equals its threshold is no miss, unless digits were dropped.
                rounded = 0 < self._printing > ULPS * self._spacing * abs(score)
                if score == limit and grade > DRIFT and self._noise is None and not rounded:
                    grade = INVALID
                side = "exceeds" if miss else "equals" if score == limit else "is below"
                why = f"the score {float(score)!r} {side} the threshold {float(limit)!r}"
                tally.add(grade, t, int(flags[t]), int(miss), why.__str__)
        return tally.departure()

    def _some_arithmetic_gives(self, flags: list[bool]) -> bool:
        thresholds, scores = self._columns
        scores = scores.take(np.arange(self._lead, len(scores)))
        limits, covered = [doubles(thresholds.keys), as_held(thresholds)], ~np.array(flags)
        if isinstance(scores, Derived):
            ways = float_arithmetics([scores], list(limits[1][:1]))
            masks = (way.at_most(q, strict=False) for (way,) in ways for q in limits)
        else:
            masks = (x <= q for x in (doubles(scores.keys), as_held(scores)) for q in limits)
        return any(((mask & (limits[0] > -math.inf)) == covered).all() for mask in masks)

    def blind_rounds(self, size: int, at_start: bool) -> int:
        """How many of the first rounds had scores in their window that the log does not hold."""
        if self._lead:
            return 0
        return 1 if at_start and self.keys[0] == math.inf else min(size, len(self.keys))

    def against(
        self, window: Window, X: Any, replay: Replay, clamped: bool, plus_one: bool, blind: int
    ) -> Departure:
        tally, log, moved = _Tally(), replay.log, []
        rounded = replay.fit[0] >= BORDERLINE and replay.rounded
        summed = DOUBLE if X is None else log.spacing  # What each weight adds to a sum's error.
        for t, view in self._views(window, X, blind):
            # After the levels have gone wrong, thresholds answer to the levels that were logged.
            follows = replay.grades[t] != INVALID
            top, unit = (replay.tops[t], replay.level.unit) if follows else (log.tops[t], log.unit)
            logged, due = self.keys[t], _quantile(view, top, unit, clamped, plus_one)
            if not (grade := self._grade(logged, due, t, window.size)):
                continue
            unexcused, noise = grade, ULPS * log.spacing + len(view.keys) * summed
            for excuse, slack in ((DRIFT, log.drift[t]), (BORDERLINE, log.leeway[t])):
                if grade > excuse and (excuse == DRIFT or rounded):
                    ends = (Fraction(top, unit) + x * Fraction(slack + noise) for x in (1, -1))
                    low, high = (
                        _quantile(view, x.numerator, x.denominator, clamped, plus_one) for x in ends
                    )
                    between = view.keys[bisect_left(view.keys, low) : bisect_right(view.keys, high)]
                    best = min(
                        self._grade(logged, x, t, window.size) for x in (low, high, *between)
                    )
                    grade = min(grade, max(best, excuse))
            if grade < unexcused:
                moved.append(t + 1)
            why = partial(self._cause, view, logged, due, t)
            tally.add(grade, t, given(logged), given(due), why)
        found = tally.departure()
        if moved and found.verdict != "invalid":
            note = f"the level's error moves the rank in {len(moved)}, first in round {moved[0]}"
            return replace(found, cause=f"{found.cause}, and {note}")
        return found

    def _views(self, window: Window, X: Any, blind: int) -> Iterator[tuple[int, View]]:
        """Each logged round whose window is known."""
        rounds = window.slide(self._scores, window.points(X, len(self._scores)))
        return ((t, view) for t, (view, _) in enumerate(rounds, 1 - self._lead) if t >= blind)

    def _cause(self, view: View, logged: float, due: float, t: int) -> str:
        keys, size = view.keys, len(view.keys)
        ranks = [k + 1 for k, x in enumerate(keys) if self._grade(logged, x, t, size) <= DRIFT]
        if math.isinf(due) and math.isfinite(logged):
            return "the threshold is finite, where the level calls for an infinite one"
        if math.isinf(logged):
            return "the threshold is infinite, where the level calls for a score of the window"
        if not ranks:
            return "it is no score of the window: it is interpolated, or the window is another"
        due_ranks = bisect_left(keys, due) + 1, bisect_right(keys, due)
        rank, needed = (ranks[0], due_ranks[1]) if logged > due else (ranks[-1], due_ranks[0])
        return f"it has rank {rank} of {size} in the window, where the rule gives rank {needed}"


def _quantile(view: View, top: int, unit: int, clamped: bool, plus_one: bool) -> float:
    if plus_one:  # The level at which rank ceil((1 - level) n) is ceil((1 - level)(n + 1)).
        size = len(view.keys)
        top, unit = top * (size + 1) - unit, unit * size
    return threshold_at(view, top, unit, clamped)
