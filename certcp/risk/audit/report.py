"""`RiskControl`: which candidates are certified, and the verdict on one that is deployed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from certcp import certificates
from certcp.inputs.columns import Mask
from certcp.inputs.numbers import rational, to_text
from certcp.reports.answers import Answer, Record, level_record
from certcp.reports.plots import Axes
from certcp.reports.premises import Doubt
from certcp.results import Certified, Judgement
from certcp.risk.audit import margins, method, wording
from certcp.risk.audit.plots import plot_risk
from certcp.risk.corrections import (
    FIXED_SEQUENCE,
    MONOTONE,
    Evidence,
)
from certcp.risk.flagging import Flagging
from certcp.risk.metrics import ERROR, LOSS, Metric, Risk
from certcp.risk.promises import BETTING, Promise
from certcp.risk.units import UnitRule
from certcp.verdicts import FAILS, HOLDS, INVALID, VALID, Verdict

CERTIFIED, UNCERTIFIED = Verdict("certified", HOLDS), Verdict("uncertified", FAILS)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RiskControl(Judgement):
    """The candidates that are certified to keep a promise, and the verdict on a deployed one.

    The verdict is `valid`, `borderline` or `invalid`; with none deployed, `certified` or
    `uncertified`. A candidate that is not certified may still meet the target, but these rows do
    not show it.
    """

    promise: Promise
    each: Promise
    """With the share of delta at which each candidate was tested in the end."""
    correction: str
    evidence: Evidence
    candidates: Sequence[Any]
    """Thresholds, or the names or positions of columns."""
    certified: Mask
    """A mask over the candidates."""
    n: int
    last_first: bool = True
    """Whether a fixed sequence starts at the last candidate."""
    deployed: int | None = None
    metric: Metric = LOSS
    also: Sequence[Risk] = ()
    """The further risks that each certified candidate keeps."""
    flagging: Flagging | None = None
    units: UnitRule | None = None
    preferred: int | None = None
    """The candidate to offer, if not the first that is certified."""
    is_fixed: bool = False
    """Whether the deployed one is declared to have been fixed before these rows were seen."""
    unsettled: tuple[Doubt, ...] = ()
    """The doubts about how it was picked, before they are examined."""
    overruled: Verdict | None = None
    """The verdict, where production's arithmetics disagree."""
    notes: tuple[str, ...] = ()
    title = "Risk control"

    @property
    def finding(self) -> Verdict:
        if self.deployed is None:
            return UNCERTIFIED if self.index is None else CERTIFIED
        return self.overruled or (VALID if self.certified[self.deployed] else INVALID)

    @property
    def assumption(self) -> str:
        return "i.i.d." if self.promise.delta else "exchangeable"

    @property
    def index(self) -> int | None:
        """The least cautious certified candidate within the scores seen; None if none is."""
        if self.preferred is not None:
            return self.preferred
        return int(self.certified.argmax()) if self.certified.any() else None

    @property
    def safe_threshold(self) -> Any:
        """The candidate at `index`, or None."""
        return None if self.index is None else self.candidates[self.index]

    @property
    def threshold(self) -> Any:
        """The candidate that is deployed, or None."""
        return None if self.deployed is None else self.candidates[self.deployed]

    @property
    def risks(self) -> list[Risk]:
        return [Risk(self.metric, self.promise, self.evidence), *self.also]

    @property
    def judged(self) -> int:
        """The candidate that the verdict is about: deployed, offered, or else the closest."""
        chosen = self.index if self.deployed is None else self.deployed
        return self.closest if chosen is None else chosen

    @property
    def cases(self) -> str:
        return self.cases_of(self.metric)

    @cached_property
    def min_size(self) -> int | None:
        """The fewest cases that certify a candidate, which then has no loss at all."""
        return self.each.rows_needed(Fraction(0))

    @cached_property
    def rows_needed(self) -> int | None:
        """With none certified, about how many rows would certify one if the rates stayed as they
        are. None if one is certified, or if no rate is on the right side of the target."""
        return margins.rows_needed(self) if self.index is None else None

    @cached_property
    def proved(self) -> list[Fraction | None]:
        """For each risk, the best rate that these rows prove of the candidate that is judged.

        One that was picked to just meet its target has that. It is None with no delta or no case.

        Proof: risk-together.
        """
        return [margins.proved(self, risk) for risk in self.risks]

    @property
    def is_ordered(self) -> bool:
        return self.correction in (MONOTONE, FIXED_SEQUENCE)

    @property
    def is_picked_in_order(self) -> bool:
        return self.is_ordered and self.deployed is None and len(self.candidates) > 1

    @property
    def is_sequence(self) -> bool:
        bets = self.correction == MONOTONE and self.promise.test == BETTING
        return bets or self.correction == FIXED_SEQUENCE

    @cached_property
    def closest(self) -> int:
        """The candidate that is about the nearest to being certified; in a sequence, the one at
        which it stops."""
        return margins.closest(self)

    def counted_rows(self, metric: Metric) -> Mask:
        """The rows that can be cases of this metric, for a threshold on scores."""
        assert self.flagging is not None
        rows = self.flagging.rows
        return rows.wrong(metric) if metric.is_monotone else np.ones(self.n, bool)

    def answer(self) -> Answer:
        headline, facts = wording.headline(self), wording.facts(self)
        return Answer(headline, facts, self.record(), method=method.lines(self))

    def record(self) -> Record:
        safe, judged, way = self.index, self.judged, self.flagging
        risks = [
            {
                "metric": metric.name,
                "target": to_text(metric.target(promise.alpha)),
                "errors": to_text(Fraction(evidence.total(judged))),
                "count": evidence.count(judged),
                "proved": None if proved is None else to_text(proved),
            }
            for (metric, promise, evidence), proved in zip(self.risks, self.proved, strict=True)
        ]
        record: Record = {
            "verdict": self.finding,
            "n": self.n,
            **risks[0],
            **level_record(self.promise.alpha, self.promise.delta),
            "bound": to_text(self.promise.bound),
            "test": self.promise.test,
            "correction": self.correction,
            "threshold": None if self.deployed is None else self.name_of(self.deployed),
            "safe_threshold": None if safe is None else self.name_of(safe),
            "index": safe,
            "min_size": self.min_size,
            "rows_needed": self.rows_needed,
            "risks": risks,
        }
        if self.units is not None:
            record |= {"units": self.units.units.size, "cover": self.units.cover}
        if way is not None:
            record |= {"accept_rule": f"score {way.sign} threshold", "arithmetic": way.arithmetic}
            record["prevalence"] = way.prevalence and to_text(way.prevalence)
            record["cost"] = self.cost
        return record | {
            "candidates": list(map(self.name_of, range(len(self.candidates)))),
            "certified": self.certified.tolist(),
            "assumption": self.assumption,
            "notes": list(self.notes),
        }

    def name_of(self, j: int) -> str:
        name = self.candidates[j]
        return to_text(rational(name, "threshold")) if self._has_numbers else str(name)

    @cached_property
    def _has_numbers(self) -> bool:
        return all(isinstance(x, int | float | Fraction | np.number) for x in self.candidates)

    def cases_of(self, metric: Metric) -> str:
        return metric.cases if self.units is None else self.units.cases(metric)

    def shares(self) -> tuple[float, float | None, float | None]:
        """Of the rows, of the positives and of the negatives: the shares that are flagged."""
        assert self.flagging is not None
        flags, positive = self.flagging.flags(self.judged), self.flagging.rows.positive
        found, false = (
            float(x.mean()) if len(x) else None for x in (flags[positive], flags[~positive])
        )
        if (prevalence := self.flagging.prevalence) is None or found is None or false is None:
            return float(flags.mean()), found, false
        return float(prevalence * found + (1 - prevalence) * false), found, false

    @cached_property
    def cost(self) -> Record | None:
        """What the threshold does on these rows. It decides nothing."""
        if self.flagging is None or (self.deployed is None and self.index is None):
            return None
        flagged, found, false = self.shares()
        if any(risk.metric is ERROR for risk in self.risks):
            return {"abstentions": 1 - flagged}
        return {"flagged": flagged, "recall": found, "fpr": false}

    def _claim(self) -> Certified | None:
        return certificates.risk_control(self)

    def pictures(self) -> list[Axes]:
        names = self.candidates if self._has_numbers else list(map(str, self.candidates))
        offered = None if self.index == self.deployed else self.index
        marks = {"certified": (offered, VALID), "deployed": (self.deployed, self.finding)}
        return [
            plot_risk(
                x.evidence,
                replace(self.each, alpha=x.promise.alpha, test=x.promise.test),
                x.metric,
                names,
                marks,
            )
            for x in self.risks
        ]
