"""List the generated tables on which the blend is over 3 points behind the best of Weka's five.

    python scripts/bench_torture.py [CASE]... [--seed N]

Each learner trains once, and is tested on 2,000 new rows. The blend's settings were chosen with
seeds 0 and 1. The exit status is 1 if any case is listed.
"""

import argparse
import sys
import zlib
from functools import partial

import numpy as np
import pandas as pd
from processes import print_table

import pycore
import weka_bridge
from weka_bridge.run.threads import one_thread

RIVALS = ["randomforest", "j48", "jrip", "logistic -M 100", "naivebayes"]
TEST_ROWS, MARGIN = 2000, 3


def flipped(rng, y, share=0.05):
    return np.asarray(y, int) ^ (rng.random(len(y)) < share)


def shifted_means(rng, y, width, shift=1.0):
    return rng.normal(size=(len(y), width)) + shift * y[:, None]


def many_labels(rng, n, n_labels, n_classes=2):
    labels = rng.integers(n_labels, size=n)
    y = np.where(rng.random(n) < 0.1, rng.integers(n_classes, size=n), labels % n_classes)
    return {"label": pd.Categorical(labels), "noise": rng.normal(size=n)}, y


def long_tail_of_labels(rng, n):
    labels, x = rng.zipf(1.2, n) % 500, rng.normal(size=n)
    y = 2 * rng.normal(size=500)[labels] + x + rng.logistic(size=n) / 2 > 0
    return {"label": pd.Categorical(labels), "x": x}, y


def label_sets_the_sign(rng, n):
    labels, x = rng.integers(80, size=n), rng.normal(size=n)
    return {"label": pd.Categorical(labels), "x": x}, flipped(rng, (x > 0) ^ (labels % 2))


def useless_labels(rng, n):
    y = rng.integers(2, size=n)
    labels = {f"label{k}": pd.Categorical(rng.integers(k, size=n)) for k in (15, 50, 100, 300)}
    return pd.DataFrame(shifted_means(rng, y, 3)).add_prefix("x").assign(**labels), y


def rule_among_noise(rng, n, width):
    x = rng.normal(size=(n, width))
    return x, flipped(rng, (x[:, 0] > 0.5) | (x[:, 1] > 0) & (x[:, 2] > 0))


def many_weak_columns(rng, n):
    y = rng.integers(2, size=n)
    return shifted_means(rng, y, 150, 0.2), y


def heavy_tails(rng, n):
    y = rng.integers(2, size=n)
    return rng.standard_cauchy((n, 8)) + y[:, None], y


def skewed_sum(rng, n):
    x = rng.lognormal(0, 2, (n, 6))
    return x, x[:, :3].sum(axis=1) > x[:, 3:].sum(axis=1)


def small_difference(rng, n):
    """Two columns that are nearly equal, such as a weight before and after."""
    level, change = rng.normal(size=n), 0.05 * rng.normal(size=n)
    return np.column_stack([level, level + change, rng.normal(size=(n, 3))]), change > 0


def imbalance(rng, n):
    y = rng.random(n) < 0.04
    return shifted_means(rng, y, 6), y


def parity(rng, n, order, width):
    x = rng.integers(2, size=(n, width))
    return pd.DataFrame(x).astype("category"), flipped(rng, x[:, :order].sum(axis=1) % 2)


def chessboard(rng, n, squares):
    x = rng.random((n, 3))
    return x, (squares * x[:, :2]).astype(int).sum(axis=1) % 2


def tiny_classes(rng, n):
    y = rng.integers(40, size=n)
    return 1.5 * rng.normal(size=(40, 8))[y] + rng.normal(size=(n, 8)), y


def many_clusters(rng, n):
    cluster = rng.integers(300, size=n)
    return rng.normal(size=(300, 8))[cluster] + 0.4 * rng.normal(size=(n, 8)), cluster % 6


