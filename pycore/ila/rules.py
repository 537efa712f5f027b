"""Rules in the user's own names, values and labels: as objects, a table and text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pycore.discretize import Interval

DESCRIBED_RULES = 50
_COLUMNS = ["rule", "conditions", "class", "kind", "support", "confidence", "size", "filled"]


@dataclass(frozen=True)
class Condition:
    """`attribute = value`. A numeric attribute's value is an `Interval`.

    `filled` says that the row behind a completed rule had a gap here.
    """

    attribute: str
    value: Any
    filled: bool = False

    def __str__(self) -> str:
        if isinstance(self.value, Interval):
            return self.value.as_condition(self.attribute)
        return f"{self.attribute} = {self.value}"


@dataclass(frozen=True)
class Rule:
    """If all the conditions hold, then the class is `label`.

    Attributes
    ----------
    kind : str
        certain, completed or majority; for JRip, ordered or default.
    support : float
        The weight of the training rows that the rule covers. In ILA4, a row with a gap in one
        of the rule's attributes counts by the frequency of the rule's value.
    confidence : float
        The share of the support that is in the rule's class.
    """

    conditions: tuple[Condition, ...]
    label: Any
    kind: str
    support: float
    confidence: float

    def __str__(self) -> str:
        return f"{' and '.join(map(str, self.conditions)) or 'otherwise'} -> {self.label}"

    def text(self, class_name: str) -> str:
        """As JRip prints a rule, ending in (support/the part of it in other classes)."""
        premise = " and ".join(f"({c}){'*' * c.filled}" for c in self.conditions)
        wrong = self.support * (1 - self.confidence) if self.support else 0.0
        kind = f" [{self.kind}]" if self.kind in ("completed", "majority") else ""
        figures = f"{format_weight(self.support)}/{format_weight(wrong)}"
        return f"{premise} => {class_name}={self.label} ({figures}){kind}"


def format_weight(weight: float) -> str:
    return str(round(weight, 2) if weight >= 0.1 else float(f"{weight:.2g}"))


def strongest(rules: Sequence[Rule], limit: int | None) -> list[int]:
    """Positions of all the rules in order, or of the `limit` that get the most weight right.

    Of JRip's or of weighted rules, which have an order of their own, the first are taken.
    """
    positions = list(range(len(rules)))
    if limit is not None and len(rules) > limit and not _has_own_order(rules):
        positions.sort(key=lambda r: -rules[r].support * rules[r].confidence)
    return positions[:limit]


def _has_own_order(rules: Sequence[Rule]) -> bool:
    return rules[-1].kind == "default" or hasattr(rules[-1], "weight")


def rules_frame(rules: Sequence[Rule]) -> pd.DataFrame:
    """One row a rule, numbered from 1. `filled` lists the conditions that were filled in."""
    rows = [
        (
            number,
            " and ".join(map(str, rule.conditions)),
            rule.label,
            rule.kind,
            rule.support,
            rule.confidence,
            len(rule.conditions),
            " and ".join(str(condition) for condition in rule.conditions if condition.filled),
        )
        for number, rule in enumerate(rules, start=1)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def rules_text(rules: Sequence[Rule], title: str, class_name: str, limit: int | None) -> str:
    """The rules in JRip's manner. A list longer than `limit` shows only its strongest."""
    shown = [rules[r] for r in strongest(rules, limit)]
    lines = [f"{title} rules:", "=" * len(f"{title} rules:"), ""]
    lines += [rule.text(class_name) for rule in shown]
    if len(shown) < len(rules):
        which = "later" if _has_own_order(rules) else "weaker"
        lines.append(f"... and {len(rules) - len(shown):,} {which} rules, left out.")
    if any(condition.filled for rule in shown for condition in rule.conditions):
        lines += ["", "* filled in: the row behind the rule had a gap here"]
    return "\n".join([*lines, "", f"Number of Rules : {len(rules)}", ""])
