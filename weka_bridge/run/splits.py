"""Weka's folds and splits, row for row and in Weka's order, without Java."""

import math
from dataclasses import dataclass

import numpy as np

from pycore.errors import Refusal
from pycore.schema import Ints
from weka_bridge.errors import UsageError
from weka_bridge.run.java_random import JavaRandom


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers. Their order matters to learners such as JRip and RandomForest."""

    train: Ints
    test: Ints


def cross_validation(codes: Ints, folds: int = 5, seed: int = 1) -> list[Split]:
    """Stratified folds for rows of these classes (-1 for a missing one)."""
    if folds < 2:
        raise UsageError(f"Cross-validation needs at least 2 folds, not {folds}.")
    if folds > len(codes):
        raise Refusal(f"{folds} folds need {folds} rows, not {len(codes)}. Use fewer folds.")
    random = JavaRandom(seed)
    grouped = _group_by_class(random.shuffled(np.arange(len(codes))), codes)
    tests = [grouped[fold::folds] for fold in range(folds)]
    return [
        Split(random.shuffled(np.concatenate(tests[:fold] + tests[fold + 1 :])), tests[fold])
        for fold in range(folds)
    ]


def percentage_split(n_rows: int, percent: float, seed: int = 1) -> Split:
    """The split of Weka's command line: shuffled, not stratified."""
    _check_percent(percent)
    order = JavaRandom(seed).shuffled(np.arange(n_rows))
    size = math.floor(n_rows * percent / 100 + 0.5)
    return _nonempty(Split(order[:size], order[size:]), percent)


def stratified_split(codes: Ints, n_classes: int, percent: float, seed: int = 1) -> Split:
    """The split of Weka's Experimenter: class by class, with sizes rounded at random."""
    _check_percent(percent)
    random = JavaRandom(seed)
    order = random.shuffled(np.arange(len(codes)))
    train, test = [], []
    for code in (*range(n_classes), -1):
        rows = order[codes[order] == code]
        fraction, whole = math.modf(len(rows) * percent / 100)
        size = int(whole) + (random.next_double() < fraction)
        train.append(rows[:size])
        test.append(rows[size:])
    shuffled = (random.shuffled(np.concatenate(rows)) for rows in (train, test))
    return _nonempty(Split(*shuffled), percent)


def _group_by_class(rows: Ints, codes: Ints) -> Ints:
    """Bring each class together by swaps, as Weka does. A stable sort gives other folds."""
    order, place = rows.copy(), 0
    while place < len(order):
        classes = codes[order[place:]]
        for found in (np.flatnonzero(classes == classes[0]) + place).tolist():
            order[place], order[found] = order[found], order[place]
            place += 1
    return order


def _check_percent(percent: float) -> None:
    if not 1 <= percent < 100:
        raise UsageError(f"A split is a percentage from 1 to below 100, such as 66; not {percent}.")


def _nonempty(split: Split, percent: float) -> Split:
    if not len(split.train) or not len(split.test):
        raise Refusal(f"a {percent:g}% split leaves one side without rows. Choose another.")
    return split
