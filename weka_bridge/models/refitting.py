"""Weka's learners in a model file: their name and rows are stored, and they learn again."""

from typing import Any

from weka_bridge.errors import InputError
from weka_bridge.files.output import PathLike
from weka_bridge.jvm.runtime import weka_version
from weka_bridge.progress import note


def refit(learners: list[Any], source: PathLike) -> None:
    """Nothing is built in Java until every one of them has passed the check."""
    for learner in learners:
        if unsafe := learner.unsafe_piece():
            raise InputError(
                source,
                f"it holds {unsafe}, which might make Weka read or write files, so it is not "
                "loaded. Train the model again.",
            )
    changed = [x for x in learners if hasattr(x, "training_") and not x.fit_again()]
    if changed:
        note(
            f"Trained again by Weka {weka_version()}, this model predicts otherwise than when "
            f"Weka {changed[0].weka_version_} first trained it. For the old predictions, use "
            "that Weka, with --weka-jar."
        )
