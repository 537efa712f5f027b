"""What `learners` shows: each name, its options, and what it does with missing values."""

import inspect
import re
from typing import Any

from weka_bridge.catalogue.classes import find_class, option_defaults
from weka_bridge.catalogue.notation import canonical_name, is_weka, make_learner
from weka_bridge.catalogue.registry import BOOSTERS, LEARNERS, TREATMENTS, Entry
from weka_bridge.errors import UsageError
from weka_bridge.jvm.names import class_and_options


def learners(name: str | None = None) -> list[dict[str, Any]]:
    """Each learner and treatment, its options, and what it does with missing values.

    Given a `name`, only that one, which may be any of Weka's; Java is then asked for its options.
    """
    listed = [
        (key, kind, entry)
        for kind, table in (("learner", LEARNERS | BOOSTERS), ("treatment", TREATMENTS))
        for key, entry in table.items()
        if name is None or name.lower() == key
    ]
    if name and not listed:
        listed = [(canonical_name(name), "learner", _entry_of(name))]
    return [_record(*row, in_full=name is not None) for row in listed]


def _record(name: str, kind: str, entry: Entry, in_full: bool) -> dict[str, Any]:
    options, option_help = {}, {}
    if entry.is_weka:
        option_help = _wekas_help(entry.class_name) if in_full else {}
    elif in_full or ":" not in entry.class_name:
        cls = find_class(entry.class_name)
        options, said = option_defaults(cls), _docstring_help(cls)
        option_help = {option: said.get(option, "") for option in options}
    return {
        "name": name,
        "kind": kind,
        **vars(entry),
        "options": options,
        "option_help": option_help,
    }


def _entry_of(name: str) -> Entry:
    """For a learner that the registry does not list."""
    estimator = make_learner(name)
    if not re.fullmatch(r"[\w.:-]+", name) and not is_weka(name):
        raise UsageError(f"Name one learner or treatment, without options; not {name!r}.")
    if not is_weka(estimator):
        summary = (inspect.getdoc(estimator) or "").partition("\n")[0]
        return Entry(name, "Python", summary, *["Given to it as NaN."] * 2)
    summary = " ".join(str(estimator.untrained().globalInfo()).split()).partition(". ")[0]
    return Entry(class_and_options(name)[0], "Weka", summary, *["As in Weka."] * 2)


def _wekas_help(class_name: str) -> dict[str, str]:
    listed = make_learner(class_name).untrained().listOptions()
    return {str(x.synopsis()).strip(): " ".join(str(x.description()).split()) for x in listed}


def _docstring_help(cls: type) -> dict[str, str]:
    """From the Parameters sections of the class and its bases."""
    text = "\n".join(inspect.getdoc(base) or "" for base in reversed(cls.__mro__))
    found = re.findall(r"^([\w, ]+) : .*\n((?:    .*\n?)+)", text, re.MULTILINE)
    return {name: " ".join(said.split()) for names, said in found for name in names.split(", ")}
