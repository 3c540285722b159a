"""The misses of an online run, its level and its bound follow from its rounds."""

import operator
from fractions import Fraction

from .fields import ACCEPT_RULE, INF, KINDS, MINUS_INF, Fields, Number, Rejected, number, require
from .plain import PROVED, UNPROVED, percent


def replay(
    claim: Fields, misses: list[bool], thresholds: list[Number], projected: bool
) -> tuple[dict[str, Fraction], str]:
    """The terms of the level that follows these misses, and the first round that breaks its rule.

    Proofs: aci-bound, projected-identity.
    """
    alpha, step = claim.level("alpha"), claim.probability("step")
    first = claim.number("first_level")
    require(step > 0 and -step <= first <= 1 + step, "no run has this step and level", Rejected)
    first = Fraction(first)
    unit = alpha.denominator * step.denominator * first.denominator
    level, gain, loss = (int(x * unit) for x in (first, step * alpha, step))
    lower, upper, fault = 0, 0, ""
    for t, (miss, threshold) in enumerate(zip(misses, thresholds, strict=True), 1):
        level, before = level + gain - loss * miss, level
        if projected:
            lower, upper = lower + max(-level, 0), upper + max(level - unit, 0)
            level = min(max(level, 0), unit)
        elif not 0 <= before < unit and threshold != (due := INF if before < 0 else MINUS_INF):
            fault = fault or f"round {t} needs the threshold {float(due)}"
    terms = {"next_level": level, "lower": lower, "upper": upper}
    bound = {} if projected else {"bound": (max(first, 1 - first) + step) / (step * len(misses))}
    return {name: Fraction(value, unit) for name, value in terms.items()} | bound, fault


def online_run(claim: Fields) -> list[str]:
    scores = [number(text, "a score") for text in claim.items("scores")]
    thresholds = [number(text, "a threshold") for text in claim.items("thresholds")]
    rounds = len(scores)
    require(0 < rounds == len(thresholds), "each round needs a score and a threshold", Rejected)
    require(MINUS_INF not in scores, "a run may have no score -inf", Rejected)
    misses = list(map(operator.gt, scores, thresholds))
    counts = {
        "misses": sum(misses),
        "infinite": thresholds.count(INF),
        "empty": thresholds.count(MINUS_INF),
    }
    stated: dict[str, int | Number] = {name: claim.whole(name) for name in counts}
    update = claim.choice("update", "unprojected", "projected", "none")
    projected = update == "projected"
    terms, fault = ({}, "") if update == "none" else replay(claim, misses, thresholds, projected)
    stated |= {name: claim.number(name) for name in terms}
    claim.choice("accept_rule", ACCEPT_RULE)
    claim.choice("assumption", "none")
    claim.finish()
    require(not fault, fault)
    for name, value in (counts | terms).items():
        require(stated[name] == value, f"the rounds do not give {claim.words(name)}")
    proved = f"{PROVED}the run missed {sum(misses):,} of its {rounds:,} cases"
    if "bound" in terms:
        gap = percent(terms["bound"], up=True).replace("%", " percentage points")
        target = percent(Fraction(claim.given["alpha"]))
        proved += f", and its rule keeps the miss rate of any run so long within {gap} of {target}"
    words = [
        f"{proved}.",
        f"{UNPROVED}that these rounds are a true record, or that the code always obeys its rule.",
        f"Of {rounds} rounds, {sum(misses)} have a score above their threshold.",
    ]
    if terms:
        levels = claim.words("alpha", "step", "first_level", "next_level", "lower", "upper")
        words.append(f"The {update} level follows these misses: {levels}.")
    if bound := claim.given.get("bound"):
        return [
            *words,
            "A rule with this level, whose threshold is inf below level 0 and -inf from level 1, "
            f"keeps the miss rate within {bound} of alpha on any {rounds} rounds, if no score "
            "is -inf.",
            "These rounds obey it. Not checked: how the thresholds at other levels were chosen, "
            "or that the code obeys it in other rounds.",
        ]
    return [*words, "No bound on the miss rate is claimed."]


KINDS["online_run"] = online_run
