"""A data file in memory, and the part of it that is learnt from."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from pycore.matching import parse_number
from pycore.schema import Bools, Column, FileLayout, Floats, Ints, Table, Target
from weka_bridge import gap_codes
from weka_bridge.errors import InputError, UsageError, suggestion
from weka_bridge.reading import ReadOptions
from weka_bridge.shown import Shown

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["numeric", "nominal", "string", "date"]
FindingKind = Literal["identifier", "class copy", "subject", "copies", "giveaway"]


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()  # declared labels, or a string column's distinct texts
    date_format: str | None = None  # a Java SimpleDateFormat pattern
    weight: float = 1.0


@dataclass(frozen=True)
class Finding:
    """Something in a data set that could flatter a learner. `text` says what was done about it."""

    kind: FindingKind
    column: str | None
    text: str
    acted: bool


@dataclass(frozen=True)
class Positive:
    """The class that matters, and the probability from which it is predicted, if one was set."""

    code: int  # its position among the labels
    threshold: float | None = None


@dataclass(frozen=True, eq=False)
class Dataset(Shown):
    """Cells are floats, as in Weka: a label's position, a number or epoch milliseconds.

    A gap is NaN. `name` is the file's own name and stands in tables; `relation` need not be
    unique. `notes` says what the reader had to decide, and `options` what it was told.
    `measures.guards.guarded` sets the last three fields.
    """

    name: str
    relation: str
    attributes: tuple[Attribute, ...]
    values: Floats  # (rows, attributes)
    weights: Floats  # (rows,)
    class_index: int | None = -1  # None without a class; a negative one is stored from the start
    ignored: tuple[int, ...] = ()
    path: Path | None = None
    notes: tuple[str, ...] = ()
    is_sparse: bool = False  # in its file; `values` is always dense
    options: ReadOptions = field(default_factory=ReadOptions)
    findings: tuple[Finding, ...] = ()
    groups: Ints | None = None  # rows with one number stay in one fold
    positive: Positive | None = None

    def __post_init__(self) -> None:
        if self.class_index is not None and self.class_index < 0:
            object.__setattr__(self, "class_index", len(self.attributes) + self.class_index)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def source(self) -> str:
        """What to call the data in an error."""
        return str(self.path or self.name)

    @property
    def has_class(self) -> bool:
        return self.class_index is not None

    @property
    def class_position(self) -> int:
        """`class_index`, for work that needs a class."""
        if self.class_index is None:
            raise UsageError(f"{self.source} has no class. Choose one with -c NAME.")
        return self.class_index

    @property
    def class_attribute(self) -> Attribute:
        return self.attributes[self.class_position]

    def position(self, column: str | int) -> int:
        """Find a column by name, by number counting from 1, or as 'first' or 'last'."""
        names = [attribute.name for attribute in self.attributes]
        if column in names:
            return names.index(str(column))
        number = {"first": "1", "last": str(len(names))}.get(str(column).lower(), str(column))
        if number.isdecimal() and 1 <= int(number) <= len(names):
            return int(number) - 1
        hint = f"It has {len(names)}." if number.isdecimal() else suggestion(number, names)
        raise UsageError(f"{self.source} has no column {column!r}. {hint}")

    def name_of(self, column: str | int) -> str:
        return self.attributes[self.position(column)].name

    def with_class(self, column: str | int) -> "Dataset":
        return replace(self, class_index=self.position(column))

    def without_class(self) -> "Dataset":
        """The same data, with the class a column like any other."""
        return replace(self, class_index=None)

    def ignoring(self, columns: Iterable[str | int]) -> "Dataset":
        """The same data, with these columns left out of learning."""
        return replace(self, ignored=tuple(sorted({*self.ignored, *map(self.position, columns)})))

    def take(self, rows: Ints | Bools) -> "Dataset":
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, values=self.values[rows], weights=self.weights[rows], groups=groups)

    @cached_property
    def features(self) -> list[int]:
        """Positions of the columns learnt from: not the class, ignored ones or strings."""
        left_out = {self.class_index, *self.ignored}
        return [
            j for j, a in enumerate(self.attributes) if j not in left_out and a.kind != "string"
        ]

    @cached_property
    def found_codes(self) -> dict[int, list[float]]:
        """The numbers that count as gaps, such as -999 or infinity, by feature."""
        if self.options.as_is:
            return {}
        found = {}
        for j in sorted({*gap_codes.may_hold_codes(self.values)}.intersection(self.features)):
            name, kind = self.attributes[j].name, self.attributes[j].kind
            real = [x for x in map(parse_number, self.options.not_gaps_in(name)) if x is not None]
            if kind == "numeric" and (codes := gap_codes.find_codes(self.values[:, j], real)):
                found[j] = codes
        return found

    def with_gaps(self) -> "Dataset":
        """The data as it is learnt from: with its `found_codes` as gaps, and a note on them."""
        if not self.found_codes:
            return self
        values, listed = self.values.copy(order="K"), []
        for j, codes in self.found_codes.items():
            is_code = np.isin(values[:, j], codes)
            values[is_code, j] = np.nan
            written = " and ".join(f"{code:.15g}" for code in codes)
            listed.append(
                f"{written} in {self.attributes[j].name!r} ({is_code.sum():,} of {len(self):,})"
            )
        note = (
            f"Taken as gaps: {'; '.join(listed[:8])}{'; and more' * (len(listed) > 8)}. "
            "To keep a value, add --not-gap COLUMN=VALUE; to keep all, --as-is."
        )
        return replace(self, values=values, notes=(*self.notes, note))

    def options_for_new_rows(self) -> ReadOptions:
        """How to read test rows or next month's file, so that its cells mean what these do.

        Its `ignore` names the features that are empty here, of which nothing was learnt.
        """
        options = self.options.without_roles()
        if not len(self):  # a saved model's header, which brings all this along
            return replace(options, ignore=self.options.ignore)
        numeric = [j for j in self.features if self.attributes[j].kind == "numeric"]
        numeric = [] if options.as_is else numeric
        cells, names = (
            self.with_gaps().values[:, numeric],
            [self.attributes[j].name for j in numeric],
        )
        rows, columns = np.nonzero(np.isin(cells, gap_codes.NINES))
        real = sorted(set(zip(columns.tolist(), cells[rows, columns].tolist(), strict=True)))
        found = ReadOptions(
            ignore=tuple(names[k] for k in np.flatnonzero(np.isnan(cells).all(axis=0))),
            gap=tuple(
                (self.attributes[j].name, f"{code:.15g}")
                for j, codes in self.found_codes.items()
                for code in codes
            ),
            not_gap=tuple((names[k], f"{value:.15g}") for k, value in real),
        )
        return found.after(options)

    def learning_notes(self) -> list[str]:
        """The reader's notes, the codes that count as gaps, and the columns left out unasked."""
        strings = [
            repr(attribute.name)
            for j, attribute in enumerate(self.attributes)
            if attribute.kind == "string" and j not in self.ignored
        ]
        left_out = f"String columns are left out of learning: {', '.join(strings)}."
        return [*self.with_gaps().notes, *[left_out] * bool(strings)]

    def table(self) -> Table:
        """The features, as the learners take them."""
        columns = tuple(
            Column(a.name, a.labels if a.kind == "nominal" else None, a.kind == "date", a.weight)
            for a in (self.attributes[j] for j in self.features)
        )
        return Table(columns, self.with_gaps().values[:, self.features])

    def target(self) -> Target:
        """The classes and weights, as the learners take them."""
        attribute = self.class_attribute
        if attribute.kind != "nominal":
            nominal = [repr(a.name) for a in self.attributes if a.kind == "nominal"][:8]
            others = f"nominal here: {', '.join(nominal)}" if nominal else "this file has none"
            raise InputError(
                self.source,
                f"the class {attribute.name!r} is {attribute.kind}, but classification needs a "
                f"nominal one. Choose another with -c NAME or -c NUMBER ({others}), or if "
                "its values are labels, name it with --nominal.",
            )
        if self.class_index in self.ignored:
            raise UsageError(
                f"{attribute.name!r} is both the class of {self.source} and ignored. "
                "Choose another class with -c NAME."
            )
        codes = np.nan_to_num(self.values[:, self.class_position], nan=-1).astype(np.intp)
        layout = self._layout()
        return Target(attribute.name, attribute.labels, codes, self.weights, layout, self.groups)

    def _layout(self) -> FileLayout:
        after = sum(j > self.class_position for j in self.features)
        dates = (a for a in self.attributes if a.kind == "date")
        formats = tuple((a.name, a.date_format or "") for a in dates)
        return FileLayout(after, formats, self.is_sparse)

    def to_frame(self) -> "pd.DataFrame":
        """Every column, as categoricals, floats, strings and datetimes."""
        return self._frame(range(len(self.attributes)), dates_as_numbers=False)

    def xy(self) -> tuple["pd.DataFrame", "pd.Series"]:
        """Exactly what the commands learn from: dates as numbers, no string columns."""
        name = self.target().name
        classes = self._frame([self.class_position], dates_as_numbers=True)[name]
        return self.with_gaps()._frame(self.features, dates_as_numbers=True), classes

    def _frame(self, positions: Iterable[int], *, dates_as_numbers: bool) -> "pd.DataFrame":
        import pandas as pd

        def cells(attribute: Attribute, values: Floats) -> Any:
            if attribute.kind in ("nominal", "string"):
                codes = np.nan_to_num(values, nan=-1).astype(np.intp)
                labelled = pd.Categorical.from_codes(codes, categories=list(attribute.labels))
                return labelled if attribute.kind == "nominal" else labelled.astype("string")
            is_date = attribute.kind == "date" and not dates_as_numbers
            return values.astype("datetime64[ms]") if is_date else values

        columns = {
            self.attributes[j].name: cells(self.attributes[j], self.values[:, j]) for j in positions
        }
        return pd.DataFrame(columns, index=range(len(self)))
