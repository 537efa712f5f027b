"""A learner as an experiment knows it: under a name, and built only when it is needed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from weka_bridge.catalogue.notation import (
    HERE,
    canonical_name,
    is_weka,
    make_learner,
    name_and_learner,
)
from weka_bridge.catalogue.registry import LEARNERS
from weka_bridge.errors import UsageError


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    source: Any  # the notation for it, or an unfitted classifier

    @cached_property
    def is_weka(self) -> bool:
        """Whether it is one of Weka's and no more, so that it needs only Java."""
        return isinstance(self.source, str) and is_weka(self.source)

    @cached_property
    def estimator(self) -> Any:
        return make_learner(self.source) if isinstance(self.source, str) else self.source

    @cached_property
    def parts(self) -> list[Any]:
        """The estimators in it, itself included."""
        if self.is_weka:
            return [self.new_model()]
        return list(_estimators_in(self.estimator))

    @cached_property
    def uses_weka(self) -> bool:
        return self.is_weka or any(map(is_weka, self.parts))

    @cached_property
    def is_ours(self) -> bool:
        """Whether it holds no Python code but this project's."""
        return all(type(x).__module__.startswith(("pycore.", "weka_bridge.")) for x in self.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Learner, (self.name, self.source)  # another thread may be filling the caches above

    def load(self) -> None:
        """Import what it needs."""
        _ = self.parts

    def new_model(self) -> Any:
        """An unfitted copy, with `fit_table` and `distribution`."""
        if self.is_weka:
            from weka_bridge.jvm.model import BareWekaModel

            return BareWekaModel(self.source)
        from pycore.foreign import as_table_classifier

        return as_table_classifier(self.estimator)


def resolve_learners(given: Iterable[Any], folder: Path = HERE) -> list[Learner]:
    """From names, scikit-learn classifiers, or (name, classifier) pairs.

    `folder` is where the module of a `MODULE:CLASS` may lie.
    """
    learners: dict[str, Learner] = {}
    for item in [given] if isinstance(given, str) or hasattr(given, "fit") else given:
        if isinstance(item, str):
            name, source = name_and_learner(item)
        else:
            name, source = item if isinstance(item, tuple) else (_name_of(item), item)
        if name in learners and isinstance(item, str):
            raise UsageError(f"The learner {name} is named twice. Remove one.")
        name = f"{name} #{len(learners) + 1}" if name in learners else name
        # A plain name is known to be good. Anything else is built now, to show its faults.
        if not (isinstance(source, str) and (source.lower() in LEARNERS or is_weka(source))):
            source = make_learner(source, folder) if isinstance(source, str) else source
            _check_classifier(name, source)
        learners[name] = Learner(name, source)
    if not learners:
        raise UsageError("Name at least one learner.")
    return list(learners.values())


def _check_classifier(name: str, estimator: Any) -> None:
    from pycore.impute.treated import untreated

    last = untreated(estimator)
    if isinstance(last, type) or not hasattr(last, "fit"):
        raise UsageError(f"{last!r} is neither a learner's name nor a classifier.")
    if not hasattr(last, "predict"):
        raise UsageError(f"{name} cannot predict. If it fills gaps, add a learner: {name}+j48.")
    if not hasattr(last, "get_params"):
        raise UsageError(f"{name} has no get_params. Derive it from sklearn.base.BaseEstimator.")


def _estimators_in(thing: Any) -> Iterator[Any]:
    if isinstance(thing, type):
        return
    if hasattr(thing, "fit") or hasattr(thing, "get_params"):
        yield thing
        thing = thing.get_params(deep=False) if hasattr(thing, "get_params") else None
    if isinstance(thing, dict | list | tuple):
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from _estimators_in(item)


def _name_of(estimator: Any) -> str:
    text = " ".join(repr(estimator).split())
    text = "" if " at 0x" in text else text
    if is_weka(estimator):
        options = estimator.options
        words = [options] if isinstance(options, str) else map(str, options)
        return canonical_name(" ".join([estimator.scheme, *words]))
    ours = {f"{entry.class_name}()": name for name, entry in LEARNERS.items()}
    return ours.get(text) or (
        text.removesuffix("()") if 0 < len(text) <= 60 else type(estimator).__name__
    )
