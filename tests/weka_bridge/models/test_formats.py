"""Today's models are fitted afresh. Released ones are files, which are never made again."""

import hashlib
import json
import subprocess
import sys
from functools import cache
from pkgutil import resolve_name

import numpy as np
import pytest
from sklearn.base import clone

import pycore
import weka_bridge
from pycore.base import TableClassifier
from pycore.stored import Stored, added
from scripts.make_model_fixtures import NAMES, RELEASED, write_models
from weka_bridge.models import SavedModel, from_bytes, to_bytes
from weka_bridge.models.classes import CLASSES
from weka_bridge.models.layout import layout_of

FIRST = RELEASED / "0.1.0"
DIGESTS = {"0.1.0": "7cc3a051c1707bee", "0.2.0": "ac6cb2c9f0b8a961"}


@cache
def sample(folder=FIRST):
    return weka_bridge.read(folder / "sample.arff").xy()


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """A model of every kind that has never been in a file."""
    folder = tmp_path_factory.mktemp("models")
    write_models(folder)
    return {x: clone(weka_bridge.load(folder / f"{x}.wbm")).fit(*sample()) for x in NAMES}


def words(model, X):
    return model.describe(), model.notes(), hasattr(model, "explain") and model.explain(X[:5])


@pytest.mark.parametrize(
    "path", sorted(RELEASED.glob("*/*.wbm")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_released_file_gives_its_probabilities_and_can_be_saved_again(path):
    expected = json.loads((path.parent / "expected.json").read_text())[path.name]
    rows, model = sample(path.parent)[0][: len(expected)], weka_bridge.load(path)
    again = from_bytes(to_bytes(SavedModel(model))).estimator
    for loaded in (model, again):
        np.testing.assert_allclose(loaded.predict_proba(rows), expected, atol=1e-5)
    assert words(model, rows) == words(again, rows)


@pytest.mark.parametrize("release", DIGESTS)
def test_released_files_stay_as_they_were(release):
    folder = RELEASED / release
    models = b"".join(path.read_bytes() for path in sorted(folder.glob("*.wbm"), key=str))
    expected = (folder / "expected.json").read_text().encode()
    assert hashlib.sha256(models + expected).hexdigest()[:16] == DIGESTS[release]


def test_every_public_estimator_can_be_saved():
    assert set(CLASSES) >= {x for x in pycore.__all__ if hasattr(getattr(pycore, x), "fit")}
    for path in CLASSES.values():
        assert layout_of(resolve_name(path)).version >= 1


def test_a_new_process_predicts_bit_for_bit(fitted, tmp_path):
    for name, model in fitted.items():
        weka_bridge.save(model, tmp_path / f"{name}.wbm")
    program = """if True:
        import pathlib, sys, numpy, weka_bridge
        X, _ = weka_bridge.read(sys.argv[1]).xy()
        for path in pathlib.Path().glob("*.wbm"):
            numpy.save(path.stem, weka_bridge.load(path).predict_proba(X))
        assert "jpype" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", program, FIRST / "sample.arff"], cwd=tmp_path, check=True)
    for name, model in fitted.items():
        before = model.predict_proba(sample()[0])
        assert np.load(tmp_path / f"{name}.npy").tobytes() == before.tobytes(), name


@pytest.mark.parametrize("name", NAMES)
def test_a_loaded_model_is_as_before(name, fitted):
    model, (X, _) = fitted[name], sample()
    content = to_bytes(SavedModel(model))
    loaded = from_bytes(content).estimator
    assert words(loaded, X) == words(model, X)
    for part in filter(None, [model, getattr(model, "treatment_", None)]):
        public = {x for x in vars(part) if x.endswith("_") and not hasattr(type(part), x)}
        assert public <= set(layout_of(type(part)).names), "Name it in `stored`."
    assert to_bytes(SavedModel(loaded)) == content


class Parent(TableClassifier):
    stored = Stored("cut_", {2: lambda old: old | {"cut_": old["percent_"] / 100}})

    def __init__(self, depth=3):
        self.depth = depth


class Child(Parent):
    stored = Stored("gain_", {3: added(gain_=5)})


def test_upgrades_run_from_the_stored_version_on_and_are_inherited():
    shared = dict.fromkeys(layout_of(TableClassifier).fitted)
    today = shared | {"depth": 3, "cut_": 0.5, "gain_": 5}
    upgraded = layout_of(Child).upgraded
    assert upgraded(shared | {"percent_": 50}, 1) == upgraded(shared | {"cut_": 0.5}, 2) == today
    assert upgraded(today | {"gain_": 7}, 3)["gain_"] == 7
    assert upgraded({}, 1) == {"depth": 3}  # never fitted


def test_a_class_may_not_reuse_the_version_of_its_base():
    with pytest.raises(TypeError, match="same version"):
        layout_of(type("Twin", (Parent,), {"stored": Stored(upgrades={2: added()})}))


def test_constants_come_from_the_file(fitted, monkeypatch):
    X, before = sample()[0], {x: m.predict_proba(sample()[0]) for x, m in fitted.items()}
    for name, module in list(sys.modules.items()):
        for constant, value in list(vars(module).items()) if name.startswith("pycore.") else ():
            if constant.isupper() and type(value) is float:
                monkeypatch.setattr(module, constant, value * 1.5)
    for name, model in fitted.items():
        np.testing.assert_allclose(model.predict_proba(X), before[name], atol=1e-12, err_msg=name)
