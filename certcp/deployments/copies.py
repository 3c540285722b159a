"""Is a calibration row in the log? Such rows are covered by construction, and hide a fall.

Rows may also be equal by chance, so a copy must be shown to be one.

Proof: deployment-bound.
"""

import math
from fractions import Fraction

import numpy as np
import polars as pl

from certcp.binomial.tails import upper_tail
from certcp.deployments.links import HELD, REUSED, Link, sentence
from certcp.deployments.looks import Look, ScoredCases
from certcp.deployments.remedies import LOG
from certcp.inputs.columns import Ints, Mask, Reals
from certcp.reports.premises import Remedy
from certcp.scores.columns import doubles
from certcp.scores.derived import Derived

NAME = "overlap"
_NONE = "There is no sign of calibration rows in the log."


def copies_link(look: Look, significance: Fraction) -> Link:
    ours, theirs = _values(look.calibration), _values(look.log)
    pooled = pl.DataFrame(np.concatenate([ours, theirs]), orient="row")
    codes = pooled.select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy().astype(np.int64)
    old, new = np.split(codes, [len(ours)])
    equal = (np.bincount(old, minlength=codes.max() + 1) > 0)[new]
    if not equal.any():
        return Link(NAME, HELD, "no row of the log equals a calibration row.", gist=_NONE)
    words = f"a calibration row's values recur in {equal.sum():,} of the log's {len(new):,} rows"
    level = significance * look.share
    shown = (too_many_pairs(old[x.calibration], new[x.log], level) for x in look.pairs)
    if not (_are_telling(ours, theirs, equal) or any(shown)):
        if len(new) < 2 * equal.sum():
            return Link(NAME, None, f"{words}, and copies cannot be told from chance here.")
        return Link(NAME, HELD, f"{words}, which chance can explain.", gist=_NONE)
    place = look.log.cases.sheet.place(int(equal.argmax()))
    return Link(
        NAME,
        REUSED,
        "the log holds calibration rows, which can hide a fall in coverage. Take them out of it.",
        [("Evidence", f"{sentence(words)}, which chance does not explain. One is in {place}.")],
        [Remedy("they all come first", advice=f"set since under {LOG} to the day after them")],
    )


def too_many_pairs(calibration: Ints, log: Ints, significance: Fraction) -> bool:
    """Of the values that occur just twice, do too many occur once in each sample?

    If the samples are exchangeable, the chance of that is at most the significance.
    """
    n, m, size = len(calibration), len(log), max(calibration.max(), log.max()) + 1
    ours, theirs = np.bincount(calibration, minlength=size), np.bincount(log, minlength=size)
    pairs, split = int((ours + theirs == 2).sum()), int(((ours == 1) & (theirs == 1)).sum())
    factor = math.isqrt(8 * n * m // (n + m)) + 1
    return upper_tail(split, pairs, Fraction(2 * n * m, (n + m) ** 2)) <= significance / factor


def _values(rows: ScoredCases) -> Reals:
    """The numbers that each row's score was made from."""
    scores = rows.scored.scores
    columns = scores.inputs if isinstance(scores, Derived) else [scores]
    return np.column_stack([doubles(x.keys) for x in columns if x.keys.ndim == 1])


def _are_telling(ours: Reals, theirs: Reals, equal: Mask) -> bool:
    """Whether a shared value has 12 digits or more, in a column that repeats in neither file."""
    for old, new in zip(ours.T, theirs.T, strict=True):
        if all(len(np.unique(x)) == len(x) for x in (old, new)):
            shared = new[equal][:100].tolist()
            if any(_is_long(x) for x in shared):
                return True
    return False


def _is_long(value: float) -> bool:
    """Not a short decimal, a float32 or a simple ratio, which could each recur by chance."""
    if not math.isfinite(value) or abs(value) > 1e38 or float(np.float32(value)) == value:
        return False
    simpler = float(Fraction(value).limit_denominator(10**4)), float(f"{value:.11g}")
    return not any(math.isclose(x, value, rel_tol=1e-14) for x in simpler)
