"""A fitted rule learner's rules as text, a table or JSON. `limit` keeps only the strongest."""

import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from pycore.discretize import Interval
from pycore.ila.rules import Condition, rules_text, strongest
from weka_bridge.catalogue.notation import is_weka
from weka_bridge.render.tables import Grid, printable, to_csv


def as_text(model: Any, limit: int | None = None) -> str:
    if is_weka(model):
        return printable(rules_text(model.rules_, "JRIP", model.class_name_, limit))
    return printable(model.describe(limit))


def as_csv(model: Any, limit: int | None = None) -> str:
    frame = model.rules_frame().iloc[strongest(model.rules_, limit)]
    return to_csv([list(frame.columns), *frame.itertuples(index=False)])


def as_table(format: str, model: Any, limit: int | None = None) -> str:
    frame = model.rules_frame().iloc[strongest(model.rules_, limit)]
    figures = [name for name in ("weight", "support", "confidence") if name in frame]
    rows = [
        [rule["conditions"], str(rule["class"]), *(f"{round(rule[x], 3):g}" for x in figures)]
        for rule in frame.to_dict("records")
    ]
    return Grid(["If", "Then", *map(str.capitalize, figures)], rows, text_columns=2).render(format)


def as_json(model: Any, limit: int | None = None) -> str:
    """A list of rules, each with its conditions as objects."""
    rules, records = model.rules_, model.rules_frame().to_dict("records")
    listed = [
        {name: _plain(cell) for name, cell in records[r].items() if name != "filled"}
        | {"conditions": [_condition(condition) for condition in rules[r].conditions]}
        for r in strongest(rules, limit)
    ]
    return json.dumps(listed, indent=2) + "\n"


def _condition(condition: Condition) -> dict[str, Any]:
    value = condition.value
    parts = vars(value) if isinstance(value, Interval) else {"value": value}
    plain = {name: _plain(part) for name, part in parts.items()}
    return {"attribute": condition.attribute, **plain, "filled": condition.filled}


def _plain(value: Any) -> Any:
    """What JSON can hold: NaN becomes null, and a time its ISO 8601 text."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


FORMATS: dict[str, Callable[[Any, int | None], str]] = {
    "text": as_text,
    "csv": as_csv,
    "json": as_json,
    "markdown": partial(as_table, "markdown"),
    "latex": partial(as_table, "latex"),
}
