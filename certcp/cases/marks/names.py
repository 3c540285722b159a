"""Rows that a file itself calls training, calibration or test rows.

A model that is hardly better on its training rows leaves no mark in the values, and neither does
a file of nothing else. So these words add a doubt. No other doubt depends on them.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from certcp.cases.samples import Feature, Sample
from certcp.errors import brief
from certcp.files.layout import canonical
from certcp.inputs.columns import Reals
from certcp.reports.premises import FIXED, INDEPENDENCE, SAMPLE, Doubt, Remedy


def _part(words: str) -> re.Pattern[str]:
    """A part of the data, as in ``train``, ``is_train``, ``Training set`` or ``1_Training``."""
    return re.compile(rf"(is_?|in_|\d_)?({words})(_?(set|data|rows?|\d+)|_[a-z])?")


_TRAINING = _part("(proper_)?train(ing)?|fit|in_sample")
_CALIBRATION = _part("cal|calib|calibrat(e|ion)|conformal(i[sz](e|ation))?")
_TEST = _part("test(ing)?|eval(uation)?")
_HELD_OUT = _part("val|valid|validat(e|ion)|dev|h[oe]ld_?out|oo[st]|out_of_(sample|time)")
_SPLIT = re.compile(r"(data_?)?(split|partition|fold|(sub)?set)(_?name)?")
_COUNT = re.compile(r"counts?|freq(uency)?")
_YES, _NO = {"1", "true", "yes"}, {"0", "false", "no"}


def doubts_about_names(features: Sequence[Feature], wanted: str | None) -> Iterator[Doubt]:
    """`wanted` is "calibration", "only calibration" or "new", for the rows that may be judged."""
    for feature in (x for x in features if x.size <= 8 and not x.is_judged):
        name, values = feature.name, list(map(feature.label, range(feature.size)))
        training, calibration, test, held_out = (
            _marked(kind, name, values) for kind in (_TRAINING, _CALIBRATION, _TEST, _HELD_OUT)
        )
        is_split = _SPLIT.fullmatch(canonical(name)) or _TRAINING.fullmatch(canonical(name))
        is_flag = _CALIBRATION.fullmatch(canonical(name))
        rest = [x for x in values if x not in training]
        if training and (calibration or test or held_out or is_split or not rest):
            fault = "training rows, on which a model looks too good"
            yield _doubt(FIXED, name, fault, calibration or rest, "none of them trained the model")
        elif wanted == "new" and calibration:
            fault = "calibration rows, which the threshold was made to cover"
            others = [x for x in values if x not in calibration]
            yield _doubt(FIXED, name, fault, others, "none of them set the threshold")
        elif wanted == "only calibration" and test == values:
            fault = "test rows, whose coverage is a question for certcp holdout"
            yield _doubt(SAMPLE, name, fault, [], "the predictor was calibrated on these")
        elif wanted and calibration != values and (calibration and (test or held_out or is_flag)):
            fault = "calibration rows, and the others as something else"
            yield _doubt(
                SAMPLE, name, fault, calibration, "you mean to use all the rows", rereads=True
            )


@np.errstate(all="ignore")
def doubts_about_counts(sample: Sample, features: Sequence[Feature]) -> Iterator[Doubt]:
    """A table of frequencies has each score once, and beside it only how often that occurs."""
    if (
        len(features) != 1
        or (counts := features[0].numbers) is None
        or "score" not in sample.values
    ):
        return
    column, scores = features[0], sample.scores
    if not (counts[0] >= 0 and counts[-1] > 1 and not (counts % 1).any()):
        return
    if _COUNT.fullmatch(canonical(column.name)):
        are_counts = len(np.unique(scores)) == len(scores)
    else:
        is_range = counts[0] <= 1 and counts[-1] > 9 and not column.is_row_number
        are_counts = is_range and _is_listed(scores[:1000]) and _is_listed(scores)
    if are_counts:
        yield Doubt(
            INDEPENDENCE,
            f"The column {brief(column.name)} seems to say how many cases have each score.",
            [
                Remedy("it holds such counts", advice="write a row for each case"),
                Remedy("each row is one case", {"ignore": [column.name]}),
            ],
        )


def _is_listed(scores: Reals) -> bool:
    """Whether they rise, mostly by one least step."""
    steps = np.diff(scores)
    return bool((steps > 0).all() and np.median(steps) == steps.min())


def _marked(kind: re.Pattern[str], name: str, values: list[str]) -> list[str]:
    """The values that put a row in this part. A column that is named for it holds flags."""
    if kind.fullmatch(canonical(name)) and {x.lower() for x in values} <= _YES | _NO:
        return [x for x in values if x.lower() in _YES]
    return [x for x in values if kind.fullmatch(canonical(x))]


def _doubt(
    premise: str, name: str, fault: str, chosen: list[str], unless: str, rereads: bool = False
) -> Doubt:
    where = {"where": [f"{name}={value}" for value in chosen]} if chosen else {}
    first = Remedy("the column means that", where, "" if chosen else "give other rows")
    return Doubt(
        premise,
        f"The column {brief(name)} marks {'some of' if chosen else 'all'} the rows as {fault}.",
        [first, Remedy(unless, {"ignore": [name]})],
        where if rereads else None,
    )
