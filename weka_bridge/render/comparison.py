"""The table of `compare`."""

import math
from collections.abc import Sequence
from dataclasses import replace

from weka_bridge.measures.measures import MEASURES, NEED_POSITIVE, Measure, find_measure
from weka_bridge.render.java_numbers import fixed, trimmed
from weka_bridge.render.tables import Grid, Record, records_csv, records_json, with_nulls

_SHOWN = ("pct_correct", "kappa", "weighted_f_measure", "weighted_roc_area")
_NOT_FLAT = ("classes", "confusion_matrix", "notes", "findings")


def render_comparison(records: Sequence[Record], format: str) -> str:
    if format == "json":
        return records_json(map(with_nulls, records))
    if format == "csv":
        return records_csv([{k: x for k, x in r.items() if k not in _NOT_FLAT} for r in records])
    return comparison_grid(records).render(format)


def number(value: float, measure: Measure) -> str:
    return "?" if math.isnan(value) else fixed(value, measure.decimals)


def early_line(record: Record, metric: str | None, with_dataset: bool) -> str:
    """A learner's figures, while the others still run."""
    names = dict.fromkeys([find_measure(metric or _SHOWN[0]).name, *_SHOWN])
    figures = (f"{MEASURES[x].label} {number(record.get(x, math.nan), MEASURES[x])}" for x in names)
    name = f"{record['dataset']}, " * with_dataset + record["learner"]
    return f"{name:<14} {'  '.join(figures)}"


def finding_lines(records: Sequence[Record]) -> list[str]:
    """What the guards did, under each data set's name."""
    return [f"{name}: {text}" for name, r in _by_dataset(records).items() for text in r["findings"]]


def positive_text(label: str, threshold: float | None) -> str:
    when = f", predicted from a probability of {threshold:g}" if threshold else ""
    return f"The positive class is {label!r}{when}."


def guess_text(majority_pct_correct: float) -> str:
    return f"Always guessing the commonest class scores {fixed(majority_pct_correct, 2)}%."


def interval_text(low: float, high: float, measure: Measure) -> str:
    """Its ends are rough, so percentages get one decimal."""
    rough = replace(measure, decimals=1) if measure.label.endswith("%") else measure
    return "?" if math.isnan(low) else f"{number(low, rough)} to {number(high, rough)}"


def _by_dataset(records: Sequence[Record]) -> dict[str, Record]:
    return {record["dataset"]: record for record in records}


def comparison_grid(records: Sequence[Record]) -> Grid:
    ranked = MEASURES[records[0]["metric"]]
    by_class = ("sensitivity", "specificity") * any(r["positive"] is not None for r in records)
    measures = [MEASURES[name] for name in dict.fromkeys([*_SHOWN, *by_class, ranked.name])]
    several = len(_by_dataset(records)) > 1
    keys = ["dataset", "learner"] if several else ["learner"]
    after_ranked = measures.index(ranked) + 1

    def cells(record: Record) -> list[str]:
        if record["error"]:
            return [f"failed: {record['error']}"]
        figures = [number(record[x.name], x) if _applies(x, record) else "" for x in measures]
        interval = interval_text(record["metric_low"], record["metric_high"], ranked)
        figures.insert(after_ranked, interval + (" *" if record["worse_than_best"] else "  "))
        size = record["model_size"]
        return [
            *figures,
            "" if math.isnan(size) else f"{size:,.0f} {record['model_unit']}",
            f"{record['fit_seconds'] + record['predict_seconds']:.2f}",
        ]

    labels = [measure.label for measure in measures]
    labels.insert(after_ranked, "95% interval")
    return Grid(
        [*(["Data set"] if several else []), "Learner", *labels, "Model size", "Time s"],
        [[*(record[key] for key in keys), *cells(record)] for record in records],
        text_columns=len(keys),
        title=_title(records, several),
        notes=[*_verdict(records), *_baselines(records, several), *_notes(records, measures, keys)],
        preface=finding_lines(records) if several else records[0]["findings"],
    )


def _applies(measure: Measure, record: Record) -> bool:
    return measure.name not in NEED_POSITIVE or record["positive"] is not None


def _baselines(records: Sequence[Record], several: bool) -> list[str]:
    lines = []
    for name, record in _by_dataset(records).items():
        line = f"{name}: " * several + guess_text(record["majority_pct_correct"])
        if record["positive"] is not None:
            line += f" {positive_text(record['positive'], record['threshold'])}"
        lines.append(line)
    return lines


def _verdict(records: Sequence[Record]) -> list[str]:
    marks = [r["worse_than_best"] for r in records if r["worse_than_best"] is not None]
    if any(marks):
        return ["* Really worse than the best, allowing for the best having been picked."]
    has_rivals = len(marks) > len(_by_dataset(records))
    return ["No learner is worse than the best by more than luck could explain."] * has_rivals


def _title(records: Sequence[Record], several: bool) -> str:
    first = records[0]
    title, seed, runs = f"{first['folds']}-fold cross-validation", first["seed"], first["runs"]
    title += f", seed {seed}" if runs == 1 else f", {runs} runs, seeds {seed} to {seed + runs - 1}"
    if first["mechanism"]:
        rates = [record["missing_rate"] for record in records]
        ends = dict.fromkeys(f"{rate:.1%}" for rate in (min(rates), max(rates)))
        title += f", {' to '.join(ends)} of the values blanked ({first['mechanism'].upper()})"
    title += f", Weka {first['weka_version']}"
    return title if several else f"{first['dataset']}: {title}"


def _notes(records: Sequence[Record], measures: Sequence[Measure], keys: list[str]) -> list[str]:
    notes = []
    for record in records:
        texts = list(record["notes"])
        if not math.isnan(record["pct_decided_by_rule"]):
            texts.insert(0, rule_figures(record))
        notes += [f"{', '.join(record[key] for key in keys)}: {text}" for text in texts]
    shown = (r[m.name] for r in records for m in measures if _applies(m, r) and not r["error"])
    if any(map(math.isnan, shown)):
        notes.append("? is undefined, as in Weka: F, for one, when a class is never predicted.")
    return notes


def rule_figures(scores: dict[str, float]) -> str:
    return (
        f"{scores['pct_decided_by_rule']:.1f}% of test rows were decided by a rule; on average "
        f"{trimmed(scores['rules'], 1)} rules of {scores['conditions_per_rule']:.2f} conditions."
    )
