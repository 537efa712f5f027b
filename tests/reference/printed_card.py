"""A person with a printed scorecard and a pencil. It sees the text, and nothing of the model."""

import ast
import math
import operator
import re
from fractions import Fraction

import pandas as pd

WAYS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}
WAYS |= {"on or after": operator.ge, "on or before": operator.le, "before": operator.lt}
LABEL = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:(?!, | or ).)+"""


def cells(table):
    """An aligned table's rows, cut where its rule of dashes is."""
    head, rule, *rows = table.splitlines()
    spans = [match.span() for match in re.finditer("-+", rule)]
    return [[row[a:b].strip() for a, b in spans] for row in (head, *rows)]


def unquoted(text):
    return ast.literal_eval(text) if text[0] in "'\"" else text


def amount(value):
    """A number as it would be written down, or a date in days."""
    if isinstance(value, pd.Timestamp) or re.match(r"\d{4}-\d\d", str(value)):
        return Fraction(pd.Timestamp(value).value, 86_400 * 10**9)
    return Fraction(str(value))


def times(when, value):
    """How often a line counts for a value that is not missing."""
    if when in ("is missing", "is known"):
        return when == "is known"
    if slope := re.fullmatch(r"for each full (\S+) (?:days )?(\w+) (\S+), [a-z ]+ (\S+)", when):
        step, begin, end = (amount(slope[k]) for k in (1, 3, 4))
        if slope[2] in ("above", "after"):
            return max(min(amount(value), end) - begin, 0) // step
        return max(begin - max(amount(value), end), 0) // step
    if labels := re.fullmatch("is (not )?(.*)", when):
        named = map(unquoted, re.findall(f"({LABEL})(?:, | or |$)", labels[2]))
        return (str(value) in named) != bool(labels[1])
    way, mark = when.rsplit(" ", 1)
    return WAYS[way](amount(value), amount(mark))


def count(name, when, row):
    """How often a line counts for a row, or None if a value that it needs is missing."""
    asked = [(name, when)]
    if paired := re.fullmatch("(.*); only if (.*?) is (.*)", when):
        is_label = not paired[3].startswith(tuple(WAYS))
        asked = [(name, paired[1]), (paired[2], "is " * is_label + paired[3])]
    if any(pd.isna(row[column]) for column, _ in asked):
        return None
    return math.prod(times(test, row[column]) for column, test in asked)


def score(text, row):
    """A row's exact chances by label, and what the card's look-up table gives for them."""
    title, points, _, lookup, notes = text.split("\n\n")
    (_, _, *classes), *lines = cells(points)
    table = {int(r[0]) + k: cell for r in cells(lookup)[1:] for k, cell in enumerate(r[1:])}
    if classes == ["Points", "If missing"]:
        total = sum(
            int(gap) if (n := count(name, when, row)) is None else n * int(each)
            for name, when, each, gap in lines
        )
        even, doubling = map(int, re.search(r"2\^\(\((\S+) - total\) / (\d+)", notes).groups())
        label = unquoted(title.split(" is ", 1)[1])
        return {label: 1 / (1 + 2 ** ((even - total) / doubling))}, {label: table.get(total)}

    totals = list(map(int, lines[0][2:]))
    for name, when, *each in lines[1:]:
        if gap := re.fullmatch("is missing(?:, or (.*) is)?", when):
            n = pd.isna(row[name]) or pd.isna(row[gap[1] or name])
        else:
            n = count(name, when, row) or 0
        totals = [total + n * int(x) for total, x in zip(totals, each, strict=True)]
    behind = {unquoted(c): max(totals) - total for c, total in zip(classes, totals, strict=True)}
    doubling = int(re.search(r"behind / (\d+)", notes)[1])
    weights = {c: 100 / 2 ** (points / doubling) for c, points in behind.items()}
    exact = {c: weight / sum(weights.values()) for c, weight in weights.items()}
    return exact, {c: table.get(points, "0") for c, points in behind.items()}
