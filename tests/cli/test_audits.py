"""The commands audit and holdout on the example files, against fractions of their cells."""

import csv
import json
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from tests import oracles

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
PREDICTIONS, DIGITS = EXAMPLES / "diabetes_predictions.csv", EXAMPLES / "digits_probabilities.csv"
TENTH = Fraction(1, 10)


def rows_of(path, **wanted):
    with path.open() as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def required(scores, delta=None):
    return [*sorted(scores), math.inf][oracles.rank(len(scores), TENTH, delta) - 1]


def number(text):
    return math.inf if text == "inf" else Fraction(text)


def residual(row):
    return Fraction(row["y"]) - Fraction(row["pred"])


@pytest.fixture
def audit(run):
    return lambda *arguments: json.loads(run("audit", *arguments, "--alpha", 0.1, "--json").out)


@pytest.mark.parametrize(
    ("options", "score"),
    [
        ("--y y --pred pred", lambda row: abs(residual(row))),
        ("--y Y --pred PRED --scale q95", lambda row: abs(residual(row)) / Fraction(row["q95"])),
        (
            "--y y --lower q05 --upper q95",
            lambda x: max(
                Fraction(x["q05"]) - Fraction(x["y"]), Fraction(x["y"]) - Fraction(x["q95"])
            ),
        ),
    ],
)
def test_scores_are_exact_in_the_cells_text(audit, options, score):
    arguments = PREDICTIONS, *options.split(), "--where", "split=CAL", "--delta", 0.05
    record = audit(*arguments)
    expected = required([score(row) for row in rows_of(PREDICTIONS, split="cal")], Fraction(1, 20))
    assert number(record["required_threshold"]) == expected
    assert audit(*arguments, "--threshold", record["safe_threshold"])["verdict"] == "valid"


def test_signed_residuals_have_two_ends(audit):
    ordered = sorted(map(residual, rows_of(PREDICTIONS, split="cal")))
    record = audit(PREDICTIONS, "--y", "y", "--pred", "pred", "--signed", "--where", "split=cal")
    assert list(map(number, record["threshold"])) == [ordered[5], ordered[113]]


def test_class_probabilities(audit, tmp_path):
    scores = [1 - Fraction(row[f"p_{row['label']}"]) for row in rows_of(DIGITS)]
    limit = required(scores)
    record = audit(DIGITS, "--label", "label", "--threshold", limit)
    assert record["ranks"] == [sum(x < limit for x in scores) + 1, sum(x <= limit for x in scores)]
    (few := tmp_path / "few.csv").write_text("label,p1,p11\n1,0.75,0.25\n11,0.5,0.5\n")
    assert audit(few, "--label", "label", "--threshold", 1)["verdict"] == "valid"
    assert audit(few, "--label", "label", "--threshold", 0.99)["verdict"] == "invalid"


def test_groups(audit):
    options = "--y y --pred pred --where split=cal --group age --expect children"
    groups = audit(PREDICTIONS, *options.split())["groups"]
    assert set(groups) == {row["age"] for row in rows_of(PREDICTIONS)} | {"children"}
    for name, record in groups.items():
        scores = [abs(residual(row)) for row in rows_of(PREDICTIONS, split="cal", age=name)]
        assert (record["n"], number(record["required_threshold"])) == (
            len(scores),
            required(scores),
        )
        assert number(record["threshold"]) == pytest.approx(required(scores), rel=1e-14)


@pytest.fixture
def scores(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("g,score\n" + "".join(f"{'ab'[x % 2]},{x}.004\n" for x in range(1, 20)))
    return path


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--threshold 18.004", 0),
        ("--threshold 99", 0),
        ("--threshold 17.5", 1),
        ("--threshold 18.00", 3),
        ("--threshold 2.004 --higher-is-better", 0),
        ("--threshold 1:20", 0),
        ("--threshold -5:18.004 --strict", 1),
        ("--group g --threshold a=18.004 --threshold b=19.004", 0),
        ("--group g --threshold 18.004", 1),
        ("--group g --threshold a=1", 2),
        ("--threshold 1 --threshold 2", 2),
        ("--where g=c", 2),
        ("--y score", 2),
    ],
)
def test_exit_statuses(run, scores, options, status):
    assert run("audit", scores, "--alpha", 0.1, *options.split()).status == status


def test_standard_input():
    command = [sys.executable, "-m", "certcp", "audit", "-", "--alpha", "0.25"]
    assert subprocess.check_output(command, input=b"3\n1\n2\n").startswith(
        b"The required threshold is 3:"
    )


def test_a_list_of_deployments(run, scores):
    listing = scores.with_name("all.toml")
    listing.write_text(
        'alpha = 0.1\nfile = "scores.csv"\n'
        '[[deployment]]\nname = "rounded"\nthreshold = 18.00\n'
        '[[deployment]]\nname = "groups"\ngroup = "g"\nthreshold = {a = 18.004, b = inf}\n'
        '[[deployment]]\nname = "ends"\ncoverage = "80%"\nthreshold = [2.004, 18.004]\n'
    )
    status, out, _ = run("audit", listing, "--json")
    verdicts = {name: x["verdict"] for name, x in json.loads(out)["deployments"].items()}
    assert verdicts == {"rounded": "borderline", "groups": "conservative", "ends": "valid"}
    assert status == 3
    listing.write_text(listing.read_text() + "detla = 0.05\n")
    status, _, err = run("audit", listing)
    assert status == 2
    assert "'ends'" in err
    assert "detla" in err


