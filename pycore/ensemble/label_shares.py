"""Columns with many labels, as numbers: the share of each class among a label's rows."""

from dataclasses import dataclass

import numpy as np

from pycore.ensemble.features import MAX_LABELS
from pycore.schema import Column, Floats, Ints, Table

MAX_CLASSES = 30  # the most common ones get a column each


@dataclass(frozen=True, eq=False)
class LabelShares:
    shares: dict[int, Floats]  # by column: (labels + 1, classes); the last row is for a gap

    @classmethod
    def fit(cls, table: Table, weighed: Floats, folds: Ints) -> tuple["LabelShares", Table]:
        """Also the training rows with their new columns, each row's from the other folds.

        `weighed`, of shape (rows, classes), has each row's weight in the column of its class.
        """
        overall, shares, held_out = weighed.sum(axis=0) / weighed.sum(), {}, []
        kept = np.argsort(-overall, kind="stable")[: min(len(overall) - 1, MAX_CLASSES)]
        for j in np.flatnonzero(table.levels > MAX_LABELS).tolist():
            labels = _labels(table, j)
            counts = np.zeros((folds.max() + 1, table.levels[j] + 1, len(overall)))
            np.add.at(counts, (folds, labels), weighed)
            counts[:, -1] = 0
            totals = counts.sum(axis=0)
            if np.count_nonzero(totals.any(axis=1)) <= MAX_LABELS:
                continue
            correlation = _correlation(totals, (weighed[labels >= 0] ** 2).sum(), overall)
            if not correlation:
                continue
            prior = (1 / correlation - 1) * overall
            shares[j] = _log_odds(totals + prior)[:, kept]
            held_out.append(_log_odds(totals[labels] - counts[folds, labels] + prior)[:, kept])
        return cls(shares), _widened(table, held_out)

    def append(self, table: Table) -> Table:
        return _widened(table, [shares[_labels(table, j)] for j, shares in self.shares.items()])


def _labels(table: Table, j: int) -> Ints:
    return np.nan_to_num(table.values[:, j], nan=-1).astype(np.intp)


def _correlation(counts: Floats, own_pairs: float, overall: Floats) -> float:
    """Between the classes of two rows with one label; 0 if chance could explain it."""
    pairs = (counts.sum(axis=1) ** 2).sum() - own_pairs
    agreeing, by_chance = (counts**2).sum() - own_pairs, overall @ overall
    correlation = (agreeing - by_chance * pairs) / ((1 - by_chance) * pairs + 2)
    return float(min(correlation, 0.9)) if correlation > 1.5 / np.sqrt(abs(pairs) + 1) else 0.0


def _log_odds(counts: Floats) -> Floats:
    """Rounded, so that equal shares stay equal."""
    shares = (counts / counts.sum(axis=1, keepdims=True)).clip(1e-6, 1 - 1e-6)
    return np.log(shares / (1 - shares)).round(6)


def _widened(table: Table, blocks: list[Floats]) -> Table:
    if not blocks:
        return table
    values = np.hstack([table.values, *blocks])
    added = (Column("class share"),) * (values.shape[1] - len(table.columns))
    return Table(table.columns + added, values)
