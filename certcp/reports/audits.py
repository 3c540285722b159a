"""What an audit says, for a person and as JSON. The verdict leads."""

import math
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from typing import Any

from certcp.audit.arithmetic import EXACT
from certcp.audit.ends import End
from certcp.audit.holdout import Holdout
from certcp.audit.results import SEVERITY, Audit, GroupAudit, Inconclusive, Result, failure_bound
from certcp.errors import InputError, brief
from certcp.exact.derived import Derived
from certcp.exact.numbers import extended, nearest_float, to_text
from certcp.reports.answers import (
    Answer,
    Listing,
    Record,
    guarantee_facts,
    level_record,
    needed_words,
    with_terms,
)
from certcp.reports.holdouts import holdout_answer
from certcp.reports.questions import Question, restated
from certcp.reports.words import at_least, at_most, level_words, odd_levels

UNSEEN = (
    "The data cannot show that the rule for the rank was fixed before the scores were seen, or "
    "that the scores were held out from training. delta, like the share under target, is a chance "
    "over calibration sets: it says nothing certain about this one."
)
_MEANINGS = {
    "valid": "the threshold reaches the required score and accepts none beyond it.",
    "conservative": "the threshold is safe, but wider than it needs to be.",
    "borderline": "the threshold falls short, by no more than rounding explains. This is no pass.",
    "invalid": "the threshold falls short of the required score.",
}


def describe(result: Result, question: Question | None = None) -> Answer:
    """Any audit's result, and what a command was asked."""
    describers: dict[type, Any] = {
        Audit: _single,
        GroupAudit: _grouped,
        Inconclusive: _inconclusive,
        Holdout: holdout_answer,
    }
    return restated(describers.get(type(result), _online)(result), question)


def _online(result: Result) -> Answer:
    """Loaded on demand, so that the other audits start without the online methods."""
    from certcp.audit.online import OnlineAudit
    from certcp.reports.online import log_answer

    if not isinstance(result, OnlineAudit):
        raise InputError(f"{brief(result)} is not the result of an audit; pass what one returned")
    return log_answer(result)


def ranked(audit: GroupAudit) -> list[tuple[Any, Audit]]:
    """The groups, worst first: by verdict, then those too small, then by coverage."""

    def urgency(item: tuple[Any, Audit]) -> tuple[int, bool, float]:
        group = item[1]
        return (
            -SEVERITY.index(group.verdict or "valid"),
            group.is_finite,
            group.rank / (group.n + 1),
        )

    return sorted(audit.groups.items(), key=urgency)


def _single(audit: Audit) -> Answer:
    n, record = audit.n, _record(audit, level_record(audit.alpha, audit.delta))
    facts = [("Inputs", f"n = {n}, {level_words(audit.alpha, audit.delta)}")]
    guarantees = guarantee_facts(n, audit.rank, audit.alpha, audit.delta, audit.failure_upper)
    if audit.delta and (reached := audit.coverage_at_delta_lower) is not None:
        record["coverage_at_delta_lower"] = floor = at_least(reached, 12)
        share, shown = to_text(audit.delta), at_least(Fraction(floor))
        guarantees.append(("At delta", f"all but {share} of them cover at least {shown}"))
    if audit.verdict:
        place = f"{_rank_words(audit)}; it accepts {audit.accepted} of the {n} scores"
        facts += [("Deployed", f"{_shown(audit, audit.threshold)}, {place}"), *guarantees]
        if audit.arithmetic != EXACT or isinstance(audit.ends[0].scores, Derived):
            facts.insert(2, ("Arithmetic", _arithmetic_words(audit)))
    facts += _advice(audit) + ([] if audit.verdict else guarantees)
    return _finished(Answer(_headline(audit), facts, record), audit, audit)


