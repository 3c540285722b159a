"""The columns of a sheet that were not judged, in the form that the marks look at."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from certcp.cases.samples import Feature, some_rows
from certcp.files.sheets import Sheet
from certcp.inputs.columns import Positions

_MOST_CELLS = 10**6


def features_of(sheet: Sheet, judged: Collection[str], label: object = None) -> list[Feature]:
    """Of a long file, on a part of its rows. The column of labels is one too, marked as judged."""
    others = [i for i, x in enumerate(sheet.names) if x not in judged or x == label]
    rows = some_rows(len(sheet), max(min(20_000, _MOST_CELLS // max(len(others), 1)), 2000))

    def read(place: int) -> Feature | None:
        column, name = sheet.cells.to_series(place), sheet.names[place]
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Null):
            return None
        feature = _feature(name, column, rows, name == label)
        if len(rows) < len(sheet) and _may_name_units(feature):
            some = column.gather(rows[:: len(rows) // 500 + 1]).implode()
            return _feature(name, column, column.is_in(some).arg_true().to_numpy(), False)
        return feature

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return [feature for feature in pool.map(read, others) if feature is not None]


def classes_among(features: list[Feature]) -> Iterator[Feature]:
    """The columns that hold a classifier's answers or labels, though the question names none."""
    chances = [x.name for x in features if x.holds_chances]
    labels = [x for x in features if x.is_judged]
    for x in features:
        if x.is_judged or not 1 < x.size <= max([len(chances), *(y.size for y in labels)]):
            continue
        answers = np.array(list(map(x.label, range(x.size))))
        # Classes that are not numbered are known by the names of their probabilities.
        if x.numbers is None and all(y and any(z.endswith(y) for z in chances) for y in answers):
            yield x
        for label in (y for y in labels if y.rows is x.rows):
            classes = np.array(list(map(label.label, range(label.size))))
            agree = np.mean(answers[x.codes] == classes[label.codes])
            if np.isin(answers, classes).all() and agree > 0.75:
                yield x


def _feature(name: str, column: pl.Series, rows: Positions, is_judged: bool) -> Feature:
    cells = column if len(rows) == len(column) else column.gather(rows)
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().fill_null("")
    is_number = cells.dtype.is_numeric() or cells.dtype == pl.String
    numbers = cells.cast(pl.Float64, strict=False) if is_number else None
    if numbers is not None and cells.dtype == pl.String and numbers.has_nulls():
        numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if numbers is not None and numbers.null_count() <= len(rows) / 2:
        values, codes = np.unique(numbers.to_numpy(), return_inverse=True)
    else:
        ranks = cells.to_physical().rank("dense").fill_null(0).to_numpy()
        values, codes = None, ranks.astype(np.intp) - int(ranks.min())
    places = np.empty(codes.max() + 1, np.intp)  # A row that has each value.
    places[codes] = np.arange(len(codes))

    def label(code: int) -> str:
        cell = cells[int(places[code])]
        return "" if cell is None else str(cell)

    return Feature(name, rows, codes, len(places), label, values, is_judged)


@np.errstate(invalid="ignore")
def _may_name_units(feature: Feature) -> bool:
    """Whether most values' rows lie outside the part that was taken, as a patient's would."""
    is_measured = feature.numbers is not None and bool((feature.numbers % 1 > 0).any())
    return not is_measured and len(feature.rows) / 5 < feature.size < len(feature.rows)
