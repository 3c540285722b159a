"""Are the log's scores exchangeable with the calibration's, within a tolerance?

Proof: deployment-bound.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from certcp.binomial.beta_binomial import count_at_most
from certcp.cases.premises import examined
from certcp.cases.rules import AcceptRule
from certcp.cases.samples import Judged
from certcp.deployments.links import Link
from certcp.deployments.looks import Look, Pair, ScoredCases
from certcp.inputs.columns import Positions
from certcp.reports.premises import STATEMENTS, VALUES, Remedy
from certcp.reports.words import at_most, counted, percent
from certcp.scores.columns import Scores, doubles
from certcp.shift.bounds import margin_upper
from certcp.shift.doubts import doubts_about_digits
from certcp.shift.report import SHIFTED, Shift
from certcp.shift.walks import Gap, Walk
from certcp.split.audit.ends import End

NAME = "shift"
_CAUSES = (
    "Possible causes",
    "The cases or their units have changed, or the model was fitted on calibration rows, or those "
    "were filtered.",
)
_SMALL = 5
"""The most percentage points that are offered as a tolerance."""


def shift_link(look: Look, rule: AcceptRule, significance: Fraction, tolerance: Fraction) -> Link:
    """Every pair of samples has its share of the significance, so any one may be picked.

    That which lies furthest apart is tested; or if chance explains them all, the largest.
    """
    too_few = Link(NAME, None, "the log's finished periods hold too few cases yet.")
    if not look.pairs:
        return too_few
    ours, theirs = (doubles(x.scored.scores.keys) for x in (look.calibration, look.log))
    samples = {x.words: (Scores(ours[x.calibration]), Scores(theirs[x.log])) for x in look.pairs}
    two_sided = rule.has_two_ends and "lower" not in look.log.scored.columns
    level, higher = _short(significance * look.share), rule.higher_is_better

    def urgency(span: str) -> tuple[bool, float, Fraction]:
        """The last is the least tolerance that the pair passes."""
        walk = Walk.of(*samples[span], higher)
        n, m, (fall, rise) = walk.n, walk.m, walk.extremes()
        gap, chance = fall.fall, count_at_most(fall.new, m, n, fall.calibration)
        if two_sided and -rise.fall > gap:
            gap, chance = -rise.fall, count_at_most(rise.calibration, n, m, rise.new)
        if chance > level:  # That of this gap at its own threshold, which the p-value exceeds.
            return False, m, Fraction(0)
        least = gap - margin_upper(n, m, level, 1 + two_sided)
        return True, float(least if tolerance else gap * math.sqrt(n * m / (n + m))), least

    urgencies = {pair.words: urgency(pair.words) for pair in look.pairs}
    pair = max(look.pairs, key=lambda x: urgencies[x.words][:2])
    span = pair.words
    shift = Shift.of(*samples[span], level, tolerance, two_sided, higher)
    if not shift.could_fail:
        return too_few
    if shift.finding == SHIFTED:
        deployed = _deployed(look, pair, rule)
        shift = _examined(replace(shift, deployed=deployed), look, span)
        fall = shift.statistic if deployed is None else deployed[1].fall
        remedies = _tolerating(max(fall, *(x[2] for x in urgencies.values())))
        return Link(NAME, shift.verdict, facts=[_CAUSES], remedies=remedies, part=shift)
    shift = _examined(shift, look, span)
    beyond = f" beyond the tolerance of {percent(tolerance)}" if tolerance else ""
    unseen = at_most(100 * shift.shift_upper, 3)
    gist = f"No shift{beyond} is found, though one of {unseen} percentage points is not ruled out."
    return Link(NAME, shift.verdict, gist=gist, part=shift)


def _deployed(look: Look, pair: Pair, rule: AcceptRule) -> tuple[str, Gap] | None:
    """The threshold that ships, and what it covers. None if each end has a score of its own."""
    ends = rule.thresholds[pair.group] if rule.groups else rule.thresholds
    if len(ends) == 2 and "lower" in look.log.scored.columns:
        return None
    signs = (-1, 1) if len(ends) == 2 else (-1 if rule.higher_is_better else 1,)

    def covered(side: ScoredCases, rows: Positions) -> int:
        each = zip(signs, ends, strict=True)
        flags = [End(side.scored.scores, sign, rule.strict).accepts(end) for sign, end in each]
        return int(np.all(flags, 0)[rows].sum())

    ours, theirs = covered(look.calibration, pair.calibration), covered(look.log, pair.log)
    fall = Fraction(ours, len(pair.calibration)) - Fraction(theirs, len(pair.log))
    return " to ".join(ends), Gap(ours, theirs, fall)


def _tolerating(fall: Fraction) -> list[Remedy]:
    """A large fall is never offered as one to live with."""
    points = max(math.ceil(100 * fall), 1)
    if points > _SMALL:
        return []
    condition = f"a fall of {counted(points, 'percentage point')} does no harm"
    return [Remedy(condition, {"tolerance": points / 100})]


def _examined(shift: Shift, look: Look, span: str) -> Shift:
    """The audit and the monitor have each looked at one file. Only the digits of both are left."""
    cases, scored = look.log.cases, look.log.scored
    question = replace(cases.question(scored.words, scored.columns), facts=[("Tested", span)])
    shift, name = replace(shift, question=question), next(iter(scored.columns.values()))
    literal = Remedy("these are the real values", {"literal": name})
    doubts = () if name in cases.selection.literal else doubts_about_digits(shift, literal)
    return examined(Judged(shift, doubts=doubts, omitted=[x for x in STATEMENTS if x != VALUES]))


def _short(level: Fraction) -> Fraction:
    """Rounded down to two digits, for a reader."""
    scale = 10
    while level * scale < 10:
        scale *= 10
    return Fraction(math.floor(level * scale), scale)
