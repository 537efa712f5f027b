"""What a test file shares with its training file. Folds cannot mend it, so it is only told."""

from dataclasses import replace

import numpy as np

from pycore.matching import loose_key
from weka_bridge.dataset import Dataset, Finding
from weka_bridge.files.cells import as_labels
from weka_bridge.measures.guards.column import Cells
from weka_bridge.measures.guards.copies import find_repeats
from weka_bridge.measures.guards.subjects import subject_numbers


def grouped_like(train: Dataset, test: Dataset) -> Dataset:
    """The test rows with their own subjects as groups, so that intervals count those."""
    for j in map(train.position, _subject_columns(train)):
        return replace(test, groups=subject_numbers(Cells(test.attributes[j], test.values[:, j])))
    return test


def with_overlap(train: Dataset, test: Dataset) -> Dataset:
    """The guarded training data, with findings on the test rows. They change nothing in it."""
    found, of_all = [], f"of the {len(test):,} test rows"
    for name in _subject_columns(train):
        j = train.position(name)
        if shared := np.isin(_keys(test, j), _keys(train, j)).sum():
            text = f"{shared:,} {of_all} have a {name!r} that was trained on, so the figures "
            found.append(Finding("subject", name, f"{text}do not hold for new subjects.", False))
    if not train.options.as_is:
        values = np.vstack([train.values, test.values])
        columns = [Cells(train.attributes[j], values[:, j]) for j in train.features]
        repeats = find_repeats(columns, np.append(train.target().codes, test.target().codes))
        original = np.zeros(0) if repeats is None or repeats.original is None else repeats.original
        if copied := (original[len(train) :] < len(train)).sum():
            text = f"{copied:,} {of_all} are copies of training rows, which flatters the figures."
            found.append(Finding("copies", None, text, False))
    return replace(train, findings=(*train.findings, *found))


def _subject_columns(train: Dataset) -> list[str]:
    return [x.column for x in train.findings if x.kind == "subject" and x.column and x.acted]


def _keys(data: Dataset, j: int) -> np.ndarray:
    """The known cells as texts: two files number their labels differently, and 7 may be 7.0."""
    labels, codes = as_labels(data.attributes[j], data.values[:, j])
    return np.array(list(map(loose_key, labels)), str)[codes[~np.isnan(codes)].astype(int)]
