"""No row is lost and no value changed; a doubt names the option that settles it."""

import shlex
import zipfile

import openpyxl
import pandas as pd
import pytest

from tests.reference.cells import rows_of
from weka_bridge import InputError, UsageError, read, write


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, name="t.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(name, **options)

    return load


BODY = "2.5,7,p\n3.5,8,q\n4.5,7,p\n5.5,9,q\n"


@pytest.mark.parametrize(
    ("text", "first_rows", "count"),
    [
        ("x,n,c\n,,\n" + BODY + ",,\n,,\n\n", [[None] * 3, [2.5, 7, "p"]], 5),
        ("1.5,,\n" + BODY, [[1.5, None, None]], 5),
        (",,p\n" + BODY, [[None, None, "p"]], 5),
        ("?,?,q\n" + BODY, [[None, None, "q"]], 5),
        (",,\n" + BODY, [[None] * 3], 5),
        ("Year,2021\nx,n,c\n" + BODY, [[2.5, 7, "p"]], 4),
        ("2021,,\nx,n,c\n" + BODY, [[2.5, 7, "p"]], 4),
        ("|a remark\n" + BODY, [[2.5, 7, "p"]], 4),
        ("x,n,c\n-,,\n" + BODY, [[None] * 3], 5),
        ("x,n,c\n.b,.,p\n" + BODY, [[None, None, "p"]], 5),
        ("x,n,c\n" + BODY + ",,average\n", [[2.5, 7, "p"]], 5),
        ("x,n,c\n" + BODY + "9.5,,total\n", [[2.5, 7, "p"]], 5),
        ("x,n,c\n" + BODY + "16,31,total\n", [[2.5, 7, "p"]], 4),
        ("0,1\n5.5,3\n0,1\n", [[5.5, "3"], [0, "1"]], 2),
        (" 2.5   7 p\n13.5   ? q\n", [[2.5, 7, "p"], [13.5, None, "q"]], 2),
        ('"x"\t"c"\n"r7"\t2.5\t"p"\n"r3"\tNA\t"q"\n', [["r7", 2.5, "p"], ["r3", None, "q"]], 2),
        ("when\n1970-01-01 00:01\n1970-01-01 00:02\n", [[60_000], [120_000]], 2),
        ("ward\nEast 1\nWest 2\n", [["East 1"], ["West 2"]], 2),
        ("1970-01-02,Ann,cat\n1970-01-03,Bo,dog\n", [[86_400_000, "Ann", "cat"]], 2),
        ("x,n,c\nmmol/l,visits,\n" + BODY, [[2.5, 7, "p"]], 4),
        ("n,c\n1,good\n3,poor\n2,average\n", [[1, "good"]], 3),
        ("id,c\n007,p\n.,q\n010,q\n", [["007", "p"]], 3),
        ("id,c\n-12345678901234567,p\n5,q\n", [["-12345678901234567", "p"]], 2),
        ("a,b\n'x y',C:\\temp\n'z',C:\\temp\n", [["x y", "C:\\temp"]], 2),
        ("town\nLe Havre\nSan Remo\n", [["Le Havre"], ["San Remo"]], 2),
        ('ticks,size,c\n"2,4",1.625,p\n3,1.810,q\n', [["2,4", 1.625, "p"], ["3", 1.81, "q"]], 2),
        ('ticks,c\n"1,2,4",p\n"1,3",q\n2,q\n', [["1,2,4", "p"], ["1,3", "q"]], 3),
        ('x,c\n"7,25",p\n"3,1",q\n', [[7.25, "p"], [3.1, "q"]], 2),
    ],
)
def test_rows_and_values_are_kept(table, text, first_rows, count):
    rows = rows_of(table(text))
    assert (rows[: len(first_rows)], len(rows)) == (first_rows, count)


