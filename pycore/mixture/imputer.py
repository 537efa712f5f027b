"""Imputation from LGREM's clusters."""

from pycore.impute.base import TableImputer
from pycore.mixture.clusterers import LGREM
from pycore.mixture.options import MAX_DONORS, SHARED_RULES
from pycore.options import COUNT, OptionRules, or_none
from pycore.schema import Floats, Table, Target
from pycore.stored import Stored, added

LEAST_SHARE = 0.05  # of the likeliest cluster's probability: one with less has no say in a fill


class LGREMImputer(TableImputer):
    """Fills a number by kernel regression within its row's cluster, and a label by its mode.

    A row that could belong to several clusters gets the mean of their fills, by probability.

    Parameters
    ----------
    n_components : int or None
        The number of clusters. None chooses it by BIC.
    max_components : int
        The most clusters that BIC may choose.
    n_init : int
        Random starts for each number of clusters.
    tol : float
        Stop when ten iterations change the log-likelihood by no more than this per row.
    max_iter : int
        The most iterations of a start.
    repair_variance : bool
        Keep each variance at or above that of the observed cells, which fills would shrink.
    max_donors : int or None
        The most rows that a feature's fills are drawn from. None is the paper's method: all
        rows, no shortcuts, and only the likeliest cluster's fill.
    random_state : int or None
        Seeds the starts and the sample of donors.

    Examples
    --------
    >>> X = [[0.0, 0.0], [1.0, 10.0], [2.0, float("nan")], [3.0, 30.0], [4.0, 40.0]]
    >>> round(float(LGREMImputer().fit_transform(X)[2, 1]))
    20
    """

    option_rules = OptionRules(SHARED_RULES, n_components=or_none(COUNT))
    stored = Stored("clusterer_ n_iter_ least_share_", {2: added(least_share_=1.0)})

    def __init__(
        self,
        n_components: int | None = None,
        *,
        max_components: int = 10,
        n_init: int = 3,
        tol: float = 1e-3,
        max_iter: int = 100,
        repair_variance: bool = False,
        max_donors: int | None = MAX_DONORS,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.max_components = max_components
        self.n_init = n_init
        self.tol = tol
        self.max_iter = max_iter
        self.repair_variance = repair_variance
        self.max_donors = max_donors
        self.random_state = random_state

    def _fit(self, table: Table, target: Target) -> None:
        clusterer = LGREM(**self.get_params()).set_params(tol=self.tol * target.weights.sum())
        self.clusterer_ = clusterer.fit_table(table, target.weights, only_fills=True)
        self.n_iter_ = clusterer.n_iter_
        self.least_share_ = 1.0 if self.max_donors is None else LEAST_SHARE

    def _fill(self, table: Table) -> Floats:
        return self.clusterer_.fill(table, self.least_share_)
