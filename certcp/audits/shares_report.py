"""The control of a share of rows that are missed, told as coverage."""

from fractions import Fraction

from certcp.reports.answers import Answer
from certcp.reports.words import counted, how_sure, percent, percent_of
from certcp.risk.audit.report import RiskControl
from certcp.verdicts import HOLDS

AS_DEPLOYED = "as deployed"
"""The one candidate, where sets or intervals are judged as they are."""


class SharesCovered(RiskControl):
    """Each unit's loss is the share of its rows, or of its labels, that is missed."""

    title = "Conformal calibration audit"

    def answer(self) -> Answer:
        answer, target = super().answer(), 1 - self.promise.alpha
        share = 1 - Fraction(self.evidence.rate(self.judged))
        seen = percent_of(*share.as_integer_ratio(), beside=target)
        facts = [("Calibration", f"The mean share covered is {seen} in {counted(self.n, 'unit')}.")]
        loss = "Loss", "the share of a unit's rows or labels that is missed"
        method = [loss, *answer.facts, *answer.method]
        return answer._replace(headline=self._headline(), facts=facts, method=method)

    def _headline(self) -> str:
        verdict, name = self.finding, self.name_of(self.judged)
        claim = (
            f"{how_sure(self.promise.delta)}, the mean share covered in a new unit will be "
            f"at least {percent(1 - self.promise.alpha)}"
        )
        if name != AS_DEPLOYED:
            claim += f" at a threshold of {name}"
        if verdict.status == HOLDS:
            return f"{verdict.upper()}: {claim}."
        to_do = "Widen the rule, collect more units, or promise less."
        if self.index is not None:
            to_do = f"Deploy {self.name_of(self.index)} instead."
        return f"{verdict.upper()}: these rows do not show that, {claim}. {to_do}"
