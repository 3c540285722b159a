"""Exact probabilities by enumeration: over the orderings of a bag, or over i.i.d. draws.

Given its bag of values, an exchangeable sequence is equally likely to be in any order. So a
procedure is valid under every exchangeable law exactly when it is valid on every bag.

Proof: bag-reduction.
"""

import contextlib
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from certcp.enumeration.bags import Bag, multinomial, selections, tie_patterns
from certcp.errors import InputError, LimitError, brief
from certcp.inputs.levels import probability
from certcp.inputs.numbers import Number, as_flag, count, rational

MAX_CALLS = 10**7
MAX_SIZE = 10**5
MAX_WORK = 10**9
"""Limits on the calls of the procedure, on the elements in one call, and on their product."""

Procedure: TypeAlias = Callable[[list[Any], Any], Any]
"""Takes a new list of calibration elements, and the test element."""

Law: TypeAlias = dict[Any, Fraction]
"""The probability of each value, in increasing order of the values if they have one."""

_TRY_SYMMETRIC = "use fewer elements, or symmetric=True if their order does not matter"


class WorstTies(NamedTuple):
    """The tie pattern on which a procedure covers least, and its coverage there."""

    bag: list[int]
    coverage: Fraction


def exact_coverage(covers: Procedure, bag: Iterable[Any], *, symmetric: bool = False) -> Fraction:
    """The chance that ``covers(calibration, test)`` when the bag is put in a random order.

    Proof: bag-reduction.

    Parameters
    ----------
    covers
        Says whether the test element is covered. If it is randomised, it returns its chance as a
        Fraction. It must give the same answer each time. It may change the list that it is given,
        but not the elements in it.
    bag
        The calibration elements and the test element: any objects, or the rows of a matrix. Copies
        tie, and their orderings are run once. Equal elements that could behave differently, such
        as 1 and 1.0, are kept apart.
    symmetric
        A promise that the order within a list does not matter, which saves calls. Nothing
        checks it.

    Returns
    -------
    Fraction
        The exact coverage.

    Examples
    --------
    >>> certcp.exact_coverage(lambda scores, test: test <= max(scores), range(5))
    Fraction(4, 5)
    """
    _check_callable(covers, "covers")

    def chance(calibration: list[Any], test: Any) -> Any:
        answer = covers(calibration, test)
        return answer if answer is True or answer is False else _as_chance(answer)

    law = exchangeable_law(chance, bag, symmetric=symmetric)
    return sum((answer * mass for answer, mass in law.items()), Fraction(0))


def exchangeable_law(
    statistic: Procedure,
    bag: Iterable[Any],
    *,
    symmetric: bool = False,
    holdout: Number | None = None,
) -> Law:
    """The law of ``statistic(calibration, test)`` when the bag is put in a random order.

    Proof: bag-reduction.

    Parameters
    ----------
    statistic
        Returns a number, text or a tuple.
    bag
        The calibration elements and the test elements.
    symmetric
        A promise that the order within a list does not matter, which saves calls.
    holdout
        If given, `test` is the list of so many last elements.

    Returns
    -------
    dict
        The probability of each value.

    Examples
    --------
    >>> certcp.exchangeable_law(lambda scores, test: test > max(scores), [1, 2, 2, 3])
    {False: Fraction(3, 4), True: Fraction(1, 4)}
    """
    _check_callable(statistic, "statistic")
    items = _items(bag)
    held = 1 if holdout is None else count(holdout, "holdout", 1, len(items))
    tied = Bag.of(items)
    if as_flag(symmetric, "symmetric"):
        _check_work(_count_divisions(tied.counts, held), len(items), "use a smaller bag or holdout")
        return _law(
            (statistic(rest, chosen[0] if holdout is None else chosen), ways)
            for rest, chosen, ways in tied.divisions(held)
        )
    _check_work(_count_orderings(tied.counts), len(items), _TRY_SYMMETRIC)
    if holdout is None:
        return _law((statistic(order, order.pop()), 1) for order in tied.orderings())
    return _law((statistic(order[:-held], order[-held:]), 1) for order in tied.orderings())


