"""Where a table starts: past a title, with or without names, past a row of units."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path

from pycore.matching import match_names, parse_number
from weka_bridge.errors import InputError
from weka_bridge.files import limits
from weka_bridge.files.cells import GAPS
from weka_bridge.files.tables.numbers import NO_NUMBER, looks_numeric
from weka_bridge.reading import ReadOptions

Row = tuple[int, list[str]]  # the line that a row starts on, and its cells

_SAMPLE_ROWS, _SAMPLE_CELLS, _LONGEST_TITLE, _FEW_ROWS = 200, 200_000, 30, 20
_DIGITS = re.compile(r"\d+")
_REMARKS = ("#", "%", "|", "sep=")
_UNIT = re.compile(
    r"[(\[].*|.*[%°²³µμ$€£].*|[kmcn]?[gm][23]?|m?s|h|(?i:\w*[glu]/\w+|\w+/(s|h|min|d|m2)|[md]l"
    r"|min|mmhg|bpm|k?cal|k?hz|k?pa|ppm|lbs?|ft|usd|eur|(year|yr|month|week|day|hour)s?)"
)


@dataclass(frozen=True)
class Top:
    names: list[str]  # "" where there is none
    has_names: bool
    line: int  # of the names
    first_line: int  # no row of data lies above it
    notes: list[str]


def sample(rows: Iterable[Row]) -> list[Row]:
    """The first rows, without spaces around their cells."""
    found, filled, cells = [], 0, 0
    for line, row in islice(rows, 50 * _SAMPLE_ROWS):
        found.append((line, list(map(str.strip, row))))
        filled, cells = filled + any(found[-1][1]), cells + len(row)
        if filled == _SAMPLE_ROWS or (cells > _SAMPLE_CELLS and filled > 3):
            break
    return found


def find_top(
    rows: list[Row], path: Path, options: ReadOptions, known: Sequence[str], may_name_rows: bool
) -> Top:
    """Find the names in a sample of rows. `known` are those of the training data, if any."""
    filled = [(line, row) for line, row in rows if any(row)]
    if not filled:
        raise InputError(path, "the file is empty. It needs a row of names, then the data.")
    limits.check_shape(path, 0, max(len(row) for _, row in rows))
    gaps = GAPS | {text for _, text in options.gap}
    start, has_names = _start([row for _, row in filled], options.header, known, gaps)
    (line, first), below = filled[start], [row for _, row in filled[start + 1 :]]
    is_guess = options.header is None and not known
    if has_names and is_guess and not (start or any(rows[0][1])):
        # Empty rows above may be rows of gaps, so the names must show that they are names.
        has_names = _signs(first, below, gaps)["names"] >= 3 or None
    if has_names is None:
        cause = "this row may hold names or data. Say which with --header or --no-header"
        raise InputError(path, f"{cause}; or leave out a title with --skip-rows {line}.", line)

    notes = [f"What stands above line {line} of {path.name} was skipped."] if start else []
    where = f"Line {line} of {path.name}"
    if not has_names:
        _check_remarks(filled[:start], line, path)
        if is_guess:
            notes.append(
                f"{where} looks like data, so the columns were named column1, column2 and so on. "
                "If it holds names, add --header."
            )
        names = [f"column{j + 1}" for j in range(len(first))]
        return Top(names, False, line, line if start else rows[0][0], notes)

    if is_guess and 1 < len(below) < _FEW_ROWS and not _DIGITS.search("".join(chain(*below))):
        notes.append(f"{where} was taken for names. If it is data, add --no-header.")
    names = ["", *first] if may_name_rows and _lacks_first_name(first, below) else first
    labelled = [j for j, x in enumerate(names) if {x, j + 1, str(j + 1)} & {*options.nominal}]
    if units := _line_of_units(filled[start + 1 :], labelled, gaps, path):
        notes.append(f"Line {units} of {path.name} looks like units; it was skipped.")
    return Top(names, True, line, next((n for n, _ in rows if n > (units or line)), 1 << 40), notes)


def _check_remarks(above: list[Row], line: int, path: Path) -> None:
    """Where no names end it, only what is marked as a remark is skipped."""
    if not all(row[0].startswith(_REMARKS) for _, row in above):
        cause = f"what stands above line {line} may be a title, a name or data. Leave it out with"
        remedy = f'--skip-rows {line - 1}; or if the file has one column, add --separator ";".'
        raise InputError(path, f"{cause} {remedy}", above[0][0])


def _line_of_units(
    below: list[Row], labelled: list[int], gaps: Collection[str], path: Path
) -> int | None:
    """If units stand under the names. Other rows there that may be no data are refused."""
    lines, rows = [line for line, _ in below], [row for _, row in below]
    extra = _rows_under_names(rows, gaps, labelled)
    if extra == 1 and _are_units(rows[0], rows[1:], gaps):
        return lines[0]
    if extra > 1:
        cause = f"{extra} rows of words stand under the names. Leave them out: --skip-rows"
        remedy = "If the words mean no value, name each with --gap; if they are labels, --nominal."
        raise InputError(path, f"{cause} {lines[0]}-{lines[extra] - 1}. {remedy}", lines[0])
    are_dashes = len(rows) > 1 and set(rows[0]) <= {"-", ""} and rows[0].count("-") > 1
    if are_dashes and "-" not in chain(gaps, *rows[1:]):
        cause = "these dashes may be units or a row of gaps. Say which with --skip-rows"
        raise InputError(path, f"{cause} {lines[0]}-{lines[0]} or --gap -.", lines[0])
    return None


def _start(
    rows: list[list[str]], header: bool | None, known: Sequence[str], gaps: Collection[str]
) -> tuple[int, bool | None]:
    """The table's first row, and whether it holds names; None if that is in doubt."""
    if known and header is not False:
        matches = [len(match_names(row, known)) for row in rows[:_LONGEST_TITLE]]
        if any(matches):
            return matches.index(max(matches)), True
        header = header or (False if known[0] == "column1" else None)
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    # The count that two rows reach: one row with too many cells must not unseat the names.
    counts = [sum(map(bool, row)) for row in rows]
    full = sorted(counts)[-2:][0] if len(rows) > 3 else max(counts)
    start = 0
    for k, row in enumerate(rows[: min(len(rows) - 1, _LONGEST_TITLE)]):
        is_remark = counts[k] == 1 < width or row[0].startswith(("# ", "%", "##"))
        if len(row) != width and is_remark and not looks_numeric(row[0]):
            start = k + 1  # it cannot be a row of the table
        elif header is False or not (is_remark or 2 * counts[k] <= full or len(row) < width):
            break
        elif counts[k + 1] > counts[k] and len(rows[k + 1]) >= width - 1:
            # A title is skipped only for certain names; if it could be data, for very certain ones.
            signs = _signs(rows[k + 1], rows[k + 2 :], gaps)
            above = (_signs(x, rows[k + 1 :], gaps) for x in rows[: k + 1] if len(x) == width)
            if signs["names"] > 3 * signs["data"] and (
                (signs["names"] >= 6 and not signs["data"]) or not any(x["data"] for x in above)
            ):
                start = k + 1
    if header is not None:
        return start, header
    signs = _signs(rows[start], rows[start + 1 :], gaps)
    if not signs.total() and width > 1 and len(rows) > start + 2:
        return start, None  # no word recurs, so the first row is like any other
    if signs["names"] >= 3 * (signs["data"] + signs["doubt"]):
        return start, True
    return start, False if signs["data"] > 2 * signs["names"] else None


