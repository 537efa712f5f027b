"""Every release must open the files of every format. scripts/make_model_fixtures.py made them."""

import json
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import pycore
import weka_bridge
from weka_bridge.catalogue.registry import LEARNERS, TREATMENTS
from weka_bridge.models import SavedModel, archive, from_bytes, to_bytes
from weka_bridge.models.classes import CLASSES

HERE = Path(__file__).parent
CURRENT = HERE / f"format{archive.FORMAT}"
CURRENT_MODELS = sorted(CURRENT.glob("*.wbm"))
CHANGED = (
    "What {} stores has changed. Raise FORMAT, teach the loader the old layout, "
    "and run scripts/make_model_fixtures.py."
)


def name_of(path):
    return f"{path.parent.name}-{path.stem}"


@cache
def sample(folder=CURRENT):
    return weka_bridge.read(folder / "sample.arff").xy()


@cache
def refitted(path):
    return clone(weka_bridge.load(path)).fit(*sample())


def layout(content):
    """For each class in a model file, the kinds of value that each of its attributes holds."""
    document, _ = archive.unpack(content, "model")
    found = defaultdict(lambda: defaultdict(set))

    def kind(value):
        if isinstance(value, list):
            return f"list of {sorted(set(map(kind, value)))}"
        if not isinstance(value, dict):
            return type(value).__name__
        ((tag, inner),) = value.items()
        if tag == "array":
            dtype, shape, _ = document["arrays"][inner]
            return f"{len(shape)}-d array of {dtype}"
        if tag == "object":
            attributes = found[inner[0]]
            for name, item in inner[1].items():
                attributes[name].add(kind(item))
            return inner[0]
        return tag if tag == "float" else f"{tag}: {kind(inner)}"

    kind([document["estimator"], *({"object": ["Column", c]} for c in document["columns"])])
    return found


@pytest.mark.parametrize("path", sorted(HERE.glob("format*/*.wbm")), ids=name_of)
def test_a_stored_file_gives_its_probabilities(path):
    expected = json.loads((path.parent / "expected.json").read_text())[path.name]
    rows = sample(path.parent)[0][: len(expected)]
    np.testing.assert_allclose(weka_bridge.load(path).predict_proba(rows), expected, atol=1e-5)


@pytest.mark.parametrize("path", CURRENT_MODELS, ids=name_of)
def test_stored_state_changes_only_with_the_format(path):
    today = layout(to_bytes(SavedModel(refitted(path))))
    assert today == layout(path.read_bytes()), CHANGED.format(path.stem)


def test_every_format_has_its_files():
    for version in range(1, archive.FORMAT + 1):
        assert list(HERE.glob(f"format{version}/*.wbm"))


def test_the_files_cover_every_class_that_can_be_saved():
    stored = {name for path in CURRENT_MODELS for name in layout(path.read_bytes())}
    assert stored == {*CLASSES, "Column"}
    entries = [*LEARNERS.values(), *TREATMENTS.values()]
    assert stored >= {entry.class_name for entry in entries if not entry.is_weka}
    assert stored >= {name for name in pycore.__all__ if hasattr(getattr(pycore, name), "fit")}


def test_a_new_process_predicts_bit_for_bit(tmp_path):
    X, _ = sample()
    for path in CURRENT_MODELS:
        weka_bridge.save(refitted(path), tmp_path / path.name)
    program = """if True:
        import pathlib, sys, numpy, weka_bridge
        X, _ = weka_bridge.read(sys.argv[1]).xy()
        for path in pathlib.Path().glob("*.wbm"):
            numpy.save(path.stem, weka_bridge.load(path).predict_proba(X))
        assert "jpype" not in sys.modules
    """
    subprocess.run(
        [sys.executable, "-c", program, CURRENT / "sample.arff"], cwd=tmp_path, check=True
    )
    for path in CURRENT_MODELS:
        before = refitted(path).predict_proba(X)
        assert np.load(tmp_path / f"{path.stem}.npy").tobytes() == before.tobytes(), path.stem


@pytest.mark.parametrize(
    "path", [p for p in CURRENT_MODELS if "clusterer" not in p.name], ids=name_of
)
def test_a_loaded_model_describes_itself_as_before(path):
    model = refitted(path)
    content = to_bytes(SavedModel(model))
    loaded = from_bytes(content).estimator
    assert loaded.describe() == model.describe()
    if hasattr(model, "explain"):
        assert loaded.explain(sample()[0]) == model.explain(sample()[0])
    assert to_bytes(SavedModel(loaded)) == content  # so no cache has crept into the file
