"""Whether a certificate is well formed, straight from docs/certificate-format.md."""

import csv
import io
import json
import re
from fractions import Fraction
from functools import lru_cache


class Malformed(Exception):
    pass


class TooLarge(Exception):
    pass


def expect(holds):
    if not holds:
        raise Malformed


@lru_cache(2**12)
def number(text):
    if len(text) > 4000 or re.search(r"[eE][+-]?\d{5}", text):
        raise TooLarge
    return float(text) if text.endswith("inf") else Fraction(text)


def spelt(pattern, rule=lambda _: True):
    return lambda x: type(x) is str and re.fullmatch(pattern, x, re.ASCII) and rule(number(x))


def one_of(*options):
    return lambda x: any(type(x) is type(option) and x == option for option in options)


def list_of(test, least=1):
    return lambda x: type(x) is list and len(x) >= least and all(map(test, x))


def is_text(x):
    return type(x) is str


def has(fields, x):
    """Exactly these fields, each of its type. One whose name ends in ? may be absent."""
    tests = {name.rstrip("?"): test for name, test in fields.items()}
    needed = {name for name in fields if not name.endswith("?")}
    fits = type(x) is dict and needed <= x.keys() <= tests.keys()
    return fits and all(tests[name](value) for name, value in x.items())


_WHOLE = r"(0|[1-9]\d*)"
_RATIONAL = _WHOLE + r"(/[1-9]\d*|(\.\d+)?(e[+-]?\d+)?)"
WHOLE, ORDER = spelt(_WHOLE), spelt(_WHOLE, lambda x: x >= 1)
PROBABILITY, WIDTH = spelt(_RATIONAL, lambda x: x <= 1), spelt(_RATIONAL, lambda x: 0 < x <= 1)
LEVEL = spelt(_RATIONAL, lambda x: 0 < x < 1)
NUMBER = spelt(r"[+-]?(inf|\d+/[1-9]\d*|\d+(\.\d*)?([eE][+-]?\d+)?)")
LEVELS = {"alpha": LEVEL, "delta?": LEVEL}
LIMIT = one_of("lower", "two-sided")
IID = ("binomial_tail", "holdout_size", "class_budget", "reach_table", "plan_table")
CLOSED = ["score <= threshold", "score >= threshold", "lower <= score <= upper"]
RULES = CLOSED + [rule.replace("=", "") for rule in CLOSED]


def rises(texts):
    return [*map(int, texts)] == sorted({*map(int, texts)})


def is_rank_column(x):
    steps = {"from": WHOLE, "to": WHOLE, "rank": WHOLE, "breakpoints": list_of(WHOLE, 0)}
    if has(LEVELS | steps, x):
        return rises([x["from"], *x["breakpoints"], int(x["to"]) + 1])
    listed = has(LEVELS | {"n": list_of(WHOLE), "rank": list_of(WHOLE)}, x)
    return listed and len(x["n"]) == len(x["rank"]) and rises(x["n"])


def is_size_column(x):
    listed = has(LEVELS | {"order": list_of(ORDER), "n": list_of(WHOLE)}, x)
    return listed and len(x["order"]) == len(x["n"]) and rises(x["order"])


def handbook_fields(claim):
    both, word = {"alpha": LEVEL, "delta": LEVEL}, str(claim.get("reached"))
    window = both | {"below": WIDTH, "above?": WIDTH, "first": WHOLE, "stable": WHOLE}
    plan = both | {"good": LEVEL, "beta": LEVEL, "n": WHOLE, "failures": WHOLE}
    between = {"accept_rule": one_of(CLOSED[2]), "n": WHOLE}
    limits = between | ({"alpha": LEVEL, "m": WHOLE, "at_least": ORDER} if "m" in claim else LEVELS)
    ends = {"lower": WHOLE, "upper": WHOLE}
    reach = {"delta" if word == "coverage" else "alpha": LEVEL, "order": ORDER}
    reach |= {"n": list_of(WHOLE), word: list_of(PROBABILITY)}
    return {
        "plan_size": window,
        "acceptance_plan": plan,
        "plan_table": {"plans": list_of(lambda x: has(window, x) or has(plan, x))},
        "limits": limits | ends,
        "limits_size": limits | {"lower_order": WHOLE, "upper_order": WHOLE},
        "quantile_ranks": between | ends | {"quantile": LEVEL, "delta": LEVEL},
        "holdout_size": dict.fromkeys(("dropped_coverage", "significance", "power"), LEVEL)
        | {"n": WHOLE, "rank": ORDER, "total": WHOLE, "failures": WHOLE},
        "class_budget": LEVELS
        | {"order": ORDER, "per_class": WHOLE, "shares": list_of(WIDTH), "beta": LEVEL, "n": WHOLE},
        "reach_table": {"reached": one_of("coverage", "confidence"), "step": LEVEL, "limit?": LIMIT}
        | {"columns": list_of(lambda x: has(reach, x) and len(x["n"]) == len(x[word]))},
    }


