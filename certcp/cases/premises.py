"""The one loop that examines the premises of every request, and of every function on arrays."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from certcp.cases.inspection import Inspection, Reread
from certcp.cases.samples import Declared, Found, Judged
from certcp.errors import CertcpError, InputError
from certcp.inputs.levels import Complement
from certcp.inputs.numbers import to_text
from certcp.reports.premises import (
    ASSUMED,
    CHECKED,
    DOUBTED,
    RULE,
    STATEMENTS,
    Doubt,
    Premise,
    Remedy,
)
from certcp.reports.words import percent
from certcp.verdicts import FAILS

_MOST_DOUBTS = 5
"""For one premise. More say the same again, through other columns."""


def examined(
    judged: Judged[Found], declared: Declared | None = None, reread: Reread | None = None
) -> Found:
    """The result, with each premise checked, declared, assumed or in doubt.

    `declared` is for functions on arrays. A request's declarations are in its cases, and `reread`
    asks it again, with more options or on some lines.
    """
    result, looked = judged.result, Inspection(judged, declared or {}, reread)
    raised = [*_swapped_levels(judged.levels), *judged.doubts, *looked.doubts()]
    # Each of many groups may raise the same doubt, and its other reading judges them all.
    doubts = list({(x.evidence, x.remedy()): x for x in raised}.values())
    kept = [doubt for doubt in doubts if _matters(doubt, result.status, reread)]
    if refusal := next((doubt for doubt in kept if doubt.refuses), None):
        raise InputError(refusal.evidence)
    stated = {premise.name: premise for premise in (*looked.premises(), *judged.stated)}
    premises = []
    for name in STATEMENTS:
        premise = stated.get(name, Premise(name, ASSUMED))
        premise = replace(premise, statement=judged.statements.get(name, premise.statement))
        if own := [replace(doubt, other=None) for doubt in kept if doubt.premise == name]:
            premises.append(replace(premise, state=DOUBTED, reason="", doubts=own[:_MOST_DOUBTS]))
        elif name not in judged.omitted:
            if premise.state == CHECKED and any(doubt.premise == name for doubt in doubts):
                premise = replace(premise, reason="a sign against it does not change the verdict")
            premises.append(premise)
    return replace(result, premises=premises)


def _matters(doubt: Doubt, status: int, reread: Reread | None) -> bool:
    """Whether the other reading would have another status. Without one, only a failure stands."""
    if doubt.regardless:
        return True
    if status == FAILS and (doubt.other is None or not doubt.of_failures):
        return False
    if doubt.other is None:
        return True
    try:
        if callable(doubt.other):
            other = doubt.other()
        else:
            assert reread is not None, "only a request has options"
            other = reread(doubt.other).result
    except CertcpError:
        return status != FAILS
    return bool(other.verdict is None or other.status != status)


def _swapped_levels(levels: Mapping[str, Any]) -> Iterator[Doubt]:
    """A level above one half is nearly always a coverage or a confidence in the wrong place."""
    for name, word in (("alpha", "coverage"), ("delta", "confidence")):
        given = levels.get(name)
        values = list(given.values()) if isinstance(given, Mapping) else [given]
        high = [x for x in values if x and x > Fraction(1, 2) and not isinstance(x, Complement)]
        if high:
            value, rest = percent(high[0]), percent(1 - high[0])
            yield Doubt(
                RULE,
                f"The {name} that was given, {to_text(high[0])}, asks for a {word} of only {rest}.",
                [
                    Remedy(f"the {word} is to be {value}", {word: value}, f"replace {name} by"),
                    Remedy(f"it really is to be {rest}", {word: rest}, f"replace {name} by"),
                ],
            )
