"""Apply a saved model to new rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pycore.base import TableClassifier
from pycore.errors import Refusal
from pycore.schema import Column, Floats, Table
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.errors import InputError, UsageError
from weka_bridge.files import read_like
from weka_bridge.files.output import PathLike
from weka_bridge.models import inconsistent, read_model
from weka_bridge.progress import note
from weka_bridge.reading import ReadOptions
from weka_bridge.render.comparison import positive_text
from weka_bridge.run.threads import one_thread

_Output = tuple[Attribute, Floats]  # a column of the result


def predict(
    model: PathLike, data: Any, *, explain: bool = False, keep: Sequence[str] = (), **reading: Any
) -> pd.DataFrame:
    """A saved model's class and probabilities for each row, matched by name and label.

    The columns are `row` (from 1), those of the data named in `keep`, `actual` if the data has
    classes, `predicted`, `probability_LABEL` for each class, and `explanation` if asked for.
    The data is read as the training file was, unless `reading` has other options of `read`.

    >>> import weka_bridge
    >>> _ = weka_bridge.train("ila4", "vote", "vote.wbm")
    >>> list(predict("vote.wbm", "vote"))
    ['row', 'actual', 'predicted', 'probability_democrat', 'probability_republican']
    """
    results = predictions(model, data, explain=explain, keep=keep, **reading)
    return results.to_frame().astype({"row": int})


def predictions(
    model: PathLike, data: Any, *, explain: bool, keep: Sequence[str], **reading: Any
) -> Dataset:
    """`predict`, as a data set."""
    saved = read_model(model)
    classifier = saved.estimator
    _check_use(classifier, model, explain)
    try:
        header = _header_of(classifier) if saved.header is None else saved.header
    except (AttributeError, TypeError, ValueError) as error:
        raise inconsistent(model, error) from None
    header = _with_columns(header, keep)
    rows = given = read_like(data, header, **reading)
    if matched := [x for x in keep if _is_nominal_feature(rows, x)]:  # these lost their new labels
        same_rows = reading | {"skip_rows": rows.options.skip_rows or 0}
        given = read_like(data, header.ignoring(matched), **same_rows)
    note(*rows.notes)
    try:
        with one_thread():  # so that the last bits do not depend on the number of cores
            table = rows.table()
            results = _results(classifier, table, explain)
            note(*_gap_notes(classifier, table))
    except (Refusal, MemoryError) as error:
        raise InputError(model, f"it cannot predict {rows.source}. {error}") from None
    except Exception as error:
        raise inconsistent(model, error) from None

    if hasattr(classifier, "threshold_"):
        code, threshold = classifier.threshold_
        note(positive_text(str(classifier.class_labels_[code]), threshold))
    columns = [(Attribute("row"), np.arange(1.0, len(rows) + 1)), *(_kept(given, x) for x in keep)]
    classes = rows.values[:, rows.class_position]
    if not np.isnan(classes).all():
        columns.append((replace(rows.class_attribute, name="actual"), classes))
    attributes, cells = zip(*columns, *results, strict=True)
    if len({attribute.name for attribute in attributes}) < len(attributes):
        raise UsageError("A kept column has the name of another in the result. Keep fewer.")
    predicted = len(columns)
    return Dataset(
        rows.name, rows.relation, attributes, np.column_stack(cells), rows.weights, predicted
    )


def _check_use(estimator: Any, model: PathLike, explain: bool) -> None:
    name = type(estimator).__name__
    if not isinstance(estimator, TableClassifier):
        raise InputError(
            model, f"it holds {name}, not a classifier. Use it in Python, by weka_bridge.load."
        )
    if explain and not hasattr(estimator, "explain"):
        raise UsageError(
            f"The learner in {model} cannot explain its predictions. Leave out --explain, or "
            "train one that can, such as ila4 or vdt."
        )


def _results(classifier: Any, table: Table, explain: bool) -> list[_Output]:
    labels = tuple(map(str, classifier.class_labels_))
    chances = classifier.predict_proba(table)[:, np.argsort(classifier.class_order_)]
    if chances.shape != (len(table), len(labels)) or not np.isfinite(chances).all():
        raise Refusal("It gives no probability for some rows. Train it again.")
    decided = classifier.decide(chances)
    results = [(Attribute("predicted", "nominal", labels), decided)]
    results += [(Attribute(f"probability_{x}"), chances[:, k]) for k, x in enumerate(labels)]
    if explain:
        reasons = np.array(classifier.explain(table), dtype=object)
        for i in np.flatnonzero(decided != chances.argmax(axis=1)):  # they tell of the likeliest
            reasons[i] = f"{labels[decided[i]]}, by the threshold. The model says: {reasons[i]}"
        codes, texts = pd.factorize(reasons)
        results.append((Attribute("explanation", "string", tuple(texts)), codes))
    return results


def _gap_notes(classifier: TableClassifier, table: Table) -> list[str]:
    """Whether some columns' shares of gaps differ from training's, by far more than chance."""
    if not len(table) or not hasattr(classifier, "gap_shares_"):  # release 0.1.0 kept none
        return []
    before, names = classifier.gap_shares_, [column.name for column in classifier.columns_]
    now = dict(zip((x.name for x in table.columns), np.isnan(table.values).mean(0), strict=True))
    changes = abs(np.array([now[name] for name in names]) - before)
    is_shifted = changes > 0.15 + 1.5 / len(table) ** 0.5
    shifted = np.argsort(-changes, kind="stable")[: is_shifted.sum()]
    shown = [f"{names[j]!r} {now[names[j]]:.0%} against {before[j]:.0%}" for j in shifted[:5]]
    more = f", and {len(shifted) - 5} more" if len(shifted) > 5 else ""
    text = (
        f"The share of missing values differs from training's: {', '.join(shown)}{more}. "
        "The model may be less accurate on these rows than it was when evaluated."
    )
    return [text] if shown else []


def _header_of(classifier: TableClassifier) -> Dataset:
    """For a model that was fitted in Python, and so never saw a file."""

    def attribute(column: Column) -> Attribute:
        if column.labels is None:
            return Attribute(str(column.name), "date" if column.is_date else "numeric")
        return Attribute(str(column.name), "nominal", tuple(map(str, column.labels)))

    class_name = classifier.class_name_
    while any(column.name == class_name for column in classifier.columns_):
        class_name += "_"
    columns = (*classifier.columns_, Column(class_name, classifier.class_labels_))
    attributes = tuple(map(attribute, columns))
    no_rows, as_is = np.empty((0, len(columns))), ReadOptions(as_is=True)
    return Dataset("model", "model", attributes, no_rows, np.empty(0), options=as_is)


def _with_columns(header: Dataset, names: Sequence[str]) -> Dataset:
    """A header with room for these columns; as strings, they are not learnt from."""
    known = {attribute.name for attribute in header.attributes}
    added = [Attribute(name, "string") for name in dict.fromkeys(names) if name not in known]
    attributes = (*header.attributes, *added)
    return replace(header, attributes=attributes, values=np.empty((0, len(attributes))))


def _is_nominal_feature(rows: Dataset, name: str) -> bool:
    j = rows.position(name)
    return j in rows.features and rows.attributes[j].kind == "nominal"


def _kept(rows: Dataset, name: str) -> _Output:
    j = rows.position(name)
    if len(rows) and np.isnan(rows.values[:, j]).all():
        raise UsageError(f"{rows.source} has no values in a column named {name!r} to keep.")
    return rows.attributes[j], rows.values[:, j]
