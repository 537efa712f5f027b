"""Columns that say whose row it is, where a subject has several rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pycore.schema import Floats, Ints
from weka_bridge.measures.guards.column import Cells
from weka_bridge.measures.guards.identifiers import is_in_order
from weka_bridge.measures.guards.names import suggests_identifier, suggests_subject

MIN_SUBJECTS, MANY_SUBJECTS = 8, 20
MAX_PAIRS, MAX_COLUMNS = 1_000, 40  # of those compared, so that the time stays linear


@dataclass(frozen=True, eq=False)
class Suspect:
    """The evidence that a column's values are subjects. Each likeness is 0 by chance, up to 1."""

    cells: Cells
    is_code: bool  # labels, or numbers that were dealt out
    in_runs: bool  # a value's rows stand together
    is_even: bool  # each value has about as many rows, as by design
    is_crowd: bool  # many values, none of them much commoner than the rest
    class_likeness: float  # of two rows with one value, against any two rows
    class_step: float  # how much of that is lost between neighbouring values
    likeness: float  # of their other cells, against neighbouring values; the mean over columns
    fixed_columns: int  # other columns that all but never change within a value

    @property
    def is_subject(self) -> bool:
        has_one_class = self.class_likeness >= 0.95
        if suggests_subject(self.cells.name):
            needed = 0 if self.is_crowd else 0.3
            return self.in_runs or self.is_even or max(self.likeness, self.class_likeness) > needed
        if suggests_identifier(self.cells.name) and (self.is_crowd or self.is_even):
            return self.in_runs or has_one_class or self.likeness >= 0.1 or self.fixed_columns > 0
        is_laid_out = self.in_runs or self.is_even
        if has_one_class:
            if self.is_code and self.is_even and (self.in_runs or self.likeness >= 0.25):
                return True
            if self.is_code and self.is_crowd and is_laid_out:
                return True
            return self.is_crowd and self.likeness >= (0.1 if self.is_code else 0.5)
        if self.is_code and self.in_runs and self.is_even:
            return self.likeness >= 0.25 or self.class_step >= 0.3
        needed = 0.5 if self.is_code and is_laid_out else 0.7
        is_likely = self.is_code or is_laid_out or self.cells.sizes.mean() >= 3
        return self.is_crowd and is_likely and self.likeness >= needed

    @property
    def is_doubtful(self) -> bool:
        has_the_shape = self.is_code and (self.is_crowd or self.in_runs or self.is_even)
        is_telling = max(self.likeness, self.class_step) >= 0.3
        return suggests_identifier(self.cells.name) or (has_the_shape and is_telling)

    @property
    def rank(self) -> tuple[float, ...]:
        """Of several suspects the highest is taken: of two with one class each, the coarser."""
        name, has_one_class = self.cells.name, self.class_likeness >= 0.95
        hints = suggests_subject(name), suggests_identifier(name), self.is_code, has_one_class
        return *hints, -len(self.cells.distinct) if has_one_class else self.likeness


