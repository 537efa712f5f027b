"""Our missforest and mice against R's: error and CPU time on one core, as Markdown tables.

    python scripts/bench_against_r.py missforest FILE... --cache FOLDER
    python scripts/bench_against_r.py mice FILE... --cache FOLDER

It needs Rscript with the packages missForest and mice. R runs once for each file; its answers
and times are kept in the cache. Larger files are cut to --rows rows, drawn at random.
"""

import argparse
import logging
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
from processes import ours, print_table
from scipy.stats import gmean

import pycore
import weka_bridge
from pycore.impute.base import no_classes
from pycore.impute.scoring import Yardstick
from pycore.missingness import draw_mask

HIDDEN_SHARE = 0.2
ONE_CORE = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
R_PROGRAM = """
args <- commandArgs(TRUE)
suppressMessages(library(args[1], character.only = TRUE))
data <- read.csv(args[2])
for (name in grep("^label", names(data), value = TRUE)) data[[name]] <- factor(data[[name]])
set.seed(1)
spent <- system.time(filled <- if (args[1] == "mice") {
  complete(mice(data, m = 5, printFlag = FALSE), "long", include = TRUE)
} else missForest(data, num.threads = 1)$ximp)
write.csv(filled, args[3], row.names = FALSE)
cat("\n", spent[["user.self"]] + spent[["sys.self"]])
"""


def cpu_of_command(command):
    before = sum(os.times()[2:4])
    done = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        env=os.environ | ONE_CORE,
        check=True,
    )
    return sum(os.times()[2:4]) - before, done.stdout


def cpu_of_call(function, *args):
    began = time.process_time()
    result = function(*args)
    return time.process_time() - began, result


def in_r(package, values, nominal, stem):
    """R's answer, the CPU seconds of its call, and those of the whole process."""
    given, answer, times = (Path(f"{stem}.{package}.{end}") for end in ("in", "out", "times"))
    if not times.exists():
        names = [f"{'label' if is_label else 'number'}{j}" for j, is_label in enumerate(nominal)]
        pd.DataFrame(values, columns=names).to_csv(given, index=False, na_rep="NA")
        whole, said = cpu_of_command(["Rscript", "-e", R_PROGRAM, package, given, answer])
        times.write_text(f"{said.split()[-1]} {whole}")
    return pd.read_csv(answer).to_numpy(float), *map(float, times.read_text().split())


def missforest(data, stem):
    table = data.table()
    table = table.select(np.flatnonzero(~np.isnan(table.values).all(axis=0)))
    mask = draw_mask(table, "mcar", HIDDEN_SHARE, seed=1)
    masked, target = mask.apply(table), no_classes(np.ones(len(table)))
    theirs, their_time, _ = in_r("missForest", masked.values, table.nominal, stem)
    pycore.MissForest(1, 1).treat_once(masked, target)  # loads the kernels
    our_time, filled = cpu_of_call(pycore.MissForest().treat_once, masked, target)
    means = pycore.MI().treat_once(masked, target)
    mine, in_theirs, baseline = (
        sum(map(np.sum, Yardstick.of(table).losses(masked, fills)))
        for fills in (filled.values, theirs, means.values)
    )
    return {
        "Error": mine / baseline,
        "R's error": in_theirs / baseline,
        "Ratio of errors": mine / in_theirs,
        "Seconds": our_time,
        "R's seconds": their_time,
        "Times as fast": their_time / our_time,
    }


def mice(data, stem):
    nominal = [attribute.kind == "nominal" for attribute in data.attributes]
    _, their_call, their_command = in_r("mice", data.values, nominal, stem)
    weka_bridge.write(data, f"{stem}.csv")
    weka_bridge.impute_many("labor", 2)  # the imports
    call, _ = cpu_of_call(weka_bridge.impute_many, data, 5)
    output = f"{stem}.long.csv"
    command, _ = cpu_of_command(ours("impute", f"{stem}.csv", "--multiple", 5, "-o", output))
    return {
        "Call, s": call,
        "R's call, s": their_call,
        "Call, times as fast": their_call / call,
        "Command, s": command,
        "R's command, s": their_command,
        "Command, times as fast": their_command / command,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=["missforest", "mice"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--rows", type=int, help="by default 800 for missforest, all for mice")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    args.cache.mkdir(parents=True, exist_ok=True)
    method, limit = (missforest, 800) if args.method == "missforest" else (mice, None)
    figures = {}
    for path in args.files:
        data = weka_bridge.read(path)
        rows = np.random.default_rng(0).permutation(len(data))[: args.rows or limit]
        stem = args.cache / f"{path.stem}-{len(rows)}"
        try:
            figures[path.stem, f"{len(rows):,}"] = method(data.take(np.sort(rows)), stem)
        except subprocess.CalledProcessError as error:
            print(f"{path.stem} is left out: {error.cmd[0]} failed.\n{error.stderr}")
    frame = pd.DataFrame(figures).T
    frame.loc[("Geometric mean", ""), :] = gmean(frame)
    rows = [[*key, *(f"{x:.3g}" for x in row)] for key, row in frame.iterrows()]
    print_table(["Set", "Rows", *frame.columns], rows)


if __name__ == "__main__":
    main()
