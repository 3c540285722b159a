"""Many scores that floats cannot tell apart, against their definitions in fractions."""

import itertools
from bisect import bisect_left, bisect_right
from fractions import Fraction

import numpy as np
import polars as pl
import pytest

import certcp
from certcp.scores import formulas
from certcp.scores.class_rules import ClassRule
from certcp.scores.classes import of_rows
from certcp.scores.columns import FEW, Listed, Scores
from certcp.scores.derived import derive

HAIR = Fraction(1, 10**400)
RULES = {
    "lac": {},
    "rank": {},
    "aps": {},
    "raps": {"penalty": "0.01", "k_reg": 2},
}


def meanings(floats):
    return [Fraction(np.format_float_scientific(x, unique=True)) for x in floats]


def held(floats, form):
    """A column, and what it means. A form is a type of float or a way to print one."""
    if "%" not in form:
        return Scores(floats.astype(form)), meanings(floats.astype(form))
    texts = [form % x for x in floats.tolist()]
    return Listed(np.array(texts, float), items=pl.Series(texts)), list(map(Fraction, texts))


def assert_ordered_as(scores, exact):
    ordered, size = sorted(exact), len(exact)
    assert [exact[i] for i in scores.ascending()] == ordered
    assert list(scores) == exact
    for k in (1, size // 2, size - 9):
        value = ordered[k - 1]
        assert Fraction(str(scores.order_statistic(k))) == value
        for limit in (value - HAIR, value, value + HAIR):
            assert scores.position(limit) == (
                bisect_left(ordered, limit),
                bisect_right(ordered, limit),
            )
    due = [Fraction(size + 1 - bisect_left(ordered, x), size + 1) for x in exact[::2]]
    assert certcp.p_values(scores, scores[::2]).tolist() == due


@pytest.mark.parametrize("form", ["f2", "f4", "f8", "%r", "%.18e", "%+.45f", "%.3E"])
@pytest.mark.parametrize(
    ("formula", "defined"),
    [
        (formulas.SIZE, lambda y, f: abs(y - f)),
        (formulas.SCALED_RESIDUAL, lambda y, f, s: (y - f) / s),
        (formulas.OVERSHOOT, lambda y, a, b: max(a - y, y - b)),
        (formulas.COMPLEMENT, lambda p: 1 - p),
    ],
    ids=["size", "scaled", "quantiles", "complement"],
)
def test_residuals_that_nearly_tie(formula, defined, form):
    rng = np.random.default_rng(0)
    pred = rng.integers(-300, 300, 120) / 7
    columns = {"pred": pred, "lower": pred - 0.1, "upper": pred + 0.1}
    columns["scale"] = rng.integers(1, 4, 120) / 10
    columns["y"] = pred + rng.integers(-1, 2, 120) * 0.3
    columns["p"] = 1 / (1 + np.exp(rng.normal(0, 80, 120)))
    inputs, values = zip(*(held(columns[role], form) for role in formula.roles), strict=True)
    assert_ordered_as(derive(formula, *inputs), list(map(defined, *values)))


def softmax(sharpness, kind, shape=(60, 12)):
    logits = np.random.default_rng(0).normal(0, sharpness or 3, shape).astype(kind)
    logits[::5, 1] = logits[::5, 0]
    chances = np.exp(logits - logits.max(1, keepdims=True))
    chances /= chances.sum(1, keepdims=True)
    return chances if sharpness else chances.round(2)


def every_score(row, name, draw=1):
    for p in row:
        rank = sum(x >= p for x in row)
        aps = sum(x for x in row if x > p) + draw * p * row.count(p)
        raps = aps + Fraction(max(rank - 2, 0), 100)
        yield {"lac": 1 - p, "rank": rank, "aps": aps, "raps": raps}[name]


@pytest.mark.parametrize("kind", ["f4", "f8"])
@pytest.mark.parametrize("sharpness", [0, 15, 200], ids=["rounded", "confident", "saturated"])
@pytest.mark.parametrize(
    ("name", "drawn"), [*((name, False) for name in RULES), ("aps", True), ("raps", True)]
)
def test_the_sets_of_a_confident_model(name, drawn, sharpness, kind):
    chances, labels = softmax(sharpness, kind), np.arange(60) % 12
    draws = np.r_[0, 1, np.random.default_rng(1).random(58)] if drawn else None
    shares = meanings(draws) if drawn else [1] * 60
    exact = np.array(
        [list(every_score(meanings(x), name, u)) for x, u in zip(chances, shares, strict=True)]
    )
    own = exact[np.arange(60), labels].tolist()
    if name != "rank":
        assert_ordered_as(
            certcp.class_scores(chances, labels, name, draws=draws, **RULES[name]), own
        )
    scores = certcp.class_scores(chances, None, name, draws=draws, **RULES[name])
    assert list(scores[3]) == exact[:, 3].tolist()
    middle = sorted(own)[40]
    for limit in (
        1,
        "1.03",
        middle,
        middle - HAIR,
        -np.inf,
        np.inf,
        own[:12],
        [*own[12:23], np.inf],
    ):
        due = exact <= np.array(Fraction(limit) if isinstance(limit, str) else limit, object)
        assert certcp.label_sets(scores, limit).tolist() == due.tolist()


@pytest.mark.parametrize("form", ["%r", "%.18e", "%.30f"])
def test_rows_of_text_whose_cells_share_a_float(form):
    cells = [[form % x for x in row] for row in softmax(60, "f8", (60, 4)).tolist()]
    cells[:2] = [["0.4", "0.40000000000000000001", "0.2", "1e-500"]] * 2
    labels = np.arange(60) % 4
    texts = [row[j] for row, j in zip(cells, labels, strict=True)]
    own = Listed(np.array(texts, float), items=pl.Series(texts))
    rows = Listed(np.array(cells, float), items=pl.DataFrame(cells, orient="row"))
    exact = [list(every_score(list(map(Fraction, row)), "aps")) for row in cells]
    due = [row[j] for row, j in zip(exact, labels, strict=True)]
    assert_ordered_as(of_rows(ClassRule("aps"), own, rows, None), due)
    assert_ordered_as(certcp.class_scores(cells, labels, "aps"), due)


def test_sets_of_more_rows_than_one_block_holds():
    chances = softmax(40, "f8", (7, 300))
    draws = np.linspace(0, 1, 7)
    few = certcp.class_scores(chances, None, "aps", draws=draws)
    many = certcp.class_scores(np.tile(chances, (150, 1)), None, "aps", draws=np.tile(draws, 150))
    due = np.column_stack([column <= 1 for column in few.values()])
    for limit in (1, [1] * 300):
        assert (certcp.label_sets(many, limit) == np.tile(due, (150, 1))).all()


@pytest.mark.parametrize("kind", [np.float64, np.float32, str])
def test_smoothed_p_values_read_each_draw_as_a_level(kind):
    draws = np.r_[0, 1, 1 / 3, 1 - 0.9, 1e-30, np.random.default_rng(0).random(35)].astype(kind)
    shares = [Fraction(str(x)) for x in draws]
    if kind is np.float64:
        shares[2:4] = Fraction(1, 3), Fraction(1, 10)
    due = [(1 + 3 * share) / 5 for share in shares]
    assert certcp.p_values([1, 2, 2, 3], [2] * 40, tau=draws).tolist() == due
    floats = certcp.p_values([1, 2, 2, 3], [2] * 40, tau=draws, floats=True)
    assert floats.tolist() == list(map(float, due))


@pytest.mark.parametrize(
    "texts",
    [
        ["15", "-27", "+300", "41e2", "12E-3"],
        ["15", "1.5", ".5", "5.", "-0.25e1"],
        *([str(sign * (2**63 + step))] for sign in (1, -1) for step in (-1, 0, 1)),
        ["11e-401"],
    ],
)
def test_text_keeps_its_value_with_or_without_a_point(texts):
    texts = [*texts, *map(str, range(100, 101 + FEW))]  # Fewer are read one by one.
    column = Listed(np.array(texts, float), items=pl.Series(texts))
    assert column.rationals().fractions() == list(map(Fraction, texts))


def test_no_score_passes_an_infinite_threshold_however_large_the_penalty():
    scores = certcp.class_scores([[0.5, 0.3, 0.2]], None, "raps", penalty=5, k_reg=0)
    assert certcp.label_sets(scores, np.inf).tolist() == [[True, True, True]]
    assert certcp.label_sets(scores, 15).tolist() == [[True, True, False]]


def test_rows_that_share_cells_and_lie_on_their_thresholds():
    chances = np.array([[0.3, 0.3, 0.3, 0.1], [0.5, 0.3, 0.1, 0.1], [0.4, 0.3, 0.2, 0.1]] * 2)
    exact = np.array([list(every_score(meanings(row), "aps")) for row in chances])
    scores = certcp.class_scores(chances, None, "aps")
    for first, second in itertools.product(exact[:3, 0], exact[:3, 1]):
        limits = np.array([first, second - HAIR, exact[0, 2], 1])
        assert certcp.label_sets(scores, list(limits)).tolist() == (exact <= limits).tolist()
