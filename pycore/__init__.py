"""Learners for tables with missing values, as scikit-learn estimators."""

from importlib import import_module
from typing import Any

# Imported on first use, so that one learner does not pay for the others' libraries.
_HOMES = {
    "ILA": "ila",
    "ILA4": "ila",
    "Rule": "ila",
    "WeightedILA4": "ila.weighted",
    "VDT": "vdt",
    "MGEI": "vdt",
    "NearestNeighbours": "vdt",
    "LGREM": "mixture",
    "LGREMClassifier": "mixture",
    "LGREMImputer": "mixture",
    "MEM": "mixture",
    "GREM": "mixture",
    "MENEM": "mixture",
    "NNEM": "mixture",
    "MixtureEnsemble": "ensemble.mixtures",
    "Blend": "ensemble.blend",
    "Scorecard": "scorecard",
    "BoostedTrees": "trees",
    "Forest": "trees",
    "Tuned": "tuned",
    "Treated": "impute",
    "Delete": "impute",
    "MCV": "impute",
    "MCVRC": "impute",
    "MI": "impute",
    "KNNI": "impute",
    "CCMVI": "impute",
    "Iterative": "impute",
    "MICE": "impute",
    "MissForest": "impute.missforest",  # the others need no Numba
    "Indicator": "impute",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
