"""What a class keeps in a saved model, and how what its earlier versions kept is lifted."""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]
Upgrade = Callable[[Fields], Fields]


class Stored:
    """A class declares `stored = Stored(...)`, and inherits what its bases declare.

    Parameters
    ----------
    fitted : str
        An estimator's fitted attributes, between spaces; `name?` may be absent. Its options,
        and the fields of a dataclass or a named tuple, are kept without being named.
    upgrades : dict
        For each version after 1, the function that makes its fields from those of the version
        before. A class shares its version numbers with its bases and subclasses.
    """

    def __init__(self, fitted: str = "", upgrades: dict[int, Upgrade] | None = None) -> None:
        self.fitted, self.upgrades = fitted.split(), upgrades or {}


def added(**values: Any) -> Upgrade:
    """An upgrade that sets fields. Give it literals: a constant may change, the past may not."""
    return lambda old: old | values
