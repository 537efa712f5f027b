import json
import textwrap
from typing import Annotated, Any, Literal

import typer

from weka_bridge.cli import console

_HOW_TO = """Options follow the name, in quotes: "ila4 prediction=first", "j48 -C 0.1".
A treatment goes before any learner: knni+j48.
Braces tune an option inside each fold: "knn n_neighbors={1,5,15}".
Any scikit-learn classifier or imputer is MODULE:CLASS: "sklearn.svm:SVC C=10", mine:Median+j48.
ALIAS=LEARNER names it in tables: "pruned=j48 -C 0.1".
For what a learner's options mean: weka-bridge learners NAME"""


def learners(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Explain this one's options.")
    ] = None,
    format: Annotated[Literal["text", "json"], typer.Option(help="The form.")] = "text",
) -> None:
    """List each learner, its options, and what it does with missing values."""
    from weka_bridge.catalogue import listing
    from weka_bridge.jvm.names import classifier_names

    entries = listing.learners(name)
    if format == "json":
        console.result(json.dumps(entries, indent=1, default=repr))
        return
    blocks = [_block(entry, in_full=name is not None) for entry in entries]
    if not name:
        every = f'Weka\'s classifiers, as in "IBk -K 3": {", ".join(classifier_names())}.'
        blocks += [textwrap.fill(every, 100), _HOW_TO]
    console.result("\n\n".join(blocks))


def _block(entry: dict[str, Any], in_full: bool) -> str:
    name = entry["name"] + "+" * (entry["kind"] == "treatment")
    settings = {key: f"{key}={value}" for key, value in entry["options"].items()}
    fields = [
        ("Missing in training:", entry["gaps_in_training"]),
        ("Missing at prediction:", entry["gaps_at_prediction"]),
    ]
    if in_full:
        fields += [(settings.get(key, key), text) for key, text in entry["option_help"].items()]
    else:
        others = "none" if entry["class_name"].isidentifier() else f"those of {entry['class_name']}"
        fields.append(("Options:", " ".join(settings.values()) or others))
    lines = [
        textwrap.fill(
            text or "-", 100, initial_indent=f"  {label:<23} ", subsequent_indent=" " * 26
        )
        for label, text in fields
    ]
    return "\n".join([f"{name}: {entry['summary']} [{entry['origin']}]", *lines])
