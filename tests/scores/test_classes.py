"""Scores for classes, against their definitions in plain fractions."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import certcp
from certcp import InputError, class_scores

CELLS = ["0", "0.1", "0.2", "0.30000000000000004", "0.3", "0.7", "1", "0.123456789012345"]
ROWS = st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), min_size=1, max_size=9)
SETTINGS = {"lac": {}, "aps": {}, "rank": {}, "raps": {"penalty": 0.01, "k_reg": 1}}


def defined(row, label, kind):
    row = list(map(Fraction, row))
    reached = [x for x in row if x >= row[label]]
    raps = sum(reached) + Fraction(len(reached) - 1, 100)
    return {"lac": 1 - row[label], "aps": sum(reached), "rank": len(reached), "raps": raps}[kind]


@pytest.mark.parametrize("kind", SETTINGS)
@settings(max_examples=40)
@given(ROWS, st.booleans(), st.data())
def test_scores_thresholds_and_sets_are_exact(kind, rows, as_text, data):
    labels = [data.draw(st.integers(0, 2)) for _ in rows]
    matrix = rows if as_text else np.array(rows, float)
    scores = class_scores(matrix, labels, kind, **SETTINGS[kind])
    exact = [defined(*pair, kind) for pair in zip(rows, labels, strict=True)]
    assert list(scores) == exact
    assert np.allclose(np.asarray(scores), np.array(exact, float))
    limit = sorted(exact)[math.ceil((len(rows) + 1) / 2) - 1]
    assert Fraction(str(certcp.threshold(scores, 0.5))) == limit
    sets = certcp.label_sets(class_scores(matrix, None, kind, **SETTINGS[kind]), limit)
    assert sets.tolist() == [[defined(row, j, kind) <= limit for j in range(3)] for row in rows]


def test_cells_that_share_a_float_are_told_apart():
    rows = [["0.4", "0.40000000000000000001", "0.2"]] * 2
    assert list(class_scores(rows, [0, 1], "rank")) == [2, 1]
    assert certcp.threshold(class_scores(rows, [0, 1], "aps"), "2/3") == Fraction(rows[0][1])


def test_a_draw_takes_its_share_of_the_ties():
    scores = class_scores([[0.5, 0.25, 0.25]] * 2, [1, 0], "aps", draws=[0.5, 0.1])
    assert list(scores) == [Fraction(3, 4), Fraction(1, 20)]


def test_a_tie_that_a_running_sum_loses_is_no_pass():
    scores = class_scores([[0.4, 0.2, 0.1, 0.1, 0.1, 0.1]] * 19, [1] * 19, "aps")
    audit = certcp.audit_threshold(scores, 0.6, 0.1)
    assert audit.verdict == "borderline"
    assert audit.safe_threshold >= 0.4 + 0.2 > 0.6


def test_labels_name_or_number_the_columns():
    frame = pd.DataFrame({"b": [0.25, 0.5], "a": [0.75, 0.5]})
    for labels in (["a", "b"], [1, 0]):
        assert list(class_scores(frame, labels)) == [0.25, 0.5]
    assert list(class_scores(frame.set_axis(["1", "2"], axis=1), [1, 1])) == [0.75, 0.5]
    assert list(class_scores(frame.to_numpy(), [7, 3], classes=[3, 7])) == [0.25, 0.5]
    assert list(class_scores([0.75, 0.75], [1, 0])) == [0.25, 0.75]


def test_each_class_may_have_its_threshold():
    chances, labels = [[0.9, 0.05, 0.05], [0.4, 0.5, 0.1]], [0, 1]
    limits = certcp.group_thresholds(class_scores(chances, labels), labels, 0.5)
    sets = certcp.label_sets(class_scores(chances, None), limits)
    assert sets.tolist() == [[True, False, True], [False, True, True]]
    with pytest.raises(InputError, match="class 2 has no threshold"):
        certcp.label_sets(class_scores(chances, None), dict(limits))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([[2.5, -1.0]], [0]), r"\[0, 0\]=2.5"),
        (([[0.5, math.nan]], [0]), r"\[0, 1\]"),
        (([[0.5, 0.5]], [2]), "label 2 has no column"),
        (([[0.5, 0.5]], [-1]), "label -1 has no column"),
        (([[0.5, 0.5]], [0, 1]), "1 rows but 2 labels"),
        (([[0.5, 0.5]], [0], "raps"), "penalty"),
        (([[0.5, 0.5]], [0], "top"), "unknown"),
        (([0.5], [0], "aps"), "both columns"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(InputError, match=words):
        class_scores(*arguments)


def test_every_class_scores_make_a_frame():
    scores = class_scores([[0.25, 0.75], [1, 0]], None, classes=["cat", "dog"])
    assert pd.DataFrame(dict(scores)).to_dict("list") == {"cat": [0.75, 0], "dog": [0.25, 1]}


@pytest.mark.parametrize("kind", SETTINGS)
def test_scores_outlive_the_buffer_that_held_their_probabilities(kind):
    rows = [["0.30000000000000004", "0.6", "0.1"], ["0.7", "0.1", "0.2"]]
    buffer = np.array(rows, float)
    own, every = (class_scores(buffer, x, kind, **SETTINGS[kind]) for x in ([0, 0], None))
    buffer[:] = 1 / 3
    exact = [[defined(row, j, kind) for j in range(3)] for row in rows]
    assert list(own) == [row[0] for row in exact]
    limit = exact[0][0]
    assert certcp.label_sets(every, limit).tolist() == [[x <= limit for x in row] for row in exact]


def test_scores_outlive_the_buffer_that_held_their_draws():
    draws = np.array([0.5])
    scores = class_scores([[0.25, 0.75]], [0], "aps", draws=draws)
    draws[0] = 0
    assert list(scores) == [Fraction(7, 8)]
