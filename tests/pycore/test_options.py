import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import pycore
from pycore.errors import Refusal
from pycore.foreign import as_table_classifier

X, Y = np.arange(24.0).reshape(12, 2), ["p", "q"] * 6
ESTIMATORS = [x for x in pycore.__all__ if hasattr(getattr(pycore, x), "fit")]


def options_with_defaults():
    for name in ESTIMATORS:
        try:
            options = getattr(pycore, name)().get_params(deep=False)
        except TypeError:  # it wraps another
            continue
        yield from ((name, option) for option in options)


@pytest.mark.parametrize(("name", "option"), list(options_with_defaults()))
def test_every_option_refuses_nonsense_by_name(name, option):
    for value in (np.nan, 1j):
        with pytest.raises(Refusal, match=f"^{option} must be .*, not {value}"):
            getattr(pycore, name)(**{option: value}).fit(X, Y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], Y[:2]), "Expected 2D array"),
        ((X, np.linspace(0, 1, 12)), "Unknown label type"),
        ((X, X), "y should be a 1d array"),
        ((X, Y, [np.nan] * 12), "sample_weight contains NaN"),
    ],
)
def test_input_that_scikit_learn_rejects_is_a_refusal(arguments, message):
    with pytest.raises(Refusal, match=message):
        pycore.ILA4().fit(*arguments)


def test_a_foreign_classifiers_complaint_is_a_refusal():
    with pytest.raises(Refusal, match="'C' parameter"):
        as_table_classifier(LogisticRegression(C=-1)).fit(X, Y)
    with pytest.raises(Refusal, match="contains NaN"):
        as_table_classifier(LogisticRegression()).fit(X, Y).predict([[np.nan, 1]])
