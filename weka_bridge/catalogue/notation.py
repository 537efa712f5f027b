"""From the notation `treatment+learner options` to estimators."""

import inspect
import re
import shlex
from contextlib import suppress
from importlib import import_module
from typing import Any

from weka_bridge.catalogue.registry import LEARNERS, TREATMENTS, Entry
from weka_bridge.errors import UsageError, suggestion
from weka_bridge.jvm.names import SHORT_NAMES

# A treatment, any options, and a plus that a name follows: so not the plus in 1e+5.
_TREATED = re.compile(r"([\w-]+)(\s[^+]*)?\+\s*([A-Za-z].*)", re.DOTALL)


def make_learner(spec: str) -> Any:
    """The unfitted classifier for a name such as "ila4", "knni+j48" or "j48 -C 0.1"."""
    *treatments, learner = _parts(spec)
    name, options = name_and_options(learner)
    if is_weka(name):
        from weka_bridge.jvm.classifier import WekaClassifier

        estimator = WekaClassifier(learner)
    elif name in LEARNERS:
        estimator = with_options(name, LEARNERS[name].class_name, options)
    elif name in TREATMENTS:
        raise UsageError(f"{name} is a treatment. Put a learner after it, as in {name}+j48.")
    else:
        raise UsageError(f"There is no learner {name!r}. {suggestion(name, LEARNERS)}")
    for treatment in reversed(treatments):
        estimator = import_module("pycore").Treated(make_treatment(treatment), estimator)
    return estimator


def make_treatment(spec: str) -> Any:
    """The unfitted treatment for a name, with any options."""
    name, options = name_and_options(spec)
    if name not in TREATMENTS:
        raise UsageError(f"There is no treatment {name!r}. {suggestion(name, TREATMENTS)}")
    return with_options(name, TREATMENTS[name].class_name, options)


def canonical_name(spec: str) -> str:
    """The name in tables: in lower case, apart from Java's class names and any options."""
    return "+".join(" ".join(name_and_options(part)).strip() for part in _parts(spec))


def position_in_study(name: str, names: list[str], kind: str) -> int:
    """Where one of a study's learners or data sets stands, however its name is typed."""
    for candidate in (name, canonical_name(name)):
        if candidate in names:
            return names.index(candidate)
    raise UsageError(f"The study has no {kind} {name!r}. {suggestion(name, names)}")


def is_weka(learner: Any) -> bool:
    """Whether a name or an estimator is one of Weka's, untreated. This imports nothing."""
    if not isinstance(learner, str):
        return hasattr(learner, "untrained")
    name = name_and_options(_parts(learner)[0])[0]
    return "." in name or name in SHORT_NAMES


def option_defaults(class_name: str) -> dict[str, Any]:
    parameters = inspect.signature(_class_of(class_name)).parameters
    return {name: parameter.default for name, parameter in parameters.items()}


def learners(name: str | None = None) -> list[dict[str, Any]]:
    """Each learner and treatment, its options, and what it does with missing values.

    Given a `name`, only that one; Java is then asked for a Weka learner's options.
    """
    entries = [
        {
            "name": key,
            "kind": kind,
            **vars(entry),
            "options": {} if entry.is_weka else option_defaults(entry.class_name),
            "option_help": {} if entry.is_weka and not name else _option_help(entry),
        }
        for kind, table in (("learner", LEARNERS), ("treatment", TREATMENTS))
        for key, entry in table.items()
        if name is None or name.lower() == key
    ]
    if name and not entries:
        raise UsageError(f"There is no learner {name!r}. {suggestion(name, LEARNERS | TREATMENTS)}")
    return entries


def _option_help(entry: Entry) -> dict[str, str]:
    """From Weka, or from the Parameters sections of the class's docstrings."""
    if entry.is_weka:
        listed = make_learner(entry.class_name).untrained().listOptions()
        return {str(x.synopsis()).strip(): " ".join(str(x.description()).split()) for x in listed}
    ancestry = reversed(_class_of(entry.class_name).__mro__)
    text = "\n".join(inspect.getdoc(cls) or "" for cls in ancestry)
    found = re.findall(r"^([\w, ]+) : .*\n((?:    .*\n?)+)", text, re.MULTILINE)
    texts = {name: " ".join(said.split()) for names, said in found for name in names.split(", ")}
    return {name: texts.get(name, "") for name in option_defaults(entry.class_name)}


def _class_of(class_name: str) -> type:
    return getattr(import_module("pycore"), class_name)


def _parts(spec: str) -> list[str]:
    """The treatments, then the learner."""
    match = _TREATED.fullmatch(spec.strip())
    if match and (match[1].lower() in TREATMENTS or not (match[2] or "").strip()):
        return [f"{match[1]}{match[2] or ''}".strip(), *_parts(match[3])]
    return [spec.strip()]


def name_and_options(spec: str) -> tuple[str, str]:
    name, *options = spec.split(maxsplit=1) or [""]
    return name if "." in name else name.lower(), "".join(options).strip()


def with_options(name: str, class_name: str, text: str) -> Any:
    """Options are written `--min-rows 5` or `min_rows=5`."""
    try:
        words = shlex.split(text)
    except ValueError:
        raise UsageError(f"The options of {name} have an unclosed quote: {text}") from None
    defaults, chosen = option_defaults(class_name), {}
    while words:
        written, equals, value = words.pop(0).partition("=")
        key = written.lstrip("-").replace("-", "_")
        if key not in defaults:
            hint = suggestion(key, defaults) if defaults else "It takes none."
            raise UsageError(f"{name} has no option {written!r}. {hint}")
        if not equals:
            is_bare = not words or words[0].startswith("--") or "=" in words[0].split(" ")[0]
            if is_bare and not isinstance(defaults[key], bool):
                raise UsageError(f"The option {written} of {name} needs a value.")
            value = "true" if is_bare else words.pop(0)
        chosen[key] = make_learner(value) if key == "estimator" else _value(value)
        if isinstance(defaults[key], int | float) and isinstance(chosen[key], str):
            raise UsageError(f"{name}'s {key} takes a value like {defaults[key]}, not {value!r}.")
    return _class_of(class_name)(**chosen)


def _value(text: str) -> Any:
    """A number, true, false or none; anything else is a word."""
    for read in (int, float):
        with suppress(ValueError):
            return read(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
