"""Neural networks with one hidden layer: they find the smooth interactions that trees miss."""

from dataclasses import dataclass

import numpy as np

from pycore.ensemble.features import Features, Reals
from pycore.ensemble.filled import Basis
from pycore.ensemble.members import Fitted, Sample, chances
from pycore.schema import Floats, Ints

UNITS, ROWS_PER_UNIT = (32, 64), 100  # at least and at most
BATCH = 128
EPOCHS, MIN_STEPS = 8, 80
RATE = 0.02  # Adam's; it falls to zero over the second half of the steps
PENALTY = 20.0  # L2, against the loss of all rows
DROPOUT = 0.3  # the share of the hidden units that a training row does without
FOCUS = 0.45  # the power of a term's bearing by which it is scaled


@dataclass(frozen=True, eq=False)
class Networks:
    """The mean score of one network for each fold."""

    basis: Basis
    inner: Reals  # (networks, terms, units)
    outer: Reals  # (networks, classes, units)
    offsets: Reals  # (networks, classes, 1)

    def scores(self, features: Features) -> Floats:
        # In single precision, a row's score would depend on the rows that it is predicted with.
        terms = self.basis.expand(features).astype(np.float64)
        return _forward(terms, self.inner, self.outer, self.offsets).mean(axis=0).T


def fit_networks(
    sample: Sample, basis: Basis, terms: Reals, bearing: Reals, rng: np.random.Generator
) -> Fitted:
    """All are trained at once, each on the rows outside its fold. `bearing` is (folds, terms)."""
    training, weighed = sample.training(), sample.weighed.astype(np.float32)
    n_steps = max(MIN_STEPS, int(EPOCHS * training.sum(axis=1).mean() / BATCH))
    batches = np.stack([_batches(np.flatnonzero(rows), n_steps, rng) for rows in training], axis=1)
    n, width, n_classes = len(training), terms.shape[1], weighed.shape[1]
    units, scales = int(np.clip(len(sample) / ROWS_PER_UNIT, *UNITS)), bearing[:, None] ** FOCUS
    masks = ((rng.random((8 * BATCH, units)) > DROPOUT) / (1 - DROPOUT)).astype(np.float32)
    inner = rng.normal(0, 0.5 / np.sqrt(width), (n, width, units)).astype(np.float32)
    outer = rng.normal(0, 0.3 / np.sqrt(units), (n, n_classes, units)).astype(np.float32)
    offsets = np.tile(np.log(weighed.mean(axis=0))[:, None], (n, 1, 1))
    adams = _Adam(inner), _Adam(outer), _Adam(offsets)
    for step, rows in enumerate(batches):
        batch = terms[rows] * scales, weighed[rows].mT, masks[rng.integers(7 * BATCH) :][:BATCH]
        slopes = _slopes(*batch, inner, outer, offsets, PENALTY / len(terms))
        for adam, slope in zip(adams, slopes, strict=True):
            adam.step(slope, RATE * min(1, 2 * (1 - step / n_steps)))
    inner *= scales.mT
    scores = _forward(terms[: sample.n_judged], inner, outer, offsets)
    return Fitted(Networks(basis, inner, outer, offsets), sample.held_out(scores))


def _batches(rows: Ints, n_steps: int, rng: np.random.Generator) -> Ints:
    epochs = rng.permuted(np.tile(rows, (n_steps * BATCH // len(rows) + 1, 1)), axis=1)
    return epochs.ravel()[: n_steps * BATCH].reshape(n_steps, BATCH)


def _forward(terms: Reals, inner: Reals, outer: Reals, offsets: Reals) -> Reals:
    """Scores of shape (networks, classes, rows)."""
    return outer @ np.maximum(terms @ inner, 0).mT + offsets


def _slopes(
    terms: Reals,
    wanted: Reals,
    mask: Reals,
    inner: Reals,
    outer: Reals,
    offsets: Reals,
    penalty: float,
) -> tuple[Reals, Reals, Reals]:
    """Of the mean log loss and the penalty, by the three arrays of weights."""
    hidden = terms @ inner
    active = (hidden > 0) * mask
    hidden *= active
    found = chances(outer @ hidden.mT + offsets)
    errors = (found * wanted.sum(axis=1, keepdims=True) - wanted) / wanted.shape[2]
    return (
        terms.mT @ (errors.mT @ outer * active) + penalty * inner,
        errors @ hidden + penalty * outer,
        errors.sum(axis=2, keepdims=True),
    )


class _Adam:
    """Kingma and Ba's optimiser. It changes `weights` in place."""

    def __init__(self, weights: Reals) -> None:
        self.weights, self.n_steps = weights, 0
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, slope: Reals, rate: float) -> None:
        self.n_steps += 1
        self.mean += 0.1 * (slope - self.mean)
        self.square += 0.01 * (slope * slope - self.square)
        rate *= (1 - 0.99**self.n_steps) ** 0.5 / (1 - 0.9**self.n_steps)
        self.weights -= rate * self.mean / (np.sqrt(self.square) + 1e-7)
        if self.n_steps % 20 == 0:  # an unused unit decays to denormals, which are very slow
            for array in (self.weights, self.mean):
                array[abs(array) < 1e-12] = 1e-10
