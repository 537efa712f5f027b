"""The CPU time of the guards and their folds, beside that of the whole comparison.

    python scripts/bench_guards.py [--compare-up-to 10000]

The comparison is timed only on the tables that have no more cells than that many rows of 20.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from processes import print_table

import weka_bridge
from weka_bridge.dataset import Dataset
from weka_bridge.measures.guards import guarded
from weka_bridge.run.splits import cross_validation

SIZES = ((1_000, 20), (10_000, 20), (100_000, 20), (1_000_000, 20), (200, 500), (200, 5_000))


def clinic(rows: int, columns: int) -> Dataset:
    """All the traps at once: a row number, four visits a patient, and a fifth of the rows twice."""
    rng = np.random.default_rng(0)
    visit = np.sort(np.resize(np.arange(rows * 4 // 5), rows))
    patient = visit // 4
    cells = (
        rng.normal(size=(rows, columns))[patient] + 0.3 * rng.normal(size=(rows, columns))[visit]
    )
    cells[:, ::2] = (10 * cells[:, ::2]).round()  # whole numbers could be subjects, and cost more
    frame = pd.DataFrame(cells).add_prefix("x")
    classes = np.where(rng.random(rows)[patient] < 0.3, "ill", "well")
    return weka_bridge.read(frame.assign(n=np.arange(rows), k=patient, y=classes))


def seconds(work: Callable[..., object], *args: object, **options: object) -> float:
    began = time.process_time()
    work(*args, **options)
    return time.process_time() - began


def guard(data: Dataset) -> None:
    target = guarded(data).target()
    cross_validation(target.codes, 5, 1, target.groups)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--compare-up-to", type=int, default=10_000, metavar="ROWS")
    most = parser.parse_args().compare_up_to
    weka_bridge.compare(clinic(200, 4), n_jobs=1)  # starts Java, imports and compiles
    lines = []
    for rows, columns in SIZES:
        data = clinic(rows, columns)
        ours, whole = seconds(guard, data), ["", ""]
        if rows * columns <= 20 * most:
            total = seconds(weka_bridge.compare, data, n_jobs=1)
            whole = [f"{total:.1f}", f"{ours / total:.1%}"]
        lines.append([f"{rows:,} x {columns:,}", f"{ours:.2f}", *whole])
    print_table(["Table", "Guards, s", "compare, s", "Share"], lines)


if __name__ == "__main__":
    main()
