"""scikit-learn's clusterer interface, shared by LGREM and its rivals."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning

from pycore.base import TableEstimator
from pycore.errors import Refusal
from pycore.mixture import em
from pycore.mixture.fills import Filler
from pycore.mixture.gaussian import normalise
from pycore.mixture.options import MAX_DONORS, SHARED_RULES, draw_seed
from pycore.mixture.rows import Rows, Scaling, listed
from pycore.mixture.search import Search, is_large, search_for
from pycore.mixture.starts import PASSES
from pycore.mixture.text import mixture_table
from pycore.options import COUNT, OptionRules, one_of, or_none
from pycore.schema import Floats, Ints, Table
from pycore.stored import Stored
from pycore.validation import to_weights

COLLAPSE_NOTE = (
    "Every start collapsed: a cluster has too few rows for its covariance, or next to no spread "
    "in some direction. Try fewer clusters, or leave out columns with few distinct values."
)


class MixtureClusterer(ClusterMixin, TableEstimator):
    """A Gaussian mixture with full covariances, for numeric and nominal columns with gaps.

    Parameters
    ----------
    n_components : int or None
        The number of clusters. None chooses it by BIC.
    max_components : int
        The most clusters that BIC may choose.
    n_init : int
        Random starts; the most likely result that has not collapsed is kept.
    init : str
        'kmeans' improves each start's random centres first; 'random' does not.
    tol : float
        Stop when ten iterations change the log-likelihood by no more than this.
    max_iter : int
        The most iterations of a start.
    repair_variance : bool
        Keep each variance at or above that of the observed cells, which fills would shrink.
    max_donors : int or None
        The most rows that a feature's fills are drawn from. None uses all, in quadratic time,
        and takes none of the shortcuts for over 200 rows either.
    random_state : int or None
        Seeds the starts and the sample of donors.

    Attributes
    ----------
    labels_ : array of shape (rows,)
    n_components_, n_iter_, converged_, collapsed_
        Of the start that was kept.
    bic_by_components_ : dict
        The BIC of each number of clusters that was tried.
    weights_, means_, covariances_
        In the user's units, over the numeric columns that vary (`numeric_features_`).
    """

    option_rules = OptionRules(SHARED_RULES, n_components=or_none(COUNT), init=one_of(*PASSES))
    stored = Stored(
        "scaling_ filler_ mixture_ labels_ n_components_ bic_by_components_ "
        "n_iter_ converged_ collapsed_"
    )

    def __init__(
        self,
        n_components: int | None = None,
        *,
        max_components: int = 10,
        n_init: int = 20,
        init: str = "kmeans",
        tol: float = 1e-10,
        max_iter: int = 500,
        repair_variance: bool = False,
        max_donors: int | None = MAX_DONORS,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.max_components = max_components
        self.n_init = n_init
        self.init = init
        self.tol = tol
        self.max_iter = max_iter
        self.repair_variance = repair_variance
        self.max_donors = max_donors
        self.random_state = random_state

    def _learn_filler(self, rows: Rows, rng: np.random.Generator) -> Filler:
        """The hook: what this method does about gaps."""
        raise NotImplementedError

    def _is_quick(self, rows: Rows) -> bool:
        return self.max_donors is not None and is_large(rows)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster X of shape (rows, features). `y` is not used."""
        table = self._read_training(X)
        self.fit_table(table, to_weights(sample_weight, len(table)))
        if self.collapsed_ and self.n_components_ > 1:
            warnings.warn(COLLAPSE_NOTE, ConvergenceWarning, stacklevel=2)
        return self

    def fit_table(self, table: Table, weights: Floats, *, only_fills: bool = False) -> Self:
        """`fit` for data that is already encoded. It warns through `notes` only.

        With `only_fills`, the clusters of all but small data stay rough.
        """
        if len(table) and not weights.any():
            raise Refusal("No row has a weight above zero.")
        training = table.take(weights > 0)
        self._learn_columns(training)
        self.scaling_ = Scaling.learn(training, min(self.n_components or 1, len(training)))
        rows = self.scaling_.rows(training, weights[weights > 0])
        if self.n_components and self.n_components > len(rows.distinct):
            raise Refusal(
                f"{self.n_components} clusters need as many distinct rows, but the data has "
                f"{len(rows.distinct)} (n_samples={len(rows)}). Ask for fewer."
            )
        seed = draw_seed(self.random_state)
        self.filler_ = self._learn_filler(rows, np.random.default_rng([seed, 0]))
        kind = Search if self.max_donors is None else search_for(rows, only_fills)
        self.mixture_, _, self.n_iter_, self.converged_ = self._search(kind, rows, seed)
        self.n_components_ = len(self.mixture_.weights)
        self.collapsed_ = em.is_collapsed(self.mixture_, rows)
        self.labels_ = self.distribution(table).argmax(axis=1)
        self.filler_ = self.filler_.settled(self.labels_[weights > 0])
        return self

    def _search(self, kind: type[Search], rows: Rows, seed: int) -> em.Fit:
        seen = rows.with_numbers(self.filler_.before(rows.numbers))
        settings = em.Settings(self.tol, self.max_iter, self.repair_variance)
        search = kind(rows, seen, self.filler_, settings, self.n_init, self.init, seed)
        if self.n_components:
            fit = search.best_start(self.n_components)
            likelihoods = {self.n_components: fit.log_likelihood}
        else:
            fit, likelihoods = search.by_bic(self.max_components)
        stretch = float(self.scaling_.log_stretch(seen) @ rows.weights)
        self.bic_by_components_ = {
            k: em.bic(likelihood - stretch, k, rows) for k, likelihood in likelihoods.items()
        }
        return fit

    def _rows(self, table: Table) -> Rows:
        rows = self.scaling_.rows(self._hide_unseen(table))
        return rows.with_numbers(self.filler_.before(rows.numbers))

    def distribution(self, table: Table) -> Floats:
        """`predict_proba` for rows in the training columns."""
        return normalise(self.mixture_.log_joint(self._rows(table)))[0].T

    def log_likelihoods(self, table: Table) -> Floats:
        """`score_samples` for rows in the training columns."""
        rows = self._rows(table)
        return normalise(self.mixture_.log_joint(rows))[1] - self.scaling_.log_stretch(rows)

    def fill(self, table: Table, least_share: float = 1.0) -> Floats:
        """The values of rows in the training columns, with gaps filled from each row's cluster.

        Other clusters count too, by their probability, if that is `least_share` of the best one's.
        Columns that did not vary in training stay as they are.
        """
        rows, scaling, mixture = self._rows(table), self.scaling_, self.mixture_
        logs = mixture.log_joint(rows)
        shares = np.exp(logs - logs.max(axis=0))
        shares *= (shares > least_share) | (logs.argmax(axis=0) == np.arange(len(logs))[:, None])
        shares /= shares.sum(axis=0)
        fills = table.values.copy()
        fills[:, scaling.numeric] = scaling.unscale(self.filler_.after(rows, mixture, shares))
        by_column = rows.nominal.split(mixture.label_probabilities)
        for j, probabilities in zip(scaling.nominal, by_column, strict=True):
            probabilities = probabilities.copy()
            probabilities[:, self.unseen_labels_.get(j, np.empty(0)).astype(np.intp)] = 0
            gaps = np.isnan(fills[:, j])
            fills[gaps, j] = _likeliest(probabilities, shares[:, gaps])
        return np.where(np.isnan(table.values), fills, table.values)

    def predict_proba(self, X: Any) -> Floats:
        """Memberships of shape (rows, clusters)."""
        return self.distribution(self._read_new(X))

    def predict(self, X: Any) -> Ints:
        """Each row's most probable cluster."""
        return self.predict_proba(X).argmax(axis=1)

    def score_samples(self, X: Any) -> Floats:
        """Each row's log-density, in the user's units."""
        return self.log_likelihoods(self._read_new(X))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def bic(self, X: Any) -> float:
        """The Bayesian information criterion on X; lower is better."""
        table = self._read_new(X)
        log_likelihood = float(self.log_likelihoods(table).sum())
        return em.bic(log_likelihood, self.n_components_, self.scaling_.rows(table))

    @property
    def numeric_features_(self) -> list[str]:
        return [self.columns_[j].name for j in self.scaling_.numeric]

    @property
    def weights_(self) -> Floats:
        return self.mixture_.weights

    @property
    def means_(self) -> Floats:
        return self.scaling_.unscale(self.mixture_.means)

    @property
    def covariances_(self) -> Floats:
        half_range = self.scaling_.unit.half_range
        return 4 * self.mixture_.covariances * half_range * half_range[:, None]

    def describe(self) -> str:
        """The fitted mixture, as text for people."""
        return mixture_table(self.mixture_, self.scaling_, self.columns_)

    def notes(self) -> list[str]:
        """What a reader of the clusters should be told."""
        notes = [COLLAPSE_NOTE] if self.collapsed_ and self.n_components_ > 1 else []
        if not self.converged_:
            notes.append(f"The likelihood had not settled after {self.n_iter_} iterations.")
        if self.n_components is None and self.n_components_ == self.max_components:
            notes.append(f"BIC chose the most clusters allowed, {self.max_components}.")
        scores = self.bic_by_components_
        if (lowest := min(scores, key=scores.__getitem__)) != self.n_components_:
            notes.append(
                f"{lowest} clusters had a lower BIC, but only in a rough or collapsed fit."
            )
        used = {*self.scaling_.numeric, *self.scaling_.nominal}
        if unused := [c.name for j, c in enumerate(self.columns_) if j not in used]:
            notes.append(f"Left out, as they never take two values: {listed(unused)}.")
        return notes + self.scaling_.notes(self.columns_)


def _likeliest(probabilities: Floats, shares: Floats) -> Ints:
    """Each row's label, among those that are some cluster's mode, which bounds the memory."""
    modes = np.unique(probabilities.argmax(axis=1))
    return modes[(shares.T @ probabilities[:, modes]).argmax(axis=1)]
