"""Benjamini and Hochberg's discoveries among conformal p-values."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from certcp.testing.draws import Draws
from certcp.testing.functions import functions
from certcp.testing.masks import MaskProbe
from certcp.testing.model import Check, Fault, FaultPattern, Trial, gives
from certcp.testing.options import LARGE, DataOptions
from certcp.testing.shrinking import fewer_rows


class DiscoveryProbe(MaskProbe):
    def __init__(self, calibration: NDArray[Any], test: NDArray[Any], fdr: Fraction) -> None:
        self.calibration, self.test, self.fdr, self.size = calibration, test, fdr, len(calibration)
        self.arguments = {"calibration": calibration, "test": test, "fdr": float(fdr)}
        ordered = np.sort(calibration)
        self.at_least = self.size - ordered.searchsorted(test)
        self.larger = self.size - ordered.searchsorted(test, "right")
        self.right = [self.step_up(fdr=x) for x in (fdr, Fraction(float(fdr)))]

    def step_up(
        self, tops: Any = None, bottom: int | None = None, fdr: Fraction | None = None
    ) -> list[bool]:
        """On the p-values tops / bottom."""
        numerators = (self.at_least + 1 if tops is None else tops).tolist()
        slope = (fdr or self.fdr) * (bottom or self.size + 1) / len(numerators)
        under = [x for i, x in enumerate(sorted(numerators), 1) if x <= i * slope]
        return [bool(under) and x <= under[-1] for x in numerators]

    def each_at(self, level: Fraction) -> list[bool]:
        return [x + 1 <= level * (self.size + 1) for x in self.at_least.tolist()]

    def judge(self, answer: list[bool]) -> Fault:
        for place in self.extra(answer):
            p = Fraction(int(self.at_least[place]) + 1, self.size + 1)
            return Fault("invalid", f"test {place}, whose p-value is {p}, is no discovery.")
        return Fault("conservative", "a discovery is lost.")

    def simpler(self) -> Iterator[Self]:
        for kept in fewer_rows(len(self.test)):
            yield type(self)(self.calibration, self.test[kept], self.fdr)
        for kept in fewer_rows(self.size):
            yield type(self)(self.calibration[kept], self.test, self.fdr)


def _boundaries(options: DataOptions) -> Iterator[DiscoveryProbe]:
    """k tests share a p-value that lies exactly on the line, and the others have the p-value 1."""
    for n, percent, m in product((19, 49, 99, 499), (5, 10, 20, 25), range(1, 31)):
        for k in range(1, m + 1) if n in options.sizes(499) else ():
            rank, rest = divmod(k * percent * (n + 1), 100 * m)
            p, q = rank / (n + 1), percent / 100
            if not rest and (m < 4 or p * (m / k) > q or p > k / m * q):  # Floats lose these.
                tests = np.where(np.arange(m) < k, n + 1.5 - rank, 0)
                yield DiscoveryProbe(np.arange(1.0, n + 1), tests, Fraction(percent, 100))


def _search(options: DataOptions, draws: Draws) -> Iterator[DiscoveryProbe]:
    """Each p-value lies on or beside the line, where it can."""
    on_the_line = [n for n in (9, 19, 39, 49, 99, 199) * 40 if n in options.sizes(199)]
    for n in (
        *on_the_line,
        *options.drawn_sizes(draws, 250, 2000),
        *options.large_sizes(*LARGE[:1] * 4),
    ):
        m = draws.whole(2000, 3000) if n > 10**4 else draws.size(1, 30)
        fdr = Fraction(draws.one_of((5, 10, 15, 20, 25, 30, 50)), 100)
        ordered = np.sort(draws.uniform(n) * n * 4).round(draws.one_of((0, 3)))
        ordered -= draws.whole(0, 5 * n)  # Some are all negative, as many detectors' are.
        outliers, tests = draws.whole(0, m), []
        for i in range(1, m + 1):
            rank = int(i * fdr * (n + 1) / m) + draws.one_of((0, 0, 0, 1, 1, -1))
            rank = min(max(rank, 1), n) if i <= outliers else draws.whole(1, n)
            tests.append(ordered[n - rank] + draws.one_of((2.0**-12,) * 5 + (0.0,)))
        shuffled = (np.array(x)[draws.uniform(len(x)).argsort()] for x in (ordered, tests))
        yield DiscoveryProbe(next(shuffled), next(shuffled), fdr)


def _on_the_line(trial: Trial[DiscoveryProbe]) -> bool | None:
    """Whether the answer is the step-up rule's but for p-values that lie exactly on the line."""
    probe = trial.probe
    fewest = probe.step_up(fdr=probe.fdr * (1 - Fraction(1, 10**12)))
    marks = zip(fewest, trial.answer, probe.expected, strict=True)
    return (trial.fault and all(low <= own <= high for low, own, high in marks)) or None


def _pattern(kind: str, cause: str, rule: Callable[[DiscoveryProbe], list[bool]]) -> FaultPattern:
    return FaultPattern(kind, cause, gives(rule), agreement=0.8)


_NO_CORRECTION = "The test point is not counted. The p-value is (1 + #{S >= score}) / (n + 1)."
CHECK = Check(
    name="discoveries",
    contract="fn(calibration, test, fdr) returns the tests that Benjamini and Hochberg's rule "
    "rejects, as a mask or as positions from 0. A test's p-value is (1 + the number of calibration "
    "scores >= its own) / (n + 1).",
    options=DataOptions,
    probes=_boundaries,
    search=_search,
    patterns=[
        _pattern("no-correction", _NO_CORRECTION, lambda x: x.step_up(x.at_least, x.size)),
        _pattern("no-correction", _NO_CORRECTION, lambda x: x.step_up(x.at_least)),
        FaultPattern("no-correction", _NO_CORRECTION, gives(lambda x: x.step_up(bottom=x.size))),
        _pattern(
            "ties",
            "A calibration score equal to the test's is not counted. Count those that are >=.",
            lambda x: x.step_up(x.larger + 1),
        ),
        _pattern(
            "uncorrected",
            "Each p-value is compared with fdr itself. The i-th smallest has the level i fdr / m.",
            lambda x: x.each_at(x.fdr),
        ),
        _pattern(
            "bonferroni",
            "Each p-value is compared with fdr / m. The i-th smallest has the level i fdr / m.",
            lambda x: x.each_at(x.fdr / len(x.test)),
        ),
        FaultPattern(
            "boundary",
            "A p-value that lies exactly on the line is lost. Equality is enough, and floats can "
            "miss it: compare in integers.",
            _on_the_line,
        ),
    ],
    left_out=["more than 3,000 tests", "infinite scores"],
)
check_discoveries, assert_discoveries = functions(CHECK, DataOptions)
