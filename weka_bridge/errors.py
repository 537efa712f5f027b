"""Errors that the command line prints as one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike

from pycore.errors import Refusal


class InputError(Refusal):
    """A file that cannot be used. The cause should end with its remedy."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    def __str__(self) -> str:
        place = f"{self.path}, line {self.line}" if self.line else f"{self.path}"
        return f"{place}: {self.cause}"


class UsageError(Refusal):
    """A wrong call, such as an unknown learner. The exit status is 2."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, or lists the first few."""
    by_lower = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower, n=1)
    if close:
        return f"Did you mean {by_lower[close[0]]!r}?"
    shown = list(by_lower.values())[:20]
    return f"Choose from: {', '.join(shown)}{', ...' if len(by_lower) > len(shown) else '.'}"
