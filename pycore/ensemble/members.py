"""What the members share: the sample that they learn from, and the form of their scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from pycore.ensemble.features import Features, Reals, common_gaps, distinct_gaps, informative_gaps
from pycore.schema import Bools, Floats, Ints

FOLDS = 4
MAX_JUDGED_ROWS = 20_000
SOFTENING = (2.0, 1e-3)  # a temperature for likelihoods, and a probability spread over the classes


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows, in random order: any leading part is a fair sample."""

    features: Features
    weighed: Floats  # (rows, classes): each row's weight, in the column of its class
    groups: Ints  # rows with one number share a fold
    folds: Ints

    def __len__(self) -> int:
        return len(self.weighed)

    @property
    def codes(self) -> Ints:
        return self.weighed.argmax(axis=1)

    @property
    def weights(self) -> Floats:
        return self.weighed.sum(axis=1)

    @property
    def n_judged(self) -> int:
        """How many leading rows the members are judged on."""
        return min(len(self), MAX_JUDGED_ROWS)

    @cached_property
    def informative(self) -> Bools:
        """Which columns of `features.gaps` have gaps that are not random."""
        judged = slice(self.n_judged)
        return informative_gaps(self.features.take(judged), self.weighed[judged])

    @cached_property
    def evidence(self) -> Bools:
        """`informative`, with gaps that come together counted once."""
        return distinct_gaps(self.features.gaps[: self.n_judged], self.informative)

    @cached_property
    def columns(self) -> Floats:
        """The table's cells, of shape (columns, rows)."""
        return np.ascontiguousarray(self.features.table.values.T)

    @cached_property
    def telling(self) -> Bools:
        """Which of the table's columns have enough gaps for a tree to learn from."""
        return common_gaps(np.isnan(self.features.table.values))

    def training(self) -> Bools:
        """For each fold, the rows outside it: (folds, rows)."""
        return self.folds != np.arange(self.folds.max() + 1)[:, None]

    def held_out(self, scores: Reals) -> Floats:
        """From scores (folds, classes, rows), each judged row's by the fit that left it out."""
        rows = np.arange(self.n_judged)
        return scores[self.folds[rows], :, rows].astype(np.float64)

    def take(self, rows: Ints | slice) -> "Sample":
        parts = self.weighed[rows], self.groups[rows], self.folds[rows]
        return Sample(self.features.take(rows), *parts)


class Member(Protocol):
    def scores(self, features: Features) -> Floats:
        """Log-probabilities up to a factor and a constant, of shape (rows, classes)."""


Model = TypeVar("Model", bound=Member)
Real = TypeVar("Real", bound=np.floating[Any])


class Fitted(NamedTuple):
    member: Member
    held_out: Floats  # the judged rows' scores, each from a fit that did not see it


def cross_fit(
    fit: Callable[[Ints], Model],
    score: Callable[[Model, Ints], Floats],
    sample: Sample,
    max_rows: int,
) -> Fitted:
    """Fit to the first `max_rows` rows, and score the judged rows by fits that leave them out.

    `fit` and `score` are given positions in the sample.
    """
    folds = sample.folds[: sample.n_judged]
    held_out = np.empty((len(folds), sample.weighed.shape[1]))
    for fold in np.unique(folds):
        rows, others = np.flatnonzero(folds == fold), np.flatnonzero(sample.folds != fold)
        held_out[rows] = score(fit(others[: max_rows - max_rows // FOLDS]), rows)
    return Fitted(fit(np.arange(len(sample))[:max_rows]), held_out)


def chances(scores: NDArray[Real]) -> NDArray[Real]:
    """Probabilities, from scores with the classes on their second axis."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def soften(log_likelihoods: Floats, softening: tuple[float, float] = SOFTENING) -> Floats:
    """Scores from likelihoods, which are far too sure where a model is wrong about the data."""
    temperature, spread = softening
    return np.log(chances(log_likelihoods / temperature) + spread / log_likelihoods.shape[1])
