"""Thresholds that each have scores of their own: tails, outputs, and two quantiles."""

from .end import accepted_by
from .fields import KINDS, Fields, Rejected, require
from .parts import Rows, audit_parts


def count_ends(part: Fields, rows: Rows) -> tuple[int, int, str]:
    """An end that accepts c scores rejects n + 1 - c ranks, and those add up. Proof: two-scores."""
    ends = [Fields(value, "an end") for value in part.items("ends")]
    columns = [[x for end, x in rows if end == str(place + 1)] for place in range(len(ends))]
    even = len(set(map(len, columns))) == 1 and sum(map(len, columns)) == len(rows)
    require(even, "each end needs as many scores as the others, and no others", Rejected)
    n, rejected, words = len(columns[0]), 0, []
    for end, texts in zip(ends, columns, strict=True):
        within, endless, said = accepted_by(end, texts)
        end.finish()
        rejected += 0 if endless else n + 1 - sum(within)
        words.append(said)
    return n, max(n + 1 - rejected, 0), "; ".join(words)


KINDS["ends_audit"] = lambda claim: audit_parts(claim, ["end", "score"], count_ends)
