"""Finite bags: which elements tie, and the distinct ways to order or divide them."""

import dataclasses
import itertools
import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple


class Bag(NamedTuple):
    """`counts[i]` copies of each of the distinct `elements`."""

    elements: list[Any]
    counts: list[int]

    @classmethod
    def of(cls, items: Sequence[Any]) -> "Bag":
        ties: dict[Hashable, list[Any]] = {}
        for item in items:
            try:
                fingerprint = _fingerprint(item)
            except RecursionError:  # The item holds itself.
                fingerprint = id(item)
            ties.setdefault(fingerprint, []).append(item)
        return cls([tie[0] for tie in ties.values()], [len(tie) for tie in ties.values()])

    def orderings(self) -> Iterator[list[Any]]:
        """Each distinct ordering once, as a new list. All stand for equally many permutations."""
        if max(self.counts) == 1:
            yield from map(list, itertools.permutations(self.elements))
            return
        places = [place for place, copies in enumerate(self.counts) for _ in range(copies)]
        element = self.elements.__getitem__
        while True:  # The next permutation in dictionary order: Knuth's Algorithm L.
            yield list(map(element, places))
            i = j = len(places) - 1
            while i and places[i - 1] >= places[i]:
                i -= 1
            if not i:
                return
            while places[j] <= places[i - 1]:
                j -= 1
            places[i - 1], places[j] = places[j], places[i - 1]
            places[i:] = reversed(places[i:])

    def divisions(self, size: int) -> Iterator[tuple[list[Any], list[Any], int]]:
        """(rest, chosen, ways) for each distinct way to choose `size` of the elements."""
        whole = [x for x, copies in zip(*self, strict=True) for _ in range(copies)]
        if 2 * size > len(whole):  # Choosing what to leave is less work.
            yield from ((x, y, ways) for y, x, ways in self.divisions(len(whole) - size))
            return
        starts = [0, *itertools.accumulate(self.counts)]
        for taken in selections(self.counts, size):
            rest, chosen, ways = whole.copy(), [], 1
            for place, copies in reversed(taken):
                del rest[starts[place] : starts[place] + copies]
                chosen += [self.elements[place]] * copies
                ways *= math.comb(self.counts[place], copies)
            yield rest, chosen[::-1], ways


def selections(counts: Sequence[int], size: int) -> Iterator[tuple[tuple[int, int], ...]]:
    """Each way to take `size` things, at most counts[i] of kind i, as pairs (i, copies)."""
    room = list(itertools.accumulate(reversed(counts), initial=0))[::-1]
    stack: list[tuple[int, int, tuple[tuple[int, int], ...]]] = [(0, size, ())]
    while stack:
        place, wanted, taken = stack.pop()
        if not wanted:
            yield taken
            continue
        for copies in range(max(wanted - room[place + 1], 0), min(wanted, counts[place]) + 1):
            more = (*taken, (place, copies)) if copies else taken
            stack.append((place + 1, wanted - copies, more))


def multinomial(counts: Iterable[int]) -> int:
    """How many distinct orderings a bag with these counts has."""
    ways, size = 1, 0
    for copies in counts:
        size += copies
        ways *= math.comb(size, copies)
    return ways


def tie_patterns(size: int) -> Iterator[list[int]]:
    """The 2**(size - 1) sorted bags over 1, 2, ... that skip no value; the untied one first."""
    for rises in itertools.product((1, 0), repeat=size - 1):
        yield list(itertools.accumulate(rises, initial=1))


def _fingerprint(item: Any) -> Any:
    """Equal only for items that no procedure can tell apart, short of asking for their identity.

    ``==`` would not do: 1 and 1.0, or 0.0 and -0.0, are equal and behave differently. Missing a
    tie costs only time, so an object of an unknown type ties with itself alone.
    """
    kind = type(item)
    if kind in (int, bool, Fraction, str, bytes):
        return kind, item
    if kind in (float, Decimal):
        return kind, str(item)
    if kind in (tuple, list) or (issubclass(kind, tuple) and "_fields" in vars(kind)):
        return kind, *map(_fingerprint, item)
    if kind is dict:
        return kind, *map(_fingerprint, item.items())
    if dataclasses.is_dataclass(kind):
        fields = [getattr(item, field.name, None) for field in dataclasses.fields(kind)]
        return kind, _fingerprint([fields, getattr(item, "__dict__", None)])
    if kind.__module__ == "numpy" and hasattr(item, "tobytes"):
        return kind, item.dtype, item.shape, item.tobytes()
    return id(item)
