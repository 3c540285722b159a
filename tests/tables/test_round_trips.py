"""Every layout that `certcp table` writes, in every format, is read back by `certcp verify`."""

import json
import re
import shutil
import subprocess
from itertools import cycle, product
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

pytestmark = pytest.mark.usefixtures("folder")

LEVELS = "--coverage 90%,2/3 --confidence 95%,99.5%"
TABLES = {
    f"--n 25:50:5 {LEVELS} --with-coverage --with-failure --with-confidence": 24,
    "--n 0:40:8 --alpha 0.1,0.25": 12,
    f"--n 25:50:5 {LEVELS} --limit lower": 24,
    f"--n 30:130:20 {LEVELS} --sides 2": 24,
    f"--n 25:50:5 {LEVELS} --answer order": 24,
    "--n 25:50:5 --reliability 0.9 --delta 1e-9,0.05 --answer failures": 12,
    f"--order 1:3 {LEVELS} --with-confidence": 12,
    f"--order 1:3 {LEVELS} --sides 2": 12,
    "--failures 0:2 --reliability 90%,99% --confidence 90%": 6,
    "--n 1,10,59 --failures 0:1 --confidence 90%,95% --digits 4": 12,
    "--n 1,10,590 --order 1,2 --coverage 90%,99% --sides 2": 12,
    "--alpha 0.1,0.2 --confidence 90% --good 0.01,0.05 --beta 0.05": 4,
    "--alpha 0.1 --delta 0.1,0.2 --within 0.1,0.05": 8,
}
ACROSS = {
    f"--failures 0:3 {LEVELS} --across confidence,coverage": 16,
    f"--failures 0:3 {LEVELS} --across failures": 16,
    f"--order 1,2 {LEVELS} --sides 2 --across order,confidence": 8,
    "--n 10:12 --order 1 --coverage 90%,95% --across coverage": 6,
    "--n 100:900:400 --alpha 0.2,0.1,0.05,0.01,1/3 --delta 0.1,0.05,0.01,0.001 --pivot": 60,
    "--coverage 90% --delta 0.1 --below 0.1,0.05 --above 0.1 --across above,below": 4,
}
LAYOUTS = TABLES | {f"{x} --pivot": cells for x, cells in TABLES.items()} | ACROSS


# Markdown is read as CSV is, and JSON and Parquet alike, so a layout takes one of each pair.
FORMATS = cycle(product(["csv", "md"], ["json", "parquet"], ["tex"], ["xlsx"]))


@pytest.mark.parametrize(("layout", "suffix"), [(x, y) for x in LAYOUTS for y in next(FORMATS)])
def test_a_round_trip(run, layout, suffix):
    name = f"t.{suffix}"
    assert run("table", *layout.split(), "-o", name, "--certificate", "c.json").status == 0
    result = run("verify", name, "--minimal", "--json")
    assert (result.status, result.err) == (0, "")
    record = json.loads(result.out)
    assert (record["verdict"], record["cells"], record["unchecked"]) == (
        "valid",
        LAYOUTS[layout],
        [],
    )
    assert run("verify", "c.json", name)[::2] == (0, "")


@pytest.mark.parametrize(
    ("layout", "suffix"), [*zip([*LAYOUTS][len(TABLES) :], cycle(["csv", "tex"]))]
)
def test_a_changed_cell_never_passes(run, layout, suffix):
    path = Path(f"t.{suffix}")
    run("table", *layout.split(), "-o", path, "--certificate", "c.json")
    text = path.read_text()
    *_, last = re.finditer(r"\d+(?=(\\%)?( \\\\\*?)?\n)", text)
    for step in (-1, 2):
        changed = str(abs(int(last[0]) + step)).zfill(len(last[0]))
        path.write_text(text[: last.start()] + changed + text[last.end() :])
        assert run("verify", path, "--minimal").status != 0
        assert "--with" in layout or run("verify", "c.json", path).status in (1, 2)


@pytest.mark.parametrize(
    ("claimed", "published"),
    [
        ("--order 1:3 --alpha 0.1 --delta 0.05", "--order 1:3 --coverage 90% --confidence 90%"),
        ("--order 1:3 --alpha 0.1", "--order 1:3 --alpha 0.1 --confidence 90%"),
        ("--order 1:3 --alpha 0.1 --delta 0.1", "--order 1:3 --alpha 0.1 --delta 0.1 --sides 2"),
        ("--n 9:19 --alpha 0.1", "--failures 0 --alpha 0.1"),
        ("--n 9:19 --confidence 90%", "--n 9:20 --confidence 90%"),
        ("--n 9:19 --confidence 90%", "--n 9:19 --coverage 90%"),
        ("--alpha 0.1 --delta 0.1 --within 0.1", "--alpha 0.1 --delta 0.1 --below 0.1"),
    ],
)
def test_a_certificate_of_another_table_establishes_nothing(run, claimed, published):
    run("table", *claimed.split(), "-o", "a.csv", "--certificate", "c.json")
    run("table", *published.split(), "-o", "t.csv")
    assert run("verify", "c.json", "t.csv")[:2] == (2, "")


def test_a_workbook_holds_numbers_where_they_are_exact_and_text_as_text(run):
    grid = "--n 29,12345678901234567 --coverage 99.9%,2/3"
    run("table", *grid.split(), "-o", "t.xlsx", "--caption", "=1+1")
    rows = (
        CalamineWorkbook.from_path("t.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[:3] for row in rows] == [
        ["=1+1", "", ""],
        ["", "", ""],
        ["n", "coverage", "rank"],
        [29, 0.999, "none"],
        ["12345678901234567", 0.999, str(-(-12345678901234568 * 999 // 1000))],
        [29, "2/3", 20],
        ["12345678901234567", "2/3", str(-(-12345678901234568 * 2 // 3))],
    ]


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX"
)
def test_latex_compiles_fits_the_page_and_keeps_every_row(run):
    hostile = r"100% of a_b & \input{none} #1 ~ ^ $ < > | {"
    long = ["--order", "1:60", "--coverage", "99%", "--delta", "0.05", "--caption", hostile]
    wide = "--n 1000:1030 --coverage 50%,80%,90%,99.9% --confidence 90%,99.99% --sides 2 --pivot"
    parts = [long, wide.split(), *map(str.split, LAYOUTS)]
    body = "".join(
        run("table", *x, "--format", "latex", "--label", f"tab:{i}").out + r"\clearpage" + "\n"
        for i, x in enumerate(parts)
    )
    start = r"\documentclass{article}\usepackage{longtable}\begin{document}"
    Path("d.tex").write_text(rf"{start}{body}Tables \ref{{tab:1}}, \ref{{tab:2}}.\end{{document}}")
    for _ in range(2):
        log = subprocess.check_output(["pdflatex", "-halt-on-error", "d.tex"], text=True)
    assert re.findall(r"Overfull \\hbox.*|Float too large.*", log) == []
    text = subprocess.check_output(["pdftotext", "-layout", "d.pdf", "-"], text=True)
    sizes = re.findall(r"99% +0\.05 +(\d+) +\d+\n", text)
    assert sizes == [str(order) for order in range(1, 61)]
    assert "Tables 2, 3." in text
    assert "100% of a" in text
