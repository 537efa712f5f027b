import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from pycore import LGREM, MGEI, VDT, LGREMClassifier, LGREMImputer, NearestNeighbours
from pycore.strays import stray_limits, without_strays
from pycore.validation import to_table

RNG = np.random.default_rng(0)
NORMAL = RNG.normal(size=1000)


def two_groups(seed, stray=None):
    """Only the first column tells them apart."""
    y = np.arange(200) % 2
    X = np.random.default_rng(seed).normal(size=(200, 3)) + np.outer(y, [5, 0, 0])
    if stray is not None:
        X[7, 0] = stray
    return X, y


@pytest.mark.parametrize(
    ("usual", "strays"),
    [
        (NORMAL, []),
        (NORMAL, [-1e308, 1e308]),
        (NORMAL[:15], [80, -80]),
        (NORMAL, [99999] * 40),
        (np.arange(100) % 5, [555]),
        ([0] * 200 + [1 / 201] * 80 + [1], []),
        ([0] * 200 + [0.01, 0.02, 0.03] * 20 + [1] * 5, []),
        ([0] * 200 + [1, 2, 3] * 20, [99999]),
        (np.exp(1.5 * RNG.normal(size=20_000)), []),
        (np.append(NORMAL, NORMAL[:30] + 50), []),
        ([0] * 95 + [1, 50, 60, 70, 80], []),
        ([0] * 99 + [1], []),
        ([1, 2, 3, 1000], []),
    ],
)
def test_what_counts_as_a_stray(usual, strays):
    table = to_table(np.r_[usual, strays, np.nan][:, None])
    hidden = np.isnan(without_strays(table.values, stray_limits(table)))[:-1, 0]
    assert hidden.tolist() == [False] * len(usual) + [True] * len(strays)


@pytest.mark.parametrize("stray", [300, -99999])
@pytest.mark.parametrize("learner", [NearestNeighbours, VDT, MGEI, LGREMClassifier])
def test_one_stray_leaves_a_classifier_unmoved(learner, stray):
    clean, dirty = (learner().fit(*two_groups(0, x)).score(*two_groups(1)) for x in (None, stray))
    assert dirty == pytest.approx(clean, abs=0.015)


def test_the_whole_range_stays_available():
    model = NearestNeighbours(trim_strays=False).fit(*two_groups(0, 99999))
    assert model.score(*two_groups(1)) < 0.7


def test_clusters_and_fills_are_unmoved_and_the_stray_is_kept():
    X, y = two_groups(0, 99999)
    model = LGREM(2, n_init=3).fit(X)
    assert adjusted_rand_score(y, model.labels_) > 0.9
    assert model.notes() == ["Values far from all others count as gaps in 'x0'."]
    X[::10, 0] = np.nan
    filled = LGREMImputer(2).fit_transform(X)
    assert filled[7, 0] == 99999 and abs(filled[::10, 0]).max() < 9
