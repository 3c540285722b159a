"""Check a certcp certificate:  python -I -S checker.py CERTIFICATE [DATA]

Exit status: 0 the claim is true; 1 it is false; 2 the file is malformed, unknown or past a limit,
or the check could not finish; 4 the claim is true, and is that a deployment does not pass.

This file stands alone. It needs only the standard library, and no rounding decides anything.
A certificate holds a claim and no hints: all that the claim says is established here. It was
joined from certcp/checker_parts by `certcp checker`. The format is specified in
docs/certificate-format.md, and the proofs named here are in proofs/.

Throughout, F(j; n, p) = P(Bin(n, p) <= j). It rises with j and falls with n.
"""

import csv
import decimal
import hashlib
import io
import json
import math
import operator
import os
import re
import signal
import sys
import time
from bisect import bisect, bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import accumulate, compress, islice, pairwise, takewhile
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple, Self

# Reading a claim. Each kind reads all its fields, establishes the claim, and puts it in words.

ACCEPT_RULE = "score <= threshold"
MAX_DIGITS, MAX_EXPONENT = 4000, 5000
WHOLE = re.compile(r"0|[1-9][0-9]*")
RATIONAL = re.compile(r"(?:0|[1-9][0-9]*)(?:/[1-9][0-9]*|(?:\.[0-9]+)?(?:e([+-]?[0-9]+))?)")
SIGNED = re.compile(r"[+-]?(?:inf|[0-9]+/[1-9][0-9]*|[0-9]+(?:\.[0-9]*)?(?:[eE]([+-]?[0-9]+))?)")

# The two compare exactly. Arithmetic on a Decimal would round, so only `exact_sum` does any.
Number = Decimal | Fraction
INF, MINUS_INF = Decimal("inf"), Decimal("-inf")


class Rejected(Exception):
    """The claim is not established. Raised as such, the file is malformed or unknown."""

    status = 2


class PastLimit(Rejected):
    """The claim may be true, but it is too large to check."""


class FalseClaim(Rejected):
    status = 1


def require(holds: bool, otherwise: str, error: type[Rejected] = FalseClaim) -> None:
    if not holds:
        raise error(otherwise)


def quote(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = ascii(value) if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def spelling(text: object, name: str, pattern: re.Pattern[str]) -> re.Match[str]:
    if isinstance(text, str) and len(text) > MAX_DIGITS:
        raise PastLimit(f"{name} is past the limit of {MAX_DIGITS:,} characters")
    if not isinstance(text, str) or not (match := pattern.fullmatch(text)):
        like = '"100"' if pattern is WHOLE else '"0.1", "1/3" or "1e-9"'
        raise Rejected(f"{name} must be a string like {like}, not {quote(text)}")
    return match


def whole(text: object, name: str) -> int:
    return int(spelling(text, name, WHOLE)[0])


def number(text: object, name: str, pattern: re.Pattern[str] = SIGNED) -> Number:
    match = spelling(text, name, pattern)
    if match[1] and abs(int(match[1])) > MAX_EXPONENT:
        raise PastLimit(f"{name} has an exponent past the limit of {MAX_EXPONENT:,}")
    top, _, bottom = match[0].partition("/")
    return Fraction(int(top), int(bottom)) if bottom else Decimal(top)


def amount(text: object, name: str) -> Fraction:
    return Fraction(number(text, name, RATIONAL))


class Fields:
    """A JSON object, read strictly: each field is taken once, and none may be left over."""

    def __init__(self, value: object, name: str, data: bytes | None = None) -> None:
        if not isinstance(value, dict):
            raise Rejected(f"{name} must be an object, not {quote(value)}")
        self.name, self.given, self.left, self.data = name, value, dict(value), data

    def take(self, name: str) -> Any:
        require(name in self.left, f"{self.name} lacks the field {name!r}", Rejected)
        return self.left.pop(name)

    def items(self, name: str) -> list[Any]:
        found = self.take(name)
        require(isinstance(found, list), f"{name} must be a list, not {quote(found)}", Rejected)
        return list(found)

    def choice(self, name: str, *options: str) -> str:
        found, allowed = self.take(name), " or ".join(map(repr, options))
        require(found in options, f"{name} must be {allowed} here, not {quote(found)}", Rejected)
        return str(found)

    def whole(self, name: str) -> int:
        return whole(self.take(name), name)

    def wholes(self, name: str) -> list[int]:
        return [whole(text, name) for text in self.items(name)]

    def number(self, name: str) -> Number:
        return number(self.take(name), name)

    def probability(self, name: str) -> Fraction:
        value = amount(text := self.take(name), name)
        require(value <= 1, f"{name} must lie from 0 to 1, not at {quote(text)}", Rejected)
        return value

    def level(self, name: str) -> Fraction:
        value = self.probability(name)
        require(0 < value < 1, f"{name} must lie strictly between 0 and 1", Rejected)
        return value

    def words(self, *names: str) -> str:
        return ", ".join(f"{name} = {self.given[name]}" for name in names if name in self.given)

    def finish(self) -> None:
        if self.left:
            raise Rejected(f"{self.name} has the unknown field {quote(min(self.left))}")
        require(self.data is None, "this kind of claim takes no data file", Rejected)

    def terms(self, iid: bool, rule: str = ACCEPT_RULE) -> str:
        """Finish a conformal claim, whose accept rule and assumption must suit its levels."""
        self.choice("accept_rule", rule)
        assumption = self.choice("assumption", "i.i.d." if iid else "exchangeable")
        self.finish()
        return f"Accept rule: {rule}. Assumes {assumption} calibration and new scores."


KINDS: dict[str, Callable[[Fields], list[str]]] = {}


# Plain words, for a reviewer who is no statistician. They come before the exact statement.

PROVED, FOUND, UNPROVED, TO_DO = LABELS = "Proved: ", "Found: ", "Not proved: ", "What to do: "
ASSUMED = {
    "exchangeable": "that new cases are like the calibration cases (exchangeable with them)",
    "i.i.d.": "that all the cases, old and new, are independent draws from one population",
}


def percent(share: Fraction, up: bool = False) -> str:
    """Exactly, as 90% or 2/3; but a very long one is rounded down, or else up."""
    if 10**12 % share.denominator and share.denominator < 1000:
        return str(share)
    units = (math.ceil if up else math.floor)(share * 10**12)
    digits = f"{Decimal(f'{units}e-10'):f}".rstrip("0").rstrip(".")
    return f"{digits}%" if units == share * 10**12 else f"about {digits}%"


def unchecked(assumption: str, choices: str) -> str:
    fixed = f"{choices} were chosen before these cases were seen"
    return f"{UNPROVED}{ASSUMED[assumption]}, or that {fixed}."


def how_sure(delta: Fraction | None) -> str:
    if delta:
        return f"with {percent(1 - delta)} confidence"
    return "on average over calibration sets"


def covering(alpha: Fraction, delta: Fraction | None) -> str:
    return f"at least {percent(1 - alpha)} of new cases, {how_sure(delta)}"


def provided(iid: object) -> str:
    """The condition without which no promise is proved."""
    return f", if the cases are {'independent and alike' if iid else 'exchangeable'}"


def promising(alpha: Fraction, delta: Fraction | None) -> str:
    return covering(alpha, delta) + provided(delta)


def proviso_in(findings: list[str]) -> str:
    """What a promise must add if some end was taken to accept every case that can occur."""
    rests_on_it = any(" provided that " in text for text in findings)
    return ", and provided that no score can ever fall outside" if rests_on_it else ""


def first_few(items: list[str]) -> str:
    more = f"; and {len(items) - 8:,} more" if len(items) > 8 else ""
    return "; ".join(items[:8]) + more


# The data file that a claim may be about.

SHORT = re.compile(r"-?(?:[0-9]{1,99}\.?[0-9]{0,99}(?:[eE][+-]?[0-9]{1,3})?|inf)")
SHORT_AMOUNT = re.compile(r"(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,99})?(?:e[+-]?[0-9]{1,3})?")

Columns = list[list[str]]


def attached(claim: Fields, *names: str, without: str | None = None) -> Columns:
    """The cells of these columns in the CSV file that came with the certificate."""
    data, claim.data = claim.data, None
    if data is None:
        raise Rejected("this claim is about a data file; name it after the certificate")
    try:
        lines = io.StringIO(data.decode("utf-8-sig"), newline="")
        rows = filter(None, csv.reader(lines, strict=True))
        header, columns = next(rows, []), [list[str]() for _ in names]
        for name in names:
            fault = f"the data must be CSV, not pivoted, with one column {name}"
            require(header.count(name) == 1, fault, Rejected)
        require(without not in header, f"the data has a {without}, unlike the claim", Rejected)
        pick = [header.index(name) for name in names]
        while some := list(islice(rows, 256)):
            even = set(map(len, some)) == {len(header)}
            require(even, "the data's rows differ in length", Rejected)
            cells = list(zip(*some, strict=True))
            for column, place in zip(columns, pick, strict=True):
                column += cells[place]
    except (UnicodeError, csv.Error) as error:
        raise Rejected(f"the data is not CSV in UTF-8: {error}") from None
    return columns


def by_place(count: int, what: str, places: list[str], *columns: list[str]) -> list[Columns]:
    """The columns of each of so many parts. `places` has each row's part, counted from 1."""
    rows: dict[str, list[int]] = {str(place + 1): [] for place in range(count)}
    require(set(places) <= set(rows), f"the data has {what} that the claim has not", Rejected)
    if count == 1:
        return [list(columns)]
    for row, place in enumerate(places):
        rows[place].append(row)
    return [[list(map(x.__getitem__, own)) for x in columns] for own in rows.values()]


def read_scores(texts: list[str], name: str = "a score") -> list[Number]:
    """Short decimals are within every limit, so a column of them is read at once."""
    if all(map(SHORT.fullmatch, texts)):
        return list(map(Decimal, texts))
    return [number(text, name) for text in texts]


def sorted_scores(texts: list[str], roles: list[str], role: str) -> list[Number]:
    """Of the rows with this role. Floats only guess the order, which makes the exact sort quick."""
    own = [text for text, its_role in zip(texts, roles, strict=True) if its_role == role]
    if all(map(SHORT.fullmatch, own)):
        return sorted(map(Decimal, sorted(own, key=float)))
    return sorted(read_scores(own))


def read_amounts(texts: list[str], name: str) -> list[Number]:
    """Losses or weights, all of one type, so that they can be added."""
    if all(map(SHORT_AMOUNT.fullmatch, texts)):
        return list(map(Decimal, texts))
    return list(map(lru_cache(256)(partial(amount, name=name)), texts))


def exact_sum(amounts: Iterable[Any]) -> Fraction:
    with decimal.localcontext(decimal.Context(MAX_DIGITS, traps=[decimal.Inexact])):
        return Fraction(sum(amounts))  # Short decimals span under 2,300 digits, so none is lost.


def bound(claim: Fields) -> None:
    """Refuse a file other than the one that the claim is about, byte for byte."""
    given = claim.take("data_sha256")
    same = claim.data is None or given == hashlib.sha256(claim.data).hexdigest()
    require(same, "this is not the data that data_sha256 stands for", Rejected)


# The work and the memory that a check may take. They are counted, so that machines agree.

PATIENCE = "CERTCP_PATIENCE"
BASE_STEPS, STEPS_PER_BYTE, MOST_STEPS = 8 * 10**6, 2000, 2 * 10**9  # Each is about a microsecond.
BASE_BITS, BITS_PER_BYTE = 2**30, 256
LEFT: ContextVar[list[int]] = ContextVar("left")  # Steps, bits, and a deadline in nanoseconds.


@contextmanager
def allowance(size: int) -> Iterator[None]:
    """For files of so many bytes. Work that nothing counts gets half as long, by the clock."""
    factor = os.environ.get(PATIENCE) or "1"
    require(factor.isdecimal(), f"{PATIENCE} must be a whole number", Rejected)
    steps = int(factor) * min(BASE_STEPS + STEPS_PER_BYTE * size, MOST_STEPS)
    bits = int(factor) * (BASE_BITS + BITS_PER_BYTE * size)
    token = LEFT.set([steps, bits, time.thread_time_ns() + 500 * steps])
    try:
        yield
    finally:
        LEFT.reset(token)


def spend(count: int, bits: int = 0, by: int = 0, held: int = 0) -> None:
    """Before so many products or quotients of numbers this long, with so many bits to be held."""
    if left := LEFT.get(None):
        steps = count + (count * bits * (by + 256) >> 19)
        left[0], left[2] = left[0] - steps, left[2] + 8000 * steps  # Room for a slow machine.
        is_late = left[0] % 256 < steps and time.thread_time_ns() > left[2]  # Read now and then.
        if left[0] < 0 or held > left[1] or is_late:
            raise PastLimit(
                f"it is past the limit of {'memory' if held > left[1] else 'work'} for a file of "
                f"this size; to allow ten times as much, set {PATIENCE}=10"
            )


# The misses of an online run, its level and its bound follow from its rounds.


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


# A list of outliers against Benjamini and Hochberg's rule on conformal p-values.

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


# One threshold on one column of scores.

TESTS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}


def accepted_by(end: Fields, texts: list[str]) -> tuple[list[bool], bool, str]:
    """Which scores it accepts, whether it accepts every one that can occur, and that in words."""
    sign, threshold = end.choice("accepts", *TESTS), end.number("threshold")
    ceiling = end.probability("ceiling") if "ceiling" in end.left else INF
    scores, accepts = read_scores(texts), TESTS[sign]
    under = ceiling == INF or max(scores, default=MINUS_INF) <= ceiling
    require(under, "a score exceeds the ceiling", Rejected)
    within = [accepts(score, threshold) for score in scores]
    extreme, infinity = (ceiling, INF) if "<" in sign else (MINUS_INF, MINUS_INF)
    endless = accepts(extreme, threshold) or (threshold == extreme == infinity and all(within))
    words = f"score {sign} {end.given['threshold']} accepts {sum(within)} of {len(scores)}"
    if "ceiling" in end.given:
        words += f" ({end.words('ceiling')})"
    if endless and not accepts(infinity, threshold):
        words += ", and all others provided that no score can ever fall outside"
    return within, endless, words + origin(end)


def origin(part: Fields) -> str:
    if "arithmetic" not in part.left:
        return ""
    require(isinstance(name := part.take("arithmetic"), str), "arithmetic must be text", Rejected)
    return f" (said to be in {name[:100]!a})"


# The errors and cases of each threshold on labelled scores, by rows or by units.

Tally = tuple[Fraction, int]  # A candidate's total loss, and its number of cases.
Unit = tuple[list[Number], list[Number]]  # Its scores of the wrong class, and of the right one.


