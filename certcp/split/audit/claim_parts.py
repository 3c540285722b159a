"""Certificates of audits whose data is more than one score for each case."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, count, repeat
from typing import Any

import numpy as np

from certcp.certificates.decimal_text import score_texts, texts
from certcp.certificates.documents import Certificate, issue
from certcp.inputs.label_sets import LabelSets
from certcp.inputs.numbers import extended, to_text
from certcp.scores.arithmetic import EXACT, as_float
from certcp.scores.derived import Derived
from certcp.split.audit.bounds import READINGS, Bound
from certcp.split.audit.findings import GroupFindings
from certcp.split.audit.outcomes import arithmetics
from certcp.split.audit.predictions_report import PredictionAudit
from certcp.split.audit.report import Audit

Certified = tuple[Certificate, bytes]
_Part = tuple[dict[str, Any], Iterable[Sequence[str]]]
"""Its own fields in the claim, and its rows of data."""

_RULE = "every end accepts"
_HAIR = Fraction(1, 10**330)
"""Less than any float."""


def ends_claim(audit: Audit | GroupFindings) -> Certified:
    def part(own: Audit) -> _Part:
        ends = list(end_fields(own))
        rows = (zip(repeat(str(place)), x) for place, (_, x) in enumerate(ends, 1))
        return {"ends": [fields for fields, _ in ends]}, chain(*rows)

    return _in_parts("ends_audit", audit, "end,score", part)


def predictions_claim(audit: PredictionAudit | GroupFindings, of_sets: bool) -> Certified:
    if of_sets:
        return _in_parts("predictions_audit", audit, "case,label,set", _sets, form="sets")
    header = "case,output,y,lower,upper,slack"
    return _in_parts("predictions_audit", audit, header, _intervals, form="intervals")


def _in_parts(
    kind: str, audit: Any, header: str, part: Callable[[Any], _Part], **more: str
) -> Certified:
    parts, families = getattr(audit, "groups", {"all": audit}), getattr(audit, "families", {})
    numbers, groups, rows = defaultdict[Any, int](count(1).__next__), [], []
    for place, (name, own) in enumerate(parts.items(), 1):
        fields, found = part(own)
        rows.append(zip(repeat(str(place)), map(",".join, found)))
        head = {"name": str(name), "family": numbers[families.get(name, name)], "alpha": own.alpha}
        counts = {"n": own.n, "required_rank": own.required_rank, "verdict": plain_verdict(own)}
        groups.append(head | counts | fields)
    levels = {"alpha": audit.alpha, "delta": audit.delta}
    return issue_with_rows(
        kind, audit, f"group,{header}", chain(*rows), **levels, **more, groups=groups
    )


def issue_with_rows(
    kind: str, audit: Any, header: str, rows: Iterable[Sequence[str]], /, **fields: Any
) -> Certified:
    data = "\n".join([header, *map(",".join, rows), ""]).encode()
    fields |= {"data_sha256": hashlib.sha256(data).hexdigest(), "accept_rule": _RULE}
    return issue(kind, audit.assumption, data=data, **fields), data


def plain_verdict(audit: Any) -> str:
    return "valid" if audit.verdict is None or audit.passed else "invalid"


def end_fields(audit: Audit) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Each end's fields, and its scores in the arithmetic that the audit names."""
    thresholds = audit.per_end(audit.threshold)
    ways = (x for x in arithmetics(audit.ends, thresholds) if x[0].name == audit.arithmetic)
    way = next(ways, None)
    for side, (end, threshold) in enumerate(zip(audit.ends, thresholds, strict=True)):
        ceiling = end.scores.ceiling
        if way is None:
            scores, threshold = score_texts(end.scores), end.as_compared(threshold)
        else:
            scores = texts(np.minimum(end.scores_in(way[side]), float(ceiling)))
            threshold = float(as_float(threshold)[0])
        fields = {
            "accepts": "<>"[end.sign < 0] + "=" * (not end.strict),
            "threshold": to_text(extended(threshold, "threshold")),
            "ceiling": ceiling if isinstance(ceiling, Fraction) else None,
            "arithmetic": audit.arithmetic if way or isinstance(end.scores, Derived) else None,
        }
        yield fields, scores


def _cases(bound: Bound) -> list[str]:
    return texts(1 + (np.arange(len(bound.rows)) if bound.units is None else bound.units.codes))


def _sets(audit: PredictionAudit) -> _Part:
    """Classes are numbered, so that no user's text goes into the file."""
    (bound,), numbers = audit.bounds, defaultdict[Any, int](count().__next__)
    sets: LabelSets = bound.source

    def members(row: int) -> str:
        found = sorted(sets.members(row), key=str)
        return " ".join(map(str, sorted(map(numbers.__getitem__, found))))

    rows = zip(_cases(bound), bound.rows.tolist(), strict=True)
    return {}, [(case, str(numbers[sets.labels[row]]), members(row)) for case, row in rows]


def _intervals(audit: PredictionAudit) -> _Part:
    reading, rows = READINGS.index(audit.arithmetic), list[Any]()
    outputs = defaultdict[int, list[Bound]](list)
    for bound in audit.bounds:
        outputs[bound.output].append(bound)
    for output, bounds in outputs.items():
        y, size = bounds[0].source.y.take(bounds[0].rows), len(bounds[0].rows)
        ends, slack = {-1: ["-inf"] * size, 1: ["inf"] * size}, ["0"] * size
        for bound in bounds:
            end, sign, within = bound.source.end, bound.source.sign, bound.source.within
            end, within = end.take(bound.rows), within[bound.rows]
            ends[sign] = score_texts(end)
            for row in np.flatnonzero(within[:, 0] != within[:, reading]).tolist():
                gap = sign * (Fraction(y.exact(row)) - Fraction(end.exact(row)))
                hair = _HAIR * audit.strict if within[row, reading] else -_HAIR
                slack[row] = to_text(gap + hair)
        heads = _cases(bounds[0]), repeat(str(output + 1))
        rows.append(zip(*heads, score_texts(y), *ends.values(), slack, strict=False))
    fields = {"parameters": audit.parameters, "accepts": "<" if audit.strict else "<="}
    return fields | {"arithmetic": None if audit.arithmetic == EXACT else audit.arithmetic}, chain(
        *rows
    )
