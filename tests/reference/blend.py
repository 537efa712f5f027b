"""The blend's parts, cell by cell and with no shortcuts."""

import numpy as np
from scipy.stats import norm

from pycore.ensemble import bagged


def mixture_step(numbers, labels, overall, weights, memberships):
    """Log of size times density, (rows, components), after one M step of one class's mixture.

    `labels` is one nominal column with -1 for gaps; `overall` its shares in all classes.
    """
    n_components = memberships.shape[1]
    result = np.zeros(memberships.shape)
    for k in range(n_components):
        mine = weights * memberships[:, k]
        result[:, k] = np.log(mine.sum() + 0.5 / n_components)
        for column in numbers.T:
            seen = ~np.isnan(column)
            x, w, m = column[seen], weights[seen], mine[seen]
            class_mean = w @ x / (w.sum() + 0.5)
            class_variance = (w @ (x * (x - class_mean)) + 1) / (w.sum() + 1)
            rows = bagged.MEAN_PRIOR_ROWS
            mean = (m @ x + rows * class_mean) / (m.sum() + rows)
            rows = bagged.PRIOR_ROWS
            variance = (m @ (x - mean) ** 2 + rows * class_variance / 2) / (m.sum() + rows)
            spread = np.sqrt(variance + bagged.VARIANCE_FLOOR)
            result[seen, k] += norm.logpdf(x, mean, spread) + np.log(2 * np.pi) / 2
        in_class = np.array([weights[labels == v].sum() for v in range(len(overall))]) + 2 * overall
        counts = np.array([mine[labels == v].sum() for v in range(len(overall))])
        counts += bagged.PRIOR_ROWS * (in_class / in_class.sum() + overall) / 2
        result[labels >= 0, k] += np.log(counts / counts.sum())[labels[labels >= 0]]
    return result


def split_gain(left, right, gaps, penalty):
    """The best (Gini gain, share of gaps going left) for three vectors of class weights."""

    def impurity(counts):
        return counts.sum() * (1 - ((counts / counts.sum()) ** 2).sum())

    def gain(a, b):
        return impurity(a + b) - impurity(a) - impurity(b)

    whole = left + right + gaps
    cost = penalty * impurity(whole) / whole.sum()
    return max(
        (gain(left, right), left.sum() / (left + right).sum()),
        (gain(left + gaps, right) - cost, 1),
        (gain(left, right + gaps) - cost, 0),
    )


def best_question(bins, leaves, slopes, penalty):
    """The [column, lowest bin, highest bin] whose answer, asked in every leaf, gains most."""

    def gain(question):
        column, low, high = question
        parts = 2 * leaves + ((low <= bins[column]) & (bins[column] <= high))
        sums = [slopes[parts == part].sum(axis=0) for part in np.unique(parts)]
        return sum(s[:-1] @ s[:-1] / (s[-1] + penalty) for s in sums)

    highs = range(bins.max() + 1)
    return max(([j, low, b] for j in range(len(bins)) for low in (0, 1) for b in highs), key=gain)


def rule_activations(rules, train, rows):
    """How far each rule holds on each row of a frame of nominal columns: (rows, rules)."""
    result = np.ones((len(rows), len(rules)))
    for r, rule in enumerate(rules):
        for condition in rule.conditions:
            frequency = (train[condition.attribute].dropna() == condition.value).mean()
            cells = rows[condition.attribute]
            result[:, r] *= np.where(cells.isna(), frequency, cells == condition.value)
    return result
