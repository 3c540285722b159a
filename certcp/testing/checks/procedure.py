"""A whole regression procedure: fit, calibrate and predict."""

from collections.abc import Container, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.errors import LimitError
from certcp.testing.checks.bag_probes import (
    BAG_PATTERNS,
    COPIED,
    MAX_ORDERED,
    MAX_ROWS,
    UNDERCOVERAGE,
    Bag,
    BagProbe,
    ProcedureOptions,
    clued,
    large_bags,
    surveyed_bags,
)
from certcp.testing.draws import Draws
from certcp.testing.functions import functions
from certcp.testing.model import Call, Check
from certcp.testing.probes.levels import (
    Level,
    accepts,
    drawn_alpha,
    fractions,
    near_misses,
    rank_at,
)
from certcp.testing.survey import Setting, Survey
from certcp.testing.values import read_ends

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


def _is_set(answer: Any) -> bool:
    """A series or a tensor supports `in` as well, but holds the two ends."""
    ends = isinstance(answer, Sequence | Mapping) or hasattr(answer, "__array__")
    return isinstance(answer, Container) and not ends


class ProcedureProbe(BagProbe):
    def holds(self, answer: Any) -> list[bool]:
        """Copies of a row tie with the threshold, where rounding an end is not the question."""
        slack = np.array([0, -1e-5, 1e-5] if self.copied else [0])
        near = (self.bag.y[:, None] * (1 + slack)).tolist()
        if _is_set(answer):
            return [any(y in answer for y in values) for values in near]
        lower, upper = read_ends(answer)
        return [any(lower <= y <= upper for y in values) for values in near]

    def is_tight(self, coverage: Fraction) -> bool:
        return coverage in {
            Fraction(k, m + 1)
            for m in (range(1, self.size + 1) if self.options.splits else [self.size])
            for alpha in self.level.readings
            for k in (rank_at(m, alpha), m + 1 - (m + 1) * alpha // 2 * 2)
        }

    def sets_from(self, call: Call, row: int) -> Any:
        answer = self.on_copies(call, row, 0)
        return answer if _is_set(answer) else read_ends(answer)

    def can_exclude(self, call: Call) -> bool:
        far_off = self.with_bag(y=np.resize([1e30, -1e30], self.size + 1))
        return not all(far_off.holds(self.on_copies(call, 0, 0)))

    def clue(self, call: Call, coverage: Fraction) -> str:
        if self.copied or self.options.splits:
            return ""
        if self._ignores_calibration(call) or self._follows_a_row(call):
            return "training-data"
        if self._picks_ranks(call):
            return "selection"
        y, y_train, size = self.bag.y, self.bag.y_train, np.abs(self.bag.y).max()

        def mended(scale: float, shift: float) -> bool:
            moved = self.with_bag(y=scale * y + shift, y_train=scale * y_train + shift)
            return not self.short(moved.coverage(call))

        if any(mended(2.0**power, 0) for power in (-20, -10, 10, 20)):
            return "units"
        return (
            "origin"
            if any(mended(1, side * 4 * size) for side in (1, -1)) and mended(-1, 0)
            else ""
        )

    def _ends(self, call: Call, new: int, y: Any = None) -> Any:
        return np.array(read_ends(self.answer(call, new, y)), float)

    def _ignores_calibration(self, call: Call) -> bool:
        """The same finite interval of some width, whatever the calibration responses."""
        ends = [self._ends(call, self.size, self.bag.y * scale) for scale in (1, 1e3, -1e3, 1e-3)]
        return bool(np.isfinite(ends).all() and (ends == ends[0]).all() and ends[0].any())

    def _follows_a_row(self, call: Call) -> bool:
        """Whether the centre at a calibration row moves with its response, and not another's."""
        step = 100 * np.abs(self.bag.y).max()

        def pull(row: int, at: int) -> float:
            moved = step * (np.arange(self.size + 1) == row)
            up, down = (self._ends(call, at, self.bag.y + x) for x in (moved, -moved))
            return float((up - down).sum() / (4 * step)) if np.isfinite([up, down]).all() else 0

        return all(pull(row, row) - pull(row, 1 - row) > 0.05 for row in (0, 1))

    def _picks_ranks(self, call: Call) -> bool:
        """At one x: whether the ends are responses, at ranks that change with their spacing."""
        places, spans = np.arange(self.size + 1.0), set()
        for y in (self.bag.y, places**2, -(places**2)):
            ordered = np.r_[-np.inf, np.sort(y[:-1]), np.inf]
            matches = [
                np.isclose(ordered, end, 1e-9, 1e-9) for end in self._ends(call, self.size, y)
            ]
            if all(match.any() for match in matches):
                spans.add(tuple(match.argmax() for match in matches))
        widths = {high - low for low, high in spans}
        return not self.bag.X.any() and len(spans) > 1 and max(widths) - min(widths) <= 2


def _listed(family: str, n: int, alpha: Fraction, options: ProcedureOptions) -> ProcedureProbe:
    """Only in the family "features" do the rows differ in X."""
    draws, columns = np.random.RandomState(n), options.features
    training = draws.normal(size=(_TRAINING_ROWS, columns)), draws.normal(size=_TRAINING_ROWS)
    X: Any = np.zeros((n + 1, columns))
    y: Any
    if family == "features":
        X, y = draws.normal(size=X.shape), 3 * draws.normal(size=n + 1)
    elif family == "even":
        y = 10.0 * np.arange(1, n + 2)
    elif family == "uneven" and n + 1 == len(_UNEVEN):
        y = np.array(_UNEVEN, float)
    else:
        source = np.random.RandomState(_SCATTER_SEED) if family == "scattered" else draws
        y = np.sort(source.choice(25 * (n + 1), n + 1, replace=False)) + 1.0
    return ProcedureProbe(
        family, Bag(*training, X, y), Level.of(alpha, options.confidence), options
    )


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
                yield _listed(family, n, chosen, options)
        fine = max(x for x in near_misses(alpha, options.places) if x < alpha)
        if n in (4, 9) and not options.splits and accepts(options, fine):  # (n + 1) alpha is whole.
            yield _listed("even", n, fine, options)


def _search(options: ProcedureOptions, draws: Draws) -> Iterator[ProcedureProbe]:
    """Each law of the noise at each scale, with and without a shift."""
    scales = (1e-7, 1e-3, 0.1, 1, 100, 1e7)
    laws = ("bell-shaped", "heavy-tailed", "skewed", "of changing spread", "outlying")
    low = max(options.min_n, 4)
    high = min(options.sizes(MAX_ROWS)[-1], 4 if options.splits else max(low, 39))
    for turn in range(0 if low > high else 6 if options.splits or low > 30 else 30):
        n, law = draws.size(low, high), laws[turn % len(laws)]
        if law == "outlying" and not options.splits:
            n = min(options.sizes(MAX_ROWS)[-1], max(n, 39 if turn else 99))
        rows = _TRAINING_ROWS + n + 1
        X = draws.bell((rows, options.features)) * draws.one_of((1, 1, 0.01, 10))
        noise = {
            "bell-shaped": draws.bell(rows),
            "heavy-tailed": draws.heavy(rows) * draws.signs(rows),
            "skewed": draws.heavy(rows) * draws.one_of((1, -1)),
            "of changing spread": draws.bell(rows) * (0.1 + np.square(X[:, 0] / X.std())),
            "outlying": draws.bell(rows)
            + 1e4 * (np.arange(rows) == rows - 3) * draws.one_of((1, -1)),
        }[law]
        y = scales[turn % len(scales)] * (noise + X[:, 0] + draws.one_of((0, 0, 30, -30, 1000)))
        tight = Fraction(1, 40 if n < 99 else 100)
        alpha = drawn_alpha(draws, n, options)
        if alpha := tight if law == "outlying" and accepts(options, tight) else alpha:
            bag = Bag(
                X[:_TRAINING_ROWS], y[:_TRAINING_ROWS], X[_TRAINING_ROWS:], y[_TRAINING_ROWS:]
            )
            yield ProcedureProbe(law, bag, Level.of(alpha, options.confidence), options)
    for level, copies in large_bags(options):
        training = draws.bell((_TRAINING_ROWS, 2)), draws.bell(_TRAINING_ROWS)
        bag = Bag(*training, np.zeros((4, 2)), np.array([10.0, 100, 1000, 10000]), copies)
        yield ProcedureProbe(COPIED, bag, level, options)


def _survey(options: ProcedureOptions, setting: Setting) -> Iterator[ProcedureProbe]:
    """A feature is added to the noise, so that no two responses tie."""
    for n, level in surveyed_bags(options, setting):
        X = setting.draws.bell((_TRAINING_ROWS + n + 1, options.features))
        y = X[:, 0] + setting.numbers(len(X), 1e6)
        bag = Bag(X[:_TRAINING_ROWS], y[:_TRAINING_ROWS], X[_TRAINING_ROWS:], y[_TRAINING_ROWS:])
        yield ProcedureProbe(setting.law, bag, level, options)


CHECK = Check(
    name="procedure",
    contract="fn(X_train, y_train, X_cal, y_cal, x_new, alpha) fits, calibrates and returns "
    "(lower, upper), or a set that supports `in`, for the one row of x_new. With the option splits "
    "it is fn(X, y, x_new, alpha). Where (n + 1) alpha < 2, it may also return None, or raise. "
    "There are 20 training rows of 64 columns, so that most models overfit. Tied scores cover more "
    "than their rank, and are no fault.",
    mistake="lambda X0, y0, X, y, x, alpha: np.quantile(y, [alpha / 2, 1 - alpha / 2])",
    options=ProcedureOptions,
    survey=Survey(_survey, small=9, large=2, short=30, longest=200),
    probes=_probes,
    search=_search,
    patterns=[
        *BAG_PATTERNS,
        clued(
            "selection",
            "The ranks of the ends move with the calibration scores, as when the shortest interval "
            "is chosen. Fix the ranks first, or choose them on other rows.",
        ),
        clued(
            "units",
            "The same bag is covered once y is given in other units. The interval must undo all "
            "that the score does to a residual, such as a square, a root or a scale.",
        ),
        clued(
            "origin",
            "The same bag is covered once y is mirrored or shifted, as when ends are clipped at 0.",
        ),
        UNDERCOVERAGE,
    ],
    one_call=False,
    left_out=["responses that are infinite"],
)
check_procedure, assert_procedure = functions(CHECK, ProcedureOptions)
