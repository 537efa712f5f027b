"""Several models' opinions as one calibrated opinion, learnt from rows that they did not see."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from pycore.ensemble.features import Features, Reals, distinct_gaps, informative_gaps
from pycore.schema import Bools, Floats, Ints
from pycore.stored import Stored, added

FOLDS = 4
MAX_JUDGED_ROWS = 20_000
FLOOR = 1e-4  # no member may rule a class out
SOFTENING = (2.0, 1e-3)  # a temperature for likelihoods, and a probability spread over the classes
PULL_TO_PRIOR = 80.0  # on the members' weights: it is what keeps small data from misleading them
LETTING_GO = 0.14  # past this distance from its prior, the pull on a weight weakens
PULL_TO_ONE = 4.0  # on their sum
PULL_TO_ZERO = 0.5  # on the weight of the class shares
NOISES = (0.05, 0.15, 0.45)  # the variances of a contrast's noise that are tried
LEADING_SHARE = 0.7  # of the scores' variance: with less in one contrast, none is damped
LEAST_DAMPING_GAIN = 0.5  # of the summed log loss


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows, in random order: any leading part is a fair sample."""

    features: Features
    weighed: Floats  # (rows, classes): each row's weight, in the column of its class
    groups: Ints  # rows with one number share a fold
    folds: Ints

    def __len__(self) -> int:
        return len(self.weighed)

    @property
    def codes(self) -> Ints:
        return self.weighed.argmax(axis=1)

    @property
    def weights(self) -> Floats:
        return self.weighed.sum(axis=1)

    @property
    def n_judged(self) -> int:
        """How many leading rows the members are judged on."""
        return min(len(self), MAX_JUDGED_ROWS)

    @cached_property
    def informative(self) -> Bools:
        """Which columns of `features.gaps` have gaps that are not random."""
        judged = slice(self.n_judged)
        return informative_gaps(self.features.take(judged), self.weighed[judged])

    @cached_property
    def evidence(self) -> Bools:
        """`informative`, with gaps that come together counted once."""
        return distinct_gaps(self.features.gaps[: self.n_judged], self.informative)

    def training(self) -> Bools:
        """For each fold, the rows outside it: (folds, rows)."""
        return self.folds != np.arange(self.folds.max() + 1)[:, None]

    def held_out(self, scores: Reals) -> Floats:
        """From scores (folds, classes, rows), each judged row's by the fit that left it out."""
        rows = np.arange(self.n_judged)
        return scores[self.folds[rows], :, rows].astype(np.float64)

    def take(self, rows: Ints | slice) -> "Sample":
        parts = self.weighed[rows], self.groups[rows], self.folds[rows]
        return Sample(self.features.take(rows), *parts)


class Member(Protocol):
    def scores(self, features: Features) -> Floats:
        """Log-probabilities up to a factor and a constant, of shape (rows, classes)."""


Model = TypeVar("Model", bound=Member)
Real = TypeVar("Real", bound=np.floating[Any])


class Fitted(NamedTuple):
    member: Member
    held_out: Floats  # the judged rows' scores, each from a fit that did not see it


