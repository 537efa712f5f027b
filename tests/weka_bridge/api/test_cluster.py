import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score

import weka_bridge
from pycore import LGREM, MEM
from pycore.mixture import mean_class_error

QUICK = "lgrem n_init=2"


def test_the_command_prints_the_model_and_classes_to_clusters(cli):
    done = cli("cluster", "iris", "-N", 3)
    assert done.status == 0
    assert "petalwidth\n  mean" in done.out
    assert "Incorrectly clustered instances :\t5.0\t  3.3333 %" in done.out
    assert "'class' is taken as the class" in done.err


def test_the_class_is_hidden_and_the_figures_are_scikit_learns():
    X, y = weka_bridge.read("vote").xy()
    found = weka_bridge.cluster("vote", QUICK, n_clusters=2, seed=5)[QUICK]
    labels = LGREM(2, n_init=2, random_state=5).fit_predict(X)
    assert_array_equal(found.labels, labels)
    assert found.record()["adjusted_rand"] == pytest.approx(adjusted_rand_score(y, labels))
    assert found.record()["mean_class_error"] == pytest.approx(mean_class_error(y, labels))


def test_wekas_clusterers_take_the_number_that_bic_chose(cli):
    names = ["simplekmeans", QUICK, "em", "simplekmeans -N 4"]
    done = cli(
        "cluster", "lgrem1", *(x for name in names for x in ("-l", name)), "--format", "json"
    )
    found = {record["clusterer"]: record["clusters"] for record in json.loads(done.out)}
    assert list(found.items()) == list(zip(names, [3, 3, 3, 4], strict=True))


def test_assignments_are_added_to_the_unchanged_data(tmp_path):
    labor, path = weka_bridge.read("labor"), tmp_path / "out.arff"
    found = weka_bridge.cluster(labor, MEM(2, n_init=1, max_iter=20), output=path)[0]
    written = weka_bridge.read(path)
    assert written.attributes[:-1] == labor.attributes
    assert written.attributes[-1].labels == ("cluster0", "cluster1")
    assert_array_equal(written.values, np.column_stack([labor.values, found.labels]))
    again = weka_bridge.cluster(path, QUICK, n_clusters=1).data
    assert [attribute.name for attribute in again.attributes[-2:]] == ["cluster", "cluster_"]


def test_a_numeric_last_column_is_a_feature_and_a_nominal_one_can_be():
    frame = weka_bridge.read("iris").to_frame()
    numeric = weka_bridge.cluster(frame.iloc[:, :4], QUICK, n_clusters=2)
    assert numeric[0].model.n_features_in_ == 4
    assert "Classes to Clusters" not in str(numeric)
    assert numeric.records()[0]["pct_incorrect"] is None
    assert (
        weka_bridge.cluster(frame, QUICK, n_clusters=2, has_class=False)[0].model.n_features_in_
        == 5
    )


def test_weights_count_in_the_evaluation():
    iris = weka_bridge.read("iris")
    weighted = weka_bridge.cluster(replace(iris, weights=np.full(150, 1.5)), n_clusters=3)
    assert weighted[0].incorrect == 7.5
    assert "67.50" in str(weighted)


@pytest.mark.parametrize("columns", [["$a^{$", "<b>"], ["$a^{$"], ["constant"]])
def test_the_plot_keeps_names_literal(columns, tmp_path):
    cells = {"$a^{$": [1, 2, 8, 9, np.nan], "<b>": [1, 2, 9, 7, 8], "constant": [3] * 5}
    frame = pd.DataFrame(cells)[columns].assign(c=["_p", "_p", "$q$", "$q$", None])
    weka_bridge.cluster(frame, QUICK, plot=tmp_path / "plot.svg")
    svg = (tmp_path / "plot.svg").read_text()
    assert all(f">{text}<" in svg for text in ("cluster 0", "_p", "$q$"))
    assert (">&lt;b&gt;<" in svg) == (len(columns) == 2)


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["-l", "lgrme"], 2, "Did you mean 'lgrem'?"),
        (["-l", "lgrem n_init=0"], 2, "n_init must be"),
        (["-l", "weka.classifiers.trees.J48"], 1, "is not a weka.clusterers.Clusterer"),
        (["-N", 0], 2, "1 or more"),
        (["-N", 500], 1, "distinct rows"),
        (["-c", 1], 1, "is numeric"),
        (["--plot", "a.gif"], 2, ".svg, .pdf or .png"),
        (["-o", "no/such/folder.csv"], 2, "does not exist"),
    ],
)
def test_a_wrong_call_gets_one_clear_error(cli, args, status, message):
    done = cli("cluster", "iris", *args)
    assert (done.status, done.out) == (status, "")
    assert message in done.err


def test_the_input_is_never_overwritten(cli, tmp_path):
    path = tmp_path / "iris.arff"
    weka_bridge.write(weka_bridge.read("iris"), path)
    before = path.read_bytes()
    done = cli("cluster", path, "-o", path)
    assert done.status == 2 and "is an input of this command" in done.err
    assert path.read_bytes() == before
