"""The one line that says how far a command has come."""

import time
from bisect import bisect_left
from dataclasses import dataclass, field

BAR_CELLS = 20


@dataclass
class Activity:
    label: str = "Working"
    total: int = 0
    began: float = field(default_factory=time.monotonic)
    counts: list[tuple[float, int]] = field(default_factory=list)  # when, and how many were done
    early_lines: list[str] = field(default_factory=list)  # still to be shown

    def update(self, done: int, total: int) -> None:
        if self.counts and done < self.counts[-1][1]:  # a new stage, with a pace of its own
            self.counts = []
        self.total = total
        self.counts.append((time.monotonic(), done))

    def text(self, now: float, with_bar: bool = False) -> str:
        parts = [f"{_duration(now - self.began)} so far"]
        if self.total and (counts := self.counts):  # another thread may replace the list
            done = counts[-1][1]
            bar = f"[{'#' * (BAR_CELLS * done // self.total):<{BAR_CELLS}}] " * with_bar
            parts.insert(0, f"{bar}{done:,} of {self.total:,} done")
            if left := self._seconds_left(counts, now):
                parts.append(f"about {_duration(left)} left")
        return f"{self.label}: {', '.join(parts)}"

    def _seconds_left(self, counts: list[tuple[float, int]], now: float) -> float | None:
        """By the pace of the later half of the finished jobs: the first pay for starting up."""
        done = counts[-1][1]
        if done < max(8, self.total / 20) or done >= self.total:
            return None
        since, before = counts[bisect_left(counts, done // 2, key=lambda x: x[1])]
        return (now - since) / (done - before) * (self.total - done) if done > before else None


def _duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
