"""How often 95% intervals hold the truth after imputation, in simulation, as a Markdown table.

    python scripts/check_coverage.py [--draws 1000]

A linear regression has a normal, a skewed, a binary and a three-label predictor. The last three
each lose about 30% of their cells, more often where the outcome or the first is high.
"""

import argparse
import logging

import numpy as np
import pandas as pd
from processes import print_table
from scipy.special import expit
from scipy.stats import t

import weka_bridge

TRUTH = {
    "intercept": 1,
    "normal": 0.5,
    "skewed": 0.4,
    "binary": 0.6,
    "label b": 0.5,
    "label c": -0.5,
}


def design(frame):
    labels = (frame["label"] == "b", frame["label"] == "c")
    return np.column_stack(
        [np.ones(len(frame)), frame["normal"], frame["skewed"], frame["binary"] == "yes", *labels]
    )


def simulate(rows, rng):
    """A complete table, and the same with gaps that depend only on complete columns."""
    z = rng.normal(size=rows)
    preference = np.outer(z, [0, 0.6, -0.6]) + rng.gumbel([0.4, 0, 0], size=(rows, 3))
    full = pd.DataFrame(
        {
            "normal": z,
            "skewed": np.exp(0.25 * z + 0.5 * rng.normal(size=rows)),
            "binary": np.where(rng.random(rows) < expit(0.7 * z - 0.4), "yes", "no"),
            "label": np.array(list("abc"))[preference.argmax(axis=1)],
        }
    )
    full["y"] = design(full) @ list(TRUTH.values()) + rng.normal(size=rows)
    y = (full["y"] - full["y"].mean()) / full["y"].std()
    gappy = full.copy()
    for name, driver in (("skewed", y), ("binary", z), ("label", (y + z) / 2)):
        gappy[name] = full[name].mask(rng.random(rows) < expit(driver - 1))
    return full, gappy


def regress(frame):
    X, y = design(frame), frame["y"].to_numpy()
    inverse = np.linalg.inv(X.T @ X)
    estimates = inverse @ X.T @ y
    variance = ((y - X @ estimates) ** 2).sum() / (len(X) - len(TRUTH))
    return estimates, np.sqrt(variance * inverse.diagonal())


def interval(frame):
    estimates, errors = regress(frame)
    reach = t.ppf(0.975, len(frame) - len(TRUTH)) * errors
    return estimates - reach, estimates + reach


def intervals(full, gappy, m, seed):
    fits = map(regress, weka_bridge.impute_many(gappy, m, seed=seed))
    pooled = weka_bridge.pool(*zip(*fits, strict=True), df=len(full) - len(TRUTH))
    return {
        "Before the gaps": interval(full),
        "Complete rows only": interval(gappy.dropna()),
        "One iterative fill": interval(weka_bridge.impute(gappy, has_class=False).data.to_frame()),
        f"{m} tables, pooled": (pooled["low"], pooled["high"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=400)
    parser.add_argument("-m", type=int, default=5)
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    truth, hits = np.array(list(TRUTH.values())), {}
    for seed in range(args.draws):
        tables = simulate(args.rows, np.random.default_rng([1, seed]))
        for name, (low, high) in intervals(*tables, args.m, seed).items():
            hits[name] = hits.get(name, 0) + np.asarray((low <= truth) & (truth <= high))
    rows = [[name, *(f"{x / args.draws:.1%}" for x in held)] for name, held in hits.items()]
    print_table(["Method", *TRUTH], rows)


if __name__ == "__main__":
    main()
