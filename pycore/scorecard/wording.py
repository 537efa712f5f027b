"""A card in words. Every form of it, from plain text to the page, says what is said here."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from textwrap import fill
from typing import Any

import numpy as np

from pycore.schema import Column, Floats
from pycore.scorecard.card import COMPARISONS, Card, Line, Question
from pycore.scorecard.rounding import DAY, exact

WIDTH = 79
THRESHOLDS = {">=": "at least {}", "<=": "at most {}", "<": "under {}"}
DATE_THRESHOLDS = {">=": "on or after {}", "<=": "on or before {}", "<": "before {}"}


@dataclass(frozen=True)
class Wording:
    card: Card
    columns: tuple[Column, ...]
    class_name: str
    class_labels: tuple[Any, ...]
    seen: dict[int, list[int]]  # for each nominal column, the labels that training rows had
    threshold: tuple[int, float] | None  # a class, and the chance from which it is predicted

    @property
    def scored(self) -> list[str]:
        """The classes that get points."""
        return [_quoted(self.class_labels[k]) for k in self.card.scored]

    @property
    def title(self) -> str:
        if self.card.is_binary:
            return f"Scorecard: the chance that {_visible(self.class_name)} is {self.scored[0]}"
        return f"Scorecard: the chances of each {_visible(self.class_name)}"

    def labels(self, column: int, positions: Iterable[float]) -> list[str]:
        return [str((self.columns[column].labels or ())[int(k)]) for k in positions]

    def condition(self, line: Line) -> str:
        if not line.given:
            return self._test(line)
        asked = self._test(line.given).removeprefix("is ")
        return f"{self._test(line)}; only if {self._name(line.given)} is {asked}"

    def gap_conditions(self) -> list[str]:
        """With several classes, the row that follows each line to score its gaps; or nothing."""
        lines, rows = self.card.lines, []
        for line, after in zip_longest(lines, lines[1:]):
            is_last = not after or (after.column, after.given) != (line.column, line.given)
            is_needed = (is_last or any(line.if_missing)) and line.test != "missing"
            other = f", or {self._name(line.given)} is" if line.given else ""
            rows.append(f"is missing{other}" if is_needed and not self.card.is_binary else "")
        return rows

    def _name(self, question: Question) -> str:
        return _visible(self.columns[question.column].name)

    def _test(self, line: Question) -> str:
        column = self.columns[line.column]
        if line.is_slope:
            origin, step = _origin_and_step(line)
            begin, end = (value_text(x, column) for x in (origin, line.marks[-1]))
            if column.is_date:
                way = "after" if line.test == ">=" else "before"
                return f"for each full {_number(step / DAY)} days {way} {begin}, as far as {end}"
            way = f"above {begin}, up" if line.test == ">=" else f"below {begin}, down"
            return f"for each full {_number(step)} {way} to {end}"
        marks = [value_text(mark, column) for mark in line.marks]
        if line.test in COMPARISONS:
            return (DATE_THRESHOLDS if column.is_date else THRESHOLDS)[line.test].format(*marks)
        if not marks:
            return f"is {line.test}"
        listed = " or ".join(filter(None, [", ".join(marks[:-1]), marks[-1]]))
        return f"is {'not ' * (line.test == 'not in')}{listed}"

    def point_rows(self) -> list[list[str]]:
        """The table of points, its header first. With several classes, a gap has its own row."""
        binary = self.card.is_binary
        rows = [["Column", "When", *(["Points", "If missing"] if binary else self.scored)]]
        if not binary:
            rows.append(["", "to start with", *map(str, self.card.start)])
        for line, gap in zip(self.card.lines, self.gap_conditions(), strict=True):
            points = line.points + line.if_missing * binary
            rows.append([self._name(line), self.condition(line), *map(str, points)])
            if gap:
                rows.append([self._name(line), gap, *map(str, line.if_missing)])
        return rows

    def lookup_rows(self) -> list[list[str]]:
        """Chances by total, or weights by points behind the leader; tens down and units across."""
        card = self.card
        least, most = self._reach() if card.is_binary else (0, 8 * card.doubling)
        totals = np.arange(least // 10 * 10, most // 10 * 10 + 10)
        if card.is_binary:
            chances = zip(totals, card.chances(totals[:, None])[:, 1], strict=True)
            texts = [_percent(p) if least <= total <= most else "" for total, p in chances]
        else:
            texts = [f"{weight:.0f}" for weight in 100 / 2 ** (totals / card.doubling)]
        rows = [[str(totals[k]), *texts[k : k + 10]] for k in range(0, len(totals), 10)]
        while len(rows) > 1 and rows[1][1] == "<1%":
            del rows[0]
        while len(rows) > 1 and rows[-2][-1] in (">99%", "0"):
            del rows[-1]
        return [["Total" if card.is_binary else "Behind", *(f"+{k}" for k in range(10))], *rows]

    def _reach(self) -> tuple[int, int]:
        """Bounds on the total, for two classes."""
        ends = [
            (0, line.if_missing[0], line.points[0] * (len(line.marks) if line.is_slope else 1))
            for line in self.card.lines
        ]
        return sum(map(min, ends)), sum(map(max, ends))

    @property
    def instructions(self) -> str:
        if self.card.is_binary:
            return "Add up the points. Find the total's tens on the left, and its units on top."
        return (
            "Add up each class's points: the highest total wins. For the chances, look up the "
            "weight for how far each class is behind it, and divide by the sum of the weights."
        )

    @property
    def footnotes(self) -> list[str]:
        card = self.card
        if card.is_binary:
            exactly = f"chance = 1 / (1 + 2^(({-card.start[0]} - total) / {card.doubling}))"
        else:
            exactly = f"weight = 100 / 2^(behind / {card.doubling})"
        notes = [f"Exactly, and beyond the table: {exactly}."]
        if not card.lines:
            notes.insert(0, "No column says enough to earn a line, so all rows score the same.")
        if self.threshold:
            notes.insert(0, self._decision(*self.threshold))
        if card.is_binary and any(line.given for line in card.lines):
            notes.append("A line on two columns counts as missing if either value is.")
        if any(self.columns[j].is_nominal for j in card.columns):
            notes.append("A label that no training row had counts as missing.")
        return notes

    def _decision(self, code: int, chance: float) -> str:
        said = f"Predict {_quoted(self.class_labels[code])} from a chance of {100 * chance:g}%"
        if self.card.scored != (code,):
            return f"{said}."
        least, most = self._reach()
        totals = np.arange(least, most + 1)
        n_below = np.count_nonzero(self.card.chances(totals[:, None])[:, 1] < chance)
        return f"{said}: a total of {least + n_below} or more."

    def text(self) -> str:
        blocks = [
            [self.title],
            _aligned(self.point_rows(), text_columns=2),
            [fill(self.instructions, WIDTH)],
            _aligned(self.lookup_rows(), text_columns=0),
            self.footnotes,
        ]
        return "\n\n".join("\n".join(block) for block in blocks) + "\n"

    def explanations(self, values: Floats) -> list[str]:
        """For each row, its totals and chances, and then each line's points."""
        card, totals = self.card, self.card.totals(values)
        parts = [[self._verdict(*x) for x in zip(totals, card.chances(totals), strict=True)]]
        if not card.is_binary:
            parts.append([f"  {_signed(card.start)} to start with"] * len(values))
        cells = {j: self._cells(values, j) for j in card.columns}
        for line in card.lines:
            asked = [cells[x.column] for x in (line, line.given) if x]
            rows, condition = (
                zip(line.score(values).tolist(), *asked, strict=True),
                self.condition(line),
            )
            parts.append([f"  {_signed(p)} {', '.join(said)} ({condition})" for p, *said in rows])
        return ["\n".join(texts) for texts in zip(*parts, strict=True)]

    def _cells(self, values: Floats, j: int) -> list[str]:
        column, (distinct, places) = self.columns[j], np.unique(values[:, j], return_inverse=True)
        texts = [
            f"{_visible(column.name)} "
            + ("is missing" if np.isnan(x) else f"= {value_text(x, column)}")
            for x in distinct.tolist()
        ]
        return [texts[place] for place in places]

    def _verdict(self, totals: Any, chances: Floats) -> str:
        if self.card.is_binary:
            return f"total {totals[0]}: {chances[1]:.1%} chance of {self.scored[0]}"
        classes = zip(self.scored, totals + self.card.start, chances, strict=True)
        return "totals: " + ", ".join(f"{c} {total} ({p:.1%})" for c, total, p in classes)


