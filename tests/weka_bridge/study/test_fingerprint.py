"""A job is reused only if its code is known to be the same."""

import sys
import threading
from importlib.util import find_spec
from types import ModuleType

import pytest

import weka_bridge
from weka_bridge.catalogue.learner import Learner
from weka_bridge.catalogue.registry import BOOSTERS, LEARNERS, TREATMENTS
from weka_bridge.study import fingerprint

MINE = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.pipeline import make_pipeline
import helper

FILL = 0.0

def fill(X, value=1):
    return np.nan_to_num(X, nan=FILL * value)

class Base(BaseEstimator):
    scale = {"a", "b"}
    @property
    def first(self):
        return self.classes_[0]

class Imputer(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self
    def transform(self, X):
        return fill(X) + helper.shift()

class Mine(ClassifierMixin, Base):
    "Always one class."
    def fit(self, X, y, sample_weight=None):
        import lazy
        self.classes_ = np.unique(y)
        return self
    def predict(self, X):
        return np.array([(lambda: self.first)() for _ in X])

learner = make_pipeline(Imputer(), Mine())
"""
SOURCES = {"helper": "def shift():\n    return 10\n", "lazy": "K = 3\n", "mine": MINE}


@pytest.fixture
def load(monkeypatch):
    def edited(old="", new=""):
        assert any(old in source for source in SOURCES.values())
        for name, source in SOURCES.items():
            monkeypatch.setitem(sys.modules, name, ModuleType(name))
            exec(source.replace(old, new), vars(sys.modules[name]))
        return sys.modules["mine"].learner

    return edited


def key(estimator):
    return fingerprint.learner_key(Learner("mine", estimator))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("classes_[0]", "classes_[-1]"),
        ("FILL = 0.0", "FILL = 1.0"),
        ("value=1", "value=2"),
        ("fill(X) +", "fill(X) -"),
        ("return 10", "return 11"),
        ("K = 3", "K = 4"),
        ('"b"', '"c"'),
        ("lambda: self.first", "lambda: self.classes_[1]"),
    ],
)
def test_an_edit_anywhere_in_the_users_code_changes_the_key(load, old, new):
    assert key(load()) == key(load()) != key(load(old, new))


@pytest.mark.parametrize(
    ("old", "new"), [("FILL = 0.0", "# why\n\nFILL = 0.0  # so"), ("Always one", "Only one")]
)
def test_comments_do_not(load, old, new):
    assert key(load()) == key(load(old, new))
    assert fingerprint._statements(MINE) == fingerprint._statements(MINE.replace(old, new))
    assert fingerprint._statements(MINE) != fingerprint._statements(MINE.replace("0.0", "1.0"))


def test_code_that_cannot_be_read_is_never_reused(load):
    estimator = load()
    sys.modules["helper"].lock = threading.Lock()
    assert key(estimator) != key(estimator)


def test_every_learner_of_ours_keeps_its_key():
    names = [*LEARNERS, *(f"{name}+j48" for name in TREATMENTS), *filter(find_spec, BOOSTERS)]
    keys = [[fingerprint.learner_key(Learner(x, x)) for x in names] for _ in range(2)]
    assert keys[0] == keys[1] and len(set(keys[0])) == len(set(names))


def test_a_study_follows_the_edit(load, tmp_path):
    def accuracy(estimator):
        study = {"datasets": ["labor"], "learners": [("mine", estimator)]}
        return weka_bridge.batch(study, tmp_path, exports=False).means().item()

    assert accuracy(load()) < 40 and accuracy(load("classes_[0]", "classes_[-1]")) > 60
