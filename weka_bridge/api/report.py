"""Tables, tests and plots from a study's stored predictions. Nothing is fitted again."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pycore.missingness import MECHANISMS
from weka_bridge.catalogue.notation import position_in_study
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files import write
from weka_bridge.files.output import PathLike, atomic, check_output, write_text
from weka_bridge.measures.predictions import Predictions
from weka_bridge.measures.scores import score
from weka_bridge.measures.significance import ALPHA
from weka_bridge.progress import note
from weka_bridge.render import SIGNATURE, study_tables
from weka_bridge.render.results_arff import results_dataset
from weka_bridge.render.tables import write_csv
from weka_bridge.render.weka_text import evaluation_text
from weka_bridge.study import store
from weka_bridge.study.focus import Focus, focus_of, leading
from weka_bridge.study.results import Results, load_results, places

ENDINGS = {"table": "txt", "csv": "csv", "markdown": "md", "latex": "tex"}
WORKBOOK = "report.xlsx"
_CURVES = ("missing-rate", *(f"missing-rate-{mechanism}" for mechanism in MECHANISMS))
PLOTS = (
    *("differences", "critical-difference", "gaps-per-row", "time"),
    *("gap-map", "learners", "roc", "precision-recall", "calibration", "thresholds", "importance"),
    *_CURVES,
    *(f"fill-{name}" for name in (*_CURVES, "critical-difference")),
)
_UNSIGNED_IN_FORMAT_1 = ("critical-difference", "missing-rate", "gaps-per-row", "time")
PLOT_FILES = tuple(f"plots/{name}.{ending}" for name in PLOTS for ending in ("svg", "png", "pdf"))
OUTPUTS = (
    *("results.arff", "report.html", WORKBOOK),
    *(f"{name}.{ending}" for name in ("table", "ranking") for ending in ENDINGS.values()),
    *PLOT_FILES,
)


def report(
    folder: PathLike,
    *,
    learners: Sequence[str] = (),
    metric: str | None = None,
    baseline: str | None = None,
    alpha: float = ALPHA,
    exports: bool = True,
) -> Results:
    """Load a study's results and, unless `exports` is off, write its report again.

    With `learners`, the results and the report have only those, and the `baseline`.
    """
    with store.reading(Path(folder)) as stored:
        whole = load_results(stored)
    picked = [learners] if isinstance(learners, str) else list(learners)
    results = whole.only([*picked, baseline or picked[0]]) if picked else whole
    focus = focus_of(results, metric, baseline, alpha)
    if exports:
        write_exports(results, Path(folder), focus, whole)
    return results


def write_exports(
    results: Results, folder: Path, focus: Focus | None = None, whole: Results | None = None
) -> None:
    """results.arff holds the `whole` study, since the Experimenter can pick learners itself."""
    from weka_bridge.render import html, study_report

    focus = focus or focus_of(results)
    write(results_dataset(whole or results), folder / "results.arff")
    ranking = study_tables.ranking_table(*leading(results, focus))
    for format, ending in ENDINGS.items():
        table = study_tables.experimenter_table(*leading(results, focus), format)
        write_text(folder / f"table.{ending}", table)
        write_text(folder / f"ranking.{ending}", study_tables.ranking_text(ranking, format))
    sections = study_report.sections(results, focus)
    images = {plot.name: plot.images() for plot in html.plots_in(sections)}
    (folder / "plots").mkdir(exist_ok=True)
    for path in (folder / name for name in PLOT_FILES):
        _replace_ours(path, images.get(path.stem, {}).get(path.suffix[1:]))
    svgs = {name: formats["svg"] for name, formats in images.items()}
    title, subtitle = results.study["title"], study_report.subtitle(results)
    write_text(folder / "report.html", html.page(title, subtitle, sections, svgs))
    book = None
    if find_spec("openpyxl"):
        from weka_bridge.render.workbook import workbook

        book = workbook({name: grid for x in sections for name, grid in x.sheets.items()})
    _replace_ours(folder / WORKBOOK, book)


def _replace_ours(path: Path, content: bytes | None) -> None:
    """Without `content`, remove it: an earlier report's would mislead.

    People keep plots and workbooks of their own beside ours, and edit ours. Those stay.
    """
    is_unsigned = path.stem in _UNSIGNED_IN_FORMAT_1 and path.suffix != ".png"
    if path.exists() and not is_unsigned and SIGNATURE.encode() not in path.read_bytes():
        if content:
            note(f"{path} is not as a report wrote it, so it stays. Move it to get a new one.")
    elif content:
        with atomic(path) as draft:
            draft.write_bytes(content)
    else:
        path.unlink(missing_ok=True)


def cell_summary(folder: PathLike, dataset: str, learner: str, run: int = 1) -> str:
    """Weka's summary of one run, its folds pooled. `dataset` is a row of the study's table."""
    with store.reading(Path(folder)) as stored:
        study = Results(stored.description, {})
        rows = study.row_names()
        d, c = list(rows)[position_in_study(dataset, list(rows.values()), "data set")]
        cell = d, c, position_in_study(learner, study.learners, "learner")
        folds = [(truth, outcome) for r, _, truth, outcome in stored.folds(cell) if r == run]
    if not folds:
        raise UsageError(f"The study's runs are 1 to {study.study['runs']}, not {run}.")
    if error := next((outcome.error for _, outcome in folds if outcome.error), None):
        raise InputError(folder, f"{learner} failed on {dataset}. {error}")
    title = "Error on test split" if study.study["split"] else "Stratified cross-validation"
    return evaluation_text(score(folds)[0], title)


def export_predictions(folder: PathLike, path: PathLike) -> None:
    """One CSV line for each prediction, with a column for every class of any data set."""
    path = check_output(path, [Path(folder) / store.FILE_NAME])
    with (
        store.reading(Path(folder)) as stored,
        atomic(path) as draft,
        draft.open("w", encoding="utf-8", newline="") as stream,
    ):
        write_csv(stream, _prediction_rows(stored))


def _prediction_rows(stored: store.Store) -> Iterator[list[Any]]:
    study = Results(stored.description, {})
    datasets = study.study["datasets"]
    every_label = list(dict.fromkeys(label for data in datasets for label in data["labels"]))
    keys = ["dataset", "condition", "learner", "run", "fold", "row", "weight", "gaps"]
    yield [*keys, "actual", "predicted", *(f"p({label})" for label in every_label)]
    for d, c, n in places(study.study):
        cell = [study.datasets[d], study.conditions[c], study.learners[n]]
        labels = datasets[d]["labels"]
        names = [*labels, ""]  # -1 is no class
        columns = [labels.index(label) if label in labels else -1 for label in every_label]
        for run, fold, truth, outcome in stored.folds((d, c, n)):
            if outcome.error:
                continue
            made = Predictions.pool([(truth, outcome)])
            arrays = (truth.rows + 1, truth.weights, truth.gaps, truth.actual, made.predicted)
            for *row, actual, predicted, chances in zip(
                *(array.tolist() for array in (*arrays, made.probabilities)), strict=True
            ):
                chances.append("")
                shown = [chances[k] for k in columns]
                yield [*cell, run, fold, *row, names[actual], names[predicted], *shown]