def _origin_and_step(line: Question) -> tuple[float, Decimal]:
    """Where a slope is counted from, and the size of its steps."""
    first, second = map(exact, line.marks[:2])
    return float(2 * first - second), abs(second - first)


def value_text(value: float, column: Column) -> str:
    if column.labels is not None:
        return _quoted(column.labels[int(value)])
    if column.is_date:
        return str(np.datetime_as_string(np.datetime64(round(value), "ms"), "auto"))
    return _number(exact(value))


def _percent(chance: float) -> str:
    text = f"{chance:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text)


def _number(number: Decimal) -> str:
    return format((number + 0).normalize(), "f" if -7 < number.adjusted() < 16 else "g")


def _signed(points: Any) -> str:
    return "/".join(f"{x:+d}" for x in points)


def _visible(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _quoted(label: Any) -> str:
    """A label, in quotes if it could be taken for the card's own words."""
    text = str(label)
    is_unclear = re.search(r"^$|^\s|\s$|\s\s|[,;]|^['\"]| or |^not |^(missing|known)$", text)
    return repr(text) if is_unclear else _visible(text)


def _aligned(rows: list[list[str]], text_columns: int) -> list[str]:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    pads = [str.ljust] * text_columns + [str.rjust] * (len(widths) - text_columns)
    return [
        "  ".join(pad(cell, n) for pad, cell, n in zip(pads, row, widths, strict=True)).rstrip()
        for row in (rows[0], ["-" * n for n in widths], *rows[1:])
    ]
