"""Weka's learners in a .wbm."""

import pickle
import re

import numpy as np
import pytest

import weka_bridge
from tests.support import OLD_JAR, needs_old_jar, run_process
from weka_bridge import InputError, UsageError, WekaClassifier
from weka_bridge.jvm import names
from weka_bridge.jvm.runtime import java_class
from weka_bridge.jvm.safe_schemes import SAFE_CLASSES, UNSAFE_OPTIONS
from weka_bridge.models import archive


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def rewrite(path, old, new):
    """As someone who knows the format could: change a text, and seal the file again."""
    document, arrays = archive.unpack(path.read_bytes(), path)

    def replaced(value):
        if isinstance(value, dict):
            return {key: replaced(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(replaced, value))
        return new if value == old else value

    path.write_bytes(archive.pack(replaced(document), arrays, compress=False))


@pytest.mark.parametrize(
    "learner",
    [
        "j48",
        "knni+randomforest -I 5",
        "delete+logistic",
        "vdt estimator=j48",
        "weka.classifiers.meta.AdaBoostM1 -I 3 -W j48 -- -C 0.1",
    ],
)
def test_predict_gives_what_the_trained_model_gave(cli, folder, learner):
    done = cli("train", learner, "-t", "labor", "-o", "m.wbm")
    assert done.status == 0 and "holds its training rows" in done.err
    _, arrays = archive.unpack((folder / "m.wbm").read_bytes(), "m.wbm")
    assert b"\xac\xed\x00\x05" not in arrays

    done = cli("predict", "m.wbm", "labor", "-o", "out.csv")
    assert (done.status, done.err) == (0, "")
    data = weka_bridge.read("labor")
    expected = weka_bridge.make_learner(learner).fit_table(data.table(), data.target())
    chances = weka_bridge.predict("m.wbm", "labor").filter(like="probability").to_numpy()
    assert np.array_equal(chances, expected.distribution(data.table()))


def test_save_and_load_in_python_though_the_users_array_changes():
    X, y = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2
    model = WekaClassifier("IBk", ["-K", 3]).fit(X, y, sample_weight=1 + y)
    new = X + 0.3
    X[:] = 0
    weka_bridge.save(model, "m.wbm")
    assert np.array_equal(weka_bridge.load("m.wbm").predict_proba(new), model.predict_proba(new))
    with pytest.raises(UsageError, match="lacks its rows"):
        weka_bridge.save(pickle.loads(pickle.dumps(model)), "m.wbm")


def test_other_predictions_are_given_and_said(cli, folder):
    weka_bridge.train("j48", "labor", "m.wbm")
    rewrite(folder / "m.wbm", "j48", "j48 -U -M 1")
    done = cli("predict", "m.wbm", "labor")
    assert done.status == 0 and len(done.out.splitlines()) == 58
    assert "predicts otherwise than when Weka 3.9" in done.err


@needs_old_jar
def test_another_weka_that_agrees_says_nothing(cli):
    weka_bridge.train("mi+jrip", "labor", "m.wbm")
    done = run_process("predict", "m.wbm", "labor", "--weka-jar", OLD_JAR)
    assert (done.stdout, done.stderr) == (cli("predict", "m.wbm", "labor").out, "")


def test_wekas_own_file_cannot_hold_a_treatment(cli, folder):
    done = cli("train", "knni+j48", "-t", "labor", "-o", "m.model")
    assert done.status == 2 and "NAME.wbm" in done.err and not list(folder.iterdir())


@pytest.mark.parametrize(
    ("scheme", "piece"),
    [
        ("SerializedClassifier -model 1", "SerializedClassifier"),
        ("Bagging -W izedClassifier", "SerializedClassifier"),
        ("Vote -P 1", "'-P' of Vote"),
        ('Stacking -B "Bagging -W vote -- -P 1"', "'-P' of Vote"),
        ("CostSensitiveClassifier", "without -cost-matrix"),
        ("CostSensitiveClassifier -cost-matrix [0] -C 1", "'-C' of"),
        ("BayesNet -Q local.HillClimber -- -X 1", "'-X' of HillClimber"),
        ("BayesNet -Q e -- -B 1", "'e' of BayesNet"),
        ("MultilayerPerceptron -G", "'-G' of"),
        ("CVParameterSelection -P 'P 1 2 2' -W Vote", "CVParameterSelection"),
        ('FilteredClassifier -F "StringToWordVector -dictionary out"', "StringToWordVector"),
        ("SMO -K PrecomputedKernelMatrixKernel", "Precomputed"),
        ("Bagging -W other.package.J48", "other.package.J48"),
        ("j48 -C ../out", "'../out' of J48"),
        ("Bagging" + " -W Vote -W Vote --" * 40, "so many parts"),
    ],
    ids=lambda text: text[:40],
)
def test_what_could_touch_a_file_is_neither_saved_nor_loaded(folder, scheme, piece):
    with pytest.raises(UsageError, match=f"cannot hold .*{re.escape(piece)}"):
        weka_bridge.train(WekaClassifier(scheme), "absent.arff", "m.wbm")
    weka_bridge.train("mi+j48", "weather", "m.wbm")
    rewrite(folder / "m.wbm", "j48", scheme)
    with pytest.raises(InputError, match=f"{re.escape(piece)}.*read or write files"):
        weka_bridge.load("m.wbm")
    assert [path.name for path in folder.iterdir()] == ["m.wbm"]


def test_by_wekas_own_help_no_allowed_option_names_a_file():
    allowed = [x for x in names.scheme_classes() if names.short_name(x) in SAFE_CLASSES]
    assert set(map(names.short_name, allowed)) == SAFE_CLASSES
    for class_name in filter(lambda x: hasattr(java_class(x), "listOptions"), allowed):
        for option in java_class(class_name)().listOptions():
            if re.search(r"(?i)\bfile|director|\bpath|\bload|\bGUI", option.description()):
                refused = UNSAFE_OPTIONS.get(names.short_name(class_name), ())
                assert option.synopsis().split()[0] in refused, class_name


def test_what_weka_prints_as_a_learners_defaults_can_be_saved():
    """Users copy a configuration from the Explorer."""
    for name in SAFE_CLASSES & names.classifier_names().keys() - {"CostSensitiveClassifier"}:
        options = [str(word) for word in WekaClassifier(name).untrained().getOptions()]
        assert WekaClassifier(name, options).unsafe_piece() is None, name
