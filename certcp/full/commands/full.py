"""``certcp full``."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import click

from certcp import full
from certcp.cases.selection import question_of
from certcp.cli.file_options import literal_option, reading_options
from certcp.cli.options import alpha_options, read_alpha, report_options
from certcp.cli.printing import progress_bar, show
from certcp.errors import InputError
from certcp.extras import require
from certcp.files.reading import Reading
from certcp.files.sheets import Sheet, listed_columns
from certcp.files.sources import read_sheet
from certcp.files.writing import writing
from certcp.full import feature_files as files
from certcp.full.report import Prediction, Study, sets_answer
from certcp.full.set_writers import file_kind, write_picture, write_sets
from certcp.inputs.numbers import count, to_text
from certcp.reports.questions import restated
from certcp.verdicts import HOLDS

_MODELS = {
    "ridge": ("x", "penalty", "intercept", "signed"),
    "mean": ("signed",),
    "neighbours": ("x", "k", "signed"),
    "classes": ("x", "k"),
}
"""The options that each model takes."""

_UNSEEN = ""
"""No row has this label, since an empty cell is refused."""


class Fit(NamedTuple):
    n: int
    words: str
    settings: dict[str, Any]
    functions: Iterable[Any]
    """For each test row, its p-value as a function of y, or a mapping from labels."""


@click.command("full")
@click.argument("train")
@click.argument("test", required=False)
@alpha_options
@click.option("--y", metavar="COL", help="The column to predict. [default: the one TEST lacks]")
@click.option(
    "--x", metavar="COLS", multiple=True, help="The features, as A,B. [default: all other columns]"
)
@click.option(
    "--model",
    type=click.Choice(list(_MODELS)),
    default="ridge",
    show_default=True,
    help="How to predict: by a linear fit, the mean, or the nearest rows' numbers or classes.",
)
@click.option(
    "--penalty", metavar="NUMBER", help="Ridge's penalty; 0 gives least squares. [default: 1]"
)
@click.option(
    "--intercept", is_flag=True, help="Give ridge a constant term, which is not penalised."
)
@click.option("--k", metavar="COUNT", help="How many of the nearest rows to use. [default: 5]")
@click.option(
    "--signed", is_flag=True, help="Allow half the misses on each side, which suits skewed errors."
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write a .csv with a line for each piece or label of a set.",
)
@click.option(
    "--plot", metavar="FILE", help="Draw how plausible each value is, to a .png, .svg or .pdf."
)
@click.option("--plot-row", metavar="N", help="Which test row to draw. [default: 1]")
@literal_option
@reading_options
@report_options
def command(
    train: str,
    test: str | None,
    alpha: str | None,
    coverage: str | None,
    y: str | None,
    model: str,
    output: str | None,
    plot: str | None,
    plot_row: str | None,
    literal: Sequence[str],
    reading: Reading,
    as_json: bool,
    **options: Any,
) -> int:
    """Make a prediction set for each row of TEST, with no rows held out of TRAIN.

    A value is in the set if it does not stand out when the model is fitted again with that value
    among the training rows. This is full conformal prediction, and the ends are exact.

    Files are CSV, TSV, xlsx, Parquet, .npy, or - for standard input. The model "mean" needs no
    TEST. Row numbers, and text columns that TEST lacks, are not taken for features. If TEST has the
    true values, the report says which were covered, and --json and -o give their p-values. With
    "classes", they also say under "unseen" whether a label that TRAIN lacks would be in the set.
    """
    share = read_alpha(alpha, coverage)
    given = {name: value for name, value in options.items() if value not in (None, False, ())}
    if stray := [name for name in given if name not in _MODELS[model]]:
        raise InputError(f"--{stray[0]} does not apply to --model {model}; leave one of them out")
    if test is None and model != "mean":
        raise InputError("there is no TEST file; name one after TRAIN, or use --model mean")
    if plot is None and plot_row is not None:
        raise InputError("--plot-row says which row --plot draws; name a file with --plot")
    if literal and model != "classes":
        raise InputError("--literal names a class; leave it out, or use --model classes")
    if output is not None:
        file_kind(output, "csv")
    if plot is not None:
        kind = file_kind(plot, "png", "svg", "pdf")
        require("report", "matplotlib")

    x = given.pop("x", ())
    expected = [*([y] if y else files.TARGETS), *listed_columns(x)]
    training, testing = _read(train, test, expected, reading, literal)
    features = listed_columns(x, training) if x or model == "mean" else None
    roles = files.find_roles(training, testing, y, features, labelled=model == "classes")
    size = len(testing) if testing else 1
    drawn = count(plot_row or 1, "--plot-row", 1, size)
    truths: Sequence[Any] = [None] * size
    if testing is not None and files.has_values(testing, roles.target):
        truths = _targets(testing, roles.target, model)

    predictions = []
    with progress_bar("Predicting", len(training) * size > 10**6 or size > 2000) as progress:
        fit = _fit(model, training, testing, roles, given)
        for row, (function, truth) in enumerate(zip(fit.functions, truths, strict=True), 1):
            predictions.append(_predict(function, share, truth))
            if plot is not None and row == drawn:
                figure = _draw(function, share)
            if progress:
                progress(row / size)
    score = "absolute residual"
    if model == "classes":
        score = "share of neighbours with another label"
    elif options["signed"]:
        score = "signed residual, at alpha / 2 on each side"
    settings = {"model": model, "y": roles.target, "features": roles.features, **fit.settings}
    copies = 0 if testing is None else files.copies_in(training, testing, roles.features)
    answer = sets_answer(Study(predictions, fit.n, share, fit.words, score, settings, copies))
    words = "as training rows" + ("" if testing is None else f", and {testing} as test rows")
    question = question_of(training, words, {"y": roles.target, "x": roles.features})
    with writing([output, plot], [train, test]):
        if plot is not None:
            write_picture(figure, plot, kind)
        if output is not None:
            write_sets(answer.record["sets"], output)
        show(restated(answer, question), as_json)
    return HOLDS


def _read(
    train: str, test: str | None, expected: Sequence[str], reading: Reading, literal: Sequence[str]
) -> tuple[Sheet, Sheet | None]:
    """Files of two kinds may each have a use for only some of the options."""

    def read(path: str, names: Sequence[str]) -> Sheet:
        shared = test is not None and Path(test).suffix != Path(train).suffix
        return replace(read_sheet(path, names, reading, shared=shared), literal=literal).with_rows()

    training = read(train, expected)
    return training, None if test is None else read(test, training.names)


def _targets(sheet: Sheet, name: str, model: str) -> list[Any]:
    if model == "classes":
        return files.read_classes(sheet, name)
    column = files.read_finite(sheet, name)
    return [column.element(row) for row in range(len(column))]


def _fit(
    model: str, train: Sheet, test: Sheet | None, roles: files.Roles, options: dict[str, Any]
) -> Fit:
    y, signed = _targets(train, roles.target, model), {"signed": "signed" in options}
    if model == "mean" or test is None:
        function = full.mean_p_function(y, **options)
        return Fit(len(y), "the mean", signed, [function] * (len(test) if test else 1))
    X, points = (files.read_features(sheet, roles.features) for sheet in (train, test))
    if model == "ridge":
        ridge = full.Ridge(X, y, **options)
        settings = {"penalty": to_text(ridge.penalty), "intercept": ridge.intercept, **signed}
        words = (
            f"ridge regression at penalty {settings['penalty']}"
            if ridge.penalty
            else "least squares"
        )
        words += ", with an intercept" if ridge.intercept else ", with no intercept"
        return Fit(ridge.n, words, settings, ridge.p_functions(points))
    if model == "neighbours":
        near = full.NeighboursRegressor(X, y, **options)
        words = f"the mean of the {near.k} nearest rows, and of any tied with them"
        return Fit(near.n, words, {"k": near.k, **signed}, near.p_functions(points))
    votes = full.NeighboursClassifier(X, y, labels=[*sorted(set(y)), _UNSEEN], **options)
    words = f"the votes of the {votes.k} nearest rows, and of any tied with them"
    return Fit(votes.n, words, {"k": votes.k}, votes.p_functions(points))


def _predict(function: Any, alpha: Fraction, truth: Any) -> Prediction:
    if isinstance(function, full.PFunction):
        return Prediction(function.above(alpha), None if truth is None else function(truth))
    accepted = {label: p for label, p in function.items() if p > alpha and label != _UNSEEN}
    p_value = None if truth is None else function.get(truth, function[_UNSEEN])
    return Prediction(accepted, p_value, function[_UNSEEN] > alpha)


def _draw(function: Any, alpha: Fraction) -> Any:
    from certcp.full.plots import plot_p_function

    if isinstance(function, dict):
        function = {label or "(unseen)": p for label, p in function.items()}
    return plot_p_function(function, alpha).figure
