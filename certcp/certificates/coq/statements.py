"""Each kind of claim as theorems in the words of proofs/coq/checker/Claims.v.

The claim is read afresh and strictly. A kind, field or value that the checker has learnt and this
file has not is refused, since to leave it out would prove some other claim.
"""

from collections.abc import Callable

from certcp import checker
from certcp.certificates.coq import audits, terms
from certcp.certificates.coq.script import Promise, Script, finish
from certcp.checker import Fields, Rejected


def script_of(certificate: bytes, data: bytes | None) -> Script:
    document = Fields(checker.parse(certificate), "the certificate")
    document.choice("format", "certcp-certificate")
    if (version := document.take("version")) != 1:
        raise Rejected(f"the version {checker.quote(version)} is unknown")
    claim, script = Fields(document.take("claim"), "the claim", data), Script()
    document.finish()
    kind = claim.take("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        raise Rejected(f"it proves the kinds {', '.join(KINDS)}, and not {checker.quote(kind)}")
    KINDS[kind](claim, script)
    if not script.paragraphs:
        raise Rejected("it has no column or group, so there is nothing to prove")
    return script


def _rank(claim: Fields, script: Script) -> None:
    promise, n, rank = Promise(claim), claim.whole("n"), claim.whole("rank")
    finish(claim, promise.delta is not None)
    promise.charge(script, [n])
    words = (
        f"Among n calibration scores, the one of this rank, as a threshold, {promise.words}. "
        "No lower rank does. Rank n + 1 stands for the threshold +inf."
    )
    script.state("claim", f"least_rank {promise.term} {terms.named(n=n, rank=rank)}", words)


def _min_size(claim: Fields, script: Script) -> None:
    promise, order, n = Promise(claim), claim.whole("order"), claim.whole("n")
    finish(claim, promise.delta is not None)
    promise.charge(script, [n])
    words = (
        "Among n calibration scores, the one of this order, counted from the largest, "
        f"{promise.words}. Among fewer it does not."
    )
    script.state("claim", f"least_size {promise.term} {terms.named(order=order, n=n)}", words)


def _binomial_tail(claim: Fields, script: Script) -> None:
    n, k = claim.whole("n"), claim.whole("k")
    values = {name: claim.probability(name) for name in ("p", "lower", "upper")}
    finish(claim, iid=True)
    for bound in ("lower", "upper"):
        script.effort.compare(n, values["p"], values[bound], times=1)
    arguments = terms.named(n=n, k=k, **{name: terms.rational(x) for name, x in values.items()})
    script.state("claim", f"tail_between {arguments}", "lower <= P(Bin(n, p) >= k) <= upper.")


def _rows(column: Fields, key: str, answer: str) -> list[tuple[int, int]]:
    keys, answers = column.wholes(key), column.wholes(answer)
    if len(keys) != len(answers):
        raise Rejected(f"{key} and {answer} differ in length")
    return list(zip(keys, answers, strict=True))


def _rank_column(column: Fields, promise: Promise, script: Script, name: str) -> None:
    if "breakpoints" not in column.left:
        rows = _rows(column, "n", "rank")
        promise.charge(script, [n for n, _ in rows])
        table = script.define(f"{name}_rows", "list (N * N)", terms.whole_list(rows))
        words = f"Each row (n, rank) gives the least rank that {promise.words}."
        script.state(name, f"least_ranks {promise.term} {table}", words)
        return
    first, last, rank = map(column.whole, ("from", "to", "rank"))
    sizes = column.wholes("breakpoints")
    promise.charge(script, [*sizes, last])
    breakpoints = script.define(f"{name}_breakpoints", "list N", terms.whole_list(sizes))
    arguments = terms.named(first=first, last=last, rank=rank, breakpoints=breakpoints)
    words = (
        f"At every n from first to last, the least rank that {promise.words}, is "
        "rank + (n - first) - (the number of breakpoints that are <= n)."
    )
    script.state(name, f"staircase {promise.term} {arguments}", words)


def _size_column(column: Fields, promise: Promise, script: Script, name: str) -> None:
    rows = _rows(column, "order", "n")
    promise.charge(script, [n for _, n in rows])
    table = script.define(f"{name}_rows", "list (N * N)", terms.whole_list(rows))
    words = (
        "Each row (order, n) gives the least n at which the score of that order, counted from the "
        f"largest, {promise.words}."
    )
    script.state(name, f"least_sizes {promise.term} {table}", words)


def _table(
    claim: Fields, script: Script, state: Callable[[Fields, Promise, Script, str], None]
) -> None:
    if claim.data is not None:
        raise Rejected(
            "it proves the table in the certificate, not the rows of a second file; leave that out"
        )
    iid = False
    for place, value in enumerate(claim.items("columns"), 1):
        column = Fields(value, f"column {place}")
        state(column, promise := Promise(column), script, f"column_{place}")
        column.finish()
        iid |= promise.delta is not None
    if "limit" in claim.left:  # It leaves the truth of the claim as it is.
        limit = claim.choice("limit", "lower", "two-sided")
        script.leave_out(f"that these ranks and orders of one upper limit serve for {limit} limits")
    finish(claim, iid)


KINDS: dict[str, Callable[[Fields, Script], None]] = {
    "rank": _rank,
    "min_size": _min_size,
    "binomial_tail": _binomial_tail,
    "rank_table": lambda claim, script: _table(claim, script, _rank_column),
    "size_table": lambda claim, script: _table(claim, script, _size_column),
    "audit": audits.audit,
    "group_audit": audits.group_audit,
}
