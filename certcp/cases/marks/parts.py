"""Parts of a mixture, as a column that was not judged shows them, or the order of the rows.

Any feature may change the scores, so only a strong effect is a mark. The limits were set on the
deployments of tests/premises, where `python -m tests.benchmarks.premises` measures them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from certcp.cases.marks.clusters import doubt_about_clusters
from certcp.cases.samples import FEW, MANY, SEVERAL, Feature, Sample, some_rows
from certcp.cases.statistics import (
    LIKELY,
    SURE,
    grid_step,
    likeness,
    rank_correlation,
    ranks,
    surprise,
)
from certcp.errors import brief
from certcp.inputs.columns import Mask, Positions, Reals
from certcp.reports.premises import RULE, SAMPLE, Doubt, Remedy

_MIXED = "as when training rows or another model's rows are mixed in"


@dataclass(frozen=True)
class Beside:
    """A sample, and the columns beside it."""

    sample: Sample
    features: Sequence[Feature]
    outputs: Sequence[Feature]
    """Those that are outcomes or predictions themselves, though the question names none."""
    groups: Positions | None
    """Those that were judged apart."""

    def doubts(self, independent: bool) -> Iterator[Doubt]:
        """At most one for each column."""
        sample, groups = self.sample, self.groups
        for whole, feature in zip(self.features, self._counted, strict=True):
            if whole.is_judged or not 1 < feature.size < len(feature.rows) or whole.holds_chances:
                continue
            units_count = sample.by_unit is not None and not independent
            doubt = doubt_about_clusters(sample, feature, groups) if units_count else None
            if doubt is not None and self._names_no_units(whole):
                continue
            if doubt is None or feature.size <= FEW:
                doubt = self._part(whole, feature) or doubt
            if doubt is None and sample.rows_are == "only calibration" and groups is None:
                doubt = _too_even(sample, feature)
            if doubt is not None and not _follows_the_score(sample, feature):
                yield doubt

    def doubts_about_order(self, column: str) -> Iterator[Doubt]:
        """Two files may have been joined end to end. To ignore `column` settles it."""
        sample, rows = self.sample, some_rows(len(self.sample.scores))
        if sample.counted is not None:
            rows = rows[sample.counted[rows]]
        if sample.missed is None or sample.rate >= 1 or len(rows) < 100:
            return
        values, before = sample.ranks_within(rows, self.groups), np.arange(1, len(rows))
        lead = np.cumsum(values - values.mean())[:-1] / np.sqrt(before * before[::-1])
        edge = len(rows) // 10
        cut = edge + 1 + int(np.abs(lead[edge:-edge]).argmax())
        halves = Feature("", rows, (np.arange(len(rows)) >= cut).astype(np.intp), 2, str, None)
        misses = np.bincount(halves.codes, sample.missed[rows])
        if not self._one_is_easier(halves, misses):
            return
        if np.count_nonzero(np.diff(sample.missed[rows])) <= 2:
            return  # The file is sorted by its scores or its labels.
        every = self.features[0].rows if self.features else some_rows(len(sample.scores))
        whole = Feature("", every, (every >= rows[cut]).astype(np.intp), 2, str, None)
        # A file that is sorted by a prediction or a feature has its easy rows together too.
        peers = [x for x in self._peers(whole) if not x.is_row_number]
        if any(_goes_with(x, whole, 0.15) for x in self._outputs_on(whole).values()):
            return
        if any(_goes_with(whole.codes.astype(float), x, 0.5) for x in peers if x.size <= MANY):
            return
        first, last = misses / halves.counts
        yield Doubt(
            SAMPLE,
            f"{first:.0%} of the cases in the first {rows[cut]:,} rows are missed, but {last:.0%} "
            f"of those after them, {_MIXED}.",
            [
                Remedy("two kinds of rows were joined", advice="keep only those like new cases"),
                Remedy("new cases will be just such a mix", {"ignore": [column]}),
            ],
        )

    @cached_property
    def _counted(self) -> Sequence[Feature]:
        """On the rows that count. Those that had the same rows still have the very same."""
        if (counted := self.sample.counted) is None:
            return self.features
        rows = {id(x.rows): x.rows[counted[x.rows]] for x in self.features}
        return [replace(x.take(counted[x.rows]), rows=rows[id(x.rows)]) for x in self.features]

    def _part(self, whole: Feature, feature: Feature) -> Doubt | None:
        """`feature` is the column on the rows that count, and `whole` on all."""
        if whole.size > (MANY if whole.numbers is None else SEVERAL):
            return None
        sample, sizes, name = self.sample, feature.counts, brief(feature.name)
        values = sample.ranks_within(feature.rows, self.groups)
        worst = int((np.bincount(feature.codes, values) / sizes).argmax())
        evidence = ""
        if sample.missed is not None and sample.rate < 1:
            misses = np.bincount(feature.codes, sample.missed[feature.rows])
            tests = len(self.features) * feature.size
            place = _misses_too_often(misses, sizes, float(sample.rate), tests)
            if place is None and self._is_a_split(whole, feature, misses):
                place = int((misses / sizes).argmax())
            if place is not None:
                worst, evidence = place, _contrast(feature, misses, place)
        found = likeness(values, feature.codes)
        is_wide = found.deviate > SURE and found.correlation > 0.5 and sizes[worst] >= 10
        if not evidence and feature.size <= FEW and is_wide:
            evidence = f"The scores differ widely between the values of {name}"
        if not evidence or self._describes_cases(whole):
            return None
        part = f"{feature.name}={feature.label(worst)}"
        return Doubt(
            SAMPLE,
            f"{evidence}, {_MIXED}.",
            [
                Remedy(f"new cases will all be like those with {part}", {"where": [part]}),
                Remedy(f"new cases will have the same mix of {name}", {"ignore": [feature.name]}),
            ],
            {"where": [part]},
            of_failures=False,
        )

    def _names_no_units(self, feature: Feature) -> bool:
        """Whether it has a feature's few levels, or the many digits of a model's output."""
        if feature.is_even or feature.is_named_as_id or not feature.is_mingled:
            return False
        if feature.size <= SEVERAL:
            return self._describes_cases(feature)
        return feature.numbers is not None and not grid_step(feature.numbers)

    def _describes_cases(self, feature: Feature) -> bool:
        """Whether the column moves outcomes or predictions too far to be a split of the data."""
        outputs = self._outputs_on(feature).values()
        return feature.is_mingled and any(_goes_with(x, feature, 0.15) for x in outputs)

    def _one_is_easier(self, feature: Feature, misses: np.ndarray) -> bool:
        """Whether the worst part is missed too often, and the best or all the rest far less."""
        rate, sizes = float(self.sample.rate), feature.counts
        is_easy = misses / sizes <= (misses / sizes).min()
        if feature.size > FEW:  # One fold of several was held out.
            is_easy = np.arange(feature.size) != (misses / sizes).argmax()
        easy, rest = (misses[x].sum() / max(sizes[x].sum(), 1) for x in (is_easy, ~is_easy))
        mean = misses.sum() / sizes.sum()
        if rest < max(1.3 * min(rate, mean), 1.1 * rate) or easy > min(rest / 2, 0.8 * rate):
            return False
        shift = likeness(self.sample.ranks(feature.rows), is_easy[feature.codes].astype(np.intp))
        parts = ((misses[x].sum(), sizes[x].sum(), mean) for x in (is_easy, ~is_easy))
        # Where the parts were picked from many ways to cut the rows, chance does better.
        is_picked = feature.size > FEW or not feature.name
        deviate, least = (SURE, 10) if is_picked else (LIKELY, 6)
        return shift.deviate > deviate or sum(surprise(*x) for x in parts) > least

    def _is_a_split(self, whole: Feature, feature: Feature, misses: np.ndarray) -> bool:
        """Whether one of a few parts is much easier, though the column goes with nothing else.

        A feature that makes cases easier nearly always moves their predictions or labels too, and a
        random split does not. Where no column moves those, a part must hardly be missed at all.
        """
        if not self._one_is_easier(feature, misses):
            return False
        peers, outputs = self._peers(whole), self._outputs_on(whole, are_judged=True)
        if (y := self.sample.column("y")) is not None:  # More noise spreads the outcomes too.
            outputs["spread"] = np.abs(ranks(y[whole.rows]) - 0.5)
        # A model's predictions lie a little differently on its own training rows.
        if any(_goes_with(x, whole, 0.12 if y == "pred" else 0.02) for y, x in outputs.items()):
            return False
        peers = [x for x in peers if not (x.is_row_number or x.holds_chances or x in self.outputs)]
        related = [x for x in peers if _goes_with(whole.codes.astype(float), x)]
        if len(related) > len(peers) // 8:  # Of many columns, one may go with it by chance.
            return False
        is_telling = any(
            _goes_with(x, y) for x in outputs.values() for y in peers if not y.is_judged
        )
        return is_telling or bool((misses <= feature.counts * float(self.sample.rate) / 5).any())

    def _peers(self, feature: Feature) -> list[Feature]:
        peers = [x for x in self.features[:50] if x.rows is feature.rows and x is not feature]
        return [x for x in peers if not _follows_the_score(self.sample, x)]

    def _outputs_on(self, feature: Feature, are_judged: bool = False) -> dict[str | Feature, Reals]:
        """The outcomes, labels and predictions in a column's rows; and a model's probabilities."""
        found: dict[str | Feature, Reals] = {}
        for role in ("y", "pred", "lower", "upper"):
            if (column := self.sample.column(role)) is not None:
                found[role] = ranks(column[feature.rows])
        for x in (*self.features[:50], *self.outputs):
            is_output = x.is_judged or x in self.outputs or (x.holds_chances and not are_judged)
            if not is_output or x.rows is not feature.rows or x is feature:
                continue
            if x.is_judged or not _follows_the_score(self.sample, x):
                found[x] = ranks(x.codes)
        return found


def _contrast(feature: Feature, misses: np.ndarray, worst: int) -> str:
    """With all the other parts, or else with the best; or nothing, if that fares much the same."""
    sizes, rates = feature.counts, misses / feature.counts
    rest, others = (misses.sum() - misses[worst]) / (sizes.sum() - sizes[worst]), "the others"
    if 1.5 * rest > rates[worst]:
        best = int(np.where(sizes >= 10, rates, 1).argmin())
        rest, others = rates[best], f"those where it is {brief(feature.label(best))}"
    if 1.5 * rest > rates[worst]:
        return ""
    return (
        f"{rates[worst]:.0%} of the cases where {brief(feature.name)} is "
        f"{brief(feature.label(worst))} are missed, but {rest:.0%} of {others}"
    )


def _too_even(sample: Sample, feature: Feature) -> Doubt | None:
    """One threshold leaves each group's misses to chance, and one for each group does not."""
    if sample.missed is None or feature.size <= FEW or np.median(feature.counts) < 5:
        return None
    if likeness(sample.missed[feature.rows].astype(float), feature.codes).deviate > -3.5:
        return None
    apart = {"group": [feature.name]}
    return Doubt(
        RULE,
        f"The values of {brief(feature.name)} are covered far more evenly than one threshold would "
        "leave them, as if each had its own.",
        [
            Remedy("each value has its own threshold", apart),
            Remedy("they all share one", {"ignore": [feature.name]}),
        ],
        apart,
    )


