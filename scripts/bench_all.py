"""Every command and every estimator on generated data, at a usual size and ten times that.

Each runs in a process of its own, so that its peak memory is its own. Commands start cold;
estimators are timed warm, fitting all rows and predicting a quarter as many new ones.
"""

import argparse
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from processes import Command, measure, ours, print_table, weka

import pycore
import weka_bridge
from weka_bridge.catalogue import registry
from weka_bridge.catalogue.registry import LEARNERS, TREATMENTS
from weka_bridge.jvm.names import SHORT_NAMES

CLUSTERERS = [name for name in registry.CLUSTERERS.values() if "." not in name]
PEERS = {
    **dict.fromkeys(("ila4", "ila", "ila4-weighted"), "jrip"),
    **dict.fromkeys(("vdt", "mgei"), "KNNImputer + 3-NN"),
    **dict.fromkeys(("blend", "mixture-ensemble", "lgrem", "scorecard"), "randomforest"),
    "knn": "ibk -K 3",
    "hgb": "HistGradientBoostingClassifier",
    "sk-forest": "RandomForestClassifier",
    **dict.fromkeys(("mi+", "indicator+"), "SimpleImputer"),
    **dict.fromkeys(("mcv+", "mcvrc+"), "SimpleImputer, most frequent"),
    "mice+": "IterativeImputer, drawing",
    **dict.fromkeys(("knni+", "lgrem+"), "KNNImputer"),
    "iterative+": "IterativeImputer",
    **dict.fromkeys(CLUSTERERS, "KNNImputer + GaussianMixture"),
}
NEEDS = {  # a command, and the one that writes its input
    "predict": "train ila4",
    "convert from CSV": "convert to CSV",
    **dict.fromkeys(("predict, blend", "predict --explain, blend"), "train blend"),
    "report": "batch",
}


def generate(rows: int, seed: int = 0) -> pd.DataFrame:
    """Three noisy classes; eight correlated numbers and four nominals, a fifth of them missing."""
    shape, draw = np.random.default_rng(99), np.random.default_rng(seed)
    classes = draw.integers(3, size=rows)
    values = shape.normal(size=(3, 12))[classes]
    values += draw.normal(size=(rows, 12)) @ (np.eye(12) + 0.2 * shape.normal(size=(12, 12)))
    values[draw.random(values.shape) < 0.2] = np.nan
    frame = pd.DataFrame({f"x{j}": values[:, j].round(3) for j in range(12)})
    for name in frame.columns[8:]:
        frame[name] = pd.cut(frame[name], [-np.inf, -1, 0, 1, np.inf], labels=list("abcd"))
    noisy = np.where(draw.random(rows) < 0.05, draw.integers(3, size=rows), classes)
    return frame.assign(y=pd.Categorical.from_codes(noisy, list("pqr")))


def scikit_learn_peer(name: str) -> Any:
    from sklearn import ensemble, impute, mixture, neighbors, pipeline
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401

    made = {
        "SimpleImputer, most frequent": impute.SimpleImputer(strategy="most_frequent"),
        "IterativeImputer, drawing": impute.IterativeImputer(sample_posterior=True, max_iter=5),
        "3-NN": neighbors.KNeighborsClassifier(3),
        "GaussianMixture": mixture.GaussianMixture(3, random_state=0),
    }
    steps = [
        made.get(step) or getattr(impute if step.endswith("Imputer") else ensemble, step)()
        for step in name.split(" + ")
    ]
    return pipeline.make_pipeline(*steps)


