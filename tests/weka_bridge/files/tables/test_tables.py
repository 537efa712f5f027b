import subprocess
import sys
from datetime import datetime

import openpyxl
import pytest

from tests.reference.cells import rows_of
from weka_bridge import InputError, UsageError, read
from weka_bridge.files.tables import delimited

CLEAN = "size,town,class\n1.5,Zürich,yes\n,Oslo,no\n1200,,yes\n-3,Oslo,no\n"
ROWS = [[1.5, "Zürich", "yes"], [None, "Oslo", "no"], [1200, None, "yes"], [-3, "Oslo", "no"]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(params=["Arrow where it can", "csv module"])
def table(request, tmp_path, monkeypatch):
    if request.param == "csv module":
        monkeypatch.setattr(delimited, "_regular", lambda *_: None)

    def load(text, **options):
        (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(tmp_path / "t.csv", **options)

    return load


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS.replace("1200", "1.200"),
        SEMICOLONS.replace("1200", "1\u00a0200,00 €").replace("-", "\u2212"),
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", " , ").replace("Oslo", '"Oslo"'),
        CLEAN.replace("Oslo", "'Oslo'"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",,\n") + ",,,,\n\n",
        CLEAN.replace(",", " ").replace("\n ", "\n? ").replace("  ", "   ? "),
        CLEAN.replace("\n,", "\nNA,").replace(",,", ",N/A,"),
        CLEAN.replace("\n,", "\n#DIV/0!,").replace(",,", ",?,"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        "Shops, all of them\n\n" + CLEAN,
        '"Shops\nof 2020",,\n' + CLEAN,
        CLEAN.replace("class\n", "class\nm²,,\n"),
        CLEAN + "size,town,class\n",
        CLEAN + "Total,,\n",
    ],
)
def test_untidy_files_give_the_clean_result(table, text):
    data = table(text)
    assert [a.name for a in data.attributes] == ["size", "town", "class"]
    assert rows_of(data) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n1,Oslo\n", "line 7: 3 values expected, 2 found"),
        (CLEAN.replace("1.5", "1,5"), "line 2: 3 values expected, 4 found"),
        (CLEAN + '1,Oslo,"no\n2,Oslo,no\n', "line 6: a quote is never closed"),
        (CLEAN + "about 3,Oslo,no\n", "line 6: 'about 3' in 'size' is not a number"),
        ('x,c\n1.5,"a\nb"\n2.5,b\nx2,b\n', "line 5: 'x2' in 'x' is not a number"),
        ("x;c\n7;p\n1,234;q\n", "line 3: '1,234' in 'x' is ambiguous.*--decimal"),
        ("x;c\n1.234;p\n", "line 2: '1.234' in 'x' is ambiguous"),
        ("x;y;c\n1,5;2.5;p\n", "line 2: '1,5' in 'x' has a decimal comma, but other columns have"),
        ("x,c\n$5,p\n€6,q\n", "line 3: .* another unit"),
        ("d,c\n01/02/2024,p\n", "line 2: .* is ambiguous.*--date-format"),
        ("d,c\n2024-02-01,p\n2024-02-30,p\n", "line 3: '2024-02-30' in 'd' is not a date"),
        ("x,x,c\n1,2,p\n", "line 1: two columns are named 'x'"),
        ("\n\n", "empty"),
        (b"x,c\n\0,p\n", "not text"),
        ("@relation r\n@attribute x real\n@data\n1\n", "ARFF file"),
    ],
)
def test_doubts_are_named(table, text, message):
    with pytest.raises(InputError, match=message):
        table(text)