def _signs(row: list[str], below: list[list[str]], gaps: Collection[str]) -> Counter[str]:
    """How much speaks for a row being names, or data, by how its cells fit their columns."""
    signs: Counter[str] = Counter()
    columns = _columns([other for other in below if other != row], gaps)
    columns = columns[1:] if len(columns) == len(row) + 1 else columns
    pairs = [(cell, column) for cell, column in zip_longest(row, columns) if cell is not None]
    are_headings = _are_headings([(x, column or []) for x, column in pairs if looks_numeric(x)])
    for j, (cell, column) in enumerate(pairs):
        column = column or []
        if not cell:
            are_row_names = j == 0 and len(set(column)) == len(below) > 0
            is_margin = not column and sum(map(bool, row)) > 1
            signs["doubt"] += not (are_row_names or is_margin)
        elif looks_numeric(cell):
            signs[are_headings] += 1
        elif cell in gaps or cell in column:
            signs["data"] += 1
        elif _are_numbers(column):
            signs["names"] += 3
        elif column and all(map(_DIGITS.search, column)):  # dates, times or codes such as P01
            is_alike = _DIGITS.sub("0", cell) == _DIGITS.sub("0", column[0])
            signs["data" if is_alike else "names"] += 1
        elif len(column) > 1 and 2 * len(set(column)) <= len(column) + 1:  # only others recur
            signs["names"] += 1
    return signs


