import json
import textwrap
from typing import Annotated, Any, Literal

import typer

from weka_bridge.cli import console

_HOW_TO = """Options follow the name, in quotes: "ila4 prediction=first", "j48 -C 0.1".
A treatment goes before any learner: knni+j48.
Any of Weka's classes is a learner too: "weka.classifiers.lazy.IBk -K 3".
For what a learner's options mean: weka-bridge learners NAME"""


def learners(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Explain this one's options.")
    ] = None,
    format: Annotated[Literal["text", "json"], typer.Option("--format", help="The form.")] = "text",
) -> None:
    """List each learner, its options, and what it does with missing values."""
    from weka_bridge.catalogue import notation

    entries = notation.learners(name)
    if format == "json":
        console.result(json.dumps(entries, indent=1))
        return
    blocks = [_block(entry, in_full=name is not None) for entry in entries]
    console.result("\n\n".join(blocks if name else [*blocks, _HOW_TO]))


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
        weka_options = f"those of {entry['class_name']}" if entry["origin"] == "Weka" else "none"
        fields.append(("Options:", " ".join(settings.values()) or weka_options))
    lines = [
        textwrap.fill(
            text or "-", 100, initial_indent=f"  {label:<23} ", subsequent_indent=" " * 26
        )
        for label, text in fields
    ]
    return "\n".join([f"{name}: {entry['summary']} [{entry['origin']}]", *lines])
