"""The blend: the mixture ensemble's members, a forest, a kernel regression and weighted rules."""

import numpy as np

from pycore.ensemble.forest import fit_forest
from pycore.ensemble.mixtures import MixtureEnsemble
from pycore.ensemble.pooling import Fitted, Sample
from pycore.ensemble.ridge import fit_ridge
from pycore.ensemble.rules import fit_boosted, fit_rules, suits_boosting


class Blend(MixtureEnsemble):
    """Mixtures, Gaussians, random trees, a kernel regression and weighted rules, pooled.

    Nothing needs tuning: the members are calibrated and weighted on training rows that they
    did not see. Gaps are marginalised, and also count as evidence where they are not random.
    With over 3,000 rows, boosted trees join in.

    Parameters
    ----------
    random_state : int
        The seed of the trees, of the mixtures' starts and of the rows that are held out.

    Attributes
    ----------
    members_ : dict, from each member's name to its fitted model.
    pool_ : their calibration, and their `weights` in the same order.

    Examples
    --------
    >>> X = [[0, 1], [1, np.nan], [np.nan, 0], [8, 9], [9, np.nan], [np.nan, 8]]
    >>> Blend().fit(X, list("pppqqq")).predict([[np.nan, 9]]).tolist()
    ['q']
    """

    def _fit_members(self, sample: Sample, rng: np.random.Generator) -> dict[str, Fitted]:
        members = super()._fit_members(sample, rng) | {
            "random trees": fit_forest(sample, 0, rng),
            "focused trees": fit_forest(sample, 0.6, rng),
            "kernel regression": fit_ridge(sample, rng),
            "weighted rules": fit_rules(sample),
        }
        if suits_boosting(sample):
            members["boosted trees"] = fit_boosted(sample)
        return members
