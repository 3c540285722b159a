"""`verify_table`: read a lookup table that anyone made, as it is printed, and judge its cells."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from certcp.cases.premises import examined
from certcp.cases.samples import Judged
from certcp.cases.selection import question_of
from certcp.errors import InputError, brief
from certcp.files.forks import outside_forks
from certcp.files.reading import Reading
from certcp.files.sheets import Sheet
from certcp.inputs.levels import Complement, level, with_complements
from certcp.inputs.numbers import Number, as_flag, count
from certcp.reports.premises import (
    ASSUMED,
    FIXED,
    INDEPENDENCE,
    RULE,
    SAMPLE,
    VALUES,
    Premise,
    Remedy,
)
from certcp.split.guarantees import as_limit
from certcp.split.wording import ROLE_OF, Wording
from certcp.tables.audit.answers import RANK_ROLES, REACHED, Answers, Stated
from certcp.tables.audit.cells import UNSAFE
from certcp.tables.audit.columns import TableColumns, Unsettled
from certcp.tables.audit.doubts import doubts_of, share_right, swapped_levels
from certcp.tables.audit.extras import CHECKS
from certcp.tables.audit.headings import SETTINGS
from certcp.tables.audit.layouts import read_table
from certcp.tables.audit.nearest import nearest
from certcp.tables.audit.report import TableCheck
from certcp.tables.audit.titles import TITLE
from certcp.tables.audit.words import TableWords
from certcp.tables.axes import MAX_ENTRY

CELL_ROLES = ("n", *RANK_ROLES, *REACHED)
_AS_READ = Premise(RULE, ASSUMED, "the table is used with the levels and the limits shown here")


@outside_forks
@with_complements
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

    Parameters
    ----------
    table
        A path, a data frame or a dictionary of columns.
    alpha, delta, order, limit
        What the table does not say itself. The levels may be `coverage` and `confidence`.
    across, cells
        In a grid, what the numbers in the headings are, and the role of the numbers below.
    columns, ignore
        The name of the column for each role; and the columns to set aside, or "title".
    minimal
        Whether a cell that is safe must be minimal too.
    delimiter, decimal, header_line, sheet, encoding
        For a file that is ambiguous, as on the command line.

    Returns
    -------
    TableCheck
        False if the table does not pass. `unsafe` and `conservative` list the cells.

    Notes
    -----
    A heading names its column's role, in any case and spacing, or by a usual other name such as
    "sample size". The roles are n; rank, lower_rank and upper_rank; order, failures and
    order_each_side; max_order and max_failures; alpha, coverage and reliability; delta and
    confidence; coverage_reached and confidence_reached; mean_coverage and failure_upper; and, for
    plans, good, beta, below, above, within, first and stable. A column of differing numbers must
    have a role, or be ignored. A heading may also give levels, as "95% confidence" and
    "2 failures" do. Whatever is stated twice must agree.

    Ranks count from 1, smallest first, and a pair may be written "(2, 99)" or "2-99". No finite
    rank is n + 1, "none", "inf", "NA", a dash or an empty cell. A level means exactly what it says,
    so write 1/3 and not 0.3333. Without a confidence, a table is judged by coverage on average.

    The right values come from certcp itself. To have the independent checker establish them, name
    the table after its certificate, as in ``certcp verify sizes.json sizes.tex``.

    Examples
    --------
    >>> sizes = {"reliability": ["90%", "95%"], "c=0": [29, 59], "c=1": [46, 92]}
    >>> check = certcp.verify_table(sizes, confidence="95%", across="failures")
    >>> [(cell.column, cell.given, cell.right) for cell in check.unsafe]
    [('c=1', 92, 93)]
    """
    stated = stated_of(
        alpha,
        delta,
        order,
        limit,
        across=across,
        cells=cells,
        roles=dict(columns or {}),
        ignore=[ignore] if isinstance(ignore, str) else ignore,
        minimal=as_flag(minimal, "minimal"),
        wording=Wording.of(
            word
            for word, value in (("coverage", alpha), ("confidence", delta))
            if isinstance(value, Complement)
        ),
    )
    reading = Reading(delimiter, decimal, header_line, sheet, encoding)
    return check_table(read_table(table, stated.roles.values(), reading), stated)


def stated_of(
    alpha: Number | None, delta: Number | None, order: Number | None, limit: str | None, **rest: Any
) -> Stated:
    for name, choices in (("across", SETTINGS), ("cells", CELL_ROLES)):
        if (value := rest[name]) is not None and value not in list(choices):
            raise InputError(f"{name}={brief(value)} is unknown; pass one of {', '.join(choices)}")
    return Stated(
        levels={x: level(y, x) for x, y in (("alpha", alpha), ("delta", delta)) if y is not None},
        order=None if order is None else count(order, "order", 1, MAX_ENTRY),
        limit=None if limit is None else as_limit(limit),
        **rest,
    )


