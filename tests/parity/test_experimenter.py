"""Studies against Weka's Experimenter and its significance tester."""

import re

import numpy as np
import pytest

import arff_data
import weka_bridge
from tests.support import run_weka
from weka_bridge.jvm.names import SHORT_NAMES
from weka_bridge.jvm.runtime import java_class
from weka_bridge.measures.measures import MEASURES

TIMES = {name for name in MEASURES if name.endswith("seconds")}


def experimenter(producer, learner, dataset, runs, path):
    """Run the real Experimenter in this JVM, and read the file that it writes."""
    experiment = java_class("weka.experiment.Experiment")()
    experiment.setOptions(
        [
            *("-L", "1", "-U", str(runs), "-T", str(arff_data.find(dataset))),
            *("-D", f'weka.experiment.InstancesResultListener -O "{path}"'),
            *("-P", f"weka.experiment.{producer[0]}", "--", *producer[1:]),
            *("-W", "weka.experiment.ClassifierSplitEvaluator", "--", "-W", SHORT_NAMES[learner]),
        ]
    )
    experiment.initialize()
    experiment.runExperiment(False)
    experiment.postProcess()
    return weka_bridge.read(path).to_frame()


@pytest.mark.parametrize(
    ("design", "producer", "dataset"),
    [
        ({"folds": 5}, ["CrossValidationResultProducer", "-X", "5"], "labor"),
        ({"split": 70}, ["RandomSplitResultProducer", "-P", "70"], "glass"),
    ],
)
def test_per_fold_figures_equal_the_experimenters(tmp_path, design, producer, dataset):
    study = {"datasets": [dataset], "learners": list(SHORT_NAMES), "runs": 2, **design}
    weka_bridge.batch(study, tmp_path / "study")
    ours = weka_bridge.read(tmp_path / "study" / "results.arff").to_frame()
    timed = {MEASURES[name].weka_name for name in TIMES}
    for learner in SHORT_NAMES:
        wekas = experimenter(producer, learner, dataset, 2, tmp_path / f"{learner}.arff")
        shared = [c for c in ours if c in wekas and not c.startswith("Key") and c not in timed]
        shared = [c for c in shared if c != "measureNumRules" or learner == "jrip"]
        assert len(shared) >= 29
        for column in shared:
            figures = ours.loc[ours.Key_Scheme == learner, column]
            np.testing.assert_allclose(figures, wekas[column], atol=1e-6, err_msg=column)


@pytest.mark.parametrize("metric", ["pct_correct", "log_loss", "weighted_f_measure"])
def test_marks_equal_the_corrected_t_testers(tmp_path, cli, metric):
    study = {
        "datasets": ["vote", "iris", "glass"],
        "learners": ["naivebayes", "j48", "j48 -M 20", "weka.classifiers.rules.OneR"],
        "runs": 3,
        "missing": {"rates": [0, 0.3]},
    }
    weka_bridge.batch(study, tmp_path, exports=False)
    ours = cli("report", tmp_path, "--metric", metric).out.split("Mean (standard")[0]
    names = [a.name for a in weka_bridge.read(tmp_path / "results.arff").attributes]
    wekas = run_weka(
        "weka.experiment.PairedCorrectedTTester",
        *("-t", tmp_path / "results.arff", "-c", names.index(MEASURES[metric].weka_name) + 1),
        *("-D", "1", "-R", "2", "-F", "3", "-G", "4-6", "-b", "1"),
    )

    def marks(text, pattern):
        rows = [line for line in text.splitlines() if re.match("'?(vote|iris|glass)", line)]
        return [
            re.findall(pattern, f"{row} ")[-3:]
            for row in rows
            if "?" not in row and "NaN" not in row
        ]

    expected = marks(wekas, r"\d\.\d+ ([v* ])")
    assert {"v", "*", " "} <= {sign for row in expected for sign in row}
    assert marks(ours.replace("\n", "  \n"), r"\d\) ([v* ])")[:4] == expected[:4]
    if metric != "weighted_f_measure":  # undefined on glass, where Weka counts ties
        assert marks(ours.replace("\n", "  \n"), r"\d\) ([v* ])") == expected
        assert re.findall(r"\(\d+/\d+/\d+\)", ours) == re.findall(r"\(\d+/\d+/\d+\)", wekas)