def picked(scores: Sequence[Number], sign: str, limits: Sequence[Number]) -> list[int]:
    """For each threshold, how many scores compare with it so."""
    ordered, lower = sorted(scores), bisect_left if sign in (">=", "<") else bisect_right
    below = [lower(ordered, limit) for limit in limits]
    return [len(ordered) - x for x in below] if ">" in sign else below


def row_tallies(rows: Unit, sign: str, limits: Sequence[Number], is_ratio: bool) -> list[Tally]:
    """An error is a row of the wrong class that is picked. A ratio is over all that are picked."""
    errors, others = (picked(own, sign, limits) for own in rows)
    pairs = zip(errors, others, strict=True)
    return [(Fraction(x), x + y if is_ratio else len(rows[0])) for x, y in pairs]


def unit_tallies(
    units: list[Unit], sign: str, limits: Sequence[Number], cover: str, alpha: Fraction | None
) -> list[Tally]:
    """`alpha` is given for a ratio, and is None for a rate over all of these units.

    Proof: risk-units.
    """
    first, last = (max, min) if ">" in sign else (min, max)

    def reached(rows: list[list[Number]]) -> list[int]:
        return picked([first(own) for own in rows if own], sign, limits)

    def shares(rows: list[list[Number]], sizes: list[int]) -> list[Fraction]:
        by_size = defaultdict[int, list[Number]](list)
        for own, size in zip(rows, sizes, strict=True):
            by_size[size or 1] += own
        spend(4 * len(by_size) * len(limits), 2 * len(by_size))
        found = [
            [Fraction(x, size) for x in picked(own, sign, limits)] for size, own in by_size.items()
        ]
        return [sum((own[j] for own in found), Fraction(0)) for j in range(len(limits))]

    wrong, every = [x for x, _ in units], [x + y for x, y in units]
    cases = [len(units)] * len(limits) if alpha is None else reached(every)
    errors: Sequence[Fraction | int]
    if cover == "all":
        errors = reached(wrong)
    elif alpha is None and cover == "any":
        empty = wrong.count([])
        errors = [empty + x for x in picked([last(own) for own in wrong if own], sign, limits)]
    elif alpha is None:
        errors = shares(wrong, list(map(len, wrong)))
    elif cover == "any":
        errors = [n - x for n, x in zip(cases, reached([y for _, y in units]), strict=True)]
    else:
        bad, taken = (shares(own, list(map(len, every))) for own in (wrong, every))
        errors = [x + alpha * (n - y) for x, y, n in zip(bad, taken, cases, strict=True)]
    return list(zip(map(Fraction, errors), cases, strict=True))


# A law whose neighbouring masses have simple ratios, from those ratios alone.

MAX_MASSES = 10**6

Ratio = Callable[[int], tuple[int, int]]  # The mass at x + 1 over the mass at x.


