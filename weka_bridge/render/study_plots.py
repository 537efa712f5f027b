"""A study's plots. A learner keeps its colour and marker in all of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from weka_bridge.measures.measures import Measure
from weka_bridge.render.figures import COLOURS, MARKERS, figure, to_bytes
from weka_bridge.render.tables import one_line
from weka_bridge.study.ranking import Ranking, comparable
from weka_bridge.study.results import Results

MAX_GAP_GROUPS = 8


@dataclass(frozen=True)
class Plot:
    svg: bytes
    pdf: bytes


def study_plots(results: Results, measure: Measure, ranking: Ranking) -> dict[str, Plot]:
    """By file name; only those for which the study has data."""
    k = len(results.learners)
    drawings: dict[str, tuple[Callable[[Figure], None], float]] = {}
    if ranking.friedman:
        drawings["critical-difference"] = partial(_differences, ranking), 1.1 + 0.16 * k
    if any(condition["rate"] for condition in results.study["conditions"]):
        drawings["missing-rate"] = partial(_by_rate, results, measure), max(3.2, 0.22 * k)
    if any(cell.by_gaps[1, 1:].any() for cell in results.cells.values()):
        drawings["gaps-per-row"] = partial(_by_gaps, results), max(3.2, 0.22 * k)
    drawings["time"] = partial(_time, results), 0.8 + 0.24 * k
    plots = {}
    for name, (draw, height) in drawings.items() if ranking.learners else ():
        with figure(7.5, height) as drawn:
            draw(drawn)
            svg = to_bytes(drawn, "svg")
            drawn.set_layout_engine("none")  # laid out once is enough
            plots[name] = Plot(svg, to_bytes(drawn, "pdf"))
    return plots


def _label(name: str) -> str:
    name = one_line(name).removeprefix("weka.classifiers.")
    return name if len(name) <= 32 else f"{name[:15]}...{name[-14:]}"


def _style(learner: int | np.intp) -> dict[str, Any]:
    return {
        "color": COLOURS[learner % len(COLOURS)],
        "marker": MARKERS[learner % len(MARKERS)],
        "markersize": 4,
        "linestyle": "-" if learner < len(COLOURS) else "--",
    }


def _legend(drawn: Figure, lines: list[Any], results: Results, kept: Any) -> None:
    drawn.legend(lines, [_label(results.learners[n]) for n in kept], loc="outside right center")


def _differences(ranking: Ranking, drawn: Figure) -> None:
    """Demsar's diagram: mean ranks, with a bar over learners that do not differ."""
    k, groups = len(ranking.learners), ranking.groups()
    axes = drawn.subplots()
    top = 0.6 + 0.35 * len(groups)
    for place, (name, mean) in enumerate(zip(ranking.learners, ranking.mean_ranks, strict=True)):
        on_left = place < k / 2
        depth, edge = top + (place if on_left else k - 1 - place), 0.9 if on_left else k + 0.1
        axes.plot([mean, mean, edge], [0, depth, depth], color="#444444", lw=0.8, clip_on=False)
        axes.annotate(
            f"{_label(name)} ({mean:.2f})",
            (edge, depth),
            xytext=(-4 if on_left else 4, 0),
            textcoords="offset points",
            ha="right" if on_left else "left",
            va="center",
            annotation_clip=False,
        )
    for row, (first, last) in enumerate(groups, start=1):
        ends = ranking.mean_ranks[[first, last]] + [-0.03, 0.03]
        axes.plot(ends, [0.35 * row] * 2, color=COLOURS[1], lw=3, clip_on=False)
    axes.set(xlim=(1, k), ylim=(top + (k - 1) // 2 + 0.4, 0), xticks=range(1, k + 1), yticks=[])
    axes.xaxis.tick_top()
    axes.set_title("Mean rank (1 is best)", fontsize=9)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)


def _by_rate(results: Results, measure: Measure, drawn: Figure) -> None:
    conditions, means = results.study["conditions"], results.means(measure.name)
    kept, complete = comparable(means)
    mechanisms = list(dict.fromkeys(c["mechanism"] for c in conditions if c["rate"]))
    panels = drawn.subplots(1, len(mechanisms), sharey=True, squeeze=False)[0]
    for axes, mechanism in zip(panels, mechanisms, strict=True):
        shown = [
            c
            for c, condition in enumerate(conditions)
            if (condition["mechanism"] == mechanism or not condition["rate"])
            and complete[:, c].any()
        ]
        used = complete[:, shown].all(axis=1)  # the same data sets all along a curve
        rates = [100 * conditions[c]["rate"] for c in shown]
        curves = means[used][:, shown].mean(axis=0) if used.any() else means[0, shown] * np.nan
        lines = [axes.plot(rates, curves[:, n], **_style(n))[0] for n in np.flatnonzero(kept)]
        axes.set(xlabel="Values blanked, %", xticks=rates)
        axes.set_title(f"{mechanism.upper()}, mean of {used.sum()} data sets", fontsize=9)
        axes.grid(axis="y", color="#eeeeee")
    panels[0].set_ylabel(measure.label)
    _legend(drawn, lines, results, np.flatnonzero(kept))


def _by_gaps(results: Results, drawn: Figure) -> None:
    kept, complete = comparable(results.means())
    width = max(cell.by_gaps.shape[1] for cell in results.cells.values())
    totals = np.zeros((len(results.learners), 2, width))
    for (d, c, n), cell in results.cells.items():
        if complete[d, c] and kept[n]:
            totals[n, :, : cell.by_gaps.shape[1]] += cell.by_gaps
    # Groups of about equal weight, so that rare counts do not make the line jump.
    tested = totals[:, 1].sum(axis=0)
    counts = np.flatnonzero(tested)
    group = np.floor((tested.cumsum() - tested)[counts] / tested.sum() * 2 * MAX_GAP_GROUPS)
    firsts = counts[np.unique(group, return_index=True)[1]]
    lasts = [*(firsts[1:] - 1), *counts[-1:]]
    grouped = np.add.reduceat(totals, firsts, axis=2)
    axes = drawn.subplots()
    lines = [
        axes.plot(100 * grouped[n, 0] / grouped[n, 1], **_style(n))[0] for n in np.flatnonzero(kept)
    ]
    labels = [f"{a}-{b}" if b > a else f"{a}" for a, b in zip(firsts, lasts, strict=True)]
    axes.set_xticks(range(len(labels)), labels)
    axes.set(xlabel="Missing values in the test row", ylabel="Accuracy %")
    axes.grid(axis="y", color="#eeeeee")
    _legend(drawn, lines, results, np.flatnonzero(kept))


def _time(results: Results, drawn: Figure) -> None:
    seconds = results.means("fit_seconds") + results.means("predict_seconds")
    kept, complete = comparable(seconds)
    learners = np.flatnonzero(kept)
    per_fold = seconds[complete][:, kept].mean(axis=0)
    axes = drawn.subplots()
    bars = axes.barh(range(len(learners)), per_fold, color=[_style(n)["color"] for n in learners])
    axes.bar_label(bars, [f"{value:.3g}" for value in per_fold], padding=3)
    axes.set_yticks(range(len(learners)), [_label(results.learners[n]) for n in learners])
    axes.invert_yaxis()
    axes.set_xlabel("Seconds to fit and predict one fold, on average")
