"""Columns that show rows to be no cases of their own.

Any feature may change the scores, so only a strong effect is a mark. The limits were set on the
deployments of tests/premises, where `python -m tests.benchmarks.premises` measures them.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from certcp.cases.samples import FEW, MANY, SEVERAL, Feature, Sample
from certcp.cases.statistics import LIKELY, SURE, likeness, surprise
from certcp.errors import brief
from certcp.inputs.columns import Mask, Positions
from certcp.reports.premises import INDEPENDENCE, Doubt, Remedy

OWN_CASES = Remedy("each row was drawn on its own, as new cases will be", {"independent": True})


def doubts_about_long_files(sample: Sample, features: Sequence[Feature]) -> Iterator[Doubt]:
    """A file with a row for each case and class has exactly one true row in each case."""
    flags = [x for x in features if x.size == 2]
    for cases in (x for x in features if x.size >= MANY and x.is_even and not x.is_judged):
        for flag in flags if sample.by_unit is not None else ():
            if len(flag.rows) != len(cases.rows) or len(cases.rows) < 3 * cases.size:
                continue
            rarer = int(flag.counts.argmin())
            if (np.bincount(cases.codes, flag.codes == rarer) == 1).all():
                true_rows = f"{flag.name}={flag.label(rarer)}"
                yield Doubt(
                    INDEPENDENCE,
                    f"Each value of {brief(cases.name)} has {len(cases.rows) // cases.size} rows, "
                    f"of which exactly one has {true_rows}, as if a case had a row for each class.",
                    [
                        Remedy("each case has a row for each class", {"where": [true_rows]}),
                        OWN_CASES,
                    ],
                )
                break


def doubt_about_clusters(
    sample: Sample, feature: Feature, groups: Positions | None
) -> Doubt | None:
    """Whether the column names patients, prompts or the like, whose rows fare alike."""
    if feature.size <= (2 if feature.is_even else FEW):
        return None
    is_designed = feature.is_even or feature.is_named_as_id
    if not is_designed and feature.size >= MANY and 4 * feature.counts.max() > len(feature.rows):
        # So common a value stands for none or for unknown, and is no unit.
        feature = feature.take(feature.codes != feature.counts.argmax())
    values, codes = sample.ranks_within(feature.rows, groups), feature.codes
    if groups is not None:  # Rows of two groups are never counted together.
        codes = np.unique(codes + feature.size * groups[feature.rows], return_inverse=True)[1]
    found = likeness(values, codes)
    if is_designed:
        is_alike = found.deviate > LIKELY and found.correlation > 0.1
        is_alike |= found.deviate > SURE and feature.size >= MANY
    else:
        is_alike = found.deviate > SURE
        is_alike &= found.correlation > (0.25 if feature.size >= MANY else 0.5)
    if not is_alike or found.design_effect < 1.2 or _is_a_measurement(feature, values):
        return None
    own = sample.ranks(feature.rows)
    if _meet_by_chance(own != np.median(own), codes, 10**3 if is_designed else 10**6):
        return None
    name, as_units = brief(feature.name), {"unit": feature.name, **(sample.by_unit or {})}
    return Doubt(
        INDEPENDENCE,
        f"Rows with the same value of {name} are alike in how well they are predicted, as one "
        "patient's rows would be, so they count for fewer cases than they seem to.",
        [
            Remedy(f"{name} names such a source of rows, and new ones will come", as_units),
            OWN_CASES,
        ],
        as_units,
    )


def _is_a_measurement(feature: Feature, values: np.ndarray) -> bool:
    """Whether rows of neighbouring values are nearly as alike as those of equal ones."""
    if feature.numbers is None or feature.size < SEVERAL:
        return False
    coarse = likeness(values, feature.codes * max(feature.size // 4, 4) // feature.size)
    return coarse.correlation > 0.6 * likeness(values, feature.codes).correlation


def _meet_by_chance(is_odd: Mask, codes: Positions, odds: int) -> bool:
    """Whether few rows differ from the rest, as rare errors do, and too few of them share a value.

    Two errors that share a value by chance are enough for a perfect correlation.
    """
    size, odd = len(codes), int(is_odd.sum())
    if 2 * odd >= size or odd > 200:
        return False
    pairs, met = (float(x @ (x - 1)) / 2 for x in map(np.bincount, (codes, codes[is_odd])))
    chance = odd * (odd - 1) / (size * (size - 1))
    return met <= pairs * chance or surprise(met, pairs, chance) < math.log(odds)