class Lineup:
    """Weighs columns as subjects, by whether rows with one value resemble each other."""

    def __init__(self, features: Sequence[Cells], classes: Ints) -> None:
        self._classes = classes
        self._random = np.random.default_rng(0)
        self._shuffled = self._random.permutation(len(classes))
        spaced = np.linspace(0, len(features) - 1, min(len(features), MAX_COLUMNS)).astype(int)
        self._compared = [features[j] for j in spaced]
        self._scaled: Floats | None = None
        self._unlikely = 0  # columns weighed that look like any count; a table may have thousands

    def suspect(self, cells: Cells) -> Suspect | None:
        """None for a column that has not even the shape of one."""
        if not (cells.is_text or cells.is_whole):
            return None
        is_named = suggests_identifier(cells.name)
        sizes, n = cells.sizes, len(cells.known)
        if len(sizes) < (5 if suggests_subject(cells.name) else MIN_SUBJECTS):
            return None
        repeating = sizes[sizes > 1]
        if n < len(cells.values) / 2 or sizes.max() > n / 4:
            return None
        if len(repeating) < 3 or repeating.sum() < n / 20:
            return None

        values = cells.values[cells.known]
        starts = np.flatnonzero(np.diff(values, prepend=np.nan))
        in_runs = len(starts) - len(sizes) <= (n - len(sizes)) / 10
        is_even = sizes.mean() >= 1.8 and sizes.std() <= 0.2 * sizes.mean()
        is_even &= in_runs or sizes.var() <= sizes.mean() / 3  # chance evens out large counts too
        are_many = len(sizes) >= max(MANY_SUBJECTS, np.sqrt(n) / 2)
        is_crowd = are_many and sizes.max() <= n / 8 and sizes.std() <= 1.1 * sizes.mean()
        if not (is_named or cells.is_text or in_runs or is_even):
            self._unlikely += is_crowd
            if not is_crowd or self._unlikely > MAX_COLUMNS:
                return None
        firsts = values[np.sort(np.unique(values, return_index=True)[1])]
        is_dense = len(sizes) >= 0.9 * (np.ptp(cells.distinct) + 1)
        is_code = cells.is_text or is_named or is_dense or is_in_order(firsts)

        first, same, neighbour = self._pairs(cells)
        stranger = self._random.choice(cells.known, len(first))
        classes = np.where(self._classes >= 0, self._classes, np.nan)[:, None]
        unlike = [np.sign(np.abs(classes[first] - classes[x])) for x in (same, stranger, neighbour)]
        class_likeness, class_step = (_likeness(unlike[0], x)[0] for x in unlike[1:])
        class_step *= min(np.nansum(unlike[2]) / max(np.nansum(unlike[1]), 1), 1)
        others = [x is not cells for x in self._compared]
        apart = [self._distances(first, x)[:, others] for x in (same, neighbour)]
        likeness, each = _likeness(*apart)
        return Suspect(
            cells,
            bool(is_code),
            bool(in_runs),
            bool(is_even),
            bool(is_crowd),
            class_likeness,
            class_step,
            likeness,
            int((each >= 0.95).sum()),
        )

    def _pairs(self, cells: Cells) -> tuple[Ints, Ints, Ints]:
        """Rows, and for each another with its value, and one with the next value.

        Patients of 60 are like those of 61, but patient 60 is no more like 61 than like anyone.
        """
        rows = self._shuffled[cells.codes[self._shuffled] >= 0]
        rows = rows[np.argsort(cells.codes[rows], kind="stable")]
        places = np.flatnonzero(np.diff(cells.codes[rows]) == 0)
        places = self._random.permutation(places)[:MAX_PAIRS]
        codes, last = cells.codes[rows[places]], len(cells.sizes) - 1
        beside = np.where(codes < last, codes + 1, codes - 1)
        neighbours = cells.sizes.cumsum()[beside] - 1 - self._random.integers(cells.sizes[beside])
        return rows[places], rows[places + 1], rows[neighbours]

    def _distances(self, rows: Ints, others: Ints) -> Floats:
        """By column: whether labels differ, or the squared gap between numbers' ranks."""
        if self._scaled is None:
            self._scaled = np.full((len(self._classes), len(self._compared)), np.nan)
            for j, cells in enumerate(self._compared):
                ranks = (cells.sizes.cumsum() - cells.sizes / 2) / len(cells.values)
                scale = cells.distinct if cells.is_text else ranks
                self._scaled[cells.known, j] = scale[cells.codes[cells.known]]
        return np.minimum((self._scaled[rows] - self._scaled[others]) ** 2, 1)


def subject_numbers(cells: Cells) -> Ints:
    """A number for each row's subject. A gap between two rows of one subject is that subject's,
    in a file that is sorted by subject; any other row with a gap stands alone."""
    codes, known = cells.codes.copy(), cells.known
    if np.count_nonzero(np.diff(codes[known])) < len(cells.distinct):
        gaps = np.flatnonzero(codes < 0)
        gaps = gaps[(gaps > known[0]) & (gaps < known[-1])]
        after = np.searchsorted(known, gaps)
        before, following = codes[known[after - 1]], codes[known[after]]
        codes[gaps] = np.where(before == following, before, -1)
    codes[codes < 0] = len(cells.distinct) + np.arange((codes < 0).sum())
    return codes


def _likeness(within: Floats, between: Floats) -> tuple[float, Floats]:
    """One less the ratio of these distances: over all columns, and for each. 0 if within chance."""
    paired = np.isfinite(within + between)
    within, between = np.where(paired, within, 0), np.where(paired, between, 0)
    varies = np.count_nonzero(within + between, axis=0) >= 5
    if not varies.any():
        return 0.0, np.zeros(0)
    gains = (between - within)[:, varies] / np.maximum(between.sum(0), within.sum(0))[varies]
    each, by_pair = gains.sum(axis=0), gains.mean(axis=1)
    is_clear = each > 3.5 * np.linalg.norm(gains, axis=0)
    mean = float(by_pair.sum())
    return mean * bool(mean > 3.5 * np.linalg.norm(by_pair)), each * is_clear
