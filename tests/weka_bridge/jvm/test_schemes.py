"""Naming Weka's classes and options, at any depth."""

import numpy as np
import pytest

import weka_bridge
from tests.support import run_process
from weka_bridge.jvm.calls import WekaError
from weka_bridge.plugin.package import install


def options_of(scheme):
    return " ".join(weka_bridge.WekaClassifier(scheme).untrained().getOptions())


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("ibk -K 3", "-K 3 "),
        ("AdaBoostM1 -W j48 -- -C 0.1", "-W weka.classifiers.trees.J48 -- -C 0.1"),
        ("Bagging -W Logistic", "-W weka.classifiers.functions.Logistic "),
        ("Bagging -W naivebayes", "-W weka.classifiers.bayes.NaiveBayes"),
        ("bagging -W adaboostm1 -- -W oner", "-- -P 100 -S 1 -I 10 -W weka.classifiers.rules.OneR"),
        ('SMO -K "rbfkernel -G 0.5"', "supportVector.RBFKernel -C 250007 -G 0.5"),
        ("FilteredClassifier -F .supervised.attribute.discretize", "filters.supervised.attribute"),
        ('Vote -B "bagging -P 50 -W j48" -B ibk', "meta.Bagging -P 50 -S 1"),
        ("BayesNet -Q local.tan -- -S BAYES -E simpleestimator -- -A 0.2", "-- -A 0.2"),
    ],
)
def test_short_names_in_any_case_at_any_depth(scheme, expected):
    assert expected in options_of(scheme)


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [
        ("j48 -Z", "Illegal options"),
        ("weka.classifiers.trees.J49", "no class weka.classifiers.trees.J49. Did you mean 'J48'"),
        ("Bagging -W Nonesuch", "no class Nonesuch. If it belongs to a Weka package"),
        ("weka.classifiers.trees.Id3", "package simpleEducationalLearningSchemes. Install"),
        ("Bagging -W libsvm", "-install-package LibSVM"),
        ('FilteredClassifier -F "SMOTE -K 3"', "SMOTE is in the Weka package SMOTE"),
        ("FilteredClassifier -F Discretize", "More than one possibility"),
        ("java.io.File", "is not a weka.classifiers.Classifier"),
        ("weka.classifiers.misc.SerializedClassifier -model x", "serialised"),
        ("Bagging -W .SerializedClassifier", "serialised"),
        ("Bagging -W izedClassifier", "serialised"),
        ("InputMappedClassifier -L x", "serialised"),
        ("Vote -P x", "serialised"),
        ('Stacking -B "Bagging -W Vote -- -P x"', "serialised"),
        ('FilteredClassifier -F "AddCluster -serialized x"', "serialised"),
        ("LinearRegression", "Cannot handle"),
    ],
)
def test_what_weka_refuses_is_one_line(scheme, cause):
    with pytest.raises(WekaError, match=cause):
        weka_bridge.WekaClassifier(scheme).fit(np.eye(4), [0, 1, 0, 1])


def test_a_packages_class_works_inside_a_wrapper_without_being_named_first(tmp_path):
    install(tmp_path)
    learner = "weka.classifiers.meta.Bagging -I 2 -W ila4"
    done = run_process("evaluate", learner, "-t", "weather", env={"WEKA_HOME": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    assert "Correctly Classified" in done.stdout
