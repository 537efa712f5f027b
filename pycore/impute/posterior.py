"""Regressions whose coefficients are drawn, so that fills vary as much as is unknown."""

import numpy as np
from scipy.optimize import minimize

from pycore.schema import Floats, Ints

FLAT = 1e-6  # a direction with less variance than this is a collinearity, and is left out
PRIOR_SD = 2.5  # of log-odds, for a standard deviation of a number or for a label
PRIOR_SD_OF_INTERCEPT = 10.0


def draw_linear(
    inputs: Floats, outcome: Floats, weights: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, float]:
    """Least-squares slopes, then slopes and an intercept drawn from their posterior.

    `inputs` is (predictors, rows), and is centred in place.
    """
    centre, axes, spreads = _principal_axes(inputs, weights)
    level = np.average(outcome, weights=weights)
    along = axes.T @ (inputs @ (weights * (outcome - level))) / spreads
    slopes = axes @ along
    unexplained = weights @ (outcome - level - slopes @ inputs) ** 2
    sigma = np.sqrt(unexplained / rng.chisquare(max(len(outcome) - len(spreads) - 1, 1)))
    drawn = axes @ (along + sigma * rng.normal(size=len(spreads)) / np.sqrt(spreads))
    level += sigma * rng.normal() / np.sqrt(weights.sum())
    return slopes, drawn, float(level - drawn @ centre)


def draw_logistic(
    inputs: Floats, codes: Ints, weights: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Multinomial slopes (labels, predictors) and intercepts. Every label from 0 up must occur.

    It is the best fit to rows with random weights, under a weak prior with a random centre: a
    Bayesian bootstrap, which stays finite where a predictor separates the labels.
    """
    weights = weights * rng.exponential(size=len(weights))
    centre, axes, spreads = _principal_axes(inputs, weights)
    n_labels = codes.max() + 1
    observed = (codes == np.arange(n_labels)[:, None]) * weights
    shares = observed.sum(axis=1) / weights.sum()
    # Two labels' slopes differ by the prior's standard deviation.
    prior = np.append(np.full(len(spreads), PRIOR_SD), PRIOR_SD_OF_INTERCEPT) / np.sqrt(2)
    aim = prior * rng.normal(size=(n_labels, len(prior)))
    # In these units the curvature is about 1 in every direction, so few steps are needed.
    unit = (np.outer(shares, np.append(spreads, weights.sum())) / 2 + prior**-2) ** -0.5

    def loss(flat: Floats) -> tuple[float, Floats]:
        along = flat.reshape(unit.shape) * unit
        scores = (along[:, :-1] @ axes.T) @ inputs + along[:, -1:]
        scores -= scores.max(axis=0)
        expected = np.exp(scores)
        totals = expected.sum(axis=0)
        excess = expected * (weights / totals) - observed
        away = (along - aim) / prior
        slope = np.column_stack([excess @ inputs.T @ axes, excess.sum(axis=1)]) + away / prior
        value = weights @ np.log(totals) - np.vdot(observed, scores) + np.vdot(away, away) / 2
        return value, (slope * unit).ravel()

    start = np.zeros(unit.shape)
    start[:, -1] = np.log(shares) - np.log(shares).mean()
    options = {"gtol": 0.02, "ftol": 0, "maxiter": 200}  # a fiftieth of a standard error
    best = minimize(loss, (start / unit).ravel(), jac=True, method="L-BFGS-B", options=options)
    along = best.x.reshape(unit.shape) * unit
    slopes = along[:, :-1] @ axes.T
    return slopes, along[:, -1] - slopes @ centre


def _principal_axes(inputs: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Centre the inputs in place. Return their centre, their axes and each one's sum of squares."""
    centre = inputs @ weights / weights.sum()
    inputs -= centre[:, None]
    weighted = inputs * np.sqrt(weights) if np.ptp(weights) else inputs * weights[0] ** 0.5
    spreads, axes = np.linalg.eigh(weighted @ weighted.T)
    varies = spreads > FLAT * weights.sum()
    return centre, axes[:, varies], spreads[varies]
