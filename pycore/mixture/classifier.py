"""Classification with one LGREM mixture per class."""

from dataclasses import replace

import numpy as np

from pycore.base import ModelSize, TableClassifier
from pycore.mixture.em import (
    Fit,
    Mixture,
    Settings,
    bic,
    most_components,
    most_likely,
    run_em,
)
from pycore.mixture.fills import ConditionalFill, LocalFill
from pycore.mixture.gaussian import normalise, observed_means
from pycore.mixture.options import MAX_DONORS, SHARED_RULES, draw_seed
from pycore.mixture.rows import Rows, Scaling
from pycore.mixture.search import MOST_ROWS_FOR_FULL_STARTS
from pycore.mixture.starts import draw_starts
from pycore.mixture.text import mixture_table
from pycore.schema import Floats, Table, Target
from pycore.stored import Stored


class LGREMClassifier(TableClassifier):
    """One LGREM mixture per class, and Bayes' rule on the cells that a row has.

    Each class gets the number of components that BIC prefers, with covariances shrunk towards
    the pooled one. Nothing is imputed at prediction.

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
        The most rows of a class with numeric gaps that give a feature's fills, and that choose
        its number of components. None uses all.
    random_state : int or None
        Seeds the starts and the sample of donors.

    Examples
    --------
    >>> X = [[1.0, 2.0], [1.2, np.nan], [0.9, 2.2], [5.0, 7.0], [np.nan, 7.4], [5.3, 6.8]]
    >>> LGREMClassifier().fit(X, list("aaabbb")).predict([[np.nan, 7.1]]).tolist()
    ['b']
    """

    option_rules = SHARED_RULES
    stored = Stored("scaling_ priors_ mixtures_ n_iter_")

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
        self.mixtures_: dict[int, Mixture] = {}
        self.n_iter_ = 1  # the most that a kept mixture took
        for label in present:
            own = target.codes == label
            # A feature that the class never shows takes the overall mean and variance.
            unseen = np.isnan(numbers[own]).all(axis=0)
            cells = np.where(unseen, means, numbers[own])
            rows = Rows(cells, codes[own], levels, target.weights[own])
            mixture, _, n_iter, _ = self._fit_class(rows, prior, np.random.default_rng(seed))
            self.n_iter_ = max(self.n_iter_, n_iter)
            covariances = mixture.covariances + np.diag(unseen * variances)
            self.mixtures_[label] = mixture._replace(covariances=covariances)

    def _fit_class(self, rows: Rows, prior: Floats, rng: np.random.Generator) -> Fit:
        if len(rows) <= MOST_ROWS_FOR_FULL_STARTS or not rows.numeric.gaps.any():
            return self._best_by_bic(rows, prior, rng, scout=False)
        # Needless components never settle, and every iteration refills the gaps: so scout.
        sample = rows
        if self.max_donors is not None and len(rows) > self.max_donors:
            drawn = rng.choice(len(rows), self.max_donors, replace=False)
            one_with_each_feature = rows.numeric.gaps.argmin(axis=0)
            sample = rows.take(np.union1d(drawn, one_with_each_feature))
        start = self._best_by_bic(sample, prior, rng, scout=True).mixture
        complete = LocalFill.learn(rows, self.max_donors, rng).during(rows)
        return run_em(rows, start, complete, self._settings(rows, prior))

    def _settings(self, rows: Rows, prior: Floats) -> Settings:
        return Settings(self.tol * rows.total, self.max_iter, self.repair_variance, prior)

    def _best_by_bic(
        self, rows: Rows, prior: Floats, rng: np.random.Generator, *, scout: bool
    ) -> Fit:
        filler = ConditionalFill() if scout else LocalFill.learn(rows, self.max_donors, rng)
        complete = filler.during(rows)
        settings = self._settings(rows, prior)
        start = next(draw_starts(rows, 1, 1, "kmeans", rng))
        # One component has the same local fills in every iteration, so one M step is enough.
        fits = [run_em(rows, start, complete, settings if scout else replace(settings, max_iter=1))]
        for k in range(2, most_components(rows, 2 * (rows.width + 1), self.max_components) + 1):
            starts = draw_starts(rows, k, self.n_init, "kmeans", rng)
            fits.append(most_likely([run_em(rows, s, complete, settings) for s in starts], rows))
        return min(fits, key=lambda fit: bic(fit.log_likelihood, len(fit.mixture.weights), rows))

    def _distribution(self, table: Table) -> Floats:
        rows = self.scaling_.rows(table)
        log_joint = np.full((len(self.priors_), len(table)), -np.inf)
        for label, mixture in self.mixtures_.items():
            log_joint[label] = np.log(self.priors_[label]) + normalise(mixture.log_joint(rows))[1]
        return normalise(log_joint)[0].T

    def size(self) -> ModelSize:
        return ModelSize(sum(len(m.weights) for m in self.mixtures_.values()), "components")

    def describe(self) -> str:
        sections = [
            f"Class {self.class_labels_[label]} (prior {self.priors_[label]:.2f})\n\n"
            + mixture_table(mixture, self.scaling_, self.columns_)
            for label, mixture in self.mixtures_.items()
        ]
        return "\n\n".join(["LGREM classifier: one mixture per class", *sections])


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
