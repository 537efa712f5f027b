"""The generator that the documentation of `java.util.Random` specifies."""

import numpy as np

from pycore.schema import Ints

_MULTIPLIER, _INCREMENT, _MASK = 0x5DEECE66D, 0xB, (1 << 48) - 1
_BLOCK = 4096

# k steps from state s lead to _SCALE[k-1] * s + _SHIFT[k-1]; overflow at 2**64 does no harm.
_SCALE = np.cumprod(np.full(_BLOCK, _MULTIPLIER, dtype=np.uint64))
_SHIFT = np.cumsum(np.append(np.uint64(1), _SCALE[:-1])) * np.uint64(_INCREMENT)


class JavaRandom:
    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _MASK

    def next_double(self) -> float:
        return ((self._next(26) << 27) + self._next(27)) / (1 << 53)

    def next_ints(self, bounds: Ints) -> list[int]:
        """One `nextInt(bound)` for each bound, in order."""
        drawn: list[int] = []
        while len(drawn) < len(bounds):
            bound = bounds[len(drawn) : len(drawn) + _BLOCK].astype(np.int64)
            states = (_SCALE[: len(bound)] * np.uint64(self._state) + _SHIFT[: len(bound)]) & _MASK
            bits = (states >> 17).astype(np.int64)
            power_of_two = bound & (bound - 1) == 0
            values = np.where(power_of_two, (bound * bits) >> 31, bits % bound)
            # Java draws again where the remainder would be biased.
            rejected = np.flatnonzero(~power_of_two & (bits - values + bound > 1 << 31))
            self._state = int(states[rejected[0] if len(rejected) else -1])
            drawn += values[: rejected[0] if len(rejected) else None].tolist()
        return drawn

    def shuffled(self, rows: Ints) -> Ints:
        """The order that Weka's `Instances.randomize` leaves."""
        order, n = rows.tolist(), len(rows)
        for j, k in zip(range(n - 1, 0, -1), self.next_ints(np.arange(n, 1, -1)), strict=True):
            order[j], order[k] = order[k], order[j]
        return np.array(order, dtype=np.intp)

    def _next(self, bits: int) -> int:
        self._state = (self._state * _MULTIPLIER + _INCREMENT) & _MASK
        return self._state >> (48 - bits)
