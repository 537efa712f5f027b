"""The text of `cluster`: Weka's layout for each clusterer, and one table for all."""

import json
import math
from collections.abc import Sequence

import numpy as np

from weka_bridge.measures.clusters import Clustering
from weka_bridge.render.java_numbers import aligned
from weka_bridge.render.tables import Grid, optional, records_csv

SUMMARY_COLUMNS = {
    "clusterer": ("Clusterer", "s"),
    "clusters": ("Clusters", "d"),
    "pct_incorrect": ("Incorrect %", ".2f"),
    "mean_class_error": ("Mean class error", ".3f"),
    "adjusted_rand": ("Adjusted Rand", ".3f"),
    "fit_seconds": ("Seconds", ".2f"),
}


def summary(clusterings: Sequence[Clustering], format: str, notes: Sequence[str]) -> str:
    records = [clustering.record() for clustering in clusterings]
    if format == "json":
        return json.dumps(records, indent=2)
    if format == "csv":
        return records_csv(records)
    return summary_grid(clusterings, notes).render(format)


def summary_grid(clusterings: Sequence[Clustering], notes: Sequence[str]) -> Grid:
    records = [clustering.record() for clustering in clusterings]
    shown = {
        key: x for key, x in SUMMARY_COLUMNS.items() if any(r[key] is not None for r in records)
    }
    rows = [[optional(r[key], style) for key, (_, style) in shown.items()] for r in records]
    return Grid([title for title, _ in shown.values()], rows, notes=notes)


def section(clustering: Clustering) -> str:
    """The model, any choice by BIC, and Weka's evaluation."""
    parts = [f"=== {clustering.name} ===", clustering.model.describe().strip("\n")]
    scores = getattr(clustering.model, "bic_by_components_", {})
    if scores:
        rows = [
            [str(k), f"{score:.1f}", "chosen" * (k == clustering.n_clusters and len(scores) > 1)]
            for k, score in scores.items()
        ]
        parts.append(Grid(["Clusters", "BIC", ""], rows, text_columns=0).render("table").rstrip())
    return "\n\n".join([*parts, evaluation_text(clustering)])


def evaluation_text(clustering: Clustering) -> str:
    """What Weka's ClusterEvaluation prints after the model."""
    sizes = clustering.sizes
    number_width, size_width = _digits(clustering.n_clusters), _digits(clustering.weights.sum())
    text = "Clustered Instances\n\n"
    for c in np.flatnonzero(sizes):
        share = aligned(sizes[c] / sizes.sum() * 100, 3, 0)
        size = _count(sizes[c], size_width, clustering)
        text += f"{aligned(float(c), number_width, 0)}      {size} ({share}%)\n"
    if unclustered := int((clustering.labels < 0).sum()):
        text += f"\nUnclustered instances : {unclustered}"
    if clustering.log_likelihood is not None:
        text += f"\n\nLog likelihood: {aligned(clustering.log_likelihood, 1, 5)}\n"
    return text + _classes_to_clusters(clustering)


def _classes_to_clusters(clustering: Clustering) -> str:
    target, counts = clustering.target, clustering.counts
    if target is None or not counts.any():
        return ""
    used = np.flatnonzero(counts.any(axis=0))
    number_width = _digits(clustering.n_clusters)
    width = max(_digits(counts.max()), number_width)
    full_width = len(_count(0, width, clustering))
    lines = [
        f"\n\nClass attribute: {target.name}\nClasses to Clusters:\n",
        "".join(f" {c:>{full_width}}" for c in used) + "  <-- assigned to cluster",
    ]
    for label, row in zip(target.labels, counts[:, used], strict=True):
        lines.append("".join(f" {_count(x, width, clustering)}" for x in row) + f" | {label}")
    lines.append("")
    for c, matched in zip(used, clustering.matched_classes[used], strict=True):
        label = "No class" if matched < 0 else target.labels[matched]
        lines.append(f"Cluster {c:>{number_width}} <-- {label}")
    share = aligned(clustering.pct_incorrect, 8, 4)
    lines.append(
        f"\nIncorrectly clustered instances :\t{round(clustering.incorrect, 4)}\t{share} %"
    )
    return "\n".join(lines) + "\n"


def _digits(number: float) -> int:
    """Weka's field width, rounding error and all: 1000 gets three digits."""
    return int(math.log(max(number, 1)) / math.log(10)) + 1


def _count(value: float, digits: int, clustering: Clustering) -> str:
    return aligned(value, digits, 0) if clustering.has_whole_weights else f"{value:{digits + 3}.2f}"
