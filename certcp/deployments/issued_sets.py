"""The sets that a rule gives for a log's rows, beside those that were issued."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from certcp.cases.rules import AcceptRule
from certcp.cases.selection import Cases
from certcp.deployments.issued import Comparison, last_unit, threshold_of
from certcp.errors import InputError, brief
from certcp.files.label_sets import read_sets
from certcp.files.labels import CROSS, read_groups, read_labels
from certcp.files.score_columns import Columns, Scored, read_scores
from certcp.inputs.columns import Mask, Positions, Reals
from certcp.scores.precision import SINGLE, ULPS, spacing

_NOISE = 1e-12


@dataclass(frozen=True)
class Sets:
    """Each array has a row for each case, and a column for each class."""

    cases: Cases
    columns: Columns
    rule: AcceptRule
    scored: Scored

    @cached_property
    def excess(self) -> Reals:
        """How far each score lies beyond its threshold."""
        if self.scored.every_class is None or not self.scored.classes:
            raise InputError(
                f"{self.cases.sheet.source} lacks the probabilities of some classes, so the rule's "
                "sets are unknown; log them all"
            )
        excess = self.scored.every_class(np.arange(len(self.cases.sheet))) - self._thresholds()
        return -excess if self.rule.higher_is_better else excess

    @cached_property
    def held(self) -> Mask:
        return self.excess < (-_NOISE if self.rule.strict else _NOISE)

    @property
    def sizes(self) -> Reals:
        return np.asarray(self.held.sum(1), float)

    def compared(self, issued: Columns) -> Comparison:
        flags, strangers = self._issued(issued)
        differs = flags != self.held
        if len(rows := np.flatnonzero(differs.any(1))):
            differs[rows] &= np.abs(self.excess[rows]) > self._room(rows)

        def example(row: int) -> str:
            names = np.array(self.scored.classes)
            parts = {"lacks": differs[row] & ~flags[row], "adds": differs[row] & flags[row]}
            words = [f"{x} {brief(', '.join(names[y]))}" for x, y in parts.items() if y.any()]
            if strangers[row]:
                words.append("adds a class that has no probability")
            return f"its set {' and '.join(words)}"

        larger = (differs & flags).any(1) | (strangers > 0)
        return Comparison((differs & ~flags).any(1), larger, flags.sum(1) + strangers, example)

    def _thresholds(self) -> Reals:
        """Where the classes are groups, each class is held to its own."""
        sheet, groups, classes = self.cases.sheet, self.cases.groups, self.scored.classes
        label = self.scored.columns["label"]
        others = [name for name in groups if name != label]
        found = np.empty((len(sheet), len(classes) if label in groups else 1))
        members = read_groups(sheet, others).items() if others else [(None, slice(None))]
        for group, rows in members:
            if label not in groups:
                found[rows] = threshold_of(self.rule, group)
                continue
            parts, place = group.split(CROSS, len(others) - 1) if group else [], groups.index(label)
            names = (CROSS.join([*parts[:place], x, *parts[place:]]) for x in classes)
            found[rows] = [threshold_of(self.rule, name)[0] for name in names]
        return found

    def _issued(self, issued: Columns) -> tuple[Mask, Reals]:
        """The flags, and how many members of each set are none of the classes."""
        sheet, label = self.cases.sheet, self.scored.columns["label"]
        sets, _ = read_sets(sheet, label, issued.set or "")
        if isinstance(sets.sets, np.ndarray):
            seen = read_labels(sheet, label).unique(maintain_order=True).to_list()
            numbered = list(map(str, range(sets.classes)))
            names = numbered if sheet.find(issued.set or "") else [*seen, *sets.absent]
            flags = np.column_stack([sets.sets, np.zeros(len(sheet), bool)])
            flags = flags[:, [names.index(x) if x in names else -1 for x in self._classes(names)]]
        else:
            distinct = {members: code for code, members in enumerate(set(sets.sets))}
            classes = self._classes(list(set().union(*distinct)))
            table = np.array([[name in members for name in classes] for members in distinct])
            flags = table[[distinct[members] for members in sets.sets]]
        return flags, (sets.sizes - flags.sum(1)).astype(float)

    def _classes(self, names: Sequence[str]) -> list[str]:
        """As the sets spell them. Of two classes, one may be nameless until it occurs."""
        known = self.scored.classes
        spelt = {name.casefold(): name for name in names if name not in known}
        other = next(iter(spelt.values()), "")
        return [x if x in names else spelt.get(x.casefold(), x or other) for x in known]

    def _room(self, rows: Positions) -> Reals | float:
        """How far rounded probabilities may have moved the scores of these rows."""
        sheet, roles, columns = self.cases.sheet, self.scored.columns, self.columns
        read = [sheet.numbers(x) for x in roles.get("probabilities") or [roles["probability"]]]
        noise = ULPS * max(map(spacing, read))
        half = min(*map(last_unit, read), 0.1) / 2 + max(noise, SINGLE)
        if columns.score_type in (None, "lac"):
            return half
        plain = replace(columns, score_type=None, penalty=None, k_reg=None, draw=None)
        chances_of = read_scores(sheet, plain, higher_is_better=True).every_class
        assert chances_of is not None
        chances = chances_of(rows)
        # Classes that are tied after rounding may have stood in either order.
        tied = _neighbours(chances, 2 * half)
        if columns.score_type == "rank":
            return tied - 0.5 * self.held[rows]
        drawn = 0.0
        if columns.draw is not None:  # It may be written 1-COL.
            name = sheet.find(columns.draw) or columns.draw.partition("-")[2].strip()
            drawn = last_unit(sheet.numbers(name)) / 2
        step = chances + 2 * half + float(columns.penalty or 0)
        room: Reals = half * chances.shape[1] + tied * step + drawn * chances
        return room


def _neighbours(values: Reals, reach: float) -> Reals:
    """For each value, how many others of its row lie within reach of it."""
    # With the rows set apart along one line, a single search serves them all.
    values = values + (np.ptp(values) + 2 * reach + 1) * np.arange(len(values))[:, None]
    ordered = np.sort(values, axis=1).ravel()
    ends = ordered.searchsorted(values + reach, "right"), ordered.searchsorted(values - reach)
    return (ends[0] - ends[1] - 1).astype(float)
