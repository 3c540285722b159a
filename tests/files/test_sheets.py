"""Files as people save them give the clean file's scores, or an error that names the cause."""

import io
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from certcp import InputError
from certcp.files.reading import Reading
from certcp.files.score_columns import Columns, read_scores
from certcp.files.sources import read_sheet

SCORES = [Fraction("1.5"), Fraction("-0.25"), Fraction("1234.5")]
CLEAN = "id,score\n1,1.5\n2,-0.25\n3,1234.5\n"


@pytest.fixture
def read(tmp_path):
    def scores_of(content, **reading):
        path = tmp_path / "data"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        scores = read_scores(read_sheet(path, ["score"], Reading(**reading)), Columns()).scores
        return [scores.exact(row) for row in range(len(scores))]

    return scores_of


FORMS = {
    "clean": CLEAN,
    "no final newline": CLEAN.strip(),
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "latin-1": CLEAN.replace("id", "numéro").encode("cp1252"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "aligned": "# id   score\n   1     1.5\n   2   -0.25\n   3  1234.5\n",
    "decimal commas": "id;Score\n1;1,5\n2;-0,25\n3;1.234,5\n",
    "quoted decimal commas": 'id,score\n1,"1,5"\n2,"-0,25"\n3,"1 234,5"\n',
    "grouped": 'id,SCORE \n1,1.5\n2,\u22120.25\n3,"1,234.5"\n',
    "exponents and percent": "score\n150%\n-2.5E-1\n1.2345e+3\n",
    "title": "Scores, March 2026\nmodel 3\n\n" + CLEAN,
    "padded title": "Scores,\n,\n" + CLEAN,
    "empty rows": "\nid,score\n\n1,1.5\n,\n2,-0.25\n  \n3,1234.5\n\n",
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "line break in a cell": 'note,score\n"a\nb",1.5\n"c,d",-0.25\ne,1234.5\n',
    "stray quotes": 'size,score\n5",1.5\n6",-0.25\n7,1234.5\n',
    "bare column": "1.5\n-0.25\n1234.5\n",
    "one column of decimal commas": "score\n1,5\n-0,25\n1234,5\n",
    "title over one column": "My residuals\n\nresidual\n1.5\n-0.25\n1234.5\n",
    "only numeric column": "name,residual\na,1.5\nb,-0.25\nc,1234.5\n",
    "no header": "a,1.5\nb,-0.25\nc,1234.5\n",
    "row names from R": '"id" "score"\n"1" 7 1.5\n"2" 8 -0.25\n"3" 9 1234.5\n',
    "one column grouped by points": "score\n1,5\n-0,25\n1.234,5\n",
    "one column grouped by commas": "score\n1.5\n-0.25\n1,234.5\n",
    "semicolons in text": "tags,score\na;b,1.5\nc;d,-0.25\ne;f,1234.5\n",
    "settings above": "alpha,0.1\nn,3\n\n" + CLEAN,
    "pandas series": ",0\n0,1.5\n1,-0.25\n2,1234.5\n",
    "savetxt comments": "# run 3\n# absolute residuals\n1.5\n-0.25\n1234.5\n",
    "markdown": "Scores\n\n| id | score |\n|:--|--:|\n| 1 | 1.5 |\n| 2 | -0.25 |\n| 3 | 1234.5 |\n",
    "markdown full of commas": (
        "| site, town | size |\n|---|---|\n| a, b | 1.5 |\n| c, d | -0.25 |\n| e, f | 1234.5 |\n"
    ),
    "code fence": f"```csv\n{CLEAN}```\n",
    "markdown in a cell": 'note,score\n"a|b\n---|---\nc|d",1.5\nb,-0.25\nc,1234.5\n',
    "blank in another script": "id,score\n1,1.5\n\u3000,\n2,-0.25\n3,1234.5\n",
    "json records": '[{"id": 1, "score": 1.5}, {"score": "-0.25"}, {"score": 12345e-1}]',
    "pandas index": ",residual\n0,1.5\n1,-0.25\n2,1234.5\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_file(read, form):
    assert read(FORMS[form]) == SCORES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,score\n1,1.5\n2,\n3,2\n", "line 3: 'score' is empty"),
        ('score\n1.5\n""\n2.5\n', "line 3: 'score' is empty"),
        ("score\nNA\n1.5\n2.5\n", "line 2: 'score' is 'NA'"),
        ("NaN\n1.5\n2.5\n", "line 1: '1' is 'NaN'"),
        ("error\noops\n1.5\n2.5\n3.5\n", "line 2: 'error' is 'oops'"),
        ('note,score\n"a\nb",1\n\nc,x\nd,2\n', "line 5: 'score' is 'x'"),
        ("id,score\n1,1,5\n2,2,5\n", "line 2 has more cells"),
        ("id,score\n" + "1,1.5\n" * 900 + "2,2,5\n", "line 902 has more cells"),
        ('id,score\n1,"1.5\n2,2.5\n', "quotation marks"),
        ("id;score\n1;1,5\n2;2.5\n3;3,5\n", "line 3: 'score' is '2.5'"),
        ('id,score\n1,"1,234"\n2,5\n', "--decimal"),
        ("id;score\n1;1.234\n2;987\n", "--decimal"),
        ("1,5\n2,5\n", "one number or two columns"),
        ("0\n1.5\n2.5\n", "--header-line"),
        ("name,score\na,1\nb,2\nTotal,3\n", "line 4.*looks like a summary"),
        ("a,b\n1.5,2\n", "--score.*'a', 'b'"),
        ("row_id,name\n1,a\n2,b\n", "--score"),
        ("score,score\n1.5,2\n", "2 columns named"),
        ("score,id\n9.5,1\n8.5,2\nscore,id,run\n" + "1.5,3,7\n" * 9, "line 4 has more cells"),
        ("name,score\na,9.5\n\nscore,name\n" + "1.5,b\n" * 9, "line 2 holds numbers above"),
        ("0\n1\n2\n3\n", "--header-line"),
        ("id;score\n1;2.100\n2;3.400\n", "--decimal"),
        ("id\tscore\n1\t2.100\n2\t908\n", "--decimal"),
        ("case,residual\n1,tensor(9.1)\n2,tensor(8.2)\n", "--score"),
        ("patient,residual\n1,NA\n2,NA\n", "--score"),
        ("score,id\n1.5,a\n2.5,b\n4,Total (2)\n1.5,Min\n", "line 4.*summary"),
        ("id score\n1 1.5\n# 2 9.5\n" + "3 2.5\n" * 9, "line 3"),
        ("score weight\n1.5 7\n 7\n" + "2.5 7\n" * 9, "line 3 lacks a cell"),
        ("<0.001\n1.5\n2.5\n", "line 1"),
        ('note\tscore\n"big\t1.5\nb\t2.5\ndisk 5"\t3.5\nd\t4.5\n', "line 2.*quot"),
        ("row_id\n1\n2\n", "--score"),
        ("", "empty"),
        ("name,r,\na,oops,x\nb,2.5,\nc,3.5,\nd,4.5,\n", "line 1 or line 2 could be"),
        ("True\nFalse\n", "line 1.*header or data"),
        ("Run of 2024\n\ng h score\n" + "a b 1.5\n" * 4, "line 1 holds.*--header-line 3"),
        ("name,0\na,1.5\nb,2.5\n", "line 1.*header or data"),
        ("1.5 kg\n2.5\n3.5\n", "line 1.*header or data"),
        ("id,x\n#1,oops\n#2,1.5\n#3,2.5\n", "line 2: 'x' is 'oops'"),
        ("name,score\na,1\nb,2\n,1.5\n", "line 4.*or no number, in the first column"),
        ("score\n" + "1,5\n" * 9 + "13,5\n", "line 11.*the sum of a column"),
        ('"id"\t"w"\t"score"\n"a"\t1\tx\t\n"b"\t2\ty\t\n', "line 2: 'score' is 'x'"),
        ("id|score\n-|-\n1|2.5\n2|3.5\n", "line 2: 'score' is '-'"),
        ("1.5 2.5 3.5\n", "in one row"),
        ('[{"score": 1.5}, {"id": 2}]', "row 2: 'score' is empty"),
        ('[[1.5], {"score": 2.5}]', "some rows are lists"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (b"PAR1 cut short", "damaged or cut short"),
        (b"PK\x03\x04 cut short", "workbook"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_no_row_is_dropped_and_nothing_is_guessed(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    assert read("1,5\n2,5\n", decimal=",") == [1.5, 2.5]
    assert read("id;score\n1;1.234\n2;987\n", decimal=",") == [1234, 987]
    assert read("rating,score\nGood,1.5\nAverage,2.5\n", header_line=1) == [1.5, 2.5]
    assert read("0\n1.5\n", header_line=0) == [0, 1.5]
    assert read("0\n1.5\n", header_line=1) == [1.5]


def test_what_is_passed_over_is_reported(tmp_path):
    (path := tmp_path / "data").write_text("Title\n\nscore\n\n1.5\n\n\n2.5\n\n")
    assert str(read_sheet(path, ["score"])).endswith("(header on line 3; 3 blank rows passed over)")


@pytest.mark.parametrize(
    ("word", "written", "named"),
    [
        *((word, "cp1252", None) for word in ("Genève", "ç", "Å")),
        *((word, "utf-8", None) for word in ("b≥a", "ü北ü")),
        ("Москва", "cp1251", "cp1251"),
        ("Genève", "utf-8-sig", "utf-8-sig"),
    ],
)
def test_code_pages(tmp_path, word, written, named):
    (path := tmp_path / "data").write_bytes(("g,score\n" + f"{word},1.5\n" * 50).encode(written))
    assert set(read_sheet(path, ["score"], Reading(encoding=named)).text("g")) == {word}


def test_digits_beyond_a_float_count(read):
    assert read("score\n9007199254740993\n0.10000000000000000001\n") == [
        2**53 + 1,
        Fraction(1, 10) + Fraction(1, 10**20),
    ]


def workbook(**sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                sheet.write_row(row + 1, 1, cells)
                if cells == ["#N/A"]:
                    sheet.write_formula(row + 1, 1, "=NA()", value="#N/A")
    return stream.getvalue()


def test_workbooks(read):
    rows = [["Calibration"], [], ["id", "score"], [1, 0.123456789012345], [2, "2,5"]]
    assert read(workbook(a=rows[:4], empty=[])) == [Fraction("0.123456789012345")]
    assert read(workbook(a=rows, b=[["score"], [7]]), sheet="b") == [7]
    with pytest.raises(InputError, match=r"--sheet.*'a', 'b'"):
        read(workbook(a=rows, b=rows))
    with pytest.raises(InputError, match="row 4: 'score' is '#N/A'"):
        read(workbook(a=[["score"], [1.5], ["#N/A"], [2.5]]))
    with pytest.raises(InputError, match="row 6: 'score' is empty"):
        read(workbook(a=[*rows[:4], [2]]))


def test_a_table_far_down_its_sheet_takes_no_room(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "far.xlsx") as book:
        book.add_worksheet().write(10**6, 999, 1.5)
    sheet = read_sheet(path)
    assert (sheet.line(0), sheet.numbers("1000").exact(0)) == (10**6 + 1, 1.5)


def test_a_sheet_of_notes_is_passed_over(read):
    assert read(workbook(notes=[["Read me"], ["Scores of model 3"]], a=[["score"], [7]])) == [7]
    assert read(workbook(a=[["score"], [1]], Second=[["score"], [7]]), sheet="second") == [7]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_stored_number_never_becomes_a_thousand(read, decimal):
    with pytest.raises(InputError, match="notation"):
        read(workbook(a=[["score"], [1.234], ["2,5"]]), decimal=decimal)


def test_the_totals_of_an_excel_table_are_no_score(read):
    frame = pl.DataFrame({"id": [1, 2], "score": [1.5, 2.5]})
    frame.write_excel(plain := io.BytesIO())
    frame.write_excel(totalled := io.BytesIO(), column_totals=True)
    assert read(plain.getvalue()) == [1.5, 2.5]
    with pytest.raises(InputError, match="row 4 looks like a summary"):
        read(totalled.getvalue())


@pytest.mark.parametrize(("other", "y"), [("0.5", Fraction("6.933")), ("0,5", 6933)])
def test_only_a_column_in_use_settles_the_decimal_mark(tmp_path, other, y):
    (path := tmp_path / "data").write_text(f"y;pred\n6.933;{other}\n")
    assert read_sheet(path, ["y", "pred"]).numbers("y").exact(0) == y
    with pytest.raises(InputError, match="--decimal"):
        read_sheet(path, ["y"]).numbers("y")


def test_binary_formats(read):
    def saved(write):
        stream = io.BytesIO()
        write(stream)
        return stream.getvalue()

    narrow = np.array([0.1, 2.5], np.float32)
    expected = [Fraction(1, 10), Fraction(5, 2)]
    assert read(saved(pl.DataFrame({"name": ["a", "b"], "x": narrow}).write_parquet)) == expected
    assert read(saved(lambda stream: np.save(stream, narrow))) == expected
    with pytest.raises(InputError, match="row 2"):
        read(saved(pl.DataFrame({"score": [1, None]}).write_parquet))
    with pytest.raises(InputError, match="holds Python objects"):
        read(saved(lambda stream: np.save(stream, np.array([{}]))))


def test_damaged_arrays(read):
    stream = io.BytesIO()
    np.save(stream, np.arange(3.0))
    whole = stream.getvalue()
    for old, new in ((b"(3,)", b"(3,("), (b"(3,), }      ", b"(3000000000,)"), (b"<f8", b"|V8")):
        with pytest.raises(InputError, match=r"damaged or cut short|holds \|V8"):
            read(whole.replace(old, new))


def test_a_header_that_starts_like_a_compressed_file(tmp_path):
    (path := tmp_path / "scores.csv").write_text("x^2,score\n4,0.5\n9,1.5\n")
    assert read_sheet(path, ["score"]).numbers("score").keys.tolist() == [0.5, 1.5]
