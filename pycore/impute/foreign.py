"""Anybody's imputer as a treatment: labels go in, and the same labels come out."""

from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import get_tags

from pycore.errors import Refusal
from pycore.impute.base import MAX_LABELS, TableImputer, Treatment
from pycore.labels import by_frequency
from pycore.schema import Column, Floats, Ints, Table, Target
from pycore.validation import match_columns, to_frame, to_table

LABELS, ARRAY, NUMBERS = "a DataFrame", "an array of numbers", "a DataFrame of numbers"
TOLERANCE = 1e-5  # of a column's largest value: single precision is no change


def as_treatment(imputer: Any) -> Treatment:
    """An unfitted copy of a treatment, or of anything that has `fit` and `transform`."""
    if isinstance(imputer, Treatment):
        return clone(imputer)
    if isinstance(imputer, type):
        raise Refusal(f"Give an imputer, not its class: write {imputer.__name__}().")
    if not (hasattr(imputer, "fit") and hasattr(imputer, "transform")):
        raise Refusal(
            f"{imputer!r} is not a treatment. Use one such as MI() or KNNI(), or an imputer that "
            "has the methods fit and transform."
        )
    return ForeignImputer(clone(imputer, safe=False))


class WrongAnswer(Refusal):
    """The imputer read the table, so another form of it would only hide the fault."""


@dataclass(frozen=True, eq=False)
class Indicators:
    """Each label as a 0/1 column, but for the most common one, which is all zeros.

    With a column for that one too, a regression would learn each from its sisters alone, and
    they are always missing together.
    """

    labels: list[Ints | None]  # for each nominal column those that occur, the most common first

    @classmethod
    def fit(cls, table: Table) -> "Indicators":
        pairs = zip(table.values.T, table.nominal, strict=True)
        found = [by_frequency(cells) if nominal else None for cells, nominal in pairs]
        return cls([x if x is None or len(x) <= MAX_LABELS else x[:1] for x in found])

    def encode(self, table: Table) -> Table:
        columns, blocks = [], []
        for column, cells, labels in zip(table.columns, table.values.T, self.labels, strict=True):
            if column.labels is None or labels is None:
                columns.append(Column(column.name))
                blocks.append(cells[:, None])
            else:
                columns += [Column(f"{column.name}={column.labels[k]}") for k in labels[1:]]
                blocks.append(np.where(np.isnan(cells), np.nan, cells == labels[1:, None]).T)
        return Table(tuple(columns), np.hstack(blocks))

    def decode(self, numbers: Floats) -> Floats:
        """A nominal cell gets the label whose indicator is highest."""
        widths = [1 if labels is None else len(labels) - 1 for labels in self.labels]
        values = np.empty((len(numbers), len(widths)))
        for j, block in enumerate(np.hsplit(numbers, np.cumsum(widths)[:-1])):
            labels, total = self.labels[j], block.sum(axis=1)
            if labels is None:
                values[:, j] = total
            else:
                best = np.column_stack([1 - total, block]).argmax(axis=1)
                values[:, j] = np.where(np.isnan(total), np.nan, labels[best])
        return values


