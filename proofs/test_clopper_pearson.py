"""Clopper and Pearson's interval holds the true coverage with at least its confidence.

Topic: Binomial tails.

Statement: Of m cases, X are covered. Let L solve P(Bin(m, L) >= X) = s / 2, or be 0 if X = 0, and
let H solve P(Bin(m, H) <= X) = s / 2, or be 1 if X = m. Then L <= c <= H with probability at least
1 - s, where c is the true coverage.

Assumptions: Given the calibration, the cases are i.i.d., so that X ~ Bin(m, c).

Proof: An upper tail rises with its success probability (beta-law), so L > c means that
P(Bin(m, c) >= X) < s / 2. The values of X for which this holds form an upper tail whose mass is
itself below s / 2. The other end is the mirror image.

Checked: Up to 12 cases, at coverages in twentieths, with two significances.
"""

from fractions import Fraction
from itertools import product
from math import comb

import certcp


def test_each_side_misses_rarely():
    for m, size in product(range(1, 13), (Fraction(1, 20), Fraction(1, 2))):
        ends = [certcp.audit_holdout(x, m, 9, 9, significance=size).interval for x in range(m + 1)]
        for c in (Fraction(i, 20) for i in range(21)):
            masses = [comb(m, x) * c**x * (1 - c) ** (m - x) for x in range(m + 1)]
            assert sum(w for w, (low, _) in zip(masses, ends, strict=True) if low > c) < size / 2
            assert sum(w for w, (_, high) in zip(masses, ends, strict=True) if high < c) < size / 2
