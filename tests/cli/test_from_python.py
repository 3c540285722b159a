"""The commands' questions from Python, and in a forked pool."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import certcp

ROWS = {
    "y": [1.5, 2.25, 9.0, 4.0, 3.5, 1.0],
    "pred": [1.0, 2.0, 3.0, 3.0, 1.5, 4.0],
    "g": list("aaabbb"),
}
COLUMNS = {"y": "y", "pred": "pred"}


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame])
def test_a_frame_is_audited_by_its_residuals(make):
    found = certcp.audit_file(make(ROWS), alpha=1 / 3, threshold=2.5, **COLUMNS)
    assert (found.verdict, found.accepted, found.required_rank) == ("invalid", 4, 5)
    assert "the data frame" in str(found)
    one = certcp.audit_file(make(ROWS), alpha=1 / 4, where={"g": "b"}, threshold=3, **COLUMNS)
    assert (one.verdict, one.n) == ("valid", 3)
    assert certcp.verify(*certcp.certify_audit(one))["accepted"] == "3"


def test_a_path_gives_what_the_command_prints(run, tmp_path, capfd):
    pd.DataFrame(ROWS).to_csv(path := tmp_path / "a.csv", index=False)
    found = certcp.audit_file(path, alpha=0.5, group=["g"], threshold={"a": 0.5, "b": 1}, **COLUMNS)
    assert not capfd.readouterr().out
    flags = "--alpha 0.5 --y y --pred pred --group g --threshold a=0.5 --threshold b=1 --json"
    assert found.to_dict() == json.loads(run("audit", path, *flags.split()).out)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"y": [1, 2, np.nan, 4, 5, 6]}, {}, "row 3"),
        ({"g": ["a", None, *"abbb"]}, {"group": "g"}, "row 2"),
        ({}, {"strict": "no"}, "true or false"),
        ({}, {"treshold": 1}, "is no option here"),
        ({}, {"command": "rank"}, "judges no file"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises(certcp.InputError, match=message):
        certcp.audit_file(pd.DataFrame(ROWS | change), alpha=0.5, **COLUMNS, **options)


FORKING = """
import certcp, multiprocessing
def work(name):
    certcp.write_table(certcp.rank_table(range(1, 3000), 0.1), name)
    return str(certcp.verify_table(name).verdict), certcp.verify_table(name, minimal=True).cells
print(work("a.csv"))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(work, ["b.csv"]).get(200))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_tables_in_a_forked_pool(tmp_path):
    out = subprocess.check_output([sys.executable, "-c", FORKING], cwd=tmp_path, text=True)
    assert [line[-6:] for line in out.splitlines()] == [" 2999)"] * 2
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


FORKED_AUDITS = """
import certcp, multiprocessing, polars
ASKED = [
    dict(y="y", pred="p", coverage="90%"),
    dict(command="risk", metric="npv", score="p", target="60%", confidence="90%"),
    dict(command="risk", metric="loss", losses="p", target=0.9, literal=0.9, held_out=True),
]
def work():
    results = [certcp.audit_file("a.csv", **options) for options in ASKED]
    return [(x.details(), certcp.verify(*x.certificate()).passed, x.certificate()) for x in results]
def of_a_frame():
    try:
        certcp.audit_file({"score": column}, alpha=0.1)
    except certcp.CertcpError as error:
        return str(error)
expected, column = work(), polars.Series([1, 2])
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(work).get(200) == expected
    assert "spawn" in pool.apply_async(of_a_frame).get(200)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_certificates_of_files_in_a_forked_pool(tmp_path):
    y, p = np.random.RandomState(0).uniform(size=(2, 300))
    pd.DataFrame({"y": y, "p": p, "label": 1 * (y < p)}).to_csv(tmp_path / "a.csv", index=False)
    subprocess.run([sys.executable, "-c", FORKED_AUDITS], cwd=tmp_path, check=True)


def test_a_certificate_on_a_pipe():
    certificate = certcp.certificates.rank(19, 0.1)
    for rank, status in (("18", 0), ("17", 1)):
        certificate["claim"]["rank"] = rank
        command = [sys.executable, "-m", "certcp", "verify", "-"]
        done = subprocess.run(command, input=json.dumps(certificate).encode(), capture_output=True)
        assert done.returncode == status


def test_a_named_index_is_a_column():
    frame = pd.DataFrame(ROWS).set_index("g")
    limits = abs(frame.y - frame.pred).groupby("g").max()
    found = certcp.audit_file(frame, alpha=0.25, group="g", threshold=limits, **COLUMNS)
    assert (found.verdict, found.required_rank) == ("valid", {"a": 3, "b": 3})
    assert certcp.audit_file(frame, alpha=0.25, where={"g": np.array(["b"])}, **COLUMNS).n == 3
    with pytest.raises(certcp.InputError, match="names no group"):
        certcp.audit_file(frame, alpha=0.25, group="g", threshold={}, **COLUMNS)
    frame.index = pd.Index(["train"] * 3 + ["cal"] * 3, name="split")
    assert "training rows" in certcp.audit_file(frame, alpha=0.25, **COLUMNS).doubts[0].evidence
