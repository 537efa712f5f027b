"""scikit-learn's own checks, on every estimator."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import pycore
from weka_bridge.catalogue.notation import make_learner, make_treatment
from weka_bridge.catalogue.registry import LEARNERS, TREATMENTS

CLUSTERERS = ("LGREM", "MEM", "GREM", "MENEM", "NNEM")
ESTIMATORS = [
    *map(make_learner, LEARNERS),
    make_learner("mcvrc+ila4"),
    make_learner("delete+j48"),
    *(make_treatment(name) for name in TREATMENTS if name != "delete"),  # it drops rows
    *(getattr(pycore, name)(n_components=3, n_init=2) for name in CLUSTERERS),
]


def counts_rows(estimator):
    """Whether a weight differs from a repeated row on the check's data."""
    estimator = getattr(estimator, "estimator", None) or estimator
    if hasattr(estimator, "scheme"):
        return estimator.scheme != "j48"
    is_classifier = hasattr(estimator, "predict")
    return is_classifier and type(estimator).__name__ != "BoostedTrees"


def expected_failures(estimator):
    reason = "A weight is not a repeated row: searches, samples and neighbours count rows."
    return (
        {"check_sample_weight_equivalence_on_dense_data": reason} if counts_rows(estimator) else {}
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")  # on toy data
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures, xfail_strict=True)
def test_check(estimator, check):
    check(estimator)
