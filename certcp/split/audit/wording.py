"""What the reports of all audits share: their guarantees, their groups and their terms."""

from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from certcp.inputs.numbers import to_text
from certcp.reports.answers import Answer, Listing, Record, level_record
from certcp.reports.sizes import with_sizes
from certcp.reports.words import at_least, at_most, level_words
from certcp.split.audit.findings import GroupFindings, RankFindings, failure_bound, ranked
from certcp.split.report import guarantee_facts, needed_words, with_terms
from certcp.verdicts import INCONCLUSIVE


def guarantees_of(audit: RankFindings, record: Record) -> list[tuple[str, str]]:
    """The facts. The coverage at delta goes into the record too."""
    facts = guarantee_facts(audit.n, audit.rank, audit.alpha, audit.delta, audit.failure_upper)
    if audit.delta and (reached := audit.coverage_at_delta_lower) is not None:
        record["coverage_at_delta_lower"] = floor = at_least(reached, 12)
        share, shown = to_text(audit.delta), at_least(Fraction(floor))
        facts.append(("At delta", f"all but {share} of them cover at least {shown}"))
    if audit.verdict == INCONCLUSIVE:
        return [(label, f"if the note does not apply, {text}") for label, text in facts[:1]]
    return facts


@lru_cache(4096)
def failure_text(n: int, rank: int, alpha: Fraction) -> str:
    """Many groups share a size and a rank."""
    return at_most(failure_bound(n, rank, alpha), 12)


def group_answer(
    audit: GroupFindings,
    cells_of: Callable[[Any], Mapping[str, str]],
    record_of: Callable[[Any, Record], Record],
) -> Answer:
    """From what each group has to show in its row and in JSON."""
    groups, size, are_parts = ranked(audit), len(audit.groups), bool(audit.families)
    noun, example = "part" if are_parts else "group", groups[0][1]
    short = [group for _, group in groups if not group.is_finite]
    counted = f"{size} parts" if are_parts else f"n = {audit.n} in {size} groups"
    levels = level_words(audit.alpha, audit.delta)
    if not (are_parts or audit.has_one_alpha):
        levels = levels.replace("alpha =", "an alpha for each, up to")
    facts = [("Inputs", f"{counted}, {levels}")]
    record = {
        "verdict": audit.verdict,
        "n": audit.n,
        **level_record(audit.alpha, audit.delta),
        "accepted": audit.accepted,
    }
    if are_parts:
        least, record["coverage_lower"] = at_least(audit.coverage_lower), str(audit.coverage_lower)
        which = "all" if len(set(audit.families.values())) == 1 else "each group's"
        facts.append(("Coverage", f"at least {least} on average, for {which} parts at once"))
    if audit.each:
        record["each"] = True
        facts.append(("Each group", "has the whole of delta, so some of them may well fall short"))
    elif example.delta:
        share = to_text(example.delta)
        facts.append(("Shared delta", f"{share} for each, so that all hold at once"))
    if short:
        needed = needed_words(short[0].min_size)
        facts.append(
            ("Too small", f"{len(short)} of {size} {noun}s: a finite threshold takes {needed}")
        )
    if audit.verdict is None:
        headline = f"{size - len(short)} of {size} {noun}s have a finite threshold."
    else:
        tally = Counter(group.verdict for _, group in groups)
        verdicts = ", ".join(f"{number} {verdict}" for verdict, number in tally.items())
        headline = f"{audit.verdict.upper()}: of {size} {noun}s, {verdicts}."

    def cells(name: Any, group: RankFindings) -> dict[str, str]:
        found = {noun.capitalize(): str(name), "alpha": to_text(group.alpha), **cells_of(group)}
        if group.sizes is not None:
            found[f"Mean {group.sizes.kind}"] = group.sizes.mean
        lacking = "" if group.is_finite or not group.min_size else group.min_size - group.n
        return found | {"More needed": str(lacking)}

    def records() -> Record:
        levels, found = lru_cache(level_record), {}
        for name, group in audit.groups.items():
            found[str(name)] = record_of(group, levels(group.alpha, group.delta))
            if group.sizes is not None and len(group.sizes.values):
                found[str(name)]["sizes"] = group.sizes.record()
        return {"groups": found}

    def row(group: tuple[Any, RankFindings]) -> list[str]:
        found = cells(*group)
        return [found.get(heading, "") for heading in header]

    shows_alpha = are_parts or not audit.has_one_alpha
    header = [heading for heading in cells(*groups[0]) if shows_alpha or heading != "alpha"]
    return Answer(headline, facts, record, Listing(header, groups, row, records))


def finished(answer: Answer, audit: RankFindings | GroupFindings, rule: str) -> Answer:
    beside = "Coverage" if any(label == "Coverage" for label, _ in answer.facts) else "Inputs"
    sized = with_sizes(answer, audit.sizes, beside)
    headline, facts, record, listing, *_ = with_terms(sized, audit.assumption, rule)
    facts += [("Note", note) for note in audit.notes]
    return Answer(headline, facts, {**record, "notes": list(audit.notes)}, listing)
