"""From a sheet's columns to scores."""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from certcp.errors import InputError, brief
from certcp.files.classes import Binary, lone_probability, read_binary, read_rows, shares
from certcp.files.layout import HEAD, MISSING, canonical
from certcp.files.probabilities import read_probabilities
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Positions, Reals
from certcp.inputs.numbers import to_text
from certcp.inputs.options import option
from certcp.scores.class_rules import SCORE_TYPES, ClassRule
from certcp.scores.classes import of_binary, of_rows
from certcp.scores.columns import Listed, Scores, as_finite, doubles
from certcp.scores.derived import derive
from certcp.scores.formulas import COMPLEMENT, OF_COLUMNS, RESIDUAL_NAME, Formula

_ROW_NUMBER = re.compile(
    r"|(.*_)?id|((row|sample)_)?index|row(_(nr|no|number))?|unnamed:.*|_index_level_\d+_|\.\.\.1"
)
_SETTINGS = {"labels", "p_values", "score_type", "penalty", "k_reg", "positive"}
"""The options for labels that name no column."""
_MOST_COMPARED = 40
"""How many columns are searched for two whose difference is the score."""


_of_classes = partial(option, section="Columns of a classifier")


@dataclass(frozen=True)
class Columns:
    """Which columns make the score, under the names of the command's options."""

    score: str | None = option("Scores. [default: score, or the only numbers]", "COL")
    y: str | None = option("Outcomes, with --pred or with --lower and --upper.", "COL")
    pred: str | None = option("Predictions: the score is |y - pred|.", "COL")
    scale: str | None = option("Divide each residual by this.", "COL")
    signed: bool = option("Keep the sign of y - pred, or of the scores.")
    absolute: bool = option("The score is the size of the --score column.")
    lower: str | None = option("Lower quantiles or interval ends.", "COL")
    upper: str | None = option("Upper quantiles or interval ends.", "COL")
    label: str | None = _of_classes("True classes, with probabilities or --set.", "COL")
    set: str | None = _of_classes("Prediction sets, or the prefix of their flags.", "COL")
    p_values: str | None = _of_classes("The prefix of each class's conformal p-value.", "TEXT")
    prefix: str | None = _of_classes(
        "How the names of the probabilities start. [default: found]", "TEXT"
    )
    probability: str | None = _of_classes(
        "The probability of one of two classes. [default: found]", "COL"
    )
    positive: str | None = _of_classes(
        "The class that --probability is for. [default: found]", "CLASS"
    )
    labels: str | None = _of_classes("The true classes, if FILE lacks them.", "FILE", is_path=True)
    score_type: str | None = _of_classes(
        "The score of a label. [default: lac, which is 1 - p(label)]", choices=SCORE_TYPES
    )
    penalty: str | None = _of_classes("What raps adds for each rank past --k-reg.", "X")
    k_reg: str | None = _of_classes("How many ranks bear no penalty in raps.", "K")
    draw: str | None = _of_classes("The uniform draws of randomised aps or raps, or 1-COL.", "COL")
    section = "Columns"

    @property
    def given(self) -> Set[str]:
        return {option for option, value in vars(self).items() if value not in (None, False)}

    @property
    def names(self) -> list[str]:
        named = (x for option, x in vars(self).items() if option not in _SETTINGS)
        return [value for value in named if isinstance(value, str)] or ["score"]

    @property
    def is_size(self) -> bool:
        """Whether the score is the size of a residual, whose sign is lost."""
        return self.absolute or (self.pred is not None and not self.signed)


class Scored(NamedTuple):
    scores: Scores
    words: str
    """Their definition."""
    columns: dict[str, Any]
    """The column in each role, as the file spells it."""
    signed: bool = False
    """Whether they are plainly residuals with their signs, though no option says so."""
    absent: Sequence[str] = ()
    """The classes that have a column of probabilities, but no row."""
    classes: Sequence[str] = ()
    every_class: Callable[[Positions], Reals] | None = None
    """For some rows, about what the score of each of `classes` would be."""


