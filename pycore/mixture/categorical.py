"""Independent nominal features within a component. A gap adds no term and no count.

A component's probabilities are one flat vector: the first feature's labels, then the second's.
Memberships are (components, rows), already multiplied by any row weights.
"""

import numpy as np
from scipy.sparse import csr_array

from pycore.schema import Floats, Ints

DENSE_CELLS = 50_000  # below this, a sparse product costs more to set up than it saves
DENSE_LEVELS = 5  # nor does it pay with so few labels a column


class NominalRows:
    """Label positions of shape (rows, features) with NaN for gaps, and each feature's levels."""

    def __init__(self, codes: Floats, levels: Ints) -> None:
        self.levels = levels
        self.offsets = np.cumsum(levels) - levels
        rows, features = np.nonzero(~np.isnan(codes))
        labels = codes[rows, features].astype(np.intp) + self.offsets[features]
        shape = (int(levels.sum()), len(codes))
        if shape[0] * shape[1] <= max(DENSE_CELLS, DENSE_LEVELS * codes.size):
            self.indicators = np.zeros(shape)
            self.indicators[labels, rows] = 1
        else:
            self.indicators = csr_array((np.ones(len(rows)), (labels, rows)), shape=shape)
        self._sizes = levels[levels > 0]
        self._starts = self.offsets[levels > 0]

    def counts(self, memberships: Floats) -> Floats:
        """Each component's total membership of each label: (components, labels)."""
        return (self.indicators @ memberships.T).T

    def probabilities(self, memberships: Floats, smoothing: Floats | float = 1.0) -> Floats:
        """Label frequencies of shape (components, labels), after `smoothing` is added to counts."""
        counts = self.counts(memberships) + smoothing
        totals = np.add.reduceat(counts, self._starts, axis=1)
        return counts / totals.repeat(self._sizes, axis=1)

    def log_probability(self, probabilities: Floats) -> Floats:
        """Each component's log-probability of each row's observed labels: (components, rows)."""
        return self.total(np.log(probabilities))

    def total(self, terms: Floats) -> Floats:
        """The sum of `terms` (components, labels) over each row's labels: (components, rows)."""
        return np.ascontiguousarray(terms @ self.indicators)

    def split(self, probabilities: Floats) -> list[Floats]:
        """The flat vectors as one (components, levels) array per feature."""
        spans = zip(self.offsets, self.levels, strict=True)
        return [probabilities[:, start : start + size] for start, size in spans]