def test_options_settle_doubts(table):
    assert rows_of(table("x;c\n1,234;p\n", decimal="comma")) == [[1.234, "p"]]
    assert rows_of(table("x;c\n1,234;p\n", decimal="point")) == [[1234, "p"]]
    assert rows_of(table("d,c\n02/01/1970,p\n", date_format="dd/MM/yyyy")) == [[86400000, "p"]]
    assert len(table("2019,2020\n1,2\n", header=True)) == 1
    assert table(CLEAN + "about 3,Oslo,no\n", ignore="size").features == [1]


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        ("007 010 7", "nominal", ["007", "010", "7"]),
        ("12345678901234567 1 2", "nominal", ["12345678901234567", "1", "2"]),
        ("2 3 5more", "nominal", ["2", "3", "5more"]),
        ("None low None", "nominal", ["None", "low", "None"]),
        ("None 1 2", "nominal", ["None", "1", "2"]),
        ("None 1.5 2", "numeric", [None, 1.5, 2]),
        ("true FALSE TRUE", "nominal", ["true", "FALSE", "true"]),
        ("12% 7.5% -", "numeric", [12, 7.5, None]),
        ("13/01/1970 02/01/1970 ?", "date", [12 * 86400000, 86400000, None]),
        ("1970-01-01T01:00:00+01:00 1970-01-01T00:00:01.5Z ?", "date", [0, 1500, None]),
    ],
)
def test_kinds(table, cells, kind, expected):
    data = table("x,c\n" + "".join(f"{cell},p\n" for cell in cells.split()))
    assert (data.attributes[0].kind, [row[0] for row in rows_of(data)]) == (kind, expected)


def test_the_class_and_the_nominal_columns_are_said_and_can_be_chosen(table):
    text = "grade,zip,y\n10,1010,2.5\n9.0,1020,1\n9,1010,3\n"
    data = table(text, class_column="grade", nominal=["zip"])
    assert [a.labels for a in data.attributes] == [("9", "10"), ("1010", "1020"), ()]
    assert "the class is 'grade'; nominal: 'grade', 'zip'." in data.notes[0]
    assert table(text).class_attribute.kind == "numeric"
    assert table(text, class_column=1, numeric=1).class_attribute.kind == "numeric"
    with pytest.raises(UsageError, match="Did you mean 'zip'"):
        table(text, nominal="zipp")


@pytest.mark.parametrize(
    ("text", "first_name"),
    [
        ("5.1,3.5,a\n4.9,3,a\n7,3.2,b\n6,3,b\n", "column1"),
        ("u,?,p\nu,v,p\nu,v,q\nw,v,p\n", "column1"),
        ("1,2\n3,4\n", "column1"),
        ("0,1,2\n5.1,3.5,1\n4.9,3,0\n", "0"),
        ("0,1,class\n5.1,3.5,a\n4.9,3,b\n", "0"),
        ("2019,2020,class\n1,2,a\n3,4,a\n", "2019"),
        ("country,2019,2020\nPeru,1,2\nChad,3,4\n", "country"),
        ("a,b,c,y\n" + "u,u,u,y\nv,v,v,n\n" * 2, "a"),
        ("5.1,3.5,1.4,rare\n4.9,3,1,a\n7,3.2,2,a\n6,3,1,a\n", "column1"),
    ],
)
def test_a_first_row_of_data_is_not_taken_for_names(table, text, first_name):
    data = table(text)
    assert data.attributes[0].name == first_name
    assert len(data) == text.count("\n") - (first_name != "column1")


def test_row_names_and_ids_are_not_learnt_from(table):
    text = ",id,x,c\n" + "".join(f"{i},id{i},{i % 3},{'pq'[i // 20]}\n" for i in range(40))
    assert table(text).features == [2]
    assert table(text, nominal="id").features == [1, 2]


def test_a_plain_file_needs_neither_pandas_nor_a_search_for_its_dialect(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN.replace("ü", "u"))
    code = "import sys, weka_bridge; weka_bridge.read('t.csv'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path)
    assert not {"pandas", "clevercsv"} & set(loaded.split())


def save_book(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_workbook(tmp_path):
    rows = [["Shops"], [], [None, "x", "day", "c"], [None, 0.1, datetime(1970, 1, 2), True]]
    rows.append([None, "2", None, False])
    path = save_book(tmp_path / "b.xlsx", Cover=[["Read me"]], Data=rows, Old=[["a", "c"], [1, 2]])
    data = read(path)
    assert rows_of(data) == [[0.1, 86400000, "TRUE"], [2, None, "FALSE"]]
    assert "Read the sheet 'Data'" in data.notes[0]
    assert rows_of(read(path, sheet="Old")) == [[1, "2"]]


def test_unusable_workbooks(tmp_path, monkeypatch):
    path = save_book(tmp_path / "b.xlsx", Data=[["x", "c"], ["=1+1", "p"]])
    with pytest.raises(InputError, match="formulas without results"):
        read(path)
    path.write_text("x,c\n")
    with pytest.raises(InputError, match="not a readable workbook"):
        read(path)
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(UsageError, match=r"install .\.\[xlsx\]"):
        read(path)
