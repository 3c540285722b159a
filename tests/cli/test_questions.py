"""Nothing that the user gave is ignored, a guess needs evidence, and a report restates both."""

import html
import inspect
import json
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest

import certcp
from certcp import InputError
from certcp.cli import certcp as root

pytestmark = pytest.mark.usefixtures("folder")

RESIDUALS = np.arange(1, 40) * (-1) ** np.arange(1, 40)


def save(name="a.csv", **columns):
    pd.DataFrame(columns).to_csv(name, index=False)


@pytest.fixture
def audit(run):
    return lambda options: run("audit", "a.csv", "--alpha", 0.1, *options.split())


@pytest.fixture
def record(audit):
    return lambda options: json.loads(audit(f"{options} --json").out)


def commands(group=root, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


@pytest.mark.parametrize(("path", "command"), list(commands()), ids=str)
def test_no_option_of_one_value_may_be_repeated(run, path, command):
    options = [x for x in command.params if isinstance(x, click.Option)]
    for option in (x for x in options if not x.multiple and not x.is_flag):
        status, _, err = run(*path, option.opts[0], 1, f"{option.opts[-1]}=2")
        assert (status, f"{option.opts[-1]} is given 2 times" in err) == (2, True)


def test_a_switch_may_be_repeated_but_not_reversed(run):
    assert run("rank", "--n", 9, "--alpha", 0.1, "--json", "--json").status == 0
    assert "given 2 times" in run("online", "audit", "a.csv", "--projected", "--unprojected").err


def test_every_public_switch_refuses_text():
    table, X = certcp.rank_table(9, 0.1), [[1], [2], [4]]
    calls = {
        certcp.audit_threshold: ([1, 2], None, 0.1),
        certcp.audit_groups: ([1, 2], ["a", "b"], None, 0.1),
        certcp.audit_online: ([0.1], [0], 0.1, 0.01),
        certcp.p_values: ([1, 2], [1]),
        certcp.risk.threshold: ([1, 2], [0, 1], "recall", 0.9),
        certcp.outliers.discoveries: ([1, 2], [1], 0.1),
        certcp.monitor_coverage: ([1], [1], 0.1),
        certcp.rank_table: (9, 0.1),
        certcp.verify_table: ({"n": [9], "rank": [9]}, 0.1),
        certcp.write_table: (table, "t.csv"),
        certcp.exact_coverage: (lambda *_: True, [1, 2]),
        certcp.exchangeable_law: (lambda *_: 1, [1, 2]),
        certcp.iid_law: (lambda *_: 1, {0: 0.5, 1: 0.5}, 2),
        certcp.worst_ties: (lambda *_: True, 2),
        certcp.audit_joint: ([[1, 2]], None, 0.5),
        certcp.audit_predictions: ([1], 0.5),
        partial(certcp.audit_weighted, test_weight=1): ([1], [1], 1, 0.5),
        table.to_polars: (),
        table.to_pandas: (),
        certcp.full.Ridge: (X, [1, 2, 3]),
        certcp.full.NeighboursRegressor: (X, [1, 2, 3], 1),
        certcp.full.mean_set: ([1, 2, 3], 0.5),
        certcp.full.mean_p_function: ([1, 2, 3],),
        **{getattr(certcp.online, x): (0.1,) for x in ("ACI", "DtACI", "OLCP", "OLCPHedge")},
    }

    def switches(function):
        parameters = inspect.signature(function).parameters.values()
        return [
            x.name for x in parameters if str(x.annotation) in ("<class 'bool'>", "bool | None")
        ]

    for function, arguments in calls.items():
        assert switches(function)
        for name in switches(function):
            with pytest.raises(InputError, match=f"{name}='False' is not a flag"):
                function(*arguments, **{name: "False"})


@pytest.mark.parametrize("setting", ['strict = "false"', "delta = false", "json = true"])
def test_a_list_of_deployments_refuses_a_misfit(run, setting):
    save(score=range(19))
    Path("d.toml").write_text(
        f'alpha = 0.1\n[[deployment]]\nfile = "a.csv"\nthreshold = 18\n{setting}'
    )
    status, _, err = run("audit", "d.toml")
    assert (status, setting.split()[0] in err) == (2, True)


def test_groups_are_crossed_and_a_filter_takes_any_of_its_values(run, record):
    frame = pd.DataFrame({"site": [*"aabbc"] * 12, "h": [1, 2] * 30, "score": range(60)})
    frame.to_csv("a.csv", index=False)
    kept = frame[frame.site != "c"].groupby(["site", "h"]).size()
    found = record("--group site --group h --where site=a --where SITE=b")
    assert {x: y["n"] for x, y in found["groups"].items()} == {
        f"{a}/{b}": n for (a, b), n in kept.items()
    }
    assert record("--where site=a --where site=c --where h=1")["n"] == len(
        frame.query("site != 'b' and h == 1")
    )
    Path("d.toml").write_text(
        '[[deployment]]\nfile = "a.csv"\nalpha = 0.1\nthreshold = 99\ngroup = ["site", "h"]\n'
        'where = {site = ["a", "b"]}'
    )
    listed = json.loads(run("audit", "d.toml", "--json").out)["deployments"]["a.csv"]
    assert listed["groups"].keys() == found["groups"].keys()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--y y --pred f --threshold=-1:2", "use --signed"),
        ("--y y --pred f --two-sided", "use --signed"),
        ("--score y --absolute --threshold 1:2", "use --signed"),
        ("--y y --pred f --higher-is-better", "contradicts"),
        ("--y y --lower f --upper g --higher-is-better", "contradicts"),
        ("--score y --higher-is-better --threshold 1:2", "contradicts"),
        ("--label a --two-sided", "one threshold"),
        ("--score y --signed --absolute", "contradict"),
        ("--y y --lower f --upper g --absolute", "do not define"),
        ("--y y --pred Y", "both name"),
        ("--y y --lower g --upper f", "swap"),
        ("--score y --group a --group A", "twice"),
        ("--score y --group a --group b", "two groups would be called"),
        ("--score y --where a=x --where a=z", "no row has a=z"),
        ("--score y --where a=x --where b=z", "no row meets every"),
        ("--score y --sheet one", "no use for --sheet"),
    ],
)
def test_what_cannot_be_meant(audit, options, words):
    save(y=[1, 2], f=0, g=5, a=["x", "x/y"], b=["y/z", "z"])
    status, _, err = audit(options)
    assert (status, words in err) == (2, True), err


