"""Which candidates are certified to keep a risk at or under alpha."""

import decimal
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from .bounded_means import mean_is_below
from .data import attached, bound, exact_sum, read_amounts, sorted_scores
from .end import origin
from .fields import (
    KINDS,
    Fields,
    Number,
    PastLimit,
    Rejected,
    amount,
    number,
    quote,
    require,
)
from .flagged import Tally, Unit, row_tallies
from .plain import ASSUMED, FOUND, PROVED, UNPROVED, first_few, how_sure, percent, provided
from .tails import TOO_CLOSE, compare, limit_trials

Table = Callable[..., list[list[str]]]  # The data's columns of these names.
Passes = Callable[[int, Fraction, Fraction], bool]  # A candidate, a level, and that of its bets.
RATES = {
    "precision": "the share of negatives among the flagged",
    "recall": "the share of the positives that is not flagged",
    "fpr": "the share of the negatives that is flagged",
    "error": "the share of wrong answers among the flagged",
    "npv": "the share of positives among the cleared",
}
NOT_FLAGGED = {">=": "<", ">": "<=", "<=": ">", "<": ">="}
PREMISES = {
    "holm": "the candidates were fixed in advance",
    "bonferroni": "the candidates were fixed in advance",
    "fixed_sequence": "the candidates and their order were fixed in advance",
    "monotone": "the candidates are thresholds on one fixed score, and no row's loss ever rises",
    "held_out": "the candidate was fixed before these rows were seen",
    "any_float": "the threshold is a float64, however it was picked",
}


class Risk(NamedTuple):
    """One promise, and the test of it for each candidate."""

    goal: str
    levels: str
    names: list[str]
    tallies: list[Tally]
    passes: Passes
    is_monotone: bool
    caveat: str = ""


class Thresholds(NamedTuple):
    """`picks` is the comparison by which a row of the class `wrong` is an error."""

    metric: str
    picks: str
    wrong: str
    limits: list[Number]
    names: list[str]
    words: str

    @property
    def is_ratio(self) -> bool:
        return self.metric not in ("recall", "fpr")

    @property
    def is_monotone(self) -> bool:
        rising = self.limits[:: 1 if ">" in self.picks else -1]
        return not self.is_ratio and all(a <= b for a, b in pairwise(rising))


