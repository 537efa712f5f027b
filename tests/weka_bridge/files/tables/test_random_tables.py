"""A random table reads back whole, or is refused with an option that then works."""

import random
from functools import partial

import openpyxl
import pandas as pd
import pytest

from tests.reference.cells import rows_of
from weka_bridge import InputError, read, write

WORDS = ["low", "high", "New York", "a,b", "it's", "Zoë", "EU", "AS", "total", "average", "x;y"]
KINDS = {
    "counts": lambda draw: lambda: float(draw.randint(0, 4)),
    "whole": lambda draw: lambda: float(draw.randint(-50, 3000)),
    "measures": lambda draw: lambda: round(draw.gauss(5, 9), draw.choice([1, 2, 3])),
    "labels": lambda draw: partial(draw.choice, draw.sample(WORDS, 3)),
}


def random_table(draw):
    """The last row has a value, since empty rows below a table are not rows."""
    makers = [KINDS[kind](draw) for kind in draw.choices(list(KINDS), k=draw.randint(1, 6))]
    makers.append(KINDS["labels"](draw))
    share = draw.choice([0, 0.1, 0.5, 0.9])
    rows = [
        [None if draw.random() < share else make() for make in makers]
        for _ in range(draw.choice([4, 15, 60]))
    ]
    rows[-1][-1] = makers[-1]()
    return [f"v{j}" for j in range(len(makers))], rows


def by_pandas(path, names, rows, draw):
    separator, decimal = draw.choice([",.", ";,", "\t."])
    frame = pd.DataFrame(rows, columns=names).infer_objects()
    frame.to_csv(path / "t.csv", sep=separator, decimal=decimal, index=False, header=bool(names))
    return path / "t.csv", decimal, 0


def by_r(path, names, rows, draw):
    """write.csv, write.csv2 and write.table: texts in quotes, NA without, and row names."""
    separator, decimal = draw.choice([",.", ";,", "\t.", " ."])
    has_row_names = bool(names) and draw.random() < 0.5

    def text(cell):
        if isinstance(cell, float):
            return f"{cell:.15g}".replace(".", decimal)
        return "NA" if cell is None else f'"{cell}"'

    if has_row_names:
        rows = [[str(i + 1), *row] for i, row in enumerate(rows)]
        names = [""] * (separator in ",;") + names
    lines = (separator.join(map(text, row)) + "\n" for row in [names] * bool(names) + rows)
    (path / "t.txt").write_text("".join(lines), "utf-8")
    return path / "t.txt", decimal, int(has_row_names)


def as_workbook(path, names, rows, draw):
    if not names:  # or else an empty first row would be the sheet's margin
        rows[0][-1] = rows[-1][-1]
    book = openpyxl.Workbook()
    for row in [names] * bool(names) + rows:
        book.active.append(row)
    book.save(path / "t.xlsx")
    return path / "t.xlsx", ".", 0


def read_as_told(path, header, decimal):
    """Take from each refusal the option that is true of this file."""
    truths = {
        "--header" if header else "--no-header": {"header": header},
        f"--decimal {'comma' if decimal == ',' else 'point'}": {
            "decimal": "comma" if decimal == "," else "point"
        },
    }
    options = {}
    while True:
        try:
            return read(path, **options)
        except InputError as error:
            named = [flag for flag in truths if flag in str(error)]
            assert named, f"{error}\n{path.read_bytes()[:300]}"
            options |= truths.pop(named[0])


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(("writer", "count"), [(by_pandas, 60), (by_r, 60), (as_workbook, 20)])
def test_random_tables_read_back(tmp_path, writer, count, header):
    for seed in range(count):
        draw = random.Random(seed)
        names, rows = random_table(draw)
        path, decimal, first = writer(tmp_path, names if header else None, rows, draw)
        data = read_as_told(path, header, decimal)
        assert [row[first:] for row in rows_of(data)] == rows, seed
        assert not header or [a.name for a in data.attributes[first:]] == names


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "parquet"])
def test_what_we_write_reads_back_without_options(tmp_path, ending):
    for seed in range(15):
        names, rows = random_table(random.Random(seed))
        rows.append([None] * len(names))
        write(pd.DataFrame(rows, columns=names).infer_objects(), tmp_path / f"t.{ending}")
        assert rows_of(read(tmp_path / f"t.{ending}")) == rows, seed