def _misses_too_often(misses: np.ndarray, sizes: Positions, rate: float, tests: int) -> int | None:
    """A part that holds a third of all the misses, at surely over three times the allowed rate."""
    limit = min(3 * rate, (1 + rate) / 2)
    for place in np.flatnonzero((3 * misses >= misses.sum()) & (misses > limit * sizes)).tolist():
        if surprise(misses[place], sizes[place], rate) > math.log(1000 * tests):
            return int(place)
    return None


def _goes_with(values: Reals, feature: Feature, least: float = 0.02) -> bool:
    """By more than chance explains, and by more than the `least` share of their variance."""
    if feature.size > MANY and feature.numbers is not None:
        correlation = abs(rank_correlation(values, feature.codes))
        return correlation > max(math.sqrt(least / 2), 3.5 / math.sqrt(len(values)))
    found = likeness(values, feature.codes)
    return found.deviate > LIKELY and found.correlation > least


def _follows_the_score(sample: Sample, feature: Feature) -> bool:
    """Whether the column was worked out from the score, as "covered" or "correct" are."""
    scores = sample.scores[feature.rows]
    y, pred = sample.column("y"), sample.column("pred")
    if _are_bands(scores, feature):
        return True
    if (
        y is not None
        and pred is not None
        and _are_bands(y[feature.rows] - pred[feature.rows], feature)
    ):
        return True
    if feature.numbers is not None and feature.size > FEW:
        numbers = feature.numbers[feature.codes]
        return any(abs(rank_correlation(x, scores)) > 0.97 for x in (numbers, np.abs(numbers)))
    if feature.size > SEVERAL:
        return False
    if sample.missed is not None and feature.size <= FEW:
        rates = np.bincount(feature.codes, sample.missed[feature.rows]) / feature.counts
        if np.isin(rates, (0, 1)).all() and rates.any():
            return True
    order = np.argsort(np.bincount(feature.codes, ranks(scores)) / feature.counts)
    levels = np.argsort(order)[feature.codes]
    # A classifier is wrong only where it gave the label no more than even odds.
    is_of_labels = sample.losses is None or "score" not in sample.values
    cuts = (levels >= level for level in range(1, feature.size))
    return all(_is_a_cut(scores, above, is_of_labels) for above in cuts)


