"""CatBoost, LightGBM and XGBoost, each given labels and gaps in the way that it knows best."""

from typing import Any

import numpy as np
import pandas as pd

from pycore.schema import Table

# One thread, like every learner; no chatter, and no files. The user's own choices go first.
_SETTINGS: dict[str, dict[str, Any]] = {
    "catboost": {"thread_count": 1, "allow_writing_files": False},
    "lightgbm": {"n_jobs": 1, "verbose": -1},
    "xgboost": {"n_jobs": 1},
}
_CATBOOST_CHATTER = {"verbose", "silent", "logging_level", "verbose_eval"}  # it takes only one


def booster_of(estimator: Any) -> str | None:
    """Which of the three libraries this classifier comes from, if any."""
    packages = (base.__module__.partition(".")[0] for base in type(estimator).__mro__)
    return next((package for package in packages if package in _SETTINGS), None)


def prepare(estimator: Any, table: Table) -> Any:
    """Tell an unfitted booster which columns hold labels."""
    library, given = str(booster_of(estimator)), estimator.get_params()
    settings = {key: value for key, value in _SETTINGS[library].items() if given.get(key) is None}
    if library == "xgboost":
        settings["enable_categorical"] = True
    if library == "catboost":
        settings["cat_features"] = np.flatnonzero(table.nominal).tolist()
        settings |= {} if _CATBOOST_CHATTER & given.keys() else {"verbose": False}
    return estimator.set_params(**settings)


def booster_frame(estimator: Any, table: Table) -> pd.DataFrame:
    """Columns go by number: these libraries refuse many a name."""
    columns: dict[str, Any] = {}
    for j, (cells, levels) in enumerate(zip(table.values.T, table.levels, strict=True)):
        if table.nominal[j]:
            cells = np.nan_to_num(cells, nan=-1).astype(np.intp)  # CatBoost's gap is the label -1
            if booster_of(estimator) != "catboost":
                cells = pd.Categorical.from_codes(cells, categories=range(max(levels, 1)))
        columns[f"x{j}"] = cells
    return pd.DataFrame(columns)