def masses(mode: int, ratio: Ratio, bits: int) -> tuple[int, list[int]]:
    """Lower bounds at `bits` bits on the masses from some first point on. What they lack of adding
    up to 1 bounds all their errors together.

    The ratios must fall, and the law must have under 2**52 points, or be Poisson with such a mean.

    Proof: checker-masses.
    """
    top, sides = 1 << bits + 96, []
    for step in (-1, 1):
        x, weights = mode, [top]
        while weights[-1]:
            require(len(weights) < MAX_MASSES, "a law is past the limit of 10^6 terms", PastLimit)
            above, below = ratio(min(x, x + step))[::step]
            weights.append(weights[-1] * above // below)
            x += step
            if len(weights) % 64 == 2:
                spend(48, bits + 96, bits + below.bit_length(), held=2 * len(weights) * bits)
        sides.append(weights[1:-1])
    weights = [*reversed(sides[0]), top, *sides[1]]
    total = sum(weights) + (len(weights) + 2 << 54)
    return mode - len(sides[0]), [(weight << bits) // total for weight in weights]


# Binomial tails. An integer x "at w bits" stands for x / 2**w, and a unit is 2**-w.

MAX_TRIALS = 10**15
MAX_EXACT_BITS, MAX_TERMS = 10**5, 10**7  # Of one comparison: see compare.
PRECISIONS = (32, 64, 128, 256, 512, 1024, 2048, 4096)
HALF = Fraction(1, 2)
TOO_CLOSE = "a tail is too close to its level to settle at this n; give the level fewer digits"

Tail = tuple[int, int, Fraction]  # F(j; n, p), with 0 <= j < n < 2**64 and 0 < p < 1.


def limit_trials(n: int) -> None:
    require(n <= MAX_TRIALS, "n is past the limit of 10^15 for a binomial tail", PastLimit)


@lru_cache(256)
def log_ratio(top: int, bottom: int, w: int) -> int:
    """ln(top / bottom) for a ratio from 1 to 2, within 3w units, by the series of atanh."""
    power = (top - bottom << w) // (top + bottom)
    square, total, odd = power * power >> w, 0, 1
    while power:
        total, power, odd = total + power // odd, power * square >> w, odd + 2
    return 2 * total


def log(x: int, w: int) -> int:
    """ln x, within 3w units for each bit of x."""
    k = x.bit_length() - 1
    spend(w // 32, w, 2 * w)
    return k * log_ratio(2, 1, w) + log_ratio(x, 1 << k, w)


@cache
def stirling_coefficients(w: int) -> list[tuple[int, int]]:
    """B(2i) / (2i (2i - 1)) as ratios, from the tangent numbers in Seidel's triangle."""
    spend(w * w // 128, w)
    row, ratios = [0, 1], []
    for i in range(1, w // 8 + 1):
        ratios.append((row[-1] * (-1) ** (i - 1) << w, (2 * i - 1) * 4**i * (4**i - 1)))
        for _ in range(2):
            row = [0, *accumulate(reversed(row))]
    return ratios


def stirling(x: int, w: int) -> int:
    """ln x! less a constant, for x >= w. The series is off by less than its first omitted term."""
    total, power = (2 * x + 1) * log(x, w) // 2 - (x << w), x
    for top, bottom in stirling_coefficients(w):
        term = top // (bottom * power)
        if abs(term) <= 1:
            break
        total, power = total + term, power * x * x
    return total


@cache
def stirling_constant(w: int) -> int:
    return log(math.factorial(w), w) - stirling(w, w)


def log_factorial(x: int, w: int) -> int:
    return log(math.factorial(x), w) if x < w else stirling(x, w) + stirling_constant(w)


@lru_cache(1)
def mass(j: int, n: int, a: int, b: int, bits: int, scale: int) -> tuple[int, int]:
    """Bounds at `scale` bits on P(Bin(n, a / b) = j).

    All the roundings together come to less than 2**100 units, and 2**112 are allowed for.

    Proof: checker-mass.
    """
    w = bits + 112
    exponent = log_factorial(n, w) - log_factorial(j, w) - log_factorial(n - j, w)
    exponent += j * log(a, w) + (n - j) * log(b - a, w) - n * log(b, w)
    halvings, rest = divmod(exponent, log_ratio(2, 1, w))
    total, term, i = 0, 1 << w, 1
    while term:
        total, term, i = total + term, (term * rest >> w) // i, i + 1
    slack, shift = total >> bits, w - halvings
    return (total - slack << scale) >> shift, ((total + slack << scale) >> shift) + 1


def depth(bits: int, variance: int, gap_squared: int) -> int:
    """How many moments give about this precision. A poor guess only widens an enclosure."""
    spread = bits * bits * variance
    return bits // 2 + min(spread // (8 * gap_squared + 1), int(spread ** (1 / 3)))


def enclose(tail: Tail, bits: int, scale: int) -> tuple[int, int]:
    """Bounds at `scale` bits on a tail.

    Let q = 1 - p, g = np - j, and M(r) = E[(j - X)(j - X - 1)...(j - X - r + 1); X <= j].
    Summing (x + 1) q P(X = x + 1) = (n - x) p P(X = x) against these products shows that the
    ratios R(r) = M(r) / M(r - 1), which lie from 0 to j + 1 - r, satisfy

        R(r) = q r (j + 1 - r) / (g + r (1 + q) + R(r + 1)),   F = (n - j) p P(X = j) / (g + R(1)).

    Proof: checker-tail.
    """
    j, n, p = tail
    a, b = p.as_integer_ratio()
    mirrored = 2 * (n * a - j * b) < b
    if mirrored:  # Take the other tail, so that g >= 1/2.
        j, a = n - 1 - j, b - a
    c, gap, w = b - a, n * a - j * b, bits + 32
    terms = min(j, depth(bits, j * c // b, gap * gap // (b * b)))
    affordable = terms * (1 + bits // 256) * (1 + (bits + b.bit_length()) // 256) <= MAX_TERMS
    require(affordable or bits == PRECISIONS[0], TOO_CLOSE, PastLimit)
    spend(terms // 3 + 1, w + b.bit_length(), 4 * w)
    low, high = 0, j - terms << w
    for r in range(terms, 0, -1):
        top, base = c * r * (j + 1 - r) << 2 * w, gap + r * (b + c) << w
        low, high = top // (base + b * high), top // (base + b * low) + 1
    least, most = mass(j, n, a, b, w, scale)
    top, base = (n - j) * a << w, gap << w
    low, high = top * least // (base + b * high), top * most // (base + b * low) + 1
    return ((1 << scale) - high, (1 << scale) - low) if mirrored else (low, high)


def exactly(tail: Tail) -> Fraction | None:
    """A tail's value, if symmetry gives it or its terms are short enough to add up."""
    j, n, p = tail
    a, b = p.as_integer_ratio()
    if p == HALF and 2 * j + 1 == n:
        return HALF
    if n * b.bit_length() > MAX_EXACT_BITS:
        return None
    spend(j + 1 + n // 16, n * b.bit_length(), 2 * b.bit_length())
    total, term = 0, (b - a) ** n
    for i in range(j + 1):
        total, term = total + term, term * ((n - i) * a) // ((i + 1) * (b - a))
    return Fraction(total, b**n)


def mark(level: Fraction, bits: int) -> tuple[int, int]:
    """A scale that resolves both the level and 1 - level, and the level rounded down at it."""
    a, b = level.as_integer_ratio()
    scale = bits + 96 + (b // min(a, b - a)).bit_length()
    spend(1, scale, b.bit_length())
    return scale, (a << scale) // b


def side(tails: Sequence[Tail], level: Fraction, bits: int) -> int:
    """-1 if the tails surely add up to less than the level, 1 if to more, 0 if this is open."""
    scale, floor = mark(level, bits)
    low, high = map(sum, zip(*(enclose(tail, bits, scale) for tail in tails), strict=True))
    return (low > floor) - (high < floor)


def compare(tails: Sequence[Tail], level: Fraction) -> int:
    """The sign of the sum of the tails less a level in (0, 1). Zero is an exact tie."""
    for bits in PRECISIONS:
        if sign := side(tails, level, bits):
            return sign
        values = [value for value in map(exactly, tails) if value is not None]
        if len(values) == len(tails):
            return (sum(values) > level) - (sum(values) < level)
    raise PastLimit(TOO_CLOSE)


# A threshold accepts enough of the weight, the test case's included.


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


# A binomial tail lies between two bounds.


def binomial_tail(claim: Fields) -> list[str]:
    n, k, p = claim.whole("n"), claim.whole("k"), claim.probability("p")
    lower, upper = claim.probability("lower"), claim.probability("upper")
    terms = claim.terms(iid=True)
    limit_trials(n)

    def sign(level: Fraction) -> int:
        """Of the tail less this level."""
        if not (1 <= k <= n and 0 < p < 1):
            value = 1 if k <= n * p else 0
            return (value > level) - (value < level)
        if level in (0, 1):  # The tail lies strictly between them.
            return 1 if level == 0 else -1
        return compare([(n - k, n, 1 - p)], level)

    given = claim.given
    tail = f"P(Bin({n}, {given['p']}) >= {k})"
    require(sign(lower) >= 0, f"{tail} is less than {given['lower']}")
    require(sign(upper) <= 0, f"{tail} is more than {given['upper']}")
    words = f"{tail} lies from {given['lower']} to {given['upper']}."
    if 1 <= k <= n:
        words += f" It bounds the chance that rank {k} of {n} scores covers less than {given['p']}."
    plain = (
        f"{PROVED}the chance of {k:,} or more successes in {n:,} trials, each with the chance "
        f"{given['p']}, is from {percent(lower)} to {percent(upper, up=True)}."
    )
    return [plain, words, terms]


KINDS["binomial_tail"] = binomial_tail


# The Hoeffding-Bentkus test of a mean of observations from 0 to 1.

Powers = list[tuple[int, Fraction]]  # A product of positive integers, each with its exponent.


def cancels(powers: Powers) -> bool:
    """Whether the product is 1. Once the bases are coprime, that needs every exponent to be 0."""
    powers = [(x, power) for x, power in powers if x > 1 and power]
    while powers:
        x, power = powers.pop()
        spend(1 + len(powers), x.bit_length(), x.bit_length())
        place = next((i for i, (y, _) in enumerate(powers) if math.gcd(x, y) > 1), None)
        if place is None:
            return False
        y, other = powers.pop(place)
        common = math.gcd(x, y)
        split = (x // common, power), (y // common, other), (common, power + other)
        powers += [(base, exponent) for base, exponent in split if base > 1 and exponent]
    return True


def product_side(powers: Powers, bits: int) -> int:
    """-1 if the product is surely below 1, 1 if above, 0 if this is open."""
    w = bits + 112
    logarithm = sum(power * log(x, w) for x, power in powers)
    error = 3 * w * sum(abs(power) * x.bit_length() for x, power in powers)
    return (logarithm > error) - (logarithm < -error)


def bentkus_side(j: int, n: int, alpha: Fraction, delta: Fraction, bits: int) -> int:
    """The same for e F(j; n, alpha) / delta. The series of e falls short by less than a term."""
    if j >= n:
        return 1
    terms = 16 + bits // 4
    low = Fraction(sum(math.perm(terms, i) for i in range(terms + 1)), math.factorial(terms))
    high, tail = low + Fraction(1, math.factorial(terms)), [(j, n, alpha)]
    return (side(tail, delta / low, bits) > 0) - (side(tail, delta / high, bits) < 0)


def mean_is_below(total: Fraction, n: int, alpha: Fraction, delta: Fraction) -> bool:
    """Whether the p-value of "the mean is alpha or more" is <= delta, for 0 <= total <= n.

    Proof: hoeffding-bentkus.
    """
    limit_trials(n)
    if total >= n * alpha:
        return False
    ratios = [(n * p / part, part) for p, part in ((alpha, total), (1 - alpha, n - total)) if part]
    powers: Powers = []  # Hoeffding's bound over delta.
    for ratio, power in (*ratios, (delta, Fraction(-1))):
        powers += [(ratio.numerator, power), (ratio.denominator, -power)]
    if cancels(powers):
        return True
    for bits in PRECISIONS:
        sides = product_side(powers, bits), bentkus_side(math.ceil(total), n, alpha, delta, bits)
        if min(sides):
            return min(sides) < 0
    raise PastLimit(TOO_CLOSE)


# Comparing many tails with one level, through those that are already settled.


def deviate(tail: Tail) -> tuple[float, float]:
    """Integer bounds at 128 bits on the z at which a normal law's upper tail equals this tail.

    Let u = j + 1, v = n - j, s^2 = uv / (u + v) and x = ((u + v) p - u) / s. If s >= 4 and
    |x| <= s / 2, then z is within (|x|^3 + 2.1) / s^2 of x - (v - u) (x^2 - 1) / (3 s (u + v)).
    With 3 for 2.1, the roundings are covered too. Otherwise the bounds are infinite.

    Proof: checker-deviate.
    """
    j, n, p = tail
    a, b = p.as_integer_ratio()
    spend(3, b.bit_length())
    u, v, total, one = j + 1, n - j, n + 1, 1 << 128
    gap, product = total * a - u * b, u * v
    if product < 16 * total or 2 * abs(gap) * total > b * product:
        return -math.inf, math.inf
    inverse = math.isqrt((total << 256) // product)
    x = gap * inverse // b
    square = x * x >> 128
    centre = x - ((v - u) * inverse * (square - one) >> 128) // (3 * total)
    radius = ((abs(x) * square >> 128) + 3 * one) * total // product
    return centre - radius, centre + radius


class KnownTails:
    """Compares sums of one tail, or sums of two, with a level, and learns from what `settle` finds.

    A larger deviate means a smaller tail. So a sum is under the level if its deviates are at least
    those of a sum that was under it, and over the level if they are at most those of one that was
    over. The lists are sorted, so a bisection compares the first deviates and leaves the last.

    Proof: checker-deviate.
    """

    def __init__(self, settle: Callable[[Sequence[Tail]], int]) -> None:
        self.settle = settle
        self.under: list[tuple[float, ...]] = []  # Upper bounds on deviates.
        self.over: list[tuple[float, ...]] = []  # Lower bounds on deviates.

    def recall(self, lows: tuple[float, ...], highs: tuple[float, ...]) -> int:
        """-1 or 1 if a known tail shows a sum with these deviates under or over the level, or 0."""
        place = bisect(self.under, lows)
        if place and self.under[place - 1][-1] <= lows[-1]:
            return -1
        place = bisect(self.over, highs)
        return place < len(self.over) and self.over[place][-1] >= highs[-1]

    def side(self, tails: Sequence[Tail]) -> int:
        """The sign of the sum less the level, or else whatever `settle` answers."""
        lows, highs = zip(*map(deviate, tails), strict=True)
        if sign := self.recall(lows, highs):
            return sign
        if sign := self.settle(tails):
            known, bounds = (self.under, highs) if sign < 0 else (self.over, lows)
            if not self.recall(bounds, bounds):
                insort(known, bounds)
        return sign


# How many of m new scores fall under the k-th of n: a hypergeometric law.

MAX_EXACT_TERMS, MAX_COUNT_TERMS = 3200, 10**6

Calibration = tuple[int, int]  # n and k.


def next_count(h: int, n: int, m: int, draws: int) -> tuple[int, int]:
    """P(H = h + 1) / P(H = h), where H of the draws from n + m things are among the n."""
    return (n - h) * (draws - h), (h + 1) * (m - draws + h + 1)


def enclose_count(x: int, m: int, n: int, k: int, bits: int, scale: int) -> tuple[int, int]:
    """Bounds at `scale` bits on the chance that rank k of n covers at most x < m of m, for k <= n.

    That is the chance of k or more calibration scores among the lowest k + x of all. Of that tail
    and the other, the one without the mode is added up, to about `bits` bits.

    Proof: checker-count.
    """
    draws, w = k + x, bits + 64
    mirrored = k <= (draws + 1) * (n + 1) // (n + m + 2)
    if mirrored:
        n, m, k = m, n, x + 1
    low = high = 1 << w
    lows = highs = 0
    for h in range(k, k + MAX_COUNT_TERMS // (1 + bits // 256)):
        if (h - k) % 64 == 0:
            spend(64, w, 128)
        lows, highs, (top, bottom) = lows + low, highs + high, next_count(h, n, m, draws)
        low, high = low * top // bottom, high * top // bottom + 1
        if high * bottom <= (bottom - top) * (highs >> bits):
            break
    else:
        raise PastLimit("a law is past the limit of 10^6 terms")
    own, others, both = (
        mass(j, size, draws, n + m, max(bits, 32) + 32, scale + 128)
        for j, size in ((k, n), (draws - k, m), (draws, n + m))
    )
    low = lows * own[0] * others[0] // both[1] >> w + 128
    high = ((highs + (highs >> bits)) * own[1] * others[1] // both[0] >> w + 128) + 1
    return ((1 << scale) - high, (1 << scale) - low) if mirrored else (low, high)


def count_exactly(x: int, m: int, n: int, k: int) -> Fraction | None:
    """That chance, if the law has few enough points."""
    support = range(max(k + x - m, 0), min(n, k + x) + 1)
    if len(support) > MAX_EXACT_TERMS:
        return None
    spend(4 * len(support), 2 * len(support) * (n + m).bit_length(), 128)
    ratios = [next_count(h, n, m, k + x) for h in support]
    weight, tail, total = math.prod(bottom for _, bottom in ratios), 0, 0
    for h, (top, bottom) in zip(support, ratios, strict=True):
        tail, total, weight = tail + weight * (h >= k), total + weight, weight * top // bottom
    return Fraction(tail, total)


def count_is_rare(x: int, m: int, law: Calibration, level: Fraction, *factors: Tail) -> bool:
    """Whether the chance of at most x of m, times these binomial tails, is <= level."""
    n, k = law
    if k > n or x >= m:
        return x < m
    limit_trials(max(n, m))
    for bits in (4, *PRECISIONS):
        scale, floor = mark(level, bits)
        low, high = enclose_count(x, m, n, k, bits, scale)
        for least, most in (enclose(tail, max(bits, 32), scale) for tail in factors):
            low, high = low * least >> scale, (high * most >> scale) + 1
        if high < floor or low > floor:
            return high < floor
        if bits == PRECISIONS[0]:
            values = [count_exactly(x, m, n, k), *map(exactly, factors)]
            if len(known := [value for value in values if value is not None]) == len(values):
                return math.prod(known) <= level
    raise PastLimit(TOO_CLOSE)


def falls_short(j: int, m: int, n: int, k: int, level: Fraction) -> bool:
    """Whether fewer than j of them do with a chance above the level, for 1 <= k <= n.

    Proof: joint-count.
    """
    return j > 0 and not count_is_rare(j - 1, m, (n, k), level)


# Which ranks suffice.


class Rule:
    """Whether rank k of n suffices: k / (n + 1) >= 1 - alpha, or F(n - k; n, alpha) <= delta.

    Proofs: split-coverage, pac-bound.
    """

    def __init__(self, alpha: Fraction, delta: Fraction | None, words: str = "") -> None:
        self.alpha, self.delta, self.words = alpha, delta, words
        self.a, self.b = alpha.as_integer_ratio()
        self.level = delta or HALF  # Without a delta, no tail is compared with it.
        self.symmetric = alpha == delta == HALF

    @classmethod
    def read(cls, claim: Fields) -> Self:
        alpha, delta = claim.level("alpha"), claim.level("delta") if "delta" in claim.left else None
        return cls(alpha, delta, claim.words("alpha", "delta"))

    def limit(self, n: int) -> None:
        if self.delta is not None:
            limit_trials(n)

    def suffices(self, n: int, k: int) -> bool:
        if self.delta is None:
            return k * self.b >= (n + 1) * (self.b - self.a)
        if not 1 <= k <= n:
            return k > n
        if self.symmetric:  # The tail is 1/2 at 2k = n + 1.
            return 2 * k > n
        return self.sign(n - k, n) <= 0

    def sign(self, j: int, n: int) -> int:
        """Of F(j; n, alpha) less delta."""
        return compare([(j, n, self.alpha)], self.level)

    def least_rank(self, first: int, last: int, spare: int) -> None:
        """At every n from first to last, the least sufficient rank is n - spare."""
        if spare < -1 or not self.suffices(first, first - spare):
            fault = "is past n + 1" if spare < -1 else "is not sufficient"
            raise FalseClaim(f"rank {first - spare} of n = {first} {fault} at {self.words}")
        if self.suffices(last, last - spare - 1):
            raise FalseClaim(f"rank {last - spare} of n = {last} is not minimal at {self.words}")

    def least_size(self, order: int, n: int) -> None:
        """n is the least size at which rank n + 1 - order suffices."""
        if self.suffices(n - 1, n - order):
            raise FalseClaim(f"n = {n} is not minimal for order {order} at {self.words}")
        if not self.suffices(n, n + 1 - order):
            raise FalseClaim(f"n = {n} is not sufficient for order {order} at {self.words}")


def promise(rule: Rule) -> str:
    share = "on average over" if rule.delta is None else "for all but a share delta of"
    return f"covers at least 1 - alpha {share} calibration sets ({rule.words})"


# Whether new scores lie further from the calibration's than chance explains.

LOG_BITS, LOG_ERROR = 256, 1 << 128  # As in `mass`, all roundings come to under 2**100 units.
UNSETTLED = "the test is too close to its significance to settle at these sizes"

Gate = tuple[int, int, int]  # Of the first k scores, from `least` to `most` are the few's.


def shift_gates(ends: list[int], few: int, total: int, over: int, under: int) -> list[Gate]:
    """What keeps i total - k few strictly between -under and over, less what others imply."""
    least = [max((k * few - under) // total + 1, 0) for k in ends]
    most = [min(-(-(k * few + over) // total) - 1, few) for k in ends]
    rows = zip(ends, least, most, [0, *least], [*most[1:], few + 1], strict=False)
    return [(k, low, high) for k, low, high, before, after in rows if low > before or high < after]


def clear_chance(gates: list[Gate], few: int, total: int, bits: int) -> tuple[int, int]:
    """Bounds at `bits` bits on the chance that coins of bias few / total pass every gate.

    The masses are the fields of one long integer. Each is rounded down, and the losses add up.

    Proofs: shift-law, checker-masses.
    """
    size = bits // 4 + 1
    width, field = 8 * size, ((1 << bits + 1) - 1).to_bytes(size, "little")

    @cache
    def kernel(length: int) -> tuple[int, int, int]:
        mode = (length + 1) * few // total
        first, lows = masses(mode, lambda x: ((length - x) * few, (x + 1) * (total - few)), bits)
        kept = [place for place, low in enumerate(lows) if low]
        packed = b"".join(x.to_bytes(size, "little") for x in lows[kept[0] :])
        return first + kept[0], int.from_bytes(packed, "little"), (1 << bits) - sum(lows)

    mask = int.from_bytes(field * (few + 1), "little")
    state, start, done, error = 1 << bits, 0, 0, 0
    for k, least, most in gates:
        first, packed, lost = kernel(k - done)
        cost = min(packed.bit_length(), 64 * math.isqrt(packed.bit_length()))
        spend(1, state.bit_length(), cost)
        state, start, done = state * packed >> bits & mask, start + first, k
        error += lost + few + 1
        if state.bit_length() > (kept := max(most + 1 - start, 0) * width):
            state &= (1 << kept) - 1
        dropped = max(least - start, ((state & -state).bit_length() - 1) // width, 0)
        state, start = state >> dropped * width, start + dropped
    low = state >> (few - start) * width if start <= few else 0
    return low, low + error


def clear_paths(gates: list[Gate], few: int, total: int) -> int:
    """How many labellings pass every gate, by Pascal's rule."""
    spend(total * few // 8, few * total.bit_length())
    ways, done = [1] + [0] * few, 0
    for k, least, most in gates:
        for _ in range(k - done):
            ways = [x + y for x, y in zip(ways, [0, *ways], strict=False)]
        ways, done = [x if least <= i <= most else 0 for i, x in enumerate(ways)], k
    return ways[few]


def crossing_is_rare(gates: list[Gate], few: int, total: int, level: Fraction) -> bool:
    """Given that `few` of the coins fall heads, every labelling is as likely as any other."""
    bits = 80 + math.ceil(1 / level).bit_length()
    low, high = clear_chance(gates, few, total, bits)
    least, most = mass(few, total, few, total, bits, bits)
    if low >= (1 - level) * most or high < (1 - level) * least:
        return low >= (1 - level) * most
    return clear_paths(gates, few, total) >= (1 - level) * math.comb(total, few)


def bound_side(few: int, many: int, gap: int, level: Fraction) -> int:
    """-1 if the bound on one side is surely under the level, 1 if over. Proof: shift-bound."""
    d, w = max((2 * gap + few - many) // (few + many), 0), LOG_BITS
    excess = log_factorial(many, w) - log_factorial(many - d, w) - d * log(many, w)
    excess += log_factorial(few, w) - log_factorial(few + d, w) + d * log(few, w)
    excess += log(level.denominator, w) - log(level.numerator, w)
    return (excess > LOG_ERROR) - (excess < -LOG_ERROR)


def exceeds_bands(excess: Fraction, n: int, m: int, level: Fraction) -> bool:
    """Whether it is over the two bands that each fail with chance level / 2. Proof: shift-bands."""
    w = LOG_BITS
    odds = log(2 * level.denominator, w) - log(level.numerator, w)
    apart = excess * 2**w - sum(math.isqrt((odds << w) // (2 * size)) for size in (n, m))
    require(abs(apart) > LOG_ERROR, UNSETTLED, PastLimit)
    return bool(apart > 0)


def shift(claim: Fields) -> list[str]:
    """Proof: shift-law."""
    significance, sides = claim.level("significance"), int(claim.choice("sides", "1", "2"))
    test, level = claim.choice("test", "count", "bound", "bands"), significance / sides
    tolerance = claim.level("tolerance") if test == "bands" else Fraction(0)
    stated = claim.whole("n"), claim.whole("m"), claim.probability("statistic")
    verdict = claim.choice("verdict", "valid", "invalid")
    rule = claim.choice("accept_rule", "score <= threshold", "score >= threshold")
    assumption = claim.choice("assumption", "i.i.d." if tolerance else "exchangeable")
    bound(claim)
    samples, texts = attached(claim, "sample", "score")
    claim.finish()
    require(set(samples) == {"calibration", "new"}, "the data needs just two samples", Rejected)
    ours, theirs = (sorted_scores(texts, samples, name) for name in ("calibration", "new"))
    n, m, total, pooled = len(ours), len(theirs), len(texts), ours + theirs
    order = sorted(range(total), key=pooled.__getitem__, reverse=">" in rule)
    ends = [k for k, (a, b) in enumerate(pairwise(order), 1) if pooled[a] != pooled[b]] + [total]
    counts = [0, *accumulate(row < n for row in order)]  # Of ours, among the first k.
    gaps = [counts[k] * total - k * n for k in ends]
    gap = max(map(abs, gaps)) if sides == 2 else max(gaps)
    statistic, (few, many) = Fraction(gap, n * m), sorted((n, m))
    require(stated == (n, m, statistic), f"n = {n} and m = {m} give the statistic {statistic}")
    if test == "bands":
        shifted = exceeds_bands(statistic - tolerance, n, m, level)
        could_fail = exceeds_bands(1 - tolerance, n, m, level)
    else:
        sign = bound_side(few, many, gap, level)
        require(sign != 0 or test == "count", UNSETTLED, PastLimit)
        shifted = sign < 0
        if test == "count" and gap and not shifted:
            never = n * m + 1
            over, under = (gap, gap) if sides == 2 else (gap, never) if few == n else (never, gap)
            gates = shift_gates(ends, few, total, over, under)
            shifted = crossing_is_rare(gates, few, total, significance)
        could_fail = math.comb(total, min(few, math.ceil(1 / level).bit_length())) * level >= 1
    require(could_fail, "samples of these sizes can show no shift")
    require(shifted == (verdict == "invalid"), f"the test does not give the verdict {verdict}")
    how = {
        "count": "the count of all labellings",
        "bound": "a bound on the count of all labellings, which under ties may be far above it",
        "bands": f"a band on each sample, with {claim.words('tolerance')}",
    }
    change = "fall" if sides == 1 else "change, either way,"
    shown = "show a shift" if shifted else "show no sign of a shift"
    beyond = f" of more than {percent(tolerance)}" if tolerance else ""
    return [
        f"{PROVED}{m:,} new scores {shown}{beyond} from the {n:,} of the calibration, at the "
        f"{percent(significance)} significance level.",
        f"{FOUND}the largest {change} in coverage, at any threshold, is {float(statistic):.1%}.",
        f"{UNPROVED}that there is no shift, since a test may miss one, or that the test was chosen "
        "before the scores were seen.",
        f"From n = {n} calibration scores to m = {m} new ones, the largest {change} of the share "
        f"with {rule} is {claim.given['statistic']}, or about {float(statistic):.4g}.",
        f"At {claim.words('significance')}, by {how[test]}, the scores are "
        + ("shifted." if shifted else "consistent. That does not show that there is no shift."),
        f"Assumes {assumption} scores, and a test that was chosen before they were seen.",
    ]


KINDS["shift"] = shift


# Which candidates are certified to keep a risk at or under alpha.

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


# The sizes at which coverage first, and from then on always, stays in a window.

MAX_SHARPNESS = 10**4  # Of a plan: min(alpha, 1 - alpha) over a side's width.


class Plan:
    """Whether the marginal rank's miscoverage leaves its window with chance at most delta.

    That miscoverage follows Beta(u, v), with u = floor((n + 1) alpha) and v = n + 1 - u. It moves
    up with u and down with v, and both grow with n, so corners bound a whole block of sizes.

    Proofs: beta-law, checker-plan.
    """

    def __init__(self, alpha: Fraction, delta: Fraction, edges: list[Fraction]) -> None:
        self.alpha, self.delta = alpha, delta
        edges = [edge for edge in edges if 0 < edge < 1]
        self.over = [edge for edge in edges if edge > alpha]
        self.under = [1 - edge for edge in edges if edge < alpha]
        self.known = KnownTails(lambda tails: side(tails, delta, PRECISIONS[0]))
        self.smallest = self.horizon = math.ceil(1 / alpha) - 1
        nats = Fraction(7, 10) * math.ceil(2 / delta).bit_length()  # More than ln(2 / delta).
        for edge in edges:  # From the horizon on, Bernstein puts each side under delta / 2.
            width = abs(edge - alpha)
            wide = width * MAX_SHARPNESS >= min(alpha, 1 - alpha)
            require(wide, "a width under min(alpha, 1 - alpha) / 10^4 is past the limit", PastLimit)
            margin = width * 15 / 16
            bernstein = 2 * nats * (edge * (1 - edge) + margin / 3) / margin**2
            self.horizon = max(self.horizon, math.ceil(16 / width), math.ceil(bernstein))
        small = not edges or self.horizon <= 2 * MAX_TRIALS
        require(small, "the plan involves sizes past the limit of 2 * 10^15", PastLimit)

    def tails(self, n: int, m: int) -> list[Tail]:
        """They add up to a bound on the chance of leaving the window at every size from n to m:
        an upper bound if n <= m, and a lower bound if n >= m."""
        a, b = self.alpha.as_integer_ratio()
        u_n, u_m = (n + 1) * a // b, (m + 1) * a // b
        over = [(u_m - 1, u_m + n - u_n, p) for p in self.over]
        return over + [(m - u_m, u_n + m - u_m, p) for p in self.under]

    def expect(self, met: bool, first: int, last: int) -> None:
        """The plan is met, or is not, at every size from first to last."""
        if first <= last and first < self.smallest:
            require(not met, f"no finite rank exists at n = {first}")
        if first <= last and last >= self.horizon:
            require(met, f"the plan is met at n = {last}")
        n, last, stride = max(first, self.smallest), min(last, self.horizon - 1), 1
        while n <= last:
            m = min(n + stride - 1, last)
            corner, wanted = (self.tails(n, m), -1) if met else (self.tails(m, n), 1)
            sign = self.known.side(corner)
            if n == m:
                found = (sign or compare(corner, self.delta)) <= 0
                require(found == met, f"the plan is {'met' if found else 'not met'} at n = {n}")
            elif sign != wanted:
                stride = (m + 1 - n) * 2 // 3
                continue
            n, stride = m + 1, stride + stride // 16 + 1


def plan_size(claim: Fields) -> list[str]:
    alpha, delta = claim.level("alpha"), claim.level("delta")
    edges = [alpha + claim.probability("below")]
    if "above" in claim.left:
        edges.append(alpha - claim.probability("above"))
    require(alpha not in edges, "below and above must be more than 0", Rejected)
    first, stable, plan = claim.whole("first"), claim.whole("stable"), Plan(alpha, delta, edges)
    terms = claim.terms(iid=True)
    plan.expect(True, first, first)
    plan.expect(False, stable - 1, stable - 1)
    plan.expect(True, stable, max(stable, plan.horizon))
    plan.expect(False, 0, first - 1)
    levels = claim.words("alpha", "delta", "below", "above")
    top = " and at most 1 - alpha + above" if edges[1:] else ""
    band = f"at least {percent(max(1 - edges[0], Fraction(0)))}"
    if edges[1:]:
        band += (
            f" and, if no scores tie, at most {percent(1 - max(edges[1], Fraction(0)), up=True)}"
        )
    return [
        f"{PROVED}with {stable:,} calibration cases or more, a threshold set for "
        f"{percent(1 - alpha)} covers {band} of new cases, with {percent(1 - delta)} confidence"
        f"{provided(iid=True)}.",
        f"The plan is first met at n = {first}, and n = {stable} is the least size from which it "
        f"always is: the marginal rank is finite and covers at least 1 - alpha - below{top} for "
        f"all but a share delta of calibration sets ({levels}), if scores have no ties.",
        f"{terms} Ties can only raise the coverage.",
    ]


KINDS["plan_size"] = plan_size


# The tests of a log, which share a significance.


def floor_of(law: Calibration, chance: Fraction) -> Fraction:
    """The greatest v with P(Bin(n, v) >= k) <= chance, to two more places than n has digits."""
    n, k = law
    quick = n <= 10**9 or 4 * chance <= 1
    require(quick, "n is past the limit of 10^9 for a share above one half", PastLimit)
    low, high = 0, (scale := 10 ** (len(str(n)) + 2))
    while high - low > 1:
        middle = (low + high) // 2
        holds = compare([(n - k, n, 1 - Fraction(middle, scale))], chance) <= 0
        low, high = (middle, high) if holds else (low, middle)
    return Fraction(low, scale)


def calibration_of(test: Fields, spare: int) -> Calibration | None:
    """A rank may pass n by `spare`."""
    if "n" not in test.left:
        return None
    n, k = test.whole("n"), test.whole("rank")
    require(1 <= k <= n + spare, f"rank must lie from 1 to {n + spare}", Rejected)
    require(n <= 10**15, "n is past the limit of 10^15", PastLimit)
    return n, k


Judge = Callable[[], tuple[bool, str, str]]  # Whether a test passes, in exact and in plain words.


def shared_tests(
    claim: Fields, read: Callable[[Fields, Fraction], Judge], most_parts: Callable[[int], int]
) -> list[str]:
    """Read all the tests of a log, and then establish each.

    No test may pass for want of significance. The whole log's has half of it or more, and among
    T tests a group's has at least one part in `most_parts(T)`.
    """
    significance, verdict = claim.level("significance"), claim.choice("verdict", "valid", "invalid")
    tests = [Fields(item, "a test") for item in claim.items("tests")]
    require(bool(tests), "tests must not be empty", Rejected)
    judges, names, spent, starved = [], [], Fraction(0), False
    for test in tests:
        named = "name" in test.left
        name = test.take("name") if named else ""
        require(isinstance(name, str), "a name must be text", Rejected)
        spent += (share := test.level("share"))
        names.append(f"Group {quote(name)}" if named else "The log")
        starved |= share * (most_parts(len(tests)) if named else 2) < significance
        judges.append(read(test, share))
        test.finish()
    claim.terms(iid=any("n" not in x.given or "units" in x.given for x in tests))
    require(spent <= significance, "the tests' shares add up to more than the significance")
    require(verdict == "invalid" or not starved, "a test has too little of the significance")
    passes, words, plain = zip(*(judge() for judge in judges), strict=True)
    require(all(passes) == (verdict == "valid"), f"the tests do not give the verdict {verdict}")
    rows = list(zip(names, tests, passes, words, plain, strict=True))
    found = [f"{name}: {text}" for name, _, passed, _, text in rows if passed == all(passes)]
    outcome = "passes every test of its coverage" if all(passes) else "fails one of its tests"
    return [
        f"{PROVED}the log {outcome}, at the {percent(significance)} significance level.",
        f"{FOUND}{first_few(found)}.",
        f"{UNPROVED}that the target is met, since a test may miss a shortfall; that the counts are "
        "the log's; or that the tests were chosen before it was seen.",
        *(f"{name} ({test.words('share')}): {text}." for name, test, _, text, _ in rows),
        f"The tests share {claim.words('significance')}. Accept rule: {ACCEPT_RULE}.",
        "A test of a calibration by its count assumes exchangeable calibration and new scores. A "
        "test of a target assumes i.i.d. cases, and any test by units assumes i.i.d. units.",
        "Not checked: that the counts and ranks are those of the log and its calibration, or that "
        "the tests were chosen before it was seen.",
    ]


# The fewest rows that give every class enough scores.

MAX_CLASSES, MAX_NEEDED, MAX_EXACT_STEPS = 1000, 10**5, 10**6

Counts = tuple[int, list[int], int]  # A first count, lower bounds on masses, and their whole error.


def poisson(mean: Fraction, bits: int) -> Counts:
    a, b = mean.as_integer_ratio()
    start, lows = masses(a // b, lambda x: (a, b * (x + 1)), bits) if a else (0, [1 << bits])
    return start, lows, (1 << bits) - sum(lows)


def convolved(left: Counts, right: Counts, bits: int) -> Counts:
    """By one product of long integers, with a field for each mass."""
    width, size = bits // 4 + 1, len(left[1]) + len(right[1])
    shorter = 8 * width * min(len(left[1]), len(right[1]))  # Karatsuba's product is quicker.
    spend(size, 8 * width, 64 * math.isqrt(shorter), held=32 * width * size)
    x, y = (b"".join(x.to_bytes(width, "little") for x in own[1]) for own in (left, right))
    joined = (int.from_bytes(x, "little") * int.from_bytes(y, "little")).to_bytes(
        width * size, "little"
    )
    lows = [
        int.from_bytes(joined[i * width : (i + 1) * width], "little") >> bits for i in range(size)
    ]
    kept = [i for i, low in enumerate(lows) if low] or [0]
    return left[0] + right[0] + kept[0], lows[kept[0] : kept[-1] + 1], left[2] + right[2] + size


def filled_exactly(least: int, n: int, shares: list[Fraction]) -> Fraction:
    unit = math.lcm(*(share.denominator for share in shares))
    steps = len(shares) * n * n * (1 + n * unit.bit_length() // 4096)
    require(steps <= MAX_EXACT_STEPS, TOO_CLOSE, PastLimit)
    spend(len(shares) * n * n, n * unit.bit_length() // 4, n * unit.bit_length() // 4)
    ways = [1] + [0] * n
    for share in shares:
        powers = [int(share * unit) ** j for j in range(n + 1)]
        ways = [
            sum(math.comb(t, j) * powers[j] * ways[t - j] for j in range(least, t + 1))
            for t in range(n + 1)
        ]
    return Fraction(ways[n], unit**n)


def are_enough(least: int, n: int, shares: list[Fraction], beta: Fraction) -> list[bool]:
    """Whether n - 1 rows, and whether n rows, fill every class with chance 1 - beta.

    Poisson counts with means n p, given their total, are multinomial.

    Proofs: class-budget, checker-masses.
    """
    bits = mark(beta, 0)[0]
    require(bits <= 256, "beta is past the limit of 2^-160 from 0 and 1", PastLimit)
    means = sorted(n * share for share in shares)
    # Any other class falls short with chance under one unit, by Bernstein's inequality.
    tight = tuple(x for x in means if x < least or 5 * (x - least) ** 2 < 7 * bits * x)

    @cache
    def filled(own: tuple[Fraction, ...]) -> Counts:
        if len(own) > 1:
            return convolved(filled(own[: len(own) // 2]), filled(own[len(own) // 2 :]), bits)
        start, lows, error = poisson(sum(own, Fraction(0)), bits)
        cut = max(least - start, 0) * len(own)
        return start + cut, lows[cut:], error

    (a, left, e), (b, right, f) = filled(tight), poisson(n - sum(tight, Fraction(0)), bits)
    (c, totals, g), answers = poisson(Fraction(n), bits), []
    for size in (n - 1, n):
        pairs = ((x, size - a - b - i) for i, x in enumerate(left))
        joint = sum(x * right[j] for x, j in pairs if 0 <= j < len(right)) >> bits
        error, whole = e + f + len(shares) + 1, totals[size - c]
        if joint - error >= (1 - beta) * (whole + g) or joint + error < (1 - beta) * whole:
            answers.append(joint >= (1 - beta) * whole)
        else:
            answers.append(filled_exactly(least, size, shares) >= 1 - beta)
    return answers


def class_budget(claim: Fields) -> list[str]:
    rule, order, least = Rule.read(claim), claim.whole("order"), claim.whole("per_class")
    shares = [amount(x, "a share") for x in claim.items("shares")]
    beta, n, terms = claim.level("beta"), claim.whole("n"), claim.terms(iid=True)
    few = len(shares) <= MAX_CLASSES and len(shares) * least <= MAX_NEEDED
    require(few, "the classes are past the limit of 1,000, or of 10^5 scores in all", PastLimit)
    usable = order >= 1 and all(shares) and sum(shares) == 1
    require(usable, "order must be 1 or more, and the shares positive with the sum 1", Rejected)
    limit_trials(n)
    rule.least_size(order, least)
    require(n >= least * len(shares), f"{n} rows are too few to go round")
    fewer, enough = are_enough(least, n, shares, beta)
    require(enough, f"n = {n} rows are not enough")
    require(not fewer, f"n = {n} rows are not the fewest")
    return [
        f"{PROVED}{n:,} cases are the fewest that give every class {least:,} or more, with a "
        f"chance of at least {percent(1 - beta)}. With so many, a class's threshold can cover "
        f"{promising(rule.alpha, rule.delta)}.",
        f"{UNPROVED}{ASSUMED['i.i.d.']}, or that the shares of its classes are "
        f"{first_few(list(map(percent, shares)))}.",
        f"Among n = {n} rows, and no fewer, each of {len(shares)} classes has {least} scores or "
        f"more with chance at least 1 - beta ({claim.words('beta')}). That is the least number at "
        f"which a class's score of order {order} {promise(rule)}.",
        f"The classes' shares are {', '.join(claim.given['shares'])}.",
        terms,
    ]


KINDS["class_budget"] = class_budget


# Lower, upper and two-sided limits, for a share of all new scores or for j of the next m.

BETWEEN = "lower <= score <= upper"


class JointRule(Rule):
    """Whether rank k of n covers j of m new scores with chance 1 - alpha. Proof: joint-count."""

    def __init__(self, alpha: Fraction, words: str, j: int, m: int) -> None:
        super().__init__(alpha, None, words)
        self.j, self.m = j, m

    def suffices(self, n: int, k: int) -> bool:
        return not falls_short(self.j, self.m, n, k, self.alpha) if 1 <= k <= n else k > n


def limits_rule(claim: Fields) -> tuple[Rule, str, str]:
    """With its promise, exactly and plainly."""
    if "m" not in claim.left:
        rule = Rule.read(claim)
        return rule, promise(rule), promising(rule.alpha, rule.delta)
    j, m, words = claim.whole("at_least"), claim.whole("m"), claim.words("alpha")
    require(1 <= j <= m, "at_least must lie from 1 to m", Rejected)
    covers = f"covers at least {j} of {m} new scores with chance at least 1 - alpha ({words})"
    joint = JointRule(claim.level("alpha"), words, j, m)
    chance = f"with a chance of at least {percent(1 - joint.alpha)}"
    return joint, covers, f"at least {j:,} of the next {m:,} cases, {chance}{provided(iid=False)}"


def limits(claim: Fields) -> list[str]:
    """Ranks r and s cover as the single rank s - r does. Proof: two-sided."""
    n, lower, upper = claim.whole("n"), claim.whole("lower"), claim.whole("upper")
    rule, covers, goal = limits_rule(claim)
    terms = claim.terms(iid=rule.delta is not None, rule=BETWEEN)
    rule.limit(n)
    require(lower < upper <= n + 1, f"{lower} and {upper} are no rising ranks from 0 to n + 1")
    rule.least_rank(n, n, n - (upper - lower))
    ends = f"rank {lower}" if lower else "-inf", f"rank {upper}" if upper <= n else "+inf"
    interval = f"The interval from {ends[0]} to {ends[1]} of n = {n} scores"
    fixed = "The ranks must be fixed before the scores are seen."
    return [
        f"{PROVED}the interval from {ends[0]} to {ends[1]} of {n:,} sorted scores covers {goal}.",
        unchecked(claim.given["assumption"], "the ranks"),
        f"{interval} {covers}, and none between closer ranks does. {fixed}",
        terms,
    ]


def limits_size(claim: Fields) -> list[str]:
    n, lower, upper = claim.whole("n"), claim.whole("lower_order"), claim.whole("upper_order")
    rule, covers, goal = limits_rule(claim)
    terms = claim.terms(iid=rule.delta is not None, rule=BETWEEN)
    require(lower + upper >= 1, "lower_order and upper_order must not both be 0", Rejected)
    rule.limit(n)
    rule.least_size(lower + upper, n)
    start = f"the score of order {lower} from the smallest" if lower else "-inf"
    end = f"the score of order {upper} from the largest" if upper else "+inf"
    interval = f"Among n = {n} scores the interval from {start} to {end}"
    return [
        f"{PROVED}{n:,} calibration cases are the fewest at which the interval from {start} to "
        f"{end} covers {goal}.",
        f"{interval} {covers}, and among fewer it does not.",
        terms,
    ]


def quantile_ranks(claim: Fields) -> list[str]:
    """Each end is a one-sided limit at delta / 2. Proof: quantile-ranks."""
    n, lower, upper = claim.whole("n"), claim.whole("lower"), claim.whole("upper")
    share, half = claim.level("quantile"), claim.level("delta") / 2
    terms, words = claim.terms(iid=True, rule=BETWEEN), claim.words("quantile", "delta")
    for alpha, spare, end in ((share, lower - 1, "lower"), (1 - share, n - upper, "upper")):
        rule = Rule(alpha, half, f"the {end} end, counted from the other ({words})")
        rule.limit(n)
        rule.least_rank(n, n, spare)
    ends = f"rank {lower}" if lower else "-inf", f"rank {upper}" if upper <= n else "+inf"
    return [
        f"{PROVED}with {percent(1 - 2 * half)} confidence, the {claim.given['quantile']} quantile "
        f"lies between {ends[0]} and {ends[1]} of {n:,} sorted values{provided(iid=True)}.",
        f"The quantile lies under rank {lower} of n = {n} scores with chance at most delta / 2, "
        f"and over rank {upper} likewise ({words}); neither holds of a rank further in. Rank 0 is "
        "-inf and rank n + 1 is +inf.",
        terms,
    ]


KINDS["limits"] = limits
KINDS["limits_size"] = limits_size
KINDS["quantile_ranks"] = quantile_ranks


# A size is the least that suffices.


def min_size(claim: Fields) -> list[str]:
    rule, order, n = Rule.read(claim), claim.whole("order"), claim.whole("n")
    terms = claim.terms(iid=rule.delta is not None)
    require(order >= 1, "order must be 1 or more", Rejected)
    rule.limit(n)
    rule.least_size(order, n)
    score = f"the score of order {order}, counted from the largest,"
    return [
        f"{PROVED}{n:,} calibration cases are the fewest at which score number {order:,}, counted "
        f"from the largest, covers {promising(rule.alpha, rule.delta)}.",
        f"Among n = {n} scores {score} {promise(rule)}, and among fewer it does not.",
        terms,
    ]


KINDS["min_size"] = min_size


# An audit in parts, each with its own rows and its own share of alpha.

Count = Callable[[Fields, Columns], tuple[int, int, str]]
"""From a part and its data: n, the rank that it reaches, and what was counted, in words."""


def audit_parts(claim: Fields, columns: list[str], count: Count) -> list[str]:
    """The parts of one family hold together, and all parts share delta equally.

    Proofs: shared-levels, split-coverage, pac-bound.
    """
    rule, parts = Rule.read(claim), [Fields(x, "a group") for x in claim.items("groups")]
    require(bool(parts), "an audit in parts needs a group", Rejected)
    bound(claim)
    data = by_place(len(parts), "a group", *attached(claim, "group", *columns))
    words, due, spent = [], [], dict[int, Fraction]()
    found: dict[str, list[str]] = {"valid": [], "invalid": []}
    for part, own in zip(parts, data, strict=True):
        require(isinstance(name := part.take("name"), str), "a name must be text", Rejected)
        family, alpha = part.whole("family"), part.level("alpha")
        spent[family] = spent.get(family, 0) + alpha
        stated = part.whole("n"), part.whole("required_rank")
        verdict, (n, rank, counted) = part.choice("verdict", "valid", "invalid"), count(part, own)
        part.finish()
        own_rule = Rule(alpha, rule.delta and rule.delta / len(parts), part.words("alpha"))
        due.append((own_rule, stated, n, rank, verdict))
        title = ""
        if len(parts) > 1 or alpha != rule.alpha:
            title = f"{quote(name)} (family {family}, {part.words('alpha')}): "
        heading = f"{quote(name)}, held to {percent(1 - alpha)}: " if title else ""
        found[verdict].append(heading + counted)
        words.append(f"{title}{counted}. That is rank {rank}, against {stated[1]}: {verdict}.")
    terms = claim.terms(rule.delta is not None, "every end accepts")
    require(max(spent.values()) <= rule.alpha, "the alphas of a family add up to more than alpha")
    for own_rule, (size, k), n, rank, verdict in due:
        require(size == n, f"there are {n} cases, not {size}")
        own_rule.least_rank(n, n, n - k)
        require((rank >= k) == (verdict == "valid"), f"rank {rank} against {k} is not {verdict}")
    subject = "a family, with all its parts at once," if len(parts) > 1 else "the rule"
    words.append(
        f"Unless invalid, {subject} {promise(rule)}, if the rank of every threshold was fixed in "
        "advance."
    )
    if min(spent.values()) < rule.alpha:
        words.append("A valid part also keeps that promise at its own alpha.")
    if len(spent) > 1:
        words.append("That holds for each family by itself, not for several at once.")
    short, goal = found["invalid"], promising(rule.alpha, rule.delta)
    if short and len(parts) > 1:
        proved = f"in {len(short):,} of its {len(parts):,} parts, the rule cannot promise enough"
    elif short:
        proved = f"the rule cannot promise to cover {covering(alpha, rule.delta)}"
    else:
        each = f"in each of {len(spent):,} groups by itself, " if len(spent) > 1 else ""
        proved = f"{each}the rule covers {goal}{proviso_in(found['valid'])}"
    return [
        f"{PROVED}{proved}.",
        f"{FOUND}{first_few(short or found['valid'])}.",
        unchecked(claim.given["assumption"], "the score, the parts and each threshold's rank"),
        *words,
        terms,
    ]


# A rank is the least that suffices.


def rank(claim: Fields) -> list[str]:
    n, rule, k = claim.whole("n"), Rule.read(claim), claim.whole("rank")
    terms = claim.terms(iid=rule.delta is not None)
    rule.limit(n)
    rule.least_rank(n, n, n - k)
    goal = covering(rule.alpha, rule.delta)
    if k > n:
        plain = f"{PROVED}{n:,} calibration cases are too few for a threshold that covers {goal}."
        return [plain, f"No finite rank exists: none of n = {n} scores {promise(rule)}.", terms]
    return [
        f"{PROVED}score number {k:,} of {n:,}, counted from the smallest, is the lowest threshold "
        f"that can promise to cover {goal}{provided(rule.delta)}.",
        f"Rank {k} of n = {n} scores {promise(rule)}, and no lower rank does.",
        terms,
    ]


KINDS["rank"] = rank


# Which ranks suffice, for the many questions of a table.

MAX_EFFORT = 5 * 10**8  # Of a table: see TableRule.effort.


class TableRule(Rule):
    """Bounds on the last tail and mass are carried to a point close by, and tails that are already
    settled answer for most of those further off.

    Proof: checker-walk.
    """

    def __init__(self, alpha: Fraction, delta: Fraction | None, words: str = "") -> None:
        super().__init__(alpha, delta, words)
        self.scale, self.floor = mark(self.level, PRECISIONS[0])
        self.j = self.n = self.reach = 0
        self.bounds, self.known = (0, 0, 0, 0), KnownTails(self.settle)

    def sign(self, j: int, n: int) -> int:
        sign = self.is_within(16, j, n) and self.walk(j, n)
        return sign or self.known.side([(j, n, self.alpha)])

    def is_within(self, steps: int, j: int, n: int) -> bool:
        """Whether a walk gets to (j, n) in fewer steps than this. It only goes forward."""
        return 0 < self.n <= n and self.j <= j and j - self.j + n - self.n < steps

    def settle(self, tails: Sequence[Tail]) -> int:
        """Answer as `compare` does, and leave bounds from which to walk on."""
        ((j, n, _),) = tails
        if sign := self.is_within(self.reach, j, n) and self.walk(j, n):
            return sign
        for bits in PRECISIONS[:2]:
            self.j, self.n, self.reach = j, n, self.restart_cost(n)
            masses = mass(j, n, self.a, self.b, 64, self.scale)
            self.bounds = (*masses, *enclose(tails[0], bits, self.scale))
            if sign := self.walk(j, n):
                return sign
        return compare(tails, self.level)

    def walk(self, j: int, n: int) -> int:
        """Carry the bounds to (j, n), rounding outward, and answer as `side` does."""
        least, most, low, high = self.bounds
        a, b, c, start = self.a, self.b, self.b - self.a, self.j
        spend(n - self.n + j - start, self.scale, 4 * b.bit_length())
        for size in range(self.n + 1, n + 1):
            low, high = low - most * a // b - 1, high - least * a // b
            top, bottom = size * c, (size - start) * b
            least, most = least * top // bottom, most * top // bottom + 1
        for i in range(start, j):
            top, bottom = (n - i) * a, (i + 1) * c
            least, most = least * top // bottom, most * top // bottom + 1
            low, high = low + least, high + most
        self.j, self.n, self.bounds = j, n, (least, most, low, high)
        return (low > self.floor) - (high < self.floor)

    def restart_cost(self, n: int) -> int:
        """About how many steps of a walk cost as much as starting afresh at size n."""
        variance = n * self.a * (self.b - self.a) // self.b**2
        offset = 2 * self.floor - (1 << self.scale)
        return 200 + depth(PRECISIONS[0], variance, 2 * variance * offset**2 >> 2 * self.scale)

    def effort(self, entries: int, first: int, last: int) -> int:
        """About how many steps it takes to check this many entries, from size first to last."""
        if self.delta is None:
            return (50 + 2 * entries) * (1 + self.b.bit_length() // 256)
        limit_trials(last)
        restart = self.restart_cost(last)
        walking = (last - first) * (self.a + self.b) // self.b
        steps = restart + 8 * entries + min(walking, entries * restart)
        return steps * (1 + self.b.bit_length() // 256) * (1 + self.scale // 512)


def limit_effort(effort: int) -> None:
    fault = "the table is past the limit of 5 * 10^8 steps of checking; split it"
    require(effort <= MAX_EFFORT, fault, PastLimit)


# Risk control by groups or units, with two thresholds, several risks or a stated prevalence.

COVERS = {
    "all": "over units, each of which errs if any of its rows does",
    "any": "over units, each of which errs if all its cases do",
    "mean": "with each unit weighing the same",
}


def class_test(rows: Unit, own: Thresholds, alpha: Fraction, wrong_share: Fraction) -> Passes:
    """Whether a multiple x of 2^-40 bounds the wrong class's rate, and c x the right one's.

    Proof: risk-prevalence.
    """
    tallies, c = row_tallies(rows, own.picks, own.limits, True), wrong_share * (1 - alpha)
    c /= (1 - wrong_share) * alpha

    def passes(j: int, level: Fraction, _: Fraction) -> bool:
        errors, cases = int(tallies[j][0]), tallies[j][1]
        x, missed = Fraction(1, 2), len(rows[1]) - (cases - errors)
        for power in range(2, 42):
            is_above = few_enough(errors, len(rows[0]), x, level / 2)
            if is_above == (c * x < 1 and few_enough(missed, len(rows[1]), 1 - c * x, level / 2)):
                return is_above
            x += Fraction(-1 if is_above else 1, 2**power)
        return False

    return passes


def fixed_bets(units: list[Unit], own: Thresholds, tallies: list[Tally], alpha: Fraction) -> Passes:
    """Hoeffding-Bentkus at half the level, or one of ten stakes at a twentieth.

    Proof: risk-units.
    """
    stakes = [*(Fraction(1, 2**k) for k in range(1, 9)), Fraction(3, 4), Fraction(15, 16)]

    @cache
    def gains(j: int) -> Counter[Fraction]:
        spend(5 * len(units))
        picks, limit = TESTS[own.picks], own.limits[j]
        kinds = Counter(
            (*(sum(picks(x, limit) for x in rows) for rows in unit), sum(map(len, unit)))
            for unit in units
        )
        found = Counter[Fraction]()
        for (errors, others, rows), times in kinds.items():
            found[(alpha * (errors + others) - errors) / (max(rows, 1) * (1 - alpha))] += times
        return found

    def passes(j: int, level: Fraction, _: Fraction) -> bool:
        total, n = tallies[j]
        if total >= n * alpha:
            return False
        if mean_is_below(total, n, alpha, level / 2):
            return True
        factors = ([(1 + stake * x, times) for x, times in gains(j).items()] for stake in stakes)
        return any(reaches_one([(level / 20, 1), *own]) for own in factors)

    return passes


def reaches_one(factors: list[tuple[Fraction, int]]) -> bool:
    """Whether a product of powers is at least 1."""
    spend(40 * len(factors))
    ends = []
    for rounding in (decimal.ROUND_FLOOR, decimal.ROUND_CEILING):
        context = decimal.Context(60, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])
        product = decimal.Decimal(1)
        for factor, times in factors:
            square = context.divide(*factor.as_integer_ratio())
            for bit in reversed(f"{times:b}"):
                product = context.multiply(product, square) if bit == "1" else product
                square = context.multiply(square, square)
        ends.append(product >= 1)
    if ends[0] == ends[1]:
        return ends[0]
    require(sum(times for _, times in factors) <= 10**3, TOO_CLOSE, PastLimit)
    return math.prod(factor**times for factor, times in factors) >= 1


def by_unit(table: Table, wrong: str) -> list[Unit]:
    texts, labels, names, counted = table("score", "label", "unit", "counted")
    require({*labels, *counted} <= {"0", "1"}, "label and counted must be 0 or 1", Rejected)
    units = defaultdict[str, Unit](lambda: ([], []))
    for score, label, name, counts in zip(read_scores(texts), labels, names, counted, strict=True):
        own = units[name]
        if counts == "1":
            own[label != wrong].append(score)
    return list(units.values())


def of_scores(part: Fields, table: Table, has_delta: bool, cover: str, among: bool) -> Risk:
    own, test = read_thresholds(part, list(RATES), list(NOT_FLAGGED)), "binomial"
    if cover == "mean":
        test = "fixed-bets" if own.is_ratio else "hoeffding-bentkus"
    alpha, most, test = read_test(part, "scores", has_delta, test)
    words = own.words
    if cover:
        units = [x for x in by_unit(table, own.wrong) if x[0] or among or own.is_ratio]
        tallies = unit_tallies(units, own.picks, own.limits, cover, alpha if own.is_ratio else None)
        words += f", {COVERS[cover]}"
        if among:
            words += ", keeping the units in which no row counts"
        words += ","
    else:
        rows = by_class(table, own.wrong)
        tallies = row_tallies(rows, own.picks, own.limits, own.is_ratio)
    passes = total_test(tallies, alpha, most, test)
    if test == "fixed-bets":
        passes = fixed_bets(units, own, tallies, alpha)
    if "prevalence" in part.left:
        require(has_delta and own.is_ratio and not cover, "a prevalence has no use here", Rejected)
        share = part.level("prevalence")
        passes = class_test(rows, own, alpha, share if own.wrong == "1" else 1 - share)
        words += f", at a prevalence of {percent(share)},"
    words += f" is at most {percent(alpha, up=True)}"
    levels = part.words("alpha", "prevalence", "test")
    return Risk(words, levels, own.names, tallies, passes, own.is_monotone)


def split_data(claim: Fields, names: list[str], size: int) -> list[dict[str, list[str]]]:
    """The columns of each of so many rules."""
    bound(claim)
    parts = by_place(size, "a part", *attached(claim, "part", *names))
    return [dict(zip(names, columns, strict=True)) for columns in parts]


def objects(part: Fields, name: str, most: int) -> list[Fields]:
    found = [Fields(x, f"one of the {name}") for x in part.items(name)]
    require(1 <= len(found) <= most, f"there must be from 1 to {most:,} {name}", Rejected)
    return found


def risk_parts(claim: Fields) -> list[str]:
    """Proofs: shared-levels, risk-together."""
    delta = claim.level("delta") if "delta" in claim.left else Fraction(0)
    each = claim.choice("each", "yes", "no")
    form = claim.choice("form", "losses", "scores", "counts")
    cover, among, names = "", False, read_width(claim) if form == "losses" else ["score", "label"]
    if form == "scores" and "cover" in claim.left:
        cover, among = claim.choice("cover", *COVERS), claim.choice("among", "yes", "no") == "yes"
        names += ["unit", "counted"]
    groups = objects(claim, "groups", 10**5)
    rules = [(group, rule) for group in groups for rule in objects(group, "rules", 2)]
    data = [{}] * len(rules) if form == "counts" else split_data(claim, names, len(rules))

    def read_risk(part: Fields, columns: dict[str, list[str]]) -> Risk:
        if form == "counts":
            risk = of_counts(part, delta > 0)
        elif form == "losses":
            risk = of_losses(part, [columns[x] for x in names], delta > 0)
        else:
            risk = of_scores(part, lambda *own: [columns[x] for x in own], delta > 0, cover, among)
        part.finish()
        return risk

    choices = []
    for (_, rule), columns in zip(rules, data, strict=True):
        risks = [read_risk(part, columns) for part in objects(rule, "risks", 20)]
        choices.append(Choice(rule, risks, form, delta > 0))
        rule.finish()
    for group in groups:
        require(isinstance(group.take("name"), str), "a name must be text", Rejected)
        group.finish()
    risk_terms(claim)
    words, valid, titled = [], [], []
    for (group, _), choice in zip(rules, choices, strict=True):
        ends = 1 if choice.correction == "held_out" else len(group.given["rules"])
        valid.append(choice.is_valid(delta if each == "yes" else delta / (len(groups) * ends)))
        title = ""
        if group.given["name"] or len(groups) > 1:
            words.append(f"In the group {quote(group.given['name'])}:")
            title = f"in the group {quote(group.given['name'])}, "
        titled.append((title, choice))
        words += choice.words()
    scope = ", for each rule on its own" if each == "yes" else ", for all the rules at once"
    promise = risk_promise(claim, all(valid), scope)
    return [*risk_in_brief(claim, titled, scope), *words, *promise]


KINDS["risk_parts"] = risk_parts


# One look at a log rejects its calibration, its target, both or neither. Misses may cluster.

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


# A log first alarms in the period stated, or never.


def under_floor(x: int, m: int, law: Calibration | None, floor: Fraction, cut: Fraction) -> bool:
    if x >= m * floor:
        return False
    if law is None:
        return compare([(x, m, floor)], cut) <= 0
    n, k = law
    return count_is_rare(x, m, law, cut, (k + x - 1, n + m, floor))


def has_fallen(x: int, m: int, earlier: int, before: int, target: Fraction, cut: Fraction) -> bool:
    """Whether x of m is under the target, and too few after `earlier` of `before`."""
    lower = x < m * target and x * before < earlier * m
    return lower and count_is_rare(x, m, (before, earlier), cut)


def periods_of(test: Fields) -> tuple[list[Fraction], list[int]]:
    """What is covered in each period, and of how many cases or units."""
    if "units" in test.left:
        covered = [amount(x, "covered") for x in test.items("covered")]
        total = test.wholes("units")
    else:
        covered, total = list(map(Fraction, test.wholes("covered"))), test.wholes("total")
    fit = len(covered) == len(total) and all(x <= m for x, m in zip(covered, total, strict=True))
    require(fit, "each period needs a total, and no more covered than that", Rejected)
    small = len(total) <= 10**5 and sum(total) <= 10**12
    require(small, "a log is past the limit of 10^5 periods or 10^12 cases", PastLimit)
    return covered, total


def monitor(claim: Fields) -> list[str]:
    """Proof: monitor-bound."""
    alpha = claim.level("alpha")
    looks = claim.whole("periods") if "periods" in claim.left else None
    labels = claim.items("labels") if "labels" in claim.left else None
    require(all(isinstance(x, str) for x in labels or ()), "a label must be text", Rejected)
    compares = "compares" in claim.left and bool(claim.choice("compares", "earlier periods"))

    def name(place: int) -> str:
        return f"period {place} (from 0)" if labels is None else quote(labels[place])

    def read(test: Fields, share: Fraction) -> Judge:
        law, (covered, total) = calibration_of(test, 0), periods_of(test)
        target = 1 - (test.level("alpha") if "alpha" in test.left else alpha)
        stated = test.whole("alarm") if "alarm" in test.left else None
        require(labels is None or len(labels) == len(total), "each period needs a label", Rejected)
        places = [place for place, size in enumerate(total) if size]
        require(looks is None or len(places) <= looks, "there are too many periods", Rejected)
        xs, ms = ([0, *accumulate(int(column[i]) for i in places)] for column in (covered, total))

        def alarms(j: int, floor: Fraction) -> bool:
            cut = share * (Fraction(1, looks) if looks else Fraction(12, (j + 11) * (j + 12)))
            cut /= 2 if law else 1
            if "units" in test.given:
                return mean_is_below(covered[places[j - 1]], ms[j] - ms[j - 1], floor, cut)
            starts, both = {0, *(j - 2**i for i in range(j.bit_length()))}, compares and law
            cut /= len(starts)
            return any(
                under_floor(x, m, law, floor, cut / 2 if both and start else cut)
                or (both and has_fallen(x, m, xs[start], ms[start], target, cut / 2))
                for start in starts
                for x, m in [(xs[j] - xs[start], ms[j] - ms[start])]
            )

        def judge() -> tuple[bool, str, str]:
            floor = target if law is None else floor_of(law, share / 2)
            first = next((place for j, place in enumerate(places, 1) if alarms(j, floor)), None)
            found = "no period alarms" if first is None else f"{name(first)} first alarms"
            require(first == stated, found)
            against = f"{test.words('n', 'rank')}, whose floor is" if law else "the target"
            counts = [f"{test.given['covered'][i]} of {total[i]}" for i in places]
            if labels is not None:
                counts = [f"{x} in {name(i)}" for x, i in zip(counts, places, strict=True)]
            what = "units' shares" if "units" in test.given else "cases"
            seen = f"the {what} covered are {', '.join(counts) or 'none'}"
            terms = f"{(test if 'alpha' in test.given else claim).words('alpha')} and {against}"
            plain = f"{found}, of {len(places):,} that were held to {percent(floor)} coverage"
            return first is None, f"{seen}; against {terms} {float(floor):.12g}, {found}", plain

        return judge

    words = shared_tests(claim, read, lambda tests: max(tests**3, 10**6))
    if compares:
        words.append("With a calibration, a window of cases is also compared with those before it.")
    end = "with no end fixed" if looks is None else f"in {looks} looks"
    return [*words, f"A healthy log ever alarms, {end}, with a chance of at most the significance."]


KINDS["monitor"] = monitor


# Thresholds that each have scores of their own: tails, outputs, and two quantiles.


def count_ends(part: Fields, data: Columns) -> tuple[int, int, str]:
    """An end that accepts c scores rejects n + 1 - c ranks, and those add up. Proof: two-scores."""
    ends = [Fields(value, "an end") for value in part.items("ends")]
    columns = [scores for (scores,) in by_place(len(ends), "an end", *data)]
    even = len(set(map(len, columns))) == 1
    require(even, "each end needs as many scores as the others", Rejected)
    n, rejected, words = len(columns[0]), 0, []
    for end, texts in zip(ends, columns, strict=True):
        within, endless, said = accepted_by(end, texts)
        end.finish()
        rejected += 0 if endless else n + 1 - sum(within)
        words.append(said)
    return n, max(n + 1 - rejected, 0), "; ".join(words)


KINDS["ends_audit"] = lambda claim: audit_parts(claim, ["end", "score"], count_ends)


# Sets or intervals cover enough of their own calibration cases.

TINY, TOO_SLACK = Fraction(1, 10**300), "a slack is more than rounding could explain"


def count_sets(part: Fields, data: Columns) -> tuple[int, int, str]:
    """Proof: nested-family."""
    cases, labels, _ = data
    require(all(labels), "a label is empty", Rejected)
    n, rows = len(set(cases)), zip(*data, strict=True)
    missed = {case for case, label, members in rows if label not in members.split(" ")}
    return n, n - len(missed), f"The sets hold the labels of {n - len(missed)} of {n} cases"


def limit_slacks(
    moves: dict[int, Fraction], outputs: list[str], y: list[Number], parameters: int
) -> None:
    """A far end explains some rounding of the near one, but not a gap of the size of y.

    So a slack must be small beside its own y or the median one. A lone row on an end may have one
    that is only small beside the largest, since heavy tails make intervals very wide.
    """
    sizes, lone = {outputs[row]: list[Number]() for row in moves}, 0
    for output, value in zip(outputs, y, strict=True):
        if output in sizes and value:
            sizes[output].append(value.copy_abs() if isinstance(value, Decimal) else abs(value))
    scales = {name: (median_low(x), max(x)) if x else (1, 1) for name, x in sizes.items()}
    for row, slack in moves.items():
        needed, (median, largest) = 2**10 * (abs(slack) - TINY), scales[outputs[row]]
        lone += needed > median and needed > abs(Fraction(y[row]))
        require(needed / 2**7 <= largest and lone <= parameters, TOO_SLACK, Rejected)


def count_intervals(part: Fields, data: Columns) -> tuple[int, int, str]:
    """Proofs: nested-family, two-scores."""
    parameters, holds = part.whole("parameters"), TESTS[part.choice("accepts", "<=", "<")]
    require(parameters > 0, "parameters must be 1 or more", Rejected)
    cases, outputs, *texts, given = data
    y, lower, upper = (read_scores(column, "a cell") for column in texts)
    rows = [row for row, text in enumerate(given) if text != "0"]
    slacks = read_scores([given[row] for row in rows], "a cell")
    finite = all(x not in column for x in (INF, MINUS_INF) for column in (y, slacks))
    require(finite, "y and slack must be finite", Rejected)
    moves = {row: Fraction(slack) for row, slack in zip(rows, slacks, strict=True) if slack}
    low, high = (y.copy(), y.copy()) if moves else (y, y)
    for row, slack in moves.items():
        cells = y[row], lower[row], upper[row]
        size = max(abs(Fraction(x)) for x in cells if x not in (INF, MINUS_INF))
        spend(8, size.numerator.bit_length(), slack.denominator.bit_length())
        require(abs(slack) <= size / 2**20 + TINY, TOO_SLACK, Rejected)
        low[row], high[row] = Fraction(y[row]) + slack, Fraction(y[row]) - slack
    if moves:
        limit_slacks(moves, outputs, y, parameters)
    missed = {
        (cases[row], outputs[row], side)
        for side, within in enumerate((map(holds, lower, low), map(holds, high, upper)))
        for row, is_within in enumerate(within)
        if not is_within
    }
    n, endless = len(set(cases)), 0 < len(y) == lower.count(MINUS_INF) == upper.count(INF)
    covered = n - len({case for case, _, _ in missed})
    rank = covered if parameters == 1 else n + 1 - parameters - len(missed)
    which = "intervals" if part.given["accepts"] == "<=" else "open intervals"
    words = f"The {which} cover {covered} of {n} cases{origin(part)}"
    if moves:
        most = float(min(max(map(abs, moves.values())), Fraction(10**300)))
        words += f", with {len(moves)} moved for rounding by up to about {most:.3g}"
    words += f", with {parameters} thresholds" if parameters > 1 else ", with one threshold"
    if endless:
        words += ", and all others provided that they stay infinite"
    return n, n + 1 if endless else max(rank, 0), words


def predictions_audit(claim: Fields) -> list[str]:
    if claim.choice("form", "sets", "intervals") == "sets":
        words = audit_parts(claim, ["case", "label", "set"], count_sets)
    else:
        columns = ["case", "output", "y", "lower", "upper", "slack"]
        words = audit_parts(claim, columns, count_intervals)
    return [
        *words,
        f"{UNPROVED}that the {claim.given['form']} come from one fixed method, and only grow as "
        "its thresholds are raised.",
        "Assumes too that they are one of a nested family that was fixed in advance.",
    ]


KINDS["predictions_audit"] = predictions_audit


# No smaller sample tells two failure rates apart.

MAX_LEAPS, MAX_PLANS = 3000, 1000


def turn(holds: Callable[[int], bool], false: int, true: int, near: int) -> int:
    """The least x from false + 1 to true at which a rising condition holds, as it does at true."""
    stride = 1
    while true - false > 1:
        near = near if false < near < true else (false + true) // 2
        false, true, near = (
            (false, near, near - stride) if holds(near) else (near, true, near + stride)
        )
        stride *= 2
    return true


def rejects(rule: Rule, failures: int, n: int) -> bool:
    """Whether P(Bin(n, alpha) <= failures) <= delta."""
    return rule.suffices(n, n - failures)


def acceptance_plan(claim: Fields) -> list[str]:
    """Each allowance up to c is tried at the least size at which it rejects the bad rate.

    Proof: acceptance-plan.
    """
    alpha, delta, good, beta = map(claim.level, ("alpha", "delta", "good", "beta"))
    n, c, terms = claim.whole("n"), claim.whole("failures"), claim.terms(iid=True)
    require(good < alpha, "good must be under alpha", Rejected)
    apart = (alpha - good) * MAX_SHARPNESS >= min(alpha, 1 - good)
    require(apart, "rates under min(alpha, 1 - good) / 10^4 apart are past the limit", PastLimit)
    limit_trials(n)
    consumer, producer = TableRule(alpha, delta), TableRule(1 - good, beta)
    require(rejects(consumer, c, n), "the plan accepts the rate alpha with a chance above delta")
    require(producer.suffices(n, c + 1), "the plan rejects the rate good with a chance above beta")
    most = c
    if alpha + good > 1:  # Count successes, which are then the fewer.
        consumer, producer, most = producer, consumer, n - 1 - c
    size = n
    for allowed in range(most, -1, -1):
        near = max(size - consumer.b // consumer.a, allowed + 1)
        size = turn(partial(rejects, consumer, allowed), allowed, size, near)
        require(size == n or not producer.suffices(size, allowed + 1), f"n = {size} has a plan too")
        if not producer.suffices(size - 1, allowed + 1):  # Both fail, so no test at all will do.
            break
    levels = claim.words("alpha", "delta", "good", "beta")
    return [
        f"{PROVED}a test of {n:,} items that allows {c:,} to fail passes a failure rate of "
        f"{percent(alpha, up=True)} at most {percent(delta, up=True)} of the time, and rejects one "
        f"of {percent(good)} at most {percent(beta, up=True)} of the time.",
        f"Testing n = {n} items and allowing {c} failures accepts the failure rate alpha with "
        f"chance at most delta, and rejects the rate good with chance at most beta ({levels}). No "
        "smaller n has such a plan.",
        terms,
    ]


def holdout_size(claim: Fields) -> list[str]:
    """Proof: holdout-size."""
    bad, power = 1 - claim.level("dropped_coverage"), claim.level("power")
    significance, n, k = claim.level("significance"), claim.whole("n"), claim.whole("rank")
    total, c, terms = claim.whole("total"), claim.whole("failures"), claim.terms(iid=True)
    require(1 <= k <= n, "rank must lie from 1 to n", Rejected)
    limit_trials(total)
    rule = TableRule(bad, 1 - power)

    def is_rare(rows: int, allowed: int) -> bool:
        return not falls_short(rows - allowed, rows, n, k, significance)

    require(rejects(rule, c, total), "the study lacks the power")
    require(is_rare(total, c), "the study's false alarms exceed the significance")
    allowed = rows = leap = 0
    for _ in range(MAX_LEAPS):
        rows = turn(partial(rejects, rule, allowed), allowed, total, rows + int(leap / bad))
        if rows == total:
            break
        leap = turn(partial(is_rare, rows), allowed - 1, rows, allowed + leap) - allowed
        require(leap > 0, f"a study of {rows} rows would do")
        allowed += leap
    require(rows == total, "the study is past the limit of 3,000 steps", PastLimit)
    levels = claim.words("dropped_coverage", "significance", "power")
    return [
        f"{PROVED}an alarm at more than {c:,} misses in {total:,} new cases finds a fall to "
        f"{percent(1 - bad)} coverage at least {percent(power)} of the time, and sounds at most "
        f"{percent(significance, up=True)} of the time if rank {k:,} of {n:,} scores still holds.",
        f"Against rank {k} of n = {n} scores, an alarm at more than {c} misses among {total} new "
        f"rows keeps the significance, and has the power at the dropped coverage ({levels}). No "
        "study of fewer rows does both.",
        terms,
    ]


def plan_table(claim: Fields) -> list[str]:
    plans, terms, words, fault = claim.items("plans"), claim.terms(iid=True), [], ""
    require(bool(plans), "a table needs a plan", Rejected)
    require(len(plans) <= MAX_PLANS, "the table is past the limit of 1,000 plans", PastLimit)
    shared = {name: claim.given[name] for name in ("assumption", "accept_rule")}
    found = []
    for place, value in enumerate(plans, 1):
        plan = Fields(value, f"plan {place}")
        require(shared.keys().isdisjoint(plan.left), f"plan {place} repeats a field", Rejected)
        plan.left |= shared
        try:
            plain, exact, *_ = (acceptance_plan if "good" in plan.left else plan_size)(plan)
            found.append(plain.removeprefix(PROVED).removesuffix("."))
            words.append(exact)
        except FalseClaim as error:  # A later plan may be malformed, which comes first.
            fault = fault or f"in plan {place}, {error}"
    require(not fault, fault)
    proved = f"{PROVED}every plan in the table is the smallest that meets its aims."
    return [proved, f"{FOUND}{first_few(found)}.", *words, terms]


KINDS["acceptance_plan"] = acceptance_plan
KINDS["holdout_size"] = holdout_size
KINDS["plan_table"] = plan_table


# The verdict on a threshold follows from the scores in the data file.

ENDS = {  # For each accept rule, its thresholds' fields, and how a score must compare with each.
    "score <= threshold": {"threshold": operator.le},
    "score < threshold": {"threshold": operator.lt},
    "score >= threshold": {"threshold": operator.ge},
    "score > threshold": {"threshold": operator.gt},
    "lower <= score <= upper": {"lower": operator.ge, "upper": operator.le},
    "lower < score < upper": {"lower": operator.gt, "upper": operator.lt},
}


def digest(scores: list[Number]) -> str:
    """SHA-256 of the scores, whatever their order and spelling."""
    infinite: dict[Number, bytes] = {INF: b"inf\n", MINUS_INF: b"-inf\n"}
    lines, held = list[bytes](), 0
    for start in range(0, len(scores), 4096):  # 1e999 is short, and its line is long.
        some = [
            b"%x/%x\n" % x.as_integer_ratio() if MINUS_INF < x < INF else infinite[x]
            for x in scores[start : start + 4096]
        ]
        held += 8 * sum(map(len, some))
        spend(len(some), held=held)
        lines += some
    return hashlib.sha256(b"".join(sorted(lines))).hexdigest()


class Sample:
    """One set of scores in an audit, and what is claimed about it."""

    def __init__(self, part: Fields, texts: list[str], accept_rule: str, is_bound: bool) -> None:
        self.scores = read_scores(texts)
        same = is_bound or part.take("scores_sha256") == digest(self.scores)
        require(same, "this is not the data that scores_sha256 stands for", Rejected)
        self.n, self.k, self.accepted = map(part.whole, ("n", "required_rank", "accepted"))
        self.ceiling = part.probability("ceiling") if "ceiling" in part.left else INF
        self.ends = [(part.number(name), test) for name, test in ENDS[accept_rule].items()]
        self.verdict = part.choice("verdict", "valid", "conservative", "invalid")
        self.deployed, self.origin = part.words(*ENDS[accept_rule], "ceiling"), ""
        self.rule = " ".join(
            part.given[x] if x in ENDS[accept_rule] else x for x in accept_rule.split()
        )
        self.proviso = ""
        if "arithmetic" in part.left:
            name = part.take("arithmetic")
            require(isinstance(name, str), "arithmetic must be text", Rejected)
            self.origin = f" The scores are said to be worked out in {name[:100]!a}."

    def judge(self, rule: Rule) -> str:
        """An end that accepts c scores rejects n + 1 - c ranks, or none if it is endless: if it
        accepts every score that can occur. The required rank allows n + 1 - k in all.

        Proofs: split-coverage, two-sided, pac-bound.
        """
        scores, n, k = self.scores, self.n, self.k
        require(n == len(scores), f"there are {len(scores)} scores, not {n}")
        under = self.ceiling == INF or max(scores, default=MINUS_INF) <= self.ceiling
        require(under, "a score exceeds the ceiling")
        rule.least_rank(n, n, n - k)
        spare, inside, steps = n + 1 - k, n, []
        for threshold, accepts in self.ends:
            is_upper = accepts in (operator.le, operator.lt)
            outermost, infinity = (max, INF) if is_upper else (min, MINUS_INF)
            extreme = self.ceiling if is_upper else MINUS_INF
            within = [score for score in scores if accepts(score, threshold)]
            unreached = threshold == extreme == infinity and len(within) == n
            endless = accepts(extreme, threshold) or unreached
            if endless and not accepts(infinity, threshold):
                self.proviso = ", provided that no score can ever fall outside"
            spare -= 0 if endless else n + 1 - len(within)
            inside -= n - len(within)
            edge = threshold if endless else outermost(within, default=threshold)
            steps.append(within.count(edge) + endless)  # What a tighter end would reject as well.
        inside = max(inside, 0)
        holds = {  # With ties at one of two ends, the last two can both be true.
            "invalid": spare < 0,
            "valid": 0 <= spare <= sum(steps) - len(steps),  # Ties explain every spare rank.
            "conservative": spare >= min(steps),  # Some end could come in.
        }
        found = next(verdict for verdict, true in holds.items() if true)
        require(self.accepted == inside, f"{inside} scores are accepted, not {self.accepted}")
        require(holds[self.verdict], f"the verdict is {found}, not {self.verdict}")
        words = f"{self.deployed} accepts {inside} of n = {n} scores, against the rank {k}"
        return f"{words}: it is {self.verdict}{self.proviso}.{self.origin}"

    def counted(self) -> str:
        return f"{self.rule} accepts {self.accepted:,} of {self.n:,} calibration cases"


def audit_in_brief(samples: list[tuple[str, Sample]], goal: str, assumption: str) -> list[str]:
    short = [(title, x) for title, x in samples if x.verdict == "invalid"]
    (title, first), proviso = samples[0], max(x.proviso for _, x in samples)
    subject = f"the rule {first.rule}"
    if title:
        which = f"{len(short):,} of {len(samples):,} groups" if short else "each group"
        subject = f"in {which}, the rule"
    condition = provided(assumption == "i.i.d.")
    outcome = f"cannot promise to cover {goal}" if short else f"covers {goal}{condition}{proviso}"
    return [
        f"{PROVED}{subject} {outcome}.",
        f"{FOUND}{first_few([name + x.counted() for name, x in short or samples])}.",
        unchecked(assumption, "the score and the rank of each threshold"),
    ]


def audit(claim: Fields, grouped: bool) -> list[str]:
    rule, accept_rule = TableRule.read(claim), claim.given.get("accept_rule")
    if not isinstance(accept_rule, str) or accept_rule not in ENDS:
        raise Rejected(f"the accept rule {quote(accept_rule)} is unknown")
    if is_bound := "data_sha256" in claim.left:  # In place of each scores_sha256.
        bound(claim)
    if grouped:
        groups = [Fields(value, "a group") for value in claim.items("groups")]
        require(bool(groups), "an audit of groups needs a group", Rejected)
        samples, data = [], by_place(len(groups), "a group", *attached(claim, "group", "score"))
        for group, (own,) in zip(groups, data, strict=True):
            require(isinstance(name := group.take("name"), str), "a name must be text", Rejected)
            samples.append((f"Group {quote(name)}: ", Sample(group, own, accept_rule, is_bound)))
            group.finish()
    else:
        samples = [("", Sample(claim, attached(claim, "score")[0], accept_rule, is_bound))]
    terms = claim.terms(rule.delta is not None, accept_rule)
    goal = covering(rule.alpha, rule.delta)
    meaning = f"Unless invalid, a threshold {promise(rule)}, if its rank was fixed in advance"
    if len(ENDS[accept_rule]) > 1:
        meaning = (
            f"Unless invalid, a pair of ends {promise(rule)}, if the rank of each end was fixed in "
            "advance. That does not hold of a pair that was picked for being narrow"
        )
    if grouped:
        meaning += ". It holds for a new case of each group, not for one of every group at once"
    if grouped and rule.delta:
        meaning += "; groups share delta equally"
        rule = TableRule(rule.alpha, rule.delta / len(samples), f"{rule.words} over {len(samples)}")
    words = [title + sample.judge(rule) for title, sample in samples]
    return [*audit_in_brief(samples, goal, claim.given["assumption"]), *words, f"{meaning}.", terms]


KINDS["audit"] = lambda claim: audit(claim, grouped=False)
KINDS["group_audit"] = lambda claim: audit(claim, grouped=True)


# Every rank or size of a table is the least that suffices.

Run = tuple[int, int, int]  # From the first key to the last, key - answer is the third number.
Column = tuple[list[Run], int, int, str]  # Runs, the least and the greatest n, and words.
READINGS = {  # Proof: two-sided.
    "lower": "For a lower limit, rank k stands for rank n + 1 - k, and an order is counted from "
    "the smallest score.",
    "two-sided": "For two limits, a rank stands for the difference of their ranks, and an order "
    "for the sum of their orders.",
}


def limit_reading(claim: Fields) -> list[str]:
    return [FOUND + READINGS[claim.choice("limit", *READINGS)]] if "limit" in claim.left else []


def rising(values: list[int], name: str) -> list[int]:
    ordered = bool(values) and all(x < y for x, y in pairwise(values))
    require(ordered, f"{name} must be one or more numbers that rise strictly", Rejected)
    return values


def listed(column: Fields, key: str, answer: str) -> list[tuple[int, int]]:
    keys, answers = rising(column.wholes(key), key), column.wholes(answer)
    require(len(keys) == len(answers), f"{key} and {answer} differ in length", Rejected)
    return list(zip(keys, answers, strict=True))


def rank_column(column: Fields) -> Column:
    """Either layout comes down to runs of sizes. Listed sizes with one n - rank make one run."""
    if "breakpoints" in column.left:
        first, last, k = column.whole("from"), column.whole("to"), column.whole("rank")
        ends = rising([first, *column.wholes("breakpoints"), last + 1], "from, breakpoints, to + 1")
        runs = [(n, m - 1, first - k + i) for i, (n, m) in enumerate(pairwise(ends))]
        which = "every n"
    else:
        runs = []
        for n, k in listed(column, "n", "rank"):
            goes_on = runs and runs[-1][2] == n - k
            runs.append((runs.pop()[0] if goes_on else n, n, n - k))
        first, last, which = runs[0][0], runs[-1][1], "each listed n"
    words = (
        f"At {which} from {first} to {last}, the table gives the least rank (n + 1 if none) that"
    )
    return runs, first, last, words


def size_column(column: Fields) -> Column:
    rows = listed(column, "order", "n")
    require(rows[0][0] >= 1, "order must be 1 or more", Rejected)
    words = (
        f"At each listed order from {rows[0][0]} to {rows[-1][0]}, the table gives the least n at "
        "which the score of that order, counted from the largest,"
    )
    sizes = [n for _, n in rows]
    return [(order, order, order - n) for order, n in rows], min(sizes), max(sizes), words


def published(
    claim: Fields, work: list[tuple[TableRule, list[Run]]], key: str, answer: str
) -> tuple[int, str]:
    """How many rows the data file has, and the first that differs from the claim's table."""
    if any(rule.delta for rule, _ in work):
        cells = attached(claim, key, answer, "alpha", "delta")
    else:
        cells = attached(claim, key, answer, "alpha", without="delta")
    columns: dict[tuple[Number, ...], list[list[Run]]] = {}
    for rule, runs in work:
        columns.setdefault(tuple(filter(None, (rule.alpha, rule.delta))), []).append(runs)

    @cache
    def columns_at(*levels: str) -> list[list[Run]]:
        return columns.get(tuple(number(text, "a level", RATIONAL) for text in levels), [])

    fault = ""
    for key_text, answer_text, *levels in zip(*cells, strict=True):
        at, given = whole(key_text, key), whole(answer_text, answer)
        where = f"the row at {key} = {at}, alpha = {levels[0]}"
        for runs in columns_at(*levels):
            first, last, offset = runs[bisect(runs, (at + 1,)) - 1]
            if first <= at <= last:
                break
        else:
            raise Rejected(f"the claim does not cover {where}")
        if given != at - offset:
            fault = fault or f"{where} has {given}, where the table has {at - offset}"
    return len(cells[0]), fault


def table(claim: Fields, key: str, answer: str) -> list[str]:
    work, words, spans, effort, fault = [], [], [], 0, ""
    for place, value in enumerate(claim.items("columns"), 1):
        column = Fields(value, f"column {place}")
        rule = TableRule.read(column)
        runs, first, last, subject = rank_column(column) if key == "n" else size_column(column)
        column.finish()
        effort += rule.effort(len(runs), first, last)
        limit_effort(effort)
        work.append((rule, runs))
        spans += [first, last]
        words.append(f"{subject} {promise(rule)}.")
    require(bool(work), "a table needs a column", Rejected)
    words += limit_reading(claim)
    if claim.data is not None:
        count, fault = published(claim, work, key, answer)
        require(count > 0, "the data has no rows", Rejected)
        words.append(
            f"{FOUND}Each of the {count} rows of the data file has the table's {answer}. "
            "Its other columns are not checked, nor whether it leaves rows out."
        )
    terms = claim.terms(iid=any(rule.delta for rule, _ in work))
    for rule, runs in work:
        for first, last, offset in runs:
            if key == "n":
                rule.least_rank(first, last, offset)
            else:
                rule.least_size(first, first - offset)
    require(not fault, fault)
    goals = first_few(list(dict.fromkeys(covering(x.alpha, x.delta) for x, _ in work)))
    entry = "rank is the lowest" if key == "n" else "sample size is the smallest"
    sizes = f"from {min(spans):,} to {max(spans):,} calibration cases"
    proved = f"{PROVED}in its table, {sizes}, every {entry} that can promise to cover {goals}."
    return [proved, *words, terms]


KINDS["rank_table"] = lambda claim: table(claim, "n", "rank")
KINDS["size_table"] = lambda claim: table(claim, "order", "n")


# The coverage or the confidence that each size and order reaches.

MAX_REACHED = 20_000


def reach_table(claim: Fields) -> list[str]:
    """Proof: reached-levels."""
    reached, step = claim.choice("reached", "coverage", "confidence"), claim.level("step")
    fixed, cells, words = "delta" if reached == "coverage" else "alpha", [], []
    for place, value in enumerate(claim.items("columns"), 1):
        column = Fields(value, f"column {place}")
        level, order, sizes = column.level(fixed), column.whole("order"), column.wholes("n")
        values = [amount(x, reached) for x in column.items(reached)]
        column.finish()
        usable = order >= 1 and len(sizes) == len(values) > 0 and max(values) <= 1
        require(usable, f"a column needs an order, and one {reached} for each n", Rejected)
        limit_trials(max(sizes))
        cells += [(level, order, *pair) for pair in zip(sizes, values, strict=True)]
        words.append(
            f"At each listed n, the score of order {order} reaches the listed {reached}, and not "
            f"{claim.given['step']} more ({column.words(fixed)})."
        )
    readings = limit_reading(claim)
    terms = claim.terms(iid=True)
    require(bool(cells), "a table needs a column", Rejected)
    require(len(cells) <= MAX_REACHED, "the table is past the limit of 20,000 cells", PastLimit)

    def reaches(level: Fraction, order: int, n: int, value: Fraction) -> bool:
        if not 0 < value < 1:
            return value == 0
        rule = Rule(1 - value, level) if reached == "coverage" else Rule(level, 1 - value)
        return rule.suffices(n, n + 1 - order)

    for level, order, n, value in cells:
        where = f"order {order} of n = {n}"
        require(reaches(level, order, n, value), f"{where} does not reach its {reached}")
        require(not reaches(level, order, n, value + step), f"{where} reaches a step more")
    other = "confidence" if reached == "coverage" else "coverage"
    levels = first_few(list(dict.fromkeys(percent(1 - level) for level, *_ in cells)))
    proved = (
        f"{PROVED}every {reached} that the certificate lists is reached, at its size and order."
    )
    return [proved, f"{FOUND}the {other} is {levels}.", *readings, *words, terms]


KINDS["reach_table"] = reach_table


# Entry points.

FORMAT, VERSION = "certcp-certificate", 1
MAX_BYTES = 2**26
MAX_VALUES = 4 * 10**6  # Counted as commas and opening brackets, before parsing.
DOES_NOT_PASS = 4
IF_FALSE = f"{TO_DO}rely on nothing that it says, and ask its owner to issue it again."


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise Rejected(f"the field {quote(name)} occurs twice")
        found[name] = value
    return found


def parse(text: bytes) -> Any:
    few = sum(map(text.count, b",[{")) <= MAX_VALUES
    require(few, f"the file is past the limit of {MAX_VALUES:,} values", PastLimit)
    try:
        return json.loads(text.decode("utf-8-sig"), object_pairs_hook=unique)
    except RecursionError:
        raise Rejected("the file is nested too deeply") from None
    except ValueError as error:
        raise Rejected(f"the file is not JSON, or is cut short: {error}") from None


def check(text: bytes, data: bytes | None = None) -> tuple[dict[str, Any], list[str]]:
    """The claim and its words if it is true. Otherwise raises `Rejected`."""
    small = max(len(text), len(data or b"")) <= MAX_BYTES
    require(small, f"a file is past the limit of {MAX_BYTES:,} bytes", PastLimit)
    document = Fields(parse(text), "the certificate")
    document.choice("format", FORMAT)
    version = document.take("version")
    known = type(version) is int and version == VERSION
    require(known, f"this checker knows only version {VERSION} of the format", Rejected)
    claim = Fields(document.take("claim"), "the claim", data)
    document.finish()
    kind = claim.take("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        raise Rejected(f"this checker knows no claim of the kind {quote(kind)}")
    with allowance(len(text) + len(data or b"")):
        words = KINDS[kind](claim)
    outcome = "" if passes(claim.given) else ", and it is that the deployment DOES NOT PASS"
    exact = [line for line in words if not line.startswith(LABELS)]
    plain = for_reviewer(claim.given, words, data is not None)
    return claim.given, [f"The claim is true{outcome}.", *plain, *exact]


def for_reviewer(claim: dict[str, Any], words: list[str], has_data: bool) -> list[str]:
    """A kind that says nothing of what it leaves unproved rests on its assumption alone."""
    lines = [line for line in words if line.startswith((PROVED, FOUND))]
    unproved = [line for line in words if line.startswith(UNPROVED)]
    unproved = unproved or [f"{UNPROVED}{ASSUMED[claim['assumption']]}."]
    advice = "check that these are the figures that you rely on."
    if "verdict" in claim or "groups" in claim:
        advice = "compare these figures with what ships, and ask for evidence of the rest."
        if has_data:
            unproved.append(f"{UNPROVED}that the data file is a true and complete record.")
    if not passes(claim):
        unproved, advice = [], "do not sign it off. Ask its owner for the full report."
    return [*lines, *unproved, TO_DO + advice]


def passes(claim: dict[str, Any]) -> bool:
    """Whether a true claim has no invalid threshold in it."""
    return all(part.get("verdict") != "invalid" for part in (claim, *claim.get("groups", ())))


def read(path: str | Path) -> bytes:
    """A file's bytes. Reading stops just past the limit, so an endless file is refused too."""
    try:
        with Path(path).open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise Rejected(f"cannot read {str(path)!a}: {error.strerror}") from None


def main(paths: list[str]) -> int:
    try:
        usable = len(paths) in (1, 2) and not paths[0].startswith("-")
        require(usable, "usage: python -I -S checker.py CERTIFICATE [DATA]", Rejected)
        try:
            claim, words = check(*map(read, paths))
            status = 0 if passes(claim) else DOES_NOT_PASS
        except FalseClaim as error:
            status, words = error.status, [f"The claim is false: {error}.", IF_FALSE]
        plain = 1 + sum(line.startswith(LABELS) for line in words)
        exact = ["", "The exact statement:", *words[plain:]] if words[plain:] else []
        print(*words[:plain], *exact, sep="\n", flush=True)
    except Exception as error:  # Python's own status for a crash, 1, would call the claim false.
        cause = "out of memory" if isinstance(error, MemoryError) else error
        print(f"Not checked: {cause}.", file=sys.stderr)
        return Rejected.status
    return status


if __name__ == "__main__":
    if hasattr(signal, "SIGPIPE"):  # A traceback would exit with 1, as if the claim were false.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main(sys.argv[1:]))
