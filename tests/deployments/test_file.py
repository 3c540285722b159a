"""The file itself: its keys, the threshold that ships, and what is written for the whole of it."""

import hashlib
import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import certcp
from tests.deployments.questions import MAKERS, question
from tests.deployments.worlds import (
    AS_OF,
    cases,
    classified,
    dated,
    entry,
    errors,
    issued,
    judged,
    threshold,
)

HOSTILE = "a|b <i>x</i> ]]> &amp; `c` ```` *d* [e](http://f.example) \\| www.g.example \x07\n# h"


@pytest.fixture(autouse=True)
def scores(folder):
    """Of 1 to 99, so that 90 is the threshold for 90%; and 90 for the odd ones in group a."""
    frame = pd.DataFrame({"score": np.random.RandomState(0).permutation(99) + 1})
    frame.assign(g=np.where(frame["score"] % 2, "a", "b")).to_csv("a.csv", index=False)


def listed(*entries, top="alpha = 0.1\n"):
    Path("d.toml").write_text(top + "".join(entry(**{"file": "a.csv"} | x) for x in entries))
    return certcp.audit_file("d.toml")


@pytest.mark.parametrize(
    ("name", "text", "key", "typed"),
    [
        ("m.json", '{"interval": {"q": 90}}', "interval.q", "90"),
        ("m.json", '{"q": {"0.9": 89.99999999999999999}}', "q.0.9", "89.99999999999999999"),
        ("m.json", '{"a.b": 1, "a": {"b": 9e1}}', "/a/b", "9e1"),
        ("m.json", '\ufeff{"models": [{"q": 3}, {"q": "90.0"}]}', "models.1.q", "90.0"),
        ("m.json", "Infinity", "", "inf"),
        ("m.json", '{"q": [5, 95]}', "q", "5:95"),
        ("m.toml", "[q]\nupper = 9_5.0\nlower = 5", "q", "5:95.0"),
        ("m.toml", "[q]\na = 91\nb = inf", "q", "a=91 --threshold b=inf --group g"),
    ],
)
def test_a_shipped_threshold_is_judged_as_if_it_were_typed(run, name, text, key, typed):
    Path(name).write_text(text, "utf-8")
    options, place = {"alpha": 0.1} | ({"group": "g"} if "=" in typed else {}), f"{name}#{key}"
    asked = ["audit", "a.csv", "--json", *(f"--{key}={x}" for key, x in options.items())]
    expected = json.loads(run(*asked, "--threshold", *typed.removesuffix("--group g").split()).out)
    expected["threshold_from"] = place
    assert json.loads(run(*asked, "--threshold-from", place).out) == expected
    assert certcp.audit_file("a.csv", threshold_from=place, **options).to_dict() == expected
    result = listed({"threshold_from": place} | options)
    assert result.to_dict()["deployments"]["a.csv"] == expected


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ('{"q": 90}', "m.json", "names no key"),
        ('{"q": 90}', "n.json#q", "cannot read"),
        ('{"a": {"q": 90}}', "m.json#a.p", "'a' in m.json has no key 'p'; choose from 'q'"),
        ('{"q": 90}', "m.json#q.x", "it holds no keys"),
        ('{"q": 90, "q": 5}', "m.json#q", "gives 'q' twice"),
        ('{"a.b": 90, "a": {"b": 5}}', "m.json#a.b", "with slashes"),
        ("q: 90", "m.json#q", "is not JSON"),
        *((f'{{"q": {x}}}', "m.json#q", "no threshold") for x in ("NaN", "null", "true", "{}")),
        *((f'{{"q": {x}}}', "m.json#q", "no threshold") for x in ('"a=5"', "[1, 2, 3]", "[]")),
    ],
)
def test_what_is_no_threshold_is_refused(text, place, message):
    Path("m.json").write_text(text)
    with pytest.raises(certcp.InputError, match=message):
        certcp.audit_file("a.csv", alpha=0.1, threshold_from=place)


def test_the_shipped_file_is_an_input(run):
    Path("m.json").write_text('{"q": 90}')
    asked = "audit", "a.csv", "--alpha", 0.1, "--threshold-from", "m.json#q"
    assert run(*asked, "--html", "m.json").status == run(*asked, "--threshold", 90).status == 2
    assert run(*asked, "--pack", "pack").status == 0
    digests = json.loads(Path("pack/report.json").read_text())["provenance"]["sha256"]
    assert digests["m.json"] == hashlib.sha256(b'{"q": 90}').hexdigest()


def test_paths_start_from_the_file(monkeypatch):
    Path("m.json").write_text('{"q": 90}')
    Path("in#here").mkdir()
    text = entry(file="../a.csv", alpha=0.1, threshold_from="../m.json#q")
    Path("in#here/d.toml").write_text(text)
    assert certcp.audit_file("in#here/d.toml").verdict == "valid"


