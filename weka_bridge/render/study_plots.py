"""A study's plots of learners. Each learner keeps its colour and marker in all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pycore.schema import Floats
from weka_bridge.measures.measures import Measure
from weka_bridge.render.figures import COLOURS, MARKERS, Plot
from weka_bridge.render.names import counted, plot_labels, spoken
from weka_bridge.study.curves import Curves, by_gaps_in_row, by_missing_rate
from weka_bridge.study.ranking import Ranking, comparable
from weka_bridge.study.results import Results

MAX_LINES = 5  # in colour; more would tangle
BLUE, RED, GREY, FAINT = COLOURS[0], COLOURS[1], "#6b7280", "#d1d5db"


@dataclass(frozen=True)
class Palette:
    """Which of the learners are drawn in colour."""

    coloured: Sequence[str]
    labels: Mapping[str, str]

    @classmethod
    def of(cls, ranked: Sequence[str], baseline: str | None = None) -> "Palette":
        """The best few and the baseline; or all, rather than leave one or two in grey."""
        best = list(ranked if len(ranked) <= MAX_LINES + 2 else ranked[:MAX_LINES])
        if baseline and baseline in ranked[len(best) :]:
            best[-1] = baseline
        return cls(best, plot_labels(ranked, 24))

    def style(self, name: str, marked: bool = True) -> dict[str, Any]:
        if name not in self.coloured:
            return {"color": FAINT, "lw": 0.8, "zorder": 1}
        place = self.coloured.index(name)
        marker = {"marker": MARKERS[place], "markersize": 4} if marked else {}
        return {"color": COLOURS[place], "lw": 1.3 if place else 2, "zorder": 9 - place, **marker}

    def legend(self, drawn: Figure, lines: Mapping[str, Any]) -> None:
        keys = [(lines[name], self.labels[name]) for name in self.coloured if name in lines]
        if others := [line for name, line in lines.items() if name not in self.coloured]:
            keys.append((others[0], counted(len(others), "other")))
        add_legend(drawn, keys)

    @property
    def remark(self) -> str:
        more = len(self.labels) > len(self.coloured)
        return " Grey lines may leave the plot; report -l picks the learners to show." * more


def add_legend(drawn: Figure, keys: Sequence[tuple[Any, str]]) -> None:
    longest = max((len(line) for _, text in keys for line in text.split("\n")), default=0)
    drawn.legend(
        [line for line, _ in keys],
        [text for _, text in keys],
        loc="outside lower center",
        ncols=3 if longest <= 14 else 2,
        fontsize=8.5,
        columnspacing=1.2,
        handlelength=1.6,
    )


@dataclass(frozen=True, eq=False)
class Dot:
    """One row of an interval plot. `parts` are the figures that it is the mean of."""

    name: str
    value: float
    low: float
    high: float
    verdict: str  # "better" is blue, "worse" orange, and any other grey
    parts: Sequence[float] | Floats = ()


def interval_plot(
    name: str, caption: str, rows: Sequence[Dot], axis: str, reference: float
) -> Plot:
    """A dot and a bar for each row, and a dashed line at `reference`."""
    labels = list(plot_labels([row.name for row in rows]).values())

    def draw(drawn: Figure) -> None:
        axes, places = drawn.subplots(), np.arange(len(rows))
        colours = [{"better": BLUE, "worse": RED}.get(row.verdict, GREY) for row in rows]
        parts = np.concatenate([row.parts for row in rows])
        heights = places.repeat([len(row.parts) for row in rows])
        axes.plot(parts, heights, "|", color="#9ca3af", markersize=7, zorder=1)
        axes.hlines(places, [x.low for x in rows], [x.high for x in rows], colours, lw=2.2)
        axes.scatter([row.value for row in rows], places, 36, colours, zorder=3)
        axes.axvline(reference, color="#374151", lw=0.9, linestyle="--")
        _name_rows(axes, labels)
        axes.locator_params(axis="x", nbins=5)
        axes.set_xlabel(axis)

    return Plot(name, caption, draw, _height(labels))


def standings_plot(
    learners: Sequence[tuple[str, float, float, float, bool]],
    measure: Measure,
    majority: float,
    alpha: float,
) -> Plot:
    """On one data set, best first: each one's name, figure, interval, and whether it is worse."""
    rows = [Dot(*x[:4], "worse" if x[4] else "better") for x in learners]
    is_accuracy = measure.name == "pct_correct"
    caption = (
        f"Each learner's {spoken(measure)}, with its {100 * (1 - alpha):g}% interval. The dashed "
        f"line is {'always guessing the commonest class' if is_accuracy else 'the best figure'}."
    )
    if any(row.verdict == "worse" for row in rows):
        caption += (
            " Orange is clearly worse than the best. That is judged on the same rows, so it can "
            "be clear where the bars overlap."
        )
    return interval_plot(
        "learners", caption, rows, measure.label, majority if is_accuracy else rows[0].value
    )


def difference_plot(ranking: Ranking, measure: Measure, baseline: str) -> Plot:
    rows = [
        Dot(
            x.learner,
            mean := x.differences.mean(),
            mean - x.margin,
            mean + x.margin,
            x.verdict,
            x.differences,
        )
        for x in ranking.contrasts
    ]
    caption = (
        f"Each learner's {spoken(measure)} less that of {baseline}: the mean, its "
        f"{100 * (1 - ranking.alpha):g}% interval, and a tick for each data set. Better is to the "
        f"{'right' if measure.higher_is_better else 'left'}."
    )
    if any(x.verdict in ("better", "worse") for x in ranking.contrasts):
        caption += " Blue is clearly better, and orange clearly worse."
    return interval_plot("differences", caption, rows, f"{measure.label}, difference", 0)


