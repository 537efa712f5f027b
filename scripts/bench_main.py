"""`compare` beside Weka's command line, and `batch` beside its Experimenter, from cold starts."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from processes import measure, ours, print_table, weka

import arff_data
from weka_bridge.jvm.names import SHORT_NAMES

STUDY_SETS = ("vote", "diabetes", "ionosphere", "breast-w", "tic-tac-toe", "balance")

# Saves an experiment with all five learners, so that one JVM runs it whole.
EXPERIMENT = """
import sys, jpype
from weka_bridge.jvm.names import SHORT_NAMES
from weka_bridge.jvm.runtime import java_class
runs, saved, results, *files = sys.argv[1:]
experiment = java_class("weka.experiment.Experiment")()
experiment.setOptions([
    "-L", "1", "-U", runs, *(word for file in files for word in ("-T", file)),
    "-D", f'weka.experiment.InstancesResultListener -O "{results}"',
    "-P", "weka.experiment.CrossValidationResultProducer", "--", "-X", "5",
    "-W", "weka.experiment.ClassifierSplitEvaluator", "--", "-W", SHORT_NAMES["j48"],
])
def step(owner, name):
    found = java_class("java.beans.PropertyDescriptor")(name, owner.getClass())
    return java_class("weka.experiment.PropertyNode")(owner, found, owner.getClass())
producer = experiment.getResultProducer()
evaluator = producer.getSplitEvaluator()
first = step(producer, "splitEvaluator")
first.value = evaluator
experiment.setUsePropertyIterator(True)
experiment.setPropertyPath([first, step(evaluator, "classifier")])
classifiers = [java_class(name)() for name in SHORT_NAMES.values()]
experiment.setPropertyArray(jpype.JArray(java_class("weka.classifiers.Classifier"))(classifiers))
experiment.write(saved, experiment)
"""


def compare_rows(repeats: int) -> list[list[str]]:
    eight = [f"-l{name}" for name in ("ila4", "vdt", "lgrem", *SHORT_NAMES)]
    measure(ours("compare", "labor"))  # the first run compiles
    rows = []
    for name, rounds in (("vote", repeats), ("soybean", 1)):
        path = arff_data.find(name)
        compare = "compare", name, "--as-is"
        series = [weka(java_name, "-t", path, "-x", 5) for java_name in SHORT_NAMES.values()]
        contenders = [ours(*compare, *eight)], [ours(*compare)], series
        times = [[measure(*commands).seconds for commands in contenders] for _ in range(rounds)]
        without_blend, default, wekas = map(statistics.median, zip(*times, strict=True))
        rows.append(_row(f"compare {name}, eight learners", without_blend, wekas))
        rows.append(_row(f"compare {name}, with blend", default, wekas))
    return rows


def study_row(folder: Path, datasets: list[str], runs: int) -> list[str]:
    saved, results = folder / f"{runs}.exp", folder / f"{runs}.arff"
    measure([sys.executable, "-c", EXPERIMENT, runs, saved, results, *datasets])
    wekas = measure(weka("weka.experiment.Experiment", "-l", saved, "-r")).seconds
    jobs = results.read_text().count("\n", results.read_text().index("@data"))
    assert jobs >= len(datasets) * len(SHORT_NAMES) * runs * 5, "the Experimenter skipped jobs"
    study = _study(folder, datasets=datasets, learners=list(SHORT_NAMES), runs=runs, as_is=True)
    mine = measure(ours("batch", study, "-o", folder / f"runs-{runs}")).seconds
    return _row(f"batch, {len(datasets)} sets x Weka's five x {runs} runs", mine, wekas)


def overhead_row(folder: Path, runs: int) -> list[str]:
    """Everything counts against the jobs: start-up, the learners themselves and the report."""
    learners = ["naivebayes", "weka.classifiers.rules.ZeroR"]
    study = _study(folder, datasets=["weather", "iris"], learners=learners, runs=runs)
    cost, jobs = measure(ours("batch", study, "-o", folder / f"small-{runs}")), runs * 20
    each = 1000 * cost.seconds / jobs
    return [f"{jobs:,}", f"{cost.seconds:.1f}", f"{each:.2f}", f"{cost.megabytes:.0f}"]


def _study(folder: Path, **settings: object) -> Path:
    path = folder / "study.toml"
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    return path


def _row(label: str, mine: float, wekas: float) -> list[str]:
    return [label, f"{mine:.1f}", f"{wekas:.1f}", f"{wekas / mine:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", help="ARFF files for the study; by default bundled")
    parser.add_argument("--only", choices=["compare", "batch", "overhead"])
    parser.add_argument("--repeats", type=int, default=5, help="of the quick cases")
    args = parser.parse_args()
    datasets = [str(Path(x).resolve()) for x in args.datasets or map(arff_data.find, STUDY_SETS)]
    header = ["Job", "Ours, s", "Weka, s", "Times as fast"]
    with tempfile.TemporaryDirectory() as scratch:
        if args.only in (None, "compare"):
            print_table(header, compare_rows(args.repeats))
        if args.only in (None, "batch"):
            print_table(header, [study_row(Path(scratch), datasets, runs) for runs in (2, 10)])
        if args.only in (None, "overhead"):
            rows = [overhead_row(Path(scratch), runs) for runs in (100, 500, 1000)]
            print_table(["Small jobs", "Seconds", "ms a job", "Peak MB"], rows)


if __name__ == "__main__":
    main()
