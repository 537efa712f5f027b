"""Time LGREM against its peers, side by side, and print Markdown tables.

    python scripts/bench_lgrem.py [--large]

The data is three Gaussians with 20% of the cells missing. --large adds 100,000 rows.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from processes import ours, print_table, weka
from sklearn.impute import KNNImputer
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import weka_bridge
from pycore import LGREM, LGREMImputer

MOST_KNN_ROWS = 20_000  # its time is quadratic
PATIENCE = 3  # Weka is stopped once it has taken this many times as long


def gaussians(n_rows, n_features, seed=0):
    """The rows with gaps, without them, and their clusters."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n_rows)
    centres = (1.2 if n_features < 20 else 0.3) * rng.normal(size=(3, n_features))
    shapes = (
        np.eye(n_features) + rng.normal(size=(3, n_features, n_features)) * 0.6 / n_features**0.5
    )
    whole = centres[y] + (rng.normal(size=(n_rows, n_features)) @ shapes)[y, np.arange(n_rows)]
    return np.where(rng.random(whole.shape) < 0.2, np.nan, whole), whole, y


def timed(work, X):
    start = time.process_time()
    result = work(X)
    return time.process_time() - start, result


def imputers(sizes):
    rows = []
    for n_rows in sizes:
        X, whole, _ = gaussians(n_rows, 10)
        row = [f"{n_rows:,}"]
        for imputer in LGREMImputer(), KNNImputer() if n_rows <= MOST_KNN_ROWS else None:
            seconds, filled = timed(imputer.fit_transform, X) if imputer else (np.nan, X)
            row += [f"{seconds:.2f}", f"{np.sqrt(np.mean((filled - whole)[np.isnan(X)] ** 2)):.3f}"]
        rows.append([cell.replace("nan", "") for cell in row])
    print_table(["Rows", "lgrem+, CPU s", "RMSE", "KNNImputer, CPU s", "RMSE"], rows)


def shortcuts():
    rows = []
    for n_rows, sooner in (500, {}), (5000, {"n_init": 2, "tol": 0.05}):
        X, _, y = gaussians(n_rows, 10)
        for model in LGREM(3), LGREM(3, max_donors=None, **sooner):
            seconds, labels = timed(model.fit_predict, X)
            agreement = adjusted_rand_score(y, labels)
            rows.append([f"{n_rows:,}", repr(model), f"{seconds:.2f}", f"{agreement:.3f}"])
    print_table(["Rows", "Clusterer", "CPU s", "Adjusted Rand"], rows, 2)


def run(command, limit=None):
    """Wall and CPU seconds of a whole command, and whether it ended within the limit."""
    before, ended = os.times(), True
    try:
        subprocess.run([*map(str, command)], capture_output=True, check=True, timeout=limit)
    except subprocess.TimeoutExpired:
        ended = False
    spent = np.subtract(os.times(), before)
    return spent[4], spent[2] + spent[3], ended


def clusterers(shapes, folder):
    rows, path = [], folder / "data.arff"
    for shape in shapes:
        weka_bridge.write(pd.DataFrame(gaussians(*shape)[0].round(3)).add_prefix("x"), path)
        for options in ["-N", "3"], []:
            wall, cpu, _ = run(ours("cluster", path, *options))
            *theirs, ended = run(weka("weka.clusterers.EM", "-t", path, *options), PATIENCE * wall)
            times = [
                f"{wall:.1f}",
                f"{cpu:.1f}",
                *(f"{'over ' * (not ended)}{x:.1f}" for x in theirs),
            ]
            rows.append(["{:,} x {}".format(*shape), " ".join(options), *times])
    print_table(["Data", "Option", "cluster, s", "CPU s", "Weka's EM, s", "CPU s"], rows, 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--large", action="store_true")
    large = [100_000] * parser.parse_args().large
    LGREMImputer().fit_transform(gaussians(200, 10)[0])  # loads the kernels
    with threadpool_limits(1):
        imputers([5000, 20_000, *large])
        shortcuts()
    with tempfile.TemporaryDirectory() as folder:
        clusterers([(5000, 10), (1000, 250), *((n, 10) for n in large)], Path(folder))


if __name__ == "__main__":
    main()
