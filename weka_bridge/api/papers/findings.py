"""What a paper's experiments are given, and what they give back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import arff_data
from weka_bridge.api.batch import batch
from weka_bridge.dataset import Dataset
from weka_bridge.files import read
from weka_bridge.progress import Progress, counting, silent
from weka_bridge.render.tables import Grid
from weka_bridge.run.job import Job
from weka_bridge.run.outcome import Outcome
from weka_bridge.run.pool import Tag, run_locally
from weka_bridge.shown import Shown
from weka_bridge.study.results import Results


@dataclass(frozen=True)
class Claim:
    """`borne_out` is decided by this run's figures; None when they cannot decide it."""

    text: str
    borne_out: bool | None
    evidence: str


@dataclass(frozen=True, repr=False)
class Findings(Shown):
    title: str
    tables: Sequence[Grid]
    claims: Sequence[Claim]
    notes: Sequence[str] = ()

    def claims_grid(self) -> Grid:
        verdicts = {True: "borne out", False: "not borne out", None: "not tested"}
        return Grid(
            ["Claim", "Verdict", "Evidence"],
            [[claim.text, verdicts[claim.borne_out], claim.evidence] for claim in self.claims],
            text_columns=3,
            title=f"The claims of {self.title}",
            notes=self.notes,
        )

    def render(self, format: str = "table") -> str:
        return "\n".join(grid.render(format) for grid in (*self.tables, self.claims_grid()))

    def __repr__(self) -> str:
        return self.render()


@dataclass(frozen=True)
class Lab:
    """Where and how thoroughly to run. `quick` must end within two minutes on two cores."""

    folder: Path
    quick: bool = False
    keeps_reports: bool = False
    n_jobs: int | None = None
    progress: Progress = silent
    notes: list[str] = field(default_factory=list)  # they end up under the claims

    def datasets(self, names: Iterable[str]) -> list[Dataset]:
        """Those that can be found; a note says where to get the others, or how ours differs."""
        found = []
        for name in names:
            try:
                found.append(read(arff_data.find(name), as_is=True))
                self.notes.extend(arff_data.caveats(name))
            except arff_data.NotBundled as absent:
                self.notes.append(str(absent))
        return found

    def run(self, jobs: Iterator[tuple[Tag, Job]], total: int) -> Iterator[tuple[Tag, Outcome]]:
        """For jobs that no study describes."""
        return counting(run_locally(jobs, total, self.n_jobs), total, self.progress)

    def study(self, name: str, **settings: Any) -> Results:
        """Run a study with the keys of a study file, in a subfolder; it resumes like any other.

        `datasets` may hold Datasets, and `learners` (name, estimator) pairs.
        """
        return batch(
            {"title": name, "as_is": True, **settings},
            self.folder / name,
            n_jobs=self.n_jobs,
            exports=self.keeps_reports,
            progress=self.progress,
        )
