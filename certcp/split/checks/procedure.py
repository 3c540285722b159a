"""A whole regression procedure: fit, calibrate and predict.

A valid procedure covers 1 - alpha of the orders of any bag of rows, so one bag on which it does not
is a proof that it is invalid. Proof: bag-reduction.
"""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.enumeration.laws import exact_coverage
from certcp.errors import LimitError
from certcp.inputs.numbers import to_text
from certcp.split.checks.levels import Level, accepts, fractions, near_misses
from certcp.split.ranks import marginal_rank
from certcp.testing.callers import NoAnswer
from certcp.testing.functions import functions
from certcp.testing.model import Call, Check, Fault, FaultPattern, Probe
from certcp.testing.options import LevelOptions, flag, option, whole
from certcp.testing.values import literal, read_ends

MAX_ROWS = 1000
MAX_ORDERED = 5
"""The most rows, besides the new one, that are tried in every order: 720 calls."""
_TRAINING_ROWS = 20
_FAMILIES = ("features", "uneven", "even", "scattered")
_SETTINGS = dict(zip((4, 5, 6, 9, 19, 24, 39), fractions(".2 .4 .1 .2 .1 .1 .2"), strict=True))
_SPLIT_SETTINGS = dict(zip((4, 5), fractions(".5 .4"), strict=True))
_UNEVEN = (
    *(4, 33, 52, 69, 72, 89, 96, 117, 210, 234, 241, 251, 266, 269, 297, 329, 334, 396, 397, 439),
    *(444, 505, 540, 548, 610, 628, 645, 646, 678, 690, 766, 801, 808, 857, 863, 872, 903, 908),
    *(916, 962),
)
"""Forty responses on which the shortest of several intervals loses much coverage."""
_SCATTER_SEED = 183
"""Draws another such bag, on which the shortest interval stays clear of the extreme ranks."""


@dataclass(frozen=True, kw_only=True)
class ProcedureOptions(LevelOptions):
    splits: bool = flag("The code takes all rows together, and splits them itself.")
    features: int = option(64, whole(1, 10**4), "Columns of X. With many, any model overfits.")


class Outcome(NamedTuple):
    coverage: Fraction | None
    """None if the procedure depends on row order and there are too many orders to try."""
    clue: str = ""

    def __repr__(self) -> str:
        return "another set in another order" if self.coverage is None else f"{self.coverage}"