def cross_fit(
    fit: Callable[[Ints], Model],
    score: Callable[[Model, Ints], Floats],
    sample: Sample,
    max_rows: int,
) -> Fitted:
    """Fit to the first `max_rows` rows, and score the judged rows by fits that leave them out.

    `fit` and `score` are given positions in the sample.
    """
    folds = sample.folds[: sample.n_judged]
    held_out = np.empty((len(folds), sample.weighed.shape[1]))
    for fold in np.unique(folds):
        rows, others = np.flatnonzero(folds == fold), np.flatnonzero(sample.folds != fold)
        held_out[rows] = score(fit(others[: max_rows - max_rows // FOLDS]), rows)
    return Fitted(fit(np.arange(len(sample))[:max_rows]), held_out)


def chances(scores: NDArray[Real]) -> NDArray[Real]:
    """Probabilities, from scores with the classes on their second axis."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def soften(log_likelihoods: Floats, softening: tuple[float, float] = SOFTENING) -> Floats:
    """Scores from likelihoods, which are far too sure where a model is wrong about the data."""
    temperature, spread = softening
    return np.log(chances(log_likelihoods / temperature) + spread / log_likelihoods.shape[1])


@dataclass(frozen=True, eq=False)
class Pool:
    """A weighted geometric mean of the members' probabilities, each calibrated first."""

    sharpness: Floats  # (members,) inverse temperatures
    weights: Floats  # (members,) at least zero
    offsets: Floats  # (classes,) a multiple of the log class shares, which calibration distorts
    floor: float = FLOOR
    damping: Floats | None = None  # (classes, classes): see `_fit_damping`

    stored = Stored(upgrades={2: added(floor=1e-4), 3: added(damping=None)})

    @classmethod
    def fit(cls, held_out: list[Floats], weighed: Floats, trust: list[float]) -> "Pool":
        """From each member's scores for some rows, and those rows' weights by class.

        `trust` is in proportion to the weights that the members have before any row is seen.
        """
        # NumPy sums over the classes many times faster if each class's rows lie together.
        scores, weighed = list(map(np.asfortranarray, held_out)), np.asfortranarray(weighed)
        sharpness = np.array([_fit_sharpness(of_member, weighed) for of_member in scores])
        opinions = _opinions(scores, sharpness, FLOOR).mT.copy()
        prior = np.divide(trust, sum(trust))
        row_weights = weighed.sum(axis=1, keepdims=True)
        log_shares = np.log((weighed.sum(axis=0) + 0.5) / weighed.sum())

        def loss(factors: Floats) -> tuple[float, Floats]:
            weights, tilt = factors[:-1], factors[-1]
            pooled = chances(np.tensordot(weights, opinions, 1).T + tilt * log_shares)
            errors = pooled * row_weights - weighed
            distances, excess = weights - prior * weights.sum(), weights.sum() - 1
            slack = 1 + (distances / LETTING_GO) ** 2
            pulls = PULL_TO_PRIOR * distances / slack
            cost = PULL_TO_PRIOR * LETTING_GO**2 * np.log(slack).sum()
            cost += PULL_TO_ONE * excess**2 + PULL_TO_ZERO * tilt**2
            slopes = np.append(
                np.tensordot(opinions, errors.T, 2) + pulls - pulls @ prior + PULL_TO_ONE * excess,
                errors.sum(axis=0) @ log_shares + PULL_TO_ZERO * tilt,
            )
            return cost / 2 - (weighed * np.log(pooled)).sum(), slopes

        bounds = [(0, 2)] * len(prior) + [(-2, 2)]
        found = minimize(loss, [*prior, 0], jac=True, bounds=bounds, tol=1e-6).x
        weights, offsets = found[:-1], found[-1] * log_shares
        pooled = np.tensordot(weights, opinions, 1).T
        damping = _fit_damping(pooled + offsets, weighed) if len(offsets) > 2 else None
        if damping is not None:  # about the mean row, which stays where it is
            offsets += pooled.mean(axis=0) - pooled.mean(axis=0) @ damping
        return cls(sharpness, weights, offsets, FLOOR, damping)

    def opinions(self, scores: list[Floats]) -> Floats:
        """Each member's calibrated log-probabilities, of shape (members, rows, classes)."""
        return _opinions(scores, self.sharpness, self.floor)

    def combine(self, scores: list[Floats]) -> Floats:
        pooled = np.tensordot(self.weights, self.opinions(scores), 1)
        return chances((pooled if self.damping is None else pooled @ self.damping) + self.offsets)


def pooled_loss(held_out: list[Floats], weighed: Floats, trust: list[float]) -> float:
    """The summed log loss of the best pool of these members."""
    return _log_loss(Pool.fit(held_out, weighed, trust).combine(held_out), weighed)


def _log_loss(found: Floats, weighed: Floats) -> float:
    return -float((weighed * np.log(found + 1e-300)).sum())


def _fit_damping(scores: Floats, weighed: Floats) -> Floats | None:
    """A matrix that damps the contrasts between classes in which the scores vary little.

    Where the classes are grades or stages, one contrast holds nearly all that is known, and the
    others hold mostly noise. Each level of noise counts as far as it explains the rows.
    """
    centre = scores.mean(axis=0)
    deviations = scores - centre - (scores - centre).mean(axis=1, keepdims=True)
    variances, contrasts = np.linalg.eigh(deviations.T @ deviations / len(scores))
    if variances[-1] <= max(LEADING_SHARE * variances.sum(), 1e-9):
        return None
    matrices = [np.eye(len(centre))]
    losses = [_log_loss(chances(scores), weighed) - LEAST_DAMPING_GAIN]
    for noise in NOISES:
        kept = variances.clip(0) / (variances + noise)
        matrices.append((contrasts * kept / kept.max()) @ contrasts.T)
        losses.append(_log_loss(chances(deviations @ matrices[-1] + centre), weighed))
    return np.tensordot(chances(-np.array([losses]))[0], matrices, 1)


def _opinions(scores: list[Floats], sharpness: Floats, floor: float) -> Floats:
    return np.log(
        np.array([chances(s * b) for s, b in zip(scores, sharpness, strict=True)]) + floor
    )


def _fit_sharpness(scores: Floats, weighed: Floats) -> float:
    """The factor with the least log loss, by Newton's method; a prior keeps it above zero."""
    row_weights, of_truth, factor = weighed.sum(axis=1), (weighed * scores).sum(), 1.0
    for _ in range(20):
        moment = chances(factor * scores) * scores
        mean = moment.sum(axis=1)
        slope = row_weights @ mean - of_truth - 1 / factor
        curvature = row_weights @ ((moment * scores).sum(axis=1) - mean**2) + 1 / factor**2
        before, factor = factor, min(max(factor - slope / curvature, factor / 3), factor * 3, 30)
        if abs(factor - before) < 1e-3 * factor:
            break
    return factor
