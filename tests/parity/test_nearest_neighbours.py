import numpy as np
import pytest

import weka_bridge
from pycore import NearestNeighbours


@pytest.mark.parametrize("name", ["vote", "labor", "glass"])
def test_votes_equal_ibk(name):
    """On the training rows, since IBk widens its ranges to take in each new row."""
    X, y = weka_bridge.mask(name, 0.2).data.xy()
    ibk = weka_bridge.WekaClassifier("weka.classifiers.lazy.IBk -K 3").fit(X, y)
    ours = NearestNeighbours(trim_strays=False).fit(X, y)
    # IBk starts each class's vote at 1 / rows.
    np.testing.assert_allclose(ours.predict_proba(X), ibk.predict_proba(X), atol=0.012)
