"""From the classes' likelihoods to probabilities that hold on new rows."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from pycore.schema import Floats, Ints

START = np.array([1.0, 1.0, 1.0])  # the logs of `power` and `reach`, and the factor on log priors
PULL = np.array([0.5, 0.5, 8.0])  # towards START, which decides when there are few rows


@dataclass(frozen=True, eq=False)
class Calibration:
    """Real tables are not Gaussian, so a large lead in log-likelihood counts far too much.

    A class that is `lag` behind the likeliest scores -power * log(1 + lag / reach). Small lags
    count in proportion, and large ones ever less.
    """

    power: float
    reach: float
    offsets: Floats  # (classes,) a multiple of the log priors

    @classmethod
    def fit(
        cls, held_out: Floats, truth: Ints, weights: Floats, log_priors: Floats
    ) -> "Calibration":
        """`held_out` has log-likelihoods (classes, rows), from fits that left those rows out."""
        rows = np.arange(len(truth))

        def made(x: Floats) -> "Calibration":
            return cls(float(np.exp(x[0])), float(np.exp(x[1])), x[2] * log_priors)

        def loss(x: Floats) -> float:
            logs = made(x).log_probabilities(held_out)
            return PULL @ (x - START) ** 2 - weights @ logs[truth, rows]

        return made(minimize(loss, START, bounds=[(-5, 8), (-5, 8), (0, 2)], tol=1e-6).x)

    def log_probabilities(self, log_likelihoods: Floats) -> Floats:
        lags = log_likelihoods.max(axis=0) - log_likelihoods
        return log_softmax(self.offsets[:, None] - self.power * np.log1p(lags / self.reach), axis=0)
