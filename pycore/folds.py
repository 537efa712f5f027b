"""Folds inside the training rows, for learners that judge their own parts."""

import numpy as np

from pycore.schema import Ints, Table, Target


def inner_folds(table: Table, target: Target, n_folds: int, rng: np.random.Generator) -> Ints:
    """A random fold for each row. Every class is spread evenly, and a group stays together."""
    groups = np.arange(len(table)) if target.groups is None else target.groups
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    folds = np.empty(len(first), np.intp)
    folds[np.argsort(target.codes[first] + rng.random(len(first)))] = (
        np.arange(len(first)) % n_folds
    )
    return folds[group_of]