def time_estimator(name: str, rows: int) -> float:
    is_peer = name[0].isupper() and name not in CLUSTERERS
    if is_peer:
        model = scikit_learn_peer(name)
    elif name in CLUSTERERS:
        model = getattr(pycore, name)(n_components=3, n_init=1)
    elif name.endswith("+"):
        model = weka_bridge.make_learner(f"{name}knn").treatment
    else:
        model = weka_bridge.make_learner(name)
    for size in (300, 300, rows):
        X, new = generate(size), generate(size // 4, seed=1).drop(columns="y")
        y = X.pop("y")
        if is_peer and name != PEERS["hgb"]:  # the others take labels only as numbers
            codes = {label: k for k, label in enumerate("abcd")}
            X, new = (x.astype(object).replace(codes).astype(float) for x in (X, new))
        began = time.perf_counter()
        model.fit(X, y)
        (model.predict if hasattr(model, "predict") else model.transform)(new)
    return time.perf_counter() - began


def estimators(rows: int) -> Iterator[tuple[str, Callable[[], Any], str, Callable[[], Any] | None]]:
    known: dict[str, tuple[float, float]] = {}

    def timer(name: str) -> Callable[[], tuple[float, float]]:
        def run() -> tuple[float, float]:
            if name not in known:
                command = [sys.executable, __file__, "--estimator", name, "--rows", rows]
                cost = measure(command, env={"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"})
                known[name] = float(cost.output.split()[-1]), cost.megabytes
            return known[name]

        return run

    learners = [name for name, entry in LEARNERS.items() if not entry.is_weka]
    imputers = [f"{name}+" for name in TREATMENTS if name != "delete"]
    for name in (*learners, "j48", "delete+ila4", *imputers, *CLUSTERERS):
        peer = PEERS.get(name, "")
        yield (
            name,
            timer(name),
            peer,
            timer(peer) if peer else None,
        )


def commands(rows: int, folder: Path) -> Iterator[tuple[str, Any, str, Any]]:
    data, csv, out = folder / "data.arff", folder / "data.csv", folder / "out.arff"
    model, wekas, study = folder / "ila4.wbm", folder / "jrip.model", folder / "study.toml"
    blend = folder / "blend.wbm"
    for path in (data, csv):
        weka_bridge.write(generate(rows), path)
    study.write_text(
        'datasets = ["data.arff"]\nlearners = ["ila4", "j48"]\nmissing = {rates = [0, 0.3]}'
    )
    results, jrip, filters = (
        folder / f"study-{rows}",
        SHORT_NAMES["jrip"],
        "weka.filters.unsupervised.attribute",
    )
    as_is = "-t", data, "--as-is"  # beside Weka, the same columns and folds as Weka
    five = [weka(name, "-t", data, "-x", 5) for name in SHORT_NAMES.values()]
    cases: list[tuple[str, Command, str, list[Command]]] = [
        ("compare", ours("compare", data, "--as-is"), "its five in series", five),
        ("evaluate j48", ours("evaluate", "j48", *as_is), "J48", five[:1]),
        ("evaluate ila4", ours("evaluate", "ila4", *as_is), "JRip", five[1:2]),
        (
            "rules ila4",
            ours("rules", "ila4", *as_is),
            "JRip",
            [weka(jrip, "-t", data, "-no-cv")],
        ),
        (
            "train ila4",
            ours("train", "ila4", *as_is, "-o", model),
            "JRip",
            [weka(jrip, "-t", data, "-no-cv", "-d", wekas)],
        ),
        (
            "predict",
            ours("predict", model, data),
            "JRip",
            [weka(jrip, "-l", wekas, "-T", data, "-p", 0)],
        ),
        ("describe", ours("describe", data), "Instances", [weka("weka.core.Instances", data)]),
        (
            "convert to CSV",
            ours("convert", data, csv),
            "CSVSaver",
            [weka("weka.core.converters.CSVSaver", "-i", data, "-o", folder / "weka.csv")],
        ),
        (
            "convert from CSV",
            ours("convert", csv, out),
            "CSVLoader",
            [weka("weka.core.converters.CSVLoader", folder / "weka.csv", "-B", rows)],
        ),
        (
            "mask",
            ours("mask", data, "--rate", 0.3, "-o", out),
            "ReplaceWithMissingValue",
            [weka(f"{filters}.ReplaceWithMissingValue", "-i", data, "-o", out)],
        ),
        (
            "impute",
            ours("impute", data, "-o", out),
            "ReplaceMissingValues",
            [weka(f"{filters}.ReplaceMissingValues", "-i", data, "-o", out)],
        ),
        (
            "cluster -N 3",
            ours("cluster", data, "-N", 3),
            "EM",
            [weka("weka.clusterers.EM", "-t", data, "-c", "last", "-N", 3)],
        ),
        ("impute --multiple 5", ours("impute", data, "--multiple", 5, "-o", out), "", []),
        ("rules scorecard", ours("rules", "scorecard", "-t", data), "", []),
        ("train blend", ours("train", "blend", "-t", data, "-o", blend), "", []),
        ("predict, blend", ours("predict", blend, data), "", []),
        ("predict --explain, blend", ours("predict", blend, data, "--explain"), "", []),
        ("compare -l ila4 -o", ours("compare", data, "-l", "ila4", "-o", f"{results}-one"), "", []),
        ("batch", ours("batch", study, "-o", results), "", []),
        ("report", ours("report", results), "", []),
    ]
    for name, command, peer, peers in cases:
        yield (
            name,
            lambda x=command: measure(x)[:2],
            peer,
            (lambda x=peers: measure(*x)[:2]) if peers else None,
        )


def table(
    title: str, sizes: tuple[int, int], cases: Callable[[int], Iterator[Any]], names: list[str]
) -> None:
    lines: dict[str, list[str]] = {}
    for rows in sizes:
        for name, mine, peer, theirs in cases(rows):
            if names and name not in names:
                continue
            seconds, megabytes = mine()
            ratio = f"{theirs()[0] / seconds:.2g}" if theirs else ""
            lines.setdefault(name, [name, peer]).extend(
                [f"{seconds:.3g}", f"{megabytes:.0f}", ratio]
            )
            print(*lines[name], sep="\t", file=sys.stderr, flush=True)  # as progress
    header = [cell for rows in sizes for cell in (f"{rows:,} rows, s", "MB", "Times as fast")]
    print_table([title, "Peer", *header], list(lines.values()), text_columns=2)


def without_data(folder: Path) -> None:
    """The first run has an empty cache of compiled kernels, as after installing."""
    empty = {"NUMBA_CACHE_DIR": str(folder / "kernels"), "WEKA_HOME": str(folder / "weka")}
    cases = {
        "compare vote, the first run": ours("compare", "vote"),
        "compare vote, the second": ours("compare", "vote"),
        **{line: ours(*line.split()) for line in ("--help", "learners", "plugin install")},
        **{
            f"reproduce {x} --quick": ours("reproduce", x, "--quick")
            for x in ("ila4", "vdt", "lgrem")
        },
    }
    costs = {name: measure(command, env=empty) for name, command in cases.items()}
    rows = [[name, f"{x.seconds:.3g}", f"{x.megabytes:.0f}"] for name, x in costs.items()]
    print_table(["Command", "Seconds", "MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500, help="the usual size")
    parser.add_argument("--only", choices=["commands", "estimators", "other"])
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these rows of the tables")
    parser.add_argument("--estimator", help="time just this one, in this process")
    args = parser.parse_args()
    args.names += [NEEDS[name] for name in args.names if name in NEEDS]
    sizes = args.rows, 10 * args.rows
    if args.estimator:
        with warnings.catch_warnings(action="ignore"):
            print(time_estimator(args.estimator, args.rows))
        return
    with tempfile.TemporaryDirectory() as scratch:
        if args.only in (None, "commands"):
            (warm := Path(scratch, "warm")).mkdir()
            for name, run, *_ in commands(100, warm):  # compiles, if need be
                if name in (args.names or [name]):
                    run()
            table("Command", sizes, lambda rows: commands(rows, Path(scratch)), args.names)
        if args.only in (None, "estimators"):
            table("Estimator", sizes, estimators, args.names)
        if args.only in (None, "other"):
            without_data(Path(scratch))


if __name__ == "__main__":
    main()
