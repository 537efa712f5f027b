"""A learner's tree as a picture."""

from typing import Any

from pycore.foreign import as_table_classifier
from pycore.impute.treated import untreated
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.errors import UsageError
from weka_bridge.files import read
from weka_bridge.measures.guards import guarded
from weka_bridge.progress import note
from weka_bridge.run.design import learnable


def graph(learner: Any, data: Any, **reading: Any) -> str:
    """The tree that VDT, or one of Weka's tree learners, learns from all rows, in Graphviz DOT."""
    (chosen,) = resolve_learners([learner])
    dataset = guarded(read(data, **reading))
    note(*dataset.learning_notes(), *(finding.text for finding in dataset.findings))
    model = untreated(as_table_classifier(chosen.estimator).fit_table(*learnable(dataset)))
    if not hasattr(model, "to_dot"):
        raise UsageError(f"{chosen.name} has no graph. Use a tree, such as vdt or j48.")
    return model.to_dot()
