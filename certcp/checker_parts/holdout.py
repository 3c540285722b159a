"""One look at a log rejects its calibration, its target, both or neither. Misses may cluster."""

from fractions import Fraction

from .bounded_means import mean_is_below
from .counts import Judge, calibration_of, floor_of, shared_tests
from .fields import KINDS, Fields, Rejected, amount, require
from .new_counts import count_is_rare
from .plain import percent
from .tails import compare, limit_trials

REJECTS = "nothing", "calibration", "target", "calibration and target"


def few_runs(runs: int, misses: int, covered: int, level: Fraction) -> bool:
    """Whether misses in a random order make so few runs with a chance <= level. Proof: runs."""
    return runs < misses and count_is_rare(runs, covered + 1, (misses - 1, misses - runs), level)


def holdout_test(test: Fields, share: Fraction) -> Judge:
    """Proofs: holdout-count, holdout-target."""
    law, alpha = calibration_of(test, 1), test.level("alpha") if "alpha" in test.left else None
    by_unit = "units" in test.left
    m = test.whole("units" if by_unit else "total")
    x = amount(test.take("covered"), "covered")
    stated = test.choice("rejects", *REJECTS)
    require(bool(law or alpha), "a test needs n and rank, or alpha", Rejected)
    fits = x <= m and m > 0 and (by_unit or x.denominator == 1)
    require(fits, "covered must be a count, or a sum of shares, of one case or more", Rejected)
    limit_trials(m)
    runs, clustered = None, False
    if "runs" in test.left and not by_unit:
        runs, clustered = test.whole("runs"), test.choice("clustered", "yes", "no") == "yes"
        require((x < m) <= runs <= min(m - int(x), int(x) + 1), "no order has these runs", Rejected)
        share /= 2

    def under(target: Fraction, cut: Fraction) -> bool:
        if by_unit:
            return target > 0 and mean_is_below(x, m, target, cut)
        return x < m and compare([(int(x), m, target)], cut) <= 0

    def judge() -> tuple[bool, str, str]:
        if law and by_unit and law[1] <= law[0]:
            unexplained = under(floor_of(law, share / 2), share / 2)
        else:
            unexplained = law is not None and count_is_rare(int(x), m, law, share)
        missed = alpha is not None and under(1 - alpha, share)
        found = REJECTS[unexplained + 2 * missed]
        given = test.words("covered", "total", "units", "n", "rank", "alpha")
        require(found == stated, words := f"the test of {given} rejects {found}")
        if runs is not None:
            rare = few_runs(runs, m - int(x), int(x), share)
            words += f"; at half the share, misses in {runs} runs"
            words += " cluster" if rare else " are not shown to cluster"
            require(rare == clustered, words)
        plain = f"{test.given['covered']} of {m} {'units' if by_unit else 'cases'} were covered"
        if alpha:
            plain += f", {'too few for' if missed else 'against'} a target of {percent(1 - alpha)}"
        if unexplained:
            plain += ", fewer than the calibration explains"
        if clustered:
            plain += ", and the misses come in bursts"
        return found == "nothing" and not clustered, words, plain

    return judge


def holdout(claim: Fields) -> list[str]:
    return shared_tests(claim, holdout_test, lambda tests: 2 * tests)


KINDS["holdout"] = holdout
