"""A table that is safe on average may have been meant to hold with a confidence."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from certcp.errors import InputError, LimitError, brief
from certcp.split.wording import percent
from certcp.tables.audit.cells import RIGHT, UNSAFE, Cells
from certcp.tables.audit.report import TableCheck

_USUAL_DELTAS = [Fraction(x, 1000) for x in (50, 100, 10, 200, 250, 25, 1)]
_SAMPLE = 200


def mostly_right(columns: list[Cells]) -> bool:
    return 2 * sum((x.faults == RIGHT).sum() for x in columns) > sum(len(x.given) for x in columns)


def refuse_lost_delta(check: TableCheck, source: str) -> None:
    if check.assumption != "exchangeable":
        return
    used, plain = check.roles, mostly_right(check.columns)
    if check.wording.alpha == "reliability" and not plain:
        raise InputError(
            f"{source} gives a reliability and no confidence; give --confidence or, to judge it by "
            "coverage on average, call the level a coverage"
        )
    if "alpha" in used and used.keys() & {"coverage", "reliability"}:
        rivals = [
            replace(x, pairs=x.pairs._replace(deltas=x.pairs.alphas, delta=x.pairs.alpha))
            for x in check.columns
        ]
        if replace(check, columns=rivals).count(UNSAFE):
            raise InputError(
                f"{source}: beside coverage, {brief(used['alpha'][0])} may be 1 - confidence, "
                "and the table is then not safe; pass --column delta=NAME if it is, or "
                "--ignore it if it is not"
            )
    for delta in () if plain else _USUAL_DELTAS:
        rivals = [replace(x, pairs=x.pairs._replace(deltas=[delta])) for x in check.columns]
        with suppress(LimitError):
            if _looks_right(rivals) and replace(check, columns=rivals).count(UNSAFE):
                raise InputError(
                    f"{source} gives no confidence, but most of its cells are those for "
                    f"{percent(1 - delta)}, at which it is not safe; give --confidence"
                )


def _looks_right(columns: list[Cells]) -> bool:
    """Whether most cells are, by a sample that is spread over each column."""
    samples = [(x, slice(None, None, len(x.given) // _SAMPLE + 1)) for x in columns]
    same = [x.given[rows] == x.solve(rows) for x, rows in samples]
    return bool(2 * sum(x.sum() for x in same) > sum(map(len, same)))
