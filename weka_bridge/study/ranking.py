"""Learners ranked across data sets, with what had to be left out."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pycore.schema import Bools, Floats
from weka_bridge.measures.measures import Measure
from weka_bridge.measures.significance import ALPHA, friedman, holm, ranks_of, wilcoxon
from weka_bridge.study.results import Results


@dataclass(frozen=True, eq=False)
class Ranking:
    """Best first. The tests need two data sets and two learners; without, they are None."""

    learners: list[str]
    mean_ranks: Floats
    means: Floats
    n_datasets: int
    friedman: tuple[float, float] | None  # statistic, p-value
    p_values: Floats | None  # (learners, learners), Holm-corrected
    alpha: float
    left_out: list[str]

    def differ(self, a: int, b: int) -> bool:
        """Pairs count only once Friedman's test has found some difference."""
        if self.friedman is None or self.p_values is None:
            return False
        return bool(max(self.friedman[1], self.p_values[a, b]) <= self.alpha)

    def groups(self) -> list[tuple[int, int]]:
        """First and last place of each longest run in which no two learners differ."""
        groups: list[tuple[int, int]] = []
        for first in range(len(self.learners)):
            last = first
            while last + 1 < len(self.learners) and not any(
                self.differ(member, last + 1) for member in range(first, last + 1)
            ):
                last += 1
            if last > first and (not groups or last > groups[-1][1]):
                groups.append((first, last))
        return groups


def comparable(means: Floats) -> tuple[Bools, Bools]:
    """The learners, and the (data set, condition) pairs, that can be compared fairly.

    A learner without most of its figures is left out; then so is a pair that another lacks.
    """
    lacking = np.isnan(means)
    attempted = ~lacking.all(axis=2)
    kept = (lacking[attempted].sum(axis=0) <= attempted.sum() / 2) & attempted.any()
    return kept, ~lacking[:, :, kept].any(axis=2) & kept.any()


def rank(
    results: Results, measure: Measure, condition: int | None = None, alpha: float = ALPHA
) -> Ranking:
    """Under one condition, or over all.

    Masked copies of a data set are not independent, so their mean counts as one data set.
    """
    conditions = list(range(len(results.conditions))) if condition is None else [condition]
    means = results.means(measure.name)[:, conditions]
    kept, complete = comparable(means)
    names = np.array(results.learners, dtype=object)
    lacking = np.isnan(means).sum(axis=(0, 1))
    left_out = [
        f"{names[n]}, which gave no figure in {lacking[n]} of {complete.size} cells"
        for n in np.flatnonzero(~kept)
    ]
    row_names = results.row_names()
    left_out += [
        f"{row_names[d, conditions[c]]}, where {', '.join(names[np.isnan(means[d, c]) & kept])} "
        "gave no figure"
        for d, c in np.argwhere(~complete & kept.any())
    ]
    rows = [
        block[used][:, kept].mean(axis=0)
        for block, used in zip(means, complete, strict=True)
        if used.any()
    ]
    if not rows:
        return Ranking([], np.empty(0), np.empty(0), 0, None, None, alpha, left_out)
    scores = np.round(rows, 10)  # sums in another order must still tie
    ranks = ranks_of(-scores if measure.higher_is_better else scores)
    order = np.argsort(ranks.mean(axis=0), kind="stable")
    scores, ranks = scores[:, order], ranks[:, order]
    testable = min(scores.shape) >= 2
    return Ranking(
        names[kept][order].tolist(),
        ranks.mean(axis=0),
        scores.mean(axis=0),
        len(scores),
        friedman(ranks) if testable else None,
        _pairwise(scores) if testable else None,
        alpha,
        left_out,
    )


def _pairwise(scores: Floats) -> Floats:
    k = scores.shape[1]
    raw = [wilcoxon((scores[:, a] - scores[:, b]).round(10)) for a, b in combinations(range(k), 2)]
    p_values = np.ones((k, k))
    p_values[np.triu_indices(k, 1)] = holm(np.array(raw))
    return np.minimum(p_values, p_values.T)
