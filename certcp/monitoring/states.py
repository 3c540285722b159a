"""The counts of a log's finished periods, kept in a file so that the log need not keep its rows.

This is users' stored data: every later release must open version 1.
"""

import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import Context
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import compress, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.errors import InputError, brief
from certcp.files.reading import read_bytes
from certcp.inputs.columns import Positions
from certcp.inputs.numbers import count, rational, to_text
from certcp.monitoring.alarms import MAX_CASES, Amount
from certcp.monitoring.audit.terms import Terms
from certcp.output import write_bytes

FORMAT, VERSION = "certcp-monitor-state", 1
FEWEST, MOST, TOTAL = range(3)


@dataclass(frozen=True, eq=False)
class Memory:
    """The periods of one watch, in order."""

    calibration: Mapping[str, Any]
    """What names it. Another calibration has another watch."""
    counting: Mapping[str, Any]
    """How rows became counts, which must stay the same."""
    terms: Mapping[str, Terms]
    """Of the groups that take theirs from columns of the log."""
    labels: Mapping[Any, str]
    """Of the periods, by the keys that put them in order."""
    names: Sequence[str | None]
    """Of the series: the groups, and None for the whole log."""
    counts: NDArray[Any]
    """By series and period: the `FEWEST` and `MOST` covered in any arithmetic, and the `TOTAL`."""

    def first(self, periods: int) -> "Memory":
        labels = dict(islice(self.labels.items(), periods))
        return replace(self, labels=labels, counts=self.counts[..., :periods])

    def joined(self, log: "Memory", path: str) -> "Memory":
        """These periods and the log's. Its first period may have lost its oldest rows."""
        if changed := [x for x in log.counting if log.counting[x] != self.counting.get(x)]:
            before, now = (brief(x.counting.get(changed[0])) for x in (self, log))
            raise InputError(
                f"{path} has the counts for {changed[0]} {before}, and this question has {now}; "
                "ask as before, or name a new state file"
            )
        labels = dict(sorted({**log.labels, **self.labels}.items()))
        names = list(dict.fromkeys([*log.names, *self.names]))
        saved, seen = (x._spread(names, labels) for x in (self, log))
        counts = np.where([key in self.labels for key in labels], saved, seen)
        both = Memory(
            log.calibration, log.counting, {**self.terms, **log.terms}, labels, names, counts
        )
        if self.labels and log.labels:
            first, last = _places(labels, [min(log.labels), min(max(self.labels), max(log.labels))])
            both._refuse_changed(saved, seen, first, last, path)
        return both

    def _spread(self, names: Collection[Any], keys: Collection[Any]) -> NDArray[Any]:
        """Its counts, among those of more series and periods."""
        counts = np.zeros((3, len(names), len(keys)), self.counts.dtype)
        counts[:, _places(names, self.names)[:, None], _places(keys, self.labels)] = self.counts
        return counts

    def _refuse_changed(
        self, saved: NDArray[Any], seen: NDArray[Any], first: int, last: int, path: str
    ) -> None:
        was, now = ((x[FEWEST], x[TOTAL] - x[FEWEST]) for x in (saved, seen))
        changed = (was[0] != now[0]) | (was[1] != now[1])
        changed[:, first] = (now[0][:, first] > was[0][:, first]) | (
            now[1][:, first] > was[1][:, first]
        )
        changed[:, :first] = changed[:, last + 1 :] = False
        if changed.any():
            period, series = np.argwhere(changed.T)[0]
            name, label = self.names[series], list(self.labels.values())[period]
            where = "" if name is None else f" in group {brief(name)}"
            old, new = (x[:, series, period] for x in (saved, seen))
            raise InputError(
                f"the counts of {label}{where} have changed: {path} has {old[FEWEST]} of "
                f"{old[TOTAL]} covered, and the log has {new[FEWEST]} of {new[TOTAL]}. Select only "
                "later rows with --where; or to judge the log anew, name a new state file"
            )


def _places(among: Collection[Any], some: Collection[Any]) -> Positions:
    places = {x: place for place, x in enumerate(among)}
    return np.array([places[x] for x in some], np.intp)


def read_watches(path: str) -> list[Memory]:
    """One for each calibration. There are none before the file is first written."""
    return _watches(read_bytes(path), path) if os.path.lexists(path) else []


