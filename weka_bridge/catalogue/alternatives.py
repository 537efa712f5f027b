"""The braces of tuning: "j48 -C {0.1,0.25}" stands for two learners to choose between."""

import math
import re
from itertools import product

from weka_bridge.errors import UsageError

MAX_CANDIDATES = 200

# Braces that are a whole word or value: so not those of a pattern such as a{1,3}.
_BRACES = re.compile(r"""(?<![^\s=+])\{([^{}]*,[^{}]*)\}(?![^\s+"'])""")
_OPTION_BEFORE = re.compile(r"(?:[\w-]+=|(?<!\S)--?[A-Za-z][\w-]*\s+)$")
_COMMA = re.compile(r",(?![^(\[]*[)\]])")  # but not inside (10,10)


def alternatives(spec: str) -> dict[str, str]:
    """Each combination's learner, under the choices that make it; empty without any braces."""
    pieces = _BRACES.split(spec)
    around = pieces[::2]
    choices = [[value.strip() for value in _COMMA.split(listed)] for listed in pieces[1::2]]
    if (count := math.prod(map(len, choices))) > MAX_CANDIDATES:
        raise UsageError(
            f"{spec} has {count:,} combinations, over the limit of {MAX_CANDIDATES}. List fewer."
        )
    options = [found[0] if (found := _OPTION_BEFORE.search(text)) else "" for text in around]
    return {
        " ".join(
            option + (value or "(nothing)") for option, value in zip(options, values, strict=False)
        ): "".join(text + value for text, value in zip(around, (*values, ""), strict=True))
        for values in (product(*choices) if choices else ())
    }
