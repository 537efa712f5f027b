"""All bytes in and out: data files of every format, their limits, and atomic writing."""

from weka_bridge.files.data_files import (
    Source,
    check_target,
    convert,
    expand,
    locate,
    read,
    read_like,
    write,
)
from weka_bridge.files.frames import from_frame

__all__ = [
    "Source",
    "check_target",
    "convert",
    "expand",
    "from_frame",
    "locate",
    "read",
    "read_like",
    "write",
]
