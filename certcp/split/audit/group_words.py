"""What an audit of groups, or of parts that hold together, says."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from certcp.errors import brief
from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Fact, Listing, Record, level_record
from certcp.reports.words import at_least, counted, how_sure, level_words, listed, percent
from certcp.split.audit.findings import GroupFindings, RankFindings, ranked
from certcp.split.audit.wording import case_noun, covered_words, promise, reached, target_words
from certcp.verdicts import CONSERVATIVE, HOLDS

_Groups = Sequence[tuple[Any, RankFindings]]
_NAMED = 3


def group_answer(
    audit: GroupFindings,
    cells_of: Callable[[Any], Mapping[str, str]],
    record_of: Callable[[Any, Record], Record],
    remedy: str,
) -> Answer:
    """From what each group has to show in its row and in JSON, and what mends one that fails."""
    groups = ranked(audit)
    record = {
        "verdict": audit.verdict,
        "n": audit.n,
        **level_record(audit.alpha, audit.delta),
        "accepted": audit.accepted,
    }
    if audit.families:
        record["coverage_lower"] = str(audit.coverage_lower)
    if audit.each:
        record["each"] = True

    def records() -> Record:
        levels, found = lru_cache(level_record), {}
        for name, group in audit.groups.items():
            found[str(name)] = record_of(group, levels(group.alpha, group.delta))
            if group.sizes is not None and len(group.sizes.values):
                found[str(name)]["sizes"] = group.sizes.record()
        return {"groups": found}

    header, row = _table(audit, groups, cells_of)
    headline, listing = _headline(audit, groups, remedy), Listing(header, groups, row, records)
    return Answer(headline, _facts(audit, groups), record, listing, method=_method(audit, groups))


def _noun(audit: GroupFindings) -> str:
    return "part" if audit.families else "group"


def _headline(audit: GroupFindings, groups: _Groups, remedy: str) -> str:
    verdict, whole = audit.verdict, counted(len(groups), _noun(audit))
    has_one_target = bool(audit.families) or audit.has_one_alpha
    target = target_words(audit) if has_one_target else "their own targets"
    if verdict is None:
        finite = sum(group.is_finite for _, group in groups)
        return f"{finite:,} of {whole} have a finite threshold for {target}. The table gives each."
    if verdict.status != HOLDS:
        names = [brief(str(name)) for name, group in groups if not group.passed]
        rest = [f"{len(names) - _NAMED:,} more"] if len(names) > _NAMED else []
        which = listed([*names[:_NAMED], *rest])
        which = f"{len(names):,} of {whole} ({which})"
        return f"{verdict.upper()}: {target} cannot be promised in {which}. {remedy}"
    if audit.is_pooled:
        words = f"the one threshold is wide enough for {target} in each of {whole}"
    elif not has_one_target:
        words = f"{how_sure(audit.delta)}, each of {whole} will reach its own target coverage"
    elif not audit.families:
        words = promise(audit, f"{covered_words(audit)} within each of {whole}")
    elif len(set(audit.families.values())) == 1:
        words = promise(audit, f"{covered_words(audit)} in all {whole} at once")
    else:
        words = promise(audit, f"{covered_words(audit)} within each group, at both ends at once")
    if audit.each:
        words += ". That confidence is for one group at a time, so some may well fall short"
    if verdict == CONSERVATIVE:
        wide = sum(group.verdict == CONSERVATIVE for _, group in groups)
        words += f". {wide:,} of them could be narrower"
    return f"{verdict.upper()}: {words}."


def _facts(audit: GroupFindings, groups: _Groups) -> list[Fact]:
    whole, noun = counted(len(groups), _noun(audit)), case_noun(audit)
    spread = f"{counted(audit.n, noun)} in {whole}."
    if audit.families:
        spread = f"{whole} share the misses allowed, so each has a higher target of its own."
    facts = [("Calibration", spread)]
    if short := sum(not group.is_finite for _, group in groups):
        words = f"In {short:,} of {whole}, only a rule that leaves nothing out would do."
        facts.append(("Too few", f"{words} The table says how many more {noun}s it takes."))
    if audit.each and not audit.passed:
        facts.append(("Confidence", "It is for one group at a time, not for all at once."))
    return facts


def _method(audit: GroupFindings, groups: _Groups) -> list[Fact]:
    levels, example = level_words(audit.alpha, audit.delta), groups[0][1]
    if not (audit.families or audit.has_one_alpha):
        levels = f"a target for each group, the lowest at {levels}"
    method = [("Inputs", levels if audit.families else f"n = {audit.n}, {levels}")]
    if audit.verdict:
        tally = Counter(group.verdict for _, group in groups)
        method.append(("Verdicts", ", ".join(f"{x} {verdict}" for verdict, x in tally.items())))
    if audit.families:
        which = "all" if len(set(audit.families.values())) == 1 else "each group's"
        least = at_least(audit.coverage_lower)
        method.append(("Coverage", f"at least {least} on average, for {which} parts at once"))
    if example.delta and not audit.each:
        share = to_text(example.delta)
        method.append(("Shared delta", f"{share} for each, so that all hold at once"))
    return method


def _table(
    audit: GroupFindings, groups: _Groups, cells_of: Callable[[Any], Mapping[str, str]]
) -> tuple[list[str], Callable[[tuple[Any, RankFindings]], list[str]]]:
    """The header, and what gives a group's row."""
    coverage: dict[tuple[Any, ...], str] = {}  # Many groups share a size and a rank.
    has_targets = bool(audit.families) or not audit.has_one_alpha
    has_short = not all(group.is_finite for _, group in groups)

    def cells(name: Any, group: RankFindings) -> dict[str, str]:
        found = {_noun(audit).capitalize(): str(name)}
        if group.verdict:
            found["Verdict"] = group.verdict
        if has_targets:
            found["Target"] = percent(1 - group.alpha)
        if (key := (group.n, group.rank, group.alpha)) not in coverage:
            coverage[key] = reached(group)
        found["Covers at least"] = coverage[key]
        found |= {f"{case_noun(audit).capitalize()}s": f"{group.n:,}", **cells_of(group)}
        if group.sizes is not None:
            found[f"Mean {group.sizes.kind}"] = group.sizes.mean
        if has_short:
            lacking = None if group.is_finite else group.min_size
            found["More needed"] = f"{lacking - group.n:,}" if lacking else ""
        return found

    def row(group: tuple[Any, RankFindings]) -> list[str]:
        found = cells(*group)
        return [found.get(heading, "") for heading in header]

    header = list(cells(*groups[0]))
    return header, row
