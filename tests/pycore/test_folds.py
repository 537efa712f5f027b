import numpy as np
import pytest

from pycore.folds import inner_folds, originals
from pycore.schema import Target
from pycore.validation import to_table


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def encoded(X, y, groups=None):
    return to_table(X), Target("y", (0, 1), np.array(y), np.ones(len(y)), groups=groups)


def test_classes_are_spread_evenly(rng):
    y = np.arange(80) % 10 == 0
    folds = inner_folds(*encoded(rng.normal(size=(80, 2)), y.astype(int)), 4, rng)
    assert np.bincount(folds).tolist() == [20] * 4
    assert np.bincount(folds[y]).tolist() == [2] * 4


def test_copies_stay_together_gaps_and_all(rng):
    X = np.where(rng.random((40, 6)) < 0.2, np.nan, rng.normal(size=(40, 6)))
    rows = np.tile(np.arange(40), 3)
    folds = inner_folds(*encoded(X[rows], rows % 2), 4, rng)
    assert (folds == folds[rows]).all()
    assert np.bincount(folds).tolist() == [30] * 4


def test_a_copy_links_two_groups(rng):
    X, groups = rng.normal(size=(40, 3)), np.arange(40) // 2
    X[2::4] = X[::4]
    folds = inner_folds(*encoded(X, np.arange(40) % 2, groups), 4, rng).reshape(10, 4)
    assert (folds == folds[:, :1]).all()
    assert len(np.unique(folds)) == 4


def test_rows_that_chance_repeats_are_not_copies(rng):
    X = rng.integers(2, size=(200, 5))
    assert (originals(*encoded(X, X[:, 0])) == np.arange(200)).all()


def test_equal_rows_of_different_classes_are_not_copies(rng):
    X = rng.normal(size=(20, 3)).repeat(2, axis=0)
    assert (originals(*encoded(X, np.arange(40) % 2)) == np.arange(40)).all()
