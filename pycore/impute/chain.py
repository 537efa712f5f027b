"""The scheme of Iterative, MissForest and MICE: predict each column from the others, in rounds.

Each keeps its current guesses in a draft of its own kind, which its links read and write.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from pycore.foreign import one_hot
from pycore.impute.base import MAX_LABELS, TableImputer
from pycore.options import OptionRules, check_options, whole
from pycore.scaling import UnitScale
from pycore.schema import Bools, Floats, Ints, Table, Target
from pycore.stored import Stored


class Link(Protocol):
    """What has been learnt about one column."""

    @property
    def column(self) -> int: ...

    def refill(self, draft: Any, rows: Ints) -> None: ...


SomeLink = TypeVar("SomeLink", bound=Link)


class Chain(TableImputer):
    option_rules = OptionRules(rounds=whole(1, 1000))
    stored = Stored("scale_ modelled_")

    rounds: int

    def _begin(self, table: Table, weights: Floats) -> tuple[list[int], list[int]]:
        """The columns to model: the complete ones, and the others with the fullest first."""
        gaps, counted = np.isnan(table.values), weights > 0
        self.scale_ = UnitScale.fit(table.take(counted))
        self.modelled_ = np.flatnonzero((table.levels <= MAX_LABELS) & ~gaps[counted].all(axis=0))
        counts = gaps.sum(axis=0)
        order = sorted(self.modelled_.tolist(), key=counts.__getitem__)
        return [j for j in order if not counts[j]], [j for j in order if counts[j]]

    def _design(self, table: Table) -> Floats:
        """The modelled columns as slots: a scaled number, or an indicator for each label."""
        return one_hot(self.scale_.scaled(table).select(self.modelled_))

    def _owners(self, table: Table) -> Ints:
        """The column of each slot."""
        return np.repeat(self.modelled_, table.levels[self.modelled_].clip(min=1))

    def _replay(self, links: Sequence[Link], table: Table, draft: Any, rounds: int) -> None:
        """Refill the gaps of new rows with the last round's links."""
        check_options(self)  # `rounds` may come from a file
        gaps = [np.flatnonzero(np.isnan(table.values[:, link.column])) for link in links]
        for _ in range(rounds):
            for link, rows in zip(links, gaps, strict=True):
                link.refill(draft, rows)


class RandomChain(Chain):
    """Its training rows keep the fills that the last round gave them."""

    def _run(self, table: Table, weights: Floats, *, for_new_rows: bool) -> Floats:
        """Learn, and return the fills. Only new rows need links for the complete columns."""
        raise NotImplementedError

    def _fit(self, table: Table, target: Target) -> None:
        self._fit_and_fill(table, target)

    def _fit_and_fill(self, table: Table, target: Target) -> Floats:
        return self._run(table, target.weights, for_new_rows=True)

    def treat_once(self, table: Table, target: Target) -> Table:
        self._learn_typical(table, target)
        return self._completed(table, self._run(table, target.weights, for_new_rows=False))


def one_round(
    columns: Iterable[int],
    table: Table,
    weights: Floats,
    draft: Any,
    learn: Callable[[int, Ints], SomeLink],
) -> list[SomeLink]:
    """Learn each column from the rows that have it, and refill the others at once."""
    links = []
    for j in columns:
        gaps = np.isnan(table.values[:, j])
        links.append(learn(j, np.flatnonzero(~gaps & (weights > 0))))
        links[-1].refill(draft, np.flatnonzero(gaps))
    return links


def best_predictors(unit: Floats, own: Bools, limit: int) -> Ints:
    """The slots most correlated with a column's own. `unit` has centred columns of length 1."""
    strength = np.abs(unit[:, own].T @ unit).max(axis=0) * ~own
    best = np.argsort(-strength, kind="stable")[:limit]
    return np.sort(best[strength[best] > 1e-6])


def unit_columns(centred: Floats, weights: Floats) -> Floats:
    weighted = centred * np.sqrt(weights)[:, None]
    return weighted / np.linalg.norm(weighted, axis=0).clip(min=1e-9)
