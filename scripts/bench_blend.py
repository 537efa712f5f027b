"""Time the blend against Weka's RandomForest, and on a large table; print Markdown tables.

    python scripts/bench_blend.py FILE... [--large]

Both are warm, and run one job at a time on the same five folds of each file, with 30% blanked.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import pycore
import weka_bridge
from weka_bridge.render.tables import Grid, to_markdown

LEARNERS = ["blend", "randomforest"]
TEST_ROWS = 10_000


def cross_validation(paths):
    weka_bridge.compare(paths[0], LEARNERS, n_jobs=1)
    seconds = {}
    for path in paths:
        result = weka_bridge.compare(path, LEARNERS, missing=0.3, n_jobs=1, as_is=True)
        seconds[path.stem] = np.add(result["fit_seconds"], result["predict_seconds"]).tolist()
    seconds["Total"] = np.sum(list(seconds.values()), axis=0)
    rows = [[name, f"{a:.2f}", f"{b:.2f}", f"{b / a:.1f}x"] for name, (a, b) in seconds.items()]
    print(to_markdown(Grid(["Data", "blend, s", "RandomForest, s", "blend is faster by"], rows)))


def large_table(class_name, n_rows):
    """30 correlated numbers with 30% gaps, and three classes that are not linear in them."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(n_rows + TEST_ROWS, 8))
    X = z @ rng.normal(size=(8, 30)) + rng.normal(size=(len(z), 30))
    y = np.digitize(z[:, 0] + z[:, 1] * z[:, 2] + (X[:, 0] > 1), [0, 1])
    X[rng.random(X.shape) < 0.3] = np.nan
    learner = getattr(pycore, class_name)
    learner().fit(X[:100], y[:100])
    with threadpool_limits(1):
        began = time.process_time()
        model = learner().fit(X[:n_rows], y[:n_rows])
        fitted = time.process_time()
        accuracy = model.score(X[n_rows:], y[n_rows:])
        seconds = fitted - began, time.process_time() - fitted
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [class_name, *(f"{s:.1f}" for s in seconds), f"{megabytes:.0f}", f"{accuracy:.1%}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--large", action="store_true", help="100,000 rows, not 10,000")
    args = parser.parse_args()
    n_rows, rows = 100_000 if args.large else 10_000, []
    # Before Java starts: a child's peak memory begins at its parent's size.
    for class_name in ("Blend", "MixtureEnsemble", "WeightedILA4", "BoostedTrees"):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            rows.append(pool.submit(large_table, class_name, n_rows).result())
    header = [f"{n_rows:,} x 30", "Fit, s", f"Predict {TEST_ROWS:,}, s", "Peak MB", "Accuracy"]
    print(to_markdown(Grid(header, rows)), end="\n\n")
    cross_validation(args.files)


if __name__ == "__main__":
    main()
