"""Nominal rows as sets of bits. An *item* is one condition `attribute = value`."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pycore.errors import Refusal
from pycore.ila import _kernels
from pycore.ila._kernels import Items, Words
from pycore.schema import Bools, Ints, Table

SLICE = 20_000_000  # the work of one call of a kernel: some tens of milliseconds


class ItemSpace:
    """The items of a table's columns, numbered by attribute and then by value."""

    def __init__(self, levels: Ints) -> None:
        self.first = np.concatenate([[0], levels.cumsum()], dtype=np.int32)  # of each attribute
        self.attribute = np.arange(len(levels), dtype=np.int32).repeat(levels)  # of each item

    def __len__(self) -> int:
        return len(self.attribute)

    def encode(self, table: Table) -> Items:
        """Each cell's item, or -1 for a gap, in the shape (attributes, rows)."""
        items = np.add(table.values.T, self.first[:-1, None], order="C")
        cells = np.fmax(items, -1.0, out=items).astype(np.int32)
        if cells.size and not -1 <= cells.min() <= cells.max() < len(self):  # kernels trust them
            raise Refusal("The rows hold a value that is none of their columns' labels.")
        return cells


class Bitsets:
    """Some rows, with `has[item]` the set of those that observe the item."""

    def __init__(self, cells: Items, space: ItemSpace, *, by_row: bool = False) -> None:
        self.cells, self.space = cells, space
        sets = np.zeros((len(space) + len(cells), n_words(len(self))), np.uint64)
        self.has, self.missing = sets[: len(space)], sets[len(space) :]
        self.row_items = np.zeros((len(self) if by_row else 0, n_words(len(space))), np.uint64)
        _kernels.pack(cells, sets, self.row_items)

    def __len__(self) -> int:
        return self.cells.shape[1]

    def take(self, rows: Ints) -> "Bitsets":
        return Bitsets(self.cells.take(rows, axis=1), self.space)

    @cached_property
    def fits(self) -> Words:
        """For each item, the rows compatible with it: they have it, or a gap in its place."""
        return self.has | self.missing[self.space.attribute]

    def having(self, items: Items) -> Words:
        return np.bitwise_and.reduce(self.has[items])

    def fitting(self, items: Items) -> Words:
        return np.bitwise_and.reduce(self.fits[items])


def n_words(n_bits: int) -> int:
    return -(-n_bits // 64)


def to_bits(flags: Bools) -> Words:
    packed = np.packbits(flags, bitorder="little").tobytes()
    return np.frombuffer(bytearray(packed.ljust(8 * n_words(len(flags)), b"\0")), np.uint64)


def members(bits: Words) -> Ints:
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool).nonzero()[0]


def batches(count: int, work_each: int) -> Iterator[slice]:
    """Parts of a long job that are each short enough for one call of a kernel."""
    step = max(1, 5 * SLICE // max(work_each, 1))
    return (slice(start, start + step) for start in range(0, count, step))
