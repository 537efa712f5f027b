"""ILA4's rules with learnt weights. The method is this project's, not the paper's."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted

from pycore.base import ModelSize, TableClassifier
from pycore.discretize import Discretizer
from pycore.ila.classifier import BUDGET, ILA4
from pycore.ila.rules import Condition, Rule, rules_frame
from pycore.ila.ruleset import KINDS, RuleSet
from pycore.labels import common_labels
from pycore.options import POSITIVE, SEED, OptionRules
from pycore.schema import Floats, Ints, Table, Target
from pycore.stored import Stored

MIN_SUPPORT = 5  # rows of average weight
MAX_RULES = 1000  # of ILA4's, and as many single conditions
MAX_LABELS = 100  # of one column, as single conditions
MAX_SEARCH_ROWS = 5000
MAX_CELLS = 20_000_000  # rows x (rules + classes), when the weights are fitted
BLOCK = 2048  # rows predicted at a time
DESCRIBED_RULES = 20
EXPLAINED_RULES = 8

Premise = tuple[tuple[int, int], ...]  # the column and the value of each condition


@dataclass(frozen=True)
class WeightedRule(Rule):
    """A rule that adds `weights[c]` to the log-odds of each class c, in declared order.

    `label` is the class that gains most, and `weight` its lead over the others' mean.
    """

    weight: float
    weights: tuple[float, ...]


class WeightedILA4(TableClassifier):
    """ILA4's rules and all single conditions, weighted by logistic regression.

    A condition on a gap holds in part: by how common its value was in training.

    Parameters
    ----------
    penalty : float
        How hard the weights are pulled towards zero (L2; scikit-learn's 1 / C).
    budget : int
        The work allowed for ILA4's exact search, in millions of steps.
    random_state : int
        The seed of the sample that rules are searched in, when there are over 5,000 rows.

    Attributes
    ----------
    rules_ : list of WeightedRule, the most influential first.

    Examples
    --------
    >>> X = pd.DataFrame({"sky": ["sun", "sun", "rain", "rain", None]})
    >>> model = WeightedILA4().fit(X, ["out", "out", "in", "in", "out"])
    >>> sorted(str(rule) for rule in model.rules_)
    ['sky = rain -> in', 'sky = sun -> out']
    """

    present_: Ints  # the classes that had rows
    weights_: Floats  # (rules, present classes)
    intercepts_: Floats
    counts_: Floats  # (rules, present classes)
    kinds_: list[str]
    premises_: Ints  # (rules, longest rule) positions in conditions_
    discretizer_: Discretizer

    option_rules = OptionRules(penalty=POSITIVE, budget=BUDGET, random_state=SEED)
    stored = Stored(
        "discretizer_ conditions_ frequencies_ premises_ kinds_ present_ "
        "weights_ intercepts_ counts_"
    )

    def __init__(self, penalty: float = 2.0, budget: int = 10, random_state: int = 0) -> None:
        self.penalty = penalty
        self.budget = budget
        self.random_state = random_state

    def _fit(self, table: Table, target: Target) -> None:
        self.__dict__.pop("rules_", None)
        order = np.random.default_rng(self.random_state).permutation(len(table))
        rows = np.sort(order[:MAX_SEARCH_ROWS])
        ila = ILA4(budget=self.budget).fit_table(table.take(rows), target.take(rows))
        self.discretizer_ = ila.discretizer_
        table = self.discretizer_.transform(table)
        least = MIN_SUPPORT * target.weights.mean()
        kinds = _single_conditions(table, target) | _supported_rules(ila.rule_set_, least)
        rows = np.sort(order[: MAX_CELLS // (len(kinds) + target.n_classes)])
        self._store(list(kinds), table, target.weights)

        activations, target = self._activations(table.values[rows]), target.take(rows)
        self.present_ = np.unique(target.codes)
        self.weights_, self.intercepts_ = _fit_weights(activations, target, self.penalty)
        weighed = (target.codes[:, None] == self.present_) * target.weights[:, None]
        self.counts_ = activations.T @ weighed
        self.kinds_ = list(kinds.values())

        influence = activations.std(axis=0) * np.ptp(self.weights_, axis=1)
        best = np.argsort(-influence, kind="stable")
        self.premises_, self.kinds_ = self.premises_[best], [self.kinds_[r] for r in best]
        self.weights_, self.counts_ = self.weights_[best], self.counts_[best]

    def _store(self, premises: list[Premise], table: Table, weights: Floats) -> None:
        """Keep each distinct condition once, and each rule as their numbers, padded with -1."""
        conditions = sorted({condition for premise in premises for condition in premise})
        number = {condition: k for k, condition in enumerate(conditions)}
        self.conditions_ = np.array(conditions, np.intp).reshape(-1, 2)
        self.premises_ = np.full((len(premises), max(map(len, premises), default=0)), -1)
        for row, premise in zip(self.premises_, premises, strict=True):
            row[: len(premise)] = [number[condition] for condition in premise]
        columns = table.values.T
        self.frequencies_ = np.array(
            [weights @ (columns[j] == v) / (weights @ (columns[j] >= 0)) for j, v in conditions]
        )

    def _activations(self, cells: Floats) -> Floats:
        """How far each rule holds on each discretised row, of shape (rows, rules)."""
        columns, values = self.conditions_.T
        cells = cells.T[columns]
        holds = np.where(np.isnan(cells), self.frequencies_[:, None], cells == values[:, None])
        activations = np.ones((len(self.premises_), cells.shape[1]))
        for conditions in self.premises_.T:
            activations[conditions >= 0] *= holds[conditions[conditions >= 0]]
        return activations.T

    def _distribution(self, table: Table) -> Floats:
        cells = self.discretizer_.transform(table).values
        result = np.zeros((len(table), len(self.class_labels_)))
        for start in range(0, len(table), BLOCK):
            scores = self._activations(cells[start : start + BLOCK]) @ self.weights_
            result[start : start + BLOCK, self.present_] = softmax(
                scores + self.intercepts_, axis=1
            )
        return result

    @cached_property
    def rules_(self) -> list[WeightedRule]:
        check_is_fitted(self, "weights_")
        values = [self.discretizer_.values_of(j) for j in range(self.n_features_in_)]
        conditions = [Condition(self.columns_[j].name, values[j][v]) for j, v in self.conditions_]
        declared = np.zeros((len(self.weights_), len(self.class_labels_)))
        declared[:, self.present_] = self.weights_
        return [
            WeightedRule(
                tuple(conditions[k] for k in self.premises_[r] if k >= 0),
                self.class_labels_[self.present_[best]],
                self.kinds_[r],
                support=float(self.counts_[r].sum()),
                confidence=float(self.counts_[r, best] / (self.counts_[r].sum() or np.nan)),
                weight=float(_lead(self.weights_[r], best)),
                weights=tuple(declared[r].tolist()),
            )
            for r, best in enumerate(self.weights_.argmax(axis=1))
        ]

    def rules_frame(self) -> pd.DataFrame:
        """The rules as a table, with each one's weight, and what it adds to every class."""
        weights = {"weight": [rule.weight for rule in self.rules_]}
        for c, label in enumerate(self.class_labels_):
            weights[f"weight[{label}]"] = [rule.weights[c] for rule in self.rules_]
        shared = rules_frame(self.rules_).drop(columns="filled")
        return pd.concat([shared, pd.DataFrame(weights)], axis=1)

    def describe(self, limit: int | None = DESCRIBED_RULES) -> str:
        """The `limit` most influential rules, each after its weight in log-odds."""
        title, shown = "Weighted ILA4 rules:", self.rules_[:limit]
        lines = [title, "=" * len(title), ""]
        lines += [f"{rule.weight:+.2f}  {rule.text(self.class_name_)}" for rule in shown]
        if len(shown) < len(self.rules_):
            lines.append(f"... and {len(self.rules_) - len(shown):,} weaker rules, left out.")
        return "\n".join([*lines, "", f"Number of Rules : {len(self.rules_)}", ""])

    def explain(self, X: Any) -> list[str]:
        """For each row, what each rule adds to the log-odds of its class against the next best."""
        cells = self.discretizer_.transform(self._hide_unseen(self._read_new(X))).values
        return [self._explain(self._activations(row[None])[0]) for row in cells]

    def _explain(self, activations: Floats) -> str:
        chances = softmax(activations @ self.weights_ + self.intercepts_)
        ranked = np.argsort(-chances, kind="stable")[:2]
        labels = [self.class_labels_[c] for c in self.present_[ranked]]
        if len(ranked) == 1:
            return f"{labels[0]} (100.0%): training had no other class"
        best, second = ranked
        parts = activations * (self.weights_[:, best] - self.weights_[:, second])
        base = self.intercepts_[best] - self.intercepts_[second]
        total = f"log-odds {base + parts.sum():+.2f} against {labels[1]}"
        lines = [f"{labels[0]} ({chances[best]:.1%}): {total}"]
        order = np.argsort(-abs(parts), kind="stable")[: np.count_nonzero(parts)]
        for r in order[:EXPLAINED_RULES].tolist():
            partly = f" (gaps: holds {activations[r]:.0%})" if activations[r] < 1 else ""
            lines.append(f"  {parts[r]:+.2f}  rule {r + 1}: {self.rules_[r]}{partly}")
        if len(rest := order[EXPLAINED_RULES:]):
            lines.append(f"  {parts[rest].sum():+.2f}  the other rules that apply ({len(rest)})")
        return "\n".join([*lines, f"  {base:+.2f}  before any rule"])

    def size(self) -> ModelSize:
        return ModelSize(len(self.weights_), "rules")


def _fit_weights(activations: Floats, target: Target, penalty: float) -> tuple[Floats, Floats]:
    """Multinomial weights (rules, present classes) and intercepts."""
    totals = target.class_weights()[np.unique(target.codes)]
    if len(totals) == 1 or not activations.size:
        return np.zeros((activations.shape[1], len(totals))), np.log(totals / totals.sum())
    # For two classes scikit-learn fits the difference of their weights, whose square is twice
    # the sum of theirs. Centred columns take far fewer steps.
    halves = np.array([[-0.5, 0.5]]) if len(totals) == 2 else np.eye(len(totals))
    model = LogisticRegression(C=(2 if len(totals) == 2 else 1) / penalty, max_iter=200)
    centre = activations.mean(axis=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(activations - centre, target.codes, target.weights / target.weights.mean())
    weights = model.coef_.T @ halves
    return weights, model.intercept_ @ halves - centre @ weights


def _single_conditions(table: Table, target: Target) -> dict[Premise, str]:
    """All of them; or if they are too many, those under which the classes' shares move most."""
    found = [(j, common_labels(cells, MAX_LABELS)) for j, cells in enumerate(table.values.T)]
    pairs = [(j, value) for j, values in found if len(values) > 1 for value in values.tolist()]
    if len(pairs) > MAX_RULES:
        shares = target.class_weights() / target.weights.sum()

        def merit(pair: tuple[int, int]) -> float:
            counts = target.take(table.values[:, pair[0]] == pair[1]).class_weights()
            return ((counts - shares * counts.sum()) ** 2).sum() / counts.sum()

        pairs = sorted(pairs, key=merit)[-MAX_RULES:]
    return {(pair,): "single" for pair in pairs}


def _supported_rules(rules: RuleSet, least: float) -> dict[Premise, str]:
    support = rules.counts.sum(axis=1)
    best = np.argsort(-support, kind="stable")[: min(MAX_RULES, (support >= least).sum())]
    pairs = list(zip(rules.attributes.tolist(), rules.values.tolist(), strict=True))
    spans = list(pairwise(rules.starts.tolist()))
    return {tuple(pairs[slice(*spans[r])]): KINDS[rules.kinds[r]] for r in best}


def _lead(weights: Floats, best: int) -> float:
    return weights[best] - (weights.sum() - weights[best]) / max(len(weights) - 1, 1)
