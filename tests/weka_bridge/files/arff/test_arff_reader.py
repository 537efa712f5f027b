import gzip
import json
import math
import subprocess
import sys

import pytest

from tests.reference.cells import rows_of
from tests.support import shared_files
from weka_bridge import InputError, read
from weka_bridge.files.arff import bulk, reader
from weka_bridge.files.arff.values import ValueReader


@pytest.fixture(params=["by line", "in bulk", "in tiny blocks"])
def every_route(request, monkeypatch):
    if request.param != "by line":
        monkeypatch.setattr(reader, "BULK_BYTES", 0)
    if request.param == "in tiny blocks":
        monkeypatch.setattr(reader, "BLOCK_BYTES", 1)


@pytest.fixture
def arff(tmp_path, every_route):
    """Read attributes and rows, each split at ' / '; the class c {p,q} comes last."""

    def load(attributes, rows):
        header = [f"@attribute {a}" for a in [*attributes.split(" / "), "c {p,q}"]]
        path = tmp_path / "case.arff"
        path.write_text("\n".join(["@relation r", *header, "@data", *rows.split(" / ")]), "utf-8")
        return read(path)

    return load


@pytest.mark.parametrize(
    ("attributes", "rows", "expected"),
    [
        ("a {ab,AB} / e numeric", "ab,?,p / AB,?,q", [["ab", None, "p"], ["AB", None, "q"]]),
        ("a {'?',u}", "'?',p / ?,q", [["?", "p"], [None, "q"]]),
        ("a {u,v}", "{1 q} / {0 ?} / {}", [["u", "q"], [None, "p"], ["u", "p"]]),
        ("a {u,'v w'}", "{0 'v w',1 q}", [["v w", "q"]]),
        ("x real / s string", "{1 b, 0 3} / {0 -1,1 a}", [[3, "b", "p"], [-1, "a", "p"]]),
        ("s string", "{1 q}", [[None, "q"]]),
        ("a integer [1,4]", "2,p / 2.5,q", [[2, "p"], [2.5, "q"]]),
        ("a date yyyy-MM-dd", "2020-02-03,p / ?,q", [[1580688000000, "p"], [None, "q"]]),
        (
            r"""a {'u, v',"w",'it\'s'}""",
            r"""'u, v',p / w,q / "it's",p""",
            [["u, v", "p"], ["w", "q"], ["it's", "p"]],
        ),
        ("s string", r"'a\tb\101\%',p / '',q", [["a\tbA%", "p"], ["", "q"]]),
        ("a {None,NA}", "None,p / NA,q / N/A,q", [["None", "p"], ["NA", "q"], [None, "q"]]),
        ("x real", "1.5f p / %1,p /  / -Infinity\tq % no", [[1.5, "p"], [-math.inf, "q"]]),
        ("x real / y real", ",2,p / 1,,q,", [[None, 2, "p"], [1, None, "q"]]),
        (
            "x real",
            "0.1,p / 2.2250738585072011e-308,q",
            [[0.1, "p"], [2.225073858507201e-308, "q"]],
        ),
    ],
)
def test_cells(arff, attributes, rows, expected):
    assert rows_of(arff(attributes, rows)) == expected


@pytest.mark.parametrize(
    ("attributes", "rows", "line", "cause"),
    [
        ("x real / y real", "1,2,p / 3,4", 7, "3 values expected, 2 found"),
        ("x real / y real", "1,2,p / % note /  / 3,4,p,q", 9, "3 values expected, 4 found"),
        ("x real", "1,,p", 5, "comma is doubled"),
        ("x real", "1,p / 0x1,p", 6, "'x' is numeric, but holds '0x1'"),
        ("x real", "\ufeff1,p", 5, "is numeric"),
        ("x real", "1,z", 5, "'z' is not a declared label of 'c'"),
        ("a {ab,AB}", "Ab,p", 5, "not a declared label"),
        ("x real", "1,p,{-1}", 5, "not a weight"),
        ("x real", "{0 1,0 2}", 5, "index 0 comes twice"),
        ("x real", "{2 1}", 5, "not an index from 0 to 1"),
        ("x real", "{-1 0}", 5, "not an index"),
        ("x real", "{0 1", 5, "sparse row"),
        ("s string", "'open,p", 5, "never closed"),
        ("a date yyyy-MM-dd", "2023-02-29,p", 5, "not a date"),
        ("a date yyyy-QQ", "?,p", 2, "date format"),
        ("my age numeric", "1,p", 2, "unknown type 'age'"),
        ("a {u,v", "u,p", 2, "closing }"),
        ("c real", "1,p", 3, "two attributes are named 'c'"),
    ],
)
def test_refusals_name_file_line_and_cause(arff, attributes, rows, line, cause):
    with pytest.raises(InputError, match=rf"case\.arff, line {line}: .*{cause}"):
        arff(attributes, rows)


def test_weights_of_rows_and_attributes(arff):
    data = arff("x real {0.5}", "1,p,{2} / 2,q / {0 3}, {0.25} / 4,q {0}")
    assert data.weights.tolist() == [2, 1, 0.25, 0]
    assert data.table().columns[0].weight == 0.5


def test_lenient_readings_are_noted(arff):
    assert arff("x real", "NA,P").notes == (
        "In 'x', 'NA' was read as missing.",
        "In 'c', 'P' was read as the label 'p'.",
    )


@pytest.mark.parametrize(
    "block",
    [
        b"1,u,p\n?, 'v w' ,q\n% end\n",
        b"1,'x, y',p\n",
        b"1,u,p,{2}\n2,u,q\n",
        b"{0 1, 1 u}\n{}\n{2 q}\n",
    ],
)
def test_usual_blocks_take_the_fast_route(arff, block):
    data = arff("x real / s string", block.decode())
    cells, weights = bulk.read_block(block, list(map(ValueReader, data.attributes)))
    assert cells.tobytes() == data.values.tobytes()
    assert weights.tolist() == data.weights.tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_line_ends_and_gzip(tmp_path, encoding, line_end):
    text = "@relation r\n@attribute größe {5€,thé}\n@data\nthé\n5€\n".replace("\n", line_end)
    (tmp_path / "x.arff.gz").write_bytes(gzip.compress(text.encode(encoding)))
    data = read(tmp_path / "x.arff.gz")
    assert (data.name, data.attributes[0].name, rows_of(data)) == ("x", "größe", [["thé"], ["5€"]])


def test_keel_names_its_class(tmp_path):
    path = tmp_path / "k.dat"
    path.write_text("@relation k\n@attribute y {a}\n@attribute x real\n@outputs y\n@data\na, 1")
    assert read(path).class_attribute.name == "y"


def test_a_small_file_needs_neither_pandas_nor_arrow():
    code = "import sys, weka_bridge; weka_bridge.read('soybean'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "pyarrow", "sklearn", "bs4"} & set(loaded)


@pytest.mark.parametrize("path", shared_files("arff-cases/*.arff"))
def test_shared_cases(path, every_route):
    expected = json.loads((path.parent / "expected.json").read_text())[path.name]
    if expected.get("refused"):
        with pytest.raises(ValueError, match=rf"{path.name}, line \d+: "):
            read(path)
        return
    data = read(path)
    rows = [[float(c["float"]) if isinstance(c, dict) else c for c in r] for r in expected["rows"]]
    assert rows_of(data) == rows
    assert data.weights.tolist() == expected.get("weights", [1] * len(rows))
