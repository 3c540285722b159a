"""Logged levels against the exact replay of the stated update on the logged flags."""

from fractions import Fraction

import numpy as np

from certcp.exact.ratios import quotient
from certcp.inputs.columns import Reals
from certcp.online.audit.findings import BORDERLINE, DRIFT, INVALID, VERDICTS, Departure
from certcp.online.levels import Level, common_unit
from certcp.scores.columns import Scores, plain
from certcp.scores.decimals import scaled_integers
from certcp.scores.precision import SINGLE, coarsest_place, spacing

_CONVINCING = 10
"""Levels that look exact count as rounded once rounding has explained this many of them."""


class LoggedLevels:
    """The log's levels and flags, and how far each level may be off for an innocent reason."""

    def __init__(self, column: Scores, flags: list[bool], alpha: Fraction, step: Fraction) -> None:
        self.column, self.flags, self.alpha, self.step = column, flags, alpha, step
        self.tops, self.unit = scaled_integers(column, "levels")
        self.spacing, self.printing = spacing(column), coarsest_place(column)
        self.ceiling = step * min(alpha, 1 - alpha) / 4
        """No drift is allowed to grow so large that it could hide an update."""
        rounds = np.arange(1, len(flags) + 1)
        self.drift = np.minimum(2 * self.spacing * rounds, float(self.ceiling))
        self.first = Fraction(self.tops[0], self.unit)
        if abs(self.first - alpha) <= self.drift[0]:
            self.first = alpha
        self.blur = self.printing * (1 if self.first == alpha else 2)
        # Few digits also hide whether the levels were float32, which lose up to SINGLE / 2 a round.
        hidden = np.minimum(SINGLE / 2 * rounds, float(self.ceiling)) * (self.printing > 1e-9)
        self.leeway = np.maximum(self.drift, hidden) + self.blur
        self.coarse = self.blur > step * max(alpha, 1 - alpha) / 4
        """Whether rounding to so few digits could hide even the larger of the two updates."""


class Replay:
    """The exact level `tops[t] / level.unit` of each round, and the grade of the logged one."""

    def __init__(self, log: LoggedLevels, projected: bool) -> None:
        self.log, self.tops = log, []
        unit = common_unit(log.alpha, log.step, log.first)
        self.level = Level(log.alpha, log.step, log.first, unit, projected)
        for flag in log.flags:
            self.tops.append(self.level.top)
            self.level.update(flag)
        gaps = [abs(x * unit - y * log.unit) for x, y in zip(log.tops, self.tops, strict=True)]
        self.gaps = np.array([quotient(gap, unit * log.unit) for gap in gaps])
        self.grades = np.array(list(map(bool, gaps)), np.int8)
        self.grades[self.gaps > log.drift] = BORDERLINE
        wrong = self.gaps > log.leeway
        explained = np.count_nonzero(self.grades[: wrong.argmax()] == BORDERLINE)
        self.rounded = log.blur <= log.ceiling or (explained >= _CONVINCING and not log.coarse)
        """Whether short levels are taken as rounded, even in a log that breaks the rule."""
        if wrong.any() and not self.rounded:
            wrong = self.grades == BORDERLINE
        self.grades[wrong] = INVALID

    @property
    def fit(self) -> tuple[int, int]:
        """Lower for the replay that the log follows better, or for longer."""
        return int(self.grades.max()), -int(self.grades.argmax())

    def departure(self) -> Departure:
        t = int(self.grades.argmax())
        if not (grade := int(self.grades[t])):
            return Departure(VERDICTS[0])
        reason = "float arithmetic explains" if grade == DRIFT else "the printed digits explain"
        cause = f"off by at most {self.gaps.max():.2g}, which {reason}"
        return Departure(
            VERDICTS[grade],
            int(np.count_nonzero(self.grades)),
            t + 1,
            plain(self.log.column.element(t)),
            Fraction(self.tops[t], self.level.unit),
            self._cause(t) if grade == INVALID else cause,
        )

    @np.errstate(all="ignore")
    def _cause(self, t: int) -> str:
        log = self.log
        alpha, step, slack = float(log.alpha), float(log.step), 4 * log.spacing
        slack += 2 * log.printing * self.rounded
        levels, flags = log.column.floats()[0], np.array(log.flags)
        moves = np.diff(levels)

        def always(expected: Reals) -> bool:
            """Wherever no projection can have hidden the move."""
            inside = (levels[1:] != 0) & (levels[1:] != 1)
            return bool(inside[t - 1] and (np.abs(moves - expected) <= slack)[inside].all())

        move, due = moves[t - 1], step * (alpha - flags[t - 1])
        if always(step * (alpha - flags[1:])):
            return "each level is logged after its round's update; log the one that was used"
        if always(-step * (alpha - flags[:-1])):
            return "the level moves the wrong way"
        if always(step * (1 - alpha - flags[:-1])):
            return "the update uses 1 - alpha in place of alpha"
        if always(step * (alpha - ~flags[:-1])):
            return "the errors mark covered rounds, where the update needs misses"
        if abs(move) <= slack:
            return "the level does not move"
        if abs(move - due) <= slack:
            outside = not 0 <= levels[t] <= 1 and self.level.projected
            return "the level is not projected" if outside else "small errors have added up"
        if levels[t] == alpha:
            return "the level is back at alpha, as after a restart"
        if always(move / due * step * (alpha - flags[:-1])) and len(moves) > 1:
            return f"the levels follow a step of {move / due * step:.10g}"
        if 0 < move / due < 1 and min(levels[t], 1 - levels[t]) < step:
            return f"the level is clipped at {levels[t]:.6g}"
        return f"the level moves by {move:.6g}, where the update gives {due:.6g}"
