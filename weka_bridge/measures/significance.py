"""Tests of whether learners differ: on one data set, and across several."""

import numpy as np
from scipy import special

from pycore.schema import Floats

ALPHA = 0.05
_MAX_EXACT_PAIRS = 300


def corrected_t_test(differences: Floats, test_to_train: float) -> float:
    """The p-value of Nadeau and Bengio's paired test, as in Weka's PairedCorrectedTTester."""
    n = len(differences)
    if n < 2 or not differences.any():
        return 1.0
    variance = variance_of_mean(differences, test_to_train)
    if variance == 0:
        return 0.0
    return float(2 * special.stdtr(n - 1, -abs(differences.mean() / np.sqrt(variance))))


def variance_of_mean(values: Floats, test_to_train: float = 0.0) -> float:
    """With Nadeau and Bengio's allowance for folds that share their training rows."""
    n = len(values)
    return float((1 / n + test_to_train) * values.var(ddof=1)) if n > 1 else np.nan


def t_margin(variance: float, n_values: int, alpha: float = ALPHA) -> float:
    """Half the width of Student's interval for a mean that has this variance."""
    return float(special.stdtrit(n_values - 1, 1 - alpha / 2) * np.sqrt(variance))


def ranks_of(values: Floats) -> Floats:
    """Ranks along the last axis, from 1 for the lowest; equal values share theirs."""
    below = (values[..., None, :] < values[..., :, None]).sum(axis=-1)
    return below + ((values[..., None, :] == values[..., :, None]).sum(axis=-1) + 1) / 2


def friedman(ranks: Floats) -> tuple[float, float]:
    """The statistic, corrected for ties, and its p-value; `ranks` is (data sets, learners)."""
    k = ranks.shape[1]
    centred = ranks - (k + 1) / 2
    if not centred.any():
        return 0.0, 1.0
    statistic = (k - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    return float(statistic), float(special.chdtrc(k - 1, statistic))


def wilcoxon(differences: Floats) -> float:
    """The signed-rank test's two-sided p-value, exact even with ties.

    SciPy's exact test with ties lists every permutation, which is too slow for many pairs.
    """
    differences = differences[differences != 0]
    if len(differences) > _MAX_EXACT_PAIRS:
        from scipy import stats

        return float(stats.wilcoxon(differences).pvalue)
    doubled = (2 * ranks_of(np.abs(differences))).astype(int)
    chances = np.zeros(doubled.sum() + 1)  # of each sum of the positive ranks
    chances[0] = 1
    for rank in doubled:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    return min(1.0, float(2 * chances[: smaller + 1].sum()))


def pairs_needed(n_tests: int, alpha: float = ALPHA) -> int:
    """With fewer, even winning every pair cannot pass Wilcoxon's test after Holm's correction."""
    return int(np.ceil(np.log2(2 * n_tests / alpha)))


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
