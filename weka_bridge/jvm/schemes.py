"""Making one of Weka's classifiers or clusterers from its name and options."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import jpype

from weka_bridge.jvm import names
from weka_bridge.jvm.calls import WekaError
from weka_bridge.jvm.runtime import java_class

# The options whose value may be a class, with options of its own in the same word...
_NAMES_A_CLASS = {"-A", "-B", "-D", "-E", "-F", "-K", "-M", "-Q", "-S", "-W", "-calibrator"}
# ...and those whose class takes its options from after the next `--`.
_TAKES_THE_REST = {"-E", "-Q", "-W"}
_FULL_NAME = re.compile(r"[a-z]\w*(\.\w+)*\.[A-Z]\w*")

# These read Java serialisation from a file, which can run any code.
_LOADING_CLASSES = {"SerializedClassifier", "SerializedFilter"}
_LOADING_OPTIONS = {"InputMappedClassifier": "-L", "Vote": "-P"}


class Part(NamedTuple):
    """One class in a scheme and its own words, without those of the classes inside it."""

    class_name: str  # empty for a wrapper's default learner
    words: list[str]

    @property
    def name(self) -> str:
        return names.short_name(self.class_name)


def new_scheme(class_name: str, options: str, interface: str) -> Any:
    """An object of the class, with the options set as on Weka's command line."""
    if names.package_jars():
        java_class("weka.core.WekaPackageManager").loadPackages(False, False, False)
    class_name = class_name if _FULL_NAME.fullmatch(class_name) else _in_full(class_name)
    for part in parts_of(class_name, options):
        _refuse_loading(part)
    try:
        found = java_class("weka.core.WekaPackageClassLoaderManager").forName(class_name)
        if not java_class(interface).class_.isAssignableFrom(found):
            raise WekaError(f"{class_name} is not a {interface}.")
        scheme = found.getConstructor().newInstance()
        words = java_class("java.lang.String")[:](_spelt_out(options))
        if isinstance(scheme, java_class("weka.core.OptionHandler")):
            scheme.setOptions(words)
    except jpype.JException as error:
        if absent := _absent_class(error):
            raise WekaError(names.no_such_class(absent)) from None
        raise
    java_class("weka.core.Utils").checkForRemainingOptions(words)
    return scheme


def parts_of(class_name: str, options: str) -> Iterator[Part]:
    """The class and every class inside it, at any depth. Nothing is built."""
    return _parts(class_name, _spelt_out(options))


def _parts(class_name: str, words: list[str]) -> Iterator[Part]:
    end = words.index("--") if "--" in words else len(words)
    own, rest = [], words[end + 1 :]
    is_rest_taken = False
    for flag, word in zip(["", *words], words[:end], strict=False):
        head, *inner = _split(word) or [""]
        if flag in _NAMES_A_CLASS and _FULL_NAME.fullmatch(head):
            is_rest_taken |= flag in _TAKES_THE_REST
            yield from _parts(head, inner + rest if flag in _TAKES_THE_REST else inner)
        else:
            own.append(word)
    yield Part(class_name, own)
    if rest and not is_rest_taken:
        yield from _parts("", rest)


def _spelt_out(options: str) -> list[str]:
    """The words of the options, with each class under its full name."""
    words = _split(options)
    for k, word in enumerate(words[1:], start=1):
        if words[k - 1] in _NAMES_A_CLASS and re.match(r"\s*[A-Za-z.][\w.]{2}", word):
            head, *inner = word.split(maxsplit=1)
            if _FULL_NAME.fullmatch(full := _in_full(head)):
                joined = java_class("weka.core.Utils").joinOptions(_spelt_out("".join(inner)))
                words[k] = f"{full} {joined}".strip()
    return words


def _in_full(name: str) -> str:
    """Unchanged unless exactly one class has that name, or else ends so, as Weka allows."""
    if classifier := names.full_class_name(name):
        return classifier
    schemes = names.scheme_classes()
    found = names.matches(name, schemes) or [x for x in schemes if x.endswith(name)]
    return found[0] if len(found) == 1 else name


def _split(options: str) -> list[str]:
    return [str(word) for word in java_class("weka.core.Utils").splitOptions(options)]


def _refuse_loading(part: Part) -> None:
    flags = {"-load", "-serialized", _LOADING_OPTIONS.get(part.name)}
    if part.name in _LOADING_CLASSES or not flags.isdisjoint(part.words):
        raise WekaError(
            f"{part.name or 'Weka'} would load a serialised Java object, which can run any code. "
            "Name a learner to train instead."
        )


def _absent_class(error: Any) -> str | None:
    """Each version of Weka has its own words for it."""
    message = str(error.getMessage())
    if found := re.search(r"(?:class called:|Unable to find class) '?([\w.]+)", message):
        return found[1]
    return message if isinstance(error, java_class("java.lang.ClassNotFoundException")) else None
