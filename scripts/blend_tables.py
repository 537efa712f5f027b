"""Print the suite's table in docs/results.md from a study's stored results.

    python scripts/blend_tables.py RESULTS...

Several folders are parts of one study. Only the runs and rates that all learners have count.
"""

import argparse
from pathlib import Path

import pandas as pd
from processes import print_table

import weka_bridge

CONDITION = ["rate", "mechanism"]


def load(folders):
    """Mean accuracy and log loss, by data set, condition and learner."""
    folds = pd.concat(weka_bridge.report(folder, exports=False).to_frame() for folder in folders)
    if folds.error.notna().any():
        raise SystemExit(f"Some jobs failed or did not run: {folds.error.dropna().iloc[0]}")
    learners = folds.groupby([*CONDITION, "run"]).learner.transform("nunique")
    folds = folds[learners.to_numpy() == folds.learner.nunique()]
    print(f"{folds.dataset.nunique()} data sets, {folds.run.nunique()} run(s)\n")
    return folds.groupby(["dataset", *CONDITION, "learner"])[["pct_correct", "log_loss"]].mean()


def print_means(cells):
    means = cells.groupby([*CONDITION, "learner"]).mean().unstack(CONDITION)
    accuracy, loss = means.pct_correct, means.log_loss
    rows = [
        [name, *(f"{accuracy.loc[name, c]:.1f} / {loss.loc[name, c]:.3f}" for c in accuracy)]
        for name in accuracy.mean(axis=1).sort_values(ascending=False).index
    ]
    names = [f"{how.upper()} {rate:.0%}" if rate else "No gaps added" for rate, how in accuracy]
    print_table(["Accuracy % / log loss", *names], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", nargs="+", type=Path, help="folders that batch wrote")
    print_means(load(parser.parse_args().results))


if __name__ == "__main__":
    main()