def check_table(
    parts: list[Sheet], stated: Stated, command: Sequence[str] = (), certified: bool = False
) -> TableCheck:
    """With the `command` that asked, if one did. A `certified` table's levels are its claim's."""
    try:
        check, tables, groups = _judge(parts, stated)
    except Unsettled as error:
        remedy = nearest(parts[0], stated, lambda other: _judge(parts, other)[0])
        raise InputError(f"{error}{_advice(remedy, command)}") from None
    doubts = []
    if not check.count(UNSAFE):
        for answers in groups:
            answers.refuse_dittos()
            for role, name in answers.extras:
                CHECKS[role](answers.sheet, name, answers.cells[0])
        doubts = list({x.evidence: x for x in doubts_of(check, tables, stated)}.values())
    if not certified:
        doubts += swapped_levels(check, stated)
    if command:
        name_of = TableWords(check).name_of
        words = ", ".join(f"{name_of(x)} in {parts[0].choices(y)}" for x, y in check.roles.items())
        question, rows = question_of(parts[0], words, check.roles), sum(map(len, parts))
        check = replace(check, question=replace(question, rows=rows, rows_used=rows))
        doubts = [replace(x, remedies=list(map(_for_the_command, x.remedies))) for x in doubts]
    if certified and doubts:
        raise InputError(f"{parts[0].source}: {doubts[0].evidence} {doubts[0].remedy()}")
    omitted = VALUES, INDEPENDENCE, SAMPLE, FIXED
    return examined(
        Judged(check, doubts=doubts, stated=[_AS_READ], levels=stated.levels, omitted=omitted)
    )


def _advice(remedy: Remedy | None, command: Sequence[str]) -> str:
    if remedy is None:
        return ""
    if not command:
        return f". {remedy.words(as_keywords=True)}"
    whole = _for_the_command(remedy)._replace(advice=f"run: {shlex.join(command)}")
    return f". {whole.words(as_keywords=False)}"


def _for_the_command(remedy: Remedy) -> Remedy:
    """It spells `columns` as --column ROLE=NAME."""
    options = dict(remedy.options)
    if roles := options.pop("columns", None):
        options["column"] = [f"{role}={name}" for role, name in roles.items()]
    return remedy._replace(options=options)


def _judge(
    parts: list[Sheet], stated: Stated
) -> tuple[TableCheck, list[TableColumns], list[Answers]]:
    for name in {*stated.roles.values(), *stated.ignore} - {TITLE}:
        next((part for part in parts if part.find(name)), parts[0]).spelt(name)
    tables, groups, aside, used = [], [], [], dict[str, list[str]]()
    for part in parts:
        roles = {role: name for role, name in stated.roles.items() if part.find(name)}
        table = TableColumns(part, roles, list(filter(part.find, stated.ignore)), stated.across)
        own = _answers(table, stated)
        aside += _set_aside(table, own, stated)
        for role, names in table.used.items():
            used[role] = list(dict.fromkeys([*used.get(role, ()), *names]))
        tables.append(table)
        groups += own
    every = [cells for answers in groups for cells in answers.cells]
    if len({cells.kind for cells in every}) > 1:
        raise InputError(
            f"{parts[0].source} holds tables of several kinds; give them one at a time"
        )
    words = {ROLE_OF[x]: x for x in (*used, *tables[0].words) if x in ROLE_OF}
    check = TableCheck(
        columns=every,
        unchecked=list(dict.fromkeys(aside)),
        roles=used,
        wording=replace(stated.wording, **words),
        gaps=sum(answers.gaps for answers in groups),
        minimal=stated.minimal,
    )
    return check, tables, groups


def _answers(columns: TableColumns, stated: Stated) -> list[Answers]:
    adopted = columns.adopt_level(stated.across, stated.levels)
    groups, sheet = columns.groups(stated.across, stated.levels), columns.sheet
    grid = [group.columns[None] for group in groups if None in group.columns]
    if stated.cells and not grid:
        raise InputError(
            f"{sheet.source} names what its columns hold, so --cells has no use; drop it"
        )
    if grid and all((sheet.text(name) == "").all() for name in grid):
        raise InputError(f"{sheet.source} has nothing under {sheet.choices(grid)}; fill it in")
    answers = [Answers(columns, group, stated) for group in groups]
    cells = [cells for own in answers for cells in own.cells]
    if (adopted or columns.guessed) and share_right(cells) <= 0.5:
        raise columns.no_role(adopted) if adopted else columns.unsettled(grid)
    return answers


def _set_aside(columns: TableColumns, groups: list[Answers], stated: Stated) -> list[str]:
    for role, name in (extra for answers in groups for extra in answers.extras):
        columns.use(role, [name])
    # Rows that are numbered 0, 1, 2 may be those of so many failures.
    return columns.set_aside(bool(stated.order) or columns.has_orders or groups[0].of_ranks)
