"""How each learner's figure moves with the gaps: those a study adds, and those a row has."""

from dataclasses import dataclass

import numpy as np

from pycore.schema import Floats, Ints
from weka_bridge.measures.measures import Measure
from weka_bridge.measures.significance import t_margin, variance_of_mean
from weka_bridge.study.ranking import comparable
from weka_bridge.study.results import Cell, Results

MAX_BINS = 7
MIN_ROWS = 10  # of one data set in a bin; the accuracy of fewer says nothing
Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Curves:
    """A line for each learner that can be compared, with half the width of its 95% band."""

    positions: Floats
    labels: list[str]
    lines: dict[str, tuple[Floats, Floats]]
    n_datasets: int
    is_change: bool = False  # from the first position, rather than the figure itself


def by_missing_rate(results: Results, measure: Measure) -> dict[str, Curves]:
    """For each mechanism, means over the same data sets all along the line."""
    conditions, means = results.study["conditions"], results.means(measure.name)
    kept, complete = comparable(means)
    n_folds = results.study["runs"] * results.study["folds"]

    def margin(datasets: Ints, c: int, n: int) -> float:
        cells = [results.cells[d, c, n] for d in datasets]
        variance = sum(variance_of_mean(x.defined(measure.name), x.test_to_train) for x in cells)
        return t_margin(variance / len(cells) ** 2, n_folds)

    found = {}
    for mechanism in dict.fromkeys(c["mechanism"] for c in conditions if c["rate"]):
        shown = [
            c
            for c, condition in enumerate(conditions)
            if (condition["mechanism"] == mechanism or not condition["rate"])
            and complete[:, c].any()
        ]
        used = np.flatnonzero(complete[:, shown].all(axis=1))
        if len(shown) > 1 and len(used):
            rates = np.array([100 * conditions[c]["rate"] for c in shown])
            lines = {
                results.learners[n]: (
                    means[used][:, shown, n].mean(axis=0),
                    np.array([margin(used, c, n) for c in shown]),
                )
                for n in np.flatnonzero(kept).tolist()
            }
            found[mechanism] = Curves(rates, [f"{x:.10g}" for x in rates], lines, len(used))
    return found


def by_gaps_in_row(results: Results) -> Curves | None:
    """Accuracy by a test row's number of gaps; None if that hardly varies.

    Pooling data sets would show that wide ones have more gaps. So each step along the line
    compares rows only within one data set and condition, and the steps are added up.
    """
    kept, complete = comparable(results.means())
    learners, strata = np.flatnonzero(kept).tolist(), np.argwhere(complete)
    if not len(strata):
        return None
    width = max(data["features"] for data in results.study["datasets"]) + 1
    totals = np.zeros((3, len(learners), len(strata), width))
    cells = [[results.cells[d, c, n] for d, c in strata] for n in learners]
    for k, s in np.ndindex(totals.shape[1:3]):
        totals[:, k, s, : cells[k][s].by_gaps.shape[1]] = cells[k][s].by_gaps
    runs = results.study["runs"]

    def rows_in(weights: Floats, squares: Floats) -> Floats:
        """As many rows of equal weight would say as much. Runs test the same rows again."""
        return weights**2 / np.where(squares > 0, squares, 1) / runs

    by_count = rows_in(*totals[1:, 0]).sum(axis=0)
    firsts = _bin_starts(by_count)
    right, tested, squares = np.add.reduceat(totals, firsts, axis=3)
    rows = rows_in(tested[0], squares[0])
    rows[rows < MIN_ROWS] = 0
    shares = _chained(rows)
    if len(shares) < 2:
        return None
    accuracy = right / np.where(tested > 0, tested, 1)
    is_change = len(strata) > 1
    if is_change:
        shares = shares - shares[0]
    cases = np.minimum(rows, [[_cases(cell, firsts) for cell in of_one] for of_one in cells])
    # Two right and two wrong cases are added, as by Agresti and Coull, lest 100% look certain.
    smoothed = (accuracy * cases + 2) / (cases + 4)
    variances = smoothed * (1 - smoothed) / (cases + 4)
    if any(condition["where"] == "train" for condition in results.study["conditions"]):
        variances *= len(results.conditions)  # they all test the same rows, with the same gaps
    means = 100 * np.einsum("gsh,nsh->ng", shares, accuracy)
    margins = 100 * Z_95 * np.sqrt(np.einsum("gsh,nsh->ng", shares**2, variances))
    lasts = [*(firsts[1:] - 1), np.flatnonzero(by_count)[-1]]
    labels = [f"{a}-{b}" if b > a else f"{a}" for a, b in zip(firsts, lasts, strict=True)]
    lines = {results.learners[n]: (means[k], margins[k]) for k, n in enumerate(learners)}
    used = {d for d, _ in strata[shares[-1].any(axis=1) | shares[1].any(axis=1)]}
    return Curves(
        np.arange(len(shares), dtype=float), labels[: len(shares)], lines, len(used), is_change
    )


def _cases(cell: Cell, firsts: Ints) -> Floats:
    """For each bin, how many unrelated rows would fix its accuracy as well as its groups do."""
    if cell.within_groups is None:
        return np.full(len(firsts), np.inf)
    counts = np.arange(cell.by_gaps.shape[1])
    inside = np.searchsorted(firsts, counts, "right") - 1 == np.arange(len(firsts))[:, None]
    right, tested = cell.by_gaps[:2] @ inside.T
    p = right / np.where(tested > 0, tested, 1)
    # Rows that are all right, or all wrong, show no spread. Each group then counts as one.
    shows_spread = p * (1 - p) > 1e-12
    residuals = np.where(shows_spread, [-p, 1 - p], 1)[:, :, None] * inside
    by_kind = np.hstack(list(residuals))
    squares = (by_kind @ cell.within_groups * by_kind).sum(axis=1)
    return np.where(shows_spread, p * (1 - p), 1) * tested**2 / np.maximum(squares, 1e-100)


def _bin_starts(rows: Floats) -> Ints:
    """Neighbouring counts in bins of about equal size, so that rare ones make no line jump."""
    counts = np.flatnonzero(rows)
    size = max((rows.sum() - rows.max()) / MAX_BINS, 2 * MIN_ROWS)
    firsts, held = [counts[0]], 0.0
    for count in counts:
        if held >= size and rows[count:].sum() >= size / 2:
            firsts, held = [*firsts, count], 0.0
        held += rows[count]
    return np.array(firsts)


def _chained(rows: Floats) -> Floats:
    """How much each (stratum, bin)'s accuracy counts towards each point of the line.

    A step is the mean, with Mantel and Haenszel's weights, over the strata that have both of
    its bins. The line ends where none has.
    """
    points = [np.zeros(rows.shape)]
    points[0][:, 0] = rows[:, 0] / max(rows[:, 0].sum(), 1)
    for g in range(1, rows.shape[1]):
        weights = rows[:, g - 1] * rows[:, g] / np.maximum(rows[:, g - 1] + rows[:, g], 1)
        if not weights.any():
            break
        points.append(points[-1].copy())
        points[-1][:, g - 1 : g + 1] += np.outer(weights / weights.sum(), [-1, 1])
    return np.array(points)
