"""From a draft to a card: whole points, and slopes in round steps.

The lines are settled one at a time, and the rest are fitted again to make up for the rounding.
"""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import product
from typing import NamedTuple

import numpy as np

from pycore.schema import Floats, Ints
from pycore.scorecard.bins import Bins
from pycore.scorecard.candidates import Term
from pycore.scorecard.card import Card, Line
from pycore.scorecard.logit import Logit
from pycore.scorecard.rounding import DAY, decimals, exact, roundest
from pycore.scorecard.search import Draft

DOUBLINGS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)
SPREAD = 14.0  # the least standard deviation of the totals: fewer points would lose accuracy
FINER = 1.5  # for several classes, whose slopes must share their steps
MAX_STEPS = 12  # of a slope
# A step's leading digits, and how awkward they are, as a squared error in points.
STEPS = {"1": 0, "2": 0.02, "2.5": 0.2, "3": 0.2, "4": 0.2, "5": 0}
STEP_COST = 0.01  # likewise, for each step of a slope
SAMPLE = 200  # values on which a slope's steps are judged


class Staircase(NamedTuple):
    origin: Decimal
    step: Decimal  # negative if it is counted down
    n_steps: int
    awkwardness: float


def to_card(draft: Draft, values: Floats, classes: tuple[int, ...]) -> Card:
    fit, names = draft.fit, list(draft.names)
    spread = _spread(fit.scores) / np.log(2) / (1 if len(classes) == 2 else FINER)
    doubling = next((d for d in DOUBLINGS if d * spread >= SPREAD), DOUBLINGS[-1])
    unit = np.log(2) / doubling

    settled: dict[int, list[Line]] = {term.place: [] for term in draft.terms}
    for term in sorted(draft.terms, key=lambda term: -len(term.parts)):
        if len(term.parts):
            bins, k = draft.bins[term.place], names.index(term)
            line = _line(term, fit.coefficients[:, k] / unit, fit, bins)
            centred = np.nan_to_num(line.times(bins.cells) - _mean_times(line, bins.cells, fit))
            fit = _settle(fit, k, unit * np.outer(line.points, centred))
            del names[k]
            settled[term.place] += [line] if any(line.points) else []

    gaps = dict(zip(names, fit.coefficients.T / unit, strict=True))
    lines = [
        line
        for place, some in settled.items()
        for line in _with_gap(some, gaps.get(place, 0 * gaps[None]), draft.bins[place], fit)
    ]
    card = Card(_by_importance(lines, values), classes, (0,) * len(fit.scores), doubling)
    return replace(card, start=_start(unit * card.totals(values).T, fit, unit))


def _by_importance(lines: list[Line], values: Floats) -> tuple[Line, ...]:
    """A column's lines stay together, with those that ask about a second column last."""
    spreads = {
        j: _spread(np.sum([line.score(values).T for line in lines if line.column == j], axis=0))
        for j in {line.column for line in lines}
    }
    return tuple(sorted(lines, key=lambda x: (-spreads[x.column], x.column, x.given is not None)))


def _spread(scores: Floats | Ints) -> float:
    """How much the log odds between two classes vary, from scores of shape (outputs, rows)."""
    if len(scores) == 1:
        return float(scores.std())
    return float(np.sqrt(2 * (scores - scores.mean(axis=0)).var(axis=1).mean()))


def _whole(points: Floats) -> tuple[int, ...]:
    """Only the differences between several classes count, so the least gets 0."""
    return tuple(round(x) for x in (points - (points.min() if len(points) > 1 else 0)).tolist())


def _mean_times(line: Line, cells: Floats, fit: Logit) -> float:
    known = ~np.isnan(cells)
    return float(np.average(line.times(cells[known]), weights=fit.lesson.weights[known]))


def _settle(fit: Logit, k: int, scores: Floats) -> Logit:
    features, ridge = np.delete(fit.features, k, 0), np.delete(fit.ridge, k)
    coefficients = np.delete(fit.coefficients, k, 1)
    return Logit(fit.lesson, features, ridge, coefficients, fit.offsets + scores).solved()


def _start(scores: Floats, fit: Logit, unit: float) -> tuple[int, ...]:
    middle = scores.mean(axis=1, keepdims=True)
    constant = Logit(
        fit.lesson, fit.features[:1], fit.ridge[:1], fit.coefficients[:, :1], scores - middle
    )
    return _whole((constant.solved().coefficients - middle)[:, 0] / unit)