def critical_difference_plot(ranking: Ranking) -> Plot:
    """Demsar's diagram: mean ranks, with a bar over learners that do not differ."""
    k, groups = len(ranking.learners), ranking.groups()
    labels = plot_labels(ranking.learners, 24)

    def draw(drawn: Figure) -> None:
        axes = drawn.subplots()
        top = 0.6 + 0.35 * len(groups)
        for place, (name, mean) in enumerate(zip(labels.values(), ranking.mean_ranks, strict=True)):
            on_left = place < k / 2
            depth, edge = top + (place if on_left else k - 1 - place), 0.9 if on_left else k + 0.1
            axes.plot([mean, mean, edge], [0, depth, depth], color=GREY, lw=0.8, clip_on=False)
            axes.annotate(
                f"{name} ({mean:.2f})",
                (edge, depth),
                xytext=(-4 if on_left else 4, 0),
                textcoords="offset points",
                ha="right" if on_left else "left",
                va="center",
                annotation_clip=False,
            )
        for row, (first, last) in enumerate(groups, start=1):
            ends = ranking.mean_ranks[[first, last]] + [-0.03, 0.03]
            axes.plot(ends, [0.35 * row] * 2, color=RED, lw=3, clip_on=False)
        ticks = range(1, k + 1, 1 + k // 16)
        axes.set(xlim=(1, k), ylim=(top + (k - 1) // 2 + 0.4, 0), xticks=ticks, yticks=[])
        axes.xaxis.tick_top()
        axes.set_title("Mean rank (1 is best)", fontsize=9)
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)

    caption = "A bar joins learners that the tests of every pair do not tell apart."
    return Plot("critical-difference", caption, draw, 1 + 0.19 * k + 0.12 * len(groups), 7.5)


def missing_rate_plots(results: Results, measure: Measure, palette: Palette) -> list[Plot]:
    by_mechanism = by_missing_rate(results, measure)
    return [
        _curves_plot(
            "missing-rate" + f"-{mechanism}" * (len(by_mechanism) > 1),
            f"{mechanism.upper()}: the mean {spoken(measure)} on "
            f"{counted(curves.n_datasets, 'data set')}. Bands are 95% intervals, from the folds.",
            curves,
            palette,
            xlabel=f"Values blanked, % ({mechanism.upper()})",
            ylabel=measure.label,
        )
        for mechanism, curves in by_mechanism.items()
    ]


def gaps_plots(results: Results, palette: Palette) -> list[Plot]:
    curves = by_gaps_in_row(results)
    if curves is None:
        return []
    caption, axis = "Accuracy by a test row's number of gaps", "Accuracy %"
    if curves.is_change:
        axis = "Change in accuracy, points"
        caption = (
            "How accuracy changes as a test row has more gaps. Rows are compared only within one "
            "data set and condition, and each step is the mean of those comparisons"
        )
    caption += ". The bands are approximate 95% intervals."
    xlabel = "Missing values in the test row"
    return [_curves_plot("gaps-per-row", caption, curves, palette, xlabel=xlabel, ylabel=axis)]


def time_plots(results: Results) -> list[Plot]:
    seconds = results.means("fit_seconds") + results.means("predict_seconds")
    kept, complete = comparable(seconds)
    if not complete.any():
        return []
    per_fold = seconds[complete].mean(axis=0)
    times = {results.learners[n]: per_fold[n] for n in np.argsort(per_fold) if kept[n]}
    caption = "The mean time to fit and predict one fold, by the clock, with jobs side by side."
    return [bar_plot("time", caption, times, "Seconds for one fold")]


def bar_plot(name: str, caption: str, values: Mapping[Any, float], axis: str) -> Plot:
    labels = list(plot_labels(list(values)).values())
    texts = [f"{x:,.0f}" if x >= 10 else f"{x:.2g}" for x in values.values()]

    def draw(drawn: Figure) -> None:
        axes = drawn.subplots()
        bars = axes.barh(range(len(values)), list(values.values()), 0.6, color=BLUE)
        axes.bar_label(bars, texts, padding=3)
        _name_rows(axes, labels)
        axes.spines["bottom"].set_visible(False)
        axes.set(xticks=[], xlabel=axis)

    return Plot(name, caption, draw, _height(labels) - 0.2)


def _curves_plot(name: str, caption: str, curves: Curves, palette: Palette, **titles: str) -> Plot:
    def draw(drawn: Figure) -> None:
        axes, x, lines = drawn.subplots(), curves.positions, dict[str, Any]()
        for learner in sorted(curves.lines, key=lambda name: name not in palette.coloured):
            (means, margins), style = curves.lines[learner], palette.style(learner)
            if learner in palette.coloured:
                band = means - margins, means + margins
                axes.fill_between(x, *band, color=style["color"], alpha=0.1, lw=0)
            elif lines:  # a poor learner in grey must not squeeze the others
                axes.set_ylim(axes.get_ylim())
            (lines[learner],) = axes.plot(x, means, **style)
        axes.set_xticks(x, curves.labels)
        axes.locator_params(axis="y", nbins=6)
        axes.set(**titles)
        axes.grid(axis="y")
        palette.legend(drawn, lines)

    return Plot(name, caption + palette.remark, draw, 3.7)


def _name_rows(axes: Any, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels, linespacing=1.0)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _height(labels: Sequence[str]) -> float:
    return 0.7 + len(labels) * (0.33 if any("\n" in label for label in labels) else 0.26)
