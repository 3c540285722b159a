"""Answers from a JSON writer that keeps 15 significant digits, as R's jsonlite does at most.

The code behind such a writer may be right, and its answers then differ from the scores only by the
writer's rounding. Each is read as the number that it was rounded from.
"""

import math
from collections.abc import Iterable
from typing import Any

from certcp.testing.model import Probe, Trial
from certcp.testing.values import read_items

DIGITS = 15
NOTE = (
    f"no answer has more than {DIGITS} significant digits, as from R's jsonlite, so each is read "
    "as the score or the right answer that rounds to it. Write 17 digits to be judged in full, or "
    "check an R function as FILE.R:NAME."
)


def _written(value: Any) -> float:
    return float(f"{float(value):.{DIGITS}g}")


def _numbers(answer: Any) -> list[Any]:
    return [x for x in read_items(answer) if isinstance(x, int | float) and abs(x) < math.inf]


def are_short(trials: Iterable[Trial[Any]]) -> bool:
    """Whether no answer has more digits, and some wrong one is right but for that."""
    answered = [trial for trial in trials if not trial.trouble]
    if any(x != _written(x) for trial in answered for x in _numbers(trial.answer)):
        return False
    readings = ((x.probe, restored(x.answer, x.probe), x.answer) for x in answered if x.fault)
    return any(
        read not in (None, given) and (probe.is_right(read) or not probe.judge(read))
        for probe, read, given in readings
    )


def restored(answer: Any, probe: Probe) -> Any:
    """A right answer that rounds to this one, or else the scores that do. None if several do."""
    if isinstance(answer, list | tuple) and not all(type(x) is float for x in answer):
        return answer
    given = read_items(answer)
    for right in probe.right:
        if all(isinstance(x, bool | str | None) for x in read_items(right)):
            return answer
        if list(map(_written, read_items(right))) == given:
            return right
    scores = probe.quoted()
    meant = [{s for s in scores if math.isclose(s, x, rel_tol=1e-14)} or {x} for x in given]
    if any(len(choices) > 1 for choices in meant):
        return None
    read = [s if _written(s) == x else x for (s,), x in zip(meant, given, strict=True)]
    return type(answer)(read) if isinstance(answer, list | tuple) else read[0]