@pytest.mark.parametrize(
    "columns", [{"err": RESIDUALS}, {"y": 7 + RESIDUALS, "f": 7, "d": RESIDUALS}]
)
def test_a_signed_residual_is_asked_about_only_where_it_matters(audit, run, columns):
    save(**columns)
    score = f"--score {list(columns)[-1]}"
    assert ((RESIDUALS <= 32).sum(), (abs(RESIDUALS) <= 32).sum()) == (36, 32)
    statuses = {
        "": 2,
        "--threshold 32": 2,
        "--threshold 32 --signed": 0,
        "--threshold 32 --absolute": 1,
    }
    statuses |= {"--threshold 36": 0, "--threshold 5": 1, "--threshold=-39:38": 0, "--absolute": 0}
    assert {x: audit(f"{score} {x}").status for x in statuses} == statuses
    assert "--absolute" in run("online", "run", "a.csv", "--alpha", 0.1, *score.split()).err


def test_negative_scores_that_are_no_residuals_are_not_asked_about(audit):
    save(score=RESIDUALS, x=range(39), y=np.arange(39) ** 2)
    assert audit("--threshold 32").status == 0


def test_a_negative_end_on_scores_that_may_have_lost_their_signs(audit):
    save(score=range(1, 100))
    statuses = {"-5:95": 3, "-5:95 --signed": 0, "-95:95": 0, "-5:50": 1}
    assert {x: audit(f"--threshold={x}").status for x in statuses} == statuses


def test_a_label_with_higher_is_better_is_judged_by_its_probability(record):
    p = np.random.default_rng(0).beta(2, 5, 199).round(4)
    save(label="a", p_a=p, p_b=(1 - p).round(4))
    assert (
        record("--label label --higher-is-better --threshold 0.3")["accepted"] == (p >= 0.3).sum()
    )


