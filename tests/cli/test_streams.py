"""Nothing is lost: standard streams, short writes, several outputs, and crashes."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

import certcp
from certcp import InputError, checker
from certcp.output import all_or_none, write_bytes

pytestmark = [
    pytest.mark.usefixtures("data"),
    pytest.mark.skipif(sys.platform != "linux", reason="these use bash and /dev"),
]

CERTCP = f"{shlex.quote(sys.executable)} -m certcp"
SCORES = "score\n" + "".join(f"{x}\n" for x in range(99))


@pytest.fixture
def data(folder):
    Path("a.csv").write_text(SCORES)


def shell(line):
    done = subprocess.run(
        ["bash", "-c", line.replace("certcp", CERTCP)], capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr
    return done


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "audit - --alpha 0.1 --html a.csv < a.csv",
        "audit /dev/stdin --alpha 0.1 --html a.csv < a.csv",
        "audit a.csv --alpha 0.1 >> a.csv",
        "rank --n 9 --alpha 0.1 --certificate a.csv >> a.csv",
        "audit a.csv --alpha 0.1 --certificate /dev/stdout",
        "audit - --alpha 0.1 <&-",
        "audit a.csv --alpha 0.1 --certificate c.json --html no/such.html",
        "audit a.csv --alpha 0.1 --certificate c.json > /dev/full",
        "online run a.csv --alpha 0.1 --save s.json -o log.csv > /dev/full",
        "table --n 1:9 --alpha 0.1 --certificate c.json -o no/such.csv",
        "rank --n 9 --alpha 7 2> /dev/full",
    ],
)
def test_a_command_that_fails_changes_no_file(line):
    before = files()
    assert shell(f"certcp {line}").returncode == 2
    assert files() == before


@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/1"])
def test_a_log_that_is_appended_to_is_kept(path):
    assert shell(f"certcp rank --n 9 --alpha 0.1 --certificate {path} >> a.csv").returncode == 0
    text = Path("a.csv").read_text()
    assert text.startswith(SCORES + '{\n  "format"')
    assert "}\nUse the 9" in text


@pytest.mark.parametrize("command", ["table --n 1:20000 --alpha 0.1", "vectors --max-n 30"])
def test_a_short_write_fails(command):
    # Python would leave a .pyc that is cut short, for every later process to trip over.
    limited = "ulimit -f 2; PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1"
    assert shell(f"{limited} certcp {command} > t.csv").returncode == 2


def test_a_pause_on_standard_input_is_not_its_end():
    source, sink = os.pipe()
    os.set_blocking(source, False)
    os.write(sink, SCORES[:50].encode())
    command = [sys.executable, "-m", "certcp", "audit", "-", "--alpha", "0.1"]
    with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, text=True) as process:
        while not os.get_blocking(source) and process.poll() is None:
            time.sleep(0.01)
        os.write(sink, SCORES[50:].encode())
        os.close(sink)
        assert "99 cases" in process.communicate()[0]
    os.close(source)


def test_files_that_are_already_in_place_are_taken_back():
    def write():
        with all_or_none():
            for name in ("a.csv", "new.csv", "blocked"):
                write_bytes(name, b"new")
            Path("blocked/inside").mkdir(parents=True)

    before = files()
    with pytest.raises(InputError, match="cannot write 'blocked'"):
        write()
    assert files() == before


def test_a_crash_is_no_verdict(run, monkeypatch):
    def crash(*_):
        raise ZeroDivisionError("planted")

    certcp.write_certificate(certcp.certificates.rank(9, 0.1), "c.json")
    monkeypatch.setitem(checker.KINDS, "rank", crash)
    status, out, err = run("verify", "c.json")
    assert (status, out, "ZeroDivisionError: planted" in err) == (2, "", True)
    assert checker.main(["c.json"]) == 2


@pytest.mark.parametrize(
    ("threshold", "status"), [("a=97 --threshold b=97", 0), ("a=97 --threshold b=5", 4)]
)
def test_the_checker_alone_does_not_pass_a_failed_group(threshold, status):
    Path("g.csv").write_text("score,g\n" + "".join(f"{x},{'ab'[x % 2]}\n" for x in range(98)))
    shell(f"certcp audit g.csv --alpha 0.1 --group g --threshold {threshold} --certificate c.json")
    command = [sys.executable, "-I", "-S", checker.__file__, "c.json", "c.scores.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "DOES NOT PASS" in done.stdout.splitlines()[0]) == (
        status,
        status == 4,
    )
    assert bool(certcp.verify("c.json", "c.scores.csv")) == (status == 0)
