"""Time a cross-validation inside Weka, through the plugin, against the same one in Python.

    python scripts/bench_plugin.py [DATA]... [--large] [--learners CLASS...]

Both sides are warm and use one thread, and they take turns. The child's start is timed apart.
"""

import argparse
import logging
import os
import tempfile
import time

import numpy as np
import pandas as pd
from processes import print_table
from threadpoolctl import threadpool_limits

import weka_bridge
from weka_bridge.jvm.runtime import java_class
from weka_bridge.jvm.schemes import new_scheme
from weka_bridge.jvm.transfer import to_instances
from weka_bridge.plugin.package import install
from weka_bridge.run.splits import cross_validation

LEARNERS = {
    "ILA4": "ila4",
    "VDT": "vdt",
    "LGREM": "lgrem",
    "WeightedILA4": "ila4-weighted",
    "MixtureEnsemble": "mixture-ensemble",
    "Blend": "blend",
    "Scorecard": "scorecard",
}
FOLDS = 5


def generated(rows):
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=rows)
    frame = pd.DataFrame(rng.normal(size=(3, 10))[codes] + rng.normal(size=(rows, 10)))
    frame = frame.add_prefix("x").mask(rng.random(frame.shape) < 0.2)
    frame["class"] = pd.Categorical.from_codes(codes, ["p", "q", "r"])
    return weka_bridge.from_frame(frame, f"{rows:,} x 10")


def classifier(name):
    return new_scheme(f"weka.classifiers.incomplete.{name}", "", "weka.classifiers.Classifier")


def in_weka(name, instances):
    evaluation = java_class("weka.classifiers.Evaluation")(instances)
    evaluation.crossValidateModel(
        classifier(name), instances, FOLDS, java_class("java.util.Random")(1)
    )
    return evaluation.pctCorrect()


def in_python(name, data):
    table = weka_bridge.compare(data, [LEARNERS[name]], folds=FOLDS, n_jobs=1, as_is=True)
    return table["pct_correct"].item()


def learner_alone(name, data):
    """Only the fits and predictions, which Weka's side cannot avoid."""
    table, target = data.table(), data.target()
    for split in cross_validation(target.codes, FOLDS, 1):
        model = weka_bridge.make_learner(LEARNERS[name])
        model.fit_table(table.take(split.train), target.take(split.train))
        model.distribution(table.take(split.test))


def seconds(work, *args):
    began = time.perf_counter()
    work(*args)
    return time.perf_counter() - began


def median_milliseconds(name, data):
    instances = to_instances(data.table(), data.target())
    assert np.isclose(in_weka(name, instances), in_python(name, data))
    sides = ((in_weka, instances), (in_python, data), (learner_alone, data))
    turns = []
    with threadpool_limits(1):
        while len(turns) < 25 and np.sum(turns) < 4:
            turns.append([seconds(work, name, rows) for work, rows in sides])
    return 1000 * np.median(turns, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["vote", "soybean"], help="files or names")
    parser.add_argument("--large", action="store_true", help="add 20,000 generated rows")
    parser.add_argument("--learners", nargs="+", default=list(LEARNERS), choices=LEARNERS)
    args = parser.parse_args()
    logging.disable()
    sets = [*map(weka_bridge.read, args.data), generated(1000)]
    sets += [generated(20_000)] if args.large else []
    with tempfile.TemporaryDirectory() as home:
        os.environ["WEKA_HOME"] = home
        install()
        few = sets[0].take(np.arange(10))
        start = seconds(classifier("ILA4").buildClassifier, to_instances(few.table(), few.target()))
        print(f"The child's start, with a first fit of ten rows: {start:.2f} s\n")
        median_milliseconds(args.learners[0], sets[0])  # Java compiles Weka's evaluation
        rows = []
        for data in sets:
            for name in args.learners:
                weka, *others = median_milliseconds(name, data)
                cells = [text for ms in others for text in (f"{ms:,.0f}", f"{weka / ms:.2f}")]
                rows.append([data.name, name, f"{weka:,.0f}", *cells])
    header = ["Data", "Learner", "Weka, ms", "compare, ms", "Ratio", "Learner alone, ms", "Ratio"]
    print_table(header, rows, 2)


if __name__ == "__main__":
    main()
