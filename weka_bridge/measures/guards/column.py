"""A column as the guards see it: which rows share a value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pycore.schema import Floats, Ints
from weka_bridge.dataset import Attribute


@dataclass(frozen=True, eq=False)
class Cells:
    """One column's cells. All that is derived from them is worked out once, and only if asked."""

    attribute: Attribute
    values: Floats

    @property
    def name(self) -> str:
        return self.attribute.name

    @property
    def is_text(self) -> bool:
        return self.attribute.kind in ("nominal", "string")

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds whole numbers alone. Its first cells rule most columns out."""
        if self.attribute.kind != "numeric":
            return False
        return not any((x > np.floor(x)).any() for x in (self.values[:64], self.values))

    @cached_property
    def known(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.values))

    @cached_property
    def _counted(self) -> tuple[Floats, Ints]:
        return np.unique(self.values[self.known], return_counts=True)

    @property
    def distinct(self) -> Floats:
        return self._counted[0]

    @property
    def sizes(self) -> Ints:
        """How many rows have each distinct value."""
        return self._counted[1]

    @cached_property
    def codes(self) -> Ints:
        """Each cell's position among the distinct values; -1 for a gap."""
        codes = np.full(len(self.values), -1)
        codes[self.known] = np.searchsorted(self.distinct, self.values[self.known])
        return codes

    def take(self, rows: Ints) -> "Cells":
        return Cells(self.attribute, self.values[rows])
