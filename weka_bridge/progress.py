"""How long work reports on itself. The command line shows it; Python callers may listen."""

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Progress = Callable[[int, int], None]  # (jobs done, jobs in all)

logger = logging.getLogger("weka_bridge")


def silent(done: int, total: int) -> None:
    pass


def counting(
    items: Iterable[Item], total: int, progress: Progress, before: int = 0
) -> Iterator[Item]:
    """The items. Each counts as done when the next is asked for; `before` were done earlier."""
    progress(before, before + total)
    for done, item in enumerate(items, start=before + 1):
        yield item
        progress(done, before + total)


def note(*texts: str) -> None:
    """Tell the user something that is neither a result nor an error."""
    for text in texts:
        logger.warning("%s", text)
