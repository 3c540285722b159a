"""The doubts that ``certcp risk`` has about a sample, for the rows of a binary controller."""

from dataclasses import replace
from itertools import chain, islice

from certcp.adapters.observing import Trial
from certcp.cases.samples import Judged, Sample, Some
from certcp.inputs.columns import Mask, Reals
from certcp.reports.premises import RULE, Doubt
from certcp.risk.audit import thresholds
from certcp.risk.audit.doubts import doubts_about_classes
from certcp.risk.audit.report import RiskControl
from certcp.risk.design import Design, Spelling
from certcp.risk.flagging import Labelled
from certcp.risk.metrics import METRICS
from certcp.scores.columns import as_scores


def with_marks(
    result: RiskControl, some: Some, scores: Reals | None, positive: Mask, trial: Trial
) -> Judged[RiskControl]:
    """`some` judges the controller on some rows. One with several parameters has no `scores`."""
    known = {x.metric: x.promise.alpha for x in result.risks if x.metric in METRICS.values()}
    others = [x.metric for x in result.risks if scores is None or x.metric not in known]
    doubts: list[Doubt] = []
    if "labels" not in trial.ignore:
        found = (doubts_about_classes(x, positive, Spelling(), may_weigh=False) for x in others)
        doubts += islice(chain.from_iterable(found), 1)
    if scores is None:
        return Judged(result, doubts=doubts)
    rows = Labelled(as_scores(scores), positive)
    if not known:
        sample = Sample(scores=scores, values={"score": rows.scores}, judge_rows=some)
        return Judged(result, lambda: sample, doubts=doubts)
    # Taken as fixed beforehand, its threshold passes whenever the controller does.
    design = Design(
        alphas=known,
        delta=result.promise.delta,
        deployed=(result.threshold,),
        held_out=True,
        arithmetic="float64",
        spelling=_Elsewhere(ignored=trial.ignore),
    )
    alone = thresholds.judged(rows, design, None)
    assert alone.sample is not None
    sample = replace(alone.sample(), judge_rows=some)
    # Its rule was seen at work, so doubts about which rule is meant do not apply.
    doubts += [doubt for doubt in alone.doubts if doubt.premise != RULE]
    return Judged(result, lambda: sample, doubts=doubts)


class _Elsewhere(Spelling):
    """An option such as the prevalence is not one of `audit_model`."""

    def option(self, name: str) -> str:
        return f"{name} to certcp.risk.threshold"
