"""Compare learners with their peers on real tables with their own gaps; print Markdown tables.

    python scripts/bench_natural.py FOLDER [-l NAME]... [--full] [--cuts N] [--cache FOLDER]

Each CSV file in FOLDER is a data set, with its class last. It is cut to a random 3,000 rows and
cross-validated in 3 folds. With --full, the sets of over 4,000 rows are used whole, in 4 folds.
With --cuts N, all that is done N times, with other rows and folds, and the figures are means.
The peers need the `bench` dependency group. Times are CPU seconds on one thread.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from processes import print_table
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

import pycore
import weka_bridge

CUT_ROWS, LARGE_ROWS = 3000, 4000


def split(y, n_folds, seed=0):
    return StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(y, y)


class CatBoost:
    """With its defaults. A gap in a nominal column is a label."""

    def fit(self, X, y):
        self.models = [self.new(X).fit(self.text(X), y)]
        return self

    def predict_proba(self, X):
        return np.mean([m.predict_proba(self.text(X), thread_count=1) for m in self.models], axis=0)

    def new(self, X, **options):
        from catboost import CatBoostClassifier

        nominal = list(X.select_dtypes("category"))
        quiet = {"verbose": False, "allow_writing_files": False}
        return CatBoostClassifier(cat_features=nominal, thread_count=1, **quiet, **options)

    def text(self, X):
        return X.assign(**{c: X[c].cat.codes.astype(str) for c in X.select_dtypes("category")})


class BaggedCatBoost(CatBoost):
    """The mean of four models, each stopped early on its own quarter of the rows."""

    def fit(self, X, y):
        options = {"learning_rate": 0.05, "iterations": 1500, "early_stopping_rounds": 50}
        cells, self.models = self.text(X), []
        for train, stop in split(y, 4):
            train = np.union1d(train, stop[~np.isin(y[stop], y[train])])  # a class of one row
            model = self.new(X, one_hot_max_size=10, **options)
            model.fit(cells.iloc[train], y[train], eval_set=(cells.iloc[stop], y[stop]))
            self.models.append(model)
        return self


def ebm():
    from interpret.glassbox import ExplainableBoostingClassifier

    return ExplainableBoostingClassifier(outer_bags=3, n_jobs=1)


def tuned_logistic():
    """Medians with indicators of the gaps, a column for each label, and a cross-validated ridge."""
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        remainder=numbers,
    )
    options = {"l1_ratios": [0], "use_legacy_attributes": False, "max_iter": 300}
    ridge = LogisticRegressionCV(Cs=np.logspace(-3, 1, 9), cv=3, scoring="neg_log_loss", **options)
    return make_pipeline(columns, ridge)


# A name, and what makes an object with `fit` and `predict_proba`.
OURS = {
    "blend": pycore.Blend,
    "mixture-ensemble": pycore.MixtureEnsemble,
    "ila4-weighted": pycore.WeightedILA4,
    "scorecard": pycore.Scorecard,
    "hgb": pycore.BoostedTrees,
    "lgrem": pycore.LGREMClassifier,
}
PEERS = {  # only their results are cached
    "bagged CatBoost": BaggedCatBoost,
    "CatBoost": CatBoost,
    "randomforest": lambda: weka_bridge.WekaClassifier("randomforest"),
    "EBM": ebm,
    "tuned logistic": tuned_logistic,
    "jrip": lambda: weka_bridge.WekaClassifier("jrip"),
    "j48": lambda: weka_bridge.WekaClassifier("j48"),
}


def data_sets(folder, full, seed=0):
    """Each set's name, its features, its classes as numbers, and its folds."""
    for path in sorted(folder.glob("*.csv")):
        X, y = weka_bridge.read(path).xy()
        if full and len(X) <= LARGE_ROWS:
            continue
        rows = np.random.default_rng(seed).permutation(len(X))[: None if full else CUT_ROWS]
        X, y = X.iloc[rows].reset_index(drop=True), pd.factorize(y.iloc[rows].astype(str), True)[0]
        yield path.stem, X, y, list(split(y, 4 if full else 3, seed))


