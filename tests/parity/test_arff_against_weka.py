"""Weka and liac-arff read what we write, and we read what Weka reads."""

from unittest import mock

import arff as liac
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference.cells import rows_of
from tests.reference.weka_reader import difference, read_in_weka
from tests.support import shared_files
from weka_bridge import Attribute, Dataset, read, write
from weka_bridge.files import lines
from weka_bridge.files.arff import reader
from weka_bridge.files.arff.tokens import quote
from weka_bridge.files.arff.writer import dumps
from weka_bridge.files.dates import EXACT_PATTERN, DateFormat
from weka_bridge.jvm.runtime import java_class

texts = st.text("ab ,'\"\\%{}?@\n\r\t\x001é日", max_size=4) | st.text(max_size=4)
moments = st.integers(-5 * 10**12, 5 * 10**12)


@st.composite
def datasets(draw):
    n_rows, attributes, columns = draw(st.integers(0, 5)), [], []
    for name in draw(st.lists(texts, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(["numeric", "nominal", "string", "date"]))
        labels = draw(st.lists(texts, min_size=1, max_size=3, unique=True))
        cells = {"numeric": st.floats(), "date": moments}.get(kind, st.integers(0, len(labels) - 1))
        column = draw(st.lists(cells | st.just(np.nan), min_size=n_rows, max_size=n_rows))
        if kind == "string":  # a string attribute's texts are those that occur, in that order
            used = list(dict.fromkeys(k for k in column if k == k))
            labels, column = (
                [labels[k] for k in used],
                [used.index(k) if k == k else k for k in column],
            )
        labels = tuple(labels) if kind in ("nominal", "string") else ()
        pattern = EXACT_PATTERN if kind == "date" else None
        attributes.append(Attribute(name, kind, labels, pattern, draw(st.sampled_from([1, 0.5]))))
        columns.append(column)
    weights = draw(st.lists(st.just(1) | st.floats(0, 1e9), min_size=n_rows, max_size=n_rows))
    values = np.array(columns, dtype=float).T
    return Dataset("x", draw(texts), tuple(attributes), values, np.array(weights, dtype=float))


@pytest.mark.parametrize("bulk_cells", [0, 10**9], ids=["bulk", "plain"])
@given(data=datasets())
def test_what_we_write_comes_back_unchanged_here_and_in_weka(tmp_path_factory, bulk_cells, data):
    path = tmp_path_factory.getbasetemp() / "round-trip.arff"
    with mock.patch.object(lines, "BULK_CELLS", bulk_cells):
        write(data, path)
    assert difference(data, read_in_weka(path)) is None
    for bulk_bytes in (0, reader.BULK_BYTES):
        with mock.patch.object(reader, "BULK_BYTES", bulk_bytes):
            again = read(path)
        assert (again.relation, again.attributes) == (data.relation, data.attributes)
        assert (rows_of(again), again.weights.tolist()) == (rows_of(data), data.weights.tolist())


@given(st.text("ab ,'\"\\%{}?@\n\r\té", max_size=5))
def test_quoting_is_wekas(text):
    assert quote(text) == java_class("weka.core.Utils").quote(text)


@pytest.mark.parametrize("name", ["labor", "vote", "breast-cancer"])
def test_liac_arff_reads_what_we_write(name):
    assert liac.loads(dumps(read(name)))["data"] == rows_of(read(name))


@pytest.mark.parametrize(
    "pattern",
    [
        "yyyy-MM-dd",
        "yyyy-MM-dd HH:mm",
        "yyyy-MM-dd'T'HH:mm:ss.SSS",
        "yyMMddHHmm",
        "EEE, d MMM yyyy hh:mm:ss a Z",
        "EEEE d MMMM yyyy K 'o''clock' a",
        "yyyy.DDD kk:mm z",
        "yyyy-MM-dd'T'HH:mm:ssXXX",
        "HH:mm",
    ],
)
@given(moments)
def test_dates_are_javas(pattern, moment):
    ours, javas = DateFormat(pattern), java_class("java.text.SimpleDateFormat")(pattern)
    text = javas.format(java_class("java.util.Date")(moment))
    assert ours.format(moment) == text
    assert ours.parse(text) == javas.parse(text).getTime()


@pytest.mark.parametrize("zone", ["+0530", "-0800", "GMT+01:00", "EST"])
def test_time_zones_are_javas(zone):
    pattern, text = "yyyy-MM-dd HH:mm z", f"2021-01-02 03:04 {zone}"
    javas = java_class("java.text.SimpleDateFormat")(pattern)
    assert DateFormat(pattern).parse(text) == javas.parse(text).getTime()


def test_csv_that_weka_writes(tmp_path):
    write(read("marketing").take(np.arange(300)), tmp_path / "m.arff")
    saver = java_class("weka.core.converters.CSVSaver")()
    saver.setInstances(read_in_weka(tmp_path / "m.arff"))
    saver.setFile(java_class("java.io.File")(str(tmp_path / "m.csv")))
    saver.writeBatch()
    assert rows_of(read(tmp_path / "m.csv")) == rows_of(read(tmp_path / "m.arff"))


@pytest.mark.parametrize("path", shared_files("data/uci/*.arff"))
def test_published_files(path):
    assert difference(read(path), read_in_weka(path)) is None
