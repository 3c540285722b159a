"""Risk control by groups or units, with two thresholds, several risks or a stated prevalence."""

import decimal
import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache

from .bounded_means import mean_is_below
from .data import attached, bound, by_place, read_scores
from .end import TESTS
from .fields import KINDS, Fields, PastLimit, Rejected, quote, require
from .flagged import Tally, Unit, row_tallies, unit_tallies
from .plain import percent
from .risk_control import (
    NOT_FLAGGED,
    RATES,
    Choice,
    Passes,
    Risk,
    Table,
    Thresholds,
    by_class,
    few_enough,
    of_counts,
    of_losses,
    read_test,
    read_thresholds,
    read_width,
    risk_in_brief,
    risk_promise,
    risk_terms,
    total_test,
)
from .tails import TOO_CLOSE
from .work import spend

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
