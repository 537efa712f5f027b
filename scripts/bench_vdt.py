"""Time VDT against its rivals, side by side, and print Markdown tables.

    python scripts/bench_vdt.py FILE... [--large]

Times are CPU seconds, warm, on one core, from DataFrames: fit and predict over five folds of each
file with 30% of its cells blanked, the best of three rounds. --large adds 50,000 rows x 10.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.datasets import make_classification
from sklearn.impute import KNNImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from threadpoolctl import threadpool_limits

import weka_bridge
from pycore.foreign import one_hot
from weka_bridge.render.tables import Grid, to_markdown
from weka_bridge.run.splits import cross_validation

PEER = "scikit-learn's KNNImputer + 3-NN"
TIMED = ["vdt", PEER, "knni+knn", "mgei"]


def make(name):
    if name == PEER:
        return make_pipeline(MinMaxScaler(), KNNImputer(), KNeighborsClassifier(3))
    return weka_bridge.make_learner(name)


def cross_validate(name, data):
    """CPU seconds. The peer's one-hot encoding is not charged to it."""
    X, y = data.xy()
    X = pd.DataFrame(one_hot(data.table())) if name == PEER else X
    seconds = 0.0
    for split in cross_validation(data.target().codes, 5, 1):
        model, train, test = make(name), X.iloc[split.train], X.iloc[split.test]
        labels, start = y.iloc[split.train], time.process_time()
        model.fit(train, labels).predict(test)
        seconds += time.process_time() - start
    return seconds


def speed_table(sets):
    best = [[min(cross_validate(name, d) for _ in range(3)) for name in TIMED] for d in sets]
    rows = []
    for j, name in enumerate(TIMED):
        ratios = [times[j] / times[0] for times in best]
        figures = [
            sum(times[j] for times in best),
            geometric_mean(ratios),
            min(ratios),
            max(ratios),
        ]
        rows.append([name, *(f"{figure:.2f}" for figure in figures)])
    header = ["Learner", "Seconds in all", "x VDT's time (geometric mean)", "Least", "Most"]
    return Grid(header, rows, title=f"Fit and predict, {len(sets)} files at 30% missing")


def large_row(name):
    """Runs in a process of its own, so that the peak memory is this learner's."""
    X, y = make_classification(60_000, 10, n_informative=6, n_classes=3, random_state=0)
    X[np.random.default_rng(0).random(X.shape) < 0.2] = np.nan
    with threadpool_limits(1), config_context(working_memory=128):
        make(name).fit(X[:200], y[:200]).predict(X[:200])
        start = time.process_time()
        accuracy = make(name).fit(X[:50_000], y[:50_000]).score(X[50_000:], y[50_000:])
        seconds = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [name, f"{seconds:.1f}", f"{megabytes:.0f}", f"{100 * accuracy:.1f}"]


def large_table():
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        rows = list(pool.map(large_row, TIMED))
    title = "Fit on 50,000 rows x 10 with 20% missing, and predict 10,000"
    return Grid(["Learner", "Seconds", "Peak MB", "Accuracy"], rows, title=title)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--large", action="store_true")
    args = parser.parse_args()
    masked = [weka_bridge.mask(path, 0.3).data for path in args.files]
    if args.large:  # first: a child inherits its parent's peak memory
        print(to_markdown(large_table()), flush=True)
    with threadpool_limits(1):
        print(to_markdown(speed_table(masked)), flush=True)


if __name__ == "__main__":
    main()
