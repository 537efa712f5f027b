"""A made-up clinic whose risk needs every kind of a scorecard's line."""

from functools import cache

import numpy as np
import pandas as pd

from pycore import Scorecard

WARDS = ["north", "east, upper", "A or B", "not known", "missing", "</script><b>", "50% & $x_1"]


def clinic(n_classes, n=900, seed=0):
    """Values lie on a coarse grid, so that many fall exactly on a card's bounds."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(20, 90, n).astype(float),
            "ph": rng.integers(700, 760, n) / 100,
            "=dose": rng.integers(0, 10, n) / 10,
            "ward": pd.Categorical(rng.choice(WARDS, n), [*WARDS, "never"]),
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1000, n), "D"),
            "scan": np.where(rng.random(n) < 0.4, np.nan, 1.0),
            "sex": pd.Categorical(rng.choice(["f", "m"], n)),
            "weight": rng.integers(50, 120, n).astype(float),
            "noise": rng.normal(size=n),
        }
    )
    risk = (
        X.age.clip(40, 80) / 12
        - 8 * X.ph
        + 1.5 * (X["=dose"] >= 0.7)
        + 1.5 * X.ward.isin(WARDS[1:3])
        + 3 * X.ward.isin(WARDS[3:6])
        + (X.seen - X.seen.min()).dt.days / 300
        + 1.5 * X.scan.isna()
        + 4 * ((X.sex == "m") & (X.weight >= 90))
        + rng.logistic(size=n)
    )
    shares, labels = ([0, 0.65, 1], ["well", "ill"]) if n_classes == 2 else (3, ["z", "x, y", "m"])
    y = pd.qcut(risk, shares, labels).rename("state")
    return X.mask((rng.random(X.shape) < 0.08) & (X.columns != "scan")), y


@cache
def clinic_card(n_classes):
    return Scorecard().fit(*clinic(n_classes))