def test_a_default_serves_the_commands_that_take_it():
    pd.DataFrame({"score": np.arange(1, 100) / 100, "label": 1}).to_csv("r.csv", index=False)
    risk = {"command": "risk", "file": "r.csv", "metric": "recall", "target": 0.9}
    advice = {"command": "outliers", "test": "r.csv", "fdr": 0.1, "name": "advice"}
    result = listed({"threshold": 90}, risk | {"threshold": 0.1}, advice)
    assert [bool(x) for x in result.deployments.values()] == [True, True, False]
    assert (result.status, result.to_pandas()["verdict"][2]) == (3, "inconclusive")
    with pytest.raises(certcp.InputError, match="'alpha' is no key of any of its deployments"):
        listed(risk)
    with pytest.raises(certcp.InputError, match="needs a threshold or threshold_from, to say"):
        listed(risk, top="")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"max_widht": 3}, "the nearest is max_width"),
        ({"treshold-from": "m.json#q"}, "the nearest is threshold_from"),
        ({"nmae": "x"}, "the nearest is name"),
        ({"requires": ["heldout"]}, "the nearest is held_out"),
        ({"requires": "held_out"}, "is a list"),
        ({"max_width": 3}, "needs a width"),
        ({"max_width": 3, "max_set_size": 3}, "give one"),
        ({"max_width": "wide"}, "max_width"),
        ({"threshold": None}, "needs a threshold"),
        ({"file": 3}, "needs file"),
        ({"command": "rank"}, "judges no file"),
        ({"command": "outliers", "threshold": None, "fdr": 0.1}, "no key of any|file and test"),
    ],
)
def test_a_bad_key_is_named(keys, message):
    with pytest.raises(certcp.InputError, match=message):
        listed({"threshold": 90} | keys)


def test_a_key_that_is_required_holds_the_pass_back_and_hides_no_failure():
    entries = [{"held_out": True}, {"held_out": False}, {}, {"threshold": 50}]
    named = ({"name": str(i), "threshold": 90} | x for i, x in enumerate(entries))
    result = listed(*named, top='alpha = 0.1\nrequires = ["held_out", "coverage"]\n')
    assert [x.status for x in result.deployments.values()] == [0, 3, 3, 1]


def test_a_failed_assert_names_the_deployment():
    result = listed({"name": "good", "threshold": 90}, {"name": "bad", "threshold": 50})
    with pytest.raises(AssertionError, match=r"INVALID: 1 of 2 .*'bad'.* 50 is too low"):
        assert result


@pytest.fixture
def written(run):
    listed(
        {"name": "good", "threshold": 90},
        {"name": HOSTILE, "threshold": 50},
        {"name": "open", "threshold": 90, "requires": ["held_out"]},
    )
    files = "--junit", "j.xml", "--markdown", "m.md", "--title", HOSTILE, "--note", HOSTILE
    assert run("audit", "d.toml", *files).status == 1
    return HOSTILE.replace("\x07", r"\x07").replace("\n", r"\n")


def test_junit_has_a_test_for_each_deployment(written):
    (suite,) = ElementTree.parse("j.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")
    failures = {x.get("name"): [y.get("type") for y in x.iter("failure")] for x in suite}
    assert failures == {"good": [], written: ["invalid"], "open": ["inconclusive"]}


def test_markdown_keeps_users_text_as_text(written):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(Path("m.md").read_text())
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {x.type for line in inline for x in line} <= {"text", "strong_open", "strong_close"}
    texts = ["".join(x.content for x in line) for line in inline]
    assert (texts.count(written), texts.count(f"Note: {written}")) == (3, 1)
    assert [sum(x.type == kind for x in tokens) for kind in ("tr_open", "fence")] == [4, 3]


@pytest.mark.parametrize(
    "typed",
    [
        "d.toml --junit d.toml",
        "d.toml --markdown a.csv",
        "d.toml --junit x --markdown x",
        "d.toml --certificate x",
        "d.toml --alpha 0.2",
        "d.toml --title x",
        "a.csv --alpha 0.1 --junit x",
    ],
)
def test_outputs_that_would_overwrite_or_be_ignored_are_refused(run, typed):
    listed({"threshold": 90})
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run("audit", *typed.split()).status == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_one_pack_has_every_certificate_and_source(run):
    rng = np.random.RandomState(3)
    calibration = cases(rng, 300)
    q = threshold(errors(calibration))
    judged(calibration, issued(cases(rng, 1200, spread=1.6), q), q, name="it")
    with Path("d.toml").open("a") as file:
        file.write(entry(name="../up", file="a.csv", alpha=0.1, threshold=90))
    assert run("audit", "d.toml", "--pack", "pack").status == 1
    steps = re.findall(r"^ +.*with: python (.*)$", Path("pack/README.txt").read_text(), re.M)
    done = [subprocess.run([sys.executable, *shlex.split(x)], cwd="pack").returncode for x in steps]
    assert done == [0, 4, 4, 0]  # The audit, the monitor and the shift; and the other audit.
    certcp.write_pack(certcp.audit_file("d.toml"), "again")
    assert {x.name for x in Path("again").iterdir()} == {x.name for x in Path("pack").iterdir()}
    sums = dict(x.split()[::-1] for x in Path("pack/SHA256SUMS").read_text().splitlines())
    others = (x for x in Path("pack").iterdir() if x.name != "SHA256SUMS")
    assert sums == {x.name: hashlib.sha256(x.read_bytes()).hexdigest() for x in others}
    sources = json.loads(Path("pack/report.json").read_text())["provenance"]["sha256"]
    assert set(sources) == {"d.toml", "calibration.csv", "model.json", "log.csv", "a.csv"}
    assert Path("pack/README.txt").read_text().startswith("ALARM: 1 of 2")
    assert "ALARM: 1 of 2" in Path("pack/report.html").read_text().split('class="verdict"')[1]


