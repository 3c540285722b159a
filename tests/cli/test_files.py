"""What the commands make of the files that they read, and how they fail to write."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import certcp


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def on(run):
    """Run a command on files with these contents, named a.csv and b.csv."""

    def call(command, *contents):
        for name, content in zip("ab", contents, strict=False):
            Path(f"{name}.csv").write_text(content, "utf-8")
        return run(*command.split(), "--json")

    return call


@pytest.mark.parametrize("suffix", ["json", "md"])
@pytest.mark.parametrize(
    ("grid", "cells"),
    [
        ("--n 0:30 --with-coverage --with-failure", 62),
        ("--n 0:30 --delta 0.05,1e-20 --pivot --with-failure", 124),
        ("--order 1,2 --delta 0.05 --pivot", 4),
        ("--order 3", 2),
    ],
)
def test_a_written_table_can_be_verified(run, suffix, grid, cells):
    run("table", *grid.split(), "--alpha", "0.1,1/3", "-o", f"t.{suffix}")
    record = json.loads(run("verify", f"t.{suffix}", "--json").out)
    assert (record["verdict"], record["cells"]) == ("valid", cells)


@pytest.mark.parametrize("suffix", ["json", "md", "tex"])
def test_an_altered_table_does_not_pass(run, suffix):
    run("table", "--n", 100, "--alpha", 0.1, "-o", path := Path(f"t.{suffix}"))
    path.write_text(path.read_text().replace("91", "90"))
    result = run("verify", path)
    assert (result.status, "90 should be 91" in result.out) == (1, True)


def test_python_takes_the_options_for_an_ambiguous_table():
    Path("t.csv").write_text("n;rank\n1.000;901\n")
    assert certcp.verify_table("t.csv", 0.1, delimiter=";", decimal=",").verdict == "valid"


def test_names_that_look_the_same_are_one_group(on):
    names = ["Z\xfcrich Ost", "Zu\u0308rich Ost", "Z\xfcrich\xa0Ost", *["3.000e+00"] * 3]
    text = "g,score\n" + "".join(f"{name},1\n" for name in names)
    groups = json.loads(on("audit a.csv --alpha 0.1 --group g", text).out)["groups"]
    assert {name: x["n"] for name, x in groups.items()} == {names[0]: 3, "3": 3}


def test_a_stray_full_stop_loses_no_row(on):
    text = "g,score\ncal,1\ncal.,2\n"
    assert json.loads(on("audit a.csv --alpha 0.1 --where g=cal", text).out)["n"] == 2
    assert "line 3" in on("audit a.csv --alpha 0.1 --group g", text).err


def test_a_label_without_a_column_is_named(on):
    result = on("audit a.csv --alpha 0.1 --label y", "y,p_a,p_b\na,.9,.1\nb,0,1\nc,0,1\n")
    assert "line 4: the label 'c' has no column 'p_c'" in result.err


@pytest.mark.parametrize("command", ["online run a.csv", "full a.csv --model mean"])
def test_a_blank_row_is_never_passed_over_in_silence(on, command):
    assert "1 blank row" in on(f"{command} --alpha 0.5", "y\n\n1.5\n2.5\n3.5\n").out


def test_a_miss_without_a_level_is_not_taken_to_fill_the_window(on):
    result = on("online audit a.csv --alpha 0.1 --step 0.05", "level,error\n,1\n0.055,0\n0.06,0\n")
    assert "line 2: 'level' is empty" in result.err


def test_features_leave_out_row_numbers_and_remarks(on):
    train = "case_id,heat_index,y,remarks\n1,2,3,ok\n2,5,7,late\n"
    record = json.loads(on("full a.csv b.csv --alpha 0.5", train, "heat_index,y\n4,NA\n").out)
    assert (record["y"], record["features"], record["covered"]) == ("y", ["heat_index"], None)


@pytest.mark.parametrize("command", ["full a.csv a.csv --y score", "online run a.csv"])
def test_columns_are_listed_alike_in_every_command(on, command):
    text = "u,v,w,score\n" + "".join(f"{x % 3},{x % 5},{x},{x % 7}\n" for x in range(12))
    listed, repeated, one = (
        on(f"{command} --alpha 0.4 --x {x}", text) for x in ("u,v", "u --x v", "v")
    )
    assert listed == repeated != one
    assert listed.err == ""


@pytest.mark.parametrize(
    "command",
    [
        "rank --n 9 --certificate old.json",
        "table --n 1:999 -o old.md --certificate old.json",
        "audit a.csv --threshold 9 --certificate old.json",
        "full a.csv --model mean -o old.csv",
        "online run a.csv --save old.json -o old.csv",
    ],
)
@pytest.mark.parametrize(
    ("fault", "status"), [(KeyboardInterrupt(), 130), (OSError(28, "full"), 2)]
)
def test_a_failed_write_leaves_the_old_files(run, monkeypatch, command, fault, status):
    def fail(descriptor):
        raise fault

    before = dict.fromkeys(["old.json", "old.md", "old.csv", "a.csv"], "y\n1.5\n2.5\n3.5\n")
    for name, text in before.items():
        Path(name).write_text(text)
    monkeypatch.setattr(os, "fsync", fail)
    assert run(*command.split(), "--alpha", 0.5).status == status
    assert {path.name: path.read_text() for path in Path().iterdir()} == before


def process(command, **options):
    arguments = [sys.executable, "-m", "certcp", *command.split()]
    return subprocess.run(arguments, stderr=subprocess.PIPE, text=True, check=False, **options)


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_is_reported_once(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        result = process("rank --n 9 --alpha 0.1", stdout=full)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)


def test_parquet_to_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = process("table --n 1:99999 --alpha 0.1 --format parquet", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, "")


def test_a_name_that_the_terminal_cannot_spell(monkeypatch):
    Path("a.csv").write_text("g,score\n\u5317,1\n", "utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert r"\u5317" in process("audit a.csv --alpha 0.5 --group g", stdout=subprocess.PIPE).stdout
