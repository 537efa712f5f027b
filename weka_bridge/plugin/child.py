"""The Python process that Weka starts: messages in on one pipe, replies out on another.

A message is a count of parts, then each part's length and bytes. PythonProcess.java is the
other end.
"""

import logging
import os
import signal
import struct
import sys
import threading
import time
from contextlib import suppress
from io import BufferedReader, FileIO
from typing import BinaryIO

from weka_bridge.run.threads import ONE_THREAD

GREETING = b"weka-bridge protocol 1\n"
_BUFFER = 1 << 16
_COUNT = struct.Struct(">i")


def main() -> None:
    requests, replies = _take_pipes()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for Weka, whose exit ends this too
    replies.write(GREETING)
    replies.flush()
    threading.Thread(target=_exit_with_weka, args=(requests,), daemon=True).start()

    os.environ.update(ONE_THREAD)  # before NumPy loads; the figures are then those of `evaluate`
    from weka_bridge.plugin.service import Service

    _show_notes()
    service = Service()
    with suppress(struct.error, OSError):  # Weka has gone
        while True:
            write_message(replies, service.answer(read_message(requests)))
    os._exit(0)


def read_message(stream: BinaryIO) -> list[bytes]:
    def count() -> int:
        return _COUNT.unpack(stream.read(_COUNT.size))[0]

    return [stream.read(count()) for _ in range(count())]


def write_message(stream: BinaryIO, parts: list[bytes]) -> None:
    stream.write(_COUNT.pack(len(parts)))
    for part in parts:
        stream.write(_COUNT.pack(len(part)))
        stream.write(part)
    stream.flush()


def _take_pipes() -> tuple["BufferedReader[FileIO]", BinaryIO]:
    """Move both pipes out of reach of any library that prints or reads."""
    pipes = BufferedReader(FileIO(os.dup(0)), _BUFFER), os.fdopen(os.dup(1), "wb", _BUFFER)
    if sys.platform == "linux":  # a message that fits the pipe crosses it in one turn
        import fcntl

        with suppress(OSError):
            for pipe in pipes:
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _show_notes() -> None:
    """Print, once each, what the learners log, such as that they are compiling."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        known = len(said)
        said.add(record.getMessage())
        return len(said) > known

    handler = logging.StreamHandler()
    handler.addFilter(is_new)
    logging.basicConfig(format="weka-bridge: %(message)s", level=logging.INFO, handlers=[handler])


def _exit_with_weka(requests: "BufferedReader[FileIO]") -> None:
    """Notice the pipe's end even in the middle of a fit.

    It looks only now and then: to pass each request between threads takes as long as a small fit.
    """
    try:
        while requests.peek():
            time.sleep(0.5)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
