"""What a verdict speaks for. It is read off the probes that were judged, so it cannot drift."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from certcp.testing.model import Check, Trial
from certcp.testing.options import Options


@dataclass(frozen=True)
class Scope:
    tried: tuple[str, ...]
    left_out: tuple[str, ...]
    not_judged: tuple[str, ...]
    """What was to be tried, and could not be. The headline names it."""


def scope(
    check: Check[Any, Any], options: Options, trials: list[Trial[Any]], gaps: Sequence[str]
) -> Scope:
    judged = [x for x in trials if x.fault or not (x.trouble and x.probe.infinite)]
    larger = ["larger sizes"] if any(x.probe.size > 1 for x in judged) else []
    left_out = *larger, *check.left_out, *options.left_out()
    return Scope(tuple(_ranges(judged)), left_out, tuple(gaps))


def where(trials: list[Trial[Any]]) -> str:
    """What some wrong answers have in common, as a lead for whoever looks for the cause."""
    words = f"They come at {'; '.join(_ranges(trials))}."
    if all(trial.probe.control for trial in trials):
        words += " The same questions on plain input do better."
    return words


def _ranges(trials: list[Trial[Any]]) -> list[str]:
    values = defaultdict(set)
    for trial in trials:
        for name, value in trial.probe.extent().items():
            values[name].add(value)
    parts = [
        f"{name} from {min(x):,} to {max(x):,}" if len(x) > 1 else f"{name} = {min(x):,}"
        for name, x in values.items()
    ]
    if (families := sorted({trial.probe.family for trial in trials})) not in ([], ["plain"]):
        parts.append(f"input that is {', '.join(families)}")
    return parts
