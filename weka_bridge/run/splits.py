"""Weka's folds and splits, row for row and without Java; and ones that keep groups whole."""

import math
import warnings
from dataclasses import dataclass

import numpy as np

from pycore.errors import Refusal
from pycore.schema import Ints
from weka_bridge.errors import UsageError
from weka_bridge.run.java_random import JavaRandom

MAX_LOTS = 200  # scikit-learn places one group at a time, slowly, so more are dealt into lots


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers. Their order matters to learners such as JRip and RandomForest."""

    train: Ints
    test: Ints


def cross_validation(
    codes: Ints, folds: int = 5, seed: int = 1, groups: Ints | None = None
) -> list[Split]:
    """Stratified folds for rows of these classes (-1 for a missing one): without groups, Weka's."""
    if folds < 2:
        raise UsageError(f"Cross-validation needs at least 2 folds, not {folds}.")
    if folds > len(codes):
        raise Refusal(f"{folds} folds need {folds} rows, not {len(codes)}. Use fewer folds.")
    random = JavaRandom(seed)
    if groups is None:
        grouped = _group_by_class(random.shuffled(np.arange(len(codes))), codes)
        tests = [grouped[fold::folds] for fold in range(folds)]
    else:
        tests = _tests_of_groups(codes, _renumbered(groups, random), folds)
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


def group_split(codes: Ints, groups: Ints, percent: float, seed: int = 1) -> Split:
    """Whole groups on each side, with about this share of the rows of each class to train on."""
    _check_percent(percent)
    random = JavaRandom(seed)
    groups = _renumbered(groups, random)
    sizes, classes = np.bincount(groups), codes[np.unique(groups, return_index=True)[1]]
    trains = np.zeros(len(sizes), bool)
    for code in np.unique(classes):
        own = sizes[classes == code]
        trains[classes == code] = own.cumsum() - own / 2 < own.sum() * percent / 100
    sides = (random.shuffled(np.flatnonzero(side[groups])) for side in (trains, ~trains))
    return _nonempty(Split(*sides), percent)


def _renumbered(groups: Ints, random: JavaRandom) -> Ints:
    """The same groups, numbered from 0 in a random order."""
    numbers, groups = np.unique(groups, return_inverse=True)
    return random.shuffled(np.arange(len(numbers)))[groups]


def _tests_of_groups(codes: Ints, groups: Ints, folds: int) -> list[Ints]:
    from sklearn.model_selection import StratifiedGroupKFold

    count = int(groups.max()) + 1
    if folds > count:
        fewer = f"Use {count} folds or fewer, or" if count > 1 else "Use"
        raise Refusal(
            f"its rows make {count} groups that must stay together, too few for {folds} folds. "
            f"{fewer} --as-is without --group."
        )
    if 2 * folds > count > MAX_LOTS or folds == count or folds > np.bincount(codes + 1).max():
        return [np.flatnonzero(groups % folds == fold) for fold in range(folds)]  # no choice left
    lots = groups % max(MAX_LOTS, 2 * folds)
    with warnings.catch_warnings(action="ignore"):  # of a class with fewer rows than folds
        tests = [test for _, test in StratifiedGroupKFold(folds).split(codes, codes, lots)]
    while not len(min(tests, key=len)):  # it can leave a fold empty, which then takes a lot
        tests.sort(key=lambda rows: len(np.unique(lots[rows])))
        moves = lots[tests[-1]] == lots[tests[-1][0]]
        tests[0], tests[-1] = tests[-1][moves], tests[-1][~moves]
    return tests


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
