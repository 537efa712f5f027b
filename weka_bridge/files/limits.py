"""How large a data file may be. Past a limit it is refused before the memory is taken."""

from os import PathLike

from weka_bridge.errors import InputError

MAX_BYTES = 1 << 30  # of a file, once unpacked
MAX_WORKBOOK_BYTES = 1 << 28  # of an .xlsx file, once unpacked
MAX_LINE_BYTES = 1 << 24
MAX_ROWS = 10_000_000
MAX_ATTRIBUTES = 200_000
MAX_CELLS = 100_000_000  # eight bytes each; the zeros of sparse rows count
MAX_LABELS = 1_000_000  # of one nominal attribute

ARROW_COLUMNS = 10_000  # past this, ARFF is read in less time and memory without Arrow


def check_shape(source: str | PathLike[str], rows: int, attributes: int) -> None:
    if attributes > MAX_ATTRIBUTES:
        cause = f"more than the limit of {MAX_ATTRIBUTES:,} attributes. Keep fewer columns."
    elif rows > MAX_ROWS:
        cause = f"more than the limit of {MAX_ROWS:,} rows. Take a sample."
    elif rows * attributes > MAX_CELLS:
        cause = (
            f"{rows:,} rows of {attributes:,} attributes pass the limit of {MAX_CELLS:,} cells. "
            "Take a sample or keep fewer columns."
        )
    else:
        return
    raise InputError(source, cause)


def check_labels(source: str | PathLike[str], name: str, count: int) -> None:
    if count > MAX_LABELS:
        raise InputError(
            source,
            f"{name!r} has more than the limit of {MAX_LABELS:,} labels. "
            "Make it a string column or remove it.",
        )


def check_size(source: str | PathLike[str], size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            source, f"larger than the limit of {limit >> 20:,} MiB unpacked. Take a sample."
        )


def check_lines(source: str | PathLike[str], text: bytes, count: int) -> None:
    """Their number and length. The search leaps a whole limit at a time, so it costs little."""
    check_shape(source, count - 2 * MAX_ATTRIBUTES, 0)  # a header may take that many lines
    start = 0
    while len(text) - start > MAX_LINE_BYTES:
        end = text.rfind(b"\n", start, start + MAX_LINE_BYTES + 1)
        if end < 0:
            cause = f"longer than the limit of {MAX_LINE_BYTES >> 20} MiB. Put one row on a line."
            raise InputError(source, cause, text.count(b"\n", 0, start) + 1)
        start = end + 1
