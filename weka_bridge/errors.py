"""Errors that the command line prints as one line, without a traceback."""

import os
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral
from os import PathLike

from arff_data import NotBundled
from pycore.errors import Refusal

TRACEBACK_VARIABLE = "WEKA_BRIDGE_TRACEBACK"
REFUSALS = (Refusal, NotBundled)  # arff_data stands alone, and so has an error of its own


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


def check_whole(what: str, value: object, least: int | None = None) -> None:
    """For a number that comes from Python, where no command line has parsed it."""
    if not isinstance(value, Integral) or (least is not None and int(value) < least):
        kind = "a whole number" if least is None else f"a whole number, {least} or more"
        raise UsageError(f"{what} is {kind}, not {value!r:.60}.")


def reason(error: BaseException, *, is_ours: bool = True) -> str:
    """Why something failed, in one line. `is_ours` is false for another's learner."""
    if os.environ.get(TRACEBACK_VARIABLE):
        traceback.print_exception(error)
    text = " ".join(str(error).split())
    if isinstance(error, MemoryError):
        return text or "Out of memory. Use less data, or fewer jobs at once (-j)."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, REFUSALS):
        return text
    named = f"{type(error).__name__}: {text[:500]}".rstrip(": ")
    if not is_ours:
        return named
    return (
        f"This is a fault in weka-bridge, not in your input ({named}). Please report it with the "
        f"traceback, which is shown when the environment variable {TRACEBACK_VARIABLE} is 1."
    )


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, or lists the first few."""
    by_lower = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower, n=1)
    if close:
        return f"Did you mean {by_lower[close[0]]!r}?"
    shown = list(by_lower.values())[:20]
    return f"Choose from: {', '.join(shown)}{', ...' if len(by_lower) > len(shown) else '.'}"
