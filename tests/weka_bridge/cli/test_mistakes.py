"""A user's mistake is named with its remedy, and a fault of ours is never passed off as one."""

import pytest
from sklearn.ensemble import RandomForestClassifier

import weka_bridge

WEIGHTLESS = "@relation w\n@attribute a numeric\n@attribute c {p,q}\n@data\n" + "1,p,{0}\n" * 9


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEKA_BRIDGE_DATA", str(tmp_path))
    (tmp_path / "weightless.arff").write_text(WEIGHTLESS)
    (tmp_path / "nested.toml").write_text('datasets = ["iris"]\nlearners = ["knn"]\nuse = [[1]]')
    (tmp_path / "absent.toml").write_text('learners = ["knn"]\ndatasets = ["colic"]')
    return tmp_path


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("compare colic", "Error: colic is not bundled. Get"),
        ("batch absent.toml -o out", "line 2: colic is not bundled. Get"),
        ("batch nested.toml -o out", "use takes names or numbers of columns, not [1]"),
        ("impute weightless.arff --score", "every row has the weight 0"),
        ("impute weightless.arff --multiple 2 -o out.arff", "every row has the weight 0"),
        ("learners mi+knn", "Name one learner or treatment"),
        ("describe iris --skip-rows 5-2", "Cannot skip the rows '5-2'"),
        ("evaluate sklearn.svm:SVC -t labor -g", "has no graph. Use a tree"),
    ],
)
def test_a_mistake_is_named(cli, words, said):
    done = cli(*words.split())
    assert done.status and said in done.err and "a fault in" not in done.err


def test_our_own_fault_is_not_blamed_on_the_study_file(cli, folder, monkeypatch):
    monkeypatch.setattr("weka_bridge.study.definition.guarded", lambda *_, **__: int("ours"))
    (folder / "good.toml").write_text('datasets = ["iris"]\nlearners = ["knn"]')
    assert "a fault in weka-bridge" in cli("batch", "good.toml", "-o", "out").err


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("compare", {"folds": 2.5}, "folds is a whole number, not 2.5"),
        ("compare", {"seed": None}, "seed is a whole number, not None"),
        ("compare", {"missing": "30%"}, "such as 0.3; not '30%'"),
        ("compare", {"missing": 0.1, "mask_seed": -1}, "0 or more, not -1"),
        ("mask", {"rate": 0.1, "seed": -1}, "0 or more, not -1"),
        ("impute", {"score": True, "seed": -1}, "0 or more, not -1"),
        ("impute_many", {"seed": -1}, "0 or more, not -1"),
    ],
)
def test_a_wrong_number_from_python_is_named(name, options, said):
    with pytest.raises(weka_bridge.UsageError, match=said):
        getattr(weka_bridge, name)("labor", **options)


def test_one_estimator_needs_no_list():
    (error,) = weka_bridge.compare("iris", RandomForestClassifier(2), n_jobs=1).error
    assert error is None
