"""Feed the readers damaged copies of small samples.

    python scripts/fuzz_readers.py [--seconds 120] [--seed N]

Each must give a data set or an InputError; the bulk ARFF reader must agree with the line by
line one; and what was read must survive being written as ARFF and read again.
"""

import argparse
import gzip
import io
import random
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np

from weka_bridge import Dataset, InputError, read, write
from weka_bridge.files import read_like
from weka_bridge.files.arff import reader

HEADER = """% shops
@relation 'small shops'
@attribute size numeric {0.5}
@attribute town {Zürich,'Paris, TX','?','it\\'s'}
@attribute opened date "d MMM yy HH:mm Z"
@attribute note string
@attribute class {yes,no}
@data
"""
SAMPLES = [
    (".arff", HEADER + "1.5,Zürich,'3 Feb 21 10:00 +0100',a,yes\n?,'Paris, TX',?,'b c',no,{2}\n"),
    (".arff", HEADER + "{0 2,1 '?',3 x}\n{3 y,4 no}\n{}\n"),
    (".arff", "@relation r\n@attribute x real\n@attribute c {a,b}\n@data\n1,a\n-2e3,b\n?,a\n"),
    (".csv", 'size,town,opened,class\n1.5,"Paris, TX",2021-02-03,1\n,Oslo,2020-11-30,0\n7,NA,,1\n'),
    (".csv", "Shops;;\n\nsize;opened;class\n1.234,5;13/02/2021;yes\n2,5 €;01/02/2021;no\nSum;3;\n"),
    (".tsv", "1\t'a b'\tp\n2\tc\tq\n3\tc\tp\n"),
]
PIECES = [
    *",;\t\n\r '\"\\%{}?@.-+e0[]|€\x1f\u2028",
    *("\r\n", "1e999", "NA", "nan", "-1 ", "9" * 25, "@data", "@attribute ", "date", "string"),
    *("{1}", ",,", "''", "\\0", "yy", "\ufeff", "0x1"),
]


def damaged(sample: bytes, draw: random.Random) -> bytes:
    text = bytearray(sample)
    for _ in range(draw.choice([1, 1, 1, 2, 3, 8])):
        at = len(text) - draw.randint(0, draw.choice([len(text), min(40, len(text))]))
        start = draw.randint(0, len(text))
        copied, piece = text[start : start + draw.randint(1, 30)], draw.choice(PIECES).encode()
        text[at : at + draw.choice([0, 0, 1, 1, 5])] = draw.choice(
            [piece, piece, piece, b"", copied, draw.randbytes(1)]
        )
    return bytes(text)


def damaged_workbook(sample: bytes, draw: random.Random) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(sample)) as old, zipfile.ZipFile(packed, "w") as new:
        victim = draw.choice([*old.namelist(), *["xl/worksheets/sheet1.xml"] * 9])
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), draw) if name == victim else old.read(name))
    return packed.getvalue()


def outcome(path: Path) -> Dataset | str:
    try:
        return read(path)
    except InputError as error:
        return str(error)


def assert_same(one: Dataset | str, other: Dataset | str) -> None:
    if isinstance(one, str) or isinstance(other, str):
        assert one == other, (one, other)
        return
    assert one.attributes == other.attributes, (one.attributes, other.attributes)
    np.testing.assert_array_equal(one.weights, other.weights)
    assert one.to_frame().equals(other.to_frame())


def check(path: Path) -> str:
    data = outcome(path)
    if path.suffix == ".arff":
        with mock.patch.object(reader, "BULK_BYTES", 0):
            assert_same(data, outcome(path))
    if isinstance(data, str):
        return "refused"
    copy = path.with_name("copy.arff")
    write(data, copy)
    again = read(copy)
    assert again.to_frame().equals(data.to_frame())
    np.testing.assert_array_equal(again.weights, data.weights)
    read_like(path, data)
    return "read"


def fuzz(folder: Path, seed: int) -> tuple[str, bytes]:
    """One damaged file: its ending and contents."""
    draw = random.Random(seed)
    ending, text = draw.choice(SAMPLES)
    if seed % 20 == 0:
        return ".xlsx", damaged_workbook((folder / "sample.xlsx").read_bytes(), draw)
    if seed % 20 == 1:
        return f"{ending}.gz", damaged(gzip.compress(text.encode(), mtime=0), draw)
    return ending, damaged(text.encode(), draw)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0, help="the first file's seed")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder, end = Path(name), time.monotonic() + arguments.seconds
        write(read("weather-missing"), folder / "sample.xlsx")
        while time.monotonic() < end:
            seed = arguments.seed + counts.total()
            ending, contents = fuzz(folder, seed)
            (path := folder / f"damaged{ending}").write_bytes(contents)
            try:
                counts[check(path)] += 1
            except Exception:
                counts["FAULT"] += 1
                print(
                    f"seed {seed}: {contents[:400]!r}\n{traceback.format_exc(-2)}", file=sys.stderr
                )
    print(dict(counts))
    return 1 if counts["FAULT"] else 0


if __name__ == "__main__":
    sys.exit(main())
