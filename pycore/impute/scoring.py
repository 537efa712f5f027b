"""How well an imputer fills: hide known cells, fill them, and compare."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from pycore.impute.base import TableImputer
from pycore.impute.simple import MI
from pycore.missingness import Mask
from pycore.scaling import UnitScale
from pycore.schema import Bools, Floats, Table, Target


@dataclass(frozen=True)
class FillScore:
    """Lower is better. A figure with no cell to measure it on is NaN."""

    relative_error: float  # both kinds of error together, as a share of mean imputation's
    numeric_rmse: float  # in standard deviations of each column
    nominal_error: float  # the share of wrong labels

    @classmethod
    def of(cls, losses: Floats, of_means: Floats, is_label: Bools) -> "FillScore":
        with np.errstate(invalid="ignore", divide="ignore"):
            return cls(
                float(losses.sum() / of_means.sum()),
                float(np.sqrt(losses[~is_label].sum() / (~is_label).sum())),
                float(losses[is_label].sum() / is_label.sum()),
            )


def score_fills(
    imputer: TableImputer, table: Table, target: Target, masks: list[Mask]
) -> FillScore:
    """Hide each mask's cells in turn, and pool the errors. The imputer never sees those cells."""

    def losses(candidate: TableImputer) -> Floats:
        filled = (clone(candidate).treat_once(mask.apply(table), target) for mask in masks)
        pairs = zip(filled, masks, strict=True)
        return np.concatenate([fill_losses(table, x.values, mask.cells) for x, mask in pairs])

    is_label = np.concatenate([table.nominal[mask.cells.nonzero()[1]] for mask in masks])
    return FillScore.of(losses(imputer), losses(MI()), is_label)


def fill_losses(truth: Table, filled: Floats, hidden: Bools) -> Floats:
    """For each hidden cell: its squared error in standard deviations, or 1 for a wrong label."""
    scale = UnitScale.fit(truth)
    scaled = scale.apply(truth.values)
    errors = scale.apply(filled[:, : len(truth.columns)]) - scaled
    variances = np.ma.masked_invalid(scaled).var(axis=0).filled(0)
    losses = np.where(truth.nominal, errors != 0, errors**2 / np.where(variances, variances, 1))
    return losses[hidden]
