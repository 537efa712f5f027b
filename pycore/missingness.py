"""Blanking cells on purpose, by the three classic mechanisms, in exact numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pycore.errors import Refusal
from pycore.schema import Bools, Floats, Table

MECHANISMS = ("mcar", "mar", "mnar")
SLOPE = 1.5  # log-odds of a gap per standard deviation of whatever drives it


@dataclass(frozen=True, eq=False)
class Mask:
    """The cells to blank, of shape (rows, columns). All of them were observed.

    `rate` is their share of the observed cells that could have been chosen.
    """

    cells: Bools
    rate: float
    driver: str | None = None

    def apply(self, table: Table) -> Table:
        return table.with_values(np.where(self.cells, np.nan, table.values))


def draw_mask(
    table: Table,
    mechanism: str,
    rate: float,
    seed: int | Sequence[int],
    *,
    per_column: bool = False,
    columns: Sequence[str] | None = None,
    driver: str | None = None,
) -> Mask:
    """Choose an exact share of the observed cells. With one seed, a higher rate only adds cells.

    Parameters
    ----------
    mechanism : {"mcar", "mar", "mnar"}
        The chance of a gap is even, logistic in the row's `driver`, or logistic in the cell's
        own value. Higher numbers and later labels lose more.
    rate : float
        From 0 to 1. The count is rounded to the nearest cell.
    per_column : bool
        Meet the rate in each column, not only overall.
    columns : names, optional
        The only columns that may lose cells.
    driver : name, optional
        For "mar"; it is never masked. By default the seed picks among the fullest columns.

    Examples
    --------
    >>> from pycore.validation import to_table
    >>> int(draw_mask(to_table(np.eye(10, 4)), "mcar", 0.5, seed=1).cells.sum())
    20
    """
    _check(mechanism, rate, driver)
    random = np.random.default_rng(seed)
    noise = random.logistic(size=table.values.shape)
    may_lose = np.full(len(table.columns), columns is None)
    may_lose[[_position(table, name) for name in columns or ()]] = True
    if mechanism == "mar":
        spare = np.ones_like(may_lose) if columns is None else ~may_lose
        j = _pick_driver(table, spare, random) if driver is None else _position(table, driver)
        driver = table.columns[j].name
        push = _standard_scores(table.values[:, [j]])
        if not spare[j]:
            raise Refusal(f"{driver!r} is the driver, so it cannot be masked. Choose another.")
        if not push.any():
            raise Refusal(f"The driver {driver!r} has under two values. Choose one that varies.")
        may_lose[j] = False
        noise += SLOPE * push
    elif mechanism == "mnar":
        noise += SLOPE * _standard_scores(table.values)

    # Logistic noise passes a threshold with a chance that is logistic in what was added to it.
    # Taking the highest scores sets that threshold where it meets the rate exactly.
    eligible = ~np.isnan(table.values) & may_lose
    cells = np.zeros_like(eligible)
    for part in range(len(table.columns)) if per_column else [slice(None)]:
        among = eligible[:, part]
        cells[:, part][among] = _highest(noise[:, part][among], rate)
    return Mask(cells, float(cells.sum() / max(eligible.sum(), 1)), driver)


def _check(mechanism: str, rate: float, driver: str | None) -> None:
    if mechanism not in MECHANISMS:
        raise Refusal(f"Unknown mechanism {mechanism!r}. Choose from: {', '.join(MECHANISMS)}.")
    if not 0 <= rate <= 1:
        raise Refusal(f"The rate is {rate:g}, but must be from 0 to 1: write 30% as 0.3.")
    if driver is not None and mechanism != "mar":
        raise Refusal(f"Only the mechanism 'mar' has a driver, not {mechanism!r}.")


def _position(table: Table, name: str) -> int:
    names = [column.name for column in table.columns]
    if name not in names:
        raise Refusal(f"{name!r} is not a feature. Name one of: {', '.join(names[:20])}.")
    return names.index(name)


def _pick_driver(table: Table, spare: Bools, random: np.random.Generator) -> int:
    """One of the fullest columns that vary; an identifier only if nothing else does."""
    observed = (~np.isnan(table.values)).sum(axis=0)
    usable = spare & _standard_scores(table.values).any(axis=0)
    if len(table.columns) < 2 or not usable.any():
        raise Refusal(
            "The mechanism 'mar' needs a feature that varies and stays unmasked, to drive the "
            "gaps in the others. There is none: use 'mcar' or 'mnar'."
        )
    ordinary = usable & (2 * table.levels <= observed)
    merit = observed * (ordinary if ordinary.any() else usable)
    return int(random.choice(np.flatnonzero(merit == merit.max())))


def _standard_scores(values: Floats) -> Floats:
    """Each column's z-scores. A gap scores 0, and an infinity as the nearest finite value."""
    scores = np.zeros(values.shape)
    for j, cells in enumerate(values.T):
        finite = cells[np.isfinite(cells)]
        if len(finite) and finite.min() < finite.max():
            observed = ~np.isnan(cells)
            small = cells[observed].clip(finite.min(), finite.max()) / np.abs(finite).max()
            scores[observed, j] = (small - small.mean()) / small.std()
    return scores


def _highest(scores: Floats, rate: float) -> Bools:
    count = math.floor(round(rate * len(scores), 6) + 0.5)
    chosen = np.zeros(len(scores), dtype=bool)
    if count:
        chosen[np.argpartition(scores, -count)[-count:]] = True
    return chosen
