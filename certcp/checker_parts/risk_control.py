"""Which candidates are certified to keep a risk at or under alpha."""

import decimal
import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import pairwise, takewhile

from .bounded_means import mean_is_below
from .data import attached, bound, read_scores
from .end import origin
from .fields import KINDS, RATIONAL, Fields, PastLimit, Rejected, number, require
from .tails import TOO_CLOSE, compare, limit_trials

Tally = tuple[Fraction, int]  # A candidate's total loss, and its number of cases.
RATES = {
    "precision": "the share of negatives among the flagged",
    "recall": "the share of the positives that is not flagged",
    "fpr": "the share of the negatives that is flagged",
    "error": "the share of wrong answers among the flagged",
}
PREMISES = {
    "holm": "the candidates were fixed in advance",
    "bonferroni": "the candidates were fixed in advance",
    "fixed_sequence": "the candidates and their order were fixed in advance",
    "monotone": "no row's loss ever rises from one candidate to the next",
    "held_out": "the candidate was fixed before these rows were seen",
    "any_float": "the threshold is a float64, however it was picked",
}


def amount(text: object, name: str) -> Fraction:
    return Fraction(number(text, name, RATIONAL))


def bets_win(
    losses: list[Fraction], most: Fraction, alpha: Fraction, delta: Fraction, staked_for: Fraction
) -> bool:
    """Whether a capital of 1 ever reaches 1 / delta. Floats size each bet from earlier rows alone,
    and any such bets are valid.

    Proof: risk-betting.
    """
    n, twice_log = len(losses), 0.0866 * math.ceil(staked_for**-16).bit_length()
    stride = next(x for x in range(n * 618034 // 10**6, n + 1) if math.gcd(x, n) == 1)
    factors, total, squares = [], 0.0, 0.0
    for i in range(n):
        loss, variance = losses[i * stride % n], (0.25 + squares) / (i + 1)
        stake = min(math.floor(1024 * math.sqrt(twice_log / (n * variance))), 960)
        factors.append(1 + stake * (alpha - loss) / (1024 * most))
        total += (share := float(loss) / float(most))
        gap = share - (0.5 + total) / (i + 2)
        squares += gap * gap
    peaks = []
    for rounding in (decimal.ROUND_FLOOR, decimal.ROUND_CEILING):
        context = decimal.Context(60, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])
        capitals = [context.divide(*delta.as_integer_ratio())]
        for top, bottom in map(Fraction.as_integer_ratio, factors):
            capitals.append(context.divide(context.multiply(capitals[-1], top), bottom))
        peaks.append([i for i, x in enumerate(capitals) if x >= 1])
    if peaks[0] or not peaks[1]:
        return bool(peaks[0])
    require(len(peaks[1]) * peaks[1][-1] <= 10**4, TOO_CLOSE, PastLimit)
    return any(math.prod(factors[:i]) * delta >= 1 for i in peaks[1])


def flagged_tallies(claim: Fields) -> tuple[list[Tally], list[str], str, bool]:
    """Each threshold's errors and cases, its name, the risk in words, and if it is monotone."""
    metric, sign = claim.choice("metric", *RATES), claim.choice("flags", ">=", ">")
    limits = [number(x, "a threshold") for x in claim.items("thresholds")]
    texts, labels = attached(claim, "score", "label")
    require(set(labels) <= {"0", "1"}, "a label must be 0 or 1", Rejected)
    rows = list(zip(read_scores(texts), labels, strict=True))
    negative, positive = (sorted(x for x, label in rows if label == own) for own in "01")
    rising = limits[:: -1 if metric == "recall" else 1]
    in_order = metric in ("recall", "fpr") and all(a <= b for a, b in pairwise(rising))
    tallies, unflagged = [], bisect_left if sign == ">=" else bisect_right
    for limit in limits:
        false, missed = len(negative) - unflagged(negative, limit), unflagged(positive, limit)
        own = {"recall": (missed, len(positive)), "fpr": (false, len(negative))}
        errors, cases = own.get(metric, (false, false + len(positive) - missed))
        tallies.append((Fraction(errors), cases))
    names = [f"score {sign} {text}" for text in claim.given["thresholds"]]
    return tallies, names, RATES[metric] + origin(claim), in_order


def loss_columns(claim: Fields, most: Fraction, test: str) -> list[list[Fraction]]:
    size, read = claim.whole("candidates"), cache(lambda text: amount(text, "a loss"))
    require(1 <= size <= 10**4, "candidates must lie from 1 to 10,000", Rejected)
    texts = attached(claim, *(str(j + 1) for j in range(size)))
    for loss in map(read, set().union(*texts)):
        fits = loss in (0, most) if test == "binomial" else loss <= most
        require(fits, "a loss does not suit the bound and the test", Rejected)
    return [list(map(read, column)) for column in texts]


def certified_by(correction: str, order: list[int], passes: Callable[[int, int], bool]) -> set[int]:
    """`passes` takes a candidate, and among how many delta is shared.

    Proofs: risk-monotone, learn-then-test.
    """
    if correction in ("monotone", "fixed_sequence"):
        return set(takewhile(lambda j: passes(j, 1), order))
    left, ways = set(order), 2**64 if correction == "any_float" else len(order)
    while found := {j for j in left if passes(j, ways)}:
        left -= found
        if correction != "holm":
            break
        ways = len(left)
    return set(order) - left


def risk_control(claim: Fields) -> list[str]:
    """Proofs: risk-expectation, risk-monotone, hoeffding-bentkus."""
    alpha, most = amount(claim.take("alpha"), "alpha"), amount(claim.take("bound"), "bound")
    fits = 0 < alpha < most and Fraction(1, 10**100) <= most <= 10**100
    require(fits, "alpha must lie strictly between 0 and a bound from 1e-100 to 1e100", Rejected)
    delta = claim.level("delta") if "delta" in claim.left else None
    form = claim.choice("form", "losses", "scores", "counts")
    require(form == "losses" or most == 1, "only losses have a bound other than 1", Rejected)
    tests = ("binomial", "hoeffding-bentkus", "betting")
    suited = tests[: {"scores": 1, "counts": 2, "losses": 3}[form]] if delta else ("expectation",)
    test = claim.choice("test", *suited)
    correction = claim.choice("correction", *(PREMISES if delta else ("monotone",)))
    stated = claim.wholes("certified")
    chosen = claim.whole("chosen") if "chosen" in claim.left else None
    verdict, monotone = claim.choice("verdict", "valid", "invalid"), correction == "monotone"
    columns, names, risk, in_order = [], list[str](), "the mean loss", True
    if form == "counts":
        errors = [amount(x, "errors") for x in claim.items("errors")]
        counts = claim.wholes("counts")
        tallies = list(zip(errors, counts, strict=False))
        fits = all(x <= n and (test != "binomial" or x % 1 == 0) for x, n in tallies)
        require(fits and len(errors) == len(counts), "the errors do not suit the counts", Rejected)
        in_order = len(set(counts)) == 1 and errors == sorted(errors, reverse=True)
    elif form == "losses":
        bound(claim)
        columns = loss_columns(claim, most, test)
        sums = (sum(x * times for x, times in Counter(own).items()) for own in columns)
        tallies = [(Fraction(total), len(columns[0])) for total in sums]
        pairs = (zip(*pair, strict=True) for pair in pairwise(columns))
        in_order = not monotone or all(a is b or a >= b for own in pairs for a, b in own)
    else:
        bound(claim)
        tallies, names, risk, in_order = flagged_tallies(claim)
    claim.choice("accept_rule", "risk <= alpha")
    assumption = claim.choice("assumption", "i.i.d." if delta else "exchangeable")
    claim.finish()
    alone, size = correction in ("held_out", "any_float"), len(tallies)
    require(size == 1 if alone else size > 0, "the correction does not suit so many", Rejected)
    require(chosen is None or 1 <= chosen <= size, "the chosen one is no candidate", Rejected)
    require(in_order or not monotone, "the losses are not monotone")

    def passes(j: int, ways: int) -> bool:
        total, n = tallies[j]
        if delta is None:
            return total + most <= alpha * (n + 1)
        if test == "betting":
            first = size if correction == "holm" else ways  # Each of Holm's steps bets alike.
            return bets_win(columns[j], most, alpha, delta / ways, delta / first)
        if test == "hoeffding-bentkus":
            return mean_is_below(total / most, n, alpha / most, delta / ways)
        limit_trials(n)
        return total < n * most and compare([(total // most, n, alpha / most)], delta / ways) <= 0

    order = list(range(size))[:: 1 if form == "counts" and not monotone else -1]
    due = [j + 1 for j in sorted(certified_by(correction, order, passes))]
    require(stated == due, f"{len(due)} candidates are certified, and not just those listed")
    valid = chosen in due
    require(valid == (verdict == "valid"), f"the chosen candidate is not {verdict}")
    words = [f"{len(due)} of {size} candidates are certified ({test}, {correction})."]
    if chosen is not None:
        name = f" ({names[chosen - 1]})" if names else ""
        words.append(f"Candidate {chosen}{name} is {'' if valid else 'not '}one of them.")
    promise = (
        f"With probability 1 - delta, {risk} is at most alpha for each that is certified"
        if delta
        else f"On average {risk} is at most alpha, if nothing is lost where none is certified"
    )
    return [
        *words,
        f"{promise}: {claim.words('alpha', 'delta', 'bound')}.",
        f"Assumes {assumption} rows, and that {PREMISES[correction]}."
        + " The counts are taken as given." * (form == "counts")
        + " The rows must be in random order." * (test == "betting"),
    ]


KINDS["risk_control"] = risk_control
