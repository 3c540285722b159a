"""Judge a threshold on weighted scores. The weights decide which rank is required."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from certcp.cases.premises import examined
from certcp.cases.samples import Judged, Sample
from certcp.certificates.decimal_text import score_texts
from certcp.errors import InputError, brief
from certcp.inputs.columns import Column, Mask
from certcp.inputs.levels import level, with_complements
from certcp.inputs.numbers import Extended, Number, as_flag, extended, rational, to_text
from certcp.inputs.pairing import paired
from certcp.reports.answers import Answer, level_record
from certcp.reports.plots import Axes
from certcp.reports.premises import EXCHANGEABILITY, SAMPLE, Doubt, Remedy
from certcp.reports.sizes import Sizes, with_sizes
from certcp.reports.words import at_least, counted, level_words, percent, percent_at_least
from certcp.results import Certified, Judgement
from certcp.scores.arithmetic import EXACT, as_float
from certcp.scores.columns import Scores, as_scores
from certcp.scores.precision import with_precision
from certcp.scores.weights import WeightedScores, as_weights, exact_sums
from certcp.split.audit.claim_parts import end_fields, issue_with_rows, plain_verdict
from certcp.split.audit.claims import refuse_too_many
from certcp.split.audit.doubts import Declarations, split_off, stated
from certcp.split.audit.headlines import headline_of, shown
from certcp.split.audit.judging import judge
from certcp.split.audit.outcomes import arithmetics
from certcp.split.audit.plots import plot_scores
from certcp.split.audit.report import Audit
from certcp.split.audit.rules import Comparison
from certcp.split.audit.samples import sample_of_scores
from certcp.verdicts import Verdict

ASSUMPTION = "covariate shift"
_ASSUMED = (
    "Each weight must be exactly how much more common such a case now is, and nothing else may "
    "have changed. Estimated weights carry no guarantee."
)


@dataclass(frozen=True, kw_only=True)
class WeightedAudit(Judgement):
    """One threshold against weighted scores, for test cases up to one weight."""

    finding: Verdict | None
    n: int
    alpha: Fraction
    test_weight: Fraction
    threshold: Any
    required_threshold: Any
    safe_threshold: Any
    accepted: int
    placed: Audit = field(repr=False, compare=False)
    """The threshold among the scores. Its guarantees are for equal weights, and do not apply."""
    weights: Scores = field(repr=False, compare=False)
    notes: tuple[str, ...] = ()
    sizes: Sizes | None = field(default=None, repr=False, compare=False)
    assumption = ASSUMPTION

    @cached_property
    def _weights(self) -> tuple[Fraction, Fraction]:
        """That of the accepted scores, and that of them all."""
        order = np.argsort(~_accepted(self.placed), kind="stable")
        sums, scale = exact_sums(self.weights.take(order))
        return Fraction(sums[self.accepted], scale), Fraction(sums[-1], scale)

    @property
    def share(self) -> Fraction:
        """Of all the weight, the test case's included, that the threshold accepts."""
        accepted, total = self._weights
        return Fraction(self.placed.ranks[1] > self.n or accepted / (total + self.test_weight))

    @property
    def largest_test_weight(self) -> Extended:
        """For which the threshold is still valid; negative if it is for none."""
        if self.placed.ranks[1] > self.n:
            return np.inf
        accepted, total = self._weights
        return accepted / (1 - self.alpha) - total

    def answer(self) -> Answer:
        audit, own, most = self.placed, to_text(self.test_weight), self.largest_test_weight
        share, cases = percent_at_least(self.share, 1 - self.alpha), counted(self.n, "case")
        weight = f"The threshold covers {share} of the weight of {cases} and a new one"
        served = "any weight" if isinstance(most, float) else f"a weight of up to {at_least(most)}"
        facts = [
            ("Calibration", f"{weight}, and must cover {percent(1 - self.alpha)}."),
            ("New cases", f"It is enough for {'none' if most <= 0 else f'a case of {served}'}."),
            ("Caution", _ASSUMED),
            *(("Note", note) for note in self.notes),
        ]
        method = [
            ("Inputs", f"n = {self.n}, {level_words(self.alpha, None)}, test weight {own}"),
            ("Required", shown(audit, self.required_threshold)),
            ("Accepted", f"{self.accepted} scores, with {at_least(self.share)} of all the weight"),
            ("Accept rule", audit.accept_rule),
        ]
        if audit.arithmetic != EXACT:
            method.append(("Arithmetic", audit.arithmetic))
        names = "threshold", "required_threshold", "safe_threshold", "largest_test_weight"
        record = {
            "verdict": self.verdict,
            "n": self.n,
            **level_record(self.alpha, None),
            "test_weight": own,
            **{name: to_text(extended(getattr(self, name), name)) for name in names},
            "accepted": self.accepted,
            "share": to_text(self.share),
            "arithmetic": audit.arithmetic,
            "accept_rule": audit.accept_rule,
            "assumption": ASSUMPTION,
            "notes": list(self.notes),
        }
        answer = Answer(self._headline(), facts, record, method=method)
        return with_sizes(answer, self.sizes, "New cases")

    def _headline(self) -> str:
        audit, own = self.placed, to_text(self.test_weight)
        if not audit.is_finite and self.verdict in (None, "invalid"):
            lead = "INVALID: no" if self.verdict else "No"
            return (
                f"{lead} finite threshold can promise {percent(1 - self.alpha)} coverage for a "
                f"test weight of {own}. Calibrate on more cases."
            )
        if self.verdict is None or self.passed:
            premise = f"the weights are right, and no new case weighs more than {own}"
            return f"{headline_of(audit)} That holds if {premise}."
        return headline_of(audit)

    def _claim(self) -> Certified:
        refuse_too_many(self.n)
        ((end, scores),) = end_fields(self.placed)
        weights = (text.removeprefix("-") for text in score_texts(self.weights))  # As in -0.0.
        fields = {"alpha": self.alpha, "test_weight": self.test_weight, "n": self.n, **end}
        rows, verdict = zip(scores, weights, strict=True), plain_verdict(self)
        return issue_with_rows(
            "weighted_audit", self, "score,weight", rows, **fields, verdict=verdict
        )

    def pictures(self) -> list[Axes]:
        return [plot_scores(self.placed)]