@np.errstate(invalid="ignore")
def _are_bands(scores: Reals, feature: Feature) -> bool:
    """Whether each value stands for a range of the scores, which runs right up to the next."""
    order = np.argsort(scores)
    ends, ordered = np.flatnonzero(np.diff(feature.codes[order])), scores[order]
    if not 0 < len(ends) <= feature.size or (ordered[ends] == ordered[ends + 1]).any():
        return False
    distinct = np.unique(ordered)
    ends = distinct.searchsorted(ordered[ends])
    ends = ends[(ends >= 3) & (ends < len(distinct) - 4)]
    if len(distinct) < 4 * feature.size or not len(ends):
        return False
    below, above = distinct[ends] - distinct[ends - 3], distinct[ends + 4] - distinct[ends + 1]
    return bool(np.median((distinct[ends + 1] - distinct[ends]) / np.minimum(below, above)) < 5)


def _is_a_cut(scores: Reals, above: Mask, is_of_labels: bool) -> bool:
    """Whether these rows are those beyond some score, with the others coming right up to it."""
    high, low = np.sort(scores[above]), np.sort(scores[~above])
    if is_of_labels and high[0] >= 0.5 and high[-1] <= 1 and low[0] >= 0 and low[-1] > 0.3:
        return True
    with np.errstate(invalid="ignore"):
        gap, spread = high[len(high) // 10] - low[-1], low[-1] - low[0]
    return bool(high[0] >= low[-1] and gap < spread / 2)
