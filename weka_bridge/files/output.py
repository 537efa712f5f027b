"""Writing files without ever leaving half of one, or replacing an input."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from weka_bridge.errors import UsageError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Path:
    """Refuse, before any work, a path that is an input or cannot become a file."""
    path = Path(path)
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise UsageError(f"The folder {path.parent} does not exist. Create it first.")
    sources = [source for source in inputs if source and Path(source).exists()]
    if path.exists() and any(path.samefile(source) for source in sources):
        raise UsageError(f"{path} is an input of this command. Write to another file.")
    return path


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a draft path with the same ending, which replaces `path` if the block succeeds."""
    path = Path(path).resolve()
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield draft
        if path.exists():
            draft.chmod(path.stat().st_mode)  # a private file stays private
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