def _arithmetic_words(audit: Audit) -> str:
    if not audit.passed:
        return audit.arithmetic
    if audit.arithmetic == EXACT:
        return f"{EXACT}; floats lose no tie that the rank needs"
    return f"{audit.arithmetic}; in {EXACT} it just misses a score that stands alone"


def _advice(audit: Audit) -> list[tuple[str, str]]:
    k = audit.required_rank
    counted = ", counted from the largest score" if audit.ends[-1].sign < 0 else ""
    where = f"k = {k} ranks apart" if len(audit.ends) > 1 else f"rank k = {k}{counted}"
    facts = [("Required", f"{_shown(audit, audit.required_threshold)}, {where}")]
    if not audit.is_finite:
        facts.append(("Needed", f"{needed_words(audit.min_size)} for a finite threshold"))
    if audit.verdict == "conservative":
        facts.append(("Wider by", _excess_words(audit)))
    if audit.recipes:
        facts.append(("Likely recipe", "; or ".join(audit.recipes)))
    if audit.verdict not in (None, "valid"):
        facts.append(("Deploy", _shown(audit, audit.safe_threshold)))
    return facts


def _headline(audit: Audit) -> str:
    if audit.verdict is None and audit.is_finite:
        return f"The required threshold is {_shown(audit, audit.safe_threshold)}."
    if audit.verdict is None:
        return f"No finite threshold exists: that takes {needed_words(audit.min_size)}."
    if audit.verdict == "invalid" and audit.required_rank > audit.n:
        return f"INVALID: no finite threshold is valid with {audit.n} scores."
    if audit.verdict == "borderline" and audit.arithmetic != EXACT:
        return "BORDERLINE: production's rounding can take the threshold short. This is no pass."
    return f"{audit.verdict.upper()}: {_MEANINGS[audit.verdict]}"


def _grouped(audit: GroupAudit) -> Answer:
    groups, size = ranked(audit), len(audit.groups)
    short = sum(not group.is_finite for _, group in groups)
    inputs = f"n = {audit.n} in {size} groups, {level_words(audit.alpha, audit.delta)}"
    facts, example = [("Inputs", inputs)], groups[0][1]
    if example.delta:
        facts.append(
            ("Shared delta", f"{to_text(example.delta)} for each, so that all hold at once")
        )
    if short:
        needed = needed_words(example.min_size)
        facts.append(("Too small", f"{short} of {size} groups: a finite threshold takes {needed}"))
    named = Counter(group.arithmetic for _, group in groups)
    if audit.verdict and (set(named) != {EXACT} or isinstance(example.ends[0].scores, Derived)):
        facts.append(("Arithmetic", "; ".join(f"{x} in [{name}]" for name, x in named.items())))
    if audit.verdict is None:
        headline = f"{size - short} of {size} groups have a finite threshold."
    else:
        tally = Counter(group.verdict for _, group in groups)
        parts = ", ".join(f"{number} {verdict}" for verdict, number in tally.items())
        headline = f"{audit.verdict.upper()}: of {size} groups, {parts}."
    record = {
        "verdict": audit.verdict,
        "n": audit.n,
        **level_record(audit.alpha, audit.delta),
        "accepted": audit.accepted,
    }

    def records() -> Record:
        levels = level_record(example.alpha, example.delta)
        return {"groups": {str(name): _record(x, levels) for name, x in audit.groups.items()}}

    def row(group: tuple[Any, Audit]) -> list[str]:
        cells = _group_cells(*group)
        return [cells.get(heading, "") for heading in header]

    header = list(_group_cells(*groups[0]))
    listing = Listing(header, groups, row, records)
    return _finished(Answer(headline, facts, record, listing), example, audit)


