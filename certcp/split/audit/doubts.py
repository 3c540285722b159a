"""Signs that the rule which an audit judged is not the one that these rows calibrated."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.cases.samples import Declared
from certcp.cases.statistics import likeness
from certcp.errors import brief
from certcp.inputs.label_sets import LabelSets
from certcp.inputs.labels import label_codes
from certcp.inputs.numbers import as_flag, nearest_float
from certcp.reports.premises import CHECKED, DECLARED, FIXED, RULE, Doubt, Premise, Remedy
from certcp.reports.words import percent_of
from certcp.split.audit.ends import Placement
from certcp.split.audit.judging import placed, requirement
from certcp.split.audit.predictions_report import PredictionAudit
from certcp.split.audit.report import Audit
from certcp.split.audit.windows import is_chosen_pair, is_narrowest
from certcp.verdicts import CONSERVATIVE

_OWN = "margin", "signed", "held_out"
_RARE = Fraction(1, 1000)
ON_PURPOSE = Remedy("you made it wider than needed on purpose", {"margin": True})
_OTHERWISE = Remedy(
    "it was made in other units, for another score or from other rows", advice="audit those"
)


class Declarations(Declared, total=False):
    """Each is the option of ``certcp audit`` that has its name."""

    margin: bool
    signed: bool
    held_out: bool


def split_off(declared: Declarations) -> tuple[dict[str, bool], Any]:
    """An audit's own declarations, and those that every guarantee has."""
    own = {name: as_flag(declared.get(name, False), name) for name in _OWN}
    return own, {name: value for name, value in declared.items() if name not in _OWN}


def stated(audit: Any, margin: bool, held_out: bool) -> list[Premise]:
    premises = [Premise(FIXED, DECLARED)] if held_out else []
    if margin:
        return [*premises, Premise(RULE, DECLARED, "it may be wider than these rows require")]
    if all(part.finding == "valid" for _, part in _parts(audit)):
        premises.append(Premise(RULE, CHECKED, "it is just what these rows require"))
    return premises


def doubts_about_thresholds(audit: Any, margin: bool) -> Iterator[Doubt]:
    """Of an audit of one threshold, or of one for each group or part."""
    parts = [(name, part) for name, part in _parts(audit) if part.n]
    slack = [] if margin else [(name, part) for name, part in parts if _has_slack(part)]
    # One threshold for all the groups is bound to be loose in the easy ones.
    if slack and (len(slack) == len(parts) or not _is_pooled(parts)):
        yield _slack(*slack[0], "threshold")
    if not getattr(audit, "families", None) and any(map(_is_narrowest_pair, dict(parts).values())):
        yield _narrowest()


def doubts_about_predictions(
    audit: Any, margin: bool, parameters: Any, again: Callable[..., Any]
) -> Iterator[Doubt]:
    """`again` judges them with other `parameters`, or with their labels as `groups`."""
    for name, part in (pair for pair in _parts(audit) if pair[1].n and pair[1].passed):
        live = [bound for bound in part.bounds if not bound.is_endless]
        if isinstance(part.bounds[0].source, LabelSets):
            if name is None and part.bounds[0].units is None and parameters is None:
                yield from _doubts_about_classes(part.bounds[0].source, again)
        elif live and not margin and _intervals_have_slack(part, live):
            yield _slack(name, part, "intervals")
        elif len(live) == 2 and live[0].output == live[1].output and live[0].units is None:
            yield from _doubts_about_two_ends(part, live, parameters is None, again)


def _parts(audit: Any) -> list[tuple[Any, Any]]:
    return list(getattr(audit, "groups", {None: audit}).items())


def _is_pooled(parts: list[tuple[Any, Audit]]) -> bool:
    return len({repr(part.threshold) for _, part in parts}) == 1


def _is_far_beyond(
    audit: Audit | PredictionAudit, rank: int, ends: int, is_foreign: bool = False
) -> bool:
    """Two of three: it misses under half as often as it may, no usual delta would ask for so few,
    and it `is_foreign` to these scores.
    """
    n, alpha = audit.n, audit.alpha
    is_half = 2 * (n + 1 - rank) < alpha * (n + 1)
    if audit.finding != CONSERVATIVE or not (is_half or is_foreign):
        return False
    if is_half and is_foreign:
        return True
    return rank > requirement(n, alpha, min(audit.delta or _RARE, _RARE), ends)[0]


def _has_slack(audit: Audit) -> bool:
    """Ties explain none of it, and neither does rounding the threshold up to its own digits."""
    if audit.finding != CONSERVATIVE or audit.ranks[1] > audit.n:
        return False
    placements = placed(audit.ends, audit.per_end(audit.threshold))
    tied = sum(x.last - 1 - x.end.position(x.end.score(x.last).height)[0] for x in placements)
    rank, digits = (
        audit.ranks[1] - tied,
        min(len(repr(nearest_float(x.height))) for x in placements),
    )
    # A threshold of many digits that is no score was worked out from something else.
    is_foreign = (
        not any(map(_is_on_a_score, placements)) and digits > 10 and rank >= audit.required_rank + 5
    )
    if not _is_far_beyond(audit, rank, len(audit.ends), is_foreign):
        return False
    needed = audit.per_end(audit.required_threshold)
    pairs = zip(placements, needed, strict=True)
    return not all(_is_rounded_up(x.height, x.end.height(y)) for x, y in pairs)


