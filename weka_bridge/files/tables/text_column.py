"""One column of texts, and the ways it can be read."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import compress, count
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from pycore.matching import recode
from pycore.schema import Bools, Floats, Ints
from weka_bridge.errors import InputError
from weka_bridge.files.cells import shorten
from weka_bridge.files.tables import numbers

QUOTED_NA = "\uffffNA"  # stands for "NA" in quotes, which no CSV parser tells from NA without
_PIECE = 1 << 13


def numbering() -> defaultdict[str, int]:
    """Gives each text that it is asked for a number, in order of appearance."""
    return defaultdict(count().__next__)


def encode(texts: Iterable[str]) -> tuple[list[str], Ints]:
    """The distinct texts in order of appearance, and each text's position among them."""
    position = numbering()
    codes = np.fromiter(map(position.__getitem__, texts), np.intp)
    return list(position), codes


class TextColumn:
    """`distinct` is in order of appearance, as Weka orders labels; `codes` point into it."""

    def __init__(
        self,
        name: str,
        texts: list[str],
        cells: Floats,
        gaps: Collection[str],
        lines: Ints,
        path: Path,
    ) -> None:
        """`cells` are positions among the `texts`, until they are overwritten."""
        self.name, self._cells, self._lines, self._path = name, cells, lines, path
        self.lost_na = "NA" in gaps and "NA" in texts
        self.takes_bounds = False  # whether <0.5 is read as 0.5
        are_real = [text not in gaps for text in texts]
        self._meanings = np.full(len(texts), np.nan)
        self.distinct, self._meanings[are_real] = encode(
            text.replace(QUOTED_NA, "NA") for text in compress(texts, are_real)
        )
        self._readings: dict[str, numbers.Reading] = {}

    def spread(self, values: ArrayLike) -> Floats:
        """The cells, given a value for each distinct text."""
        return recode(self._meanings, values)[self._cells.astype(np.intp)]

    def overwrite(self, values: ArrayLike) -> None:
        """`spread`, in place. Small pieces need no fresh memory, which costs more than the work."""
        meanings = recode(self._meanings, values)
        for piece in np.array_split(self._cells, len(self._cells) // _PIECE + 1):
            piece[:] = meanings.take(piece.astype(np.intp))

    @cached_property
    def codes(self) -> Floats:
        return self.spread(np.arange(len(self.distinct)))

    def reading(self, decimal: str) -> numbers.Reading:
        """The distinct texts as numbers, under this decimal mark."""
        if decimal not in self._readings:
            self._readings[decimal] = self._read(self.distinct, decimal)
        return self._readings[decimal]

    def _read(self, texts: list[str], decimal: str) -> numbers.Reading:
        bare = [re.sub(numbers.BOUND, "", text) for text in texts] if self.takes_bounds else texts
        return numbers.read(bare, decimal)

    @cached_property
    def decimals(self) -> set[str]:
        """The decimal marks under which the whole column is numbers. Its start rules most out."""
        return {
            decimal
            for decimal in numbers.MARKS
            if self._read(self.distinct[:20], decimal).fits.all()
            and self.reading(decimal).fits.all()
            and not (self.distinct and np.isnan(self.reading(decimal).values).all())
        }

    def matches(self, pattern: str) -> Bools:
        return np.fromiter(map(bool, map(re.compile(pattern).search, self.distinct)), bool)

    def is_all(self, pattern: str) -> bool:
        return all(map(re.compile(pattern).fullmatch, self.distinct))

    def first(self, among: Bools) -> tuple[str, int]:
        """The first of the marked distinct texts, quoted, and its line."""
        k = int(among.argmax())
        return shorten(self.distinct[k]), int(self._lines[(self.codes == k).argmax()])

    def error(self, among: Bools, cause: str) -> InputError:
        text, line = self.first(among)
        return InputError(self._path, f"{text} in {shorten(self.name)} {cause}", line)