def iid_law(
    statistic: Callable[[list[Any]], Hashable],
    law: Mapping[Any, Number] | Iterable[tuple[Any, Number]],
    n: Number,
    *,
    symmetric: bool = False,
) -> Law:
    """The law of ``statistic(sample)`` for a list of n independent draws from a finite law.

    Proof: bag-reduction.

    Parameters
    ----------
    statistic
        Returns a number, text or a tuple.
    law
        Gives each value its probability, or each a whole count, as a mapping or as pairs.
        Probabilities must add up to exactly 1.
    n
        The number of draws.
    symmetric
        A promise that the order within a list does not matter, which saves calls.

    Returns
    -------
    dict
        The probability of each value.

    Examples
    --------
    >>> certcp.iid_law(max, {0: 0.5, 1: 0.5}, 3)
    {0: Fraction(1, 8), 1: Fraction(7, 8)}
    """
    _check_callable(statistic, "statistic")
    size, (values, weights) = count(n, "n", 1), _weighted_values(law)
    _check_size(size)
    kinds = len(values)
    if not as_flag(symmetric, "symmetric"):
        _check_work(_capped(kinds**i for i in range(size + 1)), size, _TRY_SYMMETRIC)
        samples = map(list, itertools.product(values, repeat=size))
        chances = map(math.prod, itertools.product(weights, repeat=size))
        return _law(zip(map(statistic, samples), chances, strict=True))
    calls = _capped(math.comb(size + i, i) for i in range(kinds))
    _check_work(calls, size, "use fewer draws or fewer values")
    return _law(
        (
            statistic([values[i] for i, copies in taken for _ in range(copies)]),
            multinomial(c for _, c in taken) * math.prod(weights[i] ** c for i, c in taken),
        )
        for taken in selections([size] * kinds, size)
    )


