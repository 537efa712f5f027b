"""Rank the imputers by how well they fill hidden cells, and print a Markdown table.

    python scripts/rank_imputers.py FOLDER_OF_THE_SETS

Each *_0.arff file loses 10% and 30% of its known cells at random. The default of
`weka-bridge impute` is the best imputer here that does not use the class.
"""

import argparse
import time
from dataclasses import asdict
from pathlib import Path

import pandas as pd

import weka_bridge
from pycore.impute.base import no_classes
from pycore.impute.scoring import score_fills
from pycore.missingness import draw_mask
from weka_bridge.api.impute import NOT_SCORED
from weka_bridge.catalogue.notation import make_treatment
from weka_bridge.catalogue.registry import TREATMENTS
from weka_bridge.render.tables import Grid, to_markdown

RATES = (0.1, 0.3)


def scores(data):
    table = data.table()
    for name in [*(name for name in TREATMENTS if name not in NOT_SCORED), "mice"]:
        imputer = make_treatment(name)
        target = data.target() if imputer.uses_class else no_classes(data.weights)
        for rate in RATES:
            start = time.process_time()
            score = score_fills(imputer, table, target, [draw_mask(table, "mcar", rate, seed=1)])
            label = f"{name} (uses the class)" if imputer.uses_class else name
            facts = {"file": data.name, "imputer": label, "rate": rate}
            yield {**facts, **asdict(score), "seconds": time.process_time() - start}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    files = sorted(parser.parse_args().suite.glob("*_0.arff"))
    if not files:
        parser.error("the folder holds no *_0.arff file")
    results = pd.DataFrame([row for path in files for row in scores(weka_bridge.read(path))])
    results["rank"] = results.groupby(["file", "rate"])["relative_error"].rank()
    by_rate = results.pivot_table("relative_error", "imputer", "rate")
    means = results.groupby("imputer").mean(numeric_only=True).sort_values("relative_error")
    rows = [
        [
            name,
            *(f"{by_rate.loc[name, rate]:.3f}" for rate in RATES),
            f"{row['numeric_rmse']:.3f}",
            f"{row['nominal_error']:.1%}",
            f"{row['rank']:.1f}",
            f"{row['seconds']:.3f}",
        ]
        for name, row in means.iterrows()
    ]
    errors = [f"Relative error, {rate:.0%} hidden" for rate in RATES]
    header = ["Imputer", *errors, "Numeric RMSE", "Wrong labels", "Mean rank", "CPU seconds"]
    print(to_markdown(Grid(header, rows, title=f"Means over {len(files)} files")))


if __name__ == "__main__":
    main()
