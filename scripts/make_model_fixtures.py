"""Save a small model of each kind, with the probabilities it gives.

    python -m scripts.make_model_fixtures

Run it just before a release. The tests then hold every later release to these files, so a file
that exists is never written again.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import pycore
import weka_bridge
from weka_bridge.catalogue.registry import LEARNERS, TREATMENTS

RELEASED = Path(__file__).resolve().parent.parent / "tests" / "weka_bridge" / "models" / "released"
CLUSTERERS = ("LGREM", "MEM", "GREM", "MENEM", "NNEM")
CHECKED_ROWS = 12
KINDS = {
    **{name: name for name, entry in LEARNERS.items() if not entry.is_weka},
    **{f"{treatment}+knn": f"{treatment}+knn" for treatment in TREATMENTS},
    "vdt-of-ila4": "vdt estimator=ila4",
    "tuned-knn": "knn n_neighbors={1,5}",
}
NAMES = [*KINDS, *(f"clusterer-{name.lower()}" for name in CLUSTERERS)]


def sample(rows=48):
    """Three classes, both kinds of column, gaps, and a label that no row has."""
    rng = np.random.default_rng(0)
    codes = np.arange(rows) % 3
    colour = np.where(rng.random(rows) < 0.7, codes, rng.integers(3, size=rows))
    frame = pd.DataFrame(
        {
            "size": (2 * codes + rng.normal(size=rows)).round(2),
            "mass": (2 * (codes == 1) + rng.normal(size=rows)).round(2),
            "colour": pd.Categorical.from_codes(colour, ["red", "green", "blue", "unused"]),
            "open": pd.Categorical.from_codes(rng.integers(2, size=rows), ["yes", "no"]),
        }
    )
    frame = frame.mask(rng.random(frame.shape) < 0.12)
    frame["kind"] = pd.Categorical.from_codes(codes, ["q", "p", "r"])
    return weka_bridge.from_frame(frame, "sample")


def write_models(folder):
    """Write sample.arff, and a model of it under each of NAMES."""
    weka_bridge.write(sample(), folder / "sample.arff")
    data = weka_bridge.read(folder / "sample.arff")
    for name, learner in KINDS.items():
        weka_bridge.train(learner, data, folder / f"{name}.wbm")
    for name in CLUSTERERS:
        clusterer = getattr(pycore, name)(n_components=3, n_init=1).fit(data.xy()[0])
        weka_bridge.save(clusterer, folder / f"clusterer-{name.lower()}.wbm")


def write_rarer_models(folder):
    """One with Weka inside, and a blend of enough rows for its members, on graded classes."""
    weka_bridge.train("mi+j48", folder / "sample.arff", folder / "mi+j48.wbm")
    X, _ = sample(300).xy()
    level = X["size"].fillna(2) + np.random.default_rng(0).normal(size=len(X))
    weka_bridge.save(pycore.Blend().fit(X, np.digitize(level, [1, 3])), folder / "blend-full.wbm")


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    folder = RELEASED / weka_bridge.__version__
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as fresh:
        write_models(Path(fresh))
        write_rarer_models(Path(fresh))
        new = [path for path in Path(fresh).iterdir() if not (folder / path.name).exists()]
        new = [Path(shutil.copy(path, folder)) for path in sorted(new)]
    X, _ = weka_bridge.read(folder / "sample.arff").xy()
    file = folder / "expected.json"
    expected = (json.loads(file.read_text()) if file.exists() else {}) | {
        path.name: weka_bridge.load(path).predict_proba(X[:CHECKED_ROWS]).round(9).tolist()
        for path in new
        if path.suffix == ".wbm"
    }
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(p)}" for name, p in expected.items())
    file.write_text(f"{{\n{lines}\n}}\n")
    size = sum(path.stat().st_size for path in folder.iterdir())
    print(f"{len(expected)} models, {size:,} bytes, in {folder.name}")


if __name__ == "__main__":
    main()
