"""A list of outliers against Benjamini and Hochberg's rule on conformal p-values."""

import operator
from fractions import Fraction

from .data import attached, bound, sorted_scores
from .fields import KINDS, Fields, Number, Rejected, require
from .plain import PROVED, UNPROVED, percent

ROLES = "calibration", "listed", "unlisted"


def p_numerators(inliers: list[Number], tests: list[Number], rule: str) -> list[int]:
    """1 + how many inliers are at least as strange as each test. Both lists rise, as does this."""
    step, reaches = (-1, operator.ge) if "<" in rule else (1, operator.le)
    ordered, n, count, found = inliers[::step], len(inliers), 0, []
    for test in tests[::step]:
        while count < n and reaches(ordered[count], test):
            count += 1
        found.append(1 + count)
    return found


def step_up(numerators: list[int], n: int, fdr: Fraction, last: int) -> int:
    """The largest i whose p-value, of the sorted ones over n + 1, is at most i fdr / m.

    Its numerator may not exceed `last`.
    """
    top, bottom = (fdr * (n + 1) / len(numerators)).as_integer_ratio()
    under = (i for i, x in enumerate(numerators, 1) if x * bottom <= i * top and x <= last)
    return max(under, default=0)


def discoveries(claim: Fields) -> list[str]:
    """Proofs: outlier-fdr, outlier-storey."""
    fdr, stated = claim.level("fdr"), [claim.whole(x) for x in ("n", "m", "discoveries")]
    goal = f"false alarms to at most {percent(fdr, up=True)} of the list, on average"
    adaptive = "rule" in claim.left and claim.choice("rule", "storey")
    verdict = claim.choice("verdict", "valid", "conservative", "invalid")
    rule = claim.choice("accept_rule", "score <= threshold", "score >= threshold")
    claim.choice("assumption", "exchangeable")
    bound(claim)
    roles, texts = attached(claim, "role", "score")
    claim.finish()
    require(set(roles) <= set(ROLES), "a role is unknown", Rejected)
    inliers, *tests = (sorted_scores(texts, roles, role) for role in ROLES)
    chosen, others = (p_numerators(inliers, own, rule) for own in tests)
    numerators = sorted(chosen + others)
    n, m, listed = len(inliers), len(numerators), len(chosen)
    require(m > 0, "the data has no tests", Rejected)
    name, last = "Benjamini and Hochberg's rule", n + 1
    if adaptive:
        name, last = "Storey's adaptive rule", (n + 1) // 2 - 1
        fdr *= Fraction(m * (n - last), (n + 1) * (1 + sum(x > last for x in numerators)))
    found = step_up(numerators, n, fdr, last)
    require(stated == [n, m, found], f"n = {n} and m = {m} give {found} discoveries")
    due = "invalid"
    if chosen == numerators[:listed] and listed <= found:
        rate = Fraction(numerators[listed - 1] * m, (n + 1) * listed) if listed else Fraction(0)
        if rate <= fdr and step_up(numerators, n, rate, last) == listed:
            due = "valid" if listed == found else "conservative"
    require(verdict == due, f"the list is {due}, not {verdict}")
    stranger = "larger" if "<" in rule else "smaller"
    promises = {
        "valid": "that rule's, so its false discovery rate is at most fdr",
        "conservative": "that rule's at a lower rate, so its false discovery rate is at most fdr "
        "if that rate was fixed first",
        "invalid": "not that rule's at fdr or any lower rate, so nothing is promised of it",
    }
    keeps = "cannot promise to keep" if verdict == "invalid" else "keeps"
    condition = "" if verdict == "invalid" else ", if the ordinary cases are exchangeable"
    fixed = ", or that its stricter rate was chosen first" if verdict == "conservative" else ""
    return [
        f"{PROVED}the rule that lists {listed:,} of {m:,} cases as outliers {keeps} {goal}"
        f"{condition}.",
        f"{UNPROVED}that the ordinary cases are like the calibration cases{fixed}.",
        f"At {claim.words('fdr')}, {name} discovers {found} of {m} tests against {n} calibration "
        f"scores. A {stranger} score is stranger.",
        f"The list has {listed} tests, and is {verdict}: it is {promises[verdict]}.",
        "Assumes that, given the outliers, the other tests and the calibration are exchangeable.",
    ]


KINDS["discoveries"] = discoveries
