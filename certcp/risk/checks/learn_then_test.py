"""Learn then test: the candidates of a grid that are certified together."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, islice, product
from operator import methodcaller
from typing import Self

import numpy as np

from certcp.binomial.quantiles import most_misses
from certcp.risk.checks.risk_p_value import FLOAT_COUNT, float_counts, rough_hoeffding
from certcp.risk.corrections import BONFERRONI, CORRECTIONS, HOLM, Counts, certify
from certcp.risk.promises import BINOMIAL, Promise, one_of
from certcp.testing.draws import Draws
from certcp.testing.functions import functions
from certcp.testing.masks import MaskProbe
from certcp.testing.model import Check, Fault, FaultPattern, gives
from certcp.testing.options import DataOptions, option
from certcp.testing.shrinking import fewer_rows

Pairs = list[tuple[int, int]]
"""Each candidate's errors and count."""


@dataclass(frozen=True, kw_only=True)
class GridOptions(DataOptions):
    correction: str = option(
        HOLM,
        lambda value, name: one_of(value, name, CORRECTIONS),
        "holm, the default; bonferroni; or fixed_sequence, from the first candidate.",
    )


@dataclass(frozen=True)
class _Miscounted(Counts):
    way: int
    capped: bool
    """Whether Hoeffding's bound, which takes the rate itself, is used where it is the lesser."""

    def meets(self, candidate: int, promise: Promise) -> bool:
        errors, n = int(self.errors[candidate]), self.counts[candidate]
        if self.capped and rough_hoeffding(errors, n, promise.alpha) <= (promise.delta or 0):
            return True
        return promise.is_met(float_counts(errors, n)[self.way], n)


class GridProbe(MaskProbe):
    def __init__(self, pairs: Pairs, alpha: Fraction, delta: Fraction, correction: str) -> None:
        self.pairs, self.promise, self.correction = (
            pairs,
            Promise(alpha, delta, BINOMIAL),
            correction,
        )
        self.errors, self.counts = ([pair[part] for pair in pairs] for part in (0, 1))
        self.size, self.delta = max(self.counts), delta
        self.arguments = {"errors": np.array(self.errors), "counts": np.array(self.counts)}
        self.arguments |= {"alpha": float(alpha), "delta": float(delta)}
        nudge = Fraction(1, 10**12)  # A p-value in floats may fall on either side of an exact tie.
        self.right = [self.under(correction, delta=delta * x) for x in (1, 1 - nudge)]

    def under(
        self, correction: str, errors: list[int] | None = None, delta: Fraction | None = None
    ) -> list[bool]:
        promise = Promise(self.promise.alpha, delta or self.delta, BINOMIAL)
        counts = Counts(errors or self.errors, self.counts)
        return list(certify(counts, promise, correction, last_first=False)[0].tolist())

    def miscounted(self, way: int, capped: bool) -> list[bool]:
        counts = _Miscounted(self.errors, self.counts, way, capped)
        return list(certify(counts, self.promise, self.correction, last_first=False)[0].tolist())

    def judge(self, answer: list[bool]) -> Fault:
        for place in self.extra(answer):
            seen = f"{self.errors[place]} errors among {self.counts[place]}"
            return Fault("invalid", f"candidate {place}, with {seen}, is not certified at delta.")
        return Fault("conservative", "the risk is kept, but a certified candidate is withheld.")

    def simpler(self) -> Iterator[Self]:
        for kept in fewer_rows(len(self.pairs)):
            pairs = list(compress(self.pairs, kept))
            yield type(self)(pairs, self.promise.alpha, self.delta, self.correction)


def _search(options: GridOptions, draws: Draws) -> Iterator[GridProbe]:
    """Each count of errors lies at or beside the most that some share of delta allows."""
    for n in (*options.drawn_sizes(draws, 400, 2000), *options.large_sizes() * 6):
        width, pairs = draws.size(2, 12), Pairs()
        delta = Fraction(draws.one_of((1, 5, 10, 20)), 100)
        least = min(1 + 600 // math.isqrt(n * 16), 80) // 2
        alpha = Fraction(draws.whole(least, max(least, 50)) or 1, 100)
        for _ in range(width):
            count = draws.one_of((n, draws.whole(n // 2, n))) if pairs else n
            count *= not (pairs and draws.chance(0.05))
            errors = most_misses(count, alpha, delta / draws.whole(1, width))
            pairs.append((min(max(errors + draws.one_of((0, 0, 0, -1, 1)), 0), count), count))
        if draws.chance(0.3):  # A last candidate that just passes, with a count that floats miss.
            share = delta / (width + 1 if options.correction == BONFERRONI else 1)
            if options.correction != BONFERRONI:
                pairs = [(0, n)]
            edges = ((most_misses(x, alpha, share), x) for x in range(n, max(n - 30, 0), -1))
            pairs += islice((x for x in edges if x[0] > 0 and float_counts(*x)[0] != x[0]), 1)
        yield GridProbe(pairs, alpha, delta, options.correction)


CHECK = Check(
    name="learn_then_test",
    contract="fn(errors, counts, alpha, delta) returns the certified candidates, as a mask or as "
    "positions from 0. Each has the p-value P(Bin(count, alpha) <= errors), and Holm's correction "
    "applies unless the option correction names another.",
    options=GridOptions,
    probes=lambda _: (),
    search=_search,
    patterns=[
        FaultPattern(
            "uncorrected-grid",
            "Each candidate is tested at delta, so the chance that one passes wrongly grows with "
            "the grid. Share delta among them.",
            gives(lambda x: [x.promise.is_met(*pair) for pair in x.pairs]),
        ),
        FaultPattern(
            "no-cases",
            "One candidate has no cases, and then none is certified. Its p-value is 1, not NaN.",
            gives(lambda x: None if all(x.counts) else [False] * len(x.counts)),
        ),
        *(
            FaultPattern("float-count", FLOAT_COUNT, gives(methodcaller("miscounted", *how)))
            for how in product((0, 1), (False, True))
        ),
        FaultPattern(
            "bonferroni",
            "This is Bonferroni's correction. If it is meant, state it with the option correction.",
            gives(lambda x: x.under(BONFERRONI)),
        ),
        FaultPattern(
            "strict-tail",
            "The count itself is left out of the tail. Take P(Bin(count, alpha) <= errors).",
            gives(lambda x: x.under(x.correction, [errors - 1 for errors in x.errors])),
        ),
        FaultPattern(
            "no-cases",
            "A candidate with no cases is certified. It has no evidence, and a p-value of 1.",
            lambda x: any(not x.probe.counts[j] for j in x.probe.extra(x.answer)) or None,
        ),
    ],
    left_out=["grids of more than 13 candidates", "a p-value that equals its level"],
)
check_learn_then_test, assert_learn_then_test = functions(CHECK, GridOptions)
