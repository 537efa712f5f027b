"""Gradient boosting of symmetric trees, once for each fold, until the held-out rows stop gaining.

Every level of such a tree asks one question of all rows. That is quick to grow and to walk, and
hard to overfit.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from pycore.ensemble._kernels import Bytes, Singles, grow_symmetric, step_leaves
from pycore.ensemble.features import Features, Reals, common_gaps
from pycore.ensemble.filled import Filled, GaussianFill
from pycore.ensemble.members import Fitted, Sample, chances
from pycore.schema import Bools, Floats, Ints

MAX_ROUNDS = 400
RATE = 0.1  # at up to 4,000 rows; with more it is higher, to need fewer rounds
STRIDE, PATIENCE = 4, 12  # rounds between two looks at the held-out rows, and without a gain
PENALTY = np.float32(5)  # L2, on a leaf's value
ROW_SHARE, MAX_SEARCH_ROWS = 0.4, 10_000  # for one tree's questions; its values come from all
TRIES = 1.4  # columns at each level, times the root of their number
DRAWS = 7  # of a gap that training hardly had; the trees take them in turn
BLOCK = 64  # trees walked at a time


@dataclass(frozen=True, eq=False)
class Binning:
    """Each column of `vectors` as a byte. A gap that is not random is 0; any other is filled."""

    filler: GaussianFill
    kept_gaps: Bools  # (width,)
    cuts: list[Floats]
    draws: Floats  # (DRAWS, width): how far from its fill a gap may lie; 0 if training had many

    @classmethod
    def fit(cls, sample: Sample, filled: Filled, rng: np.random.Generator) -> "Binning":
        encoder, n_bins = sample.features.encoder, int(np.clip(len(sample) ** 0.5 / 2, 24, 250))
        kept_gaps = np.isin(encoder.sources(), encoder.gappy[sample.informative])
        cuts = []
        for cells, gaps in zip(filled.vectors.T, np.isnan(sample.features.vectors.T), strict=True):
            known = np.sort(cells[~gaps])
            values = np.unique(known)
            below = np.arange(len(values) - 1)
            if len(values) > n_bins:
                quantiles = known[np.arange(1, n_bins) * len(known) // n_bins]
                below = np.unique(values.searchsorted(quantiles).clip(max=len(values) - 2))
            cuts.append((values[below] + values[below + 1]) / 2)
        precisions = np.concatenate(
            [np.linalg.inv(c).diagonal() for c in filled.filler.covariances]
        )
        spreads = ~common_gaps(np.isnan(sample.features.vectors)) / np.sqrt(precisions)
        quantiles = ndtri((np.arange(DRAWS) + 0.5) / DRAWS)[:, None] * spreads
        return cls(filled.filler, kept_gaps, cuts, rng.permuted(quantiles, axis=0))

    def drawn(self, features: Features) -> Bytes:
        """`apply` for each draw; once, if they are all alike."""
        filled, gaps = self.filler.fill(features.vectors), np.isnan(features.vectors)
        draws = self.draws if self.draws[:, gaps.any(axis=0)].any() else self.draws[:1]
        return np.array([self.apply(features, filled + gaps * draw) for draw in draws])

    def apply(self, features: Features, filled: Floats) -> Bytes:
        """Of shape (width, rows)."""
        pairs = zip(self.cuts, filled.T, strict=True)
        bins = np.array([cuts.searchsorted(cells) + 1 for cuts, cells in pairs], np.uint8)
        bins[(np.isnan(features.vectors) & self.kept_gaps).T] = 0
        return bins


@dataclass(frozen=True, eq=False)
class SymmetricTrees:
    binning: Binning
    start: Floats  # (outputs,): one for two classes, else one for each
    splits: Ints  # (folds, rounds, depth, 3): a column, and the bins from and to which it is yes
    values: Reals  # (folds, rounds, leaves, outputs); level d's answer is bit d of the leaf

    def scores(self, features: Features) -> Floats:
        bins, depth = self.binning.drawn(features), self.splits.shape[2]
        splits, values = np.concatenate(self.splits), np.concatenate(self.values, dtype=np.float64)
        totals = np.zeros((len(features), len(self.start)))
        for first in range(0, len(splits), BLOCK):
            block = splits[first : first + BLOCK].T
            trees = np.arange(first, first + block.shape[2])
            cells, (low, high) = (
                bins[trees % len(bins), block[0]],
                block[1:, :, :, None].astype(np.uint8),
            )
            answers = ((cells >= low) & (cells <= high)).view(np.uint8)
            leaves = sum(answers[level] << level for level in range(depth))
            positions = leaves + (trees << depth)[:, None]
            totals += values.reshape(-1, len(self.start)).take(positions, axis=0).sum(axis=0)
        return _for_each_class((self.start + totals / len(self.splits)).T).T


def fit_boosting(sample: Sample, filled: Filled, rng: np.random.Generator) -> Fitted:
    binning, training = Binning.fit(sample, filled, rng.spawn(1)[0]), sample.training()
    grower = _Grower(binning.apply(sample.features, filled.vectors), sample, rng)
    sizes = np.log(sample.weighed.sum(axis=0))
    start = np.diff(sizes) if len(sizes) == 2 else sizes
    scores = np.tile(start[:, None].astype(np.float32), (len(training), 1, len(sample)))
    wanted = (sample.weighed.T[-len(start) :] > 0).astype(np.float32)
    weights = (training * sample.weights).astype(np.float32)[:, None]
    judged = sample.weighed[: sample.n_judged]
    rounds: list[tuple[Ints, Singles]] = []
    least, n_best = np.inf, 0
    # The rounds past the best are kept: the mean of the folds overfits later than each one does.
    while len(rounds) < min(MAX_ROUNDS, n_best + PATIENCE):
        for _ in range(STRIDE):
            rounds.append(grower.add_trees(_slopes(scores, wanted, weights), scores))
        held_out = _for_each_class(sample.held_out(scores).T)
        loss = -np.vdot(judged.T, np.log(chances(held_out[None])[0] + 1e-9))
        if loss < least:
            least, n_best = loss, len(rounds)
    splits, values = (np.stack(part, axis=1) for part in zip(*rounds, strict=True))
    return Fitted(SymmetricTrees(binning, start, splits.astype(np.int16), values), held_out.T)


class _Grower:
    """The settings and the working room that all trees share. More rows get deeper trees."""

    def __init__(self, bins: Bytes, sample: Sample, rng: np.random.Generator) -> None:
        self.bins, self.n_bins, self.rng = bins, bins.max(axis=1).astype(np.intp) + 1, rng
        shuffled = (rng.permutation(np.flatnonzero(rows)) for rows in sample.training())
        self.rows = [np.tile(rows, 2) for rows in shuffled]  # so that a stretch may wrap round
        self.depth = int(np.clip(np.log(len(sample)) / np.log(4) - 1, 4, 7))
        self.rate = RATE * float(np.clip((len(sample) / 4000) ** 0.25, 1, 2.5))
        self.n_tried = min(len(bins), round(TRIES * len(bins) ** 0.5))
        n_classes = sample.weighed.shape[1]
        shape = (1 << self.depth, 2 if n_classes == 2 else n_classes + 1, self.n_bins.max())
        self.room = np.empty(shape, np.float32), np.empty(shape[2], np.float32)

    def add_trees(self, slopes: Singles, scores: Singles) -> tuple[Ints, Singles]:
        """For each fold, grow a tree on a stretch of its rows, and add its values to `scores`."""
        n_folds, width, n_rows = slopes.shape
        draws = self.rng.random((n_folds, self.depth, len(self.bins)))
        tried = draws.argsort()[..., : self.n_tried].copy()
        splits = np.zeros((n_folds, self.depth, 3), np.intp)
        leaves = np.zeros((n_folds, n_rows), np.uint8)
        values = np.zeros((n_folds, width, 1 << self.depth), np.float32)
        for k, twice in enumerate(self.rows):
            half = len(twice) // 2
            first, size = int(self.rng.random() * half), math.ceil(ROW_SHARE * half)
            rows = twice[first : first + min(size, MAX_SEARCH_ROWS)]
            data = self.bins, self.n_bins, tried[k], rows, slopes[k].take(rows, axis=1).T.copy()
            grow_symmetric(*data, PENALTY, *self.room, splits[k], leaves[k])
            step_leaves(leaves[k], slopes[k], PENALTY, self.rate, values[k], scores[k])
        return splits, values[:, :-1].mT


def _slopes(scores: Singles, wanted: Singles, weights: Singles) -> Singles:
    """For each fold, the log-likelihood's slope by each output, and a curvature for them all."""
    is_pair = len(wanted) == 1
    found = 0.5 + 0.5 * np.tanh(0.5 * scores) if is_pair else chances(scores)
    curvature = (found * (1 - found)).sum(axis=1, keepdims=True) / (1 if is_pair else 2)
    return np.concatenate([wanted - found, curvature], axis=1) * weights


def _for_each_class(outputs: Floats) -> Floats:
    """Of two classes only the second has an output. Both shapes are (..., rows)."""
    return np.vstack([np.zeros_like(outputs), outputs]) if len(outputs) == 1 else outputs
