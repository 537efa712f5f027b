"""The blend: which members a table of this size gets."""

import numpy as np

from pycore.ensemble.additive import fit_additive, fit_plain
from pycore.ensemble.bagged import fit_bagged
from pycore.ensemble.boosting import fit_boosting
from pycore.ensemble.filled import Basis, Filled
from pycore.ensemble.forest import FoldForest, GapForest, fit_forest
from pycore.ensemble.members import Fitted, Sample
from pycore.ensemble.mixtures import MixtureEnsemble, fit_gaussian_members
from pycore.ensemble.network import fit_networks
from pycore.ensemble.pooling import pooled_loss
from pycore.ensemble.ridge import fit_ridge
from pycore.schema import Floats, Ints
from pycore.trees.arrays import Trees

FEW_ROWS = 200  # too few for boosting, networks and the kernel
BOOSTED_CLASSES, CLASS_ROWS = 30, 50  # at most and at least: each class slows boosting
LARGE_ROWS = 2500  # from here on, the members that remember rows must show that they do
ROWS_PER_TERM = 10  # that a plain regression needs
LEAST_GAIN, LEAST_GAIN_SHARE = 1.5, 0.003  # of the summed log loss


class Blend(MixtureEnsemble):
    """Gaussians, an additive model, boosted and random trees, networks and more, pooled.

    Nothing needs tuning: the members are calibrated and weighted on training rows that they
    did not see. Gaps are marginalised or filled, and count as evidence where they are not random.
    Which members take part depends on the number of rows.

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

    def _trust(self, sample: Sample) -> dict[str, float]:
        """On few rows the linear members stand in for the smooth ones that are absent."""
        is_small = len(sample) <= FEW_ROWS
        return {
            "linear Gaussians": 4 if is_small else 1,
            "additive model": 3 if is_small else 1.5,
            **dict.fromkeys(["networks", "boosted trees"], 3),
            **dict.fromkeys(["kernel regression", "focused trees", "random trees"], 2),
            **dict.fromkeys(["quadratic Gaussians", "narrow trees"], 0.5),
        }

    def _fit_members(self, sample: Sample, rng: np.random.Generator) -> dict[str, Fitted]:
        filled, n_classes = Filled.of(sample), sample.weighed.shape[1]
        basis = Basis.fit(sample, filled)
        terms = basis.expand(sample.features, filled.vectors)
        members = fit_gaussian_members(sample)
        members["additive model"], bearing = fit_additive(sample, basis, terms)
        if len(sample) > FEW_ROWS:
            members["kernel regression"] = fit_ridge(sample, filled, bearing)
            members["networks"] = fit_networks(sample, basis, terms, bearing, rng)
            if filled.vectors.size and n_classes <= min(BOOSTED_CLASSES, len(sample) / CLASS_ROWS):
                members["boosted trees"] = fit_boosting(sample, filled, rng)

        so_far = np.log(self._pool(members, sample)[1] + 1e-300)

        def gains(added: Floats, rows: Ints | slice = slice(sample.n_judged)) -> bool:
            return _would_gain(so_far[rows], added, sample.weighed[rows])

        n_terms = filled.vectors.shape[1] * (n_classes - 1)
        if sample.features.numbers.size and len(sample) >= ROWS_PER_TERM * n_terms:
            plain = fit_plain(sample, filled)
            if gains(plain.held_out):
                members["plain regression"] = plain

        hints = np.full((len(bearing), len(sample.features.table.columns)), bearing.min())
        hints[:, basis.sources(sample.features)] = bearing[:, :-1]
        forests = [FoldForest(sample, fold, of_fold, rng) for fold, of_fold in enumerate(hints)]
        first = forests[0].focused()
        if len(sample) >= LARGE_ROWS:
            rows = np.flatnonzero(sample.folds[: sample.n_judged] == 0)
            if not gains(GapForest(Trees.join(first)).scores(sample.features.take(rows)), rows):
                return members
        focused = fit_forest(sample, [first, *(forest.focused() for forest in forests[1:])])
        members["focused trees"] = focused
        members["narrow trees"] = fit_forest(sample, [forest.narrow() for forest in forests])
        if len(sample) < LARGE_ROWS and gains(focused.held_out):
            members["random trees"] = fit_forest(sample, [forest.even() for forest in forests])
        members["mixtures"] = fit_bagged(sample, rng)
        return members


def _would_gain(so_far: Floats, added: Floats, weighed: Floats) -> bool:
    """Whether one more member's held-out scores clearly help those of the pool so far."""
    before = pooled_loss([so_far], weighed, [1])
    after = pooled_loss([so_far, added], weighed, [6, 1])
    return before - after > max(LEAST_GAIN, LEAST_GAIN_SHARE * before)
