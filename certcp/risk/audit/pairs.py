"""Two thresholds: one flags, one clears, and the rows between them abstain."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import cycle
from typing import Any

import numpy as np

from certcp import certificates
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Record
from certcp.reports.plots import Axes
from certcp.reports.words import how_sure
from certcp.results import Certified, Judgement
from certcp.risk.audit import method, wording
from certcp.risk.audit.report import CERTIFIED, UNCERTIFIED, RiskControl
from certcp.risk.flagging import side_of
from certcp.scores.nearest_floats import key_of
from certcp.verdicts import BORDERLINE, HOLDS, Verdict, worst


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RiskPair(Judgement):
    """One threshold flags rows as positive, another clears them as negative, and the rest abstain.

    `safe_threshold` and `threshold` are pairs, the lower first.
    """

    flagged: RiskControl
    cleared: RiskControl
    delta: Fraction | None
    delta_each: bool = False
    title, assumption = "Risk control", "i.i.d."

    @property
    def ends(self) -> list[RiskControl]:
        """The lower threshold's result, and the upper one's."""
        return [self.cleared, self.flagged][:: side_of(self._sign)]

    @property
    def n(self) -> int:
        return self.flagged.n

    @property
    def threshold(self) -> tuple[Any, ...] | None:
        return None if self.flagged.deployed is None else tuple(x.threshold for x in self.ends)

    @property
    def safe_threshold(self) -> tuple[Any, ...] | None:
        lower, upper = (end.safe_threshold for end in self.ends)
        if lower is None or upper is None or overlap(lower, upper, "=" not in self._sign):
            return None
        return lower, upper

    @property
    def _sign(self) -> str:
        assert self.flagged.flagging is not None
        return self.flagged.flagging.sign

    @property
    def finding(self) -> Verdict:
        if self.threshold is None:
            return UNCERTIFIED if self.safe_threshold is None else CERTIFIED
        return worst_of(self.flagged, self.cleared)

    @property
    def abstentions(self) -> float | None:
        """The share of these rows that lie between the thresholds."""
        if self.threshold is None and self.safe_threshold is None:
            return None
        return max(self.cleared.shares()[0] - self.flagged.shares()[0], 0.0)

    def answer(self) -> Answer:
        ends = {"Flagged": self.flagged, "Cleared": self.cleared}
        facts = [(label, wording.seen(end, self.question)) for label, end in ends.items()]
        if self.abstentions is not None:
            facts.append(("Cost", wording.abstaining(self.abstentions)))
        facts += wording.provisos(self.ends)
        facts += [("Note", f"{x}: {note}") for x, end in ends.items() for note in end.notes]
        lines = []
        for label, end in ends.items():
            lines.append((label, str(end.finding)))
            lines += [(f"  {name}", words) for name, words in method.lines(end)]
        return Answer(self._headline(), facts, self.record(), method=lines)

    def _headline(self) -> str:
        is_named = self.threshold is not None or self.safe_threshold is not None
        promised = ", and ".join(
            wording.promised(end, self.question, end.name_of(end.judged) if is_named else None)
            for end in (self.flagged, self.cleared)
        )
        alone = " for each threshold taken alone" if self.delta_each else ""
        claim = f"{how_sure(self.delta)}{alone}, {promised}"
        verdict = wording.verdict_on(
            claim, self.finding, None if is_named else "no pair of thresholds"
        )
        to_do = f"Deploy {offered(self)}." if self.finding == CERTIFIED else advice(self)
        return " ".join(filter(None, [verdict, *wording.meanings(self.ends), to_do]))

    def record(self) -> Record:
        records = [end.record() for end in self.ends]
        pairs = {"threshold": self.threshold, "safe_threshold": self.safe_threshold}
        return {
            "verdict": self.finding,
            "n": self.n,
            "delta": self.delta and to_text(self.delta),
            "each": self.delta_each,
            **{name: own and [x[name] for x in records] for name, own in pairs.items()},
            "abstentions": self.abstentions,
            "lower": records[0],
            "upper": records[1],
            "assumption": self.assumption,
        }

    def _claim(self) -> Certified | None:
        return certificates.risk_control(self)

    def pictures(self) -> list[Axes]:
        return [ax for end in self.ends for ax in end.pictures()]


def overlap(lower: Any, upper: Any, strict: bool) -> bool:
    """Whether a row could be both flagged and cleared."""
    return key_of(lower) > key_of(upper) if strict else key_of(lower) >= key_of(upper)


def without_overlap(pair: RiskPair, strict: bool) -> RiskPair:
    """Where the two least cautious thresholds overlap, each gives way in turn until they do not."""
    lower, upper = pair.ends
    if lower.index is None or upper.index is None:
        return pair
    lows, highs = (
        [j for j in np.flatnonzero(x.certified).tolist() if j >= (x.index or 0)][::-1]
        for x in pair.ends
    )
    turn = cycle((lows, highs))
    while overlap(lower.candidates[lows[-1]], upper.candidates[highs[-1]], strict):
        if len(lows) == len(highs) == 1:
            return pair
        if len(places := next(turn)) > 1:
            places.pop()
    ends = [replace(lower, preferred=lows[-1]), replace(upper, preferred=highs[-1])]
    cleared, flagged = ends if lower is pair.cleared else ends[::-1]
    return replace(pair, flagged=flagged, cleared=cleared)


def worst_of(*results: RiskControl | RiskPair) -> Verdict:
    found = worst(result.finding for result in results)
    assert found is not None
    return found


def in_order(part: RiskControl | RiskPair) -> list[RiskControl]:
    return part.ends if isinstance(part, RiskPair) else [part]


def offered(part: RiskControl | RiskPair) -> str:
    """What is certified, as ``--threshold`` takes it; or nothing."""
    ends = in_order(part)
    if part.safe_threshold is None or any(end.unsettled for end in ends):
        return ""
    return ":".join(x.name_of(x.index) for x in ends if x.index is not None)


def advice(part: RiskControl | RiskPair) -> str:
    if isinstance(part, RiskControl) or part.finding.status == HOLDS:
        return wording.advice(in_order(part)[0])
    if part.finding != BORDERLINE and offered(part):
        return f"Deploy {offered(part)}, which is certified."
    stuck = [x for x in part.ends if not x and (x.index is None or x.finding == BORDERLINE)]
    if stuck:
        return wording.advice(max(stuck, key=lambda x: x.rows_needed or math.inf))
    if part.threshold is None:
        return "The certified thresholds overlap, so give a wider grid."
    return "Leave out the thresholds, and a pair will be sought."