def shifted_gaps(rng, n, n_gappy, nominal=False):
    """Half of the columns are missing in some training rows of one class, and in all new rows."""
    y = rng.integers(2, size=n)
    x = shifted_means(rng, y, 8)
    x[np.flatnonzero(y)[:n_gappy], :4] = x[-TEST_ROWS:, :4] = np.nan
    return pd.DataFrame(np.sign(x - 0.5)).astype("category") if nominal else x, y


def gaps_only_in_new_rows(rng, n):
    x, y = rule_among_noise(rng, n, 6)
    x[-TEST_ROWS:][rng.random((TEST_ROWS, 6)) < 0.4] = np.nan
    return x, y


def copied_rows(rng, n):
    y = rng.integers(2, size=n)
    rows = np.append(np.arange(n - TEST_ROWS) // 5, np.arange(n - TEST_ROWS, n))
    return shifted_means(rng, y, 10, 0.4)[rows], y[rows]


CASES = {  # the training rows, and what makes the table
    "300 labels": (2000, partial(many_labels, n_labels=300)),
    "1,000 labels": (3000, partial(many_labels, n_labels=1000)),
    "200 labels, 5 classes": (1000, partial(many_labels, n_labels=200, n_classes=5)),
    "50 labels, few rows": (200, partial(many_labels, n_labels=50)),
    "long tail of labels": (1500, long_tail_of_labels),
    "label sets the sign": (2000, label_sets_the_sign),
    "useless labels": (400, useless_labels),
    "100 noise columns": (300, partial(rule_among_noise, width=103)),
    "300 noise columns": (600, partial(rule_among_noise, width=303)),
    "many weak columns": (300, many_weak_columns),
    "heavy tails": (500, heavy_tails),
    "skewed sum": (500, skewed_sum),
    "small difference": (400, small_difference),
    "imbalance": (1000, imbalance),
    "parity of 3": (400, partial(parity, order=3, width=10)),
    "parity of 5, large": (4000, partial(parity, order=5, width=12)),
    "chessboard": (1000, partial(chessboard, squares=4)),
    "chessboard, large": (5000, partial(chessboard, squares=8)),
    "tiny classes": (160, tiny_classes),
    "many clusters, large": (4000, many_clusters),
    "shifted gaps, 8 rows": (600, partial(shifted_gaps, n_gappy=8)),
    "shifted gaps, 25 rows": (3000, partial(shifted_gaps, n_gappy=25)),
    "shifted gaps, labels": (600, partial(shifted_gaps, n_gappy=8, nominal=True)),
    "gaps only in new rows": (3000, gaps_only_in_new_rows),
    "copied rows": (1000, copied_rows),
}


def accuracy(learner, case, seed):
    n_rows, make = CASES[case]
    X, y = make(np.random.default_rng([seed, zlib.crc32(case.encode())]), n_rows + TEST_ROWS)
    X, y = pd.DataFrame(X), np.asarray(y, int)
    return 100 * learner.fit(X[:n_rows], y[:n_rows]).score(X[n_rows:], y[n_rows:])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help="by default, all")
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    rows, behind = [], []
    for case in args.cases or CASES:
        with one_thread():
            ours = accuracy(pycore.Blend(), case, args.seed)
        theirs = {x: accuracy(weka_bridge.WekaClassifier(x), case, args.seed) for x in RIVALS}
        best = max(theirs, key=theirs.get)
        rows.append([case, best, f"{theirs[best]:.1f}", f"{ours:.1f}"])
        print(*rows[-1], sep="\t", file=sys.stderr, flush=True)
        if theirs[best] - ours > MARGIN:
            behind.append(case)
    print_table(["Case", "Weka's best", "Its accuracy %", "blend"], rows, text_columns=2)
    print(f"Over {MARGIN} points behind: {'; '.join(behind) or 'none'}")
    return bool(behind)


if __name__ == "__main__":
    sys.exit(main())