@with_complements
@paired("scores", "weights")
def audit_weighted(
    scores: Column,
    weights: Column,
    threshold: Number | None,
    alpha: Number,
    *,
    test_weight: Number,
    strict: bool = False,
    one_case: bool = False,
    **declared: Unpack[Declarations],
) -> WeightedAudit:
    """`audit_threshold` under covariate shift: the threshold must reach `weighted.threshold`.

    Parameters
    ----------
    scores, weights
        The calibration scores, and the ratio of the test density to the calibration's at each.
    test_weight
        A threshold that passes is valid for every test case of this weight or less. If it serves
        all cases, pass the largest weight that can occur.
    one_case
        Declares that it is for one test case only, so that heavier rows raise no doubt.

    Returns
    -------
    WeightedAudit

    Examples
    --------
    >>> certcp.audit_weighted(range(1, 20), [1] * 19, 18, alpha=0.1, test_weight=1).verdict
    'valid'
    """
    own, shared = split_off(declared)
    asked = as_scores(scores), weights, threshold, level(alpha, "alpha"), test_weight
    own["one_case"] = as_flag(one_case, "one_case")
    return examined(judged_weights(*asked, Comparison(strict=strict), own), shared)


def judged_weights(
    scores: Scores,
    weights: Column | Scores,
    threshold: Any,
    alpha: Fraction,
    test_weight: Number,
    comparison: Comparison,
    declared: Mapping[str, bool],
) -> Judged[WeightedAudit]:
    audit = _judge(scores, weights, threshold, alpha, test_weight, comparison)

    def doubts() -> Iterator[Doubt]:
        heavier = audit.n - int(audit.weights.at_most(audit.test_weight).sum())
        if heavier and not declared["one_case"]:
            most = to_text(rational(audit.weights.order_statistic(audit.n), "weight"))
            yield Doubt(
                SAMPLE,
                f"{heavier} of the {audit.n} calibration rows weigh more than the test weight, "
                f"{to_text(audit.test_weight)}, so new cases will too.",
                [
                    Remedy(
                        "one threshold serves all cases",
                        advice=f"give the largest test weight that can occur: {most} or more",
                    ),
                    Remedy("it is for one case of just that weight", {"one_case": True}),
                ],
                lambda: _judge(scores, weights, threshold, alpha, most, comparison),
            )

    def sample() -> Sample:  # Weights move the threshold, so any share of the rows may be missed.
        return replace(sample_of_scores(audit.placed, scores, None, None), rate=Fraction(1))

    premises = stated(audit, declared["margin"], declared["held_out"])
    words = {SAMPLE: "The rows are one sample, and the weights say how new cases differ from it"}
    return Judged(audit, sample, (), doubts(), premises, {"alpha": alpha}, [EXCHANGEABILITY], words)


def _judge(
    scores: Scores,
    weights: Column | Scores,
    threshold: Any,
    share: Fraction,
    test_weight: Number,
    comparison: Comparison,
) -> WeightedAudit:
    """Proofs: weighted-coverage, float-weights."""
    column, masses = with_precision(scores), as_weights(weights, "weights")
    own, n = rational(test_weight, "test_weight"), len(column)
    if len(masses) != n:
        raise InputError(f"there are {n} scores but {len(masses)} weights; pass one for each")
    if own <= 0:
        raise InputError(f"test_weight={brief(test_weight)} must be positive; pass a test case's")
    ends, deployed = comparison.deployed(column, threshold)
    if len(ends) > 1:
        raise InputError("weighted scores have one threshold, not two ends; give one")
    column = ends[0].scores
    reached = WeightedScores(column, masses).reach(1 - share, own)
    needed = n + 1 if reached == n else column.position(column.element(reached))[0] + 1
    audit = judge(ends, deployed, share, None, needed)
    return WeightedAudit(
        finding=audit.verdict,
        n=n,
        alpha=share,
        test_weight=own,
        threshold=audit.threshold,
        required_threshold=audit.required_threshold,
        safe_threshold=audit.safe_threshold,
        accepted=audit.accepted,
        placed=audit,
        weights=masses,
        notes=audit.notes,
    )


def _accepted(audit: Audit) -> Mask:
    (end,) = audit.ends
    for (way,) in arithmetics([end], [audit.threshold]):
        if way.name == audit.arithmetic:
            return end.accepts_in(way, as_float(audit.threshold))
    return end.accepts(end.as_compared(audit.threshold))
