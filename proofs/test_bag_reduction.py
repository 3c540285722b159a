"""Validity under every exchangeable law is validity on every bag.

Topic: Exchangeable scores.

Statement: (1) The probability of an event under an exchangeable law is an average of its
probabilities over the orderings of fixed bags, and a shuffled bag is itself exchangeable. (2) The
distinct orderings of a bag are equally likely. (3) If the event ignores the order within the
calibration and test lists, each division of the bag may stand for its orderings. (4) If the event
only compares scores, its least probability over all exchangeable laws of N scores is attained on
one of the 2^(N - 1) tie patterns.

Assumptions: The procedure is a function of its arguments alone.

Proof: (1) Exchangeability gives E g(Z) = E g(Z permuted) for each of the N! permutations; average
them inside the expectation. (2) With counts c_i, each distinct ordering comes from prod c_i!
permutations. (3) A test list with t_i copies of element i comes from prod C(c_i, t_i) of the
equally likely sets of places. (4) An increasing map takes any bag to a tie pattern and changes no
comparison; a pattern says of each of N - 1 sorted neighbours whether they tie.

Checked: Up to 6 points, against all N! permutations; one i.i.d. law as a mixture of bags.
"""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import certcp
from proofs.support.cases import bags


def by_permutations(statistic, bag):
    counts = Counter(map(statistic, permutations(bag)))
    return {value: Fraction(ways, counts.total()) for value, ways in counts.items()}


def test_distinct_orderings_are_equally_likely():
    for bag in bags(6):
        law = certcp.exchangeable_law(lambda calibration, test: (*calibration, test), bag)
        assert law == by_permutations(tuple, bag), bag


def test_divisions_stand_for_their_orderings():
    def unordered(calibration, tests):
        return tuple(sorted(calibration)), tuple(sorted(tests))

    for bag in bags(5):
        for m in range(1, len(bag) + 1):
            law = certcp.exchangeable_law(unordered, bag, symmetric=True, holdout=m)
            assert law == by_permutations(lambda x: unordered(x[:-m], x[-m:]), bag), (bag, m)


def test_an_iid_law_is_a_mixture_of_bags():
    def covers(calibration, test):
        return test <= calibration[0] or test == calibration[1]

    law = {1: "1/2", 2: "1/3", 3: "1/6"}
    direct = certcp.iid_law(lambda sample: covers(sample[:-1], sample[-1]), law, 4)[True]
    mixture = certcp.iid_law(lambda bag: certcp.exact_coverage(covers, bag), law, 4, symmetric=True)
    assert direct == sum(coverage * mass for coverage, mass in mixture.items())


def test_tie_patterns_hold_the_worst_case():
    def covers(calibration, test):
        return (test != calibration[0] and test < max(calibration)) or len(set(calibration)) == 1

    every = (certcp.exact_coverage(covers, bag) for bag in product((-7, 0, 2.5, 40), repeat=4))
    assert certcp.worst_ties(covers, 4).coverage == min(every)
