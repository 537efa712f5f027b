"""The blend: which members a table of this size gets."""

from itertools import chain

import numpy as np

from pycore.ensemble.additive import fit_additive, fit_plain
from pycore.ensemble.bagged import fit_bagged
from pycore.ensemble.boosting import fit_boosting
from pycore.ensemble.filled import Basis, Filled
from pycore.ensemble.forest import GapForest, fit_forest, grow_parts
from pycore.ensemble.mixtures import MixtureEnsemble, fit_gaussian_members
from pycore.ensemble.network import fit_networks
from pycore.ensemble.pooling import Fitted, Sample, pooled_loss
from pycore.ensemble.ridge import fit_ridge
from pycore.schema import Floats, Ints
from pycore.trees.arrays import Trees

MEDIUM_ROWS = 500  # from here on, boosting and networks earn their time
BOOSTED_CLASSES, CLASS_ROWS = 30, 100  # at most and at least: each class slows boosting
LARGE_ROWS = 2500  # from here on, the members that remember rows must show that they do
ROWS_PER_TERM = 10  # that a plain regression needs
FOCUS = 0.6
LEAST_GAIN, LEAST_GAIN_SHARE = 2.0, 0.003  # of the summed log loss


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

    def _fit_members(self, sample: Sample, rng: np.random.Generator) -> dict[str, Fitted]:
        filled, n_classes = Filled.of(sample), sample.weighed.shape[1]
        basis = Basis.fit(sample, filled)
        terms = basis.expand(sample.features, filled.vectors)
        members = fit_gaussian_members(sample)
        members["additive model"] = fit_additive(sample, basis, terms)
        if len(sample) >= MEDIUM_ROWS:
            members["networks"] = fit_networks(sample, basis, terms, rng)
            if filled.vectors.size and n_classes <= min(BOOSTED_CLASSES, len(sample) / CLASS_ROWS):
                members["boosted trees"] = fit_boosting(sample, filled, rng)

        n_terms = filled.vectors.shape[1] * (n_classes - 1)
        if sample.features.numbers.size and len(sample) >= ROWS_PER_TERM * n_terms:
            plain = fit_plain(sample, filled)
            if _would_gain(members, sample, np.arange(sample.n_judged), plain.held_out):
                members["plain regression"] = plain

        parts = grow_parts(sample, FOCUS, rng)
        first = next(parts)
        if len(sample) >= LARGE_ROWS:
            rows = np.flatnonzero(sample.folds[: sample.n_judged] == 0)
            scores = GapForest(Trees.join(first)).scores(sample.features.take(rows))
            if not _would_gain(members, sample, rows, scores):
                return members
        members["focused trees"] = fit_forest(sample, chain([first], parts))
        if len(sample) < LARGE_ROWS:
            members["random trees"] = fit_forest(sample, grow_parts(sample, 0, rng))
        members["mixtures"] = fit_bagged(sample, rng)
        members["kernel regression"] = fit_ridge(sample, filled)
        return members


def _would_gain(members: dict[str, Fitted], sample: Sample, rows: Ints, added: Floats) -> bool:
    """Whether one more member, with these held-out scores for some rows, clearly helps there."""
    theirs, weighed = [scores[rows] for _, scores in members.values()], sample.weighed[rows]
    before, after = pooled_loss(theirs, weighed), pooled_loss([*theirs, added], weighed)
    return before - after > max(LEAST_GAIN, LEAST_GAIN_SHARE * before)
