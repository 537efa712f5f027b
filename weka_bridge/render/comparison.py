"""The table of `compare`."""

import json
import math
from collections.abc import Sequence
from typing import Any

from weka_bridge.measures.measures import MEASURES, Measure, find_measure
from weka_bridge.render.java_numbers import fixed, trimmed
from weka_bridge.render.tables import Grid, to_csv, with_nulls

Record = dict[str, Any]

_SHOWN = ("pct_correct", "kappa", "weighted_f_measure", "weighted_roc_area")
_NOT_FLAT = ("classes", "confusion_matrix", "notes")


def render_comparison(records: Sequence[Record], format: str, metric: str | None = None) -> str:
    if format == "json":
        return to_json(records)
    if format == "csv":
        names = [name for name in records[0] if name not in _NOT_FLAT]
        return to_csv([names, *([record[name] for name in names] for record in records)])
    return _grid(records, metric).render(format)


def to_json(records: Sequence[Record]) -> str:
    """Strict JSON, one object a line; an undefined figure is null."""
    lines = (json.dumps(with_nulls(record)) for record in records)
    return "[\n" + ",\n".join(lines) + "\n]\n"


def number(value: float, measure: Measure) -> str:
    return "?" if math.isnan(value) else fixed(value, measure.decimals)


def _grid(records: Sequence[Record], metric: str | None) -> Grid:
    asked = [find_measure(metric).name] if metric else []
    measures = [MEASURES[name] for name in dict.fromkeys([*_SHOWN, *asked])]
    several = len({record["dataset"] for record in records}) > 1
    keys = ["dataset", "learner"] if several else ["learner"]

    def cells(record: Record) -> list[str]:
        if record["error"]:
            return [f"failed: {record['error']}"]
        size = record["model_size"]
        return [
            *(number(record[measure.name], measure) for measure in measures),
            "" if math.isnan(size) else f"{size:,.0f} {record['model_unit']}",
            f"{record['fit_seconds'] + record['predict_seconds']:.2f}",
        ]

    return Grid(
        [
            *(["Data set"] if several else []),
            "Learner",
            *(m.label for m in measures),
            "Model size",
            "Time s",
        ],
        [[*(record[key] for key in keys), *cells(record)] for record in records],
        text_columns=len(keys),
        title=_title(records, several),
        notes=_notes(records, measures, keys),
    )


def _title(records: Sequence[Record], several: bool) -> str:
    first = records[0]
    title = f"{first['folds']}-fold cross-validation, seed {first['seed']}"
    if first["mechanism"]:
        rates = sorted({f"{record['missing_rate']:.1%}" for record in records})
        title += f", {' to '.join(dict.fromkeys([rates[0], rates[-1]]))} of the values blanked"
        title += f" ({first['mechanism'].upper()})"
    title += f", Weka {first['weka_version']}"
    return title if several else f"{first['dataset']}: {title}"


def _notes(records: Sequence[Record], measures: Sequence[Measure], keys: list[str]) -> list[str]:
    notes = []
    for record in records:
        texts = list(record["notes"])
        if not math.isnan(record["pct_decided_by_rule"]):
            texts.insert(0, rule_figures(record))
        notes += [f"{', '.join(record[key] for key in keys)}: {text}" for text in texts]
    if any(math.isnan(r[m.name]) for r in records for m in measures if not r["error"]):
        notes.append("? is undefined, as in Weka: F, for one, when a class is never predicted.")
    return notes


def rule_figures(scores: dict[str, float]) -> str:
    return (
        f"{scores['pct_decided_by_rule']:.1f}% of test rows were decided by a rule; on average "
        f"{trimmed(scores['rules'], 1)} rules of {scores['conditions_per_rule']:.2f} conditions."
    )
