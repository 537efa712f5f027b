"""Each paper's experiments: a module with `run(lab: Lab) -> Findings`."""

import tempfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from weka_bridge import __version__
from weka_bridge.api.papers.findings import Findings, Lab
from weka_bridge.errors import UsageError, suggestion
from weka_bridge.files.output import PathLike, write_text
from weka_bridge.jvm.runtime import weka_version
from weka_bridge.progress import Progress, silent

PAPERS = ("ila4", "vdt", "lgrem")


def reproduce(
    paper: str,
    *,
    quick: bool = False,
    output: PathLike | None = None,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> Findings:
    """Run a paper's experiments and judge its claims. With `output`, all is kept there."""
    if paper.lower() not in PAPERS:
        raise UsageError(f"There is no paper {paper!r}. {suggestion(paper, PAPERS)}")
    if output:
        Path(output).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        lab = Lab(Path(output or scratch), quick, output is not None, n_jobs, progress)
        findings = import_module(f"{__name__}.{paper.lower()}").run(lab)
    notes = [*findings.notes, *dict.fromkeys(lab.notes)]
    if quick:
        notes.append("This was the quick run: its verdicts may differ from the full run's.")
    findings = replace(
        findings, notes=[*notes, f"weka-bridge {__version__}, Weka {weka_version()}"]
    )
    if output:
        write_text(Path(output) / f"{paper.lower()}-findings.md", findings.render("markdown"))
    return findings
