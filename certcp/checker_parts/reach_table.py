"""The coverage or the confidence that each size and order reaches."""

from fractions import Fraction

from .fields import KINDS, Fields, PastLimit, Rejected, amount, require
from .plain import FOUND, PROVED, first_few, percent
from .rules import Rule
from .tables import limit_reading
from .tails import limit_trials

MAX_REACHED = 20_000


def reach_table(claim: Fields) -> list[str]:
    """Proof: reached-levels."""
    reached, step = claim.choice("reached", "coverage", "confidence"), claim.level("step")
    fixed, cells, words = "delta" if reached == "coverage" else "alpha", [], []
    for place, value in enumerate(claim.items("columns"), 1):
        column = Fields(value, f"column {place}")
        level, order, sizes = column.level(fixed), column.whole("order"), column.wholes("n")
        values = [amount(x, reached) for x in column.items(reached)]
        column.finish()
        usable = order >= 1 and len(sizes) == len(values) > 0 and max(values) <= 1
        require(usable, f"a column needs an order, and one {reached} for each n", Rejected)
        limit_trials(max(sizes))
        cells += [(level, order, *pair) for pair in zip(sizes, values, strict=True)]
        words.append(
            f"At each listed n, the score of order {order} reaches the listed {reached}, and not "
            f"{claim.given['step']} more ({column.words(fixed)})."
        )
    readings = limit_reading(claim)
    terms = claim.terms(iid=True)
    require(bool(cells), "a table needs a column", Rejected)
    require(len(cells) <= MAX_REACHED, "the table is past the limit of 20,000 cells", PastLimit)

    def reaches(level: Fraction, order: int, n: int, value: Fraction) -> bool:
        if not 0 < value < 1:
            return value == 0
        rule = Rule(1 - value, level) if reached == "coverage" else Rule(level, 1 - value)
        return rule.suffices(n, n + 1 - order)

    for level, order, n, value in cells:
        where = f"order {order} of n = {n}"
        require(reaches(level, order, n, value), f"{where} does not reach its {reached}")
        require(not reaches(level, order, n, value + step), f"{where} reaches a step more")
    other = "confidence" if reached == "coverage" else "coverage"
    levels = first_few(list(dict.fromkeys(percent(1 - level) for level, *_ in cells)))
    proved = (
        f"{PROVED}every {reached} that the certificate lists is reached, at its size and order."
    )
    return [proved, f"{FOUND}the {other} is {levels}.", *readings, *words, terms]


KINDS["reach_table"] = reach_table
