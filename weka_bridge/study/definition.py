"""What a study is, and what the settings of its file mean. Every fault is found before any work."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import arff_data
from pycore.errors import Refusal
from pycore.options import check_options
from weka_bridge.catalogue.learner import Learner, resolve_learners
from weka_bridge.catalogue.notation import is_weka, position_in_study
from weka_bridge.dataset import Dataset
from weka_bridge.errors import UsageError
from weka_bridge.files.data_files import is_in_memory
from weka_bridge.files.sources import read_all, with_distinct_names
from weka_bridge.measures.guards import guarded
from weka_bridge.measures.measures import FILL_MEASURES, STUDY_MEASURES, find_measure
from weka_bridge.run.design import Fold, Masking, make_folds
from weka_bridge.run.pool import check_limits
from weka_bridge.study.study_file import (
    DATASET_KEYS,
    FOR_ALL_DATASETS,
    MISSING_KEYS,
    NUMBER,
    STUDY_KEYS,
    StudyFile,
    read_study_file,
)
from weka_bridge.study.treatments import Stages, stages_of

MAX_JOBS = 2_000_000
NO_FILLS = (
    "{} needs a study that blanks test cells (missing.rates) and a learner with an imputer "
    "before it, such as knni+j48."
)


class Place(NamedTuple):
    """Where a job stands in a study. Runs and folds count from 1."""

    dataset: int
    condition: int
    run: int
    fold: int
    learner: int


@dataclass(frozen=True, eq=False)
class Study:
    title: str
    datasets: list[Dataset]
    learners: list[Learner]
    maskings: list[Masking]
    folds: int  # per run; 1 for a percentage split
    split: float | None
    runs: int
    time_limit: float | None
    metric: str
    baseline: str
    text: str  # the study file, as written
    seed: int = 1  # of the first run's folds; each further run adds 1
    mask_seed: int = 1

    @property
    def n_jobs(self) -> int:
        return len(self.datasets) * len(self.maskings) * len(self.learners) * self.runs * self.folds

    @cached_property
    def stages(self) -> dict[int, Stages]:
        return stages_of(self.learners)

    def folds_of(self, dataset: int, condition: int, run: int) -> Iterator[Fold]:
        return make_folds(
            self.datasets[dataset],
            self.maskings[condition],
            folds=self.folds,
            seed=self.seed + run - 1,
            mask_seed=self.mask_seed + run - 1,
            percent=self.split,
        )

    def check_size(self) -> None:
        if self.n_jobs > MAX_JOBS:
            raise UsageError(f"This makes over {MAX_JOBS:,} jobs, the limit. Use fewer runs.")

    def check_designs(self) -> None:
        """Raise if some data set cannot be split or masked as asked."""
        for dataset, condition in product(range(len(self.datasets)), range(len(self.maskings))):
            self.folds_of(dataset, condition, run=1)


def load_study(source: str | os.PathLike[str] | Mapping[str, Any], **overruling: Any) -> Study:
    """From a file, or from a mapping with the same keys, which may hold Datasets and estimators.

    Those of the `overruling` keys that are set go before its own.
    """
    if isinstance(source, Mapping):
        file, settings = StudyFile(Path("study"), ""), dict(source)
    else:
        file, settings = read_study_file(Path(source))
    return _Reader(file).study(settings | {key: x for key, x in overruling.items() if x})


@dataclass(frozen=True)
class _Reader:
    file: StudyFile

    def study(self, given: dict[str, Any]) -> Study:
        settings = self.file.checked(given, STUDY_KEYS, required=("datasets", "learners"))
        split, runs = settings.get("split"), settings.get("runs", 1)
        folds = settings.get("folds", 5 if split is None else 1)
        with self.file.about("runs"):
            if runs < 1:
                raise Refusal("runs must be 1 or more.")
        with self.file.about("folds"):
            if split is not None and "folds" in settings:
                raise Refusal("give folds or split, not both.")
            if split is None and folds < 2:
                raise Refusal("folds must be 2 or more.")
        with self.file.about("split"):
            if split is not None and not 1 <= split < 100:
                raise Refusal("split is the percentage of rows to train on, such as 70.")
        with self.file.about("time_limit"):
            check_limits(None, settings.get("time_limit"))
        with self.file.about("metric"):
            metric = find_measure(settings.get("metric", "pct_correct"), STUDY_MEASURES).name
        maskings = self._maskings(settings.get("missing"))
        learners = self._learners(settings["learners"])
        with self.file.about("baseline"):
            names = [learner.name for learner in learners]
            written = settings.get("baseline") or names[0]
            baseline = names[position_in_study(written, names, "learner")]
        common = {key: settings[key] for key in FOR_ALL_DATASETS if key in settings}
        datasets = [
            data for entry in settings["datasets"] for data in self._datasets(entry, common, metric)
        ]
        study = Study(
            settings.get("title", self.file.path.stem),
            with_distinct_names(datasets),
            learners,
            maskings,
            folds,
            split,
            runs,
            settings.get("time_limit"),
            metric,
            baseline,
            self.file.text,
        )
        with self.file.about("runs"):
            study.check_size()
        with self.file.about("metric"):
            blanks = any(masking.blanks_test_rows for masking in maskings)
            if metric in FILL_MEASURES and not (blanks and study.stages):
                raise Refusal(NO_FILLS.format(metric))
        for learner, written in zip(learners, settings["learners"], strict=True):
            with self.file.about(written):
                for part in learner.parts:  # Weka parses its options; ours have their rules
                    part.untrained() if is_weka(part) else check_options(part)
        return study

    def _learners(self, entries: list[Any]) -> list[Learner]:
        with self.file.about("learners"):
            try:
                return resolve_learners(entries, self.file.path.parent)
            except Refusal:
                for entry in entries:  # one by one, to find the line of the fault
                    with self.file.about(entry):
                        resolve_learners([entry], self.file.path.parent)
                raise

    def _datasets(self, entry: Any, common: dict[str, Any], metric: str) -> list[Dataset]:
        given = common | (entry if isinstance(entry, dict) else {"path": entry})
        in_memory = given.pop("path") if is_in_memory(given.get("path")) else None
        reading = self.file.checked(given, DATASET_KEYS, ("path",) if in_memory is None else ())
        written, name = reading.pop("path", "datasets"), reading.pop("name", None)
        with self.file.about(written):
            sources = self._sources(written) if in_memory is None else [in_memory]
            found = read_all(sources, class_column=reading.pop("class", None), **reading)
            found = [guarded(data, metric, doubts=True) for data in found]
        return [replace(data, name=name or data.name) for data in found]

    def _sources(self, written: str) -> list[Any]:
        """Paths count from the study file, wherever the command is run; a bare word is bundled."""
        path = self.file.path.parent / os.path.expanduser(written)  # noqa: PTH111
        if written.strip() and path.exists():
            return [path]
        if glob.has_magic(written):
            matches = glob.glob(written, root_dir=self.file.path.parent)  # noqa: PTH207
            if matches:
                return [self.file.path.parent / match for match in sorted(matches)]
        if re.fullmatch(r"[\w-]*", written):
            bundled = arff_data.find(written)
            # By name its caveats come with it, unless a file of that name would be read instead.
            return [bundled if Path(written).exists() else written]
        raise Refusal(f"there is no file {path}. Paths count from the study file's folder.")

    def _maskings(self, given: dict[str, Any] | None) -> list[Masking]:
        if given is None:
            return [Masking()]
        settings = self.file.checked(given, MISSING_KEYS, required=("rates",))
        with self.file.about("where"):
            common = Masking(
                where=settings.get("where", "both"),
                per_column=settings.get("per_column", False),
                columns=tuple(map(str, settings.get("columns", ()))) or None,
                driver=settings.get("driver"),
            )
        with self.file.about("mechanisms"):
            names = settings.get("mechanisms") or ["mcar"]
            kinds = [replace(common, mechanism=str(name).lower()) for name in names]
        with self.file.about("rates"):
            if not all(type(rate) in NUMBER for rate in settings["rates"]):
                raise Refusal("rates are shares without quotes, such as [0.1, 0.3].")
            rates = sorted(settings["rates"])
            maskings = [replace(kind, rate=rate) for kind in kinds for rate in rates if rate]
        return list(dict.fromkeys([Masking()] * (0 in rates) + maskings))
