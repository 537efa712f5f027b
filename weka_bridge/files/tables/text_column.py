"""One column of texts, and the ways it can be read."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from pycore.matching import recode
from pycore.schema import Bools, Floats, Ints
from weka_bridge.errors import InputError
from weka_bridge.files.cells import shorten
from weka_bridge.files.tables import numbers

QUOTED_NA = "\uffffNA"  # stands for "NA" in quotes, which no CSV parser tells from NA without
NAS = pa.array(["NA", QUOTED_NA])


class TextColumn:
    """`distinct` is in order of appearance, as Weka orders labels; `codes` point into it."""

    def __init__(
        self, name: str, cells: pa.DictionaryArray, gaps: Collection[str], lines: Ints, path: Path
    ) -> None:
        self.name, self._lines, self._path = name, lines, path
        texts = pc.utf8_trim_whitespace(cells.dictionary)
        are_real = ~pc.is_in(texts, pa.array(gaps, pa.string())).to_numpy(zero_copy_only=False)
        self.lost_na = "NA" in gaps and pc.is_in(NAS, texts)[0].as_py()
        merged = pc.replace_substring(texts.filter(are_real), QUOTED_NA, "NA").dictionary_encode()
        self.distinct: pa.Array = merged.dictionary
        self._meanings = np.full(len(texts), np.nan)
        self._meanings[are_real] = merged.indices.to_numpy()
        self._cells = cells.indices.to_numpy()
        self.takes_bounds = False  # whether <0.5 is read as 0.5

    def spread(self, values: ArrayLike) -> Floats:
        """The cells, given a value for each distinct text."""
        return recode(self._meanings, values).take(self._cells)

    @cached_property
    def codes(self) -> Floats:
        return self.spread(np.arange(len(self.distinct)))

    @cached_property
    def readings(self) -> dict[str, numbers.Reading]:
        """The distinct texts as numbers, under each decimal mark."""
        texts = self.distinct
        texts = pc.replace_substring_regex(texts, numbers.BOUND, "") if self.takes_bounds else texts
        return {decimal: numbers.read(texts, decimal) for decimal in numbers.MARKS}

    @cached_property
    def decimals(self) -> set[str]:
        """The decimal marks under which the whole column is numbers."""
        return {
            decimal
            for decimal, reading in self.readings.items()
            if reading.fits.all() and not (len(self.distinct) and np.isnan(reading.values).all())
        }

    def matches(self, pattern: str) -> Bools:
        return pc.match_substring_regex(self.distinct, pattern).to_numpy(zero_copy_only=False)

    def first(self, among: Bools) -> tuple[str, int]:
        """The first of the marked distinct texts, quoted, and its line."""
        k = int(among.argmax())
        return shorten(self.distinct[k].as_py()), int(self._lines[(self.codes == k).argmax()])

    def error(self, among: Bools, cause: str) -> InputError:
        text, line = self.first(among)
        return InputError(self._path, f"{text} in {shorten(self.name)} {cause}", line)
