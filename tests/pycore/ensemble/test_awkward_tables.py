"""Tables at the edge of what the five learners take."""

import numpy as np
import pandas as pd
import pytest

from pycore import Blend, BoostedTrees, Forest, MixtureEnsemble, WeightedILA4

LEARNERS = [Blend, MixtureEnsemble, WeightedILA4, Forest, BoostedTrees]
RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(24, 3)), np.arange(24) % 2
WITH_GAPS = np.where(RNG.random(X.shape) < 0.3, np.nan, X)

CASES = {
    "no columns": (pd.DataFrame(index=range(24)), Y),
    "one class": (WITH_GAPS, np.zeros(24, int)),
    "one row": (X[:1], Y[:1]),
    "a row per class": (WITH_GAPS[:3], [0, 1, 2]),
    "a class of one row": (WITH_GAPS, np.append(Y[1:], 2)),
    "classes without rows": (X, pd.Categorical(2 * Y, categories=[3, 2, 1, 0])),
    "all gaps": (np.full((24, 2), np.nan), Y),
    "constant": (np.ones((24, 2)), Y),
    "only the gaps vary": (np.where(Y[:, None], 1, np.nan), Y),
    "one gap in a constant": (np.where(np.arange(24)[:, None], 1, np.nan), Y),
    "copied columns": (WITH_GAPS[:, [0, 0, 0, 1]], Y),
    "huge": (np.sign(WITH_GAPS) * 1e300, Y),
    "tiny": (WITH_GAPS * 1e-310, Y),
    "no labels": (pd.DataFrame({"a": pd.Categorical([None] * 24), "b": X[:, 0]}), Y),
    "an identifier": (pd.DataFrame({"id": [f"r{i}" for i in range(300)]}), np.arange(300) % 2),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("learner", LEARNERS)
def test_probabilities_are_sound(learner, case, monkeypatch):
    monkeypatch.setattr("pycore.ensemble.blend.FEW_ROWS", 0)  # so that every member takes part
    monkeypatch.setattr("pycore.ensemble.blend.CLASS_ROWS", 1)
    X, y = CASES[case]
    model = learner().fit(X, y)
    chances = model.predict_proba(X)
    assert (chances >= 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert not chances[:, ~np.isin(model.classes_, y)].any()
    assert model.describe()
    if hasattr(model, "explain"):
        assert model.explain(X[:1])[0].startswith(str(model.predict(X[:1])[0]))


@pytest.mark.parametrize("learner", LEARNERS)
def test_weights_decide_between_rows_that_disagree(learner):
    X, y = np.repeat([[0.0], [1.0]], 60, axis=0), np.tile([0, 1], 60)
    model = learner().fit(X, y, sample_weight=np.where(X[:, 0] == y, 9, 1))
    assert model.predict([[0], [1]]).tolist() == [0, 1]


@pytest.mark.parametrize("learner", [Blend, MixtureEnsemble])
def test_very_uneven_weights(learner):
    model = learner().fit(WITH_GAPS, Y, sample_weight=np.logspace(-200, 200, 24))
    assert np.isfinite(model.predict_proba(X)).all()


@pytest.mark.parametrize("learner", [Blend, MixtureEnsemble, BoostedTrees])
def test_an_identifier_as_the_class_is_refused(learner):
    with pytest.raises(ValueError, match="1,001 classes are too many"):
        learner().fit(np.zeros((1001, 1)), [f"c{i}" for i in range(1001)])
