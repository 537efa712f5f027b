"""Tables, tests and plots from a study's stored predictions. Nothing is fitted again."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from weka_bridge.api.exports import write_exports
from weka_bridge.catalogue.notation import position_in_study
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files.output import PathLike, atomic, check_output
from weka_bridge.measures.predictions import Predictions
from weka_bridge.measures.scores import score
from weka_bridge.measures.significance import ALPHA
from weka_bridge.progress import note
from weka_bridge.render.tables import write_csv
from weka_bridge.render.weka_text import areas_caveat, evaluation_text
from weka_bridge.study import store
from weka_bridge.study.focus import focus_of
from weka_bridge.study.results import Results, load_results, places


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
    picked = _listed(learners)
    results = whole.only([*picked, baseline or picked[0]]) if picked else whole
    focus = focus_of(results, metric, baseline, alpha)
    if exports:
        write_exports(results, Path(folder), focus, whole)
    return results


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
    evaluation, predictions = score(folds)[0], Predictions.pool(folds)
    note(*areas_caveat(evaluation, predictions))
    return evaluation_text(evaluation, predictions, title)


def export_predictions(folder: PathLike, path: PathLike, *, learners: Sequence[str] = ()) -> None:
    """One CSV line for each prediction, with a column for every class of any data set.

    With `learners`, only theirs.
    """
    path = check_output(path, [Path(folder) / store.FILE_NAME])
    with (
        store.reading(Path(folder)) as stored,
        atomic(path) as draft,
        draft.open("w", encoding="utf-8", newline="") as stream,
    ):
        write_csv(stream, _prediction_rows(stored, _listed(learners)))


def _listed(learners: Sequence[str]) -> list[str]:
    return [learners] if isinstance(learners, str) else list(learners)


def _prediction_rows(stored: store.Store, learners: list[str]) -> Iterator[list[Any]]:
    study = Results(stored.description, {})
    wanted = {position_in_study(name, study.learners, "learner") for name in learners}
    datasets = study.study["datasets"]
    every_label = list(dict.fromkeys(label for data in datasets for label in data["labels"]))
    keys = ["dataset", "condition", "learner", "run", "fold", "row", "weight", "gaps"]
    yield [*keys, "actual", "predicted", *(f"p({label})" for label in every_label)]
    for d, c, n in places(study.study):
        if wanted and n not in wanted:
            continue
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
