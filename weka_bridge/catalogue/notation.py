"""From the notation `treatment+learner options` to estimators."""

import re
from pathlib import Path
from typing import Any

import pycore
from weka_bridge.catalogue.alternatives import alternatives
from weka_bridge.catalogue.classes import find_class, option_defaults
from weka_bridge.catalogue.options import parse_options
from weka_bridge.catalogue.registry import BOOSTERS, CLUSTERERS, LEARNERS, TREATMENTS, Entry
from weka_bridge.errors import UsageError, reason, suggestion
from weka_bridge.jvm import names as weka_names

# A treatment, any options, and a plus that a name follows: so not the plus in 1e+5.
_TREATED = re.compile(r"([\w.:-]+)(\s[^+]*)?\+\s*([A-Za-z_{].*)", re.DOTALL)
# One word before an equals sign, or several before one that stands apart.
_ALIASED = re.compile(r"\s*(?:([^\s=]+)\s*=|((?:[^\s=-][^\s=]*\s+)+)=\s)\s*(.+)", re.DOTALL)

HERE = Path()


def make_learner(spec: str, folder: Path = HERE) -> Any:
    """The unfitted classifier for a name such as "ila4", "knni+j48" or "IBk -K {1,3}".

    `MODULE:CLASS` imports the module, from `folder` if it lies there, and so runs its code.
    """
    if candidates := alternatives(spec):
        return pycore.Tuned({key: make_learner(text, folder) for key, text in candidates.items()})
    *treatments, learner = _parts(spec)
    name, options = name_and_options(learner)
    if is_weka(name):
        from weka_bridge.jvm.classifier import WekaClassifier

        estimator = WekaClassifier(learner)
    elif name in TREATMENTS and name not in LEARNERS:
        raise UsageError(f"{name} is a treatment. Put a learner after it, as in {name}+j48.")
    else:
        estimator = _make(name, options, LEARNERS | BOOSTERS, "learner", folder)
    for treatment in reversed(treatments):
        estimator = pycore.Treated(make_treatment(treatment, folder), estimator)
    return estimator


def make_treatment(spec: str, folder: Path = HERE) -> Any:
    """The unfitted treatment for a name or a `MODULE:CLASS`, with any options."""
    from pycore.impute import as_treatment

    return as_treatment(_make(*name_and_options(spec), TREATMENTS, "treatment", folder))


def make_clusterer(spec: str) -> Any:
    """The unfitted clusterer for a name or a class of Weka's, with any options."""
    name, options = name_and_options(spec)
    class_name = CLUSTERERS.get(name, name)
    if name not in CLUSTERERS and ("." not in name or ":" in name):
        raise UsageError(f"There is no clusterer {name!r}. {suggestion(name, CLUSTERERS)}")
    if "." not in class_name:
        return _with_options(name, find_class(class_name), options, HERE)
    from weka_bridge.jvm.clusterer import WekaClusterer

    return WekaClusterer(class_name, options)


def is_weka(learner: Any) -> bool:
    """Whether a name or an estimator is one of Weka's, neither treated nor tuned."""
    if not isinstance(learner, str):
        return hasattr(learner, "untrained")
    first, *after_it = _parts(learner)
    name = name_and_options(first)[0]
    if after_it or ":" in name or alternatives(learner):
        return False
    if entry := LEARNERS.get(name) or BOOSTERS.get(name) or TREATMENTS.get(name):
        return entry.is_weka
    return "." in name or weka_names.full_class_name(name) is not None


def name_and_learner(spec: str) -> tuple[str, str]:
    """The name in tables, which `ALIAS=LEARNER` sets, and the learner's own notation."""
    if aliased := _ALIASED.fullmatch(spec):
        return (aliased[1] or aliased[2]).strip(), aliased[3].strip()
    return canonical_name(spec), spec


def canonical_name(spec: str) -> str:
    """Our names in lower case and Weka's other ones as Weka spells them, with any options."""

    def spelt(part: str) -> str:
        name, options = name_and_options(part)
        if name not in LEARNERS and "." not in name and is_weka(name):
            name = weka_names.short_name(weka_names.class_and_options(name)[0])
        return f"{name} {options}".strip()

    return "+".join(map(spelt, _parts(spec)))


def leading_treatment(name: str) -> str | None:
    """The first treatment in a learner's name, with its options."""
    first, *after_it = _parts(name)
    return first if after_it else None


def name_and_options(spec: str) -> tuple[str, str]:
    """The first word, in lower case unless it is a class's full name, and the rest."""
    name, *options = spec.split(maxsplit=1) or [""]
    return name if "." in name or ":" in name else name.lower(), "".join(options).strip()


def position_in_study(name: str, names: list[str], kind: str) -> int:
    """Where one of a study's learners or data sets stands, however its name is typed."""
    for candidate in (name, canonical_name(name)):
        if candidate in names:
            return names.index(candidate)
    raise UsageError(f"The study has no {kind} {name!r}. {suggestion(name, names)}")


def _parts(spec: str) -> list[str]:
    """The treatments, then the learner."""
    if match := _TREATED.fullmatch(spec.strip()):
        name, options = match[1], (match[2] or "").strip()
        in_quotes = options.count("'") % 2 or options.count('"') % 2
        if not options or name.lower() in TREATMENTS or (":" in name and not in_quotes):
            return [f"{name} {options}".strip(), *_parts(match[3])]
    return [spec.strip()]


def _make(name: str, options: str, known: dict[str, Entry], kind: str, folder: Path) -> Any:
    if name in known or ":" in name:
        class_name = known[name].class_name if name in known else name
        return _with_options(name, find_class(class_name, folder), options, folder)
    if kind == "treatment":
        raise UsageError(f"There is no treatment {name!r}. {suggestion(name, known)}")
    hint = suggestion(
        name, [*known, *(x for x in weka_names.classifier_names() if x.lower() not in known)]
    )
    raise UsageError(weka_names.package_advice(name) or f"There is no learner {name!r}. {hint}")


def _with_options(name: str, cls: type, text: str, folder: Path) -> Any:
    defaults = option_defaults(cls)
    chosen = parse_options(name, text, defaults)
    if isinstance(chosen.get("estimator"), str):
        chosen["estimator"] = make_learner(chosen["estimator"], folder)
    if cls.__module__.startswith("pycore."):
        for key, value in chosen.items():
            if isinstance(defaults[key], int | float) and isinstance(value, str):
                raise UsageError(
                    f"{name}'s {key} takes a value like {defaults[key]}, not {value!r}."
                )
    elif defaults.get("random_state", 0) is None:
        chosen.setdefault("random_state", 0)  # so that the figures can be repeated
    try:
        return cls(**chosen)
    except Exception as error:
        raise UsageError(f"{name} cannot be made. {reason(error, is_ours=False)}") from None
