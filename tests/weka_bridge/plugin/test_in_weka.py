"""The Weka classes, in this process's JVM. WEKA_BRIDGE_JAR runs them on another Weka."""

import gzip
import json
import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import weka_bridge
from tests.support import posix_only
from weka_bridge.catalogue.classes import find_class, option_defaults
from weka_bridge.catalogue.registry import LEARNERS
from weka_bridge.jvm.calls import WekaError, using_java
from weka_bridge.jvm.runtime import java_class
from weka_bridge.models import from_bytes
from weka_bridge.plugin.package import PYTHON_VARIABLE, install

PACKAGE = "weka.classifiers.incomplete"
RELEASED = Path(__file__).parent / "released"  # written by each release, and never again
CLASSES = {
    "ILA4": "ila4",
    "VDT": "vdt",
    "LGREM": "lgrem",
    "WeightedILA4": "ila4-weighted",
    "MixtureEnsemble": "mixture-ensemble",
    "Blend": "blend",
    "Scorecard": "scorecard",
}
each_class = pytest.mark.parametrize("name", CLASSES)

HEADER = """@relation 'odd "one"'
@attribute id string
@attribute c {q,p,never}
@attribute day date yyyy-MM-dd
@attribute 'a \\\\ é' {u,'v\\tw'}
@attribute x numeric
@data
"""