def read_scores(sheet: Sheet, columns: Columns, higher_is_better: bool = False) -> Scored:
    """The scores. Where a higher one is better, that of a label is its probability."""
    given = columns.given
    if columns.signed and columns.absolute:
        raise InputError("--signed and --absolute contradict each other; give one")
    if given <= {"score", "signed", "absolute"}:
        return _as_written(sheet, columns)
    for formula in OF_COLUMNS:
        flags = {"signed"} if formula.signed else {"absolute"} & given if "pred" in given else set()
        if given == {*formula.roles, *flags}:
            return _derived(sheet, formula, _roles(sheet, columns))
    if columns.label and given <= {"label", "prefix", "draw", "probability", *_SETTINGS} - {
        "p_values"
    }:
        return _label_scores(sheet, columns, sheet.spelt(columns.label), higher_is_better)
    options = ", ".join(f"--{option}" for option in sorted(given)).replace("_", "-")
    raise InputError(
        f"{options} do not define a score; give "
        "--score, or --y and --pred, or --y with --lower and --upper, or --label with probabilities"
    )


def read_intervals(sheet: Sheet, columns: Columns) -> tuple[list[Scores], dict[str, Any]]:
    """y and its interval's ends, which may be infinite; and their columns."""
    names = _roles(sheet, columns)
    lower, upper = (
        sheet.numbers(names[role]) if role in names else Scores(np.full(len(sheet), far))
        for role, far in (("lower", -np.inf), ("upper", np.inf))
    )
    _refuse_swapped(sheet, names, lower, upper)
    return [_finite(sheet, names["y"]), lower, upper], names


def read_weights(sheet: Sheet, name: str) -> Scores:
    weights = _finite(sheet, name)
    sheet.refuse_rows(weights.at_most(0, strict=True), f"{brief(name)} must be 0 or more")
    return weights


def is_row_number(name: str) -> bool:
    """Whether a column of this name only tells the rows apart."""
    return _ROW_NUMBER.fullmatch(canonical(name)) is not None


def sizes(column: Scores) -> Scores:
    """Each number of a file's column without its sign."""
    if isinstance(column, Listed):
        return replace(column, keys=np.abs(column.keys), items=column.items.str.strip_chars("-"))
    if column.keys.dtype.kind == "i":  # The least integer of a type has no opposite in it.
        return replace(column, keys=np.abs(column.keys.astype(np.int64)).view(np.uint64))
    return replace(column, keys=np.abs(column.keys))


def _roles(sheet: Sheet, columns: Columns) -> dict[str, Any]:
    names = {role: sheet.spelt(x) for role, x in vars(columns).items() if isinstance(x, str)}
    for role in ("pred", "lower", "upper"):
        if names.get(role) == names["y"]:
            raise InputError(f"--y and --{role} both name {brief(names['y'])}; name two columns")
    return names


def _as_written(sheet: Sheet, columns: Columns) -> Scored:
    name = _score_column(sheet) if columns.score is None else sheet.spelt(columns.score)
    scores, words = sheet.numbers(name), f"column {brief(name)}"
    if columns.absolute:
        return Scored(sizes(scores), f"the absolute value of {words}", {"score": name})
    negative = np.count_nonzero(scores.keys < 0)
    signed = bool(negative) and not columns.signed and _is_residual(sheet, name, scores)
    if signed or columns.signed or 4 * negative > len(scores):
        words += f" with its signs ({negative} negative)"
    return Scored(scores, words, {"score": name}, signed)