def _is_on_a_score(placement: Placement) -> bool:
    height, score = map(
        nearest_float, (placement.height, placement.end.score(placement.last).height)
    )
    return bool(height - score <= 1e-6 * abs(height))


def _is_rounded_up(height: Any, needed: Any) -> bool:
    height, needed = nearest_float(height), nearest_float(needed)
    if not np.isfinite([height, needed]).all():
        return bool(height == np.inf)
    step = 10.0 ** int(Decimal(repr(height)).normalize().as_tuple().exponent)
    return bool(height - needed < min(step, abs(needed)))


def _intervals_have_slack(audit: PredictionAudit, live: list[Any]) -> bool:
    """Or, with widths that vary, they have ranks to spare and no row on an end."""
    distances = np.fmax.reduce([bound.distance for bound in live])
    inside = distances[distances <= 0]
    tied = int(np.count_nonzero(inside == inside.max(initial=-np.inf))) - 1
    if _is_far_beyond(audit, audit.rank - tied, audit.parameters):
        return True
    n, alpha = audit.n, audit.alpha
    is_unexplained = (
        audit.rank - tied > requirement(n, alpha, min(audit.delta or _RARE, _RARE), 1)[0]
    )
    return audit.finding == CONSERVATIVE and is_unexplained and not any(map(_touches, live))


def _touches(bound: Any) -> bool:
    """Whether a row lies on this end, as far as its digits show."""
    sizes = np.abs(bound.distance)
    near = sizes <= 2 * bound.source.printing + 1e-6 * np.median(sizes)
    return bool(bound.on_edge.any() or near.any())


def _slack(name: Any, audit: Audit | PredictionAudit, what: str) -> Doubt:
    where = "" if name is None else f" in {brief(name)}"
    beyond = audit.n - audit.accepted
    share = f"Only {percent_of(beyond, audit.n)}" if beyond else "None"
    return Doubt(
        RULE,
        f"{share} of the cases{where} lie beyond the "
        f"{what}, where calibrating on these rows would leave "
        f"{percent_of(audit.n - audit.required_rank, audit.n)}, so the file may not match what is "
        "deployed.",
        [_OTHERWISE, ON_PURPOSE],
    )


def _is_narrowest_pair(audit: Audit) -> bool:
    if len(audit.ends) < 2 or not audit.passed:
        return False
    placements = placed(audit.ends, audit.per_end(audit.threshold))
    return is_chosen_pair(placements, audit.n + 1 - audit.required_rank)


def _narrowest() -> Doubt:
    """Proof: narrowest-choice."""
    return Doubt(
        FIXED,
        "The two ends seem to have been picked as the narrowest pair that fits these very rows, "
        "and such ends cover fewer new cases than they appear to.",
        [
            Remedy(
                "the shares to miss below and above were fixed first",
                advice="give them as --tails A:B",
            ),
            Remedy("the ends were picked to be narrow", advice="deploy the centred pair"),
        ],
    )


def _doubts_about_two_ends(
    audit: PredictionAudit, live: list[Any], is_guessed: bool, again: Callable[..., Any]
) -> Iterator[Doubt]:
    if audit.parameters == 2 and all(x.on_edge.any() for x in live):
        rejected = [1 + int(np.count_nonzero(~x.within[:, -1])) for x in live]
        if is_narrowest([x.distance for x in live], rejected, audit.n + 1 - audit.required_rank):
            yield _narrowest()
    elif audit.parameters == 1 and is_guessed and not any(map(_touches, live)):
        yield Doubt(
            RULE,
            "No row lies on an end, so nothing shows that the two ends share one threshold. Ends "
            "that were set apart must cover one row more.",
            [
                Remedy("each end has a threshold of its own", {"parameters": 2}),
                Remedy("one threshold moves both", {"parameters": 1}),
            ],
            lambda: again(parameters=2),
        )


def _doubts_about_classes(sets: LabelSets, again: Callable[..., Any]) -> Iterator[Doubt]:
    """One threshold leaves each class's misses to chance, and one for each class does not."""
    names, codes = label_codes(sets.labels, len(sets.covered), "labels")
    if len(names) >= 4 and likeness(sets.covered.astype(float), codes).deviate < -2.6:
        yield Doubt(
            RULE,
            "The classes are covered far more evenly than one threshold would leave them, as if "
            "each had its own.",
            [
                Remedy("each class has its own", advice="give the labels as groups (--group)"),
                Remedy("they all share one", {"parameters": 1}),
            ],
            lambda: again(groups=sets.labels),
        )
