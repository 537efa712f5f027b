"""The guards: finding what would flatter a learner, and keeping it out of an evaluation.

docs/trust.md gives the rules. They look at the whole table, but only to decide which columns are
learnt from and which rows stay together.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pycore.schema import Ints
from weka_bridge.dataset import Dataset, Finding, FindingKind
from weka_bridge.errors import InputError, UsageError
from weka_bridge.measures.guards.column import Cells
from weka_bridge.measures.guards.copies import find_repeats
from weka_bridge.measures.guards.identifiers import (
    class_copy,
    counts_afresh,
    gives_class_away,
    is_identifier,
    is_in_order,
    is_nearly_distinct,
    may_be_entry_order,
    runs_by_class,
    sorts_by_class,
)
from weka_bridge.measures.guards.names import suggests_identifier
from weka_bridge.measures.guards.subjects import Lineup, subject_numbers
from weka_bridge.measures.positive import choose_positive

_REMEDY = "leave it out with --ignore."


def guarded(data: Dataset, measure: str | None = None, doubts: bool = False) -> Dataset:
    """The data less the columns that leak, with its findings, groups and positive class.

    `data.options` may overrule them. With `doubts`, the findings include the doubtful ones.
    """
    positive = choose_positive(data, measure)
    check = _Check(data, data.target().codes)
    if data.options.group is not None:
        check.keep_together(data.position(data.options.group))
    if not data.options.as_is and (check.classes >= 0).any():
        check.leave_out_identifiers()
        check.leave_out_class_copies()
        check.keep_copies_together()
        check.keep_subjects_together()
        check.leave_out_identifiers(counts_afresh)
        check.tell_of_entry_order()
        if doubts:
            check.doubt_columns()
    findings = list(check.findings)
    if doubts:
        settled = {finding.column for finding in findings}
        findings += [doubt for doubt in check.doubts if doubt.column not in settled - {None}]
    ignored = tuple(sorted({*data.ignored, *check.left_out}))
    return replace(
        data, ignored=ignored, findings=tuple(findings), groups=check.groups, positive=positive
    )


def identifiers(data: Dataset) -> list[int]:
    """The features that no gap should be filled from, since they only number the rows.

    An unnamed counter may be a year, and so stays unless it would carry the class into the fills.
    """
    if data.options.as_is:
        return []
    check = _Check(data, _classes(data))
    check.leave_out_identifiers()
    return [
        j
        for j, x in check.columns.items()
        if j in check.left_out
        and (x.is_text or suggests_identifier(x.name) or sorts_by_class(x, check.classes))
    ]


def subject_column(data: Dataset) -> str | None:
    """The column that says whose row it is, if a subject has several. It needs no class."""
    if data.options.as_is:
        return None
    check = _Check(data, _classes(data))
    check.leave_out_identifiers()
    check.keep_subjects_together()
    return next((x.column for x in check.findings if x.kind == "subject"), None)


def _classes(data: Dataset) -> Ints:
    if data.has_class and data.class_attribute.kind == "nominal":
        return replace(data, ignored=()).target().codes
    return np.full(len(data), -1)


class _Check:
    """The steps, and what they have found so far."""

    def __init__(self, data: Dataset, classes: Ints) -> None:
        self.data, self.classes = data, classes
        self.used = {data.position(column) for column in data.options.use}
        for j in self.used - {*data.features}:
            role = "the class" if j == data.class_index else "ignored"
            if data.attributes[j].kind == "string" and j not in data.ignored:
                role = "free text unless --nominal names it"
            raise UsageError(f"{data.attributes[j].name!r} is {role}, so --use cannot name it.")
        by_column = np.asfortranarray(data.with_gaps().values).T
        self.columns = {
            j: Cells(attribute, by_column[j])
            for j, attribute in enumerate(data.attributes)
            if j != data.class_index
        }
        self.plain = {j: self.columns[j] for j in data.features}  # no finding concerns these
        self.rows = np.arange(len(data))  # those that `columns` hold: one of each set of copies
        self.findings: list[Finding] = []
        self.doubts: list[Finding] = []
        self.left_out: set[int] = set()
        self.groups: Ints | None = None
        self.subjects: Ints | None = None

    def leave_out_identifiers(self, test: Callable[[Cells, Ints], bool] = is_identifier) -> None:
        for j, cells in list(self.plain.items()):
            if test(cells, self.classes[self.rows]):
                self._leave_out(j, "identifier", "is an identifier")

    def leave_out_class_copies(self) -> None:
        for j, cells in list(self.plain.items()):
            if not (copy := class_copy(cells, self.classes, len(self.data.features))):
                continue
            what = "is the class in other words"
            if copy.slips:
                what += f" but for {copy.slips:,} of {copy.rows:,} rows"
            if len(self.data.features) == 1:
                text = f"{cells.name!r} {what}. It stays, as the only column."
                self.findings.append(Finding("class copy", cells.name, text, False))
            elif copy.is_sure:
                self._leave_out(j, "class copy", what)
            elif j not in self.used:
                text = f"{cells.name!r} {what}. If it is known only later, {_REMEDY}"
                self.findings.append(Finding("giveaway", cells.name, text, False))

    def tell_of_entry_order(self) -> None:
        for j, cells in self.plain.items():
            if j not in self.used and may_be_entry_order(cells, self.classes[self.rows]):
                text = (
                    f"{cells.name!r} sorts the rows by class. If it only says when they were "
                    f"entered, {_REMEDY}"
                )
                self.findings.append(Finding("giveaway", cells.name, text, False))

    def keep_copies_together(self) -> None:
        repeats = find_repeats(list(self.plain.values()), self.classes)
        if repeats is None:
            return
        share = f"{repeats.rows:,} of {len(self.data):,} rows"
        if repeats.original is None:
            text = f"{share} equal another, but their cells are too coarse to call them copies."
            self.doubts.append(Finding("copies", None, text, False))
            return
        text = f"{share} have a copy: a row and its copies stay in one fold."
        self.findings.append(Finding("copies", None, text, True))
        self.groups = _joined(self.groups, repeats.original)
        # Among copies any column repeats like a subject's, and no identifier is distinct.
        self.rows = np.unique(repeats.original)
        self.columns = {j: cells.take(self.rows) for j, cells in self.columns.items()}
        self.plain = {j: self.columns[j] for j in self.plain}
        self.leave_out_identifiers()

    def keep_subjects_together(self) -> None:
        lineup = Lineup(list(self.plain.values()), self.classes[self.rows])
        suspects = [(j, x) for j, cells in self.columns.items() if (x := lineup.suspect(cells))]
        for j, suspect in sorted(suspects, key=lambda pair: pair[1].rank, reverse=True):
            name = suspect.cells.name
            if any(x.column == name and x.kind == "subject" for x in self.findings):
                continue
            if suspect.is_subject and j in self.used:
                self._leave_out(j, "subject", "identifies a subject")
                return  # or a column that goes with it would take its place
            if suspect.is_subject and self.subjects is None:
                # It may be a measure of the subject, such as pay, and then is fair to learn from.
                by_value = self.classes[self.rows][np.argsort(suspect.cells.values)]
                self.keep_together(j, is_code=suspect.is_code or runs_by_class(by_value))
            elif suspect.is_subject and self._lies_within_subjects(j):
                if suspect.is_code and j in self.plain:
                    self._leave_out(j, "identifier", "also identifies the subjects or their parts")
            elif suspect.is_subject and suspect.is_code and self.data.options.group is not None:
                text = f"{name!r} seems to identify a subject too, but --group splits its rows."
                self.findings.append(Finding("subject", name, text, False))
            elif suspect.is_doubtful or (suspect.is_subject and suspect.is_code):
                text = (
                    f"{name!r} may identify a subject or a site: it has "
                    f"{len(suspect.cells.distinct):,} values that repeat. If new rows will have "
                    "new values, name it with --group."
                )
                self.doubts.append(Finding("subject", name, text, False))

    def keep_together(self, j: int, is_code: bool = True) -> None:
        attribute = self.data.attributes[j]
        if j == self.data.class_index:
            raise UsageError(f"{attribute.name!r} is the class, so --group cannot name it.")
        cells = Cells(attribute, self.data.values[:, j])
        if len(cells.distinct) < 2:
            cause = f"{attribute.name!r} has fewer than two values, so it makes no groups."
            raise InputError(self.data.source, f"{cause} Name another column with --group.")
        self.subjects = subject_numbers(cells)
        self.groups = _joined(self.groups, self.subjects)
        text = (
            f"{attribute.name!r} identifies {len(cells.distinct):,} subjects: "
            "each one's rows stay in one fold"
        )
        if self.plain.pop(j, None) and is_code and j not in self.used:
            self.left_out.add(j)
            text += ", and it is left out"
        if alone := int(self.subjects.max()) + 1 - len(cells.distinct):
            text += f". Rows with a gap there ({alone:,}) each stand alone"
        self.findings.append(Finding("subject", attribute.name, f"{text}.", True))

    def doubt_columns(self) -> None:
        for cells in self.plain.values():
            name = cells.name
            if gives_class_away(cells, self.classes[self.rows]):
                text = f"{name!r} almost gives away the class. If it is known only later, {_REMEDY}"
                self.doubts.append(Finding("giveaway", name, text, False))
            elif is_nearly_distinct(cells) and is_in_order(cells.values[cells.known]):
                text = f"{name!r} follows the order of the rows. If it only numbers them, {_REMEDY}"
                self.doubts.append(Finding("identifier", name, text, False))

    def _leave_out(self, j: int, kind: FindingKind, what: str) -> None:
        name, acted = self.data.attributes[j].name, j not in self.used
        outcome = "it is left out" if acted else "--use keeps it as an ordinary column"
        self.findings.append(Finding(kind, name, f"{name!r} {what}: {outcome}.", acted))
        self.plain.pop(j, None)
        if acted:
            self.left_out.add(j)

    def _lies_within_subjects(self, j: int) -> bool:
        assert self.subjects is not None
        cells = self.columns[j]
        codes, subjects = cells.codes[cells.known], self.subjects[self.rows][cells.known]
        owner = np.zeros(len(cells.distinct), int)
        owner[codes] = subjects
        return bool((owner[codes] == subjects).mean() >= 0.95)


def _joined(groups: Ints | None, more: Ints) -> Ints:
    """Groups numbered from 0, in which rows are together if either grouping has them together."""
    if groups is not None:
        from scipy.sparse import coo_array, csgraph

        n = len(groups)
        links = coo_array((np.ones(n), (groups, n + more)), shape=(2 * n, 2 * n))
        more = csgraph.connected_components(links, directed=False)[1][groups]
    return np.unique(more, return_inverse=True)[1]
