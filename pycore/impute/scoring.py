"""How well an imputer fills: hide known cells, fill them, and compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from pycore.impute.base import TableImputer
from pycore.impute.simple import MI
from pycore.missingness import Mask
from pycore.scaling import UnitScale
from pycore.schema import Bools, Floats, Ints, Table, Target


class Losses(NamedTuple):
    """For each hidden cell."""

    numbers: Floats  # its squared error, in standard deviations of its column
    labels: Bools  # whether it is wrong


@dataclass(frozen=True)
class FillScore:
    """Lower is better. A figure with no cell to measure it on is NaN."""

    relative_error: float  # both kinds of error together, as a share of mean imputation's
    numeric_rmse: float  # in standard deviations of each column
    nominal_error: float  # the share of wrong labels

    @classmethod
    def of(cls, losses: Sequence[Losses], of_means: Sequence[Losses]) -> "FillScore":
        """Pool the cells."""
        numbers, labels = map(np.concatenate, zip(*losses, strict=True))
        baseline = sum(part.sum() for some in of_means for part in some)
        with np.errstate(invalid="ignore", divide="ignore"):
            return cls(
                float((numbers.sum() + labels.sum()) / baseline),
                float(np.sqrt(numbers.sum() / len(numbers))),
                float(labels.sum() / len(labels)),
            )


@dataclass(frozen=True, eq=False)
class Yardstick:
    """The true cells, and how much each column varies."""

    truth: Table
    scale: UnitScale
    variances: Floats

    @classmethod
    def of(cls, truth: Table) -> "Yardstick":
        scale = UnitScale.fit(truth)
        variances = np.ma.masked_invalid(scale.apply(truth.values)).var(axis=0).filled(0)
        return cls(truth, scale, np.where(variances, variances, 1))

    def losses(self, masked: Table, filled: Floats, rows: Ints | slice = slice(None)) -> Losses:
        """On the cells that `masked` lacks and these rows of the truth have."""
        true, nominal = self.truth.values[rows], self.truth.nominal
        hidden = np.isnan(masked.values) & ~np.isnan(true)
        errors = self.scale.apply(filled[:, : len(nominal)]) - self.scale.apply(true)
        return Losses(
            (errors**2 / self.variances)[hidden & ~nominal], errors[hidden & nominal] != 0
        )


def score_fills(
    imputer: TableImputer, table: Table, target: Target, masks: list[Mask]
) -> FillScore:
    """Hide each mask's cells in turn, and pool the errors. The imputer never sees those cells."""
    yardstick, tables = Yardstick.of(table), [mask.apply(table) for mask in masks]
    losses, of_means = (
        [yardstick.losses(x, clone(candidate).treat_once(x, target).values) for x in tables]
        for candidate in (imputer, MI())
    )
    return FillScore.of(losses, of_means)
