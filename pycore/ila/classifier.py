"""ILA4 and plain ILA as scikit-learn classifiers."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pycore.base import ModelSize, TableClassifier
from pycore.discretize import Discretizer
from pycore.errors import Refusal
from pycore.ila._kernels import Items
from pycore.ila.bitsets import ItemSpace
from pycore.ila.fallback import NaiveBayes, ValueCounts
from pycore.ila.induction import induce
from pycore.ila.rules import (
    DESCRIBED_RULES,
    Condition,
    Rule,
    format_weight,
    rules_frame,
    rules_text,
)
from pycore.ila.ruleset import KINDS, Matcher, RuleSet
from pycore.impute.simple import MCV
from pycore.options import OptionRules, number, one_of
from pycore.schema import Floats, Ints, Table, Target
from pycore.stored import Stored, added

FALLBACK_WEIGHT = 0.9  # less than one row, so that a rule from complete data outweighs it
BUDGET = number(0, 10**12)
EXPLAINED_RULES = 10
BLOCK = 2048  # rows predicted at a time, so that they stay in the processor's cache
MAX_BITS = 2_000_000_000  # rows x items
MAX_COUNTS = 100_000_000  # classes x rows; a tenth as many classes x items


class ILA4(TableClassifier):
    """IF-THEN rules, shortest first, learnt from rows with gaps without filling them.

    Numeric columns are cut into intervals on the training rows. Instance weights scale the
    class counts, the cuts and the fallback; the search for rules counts rows.

    Parameters
    ----------
    prediction : str
        vote: add up the class counts of the rules that fire, and a naive Bayes fallback.
        first: the first rule that fires, or else the most common class.
    budget : int
        The work allowed for the exact search, in millions of steps. Past it, rules are grown
        greedily: still valid, perhaps not the shortest.

    Attributes
    ----------
    rules_ : list of Rule, in the order in which they were learnt.
    rule_set_ : the same rules as integer arrays, over the columns that `discretizer_` gives.
    is_exact_ : whether the search ended within its budget.
    work_ : the steps that it took.

    Examples
    --------
    >>> X = pd.DataFrame({"sky": ["sun", "sun", "rain", "rain", None]})
    >>> model = ILA4().fit(X, ["out", "out", "in", "in", "out"])
    >>> [str(rule) for rule in model.rules_]
    ['sky = sun -> out', 'sky = rain -> in']
    >>> model.predict(pd.DataFrame({"sky": ["rain"]})).tolist()
    ['in']
    """

    discretizer_: Discretizer
    value_counts_: ValueCounts
    rule_set_: RuleSet
    is_exact_: bool

    option_rules = OptionRules(prediction=one_of("vote", "first"), budget=BUDGET)
    stored = Stored(
        "discretizer_ value_counts_ rule_set_ is_exact_ work_ fallback_weight_",
        {2: added(fallback_weight_=0.9)},
    )

    def __init__(self, prediction: str = "vote", budget: int = 1000) -> None:
        self.prediction = prediction
        self.budget = budget

    def _fit(self, table: Table, target: Target) -> None:
        self.__dict__.pop("rules_", None)
        self.discretizer_ = Discretizer.fit(table, target)
        table = self.discretizer_.transform(table)
        space = ItemSpace(table.levels)
        _check_size(table, len(space), target.n_classes)
        cells = space.encode(table)
        self.value_counts_ = ValueCounts.fit(cells, space, target)
        self.fallback_weight_ = FALLBACK_WEIGHT
        frequency = self.value_counts_.frequencies(space)
        self.rule_set_, search = induce(cells, space, target, frequency, int(self.budget * 1e6))
        self.is_exact_, self.work_ = not search.is_spent, search.work

    def _encode(self, table: Table) -> tuple[Iterator[Items], ItemSpace]:
        """New rows as items, block by block."""
        table = self.discretizer_.transform(table)
        space, starts = ItemSpace(table.levels), range(0, len(table), BLOCK)
        return (space.encode(table.take(slice(k, k + BLOCK))) for k in starts), space

    def _distribution(self, table: Table) -> Floats:
        blocks, space = self._encode(table)
        rules, fallback = Matcher(self.rule_set_, space), NaiveBayes(self.value_counts_, space)
        result = np.empty((len(self.class_labels_), len(table)))
        for k, cells in enumerate(blocks):
            votes, first = rules.votes(cells)
            if self.prediction == "first":
                votes = self.value_counts_.by_class[:, None] * (first < 0)
                votes[self.rule_set_.labels[first[first >= 0]], first >= 0] = 1
            else:
                votes += self.fallback_weight_ * fallback.probabilities(cells)
            np.divide(votes, votes.sum(axis=0), out=result[:, k * BLOCK : (k + 1) * BLOCK])
        return result.T

    @cached_property
    def rules_(self) -> list[Rule]:
        check_is_fitted(self, "rule_set_")
        rules = self.rule_set_
        keys = list(
            zip(
                rules.attributes.tolist(), rules.values.tolist(), rules.filled.tolist(), strict=True
            )
        )
        values = [self.discretizer_.values_of(j) for j in range(self.n_features_in_)]
        made = {
            (j, v, f): Condition(self.columns_[j].name, values[j][v], f) for j, v, f in set(keys)
        }
        conditions = [made[key] for key in keys]
        return [
            Rule(
                tuple(conditions[start:stop]),
                self.class_labels_[label],
                KINDS[kind],
                support=sum(counts),
                confidence=counts[label] / sum(counts) if any(counts) else np.nan,
            )
            for (start, stop), label, kind, counts in zip(
                pairwise(rules.starts.tolist()),
                rules.labels.tolist(),
                rules.kinds.tolist(),
                rules.counts.tolist(),
                strict=True,
            )
        ]

    def rules_frame(self) -> pd.DataFrame:
        """The rules as a table: conditions, class, kind, support, confidence and fills."""
        return rules_frame(self.rules_)

    def describe(self, limit: int | None = DESCRIBED_RULES) -> str:
        """The rules as text. Of a list longer than `limit`, only the strongest are shown."""
        text = rules_text(self.rules_, type(self).__name__, self.class_name_, limit)
        return "\n".join([text, *self.notes(), ""]) if self.notes() else text

    def explain(self, X: Any) -> list[str]:
        """For each row, its class and the rules that fired with their counts, or that none did."""
        table = self._hide_unseen(self._read_new(X))
        blocks, space = self._encode(table)
        fired = chain.from_iterable(map(Matcher(self.rule_set_, space).firing, blocks))
        return [self._explain(*row) for row in zip(self.distribution(table), fired, strict=True)]

    def _explain(self, chances: Floats, fired: Ints) -> str:
        verdict = f"{self.class_labels_[chances.argmax()]} ({chances.max():.1%})"
        counts, is_vote = self.rule_set_.counts, self.prediction == "vote"
        if not len(fired):
            fallback = "naive Bayes decided" if is_vote else "it is the most common class"
            return f"{verdict}: no rule fired; {fallback}"
        lines = [f"{verdict}: {len(fired)} rule{'s' * (len(fired) > 1)} fired"]
        if is_vote:
            fired = fired[np.argsort(-counts[fired].sum(axis=1), kind="stable")]
        else:
            lines[0] += "; the first decided"
        for r in fired[:EXPLAINED_RULES].tolist():
            pairs = zip(self.class_labels_, counts[r].tolist(), strict=True)
            shares = ", ".join(f"{label} {format_weight(count)}" for label, count in pairs if count)
            lines.append(f"  rule {r + 1}: {self.rules_[r]} (counts: {shares})")
        if len(fired) > EXPLAINED_RULES:
            lines.append(f"  and {len(fired) - EXPLAINED_RULES} more")
        return "\n".join(lines)

    def size(self) -> ModelSize:
        return ModelSize(len(self.rule_set_), "rules")

    def statistics(self, table: Table) -> dict[str, float]:
        """The share of these rows on which a rule fires, and the number and length of rules."""
        rules = self.rule_set_
        blocks, space = self._encode(self._hide_unseen(table))
        decided = sum(
            int((first >= 0).sum()) for _, first in map(Matcher(rules, space).votes, blocks)
        )
        return {
            "pct_decided_by_rule": 100 * decided / max(len(table), 1),
            "rules": float(len(rules)),
            "conditions_per_rule": len(rules.values) / max(len(rules), 1),
        }

    def notes(self) -> list[str]:
        spent = (
            f"{type(self).__name__} used up its work budget, so its later rules were grown "
            "greedily: they are valid, but perhaps not the shortest. The option budget raises it."
        )
        return [] if self.is_exact_ else [spent]


class ILA(ILA4):
    """Plain ILA: ILA4's search, after each gap is given its column's most common value.

    On complete data the two learn the same rules.

    Parameters
    ----------
    prediction : str
        vote: add up the class counts of the rules that fire, and a naive Bayes fallback.
        first: the first rule that fires, or else the most common class.
    budget : int
        The work allowed for the exact search, in millions of steps. Past it, rules are grown
        greedily: still valid, perhaps not the shortest.
    """

    stored = Stored("filler_ had_gaps_")

    def _fit(self, table: Table, target: Target) -> None:
        self.filler_ = MCV()
        self.had_gaps_ = bool(np.isnan(table.values).any())
        super()._fit(*self.filler_.treat_training(table, target))

    def _encode(self, table: Table) -> tuple[Iterator[Items], ItemSpace]:
        return super()._encode(self.filler_.treat_new(table))

    def notes(self) -> list[str]:
        filled = (
            "Plain ILA cannot use gaps, so each was given its column's most common training "
            "value (MCV). ILA4 learns from rows as they are."
        )
        return [filled, *super().notes()] if self.had_gaps_ else super().notes()


def _check_size(table: Table, n_items: int, n_classes: int) -> None:
    if len(table) * n_items > MAX_BITS:
        widest = table.columns[table.levels.argmax()]
        raise Refusal(
            f"{len(table):,} rows with {n_items:,} labels and intervals are too many to search for "
            f"rules. Column {widest.name!r} has the most, {table.levels.max():,}: if it is an "
            "identifier, leave it out (--ignore)."
        )
    if n_classes * max(len(table), 10 * n_items) > MAX_COUNTS:
        raise Refusal(
            f"{n_classes:,} classes are too many to learn rules for on a table of this size. "
            "Check that the class is not an identifier or a measurement."
        )
