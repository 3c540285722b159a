"""`certcp check` and `certcp vectors`: functions, files of answers, and programs."""

import doctest
import json
import math
import re
import shlex
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from certcp.testing.callers import NoAnswer
from certcp.testing.functions import check_names, load_check
from certcp.testing.programs import running
from tests import oracles

ROOT = Path(__file__).parent.parent.parent
QUICK = ("--alphas", "0.3,0.7", "--max-n", 12)
PROGRAM = """
import json, math, sys, time
from fractions import Fraction
for line in sys.stdin:
    asked = json.loads(line)
    scores, n = sorted(asked["scores"]), len(asked["scores"])
    k = math.ceil((n + 1) * (1 - Fraction(str(asked["alpha"]))))
    reply = {{"answer": scores[k - 1]}} if k <= n else {{"error": "too few"}}
    if n == 9:
        {}
    print(json.dumps(reply), flush=True)
"""


def python(script):
    return shlex.join([sys.executable, "-S", "-c", script])


def verdict(result):
    report = json.loads(result.out)
    return result.status, report["verdict"], [finding["kind"] for finding in report["findings"]]


@pytest.fixture
def vectors(run):
    return json.loads(run("vectors", *QUICK).out)["vectors"]


def test_vectors_hold_the_right_answers(vectors):
    assert len(vectors) > 100
    for vector in vectors:
        scores = vector["scores"]
        k = oracles.rank(len(scores), Fraction(str(vector["alpha"])))
        assert float(vector["expected"]) == [*sorted(scores), math.inf][k - 1]
        assert vector["may_refuse"] == (k > len(scores) or any(map(math.isinf, scores)))


def test_vectors_hold_infinite_scores_unless_ruled_out(vectors, run):
    finite = json.loads(run("vectors", *QUICK, "--no-infinite").out)["vectors"]
    assert [any(math.inf in x["scores"] for x in some) for some in (vectors, finite)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    "name",
    [
        "rank",
        "pac_rank",
        "min_size",
        "pac_size",
        "p_value",
        "smoothed_p_value",
        "two_sided",
        "label_set",
        "class_thresholds",
        "class_scores",
        "weighted_p_value",
    ],
)
def test_expected_answers_pass_and_others_do_not(name, run, tmp_path):
    flags, path = ("--check", name, "--max-n", 2), tmp_path / "vectors.json"
    assert run("vectors", *flags, "-o", path).status == 0
    document = json.loads(path.read_text(), parse_constant=pytest.fail)
    listed = document["vectors"]
    for shift, status in ((0, 0), (1, 1)):
        for place, vector in enumerate(listed):
            vector["answer"] = listed[place - shift]["expected"]
        path.write_text(json.dumps(document))
        assert run("check", path, *flags).status == status


@pytest.mark.parametrize(
    "write",
    [
        lambda replies: "\n".join(map(json.dumps, replies)).encode(),
        lambda replies: "\r\n\r\n".join(map(json.dumps, replies[::-1])).encode("utf-8-sig"),
        lambda replies: json.dumps(replies, indent=2).encode("utf-16"),
    ],
)
def test_files_of_answers(write, vectors, run, tmp_path):
    replies = [{"id": x["id"], "answer": max(x["scores"], default=None)} for x in vectors]
    (tmp_path / "answers").write_bytes(write(replies))
    result = run("check", tmp_path / "answers", *QUICK, "--json")
    assert verdict(result)[:2] == (1, "invalid")
    assert "clamped-rank" in verdict(result)[2]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda lines: lines[1:], "no answer to 1 of"),
        (lambda lines: [], "no answer to"),
        (lambda lines: lines + lines[:1], "twice"),
        (lambda lines: [*lines, "Inf"], "not JSON"),
        (lambda lines: ["9.0", *lines], "entry 1 "),
        (lambda lines: [x.replace("answer", "expected") for x in lines], "entry 1 "),
    ],
)
def test_faulty_files_are_refused(spoil, message, vectors, run, tmp_path):
    lines = [json.dumps({"id": x["id"], "answer": x["expected"]}) for x in vectors]
    (tmp_path / "answers").write_text("\n".join(spoil(lines)))
    result = run("check", tmp_path / "answers", *QUICK)
    assert (result.status, message in result.err) == (2, True)


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("pass", (0, "exact", [])),
        ("print('progress: 50%')", (0, "exact", [])),
        ("reply = reply['answer']", (0, "exact", [])),
        ("reply = {'answer': ['NA']}", (1, "conservative", ["refused"])),
        ("reply = None", (1, "conservative", ["refused"])),
        ("reply = {'result': 1}", (1, "invalid", ["unreadable"])),
        ("reply['id'] = 'other'", (1, "invalid", ["unreadable"])),
        ("reply = {'answer': math.nan}", (1, "invalid", ["nan"])),
        ("1 / 0", (1, "invalid", ["crash"])),
        ("sys.exit()", (1, "invalid", ["crash"])),
    ],
)
def test_programs(fault, expected, run):
    result = run("check", "--command", python(PROGRAM.format(fault)), *QUICK, "--json")
    assert verdict(result) == expected
    assert ("ZeroDivisionError: division by zero" in result.out) == (fault == "1 / 0")


