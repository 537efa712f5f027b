import csv
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.reference.cells import rows_of
from weka_bridge import Attribute, Dataset, InputError, UsageError, from_frame, read, write
from weka_bridge.files import expand, read_like


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return make


def arff(*attributes, rows):
    return "@relation r\n" + "".join(f"@attribute {a}\n" for a in attributes) + "@data\n" + rows


@pytest.fixture
def train(file):
    attributes = ["id string", "a {u,v,NA}", "n {1,2}", "x real", "c {p,q}"]
    return read(file("train.arff", arff(*attributes, rows="k,u,1,0,p")))


def test_test_files_are_matched_by_name_and_label(file, train):
    text = arff("c {q,p}", "x real", "n real", "more real", "a {v,u}", rows="q,5,2,0,u\n?,?,1,0,v")
    data = read_like(file("test.arff", text), train)
    assert data.table().columns == train.table().columns
    assert rows_of(data) == [[None, "u", "2", 5, "q"], [None, "v", "1", None, None]]


def test_csv_columns_are_typed_by_the_reference(file, train):
    data = read_like(file("new.csv", "X,n,a,id\n007,2.0,NA,row 1\n,1,V,row 2\n"), train)
    assert rows_of(data) == [["row 1", "NA", "2", 7, None], ["row 2", "v", "1", None, None]]
    with pytest.raises(InputError, match="line 2: 'big' in 'x' is not a number"):
        read_like(file("new.csv", "x,n,a\nbig,1,u\n"), train)


def test_files_without_names_are_matched_by_position(file):
    train = read(file("train.csv", "1.5,u,p\n2,u,q\n3,v,p\n4,u,p\n"))
    assert rows_of(read_like(file("new.csv", "7,,p\n"), train)) == [[7, None, "p"]]
    named = file("named.csv", "column2,column1\nv,8\n")
    assert rows_of(read_like(named, train)) == [[8, "v", None]]


def test_an_unknown_label_is_a_gap_but_an_unknown_class_stays(train):
    frame = pd.DataFrame({"a": ["w", "u"], "n": [1, 2], "x": [0, 1], "c": ["r", "p"]})
    data = read_like(frame, train)
    assert rows_of(data) == [[None, None, "1", 0, "r"], [None, "u", "2", 1, "p"]]
    assert data.target().labels == ("p", "q", "r")
    assert ["'w'" in data.notes[0], "'r'" in data.notes[1]] == [True, True]


def test_an_absent_feature_is_named_unless_ignored(file, train):
    path = file("new.csv", "a,n\nu,1\n")
    with pytest.raises(InputError, match="lacks the column 'x'"):
        read_like(path, train)
    assert read_like(path, train.ignoring(["x"])).table().values.tolist() == [[0, 0]]


def test_sources(file, tmp_path):
    assert read("VOTE", "first", ignore=[2, "crime"]).features[:2] == [2, 3]
    assert read(read("iris"), nominal="petalwidth").attributes[3].labels[:2] == ("0.1", "0.2")
    assert read("balance", numeric=[1]).values[-1, 0] == 5
    for name in ["b.csv", "a.ARFF", "c.arff.gz", ".hidden.csv", "~$lock.xlsx", "notes.txt"]:
        file(name, "")
    found = expand(["iris", tmp_path])
    assert found == ["iris", tmp_path / "a.ARFF", tmp_path / "b.csv", tmp_path / "c.arff.gz"]
    assert len(read(file("iris", arff("x real", rows="1")).name)) == 1


def test_wildcards_that_the_shell_left_are_expanded(file, tmp_path):
    for name in ("b[1].csv", "a.csv", "~$a.csv", "c.arff"):
        file(name, "")
    assert [str(x) for x in expand(["*.csv", "iris"])] == ["a.csv", "b[1].csv", "iris"]
    assert expand(tmp_path / "b[1].?sv") == [tmp_path / "b[1].csv"]
    assert expand("*.tsv") == ["*.tsv"]  # reading it then says that there is no such file


