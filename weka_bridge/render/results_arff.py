"""Per-fold figures as the file that the Analyse tab of Weka's Experimenter opens."""

import numpy as np

from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.measures.measures import MEASURES, STUDY_MEASURES
from weka_bridge.study.results import Results


def results_dataset(results: Results) -> Dataset:
    """A failed fold keeps its row, with missing figures, so that the others still pair up."""
    study, row_names = results.study, results.row_names()
    keys: dict[str, list[str]] = {
        f"Key_{name}": []
        for name in ("Dataset", "Run", "Fold", "Scheme", "Scheme_options", "Scheme_version_ID")
    }
    for (d, c, n), cell in results.cells.items():
        scheme, _, options = results.learners[n].partition(" ")
        version = study["versions"]["Weka" if study["learners"][n]["uses_weka"] else "weka-bridge"]
        for run, fold in zip(cell["run"], cell["fold"], strict=True):
            row = (row_names[d, c], f"{run:.0f}", f"{fold:.0f}", scheme, options, version)
            for column, text in zip(keys.values(), row, strict=True):
                column.append(text)
    attributes, columns = [], []
    for name, texts in keys.items():
        position = {text: k for k, text in enumerate(dict.fromkeys(texts))}
        attributes.append(Attribute(name, "nominal", tuple(position)))
        columns.append(np.array([position[text] for text in texts]))
    measures = STUDY_MEASURES if results.of_imputers() else MEASURES
    numeric = {"n_train": "Number_of_training_instances", "n_test": "Number_of_testing_instances"}
    numeric |= {measure.name: measure.weka_name for measure in measures.values()}
    for ours, wekas in numeric.items():
        attributes.append(Attribute(wekas))
        columns.append(np.concatenate([cell[ours] for cell in results.cells.values()]))
    values = np.column_stack(columns)
    return Dataset(
        "results", "InstanceResultListener", tuple(attributes), values, np.ones(len(values))
    )
