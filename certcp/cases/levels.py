"""Levels as options, in either of their words, and values that are given for each group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from certcp.errors import InputError
from certcp.files.labels import respelling
from certcp.inputs.levels import complement, level
from certcp.inputs.options import option

Value = TypeVar("Value")


@dataclass(frozen=True)
class Confidence:
    delta: str | None = option(
        "The chance that the promise fails, such as 0.05, in place of --confidence.", "LEVEL"
    )
    confidence: str | None = option("How sure the promise must be, such as 95%.", "LEVEL")

    def exact(self) -> Fraction | None:
        """delta, if it is given."""
        if self.confidence is None:
            return None if self.delta is None else level(self.delta, "delta")
        if self.delta is not None:
            raise InputError("--delta and --confidence say the same thing; give exactly one")
        return complement(self.confidence, "confidence")


@dataclass(frozen=True)
class Target:
    alpha: Sequence[str] = option(
        "The share that may be missed, such as 0.1, in place of --coverage.", "LEVEL", default=()
    )
    coverage: Sequence[str] = option(
        "The share of new cases that must be covered, such as 90%.", "LEVEL", default=()
    )

    def __bool__(self) -> bool:
        return bool(self.alpha or self.coverage)

    def by_group(self, grouped: bool) -> dict[str, Fraction] | Fraction:
        """One alpha, or one for each group."""
        if bool(self.alpha) == bool(self.coverage):
            raise InputError("give exactly one of --alpha and --coverage, such as --alpha 0.1")
        if self.alpha:
            found = per_group(self.alpha, "--alpha", lambda x: level(x, "alpha"), grouped)
        else:
            found = per_group(self.coverage, "--coverage", _from_coverage, grouped)
        assert found is not None
        return found

    def exact(self) -> Fraction:
        """The one alpha."""
        found = self.by_group(grouped=False)
        assert isinstance(found, Fraction)
        return found


def per_group(
    texts: Sequence[str], name: str, read: Callable[[str], Value], grouped: bool
) -> dict[str, Value] | Value | None:
    """One VALUE, or GROUP=VALUE for each group."""
    if not texts:
        return None
    if len(texts) == 1 and "=" not in texts[0]:
        return read(texts[0])
    pairs = [text.rpartition("=") for text in texts]
    spelt = respelling(group for group, _, _ in pairs)
    values = {spelt[group]: read(value) for group, _, value in pairs if group}
    if not grouped or len(values) < len(texts):
        raise InputError(f"give {name} once, or with --group once for each group as GROUP=VALUE")
    return values


def _from_coverage(text: str) -> Fraction:
    return complement(text, "coverage")
