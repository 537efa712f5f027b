"""Writing files without ever leaving half of one, or replacing an input."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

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
    """Yield a draft path with the same ending, which replaces `path` if the block succeeds.

    A pipe or a device is never replaced: the finished draft is poured into it.
    """
    path = Path(path)
    if _is_stream(path):
        with TemporaryDirectory() as folder:
            yield (draft := Path(folder, path.name))
            with draft.open("rb") as source, path.open("ab") as stream:
                shutil.copyfileobj(source, stream)
        return
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name[-50:]}")
    try:
        if path.exists():
            draft.touch()
            draft.chmod(path.stat().st_mode | stat.S_IWUSR)  # a private file stays private
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.filename is None or Path(error.filename) == draft:
            error.filename = str(path)  # the user has never heard of the draft
        raise
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """/dev/stdout is one even where it leads to a file."""
    is_descriptor = path.as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return is_descriptor or (path.exists() and not path.is_file())


def write_text(path: PathLike, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
