"""The doubts that ``certcp risk`` has about a sample, for the rows of a binary controller."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from certcp.adapters.observing import Trial
from certcp.cases.samples import Judged, Sample, Some
from certcp.inputs.columns import Mask, Reals
from certcp.reports.premises import SAMPLE, Doubt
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
    doubts = [] if "labels" in trial.ignore else [*islice(_about_classes(result, positive), 1)]
    if scores is None:
        return Judged(result, doubts=doubts)
    rows = Labelled(as_scores(scores), positive)
    alphas = {x.metric: x.promise.alpha for x in result.risks if x.metric in METRICS.values()}
    if not alphas:
        sample = Sample(scores=scores, values={"score": rows.scores}, judge_rows=some)
        return Judged(result, lambda: sample, doubts=doubts)
    # Taken as fixed beforehand, its threshold passes whenever the controller does.
    design = Design(
        alphas=alphas,
        delta=result.promise.delta,
        deployed=(result.threshold,),
        held_out=True,
        arithmetic="float64",
        spelling=Spelling(ignored={"labels", *trial.ignore}),
    )
    alone = thresholds.judged(rows, design, None)
    assert alone.sample is not None
    sample = replace(alone.sample(), judge_rows=some)
    # Its rule was seen at work, so doubts about which rule is meant do not apply.
    doubts += [doubt for doubt in alone.doubts if doubt.premise == SAMPLE]
    return Judged(result, lambda: sample, doubts=doubts)


def _about_classes(result: RiskControl, positive: Mask) -> Iterator[Doubt]:
    for risk in result.risks:
        yield from doubts_about_classes(risk.metric, positive, Spelling(), may_weigh=False)