class ProcedureProbe(Probe):
    """A bag of n + 1 rows. Only in the family "features" do its rows differ in X."""

    def __init__(self, family: str, n: int, level: Level, options: ProcedureOptions) -> None:
        self.family, self.size, self.level, self.options = family, n, level, options
        draws, columns = np.random.RandomState(n), options.features
        self.training = {
            "X_train": draws.normal(size=(_TRAINING_ROWS, columns)),
            "y_train": draws.normal(size=_TRAINING_ROWS),
        }
        self.X: NDArray[Any] = np.zeros((n + 1, columns))
        self.y: NDArray[Any]
        if family == "features":
            self.X, self.y = draws.normal(size=self.X.shape), 3 * draws.normal(size=n + 1)
        elif family == "even":
            self.y = 10.0 * np.arange(1, n + 2)
        elif family == "uneven" and n + 1 == len(_UNEVEN):
            self.y = np.array(_UNEVEN, float)
        else:
            source = np.random.RandomState(_SCATTER_SEED) if family == "scattered" else draws
            self.y = np.sort(source.choice(25 * (n + 1), n + 1, replace=False)) + 1.0
        self.arguments = self._arguments(list(range(n)), n)
        self.right = [Fraction(level.ranks(n)[0], n + 1)]
        self.may_refuse = (n + 1) * min(level.readings) < 2

    def _arguments(self, rows: list[int], new: int, scale: float = 1) -> dict[str, Any]:
        X, y = self.X[rows], self.y[rows] * scale
        data = (
            {"X": X, "y": y} if self.options.splits else {**self.training, "X_cal": X, "y_cal": y}
        )
        return {**data, "x_new": self.X[[new]], self.level.name: self.level.given}

    def _covered(self, call: Call, rows: list[int], new: int, scale: float = 1) -> list[bool]:
        """Which responses of the bag are in the prediction set for the new row."""
        answer = call(self._arguments(rows, new, scale))
        # A series or a tensor supports `in` as well, but holds the two ends.
        ends = isinstance(answer, Sequence | Mapping) or hasattr(answer, "__array__")
        if isinstance(answer, Container) and not ends:
            return [y in answer for y in self.y.tolist()]
        lower, upper = read_ends(answer)
        return [lower <= y <= upper for y in self.y.tolist()]

    def _coverage(self, call: Call, symmetric: bool) -> Fraction:
        def covers(rows: list[int], new: int) -> bool:
            return self._covered(call, rows, new)[new]

        return exact_coverage(covers, range(self.size + 1), symmetric=symmetric)

    def ask(self, call: Call) -> Outcome:
        """A refusal counts as the whole line, so that it cannot hide what the other calls lose."""
        refusals = []

        def answering(arguments: dict[str, Any]) -> Any:
            try:
                return call(arguments)
            except NoAnswer as stop:
                if stop.kind != "refused":
                    raise
                refusals.append(stop)
                return -math.inf, math.inf

        outcome = self._measure(answering)
        if refusals and outcome.coverage is not None and not self.short(outcome.coverage):
            raise refusals[0]
        return outcome

    def _measure(self, call: Call) -> Outcome:
        n, rows = self.size, list(range(self.size))
        first = self._covered(call, rows, n)
        if any(self._covered(call, rows, n) != first for _ in range(2)):
            raise NoAnswer("random", "the same rows gave different sets; fix every seed")
        if self.options.splits:
            return Outcome(self._coverage(call, symmetric=False))
        orders = [rows[::-1], *(np.random.RandomState(i).permutation(n).tolist() for i in range(4))]
        if any(self._covered(call, order, n) != first for order in orders):
            return Outcome(self._coverage(call, False) if n <= MAX_ORDERED else None, "row-order")
        coverage = self._coverage(call, symmetric=True)
        return Outcome(coverage, self._clue(call, coverage, first) if self.short(coverage) else "")

    def _clue(self, call: Call, coverage: Fraction, first: list[bool]) -> str:
        """Why coverage falls short. Without ties, a fixed rank covers all bags alike."""
        n = self.size
        stretched = (self._covered(call, list(range(n)), n, scale) for scale in (1e3, -1e3))
        if not all(first) and all(covered == first for covered in stretched):
            return "training-data"
        other = "uneven" if self.family == "even" else "even"
        usual = ProcedureProbe(other, n, self.level, self.options)._coverage(call, symmetric=True)
        if self.family == "features" and 2 * coverage < usual:
            return "training-data"
        return "selection" if abs(usual - coverage) * (n + 1) >= 2 else ""

    def short(self, coverage: Fraction | None) -> bool:
        return coverage is not None and coverage < 1 - max(self.level.readings)

    def judge(self, answer: Outcome) -> Fault | None:
        if answer.coverage is None:
            return Fault("invalid", "no guarantee is shown; there are too many orders to try.")
        n, target = self.size, to_text(1 - self.level.alpha)
        bag = (
            f"y = {literal(self.y.tolist())} at one x"
            if self.family != "features" and n < len(_UNEVEN)
            else f"{n + 1} rows"
        )
        cost = f"exact coverage is {answer.coverage} on the bag of {bag}, where {target} is asked."
        if self.short(answer.coverage):
            return Fault("invalid", cost, answer.coverage)
        least = {
            Fraction(k, m + 1)
            for m in (range(1, n + 1) if self.options.splits else [n])
            for alpha in self.level.readings
            for k in (marginal_rank(m, alpha), m + 1 - (m + 1) * alpha // 2 * 2)
        }
        if answer.coverage in least and not answer.clue:
            return None
        return Fault("conservative", cost, answer.coverage)

    def test_code(self, function: str) -> str:
        given = {"alphas": float(self.level.alpha), "min_n": self.size}
        for name in ("max_n", "confidence", "splits", "features"):
            if getattr(self.options, name) != getattr(ProcedureOptions, name):
                given[name] = getattr(self.options, name)
        keywords = ", ".join(f"{name}={value}" for name, value in given.items())
        return f"certcp.testing.assert_procedure({function}, {keywords})"


def _probes(options: ProcedureOptions) -> Iterator[ProcedureProbe]:
    limit = MAX_ORDERED if options.splits else MAX_ROWS
    if options.min_n > limit:
        raise LimitError(f"min_n={options.min_n} is past the limit of {limit} rows for this check")
    usual, sizes = _SPLIT_SETTINGS if options.splits else _SETTINGS, options.sizes(MAX_ROWS)
    ends = [end for end in (options.min_alpha, options.max_alpha) if end]
    for n in dict.fromkeys(n for n in (*usual, options.min_n) if n > 1 and n in sizes):
        alpha = usual.get(n, Fraction(1, 10))
        for chosen in options.alphas or ([alpha] if accepts(options, alpha) else ends[:1]):
            for family in _FAMILIES[: 2 if options.splits else 4 if n > 30 else 3]:
                yield ProcedureProbe(family, n, Level.of(chosen, options.confidence), options)
        fine = max(x for x in near_misses(alpha, options.places) if x < alpha)
        if n in (4, 9) and not options.splits and accepts(options, fine):  # (n + 1) alpha is whole.
            yield ProcedureProbe("even", n, Level.of(fine, options.confidence), options)


def _is_short(trial: Any) -> bool:
    return bool(trial.probe.short(trial.answer.coverage))


def _clued(kind: str, cause: str) -> FaultPattern:
    return FaultPattern(
        kind,
        cause,
        lambda x: (x.answer.clue == kind and _is_short(x)) or None,
        lambda x: x.answer.clue in (kind, "", "selection"),
    )


_ROW_ORDER = (
    "The set depends on the order of the calibration rows, which rules out the usual proof. If the "
    "code splits its rows by position on purpose, check it with the option splits."
)
CHECK = Check(
    name="procedure",
    contract="fn(X_train, y_train, X_cal, y_cal, x_new, alpha) fits, calibrates and returns "
    "(lower, upper), or a set that supports `in`, for the one row of x_new. With the option splits "
    "it is fn(X, y, x_new, alpha). Where (n + 1) alpha < 2, it may also return None, or raise.",
    options=ProcedureOptions,
    probes=_probes,
    patterns=[
        _clued("row-order", _ROW_ORDER),
        FaultPattern("row-order", _ROW_ORDER, lambda x: x.answer.clue == "row-order" or None),
        _clued(
            "training-data",
            "The scores come from rows that the model was fitted to, so they are smaller than a "
            "new row's. Fit on the training rows only, and score the calibration rows only.",
        ),
        _clued(
            "selection",
            "Coverage changes with the bag, so something is chosen on the calibration scores: an "
            "interval, a model or a setting. Choose it on other rows.",
        ),
        FaultPattern(
            "undercoverage",
            "Too few orders of a bag are covered. The rank may be too low, which check_threshold "
            "will tell; or the calibration rows also serve to fit, to choose or to split.",
            lambda x: _is_short(x) or None,
        ),
    ],
    one_call=False,
)
check_procedure, assert_procedure = functions(CHECK, ProcedureOptions)
