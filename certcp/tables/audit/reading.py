"""`verify_table`: read a lookup table that anyone made, as it is printed, and judge its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from certcp.errors import InputError, brief
from certcp.files.forks import outside_forks
from certcp.files.reading import Reading
from certcp.files.sheets import Sheet
from certcp.inputs.levels import level
from certcp.inputs.numbers import Number, as_flag, count
from certcp.split.guarantees import as_limit
from certcp.split.wording import ROLE_OF, Wording
from certcp.tables.audit.answers import RANK_ROLES, REACHED, Answers, Stated
from certcp.tables.audit.cells import UNSAFE
from certcp.tables.audit.columns import TableColumns
from certcp.tables.audit.doubts import mostly_right, refuse_lost_delta
from certcp.tables.audit.extras import CHECKS
from certcp.tables.audit.headings import SETTINGS
from certcp.tables.audit.layouts import read_table
from certcp.tables.audit.report import TableCheck
from certcp.tables.audit.titles import check_title
from certcp.tables.axes import MAX_ENTRY

CELL_ROLES = ("n", *RANK_ROLES, *REACHED)


@outside_forks
def verify_table(
    table: Any,
    alpha: Number | None = None,
    delta: Number | None = None,
    *,
    order: Number | None = None,
    limit: str | None = None,
    across: str | None = None,
    cells: str | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: Sequence[str] = (),
    minimal: bool = False,
    delimiter: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> TableCheck:
    """Find each cell of a lookup table that is unsafe, or safe but not minimal.

    `table` is a path, a data frame or a dictionary of columns. `alpha`, `delta`, `order` and
    `limit` stand for what it does not say. In a grid, `across` is the word for bare headings such
    as 90%, and `cells` the role of the numbers below. Every column must have a role, by its name or
    by `columns`, which maps roles to names, or else be in `ignore`. The other options are as on the
    command line. A wrong table is a result that is false, not an error.
    """
    roles, names = dict(columns or {}), [ignore] if isinstance(ignore, str) else ignore
    reading = Reading(delimiter, decimal, header_line, sheet, encoding)
    stated = stated_of(alpha, delta, order, limit, across, cells)
    parts = read_table(table, roles.values(), reading)
    return check_table(parts, stated, roles, names, as_flag(minimal, "minimal"), Wording())


def stated_of(
    alpha: Number,
    delta: Number,
    order: Number,
    limit: str | None,
    across: str | None,
    cells: str | None,
) -> Stated:
    for name, value, choices in (("across", across, SETTINGS), ("cells", cells, CELL_ROLES)):
        if value is not None and value not in list(choices):
            raise InputError(f"{name}={brief(value)} is unknown; pass one of {', '.join(choices)}")
    levels = {x: level(y, x) for x, y in (("alpha", alpha), ("delta", delta)) if y is not None}
    depth = None if order is None else count(order, "order", 1, MAX_ENTRY)
    return Stated(levels, depth, None if limit is None else as_limit(limit), across, cells)


def check_table(
    parts: list[Sheet],
    stated: Stated,
    roles: Mapping[str, str],
    ignore: Sequence[str],
    minimal: bool,
    wording: Wording,
) -> TableCheck:
    """The answer uses the table's own words, and otherwise those of `wording`."""
    for name in (*roles.values(), *ignore):
        next((part for part in parts if part.find(name)), parts[0]).spelt(name)
    tables = [
        TableColumns(x, {r: y for r, y in roles.items() if x.find(y)}, list(filter(x.find, ignore)))
        for x in parts
    ]
    groups = [_answers(columns, stated) for columns in tables]
    every = [cells for own in groups for answers in own for cells in answers.cells]
    if len({cells.kind for cells in every}) > 1:
        raise InputError(
            f"{parts[0].source} holds tables of several kinds; give them one at a time"
        )
    aside, used = [], dict[str, list[str]]()
    for columns, own in zip(tables, groups, strict=True):
        aside += _set_aside(columns, own, stated)
        used = {
            x: [*dict.fromkeys(used.get(x, []) + columns.used.get(x, []))]
            for x in used | columns.used
        }
    words = {ROLE_OF[x]: x for x in (*used, *tables[0].words) if x in ROLE_OF}
    check = TableCheck(every, list(dict.fromkeys(aside)), used, replace(wording, **words), minimal)
    if not check.count(UNSAFE):
        for answers in (x for own in groups for x in own):
            answers.refuse_dittos()
            for role, name in answers.extras:
                CHECKS[role](answers.sheet, name, answers.cells[0])
        for part in parts:
            check_title(part, every, stated.limit is not None)
        refuse_lost_delta(check, parts[0].source)
    return check


def _answers(columns: TableColumns, stated: Stated) -> list[Answers]:
    groups, sheet = columns.groups(stated.across, stated.levels), columns.sheet
    grid = [group.columns[None] for group in groups if None in group.columns]
    if stated.cells and not grid:
        raise InputError(
            f"{sheet.source} names what its columns hold, so --cells has no use; drop it"
        )
    if grid and all((sheet.text(name) == "").all() for name in grid):
        raise InputError(f"{sheet.source} has nothing under {sheet.choices(grid)}; fill it in")
    answers = [Answers(columns, group, stated) for group in groups]
    if columns.guessed and not mostly_right([cells for x in answers for cells in x.cells]):
        raise columns.unsettled(grid)
    return answers


def _set_aside(columns: TableColumns, groups: list[Answers], stated: Stated) -> list[str]:
    for role, name in (extra for answers in groups for extra in answers.extras):
        columns.use(role, [name])
    # Rows that are numbered 0, 1, 2 may be those of so many failures.
    ordered = stated.order or any(
        SETTINGS.get(x) == "order" for x in (*columns.used, *columns.words)
    )
    return columns.set_aside(bool(ordered) or groups[0].of_ranks)
