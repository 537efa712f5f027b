"""Several models' opinions as one calibrated opinion, learnt from rows that they did not see."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from pycore.ensemble.members import chances
from pycore.schema import Floats
from pycore.stored import Stored, added

FLOOR = 1e-4  # no member may rule a class out
PULL_TO_PRIOR = 80.0  # on the members' weights: it is what keeps small data from misleading them
LETTING_GO = 0.14  # past this distance from its prior, the pull on a weight weakens
PULL_TO_ONE = 4.0  # on their sum
PULL_TO_ZERO = 0.5  # on the weight of the class shares
NOISES = (0.05, 0.15, 0.45)  # the variances of a contrast's noise that are tried
LEADING_SHARE = 0.7  # of the scores' variance: with less in one contrast, none is damped
LEAST_DAMPING_GAIN = 0.5  # of the summed log loss


@dataclass(frozen=True, eq=False)
class Pool:
    """A weighted geometric mean of the members' probabilities, each calibrated first."""

    sharpness: Floats  # (members,) inverse temperatures
    weights: Floats  # (members,) at least zero
    offsets: Floats  # (classes,) they restore the class shares, which pooling distorts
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
