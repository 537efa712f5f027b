"""A learner's tree as a picture."""

from typing import Any

from pycore.impute.treated import untreated
from weka_bridge.api.train import fit_on_all
from weka_bridge.catalogue.learner import resolve_learners
from weka_bridge.errors import UsageError
from weka_bridge.files import read
from weka_bridge.measures.guards import guarded
from weka_bridge.progress import note


def graph(learner: Any, data: Any, **reading: Any) -> str:
    """The tree that VDT, or one of Weka's tree learners, learns from all rows, in Graphviz DOT."""
    (chosen,) = resolve_learners([learner])
    if not hasattr(untreated(chosen.estimator), "to_dot"):
        raise UsageError(f"{chosen.name} has no graph. Use a tree, such as vdt or j48.")
    dataset = guarded(read(data, **reading))
    note(*(finding.text for finding in dataset.findings))
    return untreated(fit_on_all(chosen, dataset)[0]).to_dot()
