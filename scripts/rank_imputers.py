"""Rank the imputers by how well they fill hidden cells, and print a Markdown table.

    python scripts/rank_imputers.py DATA...

Each data set loses 10% and then 30% of its known cells at random. The default of
`weka-bridge impute` is the best imputer here that does not use the class.
"""

import argparse
from dataclasses import asdict

import pandas as pd
from processes import print_table

from pycore.impute.base import no_classes
from pycore.impute.scoring import score_fills
from pycore.missingness import draw_mask
from weka_bridge.api.impute import NOT_SCORED
from weka_bridge.catalogue.notation import make_treatment
from weka_bridge.catalogue.registry import TREATMENTS
from weka_bridge.files.sources import read_all

RATES = (0.1, 0.3)


def scores(data):
    table = data.table()
    for name in [*(name for name in TREATMENTS if name not in NOT_SCORED), "mice"]:
        imputer = make_treatment(name)
        target = data.target() if imputer.uses_class else no_classes(data.weights)
        for rate in RATES:
            score = score_fills(imputer, table, target, [draw_mask(table, "mcar", rate, seed=1)])
            label = f"{name} (uses the class)" if imputer.uses_class else name
            yield {"imputer": label, "rate": rate, **asdict(score)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", help="files, folders, patterns or bundled sets")
    datasets = read_all(parser.parse_args().data)
    results = pd.DataFrame([row for data in datasets for row in scores(data)])
    by_rate = results.pivot_table("relative_error", "imputer", "rate")
    means = results.groupby("imputer").mean(numeric_only=True).sort_values("relative_error")
    rows = [
        [
            name,
            *(f"{by_rate.loc[name, rate]:.3f}" for rate in RATES),
            f"{row['numeric_rmse']:.3f}",
            f"{row['nominal_error']:.1%}",
        ]
        for name, row in means.iterrows()
    ]
    errors = [f"Fill error, {rate:.0%} hidden" for rate in RATES]
    print(f"Means over {len(datasets)} data sets\n")
    print_table(["Imputer", *errors, "RMSE of numbers", "Wrong labels"], rows)


if __name__ == "__main__":
    main()
