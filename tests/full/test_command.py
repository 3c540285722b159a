import csv
import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from certcp import full
from certcp.full.plots import plot_p_function
from tests.full import refits

X, Y = [[0.1, 2], [0.7, -1], [1.3, 0], [0.2, 5], [2.5, 3]], [0.3, 1.1, 2, -0.4, 0.9]
FILES = {
    "train.csv": "id,a,b,price\n" + "".join(f"{i},{a},{b},{Y[i]}\n" for i, (a, b) in enumerate(X)),
    "test.csv": "b;a\n1;0,6\n40;-9,5\n",
    "known.csv": "a,b,price\n0.6,1,0.5\n0.6,1,50\n",
    "history.csv": "y\n0\n1\n2\n",
    "kinds.csv": "a,label\n0,=1+1\n1,=1+1\n2,=1+1\n7,2.0\n8,2.0\n9,2.0\n",
    "new.csv": "a,label\n1.5,=1+1\n8.5,other\n",
    "gap.csv": "a,b\n1,2\n3,\n",
    "infinite.csv": "a,b\n1,2\n3,inf\n",
    "bare.csv": "1,2,3\n4,5,7\n",
    "bare_test.csv": "1.5,2\n4,5.5\n",
    "plane.csv": "x,y,z\n1,2,3\n4,5,7\n",
    "plane_test.csv": "x,y\n1,2\n",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def answer(run, arguments):
    result = run("full", *arguments.split(), "--json")
    assert (result.status, result.err) == (0, "")
    return json.loads(result.out)


def sets(record):
    return [
        full.RealSet((x["lower"], x["upper"]) for x in row["intervals"]) for row in record["sets"]
    ]


@pytest.mark.parametrize(
    ("options", "model"),
    [
        ("", full.Ridge(X, Y)),
        ("--penalty 0 --intercept --signed", full.Ridge(X, Y, 0, True, signed=True)),
        ("--model neighbours --k 2", full.NeighboursRegressor(X, Y, 2)),
    ],
)
def test_the_command_gives_the_sets_of_the_library(run, options, model):
    record = answer(run, f"train.csv test.csv --coverage 60% {options}")
    assert (record["y"], record["features"], record["n"]) == ("price", ["a", "b"], 5)
    assert sets(record) == model.predict_sets([[0.6, 1], [-9.5, 40]], 0.4)
    assert record["coverage_lower"] == "2/3"


def test_the_mean(run):
    assert "[-1, 3]" in run("full", "history.csv", "--model", "mean", "--alpha", "1/4").out
    text = run("full", "history.csv", "--model", "mean", "--alpha", "0.2").out
    assert "(-inf, inf)" in text
    assert "at least 4 training rows" in text


def test_true_values_get_their_p_values(run):
    record = answer(run, "train.csv known.csv --alpha 0.4 --y price")
    targets = list(map(refits.exact, Y))
    expected = [
        refits.p_value(refits.ridge_residuals([*X, [0.6, 1]], [*targets, Fraction(y)], 1, False))
        for y in ("0.5", "50")
    ]
    assert [Fraction(row["p_value"]) for row in record["sets"]] == expected
    assert record["covered"] == 1


def test_the_csv_holds_exact_and_outward_ends(run):
    expected = sets(answer(run, "train.csv test.csv --alpha 0.4 -o sets.csv"))
    lines = list(csv.DictReader(Path("sets.csv").read_text().splitlines()))
    pieces = [(row, *piece) for row, found in enumerate(expected, 1) for piece in found.intervals]
    for line, (row, lower, upper) in zip(lines, pieces, strict=True):
        assert int(line["row"]) == row
        assert tuple(full.Interval(line["exact_lower"], line["exact_upper"])) == (lower, upper)
        outer = full.Interval(line["lower"], line["upper"])
        assert outer.lower <= lower <= upper <= outer.upper


def test_labels_stay_text(run):
    record = answer(
        run, "kinds.csv new.csv --alpha 0.5 --model classes --k 1 -o sets.csv --plot p.svg"
    )
    assert record["sets"][0]["labels"] == {"=1+1": "1"}
    assert list(record["sets"][1]["labels"]) == ["2"]
    assert ",'=1+1," in Path("sets.csv").read_text()
    assert "<svg" in Path("p.svg").read_text()


def test_the_plot_draws_the_steps_and_the_set():
    ax = plot_p_function(full.mean_p_function([0, 1, 2]), 0.25)
    steps, dots, level = ax.lines
    assert steps.get_ydata().tolist() == [0.25, 0.5, 0.75, 0.75, 0.5, 0.25, 0.25]
    assert dots.get_xydata().tolist() == [[-1, 0.5], [0, 0.75], [1, 1], [2, 0.75], [3, 0.5]]
    assert list(level.get_ydata()) == [0.25, 0.25]
    assert [(x.get_x(), x.get_width()) for x in ax.patches] == [(-1, 4)]


@pytest.mark.parametrize("alpha", [None, 0.1])
def test_the_plot_of_many_rows_follows_the_share_that_fit_no_better(alpha):
    y = np.random.default_rng(0).normal(size=2500)
    values, drawn = plot_p_function(full.mean_p_function(y), alpha).lines[0].get_data()
    errors = [np.abs((own := np.append(y, x)) - own.mean()) for x in values]
    assert drawn == pytest.approx([np.mean(x >= x[-1]) for x in errors], abs=1e-3)
    assert min(drawn) < 0.1 < 0.9 < max(drawn)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train.csv", "no TEST file"),
        ("train.csv known.csv", "pass --y"),
        ("bare.csv bare_test.csv", "pass --y"),
        ("bare.csv bare_test.csv --y 1 --x 2", "add a header"),
        ("plane.csv plane_test.csv", "pass --y"),
        ("train.csv test.csv --y cost", "no column 'cost'"),
        ("train.csv test.csv --x a,price", "leave it out of --x"),
        ("train.csv gap.csv", "gap.csv, line 3: 'b' is empty"),
        ("train.csv infinite.csv", "infinite.csv, line 3"),
        ("train.csv test.csv --k 2", "--k does not apply"),
        ("bare.csv bare.csv --y 3 --penalty 0 --intercept", "singular"),
        ("train.csv test.csv -o train.csv", "already used"),
        ("train.csv test.csv -o sets.xlsx", "end the name in .csv"),
        ("train.csv test.csv --plot p.png --plot-row 3", "2 or less"),
    ],
)
def test_bad_input_is_named(run, arguments, message):
    result = run("full", *arguments.split(), "--alpha", "0.4")
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


def test_copies_and_a_plain_shortfall_are_pointed_out(run, folder):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 3))
    rows = np.column_stack([X, X[:, 0] + rng.normal(size=90)])

    def told(test):
        for name, own in (("a.csv", rows[:60]), ("b.csv", test)):
            np.savetxt(name, own, delimiter=",", header="a,b,c,y", comments="")
        out = run("full", "a.csv", "b.csv", "--coverage", "90%").out
        return "at least 90%" in out, "copies" in out

    assert told(rows[60:]) == (True, False)
    assert told(rows[:30]) == (True, True)
    assert told(rows[60:] + np.array([0, 0, 0, 9])) == (False, False)