def fields_of(claim):
    from tests.certificates import second_logs, second_parts, second_risks, second_shift

    if claim.get("kind") == "shift":
        return second_shift.fields_of(claim)
    if claim.get("kind") in second_logs.KINDS:
        return second_logs.fields_of(claim)
    if claim.get("kind") in second_parts.KINDS:
        return second_parts.fields_of(claim)
    if claim.get("kind") in second_risks.KINDS:
        return second_risks.fields_of(claim)
    ends = ("lower", "upper") if "lower" in str(claim.get("accept_rule")) else ("threshold",)
    part = dict.fromkeys(("n", "accepted", "required_rank"), WHOLE) | dict.fromkeys(ends, NUMBER)
    part |= {"ceiling?": PROBABILITY, "arithmetic?": is_text}
    part |= {} if "data_sha256" in claim else {"scores_sha256": is_text}
    part["verdict"] = one_of("valid", "conservative", "invalid")
    run = dict.fromkeys(("misses", "infinite", "empty"), WHOLE)
    run |= {"scores": list_of(lambda x: NUMBER(x) and x != "-inf"), "thresholds": list_of(NUMBER)}
    run["update"] = one_of("unprojected", "projected", "none")
    if claim.get("update") != "none":
        run |= dict.fromkeys(("first_level", "next_level", "lower", "upper"), NUMBER)
        run |= {"alpha": LEVEL, "step": WIDTH}
    if claim.get("update") == "unprojected":
        run["bound"] = NUMBER
    audit = LEVELS | {"accept_rule": one_of(*RULES), "data_sha256?": is_text}
    return {
        "rank": LEVELS | {"n": WHOLE, "rank": WHOLE},
        "min_size": LEVELS | {"order": ORDER, "n": WHOLE},
        "binomial_tail": {"n": WHOLE, "k": WHOLE}
        | dict.fromkeys(("p", "lower", "upper"), PROBABILITY),
        "rank_table": {"columns": list_of(is_rank_column), "limit?": LIMIT},
        "size_table": {"columns": list_of(is_size_column), "limit?": LIMIT},
        "audit": audit | part,
        "group_audit": audit | {"groups": list_of(lambda x: has(part | {"name": is_text}, x))},
        "online_run": run,
        **handbook_fields(claim),
    }.get(str(claim.get("kind")))


def has_delta(claim):
    return any("delta" in x for x in claim.get("columns", [claim]))


def assumption(claim):
    from tests.certificates import second_logs

    if claim["kind"] in second_logs.KINDS:
        return second_logs.assumption(claim)
    if claim["kind"] == "online_run":
        return "none"
    if claim["kind"] == "shift":
        return "i.i.d." if "tolerance" in claim else "exchangeable"
    if claim["kind"] == "weighted_audit":
        return "covariate shift"
    return "i.i.d." if has_delta(claim) or claim["kind"] in IID else "exchangeable"


def read(text, data):
    """The claim. Its data file is read by `rows_of`."""

    def once(pairs):
        expect(len(dict(pairs)) == len(pairs))
        return dict(pairs)

    try:
        document = json.loads(text.decode("utf-8-sig"), object_pairs_hook=once)
    except (ValueError, RecursionError):
        raise Malformed from None
    head = {"format": one_of("certcp-certificate"), "version": one_of(1)}
    expect(has(head | {"claim": lambda x: type(x) is dict}, document))
    claim = document["claim"]
    expect(fields := fields_of(claim))
    common = {"kind": is_text, "assumption": is_text, "accept_rule": one_of(CLOSED[0])}
    expect(has(common | fields, claim) and claim["assumption"] == assumption(claim))
    if claim["kind"] == "online_run":
        expect(len(claim["scores"]) == len(claim["thresholds"]))
        step = number(claim.get("step", "0"))
        expect(-step <= number(claim.get("first_level", "0")) <= 1 + step)
    has_data = claim["kind"].endswith("audit") or "data_sha256" in claim
    expect(claim["kind"] in ("rank_table", "size_table") or (data is not None) == has_data)
    return claim


def rows_of(claim, data):
    try:
        lines = io.StringIO(data.decode("utf-8-sig"), newline="")
        header, *rows = [row for row in csv.reader(lines, strict=True) if row]
    except (ValueError, csv.Error):
        raise Malformed from None
    if "columns" in claim:
        other = "rank" if claim["kind"] == "rank_table" else "order"
        fields = {"n": WHOLE, other: WHOLE, "alpha": LEVEL}
        expect(("delta" in header) == has_delta(claim))
        fields |= {"delta": LEVEL} if has_delta(claim) else {}
    else:
        places = [str(place) for place, _ in enumerate(claim.get("groups", []), 1)]
        fields = {"score": NUMBER} | ({"group": one_of(*places)} if places else {})
    expect(all(header.count(name) == 1 for name in fields))
    expect(all(len(row) == len(header) for row in rows))
    found = [{name: row[header.index(name)] for name in fields} for row in rows]
    expect(all(has(fields, row) for row in found))
    return found
