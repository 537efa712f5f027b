"""A saved class's version and fields, gathered from its declarations."""

from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from inspect import Parameter, signature
from typing import Any

from pycore.stored import Fields, Upgrade


class UnknownPartError(Exception):
    """The file holds something that only a later release can have written."""


@dataclass(frozen=True)
class Layout:
    name: str
    given: tuple[str, ...]  # an estimator's options, or a record's fields
    defaults: Fields  # of the options, for files that are older than they are
    fitted: tuple[str, ...]
    optional: tuple[str, ...]
    upgrades: dict[int, Upgrade]

    @property
    def version(self) -> int:
        return max(self.upgrades, default=1)

    @property
    def names(self) -> tuple[str, ...]:
        return *self.given, *self.fitted, *self.optional

    def fields_of(self, value: Any) -> Fields:
        state = value._asdict() if hasattr(value, "_asdict") else vars(value)
        return self._whole(state)

    def upgraded(self, state: Fields, version: int) -> Fields:
        """Today's fields, from those that `version` stored."""
        if version > self.version:
            raise UnknownPartError(f"version {version} of {self.name}")
        if version == self.version and (unknown := state.keys() - self.names):
            raise UnknownPartError(f"a {self.name} with {min(unknown)!r}")
        for reached, upgrade in sorted(self.upgrades.items()):
            # An estimator that is another's option was never fitted, and has only its options.
            if reached > version and self._is_fitted(state):
                state = upgrade(state)
        return self._whole(self.defaults | state)

    def _is_fitted(self, state: Fields) -> bool:
        return not self.fitted or "columns_" in state

    def _whole(self, state: Fields) -> Fields:
        needed = self.given + self.fitted if self._is_fitted(state) else self.given
        if absent := [name for name in needed if name not in state]:
            raise ValueError(f"a {self.name} lacks {', '.join(absent)}")
        return {name: state[name] for name in self.names if name in state}


@cache
def layout_of(kind: Any) -> Layout:
    declared = [vars(base)["stored"] for base in reversed(kind.__mro__) if "stored" in vars(base)]
    names = [name for stored in declared for name in stored.fitted]
    upgrades = {version: up for stored in declared for version, up in stored.upgrades.items()}
    if len(upgrades) < sum(len(stored.upgrades) for stored in declared):
        raise TypeError(f"{kind.__name__} and one of its bases use the same version number.")
    defaults = {}
    if is_dataclass(kind):
        given = tuple(field.name for field in fields(kind))
    elif issubclass(kind, tuple):
        given = kind._fields
    else:
        options = signature(kind).parameters
        given = tuple(options)
        defaults = {x: p.default for x, p in options.items() if p.default is not Parameter.empty}
    fitted = tuple(name for name in names if not name.endswith("?"))
    optional = tuple(name[:-1] for name in names if name.endswith("?"))
    return Layout(kind.__name__, given, defaults, fitted, optional, upgrades)
