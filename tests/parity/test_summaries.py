"""`evaluate` against Weka's own command line, character for character."""

import json
import subprocess
import sys

import numpy as np
import pytest

import arff_data
from tests.support import WEKA_JARS, run_weka
from weka_bridge.jvm.names import SHORT_NAMES

# One process for each Weka version runs all the commands, since a JVM loads only one.
RUN_ALL = """
import contextlib, io, json, sys
from weka_bridge.cli import run
printed = []
for args in json.load(sys.stdin):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        run(args)
    printed.append(out.getvalue())
print(json.dumps(printed))
"""

CASES = [
    *((name, "awkward.arff", "-x 5 -s 1") for name in SHORT_NAMES),
    *((name, "weighted.arff", "-x 3 -s 42") for name in SHORT_NAMES),
    *((name, "labor", "-x 10 -s -7") for name in SHORT_NAMES),
    ("jrip", "soybean", "-x 5"),
    ("j48 -C 0.1 -M 4", "glass", "-x 4 -s 3"),
    ("naivebayes", "uneven.arff", "-x 5"),
    ("naivebayes", "many.arff", "-x 2"),
    ("randomforest", "awkward.arff", "-x 5 -c 2"),
    ("randomforest", "sparse.arff", "-x 3"),
    ("weka.classifiers.lazy.IBk -K 3", "weighted.arff", "-x 5"),
    ("j48", "weighted.arff", "-split-percentage 66 -s 5"),
    ("randomforest", "awkward.arff", "-T weighted.arff"),
    ("j48", "weighted.arff", "-x 3 -m prices.cost"),
    ("j48", "awkward.arff", "-T unlabelled.arff -m old.cost"),
    ("naivebayes", "awkward.arff", "-T weighted.arff -m old.cost"),
    ("j48", "awkward.arff", "-T unlabelled.arff"),
    ("j48", "awkward.arff", "-T unlabelled.arff -p 0"),
    ("logistic", "weighted.arff", "-x 3 -p 1-2,4"),
    ("naivebayes", "awkward.arff", "-split-percentage 80 -p 0 -distribution"),
]


def awkward_arff(seed, weighted=False, labelled=True):
    """Gaps, missing classes, a class of one row and a class of none."""
    rng = np.random.default_rng(seed)
    lines = [
        "@relation awkward",
        "@attribute x numeric",
        "@attribute colour {red,'dark green',blue,unused}",
        "@attribute z numeric",
        "@attribute c {p,empty,'q r',s,rare}",
        "@data",
    ]
    for row in range(90):
        k = rng.integers(3)
        colour = ["red", "'dark green'", "blue"][k if rng.random() < 0.6 else rng.integers(3)]
        cells = [f"{rng.normal(k):.3f}", colour, f"{rng.normal(-k, 2):.2f}"]
        cells = ["?" if rng.random() < 0.15 else cell for cell in cells]
        label = "rare" if row == 7 else "?" if row % 17 == 0 else ["p", "'q r'", "s"][k]
        weight = [f"{{{rng.choice([0.25, 0.7, 1, 3.3])}}}"] * weighted
        lines.append(",".join([*cells, label if labelled else "?", *weight]))
    return "\n".join(lines) + "\n"


def sparse_arff():
    """With a date: RandomForest takes seeds from the text of a row."""
    header = "@attribute d date yyyy-MM-dd\n@attribute x numeric\n@attribute c {p,q}"
    rows = [
        f"{{0 2020-01-{n % 28 + 1:02}{f',1 {n % 5}' * (n % 5 > 0)}{',2 q' * (n % 7 < 3)}}}\n"
        for n in range(60)
    ]
    return f"@relation sparse\n{header}\n@data\n% rows\n{''.join(rows)}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parity")
    (folder / "awkward.arff").write_text(awkward_arff(1))
    (folder / "weighted.arff").write_text(awkward_arff(2, weighted=True))
    (folder / "unlabelled.arff").write_text(awkward_arff(3, labelled=False))
    (folder / "uneven.arff").write_text(awkward_arff(4).replace("unused}", "unused} {2}"))
    prices = "\n".join(" ".join(f"{(a - p) * 1.25 + a}" for p in range(5)) for a in range(5))
    (folder / "prices.cost").write_text(f"% Rows Columns\n5 5\n% Costs\n{prices}\n")
    (folder / "old.cost").write_text("0 2 7\n3 0 20\n")
    (folder / "sparse.arff").write_text(sparse_arff())
    labels = ",".join(f"k{k}" for k in range(30))
    rows = "".join(f"{row % 30 + row % 7 / 3:.2f},k{row % 30}\n" for row in range(120))
    header = f"@relation many\n@attribute x numeric\n@attribute c {{{labels}}}\n@data\n"
    (folder / "many.arff").write_text(header + rows)
    return folder


def from_last_block(text):
    titles = ("=== Stratified cross-validation", "=== Error on test", "\n\n=== Predictions")
    return text[max(text.find(title) for title in titles) :]


@pytest.mark.parametrize("jar", WEKA_JARS)
def test_evaluate_prints_what_weka_prints(jar, folder):
    def located(words):
        return [str(folder / word) if word.endswith((".arff", ".cost")) else word for word in words]

    calls = [
        (
            learner,
            ["-t", *located([data if "." in data else str(arff_data.find(data)), *flags.split()])],
        )
        for learner, data, flags in CASES
    ]
    commands = [
        ["evaluate", learner, *args, "--as-is", "--weka-jar", str(jar)] for learner, args in calls
    ]
    done = subprocess.run(
        [sys.executable, "-c", RUN_ALL], input=json.dumps(commands), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for (learner, args), ours in zip(calls, json.loads(done.stdout), strict=True):
        name, *options = learner.split()
        wekas = run_weka(SHORT_NAMES.get(name, name), *args, "-v", *options, jar=jar)
        assert "===" in ours, (learner, args, done.stderr)
        assert from_last_block(ours) == from_last_block(wekas), (learner, args)
        if "-m" in args:
            matrix = wekas.partition("=== Evaluation Cost Matrix ===")[2].partition("\n\nTime")[0]
            assert matrix and f"=== Evaluation Cost Matrix ==={matrix}" in ours
        if "-p" not in args:
            assert ("Weka 3.9.4" if "3.9.4" in jar.name else "Weka 3.9.7") in ours
