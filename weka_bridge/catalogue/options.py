"""A Python estimator's options, written `min_rows=5` or `--min-rows 5`."""

import ast
import shlex
from contextlib import suppress
from typing import Any

from weka_bridge.errors import UsageError, suggestion


def parse_options(name: str, text: str, defaults: dict[str, Any]) -> dict[str, Any]:
    try:
        words = shlex.split(text)
    except ValueError:
        raise UsageError(f"The options of {name} have an unclosed quote: {text}") from None
    known, chosen = {key.lower(): key for key in defaults} | {key: key for key in defaults}, {}
    while words:
        written, equals, value = words.pop(0).partition("=")
        key = known.get(word := written.lstrip("-").replace("-", "_"))
        if key is None:
            hint = suggestion(word, defaults) if defaults else "It takes none."
            raise UsageError(f"{name} has no option {written!r}. {hint}")
        if not equals:
            is_bare = not words or words[0].startswith("--") or "=" in words[0].split(" ")[0]
            if is_bare and not isinstance(defaults[key], bool):
                raise UsageError(f"The option {written} of {name} needs a value.")
            value = "true" if is_bare else words.pop(0)
        chosen[key] = _value(value)
    return chosen


def _value(text: str) -> Any:
    """A number, true, false, none, or a list such as (10,10); anything else is a word."""
    for read in (int, float, *[ast.literal_eval] * text.startswith(("(", "["))):
        with suppress(ValueError, SyntaxError, TypeError):
            return read(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
