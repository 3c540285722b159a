"""Full conformal prediction with a memorising model is valid, and accepts everything.

Topic: Full conformal.

Statement: Let a model return the stored y at each training x. Refitted with each candidate, it
gives p_y = 1 for every y, so the set is everything at every alpha. Symmetry restores the coverage
that training-scores loses, but not the information.

Assumptions: The x are distinct.

Proof: The refit stores the candidate too, so all N scores are 0, and all are >= the candidate's.

Checked: Up to 6 points: the model is symmetric, and the shipped refit accepts every candidate.
"""

from certcp import full
from proofs.support.cases import bags


def memorising(X, y):
    stored = dict(zip(X, y, strict=True))
    return [abs(value - stored[x]) for x, value in zip(X, y, strict=True)]


def test_every_candidate_has_p_value_1():
    for y in bags(5):
        X, candidates = range(len(y)), range(-3, 9)
        assert full.check_symmetry(memorising, X, y).verdict == "symmetric"
        assert full.Refit(memorising, X, y).p_values(-1, candidates) == dict.fromkeys(candidates, 1)
