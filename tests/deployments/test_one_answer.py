"""One question has one answer: from the command, from Python, and from a deployment file."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import certcp
from tests.deployments.questions import MAKERS, question
from tests.deployments.worlds import entry

FILES = "first.csv", "second.csv"
FRAME = "the data frame"
SECOND_KEYS = {"outliers": "test", "shift": "new"}
REFUSED = 2


def arguments(options):
    for key, value in options.items():
        flag = f"--{key.replace('_', '-')}"
        if isinstance(value, dict):
            yield from (f"{flag}={name}={x}" for name, x in value.items())
        elif isinstance(value, list):
            yield f"{flag}={':'.join(map(str, value))}"
        elif value is not False:
            yield flag if value is True else f"{flag}={value}"


def from_python(sources, asked):
    try:
        result = certcp.audit_file(*sources, command=asked.command, **asked.options)
    except certcp.CertcpError as error:
        return REFUSED, str(error)
    return result.status, result.to_dict()


def from_command(run, *typed):
    status, out, err = run(*typed, "--json")
    return status, err.removeprefix("certcp: error: ").strip() if status == REFUSED else json.loads(
        out
    )


def from_file(run, paths, asked):
    keys = {"name": "it", "command": asked.command, "file": paths[0]} | asked.options
    if asked.command in SECOND_KEYS:
        keys[SECOND_KEYS[asked.command]] = paths[1]
    Path("d.toml").write_text(entry(**keys))
    status, found = from_command(run, "audit", "d.toml")
    if status == REFUSED:
        return status, found.removeprefix("d.toml, deployment 'it': ")
    return status, found["deployments"]["it"]


def unplaced(answer):
    """Without the names of its sources, and of their lines, which are rows in a frame."""
    if isinstance(answer, str):
        answer = re.sub(r"(first|second)\.csv", FRAME, answer)
        return re.sub(r"\bline (\d+)", lambda x: f"row {int(x[1]) - 1}", answer)
    if isinstance(answer, dict):
        kept = {key: x for key, x in answer.items() if key not in ("line", "row", "lines", "rows")}
        return {key: unplaced(x) for key, x in kept.items()}
    return list(map(unplaced, answer)) if isinstance(answer, list | tuple) else answer


@pytest.mark.parametrize("command", MAKERS)
def test_four_ways_give_one_answer(command, run, folder):
    statuses = set()
    for seed in range(20 if command == "audit" else 8):
        asked = question(command, seed)
        paths = FILES[: len(asked.tables)]
        for path, table in zip(paths, asked.tables, strict=True):
            pd.DataFrame(table).to_csv(path, index=False)
        typed = from_command(run, *command.split(), *paths, *arguments(asked.options))
        assert from_python(map(Path, paths), asked) == typed, (seed, asked.options)
        status, found = from_file(run, paths, asked)
        if status == REFUSED and " --" in typed[1]:  # A file's errors name its keys.
            assert " --" not in found
            assert found.startswith(re.split("pass --|--", typed[1])[0])
            found = typed[1]
        assert (status, found) == typed, (seed, asked.options)
        frames = map(pl.DataFrame if seed % 2 else pd.DataFrame, asked.tables)
        assert unplaced(from_python(frames, asked)) == unplaced(typed), (seed, asked.options)
        statuses.add(typed[0])
    assert statuses >= {0, 1}, "the questions must hold passes and failures"


def test_audit_file_needs_no_click(folder):
    script = """if True:
        import sys
        import certcp
        from tests.deployments.questions import MAKERS, question
        for command in MAKERS:
            asked = question(command, 2)
            str(certcp.audit_file(*asked.tables, command=command, **asked.options))
        assert certcp.audit_file("d.toml")
        print(sorted(x for x in sys.modules if "click" in x or x.startswith("certcp.cli")))
    """
    Path("a.csv").write_text("score\n" + "\n".join(map(str, range(1, 100))))
    Path("d.toml").write_text('[[deployment]]\nfile = "a.csv"\nalpha = 0.1\nthreshold = 90')
    script = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})\n{script}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[]\n", "")
