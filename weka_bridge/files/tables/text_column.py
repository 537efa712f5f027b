"""One column of texts, and the ways it can be read."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pycore.schema import Bools, Floats, Ints
from weka_bridge.errors import InputError
from weka_bridge.files.cells import GAPS, parse_number, recode, shorten
from weka_bridge.files.tables import numbers
from weka_bridge.files.tables.numbers import Reading

_GAPS, _NULL = pa.array(GAPS), pa.scalar(None, pa.string())


class TextColumn:
    """`labels` are declared elsewhere, and so are no gaps even if they look like one."""

    def __init__(
        self, name: str, texts: pa.Array, lines: Ints, path: Path, labels: tuple[str, ...] = ()
    ) -> None:
        self.name, self._lines, self._path = name, lines, path
        gaps = pa.array(GAPS.difference(labels) | {"", "?"}) if labels else _GAPS
        self.texts = pc.if_else(pc.is_in(texts, gaps), _NULL, texts)

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return self.texts.dictionary_encode()

    @property
    def distinct(self) -> pa.Array:
        """In order of appearance, as Weka orders a CSV file's labels."""
        return self._encoded.dictionary

    @cached_property
    def codes(self) -> Floats:
        """Each cell's position in `distinct`."""
        return self._encoded.indices.cast(pa.float64()).to_numpy(zero_copy_only=False)

    @cached_property
    def plain(self) -> Floats | None:
        return numbers.read_plain(self.texts)

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """The distinct texts as numbers, under each decimal mark."""
        return {decimal: numbers.read(self.distinct, decimal) for decimal in numbers.MARKS}

    @cached_property
    def decimals(self) -> set[str]:
        """The decimal marks under which the whole column is numbers."""
        if self.plain is not None:
            first = filter(None, self.texts[:5].to_pylist())
            if any("." in text and not numbers.looks_numeric(text, ["comma"]) for text in first):
                return {"point"}  # settled without the whole column
            if not self.holds("."):
                return set(numbers.MARKS)
        return {
            decimal
            for decimal, reading in self.readings.items()
            if reading.fits.all() and not np.isnan(reading.values).all()
        }

    def holds(self, text: str) -> bool:
        return bool(pc.any(pc.match_substring(self.texts, text)).as_py())

    def labels(self) -> tuple[tuple[str, ...], Floats]:
        """The texts as labels, and the cells. Labels that are all numbers go in their order."""
        labels = self.distinct.to_pylist()
        if any(parse_number(label) is None for label in labels):
            return tuple(labels), self.codes
        order = np.argsort([float(label) for label in labels], kind="stable")
        return tuple(labels[k] for k in order), recode(self.codes, np.argsort(order))

    def first(self, among: Bools) -> tuple[str, int]:
        """The first of the marked distinct texts, quoted, and its line."""
        k = int(among.argmax())
        return shorten(self.distinct[k].as_py()), int(self._lines[(self.codes == k).argmax()])

    def error(self, among: Bools, cause: str) -> InputError:
        text, line = self.first(among)
        return InputError(self._path, f"{text} in {shorten(self.name)} {cause}", line)