def test_a_whole_procedure_as_a_program(run):
    script = (
        "import json, sys\n"
        "for line in sys.stdin: print([0, sorted(json.loads(line)['y_cal'])[-2]], flush=True)"
    )
    flags = ("--check", "procedure", "--max-n", 4, "--features", 1, "--json")
    result = run("check", "--command", python(script), *flags)
    assert verdict(result)[:2] == (1, "invalid")
    assert Fraction(json.loads(result.out)["findings"][0]["coverage"]) <= Fraction(3, 5)


def test_a_program_that_never_reads_is_a_hang(run):
    flags = ("--min-n", 50000, "--max-n", 50000, "--alphas", 0.1, "--timeout", 0.3, "--json")
    result = run("check", "--command", python("import time; time.sleep(600)"), *flags)
    assert verdict(result) == (1, "invalid", ["hang"])


def test_functions_by_name(run, tmp_path, monkeypatch):
    (tmp_path / "loud_code.py").write_text(
        "print('loading')\nfrom tests.testing.zoo import FAULTY\nfn = FAULTY['float-product'][0]\n"
    )
    monkeypatch.chdir(tmp_path)
    for target in ("loud_code:fn", "loud_code.py:fn"):
        result = run("check", target, *QUICK, "--json")
        assert verdict(result) == (1, "conservative", ["float-rounding"])
    assert run("check", target, *QUICK, "--allow-conservative").status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check"], "exactly one"),
        (["check", "no_such_module:fn"], "No module named"),
        (["check", "math:pi"], "not a function"),
        (["check", "missing.json"], "missing.json"),
        (["check", "--command", "certcp-no-such-program"], "cannot run"),
        (["check", "--command", "'open"], "cannot split"),
        (["check", "--command", " "], "empty"),
        (["check", "certcp:rank", "--check", "rank", "--distinct"], "no option distinct"),
        (["vectors", "--check", "thresholds"], "choose from"),
        (["vectors", "--check", "procedure"], "no test vectors"),
    ],
)
def test_bad_commands(arguments, message, run):
    result = run(*arguments)
    assert (result.status, message in result.err) == (2, True)


def test_each_check_is_named_after_its_file():
    assert [load_check(name).name for name in check_names()] == check_names()


@pytest.mark.skipif(shutil.which("node") is None, reason="needs Node.js")
def test_the_javascript_example_does_what_the_manual_shows(run, monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "testing-programs.md").read_text("utf-8")
    examples = re.findall(r'^\$ certcp (check --command "node.*)\n((?:(?![$`]).*\n)+)', page, re.M)
    assert len(examples) == 2
    for command, shown in examples:
        out = run(*shlex.split(command)).out
        assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS), out


def test_answers_may_be_added_to_the_vectors_of_an_update(run, tmp_path):
    document = json.loads(run("vectors", "--check", "online-update").out)
    for vector in document["vectors"]:
        vector["answer"] = vector["expected"]
    (tmp_path / "answers.json").write_text(json.dumps(document))
    assert "EXACT" in run("check", tmp_path / "answers.json", "--check", "online-update").out


@pytest.mark.parametrize("target", ["math.floor", __file__], ids=["dot", "file"])
def test_a_target_without_a_colon_is_told_the_form(run, target):
    assert "module:function" in run("check", target).err


def test_a_late_reply_is_not_taken_for_the_next():
    echo = "import json, sys, time\nfor x in sys.stdin:\n n = json.loads(x)['n']\n"
    with running(
        [sys.executable, "-uSc", echo + " time.sleep(0.2 * (n == 1)); print(n)"]
    ) as caller:
        with pytest.raises(NoAnswer):
            caller.call({"n": 1}, 0.01)
        assert caller.call({"n": 2}, 30) == 2