@np.errstate(all="ignore")
def _is_residual(sheet: Sheet, name: str, scores: Scores) -> bool:
    """Whether a column is named as a residual, or follows the difference of two others."""
    if RESIDUAL_NAME.search(Path(sheet.source).stem if name.isdigit() else name):
        return True
    head, own = sheet.head(), scores.floats()[0][:HEAD]
    names = [other for other in head.numeric_names() if other != name][:_MOST_COMPARED]
    others = [values for values in map(head.floats, names) if values is not None]
    balanced = 0.2 < np.mean(own < 0) < 0.8  # Unlike the score of two quantiles.

    def follows(difference: Reals) -> bool:
        """It may have been scaled, and each column may have been rounded."""
        if balanced and np.mean(difference * own < 0) < 0.03 and np.mean(difference == 0) < 0.5:
            return True
        return bool((np.abs(difference - own) < np.abs(own).mean() / 10).all())

    return any(follows(left - right) for left, right in permutations(others, 2))


def _derived(sheet: Sheet, formula: Formula, names: dict[str, Any]) -> Scored:
    inputs = {role: _finite(sheet, names[role]) for role in formula.roles}
    if "scale" in inputs:
        sheet.refuse_rows(inputs["scale"].at_most(0), f"{brief(names['scale'])} must be positive")
    if "lower" in inputs and "upper" in inputs:
        _refuse_swapped(sheet, names, inputs["lower"], inputs["upper"])
    return Scored(derive(formula, *inputs.values()), formula.words.format_map(names), names)


def _refuse_swapped(sheet: Sheet, names: dict[str, Any], lower: Scores, upper: Scores) -> None:
    """Quantiles may cross in some rows, but not in most. From inf to -inf is the empty set."""
    finite = np.isfinite(lower.keys) & np.isfinite(upper.keys)
    if 2 * np.count_nonzero(finite & (lower.keys > upper.keys)) > len(sheet):
        raise InputError(
            f"{sheet.source}: {brief(names['lower'])} is above {brief(names['upper'])} in most "
            "rows; swap --lower and --upper"
        )


def _label_scores(sheet: Sheet, columns: Columns, column: str, higher_is_better: bool) -> Scored:
    draw = columns.draw
    if draw and not sheet.find(draw) and (turned := re.fullmatch(r"1\s*-\s*(.+)", draw)):
        sheet = _with_complement(sheet, sheet.spelt(turned[1]), draw)
    draw = draw and sheet.spelt(draw)
    rule = ClassRule.read(columns.score_type or "lac", columns.penalty, columns.k_reg, bool(draw))
    if higher_is_better and rule.name != "lac":
        raise InputError(f"--higher-is-better contradicts the score {rule.name}; leave it out")
    if columns.prefix is not None and (columns.probability or columns.positive):
        raise InputError("--probability and --positive are for one column, and --prefix for many")
    lone = columns.probability
    try:
        found = None if lone else read_probabilities(sheet, column, columns.prefix)
    except InputError:
        if columns.prefix is not None or not (lone := lone_probability(sheet, column)):
            raise
        found = None
    if found is None:
        return _binary_scores(
            read_binary(sheet, column, lone or "", columns.positive, bool(columns.probability)),
            column,
            rule,
            higher_is_better,
        )
    if columns.positive:
        raise InputError("--positive is for one --probability column; name it, or leave this out")
    names = found.columns if rule.name == "lac" else list(found.every.values())
    shown = sheet.choices(names)
    if len(names) >= 5:
        shown = f"{sheet.choices(names[:3])} and {len(names) - 3} more"
    own, source = f"p({column})", f" from {shown}"
    if not found.add_up:
        source += ", which do not add up to 1"
    roles = {"label": column, "probabilities": names} | ({"draw": draw} if draw else {})
    whole = None
    if rule.name == "lac":
        scores = found.of_label if higher_is_better else derive(COMPLEMENT, found.of_label)
        words = own if higher_is_better else f"1 - {own}"
    elif not found.add_up:
        raise InputError(
            f"{sheet.source}: {rule.name} needs every class's probability, and {shown} do not add "
            "up to 1; add the other classes, or give the scores with --score"
        )
    else:
        draws = shares(sheet, draw) if draw else None
        scores = of_rows(rule, found.of_label, whole := read_rows(sheet, found), draws)
        words = rule.words(bool(draw)).format(p=own, draw=draw) + ","
        roles |= {"score_type": rule.name}

    def every_class(rows: Positions) -> Reals:
        some = replace(sheet, cells=sheet.cells[rows], lines=sheet.lines[rows])
        cells = doubles(read_rows(some, found).keys if whole is None else whole.keys[rows])
        if higher_is_better:
            return cells
        spare = 1 - doubles(some.numbers(draw).keys)[:, None] if draw else 0
        return rule.of_every_class(cells, spare)

    classes = list(found.every) if found.add_up else []
    return Scored(scores, words + source, roles, False, found.absent, classes, every_class)


