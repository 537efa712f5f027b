"""A treatment of missing values in front of any classifier, fitted as one."""

from typing import Any

from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if

from pycore.base import TableClassifier
from pycore.foreign import as_table_classifier
from pycore.impute.foreign import as_treatment
from pycore.impute.simple import MI, Delete
from pycore.schema import Floats, Table, Target
from pycore.stored import Stored
from pycore.wrapping import Wrapping


class Treated(Wrapping):
    """Treat the gaps, then learn. The treatment is learnt from the training rows alone.

    Parameters
    ----------
    treatment : treatment or imputer
        `Delete()`, one of our imputers such as `KNNI()`, or anything with `fit` and `transform`
        that fills gaps. Labels stay labels for the learner.
    estimator : classifier
        One of ours, a `WekaClassifier` or any of scikit-learn's. If it refuses gaps, new rows
        after `Delete` get means and modes.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[0.0], [1.0], [None], [9.0], [8.0]], ["p", "p", "q", "q", "q"]
    >>> Treated(MI(), LogisticRegression()).fit(X, y).predict([[0.5]]).tolist()
    ['p']
    """

    accepts_infinity = True  # the treatment and the learner decide for themselves

    stored = Stored("treatment_ estimator_ filler_")

    def __init__(self, treatment: Any, estimator: Any) -> None:
        self.treatment = treatment
        self.estimator = estimator

    def _fit(self, table: Table, target: Target) -> None:
        self.treatment_ = as_treatment(self.treatment)
        table, target = self.treatment_.treat_training(table, target)
        self.estimator_: Any = as_table_classifier(self.estimator).fit_table(table, target)
        leaves_gaps = isinstance(self.treatment, Delete)
        needs_fills = leaves_gaps and not get_tags(self.estimator).input_tags.allow_nan
        self.filler_ = MI().fit_table(table, target) if needs_fills else None

    def _treat(self, table: Table) -> Table:
        table = self.treatment_.treat_new(table)
        return table if self.filler_ is None else self.filler_.treat_new(table)

    def _distribution(self, table: Table) -> Floats:
        return self.estimator_.distribution(self._treat(table))

    def describe(self) -> str:
        return f"Missing values: {self.treatment_!r}\n\n{self.estimator_.describe()}"

    def notes(self) -> list[str]:
        return [*self.treatment_.notes(), *self.estimator_.notes()]

    def statistics(self, table: Table) -> dict[str, float]:
        if type(self.estimator_).statistics is TableClassifier.statistics:
            return {}  # it has none, so the rows need not be treated again
        return self.estimator_.statistics(self._treat(table))

    @available_if(lambda self: hasattr(self.estimator, "explain"))
    def explain(self, X: Any) -> list[str]:
        """The learner's explanation of each row, as the treatment left it."""
        table = self._read_new(X)
        return self.estimator_.explain(self._treat(table))

    @property
    def rules_(self) -> Any:
        return self.estimator_.rules_

    @available_if(lambda self: hasattr(self.estimator, "rules_frame"))
    def rules_frame(self) -> Any:
        return self.estimator_.rules_frame()


def untreated(model: Any) -> Any:
    """The learner behind any treatments and tuning; the fitted one, once there is one."""
    while isinstance(model, Wrapping):
        model = getattr(model, "estimator_", model.estimator)
    return model
