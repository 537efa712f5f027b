"""Damage a study file at random.

    python scripts/fuzz_study_file.py [--seconds 120] [--seed N]

Each damaged file must give a study or an InputError.
"""

import argparse
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from weka_bridge import InputError
from weka_bridge.study.definition import load_study

SAMPLE = """title = "t"
datasets = ["weather", {path = "iris", class = "last", ignore = [1], name = "x"}]
learners = ["ila4 prediction=first budget=5", "mcv+j48 -C 0.1", "vdt min_view_share=0.5"]
folds = 3
runs = 2
time_limit = 60
metric = "log_loss"
baseline = "mcv+j48 -C 0.1"
[missing]
mechanisms = ["mcar", "mar"]
rates = [0, 0.1]
where = "test"
per_column = true
"""
PIECES = [
    *("[", "]", "{", "}", '"', "'", "\\", "\n", ",", "=", "+", "#", "*", "", " "),
    *("0", "-1", "1e999", "nan", "inf", "9" * 30, "0.999", "true", "2020-01-01", "none"),
    *("[]", "{}", '""', "[[1]]", "[{}]", "{a = 1}", '"\\u0000"', "[" * 2000, "x" * 5000, "é"),
    *("split", "columns", "driver", "nominal", "estimator", "path", "[missing]"),
]


def mutant(draw: random.Random) -> str:
    tokens = re.findall(draw.choice([r"\w+|\W", r'"[^"]*"|[\w.]+|\W', r"(?<== ).*|[\s\S]"]), SAMPLE)
    solid = [at for at, token in enumerate(tokens) if token.strip()]
    for at in draw.choices(solid, [len(tokens[at]) for at in solid], k=draw.randint(1, 2)):
        tokens[at] = draw.choice(PIECES if draw.random() < 0.8 else tokens)
    return "".join(tokens)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    draw, counts = random.Random(args.seed), Counter[str]()
    deadline = time.monotonic() + args.seconds
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "study.toml"
        while time.monotonic() < deadline:
            path.write_text(text := mutant(draw), encoding="utf-8")
            try:
                load_study(path).check_designs()
                counts["accepted"] += 1
            except InputError:
                counts["refused"] += 1
            except Exception as error:
                counts[fault := f"fault: {error!r:.150}"] += 1
                if counts[fault] == 1:
                    print(
                        fault, *(x[:150] for x in text.splitlines() if x not in SAMPLE), sep="\n  "
                    )
    print(dict(counts))
    raise SystemExit(any(key.startswith("fault") for key in counts))


if __name__ == "__main__":
    main()
