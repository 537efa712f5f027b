"""From a data set, a way to split it and a way to mask it, to folds that learners can run on."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np

from pycore.errors import Refusal
from pycore.missingness import MECHANISMS, draw_mask
from pycore.schema import Table, Target
from weka_bridge.catalogue.learner import Learner
from weka_bridge.dataset import Dataset
from weka_bridge.errors import InputError, UsageError, suggestion
from weka_bridge.run.job import Job
from weka_bridge.run.outcome import Truth
from weka_bridge.run.splits import Split, cross_validation, group_split, stratified_split

SIDES = ("both", "train", "test")
MAX_IDENTIFIERS = 10_000
MAX_CLASSES = 2_000  # the confusion matrix grows with their square


@dataclass(frozen=True)
class Masking:
    """Gaps to add. At rate 0 the data stays as published."""

    mechanism: str = "mcar"
    rate: float = 0.0
    where: str = "both"
    per_column: bool = False
    columns: tuple[str, ...] | None = None
    driver: str | None = None

    def __post_init__(self) -> None:
        if self.mechanism not in MECHANISMS:
            hint = suggestion(self.mechanism, MECHANISMS)
            raise UsageError(f"There is no mechanism {self.mechanism!r}. {hint}")
        if self.where not in SIDES:
            raise UsageError(f"Gaps cannot go to {self.where!r}. {suggestion(self.where, SIDES)}")
        if not (isinstance(self.rate, Real) and 0 <= self.rate < 1):
            shown = f"{self.rate:g}" if isinstance(self.rate, Real) else f"{self.rate!r:.60}"
            raise UsageError(f"A missing rate is a share below 1, such as 0.3; not {shown}.")

    @property
    def blanks_test_rows(self) -> bool:
        return self.rate > 0 and self.where != "train"


@dataclass(frozen=True, eq=False)
class Fold:
    """One split's rows, masked and ready for any learner."""

    train: Table
    target: Target
    test: Table
    truth: Truth
    achieved_rate: float = 0.0

    @classmethod
    def of(
        cls,
        train_from: Table,
        test_from: Table,
        target: Target,
        split: Split,
        rate: float = 0.0,
        data: Dataset | None = None,
    ) -> "Fold":
        """`data` says how the fold is to be measured."""
        learnt, test = target.take(split.train), test_from.take(split.test)
        truth = Truth(
            target.labels,
            split.test,
            target.codes[split.test],
            target.weights[split.test],
            np.isnan(test.values).sum(axis=1),
            learnt.class_weights(),
            len(split.train),
            target.take(split.test).groups,
            data.positive if data is not None else None,
            data is not None and bool(data.options.as_is),
        )
        return cls(train_from.take(split.train), learnt, test, truth, rate)

    def job(self, learner: Learner) -> Job:
        return Job(learner, self.train, self.target, self.test)


def learnable(data: Dataset) -> tuple[Table, Target]:
    """The features and classes, or the reason why no classifier could use them."""
    target = data.target()
    if not (target.codes >= 0).any():
        cause = (
            f"no row has a value for the class {target.name!r}" if len(data) else "it has no rows"
        )
        raise InputError(data.source, f"{cause}. Choose another file, or another class with -c.")
    if target.n_classes > MAX_CLASSES:
        raise InputError(
            data.source,
            f"the class {target.name!r} has {target.n_classes:,} labels, over the limit of "
            f"{MAX_CLASSES:,}. If it is an identifier, choose another class with -c NAME.",
        )
    table = data.table()
    if not table.columns:
        done = " ".join(finding.text for finding in data.findings if finding.acted)
        remedy = (
            f"{done} To learn from such a column all the same, name it with --use."
            if done
            else "If its columns were not told apart, name the separator with --separator."
        )
        raise InputError(data.source, f"it has no column to learn from. {remedy}")
    for column in table.columns:
        if len(column.labels or ()) > max(MAX_IDENTIFIERS, len(table) / 2):
            raise InputError(
                data.source,
                f"{column.name!r} has {len(column.labels or ()):,} labels for {len(table):,} rows, "
                "like an identifier, and would exhaust the memory of trees and Logistic. "
                f"Leave it out with --ignore {column.name!r}.",
            )
    return table, target


def make_folds(
    data: Dataset,
    masking: Masking,
    *,
    folds: int,
    seed: int,
    mask_seed: int,
    percent: float | None = None,
) -> Iterator[Fold]:
    """Weka's folds, or the Experimenter's split, unless rows have groups. One mask serves all.

    Errors come at once; the folds themselves are made one at a time, to keep memory flat.
    """
    table, target = learnable(data)
    masked, achieved = table, 0.0
    try:
        if percent is None:
            splits = cross_validation(target.codes, folds, seed, target.groups)
        elif target.groups is not None:
            splits = [group_split(target.codes, target.groups, percent, seed)]
        else:
            splits = [stratified_split(target.codes, target.n_classes, percent, seed)]
        if masking.rate:
            masked, achieved = _masked(table, masking, mask_seed)
    except UsageError:
        raise
    except Refusal as error:
        raise InputError(data.source, str(error)) from None
    train_from = table if masking.where == "test" else masked
    test_from = table if masking.where == "train" else masked
    return (Fold.of(train_from, test_from, target, split, achieved, data) for split in splits)


def _masked(table: Table, masking: Masking, seed: int) -> tuple[Table, float]:
    mask = draw_mask(
        table,
        masking.mechanism,
        masking.rate,
        seed,
        per_column=masking.per_column,
        columns=masking.columns,
        driver=masking.driver if masking.mechanism == "mar" else None,
    )
    return mask.apply(table), mask.rate