@lru_cache(1)
def _watches(raw: bytes, path: str) -> list[Memory]:
    """A job reads the file again before it writes, and mostly finds it as it was."""
    try:
        state = json.loads(raw)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        state = None
    if not isinstance(state, dict) or state.get("format") != FORMAT:
        raise InputError(f"{path} is not a monitor's state; name another file, or a new one")
    if state.get("version") != VERSION:
        raise InputError(
            f"{path} has version {brief(state.get('version'))}, and this certcp reads version "
            f"{VERSION}; upgrade certcp"
        )
    try:
        return list(map(_memory, state["watches"]))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}); use an earlier copy") from None


def recalled(watches: Sequence[Memory], log: Memory) -> Memory | None:
    return next((x for x in watches if x.calibration == log.calibration), None)


def remember(path: str, finished: Memory) -> None:
    """Add these periods to what the file holds by now, which another job may have changed."""
    with _alone(path):
        watches = read_watches(path)
        saved = recalled(watches, finished)
        new = finished if saved is None else saved.joined(finished, path)
        if saved is None or (new.labels, new.terms) != (saved.labels, saved.terms):
            records = [_record(x) for x in (*(x for x in watches if x is not saved), new)]
            text = json.dumps({"format": FORMAT, "version": VERSION, "watches": records})
            # In a context of its own it takes its place now, and not with the other outputs.
            Context().run(write_bytes, path, f"{text}\n".encode())


@contextmanager
def _alone(path: str) -> Iterator[None]:
    """Jobs take turns by a lock on the file's folder, which leaves nothing behind if one dies."""
    folder = None
    with suppress(ImportError, OSError):  # Not every system has such locks.
        import fcntl

        folder = os.open(Path(os.path.realpath(path)).parent, os.O_RDONLY)
        fcntl.flock(folder, fcntl.LOCK_EX)
    try:
        yield
    finally:
        if folder is not None:
            os.close(folder)


def _record(memory: Memory) -> dict[str, Any]:
    def cells(counts: NDArray[Any]) -> list[Any]:
        fewest, most, total = counts.tolist()
        return list(
            compress(zip(memory.names, map(str, fewest), map(str, most), total, strict=True), total)
        )

    periods = zip(memory.labels.items(), np.moveaxis(memory.counts, 2, 0), strict=True)
    return {
        "calibration": memory.calibration,
        "counting": memory.counting,
        "terms": {
            name: [
                None if x is None else to_text(x) for x in (own.n, own.rank, own.alpha, own.delta)
            ]
            for name, own in memory.terms.items()
        },
        "periods": [
            {"key": key, "label": label, "counts": cells(x)} for (key, label), x in periods
        ],
    }


def _memory(record: Mapping[str, Any]) -> Memory:
    kind = float if record["counting"]["periods of"] == "number" else str
    periods = record["periods"]
    labels = {kind(x["key"]): str(x["label"]) for x in periods}
    if len(labels) < len(periods) or list(labels) != sorted(labels):
        raise ValueError("its periods are out of order")
    cells = [cell for x in periods for cell in x["counts"]]
    if set(map(len, cells)) - {4}:
        raise ValueError("a count lacks a part")
    series, fewest, most, total = (list(map(itemgetter(i), cells)) for i in range(4))
    amounts = {x: _amount(rational(x, "a count")) for x in {*fewest, *most}}
    sizes = {x: count(x, "a total", 0, MAX_CASES) for x in set(total)}
    if not all(0 <= x <= MAX_CASES for x in amounts.values()):
        raise ValueError("a count is out of range")
    parts = (fewest, amounts), (most, amounts), (total, sizes)
    found = np.array(
        [list(map(values.get, texts)) for texts, values in parts], None if cells else int
    )
    if (np.diff(found, axis=0) < 0).any():
        raise ValueError("more cases are covered than were seen")
    names = list(dict.fromkeys(series))
    counts = np.zeros((3, len(names), len(labels)), found.dtype)
    when = np.arange(len(periods)).repeat([len(x["counts"]) for x in periods])
    counts[:, _places(names, series), when] = found
    terms = {name: Terms.read(*own) for name, own in record["terms"].items()}
    return Memory(
        dict(record["calibration"]), dict(record["counting"]), terms, labels, names, counts
    )


def _amount(value: Fraction) -> Amount:
    return int(value) if value.denominator == 1 else value