def _are_headings(pairs: list[tuple[str, list[str]]]) -> str:
    """Whether numbers head their columns: years, wavelengths, or pandas' 0, 1, 2."""
    tops = [parse_number(cell) or 0 for cell, _ in pairs]
    is_count = len(tops) > 1 and [cell for cell, _ in pairs] == list(map(str, range(len(tops))))
    are_years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell, _ in pairs)
    if not (is_count or are_years or (len(tops) > 7 and all(a < b for a, b in pairwise(tops)))):
        return "data"
    strangers = 0
    for top, (cell, column) in zip(tops, pairs, strict=True):
        if found := [x for x in map(parse_number, column) if x is not None]:
            reach = max(found) - min(found) + 5
            is_finer = cell.isdecimal() and any(x % 1 for x in found)
            strangers += is_finer or not min(found) - reach <= top <= max(found) + reach
    return "names" if 2 * strangers >= len(tops) else "doubt" if is_count else "data"


def _lacks_first_name(names: list[str], below: list[list[str]]) -> bool:
    """R's `write.table` starts each row with its name, and heads them with nothing."""
    are_longer = {len(row) for row in below} == {len(names) + 1} and any(row[-1] for row in below)
    return are_longer and len({row[0] for row in below} - {""}) == len(below)


def _rows_under_names(rows: list[list[str]], gaps: Collection[str], labelled: list[int]) -> int:
    """How many rows start the table with no number, but with words above the numbers."""
    for k, row in enumerate(rows[:4]):
        if any(map(looks_numeric, row)):
            return k
        pairs = enumerate(zip(row, _columns(rows[k + 1 :], gaps), strict=False))
        words = [x for j, (x, c) in pairs if j not in labelled and _are_numbers(c) and x not in c]
        words = [x for x in words if x not in gaps and x.lower() not in NO_NUMBER]
        if not words:
            return k
    return 0


def _are_units(row: list[str], below: list[list[str]], gaps: Collection[str]) -> bool:
    """Whether a word is a known unit, and none could be a label of its column."""
    pairs = [pair for pair in zip(row, _columns(below, gaps), strict=False) if pair[0].strip("-")]
    are_placed = all(_are_numbers(column) or x.startswith(("(", "[")) for x, column in pairs)
    return are_placed and any(_UNIT.fullmatch(x) and x not in gaps for x, _ in pairs)


def _columns(rows: list[list[str]], gaps: Collection[str]) -> list[list[str]]:
    return [[x for x in column if x not in gaps] for column in zip_longest(*rows, fillvalue="")]


def _are_numbers(column: list[str]) -> bool:
    texts = set(column[:50])
    return 2 * sum(map(looks_numeric, texts)) > len(texts)