@pytest.mark.parametrize(
    ("text", "option", "first_row"),
    [
        (
            'x,n,c\nSize?,"A\nB",Kind?\n{1},{2},{3}\n' + BODY,
            "--skip-rows 2-4",
            "2.5,7,p",
        ),
        ("x,n,c\n" + BODY + "Source: a survey\n", "--skip-rows 6-6", "2.5,7,p"),
        ("x,n,c\nDK,7,p\nREF,7,p\n" + BODY, "--gap DK --gap REF", ",7,p"),
        ("x,n,c\nUNK,,\n" + BODY, "--gap UNK", "?,?,?"),
        ("x,n,c\n<0.2,7,p\n" + BODY, "--numeric x", "0.2,7,p"),
        ("x,n,c\n" + "<0.2,7,p\n" * 20 + BODY, "--numeric x", "0.2,7,p"),
        ("x;c\nnot done;p\n1,5;p\n2,25;q\n3,5;q\n", '--gap "not done"', ",p"),
        ('ticks,c\n"2,4",p\n3,q\n', "--nominal ticks", '"2,4",p'),
        ('x,c\n"2,4",p\n3,q\n', "--decimal comma", "2.4,p"),
        ('x,y,c\n"7,25",1.625,p\n3,1.810,q\n', "--nominal x", '"7,25",1.625,p'),
        ("x,n,c\nabsent,absent,\n" + BODY, "--gap absent", "?,?,?"),
        ("x,n,c\n-,-,-\n" + BODY, "--skip-rows 2-2", "2.5,7,p"),
        ("x,n,c\n-,-,\n" + BODY, "--gap -", "?,?,?"),
        ("x\n1,75\n1,8\n", '--separator ";"', "1.75"),
        ("Ann\n" + BODY, "--skip-rows 1", "2.5,7,p"),
        ("Ann,Oslo,cat\nBo,Rome,dog\nCy,Bern,eel\n", "--no-header", "Ann,Oslo,cat"),
        ("P01,red,cat\nP02,blue,dog\nP03,blue,dog\n", "--no-header", "P01,red,cat"),
        ("h;ticks;c\n1.625;2,4;p\n1.810;3;q\n", "--decimal comma", "1625,2.4,p"),
        ('ranks,c\n"3,1",p\n"1,2",q\n', "--nominal ranks", '"3,1",p'),
        ("a,y\nu,y\nu,n\nv,y\nv,n\n", "--header", "u,y"),
        ("\t\nu\tv\nw\tx\nw\tx\n", "--no-header", "?,?"),
        ("0,1\n1,0\n0,0\n1,1\n", "--no-header", "0,1"),
        ("d,c\n03/04/2021,p\n", '--date-format "dd/MM/yy"', "2021-04-03,p"),
    ],
)
def test_a_doubt_names_an_option_that_works(table, cli, tmp_path, text, option, first_row):
    with pytest.raises(InputError) as doubt:
        table(text)
    assert option in str(doubt.value)
    assert cli("convert", "t.csv", "out.csv", *shlex.split(option)).status == 0
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == first_row


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("r,x\nNA,1\nOC,2\nAF,3\n", {}, ["NA", "OC", "AF"]),
        ("r,x\nNA,1\nOC,NA\nAF,3\n", {}, [None, "OC", "AF"]),
        ("r,x\nNA,1\nnorth,2\nsouth,3\n", {}, [None, "north", "south"]),
        ("r,x\nNA,1\nnorth,NA\n", {"not_gap": "r=NA"}, ["NA", "north"]),
        ("r,x\nNA,1\nOC,2\nAF,3\n", {"gap": "NA"}, [None, "OC", "AF"]),
        ('"r","x"\n"NA",1\nNA,2\n"north",NA\n', {}, ["NA", None, "north"]),
        ('"r","x"\nNA,1\n"OC",2\n"AF",3\n', {}, [None, "OC", "AF"]),
        ('"r","x"\n"NA",1\n"north","NA"\n', {}, [None, "north"]),
        ('"r","x"\n"NA","1"\n"north","2"\n', {}, [None, "north"]),
    ],
)
def test_na_is_a_label_only_on_evidence(table, text, options, expected):
    data = table(text, **options)
    assert [row[0] for row in rows_of(data)] == expected
    is_said = any("--not-gap NA" in note for note in data.notes)
    assert is_said or None not in expected or '"NA"' in text
    write(data, "again.csv")
    assert rows_of(read("again.csv")) == rows_of(data)


def test_labels_may_start_with_words_and_go_on_with_numbers(table):
    text = "n,c\nfew,p\nmany,p\n1,p\n2,q\n3,q\n"
    with pytest.raises(InputError, match="--nominal"):
        table(text)
    assert rows_of(table(text, nominal="n"))[0] == ["few", "p"]


def test_names_that_a_small_table_of_words_cannot_prove_are_said(table):
    rows = "blue,big,no\ngreen,big,no\nblue,big,no\n"
    assert "If it is data, add --no-header" in table("red,small,yes\n" + rows).notes[0]
    assert len(table("colour,size,c\n" + rows * 10).notes) == 1


def test_labels_that_look_alike_are_one(table):
    data = table("town,c\nSão Luís,ok\nSa\u0303o Luís,OK\nSão\u00a0Luís,ok\n")
    assert [a.labels for a in data.attributes] == [("São Luís",), ("ok", "OK")]
    assert "'ok', 'OK' are different labels" in data.notes[-1]


def test_late_rows_are_read_like_early_ones(table):
    """Columns that start as plain numbers take a quicker way, which must not hide anything."""
    start = "zip,card,x,r,c\n" + "1010,12,2.5,OC,p\n2020,13,3.5,AF,q\n" * 150
    last = rows_of(table(start + "0707,12,2.5,NA,p\n"))[-1]
    assert last == ["0707", 12, 2.5, "NA", "p"]
    assert rows_of(table(start + "1,12345678901234567,2.5,OC,p\n"))[-1][1] == "12345678901234567"
    assert rows_of(table(start + "1,12,NA,NA,p\n"))[-1] == [1, 12, None, None, "p"]
    assert rows_of(table(start + "1,12,2.5,'two words',p\n"))[-1][3] == "two words"
    assert rows_of(table("n;c\n" + "7;p\n" * 300 + "0x1A;p\n"))[-1][0] == "0x1A"
    assert rows_of(table(start + "1,-12345678901234567,2.5,OC,p\n"))[-1][1] == "-12345678901234567"
    with pytest.raises(InputError, match=r"line 302: '1\.234' in 'n' is ambiguous"):
        table("n;c\n" + "7;p\n" * 300 + "1.234;p\n")


