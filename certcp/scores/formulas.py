"""The scores that certcp works out from columns. A new score is one more definition here."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.exact.floats import U
from certcp.exact.rationals import Rationals
from certcp.inputs.columns import Reals
from certcp.inputs.numbers import Extended

Inequalities = Callable[..., Sequence[tuple[Any, Any]]]
"""From a threshold and the columns, the pairs (left, right) that must have left <= right."""


@dataclass(frozen=True)
class Enclosure:
    """Floats and their radii, which also cover the roundings of centre -+ radius.

    Proof: float-residuals.
    """

    centre: Reals
    radius: Reals

    def __sub__(self, other: "Enclosure") -> "Enclosure":
        centre = self.centre - other.centre
        return Enclosure(centre, (self.radius + other.radius) * (1 + 16 * U) + 4 * U * abs(centre))

    def __rsub__(self, whole: int) -> "Enclosure":
        return Enclosure(np.full(1, float(whole)), np.zeros(1)) - self

    def __abs__(self) -> "Enclosure":
        return Enclosure(abs(self.centre), self.radius)

    def __truediv__(self, scale: "Enclosure") -> "Enclosure":
        centre, least = self.centre / scale.centre, np.maximum(scale.centre - scale.radius, 0)
        radius = (self.radius + abs(centre) * scale.radius) / least
        return Enclosure(centre, radius * (1 + 16 * U) + 4 * U * abs(centre) + 2.0**-1070)


def _larger(x: Any, y: Any) -> Any:
    if isinstance(x, Enclosure):
        return Enclosure(np.maximum(x.centre, y.centre), np.maximum(x.radius, y.radius))
    if isinstance(x, Rationals):
        return x.larger(y)
    return np.maximum(x, y) if isinstance(x, np.ndarray) else max(x, y)


@dataclass(frozen=True, eq=False)
class Formula:
    """A score: its columns, its value, and the other ways in which production may bound it."""

    roles: tuple[str, ...]
    words: str
    value: Callable[..., Any]
    """Of exact numbers, of floats as production has them, or of enclosures."""
    rearranged: Mapping[str, Inequalities]
    signed: bool = False
    ceiling: Extended = math.inf
    ends: Sequence[tuple[str, str]] = ()
    """If a lower and an upper threshold bound different scores, the columns that each subtracts."""
    reordered: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """The other ways in which production may work out its value, in floats."""
    name: str = ""
    """What to call it, where its words are long."""

    @property
    def is_scaled(self) -> bool:
        return "scale" in self.roles

    def __str__(self) -> str:
        return self.name or self.words.format_map({role: role for role in self.roles})


AS_WRITTEN = Formula(("score",), "the {score}", lambda score: score, {})
SIZE = Formula(
    ("y", "pred"),
    "|{y} - {pred}|",
    lambda y, f: abs(y - f),
    {"y against pred +- q": lambda q, y, f: [(f - q, y), (y, f + q)]},
)
SCALED_SIZE = Formula(
    ("y", "pred", "scale"),
    "|{y} - {pred}| / {scale}",
    lambda y, f, s: abs(y - f) / s,
    {
        "y against pred +- q * scale": lambda q, y, f, s: [(f - q * s, y), (y, f + q * s)],
        "|y - pred| against q * scale": lambda q, y, f, s: [(abs(y - f), q * s)],
    },
)
RESIDUAL = Formula(
    ("y", "pred"),
    "({y} - {pred})",
    lambda y, f: y - f,
    {"y against pred + q": lambda q, y, f: [(y, f + q)]},
    signed=True,
)
SCALED_RESIDUAL = Formula(
    ("y", "pred", "scale"),
    "({y} - {pred}) / {scale}",
    lambda y, f, s: (y - f) / s,
    {
        "y against pred + q * scale": lambda q, y, f, s: [(y, f + q * s)],
        "y - pred against q * scale": lambda q, y, f, s: [(y - f, q * s)],
    },
    signed=True,
)
OVERSHOOT = Formula(
    ("y", "lower", "upper"),
    "max({lower} - {y}, {y} - {upper})",
    lambda y, a, b: _larger(a - y, y - b),
    {"y against lower - q and upper + q": lambda q, y, a, b: [(a - q, y), (y, b + q)]},
    ends=[("y", "lower"), ("y", "upper")],
)
ABOVE = Formula(
    ("y", "upper"),
    "{y} - {upper}",
    lambda y, b: y - b,
    {"y against upper + q": lambda q, y, b: [(y, b + q)]},
)
BELOW = Formula(
    ("y", "lower"),
    "{lower} - {y}",
    lambda y, a: a - y,
    {"y against lower - q": lambda q, y, a: [(a - q, y)]},
)
COMPLEMENT = Formula(
    ("p",),
    "1 - {p}",
    lambda p: 1 - p,
    {
        "p against 1 - q": lambda q, p: [(1 - q, p)],
        # NumPy narrows a Python float only once it meets an array.
        "p against 1 - q in p's type": lambda q, p: [((1 - q).astype(p.dtype), p)],
    },
    ceiling=Fraction(1),
)
BINARY_COMPLEMENT = Formula(
    ("y", "p"),
    "1 - p(label)",
    lambda y, p: abs(y - p),
    {
        "1 - (1 - p) against q": lambda q, y, p: [(1 - np.where(y == 1, p, 1 - p), q)],
        "p(label) against 1 - q": lambda q, y, p: [(1 - q, np.where(y == 1, p, 1 - p))],
    },
    ceiling=Fraction(1),
)
"""1 - p(label), from the probability of class 1 and a y of 0 or 1."""
BINARY_CHANCE = Formula(("y", "p"), "p(label)", lambda y, p: abs(y - p), {})
"""From the probability of the class whose y is 0."""
OF_COLUMNS = (SIZE, SCALED_SIZE, RESIDUAL, SCALED_RESIDUAL, OVERSHOOT, ABOVE, BELOW)
"""Those whose roles are options of the commands."""
RESIDUAL_NAME = re.compile(
    r"(?i)r[e\xe9]sid|signed|minus|diff|err(or|eur)|fehler|deviat|innovat|\w - \w|\by-\w"
    r"|(\b|_)(res|errs?|e|dev|delta|bias|eps\w*)(\b|_|\d)"
)
"""What people call a column of residuals that keep their signs."""
