"""A threshold accepts enough of the weight, the test case's included."""

from itertools import compress

from .data import attached, bound, exact_sum, read_amounts
from .end import accepted_by
from .fields import KINDS, Fields, amount, require
from .plain import FOUND, PROVED, UNPROVED, covering, proviso_in


def weighted_audit(claim: Fields) -> list[str]:
    """Proof: weighted-coverage."""
    alpha, n = claim.level("alpha"), claim.whole("n")
    own = amount(claim.take("test_weight"), "test_weight")
    bound(claim)
    scores, texts = attached(claim, "score", "weight")
    weights = read_amounts(texts, "a weight")
    within, endless, words = accepted_by(claim, scores)
    verdict = claim.choice("verdict", "valid", "invalid")
    claim.choice("accept_rule", "every end accepts")
    claim.choice("assumption", "covariate shift")
    claim.finish()
    require(n == len(scores), f"there are {len(scores)} scores, not {n}")
    held = exact_sum(compress(weights, within))
    reached = endless or (held > 0 and held >= (1 - alpha) * (exact_sum(weights) + own))
    require(reached == (verdict == "valid"), f"the threshold is not {verdict}")
    covers = "covers" if reached else "cannot promise to cover"
    return [
        f"{PROVED}the rule {covers} {covering(alpha, None)}, if the weights are right and "
        f"theirs are up to {claim.given['test_weight']}{proviso_in([words])}.",
        f"{FOUND}{words}.",
        f"{UNPROVED}that the weights say exactly how new cases differ from the calibration's, or "
        "that the rule for the threshold was chosen before these cases were seen.",
        f"{words}: it is {verdict} at {claim.words('alpha', 'test_weight')}.",
        "Unless invalid, it covers at least 1 - alpha on average, if no test weight is larger and "
        "the rule for the threshold was fixed in advance.",
        "Assumes covariate shift, with each weight the true ratio of the densities.",
    ]


KINDS["weighted_audit"] = weighted_audit
