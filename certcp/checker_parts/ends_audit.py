"""Thresholds that each have scores of their own: tails, outputs, and two quantiles."""

from .data import Columns, by_place
from .end import accepted_by
from .fields import KINDS, Fields, Rejected, require
from .parts import audit_parts


def count_ends(part: Fields, data: Columns) -> tuple[int, int, str]:
    """An end that accepts c scores rejects n + 1 - c ranks, and those add up. Proof: two-scores."""
    ends = [Fields(value, "an end") for value in part.items("ends")]
    columns = [scores for (scores,) in by_place(len(ends), "an end", *data)]
    even = len(set(map(len, columns))) == 1
    require(even, "each end needs as many scores as the others", Rejected)
    n, rejected, words = len(columns[0]), 0, []
    for end, texts in zip(ends, columns, strict=True):
        within, endless, said = accepted_by(end, texts)
        end.finish()
        rejected += 0 if endless else n + 1 - sum(within)
        words.append(said)
    return n, max(n + 1 - rejected, 0), "; ".join(words)


KINDS["ends_audit"] = lambda claim: audit_parts(claim, ["end", "score"], count_ends)