def test_every_output_leads_with_what_broke_and_keeps_each_promise(run):
    result = listed({"name": "good", "threshold": 90}, {"name": "bad", "threshold": 50})
    files = "--junit", "j.xml", "--markdown", "m.md", "--html", "p.html", "--pack", "pack"
    texts = [run("audit", "d.toml", *files).out]
    texts += [Path(x).read_text() for x in ("m.md", "p.html", "pack/README.txt")]
    for text in texts:
        assert 0 < text.index("50 is too low") < text.index("at least 90% of new cases")
    assert "50 is too low" in next(ElementTree.parse("j.xml").iter("failure")).get("message")
    assert Path("p.html").read_bytes() == Path("pack/report.html").read_bytes()
    assert ["alpha" in x for x in (str(result), result.details())] == [False, True]
    alone = listed({"threshold": 90})
    assert str(alone).splitlines()[0] == str(alone.deployments["a.csv"]).splitlines()[0]


def test_the_manuals_steps_check_a_deployments_pack(folder):
    root = Path(__file__).parents[2]
    shutil.copytree(root / "docs/examples/delivery", "delivery")
    certcp.audit_file("delivery/deployments.toml", pack="review")
    steps = re.findall(r"^python (.* 1-delivery.*)", (root / "docs/packs.md").read_text(), re.M)
    assert steps == re.findall(r"again with: python (.*)", Path("review/README.txt").read_text())
    said = [subprocess.check_output([sys.executable, *x.split()], cwd="review") for x in steps]
    assert b"with 95% confidence, if the cases are independent and alike." in said[0]
    digest = hashlib.sha256(Path("review/checker.py").read_bytes()).hexdigest()
    assert (root / "DIGESTS").read_text().count(digest) == 1


FORKED = """
import certcp, multiprocessing
def work():
    result = certcp.audit_file("d.toml")
    certificates = [x.certificate() for x in result.deployments.values()]
    return result.details(), result.to_dict(), certificates
expected = work()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(work).get(200) == expected
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_every_kind_of_deployment_comes_back_from_a_forked_worker(folder):
    rng, entries = np.random.RandomState(3), []
    for command, seed in product(MAKERS, range(6)):
        asked, name = question(command, seed), f"{command}{seed}"
        keys = ["file", "new" if command == "shift" else "test"][: len(asked.tables)]
        files = {key: f"{name}.{key}.csv" for key in keys}
        for path, table in zip(files.values(), asked.tables, strict=True):
            pd.DataFrame(table).to_csv(path, index=False)
        Path("d.toml").write_text(
            own := entry(name=name, command=command, **files, **asked.options)
        )
        with suppress(certcp.InputError):
            certcp.audit_file("d.toml")
            entries.append(own)
    assert {re.findall('command = "(.*)"', x)[0] for x in entries} == set(MAKERS)
    (calibration, *_), (log, *_) = classified(rng, 300), classified(rng, 600)
    calibration.to_csv("classes.csv", index=False)
    dated(log.assign(out="[ant]")).to_csv("log.csv", index=False)
    for name, keys in (("named", {"set": "out"}), ("unnamed", {})):
        watch = {"file": "log.csv", "time": "date", "as_of": str(AS_OF)} | keys
        entries.append(
            entry(
                watch,
                name=name,
                file="classes.csv",
                label="label",
                alpha=0.1,
                threshold=0.9,
                max_set_size=4,
            )
        )
    example = Path(__file__).parents[2] / "docs/examples/delivery"
    shutil.copytree(example, "delivery")
    own = (example / "deployments.toml").read_text()
    entries.append(
        re.sub(
            r'^(file|threshold_from) = "',
            r'\1 = "delivery/',
            re.sub("(?m)^state.*", "", own),
            flags=re.M,
        )
    )
    Path("d.toml").write_text("".join(entries))
    subprocess.run([sys.executable, "-c", FORKED], check=True, timeout=300)