P = np.random.default_rng(0).random(50).round(3)
Y = (np.random.default_rng(1).random(50) < P) * 1
Q = (1 - P).round(3)


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        ({"y": Y, "p0": Q, "p1": P, "true_0": 1 - Y, "true_1": Y}, ["p0", "p1"]),
        ({"y": Y, "x0": P, "x1": P**2, "prob 0": Q, "prob 1": P}, ["prob 0", "prob 1"]),
        ({"y": 2 * Y - 1, "P_-1": Q, "p_1": P}, ["P_-1", "p_1"]),
        ({"y": 2 * Y - 1, "-1": Q, "1": P}, ["-1", "1"]),
        ({"y": Y, "p0": Q / 2, "p1": P, "p2": Q / 2}, ["p0", "p1"]),
        ({"y": Y, "true_0": 1 - Y, "true_1": Y}, "only 0 and 1"),
        ({"y": Y, "x0": P, "x1": P}, "do not add up"),
        ({"y": Y, "p0": Q, "p1": P, "q0": P, "q1": Q}, "all fit"),
        ({"y": np.where(Y, "A", "a"), "p_a": P, "p_b": Q}, "cannot tell"),
    ],
)
def test_probability_columns(audit, record, columns, found):
    save(**columns)
    if isinstance(found, str):
        assert found in audit("--label y").err
        return
    result, chances = (
        record("--label y --threshold 0.4001"),
        np.where(Y, *(columns[x] for x in found[::-1])),
    )
    assert result["question"]["columns"]["probabilities"] == found
    assert result["accepted"] == (1 - chances <= 0.4001).sum()


def test_a_prefix_is_taken_as_given_but_never_picks_the_label_or_one_column_twice(audit):
    save(y=Y, x0=P, x1=P)
    assert "do not add up to 1" in " ".join(audit("--label y --prefix x").out.split())
    save(y1=[1, 1], y0=0)
    assert "has no column 'y1'" in audit("--label y1 --prefix y").err
    save(y=["a b", "a-b"], p_a_b=0.5)
    assert "both read the column" in audit("--label y --prefix p_").err


@pytest.mark.parametrize("missing", ["NA", "#N/A", "NULL", "nan", "<NA>", "None", "?"])
def test_a_missing_name_that_is_spelt_out(audit, record, missing):
    save(score=range(4), g=["a", missing] * 2, split=["a", "b"] * 2)
    for options in ("--group g", "--where g=a"):
        assert "line 3" in audit(options).err
    assert record(f"--group g --literal {missing}")["groups"].keys() == {"a", missing}
    assert record(f"--where g={missing}")["n"] == record("--where g=a --where split=a")["n"] == 2


@pytest.mark.parametrize(
    "command",
    [
        "audit a.csv --y y --pred f --threshold 12.5 --strict --delta 0.25 --group h",
        "holdout a.csv --n 99 --y y --pred f --threshold 12.5 --strict --delta 0.25 --group h",
        "online run a.csv --y y --pred f --x h",
    ],
)
def test_every_output_restates_the_question(run, command):
    save(y=range(40), f=3, site=["north", "<south>"] * 20, h=np.arange(40) // 20)
    options = [*command.split(), "--alpha", "0.125", "--where", "site=<south>", "--html", "a.html"]
    text, fields = " ".join(run(*options).out.split()), json.loads(run(*options, "--json").out)
    words = ["a.csv", "|y - f|", "site = <south> (20 of 40 rows)", "87.5%"]
    words += ["near h"] if "online" in command else ["by h", "12.5", "score < threshold", "75%"]
    for output in (text, html.unescape(Path("a.html").read_text())):
        assert [x for x in words if x not in output] == []
    question = fields["question"]
    assert (question["file"], question["where"], fields["alpha"]) == (
        "a.csv",
        {"site": ["<south>"]},
        "0.125",
    )
    assert (question["columns"]["pred"], question["rows_used"]) == ("f", 20)


def test_a_page_of_deployments_opens_with_the_worst(run):
    save(score=range(99))
    entries = (f'[[deployment]]\nname = "{x}"\nthreshold = {x}\n' for x in (89, 5))
    Path("d.toml").write_text('alpha = 0.1\nfile = "a.csv"\n' + "".join(entries))
    assert run("audit", "d.toml", "--html", "a.html").status == 1
    assert "INVALID: 1 of 2" in Path("a.html").read_text().split('class="verdict"')[1]


def test_a_holdout_names_the_groups_that_it_could_not_test(run):
    save(g="a", covered=[1] * 20)
    out = run("holdout", "a.csv", "--alpha", 0.1, "--group", "g", "--n", "a=99", "--n", "b=99").out
    assert out.splitlines()[0].endswith("having no rows: b.")


def test_a_typed_level_is_kept():
    assert certcp.rank(999999, 9.999999999e-7) == 10**6
    assert (certcp.rank(9, 1 - 0.9), certcp.rank(29, 0.1 / 3)) == (9, 29)


def test_a_deployment_overrides_a_default_however_it_is_spelt(run):
    save(score=range(99))
    entry = '[[deployment]]\nfile = "a.csv"\nthreshold = 5\nhigher_is_better = false'
    Path("d.toml").write_text(f"alpha = 0.1\nhigher-is-better = true\n{entry}")
    assert run("audit", "d.toml").status == 1


def test_a_class_with_probabilities_but_no_row_is_a_group(record):
    save(y=Y, p0=Q / 2, p1=P, p2=Q / 2)
    assert record("--label y --group y --threshold 0.9999")["groups"]["2"]["verdict"] == "invalid"


def test_a_scaled_residual_is_recognised_and_every_matched_spelling_is_shown(audit, record):
    scale = 1 + np.arange(39) % 3
    save(y=RESIDUALS * scale, f=0.04, score=RESIDUALS, split=["cal", "Cal", "test"] * 13)
    assert "--absolute" in audit("--threshold 32").err
    assert record("--absolute --where split=CAL")["question"]["where"] == {"split": ["cal", "Cal"]}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("mode", ["train", "bus"]),
        ("assay", ["calcium", "testosterone"]),
        ("level", [1, 2]),
        ("confidence", ["low", "high"]),
        ("method", ["cash", "card"]),
        ("seed", [1, 2]),
    ],
)
def test_an_ordinary_feature_mixes_nothing(audit, name, values):
    save(y=range(1, 21), pred=0, **{name: values * 10})
    assert audit("--y y --pred pred --threshold 19").status == 0


