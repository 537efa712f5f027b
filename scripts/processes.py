"""What the other scripts share: timing whole commands, and printing a Markdown table."""

import os
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

from weka_bridge.jvm.runtime import java_command
from weka_bridge.render.tables import Grid

Command = Sequence[object]

# A child's peak memory starts from its parent's, so a small process does the starting.
LAUNCHER = """
import os, sys, time
began = time.perf_counter()
to_stderr = [(os.POSIX_SPAWN_DUP2, 2, 1)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=to_stderr)
_, status, usage = os.wait4(child, 0)
print(status, time.perf_counter() - began, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def ours(*args: object) -> Command:
    return [sys.executable, "-m", "weka_bridge", *args]


def weka(*args: object) -> Command:
    return [*java_command(), *args]


def measure(*commands: Command, env: dict[str, str] | None = None) -> Cost:
    """Wall-clock time and the largest process's memory for these commands, run in turn."""
    seconds, peak = 0.0, 0
    for command in commands:
        done = subprocess.run(
            [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)],
            capture_output=True,
            text=True,
            env={**os.environ, **(env or {})},
        )
        status, elapsed, used = done.stdout.split()
        if int(status):
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
        seconds, peak = seconds + float(elapsed), max(peak, int(used))
    per_megabyte = 1 << (20 if sys.platform == "darwin" else 10)
    return Cost(seconds, peak / per_megabyte, done.stderr)


def print_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1
) -> None:
    print(Grid(header, rows, text_columns).render("markdown"), flush=True)
