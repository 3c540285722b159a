"""An audit in parts, each with its own rows and its own share of alpha."""

from collections.abc import Callable
from fractions import Fraction

from .data import Columns, attached, bound, by_place
from .fields import Fields, Rejected, quote, require
from .plain import (
    FOUND,
    PROVED,
    covering,
    first_few,
    percent,
    promising,
    proviso_in,
    unchecked,
)
from .rules import Rule, promise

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
