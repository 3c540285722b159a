"""Rows in bins of a number."""

from itertools import pairwise

import numpy as np

from certcp.errors import InputError, brief
from certcp.inputs.columns import Positions
from certcp.inputs.numbers import count, extended
from certcp.scores.columns import Scores

_MOST = 1000


def binned(numbers: Scores, name: str, cuts: str) -> tuple[Positions, list[str]]:
    """Each row's bin, and the bins' names. A bin holds its upper end.

    `cuts` lists the ends, or is a count of bins of about equal size, which never split a tie.
    """
    if "," in cuts:
        texts = [text.strip() for text in cuts.split(",") if text.strip()]
        ends = [extended(text, "the end of a bin") for text in texts]
        if not ends or any(left >= right for left, right in pairwise(ends)):
            raise InputError(f"the ends {brief(cuts)} do not rise; write them like x=1,2,5")
        codes = np.sum([~numbers.at_most(end) for end in ends], axis=0)
        inner = [f"{left} < {name} <= {right}" for left, right in pairwise(texts)]
        return codes, [f"{name} <= {texts[0]}", *inner, f"{name} > {texts[-1]}"]
    bins, keys = count(cuts, "the number of bins", 1, _MOST), numbers.keys
    ordered, tops = np.sort(keys), np.unique(keys)
    if len(tops) > bins:
        tops = np.unique(ordered[(np.arange(1, bins + 1) * len(keys) - 1) // bins])
    bottoms = ordered[[0, *np.searchsorted(ordered, tops[:-1], "right")]]
    spans = list(zip(bottoms.tolist(), tops.tolist(), strict=True))
    for digits in (".6g", ""):
        texts = [" to ".join(dict.fromkeys(format(x, digits) for x in span)) for span in spans]
        if len(set(texts)) == len(texts):
            break
    return np.searchsorted(tops, keys), [f"{name} {text}" for text in texts]