def bets_win(
    losses: list[Number], most: Fraction, alpha: Fraction, delta: Fraction, staked_for: Fraction
) -> bool:
    """Whether a capital of 1 ever reaches 1 / delta. Floats size each bet from earlier rows alone,
    and any such bets are valid.

    Proof: risk-betting.
    """
    n, twice_log = len(losses), 0.0866 * math.ceil(staked_for**-16).bit_length()
    stride = next(x for x in range(n * 618034 // 10**6, n + 1) if math.gcd(x, n) == 1)
    (a, b), (c, d) = alpha.as_integer_ratio(), (1024 * most).as_integer_ratio()
    factors, total, squares, rough_most = [], 0.0, 0.0, float(most)
    for i in range(n):
        (p, q), variance = losses[i * stride % n].as_integer_ratio(), (0.25 + squares) / (i + 1)
        stake = min(math.floor(1024 * math.sqrt(twice_log / (n * variance))), 960)
        unit = b * c * q  # The factor is 1 + stake (alpha - loss) / (1024 most).
        factors.append(Fraction(unit + stake * d * (a * q - b * p), unit))
        total += (share := p / q / rough_most)
        gap = share - (0.5 + total) / (i + 2)
        squares += gap * gap
    for rounding in (decimal.ROUND_FLOOR, decimal.ROUND_CEILING):
        context = decimal.Context(60, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])
        capitals = [context.divide(*delta.as_integer_ratio())]
        for top, bottom in map(Fraction.as_integer_ratio, factors):
            capitals.append(context.divide(context.multiply(capitals[-1], top), bottom))
        peaks = [i for i, x in enumerate(capitals) if x >= 1]
        if peaks and rounding == decimal.ROUND_FLOOR:
            return True
    require(not peaks or len(peaks) * peaks[-1] <= 10**4, TOO_CLOSE, PastLimit)
    return any(math.prod(factors[:i]) * delta >= 1 for i in peaks)


def read_thresholds(part: Fields, metrics: list[str], signs: list[str]) -> Thresholds:
    metric, sign = part.choice("metric", *metrics), part.choice("flags", *signs)
    limits = [number(x, "a threshold") for x in part.items("thresholds")]
    picks, wrong = (NOT_FLAGGED[sign], "1") if metric in ("recall", "npv") else (sign, "0")
    rule = f"clearing score {picks}" if metric == "npv" else f"flagging score {sign}"
    words = f"{RATES[metric]} ({metric}, {rule} threshold){origin(part)}"
    return Thresholds(metric, picks, wrong, limits, part.given["thresholds"], words)


def by_class(table: Table, wrong: str) -> Unit:
    texts, labels = table("score", "label")
    require(set(labels) <= {"0", "1"}, "a label must be 0 or 1", Rejected)
    right = "1" if wrong == "0" else "0"
    return sorted_scores(texts, labels, wrong), sorted_scores(texts, labels, right)


def read_test(
    part: Fields, form: str, has_delta: bool, *tests: str
) -> tuple[Fraction, Fraction, str]:
    """alpha, the bound, and the test."""
    alpha, most = amount(part.take("alpha"), "alpha"), amount(part.take("bound"), "bound")
    fits = 0 < alpha < most and Fraction(1, 10**100) <= most <= 10**100
    require(fits, "alpha must lie strictly between 0 and a bound from 1e-100 to 1e100", Rejected)
    require(form == "losses" or most == 1, "only losses have a bound other than 1", Rejected)
    suited = tests if has_delta else ("expectation",)
    return alpha, most, part.choice("test", *suited)


def total_test(tallies: list[Tally], alpha: Fraction, most: Fraction, test: str) -> Passes:
    """Proofs: risk-expectation, risk-monotone, hoeffding-bentkus."""

    def passes(j: int, level: Fraction, _: Fraction) -> bool:
        total, n = tallies[j]
        if test == "expectation":
            return total + most <= alpha * (n + 1)
        if test == "hoeffding-bentkus":
            return mean_is_below(total / most, n, alpha / most, level)
        return few_enough(total // most, n, alpha / most, level)

    return passes


def few_enough(errors: int, n: int, rate: Fraction, level: Fraction) -> bool:
    limit_trials(n)
    return errors < n and compare([(errors, n, rate)], level) <= 0


def read_names(part: Fields, size: int) -> list[str]:
    """As the report has them. Without names it counts from 0."""
    if "names" not in part.left:
        return list(map(str, range(size)))
    names = part.items("names")
    fits = len(names) == size and all(isinstance(x, str) for x in names)
    require(fits, "names must be a text for each candidate", Rejected)
    return list(map(quote, names))


def read_width(claim: Fields) -> list[str]:
    """The columns of losses."""
    size = claim.whole("candidates")
    require(1 <= size <= 10**4, "candidates must lie from 1 to 10,000", Rejected)
    return [str(j + 1) for j in range(size)]


def of_losses(part: Fields, texts: list[list[str]], has_delta: bool) -> Risk:
    alpha, most, test = read_test(
        part, "losses", has_delta, "binomial", "hoeffding-bentkus", "betting"
    )
    columns = [read_amounts(own, "a loss") for own in texts]
    for own in columns:
        fits = set(own) <= {0, most} if test == "binomial" else max(own, default=0) <= most
        require(fits, "a loss does not suit the bound and the test", Rejected)
    tallies, names = [(exact_sum(own), len(own)) for own in columns], read_names(part, len(texts))
    falls = all(all(map(operator.ge, *both)) for both in pairwise(columns))
    words = f"the mean loss is at most {part.given['alpha']}", part.words("alpha", "bound", "test")
    if test != "betting":
        return Risk(*words, names, tallies, total_test(tallies, alpha, most, test), falls)

    def passes(j: int, level: Fraction, staked_for: Fraction) -> bool:
        return bets_win(columns[j], most, alpha, level, staked_for)

    return Risk(*words, names, tallies, passes, falls, " The rows must be in random order.")


def of_counts(part: Fields, has_delta: bool) -> Risk:
    alpha, most, test = read_test(part, "counts", has_delta, "binomial", "hoeffding-bentkus")
    errors, counts = [amount(x, "errors") for x in part.items("errors")], part.wholes("counts")
    tallies = list(zip(errors, counts, strict=False))
    fits = all(x <= n and (test != "binomial" or x % 1 == 0) for x, n in tallies)
    require(fits and len(errors) == len(counts), "the errors do not suit the counts", Rejected)
    falls = len(set(counts)) == 1 and errors == sorted(errors, reverse=True)
    words = f"the mean loss is at most {part.given['alpha']}", part.words("alpha", "bound", "test")
    given = zip(part.given["errors"], counts, strict=True)
    caveat = f" The counts are taken as given: {', '.join(f'{x} of {n}' for x, n in given)}."
    passes, names = total_test(tallies, alpha, most, test), read_names(part, len(tallies))
    return Risk(*words, names, tallies, passes, falls, caveat)


def of_flagged_rows(part: Fields, table: Table, has_delta: bool) -> Risk:
    alpha, most, test = read_test(part, "scores", has_delta, "binomial")
    own = read_thresholds(part, ["precision", "recall", "fpr", "error"], [">=", ">"])
    tallies = row_tallies(by_class(table, own.wrong), own.picks, own.limits, own.is_ratio)
    words = f"{own.words} is at most {percent(alpha, up=True)}", part.words("alpha", "test")
    return Risk(*words, own.names, tallies, total_test(tallies, alpha, most, test), own.is_monotone)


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


class Choice:
    """Candidates that must keep some risks, those that are certified, and the chosen one."""

    def __init__(self, part: Fields, risks: list[Risk], form: str, has_delta: bool) -> None:
        self.correction = part.choice("correction", *(PREMISES if has_delta else ("monotone",)))
        self.stated, self.risks, self.names = part.wholes("certified"), risks, risks[0].names
        self.chosen = part.whole("chosen") if "chosen" in part.left else None
        size, alone = len(self.names), self.correction in ("held_out", "any_float")
        require(size == 1 if alone else size > 0, "the correction does not suit so many", Rejected)
        fits = self.chosen is None or 1 <= self.chosen <= size
        require(fits, "the chosen one is no candidate", Rejected)
        require(all(x.names == self.names for x in risks), "the candidates differ", Rejected)
        is_forward = form == "counts" and self.correction != "monotone"
        self.order = list(range(size))[:: 1 if is_forward else -1]

    def is_valid(self, delta: Fraction) -> bool:
        """Whether the chosen one is certified. Without a delta, none of it is used.

        Proof: risk-together.
        """
        size, correction = len(self.names), self.correction
        is_monotone = len(self.risks) == 1 and self.risks[0].is_monotone
        require(is_monotone or correction != "monotone", "the losses are not monotone")

        def passes(j: int, ways: int) -> bool:
            first = size if correction == "holm" else ways  # Each of Holm's steps bets alike.
            return all(risk.passes(j, delta / ways, delta / first) for risk in self.risks)

        due = [j + 1 for j in sorted(certified_by(correction, self.order, passes))]
        require(
            self.stated == due, f"{len(due)} candidates are certified, and not just those listed"
        )
        return self.chosen in due

    def plainly(self) -> str:
        """What the chosen one is to keep."""
        goal = ", and ".join(risk.goal for risk in self.risks)
        if self.chosen is None:
            return f"with no candidate chosen, {goal}"
        return f"for the candidate {self.names[self.chosen - 1]}, {goal}"

    def words(self) -> list[str]:
        goal = ", and ".join(f"{risk.goal} ({risk.levels})" for risk in self.risks)
        words = [
            f"The target is that {goal}.",
            f"The candidates are {', '.join(self.names)}.",
            f"{len(self.stated)} of those {len(self.names)} are certified "
            f"({self.correction}). That assumes that {PREMISES[self.correction]}."
            + "".join(dict.fromkeys(risk.caveat for risk in self.risks)),
        ]
        if self.chosen is None:
            return [*words, "None is chosen."]
        rounded = decimal.Context(12).divide
        tallies = (risk.tallies[self.chosen - 1] for risk in self.risks)
        seen = " and ".join(
            f"a total loss of {rounded(*x.as_integer_ratio())} in {n} cases" for x, n in tallies
        )
        state = "certified" if self.chosen in self.stated else "not certified"
        return [*words, f"The candidate {self.names[self.chosen - 1]}, with {seen}, is {state}."]


def risk_in_brief(claim: Fields, choices: list[tuple[str, Choice]], each: str) -> list[str]:
    short = [(title, x) for title, x in choices if x.chosen not in x.stated]
    goals = [title + x.plainly() for title, x in short or choices]
    sure = how_sure(Fraction(claim.given.get("delta", 0)))
    if not short:
        sure += provided(claim.given["assumption"] == "i.i.d.")
    if len(choices) == 1:
        lines = [f"{PROVED}{'its test does not show that ' if short else ''}{goals[0]}, {sure}."]
    elif short:
        outcome = f"{len(short):,} of {len(choices):,} rules are not shown to meet their targets"
        lines = [f"{PROVED}{outcome}, {sure}.", f"{FOUND}it is not shown that {first_few(goals)}."]
    else:
        outcome = f"each of {len(choices):,} rules meets its target, {sure}"
        together = each if "delta" in claim.given else ""
        lines = [f"{PROVED}{outcome}{together}.", f"{FOUND}{first_few(goals)}."]
    premises = [ASSUMED[claim.given["assumption"]]]
    premises += dict.fromkeys(f"that {PREMISES[x.correction]}" for _, x in choices)
    if "delta" not in claim.given:
        premises.append("that nothing is lost whenever no candidate is certified")
    if claim.given["form"] == "counts":
        premises.append("that the counts are right")
    elif any(risk.caveat for _, x in choices for risk in x.risks):
        premises.append("that the rows are in random order")
    return [*lines, f"{UNPROVED}{'; or '.join(premises)}."]


def risk_promise(claim: Fields, is_valid: bool, each: str = "") -> list[str]:
    """Once the claim is read. A deployment that is not certified is promised nothing."""
    verdict = claim.given["verdict"]
    require(is_valid == (verdict == "valid"), f"what is chosen is not {verdict}")
    promise = "On average the target is met, if nothing is lost where no candidate is certified."
    if "delta" in claim.given:
        promise = f"With probability 1 - delta{each}, the target is met ({claim.words('delta')})."
    if not is_valid:
        levels = claim.words("delta") or "no delta"
        promise = f"The target is not shown to be met, so nothing is promised ({levels}{each})."
    return [promise, f"Assumes {claim.given['assumption']} cases."]


def risk_terms(claim: Fields) -> None:
    claim.choice("verdict", "valid", "invalid")
    claim.choice("accept_rule", "risk <= alpha")
    claim.choice("assumption", "i.i.d." if "delta" in claim.given else "exchangeable")
    claim.finish()


def risk_control(claim: Fields) -> list[str]:
    delta = claim.level("delta") if "delta" in claim.left else Fraction(0)
    form = claim.choice("form", "losses", "scores", "counts")
    if form == "counts":
        risk = of_counts(claim, delta > 0)
    else:
        bound(claim)
        if form == "losses":
            risk = of_losses(claim, attached(claim, *read_width(claim)), delta > 0)
        else:
            risk = of_flagged_rows(claim, partial(attached, claim), delta > 0)
    choice = Choice(claim, [risk], form, delta > 0)
    risk_terms(claim)
    promise = risk_promise(claim, choice.is_valid(delta))
    return [*risk_in_brief(claim, [("", choice)], ""), *choice.words(), *promise]


KINDS["risk_control"] = risk_control