@pytest.mark.parametrize("corner", ["", '""'])
def test_a_header_is_found_where_only_the_unnamed_index_holds_numbers(record, corner):
    rows = "".join(f"{i},cat,{'cat|dog' if i < 17 else 'dog'}\n" for i in range(19))
    Path("a.csv").write_text(f"{corner},label,set\n{rows}")
    found = record("--label label --set set")
    assert (found["n"], found["accepted"], found["verdict"]) == (19, 17, "invalid")


def test_the_chance_of_the_predicted_class_is_not_taken_for_one_class(audit):
    save(label=[0] * 20 + [1] * 280, probability=[0.6] * 20 + [0.9] * 280)
    assert "never below 0.5" in audit("--label label --threshold 0.2").err
    assert audit("--label label --threshold 0.2 --positive 1").status == 0
    save(label=[0, 1] * 10, y_score=[0.2, 0.9] * 10)
    assert "--probability" in audit("--label label").err


def test_a_code_for_a_missing_score_is_no_score(audit):
    save(score=[*range(1, 20), *[-999] * 19])
    assert "line 21: -999 is the only negative value" in audit("--threshold 17").err
    assert audit("--threshold 17 --literal=-999").status == 0
    assert audit("--threshold 17 --where score!=-999").status == 1
    save(score=range(-99, 20))
    assert audit("--threshold 17").status == 0


@pytest.mark.parametrize("code", [-99, -999.9, -9999])
@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_a_code_shows_among_temperatures_below_zero(code, kind):
    y, pred = [*range(-19, 0), *[code] * 19], [0] * 19 + [code] * 19
    frame = pd.DataFrame({"y": y, "pred": pred}, dtype=kind)
    audit = partial(certcp.audit_file, frame, y="y", pred="pred", alpha=0.1, threshold=17)
    with pytest.raises(InputError, match=f"--literal={code} "):
        audit()
    assert (audit(literal=float(code)).n, audit(where=f"y!={code}").verdict) == (38, "invalid")


def test_rows_are_not_selected_by_what_is_judged(audit, run):
    save(score=range(1, 40), covered=[1] * 29 + [0] * 10)
    assert "which is being judged" in audit("--threshold 20 --where score<=20").err
    assert audit("--threshold 20 --where score!=").status == 1
    for options in ("--where=covered=1", "--where=score<=20 --threshold=20"):
        assert "being judged" in run("holdout", "a.csv", "--alpha=0.1", *options.split()).err
