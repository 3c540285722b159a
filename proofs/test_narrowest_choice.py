"""Choosing the narrowest score or pair of ranks on the calibration set under-covers.

Topic: What fails.

Statement: On the ten pairs of scores (i, 11 - i), each score's 90% threshold covers 9/10, and the
smaller of the two covers 8/10. On 1, ..., 10, each interval [S(r), S(r + 6)] covers 6/10, and the
narrowest covers 4/10.

Assumptions: Exchangeable data, but the choice depends on the calibration scores.

Proof: Holding out the point that is largest in one score lowers that score's threshold, so that
score is chosen, and misses. Likewise an interval is narrower when the held-out value is outside it,
and there is such an interval unless that value is 4, 5, 6 or 7.

Checked: The whole example, exactly.
"""

from fractions import Fraction

import certcp


def coverage(covers, bag):
    return certcp.exact_coverage(covers, bag, symmetric=True)


def test_the_narrowest_score():
    def by(choose):
        def covers(calibration, test):
            limits = [certcp.threshold(column, "1/10") for column in zip(*calibration, strict=True)]
            return test[choose(limits)] <= limits[choose(limits)]

        return coverage(covers, [(i, 11 - i) for i in range(1, 11)])

    assert by(lambda limits: 0) == by(lambda limits: 1) == Fraction(9, 10)
    assert by(lambda limits: limits.index(min(limits))) == Fraction(8, 10)


def test_the_narrowest_ranks():
    def by(choose):
        def covers(calibration, test):
            ordered, width = sorted(calibration), certcp.rank(9, "2/5")
            lower, upper = choose(list(zip(ordered, ordered[width:], strict=False)))
            return lower <= test <= upper

        return coverage(covers, range(1, 11))

    assert by(min) == by(max) == Fraction(6, 10)
    assert by(lambda pairs: min(pairs, key=lambda pair: pair[1] - pair[0])) == Fraction(4, 10)
