"""What `evaluate` returns, and its two printed forms."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pycore.schema import Floats
from weka_bridge.dataset import Attribute, Dataset
from weka_bridge.files.arff.tokens import quote
from weka_bridge.measures.certainty import estimate
from weka_bridge.measures.evaluation import Evaluation
from weka_bridge.measures.measures import MEASURES, NEED_POSITIVE, find_measure
from weka_bridge.measures.predictions import Predictions
from weka_bridge.measures.scores import majority_pct_correct
from weka_bridge.render.comparison import (
    guess_text,
    interval_text,
    number,
    positive_text,
    rule_figures,
)
from weka_bridge.render.java_numbers import trimmed
from weka_bridge.render.tables import Grid, one_line
from weka_bridge.render.weka_text import (
    areas_caveat,
    cost_matrix,
    evaluation_text,
    prediction_listing,
)
from weka_bridge.run.outcome import Outcome, Truth
from weka_bridge.shown import Shown


@dataclass(frozen=True, eq=False, repr=False)
class Report(Shown):
    learner: str
    data: Dataset  # where the test rows come from
    method: str  # "cross-validation", "test data" or "test split"
    versions: str
    model: str
    build_seconds: float
    folds: Sequence[tuple[Truth, Outcome]]
    evaluation: Evaluation
    scores: dict[str, float]
    findings: Sequence[str] = ()  # what the guards did
    costs: Floats | None = None

    @property
    def predictions(self) -> Predictions:
        return Predictions.pool(self.folds)

    def summary(self) -> str:
        """Weka's summary block, per-class table and confusion matrix."""
        if self.method == "cross-validation":
            return evaluation_text(self.evaluation, self.predictions)
        return evaluation_text(self.evaluation, self.predictions, f"Error on {self.method}")

    def listing(self, attributes: str = "0", distribution: bool = False) -> str:
        """Weka's `-p` listing, showing a range of attributes such as "1,3-5"; "0" for none."""
        shown = attribute_range(attributes, self.data)
        preposition = "under" if self.method == "cross-validation" else "on"
        return prediction_listing(
            f"Predictions {preposition} {self.method}",
            [Predictions.pool([fold]) for fold in self.folds],
            [self.data.attributes[j].name for j in shown],
            self._cells(shown),
            distribution,
        )

    def interval(self, measure: str = "pct_correct") -> tuple[float, float]:
        """The 95% interval of a measure."""
        return estimate([self.folds], find_measure(measure)).interval()

    def __repr__(self) -> str:
        heading = [f"Learner: {self.learner} ({self.versions})", *map(one_line, self.findings)]
        parts = [
            "\n".join(heading),
            "=== Classifier model (full training set) ===",
            self.model.strip("\n"),
            f"Time taken to build model: {trimmed(self.build_seconds, 2)} seconds",
        ]
        if "pct_decided_by_rule" in self.scores:
            parts.append(rule_figures(self.scores))
        if self.scores["instances"]:
            parts.append(self._how_sure())
        parts += areas_caveat(self.evaluation, self.predictions)
        if self.costs is not None:
            parts.append(cost_matrix(self.costs))
        return "\n\n".join(parts) + "\n\n\n" + self.summary()

    def _how_sure(self) -> str:
        """Accuracy and the positive class's measures, with their intervals."""
        positive, preface = self.folds[0][0].positive, guess_text(majority_pct_correct(self.folds))
        if positive:
            label = self.evaluation.labels[positive.code]
            preface += f" {positive_text(label, positive.threshold)}"
        rows = []
        for name in ("pct_correct", *((*NEED_POSITIVE, "brier") if positive else ())):
            measure = MEASURES[name]
            interval = interval_text(*self.interval(name), measure)
            rows.append([measure.label, number(self.scores[name], measure), interval])
        return Grid(["", "Figure", "95% interval"], rows, title=preface).render("table").rstrip()

    def _cells(self, shown: list[int]) -> Iterator[str]:
        attributes = [self.data.attributes[j] for j in shown]
        for truth, _ in self.folds:
            for row in self.data.values[truth.rows][:, shown].tolist():
                yield ",".join(map(_cell, attributes, row))


def attribute_range(text: str, data: Dataset) -> list[int]:
    """The positions in one of Weka's ranges, less the class."""
    shown: set[int] = set()
    for part in [] if text.strip() == "0" else text.split(","):
        span = re.fullmatch(r"\s*(\d+|first)-(\d+|last)\s*", part)
        ends = [data.position(end.strip()) for end in (span.groups() if span else [part])]
        shown |= set(range(min(ends), max(ends) + 1))
    return sorted(shown - {data.class_index})


def _cell(attribute: Attribute, value: float) -> str:
    if math.isnan(value):
        return "?"
    return quote(attribute.labels[int(value)]) if attribute.labels else trimmed(value, 6)
