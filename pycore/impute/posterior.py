"""Regressions whose coefficients are drawn, so that fills vary as much as is unknown."""

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from pycore.schema import Floats, Ints

FLAT = 1e-6  # a direction with less variance than this is a collinearity, and is left out
PRIOR_SD = 2.5  # of log-odds, for a standard deviation of a number or for a label
INTERCEPT_SD = 10.0
MAX_STEPS = 30
BLOCK = 2048  # rows


def draw_linear(
    inputs: Floats, outcome: Floats, weights: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, float]:
    """The least-squares predictions, then slopes and an intercept drawn from their posterior.

    `inputs` is (predictors, rows), and is centred in place.
    """
    centre, level = inputs @ weights / weights.sum(), outcome @ weights / weights.sum()
    inputs -= centre[:, None]
    weighted = inputs * np.sqrt(weights) if (weights != 1).any() else inputs
    spreads, axes = np.linalg.eigh(weighted @ weighted.T)
    varies = spreads > FLAT * weights.sum()
    spreads, axes = spreads[varies], axes[:, varies]
    along = axes.T @ (inputs @ (weights * (outcome - level))) / spreads
    fitted = (axes @ along) @ inputs + level
    unexplained = weights @ (outcome - fitted) ** 2
    sigma = np.sqrt(unexplained / rng.chisquare(max(len(outcome) - len(spreads) - 1, 1)))
    drawn = axes @ (along + sigma * rng.normal(size=len(spreads)) / np.sqrt(spreads))
    level += sigma * rng.normal() / np.sqrt(weights.sum())
    return fitted, drawn, float(level - drawn @ centre)


def draw_logistic(
    inputs: Floats, codes: Ints, weights: Floats, start: Floats | None, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The likeliest multinomial coefficients, then ones drawn from a normal curve around them.

    `inputs` is (predictors, rows), and every code from 0 up must occur. The results have a row
    for each code but 0, with the intercept last. A weak prior keeps them finite where a
    predictor separates the labels. `start` is the best of an earlier round.
    """
    inputs = np.vstack([inputs, np.ones(len(codes))])
    observed = (codes == np.arange(1, codes.max() + 1)[:, None]) * weights
    shape, sums = (len(observed), len(inputs)), observed @ inputs.T
    if not len(observed):
        return np.zeros(shape), np.zeros(shape)
    precision = np.broadcast_to([*[PRIOR_SD**-2] * (shape[1] - 1), INTERCEPT_SD**-2], shape)

    def judge(coefficients: Floats) -> tuple[float, Floats]:
        scores = coefficients @ inputs
        top = scores.max(axis=0, initial=0)
        odds = np.exp(scores - top)
        totals = odds.sum(axis=0) + np.exp(-top)
        fit = weights @ (np.log(totals) + top) - np.vdot(sums, coefficients)
        return fit + (precision * coefficients**2).sum() / 2, odds / totals

    # A step is small when it is well within the draw's own spread. The first fit goes further,
    # because a separated label's coefficient creeps.
    best, small = start, sums.size / 2
    if best is None:
        best, small, totals = np.zeros(shape), 1.0, np.bincount(codes, weights)
        best[:, -1] = np.log(totals[1:] / totals[0])
    loss, shares = judge(best)
    for _ in range(MAX_STEPS):
        slope = sums - (shares * weights) @ inputs.T - precision * best
        root = cholesky(_curvature(inputs, shares, weights) + np.diag(precision.ravel()))
        step = cho_solve((root, False), slope.ravel()).reshape(shape)
        size = np.vdot(step, slope)
        while (tried := judge(best + step))[0] > loss and abs(step).max() > 1e-9:
            step /= 2
        best, (loss, shares) = best + step, tried
        if size < small:
            break
    return best, best + solve_triangular(root, rng.normal(size=best.size)).reshape(shape)


def _curvature(inputs: Floats, shares: Floats, weights: Floats) -> Floats:
    """The log-likelihood's second derivatives, negated. Single precision halves the time."""
    n_labels, width = len(shares), len(inputs)
    total = np.zeros((n_labels * width, n_labels * width))
    own = np.sqrt(weights * shares * (1 - shares)).astype(np.float32)
    shared = (np.sqrt(weights) * shares).astype(np.float32)
    for rows in (slice(at, at + BLOCK) for at in range(0, len(weights), BLOCK)):
        cells, part = inputs[:, rows].astype(np.float32), np.zeros(total.shape, np.float32)
        if n_labels > 1:
            stacked = (shared[:, None, rows] * cells).reshape(len(total), -1)
            part -= stacked @ stacked.T
        for k in range(n_labels):
            at, scaled = slice(k * width, (k + 1) * width), cells * own[k, rows]
            part[at, at] = scaled @ scaled.T
        total += part
    return total + np.diag(1e-5 * total.diagonal())  # more than the rounding can take away
