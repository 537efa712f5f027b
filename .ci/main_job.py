"""What users do most, through the real command. Its output must be the same on every system."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from weka_bridge.jvm.runtime import java_command

STUDY = """
datasets = ["labor", "iris"]
learners = ["ila4", "knni+j48"]
runs = 2
"""


def run(*command: str, status: int = 0) -> str:
    # Files, not pipes: Wine's desktop would inherit a pipe from Java and never close it.
    with Path("out").open("wb") as out, Path("err").open("wb") as err:
        ended = subprocess.run(command, stdout=out, stderr=err).returncode
    printed, said = (Path(name).read_text("utf-8", "replace") for name in ("out", "err"))
    if ended != status:
        sys.exit(f"{' '.join(command)} gave {ended}:\n{printed}{said}")
    return printed


def ours(*args: str, status: int = 0) -> str:
    return run(sys.executable, "-m", "weka_bridge", *args, status=status)


def compare(*args: str, status: int = 0) -> None:
    for row in json.loads(ours("compare", *args, "--format", "json", status=status)):
        print(row["dataset"], row["learner"], row["error"] or f"{row['pct_correct']:.4f}")


def main_job() -> None:
    compare("vote")

    Path("study.toml").write_text(STUDY)
    ours("batch", "study.toml", "-o", "results")
    print(ours("report", "results"))

    ours("convert", "labor", "pay.arff")
    ours("convert", "pay.arff", "pay.xlsx")
    endless = "MultilayerPerceptron -N 2000000000"
    compare("*.arff", "-l", "ila4", "-l", endless, "-x", "2", "--time-limit", "10", status=1)

    for learner in ("ila4", "mi+j48"):
        ours("train", learner, "-t", "pay.xlsx", "-o", "pay.wbm")
        print([line.split(",")[2] for line in ours("predict", "pay.wbm", "labor").splitlines()])

    ours("plugin", "install")
    ours("plugin", "status")
    in_weka = run(*java_command(), "weka.Run", ".ILA4", "-t", "pay.arff", "-x", "5", "-v")
    print(next(line for line in in_weka.splitlines() if line.startswith("Correctly")))


if __name__ == "__main__":
    sys.stdout.reconfigure(newline="\n")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        os.environ["WEKA_HOME"] = str(Path(folder, "weka"))
        main_job()