def _line(term: Term, points: Floats, fit: Logit, bins: Bins) -> Line:
    """The term in whole points."""
    is_down = bins.cuts is not None and _counts_down(points, bins)
    points = -points if is_down else points
    line = Line(bins.column, "in", (), _whole(points), (0,) * len(points), bins.given)
    if bins.cuts is None:
        return replace(line, marks=tuple(bins.values[term.parts].tolist()))
    if len(term.parts) > 1:
        ends = bins.values[[term.parts[0], term.parts[-1] + 1]].tolist()
        begin, end = ends[::-1] if is_down else ends
        sample = _sample(bins.cells, fit.curvatures.sum(axis=0)).clip(*ends)
        finest = max(map(decimals, np.unique(sample).tolist()))  # no step is finer than the data
        options = _staircases(begin, end, bins.is_date)
        if kept := [x for x in options if decimals(float(x.step)) <= finest]:
            line = replace(line, test="<=" if is_down else ">=")
            return _slope(line, points, (begin, end), sample, kept)
    middle = float(bins.cuts[term.parts[len(term.parts) // 2]])
    return replace(line, test="<" if is_down else ">=", marks=(middle,))


def _counts_down(points: Floats, bins: Bins) -> bool:
    """Numbers are counted the way that needs no negative points, and the fewest."""
    if bins.given:
        return bins.counts_down
    return bool(points[0] < 0) if len(points) == 1 else sum(_whole(-points)) < sum(_whole(points))


def _sample(cells: Floats, weights: Floats) -> Floats:
    """Weighted quantiles of the cells that are not gaps."""
    order = np.argsort(cells)[: np.count_nonzero(~np.isnan(cells))]
    passed = weights[order].cumsum()
    return cells[order[passed.searchsorted((np.arange(SAMPLE) + 0.5) / SAMPLE * passed[-1])]]


def _slope(
    line: Line, points: Floats, ends: tuple[float, float], sample: Floats, options: list[Staircase]
) -> Line:
    """The staircase and whole points that come nearest to rising evenly by `points`."""
    begin, end = ends
    size = max(abs(begin), abs(end))  # dividing by it keeps differences from overflowing
    sample = sample / size
    first, step, count, cost = np.array(options, float).T
    times = np.floor((sample[:, None] - first / size) / (step / size) + 1e-9).clip(0, count)
    times -= times.mean(axis=0)
    wanted = (sample - sample.mean()) / (end / size - begin / size)
    shared, own = wanted @ times / SAMPLE, (times**2).mean(axis=0)

    several = len(points) > 1
    whole = np.outer(shared / own.clip(1e-9), points - several * points.min()).round()
    given = whole - several * whole.mean(axis=1, keepdims=True)
    errors = own * (given**2).mean(axis=1) - 2 * shared * (given @ points) / len(points)
    best = (errors + cost + STEP_COST * count).argmin()
    origin, stride, n_steps, _ = options[best]
    marks = tuple(float(origin + k * stride) for k in range(1, n_steps + 1))
    return replace(line, marks=marks, points=_whole(whole[best]))


def _staircases(begin: float, end: float, is_date: bool) -> Iterator[Staircase]:
    """Those whose steps all end between `begin` and `end`, so that no two lines overlap."""
    near, far, unit = exact(begin), exact(end), DAY if is_date else 1
    power = ((far - near) / unit).adjusted()
    for exponent, (digits, cost) in product((power, power - 1), STEPS.items()):
        step = (Decimal(digits).scaleb(exponent) * unit).copy_sign(far - near)
        low, high = sorted([float(near - step * Decimal("0.999")), float(near + step / 1000)])
        if not 1 <= (far - near) / step <= MAX_STEPS or not -np.inf < low < high < np.inf:
            continue
        origin = exact(roundest(low, high, is_date))
        count = int((far - origin) / step)
        for skipped, n_steps in ((0, count), (0, count - 1), (1, count - 1)):
            if n_steps > 0:
                yield Staircase(origin + skipped * step, step, n_steps, cost + skipped * 0.02)


def _regrouped(lines: list[Line], cells: Floats) -> list[Line]:
    """A nominal column's lines, so that the labels that score least need none."""
    named = tuple(sorted(mark for line in lines for mark in line.marks))
    others = tuple(np.setdiff1d(cells[~np.isnan(cells)], named).tolist())
    test, marks = ("in", others) if len(others) <= len(named) + 2 else ("not in", named)
    rest = replace(lines[0], test=test, marks=marks, points=lines[0].if_missing)
    groups = [*lines, rest] if others else lines

    def without(base: Line) -> list[Line]:
        moved = [replace(x, points=_whole(np.subtract(x.points, base.points))) for x in groups]
        return sorted((x for x in moved if any(x.points)), key=lambda x: -sum(x.points))

    if len(rest.points) == 1:
        return without(min(groups, key=lambda line: line.points))
    return min(map(without, groups), key=lambda lines: sum(sum(x.points) for x in lines))


def _with_gap(lines: list[Line], extra: Floats, bins: Bins, fit: Logit) -> list[Line]:
    """The lines on one set of bins. A gap scores their average, and `extra` points."""
    lines = sorted(lines, key=lambda line: min(line.marks))
    if lines and bins.cuts is None and not bins.given:
        lines = _regrouped(lines, bins.cells)
    if lines:
        average = sum(np.multiply(x.points, _mean_times(x, bins.cells, fit)) for x in lines)
        k = 0 if len(extra) == 1 else -1  # where it reads best
        lines[k] = replace(lines[k], if_missing=_whole(average + extra))
        return lines
    points = _whole(extra)
    if bins.given or not any(points):
        return []
    if min(points) < 0:
        return [Line(bins.column, "known", (), _whole(-extra), (0,))]
    return [Line(bins.column, "missing", (), points, points)]
