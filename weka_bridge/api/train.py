"""Learn from all of a data set, and keep the model in a file."""

import shlex
from pathlib import Path
from typing import Any

from pycore.foreign import as_table_classifier
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.catalogue.notation import is_weka
from weka_bridge.dataset import Dataset
from weka_bridge.files import read
from weka_bridge.files.output import PathLike, check_output
from weka_bridge.models import SavedModel, check_savable, write_model
from weka_bridge.progress import note
from weka_bridge.run.design import learnable
from weka_bridge.run.threads import one_thread


def train(learner: Any, data: Any, output: PathLike, **reading: Any) -> str:
    """Train a learner, given by name or as an estimator, and save it. Gives the model as text.

    One of Weka's learners is saved as Weka's own .model. What could not be saved is refused
    before any training.

    >>> text = train("knni+ila4", "vote", "vote.wbm")
    """
    (chosen,) = resolve_learners([learner])
    for_weka = is_weka(chosen.estimator)
    if not for_weka:
        check_savable(chosen.estimator)
    dataset = read(data, **reading)
    path = check_output(output, [dataset.path])
    table, target = learnable(dataset)
    note(*dataset.learning_notes())
    model = as_table_classifier(chosen.estimator)
    if for_weka:
        text = _train_weka(model, dataset, path)
    else:
        with one_thread():  # as in an evaluation, so that it is the same model
            model.fit(table, target)
        write_model(SavedModel(model, dataset), path)
        note(*model.notes())
        text = model.describe()
    if target.is_weighted and not model.uses_weights():
        note(f"{chosen.name} ignores instance weights in training.")
    return text


def _train_weka(learner: Any, data: Dataset, path: Path) -> str:
    from weka_bridge.jvm.saving import train_for_weka, write_weka_model

    classifier = learner.untrained()
    model, header = train_for_weka(classifier, data)
    write_weka_model(model, header, path)
    command = f"java {model.getClass().getName()} -l {shlex.quote(str(path))} -T DATA -p 0"
    if header.classIndex() != len(data.attributes) - 1:
        command += f" -c {header.classIndex() + 1}"
    note(f"This is Weka's own .model, for Weka to open: {command}")
    return str(classifier.toString())
