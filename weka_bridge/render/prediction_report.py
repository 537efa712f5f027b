"""What stored predictions say of a learner: its curves, its mistakes and its thresholds."""

from collections.abc import Sequence

import numpy as np

from pycore.schema import Floats
from weka_bridge.dataset import Positive
from weka_bridge.measures.standings import Standing
from weka_bridge.measures.thresholds import Sweep
from weka_bridge.render.html import Block, Prose, Section, Shaded, Tiles
from weka_bridge.render.names import amount, interval_head, quoted, share, span
from weka_bridge.render.one_set_plots import curve_plots, threshold_plot
from weka_bridge.render.study_plots import MAX_LINES, Palette
from weka_bridge.render.tables import Grid

LEARNERS_DRAWN = 3
MAX_MATRIX_CLASSES, MAX_SHEET_CLASSES, CONFUSIONS_LISTED = 10, 200, 15
THRESHOLDS = np.array([1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90]) / 100


def headline(standing: Standing, alpha: float) -> Tiles:
    truth = standing.runs[0][0][0]
    meanings = {"pct_correct": "of all rows are right"}
    if truth.positive:
        label = quoted(truth.labels[truth.positive.code])
        meanings |= {
            "sensitivity": f"of {label} rows are found",
            "specificity": "of the other rows are cleared",
            "ppv": f"of rows called {label} are so",
        }
    else:
        meanings["balanced_accuracy"] = "of a class are right, on average"
    meanings["weighted_roc_area"] = "0.5 is chance and 1 is perfect"
    tiles = []
    for name, meaning in meanings.items():
        if np.isfinite((found := standing.estimate_of(name)).figure):
            value, title = (
                amount(found.figure, found.measure),
                found.measure.label.removesuffix(" %"),
            )
            tiles.append((title, value, span(found, alpha), meaning))
    return Tiles(
        tiles, f"The figures of {standing.learner}, each above its {interval_head(alpha)}."
    )


def prediction_sections(ranked: Sequence[Standing]) -> list[Section]:
    """Of the first learner. With a positive class, the curves show the next few too."""
    best = ranked[0]
    labels, positive = best.runs[0][0][0].labels, best.runs[0][0][0].positive
    sizes = best.confusion.sum(axis=1)
    if np.count_nonzero(sizes) < 2 or (positive and not sizes[positive.code]):
        return [_mistakes(best)]
    if positive is None:
        codes = [c for c in np.argsort(-sizes, kind="stable")[:MAX_LINES] if sizes[c]]
        sweeps = {labels[c]: Sweep.of(best.runs, c) for c in codes}
        which = "each class" if len(codes) == np.count_nonzero(sizes) else "the commonest classes"
        text = (
            f"{best.learner} on {which}, against all the others. For a choice of threshold, name "
            "the class that matters with --positive."
        )
        plots = curve_plots(sweeps, Palette.of(list(sweeps)), None)
        return [Section("curves", "Curves", [Prose(text), *plots]), _mistakes(best)]
    sweeps = {x.learner: Sweep.of(x.runs, positive.code) for x in ranked[:LEARNERS_DRAWN]}
    label = labels[positive.code]
    text = f"The class that matters here is {quoted(label)}; --positive names another."
    if len(ranked) > len(sweeps):
        text += f" These are the best {len(sweeps)} learners; report -l picks others."
    return [
        Section(
            "curves", "Curves", [Prose(text), *curve_plots(sweeps, Palette.of(list(sweeps)), label)]
        ),
        _mistakes(best),
        _thresholds(best, sweeps[best.learner], positive),
    ]


def _mistakes(standing: Standing) -> Section:
    confusion, labels = standing.confusion, standing.runs[0][0][0].labels
    title, notes = f"Confusion matrix of {standing.learner}", []
    if len(standing.runs) > 1:
        notes.append(f"Counts are means over {len(standing.runs)} runs.")
    if any((truth.weights != 1).any() for truth, _ in standing.runs[0]):
        notes.append("Each row counts with its weight.")
    if left := standing.scores["unclassified"]:
        notes.append(f"It left {_count(left)} rows unclassified, which are not counted here.")
    blocks = [Prose(_mistakes_text(standing)), confusion_block(confusion, labels, title, notes)]
    if len(labels) > MAX_SHEET_CLASSES:
        return Section("mistakes", "Mistakes", blocks)
    counts = [[name, *map(_count, row)] for name, row in zip(labels, confusion, strict=True)]
    sheet = Grid(_matrix_head(labels), counts, title=title, notes=notes)
    return Section("mistakes", "Mistakes", blocks, {"Confusion matrix": sheet})


