"""Why a pool of members gives a row its class: what it would say with one cell missing.

Asking all members about every cell would cost a prediction for each column. So small versions of
them pick the cells, and the whole pool gives the figures for those.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pycore.ensemble.additive import Additive
from pycore.ensemble.bagged import BaggedMixtures
from pycore.ensemble.boosting import SymmetricTrees
from pycore.ensemble.features import MAX_WIDTH, Features
from pycore.ensemble.forest import GapForest
from pycore.ensemble.members import Member
from pycore.ensemble.network import Networks
from pycore.ensemble.pooling import Pool
from pycore.schema import Floats, Ints, Table
from pycore.trees.arrays import Trees

SHOWN_CELLS = 5
BLOCK = 4096  # altered rows that are scored at a time


def explanations(
    table: Table,
    encode: Callable[[Table], Features],
    members: dict[str, Member],
    pool: Pool,
    labels: list[Any],
) -> Iterator[str]:
    """One text for each row. `labels` are those of the classes that the members score."""
    sketches = [_sketch(name, member) for name, member in members.items()]
    kept = np.flatnonzero([sketch is not None for sketch in sketches])
    weights = pool.weights[kept] + 1e-3
    quick = replace(pool, sharpness=pool.sharpness[kept], weights=weights / weights.sum())

    def exactly(rows: Table) -> list[Floats]:
        features = encode(rows)
        return [member.scores(features) for member in members.values()]

    def roughly(rows: Table) -> Floats:
        features = encode(rows)
        return quick.combine([sketch.scores(features) for sketch in sketches if sketch])

    step = BLOCK // min(len(table.columns), MAX_WIDTH)
    for start in range(0, len(table), step):
        rows = table.take(slice(start, start + step))
        scores = exactly(rows)
        chances, opinions = pool.combine(scores), np.exp(pool.opinions(scores))
        best, each = chances.argmax(axis=1), np.arange(len(rows))
        opinions = opinions[:, each, best] / opinions.sum(axis=2)
        cells = _telling_cells(rows, best, roughly)
        without = _without(rows, cells, best, lambda altered: pool.combine(exactly(altered)))
        for i, chance in enumerate(chances.max(axis=1)):
            votes = ", ".join(f"{n} {p:.0%}" for n, p in zip(members, opinions[:, i], strict=True))
            lines = [
                f"  {without[i, k]:.1%} if {rows.columns[cells[i, k]].name} were missing"
                for k in np.argsort(-abs(without[i] - chance), kind="stable")
                if not np.isnan(without[i, k])
            ]
            yield "\n".join([f"{labels[best[i]]} ({chance:.1%}): {votes}", *lines])


def _telling_cells(rows: Table, best: Ints, predict: Callable[[Table], Floats]) -> Ints:
    """For each row, the columns whose loss moves the chance of its `best` class most."""
    cells = np.isnan(rows.values).argsort(axis=1, kind="stable")[:, :MAX_WIDTH]
    if cells.shape[1] <= SHOWN_CELLS:
        return cells
    chances = predict(rows)[np.arange(len(rows)), best]
    moves = abs(_without(rows, cells, best, predict) - chances[:, None])
    return np.take_along_axis(cells, np.argsort(-moves, kind="stable")[:, :SHOWN_CELLS], axis=1)


def _without(rows: Table, cells: Ints, best: Ints, predict: Callable[[Table], Floats]) -> Floats:
    """The chance of `best` with each of `cells` made a gap in turn; NaN where it is one already."""
    row, k = np.nonzero(~np.isnan(np.take_along_axis(rows.values, cells, axis=1)))
    result, altered, each = np.full(cells.shape, np.nan), rows.values[row], np.arange(len(row))
    altered[each, cells[row, k]] = np.nan
    if len(row):
        result[row, k] = predict(rows.with_values(altered))[each, best[row]]
    return result


def _sketch(name: str, member: Member) -> Member | None:
    """A quick stand-in for a member, if it has one."""
    match member:
        case GapForest(trees):
            return replace(member, trees=Trees.join(list(trees)[::-12]))
        case SymmetricTrees():
            return replace(member, splits=member.splits[:1], values=member.values[:1])
        case Networks(basis, inner, outer, offsets):
            return Networks(basis, inner[:1], outer[:1], offsets[:1])
        case BaggedMixtures(_, sizes, coefficients):
            return replace(member, sizes=sizes[-1:], coefficients=coefficients[..., -sizes[-1] :])
    return member if isinstance(member, Additive) or name == "linear Gaussians" else None