@pytest.mark.parametrize(
    ("source", "message"),
    [("votes", "Did you mean 'vote'"), ("dat.csv", "Did you mean 'data.csv'"), (".", "a folder")],
)
def test_sources_that_are_not_there(file, source, message):
    file("data.csv", "")
    with pytest.raises(InputError, match=message):
        read(source)


def test_frames():
    labor = read("labor")
    again = from_frame(labor.to_frame())
    assert (again.attributes, rows_of(again)) == (labor.attributes, rows_of(labor))
    frame = pd.DataFrame({0: [3, 1], "on": pd.to_datetime(["1970-01-02", None]), "b": [1, "1"]})
    assert rows_of(read(frame, "0")) == [["3", 86400000, "1"], ["1", None, "1"]]
    assert read(frame, "0", numeric="0").class_attribute.kind == "numeric"


AWKWARD = Dataset(
    "awkward",
    "awkward",
    (
        Attribute("=x", "nominal", ("=SUM(A1)", 'a "b", c;\nd', "'q'", "<script>", "AB", "ab")),
        Attribute("number"),
        Attribute("day", "date", date_format="yyyy-MM-dd"),
        Attribute("class", "nominal", ("1", "None")),
    ),
    np.array(
        [
            [0, 0.1 + 0.2, 1500, 0],
            [1, -np.inf, -3e12, 1],
            [2, 1e-300, np.nan, 1],
            [np.nan] * 4,
            [3, 2.0**60, 1.6e12, 0],
            [4, np.nan, 0, 0],
            [5, 1.234, 0, np.nan],
        ]
    ),
    np.ones(7),
)


@pytest.mark.parametrize("ending", ["arff", "arff.gz", "csv", "csv.gz", "tsv", "xlsx"])
def test_every_format_keeps_values_exactly(tmp_path, ending):
    write(AWKWARD, tmp_path / f"x.{ending}")
    again = read(tmp_path / f"x.{ending}")
    assert [a.name for a in again.attributes] == [a.name for a in AWKWARD.attributes]
    assert rows_of(again) == rows_of(AWKWARD)


def test_other_programs_see_the_same_text(tmp_path):
    write(AWKWARD, tmp_path / "x.csv")
    with (tmp_path / "x.csv").open(newline="") as lines:
        assert [row[0] for row in csv.reader(lines)][1:4] == list(AWKWARD.attributes[0].labels[:3])
    write(AWKWARD, tmp_path / "x.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "x.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")


def test_a_failed_write_leaves_the_old_file(file, tmp_path):
    old = file("old.xlsx", "precious")
    unfit = replace(AWKWARD, attributes=(Attribute("\x01"), *AWKWARD.attributes[1:]))
    with pytest.raises(InputError, match="cannot hold"):
        write(unfit, old)
    assert (old.read_text(), list(tmp_path.iterdir())) == ("precious", [old])
    with pytest.raises(UsageError, match="no known ending"):
        write(AWKWARD, "x.json")


def test_convert_puts_the_class_last_and_drops_ignored_columns(cli, file):
    file("in.csv", "y;id;x\n1;7;1,234\n0;8;\n")
    done = cli("convert", "in.csv", "out.arff", "-c", "y", "--ignore", "id", "--decimal", "comma")
    assert (done.status, done.out) == (0, "")
    assert "the class is 'y'" in done.err
    assert rows_of(read("out.arff")) == [[1.234, "1"], [None, "0"]]


def test_convert_loses_nothing_unasked(cli, file):
    text = arff("a {null,u}", rows="null,{2}")
    path = file("in.arff", text)
    assert cli("convert", "in.arff", "./in.arff").status == 2
    assert path.read_text() == text
    assert "--drop-weights" in cli("convert", "in.arff", "out.csv").err
    assert "The labels 'null'" in cli("convert", "in.arff", "out.csv", "--drop-weights").err