def confusion_block(
    confusion: Floats, labels: Sequence[str], title: str, notes: list[str]
) -> Block:
    """A shaded matrix; or, with many classes, a list of the commonest mistakes."""
    used = np.flatnonzero(confusion.any(axis=0) | confusion.any(axis=1))
    confusion, names = confusion[np.ix_(used, used)], [labels[c] for c in used.tolist()]
    shares = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1e-300)
    notes = ["Each percentage is of the rows that really are of that class.", *notes]
    if len(used) > MAX_MATRIX_CLASSES:
        return _commonest_mistakes(confusion, shares, names, notes)
    apart = " " if len(used) < 5 else "\n"

    def cell(weight: float, part: float) -> str:
        return f"{_count(weight)}{apart}({share(part)})" if weight else "0"

    rows = [[name, *map(cell, confusion[c], shares[c])] for c, name in enumerate(names)]
    grid = Grid(_matrix_head(names), rows, title=title, notes=notes)
    return Shaded(grid, shares * (2 * np.eye(len(used)) - 1))


def _matrix_head(labels: Sequence[str]) -> list[str]:
    return ["Really", *(f"Called {label}" for label in labels)]


def _mistakes_text(standing: Standing) -> str:
    confusion, truth = standing.confusion, standing.runs[0][0][0]
    total = confusion.sum()
    if not truth.positive:
        wrong = _count(standing.scores["incorrect"])
        return f"{standing.learner} was wrong for {wrong} of {_count(total)} rows."
    c = truth.positive.code
    actual, called, both = confusion[c].sum(), confusion[:, c].sum(), confusion[c, c]
    return (
        f"Of {_count(actual)} rows of class {quoted(truth.labels[c])}, {standing.learner} missed "
        f"{_count(actual - both)}. Of the other {_count(total - actual)}, it raised a false alarm "
        f"for {_count(called - both)}."
    )


def _commonest_mistakes(
    confusion: Floats, shares: Floats, names: list[str], notes: list[str]
) -> Grid:
    wrong = confusion * (1 - np.eye(len(names)))
    worst = np.argsort(-wrong, axis=None, kind="stable")[:CONFUSIONS_LISTED]
    rows = [
        [names[a], names[b], _count(wrong[a, b]), share(shares[a, b])]
        for a, b in zip(*np.unravel_index(worst, wrong.shape), strict=True)
        if wrong[a, b]
    ]
    title = f"The commonest mistakes among {len(names):,} classes"
    return Grid(["Really", "Called", "Rows", "Share"], rows, 2, title, notes)


def _thresholds(standing: Standing, sweep: Sweep, positive: Positive) -> Section:
    labels = standing.runs[0][0][0].labels
    label = labels[positive.code]
    in_use = positive.threshold
    if in_use is None and np.count_nonzero(standing.confusion.sum(axis=1)) == 2:
        in_use = 0.5
    at = np.searchsorted(sweep.thresholds, THRESHOLDS)
    heads = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
    columns = [THRESHOLDS, *(sweep.shares(name, at).values for name in heads)]
    rows = [
        [f"{threshold:.2f}", *("" if np.isnan(x) else f"{x:.1%}" for x in figures)]
        for threshold, *figures in zip(*columns, strict=True)
    ]
    note = (
        f"PPV is the share of the rows called {quoted(label)} that are so, and NPV that of the "
        "other rows that are not. Both change with how common the class is. Set a threshold with "
        "--threshold, by what a miss and a false alarm cost you; one picked for its figures here "
        "will do a little worse on new rows."
    )
    grid = Grid(["Threshold", *heads.values()], rows, 0, f"{standing.learner} by threshold", [note])
    blocks: list[Block] = [threshold_plot(sweep, label, in_use), grid]
    return Section("thresholds", "Choosing a threshold", blocks, {"Thresholds": grid})


def _count(weight: float) -> str:
    return f"{weight:,.1f}".removesuffix(".0") if weight >= 1 or not weight else f"{weight:.2g}"
