"""Learn from all of a data set, and keep the model in a file."""

from typing import Any

import numpy as np

from pycore.foreign import as_table_classifier
from pycore.impute.treated import untreated
from weka_bridge.catalogue.learner import Learner, resolve_learners
from weka_bridge.dataset import Dataset
from weka_bridge.files import read
from weka_bridge.files.output import PathLike, check_output
from weka_bridge.measures.guards import guarded
from weka_bridge.models import SavedModel, check_savable, is_wekas_own_file, write_model
from weka_bridge.progress import note
from weka_bridge.render.comparison import positive_text
from weka_bridge.render.tables import one_line
from weka_bridge.run.design import learnable
from weka_bridge.run.job import fit_model
from weka_bridge.run.threads import one_thread


def train(learner: Any, data: Any, output: PathLike, **reading: Any) -> str:
    """Train a learner, given by name or as an estimator, and save it. Gives the model as text.

    One of Weka's learners is saved as Weka's own .model, unless `output` ends in .wbm. What
    could not be saved is refused before any training. A `threshold` is kept in the model.

    >>> text = train("knni+ila4", "vote", "vote.wbm")
    """
    (chosen,) = resolve_learners([learner])
    for_weka = is_wekas_own_file(chosen.estimator, output)
    if not for_weka:
        check_savable(chosen.estimator)
    dataset = guarded(read(data, **reading))
    path = check_output(output, [dataset.path])
    if for_weka:
        from weka_bridge.jvm import saving

        check_output(saving.rows_beside(path), [dataset.path])
    model, heading = fit_on_all(chosen, dataset)
    if for_weka:
        saving.write_for_file(untreated(model).model_, dataset.with_gaps(), path)
    else:
        write_model(SavedModel(model, dataset), path)
    note(*model.notes())
    return "\n\n".join(filter(None, ["\n".join(map(one_line, heading)), model.describe()]))


def fit_on_all(chosen: Learner, dataset: Dataset) -> tuple[Any, list[str]]:
    """The model of a guarded data set, and what must be said above it."""
    (table, target), positive = learnable(dataset), dataset.positive
    note(*dataset.learning_notes())
    model = as_table_classifier(chosen.estimator)
    with one_thread():  # as in an evaluation, so that it is the same model
        fit_model(model, table, target, positive)
    model.feature_names_in_ = np.array([column.name for column in table.columns], dtype=object)
    heading = [finding.text for finding in dataset.findings]
    if positive and positive.threshold:
        heading.append(positive_text(target.labels[positive.code], positive.threshold))
    if target.is_weighted and not model.uses_weights():
        note(f"{chosen.name} ignores instance weights in training.")
    return model, heading
