"""A verdict is a word that carries its own exit status, so that none can default to 0."""

from collections.abc import Iterable
from typing import Self

HOLDS, FAILS, BAD_INPUT, UNDECIDED, CERTIFIED_FAILURE = range(5)
_GRAVITY = (HOLDS, UNDECIDED, CERTIFIED_FAILURE, FAILS)


class Verdict(str):
    """Equal to its word. Of two with one status, that of the higher `degree` is the worse."""

    status: int
    degree: int

    def __new__(cls, word: str, status: int, degree: int = 0) -> Self:
        verdict = super().__new__(cls, word)
        verdict.status, verdict.degree = status, degree
        return verdict

    def __getnewargs__(self) -> tuple[str, int]:  # type: ignore[override]
        return str(self), self.status

    @property
    def severity(self) -> tuple[int, int]:
        return _GRAVITY.index(self.status), self.degree


VALID, CONSERVATIVE = Verdict("valid", HOLDS), Verdict("conservative", HOLDS, 1)
BORDERLINE, INCONCLUSIVE = Verdict("borderline", UNDECIDED), Verdict("inconclusive", UNDECIDED, 1)
INVALID = Verdict("invalid", FAILS, 1)
NOT_MINIMAL = Verdict("conservative", FAILS)
"""Safe, where the least answer was asked for."""


def worst(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    return max(filter(None, verdicts), key=lambda verdict: verdict.severity, default=None)