class ForeignImputer(TableImputer):
    """Runs an imputer that knows nothing of `Table`, such as scikit-learn's `KNNImputer`.

    It is offered a DataFrame with categoricals. If it cannot read labels, it gets them as
    `Indicators`, in an array or else in a DataFrame, and its fills are turned back into labels.
    Columns that it adds are handed on.

    Examples
    --------
    >>> from sklearn.impute import KNNImputer
    >>> X = [["u", 0], ["u", 1], ["v", 8], [None, 9]]
    >>> ForeignImputer(KNNImputer(n_neighbors=1)).fit_transform(X)[3, 0]
    'v'
    """

    def __init__(self, imputer: Any) -> None:
        self.imputer = imputer

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        has_own = type(self.imputer).__repr__ is not object.__repr__
        return repr(self.imputer) if has_own else f"{type(self.imputer).__name__}()"

    @property
    def uses_class(self) -> bool:  # type: ignore[override]
        has_tags = hasattr(self.imputer, "get_params") and hasattr(self.imputer, "__sklearn_tags__")
        return has_tags and get_tags(self.imputer).target_tags.required

    def notes(self) -> list[str]:
        left = "The imputer left gaps, which got their column's mean or most common label."
        return [left] if self.left_gaps_ else []

    def _fit(self, table: Table, target: Target) -> None:
        self._try_forms(table, target)

    def treat_training(self, table: Table, target: Target) -> tuple[Table, Target]:
        self._learn_typical(table, target)
        return self._try_forms(table, target), target

    def treat_new(self, table: Table) -> Table:
        table = self._hide_unseen(table)
        shown = self._shown(table)
        needless = not shown.values.size or not (self.added_ or np.isnan(table.values).any())
        answer = None if needless else self.imputer_.transform(self._in_form(shown))
        return self._merged(table, shown, answer)

    def _try_forms(self, table: Table, target: Target) -> Table:
        # Imputers tend to drop a column with nothing observed.
        self.used_ = np.flatnonzero(~np.isnan(table.values).all(axis=0))
        self.indicators_ = Indicators.fit(table.select(self.used_))
        self.left_gaps_ = False
        self.added_: tuple[Column, ...] = ()
        # scikit-learn's own would read the labels "1" and "2" as numbers.
        numbers_only = type(self.imputer).__module__.startswith("sklearn.impute")
        failures: list[tuple[str, Exception]] = []
        for self.form_ in (ARRAY,) if numbers_only else (LABELS, ARRAY, NUMBERS):
            try:
                return self._try_form(table, target)
            except (WrongAnswer, MemoryError):
                raise
            except Exception as error:  # their code may refuse a form in any way
                failures.append((self.form_, error))
        reasons = {f"{type(e).__name__}: {e}".splitlines()[0]: form for form, e in failures[::-1]}
        said = "; ".join(f"given {form}, {reason}" for reason, form in reversed(reasons.items()))
        raise Refusal(f"The imputer {self!r} failed: {said}") from failures[0][1]

    def _try_form(self, table: Table, target: Target) -> Table:
        shown = self._shown(table)
        if not shown.columns:
            return self._merged(table, shown, None)
        y = np.array([*target.labels, None], dtype=object)[target.codes] if target.labels else None
        self.imputer_ = clone(self.imputer, safe=False)
        arguments = [y] if len(signature(self.imputer_.fit).parameters) > 1 else []
        if hasattr(self.imputer_, "fit_transform"):
            answer = self.imputer_.fit_transform(self._in_form(shown), *arguments)
        else:
            self.imputer_.fit(self._in_form(shown), *arguments)
            answer = self.imputer_.transform(self._in_form(shown))
        return self._merged(table, shown, answer)

    def _shown(self, table: Table) -> Table:
        used = table.select(self.used_)
        return used if self.form_ == LABELS or not used.columns else self.indicators_.encode(used)

    def _in_form(self, shown: Table) -> Any:
        """A copy, since imputers may fill in place."""
        return shown.values.copy() if self.form_ == ARRAY else to_frame(shown).copy()

    def _merged(self, table: Table, shown: Table, answer: Any) -> Table:
        """The table with the answer's fills, and with any columns that the answer adds."""
        fills = np.full(table.values.shape, np.nan)
        added = np.zeros((len(table), len(self.added_)))
        if answer is not None:
            frame = _named(answer, shown, self.imputer_)
            filled = self._checked(frame.iloc[:, : len(shown.columns)], shown)
            fills[:, self.used_] = (
                filled if self.form_ == LABELS else self.indicators_.decode(filled)
            )
            self.left_gaps_ |= bool(np.isnan(filled).any())
            extra = to_table(frame.iloc[:, len(shown.columns) :].astype(float))
            self.added_, added = extra.columns, extra.values
        completed = self._completed(table, fills).values
        return Table((*table.columns, *self.added_), np.hstack([completed, added]))

    def _checked(self, frame: pd.DataFrame, shown: Table) -> Floats:
        """The answer's cells, if they are the same table with its gaps filled."""
        answer = to_table(frame)
        for given, wanted in zip(answer.columns, shown.columns, strict=True):
            if wanted.is_nominal and frame[given.name].dtype.kind == "f":
                raise Refusal(f"it read the labels of {wanted.name!r} as numbers.")
        values = match_columns(answer, shown.columns, by_name=False).values
        lost = np.isnan(values) & ~np.isnan(answer.values) & np.isnan(shown.values)
        if lost.any():
            row, j = np.argwhere(lost)[0]
            raise WrongAnswer(
                f"The imputer {self!r} filled {shown.columns[j].name!r} with "
                f"{frame.iat[row, j]!r}, which is not one of its labels. To let a learner see "
                "where the gaps were, use the treatment indicator."
            )
        slack = TOLERANCE * np.fmax.reduce(np.abs(shown.values)) * ~shown.nominal + 1e-9
        changed = ~(np.abs(values - shown.values) <= slack) & ~np.isnan(shown.values)
        if changed.any() or np.isinf(values).any():
            name = shown.columns[(changed | np.isinf(values)).any(axis=0).argmax()].name
            fault = "changed known cells of" if changed.any() else "put infinity in"
            raise WrongAnswer(
                f"The imputer {self!r} {fault} {name!r}. It must return the same rows and "
                "columns, in their own units, with only the gaps filled."
            )
        return values


def _named(answer: Any, shown: Table, imputer: Any) -> pd.DataFrame:
    """The answer with the shown columns first, in their order and units."""
    scalers = imputer[:-1] if len(getattr(imputer, "steps", ())) > 1 else None
    if np.shape(answer) == shown.values.shape and hasattr(scalers, "inverse_transform"):
        answer = scalers.inverse_transform(answer)  # type: ignore[union-attr]
    frame, names = pd.DataFrame(answer), [column.name for column in shown.columns]
    if len(frame) != len(shown) or frame.shape[1] < len(names):
        raise Refusal(f"it returned a table of shape {frame.shape} for {shown.values.shape}.")
    theirs = list(map(str, frame.columns))
    if hasattr(imputer, "transformers_"):  # a ColumnTransformer reorders and renames
        theirs = [name.split("__", 1)[-1] for name in imputer.get_feature_names_out()]
    if set(names) <= set(theirs):
        order = [*names, *(name for name in theirs if name not in set(names))]
        return frame.set_axis(theirs, axis=1)[order]
    added = [f"added_{k}" for k in range(1, frame.shape[1] - len(names) + 1)]
    return frame.set_axis([*names, *added], axis=1)