def test_holdout_three_ways(run, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text(
        "y,pred,lo,hi,Covered\n"
        + "0.3,0.1,-0.1,0.3,TRUE\n" * 5
        + "0.1,0.3,-inf,inf,1\n"
        + "0.3000000000001,0.1,-0.1,0.3,no\n" * 4
    )
    chance = sum(oracles.holdout_pmf(x, 10, 19, 18) for x in range(7))
    for options in ("", "--y y --lower lo --upper hi", "--y y --pred pred --threshold 0.2"):
        status, out, _ = run("holdout", log, "--n", 19, "--alpha", 0.1, "--json", *options.split())
        record = json.loads(out)
        assert (record["covered"], record["total"], status) == (6, 10, chance <= 0.05)
        assert 0 <= Fraction(record["p_value"]) - chance < 1e-12
    assert run("holdout", "--covered", 6, "--total", 10, "--n", 19, "--rank", 18).status == status


def test_holdout_groups_calibrated_apart(run, scores):
    options = "--threshold 30 --group g --n a=9 --n b=19 --alpha 0.1 --json"
    groups = json.loads(run("holdout", scores, *options.split()).out)["groups"]
    assert {name: (x["total"], x["rank"]) for name, x in groups.items()} == {
        "a": (9, 9),
        "b": (10, 18),
    }


@pytest.mark.parametrize(
    "entry",
    [
        "threshold = {}",
        "threshold = false",
        "threshold = 20\ndelta = [0.05, 0.5]",
        'threshold = 20\nhtml = "all.toml"',
        'threshold = 20\ncertificate = "c.json"\n'
        '[[deployment]]\nfile = "c.scores.csv"\nthreshold = 1',
    ],
)
def test_a_list_that_would_mislead_or_overwrite_is_refused(run, scores, entry):
    scores.with_name("c.scores.csv").write_text("score\n5\n")
    scores.with_name("all.toml").write_text(
        f'alpha = 0.1\n[[deployment]]\nfile = "scores.csv"\n{entry}'
    )
    before = {path: path.read_text() for path in scores.parent.iterdir()}
    assert run("audit", scores.with_name("all.toml")).status == 2
    assert {path: path.read_text() for path in scores.parent.iterdir()} == before


@pytest.mark.parametrize(
    ("rule", "covered"),
    [
        ("--threshold 2.004:5.004", 4),
        ("--threshold 2.004:5.004 --strict", 2),
        ("--threshold 17.004 --higher-is-better", 3),
        ("--group g --threshold a=4.004 --threshold b=1.004", 3),
    ],
)
def test_holdout_takes_every_rule_that_audit_takes(run, scores, rule, covered):
    out = run("holdout", scores, "--n", 19, "--rank", 18, "--json", *rule.split()).out
    assert json.loads(out)["covered"] == covered


def test_a_whole_number_is_one_label_unless_a_column_spells_it_twice(audit, run, tmp_path):
    (path := tmp_path / "folds.csv").write_text("fold,score\n1.0,0.5\n1.0,0.6\n2.0,0.7\n")
    assert audit(path, "--where", "fold=1")["n"] == 2
    assert list(audit(path, "--group", "fold")["groups"]) == ["1", "2"]
    path.write_text("fold,score\n1,0.5\n1.0,0.6\n2.0,0.7\n")
    refusal = run("audit", path, "--alpha", 0.1, "--group", "fold")
    assert (refusal.status, "line 3" in refusal.err) == (2, True)
    advice = refusal.err.partition("two pass ")[2].split()
    assert list(audit(path, "--group", "fold", *advice)["groups"]) == ["1", "1.0", "2"]
    assert audit(path, "--where", "fold=1.0", *advice)["n"] == 1


def test_long_digits_of_the_same_float_are_that_float(audit, tmp_path):
    (path := tmp_path / "saved.txt").write_text(f"{0.1:.18e}\n" * 9)
    record = audit(path, "--threshold", 0.1)
    assert (record["verdict"], record["accepted"]) == ("valid", 9)
    path.write_text(f"{2 / 3}\n" * 9)
    assert [audit(path, "--threshold", "2/3", *x)["accepted"] for x in ([], ["--strict"])] == [9, 0]
    path.write_text("0.10000000000000000001\n" * 9)
    assert audit(path, "--threshold", 0.1)["accepted"] == 0


def test_a_short_cell_that_underflows_is_still_exact(audit, tmp_path):
    (path := tmp_path / "tiny.csv").write_text("y,pred\n" + "1e-400,0\n" * 9)
    assert audit(path, "--y", "y", "--pred", "pred")["required_threshold"] == "1e-400"


def test_two_thresholds_on_quantiles_have_a_score_each(run, tmp_path):
    path, rows = tmp_path / "quantiles.csv", [(3 * i % 19, i - 9, i + i % 4) for i in range(19)]
    path.write_text("y,lo,hi\n" + "".join(f"{y},{lo},{hi}\n" for y, lo, hi in rows))
    lower, upper = min(y - lo for y, lo, _ in rows), max(y - hi for y, _, hi in rows)
    common = path, "--y", "y", "--lower", "lo", "--upper", "hi", "--alpha", 0.1
    required = json.loads(run("audit", *common, "--two-sided", "--json").out)["required_threshold"]
    assert required == [str(lower), str(upper)]
    result = run("audit", *common, f"--threshold={lower}:{upper}")
    assert (result.status, "y - lo and y - hi" in " ".join(result.out.split())) == (0, True)
    assert run("audit", *common, f"--threshold={lower + 1}:{upper}").status == 1
