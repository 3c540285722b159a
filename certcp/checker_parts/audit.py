"""The verdict on a threshold follows from the scores in the data file."""

import hashlib
import operator

from .data import attached, bound, by_place, read_scores
from .fields import INF, KINDS, MINUS_INF, Fields, Number, Rejected, quote, require
from .plain import FOUND, PROVED, covering, first_few, provided, unchecked
from .rules import Rule, promise
from .table_rules import TableRule
from .work import spend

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
