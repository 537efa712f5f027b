"""A data file's bytes, unpacked and as UTF-8, whatever it was saved as."""

import gzip
import zlib
from pathlib import Path

import numpy as np

from weka_bridge.errors import InputError
from weka_bridge.files import limits

_PIECE = 1 << 18
_NOT_TEXT = "this is not text in a known encoding. Save it in UTF-8, or name its --encoding."
# Any bytes are Latin-1, so after it no detector that happens to be installed gets a turn.
_UNKNOWN = "latin-1"


def load(path: Path, encoding: str | None = None) -> tuple[bytes, list[str]]:
    """The text with no byte-order mark and with LF or CRLF line ends, and any notes."""
    text, notes = _unpacked(path), []
    if encoding or not text.isascii():
        from bs4 import UnicodeDammit

        named = encoding or "windows-1252"
        tried = [named] if named.startswith("utf") else ["utf-8", named]
        decoded = UnicodeDammit(text, user_encodings=[*tried, _UNKNOWN])
        if decoded.original_encoding == _UNKNOWN:
            raise InputError(path, _NOT_TEXT)
        if decoded.original_encoding == "windows-1252":
            notes.append(f"{path.name} is not UTF-8; it was read as {named}. See --encoding.")
        text = (decoded.unicode_markup or "").encode(errors="replace")
    if b"\0" in text:
        raise InputError(path, _NOT_TEXT)
    if b"\r" in text and b"\n" not in text:
        text = text.replace(b"\r", b"\n")
    limits.check_lines(path, text, count_lines(text))
    return text, notes


def without_lines(text: bytes, skipped: list[range]) -> bytes:
    """With these lines left empty, so that the others keep their numbers."""
    if not any(skipped):
        return text
    lines = text.split(b"\n", max(span.stop for span in skipped))
    for span in skipped:
        part = slice(max(span.start - 1, 0), span.stop - 1)
        lines[part] = [b""] * len(lines[part])
    return b"\n".join(lines)


def count_lines(text: bytes, start: int = 0) -> int:
    """NumPy counts several times as fast as `bytes.count`."""
    chars = np.frombuffer(text, dtype=np.uint8)[start:]
    pieces = (chars[at : at + _PIECE] for at in range(0, len(chars), _PIECE))
    ends = sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)
    return ends + (len(chars) > 0 and not text.endswith(b"\n"))


def _unpacked(path: Path) -> bytes:
    try:
        limits.check_size(path, path.stat().st_size, limits.MAX_BYTES)
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as packed:
            # Seeking measures the contents without holding them.
            size = packed.seek(limits.MAX_BYTES + 1)
            limits.check_size(path, size, limits.MAX_BYTES)
            packed.seek(0)
            return packed.read(size)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(path, f"cannot be unpacked ({error}). Get the file again.") from None
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}.") from None
