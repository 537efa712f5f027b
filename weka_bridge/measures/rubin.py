"""Rubin's rules: one estimate and interval from the analyses of several completed tables."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from weka_bridge.errors import UsageError


def pool(
    estimates: Iterable[Any],
    standard_errors: Iterable[Any] | None = None,
    *,
    df: float | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Combine the same analysis of each table from `impute_many`. There is a row for each term.

    Give a fitted statsmodels result for each table; or each table's estimates and their standard
    errors, as numbers, arrays or Series. `df` is the analysis's degrees of freedom on a complete
    table, such as rows less coefficients; it widens the intervals of a small one, by Barnard and
    Rubin's rule. It is taken from a statsmodels result, and is otherwise infinite.

    >>> pool([1.0, 1.2, 1.4], [0.3, 0.3, 0.3]).round(2).loc[0, ["estimate", "std_error"]].tolist()
    [1.2, 0.38]
    """
    estimates = list(estimates)
    if len(estimates) < 2:
        raise UsageError("Pooling needs the results from two completed tables or more.")
    if standard_errors is None:
        if not all(hasattr(fit, "params") and hasattr(fit, "bse") for fit in estimates):
            raise UsageError("Give statsmodels results, or estimates and their standard errors.")
        df = getattr(estimates[0], "df_resid", None) if df is None else df
        estimates, standard_errors = [x.params for x in estimates], [x.bse for x in estimates]
    df = math.inf if df is None else df
    if not (0 < confidence < 1 and df > 0):
        raise UsageError("confidence must be between 0 and 1, such as 0.95, and df above 0.")
    values, errors = _by_term(estimates), _by_term(standard_errors)
    if isinstance(errors.columns, pd.RangeIndex) and errors.shape == values.shape:
        errors.columns = values.columns
    if errors.shape != values.shape or set(errors) != set(values) or (errors < 0).any(axis=None):
        raise UsageError("Each estimate needs one standard error, of zero or more.")
    errors = errors[values.columns]
    if len(lacking := values.columns[~np.isfinite(values + errors).all()]):
        raise UsageError(
            f"Some table has no estimate or standard error for {lacking[0]!r}. Fit the same "
            "model to every table."
        )

    m, estimate = len(values), values.mean()
    between = (1 + 1 / m) * values.var()
    total = (errors**2).mean() + between
    share = (between / total).fillna(0)
    observed = df if df == math.inf else (df + 1) / (df + 3) * df * (1 - share)
    freedom = 1 / (share**2 / (m - 1) + 1 / observed)
    error = np.sqrt(total)
    reach = stdtrit(freedom, (1 + confidence) / 2) * error
    figures = {
        "estimate": estimate,
        "std_error": error,
        "low": estimate - reach,
        "high": estimate + reach,
        "df": freedom,
        "p_value": 2 * stdtr(freedom, -abs(estimate / error)),
        "missing_information": share + (1 - share) * 2 / (freedom + 3),
    }
    return pd.DataFrame(figures)


def _by_term(results: Iterable[Any]) -> pd.DataFrame:
    """A row for each table. Terms that have names are matched by them."""
    rows = [x if isinstance(x, pd.Series | dict) else np.ravel(x) for x in results]
    return pd.DataFrame([pd.Series(row, dtype=float) for row in rows]).reset_index(drop=True)
