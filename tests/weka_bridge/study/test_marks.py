"""The corrected t-test within one data set."""

from dataclasses import replace

import pytest
from sklearn.dummy import DummyClassifier

import weka_bridge
from weka_bridge.study.results import mark


@pytest.mark.parametrize("weight", [0.001, 1, 1000])
def test_the_scale_of_the_weights_changes_no_mark(tmp_path, weight):
    vote = weka_bridge.read("vote")
    study = {
        "datasets": [replace(vote, weights=vote.weights * weight)],
        "learners": ["knn", DummyClassifier(), "knn n_neighbors=9"],
    }
    cells = weka_bridge.batch(study, tmp_path, exports=False, n_jobs=1).cells
    assert [mark(cells[0, 0, n], cells[0, 0, 0], "pct_correct") for n in (1, 2)] == ["*", " "]