@pytest.fixture(scope="module", autouse=True)
def package():
    folder = install(Path(str(java_class("weka.core.WekaPackageManager").WEKA_HOME)))
    loaders = java_class("weka.core.WekaPackageClassLoaderManager")
    loaders.getWekaPackageClassLoaderManager().addPackageToClassLoader(folder)
    java_class("weka.core.ClassDiscovery").clearClassCache()  # earlier tests filled it
    use_python(sys.executable)
    yield
    kill_child()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Every type of column, gaps, weights, rows without a class, and the class not last."""
    rng, lines = np.random.default_rng(0), []
    for i in range(60):
        k = i % 2
        label = ["u", "'v\\tw'"][k if rng.random() < 0.8 else 1 - k]
        cells = [f"r{i}", "pq"[k], f"2020-0{1 + i % 3}-01", label, f"{k + rng.normal():.2f}"]
        cells = ["?" if rng.random() < 0.1 else cell for cell in cells]
        lines.append(",".join(cells) + (",{2.5}" if i % 9 == 0 else ""))
    path = tmp_path_factory.mktemp("data") / "odd.arff"
    path.write_text(HEADER + "\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def data(path):
    text = java_class("java.io.StringReader")(path.read_text(encoding="utf-8"))
    instances = java_class("weka.core.Instances")(text)
    instances.setClassIndex(1)
    return instances


def make(name, options=""):
    name = name if "." in name else f"{PACKAGE}.{name}"
    classifier = java_class("weka.core.WekaPackageClassLoaderManager").objectForName(name)
    classifier.setOptions(java_class("weka.core.Utils").splitOptions(options))
    return classifier


def built(name, data, options=""):
    classifier = make(name, options)
    classifier.buildClassifier(data)
    return classifier


def distributions(classifier, data):
    return np.array(classifier.distributionsForInstances(data))


def private(owner, name, instance=None):
    found = java_class("weka.core.WekaPackageClassLoaderManager").forName(f"{PACKAGE}.{owner}")
    field = found.getDeclaredField(name)
    field.setAccessible(True)
    return field.get(instance)


def estimator_in(classifier):
    saved = java_class("weka.classifiers.AbstractClassifier").makeCopy(classifier)
    return from_bytes(bytes(private("PythonClassifier", "model", saved))).estimator


def child():
    running = private("PythonProcess", "running")
    return running and private("PythonProcess", "process", running)


def kill_child():
    if child():
        child().destroyForcibly().waitFor()


def use_python(python):
    java_class("weka.core.Environment").getSystemWide().addVariable(PYTHON_VARIABLE, str(python))


@each_class
def test_cross_validation_prints_the_figures_of_evaluate(name, path, cli):
    arguments = ["-t", str(path), "-c", "2", "-x", "3"]
    theirs = java_class("weka.classifiers.Evaluation").evaluateModel(make(name), arguments)
    ours = cli("evaluate", CLASSES[name], *arguments).out
    heading = "=== Stratified cross-validation ==="
    assert theirs.split(heading)[1].strip() == ours.split(heading)[1].strip()
    assert "String columns are left out of learning: 'id'" in theirs


@pytest.mark.parametrize("file", sorted(RELEASED.glob("*/*.model.gz")), ids=lambda path: path.name)
def test_a_model_saved_through_a_released_plugin_gives_its_probabilities(file):
    sample = RELEASED.parent.parent / "models" / "released" / file.parent.name / "sample.arff"
    rows = java_class("weka.core.Instances")(java_class("java.io.StringReader")(sample.read_text()))
    rows.setClassIndex(rows.numAttributes() - 1)
    stream = java_class("java.io.ByteArrayInputStream")(gzip.decompress(file.read_bytes()))
    classifier = java_class("weka.core.SerializationHelper").read(stream)
    expected = json.loads((file.parent / "expected.json").read_text())[file.name.split(".")[0]]
    np.testing.assert_allclose(distributions(classifier, rows)[:8], expected, atol=1e-6)


@each_class
def test_every_option_reaches_python_and_has_its_default(name, data):
    defaults = option_defaults(find_class(LEARNERS[CLASSES[name]].class_name))
    assert estimator_in(built(name, data)).get_params() == defaults

    flags = {key: "S" if key == "random_state" else key.replace("_", "-") for key in defaults}
    listed = [str(option.name()) for option in make(name).listOptions()]
    common = [str(option.name()) for option in make("weka.classifiers.rules.ZeroR").listOptions()]
    assert sorted(listed) == sorted([*flags.values(), *common])

    words = {"prediction": "first", "estimator": "ila4", "positive": "p"}
    changed = {
        key: words.get(key) or (value / 2 if type(value) is float else type(value)(value + 1))
        for key, value in defaults.items()
    }
    options = " ".join(f"-{flags[k]} {'' if v is True else v}" for k, v in changed.items())
    classifier = built(name, data, options)
    expected = " ".join([CLASSES[name], *(f"{key}={value}" for key, value in changed.items())])
    assert repr(estimator_in(classifier)) == repr(weka_bridge.make_learner(expected))

    again = make(name, str(java_class("weka.core.Utils").joinOptions(classifier.getOptions())))
    assert list(again.getOptions()) == list(classifier.getOptions())
    again.setOptions([])
    assert list(again.getOptions()) == list(make(name).getOptions())


@each_class
def test_the_editor_has_a_property_and_a_tip_for_every_option(name):
    classifier, source = make(name), weka_bridge.make_learner(CLASSES[name])
    base = java_class("weka.classifiers.AbstractClassifier").class_
    info = java_class("java.beans.Introspector").getBeanInfo(classifier.getClass(), base)
    properties = [p for p in info.getPropertyDescriptors() if p.getWriteMethod()]
    properties = [p for p in properties if p.getName() != "options"]
    assert len(properties) == len(source.get_params())
    assert all(getattr(classifier, f"{p.getName()}TipText")() for p in properties)
    assert classifier.globalInfo()
    cites = isinstance(classifier, java_class("weka.core.TechnicalInformationHandler"))
    assert cites == (LEARNERS[CLASSES[name]].origin == "paper")
    weighs = isinstance(classifier, java_class("weka.core.WeightedInstancesHandler"))
    assert weighs == source.uses_weights()


@each_class
def test_wekas_conformance_check_passes(name):
    system, text = java_class("java.lang.System"), java_class("java.io.ByteArrayOutputStream")()
    check, usual = java_class("weka.classifiers.CheckClassifier")(), system.out
    check.setClassifier(make(name))
    system.setOut(java_class("java.io.PrintStream")(text))
    try:
        check.doTests()
    finally:
        system.setOut(usual)
    results = dict(re.findall(r"^(.*)\.\.\.(.*?)\r?$", str(text), re.MULTILINE))
    expected = dict.fromkeys(results, "yes")
    expected |= {"updateable classifier": "no", "multi-instance classifier": "no"}
    unsupported = r"relational|(numeric|date|string) class"
    expected |= {test: "no (OK error message)" for test in results if re.search(unsupported, test)}
    assert len(results) > 40
    assert results == expected


@each_class
def test_works_behind_a_filter_and_bagged_on_two_threads(name, data):
    ours = f"-W {PACKAGE}.{name}"
    remove = '-F "weka.filters.unsupervised.attribute.Remove -R 1"'
    filtered = built("weka.classifiers.meta.FilteredClassifier", data, f"{remove} {ours}")
    if hasattr(filtered.getClassifier(), "getSeed"):  # which the wrapper has drawn
        alone = built(name, data, f"-S {filtered.getClassifier().getSeed()}")
    else:
        alone = built(name, data)
    np.testing.assert_array_equal(distributions(filtered, data), distributions(alone, data))

    few = java_class("weka.core.Instances")(data, 0, 4)
    one, two = (
        built("weka.classifiers.meta.Bagging", data, f"-I 3 -num-slots {slots} {ours}")
        for slots in (1, 2)
    )
    # Weka adds the members' votes up in the order in which its threads finish.
    np.testing.assert_allclose(distributions(one, few), distributions(two, few), rtol=1e-12)
    np.testing.assert_allclose(distributions(two, few).sum(axis=1), 1, atol=1e-6)


def test_the_experimenter_runs_every_class(tmp_path):
    source, results = tmp_path / "labor.arff", tmp_path / "results.arff"
    weka_bridge.write(weka_bridge.read("labor"), source)
    for name, learner in CLASSES.items():
        experiment = java_class("weka.experiment.Experiment")()
        experiment.setOptions(
            java_class("weka.core.Utils").splitOptions(
                f"-L 1 -U 1 -T {source.as_posix()} "
                f"-D 'weka.experiment.InstancesResultListener -O {results.as_posix()}' "
                "-P weka.experiment.CrossValidationResultProducer -- -X 2 "
                f"-W weka.experiment.ClassifierSplitEvaluator -- -W {PACKAGE}.{name}".replace(
                    "'", '"'
                )
            )
        )
        experiment.initialize()
        experiment.runExperiment(False)
        experiment.postProcess()
        correct = weka_bridge.read(results).to_frame()["Number_correct"].sum()
        assert correct == weka_bridge.evaluate(learner, source, folds=2).scores["correct"]


def test_one_row_and_sparse_rows_agree_with_the_batch(data):
    classifier = built("ILA4", data)
    for row, expected in zip(data, distributions(classifier, data), strict=True):
        sparse = java_class("weka.core.SparseInstance")(row)
        assert list(classifier.distributionForInstance(sparse)) == expected.tolist()


def test_bad_options_and_data_are_refused_and_python_goes_on(data):
    classifier, process = built("ILA4", data), child()
    for name, options, cause in [
        ("ILA4", "-prediction best", r"one of \[vote, first\]"),
        ("ILA4", "-budget lots", "a whole number"),
        ("ILA4", "-budget -1", "budget must be"),
        ("ILA4", "-bugdet 1", "Illegal options"),
        ("VDT", "-estimator nonesuch", "no learner"),
    ]:
        with pytest.raises(WekaError, match=cause), using_java():
            built(name, data, options)
    with pytest.raises(WekaError, match="No model built"), using_java():
        distributions(make("ILA4"), data)
    data.instance(0).setValue(3, 2.0)
    with pytest.raises(WekaError, match="labels that the model's header lacks"), using_java():
        distributions(classifier, data)
    data.deleteAttributeAt(4)
    with pytest.raises(WekaError, match="built on 5 attributes"), using_java():
        distributions(classifier, data)
    assert child() == process


@posix_only
def test_a_child_that_dies_or_is_interrupted_is_replaced(data):
    models = [built(name, data) for name in CLASSES]
    before = [(str(model), distributions(model, data).tolist()) for model in models]
    unsaved = built("ILA4", data)
    chances = distributions(unsaved, data).tolist()

    def stack_of(thread):
        return " ".join(map(str, thread.getStackTrace()))

    def stall_during_a_call(end_it):
        """Python is frozen, so the call is surely under way when it is ended."""
        process, caller, began = child(), [], threading.Event()
        os.kill(process.pid(), signal.SIGSTOP)

        def call():
            with using_java():
                caller.append(java_class("java.lang.Thread").currentThread())
                stack_of(caller[0])  # JPype must not first meet its classes on two threads
                began.set()
                built("ILA4", data)

        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(call)
            began.wait()
            while "sendAndReceive" not in stack_of(caller[0]):
                assert not future.done()
                time.sleep(0.01)
            end_it(process, caller[0])
        process.waitFor()
        return future

    with pytest.raises(WekaError, match=r"Python stopped with status 137.*Run again"):
        stall_during_a_call(lambda process, _: process.destroyForcibly()).result()
    copies = map(java_class("weka.classifiers.AbstractClassifier").makeCopy, models)
    assert [(str(copy), distributions(copy, data).tolist()) for copy in copies] == before
    assert distributions(unsaved, data).tolist() == chances
    with pytest.raises(WekaError, match="InterruptedException"):
        stall_during_a_call(lambda _, thread: thread.interrupt()).result()


@posix_only
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "Cannot start Python"),
        ("echo No module named weka_bridge >&2", r"\(No module named weka_bridge\)"),
        ("echo Welcome to some other program; exec cat", "does not run this version"),
    ],
)
def test_a_missing_or_wrong_python_names_the_remedy(data, tmp_path, script, cause):
    python = tmp_path / "python"
    if script:
        python.write_text(f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
    kill_child()
    use_python(python)
    try:
        for name in CLASSES:  # what the menus ask for needs no Python
            assert make(name).getCapabilities().test(data)
            assert "No model built yet" in str(make(name))
        with pytest.raises(WekaError, match=f"{cause}.*weka-bridge plugin install"), using_java():
            built("ILA4", data)
    finally:
        use_python(sys.executable)