def _group_cells(name: Any, audit: Audit) -> dict[str, str]:
    """A group's row, by heading. With no deployed threshold, three columns have nothing to say."""
    lacking = "" if audit.is_finite or not audit.min_size else audit.min_size - audit.n
    cells = {
        "Group": str(name),
        "Verdict": audit.verdict,
        "n": audit.n,
        "Deployed": audit.verdict and _shown(audit, audit.threshold),
        "Accepts": audit.verdict and audit.accepted,
        "k": audit.required_rank,
        "Deploy": _shown(audit, audit.safe_threshold),
        "Coverage": f">= {audit.rank}/{audit.n + 1}",
        "More needed": lacking,
    }
    return {heading: str(cell) for heading, cell in cells.items() if cell is not None}


def _inconclusive(result: Inconclusive) -> Answer:
    record = {
        "verdict": result.verdict,
        "n": result.n,
        **level_record(result.alpha, result.delta),
        "accepted": None,
        "required_rank": result.required_rank,
        "reason": result.reason,
        "holds": result.holds,
    }
    facts = [("Inputs", level_words(result.alpha, result.delta)), ("What holds", result.holds)]
    return Answer(f"INCONCLUSIVE: {result.reason}.", facts, record)


def _finished(answer: Answer, example: Audit, audit: Audit | GroupAudit) -> Answer:
    headline, facts, record, listing = with_terms(answer, example.assumption, example.accept_rule)
    headline, notes = headline + odd_levels(audit.alpha, audit.delta), audit.notes
    facts += [*(("Note", note) for note in notes), ("Not shown", UNSEEN)]
    return Answer(headline, facts, {**record, "notes": [*notes, UNSEEN]}, listing)


def _record(audit: Audit, levels: Record) -> Record:
    def spelt(value: Any) -> str | list[str]:
        texts = _texts(audit, value)
        return texts if len(texts) > 1 else texts[0]

    required, safe = spelt(audit.required_threshold), audit.safe_threshold
    return {
        "verdict": audit.verdict,
        "n": audit.n,
        **levels,
        "threshold": spelt(audit.threshold),
        "accepted": audit.accepted,
        "rank": audit.rank,
        "ranks": list(audit.ranks),
        "interpolated": audit.interpolated,
        "required_rank": audit.required_rank,
        "required_threshold": required,
        "safe_threshold": required if safe is audit.required_threshold else spelt(safe),
        "excess": to_text(audit.excess),
        "min_size": audit.min_size,
        "coverage_lower": str(audit.coverage_lower),
        "failure_upper": _failure_text(audit.n, audit.rank, audit.alpha),
        "arithmetic": audit.arithmetic,
        "recipes": list(audit.recipes),
    }


@lru_cache(4096)
def _failure_text(n: int, rank: int, alpha: Fraction) -> str:
    """Many groups share a size and a rank."""
    return at_most(failure_bound(n, rank, alpha), 12)


def _texts(audit: Audit, threshold: Any) -> list[str]:
    return [to_text(extended(x, "threshold")) for x in audit.per_end(threshold)]


def _shown(audit: Audit, threshold: Any) -> str:
    return " to ".join(
        f"{text} (about {nearest_float(Fraction(text)):.6g})" if "/" in text else text
        for text in _texts(audit, threshold)
    )


def _rank_words(audit: Audit) -> str:
    first, last = audit.ranks
    if len(audit.ends) > 1:
        return f"whose ends are {first if first == last else f'{first} to {last}'} ranks apart"
    if audit.interpolated:
        return f"between ranks {first} and {first + 1}"
    return f"rank {first}" if first == last else f"tied over ranks {first} to {last}"


def _excess_words(audit: Audit) -> str:
    if audit.excess == math.inf:
        return "an infinite amount"
    heights = map(End.height, audit.ends, audit.per_end(audit.required_threshold))
    required, excess = sum(heights, Fraction(0)), nearest_float(audit.excess)
    share = f" ({excess / nearest_float(required):.2%})" if 1e-300 < required < 1e300 else ""
    spare = audit.ranks[1] - audit.required_rank
    return f"{excess:.6g}{share}, and {spare} {'rank' if spare == 1 else 'ranks'}"