def cross_validate(make, X, y, folds):
    """Every row's probabilities from the fold that tests it, and the CPU seconds of all folds."""
    few = np.concatenate([np.flatnonzero(y == c)[:15] for c in np.unique(y)[:2]])
    make().fit(X.iloc[few, :2], y[few]).predict_proba(X.iloc[few, :2])  # loads its libraries
    chances, began = np.zeros((len(y), y.max() + 1)), time.process_time()
    for train, test in folds:
        model = make().fit(X.iloc[train], y[train])
        chances[np.ix_(test, np.unique(y[train]))] = model.predict_proba(X.iloc[test])
    return {"chances": chances, "seconds": time.process_time() - began}


def measure(y, folds, chances, seconds):
    """ROC area is each class against the rest, weighted by class size and averaged over folds."""
    truth = y[:, None] == np.arange(chances.shape[1])
    areas = [
        roc_auc_score(truth[test][:, seen], chances[test][:, seen], average="weighted")
        for _, test in folds
        for seen in [np.unique(y[test])]
    ]
    return {
        "accuracy": 100 * np.mean(chances.argmax(axis=1) == y),
        "roc": 100 * np.mean(areas),
        "loss": -np.log(chances[truth].clip(1e-15)).mean(),
        "seconds": float(seconds),
    }


def results(args, seed):
    for name, X, y, folds in data_sets(args.folder, args.full, seed):
        for learner in args.learners or OURS | PEERS:
            size = f"{'full' if args.full else 'cut'} {seed}"
            file = args.cache and learner in PEERS and args.cache / f"{name} {size} {learner}.npz"
            if file and file.exists():
                found = dict(np.load(file))
            else:
                found = cross_validate((OURS | PEERS)[learner], X, y, folds)
                if file:
                    args.cache.mkdir(parents=True, exist_ok=True)
                    np.savez(file, **found)
            yield {"set": name, "learner": learner} | measure(y, folds, **found)


def print_tables(cells):
    seconds = cells.pivot(index="set", columns="learner", values="seconds")
    first = cells.learner[0]
    ratios = np.exp(np.log(seconds).mean() - np.log(seconds[first]).mean())
    means = cells.drop(columns="set").groupby("learner").mean().sort_values("roc", ascending=False)
    print_table(
        ["Learner", "Accuracy %", "ROC area %", "Log loss", "CPU s", f"Time against {first}"],
        [
            [
                name,
                *(f"{row.accuracy:.1f}", f"{row.roc:.2f}", f"{row.loss:.3f}"),
                *(f"{seconds[name].sum():.0f}", f"{ratios[name]:.1f}x"),
            ]
            for name, row in means.iterrows()
        ],
    )
    rows = [
        [name, *(f"{row.roc:.1f}, {row.seconds:.1f}" for row in of_set.itertuples())]
        for name, of_set in cells.groupby("set")
    ]
    print_table(["ROC area %, CPU s", *cells.learner.unique()], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="folder of CSV files")
    parser.add_argument("-l", dest="learners", action="append", choices=list(OURS | PEERS))
    parser.add_argument("--full", action="store_true", help="the large sets, whole")
    parser.add_argument("--cache", type=Path, help="folder that keeps the peers' results")
    parser.add_argument("--cuts", type=int, default=1, help="how often to draw rows and folds")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "The least populated class")
    with threadpool_limits(1):
        cuts = [pd.DataFrame(results(args, seed)) for seed in range(args.cuts)]
    print_tables(pd.concat(cuts).groupby(["set", "learner"], sort=False, as_index=False).mean())
    for seed, cut in enumerate(cuts if args.cuts > 1 else []):
        areas = cut.groupby("learner", sort=False).roc.mean()
        print(f"ROC area in cut {seed}:", ", ".join(f"{x} {y:.2f}" for x, y in areas.items()))


if __name__ == "__main__":
    main()
