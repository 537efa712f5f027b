"""Time ILA4 against Weka's JRip and RandomForest, side by side, and print Markdown tables.

    python scripts/bench_ila.py UCI_FOLDER PAPERS_FOLDER [--large]

ILA4 is timed from a DataFrame; Weka's `buildClassifier` from ready `Instances`. Both are warm,
and each time is the best of several. Both predict from a DataFrame; Weka also from `Instances`.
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

import weka_bridge
from pycore import ILA4
from pycore.validation import to_table, to_target
from weka_bridge.jvm.transfer import to_instances
from weka_bridge.render.tables import Grid, to_markdown

AGAINST_JRIP = ["vote", "tic-tac-toe", "car", "soybean", "mushroom", "kr-vs-kp", "nursery"]


def best_seconds(job, allowed=2.0):
    """The fastest run among those that fit in the time allowed, and the last run's result."""
    times = []
    while sum(times) < allowed and len(times) < 200:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def time_weka(name, X, y):
    """Seconds to build; and to predict a row, from a DataFrame and then within Java alone."""
    rows = to_instances(to_table(X), to_target(y, None, len(y)))
    model = weka_bridge.WekaClassifier(name).untrained()
    fit, _ = best_seconds(lambda: model.buildClassifier(rows))
    many = to_instances(to_table(repeated(X)), to_target(repeated(y), None, len(repeated(y))))
    in_java, _ = best_seconds(lambda: model.distributionsForInstances(many), 0.5)
    wrapper, frame = weka_bridge.WekaClassifier(name).fit(X[:50], y[:50]), repeated(X)
    wrapper.model_ = model  # building it again could take as long as all the rest
    from_frame, _ = best_seconds(lambda: wrapper.predict_proba(frame), 0.5)
    return fit, from_frame / len(frame), in_java / len(many)


def time_ila4(X, y):
    ILA4().fit(X[:50], y[:50]).predict(X[:50])
    fit, model = best_seconds(lambda: ILA4().fit(X, y), 1.0)
    many = repeated(X)
    return fit, best_seconds(lambda: model.predict_proba(many), 0.5)[0] / len(many), model


def repeated(rows):
    """Prediction is timed on the training rows, repeated to 20,000 or more."""
    return pd.concat([rows] * -(-20_000 // len(rows)))


def against(rival, sets):
    rows, ratios = [], []
    for name, (X, y) in sets.items():
        fit, predict, model = time_ila4(X, y)
        rival_fit, *rival_predict = time_weka(rival, X, y)
        ratios.append(rival_fit / fit)
        rows.append(
            [
                name,
                f"{model.size().amount:,}{'' if model.is_exact_ else ' (past the budget)'}",
                *(f"{1e3 * seconds:,.1f}" for seconds in (fit, rival_fit)),
                f"{ratios[-1]:.1f}x",
                *(f"{1e6 * seconds:.2f}" for seconds in (predict, *rival_predict)),
            ]
        )
    header = ["Data", "ILA4 rules", "ILA4 fit, ms", f"{rival} fit, ms", "ILA4 is faster by"]
    header += ["ILA4 predict, µs a row", f"{rival} predict, µs a row", "The same within Java"]
    print(to_markdown(Grid(header, rows, notes=[f"Geometric mean: {geometric_mean(ratios):.1f}x"])))


def noisy_table(n_rows):
    """30 attributes of 4 values, of which 6 decide the class; 20% gaps and 10% wrong classes."""
    random = np.random.default_rng(0)
    codes = random.integers(4, size=(30, n_rows))
    a, b, c, d, e, f = codes[:6]
    y = ((a == 0) & (b < 2)) | ((c > 1) & (d == 1)) | ((e == f) & (a > 0))
    y ^= random.random(n_rows) < 0.1
    codes[random.random(codes.shape) < 0.2] = -1
    columns = {f"x{j}": pd.Categorical.from_codes(x, list("pqrs")) for j, x in enumerate(codes)}
    return pd.DataFrame(columns), pd.Series(pd.Categorical.from_codes(y * 1, ["no", "yes"]))


def peak_megabytes(n_rows):
    ILA4().fit(*noisy_table(n_rows))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("uci", type=Path, help="folder with splice and " + ", ".join(AGAINST_JRIP))
    parser.add_argument("papers", type=Path, help="folder with marketing.arff")
    parser.add_argument("--large", action="store_true", help="100,000 noisy rows, not 10,000")
    args = parser.parse_args()
    n_rows = 100_000 if args.large else 10_000
    # Before Java starts: a child's peak begins at its parent's size.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        megabytes = pool.submit(peak_megabytes, n_rows).result()
    against("JRip", {n: weka_bridge.read(args.uci / f"{n}.arff").xy() for n in AGAINST_JRIP})
    splice = weka_bridge.read(args.uci / "splice.arff")
    hard = {
        "splice": splice.xy(),
        "splice without its id column": splice.ignoring(["first"]).xy(),
        "marketing": weka_bridge.read(args.papers / "marketing.arff").xy(),
    }
    against("RandomForest", hard)
    against("JRip", {f"{n_rows:,} x 30, noisy": noisy_table(n_rows)})
    print(f"Peak memory of a process that fits ILA4 on the noisy table: {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
