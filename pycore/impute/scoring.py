"""How well an imputer fills: hide known cells, fill them, and compare."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from pycore.impute.base import TableImputer
from pycore.impute.simple import MI
from pycore.missingness import Mask
from pycore.scaling import UnitScale
from pycore.schema import Floats, Table, Target


@dataclass(frozen=True)
class FillScore:
    """Lower is better. A figure with no cell to measure it on is NaN."""

    relative_error: float  # both kinds of error together, as a share of mean imputation's
    numeric_rmse: float  # in standard deviations of each column
    nominal_error: float  # the share of wrong labels


def score_fills(
    imputer: TableImputer, table: Table, target: Target, masks: list[Mask]
) -> FillScore:
    """Hide each mask's cells in turn, and pool the errors. The imputer never sees those cells."""
    losses, baseline = (
        np.concatenate([_losses(candidate, table, target, mask) for mask in masks])
        for candidate in (imputer, MI())
    )
    is_label = np.concatenate([table.nominal[mask.cells.nonzero()[1]] for mask in masks])
    with np.errstate(invalid="ignore", divide="ignore"):
        return FillScore(
            float(losses.sum() / baseline.sum()),
            float(np.sqrt(losses[~is_label].sum() / (~is_label).sum())),
            float(losses[is_label].sum() / is_label.sum()),
        )


def _losses(imputer: TableImputer, table: Table, target: Target, mask: Mask) -> Floats:
    """For each hidden cell: its squared error in standard deviations, or 1 for a wrong label."""
    filled = clone(imputer).treat_training(mask.apply(table), target)[0]
    scale = UnitScale.fit(table)
    truth = scale.apply(table.values)
    errors = scale.apply(filled.values[:, : len(table.columns)]) - truth
    variances = np.ma.masked_invalid(truth).var(axis=0).filled(0)
    losses = np.where(table.nominal, errors != 0, errors**2 / np.where(variances, variances, 1))
    return losses[mask.cells]
