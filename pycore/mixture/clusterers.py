"""LGREM and the four rivals of its paper."""

import numpy as np

from pycore.mixture.base import MixtureClusterer
from pycore.mixture.fills import (
    ConditionalFill,
    Filler,
    GlobalFill,
    LocalFill,
    MeanFill,
    NearestFill,
)
from pycore.mixture.regression import Donors, choose_widths
from pycore.mixture.rows import Rows


class LGREM(MixtureClusterer):
    """EM with locally tuned general regression (Abas, 2010).

    In every iteration each component fills the gaps by kernel regression on its own rows.
    The parameters and attributes are those of `MixtureClusterer`.

    >>> from pycore.mixture import mean_class_error, paper_set
    >>> X, y = paper_set(1)
    >>> X[::3, 2] = np.nan
    >>> mean_class_error(y, LGREM(n_components=3).fit_predict(X)) < 0.05
    True
    """

    def _learn_filler(self, rows: Rows, rng: np.random.Generator) -> Filler:
        return LocalFill.learn(rows, self.max_donors, rng, self._is_quick(rows))


class MEM(MixtureClusterer):
    """Maximum likelihood with gaps: EM on each component's conditional means and covariances."""

    def _learn_filler(self, rows: Rows, rng: np.random.Generator) -> Filler:
        return ConditionalFill()


class GREM(MixtureClusterer):
    """Ordinary EM, after one fill by kernel regression on all rows."""

    def _learn_filler(self, rows: Rows, rng: np.random.Generator) -> Filler:
        donors = Donors.choose(rows.numbers, rows.weights, self.max_donors, rng)
        return GlobalFill(rows.means, donors, choose_widths(donors, self._is_quick(rows)))


class MENEM(MixtureClusterer):
    """Ordinary EM, after filling with each feature's mean."""

    def _learn_filler(self, rows: Rows, rng: np.random.Generator) -> Filler:
        return MeanFill(rows.means)


class NNEM(MixtureClusterer):
    """Ordinary EM, after copying from the nearest row by the complete features."""

    def _learn_filler(self, rows: Rows, rng: np.random.Generator) -> Filler:
        donors = Donors.choose(rows.numbers, rows.weights, self.max_donors, rng)
        return NearestFill(rows.means, donors)
