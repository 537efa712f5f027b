"""Weka's classes by short name."""

import subprocess
import sys

import pytest

from weka_bridge.jvm import names
from weka_bridge.jvm.runtime import java_class
from weka_bridge.plugin.package import install


@pytest.mark.parametrize("name", ["IBk", "ibk", "lazy.IBk", ".IBk", "weka.classifiers.lazy.ibk"])
def test_a_name_may_be_short_and_in_any_case(name):
    assert names.full_class_name(name) == "weka.classifiers.lazy.IBk"


@pytest.mark.parametrize("name", ["Bk", "RuleStats", "Evaluation", "PolyKernel", ""])
def test_what_is_no_classifier_has_no_full_name(name):
    assert names.full_class_name(name) is None


def test_the_list_is_wekas_own_menu_of_what_takes_a_nominal_class():
    discovery, listed = java_class("weka.core.ClassDiscovery"), set()
    binary = java_class("weka.core.Capabilities$Capability").BINARY_CLASS
    for kind in ("bayes", "functions", "lazy", "meta", "misc", "rules", "trees"):
        for name in discovery.find("weka.classifiers.Classifier", f"weka.classifiers.{kind}"):
            if java_class(name)().getCapabilities().handles(binary):
                listed.add(name)
    ours = {full for full in names.classifier_names().values() if ".incomplete." not in full}
    assert ours == listed


def test_a_package_adds_its_classifiers(tmp_path, monkeypatch):
    monkeypatch.setenv("WEKA_HOME", str(tmp_path))
    before = names.classifier_names()
    (install() / "damaged.jar").write_text("no zip")
    added = names.classifier_names().keys() - before.keys()
    assert {"ILA4", "Blend"} <= added and not {"Wire", "PythonClassifier"} & added
    assert names.full_class_name("weightedila4") == "weka.classifiers.incomplete.WeightedILA4"


def test_names_need_no_java():
    code = (
        "import sys; from weka_bridge.jvm import names\n"
        "assert names.classifier_names() and names.package_advice('id3')\n"
        "assert 'jpype' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
