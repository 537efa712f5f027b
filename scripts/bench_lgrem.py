"""Time LGREM against scikit-learn, side by side, and print Markdown tables.

    python scripts/bench_lgrem.py [SUITE_FOLDER] [--large]

Times are CPU seconds, warm, on one core. The data is three Gaussians with 20% of the cells
missing. A folder adds the classifier's accuracy on its *_0.arff and *_30.arff files. --large adds
the cost of the donor cap on 20,000 rows, and time and memory on 50,000.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.impute import KNNImputer
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import weka_bridge
from pycore import LGREM, MEM, LGREMClassifier, LGREMImputer
from pycore.validation import to_table
from weka_bridge.render.tables import Grid, to_markdown

SEPARATIONS = {"heavy": 0.7, "some": 1.2, "little": 3.0}  # the overlap, and the centres' spread
SEEDS = range(3)
LARGE = {
    "LGREM, K = 3, one start": LGREM(3, n_init=1),
    "LGREM, K = 3, 20 starts": LGREM(3),
    "LGREMImputer, K by BIC": LGREMImputer(),
    "LGREMClassifier": LGREMClassifier(),
}


def gaussians(n_rows, n_features, separation, seed):
    """The rows with gaps, without them, and their clusters."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n_rows)
    centres = separation * rng.normal(size=(3, n_features))
    shapes = np.eye(n_features) + 0.2 * rng.normal(size=(3, n_features, n_features))
    whole = centres[y] + np.einsum("ij,ijk->ik", rng.normal(size=(n_rows, n_features)), shapes[y])
    return np.where(rng.random(whole.shape) < 0.2, np.nan, whole), whole, y


def timed(model, X, y):
    start = time.process_time()
    labels = model.fit_predict(X)
    return time.process_time() - start, adjusted_rand_score(y, labels)


def against_scikit_learn():
    models = {
        "KNNImputer + GaussianMixture": make_pipeline(
            KNNImputer(), GaussianMixture(3, random_state=0)
        ),
        "LGREM": LGREM(3, n_init=1),
        "LGREM, no donor cap": LGREM(3, n_init=1, max_donors=None),
        "MEM": MEM(3, n_init=1),
    }
    for model in models.values():
        model.fit(gaussians(200, 8, 3, 0)[0])
    rows = []
    for overlap, separation in SEPARATIONS.items():
        sets = [gaussians(5000, 8, separation, seed) for seed in SEEDS]
        runs = [[timed(model, X, y) for model in models.values()] for X, _, y in sets]
        means = np.mean(runs, axis=0)
        for name, (seconds, rand) in zip(models, means, strict=True):
            speed = means[0, 0] / seconds
            rows.append([overlap, name, f"{seconds:.2f}", f"{speed:.1f}x", f"{rand:.3f}"])
    header = ["Overlap", "Method", "Seconds", "Speed", "Adjusted Rand"]
    return Grid(header, rows, 2, "5,000 x 8, K = 3, one start; means of three data sets")


def donor_cap():
    sets = [gaussians(20_000, 10, SEPARATIONS["some"], seed) for seed in SEEDS]
    rows = []
    for cap in (500, 2000, 8000, None):
        runs = []
        for X, whole, y in sets:
            model = LGREM(3, n_init=1, max_donors=cap)
            seconds, rand = timed(model, X, y)
            misses = (model.fill(to_table(X)) - whole)[np.isnan(X)]
            runs.append([seconds, rand, np.sqrt(np.mean(misses**2))])
        seconds, rand, error = np.mean(runs, axis=0)
        rows.append([str(cap), f"{seconds:.1f}", f"{rand:.4f}", f"{error:.3f}"])
    header = ["max_donors", "Seconds", "Adjusted Rand", "RMSE of fills"]
    return Grid(header, rows, title="20,000 x 10, K = 3, one start; means of three data sets")


def fit_large(name):
    X, _, y = gaussians(50_000, 10, SEPARATIONS["some"], 0)
    with threadpool_limits(1):
        start = time.process_time()
        model = LARGE[name].fit(X, y)
        (model.transform if hasattr(model, "transform") else model.predict)(X)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [name, f"{time.process_time() - start:.0f}", f"{megabytes:.0f}"]


def large():
    context = multiprocessing.get_context("spawn")  # a process each, for its own peak memory
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        rows = list(pool.map(fit_large, LARGE))
    return Grid(["Method", "Seconds", "Peak MB"], rows, title="50,000 x 10: fit, then all rows")


def accuracy(folder):
    learners = ["lgrem", "lgrem repair_variance=true", "j48", "naivebayes"]
    columns = []
    for pattern in ("*_0.arff", "*_30.arff"):
        results = weka_bridge.compare(sorted(folder.glob(pattern)), learners, n_jobs=1, as_is=True)
        columns.append(results.groupby("learner").pct_correct.mean(skipna=False)[learners])
    rows = [[name, f"{a:.1f}", f"{b:.1f}"] for name, a, b in zip(learners, *columns, strict=True)]
    return Grid(["Learner", "As published", "30% more missing"], rows, title="Mean accuracy, %")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", type=Path, nargs="?")
    parser.add_argument("--large", action="store_true")
    args = parser.parse_args()
    if args.large:  # first: a child inherits its parent's peak memory
        print(to_markdown(large()), flush=True)
    with threadpool_limits(1):
        print(to_markdown(against_scikit_learn()), flush=True)
        if args.large:
            print(to_markdown(donor_cap()), flush=True)
    if args.suite:
        print(to_markdown(accuracy(args.suite)))


if __name__ == "__main__":
    main()
