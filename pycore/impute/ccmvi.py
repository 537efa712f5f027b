"""Class-centre imputation, rebuilt from its summary in the VDT paper."""

import numpy as np

from pycore.impute.base import TableImputer, fill_gaps, means_and_modes
from pycore.scaling import UnitScale
from pycore.schema import Bools, Floats, Ints, Table, Target
from pycore.stored import Stored


class CCMVI(TableImputer):
    """Fill a row from its class's centre: the class's means and modes.

    A row farther from the centre than the class's median row has its numeric fills moved by the
    class's standard deviation, to the side on which its observed values lie. A new row has no
    class, and takes the centre that is nearest on its observed features.

    Examples
    --------
    >>> X, y = [[0, 10], [1, 10], [8, 90], [9, 90]], ["p", "p", "q", "q"]
    >>> CCMVI().fit(X, y).transform([[8.5, None]]).tolist()
    [[8.5, 90.0]]
    """

    uses_class = True

    stored = Stored("scale_ present_ centres_ deviations_ thresholds_")

    def _fit(self, table: Table, target: Target) -> None:
        self.scale_ = UnitScale.fit(table)
        scaled = self.scale_.scaled(table)
        usable = (target.codes >= 0) & (target.weights > 0)
        self.present_ = np.unique(target.codes[usable])
        self.centres_ = np.empty((len(self.present_), len(table.columns)))
        self.deviations_ = np.empty_like(self.centres_)
        self.thresholds_ = np.empty(len(self.present_))
        for k, code in enumerate(self.present_):
            rows = usable & (target.codes == code)
            members, weights = scaled.take(rows), target.weights[rows]
            centre = means_and_modes(members, weights)
            self.centres_[k] = fill_gaps(centre, self.scale_.apply(self.typical_))
            squares = members.with_values(np.where(table.nominal, 0, members.values - centre) ** 2)
            self.deviations_[k] = np.sqrt(np.nan_to_num(means_and_modes(squares, weights)))
            self.thresholds_[k] = np.median(_distances(members, self.centres_[k]))

    def _fill(self, table: Table) -> Floats:
        return self._fill_by_class(table, np.full(len(table), -1))

    def _fill_training(self, table: Table, target: Target) -> Floats:
        return self._fill_by_class(table, target.codes)

    def _fill_by_class(self, table: Table, codes: Ints) -> Floats:
        if not len(self.present_):
            return self.typical_
        scaled = self.scale_.scaled(table)
        labelled: Bools = np.isin(codes, self.present_)
        chosen, unlabelled = self.present_.searchsorted(codes), scaled.take(~labelled)
        chosen[~labelled] = np.argmin([_distances(unlabelled, c) for c in self.centres_], axis=0)
        centres = self.centres_[chosen]
        beyond = _distances(scaled, centres) > self.thresholds_[chosen] + 1e-12
        side = np.sign(np.nansum((scaled.values - centres)[:, ~table.nominal], axis=1))
        moved = centres + (beyond * side)[:, None] * self.deviations_[chosen]
        fills = self.scale_.undo(np.where(table.nominal, centres, moved.clip(0, 1)))
        fills[~labelled & np.isnan(table.values).all(axis=1)] = self.typical_
        return fills


def _distances(scaled: Table, centres: Floats) -> Floats:
    """From each row to its centre, on the row's observed features."""
    squares = (scaled.values - centres) ** 2
    return np.sqrt(np.nansum(np.where(scaled.nominal, squares.clip(max=1), squares), axis=1))