def test_one_kind_is_excused_on_the_command_line(run, tmp_path):
    (tmp_path / "code.py").write_text(
        "from tests.testing.zoo import FAULTY\n"
        "wide, everything = FAULTY['float-product'][0], lambda s, a: float('inf')\n"
    )
    flags = *QUICK, "--allow", "float-rounding", "--allow", "ties"
    assert run("check", tmp_path / "code.py:everything", *flags).status == 1
    result = run("check", tmp_path / "code.py:wide", *flags)
    assert result.status == 0
    assert result.out.startswith("EXCUSED")
    assert "You allowed float-rounding." in result.out
    assert "ties is excused, but was not found" in result.out


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("float(f'{x:.15g}')", (0, "exact", [])),
        ("float(f'{x:.15g}') if n != 3 else float(f'{scores[0]:.15g}')", (1, "invalid")),
        ("float(f'{x:.12g}')", (1, "invalid")),
        ("x if n < 5 else float(f'{x:.15g}')", (1, "invalid")),
    ],
)
def test_fifteen_digits_are_put_down_to_the_writer_only_if_that_explains_them(
    written, expected, run
):
    script = PROGRAM.replace("if n == 9:", "if k <= n:").format(
        f"x = scores[k - 1]; reply = {{'id': [asked['id']], 'answer': [{written}], 'error': {{}}}}"
    )
    result = run("check", "--command", python(script), *QUICK, "--json")
    assert verdict(result)[: len(expected)] == expected
    assert result.status or "15 significant digits" in result.out


def test_a_program_that_cannot_read_an_infinite_score_is_judged_on_the_others(run):
    script = PROGRAM.replace("    asked =", "    assert '1e999' not in line\n    asked =")
    result = run("check", "--command", python(script.format("pass")), *QUICK)
    assert (result.status, "Not judged: infinite scores" in result.out) == (0, True)


needs_r = pytest.mark.skipif(
    shutil.which("Rscript") is None
    or subprocess.run(["Rscript", "-e", "library(jsonlite)"], capture_output=True).returncode != 0,
    reason="needs R with jsonlite",
)
IN_R = """
cat("loading\\n")
rank_of <- function(n, alpha) ceiling((n + 1) * (1 - alpha) - 1e-9)
na_past_the_end <- function(s, alpha) { print(3); sort(s)[rank_of(length(s), alpha)] }
type_7 <- function(s, alpha) quantile(s, 1 - alpha)
labels <- function(s, x, alpha) x <= c(sort(s), Inf)[rank_of(length(s), alpha)]
aps <- function(p, y) rowSums(p * (p >= p[cbind(seq_along(y), y + 1)]))
generic <- function(s, alpha) UseMethod("generic")
generic.numeric <- function(s, alpha) na_past_the_end(s, alpha)
fitted_set <- function(s, x, alpha) {
  sapply(list(structure(list(s = s, alpha = alpha), class = "calibration")), predict, x)
}
predict.calibration <- function(object, x) {
  structure(labels(object$s, x, object$alpha), class = "label_set")
}
paste <- sprintf <- function(...) stop("the file's own")
"""


@needs_r
@pytest.mark.parametrize(
    ("target", "flags", "expected"),
    [
        (ROOT / "docs/examples/threshold.R:threshold", QUICK, (0, "exact")),
        ("code.R:na_past_the_end", QUICK, (0, "exact")),
        ("code.R:type_7", QUICK, (1, "invalid")),
        ("code.R:labels", ("--check", "label-set", "--alphas", 0.5, "--max-n", 2), (0, "exact")),
        ("code.R:generic", QUICK, (0, "exact")),
        (
            "code.R:fitted_set",
            ("--check", "label-set", "--alphas", 0.5, "--max-n", 1),
            (0, "exact"),
        ),
        ("code.R:aps", ("--check", "class-scores", "--max-n", 3), (0, "exact")),
    ],
)
def test_functions_in_r(target, flags, expected, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("code.R").write_text(IN_R)
    result = run("check", target, *flags, "--json")
    assert verdict(result)[:2] == expected
    assert "significant digits" not in result.out


@needs_r
@pytest.mark.parametrize("name", ["other", "max", "quantile"])
def test_an_r_function_that_the_file_does_not_define_is_bad_input(name, run):
    result = run("check", ROOT / f"docs/examples/threshold.R:{name}")
    assert (result.status, f"defines no function '{name}'" in result.err) == (2, True)


@needs_r
def test_right_r_code_behind_jsonlite(run):
    script = (
        'input <- file("stdin", "r"); while (length(line <- readLines(input, n = 1))) {'
        "q <- jsonlite::fromJSON(line); s <- as.double(q$scores);"
        "answer <- sort(s)[ceiling((length(s) + 1) * (1 - q$alpha) - 1e-9)];"
        "writeLines(jsonlite::toJSON(list(id = q$id, answer = answer), digits = NA)) }"
    )
    result = run("check", "--command", shlex.join(["Rscript", "-e", script]), *QUICK)
    assert (result.status, "jsonlite" in result.out.partition("Note:")[2]) == (0, True)


def test_a_command_keeps_the_backslashes_of_a_path(run):
    assert "'C:\\\\tools\\\\run.exe'" in run("check", "--command", r"C:\tools\run.exe 1").err
