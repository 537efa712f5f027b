"""Classification with one LGREM mixture per class."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pycore.base import ModelSize, TableClassifier
from pycore.folds import inner_folds
from pycore.mixture import em
from pycore.mixture.calibration import Calibration
from pycore.mixture.fills import ConditionalFill, LocalFill
from pycore.mixture.gaussian import normalise, observed_means
from pycore.mixture.options import MAX_DONORS, SHARED_RULES, draw_seed
from pycore.mixture.rows import Rows, Scaling
from pycore.mixture.search import SAMPLE_TOLERANCE, quick_best
from pycore.mixture.starts import draw_starts
from pycore.mixture.text import mixture_table
from pycore.schema import Bools, Floats, Table, Target
from pycore.stored import Stored, added

FOLDS = 5
MOST_JUDGED_ROWS = 3000
MOST_CHOOSING_ROWS = 1000  # of a class, for its number of components


class _ClassFit(NamedTuple):
    rows: Rows
    mixture: em.Mixture
    complete: em.Completion
    settings: em.Settings
    unseen: Floats  # the covariance of the features that the class never shows
    n_iter: int

    def whole(self) -> em.Mixture:
        return self.mixture._replace(covariances=self.mixture.covariances + self.unseen)

    def without(self, left_out: Iterable[Bools]) -> list[em.Mixture]:
        """For each set of rows, the mixture after one M step on the others."""
        conditioned = self.mixture.conditioned(self.rows)
        memberships = normalise(self.mixture.log_joint(self.rows, conditioned))[0]
        memberships *= self.rows.weights
        completed = self.complete(conditioned, memberships) if conditioned else None
        steps = (
            em.maximise(self.rows, self.mixture, memberships * ~out, completed, self.settings)
            for out in left_out
        )
        return [
            m._replace(weights=m.weights / m.weights.sum(), covariances=m.covariances + self.unseen)
            for m in steps
        ]


class LGREMClassifier(TableClassifier):
    """One LGREM mixture per class, and Bayes' rule on the cells that a row has.

    Each class gets the number of components that BIC prefers, with covariances shrunk towards
    the pooled one. Nothing is imputed at prediction. The probabilities are calibrated on
    training rows that the mixtures leave out in turn.

    Parameters
    ----------
    max_components : int
        The most components that a class may get.
    n_init : int
        Starts for each class and number of components.
    tol : float
        Stop when ten iterations change the log-likelihood by no more than this per row.
    max_iter : int
        The most iterations of a start.
    repair_variance : bool
        Keep each variance at or above that of the observed cells, which fills would shrink.
    max_donors : int or None
        The most rows of a class that a feature's fills are drawn from. None uses all.
    random_state : int or None
        Seeds the starts and the sample of donors.

    Examples
    --------
    >>> X = [[1.0, 2.0], [1.2, np.nan], [0.9, 2.2], [5.0, 7.0], [np.nan, 7.4], [5.3, 6.8]]
    >>> LGREMClassifier().fit(X, list("aaabbb")).predict([[np.nan, 7.1]]).tolist()
    ['b']
    """

    option_rules = SHARED_RULES
    stored = Stored(
        "scaling_ priors_ mixtures_ n_iter_ calibration_", {2: added(calibration_=None)}
    )
    calibration_: Calibration | None  # None is plain Bayes' rule, as in version 1

    def __init__(
        self,
        max_components: int = 3,
        *,
        n_init: int = 3,
        tol: float = 1e-4,
        max_iter: int = 100,
        repair_variance: bool = False,
        max_donors: int | None = MAX_DONORS,
        random_state: int | None = 0,
    ) -> None:
        self.max_components = max_components
        self.n_init = n_init
        self.tol = tol
        self.max_iter = max_iter
        self.repair_variance = repair_variance
        self.max_donors = max_donors
        self.random_state = random_state

    def _fit(self, table: Table, target: Target) -> None:
        present = np.unique(target.codes).tolist()
        self.scaling_ = Scaling.learn(table, len(present))
        self.priors_ = target.class_weights() / target.weights.sum()
        numbers = self.scaling_.scale(table)
        means = observed_means(numbers, target.weights[None], 0.0)[0]
        variances = observed_means((numbers - means) ** 2, target.weights[None], 0.0)[0]
        prior = _pooled_covariance(numbers, target)
        codes, levels = table.values[:, self.scaling_.nominal], table.levels[self.scaling_.nominal]
        seed = draw_seed(self.random_state)
        fits = {}
        for label in present:
            own = target.codes == label
            # A feature that the class never shows takes the overall mean and variance.
            unseen = np.isnan(numbers[own]).all(axis=0)
            cells = np.where(unseen, means, numbers[own])
            rows = Rows(cells, codes[own], levels, target.weights[own])
            fits[label] = self._fit_class(rows, prior, np.diag(unseen * variances), seed)
        self.mixtures_ = {label: fit.whole() for label, fit in fits.items()}
        self.n_iter_ = max(1, *(fit.n_iter for fit in fits.values()))
        self.calibration_ = self._calibrate(fits, table, target, np.random.default_rng(seed))

    def _fit_class(self, rows: Rows, prior: Floats, unseen: Floats, seed: int) -> _ClassFit:
        rng = np.random.default_rng(seed)
        tolerance = self.tol * rows.total
        settings = em.Settings(tolerance, self.max_iter, self.repair_variance, prior, em.QUICK_LAG)
        start = self._best_by_bic(rows.take(rows.sample(MOST_CHOOSING_ROWS, rng)), settings, rng)
        complete = LocalFill.learn(rows, self.max_donors, rng, is_quick=True).finishing(rows)
        if len(start.weights) == 1:  # its memberships and fills never change
            settings = replace(settings, max_iter=1)
        fit = em.run_em(rows, start, complete, settings)
        return _ClassFit(rows, fit.mixture, complete, settings, unseen, fit.n_iter)

    def _best_by_bic(
        self, rows: Rows, settings: em.Settings, rng: np.random.Generator
    ) -> em.Mixture:
        """Rough fits with MEM's fills, which are far quicker than LGREM's."""
        complete = ConditionalFill().during(rows)
        settings = replace(settings, tolerance=max(self.tol, SAMPLE_TOLERANCE) * rows.total)
        most = em.most_components(rows, 2 * (rows.width + 1), self.max_components)
        found = []
        for k in range(1, most + 1):
            starts = list(draw_starts(rows, k, self.n_init, "kmeans", rng))
            if most == 1:
                return starts[0]
            fit = quick_best(starts, rows, complete, settings)
            found.append((em.bic(fit.log_likelihood, k, rows), fit.mixture))
        return min(found, key=lambda pair: pair[0])[1]

    def _calibrate(
        self, fits: dict[int, _ClassFit], table: Table, target: Target, rng: np.random.Generator
    ) -> Calibration:
        folds = inner_folds(table, target, FOLDS, rng)
        by_class = [
            fit.without(folds[target.codes == label] == fold for fold in range(FOLDS))
            for label, fit in fits.items()
        ]
        judged = rng.permutation(len(table))[:MOST_JUDGED_ROWS]
        held_out = np.empty((len(fits), len(judged)))
        for fold, mixtures in enumerate(zip(*by_class, strict=True)):
            if (own := folds[judged] == fold).any():
                rows = self.scaling_.rows(table.take(judged[own]))
                held_out[:, own] = _log_likelihoods(mixtures, rows)
        present, target = list(fits), target.take(judged)
        truth, weights = np.searchsorted(present, target.codes), target.weights
        return Calibration.fit(
            held_out, truth, weights / weights.mean(), np.log(self.priors_[present])
        )

    def _distribution(self, table: Table) -> Floats:
        present = list(self.mixtures_)
        logs = _log_likelihoods(self.mixtures_.values(), self.scaling_.rows(table))
        result = np.zeros((len(self.priors_), len(table)))
        if self.calibration_ is None:
            result[present] = normalise(np.log(self.priors_[present, None]) + logs)[0]
        else:
            result[present] = np.exp(self.calibration_.log_probabilities(logs))
        return result.T

    def notes(self) -> list[str]:
        return self.scaling_.notes(self.columns_)

    def size(self) -> ModelSize:
        return ModelSize(sum(len(m.weights) for m in self.mixtures_.values()), "components")

    def describe(self) -> str:
        sections = [
            f"Class {self.class_labels_[label]} (prior {self.priors_[label]:.2f})\n\n"
            + mixture_table(mixture, self.scaling_, self.columns_)
            for label, mixture in self.mixtures_.items()
        ]
        return "\n\n".join(["LGREM classifier: one mixture per class", *sections])


def _log_likelihoods(mixtures: Iterable[em.Mixture], rows: Rows) -> Floats:
    return np.array([normalise(mixture.log_joint(rows))[1] for mixture in mixtures])


def _pooled_covariance(numbers: Floats, target: Target) -> Floats:
    """The within-class covariance of the observed cells, with its correlations damped."""
    deviations = np.empty_like(numbers)
    for label in np.unique(target.codes):
        own = target.codes == label
        deviations[own] = numbers[own] - observed_means(numbers[own], target.weights[None, own], 0)
    counts = target.weights @ ~np.isnan(numbers)
    deviations = np.nan_to_num(deviations) * np.sqrt(target.weights[:, None] / counts)
    within = deviations.T @ deviations
    return 0.9 * within + np.diag(0.1 * within.diagonal() + 1e-4)
