import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from pycore import Blend, MixtureEnsemble
from pycore.ensemble import blend, explaining, features, members
from pycore.ensemble import mixtures as ensemble
from pycore.schema import Target
from pycore.validation import to_table

POOLED = [Blend, MixtureEnsemble]


def shifted(n_rows, seed):
    """Two Gaussian classes with 30% gaps, and the true chance of class 1 given what is left."""
    rng = np.random.default_rng(seed)
    y, shift = rng.integers(2, size=n_rows), np.array([1.5, 1, 0.5, 0, 0])
    X = rng.normal(size=(n_rows, 5)) + (y[:, None] - 0.5) * shift
    X[rng.random(X.shape) < 0.3] = np.nan
    return X, y, expit(np.nan_to_num(X) @ shift)


@pytest.mark.parametrize("learner", POOLED)
def test_probabilities_are_near_the_true_ones(learner):
    (X, y, _), (new, _, truth) = shifted(600, 0), shifted(1000, 1)
    assert abs(learner().fit(X, y).predict_proba(new)[:, 1] - truth).mean() < 0.05


@pytest.mark.parametrize("learner", POOLED)
def test_gaps_that_tell_the_class_are_used(learner):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 3)), rng.integers(2, size=600)
    X[rng.random(600) < np.where(y, 0.9, 0.1), 1] = np.nan
    model = learner().fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.85
    assert "not random: x1\n" in model.describe()


def test_two_useful_columns_are_found_among_forty():
    X = np.random.default_rng(0).normal(size=(900, 40))
    y = (X[:, 7] > 0) ^ (X[:, 21] > 0.5)
    assert Blend().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.9


def test_the_seed_alone_decides():
    X, y, _ = shifted(80, 0)
    first, again, other = (Blend(seed).fit(X, y).predict_proba(X) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_the_scale_of_the_weights_does_not_matter():
    X, y, _ = shifted(80, 0)
    weights = np.arange(80) % 3 + 1.0
    small, large = (Blend().fit(X, y, weights * k).predict_proba(X) for k in (2**-20, 2**20))
    np.testing.assert_allclose(small, large, atol=1e-6)


def test_large_data_is_sampled_boosted_and_predicted_in_blocks(monkeypatch):
    monkeypatch.setattr(members, "MAX_JUDGED_ROWS", 300)
    monkeypatch.setattr(ensemble, "MAX_CELLS", 17 * 500)
    (X, y, _), (new, _, truth) = shifted(600, 0), shifted(200, 1)
    model = Blend().fit(X, y)
    chances = model.predict_proba(new)
    assert "boosted trees" in model.members_
    assert model.notes() == ["Blend learnt from a random 500 rows, to save memory."]
    assert abs(chances[:, 1] - truth).mean() < 0.08
    monkeypatch.setattr(ensemble, "BLOCK", 64)
    np.testing.assert_allclose(model.predict_proba(new), chances, atol=1e-5)


def test_on_large_data_the_costly_members_must_earn_their_place(monkeypatch):
    monkeypatch.setattr(blend, "LARGE_ROWS", 0)
    assert "focused trees" not in Blend().fit(*shifted(400, 0)[:2]).members_
    rng, cluster = np.random.default_rng(0), np.arange(600) % 100
    X = rng.normal(size=(100, 4))[cluster] + rng.normal(0, 0.05, (600, 4))
    assert "focused trees" in Blend().fit(X, cluster % 2).members_


@pytest.mark.parametrize("learner", POOLED)
def test_a_column_with_hundreds_of_labels_is_used(learner):
    rng = np.random.default_rng(0)
    labels = rng.integers(150, size=1000)
    X = pd.DataFrame({"zip": pd.Categorical(labels), "noise": rng.normal(size=1000)})
    y = labels % 2 ^ (rng.random(1000) < 0.05)
    assert learner().fit(X[:700], y[:700]).score(X[700:], y[700:]) > 0.89


@pytest.mark.parametrize("learner", POOLED)
def test_a_few_rows_with_gaps_do_not_decide_what_a_gap_means(learner):
    rng = np.random.default_rng(0)
    y = np.arange(1000) % 2
    X = rng.normal(size=(1000, 8)) + y[:, None]
    X[1:17:2, :4] = X[600:, :4] = np.nan
    chances = learner().fit(X[:600], y[:600]).predict_proba(X[600:])[:, 1]
    assert abs(chances - expit((X[600:, 4:] - 0.5).sum(axis=1))).mean() < 0.08


@pytest.mark.parametrize("learner", POOLED)
def test_copies_of_the_rows_change_nothing(learner):
    (X, y, _), (new, _, _) = shifted(80, 0), shifted(50, 1)
    once = learner().fit(X, y).predict_proba(new)
    np.testing.assert_allclose(
        learner().fit(np.tile(X, (5, 1)), np.tile(y, 5)).predict_proba(new), once
    )


def test_a_small_difference_of_skewed_columns_is_found():
    rng = np.random.default_rng(0)
    before, change = rng.lognormal(size=600), rng.normal(0, 0.05, 600)
    X = np.column_stack([before, before + change])
    assert Blend().fit(X[:300], change[:300] > 0).score(X[300:], change[300:] > 0) > 0.95


def test_rows_of_a_group_are_held_out_together():
    """The classes are random, so only a patient's other visits could give one away."""
    rng = np.random.default_rng(0)
    patients = np.arange(60).repeat(5)
    table = to_table(rng.normal(size=(60, 5))[patients] + rng.normal(0, 0.01, (300, 5)))
    for groups, least, most in ((None, 0.9, 1), (patients, 0.4, 0.62)):
        target = Target("y", (0, 1), patients % 2, np.ones(300), groups=groups)
        assert (
            least < Blend().fit_held_out(table, target)[np.arange(300), target.codes].mean() < most
        )


def test_a_very_wide_table_says_that_columns_were_sampled(monkeypatch):
    monkeypatch.setattr(features, "MAX_WIDTH", 4)
    assert "sample of its columns" in MixtureEnsemble().fit(*shifted(40, 0)[:2]).notes()[0]


def test_an_explanation_names_the_cell_that_decides():
    model = Blend().fit(*shifted(300, 0)[:2])
    (text,) = model.explain([[2.5, np.nan, 0, 0, 0]])
    without = model.predict_proba([[np.nan, np.nan, 0, 0, 0]])[0, 1]
    assert text.splitlines()[1] == f"  {without:.1%} if x0 were missing"
    assert "x1" not in text


def test_explanations_find_an_interaction_in_any_block(monkeypatch):
    X = np.random.default_rng(0).normal(size=(600, 12))
    model, rows = Blend().fit(X, X[:, 3] * X[:, 8] > 0), X[abs(X[:, [3, 8]]).min(axis=1) > 0.7][:9]
    texts = model.explain(rows)
    for text in texts:
        assert {line.split()[2] for line in text.splitlines()[1:3]} == {"x3", "x8"}
    monkeypatch.setattr(explaining, "BLOCK", 24)
    assert model.explain(rows) == texts


@pytest.mark.parametrize("seed", [-1, 0.5, "one"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ValueError, match="random_state must be a whole number"):
        Blend(seed).fit([[0], [1]], [0, 1])


def test_the_parity_of_three_columns_is_found_among_ten():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(1000, 10))
    y = X[:, :3].sum(axis=1) % 2
    model = Blend().fit(X[:400], y[:400] ^ (rng.random(400) < 0.05))
    assert model.score(X[400:], y[400:]) > 0.98
