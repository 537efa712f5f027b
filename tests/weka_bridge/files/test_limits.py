import gzip
import tracemalloc

import pytest

from weka_bridge import InputError, read, write
from weka_bridge.files import limits

HEADER = "@relation r\n@attribute x real\n@attribute c {p,q,r}\n@data\n"


@pytest.mark.parametrize("ending", ["arff", "csv", "xlsx"])
@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_ROWS", "rows"),
        ("MAX_ATTRIBUTES", "attributes"),
        ("MAX_CELLS", "cells"),
        ("MAX_LABELS", "labels"),
    ],
)
def test_each_limit_holds_in_each_format(tmp_path, monkeypatch, ending, limit, message):
    write(read("weather"), tmp_path / f"x.{ending}")
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"limit of 2 {message}"):
        read(tmp_path / f"x.{ending}")


def test_a_long_line_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 30)
    (tmp_path / "x.arff").write_text(HEADER + "1" * 28 + ",p\n" + "1" * 29 + ",p\n", newline="")
    with pytest.raises(InputError, match="line 6: longer than the limit"):
        read(tmp_path / "x.arff")


def peak_of_refusal(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_packed_files_are_measured_before_they_are_unpacked(tmp_path, monkeypatch):
    write(read("weather"), tmp_path / "x.xlsx")
    (tmp_path / "x.arff.gz").write_bytes(gzip.compress(b"1,p\n" * (1 << 23), 1))
    monkeypatch.setattr(limits, "MAX_BYTES", 1 << 24)
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 1000)
    assert peak_of_refusal(tmp_path / "x.arff.gz", "16 MiB unpacked") < 1 << 23
    with pytest.raises(InputError, match="unpacked"):
        read(tmp_path / "x.xlsx")


def test_a_wide_sparse_file_is_read_or_refused_before_its_cells_exist(tmp_path):
    header = "@relation r\n" + "".join(f"@attribute w{j} real\n" for j in range(50_000)) + "@data\n"
    path = tmp_path / "x.arff"
    path.write_text(header + "{7 1,49999 2}\n" * 10)
    assert read(path).values.sum(axis=0)[[7, 49_999]].tolist() == [10, 20]
    path.write_text(header + "{}\n" * 1_000_000)  # 400 GB of cells
    with pytest.raises(InputError, match="limit of 100,000,000 cells"):
        read(path)


def test_an_id_column_of_many_labels(tmp_path):
    ids = [f"id{i}" for i in range(100_000)]
    path = tmp_path / "x.arff"
    path.write_text(f"@relation r\n@attribute id {{{','.join(ids)}}}\n@data\n" + "\n".join(ids))
    assert read(path).values[:, 0].tolist() == list(range(100_000))