def _with_complement(sheet: Sheet, column: str, name: str) -> Sheet:
    """With a column of 1 less each of these draws, exactly."""
    exact = 1 - shares(sheet, column).rationals()
    if exact.share_bottom:  # It is a power of 2 times a power of 5.
        places = next(j for j in count() if 10**j % exact.bottom == 0)
        factor = 10**places // exact.bottom
        rests = [f"{top * factor}e-{places}" for top in exact.tops.tolist()]
    else:
        rests = list(map(to_text, exact.fractions()))
    cells = sheet.cells.with_columns(pl.Series("\0complement", rests))
    return replace(sheet, names=[*sheet.names, name], cells=cells)


def _binary_scores(found: Binary, column: str, rule: ClassRule, higher_is_better: bool) -> Scored:
    other, positive = found.classes
    classes = [other or "", positive]
    scores = of_binary(rule, found.chances, found.is_positive, higher_is_better)
    words = f"p({column}), where {found.column!r} is p({positive})"
    if not higher_is_better:
        words = f"1 - {words}"
    roles = {"label": column, "probability": found.column, "positive": positive}
    absent = [
        x for x, seen in zip(classes, (False, True), strict=True) if seen not in found.is_positive
    ]

    def every_class(rows: Positions) -> Reals:
        p = doubles(found.chances.keys[rows])
        return np.column_stack([1 - p, p] if higher_is_better else [p, 1 - p])

    return Scored(scores, words, roles, False, list(filter(None, absent)), classes, every_class)


def _score_column(sheet: Sheet) -> str:
    if (named := sheet.find("score")) is not None:
        return named
    numeric = sheet.names if len(sheet.names) == 1 else list(filter(None, sheet.numeric_names()))
    if len(numeric) == 1 and not _may_be_another_column(sheet, numeric[0]):
        return numeric[0]
    if len(sheet) == 1 and sheet.names[:2] == ["1", "2"]:
        raise InputError(f"{sheet.source} has all its numbers in one row; write one on each line")
    raise InputError(
        f"{sheet.source} has no column named score; choose one with --score, from "
        f"{sheet.choices(numeric if len(numeric) > 1 else None)}. Audits also take --y and --pred"
    )


def _may_be_another_column(sheet: Sheet, name: str) -> bool:
    """Whether the only numbers may be row numbers, beside scores that are missing or misspelt."""
    if is_row_number(name):
        return True
    if not sheet.text(name).head(HEAD).str.contains(r"^\d+$").all():
        return False
    others = (sheet.text(other).head(HEAD) for other in sheet.names if other not in (name, ""))
    return any(x.str.contains(rf"\d[.,]\d|^\d+\s+\w+$|{MISSING}").all() for x in others)


def _finite(sheet: Sheet, name: str) -> Scores:
    return as_finite(sheet.numbers(name), name, sheet.place, floats=True)


def signed_or_absolute(scored: Scored) -> InputError:
    return InputError(
        f"the column {scored.columns['score']!r} looks like residuals with their signs; pass "
        "--absolute if the interval is pred +- threshold, or --signed if the scores are as written"
    )
