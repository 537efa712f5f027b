"""Plots of one data set: its gaps, and the curves of predicted probabilities."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pycore.schema import Floats
from weka_bridge.measures.gap_map import GapMap
from weka_bridge.measures.thresholds import Sweep
from weka_bridge.render.figures import Plot
from weka_bridge.render.names import plot_labels, quoted, share
from weka_bridge.render.study_plots import BLUE, GREY, RED, Palette, add_legend

PERCENTS = np.arange(101) / 100
_CHANCE: dict[str, Any] = {"color": GREY, "lw": 0.9, "linestyle": "--", "zorder": 1}


def gap_map_plot(gaps: GapMap, labels: Sequence[str]) -> Plot:
    n_rows, edges = sum(gaps.class_rows), np.cumsum(gaps.class_rows)
    names = list(plot_labels(gaps.columns, 22, lines=1).values())

    def draw(drawn: Figure) -> None:
        axes, places = drawn.subplots(), np.arange(len(names))
        shades = LinearSegmentedColormap.from_list("gaps", ["#e3edf5", "#1f2937"])
        extent = 0, n_rows, len(names) - 0.5, -0.5
        axes.imshow(
            gaps.bands,
            shades,
            aspect="auto",
            interpolation="nearest",
            vmin=0,
            vmax=100,
            extent=extent,
        )
        axes.hlines(places[1:] - 0.5, 0, n_rows, "white", lw=2)
        axes.vlines(edges[(edges > 0) & (edges < n_rows)], *extent[2:], RED, lw=1.2)
        axes.set_yticks(places, names)
        totals = axes.secondary_yaxis("right")
        totals.set_yticks(places, [share(count / n_rows) for count in gaps.missing])
        named = [
            (edge - size / 2, plot_labels([label], max(round(34 * size / n_rows), 5))[label])
            for label, size, edge in zip([*labels, "(none)"], gaps.class_rows, edges, strict=True)
            if size > n_rows / 10 or (size and np.count_nonzero(gaps.class_rows) == 2)
        ]
        axes.set_xticks([place for place, _ in named], [label for _, label in named])
        axes.set_xlabel(f"The {n_rows:,} rows, by class")
        for side in (axes, totals):
            side.tick_params(length=0)
            side.spines[:].set_visible(False)

    caption = (
        "Dark cells are gaps, and each column's share of them stands on the right. The rows are "
        "sorted by class, so a column that is darker in one class has gaps that say something "
        "about the class."
    )
    if gaps.columns_with_gaps > len(names):
        caption += f" These are the {len(names)} columns with the most gaps."
    return Plot("gap-map", caption, draw, 0.75 + 0.2 * len(names))


def curve_plots(sweeps: Mapping[str, Sweep], palette: Palette, label: str | None) -> list[Plot]:
    """A line for each learner, for the class `label`; or without one, a line for each class.

    The first line gets a band.
    """
    first, subject = next(iter(sweeps)), quoted(label) if label else "the class"
    band = f" The band shows 95% intervals for {first if label else quoted(first)}."

    def plot(
        name: str, title: str, caption: str, trace: Callable[..., Any], x: str, y: str
    ) -> Plot:
        def draw(drawn: Figure) -> None:
            axes = _percent_axes(drawn, x, y)
            axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
            lines = {
                key: trace(
                    axes, sweep, palette.style(key, marked=name == "calibration"), key == first
                )
                for key, sweep in sweeps.items()
            }
            palette.legend(drawn, lines)

        return Plot(name, caption + band, draw, 4.2)

    return [
        plot(
            "roc",
            "ROC curve",
            f"Finding more rows of {subject} raises more false alarms. The nearer the "
            "top left corner, the better; the dashed line is chance.",
            _roc,
            "False alarms (1 - specificity)",
            "Found (sensitivity)",
        ),
        plot(
            "precision-recall",
            "Precision-recall curve",
            f"As more rows of {subject} are found, fewer of the alarms "
            "are right. The higher, the better; the dashed line is chance"
            + ("." if label else f" for {quoted(first)}."),
            _precision_recall,
            "Found (sensitivity, or recall)",
            "Alarms that are right (PPV, or precision)",
        ),
        plot(
            "calibration",
            "Calibration",
            f"On the dashed line a probability can be taken at its word: of rows "
            f"given 30%, three in ten are of {subject}. Below it, the probability is too high.",
            _calibration,
            "Probability given",
            "Share that really is of the class",
        ),
    ]


def threshold_plot(sweep: Sweep, label: str, threshold: float | None) -> Plot:
    def draw(drawn: Figure) -> None:
        axes = _percent_axes(drawn, "Threshold", "")
        axes.xaxis.set_major_formatter("{x:g}")  # as --threshold takes it
        at, keys = np.searchsorted(sweep.thresholds, PERCENTS), []
        for name, colour, dashes in (("sensitivity", BLUE, "-"), ("specificity", RED, "-.")):
            shares = sweep.shares(name, at)
            (line,) = axes.plot(PERCENTS, shares.values, dashes, color=colour, lw=2)
            _band(axes, PERCENTS, shares.intervals(), colour)
            keys.append((line, name.capitalize()))
        if threshold is not None:
            keys.append((axes.axvline(threshold, **_CHANCE), "In use"))
        add_legend(drawn, keys)

    caption = (
        f"A row is called {quoted(label)} if its probability reaches the threshold. A lower one "
        "misses fewer, and raises more false alarms. The bands are 95% intervals."
    )
    return Plot("thresholds", caption, draw, 3.5)


def _roc(axes: Any, sweep: Sweep, style: dict[str, Any], is_first: bool) -> Any:
    found, cleared = sweep.shares("sensitivity"), sweep.shares("specificity")
    if is_first:
        axes.plot([0, 1], [0, 1], **_CHANCE)
        (found_low, found_high), (cleared_low, cleared_high) = (
            found.intervals(),
            cleared.intervals(),
        )
        x = [1, *(1 - cleared_high), 0, 0, *(1 - cleared_low[::-1]), 1]
        y = [1, *found_high, found_high[-1], 0, *found_low[::-1], found_low[0]]
        axes.fill(x, y, color=style["color"], alpha=0.13, lw=0)
    return axes.plot([*(1 - cleared.values), 0], [*found.values, 0], **style)[0]


def _precision_recall(axes: Any, sweep: Sweep, style: dict[str, Any], is_first: bool) -> Any:
    at = sweep.reached
    found, right = [*sweep.shares("sensitivity", at).values, 0], sweep.shares("ppv", at)
    again = [*range(len(at)), -1]  # the last precision holds down to a recall of 0
    if is_first:
        axes.axhline(right.values[0], **_CHANCE)
        _band(axes, found, right.intervals()[:, again], style["color"], step="post")
    return axes.plot(found, right.values[again], drawstyle="steps-post", **style)[0]


def _calibration(axes: Any, sweep: Sweep, style: dict[str, Any], is_first: bool) -> Any:
    given, observed = sweep.calibration()
    if is_first:
        axes.plot([0, 1], [0, 1], **_CHANCE)
        _band(axes, given, observed.intervals(), style["color"])
    return axes.plot(given, observed.values, **style)[0]


def _band(axes: Any, x: Any, ends: Floats, colour: str, **more: Any) -> None:
    axes.fill_between(x, *ends, color=colour, alpha=0.13, lw=0, **more)


def _percent_axes(drawn: Figure, x: str, y: str) -> Any:
    axes = drawn.subplots()
    axes.set(xlim=(-0.015, 1.015), ylim=(-0.015, 1.015), xlabel=x, ylabel=y)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid()
    return axes
