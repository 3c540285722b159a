"""Deployments as people build them, run in plain NumPy. Nothing here comes from certcp."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

ALPHA = Fraction(1, 10)


class Deployment(NamedTuple):
    columns: dict
    options: str
    exact: list
    """Each row's score in fractions of the printed cells."""
    scores: np.ndarray
    """The same, as production works them out."""
    forms: list[Callable]
    """The ways to ask which rows have a score <= q, or with `np.less` a score < q."""


def decimals(column):
    return [Fraction(str(x)) for x in column]


def draw(rng, kind, places, dtype, n):
    """`places` is how far the data are rounded, or None."""

    def kept(values):
        return (values if places is None else values.round(places)).astype(dtype)

    if kind == "label":
        p = kept(rng.beta(5, 2, n))
        forms = [lambda q, le: le(1 - p, q), lambda q, le: le(1 - q, p)]
        columns = {"label": ["a"] * n, "p_a": p, "p_b": kept(1 - p)}
        return Deployment(columns, "--label label", [1 - x for x in decimals(p)], 1 - p, forms)
    centre = rng.uniform(*[(0, 2), (30, 42), (900, 1000)][rng.integers(3)], n)
    y, f = kept(centre + rng.normal(0, rng.choice([0.15, 4]), n)), kept(centre)
    if kind == "quantiles":
        a, b = kept(centre - 0.1), kept(centre + 0.2)
        exact = [max(v - u, u - w) for u, v, w in zip(*map(decimals, (y, a, b)), strict=True)]
        scores = np.maximum(a - y, y - b)
        forms = [lambda q, le: le(scores, q), lambda q, le: le(a - q, y) & le(y, b + q)]
        options = "--y y --lower a --upper b"
        return Deployment({"y": y, "a": a, "b": b}, options, exact, scores, forms)
    s = kept(rng.choice([0.3, 0.6, 1.5], n)) if "scaled" in kind else np.ones(n, dtype)
    exact = [(u - v) / w for u, v, w in zip(*map(decimals, (y, f, s)), strict=True)]
    columns, options = (
        {"y": y, "f": f, "s": s},
        "--y y --pred f" + " --scale s" * ("scaled" in kind),
    )
    if "signed" in kind:
        forms = [lambda q, le: le((y - f) / s, q), lambda q, le: le(y, f + q * s)]
        return Deployment(columns, f"{options} --signed", exact, (y - f) / s, forms)
    forms = [lambda q, le: le(abs(y - f) / s, q), lambda q, le: le(f - q * s, y) & le(y, f + q * s)]
    return Deployment(columns, options, list(map(abs, exact)), abs(y - f) / s, forms)


def accepted(deployment, texts, strict=False):
    """Which rows each end accepts: exactly, and then in each of production's forms."""
    *lower, upper = texts
    keep, drop = (np.less, np.less_equal) if strict else (np.less_equal, np.less)
    exact = np.array(deployment.exact, object)
    ways = [(lambda q, le: le(exact, q).astype(bool), Fraction)]
    ways += [(form, float) for form in deployment.forms]
    return [
        [*(~form(number(x), drop) for x in lower), form(number(upper), keep)]
        for form, number in ways
    ]


def rank(masks):
    n = len(masks[0])
    return n + 1 - sum(n + 1 - mask.sum() for mask in masks)


def required(n):
    return math.ceil((n + 1) * (1 - ALPHA))


def is_lone(deployment, row):
    return (
        deployment.exact.count(deployment.exact[row]) == 1
        and (deployment.scores == deployment.scores[row]).sum() == 1
    )
