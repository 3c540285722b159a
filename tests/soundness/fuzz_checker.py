"""The checker, judged on small claims by the second checker and by `audit_is_true`.

An input is a certificate, then perhaps a zero byte and its data file.
"""

import contextlib
import csv
import hashlib
import json
import math
import operator
import random
import re
from fractions import Fraction
from functools import partial

import atheris

from certcp import checker
from tests import oracles
from tests.certificates.examples import FIXTURES
from tests.certificates.second_checker import is_true, levels

# The real limits allow minutes of honest work, which could not be told from a hang.
checker.MAX_EFFORT, checker.MAX_TERMS, checker.MAX_SHARPNESS = 10**5, 10**4, 20

WORDS = ['"delta": "0.5",', '"above": "1",', '"ceiling": "1",', "inf", "1e-9", "1/3", "null", "[]"]
VALUES = ["0", "1", "1/2", "0.25", "0.2", "0.4096", "0.9", "1e-30", "inf", "-inf", "-1", "2.", "3"]
VERDICTS = ["valid", "conservative", "invalid"]
SMALL = [
    {"kind": "min_size", "alpha": "0.2", "delta": "0.64", "order": "1", "n": "2"},
    {"kind": "binomial_tail", "n": "4", "k": "4", "p": "0.8", "lower": "0.4096", "upper": "0.5"},
    {"kind": "plan_size", "alpha": "1/2", "delta": "1/4", "below": "1/4", "first": "1"}
    | {"stable": "1"},
    {"kind": "size_table", "columns": [{"alpha": "1/2", "delta": "1/4", "order": ["1", "2"]}]},
    {"kind": "rank_table", "columns": [{"alpha": "1/2", "delta": "1/4", "from": "1", "to": "4"}]},
]
SMALL[3]["columns"][0] |= {"n": ["2", "5"]}
SMALL[4]["columns"][0] |= {"rank": "2", "breakpoints": ["2"]}


def seeds():
    for path in sorted(FIXTURES.glob("*/*.json")):
        data = path.with_suffix(".csv")
        yield path.read_bytes() + (b"\0" + data.read_bytes() if data.exists() else b"")
    terms = {"assumption": "i.i.d.", "accept_rule": checker.ACCEPT_RULE}
    for claim in SMALL:
        yield json.dumps({"format": checker.FORMAT, "version": 1, "claim": claim | terms}).encode()


def mutate(data, max_size, seed):
    """Mostly change a few values and keep the file well formed; otherwise change any bytes."""
    rng, (text, zero, table) = random.Random(seed), data.partition(b"\0")

    def other(match):
        old = match[1].decode("latin-1")
        if rng.random() * len(spots) > 1.5:
            return match[0]
        near = [str(abs(int(old) + x)) for x in (-2, -1, 1, 2)] * 9 if old.isdecimal() else []
        ratio = f"{rng.randint(1, 9)}/{rng.randint(2, 20)}"
        choices = [*near, *VALUES, *[ratio] * 6, str(rng.randrange(30))]
        choices = VERDICTS if old in VERDICTS else list(checker.ENDS) if " " in old else choices
        return f'"{rng.choice(choices)}"'.encode()

    values = re.compile(rb'"([-\d][^"]{0,20}|inf|\w*valid|conservative|\w+ [<>][^"]*)"')
    if rng.random() < 0.15 or not (spots := values.findall(text)):
        return atheris.Mutate(data, max_size)
    text = values.sub(other, text)
    with contextlib.suppress(Exception):  # Where the data can be changed, keep its digest right.
        document, rows = json.loads(text), table.decode().splitlines()
        row = rng.randrange(1, len(rows))
        rows[row] = "".join(rows[row].rpartition(",")[:2]) + rng.choice(VALUES)
        changed = "\n".join(rows).encode()
        for part, scores in audited(document["claim"], changed):
            part["scores_sha256"] = digest(scores)
            part["accepted"] = rng.choice([part["accepted"], str(rng.randint(0, len(scores)))])
        text, table = json.dumps(document).encode(), changed
    return (text + zero + table)[:max_size]


def check(data):
    text, zero, table = data.partition(b"\0")
    try:
        checker.check(text, table if zero else None)
        accepted = True
    except checker.FalseClaim:
        accepted = False
    except checker.Rejected:
        return "not checked"
    claim, outcome = json.loads(text.decode("utf-8-sig"))["claim"], ("false", "true")[accepted]
    if claim["kind"] in ("audit", "group_audit"):
        with contextlib.suppress(*() if accepted else (Exception,)):  # False, and malformed too.
            truth = audit_is_true(claim, table)
            return judged(accepted, truth, outcome)
    elif is_small(claim) and (accepted or claim["kind"] != "plan_size"):
        return judged(accepted, is_true(claim), outcome)
    return f"{outcome}, not judged"


class Misjudged(BaseException):
    """The checker and its judge disagree."""


def judged(accepted, truth, outcome):
    if accepted != truth:
        raise Misjudged(f"the checker found the claim {outcome}")
    return f"{outcome}, and the judge agrees"


def is_small(claim):
    if claim["kind"] not in {"rank", *(known["kind"] for known in SMALL)}:
        return False
    text = json.dumps(claim)
    most = 25 if claim["kind"] == "plan_size" else 110
    wholes = map(int, re.findall(r'"(\d+)"', text))
    return max(wholes) <= most and not re.search(r"\d{40}|e[+-]?\d{3}", text)


def number(text):
    return float(text) if text.endswith("inf") else Fraction(text)


def digest(scores):
    spelt = [
        f"{x}\n" if x in (math.inf, -math.inf) else f"{x.numerator:x}/{x.denominator:x}\n"
        for x in scores
    ]
    return hashlib.sha256("".join(sorted(spelt)).encode()).hexdigest()


def audited(claim, table):
    """Each part of an audit, with its scores."""
    header, *rows = filter(None, csv.reader(table.decode("utf-8-sig").splitlines()))
    for place, part in enumerate(claim.get("groups", [claim]), 1):
        own = [x for x in rows if part is claim or x[header.index("group")] == str(place)]
        yield part, [number(row[header.index("score")]) for row in own]


def audit_is_true(claim, table):
    """Straight from docs/certificate-format.md."""
    (alpha, delta), parts = levels(claim), list(audited(claim, table))
    rank = partial(oracles.rank, alpha=alpha, delta=delta and delta / len(parts))
    return all(part_is_true(*part, claim["accept_rule"], rank) for part in parts)


def part_is_true(part, scores, rule, rank):
    n, ceiling = len(scores), number(part.get("ceiling", "inf"))
    spare, refused, steps = n + 1 - rank(n), 0, []
    for name in ("threshold", "lower", "upper"):
        if name in part:
            sign = -1 if name == "lower" or ">" in rule else 1
            end, top = sign * number(part[name]), ceiling if sign > 0 else math.inf
            accepts = partial(operator.ge if "=" in rule else operator.gt, end)
            inside = [sign * x for x in scores if accepts(sign * x)]
            endless = accepts(top) or (end == top == math.inf and len(inside) == n)
            spare -= 0 if endless else n + 1 - len(inside)
            refused += n - len(inside)
            steps.append(inside.count(end) + 1 if endless else inside.count(max(inside, default=0)))
    verdict = "invalid" if spare < 0 else "conservative" if min(steps) <= spare else "valid"
    stated = int(part["n"]), int(part["required_rank"]), int(part["accepted"]), part["verdict"]
    return (
        stated == (n, rank(n), max(n - refused, 0), verdict)
        and all(x <= ceiling for x in scores)
        and part["scores_sha256"] == digest(scores)
    )
