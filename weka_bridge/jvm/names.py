"""Weka's classes by their short names, read from the jars without starting Java."""

import csv
import re
import zipfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from weka_bridge.errors import suggestion
from weka_bridge.jvm.installation import class_path, weka_command, weka_home, wrapper_folder

SHORT_NAMES = {
    "j48": "weka.classifiers.trees.J48",
    "jrip": "weka.classifiers.rules.JRip",
    "logistic": "weka.classifiers.functions.Logistic",
    "naivebayes": "weka.classifiers.bayes.NaiveBayes",
    "randomforest": "weka.classifiers.trees.RandomForest",
}

# Deeper packages hold the parts of classifiers, such as kernels.
_CLASSIFIER = re.compile(r"weka\.classifiers\.(?!evaluation)(meta\.nestedDichotomies|\w+)\.\w+")

_SCHEME = re.compile(
    r"weka\.(attributeSelection|classifiers|clusterers|filters|core\.(neighbours|\w+Distance$))"
)

# These predict only numbers, or only apply a saved model; they may still serve inside another.
_NOT_OFFERED = {
    "AdditiveRegression",
    "GaussianProcesses",
    "LinearRegression",
    "M5P",
    "M5Rules",
    "RegressionByDiscretization",
    "SerializedClassifier",
    "SimpleLinearRegression",
    "SMOreg",
}


def class_and_options(scheme: str) -> tuple[str, str]:
    """Split "j48 -C 0.1" into Weka's class name and its options."""
    name, *options = scheme.split(maxsplit=1) or [""]
    return full_class_name(name) or name, "".join(options).strip()


def full_class_name(name: str) -> str | None:
    """The one classifier that "IBk", "ibk" or "lazy.IBk" stands for, in Weka or its packages."""
    if name.lower() in SHORT_NAMES:
        return SHORT_NAMES[name.lower()]
    for jars in (class_path()[:1], package_jars()):  # installing a package changes no name
        if found := matches(name, (x for jar in jars for x in _classifiers_in(jar))):
            return found[0] if len(found) == 1 else None
    return None


def classifier_names() -> dict[str, str]:
    """Each short name that can be given as a learner, in order, with its class."""
    found = {short_name(x) for jar in _jars() for x in _classifiers_in(jar)} - _NOT_OFFERED
    return {name: full for name in sorted(found, key=str.lower) if (full := full_class_name(name))}


def scheme_classes() -> list[str]:
    """What an option may name, in Weka and its packages: also filters, kernels and searches."""
    return [name for jar in _jars() for name in _classes_in(jar) if _SCHEME.match(name)]


def is_wekas_own(class_name: str) -> bool:
    return class_name in _classes_in(class_path()[0])


def matches(name: str, classes: Iterable[str]) -> list[str]:
    """The classes whose last names are these, in any letter case."""
    ending = "." + name.lower().removeprefix(".")
    return sorted({full for full in classes if f".{full.lower()}".endswith(ending)})


def short_name(class_name: str) -> str:
    return class_name.rpartition(".")[2]


def package_advice(name: str) -> str | None:
    """Which Weka package has a class that is not installed, and how to install it."""
    with (wrapper_folder() / "pkg_suggestions.csv").open(encoding="utf-8") as file:
        packages = {full: package for package, full in csv.reader(file)}
    for full in matches(name, packages):
        return (
            f"{short_name(full)} is in the Weka package {packages[full]}. Install it in Weka, "
            "under Tools > Package manager, or with: "
            + weka_command("weka.core.WekaPackageManager", "-install-package", packages[full])
        )
    return None


def no_such_class(name: str) -> str:
    """The whole message for a class that Weka cannot find."""
    if advice := package_advice(name):
        return advice
    hint = suggestion(short_name(name), classifier_names())
    return (
        f"Weka has no class {name}. {hint + ' ' if hint.endswith('?') else ''}If it belongs to a "
        "Weka package, install that in Weka, under Tools > Package manager."
    )


def package_jars() -> list[Path]:
    return sorted(weka_home().glob("packages/*/*.jar"))


def _jars() -> list[Path]:
    return [class_path()[0], *package_jars()]


@cache
def _classes_in(jar: Path) -> list[str]:
    try:
        with zipfile.ZipFile(jar) as archive:
            members = archive.namelist()
    except (OSError, zipfile.BadZipFile):  # Weka too passes over a damaged package
        return []
    return [x[:-6].replace("/", ".") for x in members if re.fullmatch(r"weka/[\w/]+\.class", x)]


@cache
def _classifiers_in(jar: Path) -> list[str]:
    """What belongs in Weka's menus has a `globalInfo`; its helpers and base classes have none."""
    names = list(filter(_CLASSIFIER.fullmatch, _classes_in(jar)))
    if not names:
        return []
    with zipfile.ZipFile(jar) as archive:
        return [x for x in names if b"globalInfo" in archive.read(f"{x.replace('.', '/')}.class")]
