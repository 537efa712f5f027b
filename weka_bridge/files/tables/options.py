"""What a user may say about a file that declares nothing."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Layout:
    """Each None is worked out from the file, which is refused if it leaves a doubt."""

    header: bool | None = None  # whether the first row holds the names
    decimal: Literal["point", "comma"] | None = None
    date_format: str | None = None  # a Java pattern such as dd/MM/yyyy
    sheet: str | None = None  # of a workbook


@dataclass(frozen=True)
class Roles:
    """Columns, each by name or by number counting from 1."""

    class_column: str | int | None = None
    ignore: tuple[str | int, ...] = ()
    nominal: tuple[str | int, ...] = ()
    numeric: tuple[str | int, ...] = ()
