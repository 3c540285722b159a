"""Rows that are one case together: each unit has one loss, in which all its rows have a part.

Proofs: risk-units, unit-scores.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from certcp.errors import InputError
from certcp.inputs.columns import Ints, Mask, Positions
from certcp.inputs.units import ALL, ANY, MEAN, Units, as_units
from certcp.risk.corrections import Counts
from certcp.risk.losses import Losses
from certcp.risk.metrics import Metric
from certcp.risk.ratios import Bets, Kinds, Ratios
from certcp.scores.decimals import common_scale


@dataclass(frozen=True, eq=False)
class UnitRule:
    """Each row's unit, and what a unit must have right."""

    units: Units

    @property
    def cover(self) -> str:
        return self.units.cover

    @property
    def among(self) -> Mask | None:
        """The rows that count. Every unit then stays, even with none of them."""
        return self.units.counted

    def take(self, rows: Positions) -> "UnitRule":
        return UnitRule(self.units.within(rows))

    @property
    def counted(self) -> Mask:
        return np.ones(len(self.units.codes), bool) if self.among is None else self.among

    def sizes(self, rows: Mask) -> Ints:
        return np.bincount(self.units.codes[rows], minlength=self.units.size)

    def counts(
        self, depths: Ints, wrong: Mask, size: int, metric: Metric, alpha: Fraction
    ) -> Counts:
        """For so many candidates, of which the first `depths` pick each row."""
        counted = self.counted
        wrong = wrong & counted

        def with_one_picked(rows: Mask) -> list[int]:
            return _deeper(self.units.largest(depths * rows), size)

        if metric.is_monotone:
            sizes = self.sizes(wrong)
            stays = sizes >= (1 if self.among is None else 0)
            cases = [int(stays.sum())] * size
            if self.cover == ALL:
                return Counts(with_one_picked(wrong), cases)
            if self.cover == MEAN:
                return Counts(self._shares(depths, wrong, sizes, size), cases)
            least = size - self.units.largest((size - depths) * wrong)
            return Counts(_deeper(least[stays], size), cases)
        cases = with_one_picked(counted)
        if self.cover == ALL:
            return Counts(with_one_picked(wrong), cases)
        if self.cover == ANY:
            return Counts(np.subtract(cases, with_one_picked(counted & ~wrong)).tolist(), cases)
        errors, picked = (
            self._shares(depths, x, self.sizes(counted), size) for x in (wrong, counted)
        )
        totals = [alpha * (n - x) + e for n, x, e in zip(cases, picked, errors, strict=True)]
        rates = [e / (x or 1) for e, x in zip(errors, picked, strict=True)]
        bets = [Bets(partial(self._kinds, depths, wrong, j), alpha) for j in range(size)]
        return Ratios(totals, cases, rates, bets)

    def _kinds(self, depths: Ints, wrong: Mask, candidate: int) -> Kinds:
        taken = (depths > candidate) & self.counted
        own = [self.sizes(rows) for rows in (wrong & taken, taken, self.counted)]
        return Counter(zip(*(x[own[1] > 0].tolist() for x in own), strict=True))

    def _shares(self, depths: Ints, rows: Mask, sizes: Ints, size: int) -> list[Fraction]:
        """How many of these rows each candidate picks, where each counts as 1 / its unit's size."""
        own = sizes[self.units.codes[rows]]
        times = np.bincount(own)
        distinct = np.flatnonzero(times)
        order = own.astype(np.min_scalar_type(len(times))).argsort(kind="stable")
        parts = np.split(depths[rows][order], times[distinct].cumsum())
        scale, totals = math.lcm(*distinct.tolist()), np.zeros(size, object)
        for rows_each, part in zip(distinct.tolist(), parts, strict=False):
            totals += np.array(_deeper(part, size), object) * (scale // rows_each)
        return [Fraction(total, scale) for total in totals]

    def of_losses(self, losses: Losses, bound: Fraction) -> Losses:
        """Each unit's largest loss, its least or its mean. With no row, only "any" loses."""
        counted = self.counted
        sizes = self.sizes(counted)
        order = np.flatnonzero(counted)[self.units.codes[counted].argsort(kind="stable")]
        values, scale, held = losses.values[order], losses.scale, sizes > 0
        written = losses.written
        is_lost = self.cover == ANY and not held.all()
        if self.cover == MEAN or (is_lost and (bound != 1 or written)) or scale != 1:
            (values, scale), written = _as_integers(losses, values, bound), None
        combined = {ALL: np.maximum, ANY: np.minimum, MEAN: np.add}[self.cover]
        found = np.zeros((len(sizes), len(losses)), values.dtype)
        found[held] = combined.reduceat(values, (sizes.cumsum() - sizes)[held])
        if is_lost:
            found[~held] = int(bound * scale)
        if self.cover == MEAN:
            common = math.lcm(*np.unique(sizes[held]).tolist())
            found *= common // np.maximum(sizes, 1).astype(object)[:, None]
            scale *= common
        if found.dtype.hasobject and bound * scale < 2**63:
            found = found.astype(np.int64)
        return Losses(found, losses.names, scale, written=written)

    def words(self, metric: Metric) -> str:
        """What the promise means for a unit, as a sentence."""
        rows = metric.cases if self.among is None else f"{metric.cases} that count"
        if not metric.right:
            which = {ALL: "largest", ANY: "least", MEAN: "mean"}[self.cover]
            return f"A unit's loss is the {which} of its {rows}."
        if self.cover == MEAN:
            words = "Each unit weighs the same"
        else:
            event = f"all its {rows} are" if self.cover == ALL else f"one of its {rows} is"
            words = f"A unit is right only if {event} {metric.right}"
        if self.among is not None and metric.is_monotone:
            words += f", and one with none is {'wrong' if self.cover == ANY else 'right'}"
        return f"{words}."

    def cases(self, metric: Metric) -> str:
        has_all = not metric.right or (self.among is not None and metric.is_monotone)
        return "units" if has_all else f"units with {metric.cases}"


def as_unit_rule(
    units: Iterable[Hashable] | Units | None, cover: str | None, among: Any, size: int
) -> UnitRule | None:
    if units is None and cover is not None:
        raise InputError("cover says what a unit must have right; name the units too")
    if isinstance(units, Units):
        return UnitRule(units._replace(cover=cover or ALL, counted=among))
    if (found := as_units(units, size, cover or ALL, among)) is None:
        return None
    if found.counted is not None and not found.counted.any():
        raise InputError("among marks no row; mark those that count")
    return UnitRule(found)


def _deeper(depths: Ints, size: int) -> list[int]:
    """For each k under `size`, how many depths exceed it."""
    return list((len(depths) - np.bincount(depths, minlength=size).cumsum()[:size]).tolist())


def _as_integers(losses: Losses, values: Ints, bound: Fraction) -> tuple[Ints, int]:
    """Python's integers, over a scale at which the bound is whole too."""
    distinct, codes = np.unique(values, return_inverse=True)
    integers, scale = losses.as_integers(distinct)
    common = common_scale((scale, bound.denominator), "losses")
    return (np.array(integers, object) * (common // scale))[codes.reshape(values.shape)], common
