"""Folds inside the training rows, for learners that judge their own parts."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pycore.schema import Ints, Table, Target

MAX_COPIES = 20  # a row that occurs more often is a common case, which new rows will repeat


def inner_folds(table: Table, target: Target, n_folds: int, rng: np.random.Generator) -> Ints:
    """A random fold for each row. Every class is spread evenly; groups and copies stay together."""
    groups = joined_groups(originals(table, target), target.groups)
    return deal(target.codes, groups, n_folds, rng)


def deal(codes: Ints, groups: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """Deal the groups round the folds, in random order within the class of their first row."""
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    folds = np.empty(len(first), np.intp)
    folds[np.argsort(codes[first] + rng.random(len(first)))] = np.arange(len(first)) % n_folds
    return folds[group_of]


def originals(table: Table, target: Target) -> Ints:
    """For each row, the first row of which it is a copy; most often, itself.

    Equal rows are not copies if their classes differ, or if their cells are so common that
    chance would repeat them. New rows will repeat those too, and so held-out rows should.
    """
    kinds, expected = np.zeros(len(table), np.intp), np.full(len(table), float(len(table)))
    for cells in table.values.T:
        _, values, counts = np.unique(cells, return_inverse=True, return_counts=True)
        expected *= counts[values] / len(table)
        kinds = np.unique(kinds * len(counts) + values, return_inverse=True)[1]
        if kinds.max() + 1 == len(table):
            return np.arange(len(table))
    _, first, counts = np.unique(kinds, return_index=True, return_counts=True)
    agree = np.bincount(kinds, target.codes != target.codes[first][kinds]) == 0
    are_copies = agree & (expected[first] < (counts - 1) / 4) & (counts <= MAX_COPIES)
    return np.where(are_copies[kinds], first[kinds], np.arange(len(table)))


def joined_groups(originals: Ints, groups: Ints | None) -> Ints:
    """A number for each row, shared by the rows that a group or a copy links."""
    if groups is None:
        return originals
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    rows = np.arange(len(groups))
    links = np.tile(rows, 2), np.append(originals, first[group_of])
    graph = coo_array((np.ones(2 * len(rows)), links), shape=(len(rows), len(rows)))
    return connected_components(graph, directed=False)[1].astype(np.intp)
