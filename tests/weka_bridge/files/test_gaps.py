"""Gaps as people write them: declared, found, and remembered for new rows."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pycore
import weka_bridge
from tests.reference.cells import rows_of
from weka_bridge import InputError, UsageError, read, read_like
from weka_bridge.gap_codes import doubtful_codes, find_codes
from weka_bridge.study.definition import load_study

INF = np.inf


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return name

    return make


@pytest.mark.parametrize(
    ("others", "odd", "codes"),
    [
        (range(50, 120), [-999] * 3, [-999]),
        (range(50, 120), [-999] * 2, [-999]),
        (range(0, 90_000, 500), [-99], [-99]),
        (range(-30, 35), [-999], [-999]),
        (range(-30, 5), [-99], []),
        (range(50, 120), [999], [999]),
        (range(18, 41), [99], []),
        ([1, 2, 3, 4, 5] * 4, [98, 99], [98, 99]),
        ([0] * 30 + [1] * 9, [99], [99]),
        ([5] * 30 + [20, 40, 90], [999], []),
        (range(50, 54), [-99], []),
        (range(50, 54), [-999], [-999]),
        (range(0, 90_000, 500), [-99] * 3, [-99]),
        (range(-30, 35), [-99] * 3, [-99]),
        (range(-90, 35), [-99] * 3, []),
        (range(1, 6), [97, 98, 99, 99, 99], [97, 98, 99]),
        (range(1, 6), [88] * 5, []),
        (range(18, 91), [99] * 3, []),
        (range(18, 91), [99] * 3 + [999] * 3 + [-99] * 3, [-99, 999]),
        ([0] * 90 + [600, 2000, 4000, 7000, 15_000, 28_000], [99_999] * 4, []),
        ([0] * 9, [99] * 9, []),
        ([9, 19, 29], [99] * 9, []),
        (range(9), [INF, -INF], [-INF, INF]),
    ],
)
def test_codes_stand_apart(others, odd, codes):
    assert find_codes(np.array([*others, *odd, np.nan], dtype=float)) == codes


def test_a_lone_code_that_is_not_proven_is_hinted_at():
    assert doubtful_codes(np.array([*range(18, 41), 99.0])) == [99]
    assert doubtful_codes(np.array([*range(-30, 5), -99.0])) == [-99]
    assert doubtful_codes(np.array([*range(18, 91), 99.0])) == []


def test_an_empty_row_below_the_totals_is_no_row_to_predict(file):
    path = file("in.csv", "shop,size,c\na,1,p\nb,2,q\nTotal,3,\n,,\n")
    new = weka_bridge.read_like(path, read(path))
    assert len(new) == 2 and "Line 4 of in.csv holds totals; it was skipped." in new.notes


CODED = "x,y,c\n" + "".join(
    f"{-999 if i % 9 == 0 else 60 + i * i % 23},{'inf' if i == 4 else i % 7},{'pq'[i > 14]}\n"
    for i in range(30)
)


@pytest.mark.parametrize("ending", ["csv", "arff"])
def test_codes_are_gaps_in_learning_but_kept_as_written(file, cli, ending):
    name = f"coded.{ending}"
    assert cli("convert", file("in.csv", CODED), name).status == 0
    data = read(name)
    assert (data.values[0, 0], data.values[4, 1]) == (-999, INF)
    assert np.isnan(data.table().values).sum(axis=0).tolist() == [4, 1]
    assert data.xy()[0].isna().sum().tolist() == [4, 1]
    assert not np.isnan(read(name, as_is=True).table().values).any()
    assert np.isnan(read(name, not_gap="x=-999.0").table().values).sum() == 1
    assert (weka_bridge.mask(name, 0.5).data.values[::9, 0] == -999).all()
    assert 60 < weka_bridge.impute(name, "mi").data.values[0, 0] < 80


@pytest.mark.parametrize(
    "command",
    [
        "compare in.csv -l knn -x 2 -j 1",
        "evaluate knn -t in.csv -T in.csv -j 1",
        "train knn -t in.csv -o m.wbm",
        "cluster in.csv -l menem -N 2",
        "impute in.csv --treatment mi -o out.csv",
        "describe in.csv",
    ],
)
def test_each_command_says_which_codes_it_found(file, cli, command):
    file("in.csv", CODED)
    done = cli(*command.split())
    assert done.status == 0
    assert "Taken as gaps: -999 in 'x' (4 of 30); inf in 'y'" in done.err


def test_describe_points_out_what_only_the_user_can_know(cli):
    said = cli("describe", "diabetes").out
    assert "'insu' is 0 in 374 rows. If that means no value, add --gap insu=0" in said
    assert "preg=0" not in said
    found = weka_bridge.describe("diabetes", gap="insu=0", not_gap="skin=0")
    assert (found.missing, len(found.hints)) == (374, 3)


ARFF = "@relation r\n@attribute x real\n@attribute a {u,DK,v}\n@attribute c {0,1}\n@data\n"


def test_declared_gaps_in_every_kind_of_source(file):
    rows = [["0.0", "DK", "0"], ["DK", "v", "1"], ["2.5", "u", "0"]]
    lines = "".join(",".join(row) + "\n" for row in rows)
    sources = [file("t.csv", "x,a,c\n" + lines), file("t.arff", ARFF + lines)]
    for source in [*sources, pd.DataFrame(rows, columns=["x", "a", "c"])]:
        for gap in (["DK", "x=0"], ["DK", "1=0"], {"x": [0, "DK"], "a": "DK"}):
            data = read(source, gap=gap)
            assert rows_of(data) == [[None, None, "0"], [None, "v", "1"], [2.5, "u", "0"]]
            assert "DK" not in data.attributes[1].labels
    with pytest.raises(UsageError, match="no column 'xx'"):
        read("t.csv", gap="xx=0")
    with pytest.raises(InputError, match="add --gap DK"):
        read("t.arff")


def test_a_doubled_comma_is_skipped_only_as_weka_would(file):
    with pytest.raises(InputError, match="--as-is"):
        read(file("t.arff", ARFF + "1,,u,0\n"))
    assert rows_of(read("t.arff", as_is=True)) == [[1, "u", "0"]]


def test_a_study_takes_the_reading_options(file):
    file("t.csv", "made today\nx;c\n" + "".join(f"{i % 4},5;{'pq'[i % 2]}\n" for i in range(8)))
    entry = '{path = "t.csv", skip_rows = 1, separator = ";", gap = ["x=0.5"], decimal = "comma"}'
    study = load_study(file("s.toml", f'datasets = [{entry}]\nlearners = ["knn"]\n'))
    assert rows_of(study.datasets[0])[:2] == [[None, "p"], [1.5, "q"]]


def test_a_model_remembers_how_its_file_was_read(file):
    lines = CODED.replace("-999,0", "UNK,0").splitlines()
    file("train.csv", "\n".join([lines[0], "Size?,Count?,Kind?", *lines[1:]]))
    weka_bridge.train("knn", "train.csv", "m.wbm", gap="UNK", skip_rows="2-2")
    expected = weka_bridge.predict("m.wbm", file("clean.csv", "x,y\n,3\n,3\n61,1\n"))
    assert len(expected) == 3  # the second line is data here, and so is not skipped
    new = file("new.csv", "x,y\nSize?,Count?\nUNK,3\n-999,3\n61,1\n")
    pd.testing.assert_frame_equal(weka_bridge.predict("m.wbm", new), expected)


def test_lines_skipped_in_training_are_read_if_they_hold_known_labels(file):
    train = read(file("train.csv", "a,c\nWhich?,Kind?\n" + "u,p\nv,q\n" * 3), skip_rows="2-2")
    assert len(read_like(file("new.csv", "a\nu\nv\nnovel\n"), train)) == 3
    again = read_like(file("new.csv", "a\nWhich?\nv\nu\n"), train)
    assert len(again) == 2
    assert "--skip-rows 0" in again.notes[-1]
    assert len(read_like("new.csv", train, skip_rows=0)) == 3


def test_a_kept_column_keeps_labels_that_training_lacked(file):
    rows = "".join(f"0{i % 2}1,{i % 7}.5,{'pq'[i % 3 > 0]}\n" for i in range(20))
    weka_bridge.train("knn", file("train.csv", "zip,x,c\n" + rows), "m.wbm")
    new = file("new.csv", "zip,x\n099,1.5\n011,2.5\n11,2.5\n")
    assert list(weka_bridge.predict("m.wbm", new, keep=["zip"])["zip"]) == ["099", "011", "11"]


def test_a_bare_na_in_new_rows_from_r_is_a_gap_though_training_had_the_label(file):
    text = '"r","x","c"\n"NA",1.5,"p"\nNA,2.5,"q"\n"EU",3.5,"q"\n'
    new = read_like(file("new.csv", text), read(file("train.csv", text)))
    assert [row[0] for row in rows_of(new)] == ["NA", None, "EU"]


def test_a_test_file_without_names_is_matched_by_position(file):
    train = read(file("train.csv", "x,a,c\n1.5,u,p\n2.5,v,q\n"))
    new = read_like(file("new.test", "|a remark\n3.5, v, p.\n?, v, q.\n4.5, u, p.\n"), train)
    assert rows_of(new) == [[3.5, "v", "p"], [None, "v", "q"], [4.5, "u", "p"]]
    assert any("matched by position" in note for note in new.notes)


def test_a_value_that_training_took_as_real_stays_real(file):
    train = read(file("train.csv", "x,c\n" + "".join(f"{x},p\n" for x in range(100))))
    new = read_like(file("new.csv", "x\n1\n2\n99\n99\n99\n"), train)
    assert new.table().values.ravel().tolist() == [1, 2, 99, 99, 99]


def test_what_training_settled_is_no_doubt_later(file):
    train = read(file("train.csv", "x;day;c\n2,5;13/01/1970;p\n"))
    new = read_like(file("new.csv", "x;day\n1,250;02/01/1970\n"), train)
    assert rows_of(new) == [[1.25, 86_400_000, None]]
    assert rows_of(read_like(file("new.csv", "x,day\n1.250,\n"), train))[0][0] == 1.25


def test_percentages_keep_the_scale_of_training(file):
    book = openpyxl.Workbook()
    for row in (["rate", "c"], [0.07, "p"], [0.555, "q"]):
        book.active.append(row)
    for cell in ("A2", "A3"):
        book.active[cell].number_format = "0.0%"
    book.save("t.xlsx")
    file("t.csv", "rate,c\n7%,p\n55.5%,q\n")
    for train, new, rates in [("t.csv", "t.xlsx", [7, 55.5]), ("t.xlsx", "t.csv", [0.07, 0.555])]:
        assert read(train).values[:, 0].tolist() == rates
        assert read_like(new, read(train)).values[:, 0].tolist() == rates
    bare = read(file("bare.csv", "rate,c\n7,p\n"))
    with pytest.raises(InputError, match="--percent points"):
        read_like("t.xlsx", bare)
    assert read_like("t.xlsx", bare, percent="points").values[0, 0] == 7


def test_files_and_estimators_match_labels_alike(file):
    train = pd.DataFrame({"a": [True, False], "b": ["low", "high"], "n": [1, 0], "c": ["p", "q"]})
    new = pd.DataFrame({"A": [0, 1.0], "b": ["High.", "low"], "n": [False, True]})
    new.to_csv(path := file("new.csv", ""), index=False)
    matched = read_like(path, read(train))
    assert rows_of(matched) == [["False", "high", 0, None], ["True", "low", 1, None]]
    assert "In 'b', 'High.' was read as 'high'." in matched.notes
    model = pycore.NearestNeighbours().fit(train[["a", "b", "n"]], train["c"])
    assert model._read_new(new).values.tolist() == matched.table().values.tolist()


def test_a_column_that_was_empty_in_training_takes_anything(file):
    file("train.csv", "x,room,c\n" + "".join(f"{i}.5,,{'pq'[i > 4]}\n" for i in range(10)))
    weka_bridge.train("knn", "train.csv", "m.wbm")
    result = weka_bridge.predict("m.wbm", file("new.csv", "x,room\n0.5,north\n9.5,7\n,\n"))
    assert (len(result), list(result["predicted"][:2])) == (3, ["p", "q"])


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_each_row_that_goes_in_comes_out(file, cli, ending):
    rows = "".join(f"{i % 2},{3 * i % 10},{i}.5,{'pq'[i > 4]}\n" for i in range(10))
    file("in.csv", "flag,n,x,c\n,,,\n" + rows)
    cli("train", "knn", "-t", "in.csv", "-o", "m.wbm")
    out = f"out.{ending}"
    for command in [
        f"predict m.wbm in.csv -o {out}",
        f"convert in.csv {out}",
        f"mask in.csv --rate 0.5 -o {out}",
        f"impute in.csv --treatment mi -o {out}",
    ]:
        assert cli(*command.split()).status == 0
        assert len(read(out)) == 11
    filled, *known = rows_of(read(out))
    assert (filled, known) == ([0, 4, 5, None], rows_of(read("in.csv"))[1:])


@pytest.mark.parametrize("ending", ["arff", "csv", "xlsx", "parquet"])
def test_a_date_can_be_a_declared_gap(tmp_path, ending):
    frame = pd.DataFrame({"day": pd.to_datetime(["1999-09-09", "1970-01-02"]), "c": ["p", "q"]})
    weka_bridge.write(frame, path := tmp_path / f"t.{ending}")
    for source in (path, frame):
        assert rows_of(read(source, gap="1999-09-09")) == [[None, "p"], [86_400_000, "q"]]
