"""A training file and a test file, as features and targets."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from certcp.errors import InputError, brief
from certcp.files.labels import read_groups
from certcp.files.layout import canonical
from certcp.files.score_columns import is_row_number
from certcp.files.sheets import Sheet
from certcp.scores.columns import Scores, as_finite, doubles

TARGETS = ("y", "target", "label")


class Roles(NamedTuple):
    """Columns, as the training file spells them."""

    target: str
    features: list[str]


def find_roles(
    train: Sheet,
    test: Sheet | None,
    target: str | None,
    features: Sequence[str] | None,
    *,
    labelled: bool,
) -> Roles:
    """By default, the target is the one column that the test file lacks; the rest are features."""
    # As a feature, a row number would set every test point apart.
    names = [name for name in train.names if not is_row_number(name)]
    if test is not None and not (labelled and target is None):
        # Remarks that the test file lacks are neither a feature nor a number to predict.
        numeric = train.numeric_names()
        names = [x for x in names if x in numeric or canonical(x) in TARGETS or test.find(x)]
    if target is None:
        lacking = [x for x in names if test is None or test.find(x) is None]
        usual = [x for x in names if canonical(x) in TARGETS]
        choices = [x for x in usual if x in lacking] or [*usual, *lacking]
        # Without a header, the column that is lacking is the last, wherever the target is.
        if len(choices) != 1 or (choices[0].isdigit() and len(names) > 1):
            raise InputError(
                f"{train.source}: cannot tell which column to predict; "
                f"pass --y with one of {train.choices()}"
            )
        target = choices[0]
    target = train.find(target) or target
    if test is not None and test.names != train.names and target in test.names and target.isdigit():
        raise InputError(
            f"{test.source} has other columns than {train.source}, and they have only numbers "
            "for names; add a header to both"
        )
    if features is None:
        return Roles(target, [name for name in names if name != target])
    chosen = list(dict.fromkeys(train.find(name) or name for name in features))
    if target in chosen:
        raise InputError(f"{brief(target)} is the column to predict; leave it out of --x")
    return Roles(target, chosen)


def read_features(sheet: Sheet, names: list[str]) -> dict[str, Scores]:
    if not names:
        raise InputError(f"{sheet.source} has no feature columns; add some, or use --model mean")
    sheet = replace(sheet, expected=names)
    try:
        return {name: read_finite(sheet, name) for name in names}
    except InputError as error:
        raise InputError(f"{error}; --x lists the features to use") from None


def read_finite(sheet: Sheet, name: str) -> Scores:
    return as_finite(sheet.numbers(name), name, sheet.place)


def read_classes(sheet: Sheet, name: str) -> list[str]:
    """Each row's label. 1.0 is the label 1."""
    labels = np.empty(len(sheet), object)
    for label, rows in read_groups(sheet, [name]).items():
        labels[rows] = label
    return list(labels)


def has_values(sheet: Sheet, name: str) -> bool:
    """Whether the column is there and filled in, as a test file's target need not be."""
    return sheet.find(name) is not None and not sheet.is_missing(name).all()


def copies_in(train: Sheet, test: Sheet, names: Sequence[str]) -> int:
    """How many rows repeat a training row, where features vary too much for that to be chance."""
    if not names:
        return 0
    ours, theirs = (
        pl.DataFrame([doubles(x.numbers(name).keys) for name in names]) for x in (train, test)
    )
    rows = pl.concat([ours, theirs.unique()])
    distinct, possible = rows.n_unique(), math.prod(x.n_unique() for x in rows)
    return len(rows) - distinct if possible > distinct**2 else 0