def worst_ties(covers: Procedure, size: Number, *, symmetric: bool = False) -> WorstTies:
    """The least `exact_coverage` over every pattern of ties among `size` points, test included.

    If `covers` only compares its scores, no exchangeable law of that size covers less. If it does
    arithmetic on them, values other than 1, 2, ... may be worse. Among equally bad patterns, one
    with the fewest ties is returned.

    Proof: bag-reduction.

    Parameters
    ----------
    covers, symmetric
        As for `exact_coverage`.
    size
        The number of points.

    Returns
    -------
    WorstTies
        The `bag`, and its `coverage`.

    Examples
    --------
    >>> certcp.worst_ties(lambda scores, test: test < max(scores), 3)
    WorstTies(bag=[1, 1, 1], coverage=Fraction(0, 1))
    """
    points = count(size, "size", 1)
    _check_size(points)
    if symmetric:  # A pattern needs one call for each of its values.
        calls = _capped((i + 1) * 2**i // 4 for i in range(1, points + 1))
    else:
        calls = _capped(itertools.islice(_weak_orders(), points))
    _check_work(calls, points, "use a smaller size" if symmetric else _TRY_SYMMETRIC)
    found = (
        WorstTies(bag, exact_coverage(covers, bag, symmetric=symmetric))
        for bag in tie_patterns(points)
    )
    return min(found, key=lambda worst: (worst.coverage, -worst.bag[-1]))


def _law(outcomes: Iterable[tuple[Any, int]]) -> Law:
    weights: dict[Any, int] = {}
    for value, weight in outcomes:
        try:
            weights[value] = weights.get(value, 0) + weight
        except TypeError:
            raise InputError(
                f"the statistic returned {brief(value)}, which cannot key a law; "
                "return a number, text or a tuple"
            ) from None
    values, total = list(weights), sum(weights.values())
    if any(value != value for value in values):
        raise InputError("the statistic returned NaN, which cannot key a law; return None instead")
    with contextlib.suppress(TypeError):
        values = sorted(values)
    return {value: Fraction(weights[value], total) for value in values}


def _as_chance(answer: Any) -> int | Fraction:
    plain = answer.item() if getattr(answer, "size", None) == 1 else answer
    if isinstance(plain, int | Fraction) and 0 <= plain <= 1:
        return plain
    raise InputError(
        f"covers returned {brief(answer)}; return True, False, or a Fraction from 0 to 1"
    )


def _items(bag: Iterable[Any]) -> list[Any]:
    if hasattr(bag, "columns"):
        raise InputError("bag is a data frame, which iterates by column; pass a list of its rows")
    flat = getattr(bag, "ndim", None) == 0
    if flat or not isinstance(bag, Iterable) or isinstance(bag, str | bytes | Mapping):
        raise InputError(f"bag={brief(bag)} is not a list of elements; pass one such as [1, 2, 2]")
    items = list(itertools.islice(bag, MAX_SIZE + 1))
    if not items:
        raise InputError("bag is empty; it needs at least the test element")
    _check_size(len(items))
    return items


def _weighted_values(law: Any) -> tuple[list[Any], list[int]]:
    """The values of positive probability, and whole weights in proportion to it."""
    try:
        pairs = [(value, mass) for value, mass in (law.items() if hasattr(law, "items") else law)]
    except (TypeError, ValueError):
        raise InputError(
            f"law={brief(law)} is not a finite law; pass {{value: probability, ...}} or such pairs"
        ) from None
    masses = [_mass(given, f"law[{brief(value)}]") for value, given in pairs]
    scale, total = math.lcm(*(mass.denominator for mass in masses)), sum(masses)
    if total == 0 or (scale > 1 and total != 1):
        raise InputError(
            f"the probabilities in law add up to {brief(total)}; make that 1, or pass whole counts"
        )
    values = [value for (value, _), mass in zip(pairs, masses, strict=True) if mass]
    return values, [int(mass * scale) for mass in masses if mass]


def _mass(given: Number, name: str) -> Fraction:
    mass = rational(given, name)
    return mass if mass >= 0 and mass.denominator == 1 else probability(given, name)


def _count_orderings(counts: list[int]) -> int:
    def partial_counts() -> Iterator[int]:
        size, *others = sorted(counts, reverse=True)
        yield (ways := 1)
        for copies in others:
            for copy in range(1, copies + 1):
                size += 1
                yield (ways := ways * size // copy)

    return _capped(partial_counts())


def _count_divisions(counts: list[int], size: int) -> int:
    """The coefficient of x**size in the product of 1 + x + ... + x**copies."""
    size = min(size, sum(counts) - size)

    def partial_counts() -> Iterator[int]:
        ways = [1]
        for copies in sorted(counts):
            sums = [0, *itertools.accumulate((ways + [0] * copies)[: size + 1])]
            ways = [sums[i + 1] - sums[max(i - copies, 0)] for i in range(len(sums) - 1)]
            yield max(ways)  # The coefficients rise up to the middle, so the last is the largest.

    return _capped(partial_counts())


def _weak_orders() -> Iterator[int]:
    """How many ways 1, 2, ... points can be ranked with ties: 1, 3, 13, 75, ..."""
    known = [1]
    for size in itertools.count(1):
        known.append(sum(math.comb(size, i) * ways for i, ways in enumerate(known)))
        yield known[-1]


_COUNTLESS = 10**20


def _capped(rising: Iterable[int]) -> int:
    """The last of some rising counts, cut short once they are far past every limit."""
    last = 0
    for last in rising:
        if last > _COUNTLESS:
            break
    return last


def _check_callable(procedure: object, name: str) -> None:
    if not callable(procedure):
        raise InputError(f"{name}={brief(procedure)} is not a function; pass the procedure first")


def _check_size(size: int) -> None:
    if size > MAX_SIZE:
        raise LimitError(f"an enumeration is limited to {MAX_SIZE:,} elements; use fewer")


def _check_work(calls: int, size: int, remedy: str) -> None:
    limit = min(MAX_CALLS, MAX_WORK // size)
    if calls > limit:
        needed = "more than 10^20" if calls > _COUNTLESS else f"{calls:,}"
        raise LimitError(
            f"this enumeration needs {needed} calls, past the limit of {limit:,} for {size:,} "
            f"elements; {remedy}"
        )
