"""A table of texts in each output format. Users' text stays text in all of them."""

import csv
import io
import json
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rich.cells import cell_len

LATEX_ROWS = 38  # with its head, a page of the article class
HEAD_WIDTH = 16  # a longer head takes several lines

Record = dict[str, Any]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # after \\ it would open an optional argument
        "]": "{]}",
        "*": "{*}",
    }
)


@dataclass(frozen=True)
class Grid:
    """A table ready to print. Its first `text_columns` are set left, the rest right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    title: str = ""
    notes: Sequence[str] = ()
    preface: Sequence[str] = ()  # lines under the title

    def render(self, format: str) -> str:
        if format == "csv":
            return to_csv([self.header, *self.rows])
        return {"markdown": to_markdown, "latex": to_latex}.get(format, to_text)(self)

    def head(self, n_rows: int) -> "Grid":
        more = len(self.rows) - n_rows
        notes = [f"{more:,} more rows are not shown."] if more > 0 else []
        return replace(self, rows=self.rows[:n_rows], notes=[*notes, *self.notes])

    def pieces(self, width: int, repeated: int) -> list["Grid"]:
        """Cut to about `width` characters across. Each piece has the first `repeated` columns."""
        heads = [max(map(cell_len, _head_lines(name)), default=0) for name in self.header]
        sizes = [
            max([head, *(cell_len(row[j]) for row in self.rows)]) + 2
            for j, head in enumerate(heads)
        ]
        rest = range(repeated, len(sizes))
        for count in range(1, max(len(rest), 1) + 1):
            parts = [
                rest[k * len(rest) // count : (k + 1) * len(rest) // count] for k in range(count)
            ]
            widest = sum(sizes[:repeated]) + max(sum(sizes[j] for j in part) for part in parts)
            if widest <= width or len(parts[-1]) <= 2:
                break
        if count == 1:
            return [self]
        pieces = []
        for k, part in enumerate(parts):
            kept = [*range(repeated), *part]
            header, *rows = ([row[j] for j in kept] for row in (self.header, *self.rows))
            title = f"{self.title} (part {k + 1} of {count})"
            notes, preface = self.notes if k == count - 1 else (), () if k else self.preface
            pieces.append(Grid(header, rows, self.text_columns, title, notes, preface))
        return pieces

    def flat(self) -> "Grid":
        """For a spreadsheet: each column of intervals, "1 to 2", as two columns of numbers."""
        spans = [name.endswith("% interval") for name in self.header]

        def cut(row: Sequence[str], ends: Callable[[str], Sequence[str]]) -> list[str]:
            cells = zip(row, spans, strict=False)
            return [part for cell, is_span in cells for part in (ends(cell) if is_span else [cell])]

        header = cut(self.header, lambda name: (f"{name}, low", f"{name}, high"))
        rows = [cut(row, lambda cell: cell.partition(" to ")[::2]) for row in self.rows]
        return replace(self, header=header, rows=rows)


def one_line(text: str) -> str:
    """Line breaks and terminal control characters, made visible and harmless."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def printable(text: str) -> str:
    """Like `one_line`, for text whose own line breaks and tabs are layout."""
    return _CONTROL.sub(lambda match: match[0] if match[0] in "\n\t" else one_line(match[0]), text)


def optional(value: Any, style: str) -> str:
    return "" if value is None else format(value, style)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def to_text(grid: Grid) -> str:
    """Aligned columns. A short row's last cell, such as an error, runs on unaligned."""
    rows = [[one_line(cell) for cell in row] for row in (grid.header, *grid.rows)]
    n = len(grid.header)
    aligned = [row if len(row) == n else row[:-1] for row in rows]
    widths = [max(cell_len(row[j]) for row in aligned if j < len(row)) for j in range(n)]

    def pad(cell: str, j: int) -> str:
        space = " " * (widths[j] - cell_len(cell))
        return cell + space if j < grid.text_columns else space + cell

    lines = [
        "  ".join([*map(pad, cells, range(n)), *row[len(cells) :]]).rstrip()
        for row, cells in zip(rows, aligned, strict=True)
    ]
    lines.insert(1, "  ".join("-" * width for width in widths))
    heading = "\n".join(map(one_line, (grid.title, *grid.preface)))
    return _paragraphs(heading, "\n".join(lines), "\n".join(map(one_line, grid.notes)))


def to_csv(rows: Iterable[Sequence[Any]]) -> str:
    """Rows, the header first. A text that a spreadsheet would run gets a leading apostrophe."""
    buffer = io.StringIO()
    write_csv(buffer, rows)
    return buffer.getvalue()


def write_csv(stream: Any, rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows([spreadsheet_safe(cell) for cell in row] for row in rows)


def records_csv(records: Sequence[Record]) -> str:
    return to_csv([list(records[0]), *(list(record.values()) for record in records)])


def records_json(records: Iterable[Record]) -> str:
    """One object a line."""
    return "[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n"


def with_nulls(record: Record) -> Record:
    """An undefined figure as None, since strict JSON has no NaN."""
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in record.items()
    }


def to_markdown(grid: Grid) -> str:
    rule = [":--" if j < grid.text_columns else "--:" for j in range(len(grid.header))]
    rows = [[*map(_markdown, x), *[""] * (len(rule) - len(x))] for x in (grid.header, *grid.rows)]
    body = "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))
    return _paragraphs(
        *map(_markdown, (grid.title, *grid.preface)), body, *map(_markdown, grid.notes)
    )


def latex_text(text: str) -> str:
    return one_line(text).translate(_LATEX)


def to_latex(grid: Grid) -> str:
    """A `tabular` for the booktabs package, or several if a page would not hold one.

    The title and notes become comments.
    """
    n = len(grid.header)

    def head(name: str, j: int) -> str:
        lines = [latex_text(part) for part in _head_lines(name)]
        side, stacked = "l" if j < grid.text_columns else "r", r"\\".join(lines)
        return rf"\shortstack[{side}]{{{stacked}}}" if len(lines) > 1 else stacked

    def line(row: Sequence[str]) -> str:
        cells = [latex_text(cell) for cell in row]
        if len(row) < n:
            cells[-1] = rf"\multicolumn{{{n - len(row) + 1}}}{{p{{8cm}}}}{{{cells[-1]}}}"
        return " & ".join(cells) + r" \\"

    def tabular(rows: Sequence[Sequence[str]]) -> str:
        lines = [
            rf"\begin{{tabular}}{{{'l' * grid.text_columns}{'r' * (n - grid.text_columns)}}}",
            r"\toprule",
            " & ".join(map(head, grid.header, range(n))) + r" \\",
            r"\midrule",
            *map(line, rows),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    size = len(grid.rows)
    pages = max(math.ceil(size / LATEX_ROWS), 1)
    parts = [tabular(grid.rows[k * size // pages : (k + 1) * size // pages]) for k in range(pages)]
    texts = grid.title, *grid.preface, *grid.notes
    comments = "".join(f"% {one_line(text)}\n" for text in texts if text)
    return comments + "\n".join(parts)


def _head_lines(name: str) -> list[str]:
    return textwrap.wrap(one_line(name), HEAD_WIDTH, break_on_hyphens=False)


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part) + "\n"


def _markdown(text: str) -> str:
    text = re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", one_line(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def spreadsheet_safe(cell: Any) -> Any:
    if isinstance(cell, float) and math.isnan(cell):
        return ""
    if not isinstance(cell, str) or cell in ("+", "-") or _PLAIN_NUMBER.fullmatch(cell):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
