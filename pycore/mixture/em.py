"""The one EM driver. The methods differ only in the `Completion` that they hand it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pycore.mixture.gaussian import Conditioned, normalise, weighted_moments
from pycore.mixture.rows import Rows
from pycore.schema import Floats

RIDGE = 1e-6  # added to every variance, in scaled units
EMPTY = 1e-10  # a component with less membership than this keeps its place
LAG = 10  # the likelihood is compared with that of this many iterations before
QUICK_LAG = 2
COLLAPSED_VARIANCE = 1e-5
SAME_LIKELIHOOD = 1e-9  # per row: a later start must win by more than rounding


class Mixture(NamedTuple):
    """The parameters, in scaled units."""

    weights: Floats  # (components,)
    means: Floats  # (components, features)
    covariances: Floats  # (components, features, features)
    label_probabilities: Floats  # (components, labels)

    def conditioned(self, rows: Rows) -> Conditioned | None:
        """What the components expect of the numeric gaps; None if there are only labels."""
        return Conditioned(rows.numeric, self.means, self.covariances) if rows.width else None

    def log_joint(self, rows: Rows, conditioned: Conditioned | None = None) -> Floats:
        """log(weight * density of the observed cells), of shape (components, rows)."""
        terms = np.log(self.weights)[:, None]
        if self.label_probabilities.size:
            terms = terms + rows.nominal.log_probability(self.label_probabilities)
            if not rows.width:
                return terms
        if conditioned is None:
            return terms + rows.numeric.log_density(self.means, self.covariances)
        return terms + conditioned.log_density()


# The rows without gaps, shared or one copy per component, and any scatter that those copies lack.
Completed = tuple[Floats, Floats | float]
Completion = Callable[[Conditioned, Floats], Completed]  # from the E step and its memberships


@dataclass(frozen=True, eq=False)
class Settings:
    tolerance: float
    max_iter: int
    repair_variance: bool = False
    prior: Floats | None = None  # a covariance to shrink towards, worth one row per feature
    lag: int = LAG  # `tolerance` is for LAG iterations, and is scaled to this many

    def at_most(self, n_iter: int) -> "Settings":
        return replace(self, max_iter=min(self.max_iter, n_iter))


class Fit(NamedTuple):
    mixture: Mixture
    log_likelihood: float
    n_iter: int
    converged: bool


def run_em(rows: Rows, start: Mixture, complete: Completion, settings: Settings) -> Fit:
    """Iterate from one start. The likelihood may fall: only MEM's fills guarantee a rise."""
    mixture, lag = start, settings.lag
    history: list[float] = []
    while True:
        conditioned = mixture.conditioned(rows)
        memberships, log_likelihoods = normalise(mixture.log_joint(rows, conditioned))
        history.append(float(log_likelihoods @ rows.weights))
        n_iter = len(history) - 1
        change = abs(history[-1] - history[-1 - lag]) if n_iter >= lag else np.nan
        converged = change <= settings.tolerance * (lag / LAG)
        if converged or n_iter >= settings.max_iter:
            return Fit(mixture, history[-1], n_iter, converged)
        memberships *= rows.weights
        completed = complete(conditioned, memberships) if conditioned else None
        mixture = maximise(rows, mixture, memberships, completed, settings)


def maximise(
    rows: Rows, old: Mixture, memberships: Floats, completed: Completed | None, settings: Settings
) -> Mixture:
    """The M step."""
    sizes = memberships.sum(axis=1)
    weights = np.maximum(sizes, EMPTY) / rows.total
    _, means, covariances, label_probabilities = old
    if label_probabilities.size:
        label_probabilities = rows.nominal.probabilities(memberships)
    if completed is not None:
        copies, lost_scatter = completed
        means, scatter = weighted_moments(copies, memberships)
        counts = np.maximum(sizes, EMPTY)[:, None, None]
        covariances = (scatter + lost_scatter) / counts
        diagonal = np.arange(rows.width)
        if settings.repair_variance:
            floor = observed_variances(rows, means, memberships)
            covariances[:, diagonal, diagonal] = np.maximum(covariances.diagonal(0, 1, 2), floor)
        if settings.prior is not None:
            covariances = (counts * covariances + rows.width * settings.prior) / (
                counts + rows.width
            )
        covariances[:, diagonal, diagonal] += RIDGE
        if sizes.min() < EMPTY:
            empty = sizes < EMPTY
            means[empty], covariances[empty] = old.means[empty], old.covariances[empty]
    return Mixture(weights, means, covariances, label_probabilities)


def observed_variances(rows: Rows, means: Floats, memberships: Floats) -> Floats:
    """Each component's mean squared deviation over observed cells: (components, features)."""
    squares = np.where(rows.numeric.gaps, 0, rows.numbers - means[:, None, :]) ** 2
    totals = np.maximum(memberships @ rows.numeric.observed, np.finfo(float).tiny)
    return (memberships[:, None, :] @ squares)[:, 0] / totals


def is_collapsed(mixture: Mixture, rows: Rows, variance: float = COLLAPSED_VARIANCE) -> bool:
    """Whether a component has too few rows for its covariance, or is flat in some direction."""
    too_few = (mixture.weights * rows.total < rows.width + 1 - EMPTY).any()
    return bool(too_few or (np.linalg.eigvalsh(mixture.covariances) <= variance).any())


def most_likely(fits: list[Fit], rows: Rows) -> Fit:
    """The first of the fits that share the largest likelihood."""
    enough = max(fit.log_likelihood for fit in fits) - SAME_LIKELIHOOD * rows.total
    return next(fit for fit in fits if fit.log_likelihood >= enough)


def count_parameters(n_components: int, rows: Rows) -> int:
    d, labels = rows.width, int((rows.nominal.levels - 1).sum())
    return n_components * (1 + d + d * (d + 1) // 2 + labels) - 1


def bic(log_likelihood: float, n_components: int, rows: Rows) -> float:
    return -2 * log_likelihood + float(np.log(rows.total)) * count_parameters(n_components, rows)


def most_components(rows: Rows, rows_each: float, limit: int) -> int:
    """How many components the rows can support, up to `limit`."""
    supported = min(limit, int(rows.total // rows_each))
    return min(supported, len(rows.distinct)) if supported > 1 else 1
