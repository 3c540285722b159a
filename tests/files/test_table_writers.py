"""Writing tables, whole or not at all."""

import csv
import json
import os
from fractions import Fraction

import numpy as np
import polars as pl
import pytest

from certcp import InputError, rank_table, size_table, write_table
from tests import oracles

TABLE = rank_table([5, 40], ["0.1", "1/3"], 0.05)
ROWS = [
    {
        "n": n,
        "alpha": alpha,
        "delta": "0.05",
        "rank": oracles.rank(n, Fraction(alpha), Fraction(1, 20)),
    }
    for alpha in ("0.1", "1/3")
    for n in (5, 40)
]


def written(path, table=TABLE, **options):
    write_table(table, path, **options)
    return path.read_text()


def test_csv_json_and_parquet(tmp_path):
    as_text = [{name: str(value) for name, value in row.items()} for row in ROWS]
    assert list(csv.DictReader(written(tmp_path / "t.CSV").splitlines())) == as_text
    document = json.loads(written(tmp_path / "t.json"))
    assert (document["rows"], document["assumption"]) == (ROWS, "i.i.d.")
    write_table(TABLE, tmp_path / "t.parquet")
    assert pl.read_parquet(tmp_path / "t.parquet")["rank"].to_list() == [x["rank"] for x in ROWS]


def test_printed_tables(tmp_path):
    ranks = ROWS[1]["rank"], ROWS[3]["rank"]
    markdown = written(tmp_path / "t.md", pivot=True).replace(" ", "").splitlines()
    assert markdown[-2:] == ["|5|none|none|", "|40|{}|{}|".format(*ranks)]
    latex = written(tmp_path / "t.tex", pivot=True)
    assert "40 & {} & {} \\\\".format(*ranks) in latex
    assert r"\multicolumn{1}{c}{$\alpha$ = 1/3}" in latex
    long = written(tmp_path / "t.tex", rank_table(range(99), 0.1, failure=True))
    assert r"\begin{longtable}" in long
    assert r"\shortstack" in long  # A long heading is broken over two lines.
    assert "|0.1|0.05|1|29|" in written(tmp_path / "s.md", size_table(0.1, 0.05)).replace(" ", "")


@pytest.mark.parametrize(("suffix", "pivot"), [("csv", False), ("json", False), ("parquet", True)])
def test_a_table_of_several_pieces(tmp_path, suffix, pivot):
    path, n, shares = tmp_path / f"t.{suffix}", np.arange(600_000), []
    write_table(rank_table(n, 0.1), path, pivot=pivot, progress=shares.append)
    frame = getattr(pl, f"read_{suffix}")(path)
    frame = frame["rows"].explode().struct.unnest() if suffix == "json" else frame
    assert (frame[:, -1].to_numpy() == -(-(n + 1) * 9 // 10)).all()
    assert shares[0] < shares[-1] == 1


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_interrupted_write_leaves_the_old_file(tmp_path, suffix):
    def interrupt(share):
        raise KeyboardInterrupt

    path = tmp_path / f"t.{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(TABLE, path, progress=interrupt)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_link_and_a_mode_survive(tmp_path):
    target, link = tmp_path / "target.csv", tmp_path / "link.csv"
    target.touch(0o600)
    link.symlink_to(target)
    assert written(link) == target.read_text() != ""
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o600)


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_full_disk(format):
    with pytest.raises(InputError, match="No space"):
        write_table(rank_table(range(10**5), 0.1), "/dev/full", format=format)


def test_refusals(tmp_path):
    with pytest.raises(InputError, match="format"):
        write_table(TABLE, tmp_path / "t.docx")
    with pytest.raises(InputError, match="cannot write"):
        write_table(TABLE, tmp_path / "absent" / "t.csv")
    with pytest.raises(InputError, match="repeats"):
        write_table(rank_table(5, [0.1, "10%"]), tmp_path / "t.csv", pivot=True)
    assert not list(tmp_path.iterdir())
