"""From a sheet's columns to labelled scores, or to a matrix of losses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from certcp.errors import InputError, brief
from certcp.files.flags import flags_in, read_flags
from certcp.files.labels import label, read_labels
from certcp.files.score_columns import is_row_number
from certcp.files.sheets import Sheet, listed_columns
from certcp.inputs.columns import Mask
from certcp.risk.losses import Losses, of_columns
from certcp.scores.columns import Scores, as_finite
from certcp.scores.derived import keys_are_exact

_PAIRS = ("-1", "1"), ("negative", "positive")
_LOSS = r"(?i)^(true|false|[-+]?[0-9.,]+(e[-+]?[0-9]+)?\s*%?)$"


def read_labelled(
    sheet: Sheet, are_answers: bool, given: Mapping[str, Any]
) -> tuple[Scores, Mask, str, dict[str, Any]]:
    """The scores, which rows are positive or right, that in words, and each role's column."""
    roles = ["score", "correct"] if given["correct"] else ["score", "label"]
    if (are_answers and bool(given["correct"]) == bool(given["pred"])) or (
        given["correct"] and given["label"]
    ):
        raise InputError("--metric error needs either --label with --pred, or else --correct")
    if given["pred"]:
        roles.append("pred")
    names = {x: sheet.spelt(given[x] or x) for x in roles}
    if len(set(names.values())) < len(names):
        raise InputError(f"two of --{', --'.join(names)} name one column; name one for each")
    if "correct" in names:
        positive, words = read_flags(sheet, names["correct"]), "right where {correct!r} says so"
    elif "pred" in names:
        positive = _right_answers(sheet, names["label"], names["pred"])
        words = "right where {pred!r} equals {label!r}"
    else:
        positive, names["positive"] = _positives(sheet, names["label"], given["positive"])
        words = "positive where {label!r} is {positive}"
    words = f"scores in {{score!r}}, {words}".format_map(names)
    return sheet.numbers(names["score"]), positive, words, names


def _as_flags(sheet: Sheet, *names: str) -> list[pl.Series]:
    """Empty unless every cell is a flag. N and F are two classes, such as normal and fraud."""
    flags = [flags_in(sheet, name) for name in names]
    if any(x.has_nulls() for x in flags):
        return []
    words = {x.lower() for name in names for x in sheet.text(name).unique()}
    return [] if words >= {"n", "f"} or words >= {"y", "t"} else flags


def _right_answers(sheet: Sheet, *names: str) -> Mask:
    """True is 1, and letter case counts for nothing unless it may tell two classes apart."""
    if flags := _as_flags(sheet, *names):
        return (flags[0] == flags[1]).to_numpy()
    spelt = [read_labels(sheet, x) for x in names]
    truth, answers = folded = [x.str.to_lowercase() for x in spelt]
    if not answers.is_in(truth.unique().implode()).any():
        raise InputError(
            f"{sheet.source}: no answer in {brief(names[1])} is a class of {brief(names[0])}; "
            "spell the classes alike in both"
        )
    row = ((truth == answers) & (spelt[0] != spelt[1])).index_of(True)
    case_may_count = any(x.n_unique() > y.n_unique() for x, y in zip(spelt, folded, strict=True))
    if case_may_count and row is not None:
        raise InputError(
            f"{sheet.place(row)}: {brief(spelt[0][row])} and {brief(spelt[1][row])} could be "
            "one class or two; spell them alike, or flag the right answers for --correct"
        )
    return (truth == answers).to_numpy()


def _positives(sheet: Sheet, name: str, wanted: str | None) -> tuple[Mask, str]:
    if wanted is None and (flags := _as_flags(sheet, name)):
        return flags[0].to_numpy(), next(iter(sheet.text(name).filter(flags[0]).head(1)), "true")
    labels = read_labels(sheet, name)
    if labels.str.to_lowercase().n_unique() == 1 < labels.n_unique():
        raise InputError(
            f"{sheet.source}: the classes of {brief(name)} differ only in letter case; write 1 for "
            "the class to flag, and else 0"
        )
    labels = labels.str.to_lowercase()
    classes = labels.unique(maintain_order=True).to_list()
    if len(classes) > 2:
        rare = labels.value_counts(sort=True)[-1, 0]
        raise InputError(
            f"{sheet.place(labels.index_of(rare) or 0)}: {brief(name)} holds more than two "
            f"classes, {sheet.choices(classes)}; write 1 for the class to flag, and else 0"
        )
    usual = next((pair[1] for pair in _PAIRS if set(classes) <= set(pair)), None)
    positive = usual if wanted is None else label(wanted).lower()
    if positive is None or (wanted is not None and positive not in classes):
        raise InputError(
            f"{sheet.source}: {brief(name)} holds {sheet.choices(classes)}; name the class to "
            "flag with --positive"
        )
    return (labels == positive).to_numpy(), positive


def read_losses(sheet: Sheet, listed: Sequence[str], in_use: Sequence[str]) -> Losses:
    """True and false are Boolean losses. 0 and 1 may be two of many values, and so are not."""
    taken = set(map(sheet.spelt, in_use))
    others = [] if listed else [x for x in sheet.names if x not in taken and not is_row_number(x)]
    # A column of names is no candidate. One that mixes numbers and text is refused below.
    others = [x for x in others if sheet.head().text(x).str.contains(_LOSS).any()]
    names = list(map(sheet.spelt, listed_columns(listed, sheet) or others))
    if not names:
        raise InputError(f"{sheet.source} has no column of losses: the grid is empty")
    if len(set(names)) < len(names):
        raise InputError("--losses names a column twice; give each once")
    if all(sheet.head().text(x).str.contains(r"(?i)^(true|false)$").all() for x in names):
        losses = Losses(np.column_stack([read_flags(sheet, x) for x in names]), names)
    else:
        numeric = set(names if listed else sheet.numeric_names())
        if others := [x for x in names if x not in numeric]:
            raise InputError(
                f"{sheet.source}: {brief(others[0])} holds no losses; list them with --losses"
            )
        columns = [as_finite(sheet.numbers(x), x, sheet.place) for x in names]
        if all(map(keys_are_exact, columns)):
            columns = [Scores(x.keys) for x in columns]
        losses = of_columns(columns, names)
    return replace(losses, place=sheet.place)


def refuse_doubtful_header(sheet: Sheet, names: Sequence[str]) -> None:
    """Candidates are often named by their thresholds, and such a header passes for losses."""
    has_lines = sheet.delimiter or sheet.title  # Text or a workbook.
    if (
        has_lines
        and len(names) > 1
        and sheet.names == [str(j + 1) for j in range(len(sheet.names))]
    ):
        first = [sheet.head().floats(name) for name in names]
        steps = np.diff([np.nan if x is None else x[0] for x in first])
        if (steps > 0).all() or (steps < 0).all():
            raise InputError(
                f"{sheet.place(0)} could be a header or losses; pass --header-line "
                f"{sheet.line(0)} if it is a header, or --header-line 0 if there is none"
            )


def other_candidates(sheet: Sheet, in_use: Sequence[str], most: float, bound: float) -> list[str]:
    """The columns that are not in use, yet look like losses with a mean of at most `most`."""
    found = []
    for name in (x for x in sheet.names if x not in in_use and not is_row_number(x)):
        try:
            head = read_losses(sheet.head(), [name], ()).rough(0)
            if head.min() >= 0 and head.max() <= bound:
                own = read_losses(sheet, [name], ()).rough(0)
                if 0 <= own.min() < own.max() <= bound and own.mean() <= most:
                    found.append(name)
        except InputError:  # It holds no losses.
            continue
    return found
