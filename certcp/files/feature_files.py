"""A training file and a test file, as features and targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from certcp.errors import InputError, brief
from certcp.exact.numbers import rational
from certcp.exact.scores import Scores
from certcp.files.layout import canonical
from certcp.files.score_columns import read_groups
from certcp.files.sheets import Sheet

_TARGETS = ("y", "target", "label")
_ROW_NAMES = ("", "id", "index", "unnamed:_0")
"""Columns that number the rows. As a feature, one would set every test point apart."""


class Roles(NamedTuple):
    """Columns, as the training file spells them."""

    target: str
    features: list[str]


def find_roles(
    train: Sheet, test: Sheet | None, target: str | None, features: Sequence[str] | None
) -> Roles:
    """By default, the target is the one column that the test file lacks; the rest are features."""
    names = [name for name in train.names if canonical(name) not in _ROW_NAMES]
    if target is None:
        lacking = [x for x in names if test is None or test.find(x) is None]
        usual = [x for x in names if canonical(x) in _TARGETS]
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
    try:
        return {name: read_finite(sheet, name) for name in names}
    except InputError as error:
        raise InputError(f"{error}; --x lists the features to use") from None


def read_finite(sheet: Sheet, name: str) -> Scores:
    column = sheet.numbers(name)
    for row in np.flatnonzero(np.isinf(column.keys)).tolist():
        rational(column.element(row), f"{sheet.place(row)}: {name}")
    return column


def read_classes(sheet: Sheet, name: str) -> list[str]:
    """Each row's label. 1.0 is the label 1."""
    labels = np.empty(len(sheet), object)
    for label, rows in read_groups(sheet, name).items():
        labels[rows] = label
    return list(labels)


def has_values(sheet: Sheet, name: str) -> bool:
    """Whether the column is there and filled in, as a test file's target need not be."""
    return sheet.find(name) is not None and bool((sheet.text(name) != "").any())
