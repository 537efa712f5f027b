"""Learn from ARFF files with missing values, beside Weka and on Weka's own folds."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use: `--help` must load neither NumPy nor Java.
_HOMES = {
    "Attribute": "dataset",
    "Dataset": "dataset",
    "InputError": "errors",
    "UsageError": "errors",
    "read": "files",
    "read_like": "files",
    "write": "files",
    "convert": "files",
    "from_frame": "files",
    "WekaClassifier": "jvm.classifier",
    "configure_weka": "jvm.runtime",
    "learners": "catalogue.listing",
    "make_learner": "catalogue.notation",
    "compare": "api.compare",
    "evaluate": "api.evaluate",
    "graph": "api.graph",
    "batch": "api.batch",
    "report": "api.report",
    "reproduce": "api.papers",
    "cell_summary": "api.report",
    "export_predictions": "api.report",
    "rules": "api.rules",
    "cluster": "api.cluster",
    "describe": "api.describe",
    "impute": "api.impute",
    "impute_many": "api.impute_many",
    "pool": "measures.rubin",
    "mask": "api.mask",
    "train": "api.train",
    "predict": "api.predict",
    "save": "models",
    "load": "models",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
