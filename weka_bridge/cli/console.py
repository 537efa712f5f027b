"""Results go to standard output; progress, notes and errors to standard error."""

import logging
import os
import shutil
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from weka_bridge.cli.activity import Activity
from weka_bridge.progress import Progress
from weka_bridge.render.tables import one_line, printable

QUIET_VARIABLE = "WEKA_BRIDGE_NO_PROGRESS"
FIRST_LOGGED_SECONDS, LOGGED_EVERY_SECONDS = 3, 10

_screen = threading.RLock()
_activity = Activity()
_shown = 0  # the width of the progress line that is on the terminal


def result(text: str) -> None:
    """Print text as it is, bar the control characters that could command a terminal."""
    with _screen:
        _show("")
        sys.stdout.write(printable(text if text.endswith("\n") else f"{text}\n"))
        sys.stdout.flush()


def note(*texts: str) -> None:
    with _screen:
        _show("")
        for text in texts:
            print(one_line(text), file=sys.stderr)


def meanwhile(line: str) -> None:
    """Part of the result, shown on the terminal only if the rest keeps the user waiting."""
    _activity.early_lines.append(line)


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.said:
            self.said.add(text)
            note(text)


@contextmanager
def showing_notes() -> Iterator[None]:
    """Print, once each, what the packages log and what Python's warnings say."""
    handler = _Notes()
    loggers = [logging.getLogger(name) for name in ("weka_bridge", "pycore")]
    for logger in loggers:
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: loggers[0].warning("%s", message)
            yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)


@contextmanager
def showing_progress() -> Iterator[None]:
    """No long command is silent: a terminal gets a line that moves, a log an occasional one."""
    global _activity
    _activity, ended = Activity(), threading.Event()

    def tick() -> None:
        on_terminal = sys.stderr.isatty()
        pause = 1.0 if on_terminal else FIRST_LOGGED_SECONDS
        while not os.environ.get(QUIET_VARIABLE) and not ended.wait(pause):
            activity, now = _activity, time.monotonic()
            while activity.early_lines and now - activity.began > FIRST_LOGGED_SECONDS:
                note(activity.early_lines.pop(0))
            (_show if on_terminal else note)(activity.text(now, on_terminal))
            pause = 0.2 if on_terminal else LOGGED_EVERY_SECONDS

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        ended.set()
        ticker.join()
        _show("")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Name the work and count its jobs. What a learner prints meanwhile is no result."""
    global _activity
    _activity = Activity(label, began=_activity.began)
    with redirect_stdout(sys.stderr):
        yield _activity.update
    _activity = Activity(label, began=_activity.began)


def _show(line: str) -> None:
    """Write over the progress line."""
    global _shown
    with _screen:
        if line or _shown:
            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:<{_shown}}\r", end="", file=sys.stderr, flush=True)
            _shown = len(line)
