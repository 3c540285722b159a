"""What a claim will cost Coq, so that one which would take hours is refused at once."""

import math
from fractions import Fraction

from certcp.errors import LimitError

MAX_NUMBERS = 50_000
MAX_EFFORT = 4 * 10**7
_HALF = Fraction(1, 2)


class Effort:
    def __init__(self) -> None:
        self.numbers, self.total = 0, 0

    def read(self, count: int) -> None:
        """Coq has to parse this many more numbers."""
        self.numbers += count
        if self.numbers > MAX_NUMBERS:
            raise LimitError(
                f"the claim is past the limit of {MAX_NUMBERS:,} numbers and scores for --coq; "
                "verify it without, or certify a part"
            )

    def compare(self, n: int, p: Fraction, level: Fraction | None, times: int = 2) -> None:
        """A comparison walks over a few standard deviations of Bin(n, p). A level of many digits
        makes it go further, and in longer integers."""
        if level is None or p == level == _HALF:
            return
        deviation = math.isqrt(math.ceil(n * p * (1 - p)))
        words = 1 + level.denominator.bit_length() // 64
        self.total += times * (1 + deviation) * math.isqrt(words**3)
        if self.total > MAX_EFFORT:
            raise LimitError(
                f"the claim is past the limit of {MAX_EFFORT:,} units of work for --coq; "
                "verify it without, or certify a part"
            )
