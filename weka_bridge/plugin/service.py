"""What the child does for Weka: fit, predict and describe, keeping recent models loaded."""

import json
import os
import shlex
import time
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from pycore.errors import Refusal
from pycore.schema import Floats, Table
from weka_bridge.catalogue.notation import make_learner
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import reason
from weka_bridge.models import SavedModel, check_savable, from_bytes, to_bytes
from weka_bridge.reading import ReadOptions
from weka_bridge.render.tables import printable
from weka_bridge.run.design import learnable

# An ensemble asks all its members about each row in turn, so all of them should fit.
CACHED_MODELS, CACHED_BYTES = 2000, 2**28
# Most models are never saved, and writing out a small one takes half as long as fitting it.
QUICK_FIT_SECONDS = 0.05
QUICK_MODEL_BYTES = 2**20  # what such a model counts for in the cache


class Service:
    """Java has each model's bytes or its training rows, so any model may be forgotten here."""

    def __init__(self) -> None:
        self._models: dict[bytes, tuple[SavedModel, int]] = {}  # with sizes; the stalest first

    def answer(self, request: list[bytes]) -> list[bytes]:
        """The reply starts with ok, with error, or with unknown to ask for the model's bytes."""
        command, *parts = request
        try:
            if command == b"fit":
                return [b"ok", *self._fit(*parts)]
            if command == b"save":
                return [b"ok", self._save(*parts)]
            key, content, rows = parts
            if key not in self._models:
                if not content:
                    return [b"unknown"]
                self._remember(key, from_bytes(content), len(content))
            model, _ = self._models[key] = self._models.pop(key)
            return [b"ok", _predict(model, rows) if command == b"predict" else _describe(model)]
        except Exception as error:
            return [b"error", reason(error).encode(errors="replace")]

    def _fit(self, spec: bytes, header: bytes, rows: bytes) -> list[bytes]:
        """A new key, and the model's bytes unless the fit was quick."""
        key, began = os.urandom(16), time.perf_counter()
        model = _trained(spec, header, rows)
        is_quick = time.perf_counter() - began < QUICK_FIT_SECONDS
        content = b"" if is_quick else to_bytes(model, compress=False)
        self._remember(key, model, len(content) or QUICK_MODEL_BYTES)
        return [key, content]

    def _save(self, key: bytes, *training: bytes) -> bytes:
        """A quick fit's bytes. If it has been forgotten, the same rows give the same model."""
        model = self._models[key][0] if key in self._models else _trained(*training)
        content = to_bytes(model, compress=False)
        self._remember(key, model, len(content))
        return content

    def _remember(self, key: bytes, model: SavedModel, size: int) -> None:
        self._models.pop(key, None)
        total = size + sum(held for _, held in self._models.values())
        while self._models and (total > CACHED_BYTES or len(self._models) >= CACHED_MODELS):
            total -= self._models.pop(next(iter(self._models)))[1]
        self._models[key] = model, size


def _trained(spec: bytes, header: bytes, rows: bytes) -> SavedModel:
    classifier, empty = copy(_unfitted(spec)), _header(header)
    cells = _matrix(rows, len(empty.attributes))
    data = replace(empty, values=cells[:, :-1], weights=cells[:, -1].copy())
    # Weka's wrappers may leave a classifier no column at all, and expect the class shares.
    table, target = learnable(data) if data.features else (data.table(), data.target())
    return SavedModel(classifier.fit_table(table, target), empty)


def _predict(model: SavedModel, rows: bytes) -> bytes:
    assert model.header is not None
    values = _matrix(rows, len(model.header.attributes))[:, model.header.features]
    table = Table(model.estimator.columns_, values)
    if (table.nominal & ((values < 0) | (values >= table.levels))).any():
        raise Refusal(
            "The data has labels that the model's header lacks. Put the classifier inside "
            "weka.classifiers.misc.InputMappedClassifier."
        )
    return model.estimator.distribution(table).astype("<f8", copy=False).tobytes()


def _describe(model: SavedModel) -> bytes:
    assert model.header is not None
    text = model.estimator.describe().rstrip()
    notes = [*model.header.learning_notes(), *model.estimator.notes()]
    paragraphs = [text, *(note for note in notes if note not in text)]
    return printable("\n\n".join(paragraphs) + "\n").encode(errors="replace")


# The folds of a cross-validation share these two, and may take only a millisecond each.
@lru_cache(maxsize=16)
def _unfitted(spec: bytes) -> Any:
    classifier = make_learner(shlex.join(spec.decode().split("\n")))
    check_savable(classifier)
    return classifier


@lru_cache(maxsize=4)
def _header(text: bytes) -> Dataset:
    """From the form that Wire.java describes."""
    relation, class_index, *described = json.loads(text)
    attributes = tuple(
        Attribute(name, kind, tuple(labels), date_format or None, weight)
        for name, kind, labels, date_format, weight in described
    )
    no_rows = np.empty((0, len(attributes)))
    as_is = ReadOptions(as_is=True)  # beside Weka's learners, ours get the same values
    return Dataset(relation, relation, attributes, no_rows, np.empty(0), class_index, options=as_is)


def _matrix(rows: bytes, attributes: int) -> Floats:
    return np.frombuffer(rows, "<f8").reshape(-1, attributes + 1)
