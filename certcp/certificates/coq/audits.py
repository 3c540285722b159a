"""Audits as theorems in the words of proofs/coq/checker/AuditClaims.v."""

from certcp import checker
from certcp.certificates.coq import terms
from certcp.certificates.coq.script import Promise, Script, finish
from certcp.checker import Fields, Rejected

_ENDS = {
    "score <= threshold": {"threshold": "AtMost"},
    "score < threshold": {"threshold": "Below"},
    "score >= threshold": {"threshold": "AtLeast"},
    "score > threshold": {"threshold": "Above"},
    "lower <= score <= upper": {"lower": "AtLeast", "upper": "AtMost"},
    "lower < score < upper": {"lower": "Above", "upper": "Below"},
}
_VERDICTS = {"valid": "Valid", "conservative": "Conservative", "invalid": "Invalid"}


def audit(claim: Fields, script: Script) -> None:
    promise, rule = Promise(claim), _accept_rule(claim)
    _deployment(claim, checker.attached(claim, "score")[0], promise, rule, script, "deployment")
    finish(claim, promise.delta is not None, rule)


def group_audit(claim: Fields, script: Script) -> None:
    groups, rule = claim.items("groups"), _accept_rule(claim)
    promise = Promise(claim, len(groups))
    texts: dict[str, list[str]] = {str(place): [] for place in range(1, len(groups) + 1)}
    for place, text in zip(*checker.attached(claim, "group", "score"), strict=True):
        if place not in texts:
            raise Rejected("the data has a group that the claim has not")
        texts[place].append(text)
    for (place, own), value in zip(texts.items(), groups, strict=True):
        group = Fields(value, f"group {place}")
        group.take("name")
        _deployment(group, own, promise, rule, script, f"group_{place}")
        group.finish()
    script.leave_out("the groups' names, for which their places in the certificate stand")
    if promise.delta is not None:
        script.leave_out("that the groups' shares of delta add up to a promise for all at once")
    finish(claim, promise.delta is not None, rule)


def _accept_rule(claim: Fields) -> str:
    rule = claim.given.get("accept_rule")
    if not isinstance(rule, str) or rule not in _ENDS:
        raise Rejected(f"the accept rule {checker.quote(rule)} is unknown")
    return rule


def _deployment(
    fields: Fields, texts: list[str], promise: Promise, rule: str, script: Script, name: str
) -> None:
    """One set of scores, with its thresholds and its verdict."""
    n, verdict = fields.whole("n"), _VERDICTS[fields.choice("verdict", *_VERDICTS)]
    script.effort.read(len(texts))
    promise.charge(script, [n])
    scores = [checker.number(text, "a score") for text in texts]
    ends = [f"Score {sign} {terms.number(fields.number(x))}" for x, sign in _ENDS[rule].items()]
    ceiling = fields.probability("ceiling") if "ceiling" in fields.left else None
    record = {
        "scores": script.define(f"{name}_scores", "list number", terms.number_list(scores)),
        "ends": f"[{'; '.join(ends)}]",
        "ceiling": "PlusInf" if ceiling is None else terms.number(ceiling),
        "size_claimed": n,
        "accepted": fields.whole("accepted"),
        "required_rank": fields.whole("required_rank"),
        "verdict": verdict,
    }
    entries = ";\n     ".join(f"{field} := {term}" for field, term in record.items())
    script.define(name, "audit", f"{{| {entries} |}}")
    words = (
        f"The required rank is the least that {promise.words}. The counts and the verdict follow "
        "from the scores."
    )
    script.state(claim := f"{name}_claim", f"audit_is_true {name} {promise.term}", words)
    if verdict == "Invalid":
        words = "It DOES NOT PASS: its rule rejects more ranks than the required rank leaves over."
        proof = f"exact (audit_fails {claim} eq_refl)"
        script.state(f"{name}_does_not_pass", f"rejects_too_much {name} = true", words, proof)
    else:
        words = (
            "It passes: its rule accepts every new score between two order statistics that are the "
            "required rank apart, provided that new scores keep to the ceiling, and are not "
            "infinite where a strict rule would reject that."
        )
        proof = f"exact (audit_passes {claim} eq_refl)"
        script.state(f"{name}_passes", f"accepts_enough {name}", words, proof)
        script.leave_out("that the ranks were fixed before the scores were seen")
        if promise.delta is not None and {"AtLeast", "Above"} & {*_ENDS[rule].values()}:
            script.leave_out("that the required rank keeps its PAC promise with a lower end too")
    fields.take("scores_sha256")
    script.leave_out("that scores_sha256 is the digest of the scores, which certcp has checked")
    if "arithmetic" in fields.left:
        fields.take("arithmetic")
        script.leave_out("the field arithmetic, which says how the scores were worked out")
