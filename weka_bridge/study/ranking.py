"""Learners ranked across data sets, with what had to be left out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb
from typing import Literal

import numpy as np

from pycore.schema import Bools, Floats
from weka_bridge.measures import significance as tests
from weka_bridge.study.focus import Focus
from weka_bridge.study.results import Results

Verdict = Literal["better", "worse", "not clear", "equal on all", "too many ties", ""]


@dataclass(frozen=True, eq=False)
class Contrast:
    """A learner against the baseline, across data sets."""

    learner: str
    differences: Floats  # its figure less the baseline's, on each data set
    margin: float  # of their mean; NaN for one data set
    won: int
    lost: int
    p_value: float  # Holm-corrected; NaN where no result could have passed
    verdict: Verdict  # empty with too few data sets


@dataclass(frozen=True, eq=False)
class Ranking:
    """Best first. A test that no result could pass, with so few data sets, is None."""

    learners: list[str]
    mean_ranks: Floats
    means: Floats
    n_datasets: int
    friedman: tuple[float, float] | None  # statistic, p-value
    p_values: Floats | None  # (learners, learners), Holm-corrected over all pairs
    alpha: float
    left_out: list[str]
    contrasts: tuple[Contrast, ...] = ()  # none if the baseline was left out

    @property
    def sets_for_baseline(self) -> int:
        """How many data sets the tests against the baseline need."""
        return tests.pairs_needed(max(len(self.learners) - 1, 1), self.alpha)

    @property
    def sets_for_pairs(self) -> int:
        return tests.pairs_needed(max(comb(len(self.learners), 2), 1), self.alpha)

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


def rank(results: Results, focus: Focus, condition: int | None = None) -> Ranking:
    """Under one condition, or over all.

    Masked copies of a data set are not independent, so their mean counts as one data set.
    """
    measure, alpha = focus.measure, focus.alpha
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
    ranks = tests.ranks_of(-scores if measure.higher_is_better else scores)
    order = np.argsort(ranks.mean(axis=0), kind="stable")
    scores, ranks, ranked = scores[:, order], ranks[:, order], names[kept][order].tolist()
    n, k = scores.shape
    ranking = Ranking(
        ranked, ranks.mean(axis=0), scores.mean(axis=0), n, None, None, alpha, left_out
    )
    if k > 1 and n >= ranking.sets_for_pairs:
        ranking = replace(ranking, friedman=tests.friedman(ranks), p_values=_pairwise(scores))
    if k > 1 and kept[focus.baseline]:
        by_name = dict(zip(ranked, scores.T, strict=True))
        base = by_name.pop(names[focus.baseline])
        differences = {name: (figures - base).round(10) for name, figures in by_name.items()}
        contrasts = _contrasts(differences, focus, n >= ranking.sets_for_baseline)
        ranking = replace(ranking, contrasts=tuple(contrasts))
    return ranking


def _contrasts(differences: dict[str, Floats], focus: Focus, testable: bool) -> Iterator[Contrast]:
    rows = list(differences.values())
    p_values = tests.holm(np.array([tests.wilcoxon(row) for row in rows]))
    # What the test would give if each learner had won wherever it did not tie.
    least = tests.holm(np.array([tests.wilcoxon(np.abs(row)) for row in rows]))
    for (name, row), p_value, floor in zip(differences.items(), p_values, least, strict=True):
        gains = row if focus.measure.higher_is_better else -row
        untied = gains[gains != 0]
        verdict: Verdict = "not clear"
        if not testable:
            verdict = ""
        elif floor > focus.alpha:
            verdict = "too many ties" if len(untied) else "equal on all"
        elif p_value <= focus.alpha:
            verdict = "better" if np.sign(untied) @ tests.ranks_of(np.abs(untied)) > 0 else "worse"
        yield Contrast(
            name,
            row,
            tests.t_margin(tests.variance_of_mean(row), len(row), focus.alpha),
            int((gains > 0).sum()),
            int((gains < 0).sum()),
            float(p_value) if testable and floor <= focus.alpha else np.nan,
            verdict,
        )


def _pairwise(scores: Floats) -> Floats:
    k = scores.shape[1]
    pairs = combinations(scores.T, 2)
    raw = [tests.wilcoxon((a - b).round(10)) for a, b in pairs]
    p_values = np.ones((k, k))
    p_values[np.triu_indices(k, 1)] = tests.holm(np.array(raw))
    return np.minimum(p_values, p_values.T)
