"""Sets or intervals cover enough of their own calibration cases."""

from decimal import Decimal
from fractions import Fraction
from statistics import median_low

from .data import Columns, read_scores
from .end import TESTS, origin
from .fields import INF, KINDS, MINUS_INF, Fields, Number, Rejected, require
from .parts import audit_parts
from .plain import UNPROVED
from .work import spend

TINY, TOO_SLACK = Fraction(1, 10**300), "a slack is more than rounding could explain"


def count_sets(part: Fields, data: Columns) -> tuple[int, int, str]:
    """Proof: nested-family."""
    cases, labels, _ = data
    require(all(labels), "a label is empty", Rejected)
    n, rows = len(set(cases)), zip(*data, strict=True)
    missed = {case for case, label, members in rows if label not in members.split(" ")}
    return n, n - len(missed), f"The sets hold the labels of {n - len(missed)} of {n} cases"


def limit_slacks(
    moves: dict[int, Fraction], outputs: list[str], y: list[Number], parameters: int
) -> None:
    """A far end explains some rounding of the near one, but not a gap of the size of y.

    So a slack must be small beside its own y or the median one. A lone row on an end may have one
    that is only small beside the largest, since heavy tails make intervals very wide.
    """
    sizes, lone = {outputs[row]: list[Number]() for row in moves}, 0
    for output, value in zip(outputs, y, strict=True):
        if output in sizes and value:
            sizes[output].append(value.copy_abs() if isinstance(value, Decimal) else abs(value))
    scales = {name: (median_low(x), max(x)) if x else (1, 1) for name, x in sizes.items()}
    for row, slack in moves.items():
        needed, (median, largest) = 2**10 * (abs(slack) - TINY), scales[outputs[row]]
        lone += needed > median and needed > abs(Fraction(y[row]))
        require(needed / 2**7 <= largest and lone <= parameters, TOO_SLACK, Rejected)


def count_intervals(part: Fields, data: Columns) -> tuple[int, int, str]:
    """Proofs: nested-family, two-scores."""
    parameters, holds = part.whole("parameters"), TESTS[part.choice("accepts", "<=", "<")]
    require(parameters > 0, "parameters must be 1 or more", Rejected)
    cases, outputs, *texts, given = data
    y, lower, upper = (read_scores(column, "a cell") for column in texts)
    rows = [row for row, text in enumerate(given) if text != "0"]
    slacks = read_scores([given[row] for row in rows], "a cell")
    finite = all(x not in column for x in (INF, MINUS_INF) for column in (y, slacks))
    require(finite, "y and slack must be finite", Rejected)
    moves = {row: Fraction(slack) for row, slack in zip(rows, slacks, strict=True) if slack}
    low, high = (y.copy(), y.copy()) if moves else (y, y)
    for row, slack in moves.items():
        cells = y[row], lower[row], upper[row]
        size = max(abs(Fraction(x)) for x in cells if x not in (INF, MINUS_INF))
        spend(8, size.numerator.bit_length(), slack.denominator.bit_length())
        require(abs(slack) <= size / 2**20 + TINY, TOO_SLACK, Rejected)
        low[row], high[row] = Fraction(y[row]) + slack, Fraction(y[row]) - slack
    if moves:
        limit_slacks(moves, outputs, y, parameters)
    missed = {
        (cases[row], outputs[row], side)
        for side, within in enumerate((map(holds, lower, low), map(holds, high, upper)))
        for row, is_within in enumerate(within)
        if not is_within
    }
    n, endless = len(set(cases)), 0 < len(y) == lower.count(MINUS_INF) == upper.count(INF)
    covered = n - len({case for case, _, _ in missed})
    rank = covered if parameters == 1 else n + 1 - parameters - len(missed)
    which = "intervals" if part.given["accepts"] == "<=" else "open intervals"
    words = f"The {which} cover {covered} of {n} cases{origin(part)}"
    if moves:
        most = float(min(max(map(abs, moves.values())), Fraction(10**300)))
        words += f", with {len(moves)} moved for rounding by up to about {most:.3g}"
    words += f", with {parameters} thresholds" if parameters > 1 else ", with one threshold"
    if endless:
        words += ", and all others provided that they stay infinite"
    return n, n + 1 if endless else max(rank, 0), words


def predictions_audit(claim: Fields) -> list[str]:
    if claim.choice("form", "sets", "intervals") == "sets":
        words = audit_parts(claim, ["case", "label", "set"], count_sets)
    else:
        columns = ["case", "output", "y", "lower", "upper", "slack"]
        words = audit_parts(claim, columns, count_intervals)
    return [
        *words,
        f"{UNPROVED}that the {claim.given['form']} come from one fixed method, and only grow as "
        "its thresholds are raised.",
        "Assumes too that they are one of a nested family that was fixed in advance.",
    ]


KINDS["predictions_audit"] = predictions_audit