def test_separators_and_encodings_can_be_named(table):
    assert rows_of(table("x:c\n1.5:p\n", separator=":")) == [[1.5, "p"]]
    assert rows_of(table("a b\nu p\n", separator="space")) == [["u", "p"]]
    polish = "town,c\nŁódź,p\nťuk,p\n".encode("cp1250")
    with pytest.raises(InputError, match="--encoding"):
        table(polish)  # whatever a detector that happens to be installed would say
    assert rows_of(table(polish, encoding="cp1250"))[0] == ["Łódź", "p"]
    assert rows_of(table("x,c\n1,p\n".encode("utf-16-le"), encoding="utf-16-le")) == [[1, "p"]]
    for name, wrong, message in [
        ("separator", "::", "A separator is one character"),
        ("skip_rows", "x", "Cannot skip the rows"),
        ("encoding", "x", "no encoding 'x'"),
        ("gapp", 1, "no option 'gapp'"),
    ]:
        with pytest.raises(UsageError, match=message):
            table("x,c\n1,p\n", **{name: wrong})


def sheet_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active


def test_merged_cells_share_their_value(tmp_path):
    book, sheet = sheet_of(["Wards"], ["ward", "x", "y"], ["a", 1.5], [None, 2.5, 7.5], ["b", 3, 8])
    for cells in ("A1:C1", "A3:A4", "B3:C3"):
        sheet.merge_cells(cells)
    book.save(tmp_path / "b.xlsx")
    assert rows_of(read(tmp_path / "b.xlsx")) == [["a", 1.5, 1.5], ["a", 2.5, 7.5], ["b", 3, 8]]


def test_a_workbook_need_not_say_how_it_is_computed(tmp_path):
    book, _ = sheet_of(["x", "c"], [1.5, "p"])
    book.calculation = None
    book.save(tmp_path / "b.xlsx")
    assert rows_of(read(tmp_path / "b.xlsx")) == [[1.5, "p"]]


def test_a_workbooks_numbers_are_never_taken_for_thousands(tmp_path):
    sheet_of(["x", "y", "c"], [1.625, "7,25", "p"])[0].save(tmp_path / "b.xlsx")
    with pytest.raises(InputError, match="--decimal comma"):
        read(tmp_path / "b.xlsx")
    assert rows_of(read(tmp_path / "b.xlsx", decimal="comma")) == [[1.625, 7.25, "p"]]


@pytest.mark.parametrize(("results", "is_read"), [((b"0", b"0"), False), ((b"0", b"4"), True)])
def test_formulas_whose_results_are_all_stand_ins(tmp_path, results, is_read):
    sheet_of(["x", "c"], ["=1-1", "p"], ["=2+2", "q"])[0].save(tmp_path / "draft.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "draft.xlsx") as draft,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as book,
    ):
        for name in draft.namelist():
            xml = draft.read(name).replace(b"<v></v>", b"<v />").replace(b"<v/>", b"<v />")
            for result in results:
                xml = xml.replace(b"<v />", b"<v>%b</v>" % result, 1)
            book.writestr(name, xml)
    if is_read:
        assert rows_of(read(tmp_path / "b.xlsx")) == [[0, "p"], [4, "q"]]
    else:
        with pytest.raises(InputError, match="formulas without results"):
            read(tmp_path / "b.xlsx")


def test_parquet_keeps_kinds_and_long_identifiers(tmp_path):
    write(read("labor"), tmp_path / "labor.parquet")
    assert read(tmp_path / "labor.parquet").attributes == read("labor").attributes
    ids = pd.array([2**60 + 1, None], dtype="Int64")
    pd.DataFrame({"id": ids, "c": ["NA", "q"]}, index=[5, 3]).to_parquet(tmp_path / "t.parquet")
    assert rows_of(read(tmp_path / "t.parquet")) == [[str(2**60 + 1), "NA"], [None, "q"]]
    (tmp_path / "t.parquet").write_text("x,c\n")
    with pytest.raises(InputError, match="not a readable Parquet file"):
        read(tmp_path / "t.parquet")


def test_scipys_bytes_are_labels_and_gaps():
    frame = pd.DataFrame({"a": [b"left", b"?", b"right"], "c": [b"p", b"q", b"?"]})
    assert rows_of(read(frame)) == [["left", "p"], [None, "q"], ["right", None]]
