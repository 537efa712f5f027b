"""Save one small model of every kind in the current format, with the probabilities it gives.

Run it once for each new format. The tests then hold every later release to these files.
"""

import argparse
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import pycore
import weka_bridge
from weka_bridge.catalogue.registry import LEARNERS, TREATMENTS
from weka_bridge.models.archive import FORMAT

FIXTURES = Path(__file__).resolve().parent.parent / "tests" / "weka_bridge" / "models"
CLUSTERERS = ("LGREM", "MEM", "GREM", "MENEM", "NNEM")
CHECKED_ROWS = 12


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unreleased", action="store_true", help="replace this format's files")
    folder = FIXTURES / f"format{FORMAT}"
    if parser.parse_args().unreleased:
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        sys.exit(f"Format {FORMAT} has its files. Raise FORMAT, or give --unreleased.")
    folder.mkdir(parents=True)
    weka_bridge.write(sample(), folder / "sample.arff")
    data = weka_bridge.read(folder / "sample.arff")
    X, _ = data.xy()

    learners = [name for name, entry in LEARNERS.items() if not entry.is_weka]
    for learner in [*learners, *(f"{treatment}+knn" for treatment in TREATMENTS)]:
        weka_bridge.train(learner, data, folder / f"{learner}.wbm")
    weka_bridge.train("vdt estimator=ila4", data, folder / "vdt-of-ila4.wbm")
    for name in CLUSTERERS:
        clusterer = getattr(pycore, name)(n_components=3, n_init=1).fit(X)
        weka_bridge.save(clusterer, folder / f"clusterer-{name.lower()}.wbm")

    expected = {
        path.name: weka_bridge.load(path).predict_proba(X[:CHECKED_ROWS]).round(9).tolist()
        for path in sorted(folder.glob("*.wbm"))
    }
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(p)}" for name, p in expected.items())
    (folder / "expected.json").write_text(f"{{\n{lines}\n}}\n")
    size = sum(path.stat().st_size for path in folder.iterdir())
    print(f"{len(expected)} models, {size:,} bytes, in {folder.name}")


if __name__ == "__main__":
    main()
